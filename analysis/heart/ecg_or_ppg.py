"""Chooses between the ECG and the pulse wave of one person, for the whole of their session."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.pulse import PulseSettings
from ...core.errors import UserError
from ...core.signals import HeartSignal
from .intervals import UNREADABLE, Beats

# The ECG gives way when it can be read for less than this share of the time that the pulse wave can.
CLEARLY_LESS = 0.8
# The trials over which heart rate variability is measured.
HEART_ROLES = ("rest", "exposure")


def better_signal(
    beats_of: Callable[[HeartSignal], pd.DataFrame], trials: pd.DataFrame, settings: PulseSettings
) -> HeartSignal:
    """The ECG, unless clearly less of it can be read in the completed trials."""
    trials = trials[trials["outcome"] == "complete"]
    if trials["role"].isin(HEART_ROLES).any():
        trials = trials[trials["role"].isin(HEART_ROLES)]

    def readable_share(signal: HeartSignal) -> float:
        try:
            return _readable_share(beats_of(signal), trials, settings)
        except UserError:
            return -1  # One device's broken stream must not cost the other's.

    ecg = readable_share("ecg")
    return "ecg" if ecg >= CLEARLY_LESS or ecg >= CLEARLY_LESS * readable_share("ppg") else "ppg"


def _readable_share(beats: pd.DataFrame, trials: pd.DataFrame, settings: PulseSettings) -> float:
    """The mean over trials. It is halved if no rest can be read, since every change is measured from rest."""
    if beats.empty or trials.empty:
        return 0
    shares = _shares_by_trial(Beats.from_table(beats), trials)
    resting = shares[trials["role"] == "rest"]
    lacks_rest = len(resting) > 0 and resting.max() < settings.min_usable_share
    return shares.mean() / (2 if lacks_rest else 1)


def _shares_by_trial(beats: Beats, trials: pd.DataFrame) -> NDArray:
    """An uneven rhythm counts as read: the signal that shows it is no worse than one that hides it."""
    readable_ms = np.where(np.isin(beats.faults, UNREADABLE), 0, np.nan_to_num(beats.interval_ms))
    edges_s = trials[["start_s", "end_s"]].to_numpy(float).T
    before_s, after_s = np.interp(edges_s, beats.time_s, np.cumsum(readable_ms) / 1000)
    return (after_s - before_s) / np.maximum(edges_s[1] - edges_s[0], 1e-3)
