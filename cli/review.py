"""Commands for looking at one session."""

from typing import Annotated

import typer

from .common import BrowserOption, Simulated, StudyFolder

app = typer.Typer()
ParticipantOption = Annotated[str, typer.Option(metavar="ID", help="Whose session.")]


@app.command()
def quality(folder: StudyFolder, participant: ParticipantOption, simulated: Simulated = False) -> None:
    """Write one session's quality page."""
    from ..analysis.quality.review import review_session
    from ..configs.study import load_study
    from ..core.locking import study_lock

    study = load_study(folder, simulated=simulated)
    with study_lock(study.folder, "quality"):
        path, findings = review_session(study, participant)
    print(*findings, f"Details: {path}", sep="\n")


@app.command()
def pulse(
    folder: StudyFolder,
    participant: ParticipantOption,
    simulated: Simulated = False,
    browser: BrowserOption = True,
) -> None:
    """See one person's heartbeats in the browser, and correct them."""
    from ..configs.study import load_study
    from ..studio.heartbeats.editor import editor_of
    from ..studio.launch import open_studio

    study = load_study(folder, simulated=simulated)
    editor_of(study, participant)  # what cannot be shown is refused before a page opens
    query = {"participant": participant, "simulated": "true" if simulated else "false"}
    open_studio(study.folder, "heartbeats", open_browser=browser, **query)
