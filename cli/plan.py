"""`adgaze plan`: how many people a study needs."""

from typing import Annotated

import typer

from .common import Out, Simulated, StudyFolder, emit, explain

app = typer.Typer()


@app.command()
def plan(
    folder: StudyFolder,
    difference: Annotated[
        float | None,
        typer.Option(help="The smallest that matters: in the measure's unit, or in points of a share."),
    ] = None,
    measure: Annotated[str, typer.Option(help="The primary measure that it is in.")] = "",
    sd: Annotated[float | None, typer.Option(help="How much people differ, in place of a pilot.")] = None,
    share: Annotated[
        float | None, typer.Option(help="The share in the lower group, in place of a pilot.")
    ] = None,
    power: Annotated[float, typer.Option(help="The chance of finding the difference, in percent.")] = 80,
    simulated: Simulated = False,
    out: Out = None,
) -> None:
    """Say how many people the study needs, from a pilot or from what you expect."""
    from ..analysis.study.planning import plan_study
    from ..configs.study import load_study

    study = load_study(folder, simulated=simulated)
    table = plan_study(study, difference, measure=measure, sd=sd, share=share, power=power)
    emit(table.round(3), out, [])
    notes = [
        "`people` is how many must take part, not counting those who are screened out or do not finish.",
        "It allows for the number of primary `tests`. Fewer measures in [results] primary need fewer people.",
    ]
    explain(notes, {})
