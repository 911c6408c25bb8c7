"""Each person's gaze in the stimuli's own place and time, ready to be pooled."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.context import ContextBlock
from ...configs.blocks.web import WebBlock
from ...core.sampling import sample_interval_s, sampling_rate_hz
from ...stimuli.stimulus import StillStimulus
from ..aoi.mapping import SceneMap
from ..study.epochs import MARGIN_S, video_epochs
from ..study.person import Person
from ..study.plays import rows_in_view
from .clip import TrialGroup, parts_by_trial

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


class FilmChoice(NamedTuple):
    """What is to be filmed, as it was named. Reading only what that needs is much quicker."""

    trial: str
    stimulus: str

    def may_show(self, video: str) -> bool:
        """A clip's name holds its video's id, which may have its block before the name that people know."""
        return video in self.trial if self.trial else video.endswith(self.stimulus)


def heart_rate_bpm(beats: pd.DataFrame, time_s: NDArray) -> NDArray:
    """From the interval that each time lies in. Missing where that interval was rejected."""
    rates = np.where(beats["interval_ok"], 60_000 / beats["interval_ms"].to_numpy(float), np.nan)
    return np.append(rates, np.nan)[np.searchsorted(beats["time_s"].to_numpy(), time_s)]


def person_viewings(person: Person, film: FilmChoice | None = None) -> list[Viewing]:
    """From the trials that the study's rules allow for gaze. For a film, other videos are only listed."""
    trials = person.trials("gaze")
    if trials.empty:
        return []
    scenes = person.scene_map
    gaze = person.session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float)
    running = np.isfinite(scenes.media_time_s[scenes.first_row])
    step_s = 1 / sampling_rate_hz(gaze[:, 0])
    contexts = [block.name for block in person.study.blocks_of(ContextBlock)]
    is_visit = trials["block"].isin(contexts) & (trials["role"] == "exposure")
    visits, trials = trials[is_visit], trials[~is_visit]
    moving = trials["trial"].isin(scenes.trial[running])
    is_needed = np.array([film is None or film.may_show(video) for video in trials["stimulus"]], bool)
    viewings = _videos(person, trials[moving & is_needed], gaze, step_s)
    viewings += _without_gaze(person, trials[moving & ~is_needed])
    if len(visits):
        viewings += _in_contexts(person, visits, gaze, step_s)
    return [*viewings, *_stills(person, trials[~moving], gaze, step_s)]


def _placed(person: Person, gaze: NDArray, time_s: NDArray) -> pd.DataFrame:
    """The gaze that fell on a stimulus, indexed by its row in `gaze`."""
    scenes = person.scene_map
    hits = scenes.locate(gaze[:, 0], gaze[:, 1:])
    on = hits.row >= 0
    row, xy_px = hits.row[on], gaze[on, 1:]
    stimulus, fractions = scenes.stimulus[row], scenes.fractions(row, xy_px)
    if person.study.blocks_of(WebBlock) and len(row):
        from .web import move_floating

        stimulus, fractions = move_floating(person.catalogue, scenes, row, xy_px, fractions)
    return _samples(time_s[on], stimulus, hits.region[on], fractions).set_axis(np.flatnonzero(on))


def _samples(time_s: NDArray, stimulus: NDArray, region: NDArray, fractions: NDArray) -> pd.DataFrame:
    """In little memory, since everyone's are kept."""
    x_fraction, y_fraction = fractions.T.astype(np.float32)
    columns = {"time_s": time_s.astype(np.float32), "x_fraction": x_fraction, "y_fraction": y_fraction}
    return pd.DataFrame(columns | {"stimulus": pd.Categorical(stimulus), "region": pd.Categorical(region)})


def _pulse_trials(person: Person) -> set[str]:
    return set(person.trials("pulse")["trial"]) if person.heart_signal else set()


def _px_per_deg(scenes: SceneMap, row: int) -> float:
    return scenes.px_per_deg[row] * scenes.source_size[row, 0] / scenes.size[row, 0]


def _videos(person: Person, trials: pd.DataFrame, gaze: NDArray, step_s: float) -> list[Viewing]:
    epochs = video_epochs(person.session, trials.assign(kind="video")).assign(participant=person.id)
    if epochs.empty:
        return []
    scenes = person.scene_map
    parts = parts_by_trial(trials)
    pulse_trials = _pulse_trials(person)
    watched = [_while_playing(gaze, epoch) for epoch in epochs.to_dict("records")]
    # Placing all the gaze at once is much quicker than video by video.
    placed = _placed(
        person, np.concatenate([own for own, _ in watched]), np.concatenate([time_s for _, time_s in watched])
    )
    edges = np.searchsorted(placed.index, np.cumsum([0, *(len(own) for own, _ in watched)]))
    viewings = []
    for at, epoch in enumerate(epochs.to_dict("records")):
        trial, onset_s, duration_s = epoch["trial"], epoch["onset_s"], epoch["duration_s"]
        own_gaze, _ = watched[at]
        row = int(scenes.first_row[scenes.scene_at(onset_s)])
        steps_s = onset_s + np.arange(0, duration_s, HEART_STEP_S)
        viewing = Viewing(
            participant=person.id,
            part=parts[trial],
            stimuli=(epoch["video"],),
            sizes_px=scenes.source_size[[row]],
            duration_s=duration_s,
            px_per_deg=_px_per_deg(scenes, row),
            step_s=sample_interval_s(own_gaze[:, 0]) or step_s,
            samples=placed.iloc[edges[at] : edges[at + 1]],
            epoch=epochs[at : at + 1],
            heart_bpm=heart_rate_bpm(person.beats, steps_s) if trial in pulse_trials else None,
        )
        viewings.append(viewing)
    return viewings


def _without_gaze(person: Person, trials: pd.DataFrame) -> list[Viewing]:
    """Enough of each video's viewing to name its clip."""
    parts = parts_by_trial(trials)
    no_samples = pd.DataFrame()
    return [
        Viewing(
            participant=person.id,
            part=parts[trial],
            stimuli=(video,),
            sizes_px=np.empty((0, 2)),
            duration_s=np.nan,
            px_per_deg=np.nan,
            step_s=np.nan,
            samples=no_samples,
        )
        for trial, video in zip(trials["trial"], trials["stimulus"], strict=True)
    ]


def _while_playing(gaze: NDArray, epoch: Mapping[Hashable, Any]) -> tuple[NDArray, NDArray]:
    """The gaze during a video, and its times on the video's clock."""
    time_s = epoch["samples"][:, 0]
    first = np.searchsorted(gaze[:, 0], epoch["onset_s"] - MARGIN_S)
    during = (time_s >= 0) & (time_s < epoch["duration_s"])
    return gaze[first : first + len(time_s)][during], time_s[during]


def _stills(person: Person, trials: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    """A stimulus's clock runs only while it shows, so going back to a page carries on where it left off."""
    scenes = person.scene_map
    parts = parts_by_trial(trials)
    views = defaultdict(list)
    for scene, (trial, first, count) in enumerate(
        zip(scenes.trial, scenes.first_row, scenes.layers, strict=True)
    ):
        if trial in parts and scenes.stimulus[first]:
            views[parts[trial], tuple(dict.fromkeys(scenes.stimulus[first : first + count]))].append(scene)
    # Zooming can push one page of a spread off the screen.
    single_pages = [(part, stimuli) for part, stimuli in views if len(stimuli) == 1]
    for part, stimuli in single_pages:
        spreads = [pages for its_part, pages in views if its_part == part and len(pages) > 1]
        with_page = [pages for pages in spreads if stimuli[0] in pages]
        if len(with_page) == 1:
            views[part, with_page[0]] += views.pop((part, stimuli))
    for (part, stimuli), own in views.items():
        first = int(scenes.first_row[own[0]])
        stacked = list(scenes.stimulus[first : first + scenes.layers[own[0]]])
        rows = [first + stacked.index(name) for name in stimuli]
        during, time_s, duration_s = _while_showing(scenes, np.sort(own), gaze)
        yield Viewing(
            participant=person.id,
            part=part,
            stimuli=stimuli,
            sizes_px=scenes.source_size[rows],
            duration_s=duration_s,
            px_per_deg=_px_per_deg(scenes, first),
            step_s=sample_interval_s(during[:, 0]) or step_s,
            samples=_placed(person, during, time_s),
        )


def _while_showing(scenes: SceneMap, own: NDArray, gaze: NDArray) -> tuple[NDArray, NDArray, float]:
    """The gaze during these scenes, its times on a clock that runs only then, and their length."""
    gaze = gaze[slice(*np.searchsorted(gaze[:, 0], [scenes.start_s[own[0]], scenes.end_s[own[-1]]]))]
    scene_of = scenes.scene_at(gaze[:, 0])
    lengths_s = (scenes.end_s - scenes.start_s)[own]
    during = np.isin(scene_of, own)
    shifts_s = np.cumsum(lengths_s) - lengths_s - scenes.start_s[own]
    return gaze[during], gaze[during, 0] + shifts_s[np.searchsorted(own, scene_of[during])], lengths_s.sum()


def _in_contexts(person: Person, visits: pd.DataFrame, gaze: NDArray, step_s: float) -> Iterator[Viewing]:
    """Each ad by itself, wherever it was on the screen, and a saved page as a whole."""
    # Slow to load, and most studies have no contexts.
    from ..blocks.contexts.page_looks import on_page, saved_page_of
    from ..blocks.contexts.watching import ad_plays, play_epoch

    scenes = person.scene_map
    parts = parts_by_trial(visits)
    pulse_trials = _pulse_trials(person)
    for visit in visits.to_dict("records"):
        trial = visit["trial"]
        page = saved_page_of(person, visit)
        plays = {play.video.id: play for play in ad_plays(person, trial)}
        shown = dict.fromkeys(filter(None, scenes.stimulus[scenes.trial[scenes.scene_of] == trial]))
        for level, stimulus in enumerate(shown):
            found = person.catalogue.find(stimulus)
            is_picture = isinstance(found, StillStimulus) and found.use == "ad"
            is_page = bool(page) and level == 0
            if not (is_picture or is_page or stimulus in plays):
                continue
            rows = rows_in_view(scenes, trial, stimulus)
            if not len(rows):
                continue
            during, time_s, duration_s = _while_showing(scenes, np.unique(scenes.scene_of[rows]), gaze)
            epoch = heart_bpm = None
            if play := plays.get(stimulus):
                time_s = play.frames.media_time_s(during[:, 0])
                duration_s = play.video.video.duration_s
                during, time_s = during[np.isfinite(time_s)], time_s[np.isfinite(time_s)]
                epoch = play_epoch(person, trial, play).assign(participant=person.id)
                steps_s = play.frames.session_time_s(np.arange(0, duration_s, HEART_STEP_S))
                heart_bpm = heart_rate_bpm(person.beats, steps_s) if trial in pulse_trials else None
            if is_page:
                hits = scenes.locate(during[:, 0], during[:, 1:])
                on = hits.row >= 0
                fractions = on_page(scenes, trial, hits.row[on], during[on, 1:])
                samples = _samples(time_s[on], np.full(on.sum(), page, object), hits.region[on], fractions)
            else:
                samples = _placed(person, during, time_s)
            yield Viewing(
                participant=person.id,
                part=parts[trial],
                stimuli=(page if is_page else stimulus,),
                sizes_px=scenes.source_size[rows[:1]],
                duration_s=duration_s,
                px_per_deg=_px_per_deg(scenes, rows[0]),
                step_s=step_s,
                samples=samples,
                epoch=epoch,
                heart_bpm=heart_bpm,
            )
