"""Bars with their intervals, laid out for the report's style sheet. Names stay text, and wrap."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from .overview import Bar

# Of a long list of ads, the summary has this many from the top and from the bottom.
_FIRST, _LAST = 5, 3


class PlacedBar(NamedTuple):
    """Each pair is a start and a length, in percent of the axis."""

    bar: Bar
    filled: tuple[float, float]
    interval: tuple[float, float] | None
    # How many bars are left out just before this one.
    skipped: int


class Chart(NamedTuple):
    bars: list[PlacedBar]
    ticks: list[tuple[float, str]]


def bar_chart(bars: Sequence[Bar], kind: str, limits: tuple[float, float], is_short: bool = False) -> Chart:
    skipped = 0
    if is_short and len(bars) > _FIRST + _LAST + 2:  # a note on one or two would save no room
        skipped = len(bars) - _FIRST - _LAST
        bars = [*bars[:_FIRST], *bars[-_LAST:]]
    start, end = limits if kind in ("share", "scale") else _range(bars)
    steps = MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=kind == "scale").tick_values(start, end)
    if kind not in ("share", "scale"):
        start, end = steps[0], steps[-1]

    def at(value: float) -> float:
        return round(100 * min(max((value - start) / (end - start), 0), 1), 1)

    def between(one: float, other: float) -> tuple[float, float]:
        return min(at(one), at(other)), round(abs(at(other) - at(one)), 1)

    placed = [
        PlacedBar(
            bar,
            between(start if kind == "scale" else 0, bar.estimate.mean),
            between(bar.estimate.low, bar.estimate.high) if bar.estimate.interval else None,
            skipped if number == _FIRST else 0,
        )
        for number, bar in enumerate(bars)
    ]
    ticks = [
        (at(step), f"{step:.0%}" if kind == "share" else f"{step + 0:g}".replace("-", "−"))
        for step in steps
        if start <= step <= end
    ]
    return Chart(placed, ticks)


def _range(bars: Sequence[Bar]) -> tuple[float, float]:
    """From zero. The interval of a few people may be vast, and is cut off rather than flatten every bar."""
    means = [bar.estimate.mean for bar in bars]
    limit = 2 * max(map(abs, means), default=0) or 1
    ends = [end for bar in bars for end in (bar.estimate.low, bar.estimate.high) if not math.isnan(end)]
    start = max(min(0, *means, *ends), -limit)
    end = min(max(0, *means, *ends), limit)
    return start, end if end > start else start + 1
