"""Results and exports appear whole or not at all, and never bring back someone who has withdrawn."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from exported import showing_video, steady_gaze, video_folder, write_session

from adgaze.analysis import analyze, export_bids, load_study, write_results
from adgaze.analysis.export import bids
from adgaze.analysis.export.publishing import publish
from adgaze.analysis.study import cache, measuring
from adgaze.analysis.study.sources import current_sources, require_sources
from adgaze.core import locking
from adgaze.core.errors import UserError
from adgaze.core.locking import StudyInUse, study_lock
from adgaze.core.results_record import listed_files
from adgaze.experiment.cohort import simulate
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.withdrawal import withdraw

OWN = {"notes.csv": b"mine", "figures/sketch.png": b"mine"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def version(word):
    table = pd.DataFrame({"who": [word]})
    return {
        "report.html": word.encode(),
        "a.csv": table,
        f"{word}.csv": table,
        "figures/b.png": word.encode(),
    }


@pytest.mark.parametrize("place", ["study/results", "elsewhere"])
def test_a_kill_at_any_step_never_mixes_results_and_the_next_command_makes_them_whole(
    tmp_path, monkeypatch, place
):
    root = tmp_path / "disk"
    (study := root / "study").mkdir(parents=True)
    publish(study, out := root / place, version("old"), {"of": "old"})
    for name, content in OWN.items():
        (out / name).write_bytes(content)
    old, moments = contents(out), []

    def after_a_copy(function):
        """A kill leaves the disk as it is at that moment."""

        def call(*arguments, **options):
            moments.append(shutil.copytree(root, tmp_path / str(len(moments)), ignore=lambda *_: ["lock"]))
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for owner, name in ((Path, "replace"), (Path, "unlink"), (os, "unlink"), (os, "rmdir")):
            patch.setattr(owner, name, after_a_copy(getattr(owner, name)))
        publish(study, out, version("new"), {"of": "new"})
    new, outcomes = contents(out), set()
    assert set(new) == {*OWN, *version("new"), "analysis.json"} and len(moments) > 25

    for moment in moments:
        shutil.rmtree(root)
        moment.rename(root)
        seen = {name: content for name, content in contents(out).items() if not name.startswith(".")}
        assert OWN.items() <= seen.items()
        assert seen.items() <= old.items() or seen.items() <= new.items()
        assert "report.html" not in seen or seen in (old, new)
        with study_lock(study, "simulation"):
            assert contents(out) in (old, new)
        assert not list(root.rglob(".*"))
        outcomes.add(contents(out) == new)
    assert outcomes == {False, True}


@pytest.mark.parametrize("record", [b"", b'{"files": ["a.c', b"[]", None])
def test_a_lost_record_costs_nothing(tmp_path, record):
    publish(tmp_path, out := tmp_path / "results", version("old"), {})
    (out / "analysis.json").unlink()
    if record is not None:
        (out / "analysis.json").write_bytes(record)
    publish(tmp_path, out, version("new"), {})
    assert set(contents(out)) == {*version("new"), "analysis.json"}


def test_what_is_not_known_to_be_ours_is_never_replaced(tmp_path):
    publish(tmp_path, out := tmp_path / "results", version("old"), {})
    (out / "new.csv").write_text("mine")
    with pytest.raises(UserError, match="new.csv was not written by an analysis"):
        publish(tmp_path, out, version("new"), {})
    for name in ("analysis.json", "report.html"):
        (out / name).write_text("")
    with pytest.raises(UserError, match="analysis.json is damaged.* Move or delete"):
        publish(tmp_path, out, version("new"), {})
    (out / "analysis.json").write_text('{"files": ["../study.toml", "/etc/x", "C:x", 3, "a.csv"]}')
    assert listed_files(out) == ["a.csv"] and (out / "new.csv").read_text() == "mine"


@pytest.fixture
def study(tmp_path):
    folder = video_folder(tmp_path / "study")
    for name in ("Anna", "Berit"):
        add_person(folder, name)
    return load_study(folder)


def add_person(folder, name):
    write_session(folder / f"sessions/{name}.h5", [showing_video(101)], gaze=steady_gaze(100, 104, 900, 500))


def test_a_withdrawal_before_or_during_the_writing_is_never_undone(study, monkeypatch):
    monkeypatch.setattr(locking, "_PATIENCE_S", 0.02)
    monkeypatch.setattr(locking, "_MOMENT_S", 0.01)
    measure = measuring.measure_person

    def with_a_withdrawal(person):
        with ThreadPoolExecutor(1) as thread, pytest.raises(StudyInUse, match="An analysis"):
            thread.submit(withdraw, study.folder, "Berit").result()
        return measure(person)

    with monkeypatch.context() as patch:
        patch.setattr(measuring, "measure_person", with_a_withdrawal)
        results = analyze(study)
    add_person(study.folder, "Carl")  # a session that ends meanwhile is no obstacle
    write_results(results)
    withdraw(study.folder, "Berit")
    for _ in ("gone", "the ID is someone else's"):
        with pytest.raises(UserError, match="withdrawn.* Analyse the study again"):
            write_results(results)
        assert not contents(study.results_folder)
        (study.sessions_folder / "Berit.h5").unlink(missing_ok=True)
        add_person(study.folder, "Berit")


def test_results_are_not_written_under_ids_that_have_since_been_swapped(tmp_path):
    simulate(folder := video_folder(tmp_path), 2)
    study = load_study(folder, simulated=True)
    sources = current_sources(study)
    require_sources(study, sources)
    for old, new in (("sim001", "x"), ("sim002", "sim001"), ("x", "sim002")):
        rename(folder, old, new, simulated=True)
    with pytest.raises(UserError, match="another ID"):
        require_sources(study, sources)


def test_damaged_caches_are_made_again(study):
    truth = analyze(study).tables["fixations"]
    assert cache.remembered(study, "slow", abs, -3) == 3
    for spoil in (lambda _: b"", lambda whole: whole[:-9], lambda whole: whole[:55] + bytes(9) + whole[64:]):
        files = contents(cache.cache_folder(study))
        assert len(files) >= 4  # two people, the slow result and the shots
        for name, whole in files.items():
            (cache.cache_folder(study) / name).write_bytes(spoil(whole))
        pd.testing.assert_frame_equal(analyze(study).tables["fixations"], truth)
        assert cache.remembered(study, "slow", abs, -3) == 3


def test_withdrawal_removes_what_a_killed_export_left_outside_the_study(study, tmp_path, monkeypatch):
    exports, left = tmp_path / "exports", tmp_path / "left"

    def killed(*_):
        for folder in (exports, study.folder):
            shutil.copytree(folder, left / folder.name, ignore=shutil.ignore_patterns("*lock"))
        raise KeyboardInterrupt

    monkeypatch.setattr(bids, "_describe_dataset", killed)
    with pytest.raises(KeyboardInterrupt):
        export_bids(study, exports / "bids")
    assert not list(exports.iterdir())
    shutil.copytree(left, tmp_path, dirs_exist_ok=True)
    assert list(exports.rglob("sub-Berit*"))
    withdraw(study.folder, "Berit")
    assert not list(exports.iterdir()) and not list(study.folder.glob(".*"))
