"""Puts people's remembered rows together into everyone's tables."""

import sys
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from ...core.files import discard
from ..quality.exclusions import named_exclusions
from .cache import NotKept, cache_folder, fetch, fetch_all, fingerprint, store
from .exclusion_messages import nobody_left
from .inputs import Inputs
from .measuring import HEAD, ROWS, CacheHeader
from .person_rows import Measured
from .references import excluded
from .rows import Rows, joined

R = TypeVar("R", bound=Rows)
# People are joined about this many at a time, since thousands of small tables are slow and take far more
# memory than one. A batch is remembered, so one more person costs one batch.
_BATCH = 20


class Bulky(Mapping[str, pd.DataFrame]):
    """Everyone's rows of tables that are read from the cache when asked for, and not kept."""

    def __init__(self, places: Mapping[str, Mapping[str, tuple[Path, str]]]) -> None:
        # By table, then by participant: a cache file and its member.
        self.places = {table: own for table, own in places.items() if own}

    def __getitem__(self, table: str) -> pd.DataFrame:
        return _stacked({name: fetch(*place) for name, place in self.places[table].items()})

    def __contains__(self, table: object) -> bool:
        return table in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.places))

    def __len__(self) -> int:
        return len(self.places)


class Stack(NamedTuple):
    # By participant, also for those who could not be measured.
    heads: dict[str, CacheHeader]
    # None if nobody could.
    measured: Measured | None
    # By block: the people who have rows for it, even if those are empty.
    members: dict[str, list[str]]

    @property
    def problems(self) -> list[str]:
        return [head.problem for head in self.heads.values() if head.problem]


def batch_files(inputs: Inputs) -> dict[Path, dict[str, Path]]:
    """Where each batch is remembered, with its people's own files."""
    batches: list[dict[str, Path]] = [{}]
    for name, path in inputs.kept.items():
        batches[-1][name] = path
        # The ID decides, so that someone who joins in the middle changes no other batch.
        if zlib.crc32(name.encode()) % _BATCH == 0 or len(batches[-1]) == 2 * _BATCH:
            batches.append({})
    cache = cache_folder(inputs.study)
    return {cache / f"batch.{fingerprint('', list(own.values()))}.zip": own for own in batches if own}


def stack_everyone(batches: Mapping[Path, Mapping[str, Path]], remember: bool) -> Stack:
    """Raises `NotKept` if someone has yet to be measured. To remember the batches needs the study's lock."""
    heads = {}
    members = defaultdict(list)
    common = []
    by_block = defaultdict(list)
    for path, files in batches.items():
        try:
            batch: Stack = fetch(path, ROWS)
        except NotKept:
            batch = _batch(files)
            if remember:
                store(path, {ROWS: batch})
        heads |= batch.heads
        if batch.measured:
            common.append(batch.measured.common)
            for block, rows in batch.measured.by_block.items():
                members[block] += batch.members[block]
                by_block[block].append(rows)
    if remember and batches:
        for earlier in set(next(iter(batches)).parent.glob("batch.*")) - set(batches):
            discard(earlier)
    if not common:
        return Stack(heads, None, {})
    joined_blocks = {name: _joined(own) for name, own in by_block.items()}
    return Stack(heads, Measured(_joined(common), joined_blocks), members)


def _batch(files: Mapping[str, Path]) -> Stack:
    heads = {}
    common = {}
    by_block = defaultdict(dict)
    for participant, path in files.items():
        heads[participant], measured = fetch_all(path, [HEAD, ROWS])
        if measured:
            common[participant] = measured.common
            for block, rows in measured.by_block.items():
                by_block[block][participant] = rows
    if not common:
        return Stack(heads, None, {})
    stacked = {block: _with_participants(own) for block, own in by_block.items()}
    members = {block: list(own) for block, own in by_block.items()}
    return Stack(heads, Measured(_with_participants(common), stacked), members)


def _with_participants(people: Mapping[str, R]) -> R:
    first = next(iter(people.values()))
    fields: dict[str, Any] = {}
    for field, sample in vars(first).items():
        own = {name: getattr(rows, field) for name, rows in people.items()}
        if isinstance(sample, pd.DataFrame):
            fields[field] = _with_shared_text(_stacked(own))
            continue
        places = defaultdict(dict)
        for name, tables in own.items():
            for table, place in tables.items():
                places[table][name] = place
        fields[field] = Bulky(places)
    return type(first)(**fields)


def _joined(batches: list[R]) -> R:
    """Empties the list, so that no more than one table is in memory twice."""
    kind = type(batches[0])
    parts = {field: [getattr(rows, field) for rows in batches] for field in vars(batches[0])}
    batches.clear()
    fields: dict[str, Any] = {}
    for field in list(parts):
        own = parts.pop(field)
        if isinstance(own[0], pd.DataFrame):
            fields[field] = joined(own)
            continue
        places = defaultdict(dict)
        for bulky in own:
            for table, by_person in bulky.places.items():
                places[table] |= by_person
        fields[field] = Bulky(places)
    return kind(**fields)


def _stacked(by_person: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    table = joined(by_person.values()).drop(columns="participant", errors="ignore")
    names = pd.Index(list(by_person), dtype=object).repeat([len(own) for own in by_person.values()])
    table.insert(0, "participant", names)
    return table


def _with_shared_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each text once in memory, however many rows hold it."""
    for name in table.select_dtypes(object):
        texts = [sys.intern(one) if type(one) is str else one for one in table[name].tolist()]
        table[name] = pd.Series(texts, dtype=object)
    return table


def without_excluded(stack: Stack, inputs: Inputs) -> Measured:
    """Of those whom the settings exclude by name, only what tells of their session's quality stays."""
    if stack.measured is None:
        raise nobody_left(inputs.study, "that can be analysed", [*inputs.problems, *stack.problems])
    common, named = stack.measured.common, excluded(inputs.study)
    everyone = common.sessions["participant"].tolist()
    reasons = {name: named[name.casefold()] for name in everyone if name.casefold() in named}
    if not reasons:
        return stack.measured
    trials = common.trials[common.trials["participant"].isin(list(reasons))]
    own = {
        str(name): named_exclusions(rows["trial"], reasons[str(name)])
        for name, rows in trials.groupby("participant")
    }
    remaining = without_people(common, reasons)
    exclusions = remaining.exclusions
    if own:
        exclusions = joined([exclusions, _stacked(own)])
    order = pd.Index(everyone).get_indexer(pd.Index(exclusions["participant"])).argsort(kind="stable")
    common = replace(
        remaining,
        sessions=common.sessions,
        trials=common.trials,
        quality=common.quality,
        incidents=common.incidents,
        exclusions=exclusions.take(order).reset_index(drop=True),
    )
    by_block = {
        block: without_people(rows, reasons)
        for block, rows in stack.measured.by_block.items()
        if set(stack.members[block]) - set(reasons)
    }
    return Measured(common, by_block)


def without_people(rows: R, people: Collection[str]) -> R:
    fields: dict[str, Any] = {}
    for field, value in vars(rows).items():
        if isinstance(value, pd.DataFrame):
            fields[field] = value[~value["participant"].isin(list(people))].reset_index(drop=True)
            continue
        places = {}
        for table, own in value.places.items():
            places[table] = {name: place for name, place in own.items() if name not in people}
        fields[field] = Bulky(places)
    return replace(rows, **fields)
