"""Writes data/reference_values.json: made-up tables, and their statistics as other software computes them.

Nothing of adgaze is imported. Where no package fits a model, its textbook likelihood is given to a general
optimiser. Needs the `bench` group of packages: `python tests/make_reference_values.py`.
"""

import itertools
import json
from importlib.metadata import version
from pathlib import Path

import choix
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import integrate, optimize, stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_hess

PACKAGES = ("choix", "scikit-learn", "scipy", "statsmodels")
ITEMS = list("abcdef")
LOGIT, PROBIT = sm.families.links.Logit(), sm.families.links.Probit()


def binomial_fit(outcomes, design, link, **options):
    return sm.GLM(outcomes, design, sm.families.Binomial(link)).fit(tol=1e-12, **options)


def by_item(others, first=0.0):
    """The first item is the reference."""
    return dict(zip(ITEMS, [first, *others], strict=False))


def contrasts(a, b):
    return (np.equal.outer(list(a), ITEMS) * 1.0 - np.equal.outer(list(b), ITEMS))[:, 1:]


def maximum_likelihood(log_likelihood, start):
    """Estimates, their errors from the observed information, and the maximum."""
    fit = optimize.minimize(lambda values: -log_likelihood(values), start, jac="3-point", tol=1e-8)
    covariance = np.linalg.inv(-approx_hess(fit.x, log_likelihood))
    return fit.x, np.sqrt(np.diag(covariance)), -fit.fun


def made_up_pairs(rng, judges, scale, variance):
    rows = []
    for a, b in itertools.combinations(range(len(ITEMS)), 2):
        z = (scale[a] - scale[b]) / np.sqrt(variance[a] + variance[b])
        wins = rng.binomial(judges, stats.norm.cdf(z))
        rows.append((ITEMS[a], ITEMS[b], wins, judges - wins))
    return pd.DataFrame(rows, columns=["a", "b", "wins_a", "wins_b"])


def quasi_errors(covariance):
    covariance = np.pad(covariance, (1, 0))
    a, b = np.triu_indices(len(covariance), 1)
    variances = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
    start = np.full(len(covariance), variances.mean() / 2)
    fit = optimize.least_squares(lambda quasi: np.log((quasi[a] + quasi[b]) / variances), start, ftol=1e-14)
    return dict(zip(ITEMS, np.sqrt(fit.x), strict=True))


def bradley_terry(rng):
    table = made_up_pairs(rng, 24, [0, 0.5, -0.4, 1.1, 0.2, -0.9], np.ones(6))
    wins, design = table[["wins_a", "wins_b"]].to_numpy(), contrasts(table.a, table.b)
    plain = binomial_fit(wins, design, LOGIT)
    first_is_favoured = binomial_fit(wins, sm.add_constant(design), LOGIT)
    ability = np.r_[0, plain.params]
    return table, {
        "plain": {
            "ability": by_item(plain.params),
            "se": by_item(plain.bse),
            "quasi_se": quasi_errors(plain.cov_params()),
            "score": dict(zip(ITEMS, 1 + 4 * (ability - ability.min()) / np.ptp(ability), strict=True)),
            "deviance": plain.deviance,
            "df_residual": plain.df_resid,
        },
        "advantage": {
            "ability": by_item(first_is_favoured.params[1:]),
            "se": by_item(first_is_favoured.bse[1:]),
            "advantage": first_is_favoured.params[0],
            "advantage_se": first_is_favoured.bse[0],
            "deviance": first_is_favoured.deviance,
        },
    }


def rankings(rng):
    worth = np.array([0, 0.7, -0.5, 1.2, 0.3, -0.2])
    shown = [rng.choice(len(ITEMS), 3, replace=False) for _ in range(60)]
    orders = [triple[np.argsort(-worth[triple] - rng.gumbel(size=3))] for triple in shown]
    table = pd.DataFrame(
        {
            "participant": np.repeat(range(len(orders)), 3),
            "rank": [1, 2, 3] * len(orders),
            "item": np.take(ITEMS, np.concatenate(orders)),
        }
    )
    pairs = [pair for order in orders for pair in itertools.combinations(np.take(ITEMS, order), 2)]
    wins, design = np.ones(len(pairs)), contrasts(*zip(*pairs, strict=True))
    clusters = {"groups": table.participant.to_numpy(), "use_correction": False}
    clustered = binomial_fit(wins, design, LOGIT, cov_type="cluster", cov_kwds=clusters)

    ability = choix.ilsr_rankings(len(ITEMS), orders, tol=1e-12)
    _, se, log_likelihood = maximum_likelihood(
        lambda free: choix.log_likelihood_rankings(orders, np.r_[0, free]), np.zeros(len(ITEMS) - 1)
    )
    return table, {
        "bradley-terry": {
            "ability": by_item(clustered.params),
            "se": by_item(clustered.bse),
            "se_independent": by_item(binomial_fit(wins, design, LOGIT).bse),
        },
        "plackett-luce": {
            "ability": by_item(ability[1:] - ability[0]),
            "se": by_item(se),
            "log_likelihood": log_likelihood,
        },
    }


def case5(rng):
    table = made_up_pairs(rng, 70, [0, 0.6, -0.3, 1.0, 0.3, -0.6], np.ones(6))
    wins, design = table[["wins_a", "wins_b"]].to_numpy(), contrasts(table.a, table.b)
    fit = binomial_fit(wins, design, PROBIT)
    squares = sm.OLS(stats.norm.ppf(wins[:, 0] / wins.sum(axis=1)), design).fit()
    return table, {
        "ml": {
            "scale": by_item(fit.params),
            "se": by_item(fit.bse),
            "g2": fit.deviance,
            "pearson": fit.pearson_chi2,
            "df": fit.df_resid,
        },
        "least-squares": {"scale": by_item(squares.params)},
    }


def case3(rng):
    """Item d is told apart more sharply than any variance allows, so its own comes to rest at zero."""
    table = made_up_pairs(rng, 900, [0, 0.9, -0.8, 0.3, 1.5, -0.3], [1, 1.7, 0.8, -0.3, 1.2, 2.2])
    observed = table[["wins_a", "wins_b"]].to_numpy()
    judges = observed.sum(axis=1, keepdims=True)
    a, b = table.a.map(ITEMS.index), table.b.map(ITEMS.index)

    def misfit(free, method):
        scale, variance = np.r_[0, free[:5]], np.r_[1, free[5:]]
        z = (scale[a] - scale[b]) / np.sqrt(variance[a] + variance[b] + 1e-12)
        expected = judges * stats.norm.cdf(np.column_stack([z, -z])) + 1e-300
        terms = {
            "least-squares": (z - stats.norm.ppf(observed[:, 0] / judges[:, 0])) ** 2,
            "pearson": (observed - expected) ** 2 / np.maximum(expected, 1e-9),
            "modified": (observed - expected) ** 2 / observed,
            "ml": 2 * observed * np.log(observed / expected),
        }
        return terms[method].sum()

    search = {"jac": "3-point", "bounds": [(None, None)] * 5 + [(0, None)] * 5, "tol": 1e-14}
    starts = [np.r_[rng.normal(0, 0.3, 5), rng.uniform(0.3, 2, 5)] for _ in range(4)]
    results = {}
    for method in ("least-squares", "pearson", "modified", "ml"):
        fits = [optimize.minimize(misfit, start, (method,), **search) for start in starts]
        best = min(fits, key=lambda fit: fit.fun)
        sd = by_item(np.sqrt(best.x[5:]), first=1.0)
        results[method] = {"scale": by_item(best.x[:5]), "sd": sd, "objective": best.fun}
    return table, results


def made_up_ratings(rng, groups):
    """Five categories, for groups given by their mean and SD."""
    rows = []
    for name, (mean, sd) in groups.items():
        counts, _ = np.histogram(rng.normal(mean, sd, 120), [-np.inf, -0.6, 0.1, 0.7, 1.5, np.inf])
        rows += [(name, category, count) for category, count in enumerate(counts, 1)]
    return pd.DataFrame(rows, columns=["group", "category", "count"])


def ordered_probit(counts, equal_spreads):
    others, cuts = len(counts) - 1, counts.shape[1] - 1

    def log_likelihood(values):
        cutoffs, mean = values[:cuts], np.r_[0, values[cuts : cuts + others]]
        sd = 1 if equal_spreads else np.exp(np.r_[0, values[cuts + others :]])[:, None]
        below = stats.norm.cdf((cutoffs - mean[:, None]) / sd)
        return (counts * np.log(np.maximum(np.diff(below, prepend=0, append=1), 1e-300))).sum()

    start = np.r_[np.linspace(-1, 1, cuts), np.zeros(others if equal_spreads else 2 * others)]
    values, se, best = maximum_likelihood(log_likelihood, start)
    saturated = (counts * np.log(counts / counts.sum(axis=1, keepdims=True))).sum()
    result = {
        "scale": by_item(values[cuts : cuts + others]),
        "se": by_item(se[cuts : cuts + others]),
        "cutoff": values[:cuts],
        "cutoff_se": se[:cuts],
        "log_likelihood": best,
        "g2": 2 * (saturated - best),
        "df": len(counts) * cuts - len(values),
    }
    if not equal_spreads:
        result["sd"] = by_item(np.exp(values[cuts + others :]), first=1.0)
        result["log_sd_se"] = by_item(se[cuts + others :])
    return result


def categorical(rng):
    table = made_up_ratings(rng, {"a": (0, 1), "b": (0.6, 1.4), "c": (1, 0.8), "d": (-0.3, 1.1)})
    counts = table["count"].to_numpy().reshape(-1, 5)
    equal = ordered_probit(counts, equal_spreads=True)
    # statsmodels has only the model with equal spreads, which checks the likelihood above.
    answers = table.loc[table.index.repeat(table["count"])]
    groups = pd.get_dummies(answers.group, drop_first=True, dtype=float)
    check = OrderedModel(answers.category, groups, distr="probit").fit(method="newton", disp=False)
    np.testing.assert_allclose(check.params[:3], list(equal["scale"].values())[1:], atol=1e-5)
    return table, {"equal": equal, "unequal": ordered_probit(counts, equal_spreads=False)}


def roc(rng):
    table = made_up_ratings(rng, {"noise": (0, 1), "signal": (1.1, 1.3)})
    counts = table["count"].to_numpy().reshape(2, 5)
    unequal = ordered_probit(counts, equal_spreads=False)
    mean, sd = unequal["scale"]["b"], unequal["sd"]["b"]
    z_false_alarms, z_hits = stats.norm.isf(counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True))
    line = stats.linregress(z_false_alarms, z_hits)
    area = roc_auc_score(table.group == "signal", table.category, sample_weight=table["count"])
    return table, {
        "unequal ml": {
            "d_prime": mean,
            "sigma_signal": sd,
            "intercept": mean / sd,
            "slope": 1 / sd,
            "d_a": mean / np.sqrt((1 + sd**2) / 2),
            "area": stats.norm.cdf(mean / np.hypot(1, sd)),
            "area_trapezoid": area,
        },
        "unequal least-squares": {"intercept": line.intercept, "slope": line.slope},
        "equal ml": {"d_prime": ordered_probit(counts, equal_spreads=True)["scale"]["b"]},
    }


def yes_no(rng):
    hits, false_alarms = rng.binomial(40, [0.6, 0.75, 0.9]), rng.binomial(55, [0.45, 0.1, 0.3])
    table = pd.DataFrame({"hits": hits, "misses": 40 - hits})
    table = table.assign(false_alarms=false_alarms, correct_rejections=55 - false_alarms)
    is_signal = np.repeat([1, 0], [40, 55])
    said_yes = [np.repeat([1, 0, 1, 0], counts) for counts in table.to_numpy()]
    fits = [binomial_fit(answers, sm.add_constant(is_signal), PROBIT) for answers in said_yes]
    z_false_alarms, d_prime = np.transpose([fit.params for fit in fits])
    return table, {
        "d_prime": d_prime,
        "d_prime_se": [fit.bse[1] for fit in fits],
        "cutoff": -z_false_alarms,
        "c": -z_false_alarms - d_prime / 2,
    }


def forced_choice(rng):
    def proportion(d_prime, alternatives):
        def target_leads(x):
            return stats.norm.pdf(x - d_prime) * stats.norm.cdf(x) ** (alternatives - 1)

        return integrate.quad(target_leads, -12, 15, epsabs=1e-12)[0]

    table = pd.DataFrame({"d_prime": rng.uniform(-0.5, 3, 6).round(2), "alternatives": [2, 3, 4, 5, 8, 12]})
    return table, {"proportion": [proportion(*row) for row in table.to_numpy()]}


def polychoric(rng):
    latent = rng.multivariate_normal([0, 0], [[1, -0.45], [-0.45, 1]], 300, method="cholesky")
    x, y = np.digitize(latent[:, 0], [-0.9, 0, 0.6]), np.digitize(latent[:, 1], [-0.3, 1])
    counts = pd.crosstab(x, y, rownames=["x"], colnames=["y"])
    x_cuts, y_cuts = (stats.norm.ppf(np.r_[0, counts.sum(axis).cumsum() / 300]) for axis in (1, 0))

    def cell(i, j, rho):
        def density(at):
            below = stats.norm.cdf(y_cuts[j : j + 2], rho * at, np.sqrt(1 - rho**2))
            return stats.norm.pdf(at) * (below[1] - below[0])

        return integrate.quad(density, x_cuts[i], x_cuts[i + 1])[0]

    def misfit(rho):
        return -sum(count * np.log(cell(i, j, rho)) for (i, j), count in np.ndenumerate(counts))

    fit = optimize.minimize_scalar(misfit, bounds=(-0.9, 0.9), options={"xatol": 1e-8})
    return counts.stack().reset_index(name="count"), {"rho": fit.x, "pearson_r": stats.pearsonr(x, y)[0]}


def pls(rng):
    latent = rng.normal(size=(18, 2))
    x = ((latent @ rng.normal(size=(2, 6)) + rng.normal(0, 0.5, (18, 6))) * [1, 20, 0.3, 5, 1, 2]).round(3)
    y = (4 + latent @ [1, -0.6] + rng.normal(0, 0.4, 18)).round(3)
    results = {}
    for components in (1, 2, 3, 6):
        model = PLSRegression(components).fit(x, y)
        held_out = cross_val_predict(model, x, y, cv=LeaveOneOut())
        results[components] = {
            "coefficients": model.coef_[0] * x.std(axis=0, ddof=1),
            "r2": r2_score(y, model.predict(x)),
            "cv_rmse": np.sqrt(np.mean((held_out - y) ** 2)),
        }
    return pd.DataFrame(x, columns=ITEMS).assign(response=y), results


def main():
    cases = {"software": {name: version(name) for name in PACKAGES}}
    makers = bradley_terry, rankings, case5, case3, categorical, roc, yes_no, forced_choice, polychoric, pls
    for seed, make in enumerate(makers):
        table, expected = make(np.random.default_rng(seed))
        cases[make.__name__] = {"table": table.to_dict("list"), "expected": expected}
    lines = [
        f'"{name}": {json.dumps(case, default=lambda array: array.tolist())}' for name, case in cases.items()
    ]
    path = Path(__file__).parent / "data" / "reference_values.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
