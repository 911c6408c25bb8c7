"""Writes another program's recording as a session file."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ...core.errors import UserError
from ...core.files import file_hash
from ...core.locking import enclosing_study_lock
from ...core.screen import Screen
from ...core.session import is_session_file
from ...core.session_writer import refuse_existing
from .reading import is_own_session, load_mapping

if TYPE_CHECKING:
    from ...configs.columns import ColumnMapping
    from .export import Export


def import_recording(
    path: str | Path,
    out: str | Path,
    *,
    screen: Screen | None = None,
    participant: str | None = None,
    columns: "ColumnMapping | str | Path | None" = None,
    onsets: str | Path | None = None,
    onset_pattern: str | None = None,
    offset_pattern: str | None = None,
) -> pd.DataFrame:
    """Write the gaze, pulse and ECG of an export or table as a session file, which must not exist yet.

    Parameters
    ----------
    screen, columns
        As for `read_gaze`.
    participant
        By default a plain table's own, or else the name of `out`. It also chooses among several recordings.
    onsets
        A table of `stimulus, onset_s, offset_s`, which lets `analyze` use the session.
    onset_pattern, offset_pattern
        As for `import_project`.

    Returns
    -------
    DataFrame
        A row for each signal: `signal, program, samples, rate_hz, start_s, duration_s, lost_share`.
    """
    from .export import GIVE_SCREEN, SCREEN_ARGUMENTS, screen_of
    from .onsets import read_onsets
    from .patterns import marked_showings
    from .recordings import warn_of_notes
    from .trials import trials_of
    from .writing import prepare, write_session

    path, out = Path(path), Path(out)
    if is_own_session(path):
        raise UserError(f"{path} is a session file, or a damaged HDF5 file. A session file needs no import.")
    if not is_session_file(out):
        raise UserError(f"The output is a session file, so its name must end in .h5, unlike {out}.")
    refuse_existing(out)
    export, participant = _chosen(path, load_mapping(columns), participant)
    warn_of_notes(export)
    if onset_pattern:
        export.showings = marked_showings(export, onset_pattern, offset_pattern)
    recording = prepare(export, screen_of(export, screen))
    if onsets is None:
        trials = trials_of(export.showings, recording.span_s)
    elif recording.screen is None and export.gaze is not None:
        raise UserError(
            f"{path} does not give the screen's geometry, which analysis needs. {GIVE_SCREEN}",
            arguments=SCREEN_ARGUMENTS,
        )
    else:
        trials = read_onsets(Path(onsets), recording.screen, *recording.span_s)
    attrs = {"participant": participant or out.stem, "imported_sha256": file_hash(path)}
    with enclosing_study_lock(out, "import"):
        write_session(out, recording, trials, attrs)
    return pd.DataFrame(recording.signals)


def _chosen(path: Path, mapping: "ColumnMapping | None", wanted: str | None) -> tuple["Export", str | None]:
    """The file's only recording, or the one that is wanted, with its participant."""
    from .file import ExportFile
    from .recordings import labels_of, recordings_in

    # Recordings are large, so only those that may be returned are kept: the first, and two that fit.
    names, found = [], []
    only = None
    for export in recordings_in(ExportFile(path, mapping)):
        only = None if names else export
        names.append((export.participant, export.recording))
        both = " ".join(filter(None, (export.participant, export.recording)))
        if wanted in (export.participant or "", export.recording or "", both) and len(found) < 2:
            found.append(export)
    if not names:
        raise UserError(f"{path} holds no samples. Import the file that has them.")
    if only is not None:
        # Only a plain table's participant was written by the user.
        return only, wanted or (only.participant if only.program == "table" else None)
    if len(found) != 1:
        is_people = len({participant for participant, _ in names}) == len(names)
        raise UserError(
            f"{path} holds {len(names)} {'participants' if is_people else 'recordings'}. Choose one of "
            f"{', '.join(labels_of(names)[:10])}, or import them all into a study.",
            arguments=["participant", "into"],
        )
    return found[0], wanted
