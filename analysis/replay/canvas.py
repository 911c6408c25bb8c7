"""The pixels of one frame, on which pictures and smooth shapes are drawn in place."""

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray
from PIL import Image, ImageColor

from ...core.screen import Rect

# Red, green, blue and opacity, from 0 to 1.
Colour = tuple[float, float, float, float]
# Line widths are given in pixels of a frame that is this wide.
_USUAL_WIDTH_PX = 1280
_RIM_WIDTH = 1.5


class Canvas:
    """Shapes are placed in the clip's pixels, and pictures in the canvas's own."""

    def __init__(self, clip_px: tuple[float, float], width_px: int) -> None:
        # Even numbers, as video codecs need.
        self.width = width_px // 2 * 2
        self.height = 2 * max(round(width_px * clip_px[1] / clip_px[0] / 2), 1)
        self.scale = self.width / clip_px[0]
        # Pillow's shapes would have stepped edges.
        self._renderer = RendererAgg(self.width, self.height, 72)
        self._from_clip = Affine2D().scale(self.scale, -self.scale).translate(0, self.height)
        # Rows of RGBA.
        self.pixels = np.asarray(self._renderer.buffer_rgba())

    def clear(self, colour: str) -> None:
        levels = np.array(ImageColor.getcolor(colour, "RGBA"), np.uint8)
        # Filling with whole pixels is many times quicker than with their four levels.
        self.pixels.view(np.uint32).fill(levels.view(np.uint32)[0])

    def paste(self, pixels: NDArray, left: int, top: int, opacity: Image.Image | None = None) -> None:
        """Rows of RGBA, of which whatever lies beyond the edges is left off."""
        height, width = pixels.shape[:2]
        under = self.pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if not under.size:
            return
        if opacity is None:
            under[:] = pixels[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]]
            return
        blended = Image.fromarray(under).convert("RGB")
        blended.paste(Image.fromarray(pixels), (min(left, 0), min(top, 0)), opacity)
        under[:] = rgba(blended)

    def draw(
        self, path: Path, edge: Colour, width: float, fill: Colour | None = None, clip: Rect | None = None
    ) -> None:
        style = self._style(edge, width)
        if clip:
            corners = self._from_clip.transform(Bbox.from_bounds(*clip).get_points())
            style.set_clip_rectangle(Bbox(np.sort(corners, axis=0)))
        self._renderer.draw_path(style, path, self._from_clip, fill)

    def discs(self, centres_px: NDArray, radius_px: float, colour: str, opacity: float) -> None:
        """Many take little longer than one."""
        style = self._style(white(min(2 * opacity, 1)), _RIM_WIDTH)
        size = Affine2D().scale(radius_px * self.scale)
        fill = to_rgba(colour, opacity)
        self._renderer.draw_markers(style, Path.unit_circle(), size, Path(centres_px), self._from_clip, fill)

    def _style(self, edge: Colour, width: float) -> GraphicsContextBase:
        style = self._renderer.new_gc()
        style.set_foreground(edge, isRGBA=True)
        style.set_linewidth(width * self.width / _USUAL_WIDTH_PX)
        return style

    def picture(self) -> Image.Image:
        return Image.fromarray(self.pixels).convert("RGB")


def white(opacity: float) -> Colour:
    return 1, 1, 1, opacity


def circle(xy_px: NDArray, radius_px: float) -> Path:
    unit = Path.unit_circle()
    return Path(np.multiply(unit.vertices, radius_px) + xy_px, unit.codes)


def rgba(picture: Image.Image) -> NDArray:
    return np.asarray(picture.convert("RGBA"))
