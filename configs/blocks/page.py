"""A block that shows ads in the lab's own saved page."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator, model_validator

from ..model import Label, Labels, Model, StudyPath, StudyPaths, all_different
from .context import ContextBlock

# Anything smaller is a tracking pixel or an empty box.
_SMALLEST_SLOT_PX = 20
_SidePx = Annotated[int, Field(ge=_SMALLEST_SLOT_PX, le=4000)]
_OffsetPx = Annotated[int, Field(ge=0)]


class Slot(Model):
    name: Label = Field(title="Name", description="What results call this place.")
    selector: str = Field(
        default="",
        title="Selector",
        description="The CSS selector of the one element that the ad replaces, such as #top-banner.",
    )
    size_px: tuple[_SidePx, _SidePx] | None = Field(
        default=None,
        title="Size (pixels)",
        description="The width and height that the element is given. By default it keeps its own.",
    )
    rect_px: tuple[_OffsetPx, _OffsetPx, _SidePx, _SidePx] | None = Field(
        default=None,
        title="Rectangle (pixels)",
        description="In place of a selector: left, top, width and height on the picture of the page.",
    )

    @model_validator(mode="after")
    def _one_way(self) -> "Slot":
        if bool(self.selector.strip()) == bool(self.rect_px):
            raise ValueError("a slot needs either a selector or a rect_px.")
        if self.size_px and self.rect_px:
            raise ValueError("rect_px gives the slot's size already. Remove size_px.")
        return self


class PageTexts(Model):
    instructions: str = Field(
        default="You will now see a web page. Read it as you would at home, and press the button at its end "
        "when you have finished.",
        title="Instructions",
        description="Shown before the page.",
    )
    phone_instructions: str = Field(
        default="Drag the page up to see more.",
        title="On the phone",
        description="Added to the instructions on the phone.",
    )
    finish: str = Field(
        default="I have finished", min_length=1, title="Finish button", description="Stands under the page."
    )


class PageBlock(ContextBlock):
    """Ads in the slots of your own saved web page or long screenshot."""

    setting: ClassVar = "saved page"

    kind: Literal["page"] = "page"
    page: StudyPath = Field(
        title="Page", description="A saved page's folder or HTML file, an MHTML file, or a long screenshot."
    )
    ads: StudyPaths = Field(
        title="Ads",
        description="A folder of pictures and videos, or a list of files. Each goes to slots of its shape.",
    )
    slots: list[Slot] = Field(
        default=[],
        max_length=30,
        title="Slots",
        description="Where ads go. Each rectangle that you draw on the page in the region editor is one too.",
    )
    hide: Labels = Field(
        default=[],
        title="Hide",
        description="The CSS selectors of elements to take off the page, such as a cookie notice.",
    )
    width_px: int | None = Field(
        default=None,
        ge=300,
        le=4000,
        title="Width (pixels)",
        description="Of the page on the desktop. By default 1280, or a screenshot's own if there is room.",
    )
    scripts: bool = Field(
        default=False,
        title="Run its scripts",
        description="For a page that you trust and that stays empty without them. It still has no network.",
    )
    texts: PageTexts = Field(
        default_factory=PageTexts, title="Texts", description="All that participants read, besides the page."
    )

    @field_validator("slots")
    @classmethod
    def _named_apart(cls, slots: list[Slot]) -> list[Slot]:
        all_different([slot.name for slot in slots])
        return slots

    @model_validator(mode="after")
    def _width_is_the_desktops(self) -> "PageBlock":
        if self.width_px and self.device == "mobile":
            raise ValueError("on the phone a page is as wide as phone_px. Remove width_px.")
        return self
