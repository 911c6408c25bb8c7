"""Puts the site into a browser page: what its script is told, and the files that it may fetch."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...configs.experience import Experience
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import file_hash
from ...core.scenes import Layer
from ...core.screen import Rect, Screen
from .catalogue import web_settings
from .content import Page, ad_sizes, creative_folders, read_article, reels

if TYPE_CHECKING:
    import playwright.sync_api as api

SITE = Path(__file__).with_name("site")
# Never looked up: every request is answered from files, or refused.
_ORIGIN = "https://news.invalid/"
_FONTS = ("NotoSans-Regular.ttf", "NotoSans-Bold.ttf", "Arvo-Bold.ttf")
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


def view_of(study: Study, screen: Screen, device: str) -> View:
    settings, size = web_settings(study), (screen.width_px, screen.height_px)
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
            f"{study.folder / 'study.toml'}: at a scale of {scale:g} the screen has room for a phone of "
            f"{width} x {height} at most. Lower web.scale or web.phone_px."
        )
    return View(scale, (width, height), Rect((width - across) // 2, (height - down) // 2, across, down), True)


class Order(NamedTuple):
    """All that the site needs to build one page."""

    spec: dict[str, Any]
    files: dict[str, Path]


def order_page(study: Study, view: View, page: Page, experience: Experience) -> Order:
    """Without a creative, the ads stay blank."""
    files: dict[str, Path] = {}

    def address(path: Path) -> str:
        # The browser keeps pictures by address, so each file has its own.
        files[name := f"files/{file_hash(path)}"] = path
        return name

    article, appearance = read_article(study, page.article), study.config.appearance
    shown = reels(experience, creative_folders(study)[page.creative]) if page.creative else {}
    spec = {
        **view._asdict(),
        "site": web_settings(study).site.model_dump(),
        "background": appearance.background,
        "direction": "ltr" if appearance.writing == "LTR" else "rtl",
        "article": article.model_dump(include={"section", "headline", "summary", "byline", "caption"})
        | {"paragraphs": article.paragraphs, "picture": article.picture and address(article.picture)},
        "experience": experience.model_dump(exclude={"label"}),
        "sizes": ad_sizes(experience),
        "reels": {
            f"{width}x{height}": {
                "motion": reel.motion,
                "urls": [*map(address, reel.files)],
                "ends_s": reel.ends_s,
            }
            for (width, height), reel in shown.items()
        },
    }
    return Order(spec, files)


class Newsroom:
    """Serves the site to one browser page. No socket listens, and nothing reaches the network."""

    def __init__(self, tab: "api.Page") -> None:
        self.tab = tab
        # These come with PsychoPy, so that a page looks the same in every lab.
        fonts = Path(find_spec("psychopy").origin).parent / "assets" / "fonts"  # type: ignore[union-attr, arg-type]
        self._fixed = {path.name: path for path in SITE.iterdir()} | {f"fonts/{n}": fonts / n for n in _FONTS}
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

    def build(self, order: Order) -> list[float]:
        """Build a page behind a curtain. Returns the rectangle of its content."""
        self._files = order.files
        return self.tab.evaluate("spec => site.build(spec)", order.spec)
