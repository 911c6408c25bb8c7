"""The `[[blocks]]` of study.toml. A session is made of them, in the order listed."""

from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from ..model import known_tag
from .baseline import BaselineBlock
from .feed import FeedBlock
from .judgments import DetectionBlock, PairsBlock, RatingsBlock
from .magazine import MagazineBlock
from .page import PageBlock
from .player import PlayerBlock
from .questions import QuestionsBlock
from .stills import StillsBlock
from .video import VideoBlock
from .web import WebBlock

Block = (
    QuestionsBlock
    | BaselineBlock
    | StillsBlock
    | VideoBlock
    | MagazineBlock
    | WebBlock
    | PlayerBlock
    | PageBlock
    | FeedBlock
    | PairsBlock
    | RatingsBlock
    | DetectionBlock
)
# The kinds of ContextBlock.
AnyContext = FeedBlock | PlayerBlock | PageBlock
ListedBlock = Annotated[
    Block, Field(discriminator="kind"), BeforeValidator(known_tag("a block", "kind", get_args(Block)))
]
