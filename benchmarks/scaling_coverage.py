"""Recovery of planted parameters, and coverage of 95% intervals, for every judgment model (simulated)."""

import argparse
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from adgaze import analysis
from adgaze.core.progress import track

PAIRS = np.array(list(combinations(range(8), 2)))


def against(table, name, truth, rows=slice(None)):
    """Rows of estimate, low, high and truth."""
    found = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
    return np.column_stack([found, np.broadcast_to(truth, len(found))])[rows]


def pairs(rng, model, method, people, known=False):
    """8 items. Where people are known, half of an item's variance is a taste that lasts across pairs."""
    scale = np.r_[0, rng.permutation(np.linspace(-1, 1.2, 7))]
    sd = np.r_[1, rng.uniform(0.7, 1.3, 7)] if model == "case3" else np.full(8, 0.5**0.5)
    lasting = 0.5 * known
    felt = scale + sd * np.sqrt(lasting) * rng.normal(size=(people, 8))
    felt = felt[:, PAIRS] + sd[PAIRS] * np.sqrt(1 - lasting) * rng.normal(size=(people, *PAIRS.shape))
    chose = felt[..., 0] > felt[..., 1]
    if known:
        table = pd.DataFrame(np.tile(PAIRS, (people, 1)), columns=["a", "b"])
        table = table.assign(
            participant=np.repeat(range(people), 28), wins_a=1 * chose.ravel(), wins_b=1 - chose.ravel()
        )
    else:
        table = pd.DataFrame(PAIRS, columns=["a", "b"]).assign(
            wins_a=chose.sum(0), wins_b=people - chose.sum(0)
        )
    fit = analysis.comparative_scale(table, model, method)
    found = {"scale": against(fit.table, "scale", scale, slice(1, None))}
    if model == "case3":
        found["sd"] = against(fit.table, "sd", sd, (fit.table.sd > 0) & (fit.table.index > 0))
    return found, fit.statistics["p"]


def rate(rng, scale, sd, people, cutoffs):
    """Everyone rates every item; a habit of rating high or low gives each a variance of 0.3."""
    felt = (
        scale
        + 0.3**0.5 * rng.normal(size=(people, 1))
        + np.sqrt(sd**2 - 0.3) * rng.normal(size=(people, len(sd)))
    )
    return pd.DataFrame(
        {"participant": np.repeat(range(people), len(sd)), "category": np.searchsorted(cutoffs, felt.ravel())}
    )


def categories(rng, equal, people):
    scale, sd = (
        np.r_[0, rng.uniform(-0.8, 0.8, 7)],
        np.r_[1, np.ones(7) if equal else rng.uniform(0.7, 1.4, 7)],
    )
    table = rate(rng, scale, sd, people, [-1.2, -0.4, 0.4, 1.2]).assign(group=np.tile(range(8), people))
    fit = analysis.categorical_scale(table, equal_spreads=equal)
    planted = {"scale": scale} if equal else {"scale": scale, "sd": sd}
    return {k: against(fit.table, k, v, slice(1, None)) for k, v in planted.items()}, fit.statistics["p"]


def polychoric(rng):
    rho = rng.uniform(-0.8, 0.8)
    x, y = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 200).T
    table = pd.DataFrame(
        {"x": np.searchsorted([-1, -0.3, 0.4, 1], x), "y": np.searchsorted([-0.5, 0.2, 1], y)}
    )
    fit = analysis.polychoric_correlation(table)
    return {"rho": against(fit.table, "rho", rho)}, fit.statistics["p"]


def yes_no(rng):
    d_prime, c = rng.uniform(0.3, 2, 10), rng.uniform(-0.4, 0.4, 10)
    hits, alarms = rng.binomial(48, ndtr(d_prime / 2 - c)), rng.binomial(48, ndtr(-d_prime / 2 - c))
    table = pd.DataFrame(
        {"hits": hits, "misses": 48 - hits, "false_alarms": alarms, "correct_rejections": 48 - alarms}
    )
    return {"d′": against(analysis.signal_detection(table).table, "d_prime", d_prime)}, np.nan


def forced_choice(rng):
    d_prime, n = rng.uniform(0.3, 2, 10), rng.integers(2, 6, 10)
    correct = [
        (d + rng.normal(size=48) > rng.normal(size=(k - 1, 48)).max(0)).sum()
        for d, k in zip(d_prime, n, strict=True)
    ]
    table = pd.DataFrame({"alternatives": n, "correct": correct, "trials": 48})
    return {"d′": against(analysis.signal_detection(table).table, "d_prime", d_prime)}, np.nan


def roc(rng):
    """Half the runs have equal variances, and only those count for the equal fits."""
    d_prime, sigma, old = rng.uniform(0.5, 1.8), rng.choice([1, 1.3]), np.arange(40) < 20
    table = rate(rng, d_prime * old, np.where(old, sigma, 1), 30, [-0.5, 0.1, 0.6, 1.1, 1.7])
    fits = analysis.rating_detection(table.assign(group=np.tile(np.where(old, "old", "new"), 30))).table
    rows = enumerate(against(fits, "d_prime", d_prime))
    found = {
        f"d′, {fits.model[k]}, {fits.method[k]}": row[None]
        for k, row in rows
        if sigma == 1 or fits.model[k] == "unequal"
    }
    return found | {"area": against(fits, "area", ndtr(d_prime / np.hypot(1, sigma)), [0])}, fits.p[0]


def detection(rng):
    threshold, sd, level = (
        rng.uniform(45, 90),
        0.6,
        np.tile(np.repeat([0, 17, 33, 50, 83, 133, 217], 4), (30, 1)),
    )
    felt = np.log(np.maximum(level, 1e-9) / threshold) + sd * (
        0.6 * rng.normal(size=(30, 1)) + 0.8 * rng.normal(size=level.shape)
    )
    seen = (felt > 0) | (rng.random(level.shape) < 0.05)
    table = pd.DataFrame(
        {"participant": np.repeat(range(30), 28), "level": level.ravel(), "response": seen.ravel()}
    )
    fit, weber = analysis.ogive_threshold(table).table, np.sinh(0.67449 * sd)
    planted = {"threshold": threshold, "jnd": weber * threshold, "weber_fraction": weber}
    return {name: against(fit, name, value) for name, value in planted.items()}, fit.p[0]


def difference(rng):
    standard = np.array([10, 20, 40, 80])
    table = pd.DataFrame(product(standard, np.linspace(0.76, 1.24, 7)), columns=["standard", "ratio"])
    yes = rng.binomial(40, ndtr((table.ratio - 1) / 0.12))
    fit = analysis.ogive_threshold(table.assign(level=table.standard * table.ratio, yes=yes, trials=40))
    planted = {"threshold": standard, "weber_fraction": 0.67449 * 0.12}
    return {name: against(fit.table, name, value) for name, value in planted.items()}, fit.statistics[
        "p_webers_law"
    ]


def factorial(rng, multiply):
    a, b = np.array([1, 1.6, 2.5]), np.array([0.6, 1, 1.5, 2])
    cells = 1 + np.outer(a, b) if multiply else np.add.outer(a, b)
    value = (
        cells.ravel() * rng.normal(1, 0.15, (20, 1)) + rng.normal(size=(20, 1)) + rng.normal(0, 0.7, (20, 12))
    )
    table = pd.DataFrame(product(range(20), range(3), range(4)), columns=["participant", "a", "b"])
    fit = analysis.functional_measurement(table.assign(value=value.ravel()))
    truth = np.r_[cells.mean(axis=1), cells.mean(axis=0)] - cells.mean()
    right = fit.details.rule[0] == ("multiplying" if multiply else "adding")
    return {"scale": against(fit.table, "scale", truth)}, float(right)


METHODS = ("ml", "least-squares", "pearson", "modified")
# Name: how to simulate and fit one study, and how many studies give 2,000 intervals or more.
CASES = {
    **{
        f"Case V, {m}, 100 per pair": (partial(pairs, model="case5", method=m, people=100), 400)
        for m in METHODS
    },
    "Case V, ml, 30 known people": (partial(pairs, model="case5", method="ml", people=30, known=True), 400),
    "Case V, gls, 300 people": (partial(pairs, model="case5", method="gls", people=300, known=True), 400),
    **{
        f"Case III, {m}, 300 per pair": (partial(pairs, model="case3", method=m, people=300), 400)
        for m in METHODS
    },
    "Case III, gls, 300 people": (partial(pairs, model="case3", method="gls", people=300, known=True), 400),
    "Categorical, equal, 30 people": (partial(categories, equal=True, people=30), 400),
    "Categorical, unequal, 100 people": (partial(categories, equal=False, people=100), 400),
    "Polychoric, 200 people": (polychoric, 2000),
    "Yes/no, 48 old and 48 new": (yes_no, 400),
    "Forced choice, 48 trials": (forced_choice, 400),
    "ROC, 30 people": (roc, 4200),
    "Detection, 30 people": (detection, 2000),
    "Difference, 280 trials a standard": (difference, 500),
    "Adding, 20 people": (partial(factorial, multiply=False), 400),
    "Multiplying, 20 people": (partial(factorial, multiply=True), 400),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="cases whose name holds this")
    parser.add_argument("--share", type=float, default=1, help="run this share of the studies")
    options = parser.parse_args()
    print(
        "| Model | Parameter | Intervals | Coverage | Median error | Studies refused | True model rejected |"
    )
    print("| --- " * 7 + "|")
    for name, (study, runs) in CASES.items():
        if options.only not in name:
            continue
        rng, found, tests, refused = np.random.default_rng(1), {}, [], 0
        for _ in track(range(round(runs * options.share)), name):
            try:
                intervals, p = study(rng)
            except analysis.UserError:
                refused += 1
                continue
            tests += [] if np.isnan(p) else [p < 0.05]
            for parameter, rows in intervals.items():
                found.setdefault(parameter, []).append(rows)
        label = f"{refused} | {np.mean(tests):.1%}" if tests else f"{refused} | "
        for parameter, parts in found.items():
            rows = np.concatenate(parts)
            estimate, low, high, truth = rows[~np.isnan(rows).any(axis=1)].T
            covered, error = np.mean((low <= truth) & (truth <= high)), np.median(estimate - truth)
            print(
                f"| {name} | {parameter} | {len(truth):,} | {covered:.1%} | {error:+.3f} | {label} |",
                flush=True,
            )
            name, label = "", " | "


if __name__ == "__main__":
    main()
