"""Checks a recording's samples, and writes them as a session file."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, naming
from ...core.positions import require_pixels
from ...core.screen import Screen
from ...core.session_writer import SessionWriter, screen_attrs
from .export import Export, checked_rate_hz
from .recordings import samples_of
from .trials import ImportedTrial, log_trials

_OPENING_CHANGES = 100


class Identity(NamedTuple):
    """Digests of a recording's samples."""

    whole: str
    # Of the first ones, which a file that was copied only in part has too.
    opening: str
    samples: int

    @property
    def attrs(self) -> dict[str, Any]:
        return {
            "imported_identity": self.whole,
            "imported_opening": self.opening,
            "imported_samples": self.samples,
        }


class SignalSummary(NamedTuple):
    signal: str
    program: str
    samples: int
    rate_hz: float
    start_s: float
    duration_s: float
    lost_share: float


@dataclass
class ImportedRecording:
    export: Export
    screen: Screen | None
    # By signal, in the project's own units.
    samples: dict[str, pd.DataFrame]
    signals: list[SignalSummary]

    @cached_property
    def span_s(self) -> tuple[float, float]:
        times_s = [table["time_s"] for table in self.samples.values()]
        return min(one.iloc[0] for one in times_s), max(one.iloc[-1] for one in times_s)


def prepare(export: Export, screen: Screen | None) -> ImportedRecording:
    samples = samples_of(export, screen)
    if not samples:
        raise UserError(f"{export.path} holds no samples of gaze, pulse or ECG.")
    signals = []
    for signal, table in samples.items():
        time_s = table["time_s"].to_numpy()
        rate_hz = checked_rate_hz(export.path, time_s)
        is_lost = table["x_px" if signal == "gaze" else signal].isna().to_numpy()
        if signal == "gaze":
            with naming(export.path):
                require_pixels(table["x_px"].to_numpy()[~is_lost], table["y_px"].to_numpy()[~is_lost])
        duration_s = time_s[-1] - time_s[0]
        signals.append(
            SignalSummary(signal, export.program, len(table), rate_hz, time_s[0], duration_s, is_lost.mean())
        )
    return ImportedRecording(export, screen, samples, signals)


def identity(export: Export) -> Identity:
    """The same for a recording whatever its file is called, and whatever is imported along with it."""
    table = export.gaze if export.gaze is not None else next(iter(export.heart.values()))
    if table.empty:
        raise UserError(f"{export.path} has a recording without samples.")
    # A recording that only its file's name gives a name to has no participant.
    names = [export.participant, export.participant and export.recording]
    start = json.dumps([*names, round(float(table["time_s"].iloc[0]))]).encode()
    # One column, which is the same if it is exported again with more of them.
    column = next(table[name] for name in ("left_x", "right_x", "x", *export.heart) if name in table)
    values = np.nan_to_num(column.to_numpy(float)).round(4)
    # Lost samples look the same in everyone's recording, so only changes count.
    changes = np.flatnonzero(np.diff(values))
    opening = values[: changes[_OPENING_CHANGES]] if len(changes) > _OPENING_CHANGES else values

    def digest(part: NDArray) -> str:
        return hashlib.sha256(start + part.tobytes()).hexdigest()[:32]

    return Identity(whole=digest(values), opening=digest(opening), samples=len(values))


def write_session(
    out: Path, recording: ImportedRecording, trials: list[ImportedTrial], attrs: Mapping[str, Any]
) -> None:
    export = recording.export
    with SessionWriter(out) as writer:
        writer.set_attrs({"origin": "imported", "status": "complete", "adgaze_version": version("adgaze")})
        writer.set_attrs({"imported_from": export.program, **identity(export).attrs, **attrs})
        writer.set_attrs({f"{one.signal}_rate_hz": one.rate_hz for one in recording.signals})
        if recording.screen:
            writer.set_attrs(screen_attrs(recording.screen))
        for signal, table in recording.samples.items():
            writer.append(
                signal, {"value" if name == signal else str(name): table[name].to_numpy() for name in table}
            )
        log_trials(writer, trials, export.messages, export.showings, attrs.get("part", 1))
