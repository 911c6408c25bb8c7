"""A file as every reader is handed it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...configs.columns import ColumnMapping
from ...core.signals import SIGNALS
from ...core.tables import read_head
from ...core.tables.cells import TextTable, read_bytes


@dataclass
class ExportFile:
    path: Path
    # The user's column mapping, which goes before whatever a reader knows.
    mapping: ColumnMapping | None = None
    # What the caller wants. A reader may leave out the rest.
    signals: tuple[str, ...] = SIGNALS

    @cached_property
    def head(self) -> bytes:
        """The start of the file, unpacked if it is compressed."""
        return read_bytes(self.path, head_only=True)

    @cached_property
    def table(self) -> TextTable:
        """The start of a table. Any other file is refused."""
        from .layouts import LANDMARKS

        named = []
        if mapping := self.mapping:
            named = [mapping.time, *mapping.heart_columns.values(), *mapping.gaze_columns.values()]
            named += mapping.rows or ()
        return read_head(self.path, [*LANDMARKS, *(name for name in named if isinstance(name, str))])

    @cached_property
    def header(self) -> list[str]:
        """The names of a table's columns. One that recurs is followed by its position, as in "Source #7"."""
        names: dict[str, None] = {}
        for position, cell in enumerate(self.table.header.names, 1):
            name = cell.strip()
            names[f"{name} #{position}" if name in names else name] = None
        return list(names)
