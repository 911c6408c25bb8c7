"""Differences between two means or shares, many at once. Each interval is the one that its test implies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtr

from ..comparison import critical_t

Z_95 = float(ndtri(0.975))
_BISECTIONS = 40


class Sample(NamedTuple):
    people: NDArray
    mean: NDArray
    variance: NDArray


class Difference(NamedTuple):
    """The first minus the second. Where there is no test, all but the difference is NaN."""

    difference: NDArray
    low: NDArray
    high: NDArray
    p: NDArray


def t_test(difference: NDArray, error: NDArray, df: NDArray) -> Difference:
    # People who all agree would look like certainty.
    error = np.where(error > 1e-9 * (1 + abs(difference)), error, np.nan)
    critical = critical_t(df)
    p = 2 * stdtr(df, -abs(difference / error))
    return Difference(difference, difference - critical * error, difference + critical * error, p)


def welch_error(*samples: Sample) -> tuple[NDArray, NDArray]:
    """The standard error of a sum or difference of separate groups' means, and Satterthwaite's df."""
    # A group in which all agree would pass for one without error, so it is given the others' variance.
    largest = np.max([sample.variance for sample in samples], axis=0)
    parts = [np.where(one.variance > 0, one.variance, largest) / one.people for one in samples]
    total = np.sum(parts, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = [part**2 / (sample.people - 1) for part, sample in zip(parts, samples, strict=True)]
        return np.sqrt(total), total**2 / np.sum(spread, axis=0)


def separate_means(
    a: Sample, b: Sample, skewed: NDArray | bool = False, covariance: NDArray | float = 0
) -> Difference:
    """Welch's test.

    A small group of skewed values often lacks the long ones, and so seems both low and precise. For those,
    the error is never taken to be less than that of the two groups' pooled variance. `covariance` is that
    of the two means, where some people are in both groups.
    """
    error, df = welch_error(a, b)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = ((a.people - 1) * a.variance + (b.people - 1) * b.variance) / (a.people + b.people - 2)
    pooled_error = np.sqrt(pooled * (1 / a.people + 1 / b.people))
    error = np.where(skewed, np.maximum(error, pooled_error), error)
    df = np.where(covariance == 0, df, np.minimum(a.people, b.people) - 1)
    return t_test(a.mean - b.mean, np.sqrt(error**2 - 2 * covariance), df)


def paired_means(differences: Sample) -> Difference:
    error = np.sqrt(differences.variance / differences.people)
    return t_test(differences.mean, error, differences.people - 1)


def separate_shares(a: Sample, b: Sample) -> Difference:
    """The score test and interval of Miettinen and Nurminen (1985). They hold at 0% and 100% too."""
    everyone, ratio = a.people + b.people, b.people / a.people

    def variance(delta: NDArray) -> NDArray:
        # The likeliest shares that differ by delta are a root of this cubic.
        cubic = 1 + ratio
        square = -(1 + ratio + a.mean + ratio * b.mean + delta * (ratio + 2))
        linear = delta**2 + delta * (2 * a.mean + ratio + 1) + a.mean + ratio * b.mean
        constant = -a.mean * delta * (1 + delta)
        shift = square / (3 * cubic)
        v = shift**3 - shift * linear / (2 * cubic) + constant / (2 * cubic)
        u = np.where(v < 0, -1, 1) * np.sqrt(np.maximum(shift**2 - linear / (3 * cubic), 1e-30))
        share_a = 2 * u * np.cos((np.pi + np.arccos(np.clip(v / u**3, -1, 1))) / 3) - shift
        share_b = share_a - delta
        summed = share_a * (1 - share_a) / a.people + share_b * (1 - share_b) / b.people
        return summed * everyone / (everyone - 1)

    return _score_test(a.mean - b.mean, variance)


def paired_shares(people: NDArray, only_a: NDArray, only_b: NDArray) -> Difference:
    """McNemar's test and Tango's (1998) interval, from how many people said yes to one of the two alone."""

    def variance(delta: NDArray) -> NDArray:
        linear = -only_a - only_b + (2 * people - only_a + only_b) * delta
        constant = -only_b * delta * (1 - delta)
        share_b = (np.sqrt(np.maximum(linear**2 - 8 * people * constant, 0)) - linear) / (4 * people)
        return (2 * share_b + delta * (1 - delta)) / people

    return _score_test((only_a - only_b) / people, variance)


def _score_test(difference: NDArray, variance: Callable[[NDArray], NDArray]) -> Difference:
    """`variance` is that of the observed difference, if the true one were as given."""

    def score(delta: NDArray) -> NDArray:
        return abs(difference - delta) / np.sqrt(np.maximum(variance(delta), 1e-14))

    # A row for each end of the interval.
    inside, outside = difference, np.array([[-1.0], [1.0]])
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        is_inside = score(middle) < Z_95
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    low, high = inside
    p = 2 * ndtr(-score(np.zeros(len(difference))))
    return Difference(difference, low, high, p)
