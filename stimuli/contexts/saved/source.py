"""The files that a saved page consists of. The browser is given these, and it can reach no others."""

import os
import unicodedata
from pathlib import Path
from typing import NamedTuple

from ....configs.blocks.page import PageBlock
from ....configs.study import Study
from ....core.cached import is_whole_picture
from ....core.errors import UserError
from ....core.files import safe_name
from ...ids import block_prefix
from ...still.pages import IMAGE_SUFFIXES, find_pages
from ...stimulus import StillStimulus
from .mhtml import MHTML_SUFFIXES, unpack

MAX_FILES = 3000
MAX_BYTES = 300_000_000
_HTML_SUFFIXES = (".html", ".htm")


class SavedFiles(NamedTuple):
    # Both count from the page's folder.
    entry: str
    files: dict[str, Path]


def is_screenshot(block: PageBlock) -> bool:
    return block.page.suffix.lower() in IMAGE_SUFFIXES and block.page.is_file()


def cached_path(study: Study, block: PageBlock, ending: str) -> Path:
    return study.cache_folder / "saved" / f"{safe_name(block.name)}{ending}"


def picture_name(block: PageBlock) -> str:
    """What the region editor calls the page."""
    return f"{block.name}-page"


def page_picture(study: Study, block: PageBlock) -> StillStimulus | None:
    """What slots are drawn on. None until the study has been checked, unless the page is a screenshot."""
    path = block.page if is_screenshot(block) else cached_path(study, block, ".png")
    if path != block.page and not is_whole_picture(path):
        return None
    name = picture_name(block)
    page = find_pages([path])[0]
    return StillStimulus(
        id=block_prefix(block.name) + name, name=name, block=block.name, use="page", page=page
    )


def own_files(study: Study, block: PageBlock) -> list[Path]:
    """As the lab keeps them."""
    if is_screenshot(block) or block.page.suffix.lower() in MHTML_SUFFIXES:
        return [block.page]
    return list(dict.fromkeys(saved_files(study, block).files.values()))


def saved_files(study: Study, block: PageBlock) -> SavedFiles:
    """Of a page that is no screenshot."""
    path = block.page
    if path.is_dir():
        return SavedFiles(_entry(path).name, _files_within(study, path))
    if path.suffix.lower() in _HTML_SUFFIXES:
        return SavedFiles(path.name, _files_within(study, path.parent))
    if path.suffix.lower() in MHTML_SUFFIXES:
        _require_small(path, 1, path.stat().st_size)
        files = unpack(study, path)
        return SavedFiles(next(iter(files)), files)
    raise UserError(
        f"{path} is no saved page. Give an HTML file or its folder, an MHTML file, or a screenshot as PNG."
    )


def _entry(folder: Path) -> Path:
    pages = sorted(one for one in folder.glob("[!.]*") if one.suffix.lower() in _HTML_SUFFIXES)
    pages = [one for one in pages if one.stem.lower() == "index"] or pages
    if not pages:
        raise UserError(f"{folder} holds no HTML file. Save the page there as “Webpage, complete”.")
    if len(pages) > 1:
        raise UserError(f"{folder} holds several HTML files. Give the one to show, such as {pages[0].name}.")
    return pages[0]


def _files_within(study: Study, folder: Path) -> dict[str, Path]:
    """A link that leads out of the folder is passed over, and so is whatever is hidden."""
    root = folder.resolve()
    files = {}
    size_bytes = 0
    if study.folder.resolve().is_relative_to(root):
        raise UserError(
            f"A saved page may read its whole folder, and {folder} holds the study with its recordings. "
            "Move the page and its files to a folder of their own."
        )
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(one for one in folders if _belongs(Path(parent, one), root))
        for path in (Path(parent, name) for name in sorted(names)):
            if _belongs(path, root) and path.is_file():
                files[path.relative_to(folder).as_posix()] = path
                size_bytes += path.stat().st_size
                _require_small(folder, len(files), size_bytes)
    # A Mac keeps the accents of file names apart from their letters, while pages mostly do not.
    return {unicodedata.normalize("NFC", name): path for name, path in files.items()} | files


def _belongs(path: Path, root: Path) -> bool:
    return not path.name.startswith(".") and Path(os.path.realpath(path)).is_relative_to(root)


def _require_small(path: Path, count: int, size_bytes: int) -> None:
    if count > MAX_FILES or size_bytes > MAX_BYTES:
        raise UserError(
            f"{path} is over a saved page's limit of {MAX_FILES} files and {MAX_BYTES // 10**6} MB. "
            "Give the page a folder that holds nothing else."
        )
