"""What the operator must know at once: lost signals, and video that stutters too much to be used."""

from collections.abc import Sequence

from ...acquisition.recording import Status
from ...core.signals import SIGNALS, device_name

# Longer than a stall in delivery, and than a blink.
SILENT_S, _UNSEEN_S = 0.5, 0.7
_NO_VALUES = {
    "gaze": "The tracker cannot see the eyes",
    "ppg": "The pulse has no values",
    "ecg": "The ECG has no values: check the electrodes",
}


def alarms(status: Status) -> dict[str, str]:
    """What is wrong with each signal that is lost."""
    found = {}
    for stream, silent_s in status.silent_s.items():
        if silent_s > SILENT_S:
            found[stream] = f"No signal from {device_name(stream)}"
        elif stream in SIGNALS and status.invalid_s[stream] > _UNSEEN_S:
            found[stream] = _NO_VALUES.get(stream, f"No values from {device_name(stream)}")
    return found


def stutter_warning(dropped: Sequence[float], limit: float) -> str:
    """Empty unless a viewing is over the analysis's limit. `dropped` has each one's share of lost frames."""
    over = [share for share in dropped if share > limit]
    if not over:
        return ""
    return (
        f"Video is stuttering: {len(over)} of {len(dropped)} viewings dropped up to {max(over):.0%} of their "
        f"frames. Analysis leaves out those over {limit:.0%}. Close other programs."
    )
