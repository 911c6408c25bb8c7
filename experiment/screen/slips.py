"""Tells input that was meant for the screen from a held key and from the second half of a double click."""

import math

from ...core.presses import DOUBLE_PRESS_S
from .display import Input

# No one can respond to a screen this soon, so such input was meant for the screen before.
TOO_SOON_S = 0.1
# A held key waits longer than this before it repeats. An input method types a doubled sign at once.
_REPEAT_DELAY_S = 0.1
# How far a finger strays between two taps, as a share of the screen's height.
_DOUBLE_PRESS_REACH = 0.05


class Slips:
    """It must be shown every input in turn, and be told which were accepted."""

    def __init__(self, screen_height_px: float) -> None:
        self._reach_px = _DOUBLE_PRESS_REACH * screen_height_px
        self.accepted = Input("key", time_s=-math.inf)
        # What the key that was pressed last has typed, and when it first did.
        self._typed, self._typed_s = "", -math.inf
        # When a key or button was last pressed, and how many presses had followed each other closely by then.
        self._pressed_s, self._run_length = -math.inf, 0

    def is_slip(self, entry: Input, onset_s: float, allow_runs: bool) -> bool:
        """For a screen that appeared at `onset_s`. With `allow_runs`, quick presses count from the third."""
        if entry.kind == "text":
            # A key that is held down is pressed once, but types its text again and again.
            if entry.value != self._typed:
                self._typed, self._typed_s = entry.value, entry.time_s
            elif entry.time_s > self._typed_s + _REPEAT_DELAY_S:
                return True
        else:
            follows = entry.time_s < self._pressed_s + DOUBLE_PRESS_S
            self._run_length = self._run_length + 1 if follows else 1
            self._pressed_s = entry.time_s
            # A click does not stop a held key from repeating.
            if entry.kind == "key":
                self._typed = ""
        if entry.time_s < onset_s + TOO_SOON_S:
            return True
        if allow_runs and self._run_length > 2:
            return False
        return self._is_double(entry, onset_s)

    def _is_double(self, entry: Input, onset_s: float) -> bool:
        """Whether it repeats the input that ended the screen before."""
        first = self.accepted
        if first.time_s > onset_s or entry.time_s >= first.time_s + DOUBLE_PRESS_S:
            return False
        if entry.kind == "press":
            return math.hypot(entry.x_px - first.x_px, entry.y_px - first.y_px) < self._reach_px
        return entry.value == first.value
