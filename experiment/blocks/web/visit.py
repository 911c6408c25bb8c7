"""One visit to a page, in the real browser or on the virtual clock."""

from collections.abc import Sequence

from ....core.scenes import Layer
from ....stimuli.web.content import Page
from ....stimuli.web.layouts import Layout
from ....stimuli.web.virtual import VirtualPage
from ...screen.stage import Stage

# A turn of the wheel moves the page in this many steps of two frames each.
_WHEEL_STEPS = 4


class Over(Exception):
    """The reader has left the page, or their time is up."""


class Visit:
    """Logs a page's scenes and events, and lets the simulated reader act on it, in screen pixels."""

    def __init__(self, stage: Stage, page: Page, layout: Layout, limit_s: float) -> None:
        self.stage, self.page, self.layout, self.view = stage, page, layout, layout.view
        self.layers: Sequence[Layer] = ()
        self.done = False
        # Whether any of its ads has been in the window.
        self.showed_ad = False
        self.limit_s = limit_s
        self.start_s = stage.now()

    def load(self) -> None:
        """Get the page ready without showing it."""

    def begin(self) -> None:
        raise NotImplementedError

    def advance(self, until_s: float) -> None:
        """Let time pass, perhaps not all the way, and log what happened."""
        raise NotImplementedError

    def wheel(self, down_px: float) -> None:
        raise NotImplementedError

    def click(self, x_px: float, y_px: float) -> None:
        raise NotImplementedError

    def end(self) -> None:
        """Take the page off the screen. Called whatever went wrong."""
        raise NotImplementedError

    def shown(self, time_s: float, content: Sequence[float], browser: str) -> None:
        self.start_s = time_s
        details = {"content_px": list(content), "scale": self.view.scale, "phone": self.view.phone}
        # Ads that float over the page or stand above the article are no share of it, so it has no density.
        ads = [part for part in self.layout.parts if part.region == "ad"]
        details["in_content"] = not any(ad.fixed or ad.rect.y < self.layout.content.y for ad in ads)
        self.stage.log("page_shown", time_s, browser=browser, **details)

    def note_ads(self, layers: Sequence[Layer]) -> None:
        in_view = (one.rect.intersect(one.clip or one.rect) for one in layers if one.region == "ad")
        self.showed_ad = self.showed_ad or any(min(rect.width, rect.height) >= 1 for rect in in_view)

    def wait(self, duration_s: float) -> None:
        """Raises Over once there is nothing more to read."""
        end_s = self.start_s + self.limit_s
        until_s = min(self.stage.now() + duration_s, end_s)
        while not self.done and self.stage.now() < until_s:
            self.advance(until_s)
        if self.done or until_s == end_s:
            raise Over

    def layer_at(self, x_px: float, y_px: float) -> Layer | None:
        shown = (one for one in reversed(self.layers) if one.rect.contains(x_px, y_px))
        return next((one for one in shown if (one.clip or one.rect).contains(x_px, y_px)), None)


class VirtualVisit(Visit):
    def __init__(self, stage: Stage, page: Page, model: VirtualPage, limit_s: float) -> None:
        super().__init__(stage, page, model.layout, limit_s)
        self._model = model
        self._scene: object = None
        self._scenes: list[tuple[float, Sequence[Layer]]] = []

    def begin(self) -> None:
        self.shown(self.stage.now(), self.layout.content, "none")
        self.advance(self.start_s)

    def advance(self, until_s: float) -> None:
        stage, model = self.stage, self._model
        stage.wait(until_s)
        scene = model.step(stage.now() - self.start_s)
        if scene != self._scene:
            self._scene, self.layers = scene, self.view.layers(self.page.stimulus, scene)
            self._scenes.append((stage.now(), self.layers))
            self.note_ads(self.layers)
        while model.events:
            stage.log(model.events.pop(0))
        self.done = model.done

    def wheel(self, down_px: float) -> None:
        for _ in range(_WHEEL_STEPS):
            self._model.wanted += round(down_px / self.view.scale / _WHEEL_STEPS)
            self.wait(2 * self.stage.display.frame_s)

    def click(self, x_px: float, y_px: float) -> None:
        layer = self.layer_at(x_px, y_px)
        self._model.clicked = layer.region if layer else ""
        self.stage.log("click", region=self._model.clicked, x_px=x_px, y_px=y_px)
        self.wait(self.stage.display.frame_s)

    def end(self) -> None:
        self.stage.log_scenes(self._scenes)
        self.stage.present([])
