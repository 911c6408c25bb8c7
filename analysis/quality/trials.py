"""Data quality, trial by trial and for a whole session."""

import hashlib
import json
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.sampling import dropped_share, rate_runs, sampling_rate_hz
from ...core.session import Session
from ...core.signals import HEART_SIGNALS, SIGNALS
from ..gaze.quality import precision_in_spans
from ..heart import hrv_spans
from ..study.timeline import declared_rate_hz, each_part

if TYPE_CHECKING:
    from ..study.person import Person

_DESCRIBING = (
    "origin",
    "status",
    "parts",
    "condition",
    "started",
    "refresh_hz",
    "adgaze_version",
    "psychopy_version",
    *(f"screen_{name}" for name in ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")),
    *(f"gaze_{name}" for name in ("source", "maker", "model", "firmware", "sdk_version")),
    *(f"{signal}_{name}" for signal in HEART_SIGNALS for name in ("source", "maker", "model")),
    *(f"latency_{name}_ms" for name in ("display", "sound", "pulse", "ecg")),
)


def trial_quality(person: "Person") -> pd.DataFrame:
    """Each trial's quality while its stimuli showed or, if it had none, throughout."""
    session = person.session
    trials = session.trials
    shown = session.shown_spans.reindex(trials["trial"])
    start_s = np.where(shown["onset_s"].isna(), trials["start_s"], shown["onset_s"]).astype(float)
    end_s = np.where(shown["offset_s"].isna(), trials["end_s"], shown["offset_s"]).astype(float)
    end_s = np.fmax(end_s, start_s + 1e-3)
    table = trials[["trial", "kind", "stimulus", "outcome"]].assign(
        shows_stimulus=shown["onset_s"].notna().to_numpy(), duration_s=end_s - start_s
    )
    figures: dict[str, Any] = dict.fromkeys(
        ["accuracy_deg", "precision_deg", "gaze_loss", "gaze_invalid"], np.nan
    )
    if len(session["gaze"]):
        figures = {"accuracy_deg": _accuracy(session, (start_s + end_s) / 2)}
        figures |= _gaze(person, start_s, end_s)
    for signal in SIGNALS:
        used = len(session[signal]) or f"{signal}_source" in session.attrs
        figures[f"{signal}_gap_s"] = _overlap(session["gaps"], signal, start_s, end_s) if used else np.nan
    playback = session.events("playback").drop_duplicates("trial", keep="last").set_index("trial")
    playback = playback.reindex(trials["trial"], columns=["frames_shown", "frames_due"]).astype(float)
    figures["dropped_frames"] = dropped_share(*playback.to_numpy().T)
    figures |= {"pulse_usable": np.nan, "pulse_fault": ""}
    if person.heart_signal and len(trials):
        pulse = hrv_spans(person.beats, start_s, end_s, person.study.config.pulse)
        figures |= {
            "pulse_usable": pulse["usable_share"].to_numpy(),
            "pulse_fault": pulse["reason"].to_numpy(),
        }
    return table.assign(**figures)


def _accuracy(session: Session, time_s: NDArray) -> NDArray:
    """Drift is taken to grow evenly from one validation or drift check to the next."""
    checks = session.events("validation").reindex(columns=["time_s", "purpose", "accuracy_deg", "passed"])
    checks = checks.dropna(subset="accuracy_deg")
    if checks.empty:
        return np.full(len(time_s), np.nan)
    checked_s, accuracy = checks["time_s"].to_numpy(float), checks["accuracy_deg"].to_numpy(float)
    following = np.searchsorted(checked_s, time_s).clip(max=len(checks) - 1)
    # A check of a new calibration says nothing about the old one.
    anew = (checks["purpose"].to_numpy() == "opening")[following] & (checked_s[following] > time_s)
    drifted_deg = np.where(anew, accuracy[(following - 1).clip(0)], np.interp(time_s, checked_s, accuracy))
    # A drift check's one central target cannot clear an error that a failed validation found all over.
    opening = checks[checks["purpose"] == "opening"]
    failed_deg = np.r_[0, opening["accuracy_deg"].where(opening["passed"].eq(False), 0)]
    return np.maximum(drifted_deg, failed_deg[np.searchsorted(opening["time_s"], time_s)])


def _gaze(person: "Person", start_s: NDArray, end_s: NDArray) -> dict[str, NDArray]:
    gaze = person.session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float).T
    first, stop = np.searchsorted(gaze[0], [start_s, end_s])
    running = np.r_[0, np.cumsum(np.isfinite(gaze[1] + gaze[2]))]
    valid = running[stop] - running[first]
    due = np.floor(_samples_due(person.session, start_s, end_s))
    precision = np.full(len(start_s), np.nan)
    for stretch in person.stretches:
        own = (start_s >= stretch.start_s) & (start_s < stretch.end_s)
        precision[own] = precision_in_spans(gaze, stretch.screen, start_s[own], end_s[own])
    with np.errstate(divide="ignore", invalid="ignore"):
        loss = 1 - valid / np.maximum(due, stop - first)
        invalid = 1 - valid / (stop - first)
    return {"precision_deg": precision, "gaze_loss": loss, "gaze_invalid": invalid}


def _samples_due(session: Session, start_s: NDArray, end_s: NDArray) -> NDArray:
    """The samples of each span at the measured rate of its session file. A device's claim may be false."""
    stamps_s = [part["time_s"].to_numpy() for part in each_part(session, "gaze")]
    # Other programs may set a rate for each block. In a live session, a fall in rate is a loss.
    if session.attrs.get("origin") == "imported":
        stamps_s = [own[run] for own in stamps_s for run in rate_runs(own)]
    breaks_s = [(before[-1] + after[0]) / 2 for before, after in pairwise(stamps_s)]
    due = np.zeros(len(start_s))
    for own, (from_s, to_s) in zip(stamps_s, pairwise([-np.inf, *breaks_s, np.inf]), strict=True):
        shared_s = np.minimum(end_s, to_s) - np.maximum(start_s, from_s)
        due += np.where(shared_s > 0, shared_s * sampling_rate_hz(own), 0)
    return due


def _rates(session: Session) -> dict[str, float]:
    rates = {}
    for signal in SIGNALS:
        longest = max(each_part(session, signal), key=len)
        rates[f"{signal}_rate_hz"] = sampling_rate_hz(longest["time_s"].to_numpy(float))
        rates[f"{signal}_declared_rate_hz"] = declared_rate_hz(session, signal) or np.nan
    return rates


def _overlap(gaps: pd.DataFrame, stream: str, start_s: NDArray, end_s: NDArray) -> NDArray:
    if gaps.empty:
        return np.zeros(len(start_s))
    own = gaps.loc[gaps["stream"] == stream, ["start_s", "end_s"]].to_numpy(float)
    return (np.fmin(end_s[:, None], own[:, 1]) - np.maximum(start_s[:, None], own[:, 0])).clip(0).sum(axis=1)


def _time_mean(quality: pd.DataFrame, column: str) -> float:
    values = quality[column].to_numpy(float)
    is_known = ~np.isnan(values)
    if not is_known.any():
        return np.nan
    return float(np.average(values[is_known], weights=quality["duration_s"].to_numpy()[is_known]))


def session_quality(person: "Person") -> pd.DataFrame:
    """One row: how the session went, and what it was recorded with."""
    session, quality = person.session, person.quality
    done = quality[quality["outcome"] == "complete"]
    gaze_trials = done[done["shows_stimulus"]]
    checks = session.events("validation").reindex(columns=["purpose", "accuracy_deg", "overridden"])
    accuracy = checks.groupby("purpose")["accuracy_deg"].last()
    gaze, rates = session["gaze"], _rates(session)
    steps_s = np.diff(gaze["time_s"])
    recorded = [str(name) for name, has_any in gaze.notna().any().items() if has_any]
    row = {
        "trials_complete": len(done),
        "duration_s": session.trials["end_s"].max() - session.trials["start_s"].min(),
        "opening_accuracy_deg": accuracy.get("opening", np.nan),
        "closing_accuracy_deg": accuracy.get("closing", np.nan),
        "calibrations": len(session.events("calibration")),
        "overrides": int(checks["overridden"].eq(True).sum()),
        **{
            name: _time_mean(gaze_trials, name)
            for name in ("accuracy_deg", "precision_deg", "gaze_loss", "dropped_frames")
        },
        **{f"{signal}_gap_s": quality[f"{signal}_gap_s"].sum(min_count=1) for signal in SIGNALS},
        "heart_signal": person.heart_signal or "",
        "pulse_usable": _time_mean(done, "pulse_usable"),
        "beat_corrections": len(person.read_corrections()) if person.heart_signal else 0,
        **rates,
        "measured_rate_hz": rates["gaze_rate_hz"],
        "step_spread_ms": 1000 * np.subtract(*np.percentile(steps_s, [75, 25])) if len(steps_s) else np.nan,
        "eyes": " and ".join(eye for eye in ("left", "right") if f"{eye}_x_px" in recorded),
        "gaze_signals": ", ".join(recorded),
        "notes": " | ".join(session.events("note").get("text", [])),
        "stimuli_version": _stimuli_version(session),
    }
    return pd.DataFrame([row | {name: session.attrs.get(name, np.nan) for name in _DESCRIBING}])


def _stimuli_version(session: Session) -> str:
    hashes = json.loads(session.documents.get("stimulus_hashes.json", "{}"))
    return hashlib.sha256(repr(sorted(hashes.items())).encode()).hexdigest()[:8] if hashes else ""
