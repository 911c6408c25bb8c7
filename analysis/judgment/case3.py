"""Fitting Case III, and its intervals.

Stretching one end of the scale, and the sds there with it, hardly changes any proportion. The likelihood
has a long, curved ridge in that direction, often with two peaks, which misleads both a single start and
intervals from standard errors. So both follow the ridge, whose place is the ratio of the end items' sds.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from .probit import Answers, Errors, Misfit, NotEstimable, ProbitModel, count_misfit, errors, minimise

# Places on the ridge, as the angle whose tangent is the top item's sd over the bottom item's.
_ANGLES = np.linspace(0, np.pi / 2, 17)
# Misfit beyond the best at which the ridge is followed no further.
_HOPELESS = 15.0


def floor_of(values: np.ndarray) -> np.ndarray:
    return np.repeat([-np.inf, 0], len(values) // 2)


def _ends(values: np.ndarray) -> list[int]:
    """Where the variances of the bottom and top items are among the values."""
    size = len(values) // 2
    return [size + int(values[:size].argmin()), size + int(values[:size].argmax())]


def in_unit(values: np.ndarray, variance: float) -> np.ndarray:
    return values / np.repeat([np.sqrt(variance), variance], len(values) // 2)


def _ridge(
    model: ProbitModel, misfit: Misfit, start: np.ndarray, free: np.ndarray, angles: np.ndarray, limit: float
) -> Iterator[tuple[np.ndarray, float]]:
    """The best fit at each angle, working outward from the start until the misfit passes `limit`."""
    ends = _ends(start)
    bottom_sd, top_sd = np.sqrt(start[ends])
    here = np.arctan2(top_sd, bottom_sd)
    held = free.copy()
    held[ends] = False
    for side in (np.sort(angles[angles >= here]), np.sort(angles[angles < here])[::-1]):
        values = in_unit(start, start[ends].sum())
        for angle in side:
            values = values.copy()
            values[len(values) // 2 :] += 1e-3  # two items of no variance would have an infinite z
            values[ends] = np.cos(angle) ** 2, np.sin(angle) ** 2
            try:
                values, value = minimise(model, misfit, values, held, floor_of(values), tolerance=1e-5)
            except NotEstimable:
                break
            yield values, value
            if value > limit:
                break


def fit_case3(
    model: ProbitModel, misfit: Misfit, case5: np.ndarray, free: np.ndarray
) -> tuple[np.ndarray, float]:
    """The best fit. Its unit is left loose, as any item's variance may turn out to be zero."""
    if np.ptp(case5[: len(case5) // 2]) < 1e-9:
        raise NotEstimable("All items did equally well, which says nothing about their sds.")
    starts = sorted(_ridge(model, misfit, case5, free, _ANGLES[::2], np.inf), key=lambda fit: fit[1])
    fits = []
    for start, _ in starts[:3]:
        with contextlib.suppress(NotEstimable):
            fits.append(minimise(model, misfit, start, free, floor_of(start)))
    if not fits:
        raise NotEstimable("The fit did not settle.")
    return min(fits, key=lambda fit: fit[1])


def case3_limits(
    model: ProbitModel, best: np.ndarray, free: np.ndarray, unit: int, answers: Answers, found: Errors
) -> tuple[np.ndarray, np.ndarray]:
    """Profile-likelihood limits of the scale values and the sds: exact along the ridge, normal across it.

    `best` is the maximum-likelihood fit, and `found` its errors. A limit that does not exist is infinite.
    """
    size = len(best) // 2
    ends = _ends(best)
    misfit = count_misfit(answers.counts(2))
    bottom, top = best[ends]
    # With many choices the plausible stretch is short, and needs closer steps of its own.
    slopes = np.array([-top, bottom]) / (2 * (bottom + top) * np.sqrt(max(bottom * top, 1e-12)))
    se = np.sqrt(slopes @ found.covariance[np.ix_(ends, ends)] @ slopes)
    close = np.arctan2(np.sqrt(top), np.sqrt(bottom)) + min(se, 0.1) * np.linspace(-2, 2, 13)
    angles = np.r_[close.clip(0, np.pi / 2), _ANGLES[(close[0] > _ANGLES) | (close[-1] < _ANGLES)]]
    least = found.statistics["g2"]
    effect = found.statistics.get("design_effect", 1)
    held = free.copy()
    held[ends] = False
    low = np.full(2 * size, np.inf)
    high = np.full(2 * size, -np.inf)
    for values, value in _ridge(model, misfit, best, free, np.unique(angles), least + _HOPELESS * effect):
        # What this place on the ridge leaves of the critical value, for moving across the ridge.
        room = found.critical_t**2 - max(value - least, 0) / effect
        if room > 0:
            with contextlib.suppress(NotEstimable):
                limits = _ratio_limits(values, errors(model, values, held, answers).covariance * room, unit)
                low, high = np.minimum(low, limits[0]), np.maximum(high, limits[1])
    limits = np.array([low, high]) if (low <= high).all() else np.full((2, 2 * size), np.nan)
    scale_limits, variance_limits = limits[:, :size], limits[:, size:]
    scale_limits[:, ~free[:size]] = 0
    variance_limits[:, unit] = 1
    return scale_limits, np.sqrt(np.maximum(variance_limits, 0))


def _ratio_limits(values: np.ndarray, covariance: np.ndarray, unit: int) -> np.ndarray:
    """Limits of the values in units of one item's uncertain sd, by Fieller's (1954) method."""
    size = len(values) // 2
    variance = max(values[size + unit], 1e-12)
    ratio = in_unit(values, variance)
    scaling = in_unit(np.ones(2 * size), variance)
    power = np.repeat([0.5, 1], size) / variance
    doubt = power**2 * covariance[size + unit, size + unit]  # Fieller's g
    shared = power * scaling * covariance[size + unit]
    own = scaling**2 * covariance.diagonal()
    middle = ratio - shared
    half = np.sqrt(np.maximum(middle**2 - (1 - doubt) * (ratio**2 - own), 0))
    bounded = (doubt < 1) & (variance > 1e-12)
    limits = np.array([middle - half, middle + half]) / np.where(bounded, 1 - doubt, 1)
    # If the unit may be zero, a value that is clear of zero still has a limit on the near side.
    near = (ratio**2 - own) / np.where(ratio**2 > own, middle + np.copysign(half, ratio), np.inf)
    endless = [np.where(near > 0, near, -np.inf), np.where(near < 0, near, np.inf)]
    return np.where(bounded, limits, endless)
