"""A study that is open in the studio."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import tomli

from ..configs.model import read_text
from ..core.errors import UserError
from .jobs import Jobs


@dataclass(frozen=True)
class OpenStudy:
    folder: Path
    jobs: Jobs

    @property
    def key(self) -> str:
        """Stands for the folder in addresses, and is the same whenever it is opened."""
        return hashlib.sha256(bytes(self.folder)).hexdigest()[:12]

    def page(self, name: str, **query: str) -> str:
        """The address of a page, from the studio's own."""
        asked = urlencode({key: value for key, value in query.items() if value})
        return f"study/{self.key}/{name}/" + (f"?{asked}" if asked else "")

    def inside(self, relative: str | Path) -> Path:
        """A path that a page gave, which must not lead out of the study, even by a link."""
        path = (self.folder / relative).resolve()
        if not path.is_relative_to(self.folder):
            raise UserError(f"{relative} is not in the study's folder.")
        return path


def study_title(folder: Path) -> str:
    """Also for a study whose settings have a mistake."""
    try:
        return str(tomli.loads(read_text(folder / "study.toml")).get("title") or folder.name)
    except (ValueError, OSError, RecursionError):
        return folder.name
