"""Commands for looking at one session."""

from typing import Annotated

import typer

from .common import Simulated, StudyFolder

app = typer.Typer()
Participant = Annotated[str, typer.Option(metavar="ID", help="Whose session.")]


@app.command()
def quality(folder: StudyFolder, participant: Participant, simulated: Simulated = False) -> None:
    """Write one session's quality page."""
    from ..analysis.quality.review import review_session
    from ..configs.study import load_study
    from ..core.locking import study_lock

    study = load_study(folder, simulated=simulated)
    with study_lock(study.folder, "quality"):
        path, findings = review_session(study, participant)
    print(*findings, f"Details: {path}", sep="\n")


@app.command()
def pulse(folder: StudyFolder, participant: Participant, simulated: Simulated = False) -> None:
    """See one person's heartbeats in the browser, and correct them."""
    from ..configs.study import load_study
    from ..core.local_server import browse
    from ..studio.heartbeats import pulse_view

    with pulse_view(load_study(folder, simulated=simulated), participant) as url:
        browse(url)
