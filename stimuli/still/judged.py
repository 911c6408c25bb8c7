"""The pictures, names and masks that blocks of judgments show."""

from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...configs.blocks.judgments import DetectionBlock, JudgmentBlock, RatingsBlock
from ...configs.study import Study
from ...core.errors import UserError
from ..ids import block_prefix
from .pages import Page, cache_page, find_pages, load_cached

MASKS = 6
MASK_PX = 768
# Each source is shrunk to a square, and cut into this many tiles a side.
_TILE_PX = 32
_SOURCE_TILES = 8
_SOURCE_PX = _SOURCE_TILES * _TILE_PX
_MAX_SOURCES = 12
_CACHED_HEIGHT_PX = 1440


class JudgedItem(NamedTuple):
    """What is judged: a picture, or else a text. In a factorial block it has a level of each factor."""

    text: str = ""
    page: Page | None = None
    levels: tuple[str, ...] = ()


def block_things(study: Study, block: JudgmentBlock) -> dict[str, JudgedItem]:
    """A block's items by name."""
    place = study.place_of(block)
    things = {page.id: JudgedItem(page=page) for page in find_pages(block.pictures)}
    if isinstance(block, RatingsBlock) and block.factors:
        things = _combinations(place, block, things)
    elif not isinstance(block, DetectionBlock) and block.names:
        things = {name: JudgedItem(name) for name in block.names}
    least = 1 if isinstance(block, DetectionBlock) else 2
    if len(things) < least:
        raise UserError(f"{place} needs at least {least} pictures or names, and has {len(things)}.")
    return things


def _combinations(place: str, block: RatingsBlock, pictures: dict[str, JudgedItem]) -> dict[str, JudgedItem]:
    """An item for each combination of the factors' levels."""
    things = {}
    for levels in product(*block.factors.values()):
        name = "_".join(levels)
        if block.pictures and name not in pictures:
            raise UserError(f"{place} needs a picture named '{name}', such as {name}.png.")
        if name in things:
            raise UserError(f"{place} has two combinations named '{name}'. Take the _ out of its levels.")
        text = block.wording or "\n".join(levels)
        for factor, level in zip(block.factors, levels, strict=True):
            text = text.replace(f"{{{factor}}}", level)
        things[name] = JudgedItem(text, pictures[name].page if pictures else None, levels)
    return things


def picture_of(study: Study, page: Page, size_px: tuple[int, int]) -> Image.Image:
    height_px = min(page.size_px[1], _CACHED_HEIGHT_PX)
    return load_cached(cache_page(page, height_px, study.cache_folder), size_px)


def item_id(block: JudgmentBlock, item: str) -> str:
    return block_prefix(block.name) + item


def scrambled_id(block: JudgmentBlock, item: str) -> str:
    return item_id(block, f"scrambled/{item}")


def mask_id(block: JudgmentBlock, number: int) -> str:
    return item_id(block, f"mask/{number}")


def scrambled(image: Image.Image) -> Image.Image:
    """The same colours and local detail, with nothing left to recognise."""
    return _shuffled_tiles([image], _SOURCE_TILES, seed=0).resize(image.size, Image.Resampling.LANCZOS)


def mask_of(study: Study, block: JudgmentBlock, number: int) -> Image.Image:
    """A square jumble of pieces of the block's pictures."""
    pages = find_pages(block.pictures)
    stride = len(pages) // _MAX_SOURCES + 1
    sources = [_small(study.cache_folder, page) for page in pages[::stride]]
    return _shuffled_tiles(sources, MASK_PX // _TILE_PX, number)


@lru_cache(maxsize=2 * _MAX_SOURCES)
def _small(cache_folder: Path, page: Page) -> Image.Image:
    return load_cached(cache_page(page, _SOURCE_PX, cache_folder), (_SOURCE_PX, _SOURCE_PX))


def _shuffled_tiles(images: list[Image.Image], across: int, seed: int) -> Image.Image:
    """A square of tiles that are drawn from the images and turned at random."""
    rng = np.random.default_rng(seed)
    pixels = np.array([image.convert("RGB").resize((_SOURCE_PX, _SOURCE_PX)) for image in images])
    grids = pixels.reshape(-1, _SOURCE_TILES, _TILE_PX, _SOURCE_TILES, _TILE_PX, 3)
    tiles = grids.swapaxes(2, 3).reshape(-1, _TILE_PX, _TILE_PX, 3)
    count = across**2
    # A tile is used twice only if there are too few.
    picks = rng.permutation(max(count, len(tiles)))[:count] % len(tiles)
    drawn = np.array([np.rot90(tiles[pick], int(rng.integers(4))) for pick in picks])
    square = drawn.reshape(across, across, _TILE_PX, _TILE_PX, 3).swapaxes(1, 2)
    return Image.fromarray(square.reshape(across * _TILE_PX, across * _TILE_PX, 3))
