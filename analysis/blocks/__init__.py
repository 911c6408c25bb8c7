"""How each kind of block is analysed."""

from typing import Any

from typing_extensions import assert_never

from ...configs.blocks import Block
from ...configs.blocks.baseline import BaselineBlock
from ...configs.blocks.context import ContextBlock
from ...configs.blocks.feed import FeedBlock
from ...configs.blocks.judgments import DetectionBlock, PairsBlock, RatingsBlock
from ...configs.blocks.magazine import MagazineBlock
from ...configs.blocks.questions import QuestionsBlock
from ...configs.blocks.stills import StillsBlock
from ...configs.blocks.video import VideoBlock
from ...configs.blocks.web import WebBlock
from ...configs.study import Study
from .protocol import BlockAnalysis, PlainAnalysis


def analysis_of(study: Study, block: Block) -> BlockAnalysis[Block, Any]:
    """Each is imported when a study has it, since some take long to load."""
    match block:
        case QuestionsBlock() | BaselineBlock():
            return PlainAnalysis(study, block)
        case StillsBlock():
            from .stills import StillsAnalysis

            return StillsAnalysis(study, block)
        case VideoBlock():
            from .video import VideoAnalysis

            return VideoAnalysis(study, block)
        case MagazineBlock():
            from .magazine import MagazineAnalysis

            return MagazineAnalysis(study, block)
        case WebBlock():
            from .web import WebAnalysis

            return WebAnalysis(study, block)
        case FeedBlock():
            from .contexts.feed import FeedAnalysis

            return FeedAnalysis(study, block)
        case ContextBlock():
            from .contexts import ContextAnalysis

            return ContextAnalysis(study, block)
        case PairsBlock() | RatingsBlock() | DetectionBlock():
            from .judgments import JudgmentsAnalysis

            return JudgmentsAnalysis(study, block)
        case _:
            assert_never(block)
