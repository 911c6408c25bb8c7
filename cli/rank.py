"""The `rank` command."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import naming
from .common import Out, emit, explain

app = typer.Typer()


@app.command()
def rank(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A table of winner, loser; a, b, chosen; a, b, wins_a, wins_b; or participant, rank, item.",
        ),
    ],
    model: Annotated[str, typer.Option(help="bradley-terry or plackett-luce.")] = "bradley-terry",
    reference: Annotated[
        str | None, typer.Option(metavar="ITEM", help="The item at 0; by default the alphabetically first.")
    ] = None,
    anchors: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="WORST BEST", help="Pin the items that score 1 and 5, as in an earlier phase."),
    ] = None,
    rescale: Annotated[str, typer.Option(help="Score the log ability, or its worth.")] = "ability",
    advantage: Annotated[bool, typer.Option("--advantage", help="Fit an advantage for column a.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave unbeaten or disconnected items blank; rank the rest.")
    ] = False,
    differences: Annotated[
        bool, typer.Option("--differences", help="Give a test of every two items instead.")
    ] = False,
    out: Out = None,
) -> None:
    """Rank items from choices, with 1 to 5 scores.

    Ability is the natural log of the odds of beating the reference item. Intervals are 95%.
    """
    from ..analysis.preference.comparisons import read_comparisons
    from ..analysis.preference.ranking import rank_items

    table = read_comparisons(file)
    with naming(file):
        ranking = rank_items(
            table,
            model,
            reference=reference,
            anchors=anchors,
            rescale=rescale,
            advantage=advantage,
            partial=partial,
        )
    emit(ranking.differences() if differences else ranking.table, out, [file])
    explain(ranking.notes, ranking.statistics)
