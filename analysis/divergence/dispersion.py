"""Window dispersions and the index, for the viewers as they are and for reweightings of them."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ...core.progress import track
from .null import Cloud, null_sums
from .windows import STEPS_PER_WINDOW, BinnedSamples, distance_sums, sample_counts

# Roughly a second's work, from which threads and a progress bar pay.
_MANY_PAIRS = 2e9
# The threshold is accurate to about this share.
_TIE = 1e-3
# Reweighted curves are kept for this many windows at most, spread over the video.
_KEPT_WINDOWS = 1500


class Dispersions(NamedTuple):
    """Entry 0 of `threshold` and `igdi`, and column 0 of `curves`, belong to the first row of weights."""

    dispersion: NDArray
    threshold: NDArray
    igdi: NDArray
    curves: NDArray


class Side(NamedTuple):
    """One viewing, arranged for the windows and for the threshold."""

    cells: BinnedSamples
    cloud: Cloud


# These products are small, and BLAS threads would double their cost by waiting for each other.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def dispersions(a: Side, b: Side, weights: NDArray, windows: int) -> Dispersions:
    """Between two viewings, or within one if `a is b`. Each row of `weights` is one draw of the groups."""
    # A group drawn twice is not paired with its own copy, which would pass for close agreement.
    pair_weights = weights[:, :, None] * weights[:, None, :]
    diagonal = np.arange(weights.shape[1])
    pair_weights[:, diagonal, diagonal] = weights
    pair_weights = pair_weights.reshape(len(weights), -1).T
    threshold = _ratio(*(part.ravel() @ pair_weights for part in null_sums(a.cloud, b.cloud)))
    every = math.ceil(windows / _KEPT_WINDOWS)

    paired_steps = 2 * STEPS_PER_WINDOW - 1  # those that share a window with any one step
    heavy = paired_steps * len(a.cells.x) * len(b.cells.x) / windows >= _MANY_PAIRS
    light_size = 1200 if len(weights) == 1 else 200
    size = 100 if heavy else light_size

    def chunk(start: int) -> tuple[NDArray, ...]:
        """The viewers' own curve; then each draw's divergent and measured counts, and thinned curve."""
        stop = min(start + size, windows)
        in_a, in_b = sample_counts(a.cells, start, stop), sample_counts(b.cells, start, stop)
        pairs = (in_a @ weights.T) * (in_b @ weights.T) - (in_a * in_b) @ (weights**2 - weights).T
        if a is b:
            pairs -= in_a @ weights.T
        sums = distance_sums(a.cells, b.cells, start, stop).reshape(stop - start, -1)
        curves = _ratio(sums @ pair_weights, pairs)
        kept = curves[-start % every :: every].astype(np.float32)
        return curves[:, 0].copy(), (curves > threshold).sum(axis=0), (pairs > 0).sum(axis=0), kept

    starts = range(0, windows, size)
    if heavy:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            chunks = list(track(pool.map(chunk, starts), "Measuring dispersion", len(starts)))
    else:
        chunks = [chunk(start) for start in starts]
    own, divergent, counted, curves = zip(*chunks, strict=True)
    dispersion = np.concatenate(own)
    igdi = _ratio(np.sum(divergent, axis=0), np.sum(counted, axis=0))
    measured = dispersion[np.isfinite(dispersion)]
    if len(measured) and np.abs(measured - threshold[0]).max() <= _TIE * threshold[0] + 1e-6:
        # Gaze that never moves ties with its threshold, and rounding must not decide the index.
        threshold[0] = measured.max()
        igdi[:] = 0
    return Dispersions(dispersion, threshold, igdi, np.concatenate(curves))


def _ratio(top: NDArray, bottom: NDArray) -> NDArray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)
