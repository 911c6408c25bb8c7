"""Partial least squares regression of one response on correlated predictors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.errors import UserError

MAX_COMPONENTS = 10
MAX_FOLDS = 200


@dataclass(frozen=True)
class PlsFit:
    """The result of `pls_regression`.

    Attributes
    ----------
    coefficients
        `predictor, coefficient, se`: the change in the response for one SD of the predictor, and its
        jackknife error. Blank for a predictor that never varies.
    validation
        `components, r2, cv_rmse, cv_r2` for each number of components tried.
    predictions
        `observed, fitted, cross_validated` for each complete row, under the predictors' index.
    """

    coefficients: pd.DataFrame
    components: int
    r2: float
    cv_r2: float
    cv_rmse: float
    validation: pd.DataFrame
    predictions: pd.DataFrame


def pls_regression(
    predictors: pd.DataFrame, response: "pd.Series | np.ndarray", components: int | None = None
) -> PlsFit:
    """Regress a response on standardised predictors by partial least squares (Abdi 2010).

    Each row is left out in turn (each of 200 folds, for more rows), and the rest standardised afresh.

    Parameters
    ----------
    predictors
        A column for each predictor. Rows with a missing value are left out.
    response
        A Series is matched to the predictors by index, an array by position.
    components
        By default the fewest whose cross-validated error is within one standard error of the least.
    """
    if len(response) != len(predictors) and not isinstance(response, pd.Series):
        raise UserError(f"There are {len(predictors)} rows of predictors but {len(response)} responses.")
    x = predictors.to_numpy(dtype=float, na_value=np.nan)
    y = pd.Series(response, index=predictors.index).to_numpy(dtype=float, na_value=np.nan)
    complete = np.isfinite(x).all(axis=1) & np.isfinite(y)
    x, y = x[complete], y[complete]
    if len(y) < 4:
        raise UserError(f"PLS with cross-validation needs at least 4 complete rows; there are {len(y)}.")
    varies = np.ptp(x, axis=0) > 0
    if np.ptp(y) == 0 or not varies.any():
        raise UserError("PLS needs a response that varies, and a predictor that does.")
    most = min(int(np.linalg.matrix_rank(_standardised(x, x))), len(y) - 2)
    if components is not None and not 1 <= components <= most:
        raise UserError(f"These data allow from 1 to {most} components, not {components}.")
    most = min(most, max(MAX_COMPONENTS, components or 0))

    slopes = _slopes(x, y, most)
    fitted = y.mean() + _standardised(x, x) @ slopes
    fold = np.arange(len(y)) % MAX_FOLDS
    held_out = np.empty_like(fitted)
    refits = []
    for number in range(fold.max() + 1):
        out = fold == number
        refits.append(_slopes(x[~out], y[~out], most))
        held_out[out] = y[~out].mean() + _standardised(x[out], x[~out]) @ refits[-1]
    squared = (held_out - y[:, None]) ** 2
    error = squared.mean(axis=0)
    if components is None:
        margin = squared[:, error.argmin()].std(ddof=1) / np.sqrt(len(y))
        components = int(np.argmax(error <= error.min() + margin)) + 1
    at = components - 1
    r2 = 1 - ((fitted - y[:, None]) ** 2).mean(axis=0) / y.var()
    cv_r2 = 1 - error / y.var()
    se = np.sqrt((len(refits) - 1) * np.var(refits, axis=0))
    coefficients = pd.DataFrame(
        {"predictor": predictors.columns, "coefficient": slopes[:, at], "se": se[:, at]}
    )
    coefficients.loc[~varies, ["coefficient", "se"]] = np.nan
    return PlsFit(
        coefficients=coefficients,
        components=components,
        r2=float(r2[at]),
        cv_r2=float(cv_r2[at]),
        cv_rmse=float(np.sqrt(error[at])),
        validation=pd.DataFrame(
            {"components": range(1, most + 1), "r2": r2, "cv_rmse": np.sqrt(error), "cv_r2": cv_r2}
        ),
        predictions=pd.DataFrame(
            {"observed": y, "fitted": fitted[:, at], "cross_validated": held_out[:, at]},
            index=predictors.index[complete],
        ),
    )


def _standardised(x: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """By the means and SDs of `basis`. A column that does not vary there becomes 0."""
    sd = np.where(np.ptp(basis, axis=0) > 0, basis.std(axis=0, ddof=1), np.inf)
    return (x - basis.mean(axis=0)) / sd


def _slopes(x: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Coefficients with 1, 2, ... `most` components, as columns, by NIPALS for a single response."""
    unexplained = _standardised(x, x)
    centred = y - y.mean()
    usable = min(most, int(np.linalg.matrix_rank(unexplained)))
    # Turns weights on what is left of the predictors into weights on the predictors themselves.
    to_predictors = np.eye(x.shape[1])
    steps = np.zeros((x.shape[1], most))
    for component in range(usable):
        weights = unexplained.T @ centred
        if np.abs(weights).max() <= 1e-12 * np.abs(y).max():
            break  # nothing left is related to the response, so further components add 0
        scores = unexplained @ weights
        loadings = unexplained.T @ scores / (scores @ scores)
        rotation = to_predictors @ weights
        steps[:, component] = rotation * (centred @ scores) / (scores @ scores)
        unexplained -= np.outer(scores, loadings)
        to_predictors -= np.outer(rotation, loadings)
    return steps.cumsum(axis=1)
