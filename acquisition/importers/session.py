"""Writes another program's recording as a session file."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ...core.errors import UserError, naming
from ...core.files import file_hash
from ...core.locking import enclosing_study_lock
from ...core.names import require_one_spelling
from ...core.positions import require_pixels
from ...core.recordings import RECORDING_COLUMNS
from ...core.screen import Screen
from ...core.session import is_session_file
from ...core.session_writer import SessionWriter, refuse_existing, screen_attrs
from ...core.signals import SIGNALS
from .onsets import log_trials, read_onsets
from .reading import read_recording

if TYPE_CHECKING:
    from ...configs.columns import ColumnMapping


def import_recording(
    path: str | Path,
    out: str | Path,
    *,
    screen: Screen | None = None,
    participant: str | None = None,
    columns: "ColumnMapping | str | Path | None" = None,
    onsets: str | Path | None = None,
) -> pd.DataFrame:
    """Write the gaze, pulse and ECG of an export or table as a session file, which must not exist yet.

    Parameters
    ----------
    screen, columns
        As for `read_gaze`.
    participant
        By default a plain table's own, or else the name of `out`.
    onsets
        A table of `stimulus, onset_s, offset_s`, which lets `analyze` use the session.

    Returns
    -------
    DataFrame
        A row for each signal: `signal, program, samples, rate_hz, start_s, duration_s, lost_share`.
    """
    from ..binocular import unknown_eyes
    from .export import GIVE_SCREEN, SCREEN_ARGUMENTS, checked_rate_hz

    path, out = Path(path), Path(out)
    if is_session_file(path):
        raise UserError(
            f"{path} is an HDF5 file. A session file needs no import; export any other as a table."
        )
    if not is_session_file(out):
        raise UserError(f"The output is a session file, so its name must end in .h5, unlike {out}.")
    refuse_existing(out)
    recording = read_recording(path, screen, columns, SIGNALS)
    streams, summary = {}, []
    for signal, table in recording.samples.items():
        value = "x_px" if signal == "gaze" else signal
        if "participant" in table:
            people = table["participant"].unique()
            with naming(path):
                require_one_spelling(people, "participant")
            if len(people) > 1 and participant not in people:
                raise UserError(
                    f"{path} holds {len(people)} participants. Choose one.", arguments=["participant"]
                )
            table = table[table["participant"] == participant] if len(people) > 1 else table
            participant = participant or people[0]
        time_s = table["time_s"].to_numpy()
        rate_hz, lost = checked_rate_hz(path, time_s), table[value].isna().mean()
        if signal == "gaze":
            with naming(path):
                require_pixels(*table[["x_px", "y_px"]].dropna().to_numpy().T)
        summary.append(
            (signal, recording.program, len(table), rate_hz, time_s[0], time_s[-1] - time_s[0], lost)
        )
        streams[signal] = {
            "value" if n == signal else n: table[n].to_numpy() for n in table if n not in RECORDING_COLUMNS
        }
    if "gaze" in streams and "left_x_px" not in streams["gaze"]:
        streams["gaze"] |= unknown_eyes(len(streams["gaze"]["time_s"]))

    trials = []
    if onsets is not None:
        if recording.screen is None and "gaze" in streams:
            raise UserError(
                f"{path} does not give the screen's geometry, which analysis needs. {GIVE_SCREEN}",
                arguments=SCREEN_ARGUMENTS,
            )
        start_s = min(stream["time_s"][0] for stream in streams.values())
        end_s = max(stream["time_s"][-1] for stream in streams.values())
        trials = read_onsets(Path(onsets), recording.screen, start_s, end_s)

    with enclosing_study_lock(out, "import"), SessionWriter(out) as writer:
        writer.set_attrs({"participant": participant or out.stem, "origin": "imported", "status": "complete"})
        writer.set_attrs({"imported_from": recording.program, "imported_sha256": file_hash(path)})
        writer.set_attrs({"adgaze_version": version("adgaze")})
        writer.set_attrs({f"{row[0]}_rate_hz": row[3] for row in summary})
        writer.set_attrs(screen_attrs(recording.screen) if recording.screen else {})
        for signal, stream in streams.items():
            writer.append(signal, stream)
        log_trials(writer, trials, recording.messages)
    names = ["signal", "program", "samples", "rate_hz", "start_s", "duration_s", "lost_share"]
    return pd.DataFrame(summary, columns=names)
