"""Study folders as release 0.1.0 left them, with the tables that it gave. See data/released/README.md."""

import json
import re
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adgaze.analysis import (
    analyze,
    detect_fixations,
    load_participant,
    load_study,
    read_session,
    write_results,
)

RELEASED = Path(__file__).parent / "data" / "released"
ABORTED = "P04"
# The release counted these, and so its tables differ from today's in all that follows from them. P03 had
# begun a video and a page before the interruption, and everyone finished their page before its pop-up came.
MISCOUNTED = {
    "video": {("P03", "viewing1/brewhollow", measure, "repeated") for measure in ("gaze", "pulse")},
    "magazine": set(),
    "web": {("P03", "page2", measure, "repeated") for measure in ("gaze", "pulse")}
    | {
        (name, f"questions{page}", "answers", "ad_not_shown")
        for name, page in {"P01": 2, "P02": 4, "P03": 3, "P04": 1}.items()
    },
}

# Beat detection and the estimate of a sampling rate may improve. These columns may move by this much.
TOLERANCES = {
    "gaze_loss": 0.01,
    "gaze_rate_hz": 0.1,
    "ppg_rate_hz": 0.1,
    "measured_rate_hz": 0.1,
    "beats": 1,
    "heart_rate_bpm": 1,
    "usable_share": 0.1,
    "pnn50": 10,
    "rmssd_ms": 3,
    "sdnn_ms": 3,
    "baseline_rmssd_ms": 3,
}
USABLE_PULSE_TOLERANCE_S = 2
# One interval more or less in a 30 s baseline moves these by tens of percent, so they need only be there.
FROM_RMSSD = r"matched_|change_|baseline_windows|statistic$|p$|estimate|low|high"
# The release put an unbeaten experience last. These rows are matched by their key, not by their place.
REORDERED = {"web_scores": "item", "web_attention": "experience"}
# Today's detector starts a fixation as soon as the eye rests, where the release always waited 16 ms. So
# the tables are compared exactly on the release's own fixations, and today's are compared with those.
FIXATION_COLUMNS = ["onset_s", "offset_s", "duration_s", "x_px", "y_px", "lost_s"]
FIXATION_COUNT_TOLERANCE, FIXATION_TIME_GAIN = 0.02, (0, 0.08)
# This share of the release's fixations is found again, within these.
FIXATIONS_FOUND_AGAIN = 0.95
FIXATION_TOLERANCES = {"onset_s": 0.02, "offset_s": 0.005, "x_px": 3, "y_px": 3}


def unpack(name, folder):
    with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def read_tables(folder):
    return {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}


def resume(folder, participant):
    """What `adgaze run --dry-run --resume` does, on the virtual clock. Only this uses internal names."""
    from adgaze.acquisition.virtual import VirtualRecording
    from adgaze.configs.rig import load_rig
    from adgaze.experiment.screen.stage import Stage
    from adgaze.experiment.screen.virtual_display import VirtualDisplay
    from adgaze.experiment.session.conduct import conduct
    from adgaze.experiment.session.enrolment import enrol
    from adgaze.experiment.session.plan import prepare_blocks
    from adgaze.experiment.simulated.participant import SimulatedParticipant

    study, rig = load_study(folder, simulated=True), load_rig(folder / "rig.toml")
    entry, visit, hashes = enrol(study, participant, resume=True)
    prepare_blocks(study, rig, live=False)
    display = VirtualDisplay()
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    path = folder / "simulated" / f"{participant}.part{visit.progress.part}.h5"
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, display.now, entry.seed), visit)
    return read_session(path)


def agrees(name, column, old, new):
    """For each row, whether a released column still holds."""
    before, after = old[column], new[column]
    if column == "pulse_fault":  # the detector's own wording
        return pd.Series(True, old.index)
    if column == "block":  # it was blank for the trials of [video], [magazine] and [web]
        return before.isna() | (before == after)
    if (name, column) == ("attention", "dwell_s"):  # the release let it outlast the showing
        before = before.clip(upper=old["shown_s"])
    blank = before.isna() & after.isna()
    if before.dtype.kind not in "fi" or after.dtype.kind not in "fi":
        return blank | (before == after)
    tolerance = TOLERANCES.get(column, 1e-9)
    if column == "pulse_usable":
        tolerance = USABLE_PULSE_TOLERANCE_S / old["duration_s"]
    if name.startswith("hrv") and re.match(FROM_RMSSD, column):
        tolerance = np.inf
    return blank | (before == after) | ((after - before).abs() <= tolerance + 1e-6 * before.abs())


def differences(released, tables):
    """Every released table, column and row must be there. Further tables and columns are welcome."""
    for name, old in released.items():
        new = tables.get(name)
        if new is None or len(new) != len(old):
            yield f"{name} is gone, or no longer has {len(old)} rows"
            continue
        if name in REORDERED:
            old, new = (one.sort_values(REORDERED[name], ignore_index=True) for one in (old, new))
        for column in old:
            if column not in new:
                yield f"{name}.{column} is gone"
            elif not (same := agrees(name, column, old, new)).all():
                yield f"{name}.{column}: {list(old[column][~same])[:3]} became {list(new[column][~same])[:3]}"


def recording_key(time_s, x_px):
    return f"{len(time_s)}-{np.nansum(x_px):.0f}"


def released_fixations(time_s, x_px, *others):
    """What the release found in this gaze. A resumed session is new, and gets today's detector."""
    with np.load(RELEASED / "fixations.npz") as stored:
        rows = stored.get(recording_key(time_s, x_px))
    return (
        detect_fixations(time_s, x_px, *others)
        if rows is None
        else pd.DataFrame(rows, columns=FIXATION_COLUMNS)
    )


@contextmanager
def counting_as_released():
    """With its fixations and without the two rules behind MISCOUNTED, so that all numbers compare."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("adgaze.analysis.study.person.detect_fixations", released_fixations)
        for module in ("quality.exclusions", "study.person"):
            for rule in ("repeated_exposures", "pages_without_their_ads"):
                patch.setattr(f"adgaze.analysis.{module}.{rule}", lambda session: set())
        yield


@pytest.fixture(scope="module", params=list(MISCOUNTED))
def analysed(request, tmp_path_factory, adgaze):
    """A released folder, recovered and analysed today."""
    folder = unpack(request.param, tmp_path_factory.mktemp(request.param)) / "study"
    if any(folder.glob("simulated/*.journal")):
        adgaze("recover", folder)
    with counting_as_released():
        results = analyze(load_study(folder, simulated=True))
    assert not results.problems
    write_results(results)
    return folder


def test_only_what_the_release_miscounted_is_left_out_anew(analysed):
    study = load_study(analysed, simulated=True)
    released = pd.read_csv(analysed.parent / "tables" / "exclusions.csv")
    found = set()
    for name in pd.read_csv(analysed.parent / "tables" / "sessions.csv")["participant"]:
        known = set(released["trial"][released["participant"] == name])
        rows = load_participant(study, name).exclusions[["trial", "measure", "rule"]].itertuples(index=False)
        found |= {(name, *row) for row in rows if row.trial not in known}
    assert found == MISCOUNTED[study.kind]


def test_a_released_study_gives_the_same_tables(analysed):
    released = read_tables(analysed.parent / "tables")
    assert len(released) > 15
    found = list(differences(released, read_tables(analysed / "results" / "simulated")))
    assert not found, "\n".join(found)
    assert not list(analysed.glob("simulated/*.journal"))


def test_todays_fixations_are_the_released_ones_begun_a_little_earlier(analysed):
    study = load_study(analysed, simulated=True)
    for name in ("P01", "P03"):
        with counting_as_released():
            old = load_participant(study, name).detected_fixations
        new = load_participant(study, name).detected_fixations
        assert len(new) == pytest.approx(len(old), rel=FIXATION_COUNT_TOLERANCE)
        gain = new["duration_s"].sum() / old["duration_s"].sum() - 1
        assert FIXATION_TIME_GAIN[0] < gain < FIXATION_TIME_GAIN[1]
        nearest = np.abs(np.subtract.outer(old["offset_s"].to_numpy(), new["offset_s"].to_numpy())).argmin(
            axis=1
        )
        moved = (new.iloc[nearest].reset_index() - old.reset_index())[list(FIXATION_TOLERANCES)].abs()
        assert (moved <= pd.Series(FIXATION_TOLERANCES)).all(axis=1).mean() >= FIXATIONS_FOUND_AGAIN


def test_released_pulse_corrections_apply(analysed):
    person = load_participant(load_study(analysed, simulated=True), "P01")
    edits = pd.read_csv(analysed / "simulated" / "corrections" / "P01.csv").set_index("action")
    beats = person.beats
    assert (beats["time_s"] - edits.at["remove", "time_s"]).abs().min() > 0.3
    assert (beats["time_s"] - edits.at["add", "time_s"]).abs().min() < 1e-6
    rejected = beats["time_s"].between(*edits.loc["reject", ["time_s", "end_s"]])
    assert rejected.any() and not beats["interval_ok"][rejected].any()


def test_the_aborted_person_is_resumed_and_nobody_else_changes(analysed, tmp_path):
    folder = shutil.copytree(analysed, tmp_path / "study")
    first = read_session(folder / "simulated" / f"{ABORTED}.h5")
    second = resume(folder, ABORTED)
    assert second.attrs["status"] == "complete"
    assert "study_changed" not in set(second["events"]["event"])
    assert second.trials["trial"].iloc[0] == first.trials["trial"].iloc[-1]

    with counting_as_released():
        tables = analyze(load_study(folder, simulated=True)).tables
    person = tables["sessions"].set_index("participant").loc[ABORTED]
    assert (person["status"], person["parts"]) == ("complete", 2)
    trials = dict(list(tables["trials"].groupby("participant")))
    assert set(trials[ABORTED]["outcome"]) == {"complete"}
    assert list(trials[ABORTED]["kind"]) == list(trials["P01"]["kind"])

    before = pd.read_csv(analysed.parent / "tables" / "attention.csv")
    others = f"participant != '{ABORTED}'"
    np.testing.assert_allclose(
        tables["attention"].query(others)["fixation_duration_s"].astype(float),
        before.query(others)["fixation_duration_s"],
    )


def test_a_crashed_person_is_resumed_from_the_journal_and_an_edit_is_noticed(tmp_path):
    folder = unpack("video", tmp_path) / "study"
    settings = folder / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace("pause_s = 1 ", "pause_s = 2 "), "utf-8")
    second = resume(folder, "P05")
    assert read_session(folder / "simulated" / "P05.h5").attrs["status"] == "recovered"
    assert (second.attrs["status"], second.trials["trial"].iloc[0]) == ("complete", "viewing1/zestavo")
    details = second["events"].query("event == 'study_changed'")["details"].item()
    (change,) = json.loads(details)["changes"]
    assert "pause_s" in change


def test_a_released_fit_gives_the_same_scores(tmp_path, adgaze):
    unpack("bar", tmp_path)
    adgaze("bar", "adjust", tmp_path / "raw.csv", "--fit", tmp_path / "fit.nc", "--out", tmp_path / "now.csv")
    tables = read_tables(tmp_path)
    pd.testing.assert_frame_equal(tables["now"][tables["adjusted"].columns], tables["adjusted"])
