"""Writes an import's blocks and variables into the study's settings, and leaves the rest as it is."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd
import tomlkit

from ....configs.ledger import read_entries
from ....configs.model import read_text
from ....configs.study import Study, load_study
from ....core.errors import UserError
from ....core.files import replace_text
from ....core.names import spelling_key
from ....core.tables import read_header, read_table, write_table
from ....core.words import in_words

MediaKind = Literal["picture", "video"]


class _NewBlock(NamedTuple):
    kind: str
    name: str
    # The setting that lists its files.
    files_key: str
    other_settings: dict[str, Any]


VARIABLES_FILE = "participants.csv"
_BLOCKS: dict[MediaKind, _NewBlock] = {
    "picture": _NewBlock("stills", "pictures", "pictures", {}),
    "video": _NewBlock("video", "videos", "ads", {"viewings": 1, "baseline_s": 0, "questions": []}),
}
# Text with more different values, such as a name or a remark, splits nobody into groups.
_MOST_LEVELS = 8


class StudySettings:
    """The study is made when something is first put into it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / "study.toml"
        self.study: Study | None = load_study(folder) if self._path.exists() else None

    def media_folder(self, kind: MediaKind) -> Path:
        return self.folder / "stimuli" / f"imported-{_BLOCKS[kind].name}"

    def require_study(self) -> Study:
        """A study needs a block, even while it has no stimulus."""
        return self.study or self.require_block("picture")

    def require_block(self, kind: MediaKind) -> Study:
        new = _BLOCKS[kind]
        folder = self.media_folder(kind)
        blocks = self.study.blocks if self.study else []
        if self.study and any(folder in getattr(block, new.files_key, ()) for block in blocks):
            return self.study
        if self.study and any(entry.status != "imported" for entry in read_entries(self.study)[0]):
            raise UserError("it is not among the stimuli of this study, which people are taking part in")
        name = new.name
        while name in (block.name.casefold() for block in blocks):
            name = f"imported-{name}"
        folder.mkdir(parents=True, exist_ok=True)
        document = self._document()
        files = folder.relative_to(self.folder).as_posix()
        block = {"kind": new.kind, "name": name, new.files_key: files} | new.other_settings
        table = tomlkit.item(block)
        table.trivia.indent = "\n"
        document.setdefault("blocks", tomlkit.aot()).append(table)
        return self._save(document)

    def _document(self) -> Any:
        if self.study:
            return tomlkit.parse(read_text(self._path))
        document = tomlkit.document()
        document["title"] = self.folder.name
        return document

    def _save(self, document: Any) -> Study:
        replace_text(self._path, tomlkit.dumps(document))
        self.study = load_study(self.folder)
        return self.study

    def add_variables(self, variables: Mapping[str, Mapping[str, str]]) -> str | None:
        """Add rows for these participants, unless they have one. Returns a sentence on what was done."""
        if not any(variables.values()):
            return None
        study = self.require_study()
        path = self.folder / VARIABLES_FILE
        rows = [
            {"participant": participant} | {_column(study, name): value for name, value in own.items()}
            for participant, own in variables.items()
        ]
        new = pd.DataFrame(rows, dtype=object)
        names = in_words(list(new.columns.drop("participant")))
        listed = study.config.results.variables
        if listed != path and (listed or path.exists()):
            return (
                f"The recordings give each participant's {names}. The study has a table of its own, "
                f"{(listed or path).name}, which was left as it is."
            )
        old = read_table(path, text=["participant", *_own_columns(path)]) if listed else new[:0]
        new = new[~new["participant"].map(spelling_key).isin(old["participant"].map(spelling_key))]
        if new.empty:
            return None
        table = pd.concat([old, new], ignore_index=True).fillna("")
        write_table(table, path)

        # One that could split people before and is no segment was taken out by the user.
        segments = study.config.results.segments
        added = [name for name in _segments(table) if name not in (*_segments(old), *segments)]
        document = self._document()
        results = document.setdefault("results", tomlkit.table())
        results["variables"] = VARIABLES_FILE
        if added:
            results["segments"] = [*segments, *added]
        self._save(document)
        split = f" Results are split by {in_words(added)}." if added else ""
        return f"{VARIABLES_FILE} has each participant's {names}.{split}"


def _own_columns(path: Path) -> list[str]:
    return [name for name in read_header(path, ["participant"]) if name and name.casefold() != "participant"]


def _column(study: Study, variable: str) -> str:
    """As analysis names the columns of such a table. It may not be a question's name, or a factor's."""
    name = re.sub(r"\W+", "_", variable.casefold()).strip("_") or "variable"
    questions = [question.name for block in study.blocks for question in block.asked]
    is_taken = name in map(str.casefold, ["participant", *study.config.factors, *questions])
    return f"imported_{name}" if is_taken else name


def _segments(table: pd.DataFrame) -> list[str]:
    """The columns that divide people. A number with many values is split at its median."""
    names = []
    for name in table.columns.drop("participant"):
        levels = pd.Series(table[name][table[name] != ""].unique())
        is_number = pd.to_numeric(levels, errors="coerce").notna().all()
        if len(levels) > 1 and (is_number or len(levels) <= _MOST_LEVELS):
            names.append(name)
    return names
