"""Each person's gaze in the stimuli's own place and time, ready to be pooled."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.context import ContextBlock
from ...configs.blocks.web import WebBlock
from ...core.sampling import sample_interval_s, sampling_rate_hz
from ...stimuli.stimulus import StillStimulus
from ..aoi.mapping import SceneMap
from ..blocks.contexts.page_looks import on_page, saved_page_of
from ..blocks.contexts.watching import ad_plays, play_epoch
from ..study.epochs import MARGIN_S, video_epochs
from ..study.person import Person
from ..study.plays import rows_in_view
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
    step_s = 1 / sampling_rate_hz(gaze[:, 0])
    contexts = [block.name for block in person.study.blocks_of(ContextBlock)]
    is_visit = trials["block"].isin(contexts) & (trials["role"] == "exposure")
    visits, trials = trials[is_visit], trials[~is_visit]
    moving = trials["trial"].isin(scenes.trial[running])
    return [
        *_videos(person, trials[moving], gaze, step_s),
        *_in_contexts(person, visits, gaze, step_s),
        *_stills(person, trials[~moving], gaze, step_s),
    ]


def _placed(person: Person, gaze: NDArray, time_s: NDArray) -> pd.DataFrame:
    scenes = person.scene_map
    hits = scenes.locate(gaze[:, 0], gaze[:, 1:])
    on = hits.row >= 0
    row, xy_px = hits.row[on], gaze[on, 1:]
    stimulus, fractions = scenes.stimulus[row], scenes.fractions(row, xy_px)
    if person.study.blocks_of(WebBlock) and len(row):
        from .web import move_floating

        stimulus, fractions = move_floating(person.catalogue, scenes, row, xy_px, fractions)
    return _samples(time_s[on], stimulus, hits.region[on], fractions)


def _samples(time_s: NDArray, stimulus: NDArray, region: NDArray, fractions: NDArray) -> pd.DataFrame:
    labels = {"stimulus": pd.Categorical(stimulus), "region": pd.Categorical(region)}
    numbers = {"time_s": time_s, "x_fraction": fractions[:, 0], "y_fraction": fractions[:, 1]}
    return pd.DataFrame(numbers, dtype=np.float32).assign(**labels)


def _px_per_deg(scenes: SceneMap, row: int) -> float:
    return scenes.px_per_deg[row] * scenes.source_size[row, 0] / scenes.size[row, 0]


def _videos(person: Person, trials: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    scenes, parts = person.scene_map, parts_by_trial(trials)
    pulse_trials = set(person.trials("pulse")["trial"])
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
            sample_interval_s(own[:, 0]) or step_s,
            _placed(person, own[during], time_s[during]),
            epochs[at : at + 1],
            heart_rate_bpm(person.beats, steps_s) if trial in pulse_trials else None,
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
    for (part, stimuli), own in views.items():
        first = int(scenes.first_row[own[0]])
        rows = [
            first + list(scenes.stimulus[first : first + scenes.layers[own[0]]]).index(n) for n in stimuli
        ]
        during, time_s, duration_s = _while_showing(scenes, np.sort(own), gaze)
        sizes_px, samples = scenes.source_size[rows], _placed(person, during, time_s)
        px_per_deg = _px_per_deg(scenes, first)
        own_step_s = sample_interval_s(during[:, 0]) or step_s
        yield Viewing(person.id, part, stimuli, sizes_px, duration_s, px_per_deg, own_step_s, samples)


def _while_showing(scenes: SceneMap, own: NDArray, gaze: NDArray) -> tuple[NDArray, NDArray, float]:
    """The gaze during these scenes, its times on a clock that runs only then, and their length."""
    gaze = gaze[slice(*np.searchsorted(gaze[:, 0], [scenes.start_s[own[0]], scenes.end_s[own[-1]]]))]
    scene_of, lengths_s = scenes.scene_at(gaze[:, 0]), (scenes.end_s - scenes.start_s)[own]
    during = np.isin(scene_of, own)
    shifts_s = np.cumsum(lengths_s) - lengths_s - scenes.start_s[own]
    return gaze[during], gaze[during, 0] + shifts_s[np.searchsorted(own, scene_of[during])], lengths_s.sum()


def _in_contexts(person: Person, visits: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    """Each ad by itself, wherever it was on the screen, and a saved page as a whole."""
    scenes, parts = person.scene_map, parts_by_trial(visits)
    pulse_trials = set(person.trials("pulse")["trial"])
    for visit in visits.to_dict("records"):
        trial, page = visit["trial"], saved_page_of(person, visit)
        plays = {play.video.id: play for play in ad_plays(person, trial)}
        shown = dict.fromkeys(filter(None, scenes.stimulus[scenes.trial[scenes.scene_of] == trial]))
        for level, stimulus in enumerate(shown):
            found = person.catalogue.find(stimulus)
            is_picture = isinstance(found, StillStimulus) and found.use == "ad"
            is_page = bool(page) and level == 0
            if not (is_picture or is_page or stimulus in plays):
                continue
            if not len(rows := rows_in_view(scenes, trial, stimulus)):
                continue
            during, time_s, duration_s = _while_showing(scenes, np.unique(scenes.scene_of[rows]), gaze)
            epoch = heart_bpm = None
            if play := plays.get(stimulus):
                time_s, duration_s = play.frames.media_time_s(during[:, 0]), play.video.video.duration_s
                during, time_s = during[np.isfinite(time_s)], time_s[np.isfinite(time_s)]
                epoch = play_epoch(person, trial, play).assign(participant=person.id)
                steps_s = play.frames.session_time_s(np.arange(0, duration_s, HEART_STEP_S))
                heart_bpm = heart_rate_bpm(person.beats, steps_s) if trial in pulse_trials else None
            samples = _on_saved_page(person, trial, page, during, time_s) if is_page else None
            yield Viewing(
                person.id,
                parts[trial],
                (page if is_page else stimulus,),
                scenes.source_size[rows[:1]],
                duration_s,
                _px_per_deg(scenes, rows[0]),
                step_s,
                _placed(person, during, time_s) if samples is None else samples,
                epoch,
                heart_bpm,
            )


def _on_saved_page(person: Person, trial: str, page: str, gaze: NDArray, time_s: NDArray) -> pd.DataFrame:
    hits = person.scene_map.locate(gaze[:, 0], gaze[:, 1:])
    on = hits.row >= 0
    fractions = on_page(person.scene_map, trial, hits.row[on], gaze[on, 1:])
    return _samples(time_s[on], np.full(on.sum(), page, object), hits.region[on], fractions)
