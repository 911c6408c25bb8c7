"""Makes a study folder from a template."""

import importlib
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..configs.model import parse_toml
from ..configs.study import StudyConfig
from ..core.errors import UserError, suggest

TEMPLATES = ("video", "magazine", "web")
_TEXTS_HEADING = """
# Everything that participants read. To replace a text, in any language, remove the # before it
# and before the [heading] above it.
"""


def init_study(folder: str | Path, template: str, source: str | Path | None = None, **example: Any) -> Path:
    """Make a runnable study in a new or empty folder, with example stimuli or with those at `source`."""
    folder = Path(folder).resolve()
    if template not in TEMPLATES:
        raise UserError(f"There is no template '{template}'. {suggest(template, TEMPLATES)}")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(
            f"{folder} is not an empty folder. Choose a new name, so that nothing is overwritten."
        )
    if source is not None and not Path(source).exists():
        raise UserError(f"{source} does not exist.")
    templates = Path(__file__).parents[1] / "configs" / "templates"
    settings = "\n".join((templates / f"{name}.toml").read_text("utf-8") for name in (template, "common"))
    config = parse_toml(settings, StudyConfig, folder / "study.toml", need_files=False)
    (folder / "sessions").mkdir(parents=True)
    try:
        (folder / "study.toml").write_text(settings + _TEXTS_HEADING + "".join(_texts(config)), "utf-8")
        (folder / "rig.toml").write_text((templates / "rig.toml").read_text("utf-8"), "utf-8")
        _write_launcher(folder)
        examples = importlib.import_module(f"..stimuli.examples.{template}", __package__)
        examples.write_example(folder, source and Path(source), **example)
    except BaseException:  # half a study would block the next attempt
        for made in folder.iterdir():
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise
    return folder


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
