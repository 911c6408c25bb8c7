"""Tells gaze positions in pixels from trackers' codes for a lost eye, and from other units."""

import numpy as np
from numpy.typing import NDArray

from .errors import UserError

# What trackers and scripts write on both axes for a lost eye, and what is a code even on one.
_CODES_IN_PAIRS = (0, -1, -9, -99, -999, 999)
_CODES_ALONE = (9999, -9999, 99999, -99999, 999999, -999999, 32767, -32767, -32768, 65535)
_MAX_POSITION_PX = 1e6
_LARGE_SCREEN_PX = 4096
# Gaze is noisy, so a value that it really takes has neighbours within this distance. A code has none.
_NEAR_PX = 3
_MIN_REPEATS = 5
# With room for gaze off the screen: shares stay within the first, per cent and degrees within the second.
_SHARES, CORNER_PX = 1.4, 140
_MIN_SAMPLES = 30


def is_position(x_px: NDArray, y_px: NDArray) -> NDArray:
    """False where a sample is missing or holds a code for a lost eye."""
    valid = (x_px > 0) & (y_px > 0) & (x_px < _LARGE_SCREEN_PX) & (y_px < _LARGE_SCREEN_PX) & (x_px != 999)
    unusual = np.flatnonzero(~valid)
    unusual = unusual[(np.abs(x_px[unusual]) < _MAX_POSITION_PX) & (np.abs(y_px[unusual]) < _MAX_POSITION_PX)]
    if not len(unusual):
        return valid
    x, y = x_px[unusual], y_px[unusual]
    possible = ~is_known_code(x, y)
    unusual, x, y = unusual[possible], x[possible], y[possible]
    valid[unusual] = True
    piled_up = _piles_up(x, y) | _piles_up(y, x)
    if piled_up.any():
        others = valid.copy()
        others[unusual[piled_up]] = False
        if _is_noisy(x_px[others], y_px[others]):
            return others
    return valid


def is_known_code(x: NDArray, y: NDArray) -> NDArray:
    return (
        ((x == y) & _is_among(x, _CODES_IN_PAIRS)) | _is_among(x, _CODES_ALONE) | _is_among(y, _CODES_ALONE)
    )


def _is_among(values: NDArray, codes: tuple[int, ...]) -> NDArray:
    return np.logical_or.reduce(np.equal.outer(codes, values))


def _piles_up(axis: NDArray, other_axis: NDArray) -> NDArray:
    """The samples on one exact value off the screen that is far commoner than all values near it."""
    piled_up = np.zeros(len(axis), bool)
    values, counts = np.unique(axis, return_counts=True)
    if not (counts >= _MIN_REPEATS).any():
        return piled_up
    so_far = np.r_[0, np.cumsum(counts)]
    first, end = np.searchsorted(values, [values - _NEAR_PX, values + _NEAR_PX])
    neighbours = so_far[end] - so_far[first] - counts
    off_screen = (values <= 0) | (values >= _LARGE_SCREEN_PX)
    for value in values[off_screen & (counts >= _MIN_REPEATS + 3 * neighbours)]:
        on_value = axis == value
        on_point = on_value & (other_axis == np.median(other_axis[on_value]))
        if on_point.sum() > on_value.sum() / 2:
            piled_up |= on_point
        elif value != 0:  # Some trackers hold gaze at the screen's edge, along which it still moves.
            piled_up |= on_value
    return piled_up


def _is_noisy(x: NDArray, y: NDArray) -> bool:
    """Where most samples repeat the one before, as a mouse's do, repeats are no sign of a code."""
    return len(x) > 1 and np.mean((np.diff(x) == 0) & (np.diff(y) == 0)) < 0.5


def require_pixels(x_px: NDArray, y_px: NDArray) -> None:
    """Refuse one recording's valid samples, in order of time, if they are in a far larger unit."""
    every = len(x_px) // 2000 + 1
    points = np.array([x_px[::every], y_px[::every]])
    if len(x_px) < _MIN_SAMPLES or np.mean(np.abs(points).max(axis=0) > CORNER_PX) > 0.2:
        return
    low, high = np.quantile(points, [0.1, 0.9], axis=1)
    reach = np.abs([low, high]).max()
    spread = (high - low).max()
    # One fixation may lie in the corner, but not all the movements of the eyes.
    moves = spread > 4 * np.median(np.hypot(np.diff(x_px), np.diff(y_px)))
    if spread and reach <= _SHARES:
        unit, remedy = "shares of the screen from 0 to 1", "Multiply them by its width and height in pixels"
    elif moves and reach <= CORNER_PX:
        unit, remedy = "per cent of the screen or degrees", "Convert them to pixels from the top left"
    else:
        return
    raise UserError(
        f"Most gaze lies between {low.min():.3g} and {high.max():.3g}, so x_px and y_px seem to be {unit}, "
        f"not pixels. {remedy}."
    )
