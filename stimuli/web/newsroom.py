"""Puts the site into a browser page: what its script is told, and the files that it may fetch."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from ...configs.blocks.experience import Experience
from ...configs.blocks.web import Article
from ...core.cached import is_whole_picture
from ...core.errors import UserError
from ...core.files import file_hash, replacing
from ...core.scenes import Layer
from ...core.screen import Rect, Screen
from ..still.pages import find_pages, render_page
from ..typesetting import hyphenations
from .content import (
    Page,
    Reel,
    Size,
    ad_sizes,
    article_files,
    browser_video,
    creative_folders,
    read_article,
    reels,
)
from .experiences import WebContent
from .fonts import font_files, headline_family

if TYPE_CHECKING:
    import playwright.sync_api as api

SITE = Path(__file__).with_name("site")
# Never looked up: every request is answered from files, or refused.
_ORIGIN = "https://news.invalid/"
_BROWSER_FORMATS = ("PNG", "JPEG", "MPO", "GIF", "WEBP", "AVIF")
# The most height that a converted picture keeps. A print master has far more than a screen can show.
_CONVERTED_PX = 2160
# Windows keeps media types in its registry, where other programs change them.
_TYPES = {
    **{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".ttf": "font/ttf"},
    **{".png": "image/png", ".gif": "image/gif", ".webp": "image/webp", ".mp4": "video/mp4"},
}
_SCROLLBAR_PX = 14
# The least that holds every built-in experience, and the most that keeps the site from looking tiny.
_SMALLEST_PX, _USUAL_PX = (1366, 900), (1920, 1080)


class View(NamedTuple):
    """The screen as the site sees it, in CSS pixels."""

    scale: float
    screen: tuple[int, int]
    viewport: Rect
    phone: bool

    @property
    def scale_flag(self) -> str:
        """For the browser. The study sets the scale, so the system's display scaling changes nothing."""
        return f"--force-device-scale-factor={self.scale}"

    def layers(self, stimulus: str, scene: list[dict[str, Any]]) -> list[Layer]:
        """A scene as scene.js reports it, in screen pixels."""
        scale = self.scale
        return [
            Layer(
                stimulus,
                Rect(*[value * scale for value in one["rect"]]),
                tuple(one["size"]),
                Rect(*[value * scale for value in one["clip"]]),
                one["region"],
                *(math.nan if one.get(key) is None else one[key] for key in ("frame", "media_time_s")),
            )
            for one in scene
        ]


def view_of(web: WebContent, screen: Screen, device: str) -> View:
    settings, size = web.settings, (screen.width_px, screen.height_px)
    least, most = (min(size[0] / width, size[1] / height) for width, height in (_SMALLEST_PX, _USUAL_PX))
    scale = settings.scale or (
        max(math.floor(least * 20) / 20, 0.5) if least < 1 else max(math.floor(most * 4) / 4, 1)
    )
    width, height = (math.floor(side / scale + 1e-6) for side in size)
    if device == "desktop":
        return View(scale, (width, height), Rect(0, 0, width - _SCROLLBAR_PX, height), False)
    across, down = settings.phone_px
    if across > width or down > height:
        raise UserError(
            f"{web.study.settings_path}: at a scale of {scale:g} the screen has room for a phone of "
            f"{width} x {height} at most. Lower web.scale or web.phone_px."
        )
    return View(scale, (width, height), Rect((width - across) // 2, (height - down) // 2, across, down), True)


class PageRequest(NamedTuple):
    """All that the site needs to build one page."""

    spec: dict[str, Any]
    files: dict[str, Path]


def _for_browser(web: WebContent, picture: Path) -> Path:
    """The picture itself or, if a browser cannot show its format, a PNG of it in the cache."""
    with Image.open(picture) as opened:
        if opened.format in _BROWSER_FORMATS:
            return picture
    copy = web.study.cache_folder / "web" / f"{file_hash(picture)}.png"
    if not is_whole_picture(copy):
        [page] = find_pages([picture])
        height_px = min(page.size_px[1], _CONVERTED_PX)
        with replacing(copy) as temporary:
            render_page(page, page.size_at(height_px)).save(temporary, "PNG")
    return copy


def _typography(web: WebContent, article: Article) -> dict[str, Any]:
    site = web.settings.site
    # One typeface for all of a study's pages, or they would differ in more than their ads.
    headlines = [read_article(web, name).headline for name in article_files(web)]
    words = " ".join(
        [
            *(article.section, article.headline, article.summary, article.byline, article.caption),
            *(article.text, site.name, site.stories_title, *site.stories, site.advertisement),
            *(site.finish, site.close, site.skip, site.loading, *site.footer),
        ]
    )
    return {
        "headline_family": headline_family("".join([site.name, site.stories_title, *headlines])),
        "hyphenations": hyphenations(words),
        "direction": "rtl" if web.study.config.appearance.right_to_left else "ltr",
    }


def order_page(web: WebContent, view: View, page: Page, experience: Experience) -> PageRequest:
    """Without a creative, the ads stay blank."""
    files: dict[str, Path] = {}

    def address(path: Path) -> str:
        # The browser keeps pictures by address, so each file has its own.
        files[name := f"files/{file_hash(path)}"] = path
        return name

    def addresses(reel: Reel, size: Size) -> list[str]:
        if reel.motion == "video":
            return [address(browser_video(web, reel, size, view.scale).path)]
        return [address(_for_browser(web, path)) for path in reel.files]

    article, appearance = read_article(web, page.article), web.study.config.appearance
    shown = reels(experience, creative_folders(web)[page.creative]) if page.creative else {}
    picture = article.picture and address(_for_browser(web, article.picture))
    spec = {
        **view._asdict(),
        "site": web.settings.site.model_dump(),
        "background": appearance.background,
        **_typography(web, article),
        "article": article.model_dump(include={"section", "headline", "summary", "byline", "caption"})
        | {"paragraphs": article.paragraphs, "picture": picture},
        "experience": experience.model_dump(exclude={"label"}),
        "sizes": ad_sizes(experience),
        "reels": {
            f"{width}x{height}": {
                "motion": reel.motion,
                "urls": addresses(reel, (width, height)),
                "ends_s": reel.ends_s,
            }
            for (width, height), reel in shown.items()
        },
    }
    return PageRequest(spec, files)


class Newsroom:
    """Serves the site to one browser page. No socket listens, and nothing reaches the network."""

    def __init__(self, tab: "api.Page") -> None:
        self.tab = tab
        fonts = {f"fonts/{name}": path for name, path in font_files().items()}
        self._fixed = {path.name: path for path in SITE.iterdir()} | fonts
        self._files: dict[str, Path] = {}
        tab.route("**/*", self._answer)

    def _answer(self, route: "api.Route") -> None:
        path = (self._fixed | self._files).get(route.request.url.removeprefix(_ORIGIN))
        if path and path.is_file():
            route.fulfill(
                body=path.read_bytes(),
                content_type=_TYPES.get(path.suffix.lower(), "application/octet-stream"),
            )
        else:
            route.abort()

    def open(self) -> None:
        """Load the site afresh."""
        self.tab.goto(f"{_ORIGIN}index.html")

    def build(self, order: PageRequest) -> list[float]:
        """Build a page behind a curtain. Returns the rectangle of its content."""
        self._files = order.files
        return self.tab.evaluate("spec => site.build(spec)", order.spec)
