"""Files that Excel, a sync client or a virus scanner has open."""

import errno
import shutil
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from adgaze.analysis import read_session
from adgaze.analysis.export.publishing import publish
from adgaze.configs.ledger import Entry
from adgaze.configs.study import load_study
from adgaze.core import files, staging
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.session.ledger import entry_path, read_ledger, save_entry
from adgaze.experiment.session.resume import settle_ledger
from adgaze.experiment.withdrawal import withdraw


@pytest.fixture
def hold(monkeypatch):
    """Keeps a file open. On systems where that stops nobody, Windows' refusals are imitated."""
    held = set()

    def refusing(method):
        def call(*paths, **options):
            if held.intersection(paths):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]), None, str(paths[-1]))
            return method(*paths, **options)

        return call

    if sys.platform != "win32":
        for name in ("replace", "rename", "unlink"):
            monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))

    @contextmanager
    def holding(path):
        with path.open("rb"):
            held.add(path)
            yield
            held.remove(path)

    return holding


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(files, "_PATIENCE_S", 0.1)


def for_a_moment(holding):
    holding.__enter__()
    threading.Timer(0.3, holding.__exit__, (None, None, None)).start()


def test_a_file_is_replaced_once_it_is_let_go(hold, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    for_a_moment(hold(path))
    files.replace_text(path, "new")
    assert path.read_text() == "new" and list(tmp_path.iterdir()) == [path]


def test_a_file_that_stays_open_is_named_and_kept(hold, impatient, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with hold(path), pytest.raises(PermissionError) as refusal:
        files.replace_text(path, "new")
    assert refusal.value.filename == str(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_session_file_waits_for_the_scanner(hold, tmp_path):
    with SessionWriter(tmp_path / "P01.h5") as writer:
        writer.append("ppg", {"time_s": [0.0, 0.1], "value": [3.0, 4.0]})
        writer.finish()
        for_a_moment(hold(writer.temporary))
    assert list(read_session(tmp_path / "P01.h5")["ppg"]["value"]) == [3, 4]


@pytest.fixture
def study(small_video_study, tmp_path):
    return load_study(shutil.copytree(small_video_study, tmp_path / "study"))


@pytest.fixture
def finished_while_held(hold, impatient, study):
    started = Entry("P01", seed=1)
    finished = replace(started, status="complete", memory={"seen": ["quillora"]})
    save_entry(study, started)
    with hold(entry_path(study, "P01")):
        save_entry(study, finished)
        assert read_ledger(study) == settle_ledger(study).ledger == [finished]
    return finished


def test_a_ledger_entry_is_kept_until_its_file_is_free(study, finished_while_held):
    assert settle_ledger(study).ledger == read_ledger(study) == [finished_while_held]
    assert [path.name for path in (study.sessions_folder / "ledger").iterdir()] == ["P01.json"]


def test_a_waiting_ledger_entry_is_withdrawn_too(study, finished_while_held):
    withdraw(study.folder, "P01")
    assert read_ledger(study) == []


@pytest.mark.parametrize("opened", ["before", "during the swap"])
def test_one_open_table_leaves_all_earlier_results(hold, impatient, tmp_path, monkeypatch, opened):
    out, names = tmp_path / "results", ["report.html", "answers.csv", "hrv.csv", "figures/a.png"]
    publish(tmp_path, out, dict.fromkeys(names, b"earlier"), {})

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    if opened == "during the swap":
        monkeypatch.setattr(staging, "require_replaceable", lambda _: None)
    with hold(out / "hrv.csv"), pytest.raises(PermissionError) as refusal:
        publish(tmp_path, out, dict.fromkeys(names, b"later"), {})
    assert refusal.value.filename == str(out / "hrv.csv") and contents() == before
