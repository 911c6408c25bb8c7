"""What the studio has saved in results/exports, so that a withdrawal can tell it from the researcher's work.

The record is beside the exports and goes by their content. So it outlasts the cache, an upgrade and a copy.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from ..configs.ledger import read_withdrawals
from ..configs.study import Study
from ..core.cached import read_cached_json
from ..core.files import file_hash, replace_text

# Left in a folder by merely looking at it.
_OF_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")


def exports_folder(study: Study) -> Path:
    return study.results_folder / "exports"


def record_path(study: Study) -> Path:
    return exports_folder(study) / ".saved.json"


def record_export(study: Study, export: Path) -> None:
    """`export` is a file or a folder that has just been saved. The caller holds the study's lock."""
    record = read_cached_json(record_path(study))
    record[export.name] = {"sha256": sorted(_hashes(export)), "withdrawals": sorted(read_withdrawals(study))}
    replace_text(record_path(study), json.dumps(record, indent=1))


def unedited_exports(study: Study) -> list[Path]:
    """Under whatever name. A folder counts only if each file in it is as it was saved."""
    saved = [set(note["sha256"]) for note in read_cached_json(record_path(study)).values()]
    if not saved:
        return []
    unedited = []
    for export in sorted(exports_folder(study).iterdir()):
        try:
            hashes = _hashes(export)
        except OSError:  # open in another program, so it is kept and named
            continue
        if hashes and any(hashes <= then for then in saved):
            unedited.append(export)
    return unedited


def may_hold_withdrawn(study: Study, export: Path) -> bool:
    """Unless it is known to have been saved after every withdrawal."""
    note = read_cached_json(record_path(study)).get(export.name, {})
    return not study.simulated and not read_withdrawals(study) <= set(note.get("withdrawals", []))


def whole_exports(study: Study, paths: Iterable[Path]) -> list[Path]:
    """The paths, with the files of an exported folder named once, by that folder."""
    folder = exports_folder(study)
    wholes = [
        folder / path.relative_to(folder).parts[0] if folder in path.parents else path for path in paths
    ]
    return list(dict.fromkeys(wholes))


def _hashes(export: Path) -> set[str]:
    files = [path for path in export.rglob("*") if path.is_file()] if export.is_dir() else [export]
    return {file_hash(path) for path in files if path.name not in _OF_FILE_MANAGERS}
