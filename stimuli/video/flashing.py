"""The limits on flashing of WCAG 2.3.1. Passing lowers the risk of a seizure; it does not prove safety."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.screen import Screen
from . import Video, read_frames

MAX_FLASHES_PER_S = 3
_CELL_DEG = 0.25
# A square field contains the guideline's round one, so it errs toward failing.
_FIELD_DEG = 10
_MAX_AREA_DEG2 = 0.006 * math.degrees(1) ** 2
# Short of one second by a little, so that rounded stamps do not tip exactly three flashes over.
_SPAN_S = 0.998

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]], np.float32)
# The light that a screen's black gives off. It lends black a colour, and keeps dark noise from being red.
_BLACK = 0.001
_PURE_RED_UV = 0.4507 + 0.5229j


class Flashing(NamedTuple):
    """The most flashes in any second that cover more than the area allowed. One change is half a flash."""

    general_per_s: float
    red_per_s: float
    # When the worst second ends.
    time_s: float

    @property
    def passed(self) -> bool:
        return max(self.general_per_s, self.red_per_s) <= MAX_FLASHES_PER_S


def luminance_of(pixels: NDArray) -> NDArray:
    """Linear light, from 0 to 1, of 8-bit sRGB pixels whose last axis is RGB or RGBA."""
    return _LINEAR.take(pixels[..., :3]) @ _TO_XYZ[1]


def check_flashing(
    frames: Iterable[NDArray | Image.Image],
    times_s: Iterable[float],
    size_deg: tuple[float, float],
    *,
    loop_s: float | None = None,
) -> Flashing:
    """Count general and red flashes.

    Parameters
    ----------
    frames, times_s
        sRGB pictures of any resolution (arrays are rows of 8-bit RGB or RGBA), and when each appears.
    size_deg
        Their width and height on the screen: pixels divided by `Screen.px_per_deg`.
    loop_s
        For a sequence that repeats, the length of one round. The seam is then checked too.
    """
    grid = _grid(size_deg)
    cell_deg = size_deg[0] / grid[0], size_deg[1] / grid[1]
    general, red = _Counter(cell_deg), _Counter(cell_deg)
    brightness, redness = _Brightness(), _Redness()
    timed = ((time_s, _cells(frame, grid)) for frame, time_s in zip(frames, times_s, strict=False))
    for time_s, rgb in _looped(timed, loop_s) if loop_s else timed:
        xyz = np.tensordot(_TO_XYZ, rgb, 1)
        general.add(time_s, brightness.changes(xyz[1]))
        red.add(time_s, redness.changes(rgb, xyz))
    worst = max(general, red, key=lambda counter: counter.most)
    return Flashing(general.most / 2, red.most / 2, worst.time_s)


def video_flashing(video: Video, screen: Screen) -> Flashing:
    """Check a video as it is played: as large as fits the screen. This decodes every frame."""
    rect = screen.rect.fit(*video.size_px)
    size_deg = rect.width / screen.px_per_deg, rect.height / screen.px_per_deg
    return check_flashing(read_frames(video, _grid(size_deg)), video.frame_times_s.tolist(), size_deg)


def _grid(size_deg: tuple[float, float]) -> tuple[int, int]:
    width, height = (min(max(round(side / _CELL_DEG), 1), 400) for side in size_deg)
    return width, height


def _cells(frame: NDArray | Image.Image, grid: tuple[int, int]) -> NDArray:
    """Linear red, green and blue planes."""
    if isinstance(frame, Image.Image) or frame.shape[1::-1] != grid:
        picture = frame if isinstance(frame, Image.Image) else Image.fromarray(frame)
        frame = np.asarray(picture.convert("RGB").resize(grid, Image.Resampling.BOX))
    return _LINEAR.take(np.moveaxis(frame[..., :3], 2, 0))


def _looped(timed: Iterable[tuple[float, NDArray]], loop_s: float) -> Iterator[tuple[float, NDArray]]:
    opening: list[tuple[float, NDArray]] = []
    for time_s, cells in timed:
        if not opening or time_s - opening[0][0] <= 2:
            opening.append((time_s, cells))
        yield time_s, cells
    for turn in range(1, math.ceil(2 / loop_s) + 1):
        yield from ((time_s + turn * loop_s, cells) for time_s, cells in opening)


class _Brightness:
    """Finds where luminance has turned and moved by 0.1, in one step or many, the darker end under 0.8."""

    def __init__(self) -> None:
        self.low = np.float32(np.inf)
        self.high = np.float32(-np.inf)
        self.may_rise = self.may_fall = np.True_

    def changes(self, luminance: NDArray) -> NDArray:
        rose = self.may_rise & (luminance - self.low >= 0.1) & (self.low < 0.8)
        fell = self.may_fall & (self.high - luminance >= 0.1) & (luminance < 0.8)
        changed = rose | fell
        self.may_rise = (self.may_rise | fell) & ~rose
        self.may_fall = (self.may_fall | rose) & ~fell
        self.low = np.where(changed, luminance, np.minimum(self.low, luminance))
        self.high = np.where(changed, luminance, np.maximum(self.high, luminance))
        return changed


class _Redness:
    """Finds where the colour has moved by over 0.2 in CIE 1976 u'v', to or from a saturated red."""

    def __init__(self) -> None:
        # Each cell's most extreme colour since its last change, and whether that change was to red.
        self.extreme: NDArray = np.empty(0)
        self.in_red = np.False_

    def changes(self, rgb: NDArray, xyz: NDArray) -> NDArray:
        is_red = rgb[0] + _BLACK >= 0.8 * (rgb.sum(axis=0) + 3 * _BLACK)
        x, y, z = xyz + _BLACK * _TO_XYZ.sum(axis=1)[:, None, None]
        scale = 1 / (x + 15 * y + 3 * z)
        colour = 4 * x * scale + 9j * (y * scale) - _PURE_RED_UV
        if not self.extreme.size:
            self.extreme, self.in_red = colour, is_red
        changed = (abs(colour - self.extreme) > 0.2) & (self.in_red | is_red)
        further = (abs(colour) < abs(self.extreme)) == self.in_red
        self.extreme = np.where(changed | further, colour, self.extreme)
        self.in_red = self.in_red ^ changed
        return changed


class _Counter:
    """The most changes within a second that enough of one field has gone through."""

    def __init__(self, cell_deg: tuple[float, float]) -> None:
        self.field = [max(round(_FIELD_DEG / side), 1) for side in cell_deg]
        self.max_cells = _MAX_AREA_DEG2 / math.prod(cell_deg)
        self.recent: deque[tuple[float, NDArray]] = deque()
        self.counts = np.int16(0)
        self.most = 0
        self.time_s = 0.0

    def add(self, time_s: float, changed: NDArray) -> None:
        if not changed.any():
            return
        while self.recent and self.recent[0][0] <= time_s - _SPAN_S:
            self.counts = self.counts - self.recent.popleft()[1]
        self.recent.append((time_s, changed))
        self.counts = np.add(self.counts, changed, dtype=np.int16)
        while self._fills_a_field(self.counts > self.most):
            self.most += 1
            self.time_s = time_s

    def _fills_a_field(self, cells: NDArray) -> bool:
        if np.count_nonzero(cells) <= self.max_cells:
            return False
        for length in self.field:  # along the rows, then along the columns
            sums = np.cumsum(cells, axis=1)
            sums[:, length:] = sums[:, length:] - sums[:, :-length]
            cells = sums.T
        return bool(cells.max() > self.max_cells)
