"""The command for heart rate variability."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import UserError, naming, suggest
from .common import ColumnsOption, Files, Out, check_output, emit, file_labels, parse_settings, tell

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()


class Polarity(str, Enum):
    auto = "auto"
    up = "up"
    down = "down"


class SignalOption(str, Enum):
    ecg = "ecg"
    ppg = "ppg"


@app.command()
def hrv(
    files: Files,
    window_s: Annotated[float, typer.Option(help="The length of each window.")] = 30,
    out: Out = None,
    beats: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write the beats here.")] = None,
    corrections: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help="Your corrections: action (add, remove, reject), time_s, end_s, file."
        ),
    ] = None,
    signal: Annotated[
        SignalOption | None, typer.Option(help="Which to measure in a file with both. By default the ECG.")
    ] = None,
    low_pass_hz: Annotated[float, typer.Option(help="A pulse wave's low-pass cutoff, from 3 to 20.")] = 8,
    polarity: Annotated[Polarity, typer.Option(help="Which way a pulse moves the signal.")] = Polarity.auto,
    columns: ColumnsOption = None,
) -> None:
    """RMSSD, SDNN, pNN50 and heart rate from an ECG or a pulse wave, window by window."""
    inputs = [*files, *filter(None, [corrections])]
    check_output(out, inputs)
    check_output(beats, inputs)
    if beats and out and beats.resolve() == out.resolve():
        raise UserError("Give --beats and --out different names.")

    import pandas as pd

    from ..acquisition.importers import read_heart
    from ..analysis.heart.recordings import heart_signal_in, hrv_by_recording
    from ..configs.pulse import PulseSettings
    from ..core.progress import track
    from ..core.tables import write_table

    settings = parse_settings(PulseSettings, {"low_pass_hz": low_pass_hz, "polarity": polarity.value})
    labels = file_labels(files)
    by_file = _corrections(corrections, [labels[path] for path in files]) if corrections else {}
    all_windows, all_beats = [], []
    for path in track(files, "Finding beats"):
        samples = read_heart(path, columns, signal.value if signal else None)
        with naming(path):
            own_windows, own_beats = hrv_by_recording(samples, window_s, settings, by_file.get(labels[path]))
        if own_windows.empty:
            tell(f"{path} is shorter than one window of {window_s:g} s. See --window-s.")
        for table in (own_windows, own_beats):
            table.insert(0, "file", labels[path])
            table["signal"] = heart_signal_in(samples)
        all_windows.append(own_windows)
        all_beats.append(own_beats)
    if beats:
        write_table(pd.concat(all_beats), beats)
    emit(pd.concat(all_windows), out, inputs)


def _corrections(path: Path, names: list[str]) -> "dict[str, pd.DataFrame]":
    from ..core.tables import read_table

    table = read_table(
        path,
        numbers=("time_s", "end_s", "viewing"),
        text=("action", "file", "participant", "video"),
        optional=("end_s", "viewing", "file", "participant", "video"),
        others=False,
    )
    if "file" not in table:
        if len(names) > 1:
            raise UserError(f"{path} needs a column named file, to say which input each correction is for.")
        return {names[0]: table}
    for name in table["file"]:
        if name not in names:
            remedy = suggest(name, names)
            raise UserError(f"{path} corrects '{name}', which is not among the inputs. {remedy}")
    return {name: table.loc[table["file"] == name] for name in names}
