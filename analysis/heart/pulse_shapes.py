"""Judges from its shape whether each pulse can be timed, and whether the wave is a pulse at all."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import interpolate, running_mean, running_median

# The least correlation with the pulses around: of one pulse, and of the middle one in a noisy stretch.
MIN_LIKENESS, MIN_USUAL_LIKENESS = 0.7, 0.9
# A pulse this many times steeper than its neighbours is a movement.
MAX_STRENGTH = 3
# Pulses of one stretch differ in steepness by less than this factor.
_EVEN = 1.6
# Between two distorted pulses, fewer sound ones than this are noise that looks right by chance.
MIN_RUN = 4
# The second harmonic's share of the first: of any pulse, and of one that keeps time like a clock.
MIN_HARMONIC, MIN_HARMONIC_IF_STEADY = 0.06, 0.4
_STEADY = 0.002
# Every second pulse being higher or steeper by these shares may be one pulse with two humps.
_HIGHER, _STEEPER = 0.1, 0.2
_SHAPE_POINTS, _SHAPE_NEIGHBOURS = 24, 15
_CYCLE = np.exp(-2j * np.pi * np.arange(12) / 12)


@njit(cache=True)
def distorted(slope: NDArray, beats: NDArray, periods: NDArray, strengths: NDArray) -> NDArray:
    """Pulses that noise or movement has bent. The cleaner a signal is, the less bending stands out."""
    count = len(beats)
    likeness = _likeness(slope, beats, periods)
    usual = running_median(likeness, 2 * _SHAPE_NEIGHBOURS + 1)
    bent = np.zeros(count, np.bool_)
    last_bent = 0
    for i in range(count):
        stands_out = 1 - likeness[i] > max(10 * (1 - usual[i]), 0.1)
        is_unlike = likeness[i] < MIN_LIKENESS or usual[i] < MIN_USUAL_LIKENESS
        if stands_out or is_unlike or strengths[i] > MAX_STRENGTH:
            bent[i] = True
            if last_bent > 0 and i - last_bent <= MIN_RUN and i + 1 < count:
                bent[last_bent:i] = True
            last_bent = i

    # Movement has bumps that pass for pulses. So from its edge on, pulses must be as good as usual here.
    movement = bent.copy()
    for order in (np.arange(count), np.arange(count)[::-1].copy()):
        spreading = False
        for i in order:
            is_even = 1 / _EVEN < strengths[i] < _EVEN
            poor = 1 - likeness[i] > max(3 * (1 - usual[i]), 0.02) or not is_even
            # The first and last pulse may be bent only by the end of the recording.
            spreading = (bent[i] and 0 < i < count - 1) or (spreading and poor)
            movement[i] |= spreading

    # Three or more in a row spoil one more on either side.
    spoilt = movement.copy()
    for i in range(1, count - 1):
        if movement[i - 1] and movement[i] and movement[i + 1]:
            spoilt[max(i - 2, 0) : i + 3] = True
    return spoilt


@njit(cache=True)
def _standard_shapes(slope: NDArray, beats: NDArray, periods: NDArray) -> NDArray:
    """A row for each beat: the slope from a quarter of a period before it, with mean 0 and length 1."""
    shapes = np.zeros((len(beats), _SHAPE_POINTS))
    for i in range(len(beats)):
        mean = norm = 0.0
        for j in range(_SHAPE_POINTS):
            shapes[i, j] = interpolate(slope, beats[i] + periods[i] * (0.7 * j / _SHAPE_POINTS - 0.25))
            mean += shapes[i, j] / _SHAPE_POINTS
        for j in range(_SHAPE_POINTS):
            shapes[i, j] -= mean
            norm += shapes[i, j] ** 2
        for j in range(_SHAPE_POINTS):
            shapes[i, j] /= norm**0.5 + 1e-150
    return shapes


@njit(cache=True)
def _likeness(slope: NDArray, beats: NDArray, periods: NDArray) -> NDArray:
    """How well each beat's slope correlates with the mean of its neighbours' slopes."""
    shapes = _standard_shapes(slope, beats, periods)
    correlations = np.zeros(len(beats))
    total = np.zeros(_SHAPE_POINTS)  # a running sum of the shapes around, with the beat's own
    for i in range(-_SHAPE_NEIGHBOURS, len(beats)):
        product = norm = 0.0
        for j in range(_SHAPE_POINTS):
            if i + _SHAPE_NEIGHBOURS < len(beats):
                total[j] += shapes[i + _SHAPE_NEIGHBOURS, j]
            if i > _SHAPE_NEIGHBOURS:
                total[j] -= shapes[i - _SHAPE_NEIGHBOURS - 1, j]
            if i >= 0:
                product += shapes[i, j] * (total[j] - shapes[i, j])
                norm += (total[j] - shapes[i, j]) ** 2
        if i >= 0:
            correlations[i] = product / (norm**0.5 + 1e-9)
    return correlations


@njit(cache=True)
def unlike_pulses(slope: NDArray, rises: NDArray) -> NDArray:
    """The cycles, from one steepest rise to the next, amid a wave that repeats but is no row of pulses.

    A pulse rises faster than it falls, which gives it a second harmonic in step with the first. Hum has
    none. Filtered noise has a little by chance, and changes in steepness by more from cycle to cycle.
    """
    count = len(rises)
    if count < 4:
        return np.zeros(count, np.bool_)
    steepness_changes, timing_changes = np.zeros(count), np.zeros(count)
    for i in range(1, count):
        steep, before = interpolate(slope, rises[i]), interpolate(slope, rises[i - 1])
        steepness_changes[i] = 2 * abs(steep - before) / (abs(steep + before) + 1e-300)
    for i in range(1, count - 1):
        span = rises[i + 1] - rises[i - 1]
        timing_changes[i] = 2 * abs(rises[i + 1] - 2 * rises[i] + rises[i - 1]) / max(span, 1)
    steepness_changes = running_median(steepness_changes, 2 * _SHAPE_NEIGHBOURS + 1)
    timing_changes = running_mean(timing_changes, _SHAPE_NEIGHBOURS)
    harmonics = _second_harmonic(slope, rises)
    unlike = np.zeros(count, np.bool_)
    for i in range(count):
        # Noise shakes a hum's timing no more than its steepness.
        is_steady = timing_changes[i] < _STEADY + steepness_changes[i]
        least = MIN_HARMONIC_IF_STEADY if is_steady else MIN_HARMONIC
        unlike[i] = harmonics[i] < max(least, 2 * steepness_changes[i])
    return unlike


@njit(cache=True)
def alternating(values: NDArray, slope: NDArray, rises: NDArray, peaks: NDArray) -> NDArray:
    """The pulses amid a row in which every second is higher or steeper, so the count may be double."""
    higher, steeper = np.zeros(len(rises)), np.zeros(len(rises))
    for i in range(1, len(rises) - 1):
        top = interpolate(values, peaks[i])
        beside = (interpolate(values, peaks[i - 1]) + interpolate(values, peaks[i + 1])) / 2
        height = 2 * abs(max(top, beside) - interpolate(values, rises[i])) + 1e-300
        higher[i] = (top - beside) / height
        # Clipping levels the tops, but not the rises.
        steep = interpolate(slope, rises[i])
        beside = (interpolate(slope, rises[i - 1]) + interpolate(slope, rises[i + 1])) / 2
        steeper[i] = (steep - beside) / (abs(max(steep, beside)) + 1e-300)
    found = _every_second(steeper, _STEEPER)
    if found.any():
        # So high a limit is reached only well inside a row.
        found = running_mean(np.where(found, 1.0, 0.0), _SHAPE_NEIGHBOURS // 2) > 0
    return found | _every_second(higher, _HIGHER)


@njit(cache=True)
def _every_second(shares: NDArray, limit: float) -> NDArray:
    """Where odd and even pulses exceed their neighbours in opposite directions, by over `limit`."""
    excess = np.empty(len(shares))
    for i, share in enumerate(shares):
        # Capped, so that only a row can reach the limit, and no few wild pulses.
        capped = min(max(share, -1.5 * limit), 1.5 * limit)
        excess[i] = capped if i % 2 else -capped
    return np.abs(running_mean(excess, _SHAPE_NEIGHBOURS)) > limit


@njit(cache=True)
def _second_harmonic(slope: NDArray, rises: NDArray) -> NDArray:
    """Its size relative to the first, in the mean of the cycles around each."""
    parts = np.zeros((4, len(rises)))  # real and imaginary, of the first harmonic and then of the second
    for i in range(1, len(rises)):
        first = second = 0j
        for j in range(len(_CYCLE)):
            value = interpolate(slope, rises[i - 1] + (rises[i] - rises[i - 1]) * j / len(_CYCLE))
            first += value * _CYCLE[j]
            second += value * _CYCLE[2 * j % len(_CYCLE)]
        size = np.sqrt(first.real**2 + first.imag**2 + second.real**2 + second.imag**2) + 1e-300
        parts[0, i], parts[1, i] = first.real / size, first.imag / size
        parts[2, i], parts[3, i] = second.real / size, second.imag / size
    powers = [running_mean(part, _SHAPE_NEIGHBOURS) ** 2 for part in parts]
    return np.sqrt((powers[2] + powers[3]) / (powers[0] + powers[1] + 1e-12))
