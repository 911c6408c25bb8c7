"""The `scale` and `sdt` commands."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Out, emit, explain

app = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE", help="A table.")]
Details = Annotated[
    bool, typer.Option("--details", help="Give the second table instead: cutoffs, points or tests.")
]


@app.command()
def scale(
    file: File,
    model: Annotated[
        str | None,
        typer.Option(
            help="case5, case3, categorical, polychoric, threshold or functional. By default the columns "
            "decide, and pairs get case5."
        ),
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="For pairs: ml (default), least-squares, pearson, modified or gls.")
    ] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="ITEM", help="The item at 0; by default the first in the file.")
    ] = None,
    equal_spreads: Annotated[
        bool, typer.Option("--equal-spreads", help="For categorical: one sd for all.")
    ] = False,
    axis: Annotated[str | None, typer.Option(help="For threshold: log or linear.")] = None,
    guess: Annotated[float | None, typer.Option(help="For threshold: a known guess rate.")] = None,
    lapse: Annotated[float | None, typer.Option(help="For threshold: a known lapse rate.")] = None,
    factor: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="For functional: a factor; repeat for each.")
    ] = None,
    details: Details = False,
    out: Out = None,
) -> None:
    """Interval scales from choices, ratings or detection.

    \b
    case5, case3  winner, loser; a, b, chosen; or a, b, wins_a, wins_b
    categorical   group, category, count
    polychoric    x, y, count
    threshold     level, yes, trials
    functional    value, and a column for each factor

    The reference item is at 0. In case5 the chance of choosing a is Phi(scale_a - scale_b); in case3 and
    categorical the unit is the sd of the reference item.
    """
    from ..analysis.judgment.files import scale_file

    options = {
        "method": method,
        "reference": reference,
        "equal_spreads": equal_spreads or None,
        "axis": axis,
        "guess": guess,
        "lapse": lapse,
        "factors": factor or None,
    }
    given = {name: value for name, value in options.items() if value is not None}
    result = scale_file(file, model, **given)
    emit(result.details if details else result.table, out, [file])
    explain(result.notes, result.statistics)


@app.command()
def sdt(
    file: File,
    correction: Annotated[str, typer.Option(help="For rates of 0 or 1: half, loglinear or none.")] = "half",
    noise: Annotated[
        str | None, typer.Option(metavar="GROUP", help="For ratings: the group of new items.")
    ] = None,
    details: Details = False,
    out: Out = None,
) -> None:
    """Signal detection: d', bias and the ROC.

    \b
    yes/no counts  hits, misses, false_alarms, correct_rejections
    ratings        group, category, count (higher is surer of a signal)
    forced choice  alternatives, correct, trials
    trials         old, response, or alternatives, correct

    The unit is the sd of the noise (the new items), whose mean is 0.
    """
    from ..analysis.judgment.files import detection_file

    result = detection_file(file, correction=correction, noise=noise)
    emit(result.details if details else result.table, out, [file])
    explain(result.notes, result.statistics)
