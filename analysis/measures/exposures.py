"""What one person was shown in one block, as every measure needs it."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks import Block
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import Stimulus
from ..study.person import Person

# Showings that are less than this apart are one, as when a page stays up from one trial to the next.
_JOIN_S = 0.25


class Exposures:
    def __init__(self, person: Person, block: Block, attention: pd.DataFrame) -> None:
        self._person = person
        self.block = block
        # The block's rows of `Person.attention`.
        self.attention = attention

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The block's trials that ran as they should, each with its `viewing`."""
        trials = self._person.trials("answers", self.block)
        return trials.assign(viewing=trials["viewing"].fillna(1).astype(int) if "viewing" in trials else 1)

    @cached_property
    def showings(self) -> pd.DataFrame:
        """`trial, stimulus, viewing, onset_s, offset_s` for each stay of a stimulus on the screen.

        A stimulus goes by its label, so the pages of one ad are one. Masks and fillers are left out.
        """
        columns = (self.trials[name] for name in ("trial", "viewing", "role"))
        viewings = {
            trial: viewing for trial, viewing, role in zip(*columns, strict=True) if role == "exposure"
        }
        scenes = self._person.session["scenes"]
        is_first_layer = scenes["layer"].to_numpy() == 0
        starts_s = scenes["time_s"].to_numpy(float)[is_first_layer]
        ends_s = np.append(starts_s[1:], starts_s[-1:])
        spans_s = np.c_[starts_s, ends_s][np.cumsum(is_first_layer) - 1]
        layers: dict[tuple[str, str], list[NDArray]] = {}
        for (trial, name), at in scenes.groupby(["trial", "stimulus"], sort=False).indices.items():  # type: ignore[misc]
            if trial in viewings and name:
                labels = map(self.label_of, with_parts(self._person.catalogue, name))
                for label in filter(None, labels):
                    layers.setdefault((trial, label), []).append(spans_s[at])
        rows = [
            (trial, label, viewings[trial], onset_s, offset_s)
            for (trial, label), own in layers.items()
            for onset_s, offset_s in joined_spans(np.concatenate(own))
        ]
        return pd.DataFrame(rows, columns=pd.Index(["trial", "stimulus", "viewing", "onset_s", "offset_s"]))

    def left_out(self, measure: str) -> dict[str, str]:
        """The trials that the exclusion rules leave out of `gaze` or `pulse`, each with the reason."""
        columns = (self._person.exclusions[name] for name in ("trial", "measure", "reason"))
        return {
            trial: reason for trial, excluded, reason in zip(*columns, strict=True) if excluded == measure
        }

    def label_of(self, name: str) -> str | None:
        """What results call a stimulus. None for one that they pass over."""
        stimulus = self.find(name)
        if stimulus is None:
            return name
        return None if stimulus.use == "extra" else stimulus.label

    def find(self, name: str) -> Stimulus | None:
        """By id, label or name."""
        return self._by_any_name.get(name) or self._person.catalogue.find(name)

    @cached_property
    def _by_any_name(self) -> dict[str, Stimulus]:
        # Two versions may share a label. The later entry wins, which is the one that this person saw.
        catalogue, in_scenes = self._person.catalogue, self._person.session["scenes"]["stimulus"].unique()
        own = catalogue.in_block(self.block)
        ids = {one.id for one in own}.intersection(in_scenes)
        shown = {part for name in ids for part in with_parts(catalogue, name)}
        own = sorted(own, key=lambda one: (one.use != "extra", one.id in shown))
        by_name = {one.name: one for one in own}
        by_label = {one.label: one for one in own}
        by_id = {one.id: one for one in own if one.id in shown}
        return by_name | by_label | by_id


def with_parts(catalogue: Catalogue, name: str) -> list[str]:
    """The id of a stimulus, and those of any ads that take a part of it. They show whenever it does."""
    whole = catalogue.find(name)
    return [name, *(part.id for part in catalogue.parts_of(whole))] if whole else [name]


def joined_spans(spans_s: NDArray) -> NDArray:
    """Rows of (onset_s, offset_s), with those that touch made into one, and none that is empty."""
    spans_s = spans_s[spans_s[:, 1] > spans_s[:, 0]]
    if len(spans_s) < 2:
        return spans_s
    onsets_s, offsets_s = spans_s[np.argsort(spans_s[:, 0])].T
    offsets_s = np.maximum.accumulate(offsets_s)
    has_pause = onsets_s[1:] - offsets_s[:-1] >= _JOIN_S
    is_first, is_last = np.append(True, has_pause), np.append(has_pause, True)
    return np.column_stack([onsets_s[is_first], offsets_s[is_last]])
