"""Keeps a verified copy of a study's sessions in the folder that rig.toml names.

The copy is a study folder, so merging it restores whatever is missing.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...analysis.measures.recall_codes import recall_corrections_path
from ...analysis.study.personal_files import correction_paths
from ...analysis.study.roll import Record, take_roll
from ...analysis.study.sessions import faults_in_files
from ...configs.ledger import read_withdrawals
from ...configs.rooms import load_places
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import delete, file_hash, replace_text
from ...core.locking import study_lock
from ...core.progress import track
from ...core.words import counted
from ..erasure import Erasure, erase, record_withdrawals, sides, tokens_of
from ..session.findings import Finding
from ..session.ledger import journal_paths
from .transfer import (
    Transfer,
    bring_entry,
    bring_parts,
    bring_shown,
    copy_verified,
    drop_unfinished_copies,
    pair_up,
)

# Tells a backup from a study, to a person and to adgaze.
MARK = "backup.txt"
_ABOUT = """adgaze keeps this copy of a study's sessions. Do not run or analyse the study here.
To restore what is missing:  adgaze merge "THE STUDY FOLDER" "THIS FOLDER"
"""


def _root(study: Study) -> Path | None:
    """Never made here: in the place of an unplugged drive, that would be a backup on the same disk."""
    folder = load_places(study.folder).backup.folder
    if folder is None:
        return None
    root = (study.folder / Path(folder.replace("\\", "/")).expanduser()).resolve()
    if root.is_relative_to(study.folder):
        raise UserError(
            f"The backup folder {folder} is not there, or lies inside the study. Name one elsewhere."
        )
    if not root.is_dir():
        raise UserError(f"The backup folder {root} is not there. Plug in its drive, or make the folder.")
    return root


def backup_of(study: Study) -> Study | None:
    """This study's own folder in the backup, which studies and rooms may share."""
    if (root := _root(study)) is None:
        return None
    room = load_places(study.folder).rooms.this
    folder = root / (f"{study.folder.name}-{room}" if room else study.folder.name)
    if (folder / "study.toml").exists() and not (folder / MARK).exists():
        raise UserError(f"{folder} is a study, so no backup can go there. Name another backup folder.")
    return replace(study, folder=folder)


def withdrawn_in_backups(study: Study, going: Sequence[Record] = ()) -> Iterator[Erasure]:
    """Who is to be deleted from each backup there. Another room's, or an earlier one, may hold them too."""
    if (root := _root(study)) is None:
        return
    tokens = read_withdrawals(study) | tokens_of(going)
    # Someone who was withdrawn and then imported again stays.
    on_roll = [record for side in sides(study.folder) for record in take_roll(side).records]
    staying = tokens_of(on_roll) - tokens_of(going)
    for mark in sorted(root.glob(f"*/{MARK}")):
        for simulated in (False, True):
            backup = Study(mark.parent, study.config, simulated)
            roll = take_roll(backup)
            theirs = [one for one in roll.records if one.is_among(tokens - staying)]
            yield Erasure(backup, roll, [*theirs, *roll.withdrawn])


def back_up(folder: str | Path) -> tuple[Path, int]:
    """Bring the backup up to date and compare every session with its copy.

    Returns the backup's folder, and how many session files were copied.
    """
    studies = sides(folder)
    with study_lock(studies[0].folder, "export"):
        if (backup := backup_of(studies[0])) is None:
            raise UserError(
                f"{studies[0].folder / 'rig.toml'} names no backup. Under [backup], add a line such as "
                'folder = "E:/adgaze backups".'
            )
        return backup.folder, sum(_update(study, compare=True) for study in studies)


def back_up_session(study: Study) -> Iterator[Finding]:
    """Copy all that the backup lacks. A failure is a warning, since everything is still in the study."""
    try:
        if backup := backup_of(study):
            _update(study, compare=False)
            if journal_paths(study):
                raise UserError("A journal has yet to be made into a session file, by `adgaze recover`.")
            yield Finding("ok", f"The backup in {backup.folder} is up to date.")
    except (UserError, OSError) as error:
        yield Finding(
            "warning",
            f"The backup was NOT brought up to date. {error} Everything is safe in {study.folder}, and is "
            "copied after the next session, or by `adgaze backup`.",
        )


def backup_findings(study: Study) -> Iterator[Finding]:
    """Whether the backup can be written to, and what it lacks. No fault here keeps a participant waiting."""
    try:
        if (backup := backup_of(study)) is None:
            return
        with tempfile.TemporaryFile(dir=backup.folder.parent) as probe:
            probe.write(bytes(4096))
        transfers = pair_up(take_roll(study).records, take_roll(backup))
    except (UserError, OSError) as error:
        yield Finding(
            "warning", f"Sessions cannot be backed up now. {error} They are copied once they can be."
        )
        return
    if waiting := sum(_lacks_parts(transfer) for transfer in transfers):
        yield Finding(
            "warning", f"The backup lacks {counted(waiting, 'session')}. `adgaze backup` copies them now."
        )
    else:
        yield Finding(
            "ok", f"The backup folder {backup.folder.parent} can be written to, and lacks no session."
        )


def _lacks_parts(transfer: Transfer) -> bool:
    held = transfer.held.keys if transfer.held else set()
    return any(part.key not in held for part in transfer.record.parts)


def _update(study: Study, compare: bool) -> int:
    backup = backup_of(study)
    assert backup
    if not (backup.folder / MARK).exists():
        replace_text(backup.folder / MARK, _ABOUT)
    for name in ("study.toml", "rig.toml", "regions.toml"):
        _mirror(study.folder / name, backup.folder / name)
    drop_unfinished_copies(backup)
    if tokens := read_withdrawals(study):
        record_withdrawals(backup, tokens)
        for erasure in withdrawn_in_backups(study):
            erase(*erasure)
    bring_shown(study, backup)
    transfers = pair_up(take_roll(study).records, take_roll(backup))
    # All old names go first, since two people may have swapped IDs.
    for transfer in transfers:
        if transfer.held and transfer.held.participant != transfer.record.participant:
            for path in correction_paths(backup, transfer.held.participant).values():
                delete(path)
    copied = 0
    for transfer in track(transfers, "Backing up"):
        bring_entry(backup, transfer, room="")
        copied += bring_parts(backup, transfer, compare)
        copies = correction_paths(backup, transfer.record.participant)
        for place, path in correction_paths(study, transfer.record.participant).items():
            _mirror(path, copies[place])
    _mirror(recall_corrections_path(study), recall_corrections_path(backup))
    return copied


def _mirror(source: Path, target: Path) -> None:
    if source.exists() and not (target.exists() and file_hash(target) == file_hash(source)):
        copy_verified(source, target)


def back_up_and_verify(folder: str | Path) -> list[str]:
    """Bring the backup up to date. Returns a sentence on it, and one for each of the study's faulty files."""
    place, copied = back_up(folder)
    faults = faults_in_files(sides(folder)[0])
    state = "up to date and verified."
    if faults:
        state = "up to date, but the study's own files are not all sound:"
    return [f"Copied {counted(copied, 'session file')}. The backup in {place} is {state}", *faults]
