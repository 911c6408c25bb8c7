"""How the simulated participant watches a video, feels it and rates it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ...core.scenes import Layer
from ...stimuli.video import Video
from ...stimuli.video.storyboard import storyboard_of
from ..screen.stage import Stage
from .participant import SimulatedParticipant

_REACTION_S = 0.18
_STRAY_SHARE = 0.04


def _scattered_share(video: Video) -> float:
    return storyboard_of(video.path, video.duration_s).scattered_share


def looks(person: SimulatedParticipant, layer: Layer, video: Video) -> NDArray:
    """Pursuit of whatever holds a shot, and fixations anywhere in a scattered one."""
    story, rng = storyboard_of(video.path, video.duration_s), person.rng
    starts_s = []
    for start_s, end_s, scattered in zip(story.cuts_s, story.cuts_s[1:], story.scattered, strict=False):
        steps_s = rng.uniform(0.2, 0.5 if scattered else 0.9, int((end_s - start_s) / 0.2) + 1)
        times_s = start_s + _REACTION_S * rng.lognormal(0, 0.15) + np.cumsum(steps_s) - steps_s[0]
        starts_s.append(times_s[times_s < end_s])
    starts_s = np.concatenate(starts_s)
    point, speed = story.focus_at(starts_s)
    point = point + rng.normal(0, (0.02, 0.05), point.shape)
    free = np.array(story.scattered)[story.shot_at(starts_s)] | (rng.random(len(starts_s)) < _STRAY_SHARE)
    point[free], speed[free] = rng.uniform(0.06, 0.94, (free.sum(), 2)), 0
    size = np.array(layer.rect[2:])
    return np.column_stack([starts_s, layer.rect[:2] + point * size, speed * size])


@contextmanager
def moved_by(stage: Stage, video: Video) -> Iterator[None]:
    """Attention slows the heart and makes it vary more, so ads that hold the eyes raise RMSSD."""
    if not (stage.participant and stage.recording):
        yield
        return
    share = _scattered_share(video)
    ratio = 1.2 - 0.6 * share + 0.06 * stage.participant.planted("arousal", video.id)
    stage.log_row("truth_videos", stimulus=video.id, scattered_share=share, rmssd_ratio=ratio)
    stage.recording.arouse(stage.now(), ratio)
    yield
    stage.recording.arouse(stage.now(), 1.0)


def appeal(person: SimulatedParticipant, video: Video) -> float:
    """Ads that hold the eyes are liked better."""
    return 3 * (0.4 - _scattered_share(video)) + 0.3 * person.planted("appeal", video.id)
