"""Keeps the ids of stimuli apart where two blocks have different files of one name."""

from pathlib import Path

from ..configs.blocks import Block
from ..configs.blocks.context import ContextBlock
from ..configs.blocks.judgments import JudgmentBlock
from ..configs.blocks.magazine import MagazineBlock
from ..configs.blocks.stills import StillsBlock
from ..configs.blocks.video import VideoBlock
from ..configs.blocks.web import WebBlock
from ..configs.study import Study
from .names import file_id
from .still.pages import find_pages
from .video import video_files

WARM_UP = "warm-up-"
DISTRACTOR = "distractor-"
STAND_IN = "stand-in-"
# Who keeps the plain name. By kind first, so that adding stills to a running study renames no video or page.
_PRECEDENCE = (VideoBlock, MagazineBlock, StillsBlock)


def block_prefix(name: str) -> str:
    """What sets the trials or stimuli of a block apart from those of every other."""
    return f"block/{name}/"


def id_prefix(study: Study, block: Block) -> str:
    """What stands before the names of a block's stimuli in scenes. Mostly it is nothing."""
    if isinstance(block, JudgmentBlock | ContextBlock):
        return block_prefix(block.name)
    if isinstance(block, WebBlock):
        return "" if block.name == study.blocks_of(WebBlock)[0].name else block_prefix(block.name)
    taken: dict[str, Path] = {}
    for other in (one for kind in _PRECEDENCE for one in study.blocks_of(kind)):
        is_asked_about = other.name == block.name
        if is_asked_about and not taken:
            break  # the first block clashes with nothing, so its files need not be listed
        files = _files_by_name(other)
        clashes = any(taken.get(name, path) != path for name, path in files.items())
        if is_asked_about:
            return block_prefix(block.name) if clashes else ""
        if not clashes:
            taken |= files
    return ""


def _files_by_name(block: VideoBlock | MagazineBlock | StillsBlock) -> dict[str, Path]:
    if isinstance(block, VideoBlock):
        return {file_id(path): path for path in video_files([*block.ads, *block.fillers])}
    pages = find_pages(block.distractors, DISTRACTOR)
    if isinstance(block, StillsBlock):
        pages += find_pages(block.pictures)
    else:
        pages += find_pages(block.pages) + find_pages(block.warm_up, WARM_UP)
        pages += find_pages(block.stand_ins, STAND_IN)
    return {page.id: page.path for page in pages}
