"""Reads what a Gazepoint Analysis project file (.prj) says of its media and its viewers."""

import re
from pathlib import Path
from typing import NamedTuple

from ...core.tables.cells import read_bytes

ProjectEntry = dict[str, str]

# The file is OpenCV's YAML, in which each entry of a list is one `{ Key:value, ... }`.
_QUOTED = r'"(?:\\.|[^"\\\n])*"'
_SECTION = re.compile(r"^(\w+):", re.MULTILINE)
_ENTRY = re.compile(rf'\{{((?:{_QUOTED}|[^"{{}}])*)\}}')
_FIELD = re.compile(rf"(\w+):\s*({_QUOTED}|\[[^\]]*\]|[^,]*)")


class Project(NamedTuple):
    media: list[ProjectEntry]
    users: list[ProjectEntry]
    media_folder: Path | None = None


def parse_project(text: str) -> Project:
    _, *pieces = _SECTION.split(text)
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
    return Project(_entries(sections.get("Media", "")), _entries(sections.get("UserData", "")))


def _entries(section: str) -> list[ProjectEntry]:
    return [{key: _text(value) for key, value in _FIELD.findall(entry)} for entry in _ENTRY.findall(section)]


def _text(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value.startswith('"') else value.strip()


def project_of(export: Path, media_names: set[str]) -> Project:
    """The project that lists the most of an export's media. Exports lie in its folder, or in `result`."""
    best, best_count = Project([], []), 0
    for folder in export.resolve().parents[:2]:
        for path in sorted(folder.glob("[!.]*.prj")):
            project = parse_project(read_bytes(path, head_only=True).decode("utf-8", "replace"))
            count = len(media_names & {medium.get("Name") for medium in project.media})
            if count > best_count:
                best, best_count = project._replace(media_folder=folder / "src"), count
    return best


def stated_resolution(project: Project) -> tuple[int, int] | None:
    """Gazepoint keeps a picture of each page of text as it filled the screen, and no other trace of that."""
    from PIL import Image

    sizes = set()
    for path in project.media_folder.glob("[!.]*.rtf.png") if project.media_folder else ():
        try:
            with Image.open(path) as picture:
                sizes.add(picture.size)
        except OSError:
            continue
    return sizes.pop() if len(sizes) == 1 else None


def user_variables(project: Project, name: str) -> dict[str, str]:
    user = next((one for one in project.users if one.get("Name") == name), {})
    age, gender = user.get("Age", "0"), user.get("Gender", "")
    if age != "0":
        return {"age": age, "gender": gender}
    # A viewer of whom nothing was entered is a man aged 0.
    return {"gender": gender} if gender not in ("", "M") else {}
