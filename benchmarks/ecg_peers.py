"""Other libraries' pipelines from an ECG to beats and to RMSSD in back-to-back windows."""

import neurokit2
import numpy as np
from pulse_peers import windows_of

try:
    import sleepecg
except ImportError:
    sleepecg = None


def _measured(peaks, ecg, rate_hz):
    beats_s = np.asarray(peaks) / rate_hz
    return windows_of(beats_s, np.ones(len(beats_s), bool), len(ecg) / rate_hz), beats_s


def _neurokit_peaks(ecg, rate_hz):
    return neurokit2.ecg_findpeaks(neurokit2.ecg_clean(ecg, rate_hz), rate_hz)["ECG_R_Peaks"]


def neurokit(ecg, rate_hz):
    """Its default method, without the quality and rate signals of ecg_process."""
    return _measured(_neurokit_peaks(ecg, rate_hz), ecg, rate_hz)


def corrected_neurokit(ecg, rate_hz):
    _, peaks = neurokit2.signal_fixpeaks(_neurokit_peaks(ecg, rate_hz), rate_hz, method="Kubios")
    return _measured(peaks, ecg, rate_hz)


def sleep_ecg(ecg, rate_hz):
    return _measured(sleepecg.detect_heartbeats(ecg, rate_hz), ecg, rate_hz)


PEERS = {"NeuroKit2": neurokit} | ({"SleepECG": sleep_ecg} if sleepecg else {})
