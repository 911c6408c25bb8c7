"""Heat maps and scan paths over a picture of the stimulus."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

_GRID_CELLS_PER_SIGMA = 3


def attention_map(fixations: pd.DataFrame, size_px: tuple[int, int], sigma_px: float) -> NDArray:
    """Fixation time on a coarse grid over the picture, blurred, with a peak of 1."""
    from scipy.ndimage import gaussian_filter

    placed = fixations.dropna(subset=["x_fraction", "y_fraction"])
    cells = [max(2, round(side / sigma_px * _GRID_CELLS_PER_SIGMA)) for side in size_px[::-1]]
    grid = np.histogram2d(
        placed["y_fraction"], placed["x_fraction"], cells, [(0, 1), (0, 1)], weights=placed["duration_s"]
    )[0]
    grid = gaussian_filter(grid, _GRID_CELLS_PER_SIGMA, mode="constant")
    return grid / (grid.max() or 1)


def heat(grid: NDArray, size_px: tuple[int, int]) -> Image.Image:
    """An attention map in colour, transparent where nobody looked."""
    from matplotlib import colormaps

    level = np.asarray(
        Image.fromarray(grid.astype(np.float32)).resize(size_px, Image.Resampling.BICUBIC)
    ).clip(0, 1)
    overlay = colormaps["plasma"](level, bytes=True)
    overlay[..., 3] = 200 * np.clip(3 * level, 0, 1)
    return Image.fromarray(overlay)


def heat_map(image: Image.Image, fixations: pd.DataFrame, sigma_fraction: float = 0.03) -> Image.Image:
    """Where fixations fell, weighted by their duration: from purple for little time to yellow for most.

    `fixations` have `x_fraction, y_fraction, duration_s`. The blur is a fraction of the picture's width.
    """
    grid = attention_map(fixations, image.size, sigma_fraction * image.width)
    return Image.alpha_composite(image.convert("RGBA"), heat(grid, image.size)).convert("RGB")


def scan_path(image: Image.Image, fixations: pd.DataFrame) -> Image.Image:
    """One person's fixations in order, as numbered discs whose area grows with their duration."""
    canvas = image.convert("RGB").resize(
        (2 * image.width, 2 * image.height)
    )  # reduced again, for smooth edges
    draw, unit = ImageDraw.Draw(canvas, "RGBA"), canvas.width / 100
    placed = fixations.dropna(subset=["x_fraction", "y_fraction"])
    points = [tuple(p) for p in placed[["x_fraction", "y_fraction"]].to_numpy() * canvas.size]
    draw.line(points, fill="#0072b2cc", width=max(2, round(unit / 2.5)))
    numbers = ImageFont.load_default(2.6 * unit)
    for number, ((x, y), duration_s) in enumerate(zip(points, placed["duration_s"], strict=True), 1):
        radius = unit * np.clip(5 * np.sqrt(duration_s), 1.8, 7)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), "#0072b2b0", "white", 2)
        draw.text((x, y), str(number), "white", numbers, "mm")
    return canvas.reduce(2)
