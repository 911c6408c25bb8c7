"""Who may work on a study at the same time."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from adgaze.core import locking
from adgaze.core.locking import StudyInUse, enclosing_study_lock, study_lock


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locking, "_PATIENCE_S", 0.02)
    monkeypatch.setattr(locking, "_MOMENT_S", 0.01)


def take_elsewhere(folder, purpose):
    def take():
        with study_lock(folder, purpose):
            pass

    with ThreadPoolExecutor(1) as thread:
        thread.submit(take).result()


@pytest.mark.parametrize("other", ["analysis", "export", "quality", "edit", "simulation", "import"])
def test_a_session_and_other_work_do_not_hold_each_other_up(impatient, tmp_path, other):
    for first, second in ((other, "session"), ("session", other)):
        with study_lock(tmp_path, first):
            take_elsewhere(tmp_path, second)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "first, second, words",
    [
        ("session", "session", "A session"),
        ("session", "withdrawal", "A session"),
        ("analysis", "withdrawal", "An analysis"),
        ("export", "withdrawal", "An export"),
        ("withdrawal", "edit", "A withdrawal"),
        ("analysis", "analysis", "An analysis"),
        ("simulation", "simulation", "A simulation"),
        ("simulation", "rehearsal", "A simulation"),
    ],
)
def test_a_refusal_says_who_is_in_the_way(impatient, tmp_path, first, second, words):
    with study_lock(tmp_path, first):
        with pytest.raises(StudyInUse, match=f"{words} of .* is running .*process {os.getpid()}"):
            take_elsewhere(tmp_path, second)
        with study_lock(tmp_path, second):
            pass
    take_elsewhere(tmp_path, second)


def test_those_who_start_together_take_turns(tmp_path):
    inside, seen, start = [], [], threading.Barrier(4)

    def work(_):
        start.wait()
        for _ in range(5):
            with study_lock(tmp_path, "simulation"):
                inside.append(1)
                time.sleep(0.002)
                seen.append(len(inside))
                inside.pop()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert seen == [1] * 20


def test_the_lock_ends_with_its_process(impatient, tmp_path):
    script = (
        "import sys; from adgaze.core.locking import study_lock\n"
        "with study_lock(sys.argv[1], 'session'): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(StudyInUse):
            take_elsewhere(tmp_path, "session")
        holder.kill()
    take_elsewhere(tmp_path, "withdrawal")
    assert not list(tmp_path.iterdir())


def test_a_file_is_locked_by_the_study_around_it(impatient, tmp_path):
    with enclosing_study_lock(tmp_path / "P01.h5", "import"):
        take_elsewhere(tmp_path, "withdrawal")
    (tmp_path / "study.toml").touch()
    with enclosing_study_lock(tmp_path / "sessions" / "P01.h5", "import"), pytest.raises(StudyInUse):
        take_elsewhere(tmp_path, "withdrawal")
