"""The manual names only settings, controls and commands that exist."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from adgaze.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
GUIDES = [DOCS / "tutorial.md", *sorted(DOCS.glob("tasks/*.md"))]
# In bold, but the user's own words or ones that the studio puts together.
NOT_IN_THE_SOURCE = {"quillora", "Shorts", "+ Add factor", "+ Add ad", "+ Add answer", "Copy from version A"}


def test_the_page_of_settings_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_reference.py"))
    written = (DOCS / "settings.md").read_text("utf-8")
    assert written == script["settings_page"](), "Run `python scripts/settings_reference.py`."


def test_each_page_is_listed_in_the_contents():
    listed = re.findall(r"\]\((\S+?\.md)", (DOCS / "README.md").read_text("utf-8"))
    assert {DOCS / name for name in [*listed, "README.md"]} == set(DOCS.glob("**/*.md"))


@pytest.fixture(scope="module")
def studio_words():
    sources = [path for path in ROOT.glob("studio/**/*") if path.suffix in (".js", ".html", ".py")]
    return "".join(path.read_text("utf-8") for path in [*sources, DOCS / "settings.md"])


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_what_a_guide_says_to_press_is_in_the_studio(page, studio_words):
    bold = {" ".join(words.split()) for words in re.findall(r"\*\*([^*]+)\*\*", page.read_text("utf-8"))}
    assert [words for words in bold - NOT_IN_THE_SOURCE if words.removesuffix(":") not in studio_words] == []


def test_the_commands_of_the_guides_are_understood():
    text = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *GUIDES])
    lines = re.findall(r"(?m)(?:^|`)adgaze ([a-z]+ [^`\n]+)", text)
    commands = typer.main.get_command(app).commands
    lines = [line for line in lines if line.split()[0] in commands and "--help" not in line]
    assert len(lines) > 25
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        commands[name].make_context(name, arguments)
