"""The pictures and sound of a study's stimuli, kept at hand while they are replayed."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ...configs.study import Study
from ...core.errors import UserError
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import VideoStimulus
from ...stimuli.video import Video, open_video, read_sound
from ...stimuli.video.reader import FrameReader
from ...stimuli.video.writer import SOUND_HZ
from ...stimuli.web.content import Size
from ...stimuli.web.pictures import PagePictures
from ...stimuli.web.stimulus import WebStimulus
from .canvas import rgba
from .clip import Clip, SoundSpan
from .web import layout_of

# The sound of a whole session would fill the memory.
_LONGEST_SOUND_S = 900
# A feed has several videos on the screen at once.
_MOST_READERS = 4
_PLAIN_BACKGROUND = "#404040"


class LayerPicture(NamedTuple):
    # Rows of RGBA.
    pixels: NDArray
    is_opaque: bool = True


class PictureCache:
    """Without a study there are none. Not for two threads at once."""

    def __init__(self, study: Study | None) -> None:
        self.study = study
        self.background = study.config.appearance.background if study else _PLAIN_BACKGROUND
        # Why a stimulus has no picture.
        self.missing: dict[str, str] = {}
        # By video, the one used last at the end.
        self._readers: dict[Path, FrameReader] = {}
        self._source: Callable[..., Image.Image] = lru_cache(24)(self._load)
        self._sized: Callable[..., LayerPicture] = lru_cache(48)(self._resize)
        self._page: Callable[..., PagePictures] = lru_cache(8)(self._web_page)

    def of(self, layer: Layer, base: Layer, size_px: Size, whole: bool) -> LayerPicture | None:
        """A layer's picture at a size. `base` is the lowest layer of its stimulus."""
        if self.study is None or layer.stimulus in self.missing:
            return None
        try:
            if np.isfinite(layer.media_time_s):
                return LayerPicture(self._video_frame(layer, base, size_px))
            # Without its place, so that one picture serves wherever it scrolls.
            still = layer._replace(
                rect=Rect(0, 0, 0, 0), clip=None, frame=np.nan_to_num(layer.frame), media_time_s=0
            )
            return self._sized(still, base.size_px, whole, size_px)
        except (UserError, OSError) as error:
            self.missing[layer.stimulus] = str(error)
        except (KeyError, StopIteration):
            self.missing[layer.stimulus] = "Its ads have been changed since it was read."
        return None

    @cached_property
    def _catalogue(self) -> Catalogue:
        assert self.study
        return Catalogue(self.study)

    def _video(self, stimulus: str) -> Video | None:
        found = self._catalogue.find(stimulus)
        return found.video if isinstance(found, VideoStimulus) else None

    def _video_frame(self, layer: Layer, base: Layer, size_px: Size) -> NDArray:
        assert self.study
        if layer.region:  # an ad on a web page
            width_px, height_px = map(round, layer.size_px)
            reel = self._page(layer.stimulus, base.size_px).reels[width_px, height_px]
            video = open_video(reel.files[0])
            picture = self._reader(video).picture(layer.media_time_s, video.size_px)
            return rgba(ImageOps.pad(picture, size_px))
        video = self._video(layer.stimulus)
        if video is None:
            raise UserError(f"It is not one of the videos in {self.study.folder / 'study.toml'}.")
        return self._reader(video).pixels(layer.media_time_s, size_px)

    def _reader(self, video: Video) -> FrameReader:
        reader = self._readers.pop(video.path, None) or FrameReader(video, threaded=True)
        self._readers[video.path] = reader
        if len(self._readers) > _MOST_READERS:
            longest_unused = next(iter(self._readers))
            self._readers.pop(longest_unused).close()
        return reader

    def _web_page(self, stimulus: str, size_px: tuple[float, float]) -> PagePictures:
        page = self._catalogue[stimulus]
        assert self.study and isinstance(page, WebStimulus)
        layout = layout_of(page, size_px)
        if layout is None and not page.is_screenshot:
            raise UserError(
                f"{self.study.cache_folder} has no picture of it at the width at which it was read. "
                "`adgaze check` stores one, with that session's screen in rig.toml."
            )
        return PagePictures(page.web, page.page, layout)

    def _load(self, layer: Layer, base_px: tuple[float, float], whole: bool) -> Image.Image:
        stimulus = self._catalogue[layer.stimulus]
        if isinstance(stimulus, VideoStimulus) and not layer.region:  # one frame, as beside a question
            return stimulus.picture(stimulus.video.frame_times_s.take(int(layer.frame), mode="clip"))
        if not isinstance(stimulus, WebStimulus):
            return stimulus.layer_picture(layer)
        page = self._page(layer.stimulus, base_px)
        if stimulus.is_screenshot:
            return page.screenshot()
        return page.whole() if whole else page.layer(layer)

    def _resize(self, layer: Layer, base_px: tuple[float, float], whole: bool, size_px: Size) -> LayerPicture:
        picture = self._source(layer, base_px, whole).resize(
            size_px, Image.Resampling.LANCZOS, reducing_gap=2
        )
        pixels = rgba(picture)
        return LayerPicture(pixels, is_opaque=bool(pixels[..., 3].min() == 255))

    def sounds(self, clip: Clip) -> list[tuple[SoundSpan, Video]]:
        if not self.study or clip.duration_s > _LONGEST_SOUND_S:
            return []
        try:
            videos = [(one, self._video(one.stimulus)) for one in clip.sounds]
        except (UserError, OSError):  # reported with the pictures
            return []
        return [(one, video) for one, video in videos if video and video.has_sound]

    def sound(self, clip: Clip) -> NDArray | None:
        """The clip's videos, in mono."""
        if not (videos := self.sounds(clip)):
            return None
        sound = np.zeros(round(clip.duration_s * SOUND_HZ), np.float32)
        read = lru_cache(_MOST_READERS)(lambda video: read_sound(video, SOUND_HZ).mean(axis=1))
        for one, video in videos:
            from_s = max(one.from_s, -one.start_s)
            to_s = min(one.to_s, clip.duration_s - one.start_s)
            own = read(video)[round(from_s * SOUND_HZ) : round(max(to_s, 0) * SOUND_HZ)]
            span = sound[round((one.start_s + from_s) * SOUND_HZ) :][: len(own)]
            span[:] = own[: len(span)]
        return sound

    def close(self) -> None:
        """It can still be used, and then opens its videos again."""
        while self._readers:
            self._readers.popitem()[1].close()
