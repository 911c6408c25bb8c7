"""What the blocks have in common that show ads in a browser: in a feed, a video player or a saved page."""

from typing import ClassVar, Literal

from pydantic import Field

from .common import VersionedBlock
from .web import CssScale, PhoneSize


class ContextBlock(VersionedBlock):
    # What reports call it, as in "ads in the feed".
    setting: ClassVar[str] = "feed"

    device: Literal["desktop", "mobile"] = Field(
        default="desktop",
        title="Device",
        description="The whole screen, or a phone-sized window in its middle.",
    )
    order: Literal["balanced", "random", "fixed"] = Field(
        default="balanced",
        title="Order of the ads",
        description="Which ad gets which place: balanced over people, shuffled for each, or as listed.",
    )
    limit_s: float = Field(
        default=900,
        ge=5,
        le=7200,
        title="Time limit (s)",
        description="The visit ends by itself after this long.",
    )
    questions_after: str = Field(
        default="",
        title="Ask after",
        description="A later block, such as one on recall, that the questions about the ads wait for.",
    )
    language: str = Field(
        default="en", title="Language", description='The code of the language on the screen, such as "de".'
    )
    scale: CssScale = None
    phone_px: PhoneSize = (390, 844)

    @property
    def has_sound(self) -> bool:
        """Whether its videos are heard."""
        return False

    @property
    def has_skip_button(self) -> bool:
        return False
