"""One person's heartbeats as the page shows them, and their corrections, saved beside the raw data."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.heart import hrv_spans
from ...analysis.heart.wave import even_wave, known_samples
from ...analysis.study.cache import fingerprint
from ...analysis.study.person import Person, load_participant
from ...analysis.study.sessions import files_of
from ...configs.ledger import withdrawals_folder
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.tables import write_table
from .edits import Declined, Edit, apply_sound_rows, edited, rows_of
from .snapping import REACH_S, snap_beat

_GRID_HZ = 170
_LONGEST_VIEW_S = 120


def _rows(table: pd.DataFrame) -> list[list]:
    return table.astype(object).to_numpy(na_value=None).tolist()  # type: ignore[arg-type]


class BeatEditor:
    """The file is read anew for every request, since a spreadsheet or another editor may have changed it."""

    def __init__(self, person: Person, recording: str) -> None:
        session = person.session
        wave = None
        if person.heart_signal:
            samples = session[person.heart_signal]
            wave = even_wave(*known_samples(samples["time_s"], samples["value"]), _GRID_HZ)
        if not wave:
            raise UserError(f"{person.id}'s session has no pulse wave or ECG.")
        self._person = person
        self._detected = person.detected_beats
        self.recording = recording
        # On the detector's clock: the stamps themselves may come in bursts.
        time_s = wave.time_s(np.arange(len(wave.values)))
        rising = np.diff(time_s, prepend=-np.inf) > 0
        self._time_s = time_s[rising]
        self._values = wave.values[rising]
        self._gaps_s = np.column_stack([wave.gap_starts_s, wave.gap_ends_s])
        trials = session.trials.dropna(subset="end_s")
        self._trials = trials[trials["end_s"] > trials["start_s"]]

    def _read(self) -> tuple[pd.DataFrame, str]:
        """The corrections, or none and why the file cannot be read."""
        try:
            return self._person.read_corrections(), ""
        except UserError as error:
            return pd.DataFrame(), str(error)

    def _beats(self) -> pd.DataFrame:
        return apply_sound_rows(self._person, self._read()[0])[0]

    def _rmssd(self, beats: pd.DataFrame, starts_s: Any, ends_s: Any) -> list[dict[str, Any]]:
        now, detected = (
            hrv_spans(table, starts_s, ends_s, self._person.study.config.pulse)
            for table in (beats, self._detected)
        )
        pairs = zip(_rows(now[["rmssd_ms", "reason"]]), _rows(detected[["rmssd_ms"]]), strict=True)
        return [{"ms": ms, "reason": reason, "detected_ms": before} for (ms, reason), (before,) in pairs]

    def version(self) -> str:
        path = self._person.corrections_path
        return fingerprint(f"{self.recording} {self._time_s[-1]} {self._person.study.config.pulse}", [path])

    def state(self) -> dict[str, Any]:
        version = self.version()
        corrections, unreadable = self._read()
        beats, faults = apply_sound_rows(self._person, corrections)
        rmssd = self._rmssd(beats, self._trials["start_s"], self._trials["end_s"])
        trials = self._trials[["trial", "start_s", "end_s"]].to_dict("records")
        return {
            "participant": self._person.id,
            "recording": self.recording,
            "signal": self._person.heart_signal,
            "span_s": [self._time_s[0], self._time_s[-1]],
            "gaps_s": self._gaps_s.tolist(),
            "beats": _rows(beats[["time_s", "interval_ms", "interval_ok", "reason"]]),
            "trials": [trial | {"rmssd": own} for trial, own in zip(trials, rmssd, strict=True)],
            "corrections": [
                {"row": row, "fault": faults.get(at, "")} for at, row in enumerate(rows_of(corrections))
            ],
            "unreadable": unreadable,
            "version": version,
        }

    def view(self, start_s: float, end_s: float) -> dict[str, Any]:
        if not 0 < end_s - start_s <= _LONGEST_VIEW_S:
            raise UserError(f"A view lasts up to {_LONGEST_VIEW_S} s.")
        first, stop = self._time_s.searchsorted([start_s, end_s])
        return {
            "wave": np.column_stack([self._time_s[first:stop], self._values[first:stop]]).tolist(),
            "rmssd": self._rmssd(self._beats(), start_s, end_s)[0],
        }

    def snap(self, near_s: float) -> float:
        trusted_s = self._detected["time_s"][self._detected["interval_ok"]].to_numpy()
        beat_s = snap_beat(self._time_s, self._values, trusted_s, near_s, self._person.heart_signal or "ppg")
        if (self._beats()["time_s"] - beat_s).abs().min() <= REACH_S:
            raise Declined("No beat was added: the peak nearest to your click already has one.")
        return beat_s

    def save(self, edit: Edit) -> None:
        """The caller holds the study's lock."""
        path = self._person.corrections_path
        # A file that cannot be read raises here, and so is never overwritten.
        changed = edited(self._person.read_corrections(), edit)
        try:
            write_table(changed, path)
        except OSError as error:
            raise UserError(
                f"{path} cannot be written ({error.strerror}). Close any program that has it open."
            ) from error


def recording_of(paths: Sequence[Path]) -> str:
    """Tells a person's recording from that of someone who is later given the same ID."""
    return str(paths[0].stat().st_mtime_ns)


def editor_of(study: Study, participant: str) -> BeatEditor:
    """Finding beats takes a moment, so the last few are kept until the settings or the sessions change."""
    files = [*sorted(study.session_paths), *sorted(withdrawals_folder(study).glob("*"))]
    state = fingerprint(study.config.model_dump_json(), files)
    return _editor(study.folder, study.simulated, participant, state)


@lru_cache(3)
def _editor(folder: Path, simulated: bool, participant: str, _state: str) -> BeatEditor:
    study = load_study(folder, simulated=simulated, need_files=False)
    return BeatEditor(load_participant(study, participant), recording_of(files_of(study, participant)))
