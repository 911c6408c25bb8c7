"""Looks for the trackers and streams that this computer can reach, so that nobody has to type their names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..configs.rig import Rig
from ..configs.trackers import GazepointGaze
from ..core.errors import UserError
from .gazepoint.connection import Connection
from .lsl.profiles import ECG_PROFILES, GAZE_PROFILES, PULSE_PROFILES, Profile, find_channels
from .tobii.device import load_sdk

_LSL_SEARCH_S = 2
_PROFILES: dict[str, Mapping[str, Profile]] = {
    "gaze": GAZE_PROFILES,
    "ppg": PULSE_PROFILES,
    "ecg": ECG_PROFILES,
}


@dataclass
class FoundDevice:
    label: str
    # The table of rig.toml that it can fill: a signal, or "streams" for one that is only recorded.
    table: str
    settings: dict[str, Any]


def find_devices(rig: Rig) -> Iterator[FoundDevice]:
    """LSL is searched as far as the rig allows. Tobii's own search covers the local network."""
    yield from _tobii_trackers()
    yield from _gazepoint(rig.gaze if isinstance(rig.gaze, GazepointGaze) else GazepointGaze())
    yield from _lsl_streams(rig)


def _tobii_trackers() -> Iterator[FoundDevice]:
    with suppress(UserError):  # the SDK is optional
        for tracker in load_sdk().find_all_eyetrackers():
            settings = {"source": "tobii", "serial": tracker.serial_number}
            yield FoundDevice(f"{tracker.model} ({tracker.serial_number})", "gaze", settings)


def _gazepoint(settings: GazepointGaze) -> Iterator[FoundDevice]:
    with suppress(UserError):
        Connection(settings.port).close()
        yield FoundDevice("Gazepoint Control", "gaze", {"source": "gazepoint", "port": settings.port})


def _lsl_streams(rig: Rig) -> Iterator[FoundDevice]:
    import pylsl
    from pylsl.util import LostError
    from pylsl.util import TimeoutError as LslTimeout

    from .lsl.config import configure
    from .lsl.inlet import Link

    configure(rig.lsl)
    for info in pylsl.resolve_streams(_LSL_SEARCH_S):
        label = f"LSL stream '{info.name()}' ({info.type() or 'no type'}, {info.nominal_srate():g} Hz)"
        identity = {"name": info.name()}
        if info.source_id():
            identity["source_id"] = info.source_id()
        labels: list[str] = []
        with suppress(LostError, LslTimeout):
            labels = Link(info).labels
        uses = {table: _profile_for(profiles, info, labels) for table, profiles in _PROFILES.items()}
        for table, profile in uses.items():
            if profile:
                yield FoundDevice(label, table, {"source": "lsl", "profile": profile} | identity)
        if not any(uses.values()):
            yield FoundDevice(label, "streams", identity)


def _profile_for(profiles: Mapping[str, Profile], info: Any, labels: list[str]) -> str:
    """The first that would seek this stream, and would find its channels. One that names it comes first."""
    if any(profile.unfit and profile.name == info.name() for profile in profiles.values()):
        return ""
    by_name = [key for key, profile in profiles.items() if profile.name == info.name()]
    by_type = [key for key, profile in profiles.items() if info.type() in profile.types]
    for key in by_name + by_type:
        channels = profiles[key].channels.values()
        if not profiles[key].unfit and all(find_channels(labels, channel) for channel in channels):
            return key
    return ""
