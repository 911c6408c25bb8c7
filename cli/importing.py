"""The command that imports other programs' recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.errors import UserError
from ..core.words import counted, first_lines
from .common import ColumnsOption, DistanceMm, ScreenMm, ScreenPx, emit, parse_screen, parse_size

if TYPE_CHECKING:
    from ..acquisition import ImportOutcome

app = typer.Typer()

_MOST_LISTED = 40


@app.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Recordings, folders of them, or names with *.")
    ],
    into: Annotated[Path | None, typer.Option(metavar="DIR", help="The study to make or extend.")] = None,
    stimuli: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The pictures and videos that were shown.")
    ] = None,
    onset_pattern: Annotated[
        str | None, typer.Option(metavar="TEXT", help='The message at an onset, such as "SHOW {stimulus} *".')
    ] = None,
    offset_pattern: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The message at an offset, if there is one.")
    ] = None,
    onsets: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="stimulus, onset_s, offset_s: what was shown when.")
    ] = None,
    placement: Annotated[
        Literal["fit", "actual"] | None,
        typer.Option(help="How large stimuli were, if the files do not say: fitted, or pixel for pixel."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Change the onsets, places and geometry of earlier imports.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.h5", help="Write one session file, and no study.")
    ] = None,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="With --out. By default the output's name.")
    ] = None,
    columns: ColumnsOption = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
) -> None:
    """Make a study from other programs' recordings."""
    from .. import acquisition

    if into is not None and out is None:
        if participant is not None:
            raise UserError("--participant is for --out. In a study, `adgaze rename` changes an ID.")
        outcome = acquisition.import_project(
            files,
            into,
            stimuli=stimuli,
            screen_px=parse_size(screen_px, "--screen-px") if screen_px else None,
            screen_mm=parse_size(screen_mm, "--screen-mm") if screen_mm else None,
            distance_mm=distance_mm,
            columns=columns,
            onsets=onsets,
            onset_pattern=onset_pattern,
            offset_pattern=offset_pattern,
            placement=placement,
            replace=replace,
        )
        _print_outcome(outcome, into)
    elif out is not None and into is None:
        if len(files) > 1 or stimuli or placement or replace:
            raise UserError("Several files, --stimuli, --placement and --replace need --into, not --out.")
        summary = acquisition.import_recording(
            files[0],
            out,
            screen=parse_screen(screen_px, screen_mm, distance_mm),
            participant=participant,
            columns=columns,
            onsets=onsets,
            onset_pattern=onset_pattern,
            offset_pattern=offset_pattern,
        )
        emit(summary, None, [])
        print(f"Wrote {out}.")
    else:
        raise UserError("Give either --into DIR, for a study, or --out FILE.h5, for one session file.")


def _print_outcome(outcome: "ImportOutcome", into: Path) -> None:
    import pandas as pd

    rows = []
    for one in outcome.recordings:
        main = one.signals[0]
        rows.append(
            {
                "participant": one.participant,
                "recording": one.recording or one.file.name,
                "program": main.program,
                "signals": "+".join(signal.signal for signal in one.signals),
                "samples": main.samples,
                "rate_hz": f"{main.rate_hz:.1f}",
                "duration_s": f"{main.duration_s:.1f}",
                "lost": f"{main.lost_share:.1%}",
                "matched": f"{one.matched} of {one.showings}",
                "status": one.status,
            }
        )
    print(pd.DataFrame(rows).to_string(index=False))
    _print_list("Screen", outcome.screens)
    _print_list("Matched", [f"{one.name}: {one.file}" for one in outcome.matched])
    _print_list(
        "Not matched, and so in no result", [f"{one.name}: {one.reason}." for one in outcome.unmatched]
    )
    _print_list("Passed over", outcome.passed_over)
    _print_list("Notes", outcome.notes)
    if any(one.status == "differs" for one in outcome.recordings):
        print("\nNext: import again with --replace, if this import is the right one.")
    elif outcome.matched:
        print(f'\nNext:\n  adgaze aoi "{into}"\n  adgaze analyze "{into}"')
    elif outcome.unmatched:
        print("\nNext: import again, with the pictures and videos as --stimuli FOLDER.")
    else:
        print("\nNext: import again, with --onset-pattern or --onsets, and --stimuli FOLDER.")
    if outcome.failures:
        heading = f"The rest is in the study, but {counted(len(outcome.failures), 'recording')} failed:"
        raise UserError("\n  ".join([heading, *outcome.failures]), arguments=outcome.remedies)


def _print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{heading}:", *first_lines(lines, _MOST_LISTED), sep="\n  ")
