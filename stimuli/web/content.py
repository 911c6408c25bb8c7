"""A study's articles and creatives, and the pages that are made of them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps, ImageSequence

from ...configs.blocks.experience import Experience
from ...configs.blocks.web import Article
from ...configs.model import load_toml
from ...core.errors import UserError
from ...core.files import natural_key
from ..video import VIDEO_SUFFIXES, Video, open_video
from ..video.copies import browser_copy
from ..video.reader import still
from .experiences import WebContent

MAX_FRAMES = 300
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# What else a page of a given density is filled with: first in the text, and last to meet it closely.
_WIDE_PX = (640, 360)
_SMALL_PX = [(300, 100), (300, 50)]
# The share by which a creative's shape may differ from its ad's.
_ASPECT_TOLERANCE = 0.02

Size = tuple[int, int]


class WebPage(NamedTuple):
    """An article under one experience. The ad-free page has no creative."""

    experience: str
    article: str
    creative: str = ""
    # That of its block's content.
    prefix: str = ""

    @property
    def levels(self) -> dict[str, str]:
        return {"experience": self.experience, "article": self.article, "creative": self.creative}

    @property
    def stimulus(self) -> str:
        return self.prefix + "/".join(filter(None, self.levels.values()))

    @classmethod
    def of(cls, web: WebContent, stimulus: str) -> "WebPage":
        return cls(*stimulus.removeprefix(web.prefix).split("/")[:3], prefix=web.prefix)


def _inside(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Correct the path in study.toml.")
    paths = [path for path in folder.iterdir() if not path.name.startswith((".", "~"))]
    return sorted(paths, key=natural_key)


def article_files(web: WebContent) -> dict[str, Path]:
    return {path.stem: path for path in _inside(web.settings.articles) if path.suffix.lower() == ".toml"}


def read_article(web: WebContent, name: str) -> Article:
    return load_toml(article_files(web)[name], Article)


def creative_folders(web: WebContent) -> dict[str, Path]:
    earlier = web.earlier.creatives
    if earlier and not web.settings.creatives.is_dir():
        return earlier
    return {path.name: path for path in _inside(web.settings.creatives) if path.is_dir()} | earlier


def ad_sizes(experience: Experience) -> list[Size]:
    if experience.place == "none":
        return []
    if experience.place != "spread":
        return [experience.size_px]
    wide = [_WIDE_PX] if experience.device == "desktop" else []
    return list(dict.fromkeys([*wide, experience.size_px, *_SMALL_PX]))


@dataclass(frozen=True)
class Reel:
    """What the ads of one size show: a video, the frames of an animation, or stills."""

    motion: str
    files: tuple[Path, ...]
    # When each frame ends, in a loop. Without times, neighbouring ads take the stills in turn.
    ends_s: tuple[float, ...] = ()

    def frame_at(self, time_s: float, index: int) -> int:
        """`index` counts the ads of this size on the page."""
        if self.ends_s:
            return bisect_right(self.ends_s, time_s % self.ends_s[-1])
        return index % len(self.files)

    def frames(self) -> Iterator[Image.Image]:
        """Each picture of an animation, or each still, in order."""
        for path in self.files:
            with Image.open(path) as file:
                for frame in ImageSequence.Iterator(file):
                    yield ImageOps.exif_transpose(frame).convert("RGBA")

    def picture(self, frame: int = 0, time_s: float = 0) -> Image.Image:
        if self.motion == "video":
            return still(open_video(self.files[0]), time_s)
        return next(islice(self.frames(), frame, None))


def browser_video(web: WebContent, reel: Reel, size: Size, scale: float) -> Video:
    """What the browser plays for a video ad of this size, at the scale of its pages."""
    box_px = round(size[0] * scale), round(size[1] * scale)
    return browser_copy(open_video(reel.files[0]), box_px, web.study.cache_folder)


def _find(folder: Path, stem: str, suffixes: tuple[str, ...] = PICTURE_SUFFIXES) -> Path | None:
    names = {f"{stem}{suffix}" for suffix in suffixes}
    return next((path for path in _inside(folder) if path.name.lower() in names), None)


def picture_frames(path: Path) -> tuple[Size, tuple[float, ...]]:
    """A picture's size, and how long each of its frames lasts."""
    return _picture_frames(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=512)
def _picture_frames(path: Path, _version: int) -> tuple[Size, tuple[float, ...]]:
    try:
        with Image.open(path) as picture:
            if getattr(picture, "n_frames", 1) > MAX_FRAMES:
                raise UserError(f"{path} is over the limit of {MAX_FRAMES} frames. Use a video instead.")
            durations_ms = []
            for frame in ImageSequence.Iterator(picture):
                frame.load()  # a WebP frame tells its duration only once it is decoded
                durations_ms.append(frame.info.get("duration", 0))
            # Browsers give frames of 10 ms or less a tenth of a second.
            return picture.size, tuple(ms / 1000 if ms > 10 else 0.1 for ms in durations_ms)
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(
            f"{path} cannot be read as a picture. Export it again as PNG, JPEG or GIF."
        ) from error


def _picture(folder: Path, size: Size, ending: str, experience: Experience) -> Path:
    stem = f"{size[0]}x{size[1]}{ending}"
    path = _find(folder, stem)
    moves = ending in ("-animated", "-flashing")
    if path is None:
        raise UserError(
            f"{folder} has no {stem}.{'gif' if moves else 'png'}, which '{experience.label}' needs. "
            "Add a PNG, JPEG, GIF or WebP file of that name."
        )
    (width, height), durations_s = picture_frames(path)
    if abs(width * size[1] / (height * size[0]) - 1) > _ASPECT_TOLERANCE:
        raise UserError(
            f"{path} has {width} x {height} pixels. Make it {size[0]} x {size[1]}, or a multiple."
        )
    if moves != (len(durations_s) > 1):
        raise UserError(f"{path} must be {'an animation' if moves else 'a still picture'}, as its name says.")
    return path


def reels(experience: Experience, folder: Path) -> dict[Size, Reel]:
    """The files in an advertiser's folder that an experience shows, by the size of the ad."""
    return {size: _reel(experience, folder, size) for size in ad_sizes(experience)}


def _reel(experience: Experience, folder: Path, size: Size) -> Reel:
    motion = experience.motion
    stem = f"{size[0]}x{size[1]}"
    if motion == "video":
        path = _find(folder, "video", (".mp4", ".webm")) or _find(folder, "video", VIDEO_SUFFIXES)
        if path is None:
            raise UserError(f"{folder} has no video.mp4, which '{experience.label}' needs. Add one.")
        return Reel(motion, (path,))
    if motion != "still":
        path = _picture(folder, size, f"-{motion}", experience)
        _, durations_s = picture_frames(path)
        return Reel(motion, (path,), tuple(accumulate(durations_s)))
    ending = "-takeover" if experience.place == "takeover" else ""
    files = [_picture(folder, size, ending, experience)]
    is_crowded = experience.place == "spread" or experience.fill
    if experience.refresh_s or (is_crowded and _find(folder, f"{stem}-second")):
        files.append(_picture(folder, size, "-second", experience))
    ends_s = (experience.refresh_s, 2 * experience.refresh_s) if experience.refresh_s else ()
    return Reel(motion, tuple(files), ends_s)
