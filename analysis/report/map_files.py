"""Heat maps, opacity maps and scan paths at full size, as files in `figures`."""

import io
from collections import Counter
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from ...core.files import safe_name
from .views import StimulusView

_LONGEST_JPEG_PX = 65500


def file_stems(views: Sequence[StimulusView]) -> dict[StimulusView, str]:
    """For each view that has gaze. They differ also on systems that ignore case."""
    views = [view for view in views if view.has_gaze]
    names = Counter(view.name.casefold() for view in views)
    stems, taken = {}, Counter[str]()
    for view in views:
        stem = safe_name(view.name if names[view.name.casefold()] == 1 else f"{view.name}_{view.block}")
        taken[stem.casefold()] += 1
        stems[view] = stem if taken[stem.casefold()] == 1 else f"{stem}.{taken[stem.casefold()]}"
    return stems


def map_path(stem: str, kind: str) -> str:
    return f"figures/{stem}_{kind}.jpg"


def map_files(view: StimulusView, stem: str, simulated: bool) -> dict[str, bytes]:
    """By path within the results."""
    return {
        map_path(stem, kind): jpeg(marked_as_simulated(picture) if simulated else picture, 90)
        for kind, picture in view.full_size_maps()
    }


def jpeg(image: Image.Image, quality: int) -> bytes:
    if max(image.size) > _LONGEST_JPEG_PX:
        image = ImageOps.contain(image, (_LONGEST_JPEG_PX, _LONGEST_JPEG_PX))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def marked_as_simulated(image: Image.Image) -> Image.Image:
    draw = ImageDraw.Draw(image)
    size_px = max(10, min(image.size) // 36)
    text = {
        "xy": (size_px // 2, size_px // 2),
        "text": "simulated data",
        "font": ImageFont.load_default(size_px),
    }
    _, _, right, bottom = draw.textbbox(**text)
    draw.rectangle((0, 0, right + size_px // 2, bottom + size_px // 2), "#ffe3b8")
    draw.text(**text, fill="#6b2e00")
    return image
