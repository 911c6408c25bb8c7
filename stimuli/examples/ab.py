"""The example A/B study: posters for fictional brands, two of them in two versions, and distractors."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...configs.regions import Marking, Regions, save_regions
from ...core.errors import UserError
from ...core.progress import track
from ...core.screen import Rect
from ..names import file_id
from ..still.pages import Page, find_pages, page_files, render_page
from .brands import BRANDS
from .magazine.ads import Draft
from .magazine.sheet import HEIGHT, SANS_BOLD, WIDTH, Sheets

# By ad and version: the names of its pictures.
VersionFiles = dict[str, dict[str, list[str]]]

_HEIGHT_PX = 1200
# Each brand's scene, and its poster's versions.
_POSTERS = {
    "Brewhollow": ("rays", "A"),
    "Quillora": ("peaks", "AB"),
    "Tempari": ("lights", "AB"),
    "Oatwick": ("hills", "B"),
}
_DISTRACTORS = {
    "Nuvexa": ("night", "A"),
    "Zestavo": ("sea", "B"),
    "Lumessa": ("arches", "A"),
    "Olivanto": ("leaves", "B"),
}


def write_example(folder: Path, source: Path | None = None) -> VersionFiles:
    """Write the posters and regions.toml or, with `source`, copy the user's own pictures in."""
    posters = folder / "stimuli" / "posters"
    distractors = folder / "stimuli" / "distractors"
    posters.mkdir(parents=True)
    if source:
        versions = _paired(find_pages([source]), source)
        for path in page_files([source]):
            shutil.copyfile(path, posters / path.name)
        return versions
    distractors.mkdir()
    markings = _write_posters(posters, _POSTERS)
    unseen = _write_posters(distractors, _DISTRACTORS)
    markings |= {f"distractor-{name}": Marking(brand=one.brand) for name, one in unseen.items()}
    save_regions(folder, Regions(stimuli=markings))
    return _paired(find_pages([posters]), posters)


def _paired(pages: list[Page], source: Path) -> VersionFiles:
    """Files whose names differ only in a last A and B. Two files alone are a pair whatever their names."""
    names: dict[str, str] = {}
    found: VersionFiles = {}
    for page in pages:
        if named := re.fullmatch(r"(.+?)[-_ .]+([AB])", file_id(page.path), re.IGNORECASE):
            ad = names.setdefault(named[1].casefold(), named[1])
            found.setdefault(ad, {}).setdefault(named[2].upper(), []).append(page.id)
    if pairs := {ad: versions for ad, versions in found.items() if len(versions) == 2}:
        return pairs
    if len(pages) == 2:
        return {"ad": {"A": [pages[0].id], "B": [pages[1].id]}}
    raise UserError(
        f"{source} has no two versions of an ad. Give a folder in which their names end in A and B, "
        "such as spring_a.png and spring_b.png. Any other pictures in it are shown to everyone."
    )


def _write_posters(folder: Path, posters: dict[str, tuple[str, str]]) -> dict[str, Marking]:
    sheets = Sheets()
    markings = {}
    for seed, brand in enumerate(one for one in BRANDS if one.name in posters):
        scene, versions = posters[brand.name]
        for version in versions:
            sheets.new_page()
            draft = Draft(sheets, brand, "", scene, np.random.default_rng(seed))
            draw = _small_logo if version == "A" else _large_logo
            draw(draft)
            name = brand.name if len(versions) == 1 else f"{brand.name}_{version}"
            markings[name.lower()] = Marking(brand=brand.name, regions=draft.regions)
    with TemporaryDirectory() as scratch:
        drawn = Path(scratch) / "posters.pdf"
        sheets.save(drawn)
        for name, page in zip(track(markings, "Drawing the posters"), find_pages([drawn]), strict=True):
            render_page(page, page.size_at(_HEIGHT_PX)).save(folder / f"{name}.jpg", quality=92)
    return markings


def _small_logo(ad: Draft) -> None:
    ad.picture(Rect(0, 0, WIDTH, HEIGHT), 0.42, 0.86, 0.54)
    ad.text(ad.brand.slogan, Rect(50, 50, WIDTH - 100, 140), 52, SANS_BOLD, ad.ink, centred=True)
    ad.logo(Rect(WIDTH - 250, HEIGHT - 106, 250, 82))


def _large_logo(ad: Draft) -> None:
    ad.picture(Rect(0, 0, WIDTH, HEIGHT - 140), 0.5, 0.97, 0.62)
    ad.text(ad.brand.slogan, Rect(50, 50, WIDTH - 100, 140), 52, SANS_BOLD, ad.ink, centred=True)
    ad.logo(Rect(0, HEIGHT - 140, WIDTH, 140))
