import itertools
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from adgaze.analysis import UserError, choose_triple, choose_triples, pls_regression, rank_items


@pytest.fixture(scope="module")
def reference(shared):
    folder = shared / "data" / "statistics"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return lambda name: (pd.read_csv(folder / expected[name]["file"]), expected[name])


def column(ranking, name):
    return ranking.table.set_index("item")[name].to_dict()


def pairs(*rows):
    return pd.DataFrame(rows, columns=["a", "b", "wins_a", "wins_b"])


def rankings(orders):
    rows = [(person, rank, item) for person, order in enumerate(orders) for rank, item in enumerate(order, 1)]
    return pd.DataFrame(rows, columns=["participant", "rank", "item"])


def answer(triple, truth, rng):
    return sorted(triple, key=lambda item: -truth[item] - rng.gumbel())


@pytest.mark.parametrize("name", ["bradley_terry_citations", "bradley_terry_baseball"])
def test_bradley_terry_matches_r(reference, name):
    table, expected = reference(name)
    fit = rank_items(table)
    assert fit.reference == expected["reference_item"]
    for ours, theirs in (("ability", "ability"), ("se", "se"), ("score", "score_1_5_from_log_ability")):
        assert column(fit, ours) == pytest.approx(expected[theirs], abs=1e-5)
    assert column(fit, "quasi_se") == pytest.approx(expected["quasi_se"], abs=1e-3)
    assert fit.statistics["deviance"] == pytest.approx(expected["deviance"], abs=1e-5)
    assert fit.statistics["df_residual"] == expected["df_residual"]


def test_home_advantage_matches_r(reference):
    table, expected = reference("bradley_terry_baseball")
    fit, expected = rank_items(table, advantage=True), expected["with_advantage_for_a"]
    for name in ("ability", "se"):
        assert column(fit, name) == pytest.approx(expected[name], abs=1e-5)
    for name in ("advantage", "advantage_se", "deviance"):
        assert fit.statistics[name] == pytest.approx(expected[name], abs=1e-5)


def test_rankings_match_r(reference):
    table, expected = reference("rankings_beans")
    fit, implied = rank_items(table), expected["bradley_terry_on_implied_pairs"]
    for ours, theirs in (("ability", "ability"), ("se", "se_clustered"), ("se_independent",) * 2):
        assert column(fit, ours) == pytest.approx(implied[theirs], abs=1e-5)
    fit, whole = rank_items(table, "plackett-luce"), expected["plackett_luce"]
    for name in ("ability", "se"):
        assert column(fit, name) == pytest.approx(whole[name], abs=1e-5)
    assert fit.statistics["log_likelihood"] == pytest.approx(whole["loglik"], abs=1e-5)


def test_rankings_of_mixed_length_match_a_direct_maximisation():
    rng = np.random.default_rng(1)
    orders = [list(rng.permutation(5)[: rng.integers(1, 6)]) for _ in range(40)]

    def loss(free):
        ability = np.r_[0, free]
        return -sum(
            ability[o[i]] - np.log(np.exp(ability[o[i:]]).sum()) for o in orders for i in range(len(o))
        )

    direct = optimize.minimize(loss, np.zeros(4)).x
    fit = column(rank_items(rankings(orders), "plackett-luce"), "ability")
    assert [fit[name] for name in "1234"] == pytest.approx(direct, abs=1e-4)


def test_order_of_rows_changes_nothing(reference):
    table, _ = reference("rankings_beans")
    pd.testing.assert_frame_equal(
        rank_items(table).table, rank_items(table.sample(frac=1, random_state=0)).table
    )


def test_pinned_anchors_worth_and_differences():
    table = pairs(("x", "y", 200, 100), ("y", "z", 200, 100))  # worths 4, 2, 1
    assert column(rank_items(table, anchors=("z", "y")), "score") == pytest.approx({"x": 9, "y": 5, "z": 1})
    assert column(rank_items(table, rescale="worth"), "score")["y"] == pytest.approx(1 + 4 / 3)
    first = rank_items(table).differences().iloc[0]
    assert (first.a, first.b) == ("x", "y")
    assert (first.difference, first.se) == pytest.approx((np.log(2), np.sqrt(1 / 200 + 1 / 100)))
    with pytest.raises(UserError, match="worse one first"):
        rank_items(table, anchors=("x", "z"))


def test_scores_without_support_are_blank():
    assert rank_items(pairs(("x", "y", 3, 3), ("y", "z", 2, 2))).table.score.isna().all()
    close = rank_items(pairs(("x", "y", 4, 3), ("y", "z", 4, 3)), anchors=("z", "x"))
    assert close.table.score_low.isna().all() and "do not differ" in close.notes[-1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("x", "y", 2, 1), ("v", "w", 1, 2)], "disconnected.*'x', 'y'.*'v', 'w'"),
        ([("x", "y", 2, 1), ("z", "x", 3, 0)], "'z' never lost"),
        ([("x", "y", 2, 1), ("z", "x", 0, 3)], "'z' never won"),
        ([("x", "y", 0.6, 0.4)], "Row 0.*not a proportion"),
        ([("x", "y", 1, 1), ("x", "y", -1, 2)], "Row 1.*negative"),
        ([("x", "x", 1, 2)], "same item"),
        ([("x", "y", 1, 2), ("X", "y", 1, 2)], "only in case"),
        ([("x", "y", 0, 0)], "no choice"),
        ([("x", None, 1, 1)], "b is empty"),
    ],
)
def test_unusable_pairs_are_diagnosed(rows, message):
    with pytest.raises(UserError, match=message):
        rank_items(pairs(*rows))


def test_partial_ranks_the_rest():
    fit = rank_items(rankings(["zxy", "zxy", "zyx"]), partial=True)
    assert column(fit, "ability") == pytest.approx({"x": 0, "y": -np.log(2), "z": np.nan}, nan_ok=True)
    assert "'z' never lost" in fit.notes[-1]


def test_ties_and_repeated_rankings():
    table = rankings(["xyz", "zyx", "yxz"]).assign(rank=[1, 1, 2, 1, 2, 3, 1, 2, 3])
    same = pairs(("x", "y", 0, 2), ("x", "z", 2, 1), ("y", "z", 2, 1))
    assert column(rank_items(table), "ability") == pytest.approx(column(rank_items(same), "ability"))
    with pytest.raises(UserError, match="same rank"):
        rank_items(table, "plackett-luce")
    with pytest.raises(UserError, match="column named trial"):
        rank_items(table.assign(participant=1))
    assert len(rank_items(table.assign(trial=table.participant, participant=1)).table) == 3


def test_score_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(2), []
    for _ in range(60):
        truth = rng.normal(size=10)
        table = rankings([answer(rng.permutation(10)[:3], truth, rng) for _ in range(300)])
        fit = rank_items(table).table
        score = (1 + 4 * (truth - truth.min()) / np.ptp(truth))[fit.item.astype(int)]
        covered += list((fit.score_low - 1e-9 <= score) & (score <= fit.score_high + 1e-9))
    assert 0.92 <= np.mean(covered) <= 0.985


def test_pls_matches_r(reference):
    table, expected = reference("pls_olive_oil")
    for count in (1, 2, 3):
        fit, wanted = (
            pls_regression(table.drop(columns="yellow"), table.yellow, count),
            expected[f"components_{count}"],
        )
        ours = fit.coefficients.set_index("predictor").coefficient.to_dict()
        assert ours == pytest.approx(wanted["coefficients"], abs=1e-6)
        assert (fit.r2, fit.cv_rmse) == pytest.approx(
            (wanted["r2"], wanted["loo_rmse_rescaled_in_each_fold"]), abs=1e-6
        )
    assert pls_regression(table.drop(columns="yellow"), table.yellow).components == 1


def test_pls_with_few_rows_and_a_constant_predictor():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 10))).assign(flat=3.0)
    fit = pls_regression(x, x[0][::-1])
    assert fit.predictions.observed.tolist() == x[0].tolist()
    assert fit.coefficients.coefficient.isna().tolist() == [False] * 10 + [True]
    assert fit.cv_r2 < fit.r2


def cohort(items, design, people, **options):
    rng, truth = np.random.default_rng(0), {item: -index / 2 for index, item in enumerate(items)}
    assigned, answered = [], []
    for _ in range(people):
        assigned.append(choose_triple(items, assigned, answered, design, rng, **options))
        answered.append(answer(assigned[-1], truth, rng))
    return assigned, answered


def test_balanced_design_evens_out_pairs_and_items():
    assigned, _ = cohort(list("abcdef"), "balanced", 30)
    met = Counter(pair for triple in assigned for pair in itertools.combinations(sorted(triple), 2))
    assert len(met) == 15 and set(met.values()) <= {5, 6, 7}
    assert set(Counter(itertools.chain(*assigned)).values()) <= {14, 15, 16}


def test_stages_narrow_the_span_of_ranks():
    items, rng = list("abcdefghijkl"), np.random.default_rng(0)
    answered = list(itertools.combinations(items, 3))  # everyone agrees with the alphabet
    triples = choose_triples(items, [], answered, "stages", rng, 900, planned=900)
    spans = [ord(max(triple)) - ord(min(triple)) for triple in triples]
    assert [max(spans[:280]), max(spans[280:560]), max(spans[560:])] == [11, 5, 3]


def test_phase_two_sets_two_new_beside_each_old_in_turn():
    assigned, _ = cohort(list("abcdefgh"), "phase2", 30, old=list("abc"))
    olds = [set(triple) & set("abc") for triple in assigned]
    assert all(len(old) == 1 for old in olds)
    assert set(Counter(old.pop() for old in olds).values()) <= {9, 10, 11}


def test_adaptive_design_reaches_every_item_and_favours_the_anchors():
    assigned, answered = cohort(list("abcdefghij"), "adaptive", 300)
    assert len(set(itertools.chain(*assigned[:8]))) == 10
    order = rank_items(rankings(answered)).table.item.tolist()
    assert order[0] in "ab" and order[-1] in "ij"
    shown = Counter(itertools.chain(*assigned))
    assert min(shown[order[0]], shown[order[-1]]) > 90


@pytest.mark.parametrize("design", ["balanced", "stages", "adaptive"])
def test_designs_take_disconnected_data_and_dropped_items(design):
    history = [("a", "b", "c"), ("d", "e", "gone")]
    triple = choose_triple(list("abcdef"), history, history, design, np.random.default_rng(0), planned=3)
    assert len(set(triple) & set("abcdef")) == 3


def test_command(adgaze, tmp_path):
    file, out = tmp_path / "pairs.csv", tmp_path / "out.csv"
    pairs(("x", "y", 20, 10), ("y", "z", 20, 10)).to_csv(file, index=False)
    assert "odds of beating 'z'" in adgaze("rank", file, "--reference", "z", "--out", out).stderr
    table = pd.read_csv(out)
    assert list(table)[:6] == ["item", "ability", "se", "score", "score_low", "score_high"]
    assert table.ability.tolist() == pytest.approx(np.log([4, 2, 1]))
    pairs(("x", "y", 20, 0)).to_csv(file, index=False)
    assert "pairs.csv: 'y' never won" in adgaze("rank", file, status=2).stderr
