"""Tells gaze positions in pixels from trackers' codes for a lost eye, and from other units."""

import numpy as np
from numpy.typing import NDArray

from .errors import UserError

# What trackers and scripts write for a lost eye. These are codes only if both axes hold the same one.
_CODE_ON_SCREEN = 999
_CODES_IN_PAIRS = (0, -1, -9, -99, -999, _CODE_ON_SCREEN)
# These are codes on either axis.
_CODES_ALONE = (9999, -9999, 99999, -99999, 999999, -999999, 32767, -32767, -32768, 65535)
_MAX_POSITION_PX = 1e6
_LARGE_SCREEN_PX = 4096
# Gaze is noisy, so a value that it really takes has neighbours within this distance. A code has none.
_NEAR_PX = 3
_MIN_REPEATS = 5
_REPEATS_PER_NEIGHBOUR = 3

# Gaze in shares of the screen stays below this, even where it leaves the screen.
_LARGEST_SHARE = 1.4
# Gaze in per cent or degrees stays below this. Taken for pixels, it would all lie in the top left corner.
CORNER_PX = 140
_MOST_OUTSIDE_CORNER = 0.2
# How many samples it takes to tell the unit, and how many are enough.
_MIN_SAMPLES = 30
_ENOUGH_SAMPLES = 2000
# Within one fixation, gaze spreads over no more than this many of its steps from sample to sample.
_FIXATION_STEPS = 4


def is_position(x_px: NDArray, y_px: NDArray) -> NDArray:
    """False where a sample is missing or holds a code for a lost eye."""
    # Nearly all samples are on the screen. For speed, only the rest are looked at closely.
    valid = (x_px > 0) & (y_px > 0) & (x_px < _LARGE_SCREEN_PX) & (y_px < _LARGE_SCREEN_PX)
    valid &= x_px != _CODE_ON_SCREEN
    unusual = np.flatnonzero(~valid)
    is_number = (np.abs(x_px[unusual]) < _MAX_POSITION_PX) & (np.abs(y_px[unusual]) < _MAX_POSITION_PX)
    unusual = unusual[is_number]
    if not len(unusual):
        return valid
    unusual = unusual[~is_known_code(x_px[unusual], y_px[unusual])]
    valid[unusual] = True

    # A code that is in no list gives itself away by recurring exactly.
    x, y = x_px[unusual], y_px[unusual]
    piled_up = _piles_up(x, y) | _piles_up(y, x)
    if not piled_up.any():
        return valid
    without_piles = valid.copy()
    without_piles[unusual[piled_up]] = False
    return without_piles if _is_noisy(x_px[without_piles], y_px[without_piles]) else valid


def is_known_code(x: NDArray, y: NDArray) -> NDArray:
    is_pair = (x == y) & _is_among(x, _CODES_IN_PAIRS)
    return is_pair | _is_among(x, _CODES_ALONE) | _is_among(y, _CODES_ALONE)


def _is_among(values: NDArray, codes: tuple[int, ...]) -> NDArray:
    return np.logical_or.reduce(np.equal.outer(codes, values))


def _piles_up(axis: NDArray, other_axis: NDArray) -> NDArray:
    """Which samples hold a value that recurs as a code does."""
    piled_up = np.zeros(len(axis), bool)
    for value in _recurring_values(axis):
        on_value = axis == value
        on_point = on_value & (other_axis == np.median(other_axis[on_value]))
        if on_point.sum() > on_value.sum() / 2:  # The code is a pair of values.
            piled_up |= on_point
        elif value != 0:  # Some trackers hold gaze at the screen's edge, along which it still moves.
            piled_up |= on_value
    return piled_up


def _recurring_values(axis: NDArray) -> NDArray:
    """The exact values off the screen that are far commoner than all values near them."""
    values, counts = np.unique(axis, return_counts=True)
    if not (counts >= _MIN_REPEATS).any():
        return values[:0]
    counts_below = np.r_[0, np.cumsum(counts)]
    first_near = np.searchsorted(values, values - _NEAR_PX)
    end_near = np.searchsorted(values, values + _NEAR_PX)
    neighbours = counts_below[end_near] - counts_below[first_near] - counts
    stands_out = counts >= _MIN_REPEATS + _REPEATS_PER_NEIGHBOUR * neighbours
    off_screen = (values <= 0) | (values >= _LARGE_SCREEN_PX)
    return values[stands_out & off_screen]


def _is_noisy(x: NDArray, y: NDArray) -> bool:
    """Where most samples repeat the one before, as a mouse's do, repeats are no sign of a code."""
    if len(x) < 2:
        return False
    is_repeat = (np.diff(x) == 0) & (np.diff(y) == 0)
    return is_repeat.mean() < 0.5


def require_pixels(x_px: NDArray, y_px: NDArray) -> None:
    """Refuse one recording's valid samples, in order of time, if they are in a far larger unit."""
    if len(x_px) < _MIN_SAMPLES:
        return
    stride = len(x_px) // _ENOUGH_SAMPLES + 1
    points = np.array([x_px[::stride], y_px[::stride]])
    outside_corner = np.abs(points).max(axis=0) > CORNER_PX
    if outside_corner.mean() > _MOST_OUTSIDE_CORNER:
        return
    low, high = np.quantile(points, [0.1, 0.9], axis=1)
    farthest = np.abs([low, high]).max()
    spread = (high - low).max()
    usual_step = np.median(np.hypot(np.diff(x_px), np.diff(y_px)))
    # One fixation may lie in the corner, but not all the movements of the eyes.
    has_saccades = spread > _FIXATION_STEPS * usual_step
    if spread and farthest <= _LARGEST_SHARE:
        unit = "shares of the screen from 0 to 1"
        remedy = "Multiply them by its width and height in pixels"
    elif has_saccades and farthest <= CORNER_PX:
        unit = "per cent of the screen or degrees"
        remedy = "Convert them to pixels from the top left"
    else:
        return
    raise UserError(
        f"Most gaze lies between {low.min():.3g} and {high.max():.3g}, so x_px and y_px seem to be {unit}, "
        f"not pixels. {remedy}."
    )
