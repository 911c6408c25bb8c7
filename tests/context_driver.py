"""`adgaze run` with a participant who uses the system's own mouse and keys, and captures the screen.

A test calls `run_by_hand(folder, module)`. That module has a function for each block that the browser
shows, named after the block: a generator of the stage, which the stage's ticks drive. All else is answered.
"""

import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab
from scipy import ndimage

from adgaze.core.screen import Rect
from adgaze.core.session import read_session
from adgaze.experiment.screen.stage import Stage

RIG = """
[screen]
width_px = 1280
height_px = 720
width_mm = 527
height_mm = 296
distance_mm = 650
[gaze]
source = "mouse"
[ppg]
source = "none"
[console]
show = "never"
"""
_PATIENCE_S = 60


def xdotool(*words):
    words = [str(round(word) if isinstance(word, float) else word) for word in words]
    with subprocess.Popen(["xdotool", *words]) as hand:
        while hand.poll() is None:
            yield


def pause(stage, seconds):
    until_s = stage.now() + seconds
    while stage.now() < until_s:
        yield


def until(stage, condition):
    give_up_s = stage.now() + _PATIENCE_S
    while not condition():
        assert stage.now() < give_up_s, f"stuck in {stage.trial} at {stage.layers}"
        yield


def painted(layer):
    return layer.rect.intersect(layer.clip or layer.rect)


def find(stage, name="", region=""):
    """The layer of this region whose stimulus's id ends so."""
    own = (one for one in stage.layers if one.stimulus.endswith(name) and one.region == region)
    return next(own, None)


def click(stage, x_px, y_px, times=1):
    stage.log("pressed", x_px=round(x_px), y_px=round(y_px))
    yield from xdotool("mousemove", float(x_px), float(y_px), "click", "--repeat", times, 1)


def drag(start, right_px, down_px, release=True):
    """It rests before it lets go, so that nothing glides on."""
    x, y = map(float, start)
    steps = [word for share in (0.5, 1) for word in ("mousemove", x + share * right_px, y + share * down_px)]
    yield from xdotool("mousemove", x, y, "mousedown", 1, *steps, "sleep", "0.2", *["mouseup", 1] * release)


def capture(stage):
    """Once nothing has moved in the log or on the screen for a moment."""

    def state():
        return [(one.stimulus, one.rect) for one in stage.layers], ImageGrab.grab(xdisplay="")

    give_up_s, before = stage.now() + _PATIENCE_S, None
    while (now := state()) != before:
        assert stage.now() < give_up_s, f"{stage.trial} never came to rest"
        before, time_s = now, stage.now()
        yield from pause(stage, 0.3)
    now[1].save(path := stage.study.folder / f"capture-{time_s}.png", compress_level=1)
    stage.log("capture", time_s, file=str(path))


def _hands(stage, module):
    done, begun_s = set(), {}
    while True:
        assert stage.now() < begun_s.setdefault(stage.trial, stage.now()) + 3 * _PATIENCE_S, stage.trial
        block = stage.trial.split("/")[1] if stage.trial.startswith("block/") else ""
        if stage.layers and not stage.items and block not in done:
            done.add(block)
            yield from getattr(module, block)(stage)
        elif stage.listening:
            yield from pause(stage, 0.6)
            if stage.listening:
                yield from xdotool(
                    "key", "1" if "question" in stage.trial or not stage.recording else "space"
                )
        yield


def run_by_hand(folder, module):
    """Returns the session."""
    (folder / "rig.toml").write_text(RIG, "utf-8")
    done = subprocess.run(
        [sys.executable, __file__, folder, module.__file__], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    [path] = folder.glob("*/P1.h5")
    return read_session(path)


def captures(session):
    """Each one's trial, its picture, and the rows of the scene that the log has for it."""
    scenes = session["scenes"]
    for shot in session.events("capture").to_dict("records"):
        time_s = scenes["time_s"][scenes["time_s"] <= shot["time_s"]].max()
        yield shot["trial"], Image.open(shot["file"]).convert("RGB"), scenes[scenes["time_s"] == time_s]


def painted_by(row):
    rect = Rect(row.x_px, row.y_px, row.width_px, row.height_px)
    return rect.intersect(Rect(row.clip_x_px, row.clip_y_px, row.clip_width_px, row.clip_height_px))


def edge_error_px(picture, colour, rect):
    """How far the edges of what has this colour lie from the rectangle's. Thin strokes do not count."""
    near = (np.abs(np.asarray(picture, np.int16) - colour) < 24).all(axis=2)
    rows, columns = np.nonzero(ndimage.minimum_filter(near, 9, mode="constant"))
    seen = columns.min() - 4, rows.min() - 4, columns.max() + 5, rows.max() + 5
    return float(np.abs(np.subtract(seen, (rect.x, rect.y, rect.x + rect.width, rect.y + rect.height))).max())


if __name__ == "__main__":
    from adgaze.cli.main import main

    study_folder, script = sys.argv[1], Path(sys.argv[2])
    sys.path.insert(0, str(script.parent))
    make_stage = Stage.__init__

    def with_hands(stage, *arguments):
        make_stage(stage, *arguments)
        hands = _hands(stage, importlib.import_module(script.stem))
        stage.watchers.append(lambda: next(hands))

    Stage.__init__ = with_hands
    sys.argv[1:] = ["run", study_folder, "--participant", "P1"]
    main()
