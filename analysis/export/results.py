"""Saves results: the report, its figures, the tables and their dictionary."""

import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import tomli

from ...configs.study import ANALYSIS_RECORD
from ...core.errors import UserError
from ...core.files import delete, replace_text, require_replaceable, safe_name
from ...core.progress import track
from ...core.tables import write_table
from ..report.html import render_report, svg
from ..report.parts import Figure
from ..study.pipeline import Results

_LIBRARIES = ("adgaze", "numpy", "scipy", "pandas")


def data_dictionary(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """`table, column, description` for every column.

    Each file in `dictionary` has a TOML table per results table, with a description per column. Those
    under [any] serve every table that has no description of its own for that name.
    """
    known: dict[str, dict[str, str]] = {}
    for file in sorted((Path(__file__).parents[1] / "dictionary").iterdir(), key=str):
        for table, columns in tomli.loads(file.read_text("utf-8")).items():
            known.setdefault(table, {}).update(columns)
    rows = [
        (name, column, known.get(name, {}).get(column) or known["any"].get(column, ""))
        for name, table in tables.items()
        for column in table.columns
    ]
    return pd.DataFrame(rows, columns=pd.Index(["table", "column", "description"]))


def write_results(results: Results, out: str | Path | None = None) -> Path:
    """Write `report.html`, a CSV file per table and an SVG file per figure. Returns the report's path."""
    study = results.study
    out = Path(out) if out else study.results_folder
    tables = results.tables | {"dictionary": data_dictionary(results.tables)}
    figures = [
        part for section in results.summary.sections for part in section.parts if isinstance(part, Figure)
    ]
    drawn = {one.name: svg(one.figure, study.simulated) for one in track(figures, "Drawing figures")}
    record = {
        "simulated": study.simulated,
        "versions": {name: version(name) for name in _LIBRARIES},
        "settings": json.loads(
            study.config.model_dump_json().replace(
                json.dumps(f"{study.folder / '_'}", ensure_ascii=False)[1:-2], ""
            )
        ),
        "left_out": results.problems,
    }
    texts = {f"figures/{safe_name(name)}.svg": text for name, text in drawn.items()}
    texts["report.html"] = render_report(results, drawn, record)
    names = [*texts, *(f"{name}.csv" for name in tables)]
    _clear(out, names)
    # The record goes first, so that an interrupted run still knows its own files.
    for name, text in {ANALYSIS_RECORD: json.dumps(record | {"files": names}, indent=1), **texts}.items():
        replace_text(out / name, text)
    for name, table in track(tables.items(), "Writing tables"):
        write_table(table, out / f"{name}.csv")
    return out / "report.html"


def _clear(out: Path, names: list[str]) -> None:
    """Remove what the last analysis wrote and this one will not, and refuse to replace anything else."""
    record = out / ANALYSIS_RECORD
    ours = json.loads(record.read_text(encoding="utf-8")).get("files", []) if record.exists() else []
    for name in names:
        if name not in ours and (out / name).exists():
            raise UserError(f"{out / name} was not written by an analysis. Move it, or choose another --out.")
    require_replaceable(out / name for name in [ANALYSIS_RECORD, *ours])
    for path in [*out.glob("*.csv"), *out.glob("figures/*.svg")]:
        if (name := path.relative_to(out).as_posix()) in ours and name not in names:
            delete(path)
