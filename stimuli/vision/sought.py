"""The picture that is looked for, as edges that show whatever it is laid over.

An edge inside the picture is a step in lightness. One on a transparent picture's outline may be lighter or
darker than what is behind it, but is always a step away from its own ink. So each edge belongs to a colour,
and is sought in a plane that holds every pixel's distance from that colour. Lightness is distance from black.
"""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.errors import UserError
from ..still.pages import PAGE_SUFFIXES, find_pages, render_page

_LARGEST_PX = 512
_SMALLEST_PX = 12
_LUMA = np.array([[0.3, 0.5, 0.2, 0]])
_BLACK = (0, 0, 0)
# Colours that are this near, in levels of 255, are one ink. A background is flat within the smaller.
_SAME_INK = 45
_FLAT = 16
_MOST_INKS = 3
# A plane that has less than this share of the edges is not worth searching.
_LEAST_SHARE = 0.12
# With this share of its edges inside it, a picture needs no outline.
_ENOUGH_INSIDE = 0.6
_MOST_POINTS = 160
# Models are drawn at this many sizes for each doubling.
_MODELS_PER_OCTAVE = 10
MARGIN_PX = 2


class ScaledPicture(NamedTuple):
    """The picture at one size, with `MARGIN_PX` around it."""

    size_px: tuple[int, int]
    # By plane, row and column: the gradient across and down, and 0 or 1 for whether it is the picture's own.
    gradients: NDArray
    is_own: NDArray
    # Rows of x and y from the middle, the edge's normal, and its plane. Any first few are spread evenly.
    points: NDArray


def distance_from(pixels: NDArray, colour: tuple[int, ...]) -> NDArray:
    """For RGBA, in levels of 255."""
    apart = pixels if colour == _BLACK else cv2.absdiff(pixels, np.array([*colour, 0.0]))
    return cv2.transform(apart, _LUMA)


def gradients_of(plane: NDArray) -> NDArray:
    return np.stack([cv2.Sobel(plane, cv2.CV_32F, 1, 0), cv2.Sobel(plane, cv2.CV_32F, 0, 1)], axis=-1)


class Sought:
    def __init__(self, picture: Image.Image | str | Path) -> None:
        name = "The picture" if isinstance(picture, Image.Image) else str(picture)
        pixels = _read(picture)
        alpha = pixels[..., 3] / np.float32(max(pixels[..., 3].max(), 1))
        is_opaque = alpha.min() > 0.5
        if is_opaque:
            alpha = _without_flat_background(pixels)
        left, top, width, height = cv2.boundingRect((alpha > 0.1).astype(np.uint8))
        if not width:
            raise UserError(f"{name} is blank, so there is nothing to look for.")
        if max(width, height) < _SMALLEST_PX:
            raise UserError(f"{name} is too small to be looked for. Give a copy at least 48 pixels wide.")
        self.aspect = width / height
        # A length at which even a slogan's one line is high enough to have a form.
        self.legible_px = float(np.clip(16 / self.size_at(1).min(), 96, _LARGEST_PX))
        # Left, top, right and bottom of what is reported, where the edges reach from -0.5 to 0.5.
        outer = (0, 0, *alpha.shape[::-1]) if is_opaque else (left, top, left + width, top + height)
        self.extent = (np.reshape(outer, (2, 2)) - (left, top)) / (width, height) - 0.5
        content = np.s_[top : top + height, left : left + width]
        self._pixels = np.ascontiguousarray(pixels[content])
        self._alpha = alpha[content]
        self._models: dict[int, ScaledPicture] = {}
        self._choose_planes()
        normals = self.model(self.legible_px).points[:, 2:4]
        # Edges that all run one way fit anywhere along a line.
        if len(normals) < 16 or np.linalg.eigvalsh(normals.T @ normals)[0] < 0.05 * len(normals):
            raise UserError(f"{name} has too little detail to be told from other things.")

    def _choose_planes(self) -> None:
        self.colours: list[tuple[int, ...]] = [_BLACK]
        # For each colour: where its ink lies. None for lightness, which is the first plane.
        self._covers: list[NDArray | None] = [None]
        # The rim of a photograph may be no more than where it was cropped.
        if self._alpha.min() > 0.5:
            return
        inks = _inks(self._pixels, self._alpha)
        nearest = np.argmin([distance_from(self._pixels, ink) for ink in inks], axis=0)
        self.colours += inks
        self._covers += [self._alpha * (nearest == at) for at in range(len(inks))]
        model = self._render(self.legible_px)
        strength = (np.linalg.norm(model.gradients, axis=-1) * model.is_own).sum(axis=(1, 2))
        shares = strength / max(strength.sum(), 1)
        kept = np.flatnonzero(shares >= _LEAST_SHARE).tolist()
        if shares[0] > _ENOUGH_INSIDE or not kept:
            kept = [0]
        self.colours = [self.colours[at] for at in kept]
        self._covers = [self._covers[at] for at in kept]

    def model(self, long_px: float) -> ScaledPicture:
        """At nearly this length of its longer side."""
        step = round(_MODELS_PER_OCTAVE * np.log2(long_px))
        if step not in self._models:
            self._models[step] = self._render(2 ** (step / _MODELS_PER_OCTAVE))
        return self._models[step]

    def size_at(self, long_px: float) -> NDArray:
        return long_px * np.array([min(self.aspect, 1), min(1 / self.aspect, 1)])

    def _render(self, long_px: float) -> ScaledPicture:
        width, height = (max(round(side), 1) for side in self.size_at(long_px))

        def scaled(plane: NDArray) -> NDArray:
            how = cv2.INTER_AREA if width < plane.shape[1] else cv2.INTER_LINEAR
            return np.pad(cv2.resize(plane.astype(np.float32), (width, height), interpolation=how), MARGIN_PX)

        is_inside = cv2.erode(scaled(self._alpha), np.ones((3, 3))) > 0.9
        gradients, is_own = [], []
        for cover in self._covers:
            if cover is None:
                gradients.append(gradients_of(scaled(distance_from(self._pixels, _BLACK))))
                is_own.append(is_inside)
            else:
                ink = scaled(cover)
                gradients.append(gradients_of(-128 * ink))
                is_by_ink = (ink > 0.3) | (np.linalg.norm(gradients[-1], axis=-1) > 128)
                is_own.append(is_by_ink & ~is_inside)
        gradients = np.array(gradients)
        is_own = np.array(is_own, np.float32)
        return ScaledPicture((width, height), gradients, is_own, _edge_points(gradients * is_own[..., None]))


def _read(picture: Image.Image | str | Path) -> NDArray:
    """RGBA."""
    if isinstance(picture, Image.Image):
        image = picture.convert("RGBA")
        image.thumbnail((_LARGEST_PX, _LARGEST_PX))
        return np.array(image)
    if not isinstance(picture, str | PathLike):
        raise UserError(f"Give the picture as the path of its file, not as {type(picture).__name__}.")
    if not Path(picture).is_file():
        raise UserError(f"There is no picture file {picture}.")
    if Path(picture).suffix.lower() not in PAGE_SUFFIXES:
        raise UserError(f"{picture} cannot be looked for. Give the picture as a PNG, JPEG or PDF file.")
    pages = find_pages([Path(picture)])
    if len(pages) != 1:
        raise UserError(f"{picture} has {len(pages)} pages. Give a file that holds only the picture.")
    page = pages[0]
    size_px = page.size_at(page.size_px[1] * min(_LARGEST_PX / max(page.size_px), 1))
    return np.array(render_page(page, size_px, transparent=True).convert("RGBA"))


def _without_flat_background(pixels: NDArray) -> NDArray:
    """An alpha that leaves out the border's colour, as a logo filed on white is seldom shown on it."""
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])[:, :3].astype(int)
    colour = np.median(border[_commonest(border)], axis=0)
    # Mostly by lightness, as JPEG smears colour. A closely cropped word takes up half of its own border.
    if np.mean(abs(border - colour) @ _LUMA[0, :3] < _FLAT) < 0.45:
        return np.ones(pixels.shape[:2], np.float32)
    apart = abs(pixels[..., :3] - colour).max(axis=2).astype(np.float32)
    # A pixel on an edge mixes the background with the ink beside it.
    ink = np.maximum(cv2.dilate(apart, np.ones((3, 3))), 2 * _FLAT)
    return np.where(apart < _FLAT, 0, apart / ink).astype(np.float32)


def _inks(pixels: NDArray, alpha: NDArray) -> list[tuple[int, ...]]:
    """The commonest colours along the outline."""
    is_solid = alpha > 0.85
    is_rim = is_solid & (cv2.erode(np.pad(alpha, 3), np.ones((7, 7)))[3:-3, 3:-3] < 0.5)
    colours = pixels[is_rim if is_rim.any() else is_solid][:, :3].astype(int)
    colours = colours[:: len(colours) // 2000 + 1]
    inks = []
    while len(colours) and len(inks) < _MOST_INKS:
        members = _commonest(colours)
        inks.append(tuple(int(level) for level in np.median(colours[members], axis=0)))
        colours = colours[~members]
    return inks


def _commonest(colours: NDArray) -> NDArray:
    """Which of them belong to the largest group of like colours."""
    tried = colours[:: len(colours) // 200 + 1]
    is_alike = abs(tried[:, None] - colours).max(axis=2) < _SAME_INK
    return is_alike[is_alike.sum(axis=1).argmax()]


def _edge_points(gradients: NDArray) -> NDArray:
    """The `points` of a ScaledPicture."""
    strength = np.linalg.norm(gradients, axis=-1)
    plane, y, x = np.nonzero(strength > max(0.25 * np.percentile(strength, 99), 20))
    own_strength = strength[plane, y, x]
    normals = gradients[plane, y, x] / own_strength[:, None]
    # An edge is thinned to the pixels that are stronger than their neighbours across it.
    dx, dy = np.rint(normals).astype(int).T
    is_crest = own_strength >= np.maximum(strength[plane, y + dy, x + dx], strength[plane, y - dy, x - dx])
    _, height, width = strength.shape
    points = np.c_[x - (width - 1) / 2, y - (height - 1) / 2, normals, plane][is_crest]
    weights = np.sqrt(own_strength[is_crest])
    # Each next point is the furthest from those before. Edges that face apart are far apart too.
    places = points[:, :4] * (1, 1, 2, 2)
    nearest = np.full(len(points), 1e6)
    chosen = []
    for _ in range(min(_MOST_POINTS, len(points))):
        chosen.append(int(np.argmax(nearest * weights)))
        nearest = np.minimum(nearest, np.linalg.norm(places - places[chosen[-1]], axis=1))
    return points[chosen].astype(np.float32)
