"""Figures of judgment models."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import special

from ..judgment.probit import Scale
from ..judgment.thresholds import fechner_scale
from .figures import BLUE, GREY, ORANGE, new_figure, wrapped

_RATES = {"xlabel": "False alarm rate", "ylabel": "Hit rate", "xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
# The least distance between two labels, as a share of the axis.
_OGIVE_GAP, _FACTOR_GAP = 0.13, 0.1


def _runs(places: np.ndarray, gap: float) -> list[list[int]]:
    """Ascending places, by index, in groups whose first members are far enough apart to be labelled."""
    runs: list[list[int]] = []
    for at, place in enumerate(places):
        if runs and place - places[runs[-1][0]] <= gap * np.ptp(places):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def people_plot(people: pd.DataFrame) -> Figure:
    """The spread of d′ over people, beside their hit and false alarm rates if they have them."""
    has_rates = "hit_rate" in people
    figure, axes = new_figure(1, 2 if has_rates else 1, height_in=3.2, squeeze=False)
    axes[0, 0].hist(people["d_prime"].dropna(), bins="sturges", color=BLUE, edgecolor="white")
    axes[0, 0].set(xlabel="d′", ylabel="People")
    axes[0, 0].yaxis.set_major_locator(MaxNLocator(integer=True))
    if has_rates:
        axes[0, 1].plot([0, 1], [0, 1], ":", color=GREY)
        axes[0, 1].plot(people["false_alarm_rate"], people["hit_rate"], "o", alpha=0.45, markeredgewidth=0)
        axes[0, 1].set(**_RATES, aspect="equal")
    return figure


def roc_plot(fit: Scale) -> Figure:
    """The ROC and z-ROC of `rating_detection`."""
    figure, (rates, scores) = new_figure(1, 2, height_in=3.8)
    points, z = fit.details, np.linspace(-6, 6, 300)
    for model, colour, style in (("unequal", BLUE, "-"), ("equal", ORANGE, "--")):
        rows = fit.table.loc[(fit.table["method"] == "ml") & (fit.table["model"] == model)]
        for intercept, slope in rows[["intercept", "slope"]].dropna().to_numpy():
            line = intercept + slope * z
            rates.plot(special.ndtr(z), special.ndtr(line), style, color=colour, label=f"{model} variances")
            scores.plot(z, line, style, color=colour)
    rates.plot([0, 1], [0, 1], ":", color=GREY, label="guessing")
    scores.plot(z, z, ":", color=GREY)
    rates.plot(points["false_alarm_rate"], points["hit_rate"], "o", color="black", markersize=4)
    scores.plot(points["z_false_alarm"], points["z_hit"], "o", color="black", markersize=4)
    limit = np.nanmax([2, *points["z_hit"].abs(), *points["z_false_alarm"].abs()]) + 0.4
    rates.set(**_RATES, aspect="equal")
    rates.legend(frameon=False, loc="lower right", fontsize=9)
    limits = (-limit, limit)
    scores.set(
        xlabel="z of false alarm rate", ylabel="z of hit rate", xlim=limits, ylim=limits, aspect="equal"
    )
    return figure


def ogive_plot(points: pd.DataFrame, fit: Scale | None, label: str) -> Figure:
    """The share seen at each level and, given a fit on the log axis, its ogive and Fechner's scale."""
    figure, axes = new_figure(1, 2 if fit else 1, squeeze=False)
    seen = axes[0, 0]
    shown = points.loc[points["level"] > 0]
    seen.plot(shown["level"], shown["observed"], "o", color="black", markersize=5, zorder=3, label="observed")
    for rate in points.loc[points["level"] == 0, "observed"]:
        seen.axhline(rate, color=GREY, linestyle=":", label="catch trials")
    seen.set(xscale="log", xlabel=label, ylabel="Share of trials seen", ylim=(-0.03, 1.03))
    levels = shown["level"].sort_values().to_numpy()
    ticks = [levels[run[0]] for run in _runs(np.log(levels), _OGIVE_GAP)]
    seen.set_xticks(ticks, [f"{level:.3g}" for level in ticks])
    seen.minorticks_off()
    if fit:
        row = fit.table.iloc[0]
        level = np.geomspace(shown["level"].min(), shown["level"].max(), 200)
        rise = special.ndtr(np.log(level / row["threshold"]) / row["sd_log"])
        seen.plot(level, row["guess"] + (1 - row["guess"]) * rise, color=BLUE, label="normal ogive")
        seen.axvspan(
            row["threshold_low"], row["threshold_high"], color=ORANGE, alpha=0.3, lw=0, label="threshold"
        )
        level = np.linspace(row["threshold"], level[-1], 100)
        axes[0, 1].plot(level, fechner_scale(level, row["threshold"], row["weber_fraction"]), color=BLUE)
        axes[0, 1].set(xlabel=label, ylabel="Noticeable steps above the threshold")
    seen.legend(frameon=False, loc="upper left", fontsize=9)
    return figure


def factorial_plot(ratings: pd.DataFrame, fit: Scale, across: str, curves: str) -> Figure:
    """Mean ratings ± SE over the scale values of one factor, a curve for each level of another.

    Spaced so, adding gives parallel straight lines and multiplying a fan of them.
    """
    figure, axes = new_figure(height_in=3.8)
    place = fit.table.loc[fit.table["factor"] == across].set_index("level")["scale"].sort_values()
    cells = ratings.groupby([across, curves, "participant"])["value"].mean().groupby([across, curves])
    means, errors = (one.unstack().loc[place.index] for one in (cells.mean(), cells.sem()))
    order = means.mean().sort_values(ascending=False).index
    lines = [
        axes.errorbar(place, means[level], errors[level], fmt="o-", markersize=4, elinewidth=0.8)
        for level in order
    ]
    # Levels with much the same scale value share a label.
    runs = [place.take(run) for run in _runs(place.to_numpy(), _FACTOR_GAP)]
    names = [wrapped(", ".join(map(str, run.index)), 24) for run in runs]
    ticks = [run.iloc[0] for run in runs]
    axes.set_xticks(ticks, names, rotation=30, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set(xlabel=f"{across}, spaced by scale value", ylabel="Mean rating")
    axes.legend(
        lines, order, title=curves, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9
    )
    return figure
