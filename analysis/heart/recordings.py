"""Windows and beats for a table of pulse samples that may hold several recordings."""

import pandas as pd

from ...configs.pulse import PulseSettings
from ...core.errors import naming
from ...core.recordings import each_recording, in_words
from .beats import detect_beats
from .intervals import DISTORTED, REASONS, correct_beats
from .variability import hrv_spans, window_edges


def hrv_by_recording(
    pulse: pd.DataFrame,
    window_s: float = 30,
    settings: PulseSettings | None = None,
    corrections: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The windows and the beats of each recording in a table of `time_s` and `ppg`.

    Recordings are told apart by any of `participant`, `video` and `viewing`, which end each row of
    the results. A correction applies to the recordings that match its own values of those columns.
    Pulses amid distortion are left out of the beats, since they may be mere noise.
    """
    windows, found = [], []
    for labels, part in each_recording(pulse, "Finding beats"):
        with naming(in_words(labels)):
            beats = detect_beats(part["time_s"], part["ppg"], settings)
        if corrections is not None:
            own = corrections
            for name in labels.keys() & {*own}:
                own = own[own[name] == labels[name]]
            beats = correct_beats(beats, own) if len(own) else beats
        edges = window_edges(part["time_s"], window_s)
        windows.append(hrv_spans(beats, edges[:-1], edges[1:], settings).assign(**labels))
        distorted = (beats["reason"] == REASONS[DISTORTED]).to_numpy()
        distorted[:1] = True
        noise = pd.Series(distorted).shift(-1, fill_value=True) & distorted
        found.append(beats[~noise].assign(**labels))
    return pd.concat(windows, ignore_index=True), pd.concat(found, ignore_index=True)
