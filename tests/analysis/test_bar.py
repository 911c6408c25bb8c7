"""Fits of simulated cohorts, with what was planted as the answer."""

from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from adgaze.analysis import (
    BarSettings,
    UserError,
    adjust_scores,
    diagnostic_curves,
    diagnostic_values_by_ad,
    diagnosticity_regression,
    fit_bar,
    predictive_check,
    read_diagnostic_values,
    recognition_effects,
    save_bar_fit,
    simulate_exposures,
)
from adgaze.analysis.bar import fit as fitting
from adgaze.analysis.bar.names import FIXATIONS, GAZE
from adgaze.analysis.bar.tables import misfits
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.report.bar import bar_summary
from adgaze.analysis.report.parts import Figure, Note
from adgaze.core.bar_paper import LOG_DURATION_MEAN, MEASURES, MEMORY_MEAN, RATE_MEAN

QUICK = {"chains": 2, "effective_samples": 100}


@pytest.fixture(scope="module", autouse=True)
def one_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "cpu_count", lambda: 1)
        yield


def skimmed(people, ads, seed):
    rng, shape = np.random.default_rng(seed), (people, ads, 1)
    return simulate_exposures(
        people, ads, seed, depth=(rng.random(shape) > 0.1) * rng.lognormal(0, 0.35, shape)
    )


@pytest.fixture(scope="module")
def paper_fit():
    return fit_bar(simulate_exposures(seed=0), BarSettings(model="paper", **QUICK))


def test_planted_means_are_recovered(paper_fit):
    means = paper_fit.parameters[paper_fit.parameters["parameter"].isin(fitting.MEANS)]
    z = (means["mean"] - np.r_[RATE_MEAN.ravel(), LOG_DURATION_MEAN, MEMORY_MEAN.ravel()]) / means["sd"]
    assert paper_fit.converged and means["ess"].min() >= 100
    assert abs(z).max() < 3.6 and 0.6 < np.sqrt((z**2).mean()) < 1.4


def test_diagnostic_values_are_near_table_4(paper_fit):
    curves = diagnostic_curves(paper_fit)
    five = curves[curves["threshold"] == 5]
    # One cohort's values have an SD of up to 2.4 points.
    assert five["pdv"].tolist() == pytest.approx([0.926, 0.262, 0.358], abs=0.06)
    assert five["ndv"].tolist() == pytest.approx([0.122, 0.816, 0.718], abs=0.06)
    assert (curves.groupby("measure")["pdv"].diff().dropna() <= 0).all()
    assert ((five["pdv_band_low"] < five["pdv"]) & (five["pdv"] < five["pdv_band_high"])).all()


def test_mediated_effects_match_the_planted_products(paper_fit):
    gaze_s = paper_fit.design.cohort.gaze_s.mean(axis=(1, 2))
    planted = ((MEMORY_MEAN[:, 1:4] * gaze_s) @ RATE_MEAN[:, 1:]).ravel()
    effects = recognition_effects(paper_fit)
    assert (abs(effects["mediated"] - planted) < effects["mediated_high"] - effects["mediated_low"]).all()
    assert effects["mediated"].corr(pd.Series(planted)) > 0.7


def test_regression_matches_scipy(paper_fit):
    by_ad = diagnostic_values_by_ad(paper_fit).query("threshold == 5 and measure == 'read_most'")
    words = pd.DataFrame({"words": np.arange(48) % 7}, by_ad["ad"])
    expected = stats.linregress(words["words"], np.log(by_ad["pdv"] / (1 - by_ad["ndv"])))
    row = diagnosticity_regression(paper_fit, words[::-1]).iloc[-1]
    assert [row["estimate"], row["se"], row["p"]] == pytest.approx(
        [expected.slope, expected.stderr, expected.pvalue]
    )
    with pytest.raises(UserError, match="at least 7 ads"):
        diagnosticity_regression(paper_fit, words[:6])


def test_a_saved_fit_adjusts_alike_and_keeps_its_detector(paper_fit, tmp_path):
    fit = replace(paper_fit, detector="I-VT at 30 °/s")
    save_bar_fit(fit, tmp_path / "fit.nc")
    values = read_diagnostic_values(tmp_path / "fit.nc")
    raw = pd.DataFrame({"ad": ["a"], "noted": [0.6], "associated": [0.4], "read_most": [0.1]})
    pd.testing.assert_frame_equal(adjust_scores(raw, values, 3), adjust_scores(raw, fit.values, 3))
    assert values.detector == "I-VT at 30 °/s"
    with h5py.File(tmp_path / "fit.nc") as file:  # the named dimensions that netCDF readers need
        axes = [dimension[0].name for dimension in file["posterior/memory_mean"].dims]
    assert axes == [f"/posterior/{name}" for name in ("chain", "draw", "measure", "memory_term")]


def test_an_unconverged_fit_withholds_its_scores(tmp_path):
    table, settings = simulate_exposures(12, 8), BarSettings(chains=2, max_draws=100)
    fit = fit_bar(table, settings)
    save_bar_fit(fit, tmp_path / "fit.nc")
    for ask in (
        lambda: fit.values,
        lambda: recognition_effects(fit),
        lambda: read_diagnostic_values(tmp_path / "fit.nc"),
    ):
        with pytest.raises(UserError, match="did not converge"):
            ask()
    summary = bar_summary(table, settings)
    assert (
        not summary.tables
        and not summary.findings
        and "did not converge" in summary.sections[0].parts[0].text
    )


def test_a_seed_gives_the_same_draws_in_any_row_order_and_on_any_cores(monkeypatch):
    table, settings = simulate_exposures(12, 8), BarSettings(chains=2, max_draws=100, prior="inverse-wishart")
    first = fit_bar(table, settings).draws["memory_mean"]
    assert not np.allclose(
        first, fit_bar(table, settings.model_copy(update={"seed": 1})).draws["memory_mean"]
    )
    monkeypatch.setattr(fitting, "cpu_count", lambda: 2)
    monkeypatch.setattr(fitting, "_PARALLEL_FROM", 0)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert np.array_equal(first, fit_bar(table[::-1], settings).draws["memory_mean"])


def test_twelve_people_with_skips_an_ad_without_text_and_a_nay_sayer():
    table = skimmed(12, 16, 1)
    table.loc[table["ad"] == "ad2", ["area_text_in2", "fixations_text", "gaze_text_s"]] = 0
    table.loc[table["participant"] == "p1", list(MEASURES)] = 0
    table.loc[table["participant"] == "p2", FIXATIONS + GAZE] = 0
    table.loc[[40, 41], FIXATIONS + GAZE] = np.nan
    fit = fit_bar(table, BarSettings(**QUICK))
    check = predictive_check(fit)
    assert check["observed"].between(check["predicted_low"], check["predicted_high"]).all()
    by_ad = diagnostic_values_by_ad(fit)
    assert by_ad["pdv"].isna().equals((by_ad["ad"] == "ad2") & (by_ad["measure"] == "read_most"))
    noted = diagnostic_curves(fit).query("threshold == 5").iloc[0]
    assert noted["pdv_high"] - noted["pdv_low"] > 0.1  # twelve people cannot give a narrow interval
    assert fit.design.cohort.notes == ["2 lab exposures without gaze were left out of the fit."]


@pytest.mark.longer
def test_the_papers_model_is_flagged_where_pages_are_skipped():
    fit = fit_bar(skimmed(40, 20, 2), BarSettings(model="paper", **QUICK))
    assert "too high" in misfits(fit)[0]


@pytest.mark.longer
def test_the_report():
    rng, lab = np.random.default_rng(0), skimmed(30, 20, 3)
    home = simulate_exposures(20, 20, 4)[["participant", "ad", *MEASURES]].assign(condition="Home")
    ads = pd.DataFrame({"ad": lab["ad"].unique(), "headline_words": rng.integers(1, 9, 20)})
    ratings = pd.MultiIndex.from_product(
        [ads["ad"], list("ab"), list("xyz")], names=["ad", "coder", "item"]
    ).to_frame(False)
    ratings["rating"] = rng.integers(1, 8, len(ratings))
    summary = bar_summary(pd.concat([lab, home]), BarSettings(**QUICK), ads, ratings)

    share = summary.tables["bar_check"].query("statistic == 'share_ad'").set_index("model")
    error = share["predicted"] - (lab[FIXATIONS].sum(axis=1) >= 5).mean()
    assert abs(error["extended"]) < 0.02 and error["paper"] > 0.05
    noted = summary.tables["bar_lab_home"].iloc[0]
    assert noted["raw_home"] == pytest.approx(home["noted"].mean())
    assert noted["bar_lab"] == pytest.approx(noted["true_lab"], abs=0.03)
    validation = summary.tables["bar_validation"].query("measure == 'noted'")
    assert validation["ads"].tolist() == [16, 4, 16, 4] and validation["improvement"].mean() > 0.3
    assert "headline_words" in summary.tables["bar_regression"]["term"].tolist()
    assert data_dictionary(summary.tables)["description"].str.len().min() > 0

    parts = [part for section in summary.sections for part in section.parts]
    assert not [part for part in parts if isinstance(part, Note)]
    assert [part.name for part in parts if isinstance(part, Figure)] == [
        *("bar_scores_lab", "bar_scores_home", "bar_curves", "bar_check")
    ]


@pytest.mark.longer
def test_memory_that_follows_attention_closely_converges():
    memory = MEMORY_MEAN.copy()
    memory[0, :4] = -1.5, 1.5, 1.5, 1.5
    depth = np.random.default_rng(0).gamma(3, 1 / 3, (30, 12, 1))
    table = simulate_exposures(30, 12, 3, depth=depth, memory_mean=memory)
    fit = fit_bar(table, BarSettings(max_draws=5000, **QUICK))
    slopes = fit.draws["memory_mean"][:, :, 0, 1:4]
    assert fit.converged and (abs(slopes.mean(axis=(0, 1)) - 1.5) < 3 * slopes.std(axis=(0, 1))).all()
