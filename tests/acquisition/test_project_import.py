"""`import --into`, on made-up recordings whose gaze rests on known points of known stimuli."""

import shutil
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from adgaze.acquisition import import_project
from adgaze.acquisition.importers.export import Showing
from adgaze.acquisition.importers.project.media import Medium
from adgaze.acquisition.importers.project.placing import place
from adgaze.analysis import Screen, UserError, analyze, load_participant, load_study, read_session
from adgaze.configs.ledger import Entry, ledger_folder
from adgaze.core.screen import Rect
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.withdrawal import withdraw
from adgaze.stimuli.video.writer import write_video

SHOW = {"onset_pattern": "SHOW {stimulus}"}
RATE_HZ = 100


def noisy(points, seed):
    """A second of gaze on each point."""
    gaze = np.repeat(np.array(points, float), RATE_HZ, axis=0)
    return gaze + np.random.default_rng(seed).normal(0, 1, gaze.shape)


def asc(path, shown, seed=0):
    """An EyeLink recording on a screen of 1000 x 800, with a second for each (name, x, y)."""
    lines = ["** CONVERTED FROM a.edf", "MSG\t900 DISPLAY_COORDS 0 0 999 799", "START\t1000 \tLEFT\tSAMPLES"]
    lines.append(f"SAMPLES\tGAZE\tLEFT\tRATE\t {RATE_HZ}.00\tTRACKING\tCR\tFILTER\t2")
    for number, (x, y) in enumerate(noisy([one[1:] for one in shown], seed)):
        if number % RATE_HZ == 0:
            lines.append(f"MSG\t{1000 + 10 * number} SHOW {shown[number // RATE_HZ][0]}")
        lines.append(f"{1000 + 10 * number}\t{x:.1f}\t{y:.1f}\t900.0\t...")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, "END\t99000 \tSAMPLES", ""]), "utf-8")
    return path


def prolab(path, recordings):
    """Each of (participant, recording, group) sees the poster at the top left for a second."""
    tables = []
    for seed, (participant, recording, group) in enumerate(recordings):
        x, y = noisy([(150, 250)], seed).round().T
        gaze = {"Recording timestamp": 10 * np.arange(RATE_HZ), "Gaze point X": x, "Gaze point Y": y}
        gaze |= {"Sensor": "Eye Tracker", "Validity left": "Valid", "Validity right": "Valid"}
        gaze |= {"Pupil diameter left": 3.5, "Presented Stimulus name": "Poster A"}
        gaze |= {"Presented Media name": "poster.png", "Presented Media width": 200}
        gaze |= {"Presented Media height": 100, "Presented Media position X (DACSpx)": 100}
        gaze |= {"Presented Media position Y (DACSpx)": 200}
        who = {"Participant name": participant, "Group": group, "Recording name": recording}
        screen = {"Recording resolution width": 1000, "Recording resolution height": 800}
        tables.append(pd.DataFrame(who | screen | gaze))
    pd.concat(tables).to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture
def stimuli(tmp_path):
    folder = tmp_path / "media"
    (folder / "more").mkdir(parents=True)
    Image.new("RGB", (400, 200), "red").save(folder / "poster.png")
    Image.new("RGB", (2000, 3200), "blue").save(folder / "more" / "Tall_Page.JPG")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def statuses(outcome):
    return [(one.participant, one.status) for one in outcome.recordings]


def test_from_a_folder_to_results(tmp_path, stimuli):
    write_video(stimuli / "spot.mp4", iter([Image.new("RGB", (100, 40))] * 5), Fraction(10))
    shown = [("poster", 400, 350), ("tall page.bmp", 375, 600), ("gone", 9, 9), *[("spot.avi", 250, 300)] * 3]
    for seed, name in enumerate(["p2", "p10"]):
        asc(tmp_path / "raw" / name / "eye.asc", shown, seed)
    (tmp_path / "raw" / "notes.txt").write_text("Nothing\nto see\n", "utf-8")
    outcome = import_project(tmp_path / "raw", tmp_path / "study", stimuli=stimuli, **SHOW)
    assert statuses(outcome) == [("p2", "added"), ("p10", "added")]
    assert [one.stimulus for one in outcome.matched] == ["poster", "tall page", "spot"]
    assert [one.name for one in outcome.unmatched] == ["gone"]
    assert "notes.txt" in outcome.passed_over[0] and not outcome.failures

    results = analyze(tmp_path / "study")
    fixations = results.tables["fixations"].query("participant == 'p2'").groupby("stimulus").first()
    # The poster keeps its size, the tall page shrinks to 500 x 800, and the video fills the width.
    planted = {"poster": (0.25, 0.25), "tall page": (0.25, 0.75), "spot": (0.25, 0.25)}
    for stimulus, point in planted.items():
        assert tuple(fixations.loc[stimulus, ["x_fraction", "y_fraction"]]) == pytest.approx(point, abs=0.01)
    videos = read_session(tmp_path / "study/sessions/p2.h5").trials.query("kind == 'video'")
    assert videos.viewing.tolist() == [1, 2]
    assert (videos.end_s - videos.start_s).tolist() == pytest.approx([0.5, 0.5])
    problems = " ".join(results.problems)
    assert "showings of gone" in problems and "later viewings of spot" in problems
    assert any("size and distance had to be assumed" in text for text in results.summary.findings)


def test_an_import_is_repeated_and_extended(tmp_path, stimuli):
    study, shown = tmp_path / "study", [("poster", 400, 350), ("later", 500, 400)]
    first = asc(tmp_path / "a.asc", shown)
    import_project(first, study, stimuli=stimuli, screen_mm=(400, 320), distance_mm=600, **SHOW)
    with (study / "study.toml").open("a", encoding="utf-8") as file:
        file.write("# The lab's own remark\n")
    before = contents(study)
    shutil.copy(first, tmp_path / "a - Copy.asc")
    again = import_project(str(tmp_path / "*.asc"), study, stimuli=stimuli)
    assert statuses(again) == [("a", "already there")]
    assert contents(study) == before

    # The pattern and the screen are remembered, and a stimulus that was missing is taken in.
    asc(tmp_path / "room 2" / "a.asc", shown, seed=1)
    Image.new("RGB", (1000, 800)).save(stimuli / "later.png")
    more = import_project([first, tmp_path / "room 2"], study, stimuli=stimuli)
    assert statuses(more) == [("a", "updated"), ("room 2", "added")]
    for path in (study / "sessions").glob("*.h5"):
        session = read_session(path)
        assert session.screen == Screen(1000, 800, 400, 320, 600)
        assert session.shown_spans.onset_s.tolist() == [1, 2]
    assert "The lab's own remark" in (study / "study.toml").read_text("utf-8")

    before = contents(study)
    assert statuses(import_project(first, study, distance_mm=900)) == [("a", "differs")]
    assert statuses(import_project(first, study, placement="fit")) == [("a", "differs")]
    assert contents(study) == before
    assert statuses(import_project(first, study, placement="fit", replace=True)) == [("a", "updated")]
    assert read_session(study / "sessions/a.h5")["scenes"].width_px[0] == 1000


def test_an_assumed_screen_gives_way_to_the_true_one(tmp_path, stimuli):
    path = asc(tmp_path / "a.asc", [("poster", 400, 350)])
    assert "assumed" in import_project(path, tmp_path / "s", stimuli=stimuli, **SHOW).screens[0]
    outcome = import_project(path, tmp_path / "s", screen_mm=(400, 320), distance_mm=600)
    assert statuses(outcome) == [("a", "updated")]
    assert outcome.screens == ["1000x800 pixels (from the file), 400x320 mm (given), 600 mm away (given)."]


def test_recordings_are_split_and_people_keep_their_variables(tmp_path, stimuli):
    study = tmp_path / "study"
    recordings = [("007", "R1", "buyer"), ("Zoë", "R2", "other"), ("007", "R3", "buyer")]
    outcome = import_project(prolab(tmp_path / "all.tsv", recordings), study, stimuli=stimuli)
    assert [(one.participant, one.part) for one in outcome.recordings] == [("007", 1), ("Zoë", 1), ("007", 2)]
    person = load_participant(load_study(study), "007")
    assert person.fixations.stimulus.tolist() == ["Poster A"] * 2
    np.testing.assert_allclose(person.fixations[["x_fraction", "y_fraction"]], [(0.25, 0.5)] * 2, atol=0.01)
    assert (person.session["gaze"].left_pupil_mm == 3.5).all()
    assert load_study(study).config.results.segments == ["group"]

    # Another project has another 007, and whoever was withdrawn does not come back with the old export.
    withdraw(study, "Zoë")
    other = prolab(tmp_path / "other.tsv", [("x", "R0", "buyer"), ("007", "R1", "other")])
    outcome = import_project([tmp_path / "all.tsv", other], study, stimuli=stimuli)
    assert [one.participant for one in outcome.recordings if one.status == "added"] == ["x", "007-2"]
    assert "withdrawn" in outcome.passed_over[0]
    people = analyze(study).tables["people"].set_index("participant")
    assert people.group.to_dict() == {"007": "buyer", "007-2": "other", "x": "buyer"}


def test_someone_who_was_renamed_is_still_known(tmp_path, stimuli):
    path, study = prolab(tmp_path / "all.tsv", [("a", "R1", "buyer")]), tmp_path / "study"
    import_project(path, study, stimuli=stimuli)
    (study / "participants.csv").write_text("participant,group\nb,buyer\n", "utf-8")
    rename(study, "a", "b")
    assert statuses(import_project(path, study)) == [("b", "already there")]
    assert pd.read_csv(study / "participants.csv").participant.tolist() == ["b"]


def test_a_pulse_goes_to_the_gaze_of_its_time_and_name(tmp_path, stimuli):
    time_s = 1.76e9 + np.arange(200) / RATE_HZ
    for seed, name in enumerate(["anna", "bert"]):
        x, y = noisy([(400, 350), (600, 450)], seed).T
        pd.DataFrame({"time_s": time_s, "x_px": x, "y_px": y}).to_csv(tmp_path / f"{name}_gaze.csv")
    pd.DataFrame({"time_s": time_s, "ppg": 5.0}).to_csv(tmp_path / "bert_pulse.csv")
    pd.DataFrame({"time_s": time_s + 900, "ppg": 5.0}).to_csv(tmp_path / "carl_pulse.csv")
    (tmp_path / "onsets.csv").write_text("participant,stimulus,onset_s\nbert,poster,1760000001\n", "utf-8")
    with pytest.raises(UserError, match="how many pixels") as refusal:
        import_project(tmp_path / "*_gaze.csv", tmp_path / "study")
    assert refusal.value.arguments == ("screen_px",)
    assert not (tmp_path / "study").exists()

    outcome = import_project(
        tmp_path, tmp_path / "study", screen_px=(1000, 800), onsets=tmp_path / "onsets.csv"
    )
    found = {one.participant: ([s.signal for s in one.signals], one.matched) for one in outcome.recordings}
    assert found == {"anna": (["gaze"], 0), "bert": (["gaze", "ppg"], 1)}
    assert "carl_pulse.csv" in outcome.passed_over[0]


def test_a_report_of_nothing_says_why(adgaze, tmp_path):
    asc(tmp_path / "a.asc", [("poster", 400, 350)])
    (tmp_path / "broken.csv").write_text("time_s,x_px,y_px\n0,500,what\n1,500,500\n", "utf-8")
    done = adgaze("import", "*", "--into", "study", cwd=tmp_path, status=2)
    assert "SHOW poster" in done.stdout and "--onset-pattern" in done.stdout
    assert "broken.csv, row 2" in done.stderr
    results = analyze(tmp_path / "study")
    assert "The recordings of a, since nothing says what they showed when" in results.problems[0]
    assert not any("No trial was excluded" in text for text in results.summary.findings)


def test_a_file_that_may_be_the_wrong_one_is_not_matched(tmp_path, stimuli):
    Image.new("RGB", (400, 200), "green").save(stimuli / "more" / "poster.png")
    Image.new("RGB", (40, 20)).save(stimuli / "spot.png")
    (stimuli / "broken.png").write_bytes(b"no picture")
    names = ["poster", "spot.mp4", "broken", r"C:\lab\more\poster.png", "../../up"]
    path = asc(tmp_path / "a.asc", [(name, 400, 350) for name in names])
    outcome = import_project(path, tmp_path / "study", stimuli=stimuli, **SHOW)
    assert [one.file for one in outcome.matched] == [stimuli / "more" / "poster.png"]
    assert [one.name for one in outcome.unmatched] == ["poster", "spot.mp4", "broken", "../../up"]
    assert "both fit" in outcome.unmatched[0].reason


def test_a_running_study_lends_its_stimuli_and_gets_no_others(small_video_study, tmp_path, stimuli):
    study = shutil.copytree(small_video_study, tmp_path / "study")
    settings, video = (study / "study.toml").read_bytes(), min(study.rglob("ads/*.mp4"))
    ledger = ledger_folder(load_study(study))
    ledger.mkdir(parents=True)
    (ledger / "a.json").write_text(Entry("a", 1, session_id="live").to_json(), "utf-8")
    path = asc(tmp_path / "a.asc", [(video.name, 400, 350), ("poster", 400, 350)])
    outcome = import_project(path, study, stimuli=stimuli, **SHOW)
    assert statuses(outcome) == [("a-2", "added")]
    assert [one.stimulus for one in outcome.matched] == [video.stem]
    assert "taking part" in outcome.unmatched[0].reason
    assert (study / "study.toml").read_bytes() == settings


@pytest.mark.parametrize(
    ("stated", "rect"),
    [
        ({"rect": Rect(-50, -300, 2000, 1000)}, (-50, -300, 2000, 1000)),
        ({"rect": Rect(0, 0, 200, 800), "placement": "fit"}, (0, 350, 200, 100)),
        ({"size_px": (200, 100)}, (400, 350, 200, 100)),
        ({"corner_px": (10, 20)}, (10, 20, 400, 200)),
        ({"centre_px": (300, 300)}, (100, 200, 400, 200)),
        ({"placement": "fit"}, (0, 150, 1000, 500)),
    ],
)
def test_a_stimulus_lies_where_the_file_says(stimuli, stated, rect):
    medium = Medium("poster", "poster", stimuli / "poster.png", "still")
    placed, doubt = place(Showing("poster", 0, **stated), medium, Screen(1000, 800, 400, 320, 600), None)
    assert (placed.layer.rect, doubt) == (rect, "")


def test_gaze_lies_on_the_text_of_a_real_gazepoint_project(shared, tmp_path):
    outcome = import_project(shared / "data/vision/projects/gazepoint/I_Consent.prj", tmp_path)
    assert [(one.matched, one.showings) for one in outcome.recordings] == [(9, 9), (9, 9)]
    fixations = load_participant(load_study(tmp_path), "c0_User 10").fixations
    # The questionnaire is half as wide as the screen, and its table takes the middle 84% of that.
    page = fixations[fixations.stimulus == "page4"]
    assert len(page) > 100
    assert page.x_fraction.between(0.05, 0.95).mean() > 0.9
    assert page.x_fraction.quantile(0.1) < 0.25 and page.x_fraction.quantile(0.9) > 0.7


@pytest.mark.parametrize("padding", [b"", bytes(5000)], ids=["cut", "padded"])
def test_a_half_copied_file_and_the_whole_one_are_one_person(tmp_path, stimuli, padding):
    study, half = tmp_path / "study", tmp_path / "half.asc"
    whole = asc(tmp_path / "whole.asc", [("poster", 400, 350), ("tall page", 500, 400), ("poster", 450, 400)])
    half.write_bytes(whole.read_bytes().partition(b"\n2500\t")[0] + b"\n2500\t5" + padding)
    outcome = import_project(half, study, stimuli=stimuli, **SHOW)
    assert "breaks off" in " ".join(outcome.notes)
    assert statuses(import_project(whole, study, onset_pattern="SHOW t{stimulus}")) == [("half", "differs")]
    outcome = import_project(whole, study)
    assert statuses(outcome) == [("half", "updated")] and "breaks off" not in " ".join(outcome.notes)
    assert "only the start" in import_project([half, whole], study).passed_over[0]
    [session] = map(read_session, (study / "sessions").glob("*.h5"))
    assert (len(session["gaze"]), len(session.trials)) == (300, 3)
    withdraw(study, "half")
    with pytest.raises(UserError, match="withdrawn"):
        import_project([half, whole], study)


def test_a_large_file_that_cannot_be_opened_is_a_failure(tmp_path, stimuli):
    asc(tmp_path / "raw/a.asc", [("poster", 400, 350)])
    (tmp_path / "raw/b.xlsx").write_bytes(b"PK\3\4" + bytes(200_000))
    (tmp_path / "raw/c.tsv").write_text("Recording timestamp\tGaze point X\n" + "1\t2\n" * 30_000, "utf-16")
    (tmp_path / "raw/notes.txt").write_text("Café\n", "latin-1")
    outcome = import_project(tmp_path / "raw", tmp_path / "study")
    assert "b.xlsx" in outcome.failures[0] and "c.tsv" in outcome.failures[1]
    assert len(outcome.passed_over) == 1
    with pytest.raises(UserError, match="only pictures or videos"):
        import_project(stimuli, tmp_path / "study")


def test_a_variable_that_changes_is_left_out_with_a_note(tmp_path):
    path = prolab(tmp_path / "all.tsv", [("a", "R1", "buyer")])
    path.write_text(path.read_text("utf-8").replace("buyer", "other", 40), "utf-8")
    assert "a: Group changes within" in " ".join(import_project(path, tmp_path / "study").notes)
