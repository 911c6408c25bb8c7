"""Jobs are shared out between this process and its workers."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from adgaze.core.errors import UserError
from adgaze.core.parallel import in_parallel


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    if os.cpu_count() < 2:
        pytest.skip("needs two cores")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")


def test_results_keep_their_order_and_a_worker_shares_the_work(tmp_path):
    main = os.getpid()

    def job(number):
        if os.getpid() == main:
            while not (tmp_path / "worked").exists():
                time.sleep(0.01)
        (tmp_path / "worked").touch()
        return number, os.getpid()

    job.__module__ = "os"  # the worker loads it, and cannot find the tests
    numbers, processes = zip(*in_parallel(job, [(n,) for n in range(50)], "", people=50), strict=True)
    assert list(numbers) == list(range(50))
    assert len(set(processes)) == 2


def test_a_worker_that_grows_is_replaced_without_a_word(tmp_path):
    main = os.getpid()

    def job(number):
        if os.getpid() == main:
            while len(list(tmp_path.iterdir())) < 2:
                time.sleep(0.01)
        else:
            (tmp_path / str(os.getpid())).touch()
            os.ballast = b"x" * 350_000_000
            time.sleep(0.6)
        return number

    job.__module__ = "os"
    assert in_parallel(job, [(number,) for number in range(8)], "", people=50) == list(range(8))


def test_few_people_need_no_worker():
    assert in_parallel(os.getpid, [()] * 5, "", people=5) == [os.getpid()] * 5


@pytest.mark.parametrize("fails_here", [True, False])
def test_an_error_reaches_the_caller_and_leaves_no_worker_running(tmp_path, fails_here):
    main, note = os.getpid(), tmp_path / "worker"

    def job():
        is_here = os.getpid() == main
        if not is_here:
            (tmp_path / "new").write_text(str(os.getpid()))
            (tmp_path / "new").replace(note)
        while not note.exists() or (fails_here and not is_here):
            time.sleep(0.01)
        if is_here == fails_here:
            raise UserError("planted")

    job.__module__ = "os"  # the worker loads it, and cannot find the tests
    with pytest.raises(UserError, match="planted"):
        in_parallel(job, [()] * 2, "", people=50)
    assert not psutil.pid_exists(int(note.read_text()))


def test_workers_end_with_a_killed_command():
    script = (
        "import os, time; from adgaze.core.parallel import in_parallel\n"
        "def job(main):\n"
        "    if os.getpid() != main: print(os.getpid(), flush=True)\n"
        "    time.sleep(300)\n"
        "in_parallel(job, [(os.getpid(),)] * 2, '', people=99)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as command:
        worker = psutil.Process(int(command.stdout.readline()))
        command.kill()
    deadline_s = time.monotonic() + 60
    while is_working(worker):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
