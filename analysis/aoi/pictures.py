"""Heat maps, opacity maps, scan paths and regions over a picture of the stimulus."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ...configs.regions import Region
from .shapes import outline

_FIXATION_COLUMNS = ("x_fraction", "y_fraction", "duration_s")
_GRID_CELLS_PER_SIGMA = 3
# Lines on a smaller picture are drawn at twice its size and reduced, for smooth edges.
_SMOOTH_PIXELS = 1_000_000


def attention_map(fixations: pd.DataFrame, size_px: tuple[int, int], sigma_px: float) -> NDArray:
    """Fixation time on a coarse grid over the picture, blurred, with a peak of 1."""
    x_fraction, y_fraction, duration_s = _placed(fixations).T
    cells = [max(2, round(side / sigma_px * _GRID_CELLS_PER_SIGMA)) for side in size_px[::-1]]
    grid = np.histogram2d(y_fraction, x_fraction, cells, [(0, 1), (0, 1)], weights=duration_s)[0]
    grid = cv2.GaussianBlur(grid, (0, 0), _GRID_CELLS_PER_SIGMA, borderType=cv2.BORDER_CONSTANT)
    return grid / (grid.max() or 1)


def _placed(fixations: pd.DataFrame) -> NDArray:
    """Rows of x, y and duration, of the fixations that have a place."""
    rows = np.column_stack([fixations[name].to_numpy(float) for name in _FIXATION_COLUMNS])
    return rows[np.isfinite(rows[:, :2]).all(axis=1)]


def _levels(grid: NDArray, size_px: tuple[int, int]) -> Image.Image:
    levels = (255 * grid).round().astype(np.uint8)
    return Image.fromarray(cv2.resize(levels, size_px, interpolation=cv2.INTER_CUBIC))


@cache
def _heat_palette() -> bytes:
    from matplotlib import colormaps

    level = np.linspace(0, 1, 256)
    colours = colormaps["plasma"](level, bytes=True)
    colours[:, 3] = 200 * np.clip(3 * level, 0, 1)
    return colours.tobytes()


def heat(grid: NDArray, size_px: tuple[int, int]) -> Image.Image:
    """An attention map in colour, transparent where nobody looked."""
    levels = _levels(grid, size_px)
    levels.putpalette(_heat_palette(), "RGBA")
    return levels.convert("RGBA")


def heat_map(image: Image.Image, fixations: pd.DataFrame, sigma_fraction: float = 0.03) -> Image.Image:
    """Where fixations fell, weighted by their duration: from purple for little time to yellow for most.

    `fixations` have `x_fraction, y_fraction, duration_s`. The blur is a fraction of the picture's width.
    """
    overlay = heat(attention_map(fixations, image.size, sigma_fraction * image.width), image.size)
    canvas = image.convert("RGB")
    canvas.paste(overlay, mask=overlay)
    return canvas


def opacity_map(image: Image.Image, fixations: pd.DataFrame, sigma_fraction: float = 0.03) -> Image.Image:
    """The picture as it was seen: dark where nobody looked, and clear from half of the peak's time."""
    grid = attention_map(fixations, image.size, sigma_fraction * image.width)
    darkness = 0.9 * (1 - np.sqrt(np.clip(2 * grid, 0, 1)))
    canvas = image.convert("RGB")
    canvas.paste("black", mask=_levels(darkness, image.size))
    return canvas


def _enlarged(image: Image.Image) -> tuple[Image.Image, int]:
    canvas = image.convert("RGB")
    if image.width * image.height >= _SMOOTH_PIXELS:
        return canvas, 1
    return canvas.resize((2 * image.width, 2 * image.height), Image.Resampling.NEAREST), 2


def _reduced(canvas: Image.Image, factor: int) -> Image.Image:
    return canvas if factor == 1 else canvas.reduce(factor)


def scan_path(image: Image.Image, fixations: pd.DataFrame) -> Image.Image:
    """One person's fixations in order, as numbered discs whose area grows with their duration."""
    canvas, factor = _enlarged(image)
    draw = ImageDraw.Draw(canvas, "RGBA")
    unit = min(canvas.size) / 100
    placed = _placed(fixations)
    points = [tuple(point) for point in placed[:, :2] * canvas.size]
    draw.line(points, fill="#0072b2cc", width=max(2, round(unit / 2.5)))
    numbers = ImageFont.load_default(max(1, 2.6 * unit))
    for number, ((x, y), duration_s) in enumerate(zip(points, placed[:, 2], strict=True), 1):
        radius = unit * np.clip(5 * np.sqrt(duration_s), 1.8, 7)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), "#0072b2b0", "white", 2)
        draw.text((x, y), str(number), "white", numbers, "mm")
    return _reduced(canvas, factor)


def with_outlines(
    image: Image.Image, regions: Sequence[Region], colours: dict[str, str], time_s: float = 0
) -> Image.Image:
    """Each region that shows at this time, outlined in the colour of its name."""
    canvas, factor = _enlarged(image)
    draw = ImageDraw.Draw(canvas)
    line_px = max(2, round(max(canvas.size) / 160))
    for region in regions:
        for piece in shapely.get_parts(outline(region, np.array([time_s]))):
            points = [tuple(point) for point in shapely.get_coordinates(piece) * canvas.size]
            # The white edge keeps it visible on a picture of its own colour.
            draw.line(points, "white", 2 * line_px, "curve")
            draw.line(points, colours[region.name], line_px, "curve")
    return _reduced(canvas, factor)
