"""Heartbeats and their variability, from a pulse wave (PPG) or an electrocardiogram (ECG)."""

from .beats import detect_beats
from .ecg import detect_ecg_beats
from .intervals import correct_beats
from .recordings import hrv_by_recording
from .variability import change_from_baseline, hrv_spans, hrv_windows

__all__ = [
    "change_from_baseline",
    "correct_beats",
    "detect_beats",
    "detect_ecg_beats",
    "hrv_by_recording",
    "hrv_spans",
    "hrv_windows",
]
