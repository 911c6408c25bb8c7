"""Names in a folder of this computer, for choosing one. A browser tells a page no paths."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from platformdirs import user_desktop_path, user_documents_path, user_downloads_path

from ...core.errors import UserError
from ...core.files import natural_key

_MAX_NAMES = 2000


@dataclass
class FolderEntry:
    name: str
    path: Path
    is_folder: bool = True
    is_study: bool = False


@dataclass
class Listing:
    path: Path
    parent: Path | None
    entries: list[FolderEntry]
    is_cut: bool
    places: list[FolderEntry]


def default_folder() -> Path:
    return user_documents_path() if user_documents_path().is_dir() else Path.home()


def typed_path(text: str) -> Path:
    """Windows' "Copy as path" puts quotes around it."""
    return default_folder() / Path(text.strip().strip('"')).expanduser()


def list_folder(path: str = "", files: bool = False) -> Listing:
    folder = typed_path(path).resolve()
    if folder.is_file():
        folder = folder.parent
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    with os.scandir(folder) as found:
        visible = [one for one in found if not one.name.startswith((".", "$")) and (files or one.is_dir())]
    visible.sort(key=lambda one: (not one.is_dir(), natural_key(one.name)))
    entries = [
        FolderEntry(one.name, Path(one.path), one.is_dir(), _is_study(Path(one.path)))
        for one in visible[:_MAX_NAMES]
    ]
    parent = None if folder.parent == folder else folder.parent
    return Listing(folder, parent, entries, len(visible) > _MAX_NAMES, _places())


def _is_study(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / "study.toml").is_file()
    return False


def _places() -> list[FolderEntry]:
    own = {
        "Home": Path.home(),
        "Desktop": user_desktop_path(),
        "Documents": user_documents_path(),
        "Downloads": user_downloads_path(),
    }
    drives = {one.mountpoint: Path(one.mountpoint) for one in psutil.disk_partitions()}
    return [FolderEntry(name, path) for name, path in (own | drives).items() if os.path.isdir(path)]  # noqa: PTH112
