"""The files that settings point to: what a folder holds, thumbnails, and uploads that overwrite nothing."""

import re
import shutil
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from PIL.Image import Image
from starlette.responses import Response
from starlette.routing import BaseRoute

from ...configs.model import read_text, toml_data
from ...core.copies import numbered_names
from ...core.errors import UserError
from ...core.files import natural_key
from ...stimuli.names import file_id
from ...stimuli.still.pages import PAGE_SUFFIXES, find_pages, render_page
from ...stimuli.video import VIDEO_SUFFIXES, open_video
from ...stimuli.video.reader import still
from ..opened import OpenStudy
from ..routing import action, jpeg_response, reading, upload
from ..wording import in_studio_words

_THUMBNAIL_PX = 240
_MAX_LISTED = 2000
_MAX_NAME_BYTES = 200
# What Windows refuses in a name, since a study moves between computers.
_UNSAFE_NAME = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


@dataclass
class ListedFile:
    # As the settings would have it.
    path: str
    # "picture", "video", "folder" or "other".
    kind: str
    # What results call each of its pages, the video or, in a feed, the carousel.
    names: list[str] = field(default_factory=list)
    problem: str = ""


def file_routes(opened: OpenStudy) -> list[BaseRoute]:
    choosing = threading.Lock()

    def files(path: str) -> dict[str, object]:
        """What is at a path. Of one outside the study, nothing is told."""
        place = (opened.folder / path.replace("\\", "/")).resolve()
        if not place.is_relative_to(opened.folder):
            return {"is_folder": False, "files": [ListedFile(path, "other")]}
        if not place.is_dir():
            return {"is_folder": False, "files": [_listed(opened, place, path)]}
        inside = sorted((one for one in place.iterdir() if one.name[0] != "."), key=natural_key)
        listed = [_listed(opened, one, f"{path}/{one.name}") for one in inside[:_MAX_LISTED]]
        return {"is_folder": True, "files": listed}

    def thumbnail(path: str) -> Response:
        picture = _small_picture(opened.inside(path)).convert("RGB")
        return jpeg_response(picture, 85, {"Cache-Control": "max-age=60"})

    def new_folder(name: str, loose_files: tuple[str, ...] = ()) -> str:
        """A folder for uploads. Loose files may join earlier ones, but no folder that a block shows whole."""
        for one in (name, *loose_files):
            _require_safe(one)
        named = _paths_in_settings(opened.folder)

        def is_usable(relative: str) -> bool:
            folder = opened.inside(relative)
            if opened.folder / relative in named:
                return False
            if not folder.exists():
                return True
            has_room = not any((folder / one).exists() for one in loose_files)
            return bool(loose_files) and folder.is_dir() and has_room

        with choosing:
            relative = next(filter(is_usable, numbered_names(f"stimuli/{name}")))
            opened.inside(relative).mkdir(parents=True, exist_ok=True)
        return relative

    def copy_without(path: str) -> str:
        """A copy of the folder that holds this, for a block that is to show all the rest."""
        unwanted = opened.inside(path)
        if (opened.folder / "stimuli").is_relative_to(unwanted.parent):
            raise UserError("Put this block's files into a folder of their own first.")
        relative = new_folder(re.sub(r"-\d+$", "", unwanted.parent.name))
        shutil.copytree(
            unwanted.parent,
            opened.folder / relative,
            ignore=lambda folder, _: [unwanted.name] if Path(folder) == unwanted.parent else [],
            symlinks=True,
            dirs_exist_ok=True,
        )
        return relative

    def place_of(path: str) -> Path:
        parts = PurePosixPath(unicodedata.normalize("NFC", path)).parts
        for part in parts:
            _require_safe(part)
        target = opened.inside(Path(*parts))
        if parts[:1] != ("stimuli",) or target.exists():
            raise UserError(f"{path} is there already, or is not under stimuli. Nothing was overwritten.")
        return target

    return [
        reading("/files", files),
        reading("/thumbnail", thumbnail),
        action("/new-folder", new_folder),
        action("/copy-without", copy_without),
        upload("/upload", place_of, lambda path: path.relative_to(opened.folder).as_posix()),
    ]


def _paths_in_settings(folder: Path) -> set[Path]:
    """Any text is taken for one, since settings with a mistake cannot say which are paths."""
    path = folder / "study.toml"
    values = toml_data(read_text(path), path)
    return {folder / text.replace("\\", "/") for text in _texts_in(values)}


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)


def _require_safe(name: str) -> None:
    if not name or "/" in name or _UNSAFE_NAME.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise UserError(
            f"'{name}' cannot be a file's name on every computer. Give it a short one of letters and digits."
        )


def _listed(opened: OpenStudy, place: Path, path: str) -> ListedFile:
    suffix = place.suffix.lower()
    if place.is_dir():
        return ListedFile(path, "folder", [unicodedata.normalize("NFC", place.name)])
    if not place.exists():
        return ListedFile(path, "other", problem="There is no such file.")
    if suffix in VIDEO_SUFFIXES:
        return ListedFile(path, "video", [file_id(place)])
    if suffix not in PAGE_SUFFIXES:
        return ListedFile(path, "other")
    try:
        return ListedFile(path, "picture", [page.id for page in find_pages([opened.inside(place)])])
    except UserError as error:
        return ListedFile(path, "other", problem=in_studio_words(str(error), place.parent))


def _small_picture(path: Path) -> Image:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        video = open_video(path, cut_ok=True)
        return still(video, video.duration_s / 2, _THUMBNAIL_PX)
    page = find_pages([path])[0]
    height_px = min(_THUMBNAIL_PX, _THUMBNAIL_PX / page.aspect)
    return render_page(page, page.size_at(max(height_px, 1)))
