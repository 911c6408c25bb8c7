"""Merging rooms, changing an ID, and the backup."""

import shutil
import time
from collections import Counter
from itertools import count

import pytest
from PIL import Image
from rooms import analysed, contents, crash, killed, make_room, sit, traces
from sittings import edit
from typer.testing import CliRunner

from adgaze.analysis import analyze, load_study, write_results
from adgaze.analysis.study.sessions import find_participants
from adgaze.cli import rooms as commands
from adgaze.core.errors import UserError
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.cohort import simulate
from adgaze.experiment.rooms import transfer
from adgaze.experiment.rooms.backup import back_up, back_up_session, backup_findings
from adgaze.experiment.rooms.merge import merge
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.ledger import next_id, read_ledger, read_roll, save_entry
from adgaze.experiment.withdrawal import withdraw


@pytest.fixture(scope="module")
def run_already(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    north, south = make_room(folder / "north"), make_room(folder / "south")
    sit(north, "Zq1", 1)
    sit(south, "Zq1", 2, stop_at=2)
    sit(south, "Zq2", 3)
    return folder


@pytest.fixture
def rooms(run_already, tmp_path):
    folder = shutil.copytree(run_already, tmp_path / "rooms")
    return folder / "north", folder / "south"


def correct(folder, participant, time_s):
    path = folder / f"sessions/corrections/{participant}.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"action,time_s\nremove,{time_s}\n")
    return path


def corrections(folder):
    return {
        path.stem: path.read_text().split(",")[-1].strip() for path in folder.glob("sessions/corrections/*")
    }


def command(*words):
    return CliRunner().invoke(commands.app, list(map(str, words)), catch_exceptions=False).output


def people(folder):
    found, problems = find_participants(load_study(folder))
    return {name: len(paths) for name, paths in found.items()}, problems


def test_a_merge_keeps_everyone_and_can_be_repeated(rooms):
    north, south = rooms
    correct(north, "Zq1", 1), correct(south, "Zq1", 2)
    (south / "shown").mkdir(exist_ok=True)
    (south / "shown/abc.png").write_bytes(b"picture")
    theirs, raw = contents(south), (north / "sessions/Zq1.h5").read_bytes()
    assert "that room's Zq1 is south-Zq1 here" in command("merge", north, south)
    assert contents(south) == theirs and (north / "shown/abc.png").exists()
    assert (north / "sessions/south-Zq1.h5").read_bytes() == (south / "sessions/Zq1.h5").read_bytes()
    assert (north / "sessions/Zq1.h5").read_bytes() == raw
    assert corrections(north) == {"Zq1": "1", "south-Zq1": "2"}
    ours = contents(north)
    assert command("merge", north, south) == "There was nothing new.\n" and contents(north) == ours

    sit(south, "Zq1", 2, resume=True)
    crash(sit(south, "Zq3", 4, stop_at=2)[1])
    correct(south, "Zq1", 3)
    done = merge(north, south)
    assert (done.added, done.updated, done.notes) == (["Zq3"], ["south-Zq1"], [])
    assert corrections(north)["south-Zq1"] == "3" and (south / "sessions/Zq3.h5.journal").exists()
    sit(south, "Zq3", 4, resume=True)
    correct(north, "south-Zq1", 4), correct(south, "Zq1", 5)
    assert "Both rooms corrected" in merge(north, south).notes[0]
    assert corrections(north) == {"Zq1": "1", "south-Zq1": "4", "south-Zq1 (conflicting copy)": "5"}
    assert analysed(north)[0] == {"Zq1": 1, "south-Zq1": 2, "Zq2": 3, "Zq3": 4}
    assert merge(south, north).added == ["north-Zq1"]
    assert next_id(load_study(north), read_roll(load_study(north))) == "Zq4"


def test_a_session_that_both_rooms_resumed_counts_as_the_one_that_finished(rooms):
    north, south = rooms
    merge(north, south)
    sit(south, "Zq1", 2, resume=True)
    time.sleep(1.1)  # parts of one session that begin in the same second are taken for copies
    for _ in range(2):
        sit(north, "south-Zq1", 2, stop_at=1, resume=True)
    merge(north, south)
    assert analysed(north) == ({"Zq1": 1, "south-Zq1": 2, "Zq2": 3}, [])


def test_a_withdrawal_holds_through_merges_either_way(rooms):
    north, south = rooms
    merge(north, south)
    session_id = read_ledger(load_study(south))[1].session_id
    assert "from the room 'south'" in withdraw(north, "Zq2").unreached[0]
    assert "Zq2 was withdrawn here" in merge(north, south).notes[0]
    assert not traces(north, "Zq2", session_id) and not any(contents(north / "withdrawn").values())
    write_results(analyze(south))
    assert merge(south, north).withdrawn == ["Zq2"] and not traces(south, "Zq2", session_id)
    sit(south, "Zq2", 5)
    assert merge(north, south).added == ["Zq2"]


def test_overruled_recall_codes_stay_with_their_person(rooms):
    def overrule(folder, *rows):
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_text("\n".join(["participant,answer,recalled", *rows, ""]))

    def overruled(folder, name="recall_codes.csv"):
        return sorted((folder / place).with_name(name).read_text("utf-8-sig").splitlines()[1:])

    (north, south), place = rooms, "sessions/corrections/recall/recall_codes.csv"
    overrule(north, "Zq1,figs,1")
    overrule(south, "zq1,plums,1", "Zq2,007,1")
    merge(north, south)
    overrule(south, "zq1,plums,0", "Zq2,007,1")
    assert merge(north, south).updated == ["south-Zq1"]
    rename(north, "Zq2", "Zq7")
    assert not merge(north, south).updated
    assert overruled(north) == ["Zq1,figs,1", "Zq7,007,1", "south-Zq1,plums,0"]
    shutil.copy(north / place, (north / place).with_name("recall_codes (1).csv"))
    assert "recall_codes (1).csv was not applied" in people(north)[1][0]
    withdraw(north, "south-Zq1")
    merge(north, south)
    assert overruled(north) == overruled(north, "recall_codes (1).csv") == ["Zq1,figs,1", "Zq7,007,1"]


def test_imports_are_merged_and_renamed_without_having_an_entry(rooms):
    for folder in rooms:
        with SessionWriter(folder / "sessions/x.h5") as writer:
            writer.set_attrs({"participant": "Ann B", "origin": "imported", "imported_sha256": folder.name})
    north, south = rooms
    merge(north, south)
    rename(north, "Ann B", "P07")
    assert not merge(north, south).added
    assert people(north) == (dict.fromkeys(["P07", "south-Ann B", "south-Zq1", "Zq1", "Zq2"], 1), [])
    assert sum(entry.holds_place for entry in read_ledger(load_study(north))) == 2


def test_a_different_study_is_refused(rooms, tmp_path):
    north, south = rooms
    before = contents(north)
    other = make_room(tmp_path / "other")
    for path in other.glob("posters/*"):
        Image.new("RGB", (96, 54), "red").save(path)
    sit(other, "P01", 7)
    with pytest.raises(UserError, match="different study.*no stimulus in common"):
        merge(north, other, accept_changes=True)
    edit(other / "study.toml", ('"about"', '"intro"'), ('name = "posters"', 'name = "cars"'))
    with pytest.raises(UserError, match="different study.*no block in common"):
        merge(north, other, accept_changes=True)
    with pytest.raises(UserError, match="into itself"):
        merge(north, north)
    edit(south / "study.toml", ("duration_s = 1", "duration_s = 2"))
    sit(south, "Zq3", 4, accept_changes=True)
    with pytest.raises(UserError, match="(?s)may be a different study.*posters.duration_s was changed"):
        merge(north, south)
    assert contents(north) == before
    assert len(merge(north, south, accept_changes=True).added) == 3


def test_rehearsals_of_a_draft_do_not_keep_people_out(rooms, tmp_path):
    north, south = rooms
    draft = make_room(tmp_path / "draft")
    edit(draft / "study.toml", ("duration_s = 1", "duration_s = 2"))
    simulate(draft, 1)
    shutil.copytree(draft / "simulated", south / "simulated")
    done = merge(north, south)
    assert done.added == ["south-Zq1", "Zq2"] and "earlier draft" in done.notes[0]


def test_the_other_rooms_exclusions_and_variables_are_not_lost(rooms):
    north, south = rooms
    edit(south / "study.toml", ("participants = {}", 'participants = { Zq1 = "asleep" }'))
    with pytest.raises(UserError, match='"south-Zq1" = "asleep"'):
        merge(north, south)
    edit(north / "study.toml", ("participants = {}", 'participants = { south-Zq1 = "asleep" }'))
    for folder, ages in ((north, (30, 40)), (south, (50, 60))):
        edit(folder / "study.toml", ("[conditions]", '[results]\nvariables = "panel.csv"\n[conditions]'))
        (folder / "panel.csv").write_text("participant,age\nZq1,{}\nZq2,{}\n".format(*ages))
    with pytest.raises(UserError, match="The variables of Zq2 here differ"):
        merge(north, south)
    edit(north / "panel.csv", ("40", "60"))
    assert "no row for south-Zq1" in merge(north, south).notes[0]


def test_a_merge_that_is_killed_at_any_step_is_finished_by_the_next(rooms):
    north, south = rooms
    correct(south, "Zq1", 2)
    start = shutil.copytree(north, north.with_name("start"))
    for step in count():
        with killed(north, step) as struck:
            merge(north, south)
        found, problems = people(north)
        assert found.keys() <= {"Zq1", "south-Zq1", "Zq2"} and all("missing" in one for one in problems)
        merge(north, south)
        assert people(north) == ({"south-Zq1": 1, "Zq1": 1, "Zq2": 1}, [])
        assert corrections(north) == {"south-Zq1": "2"} and not list(north.glob("sessions/.*"))
        if not struck:
            break
        shutil.rmtree(north)
        shutil.copytree(start, north)
    assert step > 6


def test_named_rooms_share_out_ids_and_cells(tmp_path):
    names, ledgers = ["north", "south"], []
    for name in names:
        study = load_study(make_room(tmp_path / name, f'[rooms]\nnames = {names}\nthis = "{name}"'))
        for _ in range(3):
            entry = enrol(study, next_id(study, read_roll(study)))[0]
            entry.status = "complete"
            save_entry(study, entry)
        ledgers += read_ledger(study)
    assert [entry.participant for entry in ledgers] == ["P01", "P03", "P05", "P02", "P04", "P06"]
    assert Counter(entry.levels["version"] for entry in ledgers) == {"A": 3, "B": 3}
    edit(study.folder / "rig.toml", ('this = "south"', 'this = "west"'))
    with pytest.raises(UserError, match="which of them this one is"):
        enrol(study, "P08")


def test_an_id_is_changed_and_given_again(rooms):
    _, south = rooms
    correct(south, "Zq1", 2)
    raw = (south / "sessions/Zq1.h5").read_bytes()
    with pytest.raises(UserError, match="Someone else has the ID Zq2"):
        rename(south, "Zq1", "zq2")
    assert "Zq1 is now Zq9" in command("rename", south, "--participant", "Zq1", "--to", "Zq9")
    assert (south / "sessions/Zq1.h5").read_bytes() == raw and corrections(south) == {"Zq9": "2"}
    with pytest.raises(UserError, match="is now Zq9"):
        withdraw(south, "Zq1")
    with pytest.raises(UserError, match="excludes Zq1, which nobody is called now.*Zq9"):
        analyze(load_study(south).with_settings(exclusions={"participants": {"Zq1": "asleep"}}))
    sit(south, "Zq1", 4)
    sit(south, "Zq9", 2, resume=True)
    assert analysed(south) == ({"Zq1": 4, "Zq2": 3, "Zq9": 2}, [])
    withdraw(south, "Zq1")
    assert people(south) == ({"Zq2": 1, "Zq9": 2}, [])


def test_exclusions_and_variables_must_follow_a_change_of_id(rooms):
    _, south = rooms
    edit(south / "study.toml", ("participants = {}", 'participants = { Zq2 = "asleep" }'))
    edit(south / "study.toml", ("[conditions]", '[results]\nvariables = "panel.csv"\n[conditions]'))
    (south / "panel.csv").write_text("participant,age\nZq2,40\n")
    with pytest.raises(UserError, match="excludes Zq2. If that means this person, write Zq8"):
        rename(south, "Zq2", "Zq8")
    edit(south / "study.toml", ("Zq2", "Zq8"))
    with pytest.raises(UserError, match="a row for Zq2 and none for Zq8"):
        rename(south, "Zq2", "Zq8")
    edit(south / "panel.csv", ("Zq2", "Zq8"))
    assert len(rename(south, "Zq2", "Zq8")) == 2
    tables = analyze(south).tables
    assert set(tables["exclusions"].query("rule == 'participants'")["participant"]) == {"Zq8"}
    edit(south / "study.toml", ('Zq8 = "asleep"', ""))
    tables = analyze(south).tables
    assert float(tables["people"].set_index("participant").at["Zq8", "age"]) == 40


@pytest.fixture
def drive(rooms, tmp_path):
    """South's backup folder, which is not plugged in yet."""
    (rooms[1] / "rig.toml").write_text(f"[backup]\nfolder = '{tmp_path / 'drive'}'")
    return tmp_path / "drive"


def test_an_unplugged_backup_is_caught_up_and_restores_what_is_lost(rooms, drive):
    study = load_study(south := rooms[1])
    for (finding,) in (backup_findings(study), back_up_session(study)):
        assert finding.level == "warning" and "Plug in its drive" in finding.text
    assert not drive.exists()
    drive.mkdir()
    assert "lacks 2 sessions" in next(backup_findings(study)).text
    correct(south, "Zq2", 3)
    assert next(back_up_session(study)).level == next(backup_findings(study)).level == "ok"
    for old, new in (("Zq1", "x"), ("Zq2", "Zq1"), ("x", "Zq2")):
        rename(south, old, new)
    assert corrections(drive / "south") == {"Zq1": "3"}

    copy = drive / "south/sessions/Zq2.h5"
    copy.write_bytes(copy.read_bytes()[:5000])
    assert "Copied 1 session file." in command("backup", south)
    before = people(south), read_ledger(study)
    shutil.rmtree(south / "sessions")
    merge(south, drive / "south")
    assert people(south) == before[0] and corrections(south) == {"Zq1": "3"}
    assert [(one.session_id, one.room) for one in read_ledger(study)] == [
        (one.session_id, "") for one in before[1]
    ]


def test_a_copy_that_reads_back_differently_is_not_kept(rooms, drive, monkeypatch):
    drive.mkdir()
    back_up(rooms[1])
    sit(rooms[1], "Zq3", 4)
    monkeypatch.setattr(transfer.shutil, "copyfile", lambda _, target: target.write_bytes(b"garbled"))
    (finding,) = back_up_session(load_study(rooms[1]))
    assert "read back differently" in finding.text and not list(drive.rglob("*Zq3.h5"))


def test_a_withdrawal_reaches_the_backup_now_or_when_it_is_back(rooms, drive):
    south = rooms[1]
    drive.mkdir()
    correct(south, "Zq1", 2)
    back_up(south)
    assert not withdraw(south, "Zq1").unreached and not traces(drive, "Zq1")
    unplugged = drive.rename(drive.with_name("unplugged"))
    assert "The backup still holds them" in withdraw(south, "Zq2").unreached[0]
    unplugged.rename(drive)
    assert not merge(south, drive / "south").added
    back_up(south)
    assert not traces(drive, "Zq2") and not traces(south, "Zq2")
