"""The report's checks of the recognition model. Each gives its tidy tables and its parts."""

import math

import pandas as pd

from ...configs.bar import BarSettings
from ...core.errors import UserError
from ..bar import tables
from ..bar.evidence import compare_bar_models
from ..bar.fit import BarFit, fit_bar
from ..bar.names import MEASURE_LABELS
from ..bar.ratings import diagnosticity_regression, rating_components
from ..bar.validation import for_predictions, validate_bar
from ..comparison import holm
from .bar_figures import check_figure
from .parts import Figure, Note, Part, Table, interval, p_value, rounded

Check = tuple[dict[str, pd.DataFrame], list[Part]]


def percent(share: float) -> str:
    return "" if math.isnan(share) else rounded(100 * share, 1)


def predictive(fit: BarFit, exposures: pd.DataFrame) -> Check:
    settings = fit.design.settings
    fits, notes = [fit], []
    if settings.check_both_models:
        other = "paper" if fit.design.extended else "extended"
        second = fit_bar(exposures, for_predictions(settings).model_copy(update={"model": other}))
        if second.converged:
            fits.append(second)
        else:
            notes.append(Note(f"The {other} model is not shown, since it did not converge."))
    checks = [tables.predictive_check(one) for one in fits]
    labels = {
        "share_ad": f"At least {settings.threshold} fixations on the ad (%)",
        "share_brand": "... on the brand (%)",
        "share_text": "... on the text (%)",
        "share_skipped": "No fixation (%)",
        "mean_fixations": "Mean of fixations",
        "sd_fixations": "SD of fixations",
        "pdv_noted": "PDV of ad noted (%)",
        "ndv_noted": "NDV of ad noted (%)",
    }
    shown = pd.DataFrame({"Statistic": [labels[name] for name in checks[0]["statistic"]]})
    unit = [100 if label.endswith("(%)") else 1 for label in shown["Statistic"]]
    shown["Observed"] = [f"{value:.1f}" for value in checks[0]["observed"] * unit]
    for one, check in zip(fits, checks, strict=True):
        limits = check[["predicted", "predicted_low", "predicted_high"]].mul(unit, axis=0).to_numpy()
        shown["Extended model" if one.design.extended else "The paper's model"] = [
            interval(*row, digits=1) for row in limits
        ]
    parts = [
        Figure(
            "bar_check", "Fixations per exposure, observed and predicted with 95% bands.", check_figure(fits)
        ),
        Table("Posterior predictive check, with 95% intervals. All exposures are pooled.", shown),
    ]
    return {"bar_check": pd.concat(checks, ignore_index=True)}, [*parts, *notes]


def hold_out(exposures: pd.DataFrame, settings: BarSettings) -> Check:
    if not settings.hold_out:
        return {}, []
    result = validate_bar(exposures, settings)
    shown = pd.DataFrame(
        {
            "Left out": result["held_out"].str.replace("_", " "),
            "Scored on": result["sample"].map({"in": "those fitted", "out": "those left out"}),
            "Measure": result["measure"].map(MEASURE_LABELS),
            "Raw error": result["mad_raw"].map(percent),
            "BAR error": result["mad_bar"].map(percent),
            "Improvement (%)": result["improvement"].map(percent),
        }
    )
    all_new = result.query("held_out == 'ads_and_people' and sample == 'out'").iloc[0]
    raw, bar = all_new["mad_raw"], all_new["mad_bar"]
    return {"bar_validation": result}, [
        "For new ads and new readers, the BAR score for ad noted missed the eye-tracked share by "
        f"{percent(bar)} points on average, and the raw score by {percent(raw)}. Few ads are left out, so "
        "these errors vary with the seed.",
        Table("Mean absolute deviation from the eye-tracked share, in points.", shown),
    ]


def conditions(result: pd.DataFrame | None) -> Check:
    if result is None:
        return {}, []
    labels = {"true_lab": "Eye tracking in the lab"}
    for kind, name in (("raw", "Raw"), ("bar", "BAR")):
        labels |= {f"{kind}_{place}": f"{name} score, {place}" for place in ("lab", "home")}
        labels[f"{kind}_mad"] = f"{name} score, mean absolute difference"
    shown = (
        result.set_index("measure")[list(labels)].map(percent).T.rename(index=labels, columns=MEASURE_LABELS)
    )
    return {}, [
        Table(
            "Mean scores over ads, in percent.", shown.rename_axis(index="Score", columns=None).reset_index()
        ),
        "The adjustment shrinks any difference by the factor PDV + NDV − 1, and assumes that the lab's "
        "diagnostic values hold at home. A small difference in BAR scores therefore does not show that "
        "attention was the same.",
    ]


def comparison(exposures: pd.DataFrame, settings: BarSettings) -> Check:
    if not settings.compare_models:
        return {}, []
    result = compare_bar_models(exposures, settings)
    names = {"none": "none", "sizes": "sizes", "all": "sizes and familiarity"}
    shown = pd.DataFrame(
        {
            "Direct effects on memory": result["direct_effects"].map(names),
            "Log marginal density": result["log_marginal_density"].map("{:.1f}".format),
            "Monte Carlo error": result["mc_error"].map("{:.1f}".format),
        }
    )
    caption = "A higher density means more support. A gap under three times the errors decides nothing."
    return {"bar_models": result}, [Table(caption, shown)]


def components(ratings: pd.DataFrame | None) -> Check:
    if ratings is None or ratings.empty:
        return {}, []
    items, scores = rating_components(ratings)
    results = {
        "bar_rating_items": items.melt(
            ["item", "coders", "alpha"], var_name="component", value_name="loading"
        ),
        "bar_rating_scores": scores.reset_index().melt("ad", var_name="component", value_name="score"),
    }
    caption = "Agreement of coders (Cronbach's alpha), and loadings on the rotated principal components."
    return results, [Table(caption, items.round(2).rename(columns=_words))]


def regression(fit: BarFit, ads: pd.DataFrame | None, ratings: pd.DataFrame | None) -> Check:
    predictors = [] if ratings is None or ratings.empty else [rating_components(ratings).scores]
    if ads is not None and "headline_words" in ads:
        words = pd.to_numeric(ads.set_index(ads["ad"].astype(str))["headline_words"], errors="coerce")
        if words.index.has_duplicates:
            raise UserError("The table of headline lengths names an ad twice. Keep one row for each.")
        if words.nunique() > 1:
            predictors.append(words.to_frame())
    if not predictors:
        return {}, []
    result = diagnosticity_regression(fit, pd.concat(predictors, axis=1))
    tests = zip(result["estimate"], result["se"], holm(result["p"].to_numpy(float)), strict=True)
    cells = [f"{rounded(estimate, 3)} ({se:.3f}), {p_value(p)}" for estimate, se, p in tests]
    shown = result.assign(cell=cells).pivot_table("cell", "term", "measure", aggfunc="first", sort=False)
    shown = shown.rename(index=_words, columns=MEASURE_LABELS).rename_axis(index="Predictor", columns=None)
    return {"bar_regression": result}, [
        Table(
            "Regression of each ad's ln(PDV / (1 − NDV)): estimate (standard error), and p after Holm's "
            "correction for the whole table.",
            shown.reset_index(),
        ),
        "In the model, ads differ in diagnosticity only by their sizes and familiarity. An effect here "
        "means that the predictor goes along with those.",
    ]


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()
