"""Mixes a video's sound, however its tracks are arranged, to stereo that does not clip."""

from itertools import takewhile
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

# Each channel's part in left and right, by ITU-R BS.775. The channel for low effects is left out.
_HALF_POWER = 0.5**0.5
_DOWNMIX = {
    **dict.fromkeys(("FL", "DL"), (1, 0)),
    **dict.fromkeys(("FR", "DR"), (0, 1)),
    **dict.fromkeys(("SL", "BL"), (_HALF_POWER, 0)),
    **dict.fromkeys(("SR", "BR"), (0, _HALF_POWER)),
    "FC": (_HALF_POWER, _HALF_POWER),
    "LFE": (0, 0),
}
_SURROUND = ["FL", "FR", "FC", "LFE", "SL", "SR"]
_MAX_TRACKS = 8
_SILENT = 1e-3
_LOW_EFFECTS_HZ = 200
# Stamps are coarse, so they are followed only across a gap in the sound that is longer than this.
_GAP_S = 0.03


def stereo_sound(container: Any, start_s: float, duration_s: float, rate_hz: int) -> NDArray:
    """Rows of left and right, from `start_s` on the file's clock."""
    length = round(duration_s * rate_hz)
    tracks = list(takewhile(_is_single_track, container.streams.audio))[:_MAX_TRACKS]
    if len(tracks) < 2:
        tracks = [container.streams.audio[0]]
    names = [channel.name for track in tracks for channel in track.codec_context.layout.channels]
    if len(tracks) == 1 and (len(names) <= 2 or names[0] in _DOWNMIX):
        sound = _samples(container, tracks, "stereo", start_s, length, rate_hz)
    else:
        channels = _samples(container, tracks, None, start_s, length, rate_hz)
        mix = np.array([_DOWNMIX[name] for name in _first_mix(names, channels, rate_hz)], np.float32)
        sound = channels[:, : len(mix)] @ mix
    # Turned down only as far as it must be, so that a surround ad stays as loud as a stereo one.
    sound /= max(1, sound.max(initial=0), -sound.min(initial=0))
    return sound


def _is_single_track(stream: Any) -> bool:
    """Masters keep each channel in an uncompressed track. Compressed mono tracks are other languages."""
    codec = stream.codec_context
    return codec is not None and codec.channels == 1 and codec.name.startswith("pcm_")


def _first_mix(names: list[str], channels: NDArray, rate_hz: int) -> list[str]:
    """What the leading channels are. Further mixes may follow them, such as one without speech."""
    labelled: list[str] = []
    for name in names:
        if name in labelled or name not in _DOWNMIX or (name == "DL" and labelled):
            break
        labelled.append(name)
    if len(labelled) > 1:
        return labelled
    if len(names) >= len(_SURROUND) and not _is_silent(channels[:, 2]):
        # In 5.1 the fourth channel has low effects at most; otherwise it is the right of a second pair.
        fourth = channels[:, 3]
        power = abs(np.fft.rfft(fourth)) ** 2
        low = np.fft.rfftfreq(len(fourth), 1 / rate_hz) < _LOW_EFFECTS_HZ
        if _is_silent(fourth) or power[low].sum() > 0.98 * power.sum():
            return _SURROUND
    return ["FC"] if _is_silent(channels[:, 1]) else ["FL", "FR"]


def _is_silent(samples: NDArray) -> bool:
    return bool(abs(samples).max(initial=0) < _SILENT)


def _samples(
    container: Any, streams: list[Any], layout: str | None, start_s: float, length: int, rate_hz: int
) -> NDArray:
    """The streams' channels side by side: as they are, or mixed to a layout."""
    width = av.AudioLayout(layout).nb_channels if layout else streams[0].codec_context.channels
    sounds = {stream.index: np.zeros((length, width), np.float32) for stream in streams}
    resamplers, positions = {}, {}
    for packet in container.demux(streams):
        index = packet.stream.index
        for source in packet.decode():
            due = 0 if source.time is None else round((source.time - start_s) * rate_hz)
            if index not in positions or due - positions[index] > _GAP_S * rate_hz:
                positions[index] = due
            # A broadcast may change between stereo and 5.1 on the way.
            kind = index, source.layout.name, source.sample_rate
            if kind not in resamplers:
                resamplers[kind] = av.AudioResampler("flt", layout, rate_hz)
            source.pts = None
            for frame in resamplers[kind].resample(source):
                _place(frame.to_ndarray().reshape(-1, width), sounds[index], positions[index])
                positions[index] += frame.samples
    return np.hstack(list(sounds.values())) if len(sounds) > 1 else sounds[streams[0].index]


def _place(samples: NDArray, sound: NDArray, position: int) -> None:
    start = max(position, 0)
    end = min(position + len(samples), len(sound))
    if end > start:
        sound[start:end] = samples[start - position : end - position]
