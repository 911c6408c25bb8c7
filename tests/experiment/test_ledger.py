"""Assignment, the operator's keys, resuming and withdrawal, on the virtual clock."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from sittings import copy_study, during, edit, once, showing, sit

from adgaze.analysis.study.person import load_participant
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.locking import study_lock
from adgaze.core.session import read_session
from adgaze.experiment.screen.display import Input
from adgaze.experiment.session import assistant
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.keys import KEYS
from adgaze.experiment.session.ledger import entry_path, next_id, read_ledger, read_roll, save_entry
from adgaze.experiment.withdrawal import withdraw

ABORT = (KEYS["abort"], KEYS["abort"])


@pytest.fixture
def study(small_video_study, tmp_path):
    """The people's side of a study, filled here by simulated ones."""
    return load_study(copy_study(small_video_study, tmp_path / "study"))


def files(study):
    return sorted(
        path.relative_to(study.folder).as_posix() for path in study.folder.rglob("*") if path.is_file()
    )


def outcomes(path, start):
    trials = read_session(path).trials
    return trials[trials["trial"].str.startswith(start)]["outcome"].tolist()


def test_a_drop_out_or_a_crash_holds_no_place(study):
    sit(study, "P01")
    assert sit(study, "P02", once(during("viewing1"), *ABORT))[0] == "aborted"
    sit(study, "P03")
    crashed = enrol(study, "P04")[0]
    save_entry(study, crashed)
    sit(study, "P05")
    assert [one.holds_place for one in read_ledger(study)] == [True, False, True, False, True]
    assert next_id(study, read_roll(study)) == "P06"


def test_used_and_impossible_ids_are_refused(study):
    sit(study, "P01")
    sit(study, "P02", once(during("viewing1"), *ABORT))
    (study.sessions_folder / "Imported.h5").touch()
    refusals = {"P01": "already taken part.*P03", "p01": "already", "p02": "Resume", "imported": "already"}
    for name, message in (
        refusals | dict.fromkeys(["", "../x", "a.b", "NUL", "x" * 41], "cannot be")
    ).items():
        with pytest.raises(UserError, match=message):
            enrol(study, name)
    for name, message in {"P01": "has finished", "P20": "Did you mean 'P02'"}.items():
        with pytest.raises(UserError, match=message):
            enrol(study, name, resume=True)


def test_a_damaged_entry_is_named(study):
    sit(study, "P01")
    entry_path(study, "P01").write_text("{")
    with pytest.raises(UserError, match="P01.json is damaged"):
        enrol(study, "P02")


def test_two_sessions_cannot_share_a_folder(study):
    with study_lock(study.folder, "session"), ThreadPoolExecutor() as elsewhere:
        assert "is running" in str(elsewhere.submit(withdraw, study.folder, "P01").exception())


@pytest.mark.parametrize("keys", [("2",), ABORT])
def test_without_consent_nothing_is_stored(study, keys):
    def answer(stage):
        if showing("Do you agree")(stage) and not pressed:
            stage.display.discard_injected()
            for key in keys:
                stage.display.inject(Input("key", key, time_s=stage.now() + 1))
            pressed.append(True)

    before, pressed = files(study), []
    assert sit(study, "P01", answer)[0] == ("aborted" if keys == ABORT else "declined")
    assert files(study) == before


def test_resumed_parts_are_one_person_with_every_trial_once(study):
    """The virtual clock starts at the same reading each time, as a real one may after a reboot."""
    study = load_study(study.folder, simulated=True)
    whole = read_session(sit(study, "P01")[1])
    withdraw(study.folder, "P01")

    def remember(stage):
        if stage.trial:
            stage.memory[stage.trial] = stage.memory.get(stage.trial, 0) or len(stage.memory) + 1

    _, first = sit(study, "P01", remember, once(showing("Would you share"), *ABORT))
    _, second = sit(study, "p01", remember, once(during("viewing2"), *ABORT), resume=True)
    status, third = sit(study, "P01", remember, resume=True)
    assert (status, second.name, third.name) == ("complete", "P01.part2.h5", "P01.part3.h5")
    stopped, again = read_session(first).trials.iloc[-1], read_session(second).trials.iloc[0]
    assert (stopped["outcome"], again["trial"], again["repeated"]) == ("interrupted", stopped["trial"], True)
    assert len(read_session(third).events("calibration")) == 1
    person = load_participant(study, "P01")
    assert person.session.trials["trial"].tolist() == whole.trials["trial"].tolist()
    assert (person.session.trials["outcome"] == "complete").all()
    assert person.session["gaze"]["time_s"].is_monotonic_increasing
    assert person.session["answers"][["trial", "question"]].equals(whole["answers"][["trial", "question"]])
    assert list(read_ledger(study)[0].memory) == whole.trials["trial"].tolist()


def test_edits_are_noticed_until_they_are_accepted(study):
    sit(study, "P01")
    sit(study, "P02", once(during("viewing1"), *ABORT))
    settings = study.folder / "study.toml"
    edit(settings, ("Video ad study", "Renamed"), ('"adaptive"', '"ivt"'), ("[video]", "# A remark\n[video]"))
    moved = study.folder.rename(study.folder.with_name("moved"))
    assert not enrol(load_study(moved), "P03")[1].changes
    edit(moved / "study.toml", ("pause_s = 1", "pause_s = 2"))
    ad = next((moved / "stimuli/ads").glob("*.mp4"))
    ad.write_bytes(ad.read_bytes() + bytes(8))
    study = load_study(moved)
    for name, resume in (("P03", False), ("P02", True)):
        with pytest.raises(UserError, match=f"(?s)video.pause_s was changed.*{ad.name} was changed"):
            enrol(study, name, resume=resume)
    _, path = sit(study, "P03", accept_changes=True)
    assert len(read_session(path).events("study_changed")["changes"][0]) == 2
    assert not enrol(study, "P04")[1].changes


def test_a_skipped_ad_is_not_asked_about(study):
    _, path = sit(study, "P01", once(during("viewing1"), "skip", "skip"))
    assert outcomes(path, "viewing1") == outcomes(path, "questions1") == ["skipped", "complete", "complete"]
    assert len(read_session(path)["answers"]) == 4


def test_one_press_cuts_nothing_short(study):
    presses = (
        once(during("viewing1"), "abort"),
        once(during("filler"), "skip"),
        once(during("viewing2"), "abort"),
    )
    status, path = sit(study, "P01", *presses)
    assert status == "complete" and set(outcomes(path, "")) == {"complete"}


def test_a_pause_waits_for_the_trial_and_a_repeat_does_not(study):
    def go_on(stage):
        if showing("A short break")(stage) and stage.now() > due[-1] + 1:
            due.append(stage.now() + 30)
            stage.display.inject(Input("key", KEYS["continue"], time_s=due[-1]))

    due = [0]

    _, path = sit(
        study, "P01", go_on, once(during("viewing1"), "pause"), once(during("viewing2"), "repeat", "repeat")
    )
    assert outcomes(path, "viewing1") == ["complete"] * 3
    assert outcomes(path, "viewing2") == ["interrupted"] + ["complete"] * 3
    session = read_session(path)
    commands = session.events("operator")
    assert commands["command"].tolist() == ["pause", "continue", "repeat", "continue"]
    assert session.trials.query("kind == 'questions'")["start_s"].min() > commands["time_s"][1]


def test_recalibration_and_a_note_by_keyboard(study):
    def write(stage):
        if showing("type your note")(stage) and not stage.display._injected:
            for kind, value in (("text", "sneezed!"), ("key", "backspace"), ("key", "return")):
                stage.display.inject(Input(kind, value, time_s=stage.now()))

    session = read_session(sit(study, "P01", write, once(during("viewing1"), "note", "recalibrate"))[1])
    ad, note = session.trials.query("kind == 'video'").iloc[0], session.events("note").iloc[0]
    assert note["text"] == "sneezed" and ad["start_s"] < note["time_s"] < ad["end_s"]
    assert (session.events("calibration")["time_s"] > ad["end_s"]).tolist() == [False, True]


def test_withdrawal_leaves_no_trace_and_takes_nothing_else(study, adgaze):
    sit(study, "Zq1", once(during("viewing2"), *ABORT))
    sit(study, "Zq1", resume=True)
    for name in ("Zq10", "P02"):
        sit(study, name)
    adgaze("analyze", study.folder)
    shutil.copy(study.sessions_folder / "Zq1.h5", study.sessions_folder / "Copy of it.h5")
    others = ["results/draft.csv", "results/simulated/report.html", "sessions/corrections/P02.csv"]
    for name in (*others, "sessions/corrections/Zq1.csv", "sessions/Zq1.part3.h5.journal"):
        (study.folder / name).parent.mkdir(exist_ok=True)
        (study.folder / name).touch()
    assert "Did you mean 'Zq1" in adgaze("withdraw", study.folder, "--participant", "Zq11", status=2).stderr
    assert "draft.csv" in adgaze("withdraw", study.folder, "--participant", "zq1", input="").stdout
    left = [name for name in files(study) if name.startswith(("results", "sessions"))]
    people = [
        f"sessions/{place}" for name in ("P02", "Zq10") for place in (f"{name}.h5", f"ledger/{name}.json")
    ]
    assert left == sorted(others + people)
    assert not list(study.folder.rglob("Zq1"))
    assert enrol(study, "P03")[0].participant == "P03"


def test_the_desk_offers_to_resume_and_then_the_next_id(study, monkeypatch):
    import typer
    from typer.testing import CliRunner

    def run(command):
        commands.append(command[5:])
        sit(study, command[5].partition("=")[2], resume="--resume" in command)

    study, commands, app = load_study(study.folder, simulated=True), [], typer.Typer()
    sit(study, "S07", once(during("viewing1"), *ABORT))
    monkeypatch.setattr(assistant, "_run", run)
    app.command()(lambda: assistant.start(study.folder))
    # Enter alone does not resume. Then: a used ID, a bad one, the one offered, and no more.
    output = CliRunner().invoke(app, input="\ny\ny\ns07\nno name\n\nn\n", catch_exceptions=False).output
    assert [command[::2] for command in commands] == [
        ["--participant=S07", "--resume"],
        ["--participant=S08"],
    ]
    assert all(text in output for text in ("REHEARSAL", "S07 has already taken part", "cannot be"))
    assert json.loads(entry_path(study, "S08").read_text())["status"] == "complete"
