"""A web page as an entry of the catalogue."""

from dataclasses import dataclass

from PIL.Image import Image
from typing_extensions import override

from ...core.scenes import Layer
from ..stimulus import Stimulus
from .content import WebPage
from .experiences import AD_FREE, WebContent
from .layouts import stored_layouts
from .pictures import SCREENSHOT, PagePictures


@dataclass(frozen=True, kw_only=True)
class WebStimulus(Stimulus):
    web: WebContent
    page: WebPage

    @property
    def is_screenshot(self) -> bool:
        """Whether it is the picture that stood beside the questions, rather than the page itself."""
        return self.id.endswith(SCREENSHOT)

    @override
    def picture(self, time_s: float = 0) -> Image:
        """The whole page has the ads that scroll with it."""
        pictures = PagePictures(self.web, self.page)
        return pictures.screenshot() if self.is_screenshot else pictures.whole()

    @override
    def layer_picture(self, layer: Layer) -> Image:
        layouts = stored_layouts(self.web, self.page)
        same_width = next((one for one in layouts if one.size[0] == layer.size_px[0]), None)
        pictures = PagePictures(self.web, self.page, same_width)
        return pictures.screenshot() if self.is_screenshot else pictures.layer(layer)


def web_stimulus(web: WebContent, stimulus: str) -> WebStimulus | None:
    """None if the id is not that of one of this block's pages. Its ad is its experience."""
    name = stimulus.removeprefix(web.prefix)
    if not stimulus.startswith(web.prefix) or "/" not in name:
        return None
    page = WebPage.of(web, stimulus)
    ad = "" if page.experience == AD_FREE else page.experience
    return WebStimulus(id=stimulus, name=name, label=name, block=web.settings.name, ad=ad, web=web, page=page)
