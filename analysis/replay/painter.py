"""Draws one frame of a clip: the scene, and over it regions, attention and gaze."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from numpy.typing import NDArray
from pandas import DataFrame
from PIL import Image, ImageDraw

from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.examples.brands import font
from ..aoi.pictures import attention_map, heat
from ..aoi.shapes import outline
from ..report.figures import BLUE, PALETTE, RED
from .canvas import Canvas, circle, rgba, white
from .clip import DURATION_S, TIME_S, VIEWER, XY, Clip, painted, place
from .pictures import PictureCache

# A sample older than this is no longer where someone looks.
_FRESH_S = 0.06
_TRAIL_S = 2.5
# On video an attention map shows the last moment; on anything else it builds up.
_MOMENT_S = 0.5
_BLUR_DEG = 1.0
_FACE = "DejaVuSans"
_SMALLEST_TEXT_PX = 9
# The first viewer is red, as one person alone is.
_FIRST_COLOUR = PALETTE.index(RED)


class Overlays(NamedTuple):
    gaze: bool = True
    attention: bool = False
    regions: bool = False


def paint(
    clip: Clip, pictures: PictureCache, time_s: float, width_px: int, overlays: Overlays
) -> Image.Image:
    canvas = Canvas(clip.size_px, width_px)
    paint_on(canvas, clip, pictures, time_s, overlays)
    return canvas.picture()


def paint_on(canvas: Canvas, clip: Clip, pictures: PictureCache, time_s: float, overlays: Overlays) -> None:
    layers = clip.scene_at(time_s)
    canvas.clear(pictures.background)
    for layer in layers:
        base = next(one for one in layers if one.stimulus == layer.stimulus)
        _layer(canvas, clip, pictures, layer, base)
    if not layers:
        trial = next((name for start_s, end_s, name in clip.trials if start_s <= time_s < end_s), "")
        _centred(canvas, Rect(0, 0, canvas.width, canvas.height), trial)
    if overlays.attention:
        _attention(canvas, clip, layers, time_s)
    labels = _regions(canvas, clip, layers) if overlays.regions else []
    if overlays.gaze and clip.gaze is None:
        _everyone(canvas, clip, layers, time_s)
    elif overlays.gaze:
        _one_person(canvas, clip, layers, time_s)
    for name, seen in labels:
        tag = _tag(name, _tag_px(canvas) * 5 // 6, "white", BLUE)
        # Above the region, so that it hides none of it.
        canvas.paste(tag, round(seen.x * canvas.scale), max(round(seen.y * canvas.scale) - len(tag), 0))
    if clip.simulated:
        tag = _tag("SIMULATED DATA", _tag_px(canvas), "#6b2e00", "#ffe3b8")
        canvas.paste(tag, canvas.width - tag.shape[1], 0)


def add_caption(canvas: Canvas, text: str) -> None:
    tag = _tag(text, _tag_px(canvas), "white", "#17222d")
    canvas.paste(tag, 0, canvas.height - len(tag))


def _tag_px(canvas: Canvas) -> int:
    return max(round(canvas.width / 90), _SMALLEST_TEXT_PX)


@lru_cache(maxsize=128)
def _tag(text: str, size_px: int, ink: str, paper: str) -> NDArray:
    face = font(size_px, _FACE)
    tag = Image.new("RGB", (round(face.getlength(text)) + size_px, round(1.6 * size_px)), paper)
    ImageDraw.Draw(tag).text((tag.width / 2, tag.height / 2), text, ink, face, "mm")
    return rgba(tag)


def _centred(canvas: Canvas, rect: Rect, text: str) -> None:
    """Grey words that stand in for a picture."""
    face = font(max(canvas.width // 60, _SMALLEST_TEXT_PX), _FACE)
    size_px = round(face.getlength(text)) + 2, round(2 * face.size)
    opacity = Image.new("L", size_px)
    ImageDraw.Draw(opacity).text((opacity.width / 2, opacity.height / 2), text, 255, face, "mm")
    x, y = rect.centre
    ink = rgba(Image.new("RGB", size_px, "#9aa4ad"))
    canvas.paste(ink, round(x - opacity.width / 2), round(y - opacity.height / 2), opacity)


def _box(rect: Rect, scale: float) -> tuple[int, int, int, int]:
    x, y, width, height = rect
    return round(x * scale), round(y * scale), round((x + width) * scale), round((y + height) * scale)


def _layer(canvas: Canvas, clip: Clip, pictures: PictureCache, layer: Layer, base: Layer) -> None:
    left, top, right, bottom = _box(painted(layer), canvas.scale)
    if right <= left or bottom <= top:
        return
    width = max(round(layer.rect.width * canvas.scale), 1)
    height = max(round(layer.rect.height * canvas.scale), 1)
    picture = pictures.of(layer, base, (width, height), clip.whole_pages)
    if picture is None:
        _stand_in(canvas, Rect(left, top, right - left, bottom - top), layer.region or layer.stimulus)
        return
    # Rounding can leave the picture a pixel short of its place, which must not show as a seam.
    x = max(round(layer.rect.x * canvas.scale), right - width)
    y = max(round(layer.rect.y * canvas.scale), bottom - height)
    piece = picture.pixels[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
    opacity = None if picture.is_opaque else Image.fromarray(piece[..., 3])
    canvas.paste(piece, max(left, x), max(top, y), opacity)


def _stand_in(canvas: Canvas, rect: Rect, name: str) -> None:
    left, top, right, bottom = _box(rect, 1)
    # Zooming can take it far beyond the frame, where one pixel is enough to hide its edge.
    left, top = max(left, -1), max(top, -1)
    right, bottom = min(right, canvas.width + 1), min(bottom, canvas.height + 1)
    if right > left and bottom > top:
        box = Image.new("RGB", (right - left, bottom - top), "#e9edf0")
        ImageDraw.Draw(box).rectangle((0, 0, box.width - 1, box.height - 1), outline="#68737d")
        canvas.paste(rgba(box), left, top)
    _centred(canvas, rect, name)


def _attention(canvas: Canvas, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    videos = {(one.stimulus, "") for one in layers if not one.region and np.isfinite(one.media_time_s)}
    moving = {anchor: rows for anchor, rows in clip.looks.items() if anchor[:2] in videos}
    still = {anchor: rows for anchor, rows in clip.looks.items() if anchor not in moving}
    rows = np.r_[place(moving, layers, time_s - _MOMENT_S, time_s), place(still, layers, -1, time_s)]
    if not len(rows):
        return
    x_fraction, y_fraction = (rows[:, XY] / clip.size_px).T
    looks = DataFrame({"x_fraction": x_fraction, "y_fraction": y_fraction, "duration_s": rows[:, DURATION_S]})
    sigma_px = max(_BLUR_DEG * clip.px_per_deg, clip.size_px[0] / 200)
    grid = attention_map(looks, clip.size_px, sigma_px)  # type: ignore[arg-type]
    # Coloured at a quarter of the size, which the blur hides.
    colours = heat(grid, (max(canvas.width // 4, 1), max(canvas.height // 4, 1)))
    opacity = colours.getchannel("A")
    box = opacity.getbbox()
    if box is None:
        return
    # Only that box is enlarged, since enlarging is the slow step and most of a frame has no heat.
    across = canvas.width / colours.width
    down = canvas.height / colours.height
    left, top, right, bottom = (round(edge) for edge in np.multiply(box, (across, down, across, down)))

    def enlarged(picture: Image.Image) -> Image.Image:
        return picture.resize((right - left, bottom - top), Image.Resampling.BILINEAR, box)

    canvas.paste(rgba(enlarged(colours.convert("RGB"))), left, top, enlarged(opacity))


def _regions(canvas: Canvas, clip: Clip, layers: Sequence[Layer]) -> list[tuple[str, Rect]]:
    """Outline them. Returns the name of each, and the box around what shows of it."""
    labels = []
    for layer in layers:
        shown = painted(layer)
        for name, shape in _shapes(clip, layer):
            for piece in shapely.get_parts(shape):
                points = shapely.get_coordinates(piece) * layer.rect[2:] + layer.rect[:2]
                seen = Rect(*points.min(axis=0), *np.ptp(points, axis=0)).intersect(shown)
                if seen.width and seen.height:
                    canvas.draw(Path(points), white(0.9), 4, clip=shown)
                    canvas.draw(Path(points), to_rgba(BLUE), 2, clip=shown)
                    labels.append((name, seen))
    return labels


def _shapes(clip: Clip, layer: Layer) -> list[tuple[str, shapely.Geometry]]:
    """Its regions by name, in fractions of the layer."""
    if layer.region:
        return [(layer.region, shapely.box(0, 0, 1, 1))]
    if layer.stimulus not in clip.regions.stimuli:
        return []
    drawn = clip.regions.stimuli[layer.stimulus].regions
    return [(one.name, outline(one, np.array([layer.media_time_s]))[0]) for one in drawn]


def _one_person(canvas: Canvas, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    """The latest fixations, which scroll with what they fell on, and a ring at the gaze itself."""
    assert clip.gaze is not None
    unit_px = clip.size_px[0] / 100
    trail = place(clip.fixations, layers, time_s - _TRAIL_S, time_s)
    first, stop = np.searchsorted(clip.gaze[:, 0], [time_s - _FRESH_S, time_s], side="right")
    recent_px = clip.gaze[first:stop, 1:]
    now_px = recent_px[np.isfinite(recent_px).all(axis=1)][-1:]
    points = np.r_[trail[:, XY], now_px]
    fades = 1 - 0.7 * (time_s - trail[:, TIME_S]) / _TRAIL_S
    for at, fade in enumerate(fades[: len(points) - 1]):
        canvas.draw(Path(points[at : at + 2]), white(0.8 * fade), 4.5)
        canvas.draw(Path(points[at : at + 2]), to_rgba(RED, fade), 2)
    for row, fade in zip(trail, fades, strict=True):
        radius_px = unit_px * np.clip(1.6 * np.sqrt(row[DURATION_S]), 0.6, 2)
        canvas.discs(row[None, XY], radius_px, RED, 0.7 * fade)
    for xy_px in now_px:
        ring = circle(xy_px, 1.3 * unit_px)
        canvas.draw(ring, white(1), 6, to_rgba(RED, 0.15))
        canvas.draw(ring, to_rgba(RED), 3)


def _everyone(canvas: Canvas, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    newest_first = place(clip.looks, layers, time_s - _FRESH_S, time_s)[::-1]
    viewers, latest = np.unique(newest_first[:, VIEWER].astype(int), return_index=True)
    points_px = newest_first[latest, XY]
    colours = (viewers + _FIRST_COLOUR) % len(PALETTE)
    for colour in np.unique(colours):
        canvas.discs(points_px[colours == colour], 0.008 * clip.size_px[0], PALETTE[colour], 0.85)
