"""How long a still is really on the screen, by the X server's own pixels."""

import ctypes
import ctypes.util
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from still_studies import paint, stills, study_of

DRIVER = Path(__file__).parents[1] / "stills_driver.py"
FRAME_S = 1 / 60
# By what follows the still: its colour and its planned time. One is longer than the window's repainting.
PLAN = {"question": (0xFF0000, 0.2), "cross": (0x00FF00, 0.75), "end": (0x0000FF, 0.1)}
QUESTION = (
    'questions = [{ name = "liked", type = "scale", text = "Like it?", options = ["No", "So so", "Yes"] }]'
)


@contextmanager
def pixel_reader(x_px, y_px):
    """A grab of the whole screen would take most of a frame."""
    xlib, pointer, number = ctypes.CDLL(ctypes.util.find_library("X11")), ctypes.c_void_p, ctypes.c_ulong
    xlib.XOpenDisplay.restype = xlib.XGetImage.restype = pointer
    xlib.XDefaultRootWindow.restype = xlib.XGetPixel.restype = number
    connection = pointer(xlib.XOpenDisplay(None))
    root = number(xlib.XDefaultRootWindow(connection))

    def read():
        image = pointer(xlib.XGetImage(connection, root, x_px, y_px, 1, 1, number(0xFFFFFF), 2))
        colour = xlib.XGetPixel(image, 0, 0)
        xlib.XDestroyImage(image)
        return colour

    yield read
    xlib.XCloseDisplay(connection)


def errors_of_a_round(driver, read):
    """By what follows it, how much longer each still stayed than planned."""
    print(file=driver.stdin, flush=True)
    readings = []
    while not select.select([driver.stdout], [], [], 0.001)[0]:
        readings.append((read(), time.monotonic()))
    assert driver.stdout.readline() == "done\n"
    colours, times_s = np.array(readings).T
    errors_s = {}
    for follower, (colour, planned_s) in PLAN.items():
        showing = np.flatnonzero(colours == colour)
        errors_s[follower] = (
            times_s[showing[-1] + 1] - times_s[showing[0]] - planned_s if len(showing) else np.inf
        )
    return errors_s


def test_a_still_stays_within_a_frame_of_its_plan_whatever_follows(display, tmp_path, record_property):
    blocks = ""
    for follower, (colour, planned_s) in PLAN.items():
        paint(tmp_path / follower, [follower], colour=f"#{colour:06x}")
        lines = [f"duration_s = {planned_s}", "fixation_s = 0.2", "height_mm = 100", 'instructions = ""']
        if follower == "question":
            lines.append(QUESTION)
        blocks += stills(*lines, name=follower, pictures=follower)
    study_of(tmp_path, blocks)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    errors_s = {follower: [] for follower in PLAN}

    def missing():
        return [
            name for name, own in errors_s.items() if not np.all(np.abs(own[-3:]) < FRAME_S) or len(own) < 3
        ]

    with (
        subprocess.Popen([sys.executable, DRIVER, tmp_path], **pipes) as driver,
        pixel_reader(600, 330) as read,
    ):
        assert driver.stdout.readline() == "ready\n"
        # A busy machine stalls the window or this reader at random, so each needs three good ones in a row.
        for _ in range(30):
            if not (followers := missing()):
                break
            measured = errors_of_a_round(driver, read)
            for follower in followers:
                errors_s[follower].append(measured[follower])
    errors_ms = {follower: np.round(np.multiply(own, 1000), 1).tolist() for follower, own in errors_s.items()}
    record_property("errors_ms", errors_ms)
    assert not missing(), errors_ms
