"""Rank-normalised split R-hat and bulk effective sample size (Vehtari et al. 2021)."""

import numpy as np
from scipy.special import ndtri


def convergence(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R-hat and effective sample size of each parameter in draws[chain, draw, parameter]."""
    half = draws.shape[1] // 2
    split = np.ascontiguousarray(np.concatenate([draws[:, :half], draws[:, -half:]]).transpose(2, 0, 1))
    bulk = _normal_scores(split)
    folded = _normal_scores(abs(split - np.median(split, axis=(1, 2), keepdims=True)))
    with np.errstate(invalid="ignore", divide="ignore"):  # a chain that never moved gives NaN or infinity
        return np.maximum(_r_hat(bulk), _r_hat(folded)), _effective_size(bulk)


def _r_hat(values: np.ndarray) -> np.ndarray:
    overall, within = _variances(values)
    return np.sqrt(overall / within)


def _normal_scores(values: np.ndarray) -> np.ndarray:
    flat = values.reshape(len(values), -1)
    count = flat.shape[1]
    table = ndtri((np.arange(2 * count + 1) / 2 + 1 / 2 - 3 / 8) / (count + 1 / 4))
    scores = np.empty(flat.shape)
    for row, out in zip(flat, scores, strict=True):
        order = np.argsort(row)
        row = row[order]
        # Ties share the mean of their ranks, which is whole once doubled.
        doubled_rank = np.searchsorted(row, row) + np.searchsorted(row, row, "right")
        out[order] = table[doubled_rank]
    return scores.reshape(values.shape)


def _variances(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over all chains, and within one."""
    within = values.var(axis=2, ddof=1).mean(axis=1)
    return within * (1 - 1 / values.shape[2]) + values.mean(axis=2).var(axis=1, ddof=1), within


def _effective_size(values: np.ndarray) -> np.ndarray:
    _, chains, length = values.shape
    padded = 1 << (2 * length - 1).bit_length()
    centred = values - values.mean(axis=2, keepdims=True)
    power = (abs(np.fft.rfft(centred, padded)) ** 2).mean(axis=1)
    autocovariance = np.fft.irfft(power)[:, : length // 2 * 2] / length
    overall, within = _variances(values)
    correlation = 1 - (within[:, None] - autocovariance) / overall[:, None]
    correlation[:, 0] = 1
    # Geyer's initial monotone sequence of sums of neighbours.
    pairs = np.minimum.accumulate(np.maximum(correlation[:, ::2] + correlation[:, 1::2], 0), axis=1)
    return chains * length / np.maximum(2 * pairs.sum(axis=1) - 1, 1 / np.log10(chains * length))
