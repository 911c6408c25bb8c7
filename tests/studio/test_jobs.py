"""Long work in a process of its own."""

import time

import pytest
from studio_work import count_to, crash, refuse, wait_tidily

from adgaze.core.progress import Progress
from adgaze.studio.jobs import Jobs, _shown_progress


@pytest.fixture
def jobs():
    jobs = Jobs(require_free=lambda: None, reword=str.upper)
    yield jobs
    jobs.close()


def until(condition):
    while not condition():
        time.sleep(0.02)


def test_items_warnings_and_errors_reach_the_page(jobs):
    started = [
        jobs.start("count", "Counting", count_to, 3),
        jobs.start("refuse", "Refusing", refuse),
        jobs.start("crash", "Crashing", crash),
    ]
    until(lambda: all(job.state != "running" for job in started))
    counting, refusing, crashing = started
    assert (counting.state, counting.items, counting.total) == ("done", [0, 1, 2], 3)
    assert counting.warnings == ["COUNTED."]
    assert (refusing.state, refusing.error, refusing.arguments) == ("failed", "NO.", ("resume",))
    assert (crashing.state, crashing.error[:16]) == ("failed", "The work stopped")


def test_a_second_click_gets_the_same_job_and_cancelling_lets_it_tidy_up(jobs, tmp_path):
    job = jobs.start("wait", "Waiting", wait_tidily, tmp_path / "half")
    assert jobs.start("wait", "Waiting", wait_tidily, tmp_path / "other") is job
    until(lambda: job.step == "Waiting")
    assert (tmp_path / "half").exists()
    assert jobs.cancel("wait").state == "cancelled"
    assert list(tmp_path.iterdir()) == []


def test_the_count_of_the_whole_returns_when_a_step_within_it_ends():
    whole, inner = Progress("Simulating", 0, 60), Progress("Reading", 0, 4)
    unfinished = {}
    shown = [_shown_progress(unfinished, one) for one in (whole, inner, inner._replace(done=4))]
    assert shown == [whole, inner, whole]
