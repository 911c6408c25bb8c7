"""The pupil against its size at a stimulus's onset. It is subtracted, as Mathôt et al. (2018) advise."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# From the onset. The pupil cannot answer a stimulus within 0.2 s.
BASELINE_S = (-0.5, 0.2)


def in_baseline(time_s: NDArray, size: NDArray, onset_s: float) -> NDArray:
    """Which samples make up the baseline."""
    since_s = time_s - onset_s
    return (since_s >= BASELINE_S[0]) & (since_s <= BASELINE_S[1]) & np.isfinite(size)


def pupil_change(time_s: ArrayLike, size: ArrayLike, onset_s: float) -> NDArray:
    """A cleaned size minus its mean from 0.5 s before the onset to 0.2 s after. NaN if that is unknown."""
    time_s, size = np.asarray(time_s, float), np.asarray(size, float)
    baseline = size[in_baseline(time_s, size, onset_s)]
    return size - (baseline.mean() if len(baseline) else np.nan)
