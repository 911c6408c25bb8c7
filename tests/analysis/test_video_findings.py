"""What the video block says must be true of gaze whose truth is planted."""

import numpy as np
import pandas as pd
import pytest
from planted_gaze import mixed_audience

from adgaze.analysis import gaze_divergence
from adgaze.analysis.blocks.video.answers import answers_summary
from adgaze.analysis.blocks.video.divergence import divergence_summary, median_reliability
from adgaze.analysis.blocks.video.frames import passage_time_s
from adgaze.analysis.blocks.video.heart import heart_summary
from adgaze.analysis.blocks.video.relations import signed_interval
from adgaze.analysis.blocks.video.spots import Spot
from adgaze.analysis.blocks.video.synchrony import synchrony_summary
from adgaze.analysis.blocks.video.timeline_table import shot_times
from adgaze.analysis.report.parts import Table
from adgaze.configs.blocks.video import VideoBlock


def summarised(videos, versions=None):
    """The `igdi` table and the findings, for samples by video. `versions` has (ad, version) by video."""
    found = {name: gaze_divergence(samples, px_per_deg=40, resamples=0) for name, samples in videos.items()}
    spots = {name: Spot(name, name, *(versions or {}).get(name, (name, ""))) for name in videos}
    overview = divergence_summary(found, spots)
    together = {
        name: pd.Series(one.synchrony.overall().pseudovalues[:, 0], one.synchrony.participants)
        for name, one in found.items()
    }
    summary = synchrony_summary(overview.tables["igdi"], together, spots) + overview
    return summary.tables["igdi"].set_index("video"), summary.findings


def test_a_centred_talking_head_holds_the_eyes_best():
    videos = {f"ad{seed}": mixed_audience(16, 8, 0.45, seed) for seed in range(3)}
    head, rng = mixed_audience(16, 8), np.random.default_rng(0)
    head[["x_px", "y_px"]] = rng.normal((960, 540), 65, (len(head), 2))
    igdi, (finding,) = summarised(videos | {"head": head})
    assert not igdi.at["head", "tightly_watched"] and igdi["synchrony"].idxmax() == "head"
    assert "“head” kept viewers' eyes together better than every other" in finding


def test_the_worst_ad_gains_nothing_from_a_small_panel():
    videos = {f"ad{seed}": mixed_audience(16, 8, 0.75, seed) for seed in range(3)}
    igdi, (finding,) = summarised(videos | {"worst": mixed_audience(4, 8, 0.3, 9)})
    assert igdi["synchrony"].idxmin() == "worst"
    assert "“worst” kept" not in finding


def test_equal_ads_have_no_winner_and_versions_are_compared():
    videos = {"a1": mixed_audience(16, 8, 0.9), "a2": mixed_audience(16, 8, 0.4, 1)}
    videos |= {"b1": mixed_audience(16, 8, 0.6, 2), "b2": mixed_audience(16, 8, 0.6, 3)}
    for name in ("a2", "b2"):
        videos[name]["participant"] += 100
    _, (a, b, _) = summarised(videos, {name: tuple(name) for name in videos})
    assert a.startswith("Of the versions of “a”, “a1” kept viewers' eyes together better than “a2”.")
    assert b.startswith("No reliable difference between the versions of “b”") and "could have missed" in b


def test_three_viewers_decide_nothing():
    _, (finding,) = summarised({"good": mixed_audience(3, 4, 0.9), "bad": mixed_audience(3, 4, 0.2)})
    assert finding.startswith("There are too few viewers")


def test_liking_names_no_winner_and_no_design():
    values = {"one": [3, 4, 2, 5], "two": [3, 4, 3, 3]}
    rows = [(f"{ad}{at}", ad, "liking", value) for ad in values for at, value in enumerate(values[ad])]
    answers = pd.DataFrame(rows, columns=["participant", "stimulus", "question", "value"])
    summary = answers_summary(answers, VideoBlock.model_construct(name="video"), {})
    assert summary.findings == []
    tables = [part for section in summary.sections for part in section.parts if isinstance(part, Table)]
    assert tables and not any("within people" in table.caption for table in tables)


def test_no_relation_is_claimed_beside_an_interval_that_includes_zero():
    """Over four ads, r = 0.955 has p = 0.045 and yet an interval from -0.07."""
    igdi = pd.DataFrame({"video": list("abcd"), "igdi": [0.1, 0.2, 0.3, 0.4]})
    change_pct = np.array([-3, -1, 1, 3]) + 0.695 * np.array([1, -1, -1, 1])
    hrv = igdi[["video"]].assign(participant="p", viewing=1, signal="ppg", reason="", change_pct=change_pct)
    hrv = hrv.assign(matched_change_pct=0.0, rmssd_ms=40.0, sdnn_ms=50.0, pnn50=10.0, heart_rate_bpm=70.0)
    sessions = pd.DataFrame(
        {
            "participant": ["p"],
            "heart_signal": "ppg",
            "beat_corrections": 0,
            "ecg_source": "none",
            "ecg_rate_hz": np.nan,
        }
    )
    summary = heart_summary(hrv, igdi, sessions, {})
    test = summary.tables["hrv_tests"].iloc[-1]
    assert test["p"] < 0.05 and test["low"] < 0
    assert "not reliably related" in summary.findings[0]
    assert signed_interval(-0.004, -0.007, -0.001) == "-0.004 (-0.007 to -0.001)"


@pytest.mark.parametrize("end_s", [5.2, 5.35])
def test_a_passage_is_shown_by_its_own_shot(end_s):
    """Gaze is furthest apart just after the cut at 5 s, while it is on its way to the next shot."""
    middles_s = np.arange(160) * 0.05 + 0.125
    dispersion = pd.Series(-abs(middles_s - 5.125), middles_s)
    assert 4.6 <= passage_time_s(4.6, end_s, dispersion, np.array([0, 2.5, 5])) < 5


def test_more_viewers_never_seem_worse_because_ads_have_different_panels():
    steady = [("steady", n, 1 - 0.2 / n, 0.1 / n, n > 7) for n in (2, 4, 7, 18)]
    noisy = [("noisy", n, 1 - 1 / n, 1 / n, n > 4) for n in (2, 4, 9, 13)]
    columns = ["video", "viewers", "reliability", "igdi_sd", "projected"]
    curve = median_reliability(pd.DataFrame(steady + noisy, columns=columns)).dropna()
    assert curve["reliability"].is_monotonic_increasing and curve["igdi_sd"].is_monotonic_decreasing
    assert curve["projected"].to_dict() == {2: False, 4: False, 7: True, 9: True, 13: True}


def test_a_shot_of_one_frame_has_a_length():
    assert [shot_times(0, 0.04), shot_times(0.04, 2.48)] == ["0.00 to 0.04", "0.0 to 2.5"]
