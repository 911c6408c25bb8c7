import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

from adgaze.analysis import UserError, read_session

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "core": set(),
    "configs": {"core"},
    "stimuli": {"core", "configs"},
    "acquisition": {"core", "configs", "stimuli"},
    "analysis": {"core", "configs", "stimuli"},
    "experiment": {"core", "configs", "stimuli", "acquisition", "analysis"},
    "studio": {"core", "configs", "stimuli", "acquisition", "analysis", "experiment"},
}


def imported_packages(path):
    package = ".".join(["adgaze", *path.relative_to(ROOT).parts[:-1]])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (name.split(".")[1] for name in names if name.startswith("adgaze."))


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_packages_import_only_downward(package):
    used = {(name, path.name) for path in (ROOT / package).rglob("*.py") for name in imported_packages(path)}
    assert used
    if package == "analysis":  # scripts find `replay_view` there, and it opens a page of the studio
        used.remove(("studio", "view.py"))
    assert [pair for pair in used if pair[0] not in MAY_IMPORT[package] | {package}] == []


def loaded_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_analysis_loads_no_display_or_device_library():
    studies = ", ".join(
        f"adgaze.analysis.blocks.{kind}" for kind in ("video", "magazine", "web", "judgments")
    )
    loaded = loaded_by(f"from adgaze.analysis import *\nimport {studies}")
    assert "pandas" in loaded
    assert not loaded & {"psychopy", "pyglet", "pylsl", "playwright", "tobii_research", "sounddevice"}


def test_the_command_line_starts_without_heavy_libraries():
    assert not loaded_by("import adgaze.cli.main") & {"numpy", "pandas", "pydantic"}


def test_only_the_settings_know_how_a_block_was_written():
    """[video] is a short way to list a block, so nothing else may tell the two apart."""
    sources = [path for package in (*MAY_IMPORT, "cli") for path in (ROOT / package).rglob("*.py")]
    knowing = re.compile(r"config\.(video|magazine|web|blocks)\b")
    assert [path.name for path in sources if knowing.search(path.read_text("utf-8"))] == []


def test_a_misspelt_table_is_an_error():
    session = read_session(ROOT / "tests/data/format-1.h5")
    assert session["ecg"].empty
    with pytest.raises(UserError, match="no table 'gase'. Did you mean 'gaze'"):
        session["gase"]
