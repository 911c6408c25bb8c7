"""An ECG through a study's analysis, beside a pulse wave or without one."""

import numpy as np
import pandas as pd
import pytest
from bids_reader import read, validator_errors
from exported import copied, showing_video, video_folder, write_session
from planted_ecg import draw, polar_stamps, rmssd_ms, sinus_beats

from adgaze.analysis import (
    analyze,
    export_bids,
    load_participant,
    load_study,
    read_session,
    review_session,
    write_results,
    write_table,
)
from adgaze.analysis.replay.one import person_entries
from adgaze.configs.rig import Rig
from adgaze.experiment.cohort import simulate
from adgaze.experiment.withdrawal import plan_withdrawal
from adgaze.stimuli.video.storyboard import make_storyboard

STRAP = {"source": "simulated"}
# By participant: an ECG alone, both signals, and a strap that hardly touches the skin.
RIGS = [{"ecg": STRAP, "ppg": {"source": "none"}}, {"ecg": STRAP}, {"ecg": STRAP | {"loose": 0.7}}]
PULSE = ((1, 0.3, 0.075), (0.4, 0.57, 0.1))


def cohort(folder, rigs):
    video_folder(folder, 20)
    make_storyboard(20, 0.4, 0).save(folder / "ads/ad.mp4")
    (folder / "study.toml").write_text('title = "Ads"\n[video]\nads = "ads"\nbaseline_s = 60\n', "utf-8")
    simulate(folder, len(rigs), rigs=dict(enumerate(map(Rig.model_validate, rigs))))
    return load_study(folder, simulated=True)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return cohort(tmp_path_factory.mktemp("ecg"), RIGS)


def test_planted_rmssd_is_recovered_from_the_better_signal(study):
    tables = analyze(study).tables
    assert list(tables["sessions"]["heart_signal"]) == ["ecg", "ecg", "ppg"]
    assert list(tables["hrv"]["signal"]) == ["ecg"] * 4 + ["ppg"] * 2
    assert tables["hrv"]["change_pct"].notna().all() and tables["exclusions"].empty
    for row in tables["hrv"].query("signal == 'ecg'").itertuples():
        planted_s = read_session(study.sessions_folder / f"{row.participant}.h5")["truth_r_peaks"]["time_s"]
        assert row.rmssd_ms == pytest.approx(
            rmssd_ms(planted_s[planted_s.between(row.start_s, row.end_s)]), abs=0.3
        )


def test_corrections_stay_with_their_signal_and_are_reported(study, tmp_path):
    study = copied(study, tmp_path / "study")
    before = analyze(study)
    assert "No beat was corrected by hand" in write_results(before).read_text("utf-8")
    viewing = before.tables["hrv"].query("participant == 'sim002'").iloc[0]
    rows = pd.DataFrame({"action": "reject", "time_s": viewing["start_s"] + np.array([3, 9])})
    rows["end_s"] = rows["time_s"] + 0.1

    write_table(rows, study.sessions_folder / "corrections" / "sim002.csv")
    assert analyze(study).tables["hrv"].equals(before.tables["hrv"])

    write_table(rows, load_participant(study, "sim002").corrections_path)
    after = analyze(study)
    assert list(after.tables["sessions"]["beat_corrections"]) == [0, 2, 0]
    assert after.tables["hrv"]["usable_share"][viewing.name] < viewing["usable_share"] - 0.05
    sentence = "corrected by hand for 1 of 3 participants, with 2 corrections in all"
    methods = " ".join(part for part in after.summary.sections[-1].parts if isinstance(part, str))
    assert sentence in methods and any(sentence in finding for finding in after.summary.findings)
    assert "the ECG for 2 participants and the pulse wave for 1 participant" in methods
    assert "Simulated chest strap, at a measured 130.0 Hz" in methods
    assert pd.read_csv(write_results(after).with_name("dictionary.csv"))["description"].notna().all()
    assert "clearly less of the ECG" in " ".join(review_session(study, "sim003")[1])


def test_withdrawing_deletes_the_corrections_of_an_ecg(study, tmp_path):
    study = copied(study, tmp_path / "study")
    path = load_participant(study, "sim001").corrections_path
    write_table(pd.DataFrame({"action": ["reject"], "time_s": [1.0], "end_s": [2.0]}), path)
    assert path.resolve() in plan_withdrawal(study.folder, "sim001").own


def test_a_study_with_no_heart_sensor_says_so(tmp_path):
    results = analyze(cohort(tmp_path, [{"ppg": {"source": "none"}}] * 2))
    report = write_results(results).read_text("utf-8")
    assert "Neither a pulse nor an ECG was recorded" in report and "Heartbeats" not in report
    assert "Participants watched 1 video" in report and results.tables["exclusions"].empty


@pytest.fixture
def lab(tmp_path):
    study = load_study(video_folder(tmp_path))
    study.sessions_folder.mkdir()
    return study


def samples(beats_s, rate_hz, *waves, sign=1):
    time_s = np.arange(round(120 * rate_hz)) / rate_hz
    return {"time_s": time_s, "value": sign * draw(time_s, beats_s, *waves)}


def at_rest(end_s=118):
    return "baseline", {"kind": "baseline", "stimulus": ""}, [(1, []), (end_s, [])]


def test_a_resumed_session_may_change_its_strap(lab):
    first_s, second_s = sinus_beats(seed=1), sinus_beats(seed=2)
    write_session(lab.sessions_folder / "P1.h5", [at_rest()], ecg=samples(first_s, 130))
    attrs = {"part": 2, "ecg_model": "Second strap"}
    ecg = samples(second_s, 500, sign=-1000)
    write_session(lab.sessions_folder / "P1.part2.h5", [showing_video(10)], attrs=attrs, ecg=ecg)
    person = load_participant(lab, "P1")
    trusted_ms = person.beats["interval_ms"][person.beats["interval_ok"]]
    np.testing.assert_allclose(trusted_ms, 1000 * np.r_[np.diff(first_s), np.diff(second_s)], atol=1.5)
    assert person.session.attrs["ecg_model"] == "Second strap"


def test_an_ecg_that_missed_the_baseline_gives_way(lab):
    """It covers nine trials of ten, but no change could be given from it."""
    ecg, ppg = samples(sinus_beats(), 130), samples(sinus_beats(), 100, PULSE)
    ecg["value"][ecg["time_s"] < 30] = 0
    ads = [(f"viewing1/ad{n}", *showing_video(35 + 8 * n, range(70))[1:]) for n in range(9)]
    write_session(lab.sessions_folder / "P1.h5", [at_rest(30), *ads], ecg=ecg, ppg=ppg)
    assert load_participant(lab, "P1").heart_signal == "ppg"


def test_an_ecg_does_not_give_way_for_showing_an_erratic_rhythm(lab):
    erratic_s = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.1, 145))
    ecg, ppg = samples(erratic_s, 130), samples(sinus_beats(), 100, PULSE)
    write_session(lab.sessions_folder / "P1.h5", [at_rest()], ecg=ecg, ppg=ppg)
    person = load_participant(lab, "P1")
    assert person.heart_signal == "ecg" and person.trials("pulse").empty


def test_an_unreadable_ecg_stream_does_not_lose_the_person(lab):
    ecg, ppg = samples(sinus_beats(), 30), samples(sinus_beats(), 100, PULSE)
    write_session(lab.sessions_folder / "P1.h5", [at_rest()], ecg=ecg, ppg=ppg)
    assert len(load_participant(lab, "P1").trials("pulse")) == 1


def test_a_polar_strap_is_exported_and_replayed_at_its_own_rate(lab, tmp_path):
    ecg = samples(sinus_beats(), 130)
    ecg["time_s"] = polar_stamps(ecg["time_s"])
    trials = [at_rest(30), showing_video(40, range(200))]
    write_session(lab.sessions_folder / "P1.h5", trials, ecg=ecg, ppg=samples(sinus_beats(), 100, PULSE))

    out = export_bids(lab, tmp_path / "bids").folder
    assert validator_errors(out) == []
    table, sidecar = read(out, "*_recording-ecg_physio")
    assert sidecar["SamplingFrequency"] == pytest.approx(130, rel=0.005) and table["received"].mean() > 0.99
    np.testing.assert_allclose(table["cardiac"].dropna(), ecg["value"], rtol=1e-6)
    assert "Electrocardiogram" in sidecar["cardiac"]["Description"]
    assert "Photoplethysmogram" in read(out, "*_recording-ppg_physio")[1]["cardiac"]["Description"]
    assert list(read(out, "participants")[0]["heart_signal"]) == ["ecg"]

    person = load_participant(lab, "P1")
    wave = np.array(person_entries(person)[0].build().charts["wave"], float)
    peaks_s = wave[wave[:, 1] > 3, 0] + 40
    beats_s = person.beats["time_s"][person.beats["time_s"].between(40.1, 59.9)]
    assert np.diff(wave[:, 0]).max() < 0.02
    assert max(np.abs(peaks_s - beat_s).min() for beat_s in beats_s) < 0.03
