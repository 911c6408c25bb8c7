"""The studio's one server: the list of studies, and the pages of each study that was opened."""

import gc
import importlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import Receive, Scope, Send

from ..configs.study import load_study, study_folder
from ..core.errors import UserError
from ..core.local_server import serve
from . import memory, shell, studies
from .jobs import Jobs
from .opened import OpenStudy
from .routing import MAX_UPLOAD_BYTES
from .sessions import refuse_during_session
from .wording import in_studio_words

# Each is a package with a function `routes`, imported when it is first asked for, since some load slowly.
PAGES = ("design", "room", "regions", "collect", "results", "replay", "heartbeats")
_SLOW_MODULES = (".results.board", "..experiment.session.standing", "..experiment.preview")
# The page that was asked for comes first.
_PREPARE_AFTER_S = 2
# Should users' text ever become markup, it could still neither run nor send anything.
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; font-src 'self' data:; frame-ancestors 'self'"
)


def _jobs_in(folder: Path | None) -> Jobs:
    """None starts during a session, since it would take the processor from the participant's screen."""
    return Jobs(refuse_during_session, partial(in_studio_words, folder=folder))


class Studio:
    def __init__(self, prepares: bool = False) -> None:
        """If it `prepares`, the pages of a study get ready in the background as soon as that is opened."""
        self._prepares = prepares
        self.finished = threading.Event()
        # Those that make a study.
        self.jobs = _jobs_in(None)
        self._opened: dict[str, OpenStudy] = {}
        self._routers: dict[tuple[str, str], Router] = {}
        self._loading = threading.Lock()

    def open(self, folder: str | Path) -> OpenStudy:
        folder = study_folder(folder)
        memory.note_opened(folder)
        opened = OpenStudy(folder, _jobs_in(folder))
        opened = self._opened.setdefault(opened.key, opened)
        if self._prepares:
            timer = threading.Timer(_PREPARE_AFTER_S, self.prepare, [opened])
            timer.daemon = True
            timer.start()
        return opened

    def prepare(self, opened: OpenStudy) -> None:
        """Load what the pages need, and read whose each session is, which is remembered."""
        for page in PAGES:
            self._load(opened.key, page)
        with self._loading:
            for module in _SLOW_MODULES:
                importlib.import_module(module, __package__)
        gc.freeze()  # so that the collector need not go through all those modules again and again
        from ..analysis.study.roll import take_roll

        for simulated in (False, True):
            with suppress(UserError, OSError):  # the page that needs it says what is wrong
                take_roll(load_study(opened.folder, simulated=simulated, need_files=False))

    @contextmanager
    def serving(self, preferred_port: int = 0, further: Sequence[BaseRoute] = ()) -> Iterator[str]:
        """Yields the studio's address. `further` are pages that belong to no study's folder."""
        routes = [
            Route("/", lambda _: RedirectResponse("studies/")),
            Mount("/studies", routes=studies.routes(self.open, self.jobs)),
            Mount("/common", routes=shell.routes(None, self.jobs, self.finished)),
            Mount("/study/{study_key}/{page_name}", self._page),
            *further,
        ]
        try:
            with serve(
                routes,
                max_upload_bytes=MAX_UPLOAD_BYTES,
                headers={"Content-Security-Policy": _POLICY},
                preferred_port=preferred_port,
            ) as address:
                yield address
        finally:
            for jobs in (self.jobs, *(opened.jobs for opened in self._opened.values())):
                jobs.close()

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = scope["path_params"]["study_key"]
        page = scope["path_params"]["page_name"]
        router = self._routers.get((key, page)) or await run_in_threadpool(self._load, key, page)
        if opened := self._opened.get(key):
            scope["study_folder"] = opened.folder
        await router(scope, receive, send)

    def _load(self, key: str, page: str) -> Router:
        if key not in self._opened or page not in (*PAGES, "common"):
            return Router([])
        with self._loading:
            if (key, page) not in self._routers:
                self._routers[key, page] = Router(self._routes(self._opened[key], page))
        return self._routers[key, page]

    def _routes(self, opened: OpenStudy, page: str) -> list[BaseRoute]:
        if page == "common":
            return shell.routes(opened, opened.jobs, self.finished)
        return importlib.import_module(f".{page}", __package__).routes(opened)
