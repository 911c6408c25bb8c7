"""How well iGDI predicts the audience scores that the lab supplied."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ....configs.blocks.video import VideoBlock
from ....configs.study import Study
from ....stimuli.video.audience import read_audience_scores
from ...divergence.regression import AudienceRegression, audience_regression
from ...report.figures import BLUE, GREY, ORANGE, new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value, stacked
from .divergence import INDEX_NAMES, main_index
from .relations import is_reliable, signed_interval, significance

_TITLE = "Predicting audience scores"
_NUMBER_STYLE = {"ha": "center", "va": "center", "size": 8, "color": GREY}
_HEADINGS = {
    "ads": "Ads",
    "r2": "R²",
    "f": "F",
    "df": "df",
    "p": "p",
    "loo_rmse": "LOO RMSE",
    "loo_mape_pct": "LOO MAPE (%)",
    "loo_r2": "LOO R²",
    "shrinkage": "Shrinkage",
    "slope_sd": "SD of slope",
    "intercept_sd": "SD of intercept",
}


def audience_summary(
    igdi: pd.DataFrame, study: Study, block: VideoBlock, labels: Mapping[str, str]
) -> Summary:
    scores = read_audience_scores(study, block)
    main = main_index(igdi)
    if scores.empty or not main:
        return Summary()
    indices = igdi.set_index("video")
    fits = {
        name: audience_regression(indices[name], scores)
        for name in INDEX_NAMES
        if indices[name].notna().any()
    }
    table = pd.DataFrame([{"index": name, **fit.summary} for name, fit in fits.items()])
    predictions = stacked({name: fit.predictions for name, fit in fits.items()}, "index")
    tables = {
        "audience_regression": table,
        "audience_predictions": predictions,
    }
    fit = fits[main].summary
    if fit["reason"]:
        return Summary(tables, [Section(_TITLE, [Note(f"There is no regression: {fit['reason']}.")])])
    shown = table[list(_HEADINGS)].rename(columns=_HEADINGS)
    shown["p"] = [
        p_value(p).removeprefix("p ").removeprefix("= ") if np.isfinite(p) else "" for p in table["p"]
    ]
    shown.insert(0, "iGDI", table["index"].map(INDEX_NAMES))
    parts: list[Part] = [
        _plot(fits[main], main, labels),
        Table("A straight line for each index. LOO figures predict each ad from all the others.", shown),
    ]
    new = fits[main].predictions[fits[main].predictions["score"].isna()]
    if len(new):
        ranges = [interval(*row) for row in new[["predicted", "predicted_low", "predicted_high"]].to_numpy()]
        columns = {"Ad": new["video"].replace(labels), "iGDI": new["index_value"], "Predicted score": ranges}
        unscored = pd.DataFrame(columns | {"Beyond the scored ads' range": new["extrapolated"]})
        parts.append(Table("Ads without a score, with 95% prediction intervals.", unscored))
    verdict = "iGDI did not reliably predict audience scores"
    if is_reliable(fit["p"], fit["slope_low"], fit["slope_high"]):
        way = "lower" if fit["slope"] < 0 else "higher"
        verdict = f"Ads on which gaze scattered more had {way} audience scores"
    step = signed_interval(fit["slope"] / 10, fit["slope_low"] / 10, fit["slope_high"] / 10)
    finding = (
        f"{verdict}: 0.1 more iGDI went with a change of {step} points "
        f"(R² = {fit['r2']:.2f} over {fit['ads']} ads, {significance(fit['p'])})."
    )
    methods = (
        "Audience scores were regressed on each index by least squares, and checked by leaving out one ad "
        "at a time."
    )
    return Summary(tables, [Section(_TITLE, parts)], [finding], [methods])


def _plot(fit: AudienceRegression, index: str, labels: Mapping[str, str]) -> Figure:
    rows = fit.predictions.sort_values("index_value")
    x = rows["index_value"]
    new = rows["score"].isna()
    figure, axes = new_figure(height_in=3.8)
    axes.fill_between(x, rows["predicted_low"], rows["predicted_high"], color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(x, rows["predicted"], color=BLUE)
    axes.plot(x, rows["score"], "o", color=BLUE, label="audience score")
    if new.any():
        axes.plot(x[new], rows["predicted"][new], "D", color=ORANGE, label="predicted")
    caption = "Audience score against iGDI, with the line and its 95% prediction band."
    if len(rows) <= 30:
        # Names would overprint one another, so the points have numbers.
        points = list(zip(x, rows["score"].fillna(rows["predicted"]), strict=True))
        for number, point in enumerate(points, 1):
            offset = 0, 9 if number % 2 else -10
            axes.annotate(str(number), point, offset, textcoords="offset points", **_NUMBER_STYLE)
        names = (f"{number} {name}" for number, name in enumerate(rows["video"].replace(labels), 1))
        caption += f" From the left: {', '.join(names)}."
    axes.set(xlabel=f"iGDI, {INDEX_NAMES[index]}", ylabel="Audience score")
    axes.legend(frameon=False)
    return Figure("audience_scores", caption, figure)
