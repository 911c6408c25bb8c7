"""One visit to a page, in the real browser or on the virtual clock."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from typing_extensions import override

from ....core.scenes import Layer
from ....stimuli.stimulus import VideoStimulus
from ....stimuli.video import Video
from ....stimuli.web.view import View
from ...screen.stage import Stage

# A turn of the wheel moves the page in this many steps of two frames each.
_WHEEL_STEPS = 4
_SHORT_RUN_LIMIT_S = 7.5
# A page that moves by itself is logged this often on the virtual clock.
_MOVING_STEP_S = 1 / 30
# Browsers round a frame's time, and some containers keep it in milliseconds.
_FRAME_SLACK_S = 0.002


class PageModel(Protocol):
    """A page without a browser. Times count from its first frame, and lengths are CSS pixels."""

    done: bool
    # What happened since the caller last emptied it, each with its details.
    events: list[tuple[str, dict[str, Any]]]

    @property
    def is_moving(self) -> bool:
        """Whether its scene is changing without any input, as it does while a video plays."""
        ...

    def step(self, time_s: float) -> list[dict[str, Any]]:
        """Move on to this time, and return the scene as site/scene.js would."""
        ...

    def wheel(self, down_px: float) -> None: ...

    def click(self, region: str, stimulus: str) -> str | None:
        """Returns the name of any control that took the click, which then is no click on an ad."""
        ...


class Over(Exception):
    """The reader has left the page, or their time is up."""


class Visit(ABC):
    """Logs a page's scenes and events, and lets the simulated reader act on it, in screen pixels."""

    def __init__(self, stage: Stage, stimulus: str, view: View, limit_s: float) -> None:
        """`stimulus` is that of the layers that name none of their own."""
        self.stage, self.stimulus, self.view = stage, stimulus, view
        # Logged with `page_shown`.
        self.details: Mapping[str, Any] = {}
        self._videos: dict[str, Video | None] = {}
        self.layers: Sequence[Layer] = ()
        self.done = False
        # Whether any of its ads has been in the window.
        self.showed_ad = False
        # The stimuli of which something has been in the window.
        self.seen: set[str] = set()
        self.limit_s = _SHORT_RUN_LIMIT_S if stage.short else limit_s
        self.start_s = stage.now()

    def run(self, simulate: Callable[[], object] | None) -> None:
        """Show the page until it is left or the time is up. `simulate` goes on until it meets Over."""
        try:
            with suppress(Over):
                self.begin()
                if simulate:
                    simulate()
                self.wait(math.inf)
        finally:
            self.end()
        if not self.done:
            self.stage.log("reading_limit")

    def load(self) -> None:
        """Get the page ready without showing it."""
        return

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def advance(self, until_s: float) -> None:
        """Let time pass, perhaps not all the way, and log what happened."""

    @abstractmethod
    def wheel(self, down_px: float) -> None: ...

    @abstractmethod
    def click(self, x_px: float, y_px: float) -> None: ...

    @abstractmethod
    def end(self) -> None:
        """Take the page off the screen. Called whatever went wrong."""

    def shown(self, time_s: float, content: Sequence[float], browser: str) -> None:
        self.start_s = time_s
        details = {"content_px": list(content), "scale": self.view.scale, "phone": self.view.phone}
        self.stage.log("page_shown", time_s, browser=browser, **details, **self.details)

    def layers_of(self, scene: list[dict[str, Any]]) -> list[Layer]:
        return [self._on_its_frame(layer) for layer in self.view.layers(self.stimulus, scene)]

    def _on_its_frame(self, layer: Layer) -> Layer:
        """A video of the catalogue gets the number and the exact time of the frame that showed."""
        if layer.region or not layer.media_time_s >= 0:
            return layer
        if layer.stimulus not in self._videos:
            found = self.stage.catalogue.find(layer.stimulus)
            self._videos[layer.stimulus] = found.video if isinstance(found, VideoStimulus) else None
        if (video := self._videos[layer.stimulus]) is None:
            return layer
        frame = int(video.frame_at(layer.media_time_s + _FRAME_SLACK_S))
        return layer._replace(frame=frame, media_time_s=float(video.frame_times_s[frame]))

    def note_ads(self, layers: Sequence[Layer]) -> None:
        in_view = [one for one in layers if min(one.shown[2:]) >= 1]
        self.seen.update(one.stimulus for one in in_view if not one.region)
        self.showed_ad = self.showed_ad or any(one.region == "ad" for one in in_view)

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
    def __init__(self, stage: Stage, stimulus: str, view: View, model: PageModel, limit_s: float) -> None:
        super().__init__(stage, stimulus, view, limit_s)
        self._model = model
        self._scenes: list[tuple[float, Sequence[Layer]]] = []
        self.content: Sequence[float] = view.viewport

    @override
    def begin(self) -> None:
        self.shown(self.stage.now(), self.content, "none")
        self.advance(self.start_s)

    @override
    def advance(self, until_s: float) -> None:
        stage, model = self.stage, self._model
        stage.wait(min(until_s, stage.now() + _MOVING_STEP_S) if model.is_moving else until_s)
        layers = self.layers_of(model.step(stage.now() - self.start_s))
        if layers != self.layers:
            self.layers = layers
            self._scenes.append((stage.now(), layers))
            self.note_ads(layers)
        while model.events:
            event, details = model.events.pop(0)
            stage.log(event, **details)
        self.done = model.done

    @override
    def wheel(self, down_px: float) -> None:
        for _ in range(_WHEEL_STEPS):
            self._model.wheel(round(down_px / self.view.scale / _WHEEL_STEPS))
            self.wait(2 * self.stage.display.frame_s)

    @override
    def click(self, x_px: float, y_px: float) -> None:
        layer = self.layer_at(x_px, y_px)
        region, stimulus = (layer.region, layer.stimulus) if layer else ("", "")
        click = {"region": region, "stimulus": stimulus, "x_px": x_px, "y_px": y_px}
        if control := self._model.click(region, stimulus):
            click["control"] = control
        self.stage.log("click", **click)
        self.wait(self.stage.display.frame_s)

    @override
    def end(self) -> None:
        self.stage.log_scenes(self._scenes)
        self.stage.present([])
