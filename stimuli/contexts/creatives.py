"""Pictures and videos that a page in the browser shows as layers of their own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...configs.blocks.context import ContextBlock
from ...configs.study import Study
from ...core.files import natural_key
from ..ids import block_prefix
from ..names import file_id
from ..still.pages import PAGE_SUFFIXES, cache_exact, find_pages, page_files
from ..stimulus import StillStimulus, Stimulus, Use, VideoStimulus
from ..video import VIDEO_SUFFIXES, open_video, video_files
from ..video.copies import browser_copy

Creative = StillStimulus | VideoStimulus


def creative_files(places: Sequence[Path]) -> list[Path]:
    """The pictures and videos in these files and folders. One that cannot be shown is refused."""
    paths: list[Path] = []
    for place in places:
        if place.is_dir():
            found = {*page_files([place]), *video_files([place])}
            paths += sorted(found, key=lambda path: natural_key(path.stem))
        elif place.suffix.lower() in VIDEO_SUFFIXES:
            paths.append(place)
        else:
            paths += page_files([place])
    return paths


def find_creatives(
    block: ContextBlock, places: Sequence[Path], use: Use, start: str = ""
) -> Iterator[Creative]:
    """Catalogue entries for these files and folders. `start` goes before each name."""
    prefix = block_prefix(block.name)
    for path in creative_files(places):
        if path.suffix.lower() in PAGE_SUFFIXES:
            for page in find_pages([path], start):
                yield StillStimulus(id=prefix + page.id, name=page.id, block=block.name, use=use, page=page)
        else:
            name = start + file_id(path)
            yield VideoStimulus(id=prefix + name, name=name, block=block.name, use=use, path=path)


def fitted_px(creative: Stimulus, box_px: Sequence[float]) -> tuple[int, int]:
    """Its size when it is as large as fits. A creative is never cropped."""
    width, height = creative.size_px
    scale = min(box_px[0] / width, box_px[1] / height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def browser_file(study: Study, creative: Stimulus, shown_px: Sequence[float], scale: float) -> Path:
    """What the browser loads to show it this many CSS pixels large. Any copy is made once."""
    size_px = round(shown_px[0] * scale), round(shown_px[1] * scale)
    if isinstance(creative, VideoStimulus):
        return browser_copy(open_video(creative.path), size_px, study.cache_folder).path
    assert isinstance(creative, StillStimulus)
    return cache_exact(creative.page, size_px, study.cache_folder)


def creative_spec(
    study: Study, files: dict[str, Path], creative: Stimulus, shown_px: Sequence[float], scale: float
) -> dict[str, Any]:
    """What site/creative.js needs. Its file is added to `files`."""
    from ..web.site_server import file_address  # which reads the catalogue

    return {
        "id": creative.id,
        "url": file_address(files, browser_file(study, creative, shown_px, scale)),
        "is_video": isinstance(creative, VideoStimulus),
        "size_px": creative.size_px,
        "shown_px": shown_px,
    }
