"""What one person was shown in one block, as every measure needs it."""

from functools import cached_property

import numpy as np
import pandas as pd

from ...configs.blocks import Block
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
        viewings = trials.reindex(columns=["viewing"])["viewing"]
        return trials.assign(viewing=viewings.fillna(1).astype(int))

    @cached_property
    def showings(self) -> pd.DataFrame:
        """`trial, stimulus, viewing, onset_s, offset_s` for each stay of a stimulus on the screen.

        A stimulus goes by its label, so the pages of one ad are one. Masks and fillers are left out.
        """
        exposures = self.trials[self.trials["role"] == "exposure"].set_index("trial")
        scenes = self._person.session["scenes"]
        is_first_layer = scenes["layer"].to_numpy() == 0
        starts_s = scenes["time_s"].to_numpy(float)[is_first_layer]
        ends_s = np.append(starts_s[1:], starts_s[-1:])[np.cumsum(is_first_layer) - 1]
        layers = scenes[["trial", "stimulus"]].assign(onset_s=scenes["time_s"], offset_s=ends_s)
        layers = layers[layers["trial"].isin(exposures.index) & (layers["stimulus"] != "")]
        labels = {name: self.label_of(name) for name in layers["stimulus"].unique()}
        layers = layers.assign(stimulus=layers["stimulus"].map(labels)).dropna(subset="stimulus")
        showings = joined_spans(layers, ["trial", "stimulus"])
        return showings.assign(viewing=showings["trial"].map(exposures["viewing"]))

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
        shown = set(self._person.session["scenes"]["stimulus"].unique())
        own = self._person.catalogue.in_block(self.block)
        own = sorted(own, key=lambda one: (one.use != "extra", one.id in shown))
        by_name = {one.name: one for one in own}
        by_label = {one.label: one for one in own}
        by_id = {one.id: one for one in own if one.id in shown}
        return by_name | by_label | by_id


def joined_spans(spans: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The columns `by`, `onset_s` and `offset_s`, with each group's spans that touch made into one."""
    spans = spans.sort_values("onset_s", kind="stable")
    pause_s = spans["onset_s"] - spans.groupby(by)["offset_s"].shift()
    spans = spans.assign(is_new=~(pause_s < _JOIN_S))
    spans = spans.assign(stay=spans.groupby(by)["is_new"].cumsum())
    stays = spans.groupby([*by, "stay"], sort=False).agg({"onset_s": "min", "offset_s": "max"})
    return stays.reset_index().drop(columns="stay")
