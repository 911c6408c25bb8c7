"""Windows gives the keyboard only to the program that had the last input. Other systems need none of this."""

import ctypes
import sys

_ANY_PROCESS = -1


def earn_foreground() -> None:
    """Call before raising a window of ours, which is refused once a browser has had a key or a click."""
    if sys.platform == "win32":
        # A mouse event that neither moves nor clicks still counts as our input.
        ctypes.windll.user32.mouse_event(0, 0, 0, 0, None)


def offer_foreground() -> None:
    """Call before asking the participant's browser to raise its window."""
    if sys.platform == "win32":
        earn_foreground()
        ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
