"""Draws one frame of a clip: the scene, and over it regions, attention and gaze."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray
from pandas import DataFrame
from PIL import Image, ImageDraw

from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.examples.brands import font
from ..aoi.pictures import attention_map, heat
from ..aoi.shapes import outline
from ..report.figures import BLUE, PALETTE, RED
from .clip import Clip, painted, place
from .pictures import PictureCache

# A sample older than this is no longer where someone looks.
_FRESH_S = 0.06
_TRAIL_S = 2.5
# On video an attention map shows the last moment; on anything else it builds up.
_MOMENT_S = 0.5
_BLUR_DEG = 1.0


class Overlays(NamedTuple):
    gaze: bool = True
    attention: bool = False
    regions: bool = False


class _Pen:
    """Smooth shapes over a picture, in the clip's pixels. Pillow's own have stepped edges."""

    def __init__(self, picture: Image.Image, scale: float) -> None:
        self._renderer = RendererAgg(*picture.size, 72)
        self._pixels = np.asarray(self._renderer.buffer_rgba())
        self._pixels[:] = picture.convert("RGBA")
        self._place = Affine2D().scale(scale, -scale).translate(0, picture.height)
        self._unit = picture.width / 1280

    def draw(
        self, path: Path, edge: tuple, width: float, fill: tuple | None = None, clip: Rect | None = None
    ) -> None:
        style = self._renderer.new_gc()
        style.set_foreground(edge, isRGBA=True)
        style.set_linewidth(width * self._unit)
        if clip:
            style.set_clip_rectangle(
                Bbox(np.sort(self._place.transform(Bbox.from_bounds(*clip).get_points()), 0))
            )
        self._renderer.draw_path(style, path, self._place, fill)

    def disc(self, xy_px: NDArray, radius_px: float, colour: str, opacity: float) -> None:
        self.draw(
            Path.circle(tuple(xy_px), radius_px),
            (1, 1, 1, min(2 * opacity, 1)),
            1.5,
            to_rgba(colour, opacity),
        )

    def picture(self) -> Image.Image:
        return Image.fromarray(self._pixels).convert("RGB")


def frame_size(clip: Clip, width_px: int) -> tuple[int, int]:
    """Even numbers, as video codecs need."""
    return width_px // 2 * 2, max(round(width_px * clip.size_px[1] / clip.size_px[0] / 2), 1) * 2


def paint(
    clip: Clip, pictures: PictureCache, time_s: float, width_px: int, overlays: Overlays
) -> Image.Image:
    size_px = frame_size(clip, width_px)
    layers = clip.scene_at(time_s)
    scale = size_px[0] / clip.size_px[0]
    frame = _scene(clip, pictures, layers, size_px, scale)
    if not layers:
        trial = next((name for start_s, end_s, name in clip.trials if start_s <= time_s < end_s), "")
        _centred(frame, Rect(0, 0, *size_px), trial)
    if overlays.attention:
        _attention(frame, clip, layers, time_s)
    labels, text_px = [], max(round(size_px[0] / 90), 9)
    if overlays.gaze or overlays.regions:
        pen = _Pen(frame, scale)
        labels = _regions(pen, clip, layers) if overlays.regions else []
        if overlays.gaze:
            (_everyone if clip.gaze is None else _one_person)(pen, clip, layers, time_s)
        frame = pen.picture()
    for name, (x_px, y_px) in labels:
        tag = _tag(name, text_px * 5 // 6, "white", BLUE)
        # Above the region, so that it hides none of it.
        frame.paste(tag, (round(x_px * scale), max(round(y_px * scale) - tag.height, 0)))
    if clip.simulated:
        tag = _tag("SIMULATED DATA", text_px, "#6b2e00", "#ffe3b8")
        frame.paste(tag, (frame.width - tag.width, 0))
    return frame


def add_caption(frame: Image.Image, text: str) -> None:
    tag = _tag(text, max(round(frame.width / 90), 9), "white", "#17222d")
    frame.paste(tag, (0, frame.height - tag.height))


_font = lru_cache(16)(lambda size_px: font(size_px, "DejaVuSans"))


@lru_cache(maxsize=128)
def _tag(text: str, size_px: int, ink: str, paper: str) -> Image.Image:
    tag = Image.new("RGB", (round(_font(size_px).getlength(text)) + size_px, round(1.6 * size_px)), paper)
    ImageDraw.Draw(tag).text((tag.width / 2, tag.height / 2), text, ink, _font(size_px), "mm")
    return tag


def _centred(frame: Image.Image, rect: Rect, text: str) -> None:
    ImageDraw.Draw(frame).text(rect.centre, text, "#9aa4ad", _font(max(frame.width // 60, 9)), "mm")


def _box(rect: Rect, scale: float) -> tuple[int, int, int, int]:
    x, y, width, height = rect
    return round(x * scale), round(y * scale), round((x + width) * scale), round((y + height) * scale)


def _scene(
    clip: Clip, pictures: PictureCache, layers: Sequence[Layer], size_px: tuple, scale: float
) -> Image.Image:
    frame = Image.new(
        "RGB", size_px, pictures.study.config.appearance.background if pictures.study else "#404040"
    )
    for layer in layers:
        left, top, right, bottom = _box(painted(layer), scale)
        if right <= left or bottom <= top:
            continue
        x, y = _box(layer.rect, scale)[:2]
        size = max(round(layer.rect.width * scale), 1), max(round(layer.rect.height * scale), 1)
        base = next(one for one in layers if one.stimulus == layer.stimulus)
        if (picture := pictures.of(layer, base, size, clip.whole_pages)) is None:
            ImageDraw.Draw(frame).rectangle((left, top, right - 1, bottom - 1), "#e9edf0", "#68737d")
            _centred(frame, Rect(left, top, right - left, bottom - top), layer.region or layer.stimulus)
            continue
        # Rounding can leave the picture a pixel short of its place, which must not show as a seam.
        x, y = max(x, right - size[0]), max(y, bottom - size[1])
        piece = picture.crop((max(left - x, 0), max(top - y, 0), right - x, bottom - y))
        frame.paste(piece, (max(left, x), max(top, y)), piece if piece.mode == "RGBA" else None)
    return frame


def _attention(frame: Image.Image, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    videos = {one.stimulus for one in layers if not one.region and np.isfinite(one.media_time_s)}
    moving = {anchor: rows for anchor, rows in clip.looks.items() if anchor[0] in videos and not anchor[1]}
    still = {anchor: rows for anchor, rows in clip.looks.items() if anchor not in moving}
    rows = np.r_[place(moving, layers, time_s - _MOMENT_S, time_s), place(still, layers, -1, time_s)]
    if not len(rows):
        return
    looks = DataFrame(rows[:, 2:] / (*clip.size_px, 1)).set_axis(
        ["x_fraction", "y_fraction", "duration_s"], axis=1
    )
    sigma_px = max(_BLUR_DEG * clip.px_per_deg, clip.size_px[0] / 200)
    grid = attention_map(looks, clip.size_px, sigma_px)  # type: ignore[arg-type]
    # Coloured at a quarter of the size, which the blur hides.
    small = (max(frame.width // 4, 1), max(frame.height // 4, 1))
    colours = heat(grid, small)
    opacity = colours.getchannel("A")
    if box := opacity.getbbox():  # enlarging is the slow step, and most of a frame has no heat
        across, down = frame.width / small[0], frame.height / small[1]
        left, top, right, bottom = (round(edge) for edge in np.multiply(box, (across, down) * 2))
        paint, mask = (
            one.resize((right - left, bottom - top), Image.Resampling.BILINEAR, box)
            for one in (colours.convert("RGB"), opacity)
        )
        frame.paste(paint, (left, top), mask)


def _regions(pen: _Pen, clip: Clip, layers: Sequence[Layer]) -> list[tuple[str, NDArray]]:
    """Outline them, and return where their names go."""
    labels = []
    for layer in layers:
        shapes = [(layer.region, shapely.box(0, 0, 1, 1))] if layer.region else []
        if not layer.region and layer.stimulus in clip.regions.stimuli:
            drawn = clip.regions.stimuli[layer.stimulus].regions
            shapes = [(one.name, outline(one, np.array([layer.media_time_s]))[0]) for one in drawn]
        shown = painted(layer)
        for name, shape in shapes:
            for piece in shapely.get_parts(shape):
                points = shapely.get_coordinates(piece) * layer.rect[2:] + layer.rect[:2]
                seen = Rect(*points.min(axis=0), *np.ptp(points, axis=0)).intersect(shown)
                if seen.width and seen.height:
                    pen.draw(Path(points), (1, 1, 1, 0.9), 4, clip=shown)
                    pen.draw(Path(points), to_rgba(BLUE), 2, clip=shown)
                    labels.append((name, np.array(seen[:2])))
    return labels


def _one_person(pen: _Pen, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    """The latest fixations, which scroll with what they fell on, and a ring at the gaze itself."""
    assert clip.gaze is not None
    unit_px = clip.size_px[0] / 100
    trail = place(clip.fixations, layers, time_s - _TRAIL_S, time_s)
    recent = clip.gaze[
        slice(*np.searchsorted(clip.gaze[:, 0], [time_s - _FRESH_S, time_s], side="right")), 1:
    ]
    now = recent[np.isfinite(recent).all(axis=1)][-1:]
    points, fades = np.r_[trail[:, 2:4], now], 1 - 0.7 * (time_s - trail[:, 0]) / _TRAIL_S
    for at, fade in enumerate(fades[: len(points) - 1]):
        pen.draw(Path(points[at : at + 2]), (1, 1, 1, 0.8 * fade), 4.5)
        pen.draw(Path(points[at : at + 2]), to_rgba(RED, fade), 2)
    for row, fade in zip(trail, fades, strict=True):
        pen.disc(row[2:4], unit_px * np.clip(1.6 * np.sqrt(row[4]), 0.6, 2), RED, 0.7 * fade)
    for xy_px in now:
        ring = Path.circle(tuple(xy_px), 1.3 * unit_px)
        pen.draw(ring, (1, 1, 1, 1), 6, to_rgba(RED, 0.15))
        pen.draw(ring, to_rgba(RED), 3)


def _everyone(pen: _Pen, clip: Clip, layers: Sequence[Layer], time_s: float) -> None:
    recent = place(clip.looks, layers, time_s - _FRESH_S, time_s)[::-1]
    viewers, latest = np.unique(recent[:, 1].astype(int), return_index=True)
    for viewer, row in zip(viewers, recent[latest], strict=True):
        pen.disc(row[2:4], 0.008 * clip.size_px[0], PALETTE[(viewer + 3) % len(PALETTE)], 0.85)
