import numpy as np
import pandas as pd
import pytest
from planted_gaze import planted_cohort
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from adgaze.analysis import UserError, audience_regression, gaze_divergence, igdi_by_video
from adgaze.analysis.divergence import INDICES, dispersion

ENDS = list(INDICES.values())


def paths_by_window(samples, duration_s):
    """For each participant and viewing that has gaze, its points in each window."""
    valid = samples.dropna()
    starts_us = np.arange(0, round(duration_s * 1e6) - 250_000 + 1, 50_000)
    paths = {}
    for key, rows in valid.groupby(["participant", "viewing"]):
        time_ns, points = np.rint(rows.time_s.to_numpy() * 1e9), rows[["x_px", "y_px"]].to_numpy()
        paths[key] = [points[(time_ns >= at * 1000) & (time_ns < (at + 250_000) * 1000)] for at in starts_us]
    return paths, len(starts_us)


def brute_force(paths, window_of):
    """The three dispersions, with each path taken from the window that `window_of()` names."""
    chosen = {key: windows[window_of()] for key, windows in paths.items()}

    def pool(viewing, paired):
        own = [p for (who, v), p in chosen.items() if v == viewing and (not paired or (who, 3 - v) in paths)]
        return np.concatenate([np.empty((0, 2)), *own])

    distances = cdist(pool(1, True), pool(2, True)), pdist(pool(1, False)), pdist(pool(2, False))
    return [one.mean() if one.size else np.nan for one in distances]


def assert_exact(samples, duration_s, **options):
    paths, count = paths_by_window(samples, duration_s)
    expected = [brute_force(paths, lambda at=at: at) for at in range(count)]
    found = gaze_divergence(samples, duration_s, **options).windows
    np.testing.assert_allclose(found[[f"dispersion{end}_px" for end in ENDS]], expected, rtol=1e-6)


def ragged_cohort(viewers):
    """Uneven stamps, a missing viewing, a stretch that everyone lost, and rows outside the video."""
    samples = planted_cohort(viewers, 8, lost=0.2).sample(frac=0.9, random_state=0)
    samples["time_s"] += np.random.default_rng(0).uniform(-0.008, 0.008, len(samples)) - 0.5
    samples.loc[samples.time_s.between(2, 2.6), "x_px"] = np.nan
    return samples.query("not (participant == 'p0001' and viewing == 2)")


@pytest.mark.parametrize(("viewers", "resamples"), [(3, 0), (7, 50), (40, 50)])
def test_windows_equal_brute_force(viewers, resamples):
    assert_exact(ragged_cohort(viewers), 6.93, resamples=resamples)


def test_ticks_on_window_edges_and_large_coordinates():
    samples = planted_cohort(4, 3)
    assert_exact(samples.assign(time_s=samples.time_s + 1000.3 - 1000.3, x_px=samples.x_px + 5e5), 3)


def test_close_pairs_far_apart_in_time_and_place():
    samples = planted_cohort(2, 3, lost=0, rate_hz=4)
    noise = np.random.default_rng(0).normal(0, 0.01, len(samples))
    assert_exact(samples.assign(x_px=samples.time_s * 700 + noise, y_px=300.0), 3)


def test_threads_give_the_same_windows(monkeypatch):
    monkeypatch.setattr(dispersion, "_MANY_PAIRS", 0)
    assert_exact(planted_cohort(4, 14), 14)


@pytest.mark.parametrize("name", ["gazecom_repeat_ducks_children", "sfu_crew"])
def test_real_gaze_equals_brute_force(shared, name):
    assert_exact(pd.read_csv(shared / f"data/gaze/video-gaze/{name}.csv.gz"), 10)


@pytest.mark.parametrize("stray_px", [0, 40_000])
def test_thresholds_equal_the_sampled_null(stray_px):
    samples = planted_cohort(4, 6, lost=0.03).query("not (participant == 'p0001' and viewing == 2)").copy()
    samples.loc[samples.index[100], "x_px"] += stray_px
    paths, count = paths_by_window(samples, 6)
    rng = np.random.default_rng(0)
    draws = np.array([brute_force(paths, lambda: rng.integers(count)) for _ in range(8000)])
    summary = gaze_divergence(samples).summary
    error = [summary[f"threshold{end}_px"] for end in ENDS] - draws.mean(axis=0)
    assert (np.abs(error) < 3 * stats.sem(draws) + 0.003 * draws.mean(axis=0)).all()


def test_the_index_does_not_depend_on_resampling_or_row_order():
    samples = planted_cohort(40, 5)
    one, other = gaze_divergence(samples, resamples=0), gaze_divergence(samples[::-1], seed=5)
    for name, end in INDICES.items():
        assert one.summary[name] == other.summary[name] == one.windows[f"divergent{end}"].mean()
        assert one.summary[f"threshold{end}_px"] == pytest.approx(
            other.summary[f"threshold{end}_px"], rel=1e-6
        )


def test_recovers_the_planted_share():
    shares = np.linspace(0.15, 0.5, 8)
    cohorts = (planted_cohort(16, 30, share, video=at) for at, share in enumerate(shares))
    found = [gaze_divergence(samples, resamples=0).summary["igdi"] for samples in cohorts]
    assert stats.spearmanr(shares, found).statistic >= 0.9


def following(x_of_time, noise_px=5.0):
    samples = planted_cohort(8, 10, lost=0)
    noise = np.random.default_rng(0).normal(0, noise_px, (2, len(samples)))
    return samples.assign(x_px=x_of_time(samples.time_s) + noise[0], y_px=500 + noise[1])


def test_a_followed_target_never_diverges():
    result = gaze_divergence(following(lambda time: 100 * time))
    assert result.summary["igdi"] == 0
    assert result.passages.empty


def test_a_tightly_watched_still_ad_is_not_called_divergent():
    result = gaze_divergence(following(lambda time: 900), px_per_deg=40)
    assert 0.3 < result.summary["igdi"] < 0.7
    assert result.summary["tightly_watched"]
    assert result.passages.empty


def test_gaze_that_never_moves_ties_with_its_threshold():
    samples = following(lambda time: 0, noise_px=0)
    for apart_px in (0, 37):
        summary = gaze_divergence(
            samples.assign(x_px=apart_px * pd.factorize(samples.participant)[0])
        ).summary
        assert [summary[name] for name in INDICES] == [0, 0, 0]


def test_passages_weighted_form_and_agreement():
    samples = following(lambda time: 100 * time)
    scatter = samples.time_s.between(4, 6, inclusive="left")
    samples.loc[scatter, "y_px"] += np.random.default_rng(1).normal(0, 2000, scatter.sum())
    result = gaze_divergence(samples)
    (passage,) = result.passages[result.passages["index"] == "igdi"].itertuples()
    assert (passage.start_s, passage.end_s) == pytest.approx((4, 6), abs=0.2)
    assert passage.start_timecode == f"00:00:0{passage.start_s:.3f}"
    assert passage.peak_px == result.windows.dispersion_px.max()
    weighted = (result.windows.dispersion_px * result.windows.divergent).mean()
    assert result.summary["igdi_weighted_px"] == pytest.approx(weighted)
    assert result.summary["agreement_kappa"] > 0.9


def test_coverage_counts_lost_samples_and_absent_rows():
    samples = planted_cohort(4, 5, lost=0)
    gone = (samples.participant == "p0000") & (samples.time_s > 0)
    for table in (samples[~gone], samples.assign(x_px=samples.x_px.mask(gone))):
        assert gaze_divergence(table).summary["coverage"] == pytest.approx(0.75, abs=0.001)


@pytest.mark.parametrize(
    ("rows", "blank"),
    [
        ("viewing == 1", ["igdi", "igdi_within_2"]),
        ("participant == 'p0000'", list(INDICES)),
        ("time_s < 0.2", list(INDICES)),
        ("time_s < 0", list(INDICES)),
        ("x_px != x_px", list(INDICES)),
    ],
)
def test_an_index_that_the_data_cannot_support_is_blank_with_a_reason(rows, blank):
    summary = gaze_divergence(planted_cohort(6, 3).query(rows)).summary
    for name, end in INDICES.items():
        assert np.isnan(summary[name]) == bool(summary[f"reason{end}"]) == (name in blank)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(viewing=table.viewing - 1), "must be 1 or 2"),
        (lambda table: table.assign(time_s=table.time_s * 1000), "in seconds"),
        (lambda table: table.assign(time_s=table.time_s + 1.7e9), "from the start of the video"),
        (lambda table: table.assign(time_s=table.time_s + 900), "from the start of the video"),
        (lambda table: pd.concat([table, table.assign(x_px=table.x_px + 300)]), "more than once"),
        (lambda table: table.assign(video=table.viewing), "several videos"),
        (lambda table: table.assign(participant=""), "no participant"),
        (lambda table: table.drop(columns="viewing"), "no column viewing"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(UserError, match=message):
        gaze_divergence(change(planted_cohort(3, 2)))


def test_intervals_cover_the_mean_of_such_panels():
    summaries = pd.DataFrame(
        gaze_divergence(planted_cohort(12, 10, 0.5, seed=seed, rate_hz=20), resamples=100).summary
        for seed in range(60)
    )
    truth = summaries.igdi.mean()
    assert ((summaries.igdi_low <= truth) & (truth <= summaries.igdi_high)).mean() >= 0.85
    assert (summaries.igdi_high - summaries.igdi_low).mean() < 8 * summaries.igdi.std()


def test_projected_reliability_matches_fresh_panels():
    results = [gaze_divergence(planted_cohort(12, 20, 0, seed=seed, rate_hz=20)) for seed in range(10)]
    between_panels = np.corrcoef([result.windows.dispersion_px for result in results])[np.triu_indices(10, 1)]
    curve = pd.concat(result.reliability for result in results).query("index == 'igdi'")
    curve = curve.groupby("viewers").reliability.mean()
    assert curve.is_monotonic_increasing
    assert curve[12] == pytest.approx(between_panels.mean(), abs=0.06)


def test_each_video_gets_a_row():
    videos = {name: planted_cohort(4, 3, video=at) for at, name in enumerate("ba")}
    table = igdi_by_video(pd.concat(samples.assign(video=name) for name, samples in videos.items()))
    assert table.video.tolist() == ["b", "a"]
    assert table.igdi[1] == gaze_divergence(videos["a"]).summary["igdi"]


def test_regression_equals_refitting_with_each_ad_left_out():
    rng = np.random.default_rng(0)
    index = pd.Series(rng.uniform(0.1, 0.5, 13), list("abcdefghijklm"))
    scores = (8 - 6 * index + rng.normal(0, 0.5, 13))[:12]
    result = audience_regression(index, scores[::-1])
    x, y = index.to_numpy()[:12], scores.to_numpy()
    fit = stats.linregress(x, y)
    lines = np.array([np.polyfit(np.delete(x, at), np.delete(y, at), 1) for at in range(12)])
    error = y - lines[:, 0] * x - lines[:, 1]
    loo_r2 = 1 - np.mean(error**2) / y.var()
    expected = {"slope": fit.slope, "intercept": fit.intercept, "r": fit.rvalue, "r2": fit.rvalue**2}
    expected |= {"f": (fit.slope / fit.stderr) ** 2, "p": fit.pvalue, "loo_rmse": np.sqrt(np.mean(error**2))}
    expected |= {"loo_mape_pct": 100 * np.mean(abs(error) / y), "loo_r2": loo_r2}
    expected |= {"shrinkage": fit.rvalue**2 - loo_r2, "slope_sd": lines[:, 0].std(ddof=1)}
    expected |= {"intercept_sd": lines[:, 1].std(ddof=1)}
    assert {name: result.summary[name] for name in expected} == pytest.approx(expected)
    assert result.predictions.predicted[12] == pytest.approx(fit.intercept + fit.slope * index["m"])


def test_unrelated_scores_are_significant_one_time_in_twenty_and_predictions_cover():
    rng = np.random.default_rng(1)
    index = pd.Series(rng.uniform(0.1, 0.5, 13))
    significant, covered = [], []
    for scores in rng.normal(6, 1, (600, 13)):
        result = audience_regression(index, pd.Series(scores[:12]))
        significant.append(result.summary["p"] < 0.05)
        covered.append(
            result.predictions.predicted_low[12] < scores[12] < result.predictions.predicted_high[12]
        )
    assert np.mean(significant) == pytest.approx(0.05, abs=0.025)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize(
    ("index", "scores", "reason"),
    [
        ([0.1, 0.2, 0.3, np.nan], [1, 2, 4, 3], "there are 3"),
        ([0.1, 0.2], [], "there are 0"),
        ([0.2] * 4, [1, 2, 4, 3], "same index"),
        ([0.1, 0.2, 0.3, 0.4], [5] * 4, "same score"),
    ],
)
def test_no_line_without_enough_to_fit(index, scores, reason):
    result = audience_regression(pd.Series(index), pd.Series(scores, dtype=float))
    assert reason in result.summary["reason"]
    assert np.isnan(result.summary["p"])
    assert result.predictions.predicted.isna().all()


def test_a_score_given_twice_is_refused():
    with pytest.raises(UserError, match="'a' has more than one score"):
        audience_regression(pd.Series({"a": 0.1}), pd.Series([1, 2], ["a", "a"]))
