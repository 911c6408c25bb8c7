"""Windows and beats for a table of ECG or pulse samples that may hold several recordings."""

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
    windows, found, signal = [], [], heart_signal_in(pulse)
    for labels, part in each_recording(pulse, "Finding beats"):
        with naming(in_words(labels)):
            beats = DETECTORS[signal](part["time_s"], part[signal], settings)
        if corrections is not None:
            own = corrections
            for name in labels.keys() & {*own}:
                own = own[own[name] == labels[name]]
            beats = correct_beats(beats, own) if len(own) else beats
        edges = window_edges(part["time_s"], window_s)
        windows.append(hrv_spans(beats, edges[:-1], edges[1:], settings).assign(**labels))
        distorted = beats["reason"].isin([REASONS[DISTORTED], REASONS[NO_PULSE]]).to_numpy()
        distorted[:1] = True
        noise = pd.Series(distorted).shift(-1, fill_value=True) & distorted
        found.append(beats[~noise].assign(**labels))
    return pd.concat(windows, ignore_index=True), pd.concat(found, ignore_index=True)
