"""The built-in ad experiences, and those that a block has chosen."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import tomli

from ...configs.blocks.experience import Experience
from ...configs.blocks.web import WebBlock
from ...configs.model import validate
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ..ids import id_prefix
from ..shown.earlier import EarlierWeb, earlier_of

DEVICES = ("desktop", "mobile")
# The control condition.
AD_FREE = "no-ads"


@dataclass(frozen=True)
class WebContent:
    """A web block, with the study in whose folder its pages are made."""

    study: Study
    settings: WebBlock

    @cached_property
    def prefix(self) -> str:
        """What stands before the ids of its pages."""
        return id_prefix(self.study, self.settings)

    @property
    def earlier(self) -> EarlierWeb:
        return earlier_of(self.study).web.get(self.settings.name, EarlierWeb())

    @property
    def layouts_folder(self) -> Path:
        return self.study.cache_folder / (f"web-{self.settings.name}" if self.prefix else "web")


@cache
def built_in() -> dict[str, Experience]:
    """The 77 experiences of Ad Experience Research Group (2016), by name."""
    tables = tomli.loads(Path(__file__).with_name("experiences.toml").read_text(encoding="utf-8"))
    return {
        f"{device}-{key}": Experience.model_validate(row | {"device": device})
        for device in DEVICES
        for key, row in tables[device].items()
    }


def _own(name: str, experience: Experience, path: Path) -> Experience:
    place = f"{path}: web.own.{name}"
    if name in (*built_in(), *DEVICES, AD_FREE) or "/" in name:
        raise UserError(f"{place}: that name is taken, or holds a /. Choose another.")
    if experience.like and experience.like not in built_in():
        raise UserError(
            f"{place}: no experience is called '{experience.like}'. {suggest(experience.like, built_in())}"
        )
    base = built_in()[experience.like].model_dump() if experience.like else {}
    merged = base | {"label": name} | experience.model_dump(exclude_unset=True) | {"like": None}
    try:
        return validate(merged, Experience, path)
    except UserError as error:
        raise UserError(str(error).replace(str(path), place)) from None


def known_experiences(web: WebContent) -> dict[str, Experience]:
    """The built-in experiences and the study's own, whether or not it shows them."""
    path = web.study.settings_path
    own = {name: _own(name, one, path) for name, one in web.settings.own.items()}
    return built_in() | own | web.earlier.experiences


def study_experiences(web: WebContent) -> dict[str, Experience]:
    """What the block shows, with the ad-free page last."""
    settings = web.settings
    path = web.study.settings_path
    known = known_experiences(web)
    chosen = {}
    for name in (*settings.experiences, *settings.old):
        if name in DEVICES:
            chosen |= {key: one for key, one in built_in().items() if one.device == name}
        elif name in known:
            chosen[name] = known[name]
        else:
            raise UserError(f"{path}: no experience is called '{name}'. {suggest(name, known)}")
    # By device: the first experience that is for it.
    first = {one.device: name for name, one in reversed(chosen.items())}
    if len(first) > 1:
        raise UserError(
            f"{path}: '{first['desktop']}' is for the desktop and '{first['mobile']}' for the phone. "
            "A ranking compares experiences of one device, so make a block for each."
        )
    if settings.design == "multi" and len(chosen) < 3:
        raise UserError(f"{path}: each person ranks three experiences. List more, or set design = 'single'.")
    device = next(iter(chosen.values())).device
    ad_free = Experience.model_validate({"label": "No ads", "place": "none", "device": device})
    return chosen | {AD_FREE: ad_free}
