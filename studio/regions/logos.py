"""Logos and pack shots, which the study keeps in `logos`, and the places where each was found."""

import hashlib
import json
import secrets
import shutil
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pydantic import StringConstraints
from starlette.responses import Response

from ...configs.regions import Points, Region
from ...core.cached import read_cached_json
from ...core.errors import UserError
from ...core.files import delete, discard, replace_text, replacing
from ...stimuli.shown.store import content_hash, digest
from ...stimuli.still.pages import PAGE_SUFFIXES, find_pages, render_page
from ...stimuli.stimulus import VideoStimulus
from ..jobs import Job
from ..opened import OpenStudy
from .contents import saved_page_of
from .editor import RegionEditor, StudySnapshot, read_snapshot
from .following import on_frames

_LONGEST_PX = 1200
_ID_LETTERS = 16
LogoId = Annotated[str, StringConstraints(pattern=f"^[0-9a-f]{{{_ID_LETTERS}}}$")]


class Logo(NamedTuple):
    path: Path
    # Of the regions that it proposes. The picture's file holds it as its title.
    name: str


class Logos:
    def __init__(self, opened: OpenStudy, editor: RegionEditor) -> None:
        self._opened = opened
        self._editor = editor
        # By the file that is on its way: the name for its regions, and what the user calls the file.
        self._uploads: dict[Path, tuple[str, str]] = {}

    def _path(self, logo: str) -> Path:
        return self._opened.folder / "logos" / f"{logo}.png"

    def describe(self) -> list[dict[str, Any]]:
        now = self._editor.latest
        described = []
        for logo in _logos(self._opened.folder):
            searched = {on: read_cached_json(_found_path(now, logo, on)) for on in _searchable(now)}
            found = {on: one["regions"] for on, one in searched.items() if one.get("regions")}
            left = sum(not one for one in searched.values())
            described.append({"id": logo.path.stem, "name": logo.name, "found": found, "left": left})
        return described

    def picture(self, logo: LogoId) -> Response:
        return Response(self._path(logo).read_bytes(), media_type="image/png")

    def place_upload(self, name: str, file: str) -> Path:
        suffix = Path(file).suffix.lower()
        if suffix not in PAGE_SUFFIXES:
            raise UserError(f"{file} cannot be used as a logo. Save it as PNG, JPEG or PDF.")
        path = self._editor.latest.study.cache_folder / "logos" / f"{secrets.token_hex(8)}{suffix}"
        self._uploads[path] = name, file
        return path

    def add_upload(self, path: Path) -> None:
        name, file = self._uploads.pop(path)
        try:
            self._add(_read_picture(path), name)
        except UserError as error:
            raise UserError(str(error).replace(str(path), file)) from error
        finally:
            discard(path)

    def cut(self, on: str, frame: int, corners: Points, name: str) -> None:
        whole = self._editor.image(on, frame, round(self._editor.latest[on].size_px[1]))
        left, top, right, bottom = (
            round(min(max(value, 0), 1) * side)
            for corner in corners
            for value, side in zip(corner, whole.size, strict=True)
        )
        self._add(whole.crop((left, top, max(right, left + 1), max(bottom, top + 1))), name)

    def _add(self, picture: Image.Image, name: str) -> None:
        from ...stimuli.vision.sought import Sought

        Sought(picture)  # refuses one that could never be found, while the user is still looking
        picture.thumbnail((_LONGEST_PX, _LONGEST_PX))
        # Named by what it is, so that one that is given twice is there once.
        logo = hashlib.sha256(name.encode() + picture.tobytes()).hexdigest()[:_ID_LETTERS]
        title = PngInfo()
        title.add_itxt("Title", name)
        with replacing(self._path(logo)) as temporary:
            picture.save(temporary, "PNG", pnginfo=title)

    def remove(self, logo: LogoId) -> None:
        """Regions that were accepted stay."""
        delete(self._path(logo))
        shutil.rmtree(self._editor.latest.study.cache_folder / "logos" / logo, ignore_errors=True)

    def search(self) -> Job:
        return self._opened.jobs.start("logos", "Searching", search_all, self._opened.folder)


def _read_picture(path: Path) -> Image.Image:
    """Of a PDF, the first page. What is transparent stays so, since a logo stands on any ground."""
    page = find_pages([path])[0]
    size_px = page.size_at(min(page.size_px[1], _LONGEST_PX, _LONGEST_PX / page.aspect))
    return render_page(page, size_px, transparent=True)


def _logos(folder: Path) -> list[Logo]:
    found = []
    for path in sorted((folder / "logos").glob("[0-9a-f]" * _ID_LETTERS + ".png")):
        with suppress(FileNotFoundError), Image.open(path) as picture:  # another window may remove one
            found.append(Logo(path, str(picture.info.get("Title", "brand"))))
    return sorted(found, key=lambda logo: logo.name)


def _searchable(now: StudySnapshot) -> list[str]:
    """Pictures take a moment each and videos far longer, so those come last."""
    names = [name for name, one in now.stimuli.items() if not saved_page_of(now.study, one)]
    return sorted(names, key=lambda name: isinstance(now[name], VideoStimulus))


def _found_path(now: StudySnapshot, logo: Logo, on: str) -> Path:
    path, page = now[on].source
    content = digest(content_hash(now.study, path), page)[:32]
    return now.study.cache_folder / "logos" / logo.path.stem / f"{content}.json"


def search_all(folder: Path) -> Iterator[str]:
    """Yields each stimulus once it is searched. None is searched twice, so cancelled work can go on."""
    now = read_snapshot(folder)
    done: set[Logo] = set()
    # A logo may be added or removed meanwhile.
    while logo := next((one for one in _logos(folder) if one not in done), None):
        done.add(logo)
        for on in _searchable(now):
            path = _found_path(now, logo, on)
            if read_cached_json(path) or not logo.path.exists():
                continue
            try:
                regions = _found(now, logo, on)
            except UserError as error:  # a damaged video must not keep the others from being searched
                warnings.warn(str(error), stacklevel=1)
                continue
            replace_text(path, json.dumps({"regions": [region.model_dump() for region in regions]}))
            yield on


def _found(now: StudySnapshot, logo: Logo, on: str) -> list[Region]:
    from ...stimuli.vision.proposing import propose_picture

    one = now[on]
    regions = propose_picture(now.study, logo.path, logo.name, only=[on]).get(on, [])
    if not isinstance(one, VideoStimulus):
        return regions
    return [each.model_copy(update={"keyframes": on_frames(one.video, each.keyframes)}) for each in regions]
