"""Draws items in the PsychoPy window, in pixels from the top left, and keeps recent ones ready."""

import ctypes
import math
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor
from psychopy import visual
from pyglet import gl as _gl
from pyglet.font import load as load_font

from ....configs.texts import Appearance
from ....core.screen import Rect
from ....stimuli.typesetting import SOFT_HYPHEN, drawn_lines
from ..display import Item, Picture, Shape, Text

gl: Any = _gl
_KEPT_PICTURES, _KEPT_TEXTS = 16, 200
_SMALLEST_PT = 6
# Letters shrink to this share of their size before a word is hyphenated.
_UNDIVIDED_SHARE = 0.8


class Texture:
    """RGBA pixels on the graphics card."""

    def __init__(self) -> None:
        self._name = gl.GLuint()
        self._shape: tuple[int, ...] = ()
        gl.glGenTextures(1, ctypes.byref(self._name))

    def upload(self, pixels: NDArray) -> "Texture":
        height, width, _ = pixels.shape
        source = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._name)
        if pixels.shape == self._shape:
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, width, height, *source)
            return self
        self._shape = pixels.shape
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, width, height, 0, *source)
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_LINEAR)
        for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_CLAMP_TO_EDGE)
        return self

    def bind(self) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._name)

    def delete(self) -> None:
        gl.glDeleteTextures(1, ctypes.byref(self._name))


def _corners(rect: Rect) -> list[tuple[float, float]]:
    right, bottom = rect.x + rect.width, rect.y + rect.height
    return [(rect.x, rect.y), (right, rect.y), (right, bottom), (rect.x, bottom)]


def _outline(shape: Shape, inset: float) -> list[tuple[float, float]]:
    x, y, width, height = shape.rect
    rect = Rect(x + inset, y + inset, width - 2 * inset, height - 2 * inset)
    if not shape.round:
        return _corners(rect)
    x, y = rect.centre
    angles = [math.tau * step / 48 for step in range(48)]
    return [(x + rect.width / 2 * math.cos(a), y + rect.height / 2 * math.sin(a)) for a in angles]


class Painter:
    def __init__(self, window: Any, appearance: Appearance) -> None:
        self._window = window
        self._appearance = appearance
        self._width_px, self._height_px = map(int, window.frameBufferSize)
        self._loader = ThreadPoolExecutor(1)
        self._loading: OrderedDict[Hashable, Future[NDArray]] = OrderedDict()
        self._textures: OrderedDict[Hashable, Texture] = OrderedDict()
        self._texts: OrderedDict[Text, Any] = OrderedDict()

    def preload(self, pictures: Sequence[Picture]) -> None:
        for picture in pictures:
            if picture.key in self._textures:
                self._textures.move_to_end(picture.key)
            elif picture.key not in self._loading:
                self._loading[picture.key] = self._loader.submit(_pixels, picture)
        while len(self._loading) > _KEPT_PICTURES:
            self._loading.popitem(last=False)[1].cancel()

    def upload_one(self) -> None:
        """Use an idle moment to put a loaded picture on the graphics card."""
        for key, loading in self._loading.items():
            if loading.done() and not loading.exception():
                self._keep(key, self._loading.pop(key).result())
                return

    def _keep(self, key: Hashable, pixels: NDArray) -> None:
        self._textures[key] = Texture().upload(pixels)
        if len(self._textures) > _KEPT_PICTURES:
            self._textures.popitem(last=False)[1].delete()

    def draw(self, item: Item) -> None:
        if isinstance(item, Text):
            self._text(item).draw()
        elif isinstance(item, Shape):
            self._draw_shape(item)
        else:
            if item.key not in self._textures:
                self.preload([item])
                self._keep(item.key, self._loading.pop(item.key).result())
            self._textures.move_to_end(item.key)
            self.draw_texture(self._textures[item.key], item.layer.rect, item.layer.clip)

    def _vertex(self, x_px: float, y_px: float) -> None:
        gl.glVertex2f(2 * x_px / self._width_px - 1, 1 - 2 * y_px / self._height_px)

    def draw_texture(self, texture: Texture, rect: Rect, clip: Rect | None = None) -> None:
        gl.glEnable(gl.GL_TEXTURE_2D)
        texture.bind()
        gl.glColor4f(1, 1, 1, 1)
        gl.glBegin(gl.GL_QUADS)
        for x_px, y_px in _corners(rect.intersect(clip or rect)):
            gl.glTexCoord2f((x_px - rect.x) / rect.width, (y_px - rect.y) / rect.height)
            self._vertex(x_px, y_px)
        gl.glEnd()

    def _draw_shape(self, shape: Shape) -> None:
        gl.glDisable(gl.GL_TEXTURE_2D)
        gl.glColor4ub(*ImageColor.getcolor(shape.colour, "RGBA"))  # type: ignore[misc]
        points = _outline(shape, 0)
        if shape.line_px:
            pairs = list(zip(points, _outline(shape, shape.line_px), strict=True))
            points = [point for pair in [*pairs, pairs[0]] for point in pair]
        gl.glBegin(gl.GL_TRIANGLE_STRIP if shape.line_px else gl.GL_TRIANGLE_FAN)
        for point in points:
            self._vertex(*point)
        gl.glEnd()

    def _text(self, item: Text) -> Any:
        if item not in self._texts:
            self._texts[item] = self._lay_out(item)
            if len(self._texts) > _KEPT_TEXTS:
                self._texts.popitem(last=False)
        self._texts.move_to_end(item)
        return self._texts[item]

    def _lay_out(self, item: Text) -> Any:
        x_px, y_px = map(round, item.rect.centre)
        unit = 1 / self._height_px
        lines, height_px = self._fit(item)
        return visual.TextStim(
            self._window,
            "\n".join(lines),
            font=self._appearance.font,
            color=item.colour or self._appearance.text,  # type: ignore[arg-type]
            units="height",
            pos=((x_px - self._width_px / 2) * unit, (self._height_px / 2 - y_px) * unit),
            height=height_px * unit,
            # Wide enough that the lines are not broken again.
            wrapWidth=4 * self._width_px * unit,
            autoLog=False,
        )

    def _fit(self, item: Text) -> tuple[list[str], float]:
        """The lines and the size of letters with which a text fits its box."""
        # PsychoPy asks pyglet for three quarters of the height, in whole points.
        full_pt = max(int(0.75 * item.height_px), _SMALLEST_PT)
        size_pt = full_pt
        while True:
            font = load_font(self._appearance.font, size_pt, dpi=96)
            fits = partial(_fits, font, item.rect.width)
            # Slightly smaller letters read better than a divided word.
            hyphenate = size_pt <= _UNDIVIDED_SHARE * full_pt or SOFT_HYPHEN in item.text
            lines = drawn_lines(item.text, fits, hyphenate, self._appearance.right_to_left)
            fitted = len(lines) * (font.ascent - font.descent) <= item.rect.height and all(map(fits, lines))
            if fitted or size_pt <= _SMALLEST_PT:
                return lines, (size_pt + 0.1) / 0.75
            size_pt = int(0.92 * size_pt)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)
        self._texts.clear()


def _pixels(picture: Picture) -> NDArray:
    return np.asarray(picture.load().convert("RGBA"))


def _fits(font: Any, width_px: float, line: str) -> bool:
    return sum(glyph.advance for glyph in font.get_glyphs(line)) <= width_px
