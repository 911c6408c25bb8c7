"""Makes a study folder from a template."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template
from typing import Any, Literal, get_args

from pydantic import BaseModel
from typing_extensions import assert_never

from ..configs.model import parse_toml
from ..configs.regions import load_regions
from ..configs.study import StudyConfig
from ..core.errors import UserError, suggest

TemplateName = Literal["ab", "video", "magazine", "web", "feed"]
TEMPLATES: tuple[TemplateName, ...] = get_args(TemplateName)
# These take a folder of ads together with the folders inside it.
_COPIED_WHOLE = ("web", "feed")
_EXAMPLE_TESTS = """\
tests = ["yes_no"]          # "Did you see this?", among distractors
distractors = "stimuli/distractors"
tests_after = "memory"      # so that seeing the posters again does not aid recall"""
_EXAMPLE_EFFECT = """\
[[simulation.effects]]
ad = {ad}
version = "B"
answers = {{ intent = 1.0 }}  # points of the scale
gaze_s = {{ brand = 0.5 }}    # seconds on a marked region
recall = 0.3                # share of people"""
_EXAMPLE_FEED = """\
versions = { quillora = { A = "quillora_a", B = "quillora_b" } }   # files or carousels that are one ad
questions_after = "memory"  # so that seeing the ads again does not aid recall"""
_TEXTS_HEADING = """
# Everything that participants read. To replace a text, in any language, remove the # before it
# and before the [heading] above it.
"""


def init_study(folder: str | Path, template: str, source: str | Path | None = None, **example: Any) -> Path:
    """Make a runnable study in a new or empty folder, with example stimuli or with those at `source`."""
    folder = Path(folder).resolve()
    if template not in TEMPLATES:
        raise UserError(f"There is no template '{template}'. {suggest(template, TEMPLATES)}")
    if source is not None and not Path(source).exists():
        raise UserError(f"{source} does not exist.")
    if source is not None and template in _COPIED_WHOLE and folder.is_relative_to(Path(source).resolve()):
        raise UserError(
            f"{source} is copied into the study, which cannot lie within it. Choose a folder elsewhere."
        )
    with _new_folder(folder):
        own = _write_stimuli(folder, template, None if source is None else Path(source), example)
        settings = f"{own}\n{_template('common')}"
        config = parse_toml(settings, StudyConfig, folder / "study.toml", need_files=False)
        (folder / "study.toml").write_text(settings + _TEXTS_HEADING + "".join(_texts(config)), "utf-8")
    return folder


def init_empty_study(folder: str | Path, title: str) -> Path:
    """Make a study that has no block yet."""
    folder = Path(folder).resolve()
    with _new_folder(folder):
        (folder / "study.toml").write_text(f"title = {_toml_value(title)}\n\n{_template('common')}", "utf-8")
    return folder


@contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    """With all that a study has besides its stimuli and study.toml."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(
            f"{folder} is not an empty folder. Choose a new name, so that nothing is overwritten."
        )
    (folder / "sessions").mkdir(parents=True)
    try:
        yield
        (folder / "rig.toml").write_text(_template("rig"), "utf-8")
        _write_launcher(folder)
    except BaseException:  # half a study would block the next attempt
        for made in folder.iterdir():
            if made.is_dir():
                shutil.rmtree(made)
            else:
                made.unlink()
        raise


def _template(name: str) -> str:
    return (Path(__file__).parents[1] / "configs" / "templates" / f"{name}.toml").read_text("utf-8")


def _write_stimuli(folder: Path, template: TemplateName, source: Path | None, example: dict[str, Any]) -> str:
    """Returns the template's settings. Examples are imported when needed, since some load slowly."""
    match template:
        case "ab":
            from ..stimuli.examples import ab

            versions = ab.write_example(folder, source, **example)
            return _ab_settings(folder, versions, is_example=source is None)
        case "video":
            from ..stimuli.examples import video

            video.write_example(folder, source, **example)
        case "magazine":
            from ..stimuli.examples import magazine

            magazine.write_example(folder, source, **example)
        case "web":
            from ..stimuli.examples import web

            web.write_example(folder, source, **example)
        case "feed":
            from ..stimuli.examples import feed

            feed.write_example(folder, source)
            return _feed_settings(source)
        case _:
            assert_never(template)
    return _template(template)


def _feed_settings(source: Path | None) -> str:
    from ..stimuli.examples.feed import MOST_ADS, count_ads

    if source is None:
        return Template(_template("feed")).substitute(feed=_EXAMPLE_FEED, more=_template("feed_example"))
    subset = f"ads_per_person = {MOST_ADS}          # as many as the example posts have room for"
    return Template(_template("feed")).substitute(
        feed=subset if count_ads(source) > MOST_ADS else "", more=""
    )


def _ab_settings(folder: Path, versions: dict[str, dict[str, list[str]]], is_example: bool) -> str:
    """With one's own pictures, what needs distractors or marked regions is left behind a #."""

    def optional(lines: str) -> str:
        return lines if is_example else textwrap.indent(lines, "# ")

    markings = load_regions(folder).stimuli.values()
    brands = dict.fromkeys([one.brand for one in markings if one.regions] or _ad_names(folder, versions))
    return Template(_template("ab")).substitute(
        product="bottled water" if is_example else "this kind of product",
        tests=optional(_EXAMPLE_TESTS),
        versions="\n".join(f"{_toml_value(ad)} = {_toml_value(files)}" for ad, files in versions.items()),
        codes="\n".join(f"{_toml_value(brand)} = []" for brand in brands),
        effect=optional(_EXAMPLE_EFFECT.format(ad=_toml_value(next(iter(versions))))),
    )


def _ad_names(folder: Path, versions: dict[str, dict[str, list[str]]]) -> list[str]:
    """Those with versions, and then the posters that everyone sees."""
    from ..stimuli.still.pages import find_pages

    paired = {name for files in versions.values() for names in files.values() for name in names}
    posters = [page.id for page in find_pages([folder / "stimuli" / "posters"]) if page.id not in paired]
    names: dict[str, str] = {}
    for name in (*versions, *posters):
        names.setdefault(name.casefold(), name)
    return list(names.values())


def _texts(settings: BaseModel, place: str = "") -> Iterator[str]:
    """Commented lines with the default of every text."""
    for name, value in settings:
        if name in ("texts", "site"):
            yield f"\n# [{place}{name}]\n"
            for key, text in value.model_dump().items():
                yield f"# {key} = {_toml_value(text)}\n"
        elif isinstance(value, BaseModel):
            yield from _texts(value, f"{place}{name}.")


def _toml_value(value: Any) -> str:
    """On one line, so that one # covers it."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml_value(one)}" for key, one in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _write_launcher(folder: Path) -> None:
    """What an assistant double-clicks on Windows."""
    python = sys.executable.replace("%", "%%")
    command = f'"{python}" -m adgaze.cli' if sys.platform == "win32" else "adgaze"
    lines = ["@echo off", "chcp 65001 >nul", f'{command} start "%~dp0."', "pause", ""]
    (folder / "Start session.bat").write_text("\n".join(lines), "utf-8", newline="\r\n")
