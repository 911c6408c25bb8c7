"""What needs no sampling: checks of the input, equation 7 and the coders' ratings."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from adgaze.analysis import (
    UserError,
    adjust_scores,
    bar_score,
    fit_bar,
    published_values,
    rating_components,
    simulate_exposures,
    validate_bar,
)
from adgaze.analysis.bar.adjust import DiagnosticValues
from adgaze.analysis.bar.exposures import make_cohort, read_exposures
from adgaze.analysis.bar.names import FIXATIONS, GAZE


def raw(noted=0.547, associated=0.411, read_most=0.172, **more):
    return pd.DataFrame(
        [{"ad": "a", "noted": noted, "associated": associated, "read_most": read_most} | more]
    )


def test_the_papers_worked_example_and_table_5():
    assert bar_score(0.80, 0.93, 0.12) == pytest.approx(0.92)
    scores = adjust_scores(raw(), published_values())
    assert list(scores) == ["ad", "bar_noted", "bar_associated", "bar_read_most"]
    assert scores.iloc[0, 1:].tolist() == pytest.approx([0.904, 0.213, 0.300], abs=0.006)


def test_with_a_perfect_test_the_interval_is_that_of_the_raw_score():
    perfect = DiagnosticValues(np.ones((20_000, 3, 5)), np.ones((20_000, 3, 5)), 5, "")
    row = adjust_scores(raw(0.6, 0.3, np.nan, readers=50), perfect).iloc[0]
    assert [row["bar_noted_low"], row["bar_noted_high"]] == pytest.approx(
        stats.beta.interval(0.95, 30.5, 20.5), abs=0.005
    )
    assert row.filter(like="read_most").isna().all()


def test_scores_that_cannot_be_adjusted():
    with pytest.raises(UserError, match="54% is 0.54"):
        adjust_scores(raw(54.7), published_values())
    with pytest.raises(UserError, match="only 5"):
        adjust_scores(raw(), published_values(), threshold=3)
    with pytest.warns(UserWarning, match="shares of all readers"):
        adjust_scores(raw(associated=0.75), published_values())


def test_simulated_cohorts_resemble_table_1():
    table = pd.concat([simulate_exposures(seed=seed) for seed in range(5)])
    assert table[FIXATIONS].mean().tolist() == pytest.approx([2.824, 5.876, 3.872], rel=0.1)
    assert table[GAZE].mean().tolist() == pytest.approx([0.605, 1.173, 0.811], rel=0.1)
    assert table[["noted", "associated", "read_most"]].mean().tolist() == pytest.approx(
        [0.543, 0.405, 0.163], abs=0.05
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ad": "ad2"}, "one row per person and ad"),
        ({"participant": None}, "needs a participant"),
        ({"familiarity": 4}, "0 to 3"),
        ({"noted": 2}, "1 for yes"),
        ({"noted": 0, "associated": 1}, "only where noted is 1"),
        ({"fixations_text": -1}, "0 or more"),
        ({"fixations_text": 1.5}, "whole number"),
        ({"fixations_text": np.nan}, "all six"),
        ({"fixations_text": 2, "gaze_text_s": 0}, "both be 0"),
        ({"fixations_text": 2, "gaze_text_s": 420}, "in seconds"),
        ({"fixations_text": 2, "area_text_in2": 0}, "area_text_in2 is 0"),
        ({"condition": "office"}, "lab or home"),
        ({"detector": "other"}, "different detectors"),
    ],
)
def test_a_bad_row_is_refused(change, message):
    table = simulate_exposures(12, 8).assign(condition="lab", detector="mine").astype(object)
    table.loc[0, list(change)] = list(change.values())
    with pytest.raises(UserError, match=message):
        fit_bar(table)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (simulate_exposures(9, 8), "at least 10 people"),
        (simulate_exposures(12, 5), "at least 6 ads"),
        (simulate_exposures(12, 8)[:0], "have 0 and 0"),
        (simulate_exposures(12, 8).assign(condition="home"), "have 0 and 0"),
        (simulate_exposures(12, 8).assign(noted=1), "0 no answers"),
        (simulate_exposures(12, 8).assign(fixations_text=0, gaze_text_s=0), "text was fixated in only 0"),
        (simulate_exposures(12, 8).drop(columns="noted"), "no column noted"),
    ],
)
def test_data_that_cannot_support_the_model_are_refused(table, message):
    with pytest.raises(UserError, match=message):
        fit_bar(table)


def test_too_few_ads_to_hold_any_out():
    with pytest.raises(UserError, match="at least 20 ads"):
        validate_bar(simulate_exposures(30, 12))


def test_covariates_without_information_are_dropped_with_a_note():
    cohort = make_cohort(
        read_exposures(simulate_exposures(12, 8).assign(area_brand_in2=4, familiarity=np.nan))
    )
    assert cohort.covariates == ["size_pictorial", "size_text"] and len(cohort.notes) == 2


def test_a_file_as_a_european_spreadsheet_saves_it(tmp_path):
    table = simulate_exposures(12, 8).round(3)
    saved = table.astype({"associated": float}).rename(columns=str.upper)
    saved.loc[table["noted"] == 0, "ASSOCIATED"] = np.nan
    saved.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(read_exposures(tmp_path / "t.csv"), read_exposures(table))


def test_alpha_matches_shrout_and_fleiss():
    """Their Table 2 (Psychological Bulletin 86, 1979): ICC(3,4), which is Cronbach's alpha, is 0.91."""
    wide = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    rows = [(ad, coder, "item", rating) for ad, row in enumerate(wide) for coder, rating in enumerate(row)]
    items = rating_components(pd.DataFrame(rows, columns=["ad", "coder", "item", "rating"])).items
    assert items["alpha"][0] == pytest.approx(0.91, abs=0.005)


def test_three_planted_components_are_recovered():
    rng, owner = np.random.default_rng(0), [0, 0, 0, 1, 1, 1, 2, 2]
    truth = rng.standard_normal((60, 3))
    rows = [
        (f"ad{ad}", coder, f"item{item}", truth[ad, owner[item]] + rng.normal())
        for ad, coder, item in np.ndindex(60, 10, 8)
    ]
    ratings = pd.DataFrame(rows, columns=["ad", "coder", "item", "rating"])
    items, scores = rating_components(ratings)
    loadings = items.filter(like="component").to_numpy()
    found = loadings.argmax(axis=1)
    assert loadings.shape == (8, 3) and loadings.max(axis=1).min() > 0.9
    assert all(
        np.corrcoef(scores.iloc[:, found[item]], truth[:, owner[item]])[0, 1] > 0.95 for item in range(8)
    )
    assert np.cov(scores.T) == pytest.approx(np.eye(3), abs=1e-9)
    with pytest.raises(UserError, match="twice"):
        rating_components(pd.concat([ratings, ratings[:1]]))
