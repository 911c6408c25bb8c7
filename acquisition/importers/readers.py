"""The readers of other programs' files. A new format adds one line to `READERS`."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...configs.columns import ColumnMapping
from ...core.tables.cells import read_bytes
from . import blocks
from .export import Export
from .file import ExportFile
from .gazepoint import is_gazepoint, read_gazepoint
from .layouts import TableLayout, recognise
from .table import read_mapped


class Reader(NamedTuple):
    # Looks only at the file's name, head or header.
    recognises: Callable[[ExportFile], bool]
    # Yields each recording in turn, so that only one is in memory.
    read: Callable[[ExportFile], Iterable[Export]]


def _read_xdf(file: ExportFile) -> Iterator[Export]:
    from .xdf import read_xdf

    yield read_xdf(file.path, file.mapping or ColumnMapping(), file.signals)


def _read_eyelink(file: ExportFile) -> Iterator[Export]:
    yield blocks.read_eyelink(file.path, read_bytes(file.path))


def _read_tobii_controller(file: ExportFile) -> Iterator[Export]:
    export = blocks.read_tobii_controller(file.path, read_bytes(file.path))
    export.mapping = file.mapping.over(export.mapping) if file.mapping else export.mapping
    yield export


def _read_table(file: ExportFile) -> Iterator[Export]:
    layout = recognise(file.header) or TableLayout("table", ColumnMapping())
    mapping = (file.mapping or ColumnMapping()).over(layout.mapping)
    yield read_mapped(file.path, file.header, layout._replace(mapping=mapping))


# The first that recognises a file reads it.
READERS = (
    # Known by their first bytes.
    Reader(lambda file: file.head.startswith(b"XDF:"), _read_xdf),
    Reader(lambda file: blocks.is_eyelink(file.path, file.head), _read_eyelink),
    # Known by the text that they start with.
    Reader(lambda file: blocks.is_tobii_controller(file.head), _read_tobii_controller),
    # Known by their columns. These come last, since asking for the header refuses whatever is no table.
    Reader(is_gazepoint, read_gazepoint),
    Reader(lambda file: file.mapping is not None or recognise(file.header) is not None, _read_table),
)


def reader_of(file: ExportFile) -> Reader | None:
    """None for a table that no reader knows, which may yet be a plain one."""
    return next((reader for reader in READERS if reader.recognises(file)), None)
