"""Example video ads and trailers, filmed from storyboards that differ in how long gaze scatters."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...core.errors import UserError
from ...core.progress import track
from ..video import find_videos
from ..video.storyboard import Storyboard, make_storyboard
from ..video.writer import SOUND_HZ, write_video
from .brands import BRANDS, Brand, gradient, lettering, logo, product

_WIDTH, _HEIGHT = 960, 540
_FPS = 25
_TRAILERS = [("The Long Tide", "#06283d", "#47b5ff"), ("Paper Mountains", "#3d1a06", "#ffb347")]
_OFFERS = ["NEW", "2 for 1", "-20%", "Try me", "Win!", "Now on", "Bonus"]

Shot = Callable[[float], Image.Image]


def write_example(folder: Path, source: Path | None = None, ads: int = 12, duration_s: float = 20) -> None:
    """Fill `stimuli/ads`, `stimuli/fillers` and the table of audience scores."""
    ads_folder, fillers_folder = folder / "stimuli" / "ads", folder / "stimuli" / "fillers"
    ads_folder.mkdir(parents=True)
    fillers_folder.mkdir()
    if source:
        videos = find_videos([source])
        if not videos:
            raise UserError(f"{source} holds no video.")
        for video in videos:
            shutil.copyfile(video.path, ads_folder / video.path.name)
        _write_scores(folder, {video.id: np.nan for video in videos})
        return
    rng = np.random.default_rng(0)
    shares = rng.permutation(np.linspace(0.08, 0.72, ads))
    films, scores = [], {}
    for seed, (brand, share) in enumerate(zip(BRANDS, shares, strict=False)):
        path = ads_folder / f"{brand.name.lower()}.mp4"
        story = make_storyboard(duration_s, share, seed)
        story.save(path)
        films.append((path, _ad(brand, story, seed), duration_s, seed))
        # Made up, like the ads. The last one has no score, so that it gets a prediction.
        scores[path.stem] = round(8 - 4.5 * share + rng.normal(0, 0.4), 2) if seed < ads - 1 else np.nan
    for seed, (title, dark, accent) in enumerate(_TRAILERS, 100):
        path = fillers_folder / f"{title.lower().replace(' ', '-')}.mp4"
        films.append((path, _trailer(title, dark, accent, duration_s / 2), duration_s / 2, seed))
    # Drawing and encoding both release the interpreter's lock.
    with ThreadPoolExecutor(4) as pool:
        list(track(pool.map(lambda film: _film(*film), films), "Filming the example ads", len(films)))
    _write_scores(folder, scores)


def _write_scores(folder: Path, scores: dict[str, float]) -> None:
    import pandas as pd

    from ...core.tables import write_table

    write_table(
        pd.DataFrame({"video": list(scores), "score": list(scores.values())}), folder / "audience_scores.csv"
    )


def _place(frame: Image.Image, sprite: Image.Image, x: float, y: float) -> None:
    """Centre a sprite on a point given in fractions of the picture."""
    frame.paste(
        sprite, (round(x * _WIDTH - sprite.width / 2), round(y * _HEIGHT - sprite.height / 2)), sprite
    )


def _landscape(sky: str, horizon: str, land: str, seed: int) -> Image.Image:
    """Hills under a sky, wider than the picture so that the camera can pan."""
    rng = np.random.default_rng(seed)
    image = gradient((2 * _WIDTH + 400, 2 * _HEIGHT), sky, horizon)
    draw = ImageDraw.Draw(image, "RGBA")
    x = np.arange(0, image.width + 20, 20)
    for depth in range(3):
        y = (0.62 + 0.11 * depth) * image.height + 50 * np.sin(x / rng.uniform(170, 330) + rng.uniform(0, 6))
        draw.polygon(
            [*zip(x.tolist(), y.tolist(), strict=True), image.size, (0, image.height)], fill=land + "55"
        )
    return image.reduce(2)


def _pan(backdrop: Image.Image, progress: float) -> Image.Image:
    left = round(200 * progress)
    return backdrop.crop((left, 0, left + _WIDTH, _HEIGHT))


def _badge(brand: Brand, text: str) -> Image.Image:
    image = Image.new("RGBA", (240, 240))
    ImageDraw.Draw(image).regular_polygon((120, 120, 118), 12, fill=brand.dark)
    words = lettering(text, 46, "#ffffff")
    image.alpha_composite(words, (120 - words.width // 2, 115 - words.height // 2))
    return image.reduce(2)


def _ad(brand: Brand, story: Storyboard, seed: int) -> Shot:
    rng = np.random.default_rng(seed)
    hills, closing = (
        _landscape(brand.light, "#ffffff", brand.accent, seed),
        _landscape(brand.dark, brand.accent, brand.dark, seed),
    )
    hero, small = product(brand, 330), product(brand, 150)
    mark, closing_mark = logo(brand, 34), logo(brand, 60, "#ffffff")
    lines = [brand.slogan, f"The new\n{brand.category}", f"Meet\n{brand.name}"]
    lines[0] = "\n".join(" ".join(part) for part in np.array_split(brand.slogan.split(), 2))
    headlines, slogan = (
        [lettering(line, 40, brand.dark) for line in lines],
        lettering(brand.slogan, 24, "#ffffff"),
    )
    crowd = [*(_badge(brand, offer) for offer in _OFFERS), *[small] * 8]
    grid = np.array([(x, y) for x in np.linspace(0.11, 0.89, 5) for y in (0.19, 0.5, 0.81)])
    places = [rng.permutation(grid) for _ in story.scattered]

    def shot(time_s: float) -> Image.Image:
        index = int(story.shot_at(time_s))
        last = index == len(story.scattered) - 1
        since_s = time_s - story.cuts_s[index]
        frame = _pan(closing if last else hills, time_s / story.cuts_s[-1])
        if story.scattered[index]:
            for turn, (sprite, (x, y)) in enumerate(zip(crowd, places[index], strict=True)):
                _place(
                    frame,
                    sprite,
                    x + 0.02 * np.sin(2 * since_s + turn),
                    y + 0.03 * np.cos(1.5 * since_s + turn),
                )
            return frame
        x, y = story.focus_at(time_s)[0]
        _place(frame, hero, x, y)
        text_x = 0.71 if x < 0.5 else 0.29
        if last:
            _place(frame, closing_mark, text_x, 0.36)
            _place(frame, slogan, text_x, 0.48)
        else:
            _place(frame, headlines[index % 3], text_x, 0.4 + 0.1 * np.exp(-6 * since_s))
            _place(frame, mark, 0.86, 0.92)
        return frame

    return shot


def _trailer(title: str, dark: str, accent: str, duration_s: float) -> Shot:
    backdrop = _landscape(dark, accent, dark, len(title))
    cards = [lettering(text, 52, "#ffffff", "DejaVuSerif") for text in ("This winter", title, "Coming soon")]

    def shot(time_s: float) -> Image.Image:
        frame = _pan(backdrop, time_s / duration_s)
        _place(frame, cards[int(3 * time_s / duration_s)], 0.5, 0.38)
        return frame

    return shot


def jingle(duration_s: float, seed: int) -> NDArray:
    """Plucked notes of a pentatonic scale over a bass."""
    rng = np.random.default_rng(seed)
    note_s, root_hz = rng.uniform(0.22, 0.34), rng.uniform(220, 330)
    time_s = np.arange(round(duration_s * SOUND_HZ), dtype=np.float32) / SOUND_HZ
    tune = rng.choice([0, 2, 4, 7, 9, 12], 16)
    sound = np.zeros_like(time_s)
    for length_s, octave in ((note_s, 1.0), (4 * note_s, 0.5)):
        since_s = time_s % length_s
        pitch_hz = (
            octave * root_hz * 2 ** (tune / 12).astype(np.float32)[(time_s // length_s).astype(int) % 16]
        )
        sound += np.sin(2 * np.pi * pitch_hz * since_s) * np.exp(-5 * since_s / length_s)
    return 0.15 * sound * np.minimum(1, duration_s - time_s)


def _film(path: Path, shot: Shot, duration_s: float, seed: int) -> None:
    frames = (shot(index / _FPS) for index in range(round(duration_s * _FPS)))
    write_video(path, frames, Fraction(_FPS), jingle(duration_s, seed))
