"""Saves results: the report, its figures, the tables and their dictionary."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import tomli

from ...core.files import safe_name
from ...core.locking import study_lock
from ...core.progress import track
from ...core.results_record import REPORT
from ..measures.descriptions import with_own_descriptions
from ..report.parts import Figure
from ..report.study_report import report_files
from ..report.svg import svg
from ..study.pipeline import Results
from ..study.sources import require_sources
from .publishing import Content, publish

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
    """Write `report.html`, the tables as CSV, and the figures and heat maps. Returns the report's path.

    They replace the last analysis as a whole. Other files in the folder are kept.
    """
    study = results.study
    out = Path(out) if out else study.results_folder
    with study_lock(study.folder, "analysis"):
        require_sources(study, results.sources)
        record = _record(results)
        publish(study.folder, out, _result_files(results, record), record)
    return out / REPORT


def _record(results: Results) -> dict[str, Any]:
    study = results.study
    folder = json.dumps(f"{study.folder / '_'}", ensure_ascii=False)[1:-2]
    return {
        "simulated": study.simulated,
        "versions": {name: version(name) for name in _LIBRARIES},
        "settings": json.loads(study.config.model_dump_json().replace(folder, "")),
        "left_out": results.problems,
    }


def _result_files(results: Results, record: dict[str, Any]) -> dict[str, Content]:
    dictionary = with_own_descriptions(data_dictionary(results.tables), results.study)
    tables = results.tables | {"dictionary": dictionary}
    figures = [
        part for section in results.summary.sections for part in section.parts if isinstance(part, Figure)
    ]
    drawn = {one.name: svg(one.figure, results.study.simulated) for one in track(figures, "Drawing figures")}
    return {
        **{f"figures/{safe_name(name)}.svg": text.encode() for name, text in drawn.items()},
        **report_files(results, drawn, record),
        **{f"{name}.csv": table for name, table in tables.items()},
    }
