"""Heartbeats and their variability, from a pulse wave (PPG)."""

from .beats import detect_beats
from .intervals import correct_beats
from .recordings import hrv_by_recording
from .variability import change_from_baseline, hrv_spans, hrv_windows

__all__ = [
    "change_from_baseline",
    "correct_beats",
    "detect_beats",
    "hrv_by_recording",
    "hrv_spans",
    "hrv_windows",
]
