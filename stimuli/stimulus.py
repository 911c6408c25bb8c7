"""One entry of a study's catalogue: something that a scene can show."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL.Image import Image, new
from typing_extensions import override

from ..core.files import file_hash
from ..core.scenes import Layer
from .still.pages import Page, render_page
from .video import Video, open_video
from .video.reader import still

_TALLEST_PX = 2000

# A `page` is an ad only if it is marked as one. Results pass over an `extra`, such as a filler or a mask.
Use = Literal["ad", "page", "distractor", "extra"]


@dataclass(frozen=True, kw_only=True)
class Stimulus(ABC):
    # What scenes call it.
    id: str
    # What people call it: its file's name, which two blocks may each have one of.
    name: str
    block: str
    use: Use = "ad"
    # What results call it: its name or, for the pages of one ad, the name that they are marked with.
    label: str = ""
    # The ad that it shows, if any, and which version of it.
    ad: str = ""
    version: str = ""
    # Among the files of its version, from 0.
    place_in_version: int = 0
    brand: str = ""
    # The name of the carousel that it is a card of.
    carousel: str = ""

    @property
    def source(self) -> tuple[Path, int | None] | None:
        """Its file, and its page in that file. None for what is put together from several."""
        return None

    @property
    def content_hash(self) -> str:
        return file_hash(self.source[0]) if self.source else ""

    @property
    def size_px(self) -> tuple[float, float]:
        return self.picture().size

    @abstractmethod
    def picture(self, time_s: float = 0) -> Image:
        """All of it; of a video, the frame at this time."""

    def layer_picture(self, layer: Layer) -> Image:
        """What one layer of a scene showed, to be stretched over its rectangle."""
        if layer.region:  # it only marks a place, such as a post's caption, which a layer beneath it draws
            return new("RGBA", (1, 1))
        return self.picture(layer.media_time_s if layer.media_time_s > 0 else 0)


@dataclass(frozen=True, kw_only=True)
class StillStimulus(Stimulus):
    page: Page

    @property
    @override
    def source(self) -> tuple[Path, int | None]:
        return self.page.path, self.page.index

    @property
    @override
    def size_px(self) -> tuple[float, float]:
        return self.page.size_px

    @override
    def picture(self, time_s: float = 0) -> Image:
        return render_page(self.page, self.page.size_at(min(self.page.size_px[1], _TALLEST_PX)))


@dataclass(frozen=True, kw_only=True)
class VideoStimulus(Stimulus):
    path: Path

    @property
    def video(self) -> Video:
        # What was shown must stay open to analysis. `check` and `run` refuse a file that is cut off.
        return open_video(self.path, cut_ok=True)

    @property
    @override
    def source(self) -> tuple[Path, None]:
        return self.path, None

    @property
    @override
    def size_px(self) -> tuple[float, float]:
        return self.video.size_px

    @override
    def picture(self, time_s: float = 0) -> Image:
        return still(self.video, time_s)


@dataclass(frozen=True, kw_only=True)
class DrawnStimulus(Stimulus):
    """Made from other stimuli when it is needed, as a mask is."""

    draw: Callable[[], Image]

    @override
    def picture(self, time_s: float = 0) -> Image:
        return self.draw()
