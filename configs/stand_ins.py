"""The sources in rig.toml that stand in for a device: simulations, the mouse and replayed files."""

from typing import Annotated, Literal

from pydantic import Field

from .devices import StandIn
from .model import StudyPath

ShareOfTime = Annotated[float, Field(ge=0, le=1)]


class SimulatedGaze(StandIn):
    """A good remote tracker, unless a fault is planted."""

    source: Literal["simulated"] = "simulated"
    rate_hz: float = Field(default=60, ge=10, le=2000, title="Rate (Hz)", description="Samples per second.")
    noise_deg: float = Field(
        default=0.1,
        ge=0,
        le=10,
        title="Noise (°)",
        description="RMS of the distance from sample to sample, in each eye.",
    )
    offset_deg: float | None = Field(
        default=None,
        ge=0,
        le=20,
        title="Offset (°)",
        description="An error of exactly this size in both eyes, which no calibration removes.",
    )
    drift_deg_per_min: float = Field(
        default=0,
        ge=0,
        le=60,
        title="Drift (° per minute)",
        description="Grows from the start or from the last calibration.",
    )
    blinks_per_min: float = Field(
        default=10, ge=0, le=60, title="Blinks per minute", description="On average."
    )
    loss: ShareOfTime = Field(
        default=0.005,
        title="Loss",
        description="The share of time for which both eyes are lost, beyond blinks.",
    )
    one_eye_loss: ShareOfTime = Field(
        default=0.01, title="Loss of one eye", description="The share of time for which only one eye is lost."
    )
    pupil_rate_hz: float | None = Field(
        default=None,
        gt=0,
        title="Pupil rate (Hz)",
        description="Gives pupil size on only some samples, as some real trackers do.",
    )
    pauses_per_min: float = Field(
        default=0,
        ge=0,
        le=120,
        title="Stalls per minute",
        description="How often delivery stalls, as that of some real trackers does.",
    )


class SimulatedPulse(StandIn):
    """A finger sensor. The resting heart rate and RMSSD follow from the seed unless they are given."""

    source: Literal["simulated"] = "simulated"
    rate_hz: float = Field(default=100, ge=10, le=2000, title="Rate (Hz)", description="Samples per second.")
    heart_rate_bpm: float | None = Field(
        default=None,
        ge=35,
        le=180,
        title="Heart rate (bpm)",
        description="At rest. By default it follows from the seed.",
    )
    rmssd_ms: float | None = Field(
        default=None,
        ge=0,
        le=200,
        title="RMSSD (ms)",
        description="At rest. By default it follows from the seed.",
    )
    noise: float = Field(
        default=0.005,
        ge=0,
        le=10,
        title="Noise",
        description="Standard deviation, as a share of the height of a pulse.",
    )
    loose: ShareOfTime = Field(
        default=0,
        title="Loose sensor",
        description="The share of time for which the sensor shows movement, not pulse.",
    )


class SimulatedEcg(SimulatedPulse):
    """A chest strap. Beside a simulated finger sensor, it shows the same heart."""

    rate_hz: float = Field(default=130, ge=100, le=2000, title="Rate (Hz)", description="Samples per second.")


class MouseGaze(StandIn):
    can_validate = False
    can_publish = False
    follows_pointer = True

    source: Literal["mouse"] = "mouse"
    rate_hz: float = Field(
        default=60, ge=10, le=1000, title="Rate (Hz)", description="How often the pointer is read."
    )


class Replay(StandIn):
    can_validate = False

    source: Literal["replay"] = "replay"
    file: StudyPath = Field(title="File", description="The recording to play.")
    loop: bool = Field(default=True, title="Loop", description="Start again at its end.")


class ReplayGaze(Replay):
    participant: str | None = Field(
        default=None,
        title="Participant",
        description="Chooses among a table's recordings. All that match play in turn.",
    )
    video: str | None = Field(default=None, title="Video", description="Chooses among a table's recordings.")
    viewing: int | None = Field(
        default=None, title="Viewing", description="Chooses among a table's recordings."
    )
