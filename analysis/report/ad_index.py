"""The few measures by which all of a study's ads are listed side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from .cards import Card, CardRow
from .overview import ChartedVerdict


class Column(NamedTuple):
    """Of the index of ads."""

    row: CardRow
    by_ad: dict[str, CardRow]


def index_columns(cards: Sequence[Card], answers: Sequence[ChartedVerdict], most: int = 4) -> list[Column]:
    """The primary measures, and then what most studies ask: whether the ad was seen, recalled and liked."""
    columns: dict[tuple[str, str, str], Column] = {}
    for card in cards:
        for row in card.rows:
            columns.setdefault((row.block, row.region, row.measure), Column(row, {})).by_ad[card.ad] = row
    first = [(one.verdict.block, one.verdict.region, one.verdict.measure) for one in answers[:1]]
    primary = [key for key, column in columns.items() if column.row.is_primary]
    seen = [key for key in columns if key[1:] in (("brand", "fixated"), ("ad", "fixated"))]
    recalled = [key for key, column in columns.items() if column.row.topic == "recall"]
    rated = [key for key, column in columns.items() if column.row.topic == "answer" and "." not in key[2]]
    together = [key for key in columns if key[2] == "synchrony"]
    wanted = dict.fromkeys([*first, *primary, *seen[:1], *recalled[:1], *together, *rated])
    keys = [key for key in wanted if key in columns]
    return [columns[key] for key in keys[:most]]
