"""Pupil cleaning and the light model, on planted signals and on real recordings."""

import numpy as np
import pandas as pd
import pytest

from adgaze.acquisition.simulated.pupil import Pupil
from adgaze.analysis.pupil.adjustment import INSEPARABLE, LIGHT_UNKNOWN, LightAdjustment, StimulusSpan
from adgaze.analysis.pupil.baseline import pupil_change
from adgaze.analysis.pupil.cleaning import clean_pupil
from adgaze.core.errors import UserError


def true_mm(time_s):
    """A slow wave, and a light reflex of 1.2 mm at 20 s."""
    since_s = np.clip(time_s - 20, 0, None)
    return 4 + 0.3 * np.sin(time_s / 2) - 1.2 * (1 - np.exp(-since_s / 0.3)) * np.exp(-since_s / 5)


@pytest.mark.parametrize("rate_hz, every, unit", [(30, 1, 1), (60, 1, 0.001), (120, 3, 1), (600, 1, 250)])
def test_cleaning_recovers_a_planted_pupil(rate_hz, every, unit):
    time_s = np.arange(0, 30, 1 / rate_hz)
    left, right = true_mm(time_s) + np.random.default_rng(0).normal([[0.25], [-0.25]], 0.01, (2, len(time_s)))
    for eye in (left, right):
        eye -= 1.5 * np.clip(1.5 - abs(time_s - 3) / 0.1, 0, 1)  # the lid, on both sides of a blink
        eye[abs(time_s - 3) < 0.1] = 0
        eye -= 0.8 * (abs(time_s - 6) < 0.08)  # a half blink
        eye[9 * rate_hz] += 1
        eye[abs(time_s - 26) < 1] = np.nan
        eye[np.arange(len(time_s)) % every > 0] = np.nan
    left[abs(time_s - 14) < 2] = np.nan
    error_mm = clean_pupil(time_s, left * unit, right * unit) / unit - true_mm(time_s)
    assert np.isnan(error_mm[abs(time_s - 26) < 1]).all()
    assert abs(error_mm[time_s < 19.9]).max() < 0.04
    assert abs(error_mm[time_s < 24.8]).max() < 0.09


def test_no_pupil_gives_blanks_and_bad_input_an_error():
    assert np.isnan(clean_pupil(np.arange(50) / 60, np.zeros(50), np.full(50, np.nan))).all()
    assert len(clean_pupil([], [])) == 0
    with pytest.raises(UserError, match="one pupil size for each time"):
        clean_pupil([0, 1], [3])
    with pytest.raises(UserError, match="must rise"):
        clean_pupil([1, 0], [3, 3])
    with pytest.raises(UserError, match="linear light"):
        LightAdjustment([0, 1], [3, 3], [0], [128], [])


def last_of(lights, dilations_mm=None, has_versions=()):
    """The course of the last of some stills of 5 s, each after a second of grey."""
    rng = np.random.default_rng(0)
    pupil, light_time_s, luminance, showings = Pupil(rng, -20), [-20], [0.05], []
    pupil.show(np.array([-20]), np.array([0.05]), 0)
    for at, light in enumerate(lights):
        onset_s = 2 + 6 * at
        showings.append(StimulusSpan(onset_s, onset_s + 5, [str(at)], has_versions=at in has_versions))
        light_time_s += [onset_s, onset_s + 5]
        luminance += [light, 0.05]
        pupil.show(np.array([onset_s]), np.nan_to_num([light]), (dilations_mm or {}).get(at, 0))
        pupil.show(np.array([onset_s + 5]), np.array([0.05]), 0)
    time_s = np.arange(0, light_time_s[-1], 0.05)
    pupil_mm = 4 + pupil.change_mm(time_s)
    return LightAdjustment(time_s, pupil_mm, light_time_s, luminance, showings).course(*showings[-1][:2])


def test_a_dilation_is_not_taken_for_darkness():
    lights = [0.6, 0.02, 0.3, 0.02]
    plain, stirred = last_of(lights), last_of(lights, {3: 0.3})
    kept_mm = (stirred.adjusted_mm - plain.adjusted_mm)[10:].mean()
    assert kept_mm == pytest.approx((stirred.change_mm - plain.change_mm)[10:].mean(), abs=0.01)
    assert kept_mm > 0.25 and plain.light_explained > 0.8


def test_one_versions_effect_does_not_reach_another_ad():
    lights = [0.6, 0.05, 0.02, 0.3, 0.5]
    plain, stirred = (last_of(lights, {0: mm}, has_versions=[0, 1]) for mm in (0, 0.5))
    assert stirred.adjusted_mm.mean() == pytest.approx(plain.adjusted_mm.mean(), abs=0.01)


def test_no_number_without_other_light_or_known_light():
    for lights, reason in [
        ([0.5], INSEPARABLE),
        ([0.06, 0.05, 0.9], INSEPARABLE),
        ([0.5, np.nan], LIGHT_UNKNOWN),
    ]:
        course = last_of(lights)
        assert course.reason == reason and np.isnan(course.adjusted_mm).all()
        assert np.isfinite(course.change_mm).all() and np.isnan(course.light_explained)


def test_hard_sums_widen_everyones_pupil(shared):
    effects_mm = []
    for path in sorted((shared / "data/physio/pupil_task").glob("*.csv.gz")):
        changes_mm = {"easy": [], "hard": []}
        for (_, condition), trial in pd.read_csv(path).groupby(["trial", "condition"]):
            size_mm = clean_pupil(trial["time_s"], trial["left_mm"], trial["right_mm"])
            change_mm = pd.Series(pupil_change(trial["time_s"], size_mm, 0), trial.index)
            changes_mm[condition].append(change_mm[trial["time_s"] >= 0.5].mean())
        effects_mm.append(np.nanmean(changes_mm["hard"]) - np.nanmean(changes_mm["easy"]))
    print("hard minus easy, mm:", np.round(effects_mm, 3))
    assert len(effects_mm) == 4 and min(effects_mm) > 0 and np.mean(effects_mm) > 0.05


def left_out_videos(table):
    """For each video: time, the pupil, its prediction from the other videos, and brightness 0.5 s earlier."""
    video = pd.factorize(table["video"])[0]
    time_s = table["time_s"].to_numpy() + 100 * video
    brightness = table["brightness_lit"].to_numpy() / 255
    luminance = np.where(brightness > 0.04045, ((brightness + 0.055) / 1.055) ** 2.4, brightness / 12.92)
    luminance[np.diff(video, append=-1) != 0] = 0  # black between the videos
    pupil_mm = clean_pupil(time_s, table["pupil_mm"])
    showings = [StimulusSpan(100 * at, 100 * at + 60, [str(at)]) for at in range(8)]
    for at, own in enumerate(showings):
        # With the video's own pupil hidden behind a constant, what remains is minus the prediction.
        hidden_mm, others = np.where(video == at, 4, pupil_mm), showings[:at] + showings[at + 1 :]
        course = LightAdjustment(time_s, hidden_mm, time_s, luminance, others).course(*own[:2])
        seen_mm = np.interp(course.time_s, time_s, pupil_mm)
        lagged = np.interp(course.time_s - 0.5, time_s, brightness)
        rows = np.c_[course.time_s - own.onset_s, seen_mm, -course.adjusted_mm, lagged]
        yield rows[np.isfinite(rows).all(axis=1)]


def explained_within(videos, from_s):
    """R² of the light model, and of a line on lagged brightness that is fitted to the other videos."""
    pieces = [rows[rows[:, 0] >= from_s, 1:] for rows in videos]
    pieces = [piece - piece.mean(axis=0) for piece in pieces]
    errors = np.zeros(2)
    for at, (seen_mm, predicted_mm, lagged) in enumerate(piece.T for piece in pieces):
        other_mm, _, other_lagged = np.concatenate(pieces[:at] + pieces[at + 1 :]).T
        slope = other_mm @ other_lagged / (other_lagged @ other_lagged)
        errors += ((seen_mm - predicted_mm) ** 2).sum(), ((seen_mm - slope * lagged) ** 2).sum()
    return 1 - errors / (np.concatenate(pieces)[:, 0] ** 2).sum()


def test_the_light_model_beats_lagged_brightness_on_videos_left_out(shared):
    paths = sorted((shared / "data/physio/pupil_video").glob("*.csv.gz"))
    people = [list(left_out_videos(pd.read_csv(path))) for path in paths]
    for from_s in (0, 5):
        model, lagged = np.array([explained_within(videos, from_s) for videos in people]).T
        print(f"R² from {from_s} s: {model.mean():.3f} to {lagged.mean():.3f}, {sum(model > lagged)} higher")
        assert len(model) == 16 and model.mean() > max(lagged.mean(), 0.1)
