"""Reads what a table's rows say was on the screen, and their other events."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.tables.parts import Cells

ShownKind = Literal["picture", "video", "other"]
_KINDS: Mapping[str, ShownKind] = {"image": "picture", "video": "video", "movie": "video"}


class StimulusMark(NamedTuple):
    """A row at which a stimulus starts or ends."""

    row: int
    is_start: bool
    name: str
    kind: ShownKind | None = None


class RowSpan(NamedTuple):
    """The rows at which a stimulus came and went. `last` is None if the table ends first."""

    name: str
    first: int
    last: int | None
    kind: ShownKind | None = None


def kind_of(word: str) -> ShownKind | None:
    return _KINDS.get(word.lower(), "other") if word else None


def events(cells: Cells, column: str | None, details: Sequence[str | None] = ()) -> Iterator[tuple]:
    """The place, the text and the details of each row that has an event in this column."""
    if column is None:
        return
    filled = cells.filled(column)
    rows = cells.where(filled, [column, *filter(None, details)])
    texts = [rows.texts(name) if name else [""] * len(rows) for name in (column, *details)]
    yield from (event for event in zip(np.flatnonzero(filled).tolist(), *texts, strict=True) if event[1])


def spans_between(marks: Sequence[StimulusMark]) -> list[RowSpan]:
    """Each start with its end, which may lack the name."""
    spans: list[RowSpan] = []
    unended: list[int] = []
    for row, is_start, name, kind in marks:
        if is_start:
            unended.append(len(spans))
            spans.append(RowSpan(name, row, None, kind))
            continue
        candidates = [at for at in unended if name in ("", spans[at].name) and kind in (None, spans[at].kind)]
        # The next showing of a stimulus may be logged just ahead of the end of the last.
        if candidates:
            spans[candidates[0]] = spans[candidates[0]]._replace(last=row)
            unended.remove(candidates[0])
    return spans


def spans_of_names(names: NDArray, rows: NDArray) -> list[RowSpan]:
    """The runs of one name in these rows, each ending where the next begins."""
    if not len(names):
        return []
    starts = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1), len(names)]
    return [
        RowSpan(str(names[start]), int(rows[start]), int(rows[min(end, len(rows) - 1)]))
        for start, end in itertools.pairwise(starts)
        if names[start]
    ]


def event_times(time_s: NDArray) -> NDArray:
    """The rows' times, with the next stamp for a row that has none, as an event on the tracker's clock."""
    timed = np.flatnonzero(~np.isnan(time_s))
    if len(timed) in (0, len(time_s)):
        return time_s
    following = np.searchsorted(timed, np.arange(len(time_s))).clip(max=len(timed) - 1)
    return time_s[timed[following]]
