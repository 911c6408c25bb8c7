"""Statistical checks of the recognition model on simulated cohorts. Each takes several minutes.

python benchmarks/bar_accuracy.py coverage      # intervals against planted means; the paper's PDV and NDV
python benchmarks/bar_accuracy.py small         # the same intervals with twelve people
python benchmarks/bar_accuracy.py calibration   # both models on data of another form
python benchmarks/bar_accuracy.py evidence      # does the marginal density pick the generating model?
"""

import itertools
import sys

import numpy as np
import pandas as pd

from adgaze.analysis import (
    BarSettings,
    compare_bar_models,
    fit_bar,
    predictive_check,
    simulate_exposures,
    validate_bar,
)
from adgaze.analysis.bar.fit import MEANS
from adgaze.analysis.bar.names import FIXATIONS, GAZE
from adgaze.analysis.bar.validation import for_predictions
from adgaze.core.bar_paper import LOG_DURATION_MEAN, MEASURES, MEMORY_MEAN, RATE_MEAN


def show(rows):
    table = pd.DataFrame(rows)
    for row in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)


def coverage(people=185, ads=48, cohorts=12):
    rows, values = [], []
    for model in ("paper", "extended"):
        covered, extended = [], model == "extended"
        memory = np.insert(MEMORY_MEAN, 4, 0, axis=1) if extended else MEMORY_MEAN
        planted = np.r_[RATE_MEAN.ravel(), LOG_DURATION_MEAN, memory.ravel()]
        for seed in range(100 * extended, 100 * extended + cohorts):
            rng, shape = np.random.default_rng([seed, 1]), (people, ads, 1)
            depth = np.where(rng.random(shape) < 0.08, 0.05, rng.gamma(8, 1 / 8, shape)) if extended else 1.0
            table = simulate_exposures(people, ads, seed, depth=depth)
            fit = fit_bar(table, BarSettings(model=model, effective_samples=100, seed=seed))
            if fit.converged:
                means = fit.parameters[fit.parameters["parameter"].isin(MEANS)]
                covered.append(((means["low"] < planted) & (planted < means["high"])).to_numpy())
                if not extended:
                    values.append(100 * np.mean(fit.values.at(), axis=1))
        covered = np.array(covered)
        rows.append(
            {
                "Model": model,
                "Converged": f"{len(covered)} of {cohorts}",
                "Intervals": covered.size,
                "Coverage (%)": 100 * covered.mean(),
                "Attention": 100 * covered[:, :18].mean(),
                "Memory": 100 * covered[:, 18:].mean(),
            }
        )
    show(rows)
    mean, sd = np.mean(values, axis=0), np.std(values, axis=0, ddof=1)
    show({"Measure": MEASURES, "PDV": mean[0], "PDV SD": sd[0], "NDV": mean[1], "NDV SD": sd[1]})


def skimmed_cohort(seed):
    """Unlike the model: readers skip pages outright at their own rates, attention varies log-normally by
    exposure and by element, and answers are logistic in the log of the gaze time that actually occurred."""
    rng = np.random.default_rng([seed, 2])
    read = rng.random((185, 48, 1)) > rng.beta(1, 10.4, (185, 1, 1))
    depth = 1.035 * read * rng.lognormal(0, 0.25, read.shape) * rng.lognormal(-0.03, 0.3, (185, 48, 3))
    table = simulate_exposures(seed=seed, depth=depth)
    gaze_s = table[GAZE].to_numpy()
    looked = np.log(0.3 + np.c_[gaze_s.sum(axis=1), gaze_s[:, 0], gaze_s[:, 2]])
    leaning = np.repeat(rng.normal([-0.35, 1.3, -0.8], 1.1, (185, 3)), 48, axis=0)
    yes = leaning + looked * [0.75, 0.4, 0.1] + rng.logistic(size=looked.shape) > 0
    table[list(MEASURES)] = (yes & yes[:, :1]).astype(int)
    return table


def like_the_paper(table):
    total = table[FIXATIONS].sum(axis=1)
    return abs((total >= 5).mean() - 0.805) < 0.005 and abs(total.std() - 10.55) < 0.15


def calibration(cohorts=5):
    rows = []
    for seed, table in enumerate(
        itertools.islice(filter(like_the_paper, map(skimmed_cohort, range(10_000))), cohorts)
    ):
        for model in ("paper", "extended"):
            settings = BarSettings(model=model, seed=seed)
            check = predictive_check(fit_bar(table, for_predictions(settings))).set_index("statistic")
            errors = validate_bar(table, settings).query("sample == 'out' and measure == 'noted'")
            names = ["share_ad", "share_brand", "share_text", "pdv_noted", "ndv_noted"]
            row = (100 * (check["predicted"] - check["observed"])[names]).add_suffix(" error").to_dict()
            row |= {"share_ad worst": abs(row["share_ad error"]), "SD": check["predicted"]["sd_fixations"]}
            row |= {f"MAD, new {e.held_out}": 100 * e.mad_bar for e in errors.itertuples()}
            rows.append({"Model": model} | row)
            print(seed, model, np.round(list(row.values()), 2), file=sys.stderr, flush=True)
    by_model = pd.DataFrame(rows).groupby("Model")
    summary = by_model.mean().assign(**{"share_ad worst": by_model["share_ad worst"].max()})
    show(summary.reset_index())
    mad = summary.filter(like="MAD")
    show([(100 * (1 - mad.loc["extended"] / mad.loc["paper"])).add_suffix(": % lower")])


def evidence():
    rows = []
    for truth, kept in (("none", 4), ("sizes", 7), ("all", 8)):
        table = simulate_exposures(seed=kept, memory_mean=MEMORY_MEAN[:, :kept])
        result = compare_bar_models(table, for_predictions(BarSettings(model="paper")))
        cells = {
            r.direct_effects: f"{r.log_marginal_density:.1f} ± {r.mc_error:.1f}" for r in result.itertuples()
        }
        rows.append({"Generating model": truth} | cells)
    show(rows)


if __name__ == "__main__":
    checks = {
        "coverage": coverage,
        "small": lambda: coverage(12, 12),
        "calibration": calibration,
        "evidence": evidence,
    }
    checks[sys.argv[1]]()
