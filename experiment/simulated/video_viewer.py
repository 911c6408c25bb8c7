"""How the simulated participant watches a video, feels it and rates it.

All versions of an ad are watched as its first version is, so that they differ by chance alone.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

from ...analysis.aoi.shapes import outline
from ...configs.regions import Region
from ...core.scenes import Layer
from ...stimuli.stimulus import VideoStimulus
from ...stimuli.video import Video
from ...stimuli.video.storyboard import Storyboard, storyboard_of
from ..screen.stage import Stage
from .effects import ad_of, effects_on, log_truth, regions_of, versions_of
from .participant import SimulatedParticipant
from .recall import BRAND, remember

_REACTION_S = 0.18
_STRAY_SHARE = 0.04


def _storyboard(stage: Stage, video: Video) -> Storyboard:
    first = versions_of(stage, stage.catalogue[video.id])[0]
    assert isinstance(first, VideoStimulus)
    if first.path == video.path:
        return storyboard_of(video.path, video.duration_s)
    story = storyboard_of(first.path, first.video.duration_s)
    return replace(story, cuts_s=[cut_s * video.duration_s / story.cuts_s[-1] for cut_s in story.cuts_s])


def looks(person: SimulatedParticipant, layer: Layer, video: Video) -> NDArray:
    """Pursuit of whatever holds a shot, and fixations anywhere in a scattered one."""
    stage, rng = person.stage, person.rng
    story = _storyboard(stage, video)
    starts_s = []
    for start_s, end_s, scattered in zip(story.cuts_s, story.cuts_s[1:], story.scattered, strict=False):
        steps_s = rng.uniform(0.2, 0.5 if scattered else 0.9, int((end_s - start_s) / 0.2) + 1)
        times_s = start_s + _REACTION_S * rng.lognormal(0, 0.15) + np.cumsum(steps_s) - steps_s[0]
        starts_s.append(times_s[times_s < end_s])
    starts_s = np.concatenate(starts_s)
    point, speed = story.focus_at(starts_s)
    point = point + rng.normal(0, (0.02, 0.05), point.shape)
    free = np.array(story.scattered)[story.shot_at(starts_s)] | (rng.random(len(starts_s)) < _STRAY_SHARE)
    point[free] = rng.uniform(0.06, 0.94, (free.sum(), 2))
    speed[free] = 0
    _attend(stage, video, starts_s, point, speed, rng)
    size = np.array(layer.rect[2:])
    return np.column_stack([starts_s, layer.rect[:2] + point * size, speed * size])


def _attend(
    stage: Stage, video: Video, starts_s: NDArray, point: NDArray, speed: NDArray, rng: Generator
) -> None:
    """Send looks to or from the regions that have an effect, in place, and note any look at the brand."""
    regions = regions_of(stage, video.id)
    effects = effects_on(stage, video.id)
    lengths_s = np.diff(starts_s, append=video.duration_s)
    middles_s = starts_s + lengths_s / 2

    def is_on(shapes: NDArray) -> NDArray:
        return shapely.contains_xy(shapes, *(point + speed * lengths_s[:, None] / 2).T)

    for name in dict.fromkeys(name for one in effects for name in one.gaze_s):
        parts = [region for region in regions if region.name == name]
        if not parts:
            continue
        wanted_s = sum(one.gaze_s.get(name, 0) for one in effects)
        shapes = _shapes(parts, middles_s)
        inside = is_on(shapes)
        goals = shapes if wanted_s > 0 else shapely.difference(shapely.box(0, 0, 1, 1), shapes)
        movable = (inside != (wanted_s > 0)) & (shapely.area(goals) > 0)
        most_s = lengths_s[movable].sum()
        moved = movable & (rng.random(len(starts_s)) * most_s < abs(wanted_s))
        point[moved] = shapely.get_coordinates(shapely.point_on_surface(goals[moved]))
        speed[moved] = 0
        added_s = np.clip(wanted_s, -most_s, most_s)
        log_truth(stage, video.id, "gaze_s", lengths_s[inside].sum(), added_s, name)
    brand = [region for region in regions if region.name.casefold() == BRAND]
    remember(stage, video.id, looked=not brand or bool(is_on(_shapes(brand, middles_s)).any()))


def _shapes(parts: list[Region], times_s: NDArray) -> NDArray:
    """What these parts cover of the picture at each time."""
    covered = shapely.union_all([outline(part, times_s) for part in parts], axis=0)
    return np.asarray(shapely.intersection(covered, shapely.box(0, 0, 1, 1)))


@contextmanager
def moved_by(stage: Stage, video: Video) -> Iterator[None]:
    """Attention slows the heart and makes it vary more, so ads that hold the eyes raise RMSSD."""
    person = stage.participant
    if not (person and stage.recording):
        yield
        return
    share = _storyboard(stage, video).scattered_share
    usual = 1.2 - 0.6 * share + 0.06 * person.planted("arousal", ad_of(stage, video.id))
    ratio = usual * math.prod(one.rmssd_ratio for one in effects_on(stage, video.id))
    stage.log_row("truth_videos", stimulus=video.id, scattered_share=share, rmssd_ratio=ratio)
    log_truth(stage, video.id, "rmssd_ratio", usual, ratio - usual)
    stage.recording.arouse(stage.now(), ratio)
    yield
    stage.recording.arouse(stage.now(), 1.0)


def appeal(person: SimulatedParticipant, video: Video) -> float:
    """Ads that hold the eyes are liked better."""
    stage = person.stage
    holds_eyes = 0.4 - _storyboard(stage, video).scattered_share
    return 3 * holds_eyes + 0.3 * person.planted("appeal", ad_of(stage, video.id))
