"""The region editor: a page in the browser that marks ads and their regions, and saves regions.toml."""

import io
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...configs.model import MAX_TOML_BYTES, validate
from ...configs.regions import Regions, load_regions, save_regions
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.files import file_hash
from ...core.local_server import browse, page_beside, serve
from ...core.locking import study_lock
from ...stimuli.catalogue import Catalogue
from ...stimuli.still.moved_marks import follow_pages, with_contents
from ...stimuli.still.pages import Page, render_page
from ...stimuli.still.proposals import propose
from ...stimuli.stimulus import VideoStimulus
from ...stimuli.video import Video
from ...stimuli.video.reader import still
from .contents import about_stimuli, asked_issues, markable_stimuli, with_records

_TALLEST_PX = 3000


class Editor:
    """What the page may ask for. Stimuli are addressed by their place in the list."""

    def __init__(self, study: Study) -> None:
        self.study, self.path = study, study.folder / "regions.toml"
        self.finished = threading.Event()
        self._saving, self._backed_up = threading.Lock(), False
        self._catalogue = Catalogue(study)
        self._by_name = markable_stimuli(self._catalogue)
        self.stimuli: list[Page | Video] = [
            one.video if isinstance(one, VideoStimulus) else one.page for one in self._by_name.values()
        ]
        if not self.stimuli:
            raise UserError(
                f"{study.folder} has no pictures, pages or videos to draw regions on. "
                "Ads in web pages are measured in the browser."
            )

    def _version(self) -> str:
        return file_hash(self.path) if self.path.exists() else ""

    def _chosen(self, request: Request) -> Page | Video:
        if request.path_params["index"] >= len(self.stimuli):
            raise UserError("The study has no such stimulus. Reload the page.")
        return self.stimuli[request.path_params["index"]]

    def describe(self, _: Request) -> Response:
        with self._saving:
            version, regions = self._version(), load_regions(self.study.folder)
        regions, moves, aside = follow_pages(self.study, regions, self._by_name)
        return JSONResponse(
            {
                "title": self.study.config.title,
                "stimuli": about_stimuli(self.study, self._by_name),
                "version": version,
                "regions": with_records(regions, self._by_name).model_dump(),
                "moved": len(moves),
                "aside": aside,
                "issues": asked_issues(self._catalogue),
            }
        )

    def frames(self, request: Request) -> Response:
        """Rounded down, so that a keyframe takes effect on its own frame and not on the next."""
        one = self._chosen(request)
        return JSONResponse(
            (np.floor(one.frame_times_s * 1e4) / 1e4).tolist() if isinstance(one, Video) else [0]
        )

    def picture(self, request: Request) -> Response:
        one, height_px = self._chosen(request), min(max(request.path_params["height"], 16), _TALLEST_PX)
        if isinstance(one, Video):
            time_s = one.frame_times_s[min(request.path_params["frame"], len(one.frame_times_s) - 1)]
            image = still(one, float(time_s), round(min(height_px / one.size_px[1], 1) * one.size_px[0]))
        else:
            image = render_page(one, one.size_at(min(height_px, 2 * _TALLEST_PX / one.aspect)))
        data = io.BytesIO()
        image.convert("RGB").save(data, "JPEG", quality=90)
        return Response(
            data.getvalue(), media_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"}
        )

    def proposals(self, request: Request) -> Response:
        one = self._chosen(request)
        if isinstance(one, Video):
            raise UserError("Regions are proposed for PDF pages only.")
        return JSONResponse(propose(one, request.query_params.get("brand", "")[:200]).model_dump())

    async def save(self, request: Request) -> Response:
        try:
            sent = await request.json()
            version, regions = sent["version"], sent["regions"]
        except (ValueError, KeyError, TypeError) as error:
            raise UserError("The editor's request was not understood. Reload the page.") from error
        return JSONResponse({"version": await run_in_threadpool(self._save, version, regions)})

    def _save(self, version: str, sent: Any) -> str:
        regions = with_contents(self.study, validate(sent, Regions, self.path), self._by_name)
        if len(tomli_w.dumps(regions.model_dump(exclude_defaults=True)).encode()) > 0.9 * MAX_TOML_BYTES:
            raise UserError(
                f"{self.path} would be too large to read again. Remove some keyframes or corners."
            )
        with self._saving, study_lock(self.study.folder, "edit"):
            if version != self._version():
                raise UserError(f"{self.path} was changed in another window or program. Reload this page.")
            try:
                if version and not self._backed_up:
                    shutil.copyfile(self.path, self.path.with_name("regions.previous.toml"))
                self._backed_up = True
                save_regions(self.study.folder, regions)
            except OSError as error:
                raise UserError(f"{self.path} cannot be written: {error.strerror}.") from error
            return self._version()

    def finish(self, _: Request) -> Response:
        self.finished.set()
        return JSONResponse({})

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Yields the editor's address."""
        routes = [
            Route("/study", self.describe),
            Route("/frames/{index:int}", self.frames),
            Route("/picture/{index:int}/{frame:int}/{height:int}", self.picture),
            Route("/proposals/{index:int}", self.proposals),
            Route("/save", self.save, methods=["POST"]),
            Route("/finish", self.finish, methods=["POST"]),
        ]
        with serve([*routes, page_beside(__file__)]) as address:
            yield address


def edit_regions(folder: str | Path, *, open_browser: bool = True) -> None:
    """Open the region editor of a study, and wait until the user finishes."""
    editor = Editor(load_study(folder))
    with editor.serving() as address:
        browse(address, editor.finished, open_browser=open_browser)
