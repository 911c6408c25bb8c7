"""Draws each stimulus once, and makes its maps and its scorecard's pictures from that."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from PIL.Image import Image

from ...core.progress import track
from .html import jpeg_url
from .map_files import file_stems, map_files, map_path
from .views import MAPS, StimulusView

_PICTURE_PX = 560
_THUMBNAIL_PX = 96
# Pillow, PDFium and FFmpeg let other threads run. More would only take memory.
_THREADS = 4


class CardPictures(NamedTuple):
    """A view's pictures, as data URLs."""

    view: StimulusView
    aspect: float
    thumbnail: str
    picture: str
    heat_map: str
    # The full-size files, by their titles.
    files: dict[str, str]


def draw_views(
    views: Sequence[StimulusView],
    on_cards: Sequence[StimulusView],
    colours: Mapping[str, str],
    simulated: bool,
) -> tuple[dict[str, bytes], dict[StimulusView, CardPictures]]:
    """The maps by their paths within the results, and the pictures of the views that are on cards."""
    stems = file_stems(views)
    maps, pictures = {}, {}

    def draw(view: StimulusView) -> None:
        stem = stems.get(view)
        picture = view.picture(None if stem else _PICTURE_PX)
        if stem:
            maps[view] = map_files(_drawn_as(view, picture), stem, simulated)
        if view in on_cards:
            pictures[view] = _card_pictures(view, picture, colours, stem)

    wanted = list(dict.fromkeys([*stems, *on_cards]))
    with ThreadPoolExecutor(_THREADS) as pool:
        list(track(pool.map(draw, wanted), "Drawing heat maps and scorecards", len(wanted)))
    return {path: content for view in stems for path, content in maps[view].items()}, pictures


def _drawn_as(view: StimulusView, picture: Image) -> StimulusView:
    return replace(view, draw=lambda _: picture)


def _card_pictures(
    view: StimulusView, picture: Image, colours: Mapping[str, str], stem: str | None
) -> CardPictures:
    picture.thumbnail((_PICTURE_PX, _PICTURE_PX), reducing_gap=1)
    small = _drawn_as(view, picture)
    return CardPictures(
        view=view,
        aspect=picture.width / picture.height,
        thumbnail=jpeg_url(small.picture(_THUMBNAIL_PX)),
        picture=jpeg_url(small.with_regions(colours=colours)),
        heat_map=jpeg_url(small.heat_map()) if view.has_gaze else "",
        files={kind.replace("-", " "): map_path(stem, kind) for kind in MAPS} if stem else {},
    )
