"""Statistics of each value's neighbours. SciPy has them too, but takes longer to import than they run."""

import numpy as np
from numpy.typing import NDArray


def running_quantile(values: NDArray, count: int, quantile: float = 0.5) -> NDArray:
    """A quantile of the `count` values around each one; the windows stay whole at the ends."""
    count = min(count, len(values))
    if not count:
        return values
    rank = round(quantile * (count - 1))
    windows = np.lib.stride_tricks.as_strided(values, (len(values) - count + 1, count), values.strides * 2)
    levels = np.sort(windows, axis=1)[:, rank]
    return levels.take(np.arange(len(values)) - count // 2, mode="clip")
