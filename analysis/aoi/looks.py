"""Gaze in the scenes of one stimulus, not yet put on its regions.

Many people's looks can be laid end to end and put on regions in one go, which is far quicker than one by one.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.regions import Regions, RegionSettings
from ...core.screen import Screen
from .mapping import SceneMap
from .metrics import VISIT_BREAK_S, SceneSamples
from .splitting import Pieces

_ByScene = TypeVar("_ByScene", SceneSamples, Pieces)
NO_SAMPLES = SceneSamples(np.empty(0, int), np.empty((0, 2)), np.empty(0))


class Looks(NamedTuple):
    screen: Screen
    # As from `SceneMap.standing_alone`, with each trial as its place in `trials`.
    scenes: dict[str, NDArray]
    trials: list[str]
    samples: SceneSamples
    pieces: Pieces

    @property
    def stimuli(self) -> set[str]:
        return set(self.scenes["stimulus"]) - {""}


class Timeline:
    """One person's scenes and gaze, from which the looks at each stimulus are taken."""

    def __init__(self, scenes: SceneMap, samples: SceneSamples, pieces: Pieces) -> None:
        self._scenes, self._samples, self._pieces = scenes, samples, pieces
        self._columns = scenes.standing_alone()
        for name in ("stimulus", "region"):  # each text is then stored once
            codes, texts = pd.factorize(self._columns[name])
            self._columns[name] = texts[codes]

    def looks_at(self, rows: NDArray) -> Looks:
        """In the scenes that have these rows. Those close by come too, as they may break a visit."""
        scenes = self._scenes
        own = np.unique(scenes.scene_of[rows])
        # For every scene, the first of `own` that has not ended well before it, or else the last.
        position = np.searchsorted(scenes.end_s[own] + VISIT_BREAK_S, scenes.start_s)
        following = own[position.clip(0, len(own) - 1)]
        is_near = scenes.start_s <= scenes.end_s[following] + VISIT_BREAK_S
        is_near &= scenes.end_s >= scenes.start_s[following] - VISIT_BREAK_S
        number = np.cumsum(is_near) - 1
        columns = {name: column[is_near[scenes.scene_of]] for name, column in self._columns.items()}
        columns["trial"], trials = pd.factorize(columns["trial"])
        samples = _taken(self._samples, np.isin(self._samples.scene, own), number)
        pieces = _taken(self._pieces, is_near[self._pieces.scene], number)
        return Looks(scenes.screen, columns, list(trials), samples, pieces)


def in_trials(pieces: Pieces, scenes: SceneMap, trials: Collection[str]) -> Pieces:
    is_wanted = np.array([trial in trials for trial in scenes.trial[pieces.scene]], bool)
    return Pieces(*(column[is_wanted] for column in pieces))


def _taken(record: _ByScene, is_wanted: NDArray, number: NDArray) -> _ByScene:
    taken = type(record)(*(column[is_wanted] for column in record))
    return taken._replace(scene=number[taken.scene])


class Joint(NamedTuple):
    scenes: SceneMap
    samples: SceneSamples
    pieces: Pieces
    # By the number that the scenes have for a trial: the place of its `Looks`, and its name.
    trials: list[tuple[int, str]]


def end_to_end(everyone: Sequence[Looks], regions: Regions, settings: RegionSettings) -> Joint:
    trials, scene_count = [], 0
    tables, samples, pieces = [], [], []
    for place, looks in enumerate(everyone):
        tables.append(looks.scenes | {"trial": looks.scenes["trial"] + len(trials)})
        samples.append(looks.samples._replace(scene=looks.samples.scene + scene_count))
        pieces.append(looks.pieces._replace(scene=looks.pieces.scene + scene_count))
        trials += [(place, trial) for trial in looks.trials]
        scene_count += np.count_nonzero(looks.scenes["layer"] == 0)
    names = [name for name in tables[0] if all(name in table for table in tables)]
    scenes = pd.DataFrame({name: np.concatenate([table[name] for table in tables]) for name in names})
    return Joint(
        SceneMap(scenes, everyone[0].screen, regions, settings),
        SceneSamples(*map(np.concatenate, zip(*samples, strict=True))),
        Pieces(*map(np.concatenate, zip(*pieces, strict=True))),
        trials,
    )
