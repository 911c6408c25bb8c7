"""The example feed study: drawn scenery as people's posts, and ads for fictional brands."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from ...configs.blocks.feed import FeedBlock
from ...configs.regions import Marking, Region, Regions, save_regions
from ...core.copies import free_path
from ...core.errors import UserError
from ...core.tables import write_table
from ..contexts.feed.posts import feed_posts
from ..web.content import Size
from .brands import BRANDS, lettering, logo, product
from .filming import Frame, ShotBackdrop, Sprite, Take, jingle, write_film
from .jobs import run_side_by_side
from .magazine.scenery import DARK_SCENES, Colours, palette, scene


class _Post(NamedTuple):
    scene: str
    hue: int
    size_px: Size
    caption: str


class _Placed(NamedTuple):
    region: str
    picture: Image.Image
    corner_px: tuple[int, int]


class _Ad(NamedTuple):
    brand: str
    scene: str
    headline: str
    # The logo's width, as a share of the picture's shorter side.
    logo_share: float


# How many the posts below have room for, at the usual places.
MOST_ADS = 4
_SQUARE = (720, 720)
_TALL = (720, 900)
_WIDE = (720, 540)
_UPRIGHT = (360, 640)
_PLAYER = (640, 360)
_VIDEO_S = 6
_PROGRAMME_S = 16
_FPS = 15
_PAN_PX_PER_FRAME = 2
_REGION_MARGIN_PX = 6
_BRANDS = {brand.name: brand for brand in BRANDS}
# By file.
_POSTS = {
    "ridge.jpg": _Post("peaks", 210, _TALL, "Up at four for this. My knees have asked for a day off."),
    "harbour.mp4": _Post("sea", 195, (480, 480), "Sound of the morning"),
    "balcony.jpg": _Post("leaves", 120, _SQUARE, "The balcony has officially become a jungle."),
    "commute.jpg": _Post("city", 265, _WIDE, "Missed the train, got the view."),
    "market.jpg": _Post("lights", 25, _SQUARE, "Night market is back until Sunday. Go hungry!"),
    "meadow.jpg": _Post("hills", 95, _WIDE, "Twelve miles, two wrong turns, one excellent pub."),
    "camp.jpg": _Post("night", 230, _TALL, "No signal for three days. Recommended."),
    "kitchen.jpg": _Post("tiles", 175, _SQUARE, "Finished the kitchen floor at last. Never again."),
    "dunes.mp4": _Post("hills", 35, (480, 360), "The long way home"),
    "holiday/1.jpg": _Post("arches", 15, _SQUARE, "A week in three pictures"),
    "holiday/2.jpg": _Post("sea", 180, _SQUARE, ""),
    "holiday/3.jpg": _Post("city", 30, _SQUARE, ""),
    "pier.jpg": _Post("sea", 330, _WIDE, "First swim of the year. It was a very short one."),
}
_SHORTS = {
    "summit.mp4": _Post("peaks", 280, _UPRIGHT, "Wait for the top"),
    "rooftops.mp4": _Post("city", 205, _UPRIGHT, "My walk to work, in six seconds"),
    "waves.mp4": _Post("sea", 170, _UPRIGHT, "Could watch this all day"),
    "stars.mp4": _Post("night", 245, _UPRIGHT, "Clearest night of the year"),
}
_ADS = {
    "quillora_a.jpg": _Ad("Quillora", "peaks", "Straight from\nthe hills", 0.26),
    "quillora_b.jpg": _Ad("Quillora", "peaks", "Straight from\nthe hills", 0.56),
    "brewhollow/1.jpg": _Ad("Brewhollow", "rays", "Mornings,\nslowly made", 0.42),
    "brewhollow/2.jpg": _Ad("Brewhollow", "hills", "Grown high,\nroasted low", 0.42),
    "brewhollow/3.jpg": _Ad("Brewhollow", "arches", "Your first cup\nis on us", 0.42),
    "zestavo.mp4": _Ad("Zestavo", "sea", "Crack open\nthe sun", 0.42),
}
_SHORT_ADS = {
    "nuvexa.mp4": _Ad("Nuvexa", "night", "Two days on\none charge", 0.5),
    "oatwick.mp4": _Ad("Oatwick", "hills", "Crunch worth\nwaking for", 0.5),
}
_PLAYER_ADS = {
    "mintaro.mp4": _Ad("Mintaro", "hills", "Fresh until\nmidnight", 0.5),
    "tempari.mp4": _Ad("Tempari", "lights", "Time,\nwell kept", 0.5),
}


def count_ads(folder: Path) -> int:
    block = FeedBlock.model_construct(name="feed", ads=[folder], posts=[])
    return len(feed_posts(block))


def add_example(folder: Path) -> dict[str, str]:
    """Put the example's ordinary posts into a new folder of a study. Returns settings that show them."""
    posts = free_path(folder / "stimuli" / "example-posts")
    jobs = [partial(_write_post, posts / name, post) for name, post in _POSTS.items()]
    run_side_by_side(jobs, "Drawing the example posts")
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
        partial(_write_post, stimuli / "posts" / name, post) for name, post in _POSTS.items()
    ]
    if source:
        shutil.copytree(source, stimuli / "ads")
    else:
        jobs += [partial(_write_post, stimuli / "shorts" / name, post) for name, post in _SHORTS.items()]
        jobs.append(partial(_write_programme, stimuli / "programme.mp4"))
        sets = (
            ("ads", _ADS, (480, 600)),
            ("short_ads", _SHORT_ADS, _UPRIGHT),
            ("player_ads", _PLAYER_ADS, _PLAYER),
        )
        for place, ads, video_px in sets:
            jobs += [partial(_write_ad, stimuli / place / name, video_px, ad) for name, ad in ads.items()]
    made = run_side_by_side(jobs, "Drawing the example posts")
    _write_captions(stimuli / "posts", _post_rows(_POSTS))
    if not source:
        _write_captions(stimuli / "shorts", _post_rows(_SHORTS))
        _write_captions(stimuli / "ads", _ad_rows(_ADS))
        _write_captions(stimuli / "short_ads", _ad_rows(_SHORT_ADS))
        save_regions(folder, Regions(stimuli=dict(filter(None, made))))


def _post_rows(posts: dict[str, _Post]) -> Iterator[dict[str, str]]:
    for name, post in posts.items():
        if post.caption:
            yield {"file": name.partition("/")[0], "account": "", "caption": post.caption}


def _ad_rows(ads: dict[str, _Ad]) -> Iterator[dict[str, str]]:
    """Both versions of an ad take the row of its name."""
    for name in dict.fromkeys(ad.brand for ad in ads.values()):
        caption = f"{_BRANDS[name].slogan}. Try our {_BRANDS[name].category} this week."
        yield {"file": name.lower(), "account": name, "caption": caption, "button": "Shop now"}


def _write_captions(folder: Path, rows: Iterator[dict[str, str]]) -> None:
    write_table(pd.DataFrame(rows), folder / "captions.csv")


def _write(
    path: Path,
    backdrop: Callable[[Size], Image.Image],
    size: Size,
    front: Sequence[_Placed] = (),
    duration_s: int = _VIDEO_S,
) -> None:
    """A picture, or a video in which the camera pans over the backdrop."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix != ".mp4":
        picture = backdrop(size)
        for one in front:
            picture.paste(one.picture, one.corner_px, one.picture)
        picture.save(path, quality=92)
        return
    count = duration_s * _FPS
    wide = ShotBackdrop(backdrop((size[0] + _PAN_PX_PER_FRAME * count, size[1])))
    sprites = [(Sprite(one.picture), one.corner_px) for one in front]

    def frame_at(number: int) -> Frame:
        frame = wide.view(_PAN_PX_PER_FRAME * number, size[0])
        for sprite, corner_px in sprites:
            frame.paste(sprite, *corner_px)
        return frame

    write_film(path, [Take(map(frame_at, range(count)), count)], _FPS, jingle(duration_s, len(path.name)))


def _write_post(path: Path, post: _Post) -> None:
    rng = np.random.default_rng(post.hue)
    _write(path, partial(scene, post.scene, colours=palette(post.hue), rng=rng), post.size_px)


def _write_programme(path: Path) -> None:
    coast = partial(scene, "sea", colours=palette(200), rng=np.random.default_rng(2))
    _write(path, coast, _PLAYER, duration_s=_PROGRAMME_S)


def _write_ad(path: Path, video_px: Size, ad: _Ad) -> tuple[str, Marking]:
    """Returns the ad's name in regions.toml, and its regions."""
    brand = _BRANDS[ad.brand]
    is_card = path.stem.isdecimal()
    still_px = _SQUARE if is_card else _TALL
    size = video_px if path.suffix == ".mp4" else still_px
    front = _ad_front(ad, size)
    colours = Colours(brand.dark, brand.accent, brand.light)
    _write(path, partial(scene, ad.scene, colours=colours, rng=np.random.default_rng(1)), size, front)
    stimulus = f"{path.parent.name}-{path.stem}" if is_card else path.stem
    return stimulus, Marking(brand=brand.name, regions=[_region(one, size) for one in front])


def _ad_front(ad: _Ad, size: Size) -> list[_Placed]:
    """The logo, the headline and the product, clear of where a short video has its own words."""
    width, height = size
    brand = _BRANDS[ad.brand]
    ink = "#ffffff" if ad.scene in DARK_SCENES else brand.dark
    large_logo = logo(brand, 120, ink)
    logo_width = ad.logo_share * min(size)
    logo_px = round(logo_width), round(logo_width * large_logo.height / large_logo.width)

    def centred(name: str, picture: Image.Image, y_fraction: float) -> _Placed:
        corner_px = (width - picture.width) // 2, round(y_fraction * height - picture.height / 2)
        return _Placed(name, picture, corner_px)

    return [
        centred("brand", large_logo.resize(logo_px, Image.Resampling.LANCZOS), 0.1),
        centred("headline", lettering(ad.headline, round(0.07 * min(size)), ink), 0.26),
        centred("product", product(brand, round(0.42 * height)), 0.59),
    ]


def _region(placed: _Placed, size: Size) -> Region:
    corner_px = np.array(placed.corner_px)
    corners_px = np.array(
        [corner_px - _REGION_MARGIN_PX, corner_px + placed.picture.size + _REGION_MARGIN_PX]
    )
    return Region(name=placed.region, points=(corners_px / size).round(3).tolist())
