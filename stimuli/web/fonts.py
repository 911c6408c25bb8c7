"""The site's typefaces. They come with PsychoPy and matplotlib, so pages look alike in every lab."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

_FOLDERS = {"psychopy": "assets/fonts", "matplotlib": "mpl-data/fonts/ttf"}
_PACKAGES = {
    "NotoSans-Regular.ttf": "psychopy",
    "NotoSans-Bold.ttf": "psychopy",
    "Arvo-Bold.ttf": "psychopy",
    "DejaVuSans-Bold.ttf": "matplotlib",
}
# In order of preference, each with the family that screen.css gives it.
_HEADLINE_FAMILIES = {"Arvo-Bold.ttf": "Slab", "NotoSans-Bold.ttf": "Text", "DejaVuSans-Bold.ttf": "Wide"}


@cache
def font_files() -> dict[str, Path]:
    """By file name."""
    files = {}
    for name, package in _PACKAGES.items():
        found = find_spec(package)
        assert found and found.origin
        files[name] = Path(found.origin).parent / _FOLDERS[package] / name
    return files


@cache
def _letters(name: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(str(font_files()[name])).get_charmap()))


def headline_family(headlines: str) -> str:
    """The first typeface that has every letter of these, so that no word mixes two."""
    letters = {letter for letter in headlines if letter.isprintable() and not letter.isascii()}
    for name, family in _HEADLINE_FAMILIES.items():
        if not letters or letters <= _letters(name):
            return family
    return "Text"
