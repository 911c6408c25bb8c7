"""The readers of other programs' files. A new format adds one line to `READERS`."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...core.tables.cells import read_bytes
from . import blocks
from .begaze import is_begaze, read_begaze
from .emotibit import is_parsed_emotibit, is_raw_emotibit, read_parsed_emotibit, read_raw_emotibit
from .empatica import is_empatica, read_empatica
from .export import Export
from .eyelink_asc import is_asc, read_asc
from .eyelink_edf import is_edf, read_edf
from .file import ExportFile
from .gazepoint import is_gazepoint, read_gazepoint
from .imotions import is_imotions, read_imotions
from .iohub import is_iohub, read_iohub
from .mapped import is_mapped, read_mapped
from .prolab import is_prolab, read_prolab
from .smi import is_smi, read_smi
from .titta import is_titta, read_titta
from .tobii_studio import is_tobii_studio, read_tobii_studio


class Reader(NamedTuple):
    # Looks only at the file's name, head or header.
    recognises: Callable[[ExportFile], bool]
    # Yields each recording in turn, so that only one is in memory.
    read: Callable[[ExportFile], Iterable[Export]]


def _read_xdf(file: ExportFile) -> Iterator[Export]:
    from .xdf import read_xdf

    return read_xdf(file)


def _read_tobii_controller(file: ExportFile) -> Iterator[Export]:
    export = blocks.read_tobii_controller(file.path, read_bytes(file.path))
    export.mapping = file.mapping.over(export.mapping) if file.mapping else export.mapping
    yield export


# The first that recognises a file reads it.
READERS = (
    # Known by their first bytes.
    Reader(lambda file: file.head.startswith(b"XDF:"), _read_xdf),
    Reader(is_edf, read_edf),
    Reader(is_titta, read_titta),
    Reader(is_iohub, read_iohub),
    # Known by the text that they start with.
    Reader(is_asc, read_asc),
    Reader(is_smi, read_smi),
    Reader(lambda file: blocks.is_tobii_controller(file.head), _read_tobii_controller),
    Reader(is_empatica, read_empatica),
    Reader(is_raw_emotibit, read_raw_emotibit),
    # Known by their columns. These come last, since asking for the header refuses whatever is no table.
    Reader(is_gazepoint, read_gazepoint),
    Reader(is_prolab, read_prolab),
    Reader(is_tobii_studio, read_tobii_studio),
    Reader(is_imotions, read_imotions),
    Reader(is_begaze, read_begaze),
    Reader(is_parsed_emotibit, read_parsed_emotibit),
    Reader(is_mapped, read_mapped),
)


def reader_of(file: ExportFile) -> Reader | None:
    """None for a table that no reader knows, which may yet be a plain one."""
    return next((reader for reader in READERS if reader.recognises(file)), None)
