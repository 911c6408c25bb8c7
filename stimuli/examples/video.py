"""Example video ads and trailers, filmed from storyboards that differ in how long gaze scatters."""

import math
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...core.errors import UserError
from ..video import find_videos
from ..video.storyboard import Storyboard, make_storyboard
from .brands import BRANDS, Brand, gradient, lettering, logo, product
from .filming import Frame, ShotBackdrop, Sprite, Take, jingle, write_film
from .jobs import run_side_by_side

_WIDTH, _HEIGHT = 960, 540
_FPS = 25
_SCORES = "audience_scores.csv"
# How far the camera moves from the first frame to the last.
_PAN_PX = 200
_BOBBING_FRAMES = 24
_TRAILERS = [("The Long Tide", "#06283d", "#47b5ff"), ("Paper Mountains", "#3d1a06", "#ffb347")]
_OFFERS = ["NEW", "2 for 1", "-20%", "Try me", "Win!", "Now on", "Bonus"]


def write_example(folder: Path, source: Path | None = None, ads: int = 12, duration_s: float = 20) -> None:
    """Fill `stimuli/ads`, `stimuli/fillers` and the table of audience scores."""
    ads_folder = folder / "stimuli" / "ads"
    fillers_folder = folder / "stimuli" / "fillers"
    ads_folder.mkdir(parents=True)
    fillers_folder.mkdir()
    if source:
        _copy_own_ads(source, ads_folder, folder / _SCORES)
        return
    rng = np.random.default_rng(0)
    shares = rng.permutation(np.linspace(0.08, 0.72, ads))
    jobs: list[Callable[[], None]] = []
    score_lines = ["video,score"]
    for seed, (brand, share) in enumerate(zip(BRANDS, shares, strict=False)):
        path = ads_folder / f"{brand.name.lower()}.mp4"
        story = make_storyboard(duration_s, share, seed)
        story.save(path)
        jobs.append(partial(_film, path, _ad(brand, story, duration_s, seed), duration_s, seed))
        # Made up, like the ads. The last one has no score, so that it gets a prediction.
        score = round(8 - 4.5 * share + rng.normal(0, 0.4), 2) if seed < ads - 1 else ""
        score_lines.append(f"{path.stem},{score}")
    for seed, (title, dark, accent) in enumerate(_TRAILERS, 100):
        path = fillers_folder / f"{title.lower().replace(' ', '-')}.mp4"
        jobs.append(partial(_film, path, _trailer(title, dark, accent, duration_s / 2), duration_s / 2, seed))
    run_side_by_side(jobs, "Filming the example ads")
    (folder / _SCORES).write_text("\n".join(score_lines) + "\n", "utf-8")


def _copy_own_ads(source: Path, ads_folder: Path, scores_path: Path) -> None:
    """With a table for their scores."""
    import pandas as pd  # slow to load, and the example does without it

    from ...core.tables import write_table

    videos = find_videos([source])
    if not videos:
        raise UserError(f"{source} holds no video.")
    for video in videos:
        shutil.copyfile(video.path, ads_folder / video.path.name)
    write_table(pd.DataFrame({"video": [video.id for video in videos], "score": np.nan}), scores_path)


def _film(path: Path, takes: Iterator[Take], duration_s: float, seed: int) -> None:
    write_film(path, takes, _FPS, jingle(duration_s, seed))


def _frame_times_s(duration_s: float) -> NDArray:
    return np.arange(round(duration_s * _FPS)) / _FPS


def _place(frame: Frame, sprite: Sprite, x: float, y: float) -> None:
    """Centre a sprite on a point given in fractions of the picture."""
    frame.paste(sprite, round(x * _WIDTH - sprite.width / 2), round(y * _HEIGHT - sprite.height / 2))


def _landscape(sky: str, horizon: str, land: str, seed: int) -> ShotBackdrop:
    """Three ranges of hills under a sky, each hiding a third of what shows through the last."""
    rng = np.random.default_rng(seed)
    size_px = _WIDTH + _PAN_PX, _HEIGHT
    # Drawn at twice the size, for smooth edges.
    hills = Image.new("L", (2 * size_px[0], 2 * size_px[1]))
    x = np.arange(0, hills.width + 20, 20)
    for depth in range(3):
        y = (0.62 + 0.11 * depth) * hills.height + 50 * np.sin(x / rng.uniform(170, 330) + rng.uniform(0, 6))
        outline = [*zip(x.tolist(), y.tolist(), strict=True), hills.size, (0, hills.height)]
        opacity = 1 - (2 / 3) ** (depth + 1)
        ImageDraw.Draw(hills).polygon(outline, fill=round(255 * opacity))
    picture = gradient(size_px, sky, horizon)
    picture.paste(land, mask=hills.reduce(2))
    return ShotBackdrop(picture)


def _pan(backdrop: ShotBackdrop, progress: float) -> Frame:
    return backdrop.view(round(_PAN_PX * progress), _WIDTH)


def _badge(brand: Brand, text: str) -> Sprite:
    image = Image.new("RGBA", (240, 240))
    ImageDraw.Draw(image).regular_polygon((120, 120, 118), 12, fill=brand.dark)
    words = lettering(text, 46, "#ffffff")
    image.alpha_composite(words, (120 - words.width // 2, 115 - words.height // 2))
    return Sprite(image.reduce(2))


def _headlines(brand: Brand) -> list[Sprite]:
    slogan = "\n".join(" ".join(half) for half in np.array_split(brand.slogan.split(), 2))
    lines = [slogan, f"The new\n{brand.category}", f"Meet\n{brand.name}"]
    return [Sprite(lettering(line, 40, brand.dark)) for line in lines]


def _ad(brand: Brand, story: Storyboard, duration_s: float, seed: int) -> Iterator[Take]:
    rng = np.random.default_rng(seed)
    hills = _landscape(brand.light, "#ffffff", brand.accent, seed)
    large_product = Sprite(product(brand, 330))
    corner_logo = Sprite(logo(brand, 34))
    headlines = _headlines(brand)
    crowd = [_badge(brand, offer) for offer in _OFFERS] + [Sprite(product(brand, 150))] * 8
    grid = np.array([(x, y) for x in np.linspace(0.11, 0.89, 5) for y in (0.19, 0.5, 0.81)])

    def following_product(backdrop: ShotBackdrop, times_s: NDArray) -> Iterator[tuple[Frame, float]]:
        """Each frame, and the middle of the room that the product leaves for text."""
        for time_s, (x, y) in zip(times_s.tolist(), story.focus_at(times_s)[0].tolist(), strict=True):
            frame = _pan(backdrop, time_s / duration_s)
            _place(frame, large_product, x, y)
            yield frame, 0.71 if x < 0.5 else 0.29

    def calm(shot: int, times_s: NDArray) -> Iterator[Frame]:
        rising = np.exp(-6 * (times_s - story.cuts_s[shot])).tolist()
        for (frame, text_x), rise in zip(following_product(hills, times_s), rising, strict=True):
            _place(frame, headlines[shot % len(headlines)], text_x, 0.4 + 0.1 * rise)
            _place(frame, corner_logo, 0.86, 0.92)
            yield frame

    def closing(times_s: NDArray) -> Iterator[Frame]:
        dark_hills = _landscape(brand.dark, brand.accent, brand.dark, seed)
        large_logo = Sprite(logo(brand, 60, "#ffffff"))
        slogan = Sprite(lettering(brand.slogan, 24, "#ffffff"))
        for frame, text_x in following_product(dark_hills, times_s):
            _place(frame, large_logo, text_x, 0.36)
            _place(frame, slogan, text_x, 0.48)
            yield frame

    all_times_s = _frame_times_s(duration_s)
    for shot, is_scattered in enumerate(story.scattered):
        times_s = all_times_s[story.shot_at(all_times_s) == shot]
        places = rng.permutation(grid).tolist()
        if is_scattered:
            frames = islice(_bobbing(hills, story.cuts_s[shot] / duration_s, crowd, places), len(times_s))
        elif shot == len(story.scattered) - 1:
            frames = closing(times_s)
        else:
            frames = calm(shot, times_s)
        yield Take(frames, len(times_s))


def _bobbing(
    backdrop: ShotBackdrop, progress: float, crowd: list[Sprite], places: list[list[float]]
) -> Iterator[Frame]:
    """One round, in which each sprite circles its place while the camera rests."""
    for number in range(_BOBBING_FRAMES):
        frame = _pan(backdrop, progress)
        angle = math.tau * number / _BOBBING_FRAMES
        for phase, (sprite, (x, y)) in enumerate(zip(crowd, places, strict=True)):
            _place(frame, sprite, x + 0.007 * math.sin(angle + phase), y + 0.012 * math.cos(angle + phase))
        yield frame


def _trailer(title: str, dark: str, accent: str, duration_s: float) -> Iterator[Take]:
    backdrop = _landscape(dark, accent, dark, len(title))
    texts = "This winter", title, "Coming soon"
    cards = [Sprite(lettering(text, 52, "#ffffff", "DejaVuSerif")) for text in texts]

    def frame_at(time_s: float) -> Frame:
        frame = _pan(backdrop, time_s / duration_s)
        _place(frame, cards[int(len(cards) * time_s / duration_s)], 0.5, 0.38)
        return frame

    times_s = _frame_times_s(duration_s).tolist()
    yield Take(map(frame_at, times_s), len(times_s))
