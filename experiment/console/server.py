"""Serves the console and opens it on the second screen."""

import io
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from PIL import Image
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route

from ...configs.rig import Rig
from ...core.errors import UserError
from ...core.local_server import files_in, serve
from ...stimuli.browser import OFFLINE, find_browser
from ..calibration import Calibration
from ..screen.display import Picture
from ..screen.mirror import picture_id
from ..session.controls import CONFIRMED, Controls
from ..session.keys import KEYS, browser_inputs
from ..session.notes import MAX_NOTE_CHARACTERS
from ..session.screening import SCREENED_OUT
from .state import heart_trace, live_state, quality, shown_items, stutter

if TYPE_CHECKING:
    from ..screen.live.window import Window

# The page is one of the studio's. The session serves it, so that closing the studio never ends a session.
_STUDIO = Path(__file__).parents[2] / "studio"
_PICTURE_PX, _FRAME_PX = 700, 640
_MAX_BODY_BYTES = 8 * MAX_NOTE_CHARACTERS
# How long the console's own window shows the ending, unless it is dismissed. It hides the terminal meanwhile.
_ENDING_S, _FAILURE_S = 8, 30
# Time for a console in another browser to fetch the ending.
_FETCHING_S = 3


class _Message(BaseModel):
    # A note is opened, sent as a "draft" with each edit, and saved as a "note".
    # A "key" is the participant's, which reached the console while it had the focus.
    kind: Literal["command", "open", "draft", "note", "focus", "key", "dismiss"]
    value: str = ""
    trial: str = ""


class Ending(NamedTuple):
    # The banner's colour: "good", "warn", "alarm" or none.
    level: str
    text: str


_ENDINGS = {
    "complete": Ending("good", "The session is complete and saved."),
    "aborted": Ending(
        "warn", "The session was ended early. All that was recorded is saved, and it can be resumed."
    ),
    "screened_out": Ending(
        "warn", "The participant was screened out{reason}. Their answers are saved, and they hold no place."
    ),
    "declined": Ending("", "The participant does not take part. Nothing was stored."),
    "unrecorded": Ending("", "The session was ended before recording began. Nothing was stored."),
}


class _Attached(NamedTuple):
    """The session that the console shows."""

    controls: Controls
    calibration: Calibration


class ConsoleRoutes:
    """The routes of one session's console. The work is split over requests, so that none holds up a frame."""

    def __init__(self, participant: str) -> None:
        self._participant = participant
        self._session: _Attached | None = None
        self._for_window: list[_Message] = []
        self.ending: Ending | None = None
        self.ending_fetched, self.dismissed = threading.Event(), threading.Event()

    def attach(self, controls: Controls, calibration: Calibration) -> None:
        self._session = _Attached(controls, calibration)
        controls.stage.watchers.append(self._pass_on)

    def end(self, status: str) -> None:
        level, text = _ENDINGS[status]
        reason = self._session and self._session.controls.stage.memory.get(SCREENED_OUT)
        self.ending = Ending(level, text.format(reason=f": {reason}" if reason else ""))

    @property
    def is_watched(self) -> bool:
        return self._session is not None and self._session.controls.has_console

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Yields the console's address."""
        own = [
            Route("/state/{part}", self._state),
            Route("/picture/{id:int}", self._picture),
            Route("/frame", self._frame),
            Route("/send", self._receive, methods=["POST"]),
            files_in(_STUDIO / "console" / "page"),
        ]
        routes = [Mount("/console", routes=own), files_in(_STUDIO / "common", "/common")]
        with serve(routes, max_body_bytes=_MAX_BODY_BYTES) as address:
            yield f"{address}console/"

    def _attached(self) -> _Attached:
        if self._session is None:
            raise UserError("The session has not begun.")
        return self._session

    async def _state(self, request: Request) -> Response:
        controls, calibration = self._attached()
        stage, part = controls.stage, request.path_params["part"]
        controls.console_seen_s = stage.now()
        if part == "live":
            if ending := self.ending:
                self.ending_fetched.set()
            return JSONResponse(live_state(controls) | {"ending": ending and ending._asdict()})
        if part == "heart":
            return JSONResponse(heart_trace(stage))
        about = {
            "participant": self._participant,
            "title": stage.study.config.title,
            "rehearsal": stage.study.simulated,
            "screen_px": stage.screen.rect[2:],
            "px_per_deg": stage.screen.px_per_deg,
            "appearance": stage.study.config.appearance.model_dump(),
            "notes": controls.notes.saved[-3:],
            "keys": KEYS,
            "confirmed": CONFIRMED,
            "stutter": stutter(stage),
        }
        return JSONResponse(about | quality(stage, calibration))

    def _picture(self, request: Request) -> Response:
        for item in shown_items(self._attached().controls.stage):
            if isinstance(item, Picture) and picture_id(item) == request.path_params["id"]:
                picture = item.load()
                step = max(picture.width // _PICTURE_PX, 1)
                return _image_response(picture.convert("RGBA").reduce(step), "png")
        return Response(status_code=204)

    def _frame(self, _: Request) -> Response:
        pixels = self._attached().controls.stage.display.video_pixels
        if pixels is None:
            return Response(status_code=204)
        height, width = pixels.shape[:2]
        step = max(width // _FRAME_PX, 1)
        whole = Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1)
        size_px = width // step, max(height // step, 1)
        return _image_response(whole.resize(size_px, Image.Resampling.NEAREST), "jpeg")

    async def _receive(self, request: Request) -> Response:
        controls = self._attached().controls
        try:
            message = _Message.model_validate_json(await request.body())
        except ValidationError as error:
            raise UserError("The console sent something that is not understood.") from error
        if message.kind == "command":
            if message.value not in KEYS:
                raise UserError(f"There is no command '{message.value}'.")
            controls.send(message.value, message.trial)
        elif message.kind == "dismiss":
            self.dismissed.set()
        elif message.kind in ("focus", "key"):
            self._for_window.append(message)
        elif controls.activity == "Saving":
            raise UserError("The session is over, so this cannot be added to it.")
        elif message.kind == "open":
            controls.notes.open()
        else:
            controls.notes.write(message.value)
            if message.kind == "note":
                controls.notes.save()
        return JSONResponse({})

    def _pass_on(self) -> None:
        """Only the thread that draws may touch the window."""
        while self._for_window:
            message = self._for_window.pop(0)
            window = cast("Window", self._attached().controls.stage.display)
            if message.kind == "key":
                window.receive(browser_inputs(message.value, window.now()))
            else:
                window.take_focus()


def _image_response(picture: Image.Image, kind: str) -> Response:
    data = io.BytesIO()
    picture.save(data, kind, quality=80, compress_level=0)
    return Response(data.getvalue(), media_type=f"image/{kind}")


@contextmanager
def open_console(
    window: "Window", rig: Rig, participant: str, opened: Callable[[str], None] = lambda _: None
) -> Iterator[ConsoleRoutes | None]:
    """The console, if the rig asks for one or has a screen for it. The keys work without it."""
    screens = window.psychopy.winHandle.display.get_screens()
    others = [screen for number, screen in enumerate(screens) if number != rig.screen.number]
    if rig.console.show == "never" or (rig.console.show == "auto" and not others):
        yield None
        return
    console = ConsoleRoutes(participant)
    with console.serving() as url, ExitStack() as stack:
        print(f"The console is at {url}", flush=True)
        opened(url)
        browser = None
        try:
            if others:  # on the only screen it would cover the participant's window
                browser = stack.enter_context(_browser_window(url, rig, others[0]))
        except (UserError, OSError) as error:
            print(f"Warning: the console did not open. {error}", file=sys.stderr)
        try:
            yield console
        except Exception as error:
            console.ending = Ending("alarm", f"The session failed. {error}")
            raise
        finally:
            if console.ending and console.is_watched:
                window.hide()
                with suppress(KeyboardInterrupt):
                    _show_ending(console, console.ending, browser)


def _show_ending(console: ConsoleRoutes, ending: Ending, browser: subprocess.Popen[Any] | None) -> None:
    if not console.ending_fetched.wait(_FETCHING_S) or browser is None:
        return
    until_s = time.monotonic() + (_FAILURE_S if ending.level == "alarm" else _ENDING_S)
    while time.monotonic() < until_s and browser.poll() is None:
        if console.dismissed.wait(0.1):
            return


@contextmanager
def _browser_window(url: str, rig: Rig, screen: Any) -> Iterator[subprocess.Popen[Any]]:
    with tempfile.TemporaryDirectory(prefix="adgaze-console-", ignore_cleanup_errors=True) as profile:
        command = [
            str(find_browser(rig.browser.path)),
            *OFFLINE,
            f"--app={url}",
            f"--user-data-dir={profile}",
            "--no-default-browser-check",
            # In real pixels, as the screens are measured.
            "--force-device-scale-factor=1",
            f"--window-position={screen.x},{screen.y}",
            f"--window-size={screen.width},{screen.height - 60}",
            "--disable-background-timer-throttling",
            "--disable-features=Translate",
        ]
        if sys.platform == "linux" and os.geteuid() == 0:
            command += ["--no-sandbox", "--test-type"]  # it refuses to start as root otherwise
        # Below the runner, so that the participant's frames come first.
        options: Any = (
            {"creationflags": subprocess.BELOW_NORMAL_PRIORITY_CLASS} if sys.platform == "win32" else {}
        )
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, **options) as browser:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, browser.pid, 10)
            try:
                yield browser
            finally:
                browser.terminate()
                try:
                    browser.wait(5)
                except subprocess.TimeoutExpired:
                    browser.kill()
