"""The commands for fixations and gaze divergence."""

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
    file_labels,
    parse_screen,
    parse_settings,
    tell,
)

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

# The columns that lead the printed table, and those that lead the written one.
_IGDI_PRINTED = ["file", "video", "igdi", "igdi_within_1", "igdi_within_2", "threshold_px"]
_IGDI_WRITTEN = [*_IGDI_PRINTED, "threshold_within_1_px", "threshold_within_2_px"]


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
    labels = file_labels(files)
    tables, unscaled = [], []
    for path in track(files, "Finding fixations") if len(files) > 1 else files:
        gaze, screen = read_gaze(path, given, columns)
        with naming(path):
            table = fixations_by_recording(gaze, screen, settings, all_events=events)
        table.insert(0, "file", labels[path])
        tables.append(table.assign(scale="screen" if screen else "data"))
        if not screen:
            unscaled.append(labels[path])
    filled = [table for table in tables if len(table)]
    emit(pd.concat(filled or tables), out, files)
    if unscaled:
        tell(
            f"No screen geometry for {with_more(unscaled, 1)}, "
            "so the detector took its scale from the gaze itself, which is a little less accurate. "
            "Give --screen-px, --screen-mm and --distance-mm if you know them."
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
    from ..analysis.divergence.synchrony import SYNCHRONY_COLUMNS
    from ..core.tables import write_table

    check_output(out, files)
    tables = []
    given = {"duration_s": duration_s, "px_per_deg": px_per_deg}
    for name, samples, known in _video_samples(files, study):
        with naming(name):
            tables.append(igdi_by_video(samples, **(given | known)).assign(file=name))
    table = pd.concat(tables)
    if out:  # all of the columns, which are too many for a terminal
        write_table(table[list(dict.fromkeys([*_IGDI_WRITTEN, *table]))], out)
    unit = "deg" if table["mean_dispersion_within_1_deg"].notna().any() else "px"
    has_two_viewings = table["igdi"].notna().any()
    dispersion = f"mean_dispersion_{unit}" if has_two_viewings else f"mean_dispersion_within_1_{unit}"
    printed = [*_IGDI_PRINTED, "igdi_low", "igdi_high", dispersion, *SYNCHRONY_COLUMNS]
    emit(table[printed].round(3), None, files)
    _tell_what_is_missing(table)


def _tell_what_is_missing(table: "pd.DataFrame") -> None:
    from ..analysis.divergence.synchrony import NO_DEGREES

    for name, video, note in zip(table["file"], table["video"], table["note"], strict=True):
        if note:
            tell(f"{name}, {video}: {note}.")
    for reason, videos in table[table["synchrony_reason"] != ""].groupby("synchrony_reason")["video"]:
        which = "" if len(videos) == len(table) else f" for {', '.join(map(str, videos))}"
        remedy = " Give --px-per-deg." if reason == NO_DEGREES else ""
        tell(f"There is no synchrony{which}: {reason}.{remedy}")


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
    labels = file_labels(files)
    for path in files:
        if path not in sessions:
            samples, _ = read_gaze(path)
            yield labels[path], samples, {}
    if sessions:
        from ..analysis.divergence.sessions import pooled_epochs
        from ..analysis.study.epochs import epoch_samples

        epochs, notes = pooled_epochs(sessions, study)
        for note in notes:
            tell(f"{note.removesuffix('.')} (--study DIR)." if "Name the study" in note else note)
        name = sessions[0].name if len(sessions) == 1 else f"{len(sessions)} sessions"
        for _, own in epochs.groupby("video"):
            # Epochs run a second past the video, so its length cannot be left to the samples.
            known = {"duration_s": own["duration_s"].max(), "px_per_deg": own["px_per_deg"].mean()}
            yield name, epoch_samples(own), known
