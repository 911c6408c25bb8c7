"""The operator's commands on the virtual clock, and what the console is told."""

import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from designs import stills_study
from sittings import copy_study, during, showing, sit

from adgaze.acquisition.recording import Status
from adgaze.configs.study import load_study
from adgaze.core.session import read_session
from adgaze.experiment.console.state import heart_trace
from adgaze.experiment.screen.display import Input
from adgaze.experiment.screen.live.foreground import offer_foreground
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.session.alarms import alarms, stutter_warning
from adgaze.experiment.session.keys import KEYS


@pytest.fixture
def study(small_video_study, tmp_path):
    return load_study(copy_study(small_video_study, tmp_path / "study"), simulated=True)


def pressing(condition, *commands):
    """A watcher that presses the operator's keys once, while the simulated participant carries on."""
    waiting = list(commands)

    def watch(stage):
        while waiting and condition(stage):
            stage.hotkeys[KEYS[waiting.pop(0)]]()

    return watch


def going_on_after(seconds):
    def watch(stage):
        if showing("A short break")(stage) and not stage.display._injected:
            assert showing("Ctrl+Shift+F9: Go on")(stage)
            stage.display.inject(Input("key", KEYS["continue"], time_s=stage.now() + seconds))

    return watch


def session_of(study, *watchers, participant="P1"):
    status, path = sit(study, participant, *watchers)
    assert status == "complete"
    return read_session(path)


def recalibrating(stage):
    return stage.share_done and showing("A dot will appear")(stage)


def test_a_pause_asked_for_during_a_recalibration_follows_it(study):
    presses = pressing(during("viewing1"), "recalibrate"), pressing(recalibrating, "pause")
    session = session_of(study, *presses, going_on_after(30))
    [began_s], [ended_s] = (session.events(event)["time_s"] for event in ("paused", "pause_ended"))
    calibrated_s = session.events("calibration")["time_s"][1]
    assert calibrated_s < began_s and ended_s - began_s == pytest.approx(30, abs=0.5)
    assert not session.trials["start_s"].between(calibrated_s, ended_s).any()


@pytest.mark.parametrize("moment", ["last trial", "drift check", "closing validation"])
def test_no_pause_is_dropped(study, moment):
    study = study.with_settings(video={"baseline_s": 30})
    last = session_of(study, participant="first").trials["trial"].size
    seen = set()

    def in_last_trial(stage):
        seen.add(stage.trial)
        return len(seen - {""}) == last

    conditions = {
        "last trial": in_last_trial,
        "drift check": showing("Please look at the dot"),
        "closing validation": showing("Almost done"),
    }
    session = session_of(study, pressing(conditions[moment], "pause"), going_on_after(5))
    asked_s, went_on_s = session.events("operator")["time_s"]
    assert session.events("paused")["reason"].tolist() == ["operator"] and went_on_s > asked_s + 5
    assert not session.trials["start_s"].between(asked_s + 1e-6, went_on_s).any()


def test_a_pause_before_the_calibration_is_followed_by_no_drift_check(tmp_path):
    asked = 'questions = [{ name = "buyer", type = "choice", text = "Coffee?", options = ["Yes", "No"] }]'
    settings = f'[[blocks]]\nkind = "questions"\ninstructions = "First some questions."\n{asked}\n'
    settings += '[[blocks]]\nkind = "stills"\npictures = "pictures"\nduration_s = 0.5\n'
    study = stills_study(tmp_path, settings, ["tea"]).with_settings(calibration={"drift_checks": True})
    session = session_of(study, pressing(showing("First some questions."), "pause"), going_on_after(5))
    assert session.events("paused")["time_s"].item() < session.events("calibration")["time_s"].item()
    assert session.events("validation")["purpose"].tolist() == ["opening"]


def test_what_can_no_longer_be_done_is_not_accepted(study):
    late = pressing(showing("Almost done"), "recalibrate")
    later = pressing(showing(study.config.texts.debrief), "pause")
    assert session_of(study, late, later).events("operator").empty


def test_one_press_of_skip_in_each_of_two_trials_skips_neither(study):
    pressed_s = []

    def in_trial(name):
        def condition(stage):
            if found := stage.trial.startswith(name):
                pressed_s.append(stage.now())
            return found

        return condition

    presses = pressing(in_trial("baseline"), "skip"), pressing(in_trial("text/instructions"), "skip")
    session = session_of(study, *presses)
    assert pressed_s[1] - pressed_s[0] < 3
    assert set(session.trials["outcome"]) == {"complete"}


@pytest.mark.parametrize("rate_hz", [130, 512, 1000])
def test_every_r_peak_survives_the_thinning(rate_hz):
    time_s = np.arange(6 * rate_hz) / rate_hz
    peaks = np.round(np.arange(0.31, 6, 0.83) * rate_hz).astype(int)
    ecg = 0.1 * np.sin(7 * time_s)
    ecg[peaks] = 1
    samples = {"ecg": {"time_s": time_s, "value": ecg}, "ppg": {"time_s": time_s, "value": time_s}}
    recording = SimpleNamespace(recent=lambda signal, *_: samples[signal])
    stage = SimpleNamespace(rig=SimpleNamespace(devices=samples), recording=recording, now=lambda: 6)
    across, heights = np.transpose(heart_trace(stage))
    assert len(across) <= 480
    np.testing.assert_allclose(6 * across[heights == 1], time_s[peaks], atol=0.004)


@pytest.mark.parametrize(
    ("stream", "silent_s", "invalid_s", "text"),
    [
        ("gaze", 0.16, 0.4, ""),
        ("gaze", 0, 0.75, "The tracker cannot see the eyes"),
        ("gaze", 0.55, 0.55, "No signal from the eye tracker"),
        ("ppg", 0.55, 0.55, "No signal from the pulse sensor"),
        ("ecg", 0.55, 0.55, "No signal from the ECG sensor"),
        ("ecg", 0, 0.75, "The ECG has no values: check the electrodes"),
        ("stream_heat", 0, 1.2, ""),
    ],
)
def test_alarms_name_the_device_and_ignore_blinks_and_stalls(stream, silent_s, invalid_s, text):
    assert alarms(Status({stream: silent_s}, {stream: invalid_s})).get(stream, "") == text


def test_a_signal_that_was_added_needs_no_words_of_its_own_for_an_alarm(monkeypatch):
    monkeypatch.setattr("adgaze.experiment.session.alarms.SIGNALS", ("skin",))
    assert alarms(Status({"skin": 0}, {"skin": 2})) == {"skin": "No values from skin"}


def test_stutter_is_judged_by_the_limit_of_the_analysis():
    assert not stutter_warning([0.25, 0.01], 0.25) and not stutter_warning([0.46], 0.5)
    assert "1 of 2 viewings dropped up to 46%" in stutter_warning([0.46, 0.01], 0.25)


class ForegroundLock:
    """Microsoft's documented rule: only who had the last input may take the foreground, or pass it on."""

    def __init__(self):
        self.last_input = self.foreground = "browser"
        self.allowed = None

    def mouse_event(self, flags, x, y, *_):
        assert (flags, x, y) == (0, 0, 0), "the participant's pointer must not move or click"
        self.last_input = "adgaze"

    def activate(self):
        if self.last_input == "adgaze":
            self.foreground = "adgaze"

    def AllowSetForegroundWindow(self, process):
        if "adgaze" in (self.last_input, self.foreground):
            self.allowed = process


def test_the_foreground_is_taken_and_given_by_the_rules_of_windows(monkeypatch):
    windll, window = SimpleNamespace(), Window.__new__(Window)
    monkeypatch.setattr(ctypes, "windll", windll, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    windll.user32 = window._handle = ForegroundLock()
    window.hidden = False
    window.take_focus()
    assert windll.user32.foreground == "adgaze"
    windll.user32 = ForegroundLock()
    offer_foreground()
    assert windll.user32.allowed == -1


def test_a_broken_psychopy_is_not_blamed_on_the_screen(tmp_path):
    (tmp_path / "psychopy.py").write_text("raise ImportError('DLL load failed while importing _ufuncs')")
    script = "from adgaze.experiment.screen.live.window import *; Window(Rig(), Appearance())"
    broken = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=broken, capture_output=True, text=True)
    said = done.stderr.splitlines()[-1]
    assert "PsychoPy cannot be loaded: ImportError: DLL load failed" in said and "OpenGL" not in said
