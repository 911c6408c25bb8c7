"""Which files in a folder of results are adgaze's. All others are the researcher's, and are left alone."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from .cached import read_cached_json

RECORD = "analysis.json"
REPORT = "report.html"
_OPENING, _CLOSING = b"\n<!-- files: ", b" -->\n"


def with_file_list(report: bytes, names: Iterable[str]) -> bytes:
    """The report ends in a second copy of the list, in case the record is lost."""
    return report + _OPENING + json.dumps(list(names)).replace(">", r"\u003e").encode() + _CLOSING


def listed_files(folder: Path) -> list[str]:
    """What the last analysis wrote besides its record, as paths within the folder."""
    names = read_cached_json(folder / RECORD).get("files")
    if names is None:
        with suppress(OSError, ValueError):
            ending = (folder / REPORT).read_bytes().rpartition(_OPENING)[2]
            names = json.loads(ending.partition(_CLOSING)[0])
    return [name for name in names if _stays_inside(name)] if isinstance(names, list) else []


def _stays_inside(name: object) -> bool:
    """The list decides what is deleted, and the folder may have come from someone else."""
    if not isinstance(name, str):
        return False
    path = PureWindowsPath(name)  # which knows both kinds of slash
    return bool(path.parts) and not path.anchor and ".." not in path.parts
