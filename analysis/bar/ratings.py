"""Coders' ratings of the ads, and the regression of diagnosticity on them (the paper's Table 4)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ...core.bar_paper import MEASURES
from ...core.errors import UserError
from ...core.names import require_one_spelling
from .fit import BarFit

_SPARE_ADS = 5  # the fewest residual degrees of freedom


class RatingComponents(NamedTuple):
    items: pd.DataFrame  # item, coders, alpha, and a column of loadings per component
    scores: pd.DataFrame  # indexed by ad; a standardised column per component


def rating_components(ratings: pd.DataFrame) -> RatingComponents:
    """Reliability and principal components of ratings given as `ad, coder, item, rating`.

    Reliability is Cronbach's alpha across coders, over the ads that all coders of the item rated.
    Components of the mean ratings with eigenvalues over 1 are kept, and rotated by varimax.
    """
    if missing := [name for name in ("ad", "coder", "item", "rating") if name not in ratings]:
        raise UserError(f"The ratings have no column {', '.join(missing)}.")
    ratings = ratings.dropna(subset="rating").astype({"ad": str, "item": str})
    for column in ("ad", "coder", "item"):
        require_one_spelling(ratings[column].dropna().unique(), column)
    twice = ratings[ratings.duplicated(["ad", "coder", "item"])]
    if len(twice):
        coder, ad, item = twice[["coder", "ad", "item"]].iloc[0]
        raise UserError(f"Coder {coder} rated ad {ad} twice on '{item}'. Keep one rating.")
    means = ratings.pivot_table(index="ad", columns="item", values="rating", sort=False).dropna()
    means = means.loc[:, means.std() > 1e-9]
    if means.empty or len(means) <= means.shape[1]:
        raise UserError(
            "Components need more ads rated on every item than there are items, and ratings that vary."
        )

    standard = ((means - means.mean()) / means.std()).to_numpy()
    eigenvalues, vectors = np.linalg.eigh(standard.T @ standard / (len(means) - 1))
    count = max(1, int((eigenvalues > 1).sum()))
    kept = slice(-count, None)  # the eigenvalues ascend
    loadings = _varimax(vectors[:, kept] * np.sqrt(eigenvalues[kept]))
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
    loadings *= np.sign((loadings**3).sum(axis=0))
    names = [f"component_{number + 1}" for number in range(loadings.shape[1])]

    wide = [
        ratings[ratings["item"] == item].pivot(index="ad", columns="coder", values="rating") for item in means
    ]
    items = pd.DataFrame(
        {"item": means.columns, "coders": [w.shape[1] for w in wide], "alpha": map(_alpha, wide)}
    )
    items[names] = loadings
    return RatingComponents(items, pd.DataFrame(standard @ np.linalg.pinv(loadings).T, means.index, names))


def _alpha(by_coder: pd.DataFrame) -> float:
    complete = by_coder.dropna()
    coders = by_coder.shape[1]
    if coders < 2 or len(complete) < 3:
        return np.nan
    total = np.var(complete.sum(axis=1), ddof=1)
    if total == 0:
        return np.nan
    return coders / (coders - 1) * (1 - complete.var().sum() / total)


def _varimax(loadings: np.ndarray) -> np.ndarray:
    """With Kaiser's normalisation, rotating one pair of components at a time (Kaiser 1958)."""
    lengths = np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    rotated = loadings / lengths
    for _ in range(50):
        for a, b in zip(*np.triu_indices(loadings.shape[1], 1), strict=True):
            plane = rotated[:, a] + 1j * rotated[:, b]
            plane *= np.exp(-0.25j * np.angle((plane**4).mean() - (plane**2).mean() ** 2))
            rotated[:, a], rotated[:, b] = plane.real, plane.imag
    return rotated * lengths


def diagnosticity_regression(fit: BarFit, predictors: pd.DataFrame) -> pd.DataFrame:
    """Least squares of each ad's ln(PDV / (1 - NDV)) on the columns of a table indexed by ad."""
    at = fit.design.settings.threshold - 1
    pdv, ndv = fit.prediction.pdv[..., at].mean(axis=0), fit.prediction.ndv[..., at].mean(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        diagnosticity = np.log(pdv / (1 - ndv))
    design = predictors.set_axis(predictors.index.astype(str)).reindex(fit.design.cohort.ads).astype(float)
    design.insert(0, "intercept", 1.0)
    parts = []
    for measure, y in zip(MEASURES, diagnosticity, strict=True):
        known = np.isfinite(y) & design.notna().all(axis=1).to_numpy()
        x, y = design.to_numpy()[known], y[known]
        freedom = len(x) - x.shape[1]
        if freedom < _SPARE_ADS or np.linalg.matrix_rank(x) < x.shape[1]:
            continue
        inverse = np.linalg.inv(x.T @ x)
        estimate = inverse @ x.T @ y
        se = np.sqrt(inverse.diagonal() * ((y - x @ estimate) ** 2).sum() / freedom)
        p = 2 * stdtr(freedom, -abs(estimate / se))
        parts.append(
            pd.DataFrame(
                {
                    "measure": measure,
                    "term": design.columns,
                    "estimate": estimate,
                    "se": se,
                    "p": p,
                    "ads": len(x),
                }
            )
        )
    if not parts:
        raise UserError(
            f"The regression of diagnosticity needs at least {design.shape[1] + _SPARE_ADS} ads that have "
            f"gaze and differ in {', '.join(map(str, predictors.columns))}. Check that the ads' names match "
            "the study's."
        )
    return pd.concat(parts, ignore_index=True)
