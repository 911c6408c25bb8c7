"""The `[calibration]` table of study.toml."""

from typing import Literal

from pydantic import Field

from .model import Model


class CalibrationTexts(Model):
    position: str = Field(
        default="Sit comfortably, so that the two dots are inside the frame and turn green.",
        title="Finding the position",
        description="Beside the picture of where the eyes are, before calibration.",
    )
    sit: str = Field(
        default="Sit comfortably, facing the screen.",
        title="Sitting down",
        description="Shown instead while the tracker does not say where the head is.",
    )
    closer: str = Field(
        default="Come a little closer.",
        title="Too far away",
        description="The hint when the head is too far from the tracker.",
    )
    further: str = Field(
        default="Move back a little.",
        title="Too close",
        description="The hint when the head is too near the tracker.",
    )
    not_found: str = Field(
        default="The eye tracker cannot see your eyes.",
        title="Eyes not found",
        description="The hint while the tracker sees no eyes.",
    )
    follow: str = Field(
        default="A dot will appear in several places. Look at its centre until it moves on.",
        title="Before calibration",
        description="Announces the calibration's dots.",
    )
    look: str = Field(
        default="Please look at the dot.",
        title="Before a drift check",
        description="Announces the dot of a drift check.",
    )
    closing: str = Field(
        default="Almost done. Please follow the dot once more.",
        title="Before the last validation",
        description="Announces the dots at the end of the session.",
    )
    wait: str = Field(
        default="One moment, please.",
        title="Waiting",
        description="Shown while the operator decides something.",
    )
    paused: str = Field(
        default="A short break. The researcher will go on in a moment.",
        title="Pause",
        description="Shown while the operator has paused the session.",
    )


class CalibrationSettings(Model):
    points: Literal[5, 9, 13] = Field(
        default=9, title="Calibration targets", description="How many dots the tracker is calibrated on."
    )
    validation_points: Literal[4, 5, 9] = Field(
        default=9, title="Validation targets", description="How many dots its accuracy is then measured on."
    )
    max_error_deg: float = Field(
        default=1.0,
        gt=0,
        le=20,
        title="Largest error (°)",
        description="A validation fails beyond it. It is the mean over the targets, of both eyes combined.",
    )
    max_loss: float = Field(
        default=0.25,
        ge=0,
        le=1,
        title="Largest share of lost gaze",
        description="A validation fails beyond it. It is the mean over the targets.",
    )
    drift_checks: bool = Field(
        default=True,
        title="Drift checks",
        description="Check accuracy during the session, on one dot in the centre.",
    )
    max_drift_deg: float = Field(
        default=1.5,
        gt=0,
        le=20,
        title="Largest drift (°)",
        description="A drift check fails beyond it. One dot is less exact, so allow more than in validation.",
    )
    closing_validation: bool = Field(
        default=True,
        title="Closing validation",
        description="Measure accuracy again at the end of the session.",
    )
    settle_s: float = Field(
        default=0.8,
        ge=0.3,
        le=1.5,
        title="Time to settle (s)",
        description="Allowed for the eyes to reach each target.",
    )
    sample_s: float = Field(
        default=1.0,
        ge=0.3,
        le=1.5,
        title="Time measured (s)",
        description="At each target, once the eyes have had time to settle.",
    )
    texts: CalibrationTexts = Field(
        default=CalibrationTexts(),
        title="Texts",
        description="What the participant reads during calibration and pauses.",
    )
