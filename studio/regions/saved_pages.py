"""Makes the picture of a saved web page, on which its slots for ads are drawn."""

from pathlib import Path

from ...configs.blocks.page import PageBlock
from ...configs.rig import load_rig
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...stimuli.contexts.saved.source import page_picture


def unpictured(study: Study) -> list[PageBlock]:
    return [block for block in study.blocks_of(PageBlock) if not page_picture(study, block)]


def picture_saved_pages(folder: Path) -> None:
    from ...experiment.blocks import protocol_of

    study = load_study(folder)
    for block in unpictured(study):
        try:
            protocol_of(study, block).prepare(load_rig(folder / "rig.toml"), live=False)
        except UserError:
            # That it has no slots yet is why it is wanted.
            if not page_picture(study, block):
                raise
