"""How the ten ratings go together, and how well they explain the preference score."""

import numpy as np
import pandas as pd

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS
from ....core.errors import UserError
from ....core.words import counted
from ....stimuli.web.experiences import AD_FREE
from ...preference.pls import pls_regression
from ...report.parts import Figure, Note, Part, Section, Summary, Table
from .ratings import shaded_table

_TITLE = "What lies behind the preference"
# With ten predictors, fewer experiences than this can hardly tell them apart.
_FEW = 15
_FEWEST_FOR_CORRELATIONS = 4


def ten_metrics(ratings: pd.DataFrame) -> pd.DataFrame:
    """By person and experience. Page ratings are less those of that person's ad-free page, if any."""
    wide = ratings.pivot_table("value", ["participant", "experience"], "rating").reindex(
        columns=PAGE_RATINGS + AD_RATINGS
    )
    is_control = wide.index.get_level_values("experience") == AD_FREE
    control = wide[is_control].droplevel("experience")[list(PAGE_RATINGS)]
    wide = wide[~is_control].copy()
    own = control.reindex(wide.index.get_level_values("participant"))
    if own.notna().to_numpy().any():
        wide[list(PAGE_RATINGS)] -= own.to_numpy()
    return wide


def drivers_summary(ratings: pd.DataFrame, scores: pd.Series) -> Summary:
    if ratings.empty:
        return Summary()
    metrics = ten_metrics(ratings)
    if len(metrics) < _FEWEST_FOR_CORRELATIONS:
        return Summary()
    means = metrics.groupby("experience").mean()
    over_pages = metrics.corr()
    over_experiences = means.assign(score=scores).corr(min_periods=_FEWEST_FOR_CORRELATIONS)
    a, b = np.triu_indices(len(over_experiences), 1)
    names = over_experiences.index
    correlations = {"a": names[a], "b": names[b], "r_experiences": over_experiences.to_numpy()[a, b]}
    correlations["r_pages"] = over_pages.reindex(index=names, columns=names).to_numpy()[a, b]
    tables = {"web_correlations": pd.DataFrame(correlations)}
    matrix = shaded_table(over_pages.rename(index=str.capitalize, columns=str.capitalize), "RdBu", (-1, 1), 2)
    parts: list[Part] = [Figure("web_correlations", "Correlations over all pages read with ads.", matrix)]
    if scores.empty:
        return Summary(tables, [Section("How the ratings go together", parts)])
    try:
        fit = pls_regression(means, scores)
    except UserError as error:
        return Summary(
            tables, [Section(_TITLE, [*parts, Note(f"The scores are not regressed on the ratings. {error}")])]
        )
    table = fit.coefficients.assign(r_score=over_experiences["score"].drop("score").to_numpy())
    tables |= {"web_pls": table, "web_pls_validation": fit.validation}
    count = len(fit.predictions)
    caption = (
        f"Partial least squares over {count} experiences, with "
        f"{counted(fit.components, 'component')}: R² is {fit.r2:.2f} as fitted, and {fit.cv_r2:.2f} when "
        "each experience is predicted from the others. A coefficient is the change in score for one SD "
        "of the rating. It describes these experiences, and is no test of a cause."
    )
    shown = table.assign(predictor=table["predictor"].str.capitalize())
    parts.append(
        Table(caption, shown.set_axis(["Rating", "Coefficient", "SE", "Correlation with the score"], axis=1))
    )
    if count < _FEW:
        parts.append(
            Note(
                f"{count} experiences are too few to tell ten related ratings apart. Rely on the "
                "cross-validated R²."
            )
        )
    methods = (
        "The scores were regressed on the experiences' mean ratings by partial least squares, with the "
        "three page ratings as differences from the same person's ad-free page, and checked by leaving "
        "out one experience at a time."
    )
    return Summary(tables, [Section(_TITLE, parts)], methods=[methods])
