"""A simulated cohort, from `simulate` to the report."""

import shutil
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numbered_clip import numbered_frame
from scipy import stats
from studio_pages import studio_at

from adgaze.analysis import analyze, load_participant, load_study, read_session, read_table, write_results
from adgaze.analysis.blocks.video.answers import answers_summary
from adgaze.analysis.report.parts import interval
from adgaze.configs.regions import Regions, save_regions
from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.experiment.blocks import video as protocol
from adgaze.experiment.cohort import simulate
from adgaze.experiment.screen.display import WindowClosed
from adgaze.stimuli.video.storyboard import make_storyboard
from adgaze.stimuli.video.writer import write_video

SHARES = np.linspace(0.08, 0.72, 12)
TITLE = "<script>alert(1)</script> & $5 or $6"


def make_study(folder, shares):
    """Simulated viewers follow an ad's storyboard, so the pictures may as well be tiny."""
    (folder / "ads").mkdir(parents=True)
    for index, share in enumerate(shares):
        path = folder / "ads" / f"ad{index:02}.mp4"
        write_video(path, (numbered_frame(n, (64, 36)) for n in range(200)), Fraction(10))
        make_storyboard(20, share, index).save(path)
    scores = "".join(
        f"AD{index:02}.mp4;{8 - 4 * share:.2f}\n".replace(".", ",").replace(",mp4", ".mp4")
        for index, share in enumerate(shares[:-1])
    )
    (folder / "scores.csv").write_text(f"Video;Score\n{scores}")
    (folder / "study.toml").write_text(
        f'title = "{TITLE}"\n[video]\nads = "ads"\naudience_scores = "scores.csv"\nbaseline_s = 120'
    )
    (folder / "rig.toml").write_text("")
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("cohort"), SHARES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "2")  # later tests compare these results with a single process's
        simulate(folder, 16)
        return analyze(load_study(folder, simulated=True))


def test_what_was_planted_is_recovered(results):
    tables = results.tables
    assert tables["exclusions"].empty
    for index in ("igdi", "igdi_within_1", "igdi_within_2"):
        assert stats.spearmanr(tables["igdi"][index], SHARES).statistic >= 0.9
    truth = (
        read_session(results.study.sessions_folder / "sim001.h5")["truth_videos"]
        .groupby("stimulus")["rmssd_ratio"]
        .first()
    )
    np.testing.assert_allclose(tables["hrv_by_ad"]["change_pct"], 100 * (truth - 1), atol=7)
    assert stats.spearmanr(tables["liking"].sort_values("video")["liking"], SHARES).statistic < -0.6
    unscored = tables["audience_predictions"].query("index == 'igdi' and video == 'ad11'").iloc[0]
    assert unscored["predicted"] == pytest.approx(8 - 4 * SHARES[-1], abs=0.6)


def test_orders_differ_between_people_and_repeat_within(results):
    orders = (
        results.tables["trials"]
        .query("kind == 'video'")
        .groupby(["participant", "viewing"])["stimulus"]
        .agg(tuple)
        .unstack()
    )
    assert (orders[1] == orders[2]).all()
    assert orders[1].nunique() == 16


def test_the_report_stands_alone_and_explains_every_column(results, browser):
    report = write_results(results)
    assert pd.read_csv(report.with_name("dictionary.csv")).query("description.isna()").empty
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on(
        "request",
        lambda request: request.url.startswith(("data:", report.as_uri())) or trouble.append(request.url),
    )
    page.goto(report.as_uri())
    assert trouble == []
    assert page.inner_text("h1") == TITLE
    assert page.is_visible(".simulated")
    assert page.evaluate(
        "document.images.length > 40 && [...document.images].every(image => image.naturalWidth)"
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    text = page.inner_text("main")
    assert all(f"({item})" in text for item in [*(f"A{n}" for n in range(1, 13)), "B1", "C1"])
    assert "nan" not in text.split()


def test_the_igdi_command_agrees_with_the_study(results, adgaze, tmp_path):
    adgaze("igdi", *results.study.sessions_folder.glob("*.h5"), "--out", tmp_path / "igdi.csv")
    table = read_table(tmp_path / "igdi.csv").sort_values("video")
    np.testing.assert_allclose(table["igdi"], results.tables["igdi"]["igdi"], atol=0.01)


@pytest.fixture
def study(tmp_path):
    return load_study(make_study(tmp_path / "study", [0.2, 0.5]), simulated=True)


def test_exactly_the_planted_bad_participants_are_excluded(study, monkeypatch):
    faults = [{"gaze": {"drift_deg_per_min": 6}}, {"gaze": {"loss": 0.6}}, {"ppg": {"loose": 0.9}}]
    rigs = [
        Rig.model_validate({name: {"source": "simulated", **one} for name, one in fault.items()})
        for fault in faults
    ]
    simulate(study.folder, 7, rigs=dict(enumerate(rigs)))
    watch = protocol._watch

    def leave(stage, video, pause_s):
        if stage.trial.startswith("viewing2"):
            raise WindowClosed
        watch(stage, video, pause_s)

    monkeypatch.setattr(protocol, "_watch", leave)
    simulate(study.folder, 1)
    (study.sessions_folder / "broken.h5").write_bytes(
        (study.sessions_folder / "sim004.h5").read_bytes()[:9000]
    )
    results = analyze(study)
    tables = results.tables
    assert tables["exclusions"].groupby("participant")["measure"].agg(set).to_dict() == {
        **{"sim001": {"gaze"}, "sim002": {"gaze"}, "sim003": {"pulse"}},
        "sim008": {"gaze", "pulse", "answers"},
    }
    assert tables["exclusions"].query("participant == 'sim008'")["trial"].nunique() == 1
    everyone = set(tables["sessions"]["participant"])
    assert everyone - set(tables["fixations"]["participant"]) == {"sim001", "sim002"}
    assert everyone - set(tables["hrv"]["participant"]) == {"sim003"}
    assert everyone == set(tables["answers"]["participant"])
    assert (set(tables["igdi"]["viewers_within_1"]), set(tables["igdi"]["viewers"])) == ({6}, {5})
    assert len(results.problems) == 1 and "broken.h5" in results.problems[0]
    strict = analyze(
        study.with_settings(exclusions={"require_complete": True, "participants": {"SIM005": "guessed"}})
    )
    assert everyone - set(strict.tables["answers"]["participant"]) == {"sim005", "sim008"}


def test_analysing_again_changes_only_what_should_change(study):
    simulate(study.folder, 3)

    def tables(study):
        return {path.name: path.read_bytes() for path in write_results(analyze(study)).parent.glob("*.csv")}

    def cached():
        return {path: path.stat().st_mtime_ns for path in study.results_folder.glob("cache/*/*")}

    first, kept = tables(study), cached()
    assert tables(study) == first and cached() == kept and len({path.parent for path in kept}) == 3
    shutil.rmtree(study.results_folder)
    assert tables(study) == first
    assert tables(study.with_settings(fixations={"method": "ivt"}))["fixations.csv"] != first["fixations.csv"]
    save_regions(
        study.folder, Regions(stimuli={"ad00": {"regions": [{"name": "left", "points": [(0, 0), (0.5, 1)]}]}})
    )
    marked = tables(study)
    assert marked["attention.csv"] != first["attention.csv"] and marked["igdi.csv"] == first["igdi.csv"]


def test_results_replace_nothing_else_and_simulations_never_pass_for_people(study, tmp_path):
    simulate(study.folder, 1)
    (tmp_path / "igdi.csv").write_text("mine")
    with pytest.raises(UserError, match="igdi.csv was not written by an analysis"):
        write_results(analyze(study), tmp_path)
    assert (tmp_path / "igdi.csv").read_text() == "mine"
    shutil.copytree(study.sessions_folder, study.folder / "sessions")
    with pytest.raises(UserError, match="never pooled"):
        analyze(study.folder)


def test_beats_corrected_in_the_browser_change_the_results_but_not_the_recording(study, browser):
    (path,) = simulate(study.folder, 1)
    raw, before = path.read_bytes(), load_participant(study, "sim001")
    start_s, beat_s = before.session["ppg"]["time_s"][0], before.beats["time_s"][4]
    page = browser.new_page()
    with studio_at(study.folder, "heartbeats", participant="sim001", simulated="true") as address:
        page.goto(address)
        page.get_by_text("Pulse of sim001").wait_for()
        box = page.locator("#wave").bounding_box()
        page.mouse.click(box["x"] + (beat_s - start_s) / 15 * box["width"], box["y"] + 100)
        page.get_by_text("Corrections: 1.").wait_for()
        after = load_participant(study, "sim001").beats
        assert set(before.beats["time_s"]) - set(after["time_s"]) == {beat_s}
        page.click("#undo")
        page.get_by_text("Corrections: 0.").wait_for()
    pd.testing.assert_frame_equal(load_participant(study, "sim001").beats, before.beats)
    assert path.read_bytes() == raw


def test_a_pilot_claims_no_more_than_its_data_hold(study):
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("baseline_s = 120", "baseline_s = 0"))
    simulate(study.folder, 1)
    results = analyze(load_study(study.folder, simulated=True))
    assert results.tables["igdi"]["igdi"].isna().all()
    assert "audience_regression" not in results.tables
    assert any(text.startswith("There is no iGDI: only one person") for text in results.summary.findings)
    (rmssd,) = [text for text in results.summary.methods if "RMSSD" in text]
    assert "baseline" not in rmssd


def test_ads_too_short_for_rmssd_get_the_reason_and_no_empty_table(small_video_study, tmp_path):
    folder = shutil.copytree(
        small_video_study, tmp_path / "short", ignore=shutil.ignore_patterns("simulated")
    )
    simulate(folder, 1)
    (note,) = dict(analyze(load_study(folder, simulated=True)).summary.sections)["Heart rate variability"]
    assert note.text.startswith("No viewing has an RMSSD: too few beats")


def test_people_who_happen_to_agree_give_no_interval(study):
    rows = [(p, ad, q, 2) for p in "ab" for ad in ("ad00", "ad01") for q in ("liking", "sharing")]
    answers = pd.DataFrame(rows, columns=["participant", "stimulus", "question", "value"])
    summary = answers_summary(answers, study.blocks[0], {})
    assert summary.tables["liking"][["liking_low", "liking_high"]].isna().all(axis=None)
    assert not any("liked most" in finding for finding in summary.findings)
    assert interval(2, 2, 2, 1) == "2.0"
