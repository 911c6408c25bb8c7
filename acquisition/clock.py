"""The one clock of a session."""

from pylsl import local_clock


def now_s() -> float:
    """Seconds on LSL's clock: steady, the same in every process, and reset by a reboot."""
    return local_clock()
