"""The few measures by which all of a study's ads are listed side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from .cards import Card, CardRow
from .overview import ChartedVerdict


class IndexColumn(NamedTuple):
    # Any ad's, for the heading.
    row: CardRow
    by_ad: dict[str, CardRow]


def index_columns(
    cards: Sequence[Card], answers: Sequence[ChartedVerdict], most: int = 4
) -> list[IndexColumn]:
    """The primary measures, and then what most studies ask: whether the ad was seen, recalled and liked."""
    columns: dict[tuple[str, str, str], IndexColumn] = {}
    for card in cards:
        for row in card.rows:
            column = columns.setdefault((row.block, row.region, row.measure), IndexColumn(row, {}))
            column.by_ad[card.ad] = row
    rows = {key: column.row for key, column in columns.items()}
    first = [(one.verdict.block, one.verdict.region, one.verdict.measure) for one in answers[:1]]
    primary = [key for key, row in rows.items() if row.is_primary]
    seen = [key for key, row in rows.items() if row.region in ("brand", "ad") and row.measure == "fixated"]
    recalled = [key for key, row in rows.items() if row.topic == "recall"]
    # A full stop marks a derived measure, such as a scale's top two.
    rated = [key for key, row in rows.items() if row.topic == "answer" and "." not in row.measure]
    synchrony = [key for key, row in rows.items() if row.measure == "synchrony"]
    wanted = dict.fromkeys([*first, *primary, *seen[:1], *recalled[:1], *synchrony, *rated])
    keys = [key for key in wanted if key in columns]
    return [columns[key] for key in keys[:most]]
