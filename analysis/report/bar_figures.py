"""Figures of the recognition report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..bar.exposures import by_measure
from ..bar.fit import BarFit
from ..bar.names import MEASURE_LABELS
from ..bar.predictive import histogram
from .figures import BLUE, GREY, ORANGE, new_figure
from .row_labels import RowLabels


def curves_figure(curves: pd.DataFrame, threshold: int) -> Figure:
    """The paper's Figure 1, from `diagnostic_curves`."""
    figure, grid = new_figure(2, 3, height_in=4.6, sharex=True, sharey=True)
    for column, (measure, label) in zip(grid.T, MEASURE_LABELS.items(), strict=True):
        rows = curves[curves["measure"] == measure]
        column[0].set_title(label, fontsize=10)
        column[1].set(xlabel="Threshold (fixations)", xticks=[1, 5, 10, 15, 20], ylim=(0, 1.02))
        for axes, name in zip(column, ("pdv", "ndv"), strict=True):
            band = rows[f"{name}_band_low"], rows[f"{name}_band_high"]
            axes.fill_between(rows["threshold"], *band, color=BLUE, alpha=0.2, linewidth=0)
            axes.plot(rows["threshold"], rows[name], color=BLUE)
            axes.axvline(threshold, color=GREY, linestyle=":", linewidth=1)
    grid[0, 0].set_ylabel("PDV: at least this\nmany, after a yes")
    grid[1, 0].set_ylabel("NDV: fewer,\nafter a no")
    grid[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def scores_figure(scores: pd.DataFrame) -> Figure:
    """One condition's rows of `score_exposures`: a line per ad and a panel per measure."""
    ads = pd.Index(scores["ad"].unique())
    names = RowLabels(ads)
    figure, panels = new_figure(1, 3, height_in=1.3 + names.height_in, sharey=True)
    for axes, (measure, label) in zip(panels, MEASURE_LABELS.items(), strict=True):
        rows = scores[scores["measure"] == measure]
        y = ads.get_indexer(pd.Index(rows["ad"]))
        axes.plot(
            rows["raw"], y, "o", color=ORANGE, fillstyle="none", markersize=5, label="Raw", clip_on=False
        )
        axes.hlines(y, rows["bar_low"], rows["bar_high"], color=BLUE, linewidth=1.6)
        axes.plot(rows["bar"], y, "o", color=BLUE, markersize=4, label="BAR, with 95% interval")
        if rows["true"].notna().any():
            axes.plot(rows["true"], y, "|", color="black", label="Eye tracking", clip_on=False)
        axes.set_title(label, fontsize=10)
        axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y", color="#eef1f4")
    names.put_on(panels[0])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def check_figure(fits: list[BarFit]) -> Figure:
    """The observed distribution of fixations per exposure, against each model's replicated ones."""
    figure, axes = new_figure()
    cohort = fits[0].design.cohort
    observed = histogram(cohort, by_measure(cohort.fixations))
    counts = np.arange(len(observed))
    axes.bar(counts, observed, color="#d3d9df", label="Observed")
    for fit in fits:
        colour, label = (BLUE, "Extended model") if fit.design.extended else (ORANGE, "The paper's model")
        replicated = fit.prediction.histograms
        band = np.quantile(replicated, [0.025, 0.975], axis=0)
        axes.fill_between(counts, *band, color=colour, alpha=0.2, linewidth=0, zorder=2)
        axes.plot(counts, replicated.mean(axis=0), color=colour, label=label)
    axes.axvline(fits[0].design.settings.threshold - 0.5, color=GREY, linestyle=":", linewidth=1)
    axes.set(xlabel="Fixations on the ad", ylabel="Exposures", xlim=(-0.7, counts[-1] + 0.7))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure
