"""A local page that shows one person's heartbeats, and saves corrections beside the raw data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...analysis.heart import hrv_spans
from ...analysis.heart.wave import even_wave, known_samples
from ...analysis.study.person import Person, load_participant
from ...analysis.study.sessions import find_participants
from ...configs.study import Study
from ...core.errors import UserError
from ...core.local_server import page_beside, serve
from ...core.locking import study_lock
from ...core.tables import write_table
from .edits import Edit, apply_sound_rows, edited, rows_of
from .snapping import REACH_S, snap_beat

_GRID_HZ = 170
_LONGEST_VIEW_S = 120


def _rows(table: pd.DataFrame) -> list[list]:
    return table.astype(object).to_numpy(na_value=None).tolist()  # type: ignore[arg-type]


class _Editor:
    """The file is read anew for every request, since a spreadsheet or another editor may have changed it."""

    def __init__(self, person: Person) -> None:
        signal, session = person.heart_signal, person.session
        wave = signal and even_wave(
            *known_samples(*session[signal][["time_s", "value"]].T.to_numpy()), _GRID_HZ
        )
        if not (signal and wave):
            raise UserError(f"{person.id}'s session has no pulse wave or ECG.")
        self._person, self._detected = person, person.detected_beats
        self._written_ns = session.path.stat().st_mtime_ns
        # On the detector's clock: the stamps themselves may come in bursts.
        self._time_s, self._values = wave.time_s(np.arange(len(wave.values))), wave.values
        rising = np.diff(self._time_s, prepend=-np.inf) > 0
        self._time_s, self._values = self._time_s[rising], self._values[rising]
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

    def _require_session(self) -> None:
        path = self._person.session.path
        # Someone else may have been given the same ID since.
        if not path.exists() or path.stat().st_mtime_ns != self._written_ns:
            raise UserError(f"{self._person.id}'s session has been withdrawn or moved. Close this page.")

    def version(self) -> str:
        self._require_session()
        path = self._person.corrections_path
        return f"{path.stat().st_mtime_ns} {path.stat().st_size}" if path.exists() else ""

    def state(self) -> dict[str, Any]:
        version = self.version()
        corrections, unreadable = self._read()
        beats, faults = apply_sound_rows(self._person, corrections)
        rmssd = self._rmssd(beats, self._trials["start_s"], self._trials["end_s"])
        trials = self._trials[["trial", "start_s", "end_s"]].to_dict("records")
        return {
            "participant": self._person.id,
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
        inside = slice(*self._time_s.searchsorted([start_s, end_s]))
        return {
            "wave": np.column_stack([self._time_s[inside], self._values[inside]]).tolist(),
            "rmssd": self._rmssd(self._beats(), start_s, end_s)[0],
        }

    def snap(self, near_s: float) -> float:
        trusted_s = self._detected["time_s"][self._detected["interval_ok"]].to_numpy()
        beat_s = snap_beat(self._time_s, self._values, trusted_s, near_s, self._person.heart_signal or "ppg")
        if (self._beats()["time_s"] - beat_s).abs().min() <= REACH_S:
            raise UserError("No beat was added: the peak nearest to your click already has one.")
        return beat_s

    def edit(self, edit: Edit) -> None:
        with study_lock(self._person.study.folder, "edit"):
            self._save(edit)

    def _save(self, edit: Edit) -> None:
        self._require_session()
        person = self._person
        if person.session.path not in find_participants(person.study)[0].get(person.id, []):
            raise UserError(f"Not saved: this session is no longer that of {person.id}. Close this page.")
        # A file that cannot be read raises here, and so is never overwritten.
        changed = edited(self._person.read_corrections(), edit)
        try:
            write_table(changed, self._person.corrections_path)
        except OSError as error:
            raise UserError(
                f"Not saved: {self._person.corrections_path} cannot be written ({error.strerror}). "
                "Close any program that has it open."
            ) from error


def _seconds(request: Request, name: str) -> float:
    try:
        return float(request.query_params[name])
    except (KeyError, ValueError) as error:
        raise UserError(f"{name} must be a number.") from error


@contextmanager
def pulse_view(study: Study, participant: str) -> Iterator[str]:
    """Serve the page, and yield its address. Each change is saved at once."""
    editor = _Editor(load_participant(study, participant))

    async def edit(request: Request) -> Response:
        try:
            editor.edit(Edit.model_validate_json(await request.body()))
        except ValidationError as error:
            raise UserError("Corrections are rows of action, time_s and end_s.") from error
        return JSONResponse({})

    def view(request: Request) -> Response:
        return JSONResponse(editor.view(_seconds(request, "start_s"), _seconds(request, "end_s")))

    routes = [
        Route("/state", lambda _: JSONResponse(editor.state())),
        Route("/version", lambda _: JSONResponse(editor.version())),
        Route("/view", view),
        Route("/snap", lambda request: JSONResponse(editor.snap(_seconds(request, "near_s")))),
        Route("/edit", edit, methods=["POST"]),
    ]
    with serve([*routes, page_beside(__file__)]) as url:
        yield url
