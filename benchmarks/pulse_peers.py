"""Other libraries' pipelines from a pulse wave to beats and to RMSSD in back-to-back windows."""

import warnings

import heartpy
import neurokit2
import numpy as np
import pandas as pd


def windows_of(beats_s, trusted, duration_s, window_s=30):
    """RMSSD by plain NumPy, which is far quicker than the peers' own summaries."""
    edges = np.arange(0, duration_s + 0.1, window_s)
    differences = np.diff(beats_s, 2) * 1000
    usable = trusted[2:] & trusted[1:-1] & trusted[:-2]
    squares, counts = np.r_[0, np.cumsum(differences**2 * usable)], np.r_[0, np.cumsum(usable)]
    first = np.searchsorted(beats_s, edges).clip(0, len(differences))
    stop = np.maximum(np.searchsorted(beats_s, edges[1:]) - 2, first[:-1])
    with np.errstate(invalid="ignore"):
        rmssd = np.sqrt((squares[stop] - squares[first[:-1]]) / (counts[stop] - counts[first[:-1]]))
    return pd.DataFrame({"start_s": edges[:-1], "end_s": edges[1:], "rmssd_ms": rmssd})


def neurokit(ppg, rate_hz):
    """Its default and quickest method (Elgendi), without the quality and rate signals of ppg_process."""
    cleaned = neurokit2.ppg_clean(ppg, rate_hz)
    beats_s = neurokit2.ppg_findpeaks(cleaned, rate_hz)["PPG_Peaks"] / rate_hz
    return windows_of(beats_s, np.ones(len(beats_s), bool), len(ppg) / rate_hz), beats_s


def filtered_heartpy(ppg, rate_hz):
    band = heartpy.filter_signal(ppg, [0.7, 3.5], rate_hz, order=3, filtertype="bandpass")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            found, _ = heartpy.process(band, rate_hz, high_precision=True)
        except heartpy.exceptions.BadSignalWarning:
            found = {"peaklist": [], "binary_peaklist": []}
    beats_s, trusted = np.array(found["peaklist"]) / rate_hz, np.array(found["binary_peaklist"], bool)
    return windows_of(beats_s, trusted, len(ppg) / rate_hz), beats_s[trusted]
