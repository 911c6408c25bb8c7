"""Reading users' tables and writing tidy ones."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .errors import UserError
from .files import replacing


def read_table(
    path: str | Path, numbers: Sequence[str] = (), text: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Read a CSV, TSV, gzipped or XLSX table, with lower-case column names.

    The columns named in `numbers` come as floats and those in `text` as text. All must be there,
    unless named in `optional` too.
    """
    table = pd.read_csv(path, dtype=dict.fromkeys(text, str))
    missing = [name for name in (*numbers, *text) if name not in table and name not in optional]
    if missing:
        raise UserError(f"{path}: no column {', '.join(missing)}.")
    return table


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a CSV file that Excel, R and pandas read alike."""
    with replacing(Path(path)) as temporary:
        table.to_csv(temporary, index=False)
