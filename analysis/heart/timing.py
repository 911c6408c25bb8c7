"""Times each beat between samples, from several landmarks of its pulse.

Every landmark follows the heartbeat, plus an error of its own from noise and from the way breathing
reshapes the pulse. The weighted mean that varies least from beat to beat has the least of that error.
Weights are never negative, so that what the landmarks share, the heart's own variation, cannot cancel.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import butterworth, slope_of

# The band that holds a pulse's first three harmonics.
BAND_HZ = (0.7, 3.5)
# That band lets neighbouring pulses pull on each other, which hides up to this much of the true
# variation. A landmark must therefore beat the upstroke by more than this to gain weight.
HANDICAP = 0.05
# A landmark whose lag the adjoining intervals explain this fully shows only that pull, and is passed over.
MAX_EXPLAINED = 0.9
# The columns of `landmarks`: in the wave as it is, and then in the band.
LANDMARKS = 5
RISE, PEAK, BAND_RISE, BAND_PEAK, BAND_MIDDLE = range(LANDMARKS)
# Weights are chosen afresh every so many beats, from so many on either side.
_STEP_BEATS, _NEARBY_BEATS = 8, 16


@njit(cache=True)
def _climb(values: NDArray, at: int, sign: float, max_steps: int) -> float:
    """Climb from a sample to the nearest maximum of sign × values, and place it by a parabola."""
    at = min(max(at, 1), len(values) - 2)
    for _ in range(max_steps):
        step = 1 if sign * values[at + 1] > sign * values[at - 1] else -1
        if sign * values[at + step] <= sign * values[at] or not 1 <= at + step < len(values) - 1:
            break
        at += step
    curvature = values[at - 1] - 2 * values[at] + values[at + 1]
    if curvature == 0:
        return float(at)
    offset = (values[at - 1] - values[at + 1]) / (2 * curvature)
    return at + min(max(offset, -1.0), 1.0)


@njit(cache=True)
def landmarks(wave: NDArray, slope: NDArray, beats: NDArray, rate_hz: float, period: float) -> NDArray:
    """Positions of each pulse's steepest rise and peak, then of its rise, peak and middle in the band."""
    top = min(max(BAND_HZ[1] / rate_hz, 2 / period), 0.2)  # A fast heart keeps its second harmonic.
    band = butterworth(wave, BAND_HZ[0] / rate_hz, high_pass=True)
    band = butterworth(band, top, high_pass=False)
    band_slope = slope_of(band)
    max_steps = int(0.4 * rate_hz)
    marks = np.empty((len(beats), LANDMARKS))
    for i, at in enumerate(beats):
        marks[i, RISE] = _climb(slope, at, 1.0, max_steps)
        marks[i, PEAK] = _climb(wave, at, 1.0, max_steps)
        marks[i, BAND_RISE] = _climb(band_slope, at, 1.0, max_steps)
        marks[i, BAND_PEAK] = _climb(band, at, 1.0, max_steps)
        # The fall alone follows the length of the last interval too closely, and would smooth the rhythm.
        fall = _climb(band_slope, int(marks[i, BAND_PEAK]) + 1, -1.0, max_steps)
        marks[i, BAND_MIDDLE] = (marks[i, BAND_RISE] + fall) / 2
    return marks


@njit(cache=True)
def _least_variance(products: NDArray) -> NDArray:
    """The weights w ≥ 0, summing to 1, that minimise w'Pw: by moving weight between pairs."""
    weights = np.zeros(LANDMARKS)
    weights[RISE] = 1
    gradient = products[RISE].copy()
    for _ in range(60):
        giver = taker = -1
        for k in range(LANDMARKS):
            if weights[k] > 0 and (giver < 0 or gradient[k] > gradient[giver]):
                giver = k
            if taker < 0 or gradient[k] < gradient[taker]:
                taker = k
        gain = gradient[giver] - gradient[taker]
        curvature = products[giver, giver] - 2 * products[giver, taker] + products[taker, taker]
        if gain <= 1e-4 * gradient[giver] or curvature <= 0:
            break
        moved = min(gain / curvature, weights[giver])
        weights[giver] -= moved
        weights[taker] += moved
        for k in range(LANDMARKS):
            gradient[k] += moved * (products[taker, k] - products[giver, k])
    return weights


@njit(cache=True)
def _explained(marks: NDArray, faults: NDArray, first: int, stop: int, k: int) -> float:
    """R² of the changes in a landmark's lag on the changes in the intervals before and after its beat."""
    # Sums of products of the two predictors, a and b, and of the outcome y.
    aa = ab = bb = ay = by = yy = 0.0
    for i in range(first, stop - 1):
        if not (faults[i - 1] or faults[i] or faults[i + 1]):
            a = marks[i, RISE] - 2 * marks[i - 1, RISE] + marks[i - 2, RISE]
            b = marks[i + 1, RISE] - 2 * marks[i, RISE] + marks[i - 1, RISE]
            y = marks[i, k] - marks[i, RISE] - marks[i - 1, k] + marks[i - 1, RISE]
            aa += a * a
            ab += a * b
            bb += b * b
            ay += a * y
            by += b * y
            yy += y * y
    return (bb * ay * ay - 2 * ab * ay * by + aa * by * by) / max((aa * bb - ab * ab) * yy, 1e-30)


@njit(cache=True)
def timing_shifts(marks: NDArray, faults: NDArray) -> NDArray:
    """How far to move each beat from its steepest rise: the other landmarks' weighted departures."""
    shifts = np.zeros(len(marks))
    changes = np.empty(LANDMARKS)
    costs = np.ones(LANDMARKS)
    for centre in range(0, len(marks) + _STEP_BEATS - 1, _STEP_BEATS):
        products = np.zeros((LANDMARKS, LANDMARKS))
        lags = np.zeros(LANDMARKS)
        count = 0
        first = max(min(centre - _NEARBY_BEATS, len(marks) - 2 * _NEARBY_BEATS), 2)
        stop = min(first + 2 * _NEARBY_BEATS, len(marks))
        for k in range(1, LANDMARKS):
            costs[k] = 100 if _explained(marks, faults, first, stop, k) > MAX_EXPLAINED else 1 + HANDICAP
        for i in range(first, stop):
            if faults[i] or faults[i - 1]:
                continue
            count += 1
            for k in range(LANDMARKS):
                lags[k] += marks[i, k] - marks[i, RISE]
                changes[k] = (marks[i, k] - 2 * marks[i - 1, k] + marks[i - 2, k]) * costs[k]
            for k in range(LANDMARKS):
                for m in range(LANDMARKS):
                    products[k, m] += changes[k] * changes[m]
        if count < 2 * LANDMARKS:
            continue
        weights = _least_variance(products)
        for i in range(max(centre - _STEP_BEATS + 1, 0), min(centre + _STEP_BEATS, len(marks))):
            if faults[i] and (i + 1 == len(marks) or faults[i + 1]):
                continue  # A distorted pulse's other landmarks may be anywhere.
            fade = 1 - abs(i - centre) / _STEP_BEATS
            for k in range(1, LANDMARKS):
                shifts[i] += fade * weights[k] * (marks[i, k] - marks[i, RISE] - lags[k] / count)
    return shifts
