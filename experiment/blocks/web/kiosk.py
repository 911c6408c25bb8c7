"""The participant's browser: one full-screen window for the whole session."""

import json
import math
from collections.abc import Callable
from concurrent import futures
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

import psutil
from playwright.sync_api import Error, sync_playwright

from ....acquisition.clock import now_s
from ....configs.rig import Rig
from ....core.errors import UserError
from ....stimuli.browser import SEALED, browser_process, launch
from ....stimuli.web.site_server import PageRequest, SiteServer
from ....stimuli.web.view import View
from ...screen.live.foreground import offer_foreground

T = TypeVar("T")
_FLAGS = (
    "--kiosk",
    "--autoplay-policy=no-user-gesture-required",
    "--disable-pinch",
    # Swiping sideways would otherwise leave the page.
    "--overscroll-history-navigation=0",
)
_PINGS = 20
_CLOSING_S = 10


class Kiosk:
    """Playwright runs in a thread of its own, so that a slow or hung browser never holds up the operator.

    Every method but `submit`, `abandon` and `close` must be run through `submit`.
    """

    def __init__(self, rig: Rig, view: View, corner_px: tuple[int, int]) -> None:
        """`corner_px` is where the participant's monitor begins on the desktop."""
        self._rig, self._view, self._corner_px = rig, view, corner_px
        self._thread = futures.ThreadPoolExecutor(1, "browser")
        self._running = ExitStack()
        self._site: SiteServer | None = None
        self._process: psutil.Process | None = None
        self.version = ""
        # Add to the page's clock to get ours.
        self.offset_s = 0.0
        # Window pixels to one of the study's CSS pixels: 1, unless the window is of another size.
        self._fit = 1.0

    def submit(self, method: Callable[..., T], *args: Any) -> "futures.Future[T]":
        return self._thread.submit(method, *args)

    def _start(self) -> SiteServer:
        self._quit()
        playwright = self._running.enter_context(sync_playwright())
        left, top = (round(side / self._view.scale) + 50 for side in self._corner_px)
        flags = [
            *_FLAGS,
            *SEALED,
            self._view.scale_flag,
            f"--window-position={left},{top}",
        ]
        browser = launch(playwright, self._rig.browser.path, headless=False, args=flags)
        self._running.callback(browser.close)
        self.version = browser.version
        self._process = browser_process(browser)
        self._tab = browser.new_context(no_viewport=True).new_page()
        # Alt+F4 closes the window unless the page objects, as site/input.js does while it is being read.
        self._tab.on("dialog", lambda dialog: dialog.dismiss())
        self._devtools = self._tab.context.new_cdp_session(self._tab)
        self._window = self._devtools.send("Browser.getWindowForTarget")["windowId"]
        site = SiteServer(self._tab)
        self._devtools.send(
            "Browser.setWindowBounds", {"windowId": self._window, "bounds": {"windowState": "fullscreen"}}
        )
        return site

    def load(self, request: PageRequest, exact: bool) -> list[float]:
        """Build a page behind its curtain. Unless `exact`, a window of another shape will do."""
        self._site = self._site or self._start()
        self._site.open()
        # Playwright tells every page that it has the focus. Only a change of this setting undoes that.
        for enabled in (True, False):
            self._devtools.send("Emulation.setFocusEmulationEnabled", {"enabled": enabled})
        width, height = self._view.screen
        with suppress(Error):
            filled = "Math.abs(innerWidth - screen.width) < 3 && Math.abs(innerHeight - screen.height) < 3"
            self._tab.wait_for_function(filled, timeout=5000, polling=50)
        across, down = self._tab.evaluate("[innerWidth, innerHeight]")
        if exact and abs(down * width / across - height) > 3:
            raise UserError(
                f"The browser's window has {across} x {down} CSS pixels, not {width} x {height}: it does "
                "not fill the participant's screen. Check screen.number in rig.toml, and that no policy "
                "forbids full screen."
            )
        content = self._site.build(request)
        self._fit = float(self._tab.evaluate("document.querySelector('#screen').dataset.fit"))
        # The quickest round trip leaves the least doubt about when the page read its clock.
        _, self.offset_s = min(self._ping() for _ in range(_PINGS))
        return content

    def _ping(self) -> tuple[float, float]:
        """The time that a round trip took, and the offset between the clocks that it implies."""
        sent_s = now_s()
        theirs_s = self._ask("site.now()")
        took_s = now_s() - sent_s
        return took_s, sent_s + took_s / 2 - theirs_s

    def _ask(self, expression: str) -> Any:
        reply = self._devtools.send("Runtime.evaluate", {"expression": expression})
        if "exceptionDetails" in reply:
            raise Error("the page was left or reloaded")
        return reply["result"].get("value", math.nan)

    def raise_window(self) -> None:
        offer_foreground()
        self._tab.bring_to_front()

    def show(self) -> None:
        self.raise_window()
        self._ask("site.start()")

    def drain(self, notice: str, keys_taken: bool = False, stop: bool = False) -> dict[str, Any]:
        """What the page has logged since the last call; see site/main.js. It ignores keys if `keys_taken`."""
        script = (
            f"document.documentElement.toggleAttribute('data-keys-taken', {json.dumps(keys_taken)});"
            f"site.drain({json.dumps(notice)}, {json.dumps(stop)})"
        )
        report = json.loads(self._ask(script))
        bounds = self._devtools.send("Browser.getWindowBounds", {"windowId": self._window})["bounds"]
        return report | {"spoilt": report["spoilt"] or bounds["windowState"] != "fullscreen"}

    def _point(self, x_px: float, y_px: float) -> tuple[float, float]:
        return x_px / self._view.scale * self._fit, y_px / self._view.scale * self._fit

    def wheel(self, down_px: float) -> None:
        self._tab.mouse.move(*(side * self._fit for side in self._view.viewport.centre))
        self._tab.mouse.wheel(0, down_px / self._view.scale)

    def click(self, x_px: float, y_px: float) -> None:
        self._tab.mouse.click(*self._point(x_px, y_px))

    def _quit(self) -> None:
        self._site = None
        with suppress(Error):
            self._running.close()

    def abandon(self) -> None:
        """End a browser that may be hung, which frees the thread. The next `load` starts another."""
        if self._process:
            with suppress(psutil.Error):
                self._process.kill()
        self.submit(self._quit)

    def close(self) -> None:
        if not futures.wait([self.submit(self._quit)], _CLOSING_S).done:
            self.abandon()
        self._thread.shutdown(wait=False)
