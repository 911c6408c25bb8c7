"""Measures a stream's rate while it is recorded, since many devices declare a false one."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.sampling import sampling_rate_hz, usual_wait_s

# The first measurement comes soon. Later ones are longer, and so more exact.
_FIRST_S, _LATER_S = 2, 10
_LEAST_SAMPLES = 10


class Pace:
    """Takes stamps as they come, and judges them stretch by stretch."""

    def __init__(self, declared_hz: float, jitter_s: float) -> None:
        """`jitter_s` is how late a stamp may be with no sample missing."""
        self.rate_hz = declared_hz
        self.is_measured = False
        # The usual time from one sample to the next or, where they are stamped in bursts, between those.
        self.wait_s = 1 / declared_hz
        self.last_s = math.nan
        self._jitter_s = jitter_s
        self._rates_hz: list[float] = []
        self._stretch: list[NDArray] = []
        self._last_number = math.nan
        self._after_loss_s: list[float] = []

    @property
    def gap_s(self) -> float:
        """Stamps further apart than this mean that samples are missing."""
        return 1.5 * self.wait_s + self._jitter_s

    def add(self, time_s: NDArray, numbers: NDArray | None = None) -> NDArray:
        """Rows of the start and the end of each gap. The first are told once the rate is known.

        Where a device numbers its samples, a loss shows even if it is shorter than the jitter.
        """
        if numbers is not None:
            self._after_loss_s += time_s[np.diff(numbers, prepend=self._last_number) > 1].tolist()
            self._last_number = numbers[-1]
        self._stretch.append(time_s)
        is_first = not self.is_measured
        stretch_length_s = time_s[-1] - self._stretch[0][0]
        if stretch_length_s >= (_FIRST_S if is_first else _LATER_S):
            stretch_s = np.concatenate(self._stretch)
            self._measure(stretch_s)
            if is_first:  # None of it has been searched for gaps yet.
                time_s = stretch_s
        return self._gaps(time_s) if self.is_measured else np.empty((0, 2))

    def finish(self) -> NDArray:
        """As `add`, for a recording that ends before its first measurement."""
        if self.is_measured or not self._stretch:
            return np.empty((0, 2))
        stretch_s = np.concatenate(self._stretch)
        self._measure(stretch_s)
        return self._gaps(stretch_s)

    def _measure(self, time_s: NDArray) -> None:
        if len(time_s) < _LEAST_SAMPLES:
            return
        rate_hz = sampling_rate_hz(time_s)
        if not rate_hz > 0:
            return
        self._rates_hz.append(rate_hz)
        self._stretch = []
        self.is_measured = True
        # The middle one, since a tracker may slow down while it is calibrated.
        self.rate_hz = float(f"{np.median(self._rates_hz):.3g}")
        self.wait_s = max(usual_wait_s(time_s), 1 / rate_hz)

    def _gaps(self, time_s: NDArray) -> NDArray:
        previous_s = np.append(self.last_s, time_s[:-1])
        self.last_s = float(time_s[-1])
        is_gap = (time_s - previous_s > self.gap_s) | np.isin(time_s, self._after_loss_s)
        self._after_loss_s = []
        return np.column_stack([previous_s, time_s])[is_gap]
