"""Says which signal heartbeats came from, and whether any were corrected by hand."""

import pandas as pd

from ...core.words import counted
from ..heart.ecg_or_ppg import CLEARLY_LESS

SIGNAL_NAMES = {"ecg": "ECG", "ppg": "pulse wave"}


def signals_sentence(sessions: pd.DataFrame) -> str:
    people = sessions["heart_signal"].value_counts()
    sources = [
        f"the {name} for {counted(people[signal], 'participant')}"
        for signal, name in SIGNAL_NAMES.items()
        if signal in people
    ]
    text = f"Heartbeats came from {' and '.join(sources)}."
    if unused := int(_ecg_gave_way(sessions).sum()):
        text += (
            f" The ECG of {counted(unused, 'participant')} gave way to the pulse wave for the whole session, "
            f"since it had under {CLEARLY_LESS:.0%} as much readable signal."
        )
    return text


def has_ecg(sessions: pd.DataFrame) -> pd.Series:
    """Whose rig had one, or whose imported recording did."""
    is_in_rig = sessions["ecg_source"].notna() & (sessions["ecg_source"] != "none")
    return is_in_rig | sessions["ecg_rate_hz"].notna()


def _ecg_gave_way(sessions: pd.DataFrame) -> pd.Series:
    """The people whose ECG was recorded and not used."""
    return (sessions["heart_signal"] == "ppg") & has_ecg(sessions)


def corrections_sentence(sessions: pd.DataFrame) -> str:
    """Empty if nobody's beats were corrected."""
    corrections = sessions["beat_corrections"]
    if not corrections.any():
        return ""
    return (
        f"Heartbeats were corrected by hand for {(corrections > 0).sum()} of "
        f"{counted((sessions['heart_signal'] != '').sum(), 'participant')}, with "
        f"{counted(corrections.sum(), 'correction')} in all."
    )
