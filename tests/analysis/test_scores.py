"""Scorecards and comparisons against published values, SciPy and brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from adgaze.analysis.measures.measure import MeasureKind
from adgaze.analysis.scores import score
from adgaze.analysis.scores.differences import Sample, paired_shares, separate_shares
from adgaze.analysis.scores.splits import segment_groups
from adgaze.analysis.scores.verdicts import verdicts
from adgaze.configs.study import StudyConfig

POINTS = ("No", "Hardly", "Perhaps", "Likely", "Yes")
KINDS = [
    MeasureKind(
        "intent", "Would you buy it?", "scale", topic="answer", values=(1, 2, 3, 4, 5), labels=POINTS
    ),
    MeasureKind("shown_s", "Time shown", "amount", "s", topic="attention"),
    MeasureKind("dwell_s", "Dwell", "amount", "s", topic="attention"),
    MeasureKind("fixated", "Looked at", "share", topic="attention"),
    MeasureKind("time_to_first_fixation_s", "Time to first look", "latency", "s", topic="attention"),
]
AB = {"conditions": {"version": ["A", "B"]}}
VELOX = {"versions": {"velox": {"A": "a", "B": "b"}}}


def rows(measure, values, ad="velox", region="whole", first=0, **more):
    people = [f"P{number:03}" for number in range(first, first + len(values))]
    common = {"block": "posters", "version": "", "stimulus": ad, "viewing": 1, "label": "", "reason": ""}
    own = {
        "participant": people,
        "ad": ad,
        "region": region,
        "measure": measure,
        "value": np.array(values, float),
    }
    return pd.DataFrame(common | own | more)


def scored(parts, settings=None, block=None, **columns):
    measures = pd.concat(parts, ignore_index=True)
    people = pd.DataFrame({"participant": sorted(set(measures["participant"])), **columns})
    listed = {"kind": "stills", "name": "posters", "pictures": "x"} | (block or {})
    config = StudyConfig.model_validate(
        {"blocks": [listed]} | (settings or {}), context={"need_files": False}
    )
    return score(measures, people, {"posters": {kind.name: kind for kind in KINDS}}, config)


def ab(measure, a, b, *more, **options):
    parts = [rows(measure, [*a, *b], **options), *more]
    return scored(parts, AB, VELOX, version=["A"] * len(a) + ["B"] * len(b))


def one(table, **wanted):
    (row,) = table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)].to_dict("records")
    return row


def share(count, people):
    return Sample(np.array([float(people)]), np.array([count / people]), np.zeros(1))


# The limits are from Newcombe (1998), Statistics in Medicine 17, 873-890, Table II. The p values are
# those of statsmodels' test_proportions_2indep(method="score").
@pytest.mark.parametrize(
    "a, b, low, high, p",
    [
        ((56, 70), (48, 80), 0.0528, 0.3382, 0.00825829),
        ((9, 10), (3, 10), 0.1700, 0.8406, 0.00760164),
        ((5, 56), (0, 29), -0.0326, 0.1933, 0.09917565),
        ((10, 10), (0, 20), 0.7156, 1, 7.23783e-08),
    ],
)
def test_separate_shares_give_the_published_values(a, b, low, high, p):
    found = separate_shares(share(*a), share(*b))
    assert (found.low[0], found.high[0]) == pytest.approx((low, high), abs=6e-5)
    assert found.p[0] == pytest.approx(p, rel=1e-5)


@pytest.mark.parametrize("people, only_a, only_b", [(21, 1, 7), (50, 12, 2), (44, 0, 1), (1600, 150, 86)])
def test_paired_shares_agree_with_a_search_of_the_likelihood(people, only_a, only_b):
    found = paired_shares(*np.array([[people], [only_a], [only_b]], float))
    assert found.p[0] == pytest.approx(stats.chisquare([only_a, only_b]).pvalue)
    for delta in (found.low[0], found.high[0]):

        def unlikelihood(b, delta=delta):
            return -stats.multinomial.logpmf(
                [only_a, only_b, people - only_a - only_b], people, [b + delta, b, 1 - 2 * b - delta]
            )

        bounds = max(0, -delta), (1 - delta) / 2
        b = optimize.minimize_scalar(unlikelihood, bounds=bounds, options={"xatol": 1e-10}).x
        z = (only_a - only_b - people * delta) / np.sqrt(people * (2 * b + delta * (1 - delta)))
        assert abs(z) == pytest.approx(1.96, abs=1e-3)


def test_versions_are_compared_by_welch_and_ads_within_people():
    rng = np.random.default_rng(0)
    a, b, other = rng.integers(1, 5, 14), rng.integers(2, 6, 9), rng.integers(1, 6, 23)
    scores = ab("intent", a, b, rows("intent", other, "orbita"))
    for wanted, oracle in (
        ({"ad": "velox", "by": "version"}, stats.ttest_ind(a, b, equal_var=False)),
        ({"by": "ad"}, stats.ttest_rel([*a, *b], other)),
    ):
        row = one(scores.comparisons, measure="intent", **wanted)
        assert [row["p"], row["low"], row["high"]] == pytest.approx(
            [oracle.pvalue, *oracle.confidence_interval()]
        )
    assert scores.comparisons.query("primary")[["ad", "measure"]].to_numpy().tolist() == [["velox", "intent"]]
    card = one(scores.scorecards, ad="velox", measure="intent.top_two", level="B")
    wilson = stats.binomtest(int((b >= 4).sum()), 9).proportion_ci(method="wilson")
    assert [card["people"], card["mean"], card["low"], card["high"]] == pytest.approx(
        [9, (b >= 4).mean(), *wilson]
    )
    assert one(scores.scorecards, ad="velox", measure="intent: Perhaps", level="A")["mean"] == (a == 3).mean()


def test_a_brand_that_few_find_does_not_seem_quick_to_find():
    latency_s = [0.2, 0.3, *[np.nan] * 8, *np.linspace(1, 2, 9), np.nan]
    reasons = ["", "", *["not looked"] * 8, *[""] * 9, "not tracked"]
    latencies = {"region": "brand", "reason": reasons}
    scores = ab(
        "time_to_first_fixation_s", latency_s[:10], latency_s[10:], rows("shown_s", [5] * 20), **latencies
    )
    row = one(scores.comparisons, measure="time_to_first_fixation_s")
    assert (row["difference"], row["people_b"]) == (pytest.approx(4.05 - 1.5), 9)
    assert one(scores.scorecards, measure="time_to_first_fixation_s.if_looked", level="A")["mean"] == 0.25


def test_no_winner_is_named_without_a_test_that_supports_it():
    (verdict,) = verdicts(ab("intent", [2, 3, 4, 3, 5], [3, 3, 4, 2, 4]), [])
    assert not verdict.leader and verdict.headline.startswith("No reliable difference")
    largest = stats.ttest_ind([2, 3, 4, 3, 5], [3, 3, 4, 2, 4], equal_var=False).confidence_interval().high
    assert f"could have missed a difference of up to {largest:.2f}" in verdict.text
    (verdict,) = verdicts(ab("intent", [3, 3], [4, 4]), [])
    assert not verdict.is_reliable and "too few people" in verdict.text
    assert verdict.headline.startswith("Too little data to test for a difference between")


def test_a_region_that_people_began_on_wins_nothing():
    measure, settings = "time_to_first_fixation_s", {"results": {"primary": ["time_to_first_fixation_s"]}}
    spread_s = np.linspace(0, 0.5, 10)
    parts = [rows("shown_s", [5] * 10), rows(measure, [0] * 9 + [0.4], "central", "brand")]
    parts.append(rows(measure, 1 + spread_s, "near", "brand"))
    scores = scored(parts, settings)
    assert one(scores.comparisons, measure=measure)["reliable"]
    (verdict,) = verdicts(scores, [])
    assert not verdict.is_reliable and verdict.headline.startswith("No verdict on")
    (verdict,) = verdicts(scored([*parts, rows(measure, 3 - spread_s, "far", "brand")], settings), [])
    assert verdict.leader == "near" and "leaves out “central”" in verdict.evidence


def test_a_winner_is_named_with_why_and_for_whom():
    rng = np.random.default_rng(1)
    version, buyer = np.repeat(["A", "B"], 60), np.tile(["Weekly", "Seldom"], 60)
    intent = rng.integers(1, 4, 120) + 2 * ((version == "B") & (buyer == "Weekly"))
    dwell_s = rng.gamma(4, 0.2, 120) + (version == "B")
    parts = [rows("intent", intent), rows("dwell_s", dwell_s, region="brand")]
    settings = AB | {"results": {"segments": "buyer", "primary": "intent"}}
    (verdict,) = verdicts(scored(parts, settings, VELOX, version=version, buyer=buyer), ["buyer"])
    assert verdict.headline == "Version B of “velox” scored higher than A on “Would you buy it?”"
    assert "between groups of 60 and 60 people" in verdict.evidence
    assert "looked at the brand for" in verdict.why and "longer" in verdict.why
    assert "for “Weekly”" in verdict.for_whom and "groups differ" in verdict.for_whom


def test_an_ad_that_few_saw_is_not_the_winner_by_its_mean_alone():
    rng = np.random.default_rng(2)
    parts = [rows("intent", [5, 2, 5], "rare"), rows("intent", rng.integers(3, 5, 30), "good")]
    (verdict,) = verdicts(scored([*parts, rows("intent", rng.integers(1, 3, 30), "poor")]), [])
    assert verdict.headline.startswith("“good” scored higher than “poor”") and not verdict.leader
    assert "cannot be told from “rare”" in verdict.headline and "within 30 people" in verdict.evidence


def test_long_numbers_such_as_dates_name_their_groups_in_full():
    days = pd.Series([20240611, 20240612, 20240611])
    assert segment_groups(days).tolist() == ["20240611", "20240612", "20240611"]
    week = pd.Series(range(20240611, 20240618))
    assert list(segment_groups(week).cat.categories) == ["up to 20240614", "over 20240614"]


def test_a_study_with_nothing_to_score_has_empty_tables():
    scores = scored(
        [rows("intent", [np.nan])], AB | {"results": {"segments": "age"}}, VELOX, version="A", age=30.0
    )
    assert scores.scorecards.empty and scores.comparisons.empty and not verdicts(scores, ["age"])


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (MeasureKind("rank", "Rank, where 1 is liked most", "number"), "was ranked above A"),
        (MeasureKind("annoying", "Annoying", "number", topic="answer"), "scored lower than A"),
        (KINDS[-1], "drew the first look to the ad sooner than A"),
    ],
)
def test_where_less_is_better_the_lower_one_leads(kind, words, monkeypatch):
    monkeypatch.setitem(globals(), "KINDS", [*KINDS, kind])
    parts = [rows(kind.name, [4, 5, 4, 5, 1, 2, 1, 1], region="ad"), rows("shown_s", [6] * 8)]
    settings = AB | {"results": {"primary": kind.name}}
    (verdict,) = verdicts(scored(parts, settings, VELOX, version=[*"AAAABBBB"]), [], {"velox": "Velox"})
    assert verdict.leader == "B" and verdict.headline.startswith(f"Version B of “Velox” {words}")
    assert verdict.evidence.startswith("It had 1.25") and "gap of 3.25" in verdict.evidence


def test_ranks_that_some_people_share_have_a_wider_interval_than_welchs():
    # The middle four people ranked both ads, so their ranks are opposed.
    a, b = [1, 2, 3, 2, 1, 3, 1, 3], [3, 1, 3, 1, 2, 2, 3, 1]
    found = one(
        scored([rows("intent", a), rows("intent", b, ad="other", first=4)]).comparisons, measure="intent"
    )
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert found["high"] - found["low"] > 1.25 * (welch.high - welch.low)
