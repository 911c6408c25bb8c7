"""Windows and beats for a table of ECG or pulse samples that may hold several recordings."""

from collections.abc import Mapping

import pandas as pd

from ...configs.pulse import PulseSettings
from ...core.errors import UserError, naming
from ...core.recordings import each_recording, in_words
from ...core.signals import HEART_SIGNALS, HeartSignal
from .beats import detect_beats
from .ecg import detect_ecg_beats
from .intervals import DISTORTED, NO_PULSE, REASONS, correct_beats
from .variability import hrv_spans, window_edges

DETECTORS = {"ecg": detect_ecg_beats, "ppg": detect_beats}


def heart_signal_in(samples: pd.DataFrame) -> HeartSignal:
    """The column to measure: the ECG, unless only the pulse wave has values."""
    present: list[HeartSignal] = [signal for signal in HEART_SIGNALS if signal in samples]
    if not present or "time_s" not in samples:
        raise UserError("The table needs a column named time_s, and one named ecg or ppg.")
    for signal in present:
        if samples[signal].notna().any():
            return signal
    return present[0]


def hrv_by_recording(
    pulse: pd.DataFrame,
    window_s: float = 30,
    settings: PulseSettings | None = None,
    corrections: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The windows and the beats of each recording in a table of `time_s` and `ecg` or `ppg`.

    Recordings are told apart by any of `participant`, `video` and `viewing`, which end each row of
    the results. A correction applies to the recordings that match its own values of those columns.
    Pulses amid distortion are left out of the beats, since they may be mere noise.
    """
    signal = heart_signal_in(pulse)
    windows, found = [], []
    for labels, part in each_recording(pulse, "Finding beats"):
        with naming(in_words(labels)):
            beats = DETECTORS[signal](part["time_s"], part[signal], settings)
        if corrections is not None:
            own = _matching(corrections, labels)
            if len(own):
                beats = correct_beats(beats, own)
        edges = window_edges(part["time_s"], window_s)
        windows.append(hrv_spans(beats, edges[:-1], edges[1:], settings).assign(**labels))
        found.append(beats[~_amid_distortion(beats)].assign(**labels))
    return pd.concat(windows, ignore_index=True), pd.concat(found, ignore_index=True)


def _matching(corrections: pd.DataFrame, labels: Mapping[str, object]) -> pd.DataFrame:
    for name, label in labels.items():
        if name in corrections:
            corrections = corrections[corrections[name] == label]
    return corrections


def _amid_distortion(beats: pd.DataFrame) -> pd.Series:
    """The beats with a distorted interval, or the recording's end, on both sides."""
    before = beats["reason"].isin([REASONS[DISTORTED], REASONS[NO_PULSE]])
    before.iloc[:1] = True
    after = before.shift(-1, fill_value=True)
    return before & after
