"""The timeline of a recording with planted gaze, and the coverage of its intervals."""

import shutil
from fractions import Fraction
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from adgaze.analysis import analyze, load_participant, load_study
from adgaze.analysis.blocks.video.moments import first_viewings
from adgaze.analysis.blocks.video.timeline_table import rate_means, share_means, video_timeline
from adgaze.analysis.report.parts import Figure
from adgaze.analysis.report.svg import svg
from adgaze.analysis.report.time_figure import Curve, Panel, Shading, time_figure, time_scale
from adgaze.configs.regions import Regions, save_regions
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.video import survey
from adgaze.stimuli.video.writer import write_video


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One video of 8 s, with a cut at 3.5 s and a region on its left half."""
    folder = tmp_path_factory.mktemp("timeline")
    (folder / "ads").mkdir()
    rng = np.random.default_rng(0)
    one, other = (Image.fromarray(rng.integers(0, 255, (9, 16, 3), np.uint8)).resize((64, 36)) for _ in "12")
    write_video(folder / "ads" / "spot.mp4", iter([one] * 35 + [other] * 45), Fraction(10))
    (folder / "study.toml").write_text('[video]\nads = "ads"\nviewings = 1\nbaseline_s = 0')
    (folder / "rig.toml").write_text("")
    left = {"name": "left", "points": [(0, 0), (0.5, 1)]}
    save_regions(folder, Regions(stimuli={"spot": {"regions": [left]}}))
    simulate(folder, 4)
    return load_study(folder, simulated=True)


def planted_timeline(study, lost_s):
    """Gaze is left until 2 s, off the screen until 3 s, and then right. The heart quickens at 4 s."""
    person = load_participant(study, "sim001")
    block = study.blocks[0]
    trial = person.trials("gaze", block).query("kind == 'video'")["trial"].item()
    onset_s = person.session.shown_spans.at[trial, "onset_s"]
    gaze = person.session["gaze"]
    time_s = gaze["time_s"].to_numpy() - onset_s
    x_px = person.screen.width_px * np.select([time_s < 2, time_s < 3], [0.25, -0.2], 0.75)
    for start_s, end_s in lost_s:
        x_px[(time_s >= start_s) & (time_s < end_s)] = np.nan
    gaze["x_px"], gaze["y_px"] = x_px, person.screen.height_px / 2 + 0 * x_px
    beats_s = onset_s + np.r_[np.arange(-2, 4, 1), np.arange(4, 10, 0.75)]
    intervals_ms = 1000 * np.diff(beats_s, prepend=np.nan)
    person.beats = pd.DataFrame({"time_s": beats_s, "interval_ms": intervals_ms, "interval_ok": True})
    steps = first_viewings(person, block).steps["spot"].assign(participant="sim001")
    table = video_timeline(steps, None, np.array([0, 3.5]))
    return table.set_index(["span", "measure", "time_s"])["mean"].sort_index()


def test_planted_looks_losses_blinks_and_beats_are_told_apart(study):
    timeline = planted_timeline(study, lost_s=[(1.3, 1.5), (5, 6)])
    seconds = timeline["second"].unstack().reindex(columns=np.arange(8.0))
    expected = {
        "on_screen": [1, 1, 0, 1, 1, np.nan, 1, 1],
        "tracked": [1, 0.8, 1, 1, 1, 0, 1, 1],
        "region_share": [1, 1, 0, 0, 0, np.nan, 0, 0],
        "blinks_per_min": [0, 60, 0, 0, 0, np.nan, 0, 0],
        "heart_rate_bpm": [60] * 4 + [80] * 4,
        "heart_rate_centred_bpm": [-10] * 4 + [10] * 4,
    }
    for measure, values in expected.items():
        np.testing.assert_allclose(seconds.loc[measure], values, atol=0.03, rtol=0.02, err_msg=measure)
    np.testing.assert_allclose(timeline["shot", "region_share"], [1.8 / 3.3, 0], atol=0.02)


def test_a_flickering_tracker_gives_no_blinks(study):
    timeline = planted_timeline(study, lost_s=[(at, at + 0.1) for at in np.arange(0, 8, 0.5)])
    assert "blinks_per_min" not in timeline["second"].index.get_level_values("measure")


def test_a_study_has_its_timeline_and_finds_shots_once(study, monkeypatch):
    results = analyze(study)
    timeline = results.tables["timeline"]
    shots = timeline[timeline["span"] == "shot"].drop_duplicates("shot")
    np.testing.assert_allclose(shots[["shot", "time_s", "end_s"]].astype(float), [[1, 0, 3.5], [2, 3.5, 8]])
    synchrony = timeline.query("span == 'second' and measure == 'synchrony'")
    assert list(synchrony["shot"]) == [1] * 3 + [2] * 5
    assert synchrony["mean"].mean() == pytest.approx(results.tables["igdi"]["synchrony"].item(), abs=0.02)
    parts = [part for section in results.summary.sections for part in section.parts]
    assert "timeline_spot" in [part.name for part in parts if isinstance(part, Figure)]
    survey.kept_arrays.cache_clear()
    shutil.rmtree(study.results_folder)
    monkeypatch.delattr(survey, "read_frames")
    pd.testing.assert_frame_equal(analyze(study).tables["timeline"], timeline)


@pytest.mark.parametrize("people", [10, 30, 100])
def test_intervals_of_shares_and_blinks_cover_the_truth(people):
    rng, shape = np.random.default_rng(people), (people, 2000)
    for share in (0.05, 0.5):
        found = share_means(rng.beta(0.6 * share, 0.6 * (1 - share), shape))
        assert np.mean((found.low <= share) & (share <= found.high)) >= 0.93
    for seconds in (1, 10):
        blinks = rng.poisson(rng.gamma(3, 5, shape) * seconds / 60)
        found = rate_means(blinks, np.full(shape, seconds / 60))
        assert np.mean((found.low <= 15) & (found.high >= 15)) >= 0.92


def test_a_figure_puts_values_in_their_places_and_keeps_names_as_text():
    curve = Curve(np.array([0.0, 2, 4, 6, 8]), np.array([0, 100, np.nan, 50, 50]), label="<b>Tom & Co")
    panels = [Panel("Share", [curve], bottom=0, top=100)]
    x_of = time_scale(panels, 8)
    figure = time_figure(panels, x_of, "Time", Shading(np.empty((0, 2)), "grey"))
    drawn = fromstring(svg(figure, simulated=True))
    texts = {one.text: one for one in drawn.findall("{*}text")}
    assert {"<b>Tom & Co", "simulated data"} <= set(texts)
    runs = drawn.find("{*}path").get("d").split("M")[1:]
    (first, peak), (third, last) = ([tuple(map(float, xy.split(","))) for xy in run.split()] for run in runs)
    assert [peak[0], third[0], last[0]] == [float(texts[tick].get("x")) for tick in "268"]
    assert first[1] - peak[1] == pytest.approx(2 * (first[1] - last[1]), abs=0.2)
    assert float(texts["100"].get("y")) - peak[1] == pytest.approx(
        float(texts["50"].get("y")) - last[1], abs=0.2
    )
