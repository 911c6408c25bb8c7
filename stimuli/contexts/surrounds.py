"""Surrounds: what the browser draws around creatives, such as a post's name and caption, as pictures.

Each is photographed once and named by its content. So simulated cohorts and replays need no browser, and
a replay shows the words that people saw, however they have been edited since.
"""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from ...configs.study import Study
from ...core.cached import is_whole_picture, read_cached_json
from ...core.files import replace_text, replacing
from ...core.progress import track
from ...core.screen import Rect
from ..browser import in_own_thread
from ..shown.store import digest, keep, kept_path
from ..stimulus import DrawnStimulus

if TYPE_CHECKING:
    from ..web.site_server import PageRequest
    from ..web.view import View

# Begins the id of each.
SURROUND = "surround/"
_LOST_COLOUR = "#d9dcdf"


class Surround(NamedTuple):
    id: str
    # In CSS pixels.
    size: tuple[float, float]
    # The elements in it that have a `data-part`, counted from its corner.
    parts: dict[str, Rect]


def cached_picture(study: Study, stimulus: str) -> Path:
    return study.cache_folder / "surrounds" / f"{stimulus.removeprefix(SURROUND)}.png"


def surround_stimulus(study: Study, stimulus: str) -> DrawnStimulus:
    draw = partial(_picture, study, stimulus)
    return DrawnStimulus(id=stimulus, name=stimulus, label=stimulus, block="", use="extra", draw=draw)


def _picture(study: Study, stimulus: str) -> Image.Image:
    for path in (kept_path(study, stimulus.removeprefix(SURROUND), ".png"), cached_picture(study, stimulus)):
        if is_whole_picture(path):
            with Image.open(path) as picture:
                return picture.convert("RGBA")
    return Image.new("RGBA", (8, 8), _LOST_COLOUR)


def is_cached(study: Study, stimulus: str) -> bool:
    return is_whole_picture(cached_picture(study, stimulus))


def cache_surround(study: Study, png: bytes) -> str:
    """Returns its id."""
    stimulus = SURROUND + hashlib.sha256(png).hexdigest()[:32]
    with replacing(cached_picture(study, stimulus)) as temporary:
        temporary.write_bytes(png)
    return stimulus


def keep_surrounds(study: Study, surrounds: Sequence[Surround]) -> None:
    """Copy them to where the study keeps what it shows."""
    for one in surrounds:
        keep(study, cached_picture(study, one.id))


@cache
def site_code() -> str:
    """A digest of the pages' scripts and styles, so that a change in them lays everything out again."""
    sites = [Path(__file__).parents[1] / package / "site" for package in ("web", "contexts")]
    return digest(*(path.read_text(encoding="utf-8") for site in sites for path in sorted(site.iterdir())))


def _record(study: Study, request: "PageRequest") -> Path:
    return study.cache_folder / "surrounds" / f"{digest(site_code(), request.spec)[:32]}.json"


def _known(study: Study, request: "PageRequest") -> Surround | None:
    data = read_cached_json(_record(study, request))
    if not data or not is_cached(study, data["id"]):
        return None
    parts = {name: Rect(*rect) for name, rect in data["parts"].items()}
    return Surround(data["id"], tuple(data["size"]), parts)


def photograph(
    study: Study, view: "View", program: Path | None, requests: Sequence["PageRequest"]
) -> list[Surround]:
    """What `surround(spec)` of each request's script makes. The browser starts only if one is not cached."""
    if missing := [request for request in requests if not _known(study, request)]:
        in_own_thread(lambda: _take(study, view, program, missing))
    return [one for request in requests if (one := _known(study, request))]


def _take(study: Study, view: "View", program: Path | None, requests: Sequence["PageRequest"]) -> None:
    from ..web.site_server import unseen_site

    with unseen_site(view, program) as site:
        for request in track(requests, "Laying out the pages"):
            measured = site.build_surround(request)
            whole: Any = Rect(*measured["rect"])._asdict()
            png = site.tab.screenshot(clip=whole, full_page=True, omit_background=True)
            stimulus = cache_surround(study, png)
            data = {"id": stimulus, "size": measured["rect"][2:], "parts": measured["parts"]}
            replace_text(_record(study, request), json.dumps(data))
