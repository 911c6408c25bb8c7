"""Reads gaze, pulse and ECG from session files, plain tables and other programs' exports."""

from .reading import read_gaze, read_heart, read_ppg
from .session import import_recording

__all__ = ["import_recording", "read_gaze", "read_heart", "read_ppg"]
