"""Measures everyone in parallel, and remembers each person's tables until something changes."""

import hashlib
import pickle
import shutil
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import delayed
from pydantic import BaseModel

from ...configs.regions import Regions, load_regions
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import replacing, safe_name
from ...core.progress import track
from ...core.signals import HEART_SIGNALS
from ...core.workers import workers
from .. import blocks as studies
from ..quality.incidents import find_incidents
from ..quality.trials import session_quality
from .cache import cache_folder, code_files, fingerprint
from .left_out import nobody_left, why_left_out
from .person import Person, corrections_path
from .timeline import find_participants

Tables = dict[str, pd.DataFrame]
# People are joined this many at a time, since thousands of small tables take far more memory than one.
_BATCH = 50


class Measured(dict[str, pd.DataFrame]):
    """Everyone's rows by table. One that nobody has is empty.

    A table with a "/" in its name is bulky: it is read from the cache when asked for, and not kept.
    """

    def __init__(self, kept: dict[str, Path]) -> None:
        self._kept = kept
        batches: dict[str, list[pd.DataFrame]] = defaultdict(list)
        names = list(kept)
        for start in range(0, len(names), _BATCH):
            rows: dict[str, Tables] = defaultdict(dict)
            for name in names[start : start + _BATCH]:
                for table, own in pickle.loads(kept[name].read_bytes()).items():
                    rows[table][name] = own
            for table, by_person in rows.items():
                batches[table].append(_with_shared_text(_stacked(by_person)))
        super().__init__({table: _joined(batches.pop(table)) for table in list(batches)})

    def __missing__(self, table: str) -> pd.DataFrame:
        paths = {name: _bulky_path(path, table) for name, path in self._kept.items()}
        rows = {name: pickle.loads(path.read_bytes()) for name, path in paths.items() if path.exists()}
        return _stacked(rows) if rows else pd.DataFrame()


def _bulky_path(kept: Path, table: str) -> Path:
    return kept.with_name(f"{hashlib.sha256(f'{kept.name}{table}'.encode()).hexdigest()[:32]}.pickle")


def measure_person(person: Person) -> Tables:
    tables = {
        "sessions": session_quality(person),
        "trials": person.session.trials,
        "quality": person.quality,
        "exclusions": person.exclusions,
        "incidents": find_incidents(person.session),
        "answers": person.answers,
        "fixations": person.fixations,
    }
    for part in person.study.parts(studies.__name__):
        tables |= part.measure(person, person.study)
    return {name: table.drop(columns="participant", errors="ignore") for name, table in tables.items()}


def measure_everyone(study: Study) -> tuple[Tables, list[str]]:
    """Everyone's rows by table, and a sentence for each file or person that had to be left out."""
    people, problems = find_participants(study)
    regions, cache = load_regions(study.folder), cache_folder(study)
    shared = fingerprint(
        study.config.model_dump_json(),
        [study.folder / "regions.toml", *_sources(study.config), *code_files()],
    )
    kept = {
        name: cache / safe_name(name) / f"{fingerprint(shared, paths + _corrections(study, name))}.pickle"
        for name, paths in people.items()
    }
    todo = [name for name in people if not kept[name].exists()]
    jobs = (delayed(_measure)(study, people[name], regions, kept[name]) for name in todo)
    outcomes = workers(len(todo), return_as="generator")(jobs)
    problems += [problem for problem in track(outcomes, "Measuring", len(todo)) if problem]
    for stale in set(cache.glob("*")) - {path.parent for path in kept.values()}:
        shutil.rmtree(stale, ignore_errors=True)
    if not (kept := {name: path for name, path in kept.items() if path.exists()}):
        raise nobody_left(study, "that can be analysed", problems)
    return Measured(kept), problems


def _corrections(study: Study, participant: str) -> list[Path]:
    return [corrections_path(study, participant, signal) for signal in HEART_SIGNALS]


def _measure(study: Study, paths: Sequence[Path], regions: Regions, kept: Path) -> str:
    shutil.rmtree(kept.parent, ignore_errors=True)
    try:
        tables = measure_person(Person(study, paths, regions))
    except UserError as error:
        return why_left_out(error, paths)
    with replacing(kept) as temporary:
        for name in [name for name in tables if "/" in name]:
            _bulky_path(kept, name).write_bytes(pickle.dumps(tables.pop(name)))
        temporary.write_bytes(pickle.dumps(tables))
    return ""


def _joined(tables: Collection[pd.DataFrame]) -> pd.DataFrame:
    """Empty tables have no say in the columns' types."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _stacked(by_person: Tables) -> pd.DataFrame:
    table = _joined(by_person.values())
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
