"""What each driver declares about its device, so that nothing else goes by the driver's name."""

from typing import ClassVar, Literal

from .model import Model


class Device(Model):
    # Whether the signal comes from a person. Sessions with any other are rehearsals.
    is_real: ClassVar[bool]
    # Whether gaze goes to the targets that are shown, so that it can be validated.
    can_validate: ClassVar[bool] = True
    # Whether gaze comes as a share of the whole screen, which a smaller window would misplace.
    needs_fullscreen: ClassVar[bool] = False
    # Whether gaze is probably on the whole screen too, though its sender may be set up otherwise.
    prefers_fullscreen: ClassVar[bool] = False
    # Whether gaze is wherever the pointer is, so that only a study's window can give it.
    follows_pointer: ClassVar[bool] = False
    # Whether `adgaze stream` can publish it.
    can_publish: ClassVar[bool] = True


class RealDevice(Device):
    is_real = True


class StandIn(Device):
    is_real = False


class NoSource(Device):
    is_real = False

    source: Literal["none"] = "none"
