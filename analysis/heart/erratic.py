"""Finds the stretches in which the intervals between beats vary widely and without order.

A young heart's sinus arrhythmia can be as wide, but it follows breathing, and so follows from earlier beats.
"""

import numpy as np
from numpy.typing import NDArray

from .filters import running_mean, running_median

# A median change between intervals is wide above this share of the interval: for a fast and a slow heart.
_WIDE_FAST, _WIDE_SLOW = 0.06, 0.09
# As multiples of that limit: a plainly calm rhythm, and one that must show order in full.
_CALM, _VERY_WIDE = 0.5, 1.6
# Numbers of beats on either side: for width, and for order.
_WIDTH_BEATS, _ORDER_BEATS = 15, 150
# Order is the sum of squared autocorrelations. For n beats, chance gives under twice _CHANCE / n in 98%.
_LAGS, _LEAST_ORDER, _CHANCE = 8, 0.15, 9
_WIDEST_SWING = 0.35


def erratic(intervals_s: NDArray) -> NDArray:
    """Which intervals lie in such a stretch. Give only those without a fault of the signal.

    Width is judged over half a minute, and order over the minutes of the recording around. Where most of
    those minutes are wide, only a plainly calm stretch passes: chance makes lulls.
    """
    if len(intervals_s) < 3:
        return np.zeros(len(intervals_s), bool)
    level_s = running_mean(intervals_s, _WIDTH_BEATS)
    wide_share = np.minimum(np.maximum(_WIDE_SLOW * level_s, _WIDE_FAST), _WIDE_SLOW)
    limits_s = level_s * wide_share
    changes_s = np.abs(intervals_s[1:] - intervals_s[:-1])
    widths = running_median(changes_s / limits_s[1:], 2 * _WIDTH_BEATS + 1)
    if widths.max() <= 1:
        return np.zeros(len(intervals_s), bool)
    widths = np.append(widths[0], widths)
    wide = widths > 1
    wide |= (running_mean(wide.astype(float), _ORDER_BEATS) > 0.5) & (widths > _CALM)
    order, chance = _order(intervals_s / level_s - 1)
    # The wider the rhythm, the more order it must show.
    doubt = np.minimum(np.maximum(widths, running_mean(widths, _ORDER_BEATS)) / _VERY_WIDE, 1) ** 3
    found = wide & (order <= doubt * _LEAST_ORDER + (1 + doubt) * chance)
    # A median places the ends of a stretch only to within half its window.
    return running_mean(found.astype(float), (_WIDTH_BEATS + 1) // 2) > 0


def _order(swings: NDArray) -> tuple[NDArray, NDArray]:
    """How far the swings around each follow from the few before, and what chance alone may give."""
    count = len(swings)
    # A missed beat must not outweigh the rest.
    swings = swings.clip(-_WIDEST_SWING, _WIDEST_SWING)
    power = running_mean(swings**2, _ORDER_BEATS) + 1e-12
    order = np.zeros(count)
    for lag in range(1, min(_LAGS + 1, count)):
        products = np.append(np.zeros(lag), swings[lag:] * swings[:-lag])
        order += (running_mean(products, _ORDER_BEATS) / power) ** 2
    # Chance goes by the number of swings that weigh in, and a few wide ones outweigh many calm ones.
    evenness = 3 * power**2 / (running_mean(swings**4, _ORDER_BEATS) + 1e-24)
    return order, _CHANCE / (min(count, 2 * _ORDER_BEATS + 1) * evenness).clip(1, count)
