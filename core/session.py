"""Reads a session file as DataFrames."""

import json
import warnings
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .errors import UserError, suggest
from .scenes import SCENE_COLUMNS
from .screen import Screen
from .seal import is_seal_broken
from .session_writer import FORMAT_VERSION
from .signals import HEART_SIGNALS, SIGNAL_COLUMNS, SIGNALS, HeartSignal
from .trials import read_record
from .zeroed import drop_zeroed_gaze, evident_damage, has_zeroed_text

_TEXT_COLUMNS = {"trial", "stimulus", "region", "event", "details", "question", "label", "text", "stream"}
_STANDARD_COLUMNS = {
    **SIGNAL_COLUMNS,
    "scenes": SCENE_COLUMNS,
    "events": ("time_s", "event", "trial", "details"),
    "answers": ("time_s", "trial", "stimulus", "question", "value", "label", "response_time_s", "text"),
    "gaps": ("stream", "start_s", "end_s"),
    "clock_offsets": (),
    "validations": (),
    "block_pairs": (),
    "block_ratings": (),
    "block_detection": (),
}


@dataclass
class Session:
    """One recording. `session["gaze"]` is a table; a standard one without rows is empty."""

    path: Path
    attrs: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    documents: dict[str, str]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self.tables:
            return self.tables[name]
        if name not in _STANDARD_COLUMNS:
            known = {*self.tables, *_STANDARD_COLUMNS}
            raise UserError(f"{self.path.name} has no table '{name}'. {suggest(name, known)}")
        columns = _STANDARD_COLUMNS[name]
        return pd.DataFrame({c: np.empty(0, object if c in _TEXT_COLUMNS else float) for c in columns})

    @property
    def participant(self) -> str:
        return str(self.attrs.get("participant", ""))

    @property
    def screen(self) -> Screen | None:
        values = [self.attrs.get(f"screen_{field.name}") for field in fields(Screen)]
        return None if None in values else Screen(*values)  # type: ignore[arg-type]

    @property
    def heart_signal(self) -> HeartSignal | None:
        """The best of the heart's signals that were recorded."""
        return next((name for name in HEART_SIGNALS if len(self[name])), None)

    @property
    def latency_shifts_s(self) -> dict[str, float]:
        """What to add to a table's times to get those of the light and of the body."""
        return {
            "scenes": self.attrs.get("latency_display_ms", 0) / 1000,
            "ppg": -self.attrs.get("latency_pulse_ms", 0) / 1000,
            "ecg": -self.attrs.get("latency_ecg_ms", 0) / 1000,
        }

    def extent_s(self) -> tuple[float, float]:
        """The first and the last time of the signals, events and scenes."""
        times_s = [self[name]["time_s"] for name in (*SIGNALS, "events", "scenes") if len(self[name])]
        if not times_s:
            return 0, 0
        return min(column.min() for column in times_s), max(column.max() for column in times_s)

    def events(self, event: str) -> pd.DataFrame:
        """The events of one name, with `time_s`, `trial` and a column for each detail."""
        events = self["events"]
        at = np.flatnonzero(events["event"].to_numpy() == event)
        table = pd.DataFrame([json.loads(text) for text in events["details"].to_numpy()[at]])
        for place, name in enumerate(("time_s", "trial")):
            table.insert(place, name, events[name].to_numpy()[at], allow_duplicates=True)
        return table

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every attempt at a trial, in order: its record, and `start_s, end_s, outcome`.

        The outcome is `complete`, `skipped` or `interrupted`; a crash leaves no `end_s`.
        """
        rows: list[dict[str, Any]] = []
        events = self["events"][self["events"]["event"].isin(["trial_start", "trial_end"])]
        logged = zip(events["time_s"], events["event"], events["trial"], events["details"], strict=True)
        for time_s, event, trial, details in logged:
            if event == "trial_start":
                record = read_record(json.loads(details))
                rows.append({"trial": trial, "start_s": time_s, "outcome": "interrupted"} | record)
            elif rows and rows[-1]["trial"] == trial:
                rows[-1] |= {"end_s": time_s} | json.loads(details)
        first = ["trial", "kind", "stimulus", "start_s", "end_s", "outcome", "block", "role", "ad", "about"]
        columns = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
        return pd.DataFrame(rows, columns=columns).astype({"start_s": float, "end_s": float})

    @cached_property
    def shown_spans(self) -> pd.DataFrame:
        """By trial: `onset_s` and `offset_s`, from when it first showed a stimulus until it last did."""
        scenes = self["scenes"][self["scenes"]["layer"] == 0]
        scenes = scenes.assign(offset_s=scenes["time_s"].shift(-1))[scenes["stimulus"] != ""]
        return scenes.groupby("trial").agg(onset_s=("time_s", "min"), offset_s=("offset_s", "max"))


def is_session_file(path: Path) -> bool:
    return Path(path).suffix.lower() in (".h5", ".hdf5")


def read_session(path: str | Path, tables: Collection[str] | None = None) -> Session:
    """Read a session file, or only the named tables of it."""
    path = Path(path)
    if not path.is_file():
        raise UserError(f"{path}: no such file.")
    try:
        if is_seal_broken(path):
            raise _damaged(path, "it does not match its checksum")
        with h5py.File(path, "r") as file:
            version = file.attrs.get("format_version")
            _check_version(path, version)
            if version == 1 and has_zeroed_text(path, file):
                raise _damaged(path, "part of its text is zeros")
            attrs = {name: _plain(value) for name, value in file.attrs.items()}
            groups = {
                str(name): file[name] for name in file if tables is None or name in (*tables, "documents")
            }
            documents: Any = groups.pop("documents", {})
            texts = {name: dataset.asstr()[()] for name, dataset in documents.items()}
            read = {name: _read_table(group) for name, group in groups.items()}
    except UserError:
        raise
    except (OSError, AttributeError, KeyError, RuntimeError, ValueError, TypeError) as error:
        raise UserError(
            f"{path} is damaged or is no HDF5 file ({error}). Restore it from a backup."
        ) from error
    if version == 1:
        _check_for_zeros(path, read)
    return Session(path, attrs, read, texts)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _damaged(path: Path, reason: str) -> UserError:
    return UserError(f"{path} is damaged: {reason}. Restore it from a backup.")


def _check_for_zeros(path: Path, tables: dict[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        if reason := evident_damage(name, table):
            raise _damaged(path, reason)
    if "gaze" in tables and (count := drop_zeroed_gaze(tables["gaze"])):
        warnings.warn(
            f"{path} has {count:,} gaze samples at exactly 0, which count as lost. "
            "If the file is damaged, restore it from a backup.",
            stacklevel=3,
        )


def _check_version(path: Path, version: Any) -> None:
    if version is None:
        raise UserError(f"{path} is not an adgaze session file. `adgaze import` converts other recordings.")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has format version {version}, from a later adgaze. Update adgaze to open it."
        )


def _read_table(group: Any) -> pd.DataFrame:
    columns = {}
    for name, dataset in group.items():
        is_text = dataset.dtype.kind == "O"
        columns[name] = dataset.asstr()[:] if is_text else dataset[:]
    return pd.DataFrame(columns, copy=False)
