"""Synchrony against brute force, on real gaze, and the coverage of its intervals."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from planted_gaze import mixed_audience
from scipy.spatial.distance import cdist

from adgaze.analysis import gaze_divergence, igdi_by_video, read_table
from adgaze.analysis.divergence.samples import read_viewings
from adgaze.analysis.divergence.synchrony import synchrony_summary

# GazeCom's 1280 pixels span 400 mm, seen from 450 mm.
PX_PER_DEG = 1280 / 400 * 450 * np.tan(np.radians(1))
CLIPS = ("beach", "doves", "ducks_children", "golf", "roundabout")


def brute_force(samples, duration_s, px_per_deg):
    """Synchrony and its excess over chance, from every pair of people at every pair of times."""
    first = samples[samples["viewing"] == 1].dropna()
    first = first.assign(step=np.rint(first["time_s"] * 1e9).astype(np.int64) // 50_000_000)
    means = first[first["step"] < round(duration_s / 0.05)].groupby(["participant", "step"])[["x_px", "y_px"]]
    paths = [path.droplevel(0) / px_per_deg for _, path in means.mean().groupby("participant")]
    together, shifted = np.zeros(2), np.zeros(2)
    for one, other in combinations(paths, 2):
        closeness = np.exp(-cdist(one, other, "sqeuclidean") / (2 * 2.0**2))
        at_once = closeness[np.equal.outer(one.index.to_numpy(), other.index.to_numpy())]
        together += at_once.sum(), at_once.size
        shifted += closeness.sum(), closeness.size
    raw = together[0] / together[1]
    return raw, raw - shifted[0] / shifted[1]


def synchrony_of(samples, px_per_deg=40):
    viewings = read_viewings(samples, None, np.random.default_rng(0))
    return synchrony_summary(viewings.first, viewings.participants, px_per_deg)[1]


@pytest.mark.parametrize("name", ["gazecom_trailer_epiii", "gazecom_repeat_ducks_children", "sfu_crew"])
def test_it_equals_brute_force_on_real_gaze(shared, name):
    samples = pd.read_csv(shared / "data/gaze/video-gaze" / f"{name}.csv.gz")
    summary = gaze_divergence(samples, 10, px_per_deg=PX_PER_DEG, resamples=0).summary
    found = summary["synchrony"], summary["synchrony_above_chance"]
    assert found == pytest.approx(brute_force(samples, 10, PX_PER_DEG), abs=1e-5)


@pytest.mark.parametrize("clip", CLIPS)
def test_five_real_viewers_give_the_full_panels_value_on_average(shared, clip):
    samples = pd.read_csv(shared / "data/gaze/video-gaze" / f"gazecom_once_{clip}.csv.gz")
    rng = np.random.default_rng(0)
    viewings = read_viewings(samples, None, rng)
    gaze, people = viewings.first, viewings.participants
    full = synchrony_summary(gaze, people, PX_PER_DEG)[1]
    panels = [panel for _ in range(8) for panel in rng.permutation(len(people))[:45].reshape(9, 5)]
    small = pd.DataFrame(
        synchrony_summary(gaze.take(np.isin(gaze.viewer, panel)), people, PX_PER_DEG)[1] for panel in panels
    )
    for name in ("synchrony", "synchrony_above_chance"):
        assert small[name].mean() == pytest.approx(full[name], abs=0.05 * full["synchrony"])


def test_nobody_is_paired_with_themselves():
    """Each person stares at a place of their own, twice. One of them is far off any screen."""
    samples = mixed_audience(5, 2)
    samples["x_px"], samples["y_px"] = (
        samples["participant"].map([100, 900, 1700, 2500, 90_000].__getitem__),
        500,
    )
    twice = pd.concat([samples, samples.assign(viewing=2)])
    summary = gaze_divergence(twice, px_per_deg=40).summary
    assert (summary["synchrony"], summary["synchrony_above_chance"]) == pytest.approx((0, 0), abs=1e-9)


def test_the_intervals_cover_the_value_of_a_large_audience():
    everyone = mixed_audience(1600, 4)
    truth = synchrony_of(everyone)
    panels = pd.DataFrame(synchrony_of(own) for _, own in everyone.groupby(everyone["participant"] // 8))
    for name in ("synchrony", "synchrony_above_chance"):
        covers = (panels[f"{name}_low"] < truth[name]) & (truth[name] < panels[f"{name}_high"])
        assert 0.9 <= covers.mean() <= 0.99


def test_a_blank_has_its_reason(adgaze, tmp_path):
    samples = mixed_audience(3, 2).assign(video="spot")
    alone = igdi_by_video(samples[samples["participant"] == 0], px_per_deg=40).iloc[0]
    assert np.isnan(alone["synchrony"]) and "no two people" in alone["synchrony_reason"]
    samples.to_csv(tmp_path / "gaze.csv", index=False)
    assert "Give --px-per-deg" in adgaze("igdi", tmp_path / "gaze.csv").stderr
    adgaze("igdi", tmp_path / "gaze.csv", "--px-per-deg", 40, "--out", tmp_path / "igdi.csv")
    row = read_table(tmp_path / "igdi.csv").iloc[0]
    assert row["synchrony"] == pytest.approx(brute_force(samples, 2, 40)[0], abs=1e-5)
    assert np.isnan(row["synchrony_low"])
