"""The LSL streams in rig.toml: which to take, and how to read their channels."""

import ipaddress
import re
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from .devices import RealDevice
from .model import Model

# An LSL channel by its label, or by its position counted from 1.
Channel = Annotated[int, Field(ge=1, strict=True)] | str


class LslStream(Model):
    """Which stream to take: the one that matches all that is given."""

    name: str | None = Field(default=None, title="Stream name", description="As its sender gives it.")
    type: str | None = Field(default=None, title="Stream type", description="Such as Gaze or PPG.")
    source_id: str | None = Field(
        default=None, title="Source ID", description="Tells two devices of one kind apart."
    )
    wait_s: float = Field(
        default=10, gt=0, le=600, title="Wait (s)", description="How long to look for the stream."
    )


class GazeChannels(Model):
    x: Channel | None = Field(
        default=None, title="X", description="The channel's label, or its position from 1."
    )
    y: Channel | None = Field(
        default=None, title="Y", description="The channel's label, or its position from 1."
    )
    valid: Channel | None = Field(
        default=None, title="Validity", description="The channel's label, or its position from 1."
    )
    left_x: Channel | None = Field(
        default=None, title="Left eye: x", description="The channel's label, or its position from 1."
    )
    left_y: Channel | None = Field(
        default=None, title="Left eye: y", description="The channel's label, or its position from 1."
    )
    left_pupil: Channel | None = Field(
        default=None, title="Left eye: pupil size", description="The channel's label, or its position from 1."
    )
    left_valid: Channel | None = Field(
        default=None, title="Left eye: validity", description="The channel's label, or its position from 1."
    )
    left_distance: Channel | None = Field(
        default=None, title="Left eye: distance", description="The channel's label, or its position from 1."
    )
    right_x: Channel | None = Field(
        default=None, title="Right eye: x", description="The channel's label, or its position from 1."
    )
    right_y: Channel | None = Field(
        default=None, title="Right eye: y", description="The channel's label, or its position from 1."
    )
    right_pupil: Channel | None = Field(
        default=None,
        title="Right eye: pupil size",
        description="The channel's label, or its position from 1.",
    )
    right_valid: Channel | None = Field(
        default=None, title="Right eye: validity", description="The channel's label, or its position from 1."
    )
    right_distance: Channel | None = Field(
        default=None, title="Right eye: distance", description="The channel's label, or its position from 1."
    )


class LslDevice(LslStream, RealDevice):
    can_publish = False

    source: Literal["lsl"] = "lsl"


class LslGaze(LslDevice):
    prefers_fullscreen = True

    profile: Literal[
        "adgaze", "tobii-pro", "titta", "gazepoint", "eyelink", "pupil-core", "pupil-companion", "custom"
    ] = Field(default="adgaze", title="Profile", description="The program that sends the stream.")
    channels: GazeChannels | None = Field(
        default=None, title="Channels", description="In place of the profile's own."
    )
    units: Literal["px", "share"] | None = Field(
        default=None,
        title="Units",
        description="Pixels or shares of the screen, in place of the profile's own.",
    )
    origin: Literal["top-left", "bottom-left", "centre"] | None = Field(
        default=None, title="Origin", description="Where positions count from, in place of the profile's own."
    )
    min_valid: float | None = Field(
        default=None,
        title="Least validity",
        description="Below it a sample is invalid. In place of the profile's own.",
    )


class LslPulse(LslDevice):
    profile: Literal["adgaze", "emotibit", "opensignals", "shimmer", "polar-h10", "custom"] = Field(
        default="adgaze", title="Profile", description="The program that sends the stream."
    )
    channel: Channel | None = Field(
        default=None,
        title="Channel",
        description="Its label, or its position from 1, in place of the profile's own.",
    )


class LslEcg(LslDevice):
    profile: Literal["adgaze", "polar-h10", "opensignals", "custom"] = Field(
        default="adgaze", title="Profile", description="The program that sends the stream."
    )
    channel: Channel | None = Field(
        default=None,
        title="Channel",
        description="Its label, or its position from 1, in place of the profile's own.",
    )


class FurtherStream(LslStream):
    """Any other LSL stream, stored whole as the table `stream_<label>`."""

    label: str = Field(
        pattern=r"^[a-z][a-z0-9_]{0,39}$", title="Label", description="Names its table in the session file."
    )

    @model_validator(mode="after")
    def _is_named(self) -> "FurtherStream":
        if not (self.name or self.type or self.source_id):
            raise ValueError("give the stream's name, type or source_id.")
        return self


class LslSettings(Model):
    hosts: tuple[str, ...] = Field(
        default=(), title="Other computers", description="Those that send streams, by name or IPv4 address."
    )
    network: bool = Field(
        default=False,
        title="Search the network",
        description="Search, and be found, on the whole local network.",
    )
    session_id: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9_.-]{1,64}$",
        title="LSL session ID",
        description="Only streams with the same one are seen.",
    )
    publish_markers: bool = Field(
        default=False,
        title="Publish markers",
        description="Send the events to other recorders. This opens a port to the network.",
    )

    @field_validator("hosts")
    @classmethod
    def _are_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        # liblsl answers one bad value by falling back on its defaults, which broadcast.
        for host in hosts:
            if re.fullmatch(r"[0-9.]+", host):
                ipaddress.IPv4Address(host)
            elif not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}", host):
                raise ValueError(f"'{host}' is neither a computer's name nor an IPv4 address.")
        return hosts
