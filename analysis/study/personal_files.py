"""The files beside a person's recordings that only their names tie to that person."""

from collections.abc import Iterable
from pathlib import Path

from ...configs.study import Study
from ...core.copies import named_for
from ...core.files import safe_name
from ...core.signals import HeartSignal
from .roll import Record, Roll

# Under the sessions folder. Each holds an ID.csv for those people whose heartbeats were corrected.
# Each signal has its own, since a pulse arrives some tenths of a second after its R peak.
_FOLDER_OF = {"ppg": "corrections", "ecg": "corrections/ecg"}
CORRECTIONS = tuple(_FOLDER_OF.values())


def corrections_path(study: Study, participant: str, signal: HeartSignal = "ppg") -> Path:
    return correction_paths(study, participant)[_FOLDER_OF[signal]]


def correction_paths(study: Study, participant: str) -> dict[str, Path]:
    """By folder, whether or not they exist."""
    return {place: study.sessions_folder / place / f"{safe_name(participant)}.csv" for place in CORRECTIONS}


def by_owner(paths: Iterable[Path], roll: Roll) -> dict[Path, Record]:
    """The files that are named for someone on the roll, conflict copies and hidden leftovers included."""
    records = [*roll.withdrawn, *roll.records]
    owners: dict[str, Record | None] = {safe_name(name): one for one in records for name in one.former_ids}
    owners |= {safe_name(one.name): None for one in records if one.has_namesake}
    owners |= {name: one for one in records for name in (one.participant, safe_name(one.participant))}
    named = {path: owners.get(named_for(path, owners) or "") for path in paths if path.is_file()}
    return {path: record for path, record in named.items() if record}


def correction_files(study: Study) -> list[Path]:
    paths = [path for place in CORRECTIONS for path in sorted((study.sessions_folder / place).glob("*"))]
    return [path for path in paths if path.is_file()]


def unused_corrections(study: Study, roll: Roll) -> list[str]:
    """A sentence for each file of corrections that holds work which analysis does not apply."""
    paths = [path for path in correction_files(study) if path.suffix == ".csv" and path.name[0] not in ".~"]
    owners = by_owner(paths, roll)
    problems = []
    for path in paths:
        name = path.relative_to(study.folder).as_posix()
        if (record := owners.get(path)) is None:
            problems.append(f"{name} is named for no one person, so it was not applied. Give it their ID.")
            continue
        used = path.with_name(f"{safe_name(record.participant)}.csv")
        if record in roll.records and not (used.exists() and used.read_bytes() == path.read_bytes()):
            problems.append(
                f"{name} is a copy that differs from {used.name}, and was not applied. "
                f"Put the rows that you want into {used.name}, and delete the copy."
            )
    for path in sorted(study.sessions_folder.glob("corrections/recall/recall_codes?*.csv")):
        problems.append(
            f"corrections/recall/{path.name} was not applied. "
            "Put the rows that you want into recall_codes.csv beside it, and delete it."
        )
    return problems
