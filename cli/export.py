"""Commands that take things out of the study: a workbook, slides, BIDS, and replays and films."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import UserError
from ..core.memory import collect_garbage_seldom
from ..core.words import counted
from .common import Simulated, StudyFolder

if TYPE_CHECKING:
    from ..configs.study import Study

app = typer.Typer()


@app.command()
def export(
    folder: StudyFolder,
    xlsx: Annotated[
        Path | None, typer.Option(metavar="OUT.xlsx", help="A workbook, with a row per person for SPSS.")
    ] = None,
    pptx: Annotated[
        Path | None, typer.Option(metavar="OUT.pptx", help="Slides with editable charts.")
    ] = None,
    bids: Annotated[
        Path | None, typer.Option(metavar="OUT", help="A new folder for the recordings as a BIDS dataset.")
    ] = None,
    simulated: Simulated = False,
) -> None:
    """Write a workbook, slides or a BIDS dataset."""
    outs = {ending: out for ending, out in ((".xlsx", xlsx), (".pptx", pptx)) if out}
    if not outs and not bids:
        raise UserError("Say what to write: --xlsx OUT.xlsx, --pptx OUT.pptx or --bids FOLDER.")
    collect_garbage_seldom()
    from ..configs.study import load_study
    from ..core.locking import study_lock

    study = load_study(folder, simulated=simulated, need_files=bool(outs))
    with study_lock(study.folder, "export"):
        if outs:
            _hand_over(study, outs, bids)
        elif bids:
            _write_bids(study, bids)


def _hand_over(study: "Study", outs: dict[str, Path], bids: Path | None) -> None:
    """Whatever can be refused is refused before anything is written."""
    from ..analysis.export.bids import require_new_folder
    from ..analysis.export.handover import hand_over, require_new_files
    from ..analysis.study.pipeline import analyze

    require_new_files(outs)
    if bids:
        require_new_folder(bids)
    results = analyze(study)
    if bids:  # first, since the files may be meant to lie in its folder
        _write_bids(study, bids)
    written = hand_over(results, outs)
    for problem in results.problems:
        print(f"Left out: {problem}")
    for path in written:
        print(f"Wrote {path}{', of simulated data' if study.simulated else ''}.")


def _write_bids(study: "Study", out: Path) -> None:
    from ..analysis.export.bids import export_bids

    done = export_bids(study, out)
    for problem in done.problems:
        print(f"Left out: {problem}")
    noun = "simulated participant" if study.simulated else "participant"
    print(f"Wrote {counted(len(done.labels), noun)} to {done.folder}.")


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
    choice = {
        "simulated": simulated,
        "participant": participant,
        "trial": trial,
        "stimulus": stimulus,
        "attention": attention,
        "regions": regions,
    }
    if mp4:
        collect_garbage_seldom()

        from ..analysis.export.film import export_mp4

        notes = export_mp4(source, mp4, width_px=width_px, **choice)
        print(*notes, f"Wrote {mp4}.", sep="\n")
        return
    from ..studio.replay.opening import Start, open_replay

    open_replay(source, Start(**choice), open_browser=browser)
