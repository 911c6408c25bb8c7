"""The 1 to 5 score, and how sure it and the abilities are."""

import numpy as np
import pandas as pd
from scipy import special

DRAWS = 4000


def scores(
    ability: np.ndarray, anchors: tuple[int, int] | None = None, rescale: str = "ability"
) -> np.ndarray:
    """Rescale along the last axis so that the anchors, or else the extremes, score 1 and 5."""
    value = ability if rescale == "ability" else np.exp(ability - ability.max(axis=-1, keepdims=True))
    if anchors is None:
        worst, best = value.min(axis=-1, keepdims=True), value.max(axis=-1, keepdims=True)
    else:
        worst, best = value[..., [anchors[0]]], value[..., [anchors[1]]]
    return 1 + 4 * (value - worst) / np.where(np.abs(best - worst) > 1e-9, best - worst, np.nan)


def score_intervals(
    ability: np.ndarray, covariance: np.ndarray, df: float, anchors: tuple[int, int] | None, rescale: str
) -> np.ndarray:
    """Lower and upper 95% limits, from abilities drawn about the estimate and each rescaled afresh."""
    score = scores(ability, anchors, rescale)
    # Centred, so that only the uncertainty of differences is left.
    centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None] + covariance.mean()
    root = np.linalg.cholesky(centred + centred.diagonal().mean() / len(ability))
    noise = np.random.default_rng(0).standard_normal((DRAWS // 2, len(ability))) @ root.T
    noise *= special.stdtrit(df, 0.975) / special.ndtri(0.975)
    draws = np.concatenate([ability + noise, ability - noise])
    if anchors is not None and np.mean(draws[:, anchors[1]] <= draws[:, anchors[0]]) >= 0.025:
        return np.full((2, len(ability)), np.nan)
    drawn = np.sort(np.ascontiguousarray(scores(draws, anchors, rescale).T))
    tail = round(0.025 * DRAWS)
    low = np.minimum(drawn[:, tail - 1], score)
    high = np.maximum(drawn[:, -tail], score)
    return np.array([low, high])


def contrast_variances(covariance: np.ndarray) -> np.ndarray:
    """The variance of the difference between every two estimates."""
    variance = covariance.diagonal()
    return np.maximum(variance[:, None] + variance - 2 * covariance, 0)


def widened(clustered: np.ndarray, independent: np.ndarray) -> np.ndarray:
    """A clustered covariance, raised where needed so that no contrast is surer than the model makes it.

    With few people a sandwich estimate is noisy, or even singular, and would give intervals of no width.
    """
    root = np.linalg.cholesky(independent)
    whitened = np.linalg.solve(root, np.linalg.solve(root, clustered).T)
    ratios, axes = np.linalg.eigh(whitened)
    axes = root @ axes
    return (axes * np.maximum(ratios, 1)) @ axes.T


def quasi_errors(variances: np.ndarray) -> np.ndarray:
    """An error for each item such that two combine to that of their difference (Firth and de Menezes 2004).

    They minimise the squared log ratio of q_i + q_j to the true variance, and need no reference item.
    """
    size = len(variances)
    apart = ~np.eye(size, dtype=bool)
    if size < 3 or variances[apart].min() <= 1e-9 * variances.max():
        return np.full(size, np.nan)
    quasi = np.where(apart, variances, np.inf).min(axis=1) / 2
    for _ in range(200):
        total = np.where(apart, quasi[:, None] + quasi, 1)
        slope = apart / total
        misfit = np.log(np.where(apart, variances, 1) / total)
        step = np.linalg.solve(slope**2 + np.diag((slope**2).sum(axis=1)), (slope * misfit).sum(axis=1))
        change = np.abs((step[:, None] + step) * slope).max()
        quasi = quasi + step / max(1, 2 * change)
        if change < 1e-6:
            return np.sqrt(np.where(quasi >= 0, quasi, np.nan))
    return np.full(size, np.nan)


def people_by_column(person: np.ndarray, columns: np.ndarray, size: int) -> np.ndarray:
    """How many different people bear on each column, from a row of columns for each of their answers."""
    cells = pd.unique((person[:, None] * size + columns).ravel())
    return np.bincount(cells % size, minlength=size)


def products_by_person(values: np.ndarray, person: np.ndarray, column: np.ndarray, size: int) -> np.ndarray:
    """Sum each person's values by column, and add up the outer products of those sums: a sandwich's meat."""
    from scipy.sparse import csr_array

    sums = csr_array((values, (person, column)), shape=(person.max() + 1, size))
    return (sums.T @ sums).toarray()
