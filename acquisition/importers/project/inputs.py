"""The files that the user's names, folders and wildcards stand for."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ....core.errors import UserError
from ....core.files import natural_key
from ....core.tables.cells import GZIP, ZIP
from ....stimuli.still.pages import IMAGE_SUFFIXES
from ....stimuli.video import VIDEO_SUFFIXES

MAX_FILES = 50_000
_TAIL_BYTES = 100_000
MEDIA_SUFFIXES = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)
# What a project's folder holds besides recordings. Nobody needs to be told that these are none.
_BESIDE_RECORDINGS = (
    *(".prj", ".rtf", ".pdf", ".doc", ".docx", ".ppt", ".pptx", ".md", ".html", ".wav", ".mp3"),
    *(".json", ".toml", ".ini", ".db", ".lnk", ".py", ".r", ".m", ".ias", ".vcl"),
)


class ImportFiles(NamedTuple):
    recordings: list[Path]
    media: list[Path]


def find_inputs(names: Iterable[str | Path], study_folder: Path) -> ImportFiles:
    """In natural order, each file once."""
    found: dict[Path, Path] = {}
    named = set()
    for name in names:
        for path in _expanded(Path(name)):
            for file in files_under(path, study_folder) if path.is_dir() else [path]:
                found.setdefault(file.resolve(), file)
        named.add(Path(name))
    paths = sorted(found.values(), key=lambda path: natural_key(path.as_posix()))
    media = [path for path in paths if is_media(path)]
    recordings = [path for path in paths if path.suffix.lower() not in (*MEDIA_SUFFIXES, *_BESIDE_RECORDINGS)]
    # A project file stands for its exports, unless the user has chosen among them.
    if not recordings and (projects := [path.parent for path in named if path.suffix.lower() == ".prj"]):
        return find_inputs(projects, study_folder)
    return ImportFiles(recordings, media)


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def breaks_off(path: Path) -> bool:
    """Whether a text file ends in half a row, or in the zeros that Windows sets aside for a copy."""
    with path.open("rb") as file:
        if file.read(4).startswith((GZIP, ZIP, b"XDF:", b"\x89HDF", b"SR_R")):
            return False
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = file.read()
    if tail.endswith(b"\0"):
        return True
    above, _, last_row = tail.rpartition(b"\n")
    row_before = above.rpartition(b"\n")[2]
    return bool(last_row.strip()) and _separators_in(last_row) < _separators_in(row_before)


def _separators_in(row: bytes) -> int:
    return max(row.count(separator) for separator in (b"\t", b",", b";"))


def _expanded(name: Path) -> list[Path]:
    """Windows leaves wildcards to the program. Brackets are none there, and are common in names."""
    if name.exists():
        return [name]
    matches = glob.glob(str(name).replace("[", "[[]"), recursive=True)  # noqa: PTH207
    if not matches:
        raise UserError(f"{name}: no such file or folder.")
    return [Path(match) for match in matches]


def files_under(folder: Path, study_folder: Path) -> list[Path]:
    """Without hidden files, Excel's lock files, and the study that is being made."""
    study_folder = study_folder.resolve()
    own = {study_folder, study_folder / "sessions", study_folder / "cache"}
    files = []
    waiting = [folder]
    while waiting:
        for path in waiting.pop().iterdir():
            if path.name.startswith((".", "~$", "__MACOSX")):
                continue
            if path.is_file():
                files.append(path)
            elif path.is_dir() and not path.is_symlink() and path.resolve() not in own:
                waiting.append(path)
        if len(files) > MAX_FILES:
            raise UserError(f"{folder} holds over the limit of {MAX_FILES:,} files. Name a folder within it.")
    return files
