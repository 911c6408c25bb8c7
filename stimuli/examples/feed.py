"""The example feed study: drawn scenery as people's posts, and ads for fictional brands."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from ...configs.blocks.feed import FeedBlock
from ...configs.regions import Marking, Region, Regions, save_regions
from ...core.copies import free_path
from ...core.errors import UserError
from ...core.progress import track
from ...core.tables import write_table
from ..contexts.feed.posts import feed_posts
from ..video.writer import write_video
from .brands import BRANDS, Brand, lettering, logo, product
from .magazine.scenery import DARK_SCENES, Colours, palette, scene
from .video import jingle

Size = tuple[int, int]

# How many the posts below have room for, at the usual places.
MOST_ADS = 4
_SQUARE, _TALL, _WIDE, _UPRIGHT = (720, 720), (720, 900), (720, 540), (360, 640)
_PLAYER = (640, 360)
_VIDEO_S, _PROGRAMME_S, _FPS = 6, 16, 15
_BRANDS = {brand.name: brand for brand in BRANDS}
# By file: the scene, its hue, its size and its caption.
_POSTS = {
    "ridge.jpg": ("peaks", 210, _TALL, "Up at four for this. My knees have asked for a day off."),
    "harbour.mp4": ("sea", 195, (480, 480), "Sound of the morning"),
    "balcony.jpg": ("leaves", 120, _SQUARE, "The balcony has officially become a jungle."),
    "commute.jpg": ("city", 265, _WIDE, "Missed the train, got the view."),
    "market.jpg": ("lights", 25, _SQUARE, "Night market is back until Sunday. Go hungry!"),
    "meadow.jpg": ("hills", 95, _WIDE, "Twelve miles, two wrong turns, one excellent pub."),
    "camp.jpg": ("night", 230, _TALL, "No signal for three days. Recommended."),
    "kitchen.jpg": ("tiles", 175, _SQUARE, "Finished the kitchen floor at last. Never again."),
    "dunes.mp4": ("hills", 35, (480, 360), "The long way home"),
    "holiday/1.jpg": ("arches", 15, _SQUARE, "A week in three pictures"),
    "holiday/2.jpg": ("sea", 180, _SQUARE, ""),
    "holiday/3.jpg": ("city", 30, _SQUARE, ""),
    "pier.jpg": ("sea", 330, _WIDE, "First swim of the year. It was a very short one."),
}
_SHORTS = {
    "summit.mp4": ("peaks", 280, _UPRIGHT, "Wait for the top"),
    "rooftops.mp4": ("city", 205, _UPRIGHT, "My walk to work, in six seconds"),
    "waves.mp4": ("sea", 170, _UPRIGHT, "Could watch this all day"),
    "stars.mp4": ("night", 245, _UPRIGHT, "Clearest night of the year"),
}
# By file: the brand, the scene, the headline, and the logo's share of the shorter side.
_ADS = {
    "quillora_a.jpg": ("Quillora", "peaks", "Straight from\nthe hills", 0.26),
    "quillora_b.jpg": ("Quillora", "peaks", "Straight from\nthe hills", 0.56),
    "brewhollow/1.jpg": ("Brewhollow", "rays", "Mornings,\nslowly made", 0.42),
    "brewhollow/2.jpg": ("Brewhollow", "hills", "Grown high,\nroasted low", 0.42),
    "brewhollow/3.jpg": ("Brewhollow", "arches", "Your first cup\nis on us", 0.42),
    "zestavo.mp4": ("Zestavo", "sea", "Crack open\nthe sun", 0.42),
}
_SHORT_ADS = {
    "nuvexa.mp4": ("Nuvexa", "night", "Two days on\none charge", 0.5),
    "oatwick.mp4": ("Oatwick", "hills", "Crunch worth\nwaking for", 0.5),
}
_PLAYER_ADS = {
    "mintaro.mp4": ("Mintaro", "hills", "Fresh until\nmidnight", 0.5),
    "tempari.mp4": ("Tempari", "lights", "Time,\nwell kept", 0.5),
}


def count_ads(folder: Path) -> int:
    block = FeedBlock.model_construct(name="feed", ads=[folder], posts=[])
    return len(feed_posts(block))


def add_example(folder: Path) -> dict[str, str]:
    """Put the example's ordinary posts into a new folder of a study. Returns settings that show them."""
    posts = free_path(folder / "stimuli" / "example-posts")
    for name in track(_POSTS, "Drawing the example posts"):
        _write_post(posts / name, *_POSTS[name])
    _write_captions(posts, _post_rows(_POSTS))
    return {"posts": posts.relative_to(folder).as_posix()}


def write_example(folder: Path, source: Path | None = None) -> None:
    """Fill `stimuli` with posts, short videos, a programme and ads. `source` has the user's own ads."""
    stimuli = folder / "stimuli"
    if source and not (source.is_dir() and count_ads(source)):
        raise UserError(
            f"{source} must be a folder of ads: pictures, videos, and a folder for each carousel."
        )
    jobs: list[Callable[[], tuple[str, Marking] | None]] = [
        partial(_write_post, stimuli / "posts" / name, *post) for name, post in _POSTS.items()
    ]
    if source:
        shutil.copytree(source, stimuli / "ads")
    else:
        jobs += [partial(_write_post, stimuli / "shorts" / name, *post) for name, post in _SHORTS.items()]
        jobs.append(partial(_write_programme, stimuli / "programme.mp4"))
        sets = (
            ("ads", _ADS, (480, 600)),
            ("short_ads", _SHORT_ADS, _UPRIGHT),
            ("player_ads", _PLAYER_ADS, _PLAYER),
        )
        for place, ads, video_px in sets:
            jobs += [partial(_write_ad, stimuli / place / name, video_px, *ad) for name, ad in ads.items()]
    # Drawing and encoding both release the interpreter's lock.
    with ThreadPoolExecutor(4) as pool:
        made = list(track(pool.map(lambda job: job(), jobs), "Drawing the example posts", len(jobs)))
    _write_captions(stimuli / "posts", _post_rows(_POSTS))
    if not source:
        _write_captions(stimuli / "shorts", _post_rows(_SHORTS))
        _write_captions(stimuli / "ads", _ad_rows(_ADS))
        _write_captions(stimuli / "short_ads", _ad_rows(_SHORT_ADS))
        save_regions(folder, Regions(stimuli=dict(filter(None, made))))


def _post_rows(posts: dict[str, tuple[str, int, Size, str]]) -> Iterator[dict[str, str]]:
    for name, (*_, caption) in posts.items():
        if caption:
            yield {"file": name.partition("/")[0], "account": "", "caption": caption}


def _ad_rows(ads: dict[str, tuple[str, str, str, float]]) -> Iterator[dict[str, str]]:
    """Both versions of an ad take the row of its name."""
    for name in dict.fromkeys(brand for brand, *_ in ads.values()):
        caption = f"{_BRANDS[name].slogan}. Try our {_BRANDS[name].category} this week."
        yield {"file": name.lower(), "account": name, "caption": caption, "button": "Shop now"}


def _write_captions(folder: Path, rows: Iterator[dict[str, str]]) -> None:
    write_table(pd.DataFrame(rows), folder / "captions.csv")


def _write(
    path: Path,
    backdrop: Callable[[Size], Image.Image],
    size: Size,
    front: Image.Image | None,
    duration_s: int = _VIDEO_S,
) -> None:
    """A picture, or a video in which the camera pans over the backdrop."""

    def whole(behind: Image.Image) -> Image.Image:
        if front:
            behind.paste(front, mask=front)
        return behind

    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix != ".mp4":
        whole(backdrop(size)).save(path, quality=92)
        return
    count = duration_s * _FPS
    wide = backdrop((size[0] + 2 * count, size[1]))
    frames = (whole(wide.crop((2 * at, 0, 2 * at + size[0], size[1]))) for at in range(count))
    write_video(path, frames, Fraction(_FPS), jingle(duration_s, len(path.name)))


def _write_post(path: Path, view: str, hue: int, size: Size, _caption: str) -> None:
    _write(path, lambda size: scene(view, size, palette(hue), np.random.default_rng(hue)), size, None)


def _write_programme(path: Path) -> None:
    def coast(size: Size) -> Image.Image:
        return scene("sea", size, palette(200), np.random.default_rng(2))

    _write(path, coast, _PLAYER, None, _PROGRAMME_S)


def _write_ad(
    path: Path, video_px: Size, name: str, view: str, headline: str, logo_share: float
) -> tuple[str, Marking]:
    """Returns the ad's name in regions.toml, and its regions."""
    brand, is_card = _BRANDS[name], path.stem.isdecimal()
    still_px = _SQUARE if is_card else _TALL
    size = video_px if path.suffix == ".mp4" else still_px
    front, regions = _ad_front(brand, headline, logo_share, size, is_dark=view in DARK_SCENES)
    colours = Colours(brand.dark, brand.accent, brand.light)
    _write(path, lambda size: scene(view, size, colours, np.random.default_rng(1)), size, front)
    stimulus = f"{path.parent.name}-{path.stem}" if is_card else path.stem
    return stimulus, Marking(brand=brand.name, regions=regions)


def _ad_front(
    brand: Brand, headline: str, logo_share: float, size: Size, is_dark: bool
) -> tuple[Image.Image, list[Region]]:
    """The logo, the headline and the product, clear of where a short video has its own words."""
    (width, height), ink = size, "#ffffff" if is_dark else brand.dark
    mark, side = logo(brand, 120, ink), min(size)
    logo_px = round(logo_share * side), round(logo_share * side * mark.height / mark.width)
    sprites = {
        "brand": (mark.resize(logo_px, Image.Resampling.LANCZOS), 0.1),
        "headline": (lettering(headline, round(0.07 * side), ink), 0.26),
        "product": (product(brand, round(0.42 * height)), 0.59),
    }
    front, regions = Image.new("RGBA", size), []
    for name, (sprite, middle) in sprites.items():
        left, top = (width - sprite.width) // 2, round(middle * height - sprite.height / 2)
        front.alpha_composite(sprite, (left, top))
        corners = np.array([(left - 6, top - 6), (left + sprite.width + 6, top + sprite.height + 6)]) / size
        regions.append(Region(name=name, points=corners.round(3).tolist()))
    return front, regions
