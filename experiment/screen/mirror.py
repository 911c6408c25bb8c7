"""The participant's screen as data, for a page that draws it too."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from PIL.Image import Image

from ...core.scenes import Layer
from ...stimuli.catalogue import Catalogue
from .display import Item, Picture


def picture_id(picture: Picture) -> int:
    return hash(picture.key) % 2**48


def described(item: Item) -> dict[str, Any]:
    if isinstance(item, Picture):
        return {"picture": picture_id(item), "rect": item.layer.rect, "clip": item.layer.clip}
    return item._asdict()


def layer_pictures(catalogue: Catalogue, layers: Sequence[Layer]) -> list[Picture]:
    """What is in view of a scene that the browser or the video player drew."""
    in_view = [one for one in layers if min(one.shown[2:]) > 0]
    return [Picture(one, _still_key(one), partial(_picture, catalogue, one)) for one in in_view]


def _still_key(layer: Layer) -> str:
    """A video keeps one picture."""
    frame = layer.frame if math.isnan(layer.media_time_s) else ""
    return f"{layer.stimulus} {layer.region} {layer.size_px} {frame}"


def _picture(catalogue: Catalogue, layer: Layer) -> Image:
    return catalogue[layer.stimulus].layer_picture(layer)
