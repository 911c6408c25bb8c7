"""The commands for fixations and gaze divergence."""

import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import UserError, naming
from ..core.words import with_more
from .common import (
    ColumnsOption,
    DistanceMm,
    Files,
    Out,
    ScreenMm,
    ScreenPx,
    check_output,
    emit,
    parse_screen,
    parse_settings,
)

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

_IGDI_FIRST = [
    *("file", "video", "igdi", "igdi_within_1", "igdi_within_2"),
    *("threshold_px", "threshold_within_1_px", "threshold_within_2_px"),
]


class Method(str, Enum):
    adaptive = "adaptive"
    ivt = "ivt"
    idt = "idt"


@app.command()
def fixations(
    files: Files,
    out: Out = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    method: Annotated[Method, typer.Option(help="I-VT and I-DT are for comparison.")] = Method.adaptive,
    events: Annotated[bool, typer.Option("--events", help="List saccades and blinks too.")] = False,
    max_gap_s: Annotated[float | None, typer.Option(help="The longest loss that is bridged.")] = None,
    min_duration_s: Annotated[float | None, typer.Option(help="The shortest fixation.")] = None,
    velocity_deg_s: Annotated[float | None, typer.Option(help="The threshold of I-VT (30).")] = None,
    dispersion_deg: Annotated[float | None, typer.Option(help="The threshold of I-DT (1).")] = None,
    columns: ColumnsOption = None,
) -> None:
    """Fixations, including pursuit, from gaze samples."""
    import pandas as pd

    from ..acquisition.importers import read_gaze
    from ..analysis.gaze.recordings import fixations_by_recording
    from ..configs.fixations import FixationSettings
    from ..core.progress import track

    check_output(out, files)
    given = parse_screen(screen_px, screen_mm, distance_mm)
    settings = parse_settings(FixationSettings, locals() | {"method": method.value})
    tables, unscaled = [], []
    for path in track(files, "Finding fixations") if len(files) > 1 else files:
        gaze, screen = read_gaze(path, given, columns)
        with naming(path):
            table = fixations_by_recording(gaze, screen, settings, all_events=events)
        table.insert(0, "file", path.name)
        tables.append(table.assign(scale="screen" if screen else "data"))
        if not screen:
            unscaled.append(path.name)
    emit(pd.concat([table for table in tables if len(table)] or tables), out, files)
    if unscaled:
        print(
            f"No screen geometry for {with_more(unscaled, 1)}, "
            "so the detector took its scale from the gaze itself, which is a little less accurate. "
            "Give --screen-px, --screen-mm and --distance-mm if you know them.",
            file=sys.stderr,
        )


@app.command()
def igdi(
    files: Files,
    out: Out = None,
    px_per_deg: Annotated[
        float | None, typer.Option(help="A table's pixels in one degree, which synchrony needs.")
    ] = None,
    duration_s: Annotated[
        float | None, typer.Option(help="The videos' length, if a table runs on past their end.")
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The study whose exclusions apply to files outside its folder."),
    ] = None,
) -> None:
    """The eye-gaze divergence index of each video, between and within viewings, and its synchrony."""
    import pandas as pd

    from ..analysis.divergence import igdi_by_video
    from ..analysis.divergence.synchrony import NO_DEGREES, SYNCHRONY_COLUMNS
    from ..core.tables import write_table

    check_output(out, files)
    tables = []
    given = {"duration_s": duration_s, "px_per_deg": px_per_deg}
    for name, samples, known in _video_samples(files, study):
        with naming(name):
            tables.append(igdi_by_video(samples, **(given | known)).assign(file=name))
    table = pd.concat(tables)
    if out:  # all of the columns, which are too many for a terminal
        write_table(table[list(dict.fromkeys([*_IGDI_FIRST, *table]))], out)
    unit = "deg" if table["mean_dispersion_within_1_deg"].notna().any() else "px"
    spread = f"mean_dispersion{'' if table['igdi'].notna().any() else '_within_1'}_{unit}"
    emit(table[[*_IGDI_FIRST[:6], "igdi_low", "igdi_high", spread, *SYNCHRONY_COLUMNS]].round(3), None, files)
    for name, video, note in zip(table["file"], table["video"], table["note"], strict=True):
        if note:
            print(f"{name}, {video}: {note}.", file=sys.stderr)
    for reason, videos in table[table["synchrony_reason"] != ""].groupby("synchrony_reason")["video"]:
        which = "" if len(videos) == len(table) else f" for {', '.join(map(str, videos))}"
        remedy = " Give --px-per-deg." if reason == NO_DEGREES else ""
        print(f"There is no synchrony{which}: {reason}.{remedy}", file=sys.stderr)


def _video_samples(
    files: list[Path], study: Path | None
) -> "Iterator[tuple[str, pd.DataFrame, dict[str, float]]]":
    """Each table by itself, then all session files together, with what they say of each video."""
    from ..acquisition.importers import read_gaze
    from ..core.session import is_session_file

    sessions = [path for path in files if is_session_file(path)]
    if study and len(sessions) < len(files):
        raise UserError(
            "--study applies to session files only. Remove excluded people from a table yourself."
        )
    for path in files:
        if path not in sessions:
            yield path.name, read_gaze(path)[0], {}
    if sessions:
        from ..analysis.divergence.sessions import pooled_epochs
        from ..analysis.study.epochs import epoch_samples

        epochs, notes = pooled_epochs(sessions, study)
        for note in notes:
            print(f"{note[:-1]} (--study DIR)." if "Name the study" in note else note, file=sys.stderr)
        name = sessions[0].name if len(sessions) == 1 else f"{len(sessions)} sessions"
        for _, own in epochs.groupby("video"):
            # Epochs run a second past the video, so its length cannot be left to the samples.
            known = {"duration_s": own["duration_s"].max(), "px_per_deg": own["px_per_deg"].mean()}
            yield name, epoch_samples(own), known
