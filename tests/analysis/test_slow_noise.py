from coded_gaze import CodedGaze, ours, with_slow_noise


def test_a_trackers_slow_noise_is_not_taken_for_saccades(shared):
    mean = CodedGaze(shared).score(with_slow_noise(ours()), "60hz").mean()
    assert abs(mean.count_bias) <= 0.08
    assert mean.f1 >= 0.78
