"""Hands the screen to the browser for one page, logs what it shows on our clock, and takes it back."""

from collections.abc import Callable
from concurrent import futures
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

from playwright.sync_api import Error
from typing_extensions import override

from ....core.errors import UserError
from ....core.presses import DOUBLE_PRESS_S
from ....stimuli.web.site_server import PageRequest
from ....stimuli.web.view import View
from ...screen.stage import Stage
from ...session.controls import TrialStopped
from ...session.keys import KEYS, browser_inputs
from ...simulated.participant import still_looks
from .kiosk import Kiosk
from .visit import Visit

if TYPE_CHECKING:
    from ...screen.live.window import Window

T = TypeVar("T")
_POLL_S = 0.03
# The browser takes the focus back no more often than this.
_RAISE_AGAIN_S = 10
# How long it may take to start and build a page, and to do anything else.
_STARTING_S, _ANSWERING_S = 90, 10


class LiveVisit(Visit):
    def __init__(self, stage: Stage, stimulus: str, view: View, request: PageRequest, limit_s: float) -> None:
        super().__init__(stage, stimulus, view, limit_s)
        self._request = request
        self._window = cast("Window", stage.display)
        self._content: list[float] = []
        # When the page was last known to be as logged; None while it is not on the screen.
        self._confirmed_s: float | None = None
        self._draining: futures.Future[dict[str, Any]] | None = None
        self._pointer: Any = None
        self._last_s = self._raised_s = 0.0
        # A browser's scale is set when it starts, and two blocks may differ in it.
        key = f"kiosk {self.view}"
        if key not in stage.cache:
            monitor = self._window.psychopy.winHandle.screen
            kiosk = Kiosk(stage.rig, self.view, (monitor.x, monitor.y))
            stage.cache[key] = stage.resources.enter_context(closing(kiosk))
        self._kiosk: Kiosk = stage.cache[key]

    def _await(self, future: "futures.Future[T]", patience_s: float = _ANSWERING_S) -> T:
        give_up_s = self.stage.now() + patience_s
        while not futures.wait([future], _POLL_S).done:
            self.stage.wait(0)
            if self.stage.now() > give_up_s:
                raise Error("it stopped answering")
        return future.result()

    def _do(self, method: Callable[..., object], *args: Any) -> None:
        try:
            self._await(self._kiosk.submit(method, *args))
        except Error:
            self._interrupt("closed or hung")

    @override
    def load(self) -> None:
        """Build the page out of sight, starting the browser if need be."""
        stage, kiosk = self.stage, self._kiosk
        stage.present([])
        must_fill_screen = not stage.study.simulated
        # A second try, in case the browser was closed since the last page.
        for is_last_try in (False, True):
            try:
                loading = kiosk.submit(kiosk.load, self._request, must_fill_screen)
                self._content = self._await(loading, _STARTING_S)
                break
            except Error as error:
                kiosk.abandon()
                if is_last_try:
                    reason = error.message.splitlines()[0]
                    raise UserError(f"The browser cannot show {self.stimulus}: {reason}") from error

    @override
    def begin(self) -> None:
        stage = self.stage
        self.load()
        stage.display.hide()
        self._confirmed_s = self.start_s = stage.now()
        self._do(self._kiosk.show)
        while not self.layers:
            self.advance(stage.now())
            if stage.now() - self.start_s > _ANSWERING_S:
                self._interrupt("not drawing")

    @override
    def advance(self, until_s: float) -> None:
        stage, kiosk, window = self.stage, self._kiosk, self._window
        stage.wait(min(until_s, stage.now() + _POLL_S))
        asked_s = stage.now()
        noting = bool(window.notes and window.notes.has_keyboard)
        self._draining = kiosk.submit(kiosk.drain, window.notice, noting)
        try:
            report = self._await(self._draining)
        except Error:
            self._interrupt("closed or hung")
        self._draining = None
        self._log(report)
        events = {event for _, event, _ in report["events"]}
        if "video_failed" in events:
            self._interrupt("unable to play the video")
        if report["spoilt"] and not self.done:
            self._interrupt("zoomed, moved or resized")
        self._confirmed_s = asked_s
        if self.done:
            # The second half of a double click would raise the browser again just as our window comes back.
            stage.wait(stage.now() + DOUBLE_PRESS_S)
            return
        # Another window may now cover the page. An operator who soon takes the focus again may keep it.
        if "focus_lost" in events and not noting and asked_s > self._raised_s + _RAISE_AGAIN_S:
            self._raised_s = asked_s
            window.focus_wanted = True
        if window.focus_wanted:
            window.focus_wanted = False
            self._do(kiosk.raise_window)
        if stage.rig.gaze.follows_pointer and report["pointer"] not in (None, self._pointer):
            self._pointer = report["pointer"]
            pointer_px = [side * self.view.scale for side in self._pointer]
            stage.look(stage.now(), still_looks([0], [pointer_px]))

    def _log(self, report: dict[str, Any]) -> None:
        stage, offset_s, scale = self.stage, self._kiosk.offset_s, self.view.scale
        # What a frame's script sets up reaches the screen with the next refresh.
        paint_offset_s = offset_s + stage.display.frame_s
        scenes = [(time_s + paint_offset_s, self.layers_of(one)) for time_s, one in report["scenes"]]
        if scenes:
            if not self.layers:
                self.shown(scenes[0][0], self._content, f"Chromium {self._kiosk.version}")
            self.layers = scenes[-1][1] or self.layers
            self._last_s = scenes[-1][0]
            stage.log_scenes(scenes)
        for _, layers in scenes:
            self.note_ads(layers)
        for time_s, event, details in report["events"]:
            if event != "click":
                stage.log(event, time_s + paint_offset_s, **details)
                continue
            click = {"region": details["region"], "stimulus": details.get("stimulus", self.stimulus)}
            if control := details.get("control"):
                click["control"] = control
            if details["x"] is not None:  # a button that is pressed by key has no place
                click |= {"x_px": details["x"] * scale, "y_px": details["y"] * scale}
            stage.log(event, time_s + offset_s, **click)
        self.done = report["done"]
        for key in report["keys"]:
            # Dated from the start of the page, so that none can answer the question after it.
            self._window.receive(browser_inputs(key, self.start_s))

    def _interrupt(self, reason: str) -> NoReturn:
        """End the scenes where they were last sure, and hold the session for the operator."""
        stage = self.stage
        if stage.layers:
            stage.log_scenes([(max(self._confirmed_s or 0, self._last_s + 1e-3), [])])
        self._confirmed_s = None
        stage.log("browser_problem", reason=reason)
        self._kiosk.abandon()
        if pause := stage.hotkeys.get(KEYS["pause"]):
            pause()
        raise TrialStopped("interrupted")

    @override
    def wheel(self, down_px: float) -> None:
        self._do(self._kiosk.wheel, down_px)

    @override
    def click(self, x_px: float, y_px: float) -> None:
        self._do(self._kiosk.click, x_px, y_px)

    @override
    def end(self) -> None:
        kiosk = self._kiosk
        if self._confirmed_s is not None:
            stopping = kiosk.submit(partial(kiosk.drain, notice="", stop=True))
            # No tick here: the trial may be ending because one has raised.
            with suppress(Error, futures.TimeoutError):
                for future in filter(None, (self._draining, stopping)):
                    self._log(future.result(_ANSWERING_S))
        # The browser may have come to the front while it started; showing our window anew raises it.
        self.stage.display.hide()
        self.stage.present([])
