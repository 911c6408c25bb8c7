"""Tables and sidecars as BIDS wants them written."""

import gzip
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute

pc: Any = pyarrow.compute  # its functions are made when it is imported

MISSING = "n/a"
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
# What begins like a formula, unless it is a signed number; and what begins with an apostrophe itself.
_NEEDS_APOSTROPHE = re.compile(r"\s*[=@]|\s*[+-](?!\d*\.?\d+$)|'")
_ROWS_AT_ONCE = 200_000


class DescribedTable(NamedTuple):
    table: pd.DataFrame
    sidecar: dict[str, Any]


def write_tsv(path: Path, table: pd.DataFrame) -> None:
    """A name that ends in `.gz` is compressed, and has no header row."""
    compressed = path.suffix == ".gz"
    with path.open("wb") as raw:
        # Without a name or a date, the same data always gives the same bytes.
        file = gzip.GzipFile("", "wb", 1, raw, mtime=0) if compressed else raw
        if not compressed:
            file.write(("\t".join(table.columns) + "\n").encode())
        for start in range(0, len(table), _ROWS_AT_ONCE):
            cells = [_cells(column) for _, column in table[start : start + _ROWS_AT_ONCE].items()]
            rows = pc.binary_join_element_wise(*cells, "\t")
            as_one_list = pa.ListArray.from_arrays([0, len(rows)], rows)
            file.write(pc.binary_join(as_one_list, "\n")[0].as_buffer())
            file.write(b"\n")
        file.close()


def _cells(column: pd.Series) -> Any:
    if column.dtype.kind in "fiub":
        values = column.to_numpy(float)
        numbers = pa.array(values, mask=~np.isfinite(values))
        return pc.fill_null(pc.cast(numbers, pa.string()), MISSING)
    codes, texts = pd.factorize(column)
    return pa.array([MISSING, *(_text(str(text)) for text in texts)], pa.string()).take(codes + 1)


def _text(text: str) -> str:
    """One cell on one line, which no reader splits, takes for missing, or runs as a formula."""
    if not text.strip():
        return MISSING
    if text == MISSING or _NEEDS_APOSTROPHE.match(text):
        text = f"'{text}"
    text = text.translate(_ESCAPES)
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Entries that are unknown are left out."""
    known = {name: value for name, value in content.items() if value not in (None, "")}
    path.write_text(json.dumps(known, indent=2, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")


def column(description: str, units: str = "") -> dict[str, str]:
    return {"Description": description} | ({"Units": units} if units else {})
