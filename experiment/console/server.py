"""Serves the console and opens it on the second screen."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Literal

from PIL import Image
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ...configs.rig import Rig
from ...core.errors import UserError
from ...core.local_server import page_beside, serve
from ...stimuli.browser import OFFLINE, find_browser
from ..calibration import Calibration
from ..controls import KEYS, MAX_NOTE_CHARACTERS, Controls
from ..display import Input, Picture
from .state import live_state, picture_id, pulse_trace, quality, shown_items

if TYPE_CHECKING:
    from ..live.window import Window

_PICTURE_PX, _FRAME_PX = 700, 640
_MAX_BODY_BYTES = 8 * MAX_NOTE_CHARACTERS


class _Message(BaseModel):
    # "key" and "text" are the participant's typing, which reached the console while it had the focus.
    kind: Literal["command", "note", "focus", "key", "text"]
    value: str = ""
    trial: str = ""


class Console:
    """The routes of one session's console. The work is split over requests, so that none holds up a frame."""

    def __init__(self, participant: str) -> None:
        self._participant = participant
        self._session: tuple[Controls, Calibration] | None = None
        self._for_window: list[_Message] = []

    def attach(self, controls: Controls, calibration: Calibration) -> None:
        self._session = controls, calibration
        controls.stage.watchers.append(self._pass_on)

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/state/{part}", self._state),
            Route("/picture/{id:int}", self._picture),
            Route("/frame", self._frame),
            Route("/send", self._receive, methods=["POST"]),
            page_beside(__file__),
        ]

    def _attached(self) -> tuple[Controls, Calibration]:
        if self._session is None:
            raise UserError("The session has not begun.")
        return self._session

    async def _state(self, request: Request) -> Response:
        controls, calibration = self._attached()
        stage, part = controls.stage, request.path_params["part"]
        controls.console_seen_s = stage.now()
        if part == "live":
            return JSONResponse(live_state(controls))
        if part == "pulse":
            return JSONResponse(pulse_trace(stage))
        about = {
            "participant": self._participant,
            "title": stage.study.config.title,
            "rehearsal": stage.study.simulated,
            "screen_px": stage.screen.rect[2:],
            "px_per_deg": stage.screen.px_per_deg,
            "appearance": stage.study.config.appearance.model_dump(),
            "notes": controls.notes[-3:],
        }
        return JSONResponse(about | quality(stage, calibration))

    def _picture(self, request: Request) -> Response:
        for item in shown_items(self._attached()[0].stage):
            if isinstance(item, Picture) and picture_id(item) == request.path_params["id"]:
                picture = item.load()
                return _sent(picture.convert("RGBA").reduce(max(picture.width // _PICTURE_PX, 1)), "png")
        return Response(status_code=204)

    def _frame(self, _: Request) -> Response:
        pixels = getattr(self._attached()[0].stage.display, "video_pixels", None)
        if pixels is None:
            return Response(status_code=204)
        height, width, _ = pixels.shape
        step = max(width // _FRAME_PX, 1)
        whole = Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1)
        return _sent(whole.resize((width // step, max(height // step, 1)), Image.Resampling.NEAREST), "jpeg")

    async def _receive(self, request: Request) -> Response:
        controls = self._attached()[0]
        try:
            message = _Message.model_validate_json(await request.body())
        except ValidationError as error:
            raise UserError("The console sent something that is not understood.") from error
        if message.kind == "command":
            if message.value not in KEYS:
                raise UserError(f"There is no command '{message.value}'.")
            controls.send(message.value, message.trial)
        elif message.kind != "note":
            self._for_window.append(message)
        elif controls.stage.recording and controls.activity != "Saving":
            controls.note(message.value)
        else:
            raise UserError("Nothing is being recorded, so the note was not kept.")
        return JSONResponse({})

    def _pass_on(self) -> None:
        """Only the thread that draws may touch the window."""
        while self._for_window:
            message, display = self._for_window.pop(0), self._attached()[0].stage.display
            if message.kind == "key" or message.kind == "text":
                display.inject(Input(message.kind, message.value, time_s=display.now()))
            elif display.live:
                display.take_focus()  # type: ignore[attr-defined]


def _sent(picture: Image.Image, kind: str) -> Response:
    data = io.BytesIO()
    picture.save(data, kind, quality=80, compress_level=0)
    return Response(data.getvalue(), media_type=f"image/{kind}")


@contextmanager
def open_console(window: "Window", rig: Rig, participant: str) -> Iterator[Console | None]:
    """The console, if the rig asks for one or has a screen for it. The keys work without it."""
    screens = window.psychopy.winHandle.display.get_screens()
    others = [screen for number, screen in enumerate(screens) if number != rig.screen.number]
    if rig.console.show == "never" or (rig.console.show == "auto" and not others):
        yield None
        return
    console = Console(participant)
    with serve(console.routes(), max_body_bytes=_MAX_BODY_BYTES) as url, ExitStack() as stack:
        print(f"The console is at {url}", flush=True)
        try:
            if others:  # on the only screen it would cover the participant's window
                stack.enter_context(_browser_window(url, rig, others[0]))
        except (UserError, OSError) as error:
            print(f"Warning: the console did not open. {error}", file=sys.stderr)
        yield console


@contextmanager
def _browser_window(url: str, rig: Rig, screen: Any) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="adgaze-console-", ignore_cleanup_errors=True) as profile:
        command = [
            str(find_browser(rig.browser.path)),
            *OFFLINE,
            *(f"--app={url}", f"--user-data-dir={profile}", "--no-default-browser-check"),
            # In real pixels, as the screens are measured.
            "--force-device-scale-factor=1",
            *(
                f"--window-position={screen.x},{screen.y}",
                f"--window-size={screen.width},{screen.height - 60}",
            ),
            *("--disable-background-timer-throttling", "--disable-features=Translate"),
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
                yield
            finally:
                browser.terminate()
                try:
                    browser.wait(5)
                except subprocess.TimeoutExpired:
                    browser.kill()
