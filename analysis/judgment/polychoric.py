"""The correlation between the continua behind two category ratings."""

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ..table_checks import counts_or_ones, numbers_in, require_columns
from .categorical import MAX_CATEGORIES
from .probit import NotEstimable, Scale

_STEP = 1e-5  # of the central differences


def polychoric_correlation(table: pd.DataFrame) -> Scale:
    """The two-step polychoric correlation (Olsson 1979): cutoffs from the margins, then rho by likelihood.

    Parameters
    ----------
    table
        `x, y`, two ratings as numbers, a row for each person; or with `count`, a row for each cell.

    Returns
    -------
    Scale
        One row of `rho, se, rho_low, rho_high, pearson_r, n`. `details` has `variable, cutoff`.
    """
    from scipy.optimize import minimize_scalar

    require_columns(table, ("x", "y"))
    count = counts_or_ones(table, ["x", "y"])
    x = numbers_in(table, "x")[count > 0]
    y = numbers_in(table, "y")[count > 0]
    count = count[count > 0]
    row, xs = pd.factorize(x, sort=True)
    column, ys = pd.factorize(y, sort=True)
    if min(len(xs), len(ys)) < 2:
        raise NotEstimable("A correlation needs both x and y to vary.")
    if max(len(xs), len(ys)) > MAX_CATEGORIES:
        raise UserError(f"x and y may each have at most {MAX_CATEGORIES} categories. Merge some.")
    counts = np.bincount(row * len(ys) + column, count, len(xs) * len(ys)).reshape(len(xs), -1)
    n = counts.sum()
    cutoffs = np.concatenate([special.ndtri(counts.sum(axis=axis).cumsum()[:-1] / n) for axis in (1, 0)])

    def shares(values: np.ndarray) -> np.ndarray:
        return _cell_shares(values[1 : len(xs)], values[len(xs) :], np.tanh(values[0]))

    def g2(fisher_z: float) -> float:
        return 2 * special.xlogy(counts, counts / (n * shares(np.r_[fisher_z, cutoffs]))).sum()

    best = minimize_scalar(g2, bounds=(-6, 6), method="bounded", options={"xatol": 1e-9})
    fisher_z, misfit = float(best.x), float(best.fun)  # type: ignore[attr-defined]
    if g2(np.copysign(6, fisher_z)) <= misfit + 1e-4:
        raise NotEstimable(
            "No two people order x and y differently from the rest, so the correlation runs to its bound of "
            f"{np.sign(fisher_z):+.0f}. Collect more ratings."
        )
    values = np.r_[fisher_z, cutoffs]
    steps = _STEP * np.eye(len(values))
    slopes = np.array([(shares(values + h) - shares(values - h)).ravel() for h in steps]) / (2 * _STEP)
    fitted = shares(values).ravel()
    information = n * (slopes / np.maximum(fitted, 1e-10)) @ slopes.T
    se = np.sqrt(np.linalg.inv(information)[0, 0])
    rho = np.tanh(fisher_z)
    low, high = np.tanh(fisher_z + special.ndtri([0.025, 0.975]) * se)
    spread = np.cov(x, y, aweights=count)
    result = {"rho": rho, "se": se * (1 - rho**2), "rho_low": low, "rho_high": high}
    result |= {"pearson_r": spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]), "n": n}
    df = counts.size - len(values) - 1
    p = special.chdtrc(df, misfit) if df > 0 and np.mean(n * fitted < 1) <= 0.2 else np.nan
    return Scale(
        pd.DataFrame([result]),
        {"g2": misfit, "df": df, "p": float(p)},
        ["rho is the correlation of two normal variables that, cut into categories, give these ratings."],
        pd.DataFrame({"variable": np.repeat(["x", "y"], [len(xs) - 1, len(ys) - 1]), "cutoff": cutoffs}),
    )


def _cell_shares(x_cuts: np.ndarray, y_cuts: np.ndarray, rho: float) -> np.ndarray:
    """Bivariate normal shares of every cell, from Owen's (1956) T function, which is undefined at 0."""
    h, k = (np.r_[-12, np.where(cuts == 0, 1e-12, cuts), 12] for cuts in (x_cuts, y_cuts))
    h = h[:, None]
    root = np.sqrt(1 - rho**2)
    below = (special.ndtr(h) + special.ndtr(k) - (h * k < 0)) / 2
    below -= special.owens_t(h, (k / h - rho) / root) + special.owens_t(k, (h / k - rho) / root)
    return np.maximum(np.diff(np.diff(below, axis=0), axis=1), 1e-15)
