"""How a series and its numbers are put for a reader."""

from collections.abc import Sequence
from typing import Any

from ...configs.regions import WHOLE
from ...core.words import in_words, with_others
from ..report.parts import rounded
from .values import TOP_TWO, WEB_AD

MOST_NAMED = 4
# Built-in measures of a web page's ad. Of a lab's own questions the better end is not known, so their words
# take no side.
_UNWANTED = ("rank", "annoying", "distracting", "inappropriate", "creepy")

# A row of `Scores.series`, or of a table.
SeriesRow = Any


def lower_is_better(series: SeriesRow) -> bool:
    is_unwanted = series["region"] == WEB_AD and series["measure"].removesuffix(TOP_TWO) in _UNWANTED
    return series["kind"] == "latency" or is_unwanted


def is_rank(series: SeriesRow) -> bool:
    return (series["region"], series["measure"]) == (WEB_AD, "rank")


def bare_figure(value: float, series: SeriesRow) -> str:
    """Without its unit. A share is in percent."""
    if series["kind"] == "share":
        return str(round(100 * value)).replace("-", "−")
    if abs(value) >= 100:
        digits = 0
    elif abs(value) >= 10:
        digits = 1
    else:
        digits = 2
    return rounded(value, digits).replace("-", "−")


def figure(value: float, series: SeriesRow, is_difference: bool = False) -> str:
    """A mean or a difference as it is printed, with its unit."""
    number = bare_figure(value, series)
    if series["kind"] != "share":
        return f"{number} {series['unit']}".strip()
    if not is_difference:
        return f"{number}%"
    return f"{number} point" if number.lstrip("−") == "1" else f"{number} points"


def span(low: float, high: float, series: SeriesRow) -> str:
    """An interval, or nothing where there is none."""
    return f"{bare_figure(low, series)} to {bare_figure(high, series)}" if low < high else ""


def subject(series: SeriesRow) -> str:
    """What a series measures, to stand within a sentence."""
    if is_rank(series):
        return "how people ranked them"
    if series["topic"] == "recall":
        return f"memory (“{series['title']}”)"
    if series["topic"] == "answer":
        return f"“{series['title']}”"
    title = series["title"]
    title = title if title[:2].isupper() else title[0].lower() + title[1:]
    if series["source"] == "fixated":
        title = "the share who looked"
    if series["region"] == WHOLE:
        return title
    return f"{title} {'on' if title == 'dwell' else 'at'} {region_name(series['region'])}"


def region_name(region: str) -> str:
    """To stand within a sentence."""
    if region == WHOLE:
        return "the ad"
    return f"the {region}" if region in ("ad", "brand") else f"the region “{region}”"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    """Never "1 other", since that one could as well be named."""
    return with_others(names, MOST_NAMED - 1) if len(names) > MOST_NAMED else in_words(names)
