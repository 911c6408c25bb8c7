"""How each kind of block is run."""

from typing_extensions import assert_never

from ...configs.blocks import Block
from ...configs.blocks.baseline import BaselineBlock
from ...configs.blocks.feed import FeedBlock
from ...configs.blocks.judgments import DetectionBlock, PairsBlock, RatingsBlock
from ...configs.blocks.magazine import MagazineBlock
from ...configs.blocks.page import PageBlock
from ...configs.blocks.player import PlayerBlock
from ...configs.blocks.questions import QuestionsBlock
from ...configs.blocks.stills import StillsBlock
from ...configs.blocks.video import VideoBlock
from ...configs.blocks.web import WebBlock
from ...configs.study import Study
from .protocol import BlockProtocol


def protocols(study: Study) -> list[BlockProtocol[Block]]:
    return [protocol_of(study, block) for block in study.blocks]


def protocol_of(study: Study, block: Block) -> BlockProtocol[Block]:
    """Each is imported when a study has it, since some take long to load."""
    match block:
        case QuestionsBlock():
            from .questions import QuestionsProtocol

            return QuestionsProtocol(study, block)
        case BaselineBlock():
            from .baseline import BaselineProtocol

            return BaselineProtocol(study, block)
        case StillsBlock():
            from .stills import StillsProtocol

            return StillsProtocol(study, block)
        case VideoBlock():
            from .video import VideoProtocol

            return VideoProtocol(study, block)
        case MagazineBlock():
            from .magazine import MagazineProtocol

            return MagazineProtocol(study, block)
        case WebBlock():
            from .web import WebProtocol

            return WebProtocol(study, block)
        case PlayerBlock():
            from .contexts.player import PlayerProtocol

            return PlayerProtocol(study, block)
        case PageBlock():
            from .contexts.page import PageProtocol

            return PageProtocol(study, block)
        case FeedBlock():
            from .contexts.feed import FeedProtocol

            return FeedProtocol(study, block)
        case PairsBlock() | RatingsBlock() | DetectionBlock():
            from .judgments import JudgmentsProtocol

            return JudgmentsProtocol(study, block)
        case _:
            assert_never(block)
