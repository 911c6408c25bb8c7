"""The participant's window on Windows' own pyglet, with the system's keys, pointer, timers and sound."""

import ctypes
from contextlib import closing, contextmanager

import numpy as np
import pytest
import sounddevice
import win32api
import win32con
import win32gui
from recording_helpers import eventually

from adgaze.acquisition.clock import now_s
from adgaze.configs.rig import Rig
from adgaze.configs.texts import Appearance
from adgaze.core.screen import Rect
from adgaze.experiment.screen.display import Text
from adgaze.experiment.screen.live.sound import Speaker
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.session.keys import KEYS


@contextmanager
def held_down(key):
    scan_code = win32api.MapVirtualKey(key, 0)
    win32api.keybd_event(key, scan_code)
    try:
        yield
    finally:
        win32api.keybd_event(key, scan_code, win32con.KEYEVENTF_KEYUP)


def press(key):
    with held_down(key):
        pass


def next_input(window, kind):
    def arrived():
        entry = window.poll(now_s() + 0.05)
        return entry and entry.kind == kind and entry

    return eventually(arrived)


def is_in_front(window):
    window.poll(now_s() + 0.05)
    return win32gui.GetWindowText(win32gui.GetForegroundWindow()) == "adgaze"


def test_keys_and_clicks_arrive_also_after_the_window_was_hidden(display, monkeypatch):
    periods_ms = []
    monkeypatch.setattr(ctypes.windll.winmm, "timeBeginPeriod", periods_ms.append)
    screen = {"width_px": win32api.GetSystemMetrics(0), "height_px": win32api.GetSystemMetrics(1)}
    question = [Text("Größe?", Rect(0, 0, 400, 100), 40)]
    with closing(Window(Rig(screen=screen), Appearance())) as window:
        assert periods_ms == [1]
        window.present(question)
        eventually(lambda: is_in_front(window))
        keys = {ord("7"): "7", win32con.VK_NUMPAD3: "3", win32con.VK_RETURN: "return", win32con.VK_F5: "f5"}
        for key, name in keys.items():
            press(key)
            assert next_input(window, "key").value == name

        with held_down(win32con.VK_CONTROL), held_down(win32con.VK_SHIFT):
            press(win32con.VK_F12)
            assert next_input(window, "key").value == KEYS["abort"]

        window.hide()
        window.present(question)
        eventually(lambda: is_in_front(window))
        press(ord("A"))
        assert next_input(window, "text").value == "a"
        win32api.SetCursorPos((300, 200))
        win32api.mouse_event(win32con.MOUSEEVENTF_LEFTDOWN, 0, 0)
        win32api.mouse_event(win32con.MOUSEEVENTF_LEFTUP, 0, 0)
        click = next_input(window, "press")
        assert (click.x_px, click.y_px) == pytest.approx((300, 200), abs=1)


def test_an_output_that_is_listed_several_times_plays_by_its_name():
    names = [device["name"] for device in sounddevice.query_devices() if device["max_output_channels"]]
    name = max(names, key=names.count)
    assert names.count(name) > 1
    with closing(Speaker(name)) as speaker:
        speaker.play(np.zeros((speaker.rate_hz, 2), np.float32), now_s())
        eventually(lambda: speaker._playing[1] > speaker.rate_hz / 2)
