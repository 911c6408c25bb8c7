"""Puts the site into a browser page: what its script is told, and the files that it may fetch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from urllib.parse import unquote, urlsplit

from PIL import Image

from ...configs.blocks.experience import Experience
from ...configs.blocks.web import Article
from ...configs.study import Study
from ...core.cached import is_whole_picture
from ...core.files import file_hash, replacing
from ...core.screen import Screen
from ..browser import SEALED, launch
from ..still.pages import find_pages, render_page
from ..typesetting import hyphenations
from .content import (
    Reel,
    Size,
    WebPage,
    ad_sizes,
    article_files,
    browser_video,
    creative_folders,
    read_article,
    reels,
)
from .experiences import WebContent
from .fonts import font_files, headline_family
from .view import View, block_view

if TYPE_CHECKING:
    import playwright.sync_api as api

SITE = Path(__file__).with_name("site")
# Their files are served under their paths within this package, so that modules import each other as written.
_SITES = (SITE, SITE.parents[1] / "contexts" / "site")
# Never looked up: every request is answered from files, or refused.
ORIGIN = "https://news.invalid/"
# Where a lab's saved page is served. It stands in a frame, and frames get nothing from anywhere else.
GUEST = "saved/"
# The browser reads a larger video from the disk, since an answer to a request holds all of its file.
_LARGEST_ANSWER_BYTES = 20_000_000
_BROWSER_FORMATS = ("PNG", "JPEG", "MPO", "GIF", "WEBP", "AVIF")
# The most height that a converted picture keeps. A print master has far more than a screen can show.
_CONVERTED_PX = 2160
# Windows keeps media types in its registry, where other programs change them.
_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".ttf": "font/ttf",
    ".png": "image/png",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".svg": "image/svg+xml",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}
# Browsers save some of these under names such as app.js.download.
_TYPES_BY_USE = {"stylesheet": "text/css", "script": "text/javascript"}


def view_of(web: WebContent, screen: Screen, device: str) -> View:
    return block_view(web.study, web.settings, screen, device)


class PageRequest(NamedTuple):
    """All that the site needs to build one page."""

    spec: dict[str, Any]
    # By their addresses, which count from the site's root.
    files: dict[str, Path]
    # Sent with each of those files.
    headers: Mapping[str, str] = {}


def file_address(files: dict[str, Path], path: Path) -> str:
    """Add a file to those of a page. The browser keeps pictures by address, so each has its own."""
    name = f"files/{file_hash(path)}"
    files[name] = path
    return f"/{name}"


def screen_spec(study: Study, view: View, language: str) -> dict[str, Any]:
    """What site/screen.js needs."""
    appearance = study.config.appearance
    return view._asdict() | {
        "background": appearance.background,
        "direction": "rtl" if appearance.right_to_left else "ltr",
        "language": language,
    }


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
    texts = [
        article.section,
        article.headline,
        article.summary,
        article.byline,
        article.caption,
        article.text,
    ]
    texts += [site.name, site.stories_title, *site.stories, site.advertisement]
    texts += [site.finish, site.close, site.skip, site.loading, *site.footer]
    return {
        "headline_family": headline_family("".join([site.name, site.stories_title, *headlines])),
        "hyphenations": hyphenations(" ".join(texts)),
    }


def page_request(web: WebContent, view: View, page: WebPage, experience: Experience) -> PageRequest:
    """Without a creative, the ads stay blank."""
    files: dict[str, Path] = {}
    address = partial(file_address, files)

    def addresses(reel: Reel, size: Size) -> list[str]:
        if reel.motion == "video":
            return [address(browser_video(web, reel, size, view.scale).path)]
        return [address(_for_browser(web, path)) for path in reel.files]

    article = read_article(web, page.article)
    shown = reels(experience, creative_folders(web)[page.creative]) if page.creative else {}
    article_spec = article.model_dump(include={"section", "headline", "summary", "byline", "caption"})
    article_spec["paragraphs"] = article.paragraphs
    article_spec["picture"] = address(_for_browser(web, article.picture)) if article.picture else None
    spec = {
        **screen_spec(web.study, view, web.settings.site.language),
        "script": "/web/site/news.js",
        "site": web.settings.site.model_dump(),
        **_typography(web, article),
        "article": article_spec,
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


class SiteServer:
    """Serves the site to one browser page. No socket listens, and nothing reaches the network."""

    def __init__(self, tab: "api.Page") -> None:
        self.tab = tab
        fonts = {f"web/site/fonts/{name}": path for name, path in font_files().items()}
        own = [path for site in _SITES for path in site.iterdir()]
        self._fixed = {path.relative_to(SITE.parents[1]).as_posix(): path for path in own} | fonts
        self._request = PageRequest({}, {})
        tab.route("**/*", self._answer)

    def _answer(self, route: "api.Route") -> None:
        url = route.request.url
        name = unquote(urlsplit(url).path).removeprefix("/") if url.startswith(ORIGIN) else ""
        path = self._request.files.get(name) or self._fixed.get(name)
        is_from_frame = route.request.frame.parent_frame is not None
        if path and path.is_file() and (name.startswith(GUEST) or not is_from_frame):
            usual = _TYPES_BY_USE.get(route.request.resource_type, "application/octet-stream")
            route.fulfill(
                body=path.read_bytes(),
                content_type=_TYPES.get(path.suffix.lower(), usual),
                headers=dict(self._request.headers) if name in self._request.files else {},
            )
        elif route.request.is_navigation_request():
            # "No content" leaves the page as it is, where a refusal would put an error in its place.
            route.fulfill(status=204)
        else:
            route.abort()

    def open(self) -> None:
        """Load the site afresh."""
        self.tab.goto(f"{ORIGIN}web/site/index.html")

    def build(self, request: PageRequest) -> list[float]:
        """Build a page behind a curtain. Returns the rectangle of its content."""
        self._request = request
        for name, path in request.files.items():
            is_video = _TYPES.get(path.suffix.lower(), "").startswith("video/")
            if is_video and not name.startswith(GUEST) and path.stat().st_size > _LARGEST_ANSWER_BYTES:
                script = "url => import('/web/site/video.js').then((module) => module.fileInput(url))"
                file_input = cast("api.ElementHandle", self.tab.evaluate_handle(script, f"/{name}"))
                file_input.set_input_files(path)
        return self.tab.evaluate("spec => site.build(spec)", request.spec)

    def build_surround(self, request: PageRequest) -> dict[str, Any]:
        """Put one surround alone on the page. Returns its size and its parts; see site/main.js."""
        self._request = request
        return self.tab.evaluate("spec => site.surround(spec)", request.spec)


@contextmanager
def unseen_site(view: View, program: Path | None) -> Iterator[SiteServer]:
    """The site in a browser without a window. Playwright needs a thread that has no event loop."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Borders snap to screen pixels, so pages are laid out at the scale at which they will be shown.
        browser = launch(playwright, program, args=[view.scale_flag, *SEALED])
        width, height = view.screen
        tab = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=view.scale)
        site = SiteServer(tab)
        site.open()
        yield site
