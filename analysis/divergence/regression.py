"""How well a gaze index predicts the ads' audience scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import UserError

# With fewer, a line fitted without one ad passes through all of the others.
MIN_ADS = 4
_FIGURES = (
    *("slope", "intercept", "slope_low", "slope_high", "r", "r2", "f", "df", "p"),
    *("loo_rmse", "loo_mape_pct", "loo_r2", "shrinkage", "slope_sd", "intercept_sd"),
)


@dataclass(frozen=True)
class AudienceRegression:
    """A straight line from an index to a score.

    Attributes
    ----------
    summary
        `ads`, `slope` (95% interval `slope_low`, `slope_high`), `intercept`, `r`, `r2`, `f` on 1 and `df`
        degrees of freedom, `p`; from leaving out one ad at a time `loo_rmse`, `loo_mape_pct`, `loo_r2`,
        `shrinkage`, `slope_sd`, `intercept_sd`; and `reason`, which is "" unless the figures are blank.
    predictions
        A row for each ad that has an index: `video, index_value, score, predicted`, the 95% prediction
        interval `predicted_low, predicted_high`, `loo_predicted` (ads with a score) and `extrapolated`.
    """

    summary: dict[str, Any]
    predictions: pd.DataFrame


def audience_regression(index: pd.Series, scores: pd.Series) -> AudienceRegression:
    """Regress audience scores on an index, check the line by leaving ads out, and predict the other ads.

    Parameters
    ----------
    index, scores
        Both labelled by ad. An ad that lacks either value is left out of the fit.

    References
    ----------
    Christoforou, Christou-Champi, Constantinidou and Theodorou (2015), section 2.5.
    """
    from scipy.special import fdtrc, stdtrit

    index = _by_ad(index, "index").dropna()
    scores = _by_ad(scores, "score")
    all_x = index.to_numpy()
    all_y = scores.reindex(index.index).to_numpy()
    scored = np.isfinite(all_y)
    x, y = all_x[scored], all_y[scored]
    n = len(x)
    table = pd.DataFrame({"video": index.index, "index_value": all_x, "score": all_y})
    table[["predicted", "predicted_low", "predicted_high", "loo_predicted"]] = np.nan
    table["extrapolated"] = (all_x < x.min(initial=np.inf)) | (all_x > x.max(initial=-np.inf))
    summary = {"ads": n, **dict.fromkeys(_FIGURES, np.nan), "reason": _obstacle(x, y)}
    if summary["reason"]:
        return AudienceRegression(summary, table)

    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    intercept = y.mean() - slope * x.mean()
    residual = dy - slope * dx
    variance = residual @ residual / (n - 2)
    t = stdtrit(n - 2, 0.975)
    r2 = 1 - residual @ residual / (dy @ dy)
    f = slope**2 * (dx @ dx) / variance if variance else np.inf
    margin = t * np.sqrt(variance / (dx @ dx))
    figures = {
        "slope": slope,
        "intercept": intercept,
        "slope_low": slope - margin,
        "slope_high": slope + margin,
        "r": np.sign(slope) * np.sqrt(max(r2, 0)),
        "r2": r2,
        "f": f,
        "p": fdtrc(1, n - 2, f),
    }

    leverage = 1 / n + (all_x - x.mean()) ** 2 / (dx @ dx)
    predicted = intercept + slope * all_x
    margin = t * np.sqrt(variance * (1 + leverage))
    table = table.assign(
        predicted=predicted, predicted_low=predicted - margin, predicted_high=predicted + margin
    )
    # A leverage of 1 means that the other ads share one value of the index, and give no line.
    if leverage[scored].max() < 1 - 1e-9:
        error = residual / (1 - leverage[scored])
        slopes = slope - error * dx / (dx @ dx)
        intercepts = y - error - slopes * x
        loo_r2 = 1 - error @ error / (dy @ dy)
        table.loc[scored, "loo_predicted"] = y - error
        figures |= {
            "loo_rmse": np.sqrt(np.mean(error**2)),
            # A percentage of a score means nothing on a scale that reaches zero.
            "loo_mape_pct": 100 * np.mean(np.abs(error) / y) if (y > 0).all() else np.nan,
            "loo_r2": loo_r2,
            "shrinkage": r2 - loo_r2,
            "slope_sd": slopes.std(ddof=1),
            "intercept_sd": intercepts.std(ddof=1),
        }
    return AudienceRegression(
        summary | {name: float(v) for name, v in figures.items()} | {"df": n - 2}, table
    )


def _by_ad(values: pd.Series, what: str) -> pd.Series:
    if values.index.has_duplicates:
        raise UserError(f"'{values.index[values.index.duplicated()][0]}' has more than one {what}. Keep one.")
    numbers = pd.Series(pd.to_numeric(values, errors="coerce"), dtype=float)
    bad = values[values.notna() & ~np.isfinite(numbers)]
    if len(bad):
        raise UserError(f"The {what} of '{bad.index[0]}' must be a number or empty, not '{bad.iloc[0]}'.")
    return numbers


def _obstacle(x: np.ndarray, y: np.ndarray) -> str:
    if len(x) < MIN_ADS:
        return f"it takes {MIN_ADS} ads with both an index and a score, and there are {len(x)}"
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return f"every ad has the same {'score' if np.ptp(x) else 'index'}"
    return ""
