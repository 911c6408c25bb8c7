"""The `[calibration]` table of study.toml."""

from typing import Literal

from pydantic import Field

from .model import Model


class CalibrationTexts(Model):
    position: str = "Sit comfortably, so that the two dots are inside the frame and turn green."
    # In its place while the tracker does not say where the head is.
    sit: str = "Sit comfortably, facing the screen."
    closer: str = "Come a little closer."
    further: str = "Move back a little."
    not_found: str = "The eye tracker cannot see your eyes."
    follow: str = "A dot will appear in several places. Look at its centre until it moves on."
    look: str = "Please look at the dot."
    closing: str = "Almost done. Please follow the dot once more."
    wait: str = "One moment, please."
    paused: str = "A short break. The researcher will go on in a moment."


class CalibrationSettings(Model):
    points: Literal[5, 9, 13] = 9
    validation_points: Literal[4, 5, 9] = 9
    # The gate: means over the targets, of both eyes combined.
    max_error_deg: float = Field(default=1.0, gt=0, le=20)
    max_loss: float = Field(default=0.25, ge=0, le=1)
    drift_checks: bool = True
    # Wider than the gate, since a drift check rests on a single target.
    max_drift_deg: float = Field(default=1.5, gt=0, le=20)
    closing_validation: bool = True
    # For each target: the time allowed for the eyes to get there, and then the time measured.
    settle_s: float = Field(default=0.8, ge=0.3, le=1.5)
    sample_s: float = Field(default=1.0, ge=0.3, le=1.5)
    texts: CalibrationTexts = CalibrationTexts()
