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
LANDMARKS = 5
# Weights are chosen afresh every STEP beats, from those within REACH on either side.
_STEP, _REACH = 8, 16


@njit(cache=True)
def _summit(values: NDArray, at: int, sign: float, reach: int) -> float:
    """Climb from a sample to the nearest maximum of sign × values, and place it by a parabola."""
    at = min(max(at, 1), len(values) - 2)
    for _ in range(reach):
        step = 1 if sign * values[at + 1] > sign * values[at - 1] else -1
        if sign * values[at + step] <= sign * values[at] or not 1 <= at + step < len(values) - 1:
            break
        at += step
    bend = values[at - 1] - 2 * values[at] + values[at + 1]
    return at + (min(max((values[at - 1] - values[at + 1]) / (2 * bend), -1.0), 1.0) if bend else 0.0)


@njit(cache=True)
def landmarks(wave: NDArray, slope: NDArray, beats: NDArray, rate_hz: float, period: float) -> NDArray:
    """Positions of each pulse's steepest rise and peak, then of its rise, peak and middle in the band."""
    top = min(max(BAND_HZ[1] / rate_hz, 2 / period), 0.2)  # A fast heart keeps its second harmonic.
    band = butterworth(butterworth(wave, BAND_HZ[0] / rate_hz, True), top, False)
    band_slope, reach = slope_of(band), int(0.4 * rate_hz)
    marks = np.empty((len(beats), LANDMARKS))
    for i, at in enumerate(beats):
        marks[i, 0] = _summit(slope, at, 1.0, reach)
        marks[i, 1] = _summit(wave, at, 1.0, reach)
        marks[i, 2] = _summit(band_slope, at, 1.0, reach)
        marks[i, 3] = _summit(band, at, 1.0, reach)
        # The fall alone follows the length of the last interval too closely, and would smooth the rhythm.
        marks[i, 4] = (marks[i, 2] + _summit(band_slope, int(marks[i, 3]) + 1, -1.0, reach)) / 2
    return marks


@njit(cache=True)
def _least_variance(products: NDArray) -> NDArray:
    """The weights w ≥ 0, summing to 1, that minimise w'Pw: by moving weight between pairs."""
    weights = np.zeros(LANDMARKS)
    weights[0] = 1
    gradient = products[0].copy()
    for _ in range(60):
        giver = taker = -1
        for k in range(LANDMARKS):
            if weights[k] > 0 and (giver < 0 or gradient[k] > gradient[giver]):
                giver = k
            if taker < 0 or gradient[k] < gradient[taker]:
                taker = k
        gain = gradient[giver] - gradient[taker]
        bend = products[giver, giver] - 2 * products[giver, taker] + products[taker, taker]
        if gain <= 1e-4 * gradient[giver] or bend <= 0:
            break
        moved = min(gain / bend, weights[giver])
        weights[giver] -= moved
        weights[taker] += moved
        for k in range(LANDMARKS):
            gradient[k] += moved * (products[taker, k] - products[giver, k])
    return weights


@njit(cache=True)
def _explained(marks: NDArray, faults: NDArray, first: int, stop: int, k: int) -> float:
    """R² of the changes in a landmark's lag on the changes in the intervals before and after its beat."""
    aa = ab = bb = ay = by = yy = 0.0
    for i in range(first, stop - 1):
        if not (faults[i - 1] or faults[i] or faults[i + 1]):
            a = marks[i, 0] - 2 * marks[i - 1, 0] + marks[i - 2, 0]
            b = marks[i + 1, 0] - 2 * marks[i, 0] + marks[i - 1, 0]
            y = marks[i, k] - marks[i, 0] - marks[i - 1, k] + marks[i - 1, 0]
            aa, ab, bb, ay, by, yy = aa + a * a, ab + a * b, bb + b * b, ay + a * y, by + b * y, yy + y * y
    return (bb * ay * ay - 2 * ab * ay * by + aa * by * by) / max((aa * bb - ab * ab) * yy, 1e-30)


@njit(cache=True)
def blend(marks: NDArray, faults: NDArray) -> NDArray:
    """How far to move each beat from its steepest rise: the other landmarks' weighted departures."""
    moves, changes, costs = np.zeros(len(marks)), np.empty(LANDMARKS), np.ones(LANDMARKS)
    for centre in range(0, len(marks) + _STEP - 1, _STEP):
        products, lags, count = np.zeros((LANDMARKS, LANDMARKS)), np.zeros(LANDMARKS), 0
        first = max(min(centre - _REACH, len(marks) - 2 * _REACH), 2)
        stop = min(first + 2 * _REACH, len(marks))
        for k in range(1, LANDMARKS):
            costs[k] = 100 if _explained(marks, faults, first, stop, k) > MAX_EXPLAINED else 1 + HANDICAP
        for i in range(first, stop):
            if faults[i] or faults[i - 1]:
                continue
            count += 1
            for k in range(LANDMARKS):
                lags[k] += marks[i, k] - marks[i, 0]
                changes[k] = (marks[i, k] - 2 * marks[i - 1, k] + marks[i - 2, k]) * costs[k]
            for k in range(LANDMARKS):
                for m in range(LANDMARKS):
                    products[k, m] += changes[k] * changes[m]
        if count < 2 * LANDMARKS:
            continue
        weights = _least_variance(products)
        for i in range(max(centre - _STEP + 1, 0), min(centre + _STEP, len(marks))):
            if faults[i] and (i + 1 == len(marks) or faults[i + 1]):
                continue  # A distorted pulse's other landmarks may be anywhere.
            fade = 1 - abs(i - centre) / _STEP
            for k in range(1, LANDMARKS):
                moves[i] += fade * weights[k] * (marks[i, k] - marks[i, 0] - lags[k] / count)
    return moves
