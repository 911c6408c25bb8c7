"""Replaces one analysis's files with another's, all or none."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import UserError
from ...core.files import replacing
from ...core.progress import track
from ...core.results_record import RECORD, REPORT, listed_files, with_file_list
from ...core.staging import staging, swap_in
from ...core.tables import write_table

# A table is written as CSV.
Content = bytes | pd.DataFrame


def publish(study_folder: Path, out: Path, files: Mapping[str, Content], record: Mapping[str, Any]) -> None:
    """Write files by their paths within `out`, with the record that lists them. Needs the study's lock."""
    names = list(files)
    with staging(study_folder, out) as new:
        earlier = listed_files(out)
        _refuse_others_files(out, [name for name in names if name not in earlier or (out / name).is_dir()])
        listing = json.dumps({**record, "files": names}, indent=1).encode()
        for name, content in track([*files.items(), (RECORD, listing)], "Writing results"):
            if isinstance(content, pd.DataFrame):
                write_table(content, new / name)
                continue
            with replacing(new / name) as temporary:
                temporary.write_bytes(with_file_list(content, names) if name == REPORT else content)
        report_first = sorted(earlier, key=lambda name: name != REPORT)
        swap_in(new, [*report_first, RECORD])


def _refuse_others_files(out: Path, names: list[str]) -> None:
    if not (taken := [name for name in names if (out / name).exists()]):
        return
    if (out / RECORD).exists() and not listed_files(out):
        raise UserError(
            f"{out / RECORD} is damaged, so earlier results cannot be told from your own files. "
            f"Move or delete {out}, or write the results to another folder.",
            arguments=["out"],
        )
    raise UserError(
        f"{out / taken[0]} was not written by an analysis. Move it, or write the results to another folder.",
        arguments=["out"],
    )
