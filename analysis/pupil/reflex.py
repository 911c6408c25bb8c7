"""The shapes that a pupil's response to light can take. A person's own is a weighted sum of them.

As in Korn and Bach (2016), light sets a steady size through a saturating curve, the way there is quicker
for constriction than for dilation, and a brightening adds a constriction that passes.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

RATE_HZ = 20
_LATENCY_S = 0.25
_CONSTRICTION_S = 0.35
# People differ in how slowly they dilate.
_DILATIONS_S = (1.0, 2.5)
# Over this time a pupil gives up part of a constriction, although the light stays.
_ESCAPE_S = 1.0
# The room's light at the eye, as a share of a white screen's. Nobody measures it, so each gives a curve.
_ROOM_LIGHT = (0.01, 0.05, 0.25)
# After light that is not known, the pupil's course is not known either.
_SETTLING_S = 2.0
SHAPES = 3 * len(_ROOM_LIGHT)
# The one that stands for them all: a dim room, and slow dilation.
TYPICAL = 4
IS_PASSING = np.tile([False, False, True], len(_ROOM_LIGHT))


def reflex_shapes(luminance: NDArray) -> NDArray:
    """A column for each shape, from luminance at RATE_HZ. From black to white, a steady size falls by 1."""
    is_known = np.isfinite(luminance)
    if not is_known.any():
        return np.full((len(luminance), SHAPES), np.nan)
    samples = np.arange(len(luminance))
    delayed = np.interp(samples - _LATENCY_S * RATE_HZ, samples[is_known], luminance[is_known])
    columns = []
    for room in _ROOM_LIGHT:
        drive = np.log1p(delayed / room) / math.log1p(1 / room)
        quick = _lagging(drive, _CONSTRICTION_S, _CONSTRICTION_S)
        lasting = [_lagging(drive, _CONSTRICTION_S, dilation_s) for dilation_s in _DILATIONS_S]
        passing = np.maximum(quick - _lagging(drive, _ESCAPE_S, _ESCAPE_S), 0)
        columns += [*lasting, passing]
    shapes = -np.column_stack(columns)
    last_unknown = np.maximum.accumulate(np.where(is_known, -np.inf, samples))
    shapes[samples - last_unknown <= _SETTLING_S * RATE_HZ] = np.nan
    return shapes


@njit(cache=True)
def _lagging(drive: NDArray, rising_s: float, falling_s: float) -> NDArray:
    """Follows the drive with one time constant where that rises, and another where it falls."""
    rising_share = 1 - math.exp(-1 / (RATE_HZ * rising_s))
    falling_share = 1 - math.exp(-1 / (RATE_HZ * falling_s))
    course = drive.copy()
    for at in range(1, len(drive)):
        gap = drive[at] - course[at - 1]
        course[at] = course[at - 1] + gap * (rising_share if gap > 0 else falling_share)
    return course
