"""The files that settings point to: what a folder holds, thumbnails, and uploads that overwrite nothing."""

import io
import re
import shutil
import threading
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from PIL.Image import Image
from starlette.responses import Response
from starlette.routing import BaseRoute

from ...core.copies import numbered_names
from ...core.errors import UserError
from ...core.files import natural_key
from ...stimuli.names import file_id
from ...stimuli.still.pages import PAGE_SUFFIXES, find_pages, render_page
from ...stimuli.video import VIDEO_SUFFIXES, open_video
from ...stimuli.video.reader import still
from ..opened import OpenStudy
from ..routing import action, reading, upload
from ..wording import in_studio_words

_THUMBNAIL_PX = 240
_MAX_LISTED = 2000
_MAX_NAME_BYTES = 200
# What Windows refuses in a name, since a study moves between computers.
_UNSAFE_NAME = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


@dataclass
class Listed:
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
            return {"is_folder": False, "files": [Listed(path, "other")]}
        if not place.is_dir():
            return {"is_folder": False, "files": [_listed(opened, place, path)]}
        inside = sorted((one for one in place.iterdir() if one.name[0] != "."), key=natural_key)
        listed = [_listed(opened, one, f"{path}/{one.name}") for one in inside[:_MAX_LISTED]]
        return {"is_folder": True, "files": listed}

    def thumbnail(path: str) -> Response:
        file = io.BytesIO()
        _small_picture(opened.inside(path)).convert("RGB").save(file, "JPEG", quality=85)
        return Response(file.getvalue(), media_type="image/jpeg", headers={"Cache-Control": "max-age=60"})

    def new_folder(name: str, loose_files: tuple[str, ...] = ()) -> str:
        """A folder for uploads. Loose files may join earlier ones, but no folder that a block shows whole."""
        for one in (name, *loose_files):
            _require_safe(one)
        settings = (opened.folder / "study.toml").read_text("utf-8", errors="replace")
        with choosing:
            for relative in numbered_names(f"stimuli/{name}"):
                folder = opened.inside(relative)
                is_shown_whole = re.search(rf"{re.escape(relative)}/?[\"']", settings)
                has_room = loose_files and not any((folder / one).exists() for one in loose_files)
                if not is_shown_whole and (not folder.exists() or (folder.is_dir() and has_room)):
                    folder.mkdir(parents=True, exist_ok=True)
                    return relative
        raise AssertionError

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


def _require_safe(name: str) -> None:
    if not name or "/" in name or _UNSAFE_NAME.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise UserError(
            f"'{name}' cannot be a file's name on every computer. Give it a short one of letters and digits."
        )


def _listed(opened: OpenStudy, place: Path, path: str) -> Listed:
    suffix = place.suffix.lower()
    if place.is_dir():
        return Listed(path, "folder", [unicodedata.normalize("NFC", place.name)])
    if not place.exists():
        return Listed(path, "other", problem="There is no such file.")
    if suffix in VIDEO_SUFFIXES:
        return Listed(path, "video", [file_id(place)])
    if suffix not in PAGE_SUFFIXES:
        return Listed(path, "other")
    try:
        return Listed(path, "picture", [page.id for page in find_pages([opened.inside(place)])])
    except UserError as error:
        return Listed(path, "other", problem=in_studio_words(str(error), place.parent))


def _small_picture(path: Path) -> Image:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        video = open_video(path, cut_ok=True)
        return still(video, video.duration_s / 2, _THUMBNAIL_PX)
    page = find_pages([path])[0]
    return render_page(page, page.size_at(max(min(_THUMBNAIL_PX, _THUMBNAIL_PX / page.aspect), 1)))
