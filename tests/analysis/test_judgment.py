import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from adgaze.analysis import (
    UserError,
    categorical_scale,
    comparative_scale,
    fechner_scale,
    forced_choice_d_prime,
    forced_choice_proportion,
    functional_measurement,
    ogive_threshold,
    polychoric_correlation,
    rating_detection,
    signal_detection,
    yes_no_detection,
)


@pytest.fixture(scope="module")
def reference(shared):
    folder = shared / "data" / "statistics"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return lambda name: (
        "file" in expected[name] and pd.read_csv(folder / expected[name]["file"]),
        expected[name],
    )


def column(scale, name):
    return scale.table.set_index("item")[name].to_dict()


def exact_pairs(scale, sd, n=100_000):
    rows = []
    for a, b in itertools.combinations(range(len(scale)), 2):
        wins = round(n * stats.norm.cdf((scale[a] - scale[b]) / np.hypot(sd[a], sd[b])))
        rows.append((f"i{a}", f"i{b}", wins, n - wins))
    return pd.DataFrame(rows, columns=["a", "b", "wins_a", "wins_b"])


def ratings(**groups):
    rows = [(name, j, n) for name, counts in groups.items() for j, n in enumerate(counts, 1)]
    return pd.DataFrame(rows, columns=["group", "category", "count"])


def test_case5_matches_r(reference):
    table, expected = reference("thurstone_vegetables")
    fit, ml = comparative_scale(table), expected["case5_ml"]
    assert column(fit, "scale") == pytest.approx(ml["scale"], abs=1e-5)
    assert column(fit, "se") == pytest.approx(ml["se_expected_information"], abs=1e-5)
    for name in ("g2", "pearson", "df"):
        assert fit.statistics[name] == pytest.approx(ml[name], abs=1e-5)
    squares = expected["case5_least_squares"]
    assert column(comparative_scale(table, method="least-squares"), "scale") == pytest.approx(
        squares["scale"], abs=1e-6
    )
    printed = (1000 * table.wins_a / 148).round()
    fit = comparative_scale(table.assign(wins_a=printed, wins_b=1000 - printed), method="least-squares")
    assert column(fit, "scale") == pytest.approx(squares["scale_from_printed_proportions"], abs=1e-6)


@pytest.mark.parametrize(
    ("method", "key"),
    [
        ("least-squares", "unweighted_ls"),
        ("pearson", "min_pearson"),
        ("modified", "modified_min_chi2"),
        ("ml", "ml_g2"),
    ],
)
def test_case3_matches_r(reference, method, key):
    table, expected = reference("thurstone_vegetables")
    fit, expected = comparative_scale(table, "case3", method), expected["case3"][key]
    assert fit.statistics["objective"] == pytest.approx(expected["objective"], abs=1e-5)
    assert fit.statistics["df"] == 20
    assert column(fit, "scale") == pytest.approx(expected["scale"], abs=2e-3)
    assert {k: sd**2 for k, sd in column(fit, "sd").items()} == pytest.approx(expected["variance"], abs=2e-3)
    assert any("'Corn' came to rest at zero" in note for note in fit.notes)


def test_a_reference_of_no_variance_cannot_be_the_unit(reference):
    fit = comparative_scale(reference("thurstone_vegetables")[0], "case3", reference="Corn")
    assert column(fit, "scale")["Turn"] == pytest.approx(-1.3269, abs=2e-3)
    assert "'Corn' is at 0, and the unit is the sd of 'Turn'" in fit.notes[0]


@pytest.mark.parametrize("method", ["ml", "least-squares", "pearson", "modified"])
def test_case3_recovers_planted_values_with_pairs_missing(method):
    scale, sd = [0, 0.5, 1, -0.6, 1.6, 0.2], [1, 0.6, 1.3, 0.8, 1.1, 0.7]
    fit = comparative_scale(exact_pairs(scale, sd).drop([3, 7]), "case3", method).table.sort_values("item")
    assert fit.scale.tolist() == pytest.approx(scale, abs=0.01)
    assert fit.sd.tolist() == pytest.approx(sd, abs=0.01)


def test_unanimous_pairs_and_too_few_items():
    table = pd.DataFrame(
        [("x", "y", 7, 3), ("y", "z", 8, 2), ("z", "x", 0, 10)], columns=["a", "b", "wins_a", "wins_b"]
    )

    def loss(s):
        return -stats.norm.logcdf([-s[0], s[0], s[0] - s[1], s[1] - s[0], -s[1]]) @ [7, 3, 8, 2, 10]

    assert comparative_scale(table).table.scale[1:].tolist() == pytest.approx(
        optimize.minimize(loss, [0, 0]).x, abs=1e-4
    )
    for method in ("least-squares", "modified"):
        fit = comparative_scale(table, method=method)
        assert np.isfinite(fit.table.se).all() and "1 unanimous" in fit.notes[1]
    with pytest.raises(UserError, match="at least 4 items"):
        comparative_scale(table, "case3")
    with pytest.raises(UserError, match="'z' never won"):
        comparative_scale(table.drop(1))
    with pytest.raises(UserError, match="participant column"):
        comparative_scale(table, method="gls")


def test_gls_minimises_the_quadratic_form_over_people():
    rng, pairs = np.random.default_rng(0), np.array(list(itertools.combinations(range(4), 2)))
    taste = np.array([0, 0.3, 0.6, 1]) + rng.normal(0, 0.5, (300, 4))
    chose = taste[:, pairs[:, 0]] - taste[:, pairs[:, 1]] + rng.normal(0, 0.707, (300, 6)) > 0
    table = pd.DataFrame(np.tile(pairs, (300, 1)), columns=["a", "b"]).assign(
        participant=np.repeat(range(300), 6), wins_a=chose.ravel() * 1, wins_b=~chose.ravel() * 1
    )
    weight = np.linalg.inv(np.cov(chose.T, bias=True) / 300)

    def form(free):
        error = chose.mean(axis=0) - stats.norm.cdf(np.r_[0, free][pairs] @ [1, -1])
        return error @ weight @ error

    direct, fit = optimize.minimize(form, np.zeros(3)), comparative_scale(table, method="gls")
    assert fit.table.scale[1:].tolist() == pytest.approx(direct.x, abs=1e-4)
    assert fit.statistics["objective"] == pytest.approx(direct.fun, abs=1e-5)
    assert (
        comparative_scale(table).table.se > comparative_scale(table.drop(columns="participant")).table.se
    )[1:].all()


@pytest.mark.parametrize("name", ["categorical_judgment_soup", "roc_hanley_mcneil"])
@pytest.mark.parametrize("kind", ["equal_variance", "unequal_variance"])
def test_categorical_matches_r(reference, name, kind):
    table, expected = reference(name)
    fit, expected = categorical_scale(table, equal_spreads=kind == "equal_variance"), expected[kind]
    for ours, theirs in (("scale", "mean"), ("se", "mean_se"), ("sd", "sd"), ("log_sd_se", "log_sd_se")):
        if theirs in expected:
            assert column(fit, ours) == pytest.approx(expected[theirs], abs=1e-5)
    assert fit.details.cutoff.tolist() == pytest.approx(expected["cutoffs"], abs=1e-5)
    assert fit.details.se.tolist() == pytest.approx(expected["cutoffs_se"], abs=1e-5)
    found = [fit.statistics[key] for key in ("log_likelihood", "g2", "df")]
    assert found == pytest.approx([expected[key] for key in ("loglik", "g2", "df")], abs=1e-5)


def test_items_without_a_finite_estimate_are_blank():
    table = ratings(top=[0, 0, 0, 0, 9], x=[5, 9, 0, 4, 2], y=[2, 4, 0, 9, 5], narrow=[3, 8, 0, 0, 0])
    fit = categorical_scale(table)
    assert fit.table.scale.isna().tolist() == [True, False, False, True]
    assert fit.table.reference[0] == "x" and fit.details.above.tolist() == [2, 4, 5]
    assert categorical_scale(table, equal_spreads=True).table.scale.isna().tolist() == [
        True,
        False,
        False,
        False,
    ]
    with pytest.raises(UserError, match="overlap too little"):
        categorical_scale(ratings(x=[5, 5, 0, 0], y=[0, 0, 5, 5]), equal_spreads=True)


def test_a_misnamed_count_is_not_taken_for_single_ratings():
    with pytest.raises(UserError, match="no column is named count"):
        categorical_scale(ratings(x=[5, 9, 4], y=[2, 4, 9]).rename(columns={"count": "n"}))


def test_repeating_everyones_ratings_adds_no_precision():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "participant": np.repeat(range(40), 3),
            "group": list("xyz") * 40,
            "category": rng.integers(1, 6, 120),
        }
    )
    once, thrice = categorical_scale(table), categorical_scale(table.assign(count=3))
    assert thrice.table.se.tolist() == pytest.approx(once.table.se.tolist(), abs=1e-5)
    assert thrice.statistics["p"] == pytest.approx(once.statistics["p"], abs=1e-5)


def test_polychoric(reference):
    table, expected = reference("polychoric_bfi")
    found = polychoric_correlation(table).table.iloc[0]
    assert found.rho == pytest.approx(expected["rho_two_step"], abs=1e-4)
    assert found.rho == pytest.approx(expected["rho_two_step_psych"], abs=1e-4)
    assert found.pearson_r == pytest.approx(expected["pearson_r"], abs=1e-8)


def test_tetrachoric_at_the_medians_is_sheppards_formula():
    table = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "count": [40, 10, 10, 40]})
    assert polychoric_correlation(table).table.rho[0] == pytest.approx(np.cos(np.pi * 0.2), abs=1e-6)
    with pytest.raises(UserError, match="bound of \\+1"):
        polychoric_correlation(table.assign(count=[40, 0, 10, 40]))


def test_yes_no_matches_r(reference):
    table, expected = reference("yes_no")
    found = signal_detection(table).table.set_index("case")
    for case, values in expected["cases"].items():
        assert found.loc[case, ["d_prime", "d_prime_se", "cutoff", "c"]].tolist() == pytest.approx(
            list(values.values()), abs=1e-5
        )


def test_corrections_at_zero_and_one():
    table = pd.DataFrame(
        {"hits": [10, 5], "misses": [0, 5], "false_alarms": [2, 0], "correct_rejections": [8, 0]}
    )
    z = stats.norm.ppf
    for correction, d_prime in (
        ("half", z(0.95) - z(0.2)),
        ("loglinear", z(10.5 / 11) - z(2.5 / 11)),
        ("none", np.nan),
    ):
        assert yes_no_detection(table, correction).table.d_prime.tolist() == pytest.approx(
            [d_prime, np.nan], nan_ok=True
        )


def test_roc_matches_r(reference):
    table, expected = reference("roc_hanley_mcneil")
    fits = rating_detection(table).table.set_index(["model", "method"])
    for method, key in (("ml", "zroc_ml"), ("least-squares", "zroc_least_squares")):
        assert fits.loc[("unequal", method), list(expected[key])].to_dict() == pytest.approx(
            expected[key], abs=1e-5
        )
    assert fits.d_prime["equal", "ml"] == pytest.approx(
        expected["equal_variance"]["mean"]["signal"], abs=1e-5
    )
    assert fits.area_trapezoid.tolist() == pytest.approx([expected["area_trapezoid"]] * 4, abs=1e-8)
    assert fits.c.iloc[0] == pytest.approx(-0.1672216359)


@pytest.mark.parametrize("new", [[9, 1, 0, 0], [10, 0, 0, 0]])
def test_perfect_memory_has_an_area_but_no_fit(new):
    fits = rating_detection(ratings(new=new, old=[0, 0, 2, 8])).table
    assert fits.d_prime.isna().all() and (fits.area_trapezoid == 1).all()


def test_forced_choice_matches_r(reference):
    cases = pd.DataFrame(reference("forced_choice")[1]["cases"])
    assert forced_choice_proportion(cases.d_prime, cases.alternatives) == pytest.approx(
        cases.proportion_correct, abs=1e-8
    )
    assert forced_choice_d_prime(cases.proportion_correct, cases.alternatives) == pytest.approx(
        cases.d_prime, abs=1e-7
    )


def test_trials_equal_their_counts():
    trials = pd.DataFrame(
        {"old": ["Old"] * 25 + ["new"] * 25, "response": np.repeat(["Y", "no", "yes", "N"], [20, 5, 10, 15])}
    )
    assert signal_detection(trials).table.d_prime[0] == pytest.approx(1.094968337)
    forced = pd.DataFrame(
        {"participant": list("pq") * 10, "alternatives": 2, "correct": [True] * 16 + [False] * 4}
    )
    both = pd.concat([trials.assign(test="yes_no", participant="p"), forced.assign(test="forced_choice")])
    found = signal_detection(both).table
    assert found.participant.tolist() == ["p", "p", "q", "(pooled)"]
    assert found.d_prime.tolist() == pytest.approx([1.094968337] + [2**0.5 * stats.norm.ppf(0.8)] * 3)
    with pytest.raises(UserError, match="which means yes"):
        signal_detection(trials.assign(response=[1, 2] * 25))


def test_detection_threshold_with_catch_trials():
    level = np.array([0, 10, 20, 40, 80, 160])
    share = 0.1 + 0.9 * stats.norm.cdf(np.log(np.maximum(level, 1e-9) / 35) / 0.6)
    fit = ogive_threshold(pd.DataFrame({"level": level, "yes": (share * 1e6).round(), "trials": 1e6}))
    jnd = np.diff(stats.lognorm(0.6, scale=35).ppf([0.25, 0.75]))[0] / 2
    found = fit.table.loc[0, ["threshold", "jnd", "weber_fraction", "guess"]].tolist()
    assert found == pytest.approx([35, jnd, jnd / 35, 0.1], rel=1e-4)
    assert fechner_scale(np.array([35, 35 * 1.2**3]), 35, 0.2) == pytest.approx([0, 3])


def test_difference_thresholds_follow_webers_law():
    rows = [
        (s, s * r, round(1e4 * stats.norm.cdf((r - 1) / 0.1)), 1e4)
        for s in (10, 50)
        for r in (0.8, 0.9, 1, 1.1, 1.2)
    ]
    fit = ogive_threshold(pd.DataFrame(rows, columns=["standard", "level", "yes", "trials"]))
    assert fit.table.jnd.tolist() == pytest.approx([0.6745, 3.3725], rel=1e-3)
    assert (
        fit.statistics["weber_fraction"] == pytest.approx(0.06745, rel=1e-3)
        and fit.statistics["p_webers_law"] > 0.99
    )


@pytest.mark.parametrize(
    ("yes", "message"),
    [
        ([0, 0, 20, 20], "gradually"),
        ([18, 12, 8, 2], "gradually"),
        ([20] * 4, "gradually"),
        ([9, 10, 10, 11], "clearly"),
        ([14, 17, 19, 20], "below the lowest"),
    ],
)
def test_no_threshold_without_support(yes, message):
    with pytest.raises(UserError, match=message):
        ogive_threshold(pd.DataFrame({"level": [1, 2, 4, 8], "yes": yes, "trials": 20}))


def factorial(cells, seed=0):
    rng, (rows, columns) = np.random.default_rng(seed), np.shape(cells)
    table = pd.DataFrame(
        itertools.product(range(30), range(rows), range(columns)), columns=["participant", "price", "brand"]
    )
    return table.assign(
        value=(np.ravel(cells) + rng.normal(size=(30, 1)) + rng.normal(0, 0.5, (30, rows * columns))).ravel()
    )


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        (np.add.outer([1, 2, 4], [0, 1, 2]), "adding"),
        (1 + np.outer([1, 2, 4], [0.5, 1, 2]), "multiplying"),
        (np.add.outer([1, 2, 4], [0, 1, 2]) + np.diag([0, 2, 0]), "neither"),
        (np.add.outer([1, 2, 4], [0, 0, 0]), "undecided"),
    ],
)
def test_functional_measurement_names_the_planted_rule(cells, rule):
    fit = functional_measurement(factorial(cells))
    assert set(fit.details.rule) == {rule}
    assert fit.table.scale[:3].tolist() == pytest.approx(cells.mean(axis=1) - cells.mean(), abs=0.15)


def test_a_two_by_two_interaction_is_a_paired_t_test():
    table = factorial([[0, 1], [1, 2.3]])
    test = stats.ttest_1samp(table.value.to_numpy().reshape(30, 4) @ [1, -1, -1, 1], 0)
    assert functional_measurement(table).details.loc[0, ["f", "p"]].tolist() == pytest.approx(
        [test.statistic**2, test.pvalue]
    )


def test_commands(adgaze, tmp_path):
    file, out = tmp_path / "in.csv", tmp_path / "out.csv"
    exact_pairs([0, 1], [0.5**0.5] * 2).to_csv(file, index=False, sep=";")
    assert "'i0' is at 0" in adgaze("scale", file, "--model", "case5", "--out", out).stderr
    assert list(pd.read_csv(out))[:3] == ["item", "scale", "sd"]
    assert pd.read_csv(out).scale.tolist() == pytest.approx([0, 1], abs=1e-4)
    assert (
        "in.csv: The table needs the columns group"
        in adgaze("scale", file, "--model", "categorical", status=2).stderr
    )
    file.write_text("Hits,Misses,False alarms,Correct rejections\n20,5,10,15\n", encoding="utf-8")
    adgaze("sdt", file, "--out", out)
    assert pd.read_csv(out).d_prime[0] == pytest.approx(1.094968337)
