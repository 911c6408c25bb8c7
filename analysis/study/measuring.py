"""Measures everyone in parallel, and remembers each person's tables until something changes."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import delayed
from pydantic import BaseModel

from ...configs.regions import Regions
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import discard, safe_name
from ...core.progress import track
from ...core.signals import HEART_SIGNALS
from ...core.workers import workers
from ...stimuli.catalogue import Catalogue
from .cache import cache_folder, code_files, fetch, fingerprint, is_stored, store
from .left_out import nobody_left, why_left_out
from .person import Person, corrections_path, shown_study
from .person_rows import Measured, measure_person
from .rows import CommonRows, Rows, joined
from .sessions import find_participants

Tables = dict[str, pd.DataFrame]
# People are joined this many at a time, since thousands of small tables take far more memory than one.
_BATCH = 50
# The member of a person's cache file that holds all but the bulky tables.
_ROWS = "rows"


class _Bulky(Mapping[str, pd.DataFrame]):
    """Everyone's rows of tables that are read from the cache when asked for, and not kept."""

    def __init__(self) -> None:
        # By table, then by participant: a cache file and its member.
        self.places: dict[str, dict[str, tuple[Path, str]]] = defaultdict(dict)

    def __getitem__(self, table: str) -> pd.DataFrame:
        if table not in self.places:
            raise KeyError(table)
        return _stacked({name: fetch(*place) for name, place in self.places[table].items()})

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.places))

    def __len__(self) -> int:
        return len(self.places)


class _Stack:
    """Gathers people's records of one type into everyone's."""

    def __init__(self, kind: type[Rows]) -> None:
        self._kind = kind
        self._waiting: dict[str, Tables] = defaultdict(dict)
        self._batches: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self._bulky: dict[str, _Bulky] = defaultdict(_Bulky)

    def add(self, participant: str, rows: Rows) -> None:
        for name, value in vars(rows).items():
            if isinstance(value, pd.DataFrame):
                self._waiting[name][participant] = value
                if len(self._waiting[name]) == _BATCH:
                    self._join(name)
            else:
                places = self._bulky[name].places
                for table, place in value.items():
                    places[table][participant] = place

    def _join(self, name: str) -> None:
        self._batches[name].append(_with_shared_text(_stacked(self._waiting.pop(name))))

    def everyone(self) -> Any:
        for name in list(self._waiting):
            self._join(name)
        tables = {name: joined(self._batches.pop(name)) for name in list(self._batches)}
        return self._kind(**tables, **self._bulky)


def _read_everyone(kept: dict[str, Path]) -> Measured:
    common, by_block = _Stack(CommonRows), {}
    for participant, path in kept.items():
        own: Measured = fetch(path, _ROWS)
        common.add(participant, own.common)
        for block, rows in own.by_block.items():
            by_block.setdefault(block, _Stack(type(rows))).add(participant, rows)
    return Measured(common.everyone(), {block: stack.everyone() for block, stack in by_block.items()})


def measure_everyone(study: Study) -> tuple[Measured, list[str]]:
    """Everyone's rows, and a sentence for each file or person that had to be left out."""
    study = shown_study(study)
    people, problems = find_participants(study)
    regions, cache = Catalogue(study).regions, cache_folder(study)
    # The lab's variables are joined afterwards, and change often.
    sources = [path for path in _sources(study.config) if path != study.config.results.variables]
    shared = fingerprint(
        study.config.model_dump_json() + study.fingerprint,
        [study.folder / "regions.toml", *sources, *code_files()],
    )
    kept = {
        name: cache / safe_name(name) / f"{fingerprint(shared, paths + _corrections(study, name))}.zip"
        for name, paths in people.items()
    }
    todo = [name for name in people if not is_stored(kept[name])]
    jobs = (delayed(_measure)(study, people[name], regions, kept[name]) for name in todo)
    outcomes = workers(len(todo), return_as="generator")(jobs)
    problems += [problem for problem in track(outcomes, "Measuring", len(todo)) if problem]
    for stale in set(cache.glob("*")) - {path.parent for path in kept.values()}:
        shutil.rmtree(stale, ignore_errors=True)
    for half_written in cache.glob(".*.partial.*"):
        discard(half_written)
    if not (kept := {name: path for name, path in kept.items() if path.exists()}):
        raise nobody_left(study, "that can be analysed", problems)
    return _read_everyone(kept), problems


def _corrections(study: Study, participant: str) -> list[Path]:
    return [corrections_path(study, participant, signal) for signal in HEART_SIGNALS]


def _measure(study: Study, paths: Sequence[Path], regions: Regions, kept: Path) -> str:
    shutil.rmtree(kept.parent, ignore_errors=True)
    try:
        measured = measure_person(Person(study, paths, regions))
    except UserError as error:
        return why_left_out(error, paths)
    bulky: Tables = {}
    by_block = {block: _set_aside(rows, kept, bulky) for block, rows in measured.by_block.items()}
    store(kept, {_ROWS: Measured(measured.common, by_block), **bulky})
    return ""


def _set_aside(rows: Rows, kept: Path, bulky: Tables) -> Rows:
    """Move each bulky table to `bulky`, and leave in its place where it will be found in the cache."""
    places: dict[str, dict[str, tuple[Path, str]]] = {}
    for field, tables in vars(rows).items():
        if not isinstance(tables, pd.DataFrame):
            places[field] = {}
            for name, table in tables.items():
                member = str(len(bulky))
                bulky[member], places[field][name] = table, (kept, member)
    return replace(rows, **places)


def _stacked(by_person: Tables) -> pd.DataFrame:
    table = joined(by_person.values()).drop(columns="participant", errors="ignore")
    names = pd.Index(list(by_person), dtype=object).repeat([len(own) for own in by_person.values()])
    table.insert(0, "participant", names)
    return table


def _with_shared_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each text once in memory, however many rows hold it."""
    for name in table.select_dtypes(object):
        table[name] = pd.Series([sys.intern(v) if type(v) is str else v for v in table[name]], dtype=object)
    return table


def _sources(setting: Any) -> Iterator[Path]:
    """Every file that the settings point to."""
    if isinstance(setting, Path):
        yield from sorted(setting.rglob("*")) if setting.is_dir() else [setting]
    elif isinstance(setting, BaseModel | dict):
        yield from _sources(list(dict(setting).values()))
    elif isinstance(setting, list | tuple):
        for one in setting:
            yield from _sources(one)
