"""The things that can be on the participant's screen, and what a display must do with them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ...core.scenes import Layer
from ...core.screen import Rect

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

    from ...stimuli.video import Video
    from .live.playback import Playback


@dataclass(frozen=True)
class Picture:
    """A stimulus. It is logged in the scene, and stretched to `layer.rect` inside `layer.clip`."""

    layer: Layer
    # Equal keys mean equal pixels: a display keeps recent pictures by key.
    key: Hashable
    # Called only by a real display, and perhaps on another thread.
    load: Callable[[], "Image"] = field(compare=False)
    # False keeps the pointer hidden, where it would draw the eyes.
    pressable: bool = field(default=True, compare=False)


class Text(NamedTuple):
    """Text wrapped and centred in a box, and shrunk if it would not fit. No colour means the study's."""

    text: str
    rect: Rect
    height_px: float
    colour: str | None = None


class Shape(NamedTuple):
    """A rectangle or an ellipse, filled or, given `line_px`, outlined."""

    rect: Rect
    colour: str
    round: bool = False
    line_px: float = 0
    # False keeps the pointer hidden, where it would draw the eyes.
    pressable: bool = True


Item = Picture | Text | Shape
# The key that is reported again and again while Backspace is held down. No other key repeats.
BACKSPACE_HELD = "backspace held"


class Input(NamedTuple):
    """A key by its lower-case name ("space", "left", "return", "1"), typed text, or a click or touch."""

    kind: Literal["key", "text", "press"]
    value: str = ""
    x_px: float = float("nan")
    y_px: float = float("nan")
    time_s: float = float("nan")


class Drag(NamedTuple):
    start_px: tuple[float, float]
    end_px: tuple[float, float]
    # Whether the button has been let go.
    is_over: bool = False


class Display(Protocol):
    """The real window, or the virtual clock."""

    live: bool
    frame_s: float
    # For the console: the frame of video that is on the screen, and how each video so far has played.
    video_pixels: "NDArray | None"
    playbacks: list["Playback"]

    def now(self) -> float: ...

    def present(self, items: Sequence[Item]) -> float:
        """Show these, bottom first, from the next flip on. Returns that flip's time."""
        ...

    def preload(self, pictures: Sequence[Picture]) -> None:
        """Get pictures ready in the background."""

    def poll(self, until_s: float) -> Input | None:
        """The next input. May give up with None before `until_s`, so that the caller can look around."""

    def inject(self, entry: Input) -> None:
        """Have the simulated participant's input arrive at its `time_s`."""

    def discard_injected(self) -> None: ...

    def play(self, video: "Video", rect: Rect, duration_s: float) -> Iterator[list[tuple[float, int]]]:
        """Play with sound. Yields, in batches, the time of each flip and the frame that it showed."""
        ...

    def hide(self) -> None:
        """Give the screen to another program until the next `present`."""

    def pointer_px(self) -> tuple[float, float]: ...

    def drag(self) -> Drag | None:
        """How the pointer has been dragged since the latest press, if there was one."""

    def close(self) -> None: ...


class WindowClosed(Exception):
    """Someone closed the participant's window."""
