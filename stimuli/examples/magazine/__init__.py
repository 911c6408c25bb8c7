"""The example magazine: 48 ads for fictional brands among articles, with distractors and warm-up pages."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import tomli
from numpy.random import Generator

from ....configs.regions import Marking, Regions, save_regions
from ....core.errors import UserError
from ....core.progress import track
from ...still.pages import find_pages, page_files
from ..brands import BRANDS, Brand
from . import editorial
from .ads import LAYOUTS, Draft
from .scenery import SCENES, palette
from .sheet import Sheets

# Draws a page, and returns what is to be marked on it.
DrawPages = Callable[[Sheets], Marking | None]
_ARTICLE_PAGES = (editorial.opening, editorial.body, editorial.closing)
_LEFT_AD_SHARE = 0.35


def write_example(folder: Path, source: Path | None = None, *, ads: int = 48) -> None:
    """Write the stimuli and regions.toml or, with `source`, copy the user's own pages in."""
    places = {name: folder / "stimuli" / name for name in ("magazine", "warm-up", "distractors")}
    for place in places.values():
        place.mkdir(parents=True)
    rng = np.random.default_rng(1)
    *articles, practice = _content("articles")
    warm_up: list[DrawPages] = [partial(page, article=practice, rng=rng) for page in _ARTICLE_PAGES]
    _write(places["warm-up"] / "practice.pdf", warm_up)
    if source:
        if not find_pages([source]):
            raise UserError(
                f"{source} holds no PDF and no images. Give the file, or the folder of pages itself."
            )
        for path in page_files([source]):
            shutil.copyfile(path, places["magazine"] / path.name)
        return
    shown = [*_ads(0, rng), *_ads(1, rng)][:ads]
    markings = _write(places["magazine"] / "daylight.pdf", _issue(shown, articles, rng))
    unseen = _write(places["distractors"] / "ads.pdf", list(_ads(2, rng))[: ads // 2])
    markings |= {f"distractor-{name}": Marking(brand=one.brand) for name, one in unseen.items()}
    save_regions(folder, Regions(stimuli=markings))


def _content(name: str, key: str = "") -> Any:
    return tomli.loads((files(__name__) / f"{name}.toml").read_text("utf-8"))[key or name]


def _write(path: Path, pages: list[DrawPages]) -> dict[str, Marking]:
    sheets, markings = Sheets(), {}
    for draw in track(pages, f"Drawing {path.name}"):
        sheets.new_page()
        if marking := draw(sheets):
            markings[f"{path.stem}-p{len(sheets)}"] = marking
    sheets.save(path)
    return markings


def _ads(rank: int, rng: Generator) -> Iterator[DrawPages]:
    """An ad for the first, second or third brand of every category."""
    known = {brand.name: (brand.dark, brand.accent, brand.light) for brand in BRANDS}
    scenes = [name for name in SCENES if name != "table"]  # soup suits few products
    categories = list(_content("ads", "categories").items())
    for index, at in enumerate(rng.permutation(len(categories))):
        category, about = categories[at]
        name = about["brands"][rank]
        colours = known.get(name) or palette(rng.uniform(0, 360))
        brand = Brand(name, category, about["product"], about["headlines"][rank], *colours)
        scene = scenes[(index + index // len(LAYOUTS) + 2 * rank) % len(scenes)]
        yield partial(_draw_ad, LAYOUTS[index % len(LAYOUTS)], brand, about["copy"], scene, rng)


def _draw_ad(
    layout: Callable[[Draft], None], brand: Brand, copy: str, scene: str, rng: Generator, sheets: Sheets
) -> Marking:
    draft = Draft(sheets, brand, copy, scene, rng)
    layout(draft)
    return Marking(ad=brand.name, brand=brand.name, headline=draft.headline, regions=draft.regions)


def _issue(ads: list[DrawPages], articles: list[editorial.ArticleText], rng: Generator) -> list[DrawPages]:
    """Each ad faces a page of the magazine's own, more often from the right."""
    entries: list[tuple[editorial.ArticleText, int]] = []
    own = [(article, page) for article in articles for page in _ARTICLE_PAGES][: len(ads)]
    pages: list[DrawPages] = [partial(editorial.cover, articles=articles, rng=rng)]
    pages += [ads[0], partial(editorial.contents, entries=entries)]
    for index, (article, page) in enumerate(own):
        own_page = partial(page, article=article, rng=rng)
        spread = [own_page, *ads[index + 1 : index + 2]]
        if len(spread) == 2 and rng.random() < _LEFT_AD_SHARE:
            spread.reverse()
        pages += spread
        if page is editorial.opening:
            entries.append((article, pages.index(own_page) + 1))
    return pages
