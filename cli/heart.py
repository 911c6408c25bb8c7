"""The command for heart rate variability."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Files, Out, emit
from .importing import Columns

app = typer.Typer()


@app.command()
def hrv(
    files: Files,
    window_s: Annotated[float, typer.Option(help="Length of each window.")] = 30,
    beats: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write the beats here.")] = None,
    out: Out = None,
    low_pass_hz: Annotated[
        float | None, typer.Option(min=3, max=20, help="Smooth with a Butterworth filter, such as 7.")
    ] = None,
    columns: Columns = None,
) -> None:
    """RMSSD, SDNN, pNN50 and heart rate from a pulse wave, window by window."""
    import pandas as pd

    from ..acquisition.importers import read_ppg
    from ..analysis.heart import detect_beats, hrv_spans
    from ..analysis.heart.variability import window_edges
    from ..configs.pulse import PulseSettings
    from ..core.progress import track
    from ..core.tables import write_table

    settings = PulseSettings()
    windows, found = [], []
    for path in track(files, "Finding beats"):
        pulse = read_ppg(path, columns)
        edges = window_edges(pulse["time_s"], window_s)
        table = detect_beats(pulse["time_s"], pulse["ppg"], settings)
        windows.append(hrv_spans(table, edges[:-1], edges[1:], settings))
        found.append(table)
        for part in (windows[-1], found[-1]):
            part.insert(0, "file", path.name)
    emit(pd.concat(windows), out, files)
    if beats:
        write_table(pd.concat(found), beats)
