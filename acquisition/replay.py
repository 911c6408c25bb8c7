"""Feeds recordings from files through the recorder, at their own pace and with every value unchanged."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from typing_extensions import override

from ..configs.stand_ins import Replay, ReplayGaze
from ..core.errors import UserError, suggest
from ..core.files import file_hash
from ..core.recordings import RECORDING_COLUMNS, recording_columns
from ..core.sampling import sampling_rate_hz
from ..core.screen import Screen
from ..core.session_writer import Log, log_row
from ..core.signals import HeartSignal
from .binocular import unknown_eyes
from .importers import read_gaze, read_heart
from .source import Samples, Source


@dataclass(frozen=True)
class _Take:
    """One unbroken recording in a table."""

    labels: dict[str, str]
    samples: Samples


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _takes(table: pd.DataFrame, columns: Samples, path: Path) -> list[_Take]:
    keys = recording_columns(table)
    groups = np.zeros(len(table))
    if keys:
        groups = table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    rows = np.argsort(groups, kind="stable")
    rows = rows[np.isfinite(columns["time_s"][rows])]
    changes_group = np.diff(groups[rows]) != 0
    goes_back = np.diff(columns["time_s"][rows]) < 0
    takes = []
    for own_rows in np.split(rows, np.flatnonzero(changes_group | goes_back) + 1):
        if len(own_rows):
            labels = {key: _label(table[key].iloc[own_rows[0]]) for key in keys}
            takes.append(_Take(labels, {name: values[own_rows] for name, values in columns.items()}))
    if not any(take.samples["time_s"][-1] > take.samples["time_s"][0] for take in takes):
        raise UserError(f"{path} holds no run of samples with rising times, so it cannot be replayed.")
    return takes


class Replayer(Source):
    """Plays takes one after another. The file's own times are kept as `raw_time_s`."""

    def __init__(self, stream: str, settings: Replay, takes: list[_Take]) -> None:
        longest_s = max((take.samples["time_s"] for take in takes), key=np.ptp)
        self._step_s = 1 / sampling_rate_hz(longest_s)
        facts = {"model": f"Replay of {settings.file.name}", "file_sha256": file_hash(settings.file)}
        super().__init__(stream, "replay", round(1 / self._step_s, 2), simulated=True, **facts)
        self.jitter_s = self._step_s
        self._takes, self._loop = takes, settings.loop
        self._played = self._row = 0
        self._start_s = -np.inf

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        if self._start_s == -np.inf:
            self._start_s = now_s
        parts = []
        while self._start_s <= now_s and (self._loop or self._played < len(self._takes)):
            take = self._takes[self._played % len(self._takes)]
            raw_s = take.samples["time_s"]
            if self._row == 0:
                log_row(log, "replayed", stream=self.stream, start_s=self._start_s, **take.labels)
            shift_s = self._start_s - raw_s[0]
            rows_due = int(raw_s.searchsorted(now_s - shift_s, "right"))
            due = slice(self._row, max(rows_due, self._row, 1))
            part = {name: values[due] for name, values in take.samples.items()}
            parts.append(part | {"time_s": raw_s[due] + shift_s, "raw_time_s": raw_s[due]})
            self._row = due.stop
            if self._row < len(raw_s):
                break
            self._played += 1
            self._row = 0
            self._start_s = raw_s[-1] + shift_s + self._step_s
        if not any(len(part["time_s"]) for part in parts):
            return None
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def replay_gaze(settings: ReplayGaze, screen: Screen) -> Source:
    table, own_screen = read_gaze(settings.file, screen)
    for key in RECORDING_COLUMNS:
        wanted = getattr(settings, key)
        if wanted is None:
            continue
        if key not in table:
            raise UserError(f"{settings.file} has no column {key}. Remove gaze.{key} from the rig.")
        labels = table[key].map(_label)
        table = table.loc[labels == str(wanted)]
        if table.empty:
            raise UserError(
                f"{settings.file} has no {key} '{wanted}'. {suggest(str(wanted), labels.unique())}"
            )
    columns = {name: table[name].to_numpy(float) for name in ("time_s", "x_px", "y_px")}
    for name, blank in unknown_eyes(len(table)).items():
        columns[name] = table[name].to_numpy(blank.dtype) if name in table else blank
    source = Replayer("gaze", settings, _takes(table, columns, settings.file))
    if own_screen and own_screen.rect != screen.rect:
        source.warnings.append(
            f"{settings.file.name} was recorded at {own_screen.width_px}x{own_screen.height_px} pixels, "
            "which is not this rig's screen. Its positions are replayed unchanged."
        )
    return source


def replay_pulse(settings: Replay, signal: HeartSignal = "ppg") -> Source:
    table = read_heart(settings.file, signal=signal)
    columns = {"time_s": table["time_s"].to_numpy(float), "value": table[signal].to_numpy(float)}
    return Replayer(signal, settings, _takes(table, columns, settings.file))
