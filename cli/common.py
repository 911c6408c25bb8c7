"""Options and output that several commands share."""

import math
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ..core.errors import UserError

if TYPE_CHECKING:
    import pandas as pd
    from pydantic import BaseModel

    from ..core.screen import Screen

Settings = TypeVar("Settings", bound="BaseModel")

_MOST_ROWS_PRINTED = 60

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study folder.")]
Simulated = Annotated[bool, typer.Option("--simulated", help="Use the simulated sessions, not people's.")]
BrowserOption = Annotated[bool, typer.Option(help="Open a browser, or only print the address.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Session files or tables.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write the table here.")]
ScreenPx = Annotated[str | None, typer.Option(metavar="1920x1080", help="Screen size in pixels.")]
ScreenMm = Annotated[str | None, typer.Option(metavar="510x287", help="Screen size in millimetres.")]
DistanceMm = Annotated[float | None, typer.Option(help="Distance from the eyes to the screen.")]
ColumnsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE.toml", help="A column mapping, for a table or XDF stream of another layout."),
]


def parse_size(text: str, option: str) -> tuple[float, float]:
    match = re.fullmatch(r"\s*(\d+(?:[.,]\d+)?)\s*[x×*]\s*(\d+(?:[.,]\d+)?)\s*", text.lower())
    if not match:
        raise UserError(f"{option} takes a width and a height such as 1920x1080, not '{text}'.")
    width, height = (float(part.replace(",", ".")) for part in match.groups())
    return width, height


def parse_screen(screen_px: str | None, screen_mm: str | None, distance_mm: float | None) -> "Screen | None":
    from ..core.screen import Screen

    if screen_px is None and screen_mm is None and distance_mm is None:
        return None
    if screen_px is None or screen_mm is None or distance_mm is None:
        raise UserError("Give --screen-px, --screen-mm and --distance-mm together.")
    width_px, height_px = parse_size(screen_px, "--screen-px")
    return Screen(round(width_px), round(height_px), *parse_size(screen_mm, "--screen-mm"), distance_mm)


def parse_settings(model: type[Settings], options: dict[str, Any]) -> Settings:
    """Settings from the options that have their names and were given. A mistake names its option."""
    from pydantic import ValidationError

    try:
        return model(**{name: options[name] for name in model.model_fields if options.get(name) is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["loc"]:
            option = str(problem["loc"][0]).replace("_", "-")
            message = f"--{option} {message.removeprefix('Input ')}, not {problem['input']}."
        raise UserError(message) from error


def check_output(out: Path | None, inputs: list[Path]) -> None:
    if out is not None and out.suffix.lower() != ".csv":
        raise UserError(f"The output is a CSV table, so its name must end in .csv, unlike {out}.")
    if out is not None and out.resolve() in [path.resolve() for path in inputs]:
        raise UserError(f"{out} is an input. Choose another name for the output.")


def file_labels(files: list[Path]) -> dict[Path, str]:
    """What the column `file` calls each input: its name or, if another has that too, its path as given."""
    counts = Counter(path.name for path in set(files))
    return {path: path.name if counts[path.name] == 1 else path.as_posix() for path in files}


def emit(table: "pd.DataFrame", out: Path | None, inputs: list[Path]) -> None:
    """Print a table, shortened if it is long, and write all of it to `out`."""
    from ..core.tables import write_table

    if out is not None:
        check_output(out, inputs)
        write_table(table, out)
    text = table.to_string(index=False, max_rows=_MOST_ROWS_PRINTED, na_rep="", float_format=_printed)
    print(text if len(table) else "No rows.")
    if len(table) > _MOST_ROWS_PRINTED:
        print(f"{len(table)} rows" + (f", all in {out}." if out else ". Write them all with --out FILE.csv."))


def _printed(value: float) -> str:
    """Six digits, but never fewer than three decimals, so that a time on any clock keeps its milliseconds."""
    return f"{value:.3f}" if 1000 <= abs(value) < 1e15 else f"{value:.6g}"


def explain(notes: list[str], statistics: dict[str, float]) -> None:
    """Say what a table's numbers mean, on standard error so that the table can be piped."""
    sys.stdout.flush()
    tell("", *notes)
    figures = [f"{name} {value:.6g}" for name, value in statistics.items() if not math.isnan(value)]
    if figures:
        tell(", ".join(figures))


def tell(*lines: str) -> None:
    """Print on standard error."""
    print(*lines, sep="\n", file=sys.stderr)
