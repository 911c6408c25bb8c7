"""Commands that take recordings out of the study: BIDS, and replay in the browser or as a film."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Simulated, StudyFolder

app = typer.Typer()


@app.command()
def export(
    folder: StudyFolder,
    bids: Annotated[Path, typer.Option(metavar="OUT", help="A new folder for the dataset.")],
    simulated: Simulated = False,
) -> None:
    """Write the recordings as a BIDS dataset."""
    from ..analysis.export.bids import export_bids
    from ..configs.study import load_study

    done = export_bids(load_study(folder, simulated=simulated, need_files=False), bids)
    for problem in done.problems:
        print(f"Left out: {problem}")
    count = len(done.labels)
    print(f"Wrote {count} {'simulated ' * simulated}participant{'s' * (count != 1)} to {done.folder}.")


@app.command()
def replay(
    source: Annotated[Path, typer.Argument(metavar="DIR|FILE.h5", help="A study, or one session file.")],
    simulated: Simulated = False,
    participant: Annotated[str, typer.Option(metavar="ID", help="One person, in place of everyone.")] = "",
    trial: Annotated[str, typer.Option(metavar="NAME", help="Such as viewing1/ad01, or reading.")] = "",
    stimulus: Annotated[str, typer.Option(metavar="NAME", help="A video or a page.")] = "",
    attention: Annotated[bool, typer.Option("--attention", help="Draw an attention map, not gaze.")] = False,
    regions: Annotated[bool, typer.Option("--regions", help="Outline the regions.")] = False,
    mp4: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Write a film, and open no page.")
    ] = None,
    width_px: Annotated[int, typer.Option(help="The film's width.")] = 1280,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
) -> None:
    """Play gaze over what was shown, in the browser or into an MP4 file."""
    choice = {"simulated": simulated, "participant": participant, "trial": trial, "stimulus": stimulus}
    choice |= {"attention": attention, "regions": regions}
    if mp4:
        from ..analysis.export.film import export_mp4

        notes = export_mp4(source, mp4, width_px=width_px, **choice)
        print(*notes, f"Wrote {mp4}.", sep="\n")
        return
    from ..analysis.replay.server import replay_view
    from ..core.local_server import browse

    with replay_view(source, **choice) as url:
        browse(url, open_browser=browser, saves=False)
