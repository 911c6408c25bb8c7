"""A column mapping: where a table or XDF stream keeps its samples, and in what units."""

from typing import Literal

from pydantic import Field, model_validator

from ..core.signals import HEART_SIGNALS
from .lsl import Channel, GazeChannels


class ColumnMapping(GazeChannels):
    """Each column is given by its name, or by its position counted from 1."""

    time: Channel | None = Field(
        default=None, title="Time", description="The column's name, or its position from 1."
    )
    time_unit: Literal["s", "ms", "us", "ns"] | None = Field(
        default=None, title="Unit of time", description="Seconds, milliseconds, microseconds or nanoseconds."
    )
    time_format: str | None = Field(
        default=None,
        title="Date and time format",
        description="For stamps whose date does not start with the year, such as %d/%m/%Y %H:%M:%S.%f.",
    )
    rate_hz: float | None = Field(
        default=None,
        gt=0,
        allow_inf_nan=False,
        title="Sample rate (Hz)",
        description="For a table without time stamps, whose rows are evenly spaced.",
    )
    rows: dict[str, str | tuple[str, ...]] | None = Field(
        default=None,
        title="Rows to read",
        description="For each column that is named, the value or values that the rows of samples have in it.",
    )
    units: Literal["px", "mm", "share", "height", "norm"] | None = Field(
        default=None,
        title="Units",
        description="Of gaze positions: pixels, millimetres, a share from 0 to 1 across the screen, or "
        "PsychoPy's height or norm.",
    )
    origin: Literal["top-left", "bottom-left", "centre-y-up", "centre-y-down"] | None = Field(
        default=None,
        title="Origin",
        description="Where positions count from and, from the centre, which way y grows.",
    )
    valid_values: tuple[str, ...] | None = Field(
        default=None,
        title="Valid values",
        description="What a validity column holds where the eye was found.",
    )
    lost_value: float | None = Field(
        default=None, title="Lost value", description="A number that stands for a lost position, such as -1."
    )
    ppg: Channel | None = Field(
        default=None, title="Pulse wave", description="The column's name, or its position from 1."
    )
    ecg: Channel | None = Field(
        default=None, title="ECG", description="The column's name, or its position from 1."
    )
    gaze_stream: str | None = Field(default=None, title="Gaze stream", description="Its name in an XDF file.")
    ppg_stream: str | None = Field(default=None, title="Pulse stream", description="Its name in an XDF file.")
    ecg_stream: str | None = Field(default=None, title="ECG stream", description="Its name in an XDF file.")

    @model_validator(mode="after")
    def _parts_agree(self) -> "ColumnMapping":
        for eye in ("", "left_", "right_"):
            if (getattr(self, f"{eye}x") is None) != (getattr(self, f"{eye}y") is None):
                raise ValueError(f"give both {eye}x and {eye}y.")
        if self.time and self.rate_hz:
            raise ValueError("give either time or rate_hz, not both.")
        return self

    @property
    def gaze_columns(self) -> dict[str, Channel]:
        """The column for each part of gaze that has one."""
        given = {part: getattr(self, part) for part in GazeChannels.model_fields}
        return {part: column for part, column in given.items() if column is not None}

    @property
    def heart_columns(self) -> dict[str, Channel]:
        """The column for each of the heart's signals that has one."""
        return {signal: getattr(self, signal) for signal in HEART_SIGNALS if getattr(self, signal)}

    def stream(self, signal: str) -> str | None:
        return getattr(self, f"{signal}_stream")

    def over(self, known: "ColumnMapping") -> "ColumnMapping":
        """A known layout with this mapping's entries in place of its own."""
        own = self.model_dump(exclude_none=True)
        if self.x or self.left_x or self.right_x:
            # Other columns need not share the layout's units.
            known = ColumnMapping(time=known.time, time_unit=known.time_unit, ppg=known.ppg, ecg=known.ecg)
        if self.time and self.time != known.time:
            known = known.model_copy(update={"time_unit": None})
        if self.rate_hz:
            known = known.model_copy(update={"time": None})
        return known.model_copy(update=own)
