"""File names decide nothing: copies, clashes and missing files, in analysis, resuming and withdrawal."""

import json
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import h5py
import pytest
from rooms import SCREENED_OUT, analysed, as_journal, contents, crash, make_room, sit, traces, who_is_who
from sittings import edit

from adgaze.analysis import analyze, load_study, write_results
from adgaze.analysis.study.roll import take_roll
from adgaze.analysis.study.sessions import find_participants
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.rooms.merge import merge
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.session.ledger import read_ledger
from adgaze.experiment.withdrawal import withdraw

CONFLICTS = {
    "Dropbox": "{} (Ann's conflicted copy 2026-03-01){}",
    "OneDrive": "{}-DESKTOP-4F2K{}",
    "Google Drive": "{} (1){}",
    "Syncthing": "{}.sync-conflict-20260301-101500-ABCDEFG{}",
    "Explorer": "{} - Copy{}",
}
CORRECTION = "action,time_s\nremove,{}\n"


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    """North's Zq1 finished in two parts, and south's stopped and has not come back."""
    folder = tmp_path_factory.mktemp("rooms")
    north, south = make_room(folder / "north"), make_room(folder / "south")
    sit(north, "Zq1", 1, stop_at=2)
    shutil.copy(north / "sessions/ledger/Zq1.json", folder / "stale.json")
    sit(north, "Zq1", 1, resume=True)
    sit(north, "Zq1-2", 2)
    sit(south, "Zq1", 3, stop_at=2)
    return folder


@pytest.fixture
def north(rooms, tmp_path):
    return shutil.copytree(rooms / "north", tmp_path / "north")


def conflicting(path, service):
    return path.with_name(CONFLICTS[service].format(path.stem, path.suffix))


def copy_together(source, target):
    """As Explorer does when told to keep both."""
    for name in contents(source / "sessions"):
        path = target / "sessions" / name
        shutil.copy(source / "sessions" / name, conflicting(path, "Google Drive") if path.exists() else path)


def test_two_rooms_files_copied_together_stay_two_people(rooms, north):
    copy_together(rooms / "south", north)
    results = analyze(north)
    found = who_is_who(results)
    assert sorted(found.values()) == [(1, 2), (2, 2), (3, 1)] and "Zq1" not in found and not results.problems
    assert "2 people have the ID Zq1" in " ".join(results.summary.findings)
    first, third = (next(name for name in found if found[name][0] == person) for person in (1, 3))
    for command in (lambda: withdraw(north, "Zq1"), lambda: sit(north, "Zq1", 3, resume=True)):
        with pytest.raises(UserError, match=f"(?s)2 people have the ID Zq1.*{third}"):
            command()
    with pytest.raises(UserError, match="names Zq1, but 2 people.*rename"):
        analyze(load_study(north).with_settings(exclusions={"participants": {"Zq1": "asleep"}}))
    sit(north, third, 3, resume=True)
    withdraw(north, first)
    assert analysed(north) == ({"Zq1": 3, "Zq1-2": 2}, [])


def test_a_part_is_not_spliced_onto_a_namesake_whose_file_replaced_the_first(rooms, north):
    shutil.copytree(rooms / "south/sessions", north / "sessions", dirs_exist_ok=True)
    results = analyze(north)
    assert sorted(who_is_who(results).values()) == [(2, 2), (3, 1)]
    assert "Part 1 of the session of Zq1-" in results.problems[0]


@pytest.mark.parametrize(
    "gone, problem, rated",
    [
        (["Zq1.h5", "Zq1.part2.h5"], "Zq1 is in the ledger, but their session file is missing", None),
        (["Zq1.h5"], "Part 1 of the session of Zq1 is missing, so Zq1 is in no result", None),
        (["Zq1.part2.h5"], "Part 2 of the session of Zq1 is missing, so Zq1 counts as unfinished", (1, 1)),
    ],
)
def test_a_missing_file_is_named_and_a_moved_one_is_still_withdrawn(north, gone, problem, rated):
    (north / "old").mkdir()
    for at, name in enumerate(gone):
        (north / "sessions" / name).rename(north / "old" / f"{at}.h5")
    results = analyze(north)
    assert who_is_who(results).get("Zq1") == rated
    assert len(results.problems) == 1 and problem in results.problems[0] and "backup" in results.problems[0]
    assert ("is in no result: Zq1." in " ".join(results.summary.findings)) == (rated is None)
    withdraw(north, "Zq1")
    assert sorted(path.name for path in north.rglob("*.h5")) == ["Zq1-2.h5"]


def test_resuming_goes_by_what_files_hold(rooms, tmp_path):
    south = shutil.copytree(rooms / "south", tmp_path / "south")
    (south / "sessions/Zq1.h5").rename(tmp_path / "away.h5")
    with pytest.raises(UserError, match="session file is missing. Put it back"):
        sit(south, "Zq1", 3, resume=True)
    (tmp_path / "away.h5").rename(south / "sessions/Zq1.part2.h5")
    (south / "sessions/ledger/Zq1.json").rename(south / "sessions/ledger/somebody.json")
    sit(south, "Zq1", 3, resume=True)
    assert analysed(south) == ({"Zq1": 3}, [])


def test_conflict_copies_change_nothing_and_are_withdrawn(rooms, north):
    sessions, (session_id,) = (
        north / "sessions",
        [one.session_id for one in read_ledger(load_study(north))][:1],
    )
    (sessions / "corrections").mkdir()
    for name in ("Zq1", "Zq1-2"):
        (sessions / f"corrections/{name}.csv").write_text(CORRECTION.format(1))
    for service in CONFLICTS:
        shutil.copy(sessions / "Zq1.part2.h5", conflicting(sessions / "Zq1.part2.h5", service))
        shutil.copy(rooms / "stale.json", conflicting(sessions / "ledger/Zq1.json", service))
        conflicting(sessions / "corrections/Zq1.csv", service).write_text(CORRECTION.format(2))
        as_journal(sessions / "Zq1.h5", conflicting(sessions / "Zq1.h5.journal", service), rows=3)
    # The service may as well give the plain name to the older state, or leave a copy empty.
    (sessions / "ledger/Zq1.json").rename(sessions / "ledger/Zq1 (2).json")
    shutil.copy(rooms / "stale.json", sessions / "ledger/Zq1.json")
    (sessions / "ledger/Zq1 (3).json").touch()
    as_journal(sessions / "Zq1.part2.h5", rows=3)
    untouched = shutil.copytree(north, north.with_name("untouched"))

    assert [one.status for one in read_ledger(load_study(north))] == ["complete", "complete"]
    with pytest.raises(UserError, match="Zq1 has finished"):
        sit(north, "Zq1", 1, resume=True)
    assert not list(sessions.glob("*.journal"))
    results = analyze(north)
    assert who_is_who(results) == {"Zq1": (1, 2), "Zq1-2": (2, 2)}
    assert sum("which counts once" in problem for problem in results.problems) == 11
    assert sum("differs from Zq1.csv" in problem for problem in results.problems) == 5
    report = write_results(results)
    shutil.copy(report.with_name("people.csv"), conflicting(report.with_name("people.csv"), "Dropbox"))
    for folder in (north, untouched):
        assert not withdraw(folder, "Zq1").kept
        left = sorted(name.as_posix() for name in traces(folder, "Zq1", session_id))
        assert left == ["sessions/Zq1-2.h5", "sessions/corrections/Zq1-2.csv", "sessions/ledger/Zq1-2.json"]


def test_of_a_damaged_file_and_its_whole_copy_the_whole_one_counts(north):
    path = north / "sessions/Zq1-2.h5"
    shutil.copy(path, conflicting(path, "Explorer"))
    with h5py.File(path) as file:
        offset = file["gaze/x_px"].id.get_chunk_info(0).byte_offset
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(64))
    assert analysed(north)[0] == {"Zq1": 1, "Zq1-2": 2}


def test_a_crash_with_a_conflicting_journal_is_resumed(tmp_path):
    folder = make_room(tmp_path / "study")
    crash(path := sit(folder, "P01", 1, stop_at=2)[1])
    journal = path.with_name("P01.h5.journal")
    journal.rename(conflicting(journal, "Dropbox"))
    sit(folder, "P01", 1, resume=True)
    assert analysed(folder) == ({"P01": 1}, [])


def test_the_screened_out_are_counted_and_imports_need_no_entry(north):
    assert sit(north, "P03", SCREENED_OUT)[0] == "screened_out"
    (north / "sessions/ledger/Zq1-2.json").unlink()
    results = analyze(north)
    assert set(who_is_who(results)) == {"Zq1", "Zq1-2"} and not results.problems
    assert "Screening or a quota ended 1 further session." in results.summary.findings


def test_a_later_format_of_the_ledger_is_refused(north):
    edit(north / "sessions/ledger/Zq1.json", ('"format_version": 2', '"format_version": 3, "new": 1'))
    for command in (lambda: analyze(north), lambda: sit(north, "P09", 9)):
        with pytest.raises(UserError, match="format version 3, from a later adgaze. Update"):
            command()


def test_withdrawing_during_an_analysis_never_brings_the_person_back(north):
    results = analyze(north)
    with ThreadPoolExecutor() as elsewhere:
        running = elsewhere.submit(lambda: write_results(analyze(north)))
        withdraw(north, "Zq1-2")
        assert isinstance(running.exception(), UserError | None)
    with pytest.raises(UserError, match="Analyse the study again"):
        write_results(results)
    assert not traces(north, "Zq1-2")


def test_files_that_come_back_after_a_withdrawal_count_for_nothing(rooms, north):
    withdraw(north, "Zq1-2")
    shutil.copytree(rooms / "north/sessions", north / "sessions", dirs_exist_ok=True)
    people, (problem,) = analysed(north)
    assert people == {"Zq1": 1} and "withdrawn" in problem and "Zq1" not in problem
    sit(north, "P03", 4)
    assert not traces(north, "Zq1-2")


def released_room(folder, later_s=0):
    """A study of format 1. Another room's has the same IDs, seeds and orders, and only other times."""
    with tarfile.open(Path(__file__).parents[1] / "data/released/video.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    study, shift = folder / "study", timedelta(seconds=later_s)
    for path in study.glob("simulated/*.h5"):
        with h5py.File(path, "r+") as file:
            file.attrs["started"] = (datetime.fromisoformat(file.attrs["started"]) + shift).isoformat()
    for path in study.glob("simulated/ledger/*.json"):
        entry = json.loads(path.read_text())
        path.write_text(
            json.dumps(entry | {"started": (datetime.fromisoformat(entry["started"]) + shift).isoformat()})
        )
    if later_s:
        for name in ("P05.h5.journal", "ledger/P05.json"):
            (study / "simulated" / name).unlink()
    return load_study(study, simulated=True)


def starts(paths):
    return [read_session(path, []).attrs["started"][11:19] for path in paths]


def test_format_1_sessions_of_two_rooms_are_told_apart(tmp_path):
    north, south = released_room(tmp_path / "north"), released_room(tmp_path / "south", later_s=3600)
    mixed = load_study(shutil.copytree(north.folder, tmp_path / "mixed"), simulated=True)
    for name in ("P03.h5", "P03.part2.h5", "ledger/P03.json"):
        shutil.copy(south.sessions_folder / name, conflicting(mixed.sessions_folder / name, "Explorer"))
    both = [starts(paths) for name, paths in find_participants(mixed)[0].items() if name.startswith("P03-")]
    assert sorted(both) == [["11:34:29", "11:34:31"], ["12:34:29", "12:34:31"]]

    # South's part 2 alone, beside north's aborted P03 who never came back.
    for path in [*mixed.sessions_folder.rglob("* - Copy.*"), mixed.sessions_folder / "P03.part2.h5"]:
        path.unlink()
    assert "Part 2 of the session of P03 is missing" in " ".join(find_participants(mixed)[1])
    edit(mixed.sessions_folder / "ledger/P03.json", ("11:34:31", "11:34:29"), ('"complete"', '"aborted"'))
    shutil.copy(south.sessions_folder / "P03.part2.h5", mixed.sessions_folder)
    people, problems = find_participants(mixed)
    assert all(len(paths) == 1 for paths in people.values()) and "Part 1 of" in " ".join(problems)

    stale = (north.sessions_folder / "ledger/P03.json").read_bytes()
    assert sorted(merge(north.folder, south.folder).added) == [f"south-P0{n}" for n in range(1, 5)]
    rename(north.folder, "P03", "P30", simulated=True)
    (north.sessions_folder / "ledger/P03 (1).json").write_bytes(stale)
    people, problems = find_participants(north)
    assert (len(people), problems) == (9, [])
    assert (starts(people["P30"]), starts(people["south-P03"])) == tuple(sorted(both))
    withdraw(north.folder, "south-P03")
    assert not merge(north.folder, south.folder).added
    assert merge(south.folder, north.folder).withdrawn == ["P03"]
    assert len(take_roll(north).records) == len(take_roll(south).records) == 8
