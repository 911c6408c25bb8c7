"""Tidy tables of a fit's results."""

import numpy as np
import pandas as pd

from ...core.bar_paper import MEASURES
from .adjust import DiagnosticValues, bar_score, score_interval
from .exposures import by_measure, is_tracked
from .fit import BarFit
from .model import ATTENTION, RATES, Depth, by_outcome, durations_s
from .names import AREAS, FIXATIONS, MAX_THRESHOLD
from .predictive import statistics

_THRESHOLDS = range(1, MAX_THRESHOLD + 1)
# A predicted share that is off by no more than this needs no caution.
_TOLERATED_GAP = 0.03


def _frame(axes: dict[str, object], **draws: np.ndarray) -> pd.DataFrame:
    """A row per combination of the axes, with the mean and 95% interval of each array of draws."""
    table = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)  # type: ignore[arg-type]
    for name, values in draws.items():
        values = values.reshape(len(values), -1)
        table[name] = values.mean(axis=0)
        table[f"{name}_low"], table[f"{name}_high"] = np.quantile(values, [0.025, 0.975], axis=0)
    return table


def result_tables(fit: BarFit, exposures: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Every table that needs no further fit, by the name of its file."""
    scores = score_exposures(exposures, fit.values)
    results = {
        "bar_scores": scores,
        "bar_curves": diagnostic_curves(fit),
        "bar_curves_by_ad": diagnostic_values_by_ad(fit),
        "bar_parameters": fit.parameters,
        "bar_effects": recognition_effects(fit),
        "bar_check": predictive_check(fit),
        "bar_lab_home": lab_against_home(scores),
    }
    return {name: table for name, table in results.items() if len(table)}


def diagnostic_curves(fit: BarFit) -> pd.DataFrame:
    """PDV and NDV by measure and threshold, averaged over ads, with the band that holds 90% of the ads."""
    values = fit.values
    table = _frame({"measure": MEASURES, "threshold": _THRESHOLDS}, pdv=values.pdv, ndv=values.ndv)
    for name, draws in (("pdv", fit.prediction.pdv), ("ndv", fit.prediction.ndv)):
        band = np.nanquantile(draws.mean(axis=0), [0.05, 0.95], axis=1).reshape(2, -1)
        table[f"{name}_band_low"], table[f"{name}_band_high"] = band
    return table


def diagnostic_values_by_ad(fit: BarFit) -> pd.DataFrame:
    """PDV and NDV by measure, ad and threshold. Blank where the ad lacks the element."""
    axes = {"measure": MEASURES, "ad": fit.design.cohort.ads, "threshold": _THRESHOLDS}
    return _frame(axes, pdv=fit.prediction.pdv, ndv=fit.prediction.ndv)


def recognition_effects(fit: BarFit) -> pd.DataFrame:
    """How sizes and familiarity move each memory signal, directly and by way of attention.

    Effects are in probit units per unit of the covariate. The mediated one is the derivative through
    the expected attention to all three elements, averaged over exposures.
    """
    design, rng = fit.design, np.random.default_rng(fit.design.settings.seed)
    cohort, snapshots = design.cohort, fit.snapshots(400)
    direct, mediated = np.zeros((2, len(snapshots), 3, len(cohort.covariates)))
    for draw, snapshot in enumerate(snapshots):
        attention, memory = snapshot.people
        attended = design.rates(attention).sum(axis=1)
        if design.latent:
            attended *= durations_s(attention)[:, 0]
        if design.extended:
            depth = Depth.at(snapshot.shared)
            attended *= 1 - depth.glance_share * (1 - depth.glance_depth)
        weights = rng.standard_exponential(len(cohort.people))  # as in `predict`
        attended *= weights / (cohort.seen @ weights).sum()
        slopes = by_outcome(memory)[:, ATTENTION]
        rate_slopes = by_outcome(attention[RATES])[:, 1:]
        mediated[draw] = np.einsum("mji,jti->mt", slopes * attended, rate_slopes)
        for name in design.direct:
            column = snapshot.mean[1].reshape(3, -1)[:, design.memory_terms.index(name)]
            direct[draw, :, cohort.covariates.index(name)] = column
    axes = {"measure": MEASURES, "covariate": cohort.covariates}
    table = _frame(axes, direct=direct, mediated=mediated, total=direct + mediated)
    # The direct effects are known from far more draws than the snapshots, and must agree with `parameters`.
    means = fit.parameters[fit.parameters["parameter"] == "memory_mean"].set_index(["outcome", "term"])
    known = means.reindex(pd.MultiIndex.from_frame(table[list(axes)]))[["mean", "low", "high"]]
    table[["direct", "direct_low", "direct_high"]] = known.fillna(0).to_numpy()
    return table.assign(total=table["direct"] + table["mediated"])


def predictive_check(fit: BarFit) -> pd.DataFrame:
    """Statistics of the data beside the same statistics of data replicated from the fit."""
    cohort, settings = fit.design.cohort, fit.design.settings
    observed = statistics(cohort, by_measure(cohort.fixations), cohort.yes[0], settings.threshold)
    replicated = pd.DataFrame(fit.prediction.statistics).to_numpy()
    table = _frame({"model": [settings.model], "statistic": list(observed)}, predicted=replicated)
    table.insert(2, "observed", list(observed.values()))
    return table


def score_exposures(table: pd.DataFrame, values: DiagnosticValues) -> pd.DataFrame:
    """Raw, BAR and true scores by condition, ad and measure, from the result of `read_exposures`."""
    pdv, ndv = values.at()
    counts = by_measure(table[FIXATIONS].to_numpy().T)
    tracked = is_tracked(table)
    parts = []
    for at, (measure, area) in enumerate(zip(MEASURES, (None, AREAS[0], AREAS[2]), strict=True)):
        rows = table.assign(true=np.where(tracked, counts[at] >= values.threshold, np.nan))
        if area:  # home rows may leave the areas to the lab's
            rows = rows[table.groupby("ad")[area].transform("max") != 0]
        part = rows.groupby(["condition", "ad"], sort=False).agg(
            readers=(measure, "count"), raw=(measure, "mean"), true=("true", "mean")
        )
        raw = part["raw"].to_numpy()
        part.insert(0, "measure", measure)
        part["bar"] = bar_score(raw, pdv[:, at].mean(), ndv[:, at].mean())
        part["bar_low"], part["bar_high"] = score_interval(
            raw, part["readers"].to_numpy(), pdv[:, at], ndv[:, at]
        )
        parts.append(part.reset_index())
    return pd.concat(parts, ignore_index=True)


def lab_against_home(scores: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 5, over the ads that have scores in both conditions. Empty if there are none."""
    lab, home = (scores[scores["condition"] == name].dropna(subset="raw") for name in ("lab", "home"))
    both = lab.merge(home, on=["ad", "measure"], suffixes=("_lab", "_home"))
    columns = ["true_lab"]
    for kind in ("raw", "bar"):
        both[f"{kind}_mad"] = (both[f"{kind}_lab"] - both[f"{kind}_home"]).abs()
        columns += [f"{kind}_lab", f"{kind}_home", f"{kind}_mad"]
    return both.groupby("measure", sort=False)[columns].mean().reset_index()


def misfits(fit: BarFit) -> list[str]:
    """A caution for each share, of those that BAR scores estimate, that the model clearly gets wrong."""
    cautions = []
    check = predictive_check(fit).set_index("statistic").to_dict("index")
    for place in ("ad", "brand", "text"):
        row = check[f"share_{place}"]
        gap = row["predicted"] - row["observed"]
        outside = not row["predicted_low"] <= row["observed"] <= row["predicted_high"]
        if outside and abs(gap) > _TOLERATED_GAP:
            cautions.append(
                f"The model puts {row['predicted']:.0%} of exposures at {fit.design.settings.threshold} or "
                f"more fixations on the {place}, where {row['observed']:.0%} were observed. Expect that BAR "
                f"score to be about {abs(100 * gap):.0f} points too {'high' if gap > 0 else 'low'}."
            )
    return cautions
