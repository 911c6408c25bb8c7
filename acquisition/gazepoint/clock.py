"""From the tick at which Control took a picture to the session's clock."""

import math
import time

from ..tracker import OFFSET_EVERY_S, clock_offset_s

# How long after its capture a first record may arrive, if its tick is from this computer's counter.
_PLAUSIBLE_DELAY_S = (-0.01, 5)
# More than two quartz clocks drift apart, in seconds a second.
_MOST_DRIFT = 1e-4


class CaptureClock:
    """Control's ticks are readings of the computer's performance counter, so the offset is measured here.

    Ticks from any other clock, such as a virtual machine's, are placed by the record that came quickest.
    They keep their spacing, and are all late by that record's delay.
    """

    def __init__(self, tick_s: float, arrived_s: float) -> None:
        self.offset_s = clock_offset_s(time.perf_counter)
        least_s, most_s = _PLAUSIBLE_DELAY_S
        self.is_shared = least_s < arrived_s - tick_s - self.offset_s < most_s
        if not self.is_shared:
            self.offset_s = math.inf
        self._tick_s = self._measured_s = tick_s

    def can_place(self, tick_s: float, arrived_s: float) -> bool:
        """Not if the ticks have run backward, or into the future: they are then from another clock."""
        is_future = self.is_shared and arrived_s - tick_s - self.offset_s < _PLAUSIBLE_DELAY_S[0]
        return tick_s >= self._tick_s and not is_future

    def place_s(self, tick_s: float, arrived_s: float) -> float:
        if not self.is_shared:
            drifted_s = self.offset_s + _MOST_DRIFT * (tick_s - self._tick_s)
            self.offset_s = min(drifted_s, arrived_s - tick_s)
        elif tick_s - self._measured_s > OFFSET_EVERY_S:
            self.offset_s, self._measured_s = clock_offset_s(time.perf_counter), tick_s
        self._tick_s = tick_s
        return tick_s + self.offset_s
