"""Finds and deletes every file of a session in one folder, and the results that it went into."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..acquisition.journal import SUFFIX
from ..acquisition.recovery import holding
from ..acquisition.stray_journals import journal_attrs
from ..analysis.study.personal_files import by_owner, correction_files
from ..analysis.study.roll import Record, Roll, take_roll
from ..configs.ledger import ledger_folder, token_of, withdrawals_folder
from ..configs.study import Study, study_folder
from ..core.copies import is_conflict_copy, named_for
from ..core.errors import UserError
from ..core.files import delete, safe_name, sync_file
from ..core.parts import read_part
from ..core.results_record import RECORD, listed_files
from .rooms.overrules import drop_overrules
from .saved_exports import record_path, unedited_exports, whole_exports
from .sides import side_of

# What adgaze writes into results/, besides the files that the record of an analysis lists.
_DERIVED = ("cache", "quality")
# A recorder that has outlived its runner would put its file back.
_RECORDER_S = 10


class Erasure(NamedTuple):
    """A folder with its roll, and the people who are to be deleted from it."""

    study: Study
    roll: Roll
    records: list[Record]


def sides(folder: str | Path) -> list[Study]:
    """People's side and the rehearsals'. The settings stay unread: a mistake there must not delay this."""
    return [side_of(study_folder(folder), simulated) for simulated in (False, True)]


def record_withdrawals(study: Study, tokens: Collection[str]) -> None:
    """An empty file for each token, by which any copy of that session is known as withdrawn."""
    for token in tokens:
        if not (path := withdrawals_folder(study) / token).exists():
            path.parent.mkdir(exist_ok=True)
            path.touch()
            sync_file(path)


def tokens_of(records: Sequence[Record]) -> set[str]:
    return {token_of(key) for record in records for key in record.keys}


def own_files(study: Study, roll: Roll, records: Sequence[Record]) -> list[Path]:
    """In the order of deletion. What says whose the rest is comes last, so that a second try finds it all."""
    if not records:
        return []
    keys = {key for record in records for key in record.keys}
    recordings, nameless = [], []
    for path in _recordings(study):
        own_keys = _keys_in(path)
        if own_keys & keys:
            recordings.append(path)
        elif not own_keys and study.sessions_folder in path.parents:
            nameless.append(path)
    listed = {
        path for record in (*roll.records, *roll.withdrawn) if record.entry for path in record.entry.paths
    }
    nameless += [path for path in ledger_folder(study).glob("*") if path not in listed]
    named = by_owner(correction_files(study), roll)
    # A recording keeps its name when its person's ID changes, so that name may be of either holder.
    named |= {path: one for path, one in by_owner(nameless, roll).items() if not _had_others(path, one, roll)}
    entries = [path for record in records if record.entry for path in record.entry.paths]
    named_for_them = [path for path, owner in named.items() if owner in records]
    return [*sorted(named_for_them), *sorted(recordings), *entries]


def _recordings(study: Study) -> Iterator[Path]:
    """Wherever in the folder they were moved to."""
    return (path for path in study.folder.rglob("*") if ".h5" in path.name and path.is_file())


def _keys_in(path: Path) -> set[str]:
    """The keys by which the recording in a file is known. Empty if it does not say whose it is."""
    if SUFFIX in path.name:
        attrs = journal_attrs(path)
        return {attrs["session_id"]} if attrs.get("session_id") else set()
    with suppress(UserError):
        part = read_part(path)
        # A short rehearsal is in no ledger, so it goes with whoever has its ID.
        if path.parent.name != "rehearsals":
            return {part.key, part.session_id} - {""}
    return set()


def _had_others(path: Path, record: Record, roll: Roll) -> bool:
    """Whether someone else has a recording under the ID for which this file is named."""
    theirs = {
        part.path.name.partition(".")[0] for one in roll.records if one is not record for part in one.parts
    }
    return named_for(path, {*theirs, record.participant}) in theirs


def _delete_own(paths: Sequence[Path]) -> None:
    """Journals first give way to their recorders, whose session files are then deleted with them."""
    journals = [path for path in paths if path.name.endswith(f".h5{SUFFIX}")]
    for journal in journals:
        path = journal.with_suffix("")
        was_there = path.exists()
        with holding(path, _RECORDER_S):
            delete(journal)
            if not was_there:
                delete(path)
    for path in paths:
        delete(path)


def erase(study: Study, roll: Roll, records: Sequence[Record]) -> list[str]:
    """Delete all that a folder holds of these people. Returns a sentence for whatever may remain."""
    unreached = drop_overrules(study, roll, records)
    _delete_own(own_files(study, roll, records))
    return unreached


def erase_withdrawn(study: Study) -> None:
    """Delete what is left of withdrawn people, or has come back."""
    if withdrawals_folder(study).exists():
        roll = take_roll(study)
        erase(study, roll, roll.withdrawn)


def sort_results(
    study: Study, names: Collection[str], *, keep_exports: bool = False
) -> tuple[list[Path], list[Path]]:
    """The results to delete when people of these IDs go, and what the researcher made or edited there."""
    results = study.results_folder
    derived, kept = [], []
    exports = set() if keep_exports else set(unedited_exports(study))
    listed = {*listed_files(results), RECORD}
    stems = {Path(name).stem for name in listed} | {*names, *map(safe_name, names)}
    for path in sorted(results.rglob("*")):
        name = path.relative_to(results)
        is_of_other_side = name.parts[0] == "simulated" and not study.simulated
        if not path.is_file() or path in (results / RECORD, record_path(study)) or is_of_other_side:
            continue
        is_ours = (
            name.as_posix() in listed
            or name.parts[0].partition(".")[0] in _DERIVED
            or ".partial" in name.as_posix()
            or not exports.isdisjoint([path, *path.parents])
            or _is_copy(path, stems, names)
        )
        if is_ours:
            derived.append(path)
        else:
            kept.append(path)
    # Last, so that it still lists the rest if one of them is open in another program and stops the deleting.
    return [*derived, *results.glob(RECORD)], whole_exports(study, kept)


def _is_copy(path: Path, stems: Collection[str], names: Collection[str]) -> bool:
    """Named for the person, or a conflict copy of a result. "people-by-age.csv" is the researcher's."""
    stem = named_for(path, stems)
    return stem is not None and (stem in names or is_conflict_copy(path))


def delete_results(study: Study, derived: Sequence[Path]) -> None:
    for path in derived:
        delete(path)
    places = {place for path in derived for place in path.parents if study.folder in place.parents}
    for place in sorted(places, reverse=True):
        with suppress(OSError):  # not empty
            place.rmdir()
