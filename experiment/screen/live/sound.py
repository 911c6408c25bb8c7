"""Plays sound so that a given sample leaves the speaker at a given time."""

import re
from typing import Any

from numpy.typing import NDArray

from ....acquisition.clock import now_s
from ....core.errors import UserError

# The sound card has its own clock. When it has drifted this far from ours, playback jumps.
_MAX_DRIFT_S = 0.012


def find_output(wanted: str, sounddevice: Any) -> int:
    """The index of the output whose name has these words, which may go on to name a host API.

    Windows lists each device once for each of its host APIs. The first is taken, as for the default device.
    """
    words = re.compile(".*".join(map(re.escape, wanted.split())), re.IGNORECASE)
    apis = [api["name"] for api in sounddevice.query_hostapis()]
    outputs = [device for device in sounddevice.query_devices() if device["max_output_channels"]]
    exact = [device for device in outputs if device["name"].casefold() == wanted.casefold()]
    found = exact or [
        device for device in outputs if words.search(f"{device['name']}, {apis[device['hostapi']]}")
    ]
    if not found:
        raise ValueError(f"no output is named '{wanted}'. There are: {_names(outputs)}")
    found = [device for device in found if device["hostapi"] == found[0]["hostapi"]]
    if len(found) > 1:
        raise ValueError(f"'{wanted}' fits several outputs: {_names(found)}")
    return found[0]["index"]


def _names(devices: list[dict[str, Any]]) -> str:
    return ", ".join(dict.fromkeys(f"'{device['name']}'" for device in devices)) or "none"


class Speaker:
    """One stream for the whole session, so that no video has to wait for the device to wake."""

    def __init__(self, device: str | None) -> None:
        remedy = "Connect speakers, or name a device under [sound] in rig.toml."
        try:
            import sounddevice
        except OSError as error:
            raise UserError(f"Sound cannot be played: {error}. Install PortAudio.") from error
        self._due: tuple[NDArray, float] | None = None
        # When the next block will be heard. Each callback's estimate is noisy, so this follows them slowly.
        self._heard_s: float | None = None
        self._playing: tuple[Any, int] = (None, 0)
        try:
            self._stream: Any = sounddevice.OutputStream(
                device=find_output(device, sounddevice) if device else None,
                channels=2,
                dtype="float32",
                latency=0.1,
                callback=self._fill,
            )
            self.rate_hz = round(self._stream.samplerate)
            self._latency_s = self._stream.latency
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            raise UserError(f"Sound cannot be played: {error}. {remedy}") from error

    def play(self, samples: NDArray, start_s: float) -> None:
        self._due = samples, start_s

    def stop(self) -> None:
        self._due = None

    def _fill(self, out: NDArray, count: int, timing: Any, status: Any) -> None:
        # Some Windows drivers report no times.
        ahead_s = timing.outputBufferDacTime - timing.currentTime
        heard_s = now_s() + (ahead_s if 0 < ahead_s < 2 else self._latency_s)
        if self._heard_s is not None and not status.output_underflow:
            heard_s = self._heard_s + 0.1 * (heard_s - self._heard_s)
        self._heard_s = heard_s + count / self.rate_hz
        out.fill(0)
        if (due := self._due) is None:
            return
        samples, start_s = due
        wanted = round((heard_s - start_s) * self.rate_hz)
        playing, position = self._playing
        if playing is not due or position <= 0 or abs(wanted - position) > _MAX_DRIFT_S * self.rate_hz:
            position = wanted
        start = max(position, 0)
        end = min(position + count, len(samples))
        if end > start:
            out[start - position : end - position] = samples[start:end]
        self._playing = due, position + count

    def close(self) -> None:
        self._stream.close()
