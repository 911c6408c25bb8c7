"""Each person's gaze in the stimuli's own place and time, ready to be pooled."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.web import WebBlock
from ...core.sampling import sampling_rate_hz
from ..aoi.mapping import SceneMap
from ..study.epochs import MARGIN_S, video_epochs
from ..study.person import Person
from .clip import TrialGroup, parts_by_trial
from .one import heart_rate_bpm

HEART_STEP_S = 0.25


class Viewing(NamedTuple):
    """One person's time with a video, or with stimuli that showed side by side, in one part of the study."""

    participant: str
    part: TrialGroup
    stimuli: tuple[str, ...]
    sizes_px: NDArray
    duration_s: float
    # In the first stimulus's own pixels.
    px_per_deg: float
    step_s: float
    # `time_s, stimulus, region, x_fraction, y_fraction`, for gaze that fell on a stimulus.
    samples: pd.DataFrame
    # Videos have their row of `video_epochs`, and the heart rate at every HEART_STEP_S.
    epoch: pd.DataFrame | None = None
    heart_bpm: NDArray | None = None


def person_viewings(person: Person) -> list[Viewing]:
    """From the trials that the study's rules allow for gaze."""
    trials = person.trials("gaze")
    if trials.empty:
        return []
    scenes, gaze = person.scene_map, person.session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float)
    running = np.isfinite(scenes.media_time_s[scenes.first_row])
    moving = trials["trial"].isin(scenes.trial[running])
    step_s = 1 / sampling_rate_hz(gaze[:, 0])
    return [*_videos(person, trials[moving], gaze, step_s), *_stills(person, trials[~moving], gaze, step_s)]


def _placed(person: Person, gaze: NDArray, time_s: NDArray) -> pd.DataFrame:
    scenes = person.scene_map
    hits = scenes.locate(gaze[:, 0], gaze[:, 1:])
    on = hits.row >= 0
    row, xy_px = hits.row[on], gaze[on, 1:]
    stimulus, fractions = scenes.stimulus[row], scenes.fractions(row, xy_px)
    if person.study.blocks_of(WebBlock) and len(row):
        from .web import move_floating

        stimulus, fractions = move_floating(person.catalogue, scenes, row, xy_px, fractions)
    labels = {"stimulus": pd.Categorical(stimulus), "region": pd.Categorical(hits.region[on])}
    numbers = {"time_s": time_s[on], "x_fraction": fractions[:, 0], "y_fraction": fractions[:, 1]}
    return pd.DataFrame(numbers, dtype=np.float32).assign(**labels)


def _px_per_deg(scenes: SceneMap, row: int) -> float:
    return scenes.px_per_deg[row] * scenes.source_size[row, 0] / scenes.size[row, 0]


def _videos(person: Person, trials: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    scenes, parts = person.scene_map, parts_by_trial(trials)
    felt = set(person.trials("pulse")["trial"])
    epochs = video_epochs(person.session, trials.assign(kind="video")).assign(participant=person.id)
    for at, epoch in enumerate(epochs.to_dict("records")):
        trial, onset_s, duration_s = epoch["trial"], epoch["onset_s"], epoch["duration_s"]
        own = gaze[np.searchsorted(gaze[:, 0], onset_s - MARGIN_S) :][: len(epoch["samples"])]
        time_s = epoch["samples"][:, 0]
        during = (time_s >= 0) & (time_s < duration_s)
        row = int(scenes.first_row[scenes.scene_at(onset_s)])
        steps_s = onset_s + np.arange(0, duration_s, HEART_STEP_S)
        yield Viewing(
            person.id,
            parts[trial],
            (epoch["video"],),
            scenes.source_size[[row]],
            duration_s,
            _px_per_deg(scenes, row),
            step_s,
            _placed(person, own[during], time_s[during]),
            epochs[at : at + 1],
            heart_rate_bpm(person.beats, steps_s) if trial in felt else None,
        )


def _stills(person: Person, trials: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    """A stimulus's clock runs only while it shows, so going back to a page carries on where it left off."""
    scenes, parts = person.scene_map, parts_by_trial(trials)
    views = defaultdict(list)
    for scene, (trial, first, count) in enumerate(
        zip(scenes.trial, scenes.first_row, scenes.layers, strict=True)
    ):
        if trial in parts and scenes.stimulus[first]:
            views[parts[trial], tuple(dict.fromkeys(scenes.stimulus[first : first + count]))].append(scene)
    # Zooming can push one page of a spread off the screen.
    for part, stimuli in [view for view in views if len(view[1]) == 1]:
        if len(spreads := [v for v in views if v[0] == part and stimuli[0] in v[1] and len(v[1]) > 1]) == 1:
            views[spreads[0]] += views.pop((part, stimuli))
    scene_of = scenes.scene_at(gaze[:, 0])
    for (part, stimuli), own in views.items():
        first = int(scenes.first_row[own[0]])
        rows = [
            first + list(scenes.stimulus[first : first + scenes.layers[own[0]]]).index(n) for n in stimuli
        ]
        own = np.sort(own)
        lengths_s = (scenes.end_s - scenes.start_s)[own]
        during = np.isin(scene_of, own)
        shifts_s = np.cumsum(lengths_s) - lengths_s - scenes.start_s[own]
        time_s = gaze[during, 0] + shifts_s[np.searchsorted(own, scene_of[during])]
        sizes_px, samples = scenes.source_size[rows], _placed(person, gaze[during], time_s)
        yield Viewing(
            person.id, part, stimuli, sizes_px, lengths_s.sum(), _px_per_deg(scenes, first), step_s, samples
        )
