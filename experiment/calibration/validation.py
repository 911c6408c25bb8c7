"""Measures how far gaze lies from targets that the calibration did not use."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...analysis.gaze.quality import GazeQuality, gaze_quality
from ...core.sampling import sampling_rate_hz
from ...core.screen import Rect
from ..screen.display import Item, Shape
from ..screen.stage import Stage
from ..screen.widgets import dot
from ..simulated.participant import Behaviour, still_looks

Point = tuple[float, float]
ValidationPurpose = Literal["opening", "drift", "closing"]

_EYE_PREFIXES = {"left": "left_", "right": "right_", "both": ""}
# A target with less data than this has no accuracy.
_MAX_TARGET_LOSS = 0.75
# How long the last target's samples may take to arrive.
_DELIVERY_S = 0.5
# The sampling rate is measured from this long before the first target.
_RATE_LEAD_S = 1


class Target(NamedTuple):
    point: Point
    start_s: float
    end_s: float
    # By eye. A source that gives only one point of gaze has just "both".
    quality: dict[str, GazeQuality]

    @property
    def is_measured(self) -> bool:
        return math.isfinite(self.quality["both"].accuracy_deg)


class Validation(NamedTuple):
    purpose: ValidationPurpose
    attempt: int
    targets: list[Target]
    limit_deg: float
    max_loss: float
    # Above this, analysis leaves a trial out.
    max_noise_deg: float = math.inf

    def mean(self, figure: str, eye: str = "both") -> float:
        """Over the targets that have it."""
        values = [getattr(target.quality[eye], figure) for target in self.targets if eye in target.quality]
        values = [value for value in values if math.isfinite(value)]
        return sum(values) / len(values) if values else math.nan

    @property
    def fault(self) -> str:
        """Why it fails the gate, or "" if it passes."""
        if unseen := sum(not target.is_measured for target in self.targets):
            return f"The eyes were not seen at {unseen} of {len(self.targets)} targets."
        if (error_deg := self.mean("accuracy_deg")) > self.limit_deg:
            return f"Gaze is off by {error_deg:.2f}°, and the limit is {self.limit_deg:g}°."
        # One blink is a large share of a single target.
        if self.purpose != "drift" and (loss := self.mean("loss")) > self.max_loss:
            return f"{loss:.0%} of the samples were lost, and the limit is {self.max_loss:.0%}."
        if self.purpose != "drift" and (noise_deg := self._usual_noise_deg) > self.max_noise_deg:
            return (
                f"Gaze jumps by {noise_deg:.2f}° from sample to sample, and analysis leaves out trials "
                f"over {self.max_noise_deg:g}° (exclusions.max_precision_deg)."
            )
        return ""

    @property
    def _usual_noise_deg(self) -> float:
        """The median, since a glance away from one target is no noise."""
        return float(np.median([target.quality["both"].rms_s2s_deg for target in self.targets]))


def ring(centre: Point, radius_px: float, colour: str, line_px: float = 2) -> Shape:
    box = Rect(centre[0] - radius_px, centre[1] - radius_px, 2 * radius_px, 2 * radius_px)
    return Shape(box, colour, round=True, line_px=line_px)


def draw_eyes_to(stage: Stage, point: Point) -> None:
    """Show a target, with a ring that closes on it, for as long as the eyes need to settle there."""
    config = stage.study.config
    settle_s = 0.2 if stage.short else config.calibration.settle_s
    target: list[Item] = dot(stage, *point)
    onset_s = stage.present(target)
    stage.act(onset_s, Behaviour(still_looks([0.08 if stage.short else 0.18], [point])))
    if stage.display.live:
        while (left := 1 - (stage.now() - onset_s) / (0.7 * settle_s)) > 0:
            radius_px = (0.3 + left) * stage.screen.px_per_deg
            stage.present([ring(point, radius_px, config.appearance.text), *target])
            stage.wait(stage.now() + 0.01)
        stage.present(target)
    stage.wait(onset_s + settle_s)


def measure(stage: Stage, points: Sequence[Point]) -> list[Target]:
    """Show each target and measure gaze on it. One at which the eyes were lost gets a second chance."""
    targets = _show_and_measure(stage, points)
    lost = [index for index, target in enumerate(targets) if not target.is_measured]
    if lost and (len(lost) < len(points) or len(points) == 1):
        for index, target in zip(lost, _show_and_measure(stage, [points[i] for i in lost]), strict=True):
            targets[index] = target
    return targets


def _show_and_measure(stage: Stage, points: Sequence[Point]) -> list[Target]:
    assert stage.recording
    sample_s = 0.25 if stage.short else stage.study.config.calibration.sample_s
    targets: list[Target] = []
    for point in points:
        draw_eyes_to(stage, point)
        start_s = stage.now()
        stage.wait(start_s + sample_s)
        targets.append(Target(point, start_s, start_s + sample_s, quality={}))
    stage.present([])
    end_s = targets[-1].end_s
    while stage.now() < end_s + _DELIVERY_S:
        later = stage.recording.recent("gaze", end_s, math.inf)
        if len(later["time_s"]):
            break
        stage.wait(stage.now() + 0.03)
    gaze = stage.recording.recent("gaze", targets[0].start_s - _RATE_LEAD_S, end_s)
    # From these very samples: a tracker may declare a false rate, or change it while being calibrated.
    rate_hz = sampling_rate_hz(gaze["time_s"])
    has_single_eyes = any(np.isfinite(gaze.get(f"{eye}_x_px", [])).any() for eye in ("left", "right"))
    eyes = list(_EYE_PREFIXES) if has_single_eyes else ["both"]
    for target in targets:
        for eye in eyes:
            target.quality[eye] = _quality(stage, gaze, rate_hz, target, eye)
    return targets


def _quality(stage: Stage, gaze: dict[str, NDArray], rate_hz: float, target: Target, eye: str) -> GazeQuality:
    prefix = _EYE_PREFIXES[eye]
    inside = (gaze["time_s"] >= target.start_s) & (gaze["time_s"] < target.end_s)
    quality = gaze_quality(
        gaze["time_s"][inside],
        gaze[f"{prefix}x_px"][inside],
        gaze[f"{prefix}y_px"][inside],
        stage.screen,
        target_px=target.point,
        rate_hz=rate_hz,
        duration_s=target.end_s - target.start_s,
    )
    if quality.loss <= _MAX_TARGET_LOSS:
        return quality
    return quality._replace(accuracy_deg=math.nan, rms_s2s_deg=math.nan, std_deg=math.nan, bcea_deg2=math.nan)


def log_targets(stage: Stage, validation: Validation) -> None:
    for target in validation.targets:
        for eye, quality in target.quality.items():
            stage.log_row(
                "validations",
                time_s=target.start_s,
                end_s=target.end_s,
                purpose=validation.purpose,
                attempt=validation.attempt,
                eye=eye,
                target_x_px=target.point[0],
                target_y_px=target.point[1],
                **quality._asdict(),
            )


def log_verdict(stage: Stage, validation: Validation, overridden: bool) -> None:
    stage.log(
        "validation",
        max(target.end_s for target in validation.targets),
        purpose=validation.purpose,
        attempt=validation.attempt,
        **{figure: validation.mean(figure) for figure in ("accuracy_deg", "rms_s2s_deg", "std_deg", "loss")},
        limit_deg=validation.limit_deg,
        passed=not validation.fault,
        overridden=overridden,
    )
