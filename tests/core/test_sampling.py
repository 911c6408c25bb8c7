import numpy as np
import pytest

from adgaze.core.sampling import sample_durations_s, sample_step_s

TICKS = np.arange(3600)


def in_bursts(lasts):
    """A minute at 60 Hz, each sample stamped when the last one of its burst arrives."""
    arrival = lasts[np.searchsorted(lasts, TICKS)]
    return arrival / 60 + (TICKS - arrival) * 2e-4


STAMPS = {
    "even": TICKS / 60,
    "whole milliseconds": (TICKS / 60).round(3),
    "jitter": np.sort(TICKS / 60 + np.random.default_rng(1).uniform(0, 0.015, len(TICKS))),
    **{f"bursts of {size}": in_bursts(TICKS[size - 1 :: size]) for size in (2, 3, 4, 6)},
    "bursts of 1 to 3": in_bursts(np.cumsum(np.resize([1, 2, 1, 3], 2100)) - 1),
}


@pytest.mark.parametrize("time_s", STAMPS.values(), ids=STAMPS)
@pytest.mark.parametrize("lost", [0, 600, 2400])
def test_the_rate_and_the_time_tracked_do_not_depend_on_how_samples_were_stamped(time_s, lost):
    time_s = np.delete(time_s, np.s_[600 : 600 + lost])
    assert 1 / sample_step_s(time_s) == pytest.approx(60, rel=0.01)
    assert sample_durations_s(time_s).sum() == pytest.approx(len(time_s) / 60, rel=0.01)


def test_a_dropped_sample_is_not_credited_to_the_one_before():
    np.testing.assert_allclose(sample_durations_s(np.delete(TICKS, np.s_[::10]) / 60), 1 / 60)
