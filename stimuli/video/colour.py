"""Turns a decoded frame into the colours of an ordinary screen. Codes are those of ITU-T H.273."""

from functools import cache
from typing import Any

import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

BT709 = 1
_UNSPECIFIED = 2
_BT601 = 6
_BT2020 = 9
_P3 = 12
_PQ = 16
_HLG = 18
_RESERVED = (0, 3)
# libswscale's flags: bilinear; and bicubic with full chroma and exact rounding, which is ten times slower.
_QUICK = 0x2
FINE = 0x4 | 0x2000 | 0x4000 | 0x40000

# Red, green and blue in CIE xy. All three have the white D65.
_PRIMARIES = {
    BT709: ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),
    _BT2020: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    _P3: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
}
_D65 = (0.3127, 0.329)
# The white of paper and captions in HDR (ITU-R BT.2408), and the display that HLG is rendered for.
_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_HLG_GAMMA = 1.2
# Up to this share of white, HDR keeps its light. All that is brighter shares the rest.
_KNEE = 0.5
_SCREEN_GAMMA = 2.4
_TOP = 65535
# Strips of so many rows stay in the processor's cache.
_STRIP_ROWS = 32


def is_hdr(frame: Any) -> bool:
    return frame.color_trc in (_PQ, _HLG)


def exceeds_screen(frame: Any) -> bool:
    """Whether it has brighter or purer colours than an ordinary screen."""
    return is_hdr(frame) or frame.color_primaries in (_BT2020, _P3)


def states_matrix(frame: Any) -> bool:
    return frame.format.is_rgb or frame.colorspace not in (_UNSPECIFIED, *_RESERVED)


def screen_pixels(
    frame: Any, size_px: tuple[int, int], fine: bool = False, scaler: VideoReformatter | None = None
) -> NDArray:
    """Rows of RGBA. `fine` takes longer, and scales and rounds better.

    Setting a scaler up can take longer than using it, so the frames of one video should share one.
    """
    scaler = scaler or VideoReformatter()
    _complete_tags(frame)
    scaling: dict[str, Any] = {
        "width": size_px[0],
        "height": size_px[1],
        "interpolation": FINE if fine else _QUICK,
    }
    if not exceeds_screen(frame):
        return scaler.reformat(frame, format="rgba", **scaling).to_ndarray()
    signal = scaler.reformat(frame, format="rgb48le", **scaling).to_ndarray()
    pixels = np.full((*signal.shape[:2], 4), 255, np.uint8)
    for top in range(0, len(signal), _STRIP_ROWS):
        strip = slice(top, top + _STRIP_ROWS)
        planes = np.moveaxis(signal[strip], 2, 0)
        levels = _screen_levels(planes, frame.color_trc, frame.color_primaries)
        pixels[strip, :, :3] = np.moveaxis(levels, 0, 2)
    return pixels


def resized(frame: Any, size_px: tuple[int, int], scaler: VideoReformatter) -> Any:
    """Still in video's own colours. Scaling and then converting takes half as long as both at once."""
    _complete_tags(frame)  # by the size that it has now
    return scaler.reformat(frame, *size_px, interpolation=_QUICK)


def _complete_tags(frame: Any) -> None:
    """What a file leaves unsaid is what its size implies. libswscale would take everything for BT.601."""
    if frame.color_trc in _RESERVED:
        frame.color_trc = _UNSPECIFIED
    if frame.color_primaries in (_UNSPECIFIED, *_RESERVED):
        frame.color_primaries = _BT2020 if is_hdr(frame) else _UNSPECIFIED
    if states_matrix(frame):
        return
    short_px, long_px = sorted((frame.width, frame.height))
    if frame.color_primaries == _BT2020:
        frame.colorspace = _BT2020
    else:
        frame.colorspace = BT709 if long_px >= 1280 or short_px > 576 else _BT601


def _screen_levels(planes: NDArray, transfer: int, primaries: int) -> NDArray:
    """From planes of 16-bit red, green and blue to 8-bit BT.709."""
    light = _light_table(transfer).take(planes)
    to_xyz = _to_xyz(primaries if primaries in _PRIMARIES else BT709)
    if transfer == _HLG:
        luminance = np.einsum("c,cyx->yx", to_xyz[1], light)
        light *= _HLG_PEAK_NITS / _WHITE_NITS * luminance ** (_HLG_GAMMA - 1)
    light = np.einsum("dc,cyx->dyx", np.linalg.solve(_to_xyz(BT709), to_xyz), light)
    if transfer in (_PQ, _HLG):
        # One gain for all three colours keeps the hue.
        brightest = np.maximum(light.max(axis=0), _KNEE)
        excess = (brightest - _KNEE) / (1 - _KNEE)
        light *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / brightest
    return _level_table().take((light.clip(0, 1) * _TOP + 0.5).astype(np.uint16))


@cache
def _light_table(transfer: int) -> NDArray:
    """Linear light for each 16-bit signal (ITU-R BT.2100): the scene's for HLG, else a share of white."""
    signal = np.linspace(0, 1, _TOP + 1)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = 10000 * ratio ** (1 / 0.1593017578125) / _WHITE_NITS
    elif transfer == _HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper)
    else:
        light = signal**_SCREEN_GAMMA
    return light.astype(np.float32)


@cache
def _level_table() -> NDArray:
    return np.round(255 * np.linspace(0, 1, _TOP + 1) ** (1 / _SCREEN_GAMMA)).astype(np.uint8)


@cache
def _to_xyz(primaries: int) -> NDArray:
    x, y = np.transpose([*_PRIMARIES[primaries], _D65])
    xyz = np.array([x, y, 1 - x - y]) / y
    colours, white = xyz[:, :3], xyz[:, 3]
    return (colours * np.linalg.solve(colours, white)).astype(np.float32)
