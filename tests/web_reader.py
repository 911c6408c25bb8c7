"""Reads web pages in the real window and browser with the system's own mouse and keys, capturing the screen.

Run as `web_reader.py OUT SCRIPT|STUDY|EXPERIENCE...`. Each script is a generator that ticks drive.
"""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from first_block import web_of
from PIL import ImageGrab

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.session_writer import screen_attrs
from adgaze.experiment.blocks import web
from adgaze.experiment.blocks.web.kiosk import Kiosk
from adgaze.experiment.screen.display import Shape
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.session.controls import Controls, TrialStopped
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.experiment.simulated.participant import still_looks
from adgaze.stimuli.web.content import WebPage

RIG = Rig.model_validate({"gaze": {"source": "simulated", "blinks_per_min": 0, "loss": 0}})


def xdotool(*words):
    subprocess.run(["xdotool", *(str(round(w) if isinstance(w, float) else w) for w in words)], check=True)


def grab():
    return ImageGrab.grab(xdisplay=os.environ["DISPLAY"])


def pause(stage, seconds):
    until_s = stage.now() + seconds
    while stage.now() < until_s:
        yield


def find(stage, region):
    return next((layer.rect for layer in stage.layers if layer.region == region), None)


def until(condition):
    while not condition():
        yield


def settle(stage, out=None):
    """Wait until neither the log nor the screen changes, then keep a capture if there is a place for it."""
    while True:
        layers, picture, time_s = stage.layers, grab(), stage.now()
        yield from pause(stage, 0.25)
        if layers and layers is stage.layers and picture == grab():
            break
    if out:
        picture.save(path := out / f"{stage.now()}.png", compress_level=1)
        stage.log("capture", time_s, file=str(path))


def scroll(stage, notches):
    """By the wheel or, on the phone, by dragging."""
    window, before = stage.layers[0].clip, stage.layers[0].rect.y
    x, y = window.centre
    if window.x:
        xdotool("mousemove", x, y + 50.0 * notches, "mousedown", 1, "mousemove", x, y, "sleep", "0.05")
        xdotool("mousemove", x, y - 50.0 * notches, "sleep", "0.2", "mouseup", 1)
    else:
        xdotool("mousemove", x, y, "click", "--repeat", notches, "--delay", 10, 5)
    yield from until(lambda: stage.layers[0].rect.y != before)


def press(stage, region):
    x, y = map(round, find(stage, region).centre)
    stage.log("pressed", x_px=x, y_px=y)
    xdotool("mousemove", x, y, "click", 1)


def finish(stage):
    window = stage.layers[0].clip
    while find(stage, "finish").centre[1] > window.y + window.height - 20:
        yield from scroll(stage, 6)
        yield from settle(stage)
    press(stage, "finish")


def markers(stage, out):
    yield from settle(stage, out)
    while not find(stage, "ad"):
        yield from scroll(stage, 2)
        yield from settle(stage, out)
    yield from scroll(stage, 2)
    yield from settle(stage, out)
    yield from finish(stage)


def popup(stage, out):
    """The eyes stay on the middle of the article's column, where the pop-up comes and goes."""
    stage.look(stage.now(), still_looks([0], [stage.layers[0].clip.centre]))
    yield from until(lambda: find(stage, "close"))
    yield from settle(stage, out)
    yield from pause(stage, 1)
    press(stage, "close")
    yield from until(lambda: not find(stage, "ad"))
    yield from pause(stage, 0.5)
    yield from finish(stage)


def shortcuts(stage, out):
    yield from settle(stage)
    pressed = "ctrl+plus ctrl+plus ctrl+r alt+Left ctrl+w ctrl+t ctrl+n ctrl+shift+w ctrl+F5 ctrl+shift+F5"
    xdotool(
        "key", *pressed.split(), "F2", "F5", "F6", "F7", "F7", "F8", "F8", "F11", "F12", "Escape", "Escape"
    )
    xdotool("keydown", "ctrl", "click", 4, "keyup", "ctrl")
    xdotool("keydown", "Escape")  # held down, it leaves full screen in an ordinary browser
    yield from pause(stage, 2.5)
    xdotool("keyup", "Escape", "key", "alt+F4")
    yield from pause(stage, 0.5)
    yield from scroll(stage, 4)
    yield from settle(stage, out)
    yield from finish(stage)


def sound(stage, out):
    yield from until(lambda: any(layer.media_time_s > 0.3 for layer in stage.layers))
    xdotool("key", "ctrl+shift+F8", "ctrl+shift+F8")


def closed(stage, out):
    yield from settle(stage)
    kiosk_of(stage).abandon()


def by_key(stage, out, close, finish):
    """Esc does nothing to the pop-up. The other keys press its button, and then the page's."""
    yield from until(lambda: find(stage, "close"))
    xdotool("key", "Escape", "Escape")
    yield from pause(stage, 0.8)
    assert find(stage, "close")
    xdotool("key", *close)
    yield from until(lambda: not find(stage, "ad"))
    # Nor does Enter press a button that is out of sight.
    yield from pause(stage, 0.6)
    xdotool("key", "Return")
    yield from pause(stage, 0.3)
    xdotool("key", finish[0])
    yield from settle(stage, out)
    yield from pause(stage, 0.8)
    xdotool("key", finish[1])


def tab_enter(stage, out):
    return by_key(stage, out, ["Tab", "Return"], ["Tab", "Return"])


def space(stage, out):
    return by_key(stage, out, ["space"], ["End", "space"])


def noting(stage, out):
    """The operator's keys go into the note, and neither scroll the page nor press its button."""
    yield from until(lambda: find(stage, "close"))
    yield from pause(stage, 0.8)
    xdotool("key", "ctrl+shift+F2")
    yield from until(lambda: "Note" in stage.display.notice)
    yield from pause(stage, 0.3)
    xdotool("type", "Sighs at 12 s\n")
    yield from until(lambda: not stage.display.notes.has_keyboard)
    assert find(stage, "close")
    xdotool("key", "ctrl+shift+F8", "ctrl+shift+F8")


def minimised(stage, out):
    yield from settle(stage)
    yield from pause(stage, 0.5)
    xdotool("getactivewindow", "windowminimize", "sleep", "0.3")
    yield from pause(stage, 1)
    yield from until(lambda: grab().getpixel((5, 500))[:3] == (255, 255, 255))
    yield from scroll(stage, 4)
    yield from settle(stage, out)
    yield from finish(stage)


def kiosk_of(stage):
    return next(one for one in stage.cache.values() if isinstance(one, Kiosk))


def resized(stage, out):
    """As if the window had left full screen."""
    yield from settle(stage)
    kiosk = kiosk_of(stage)
    normal = {"windowId": kiosk._window, "bounds": {"windowState": "normal"}}
    kiosk.submit(kiosk._devtools.send, "Browser.setWindowBounds", normal)


def read(stage, out, name, experience):
    page = WebPage(experience, "library", "nuvexa")
    script = globals()[name](stage, out)
    stage.watchers.append(lambda: stage.layers and next(script, None))
    stage.trial = name
    stage.log("trial_start", kind="page", stimulus=page.stimulus, **page.levels, position=1)
    try:
        web.read_page(stage, web_of(stage.study), page)
        outcome = "complete"
    except TrialStopped as stopped:
        outcome = stopped.args[0]
    stage.watchers.pop()
    stage.present([Shape(stage.screen.rect, "#00ff00")])
    give_up_s = stage.now() + 10
    while not (back := grab().getpixel((960, 540))[:3] == (0, 255, 0)) and stage.now() < give_up_s:
        stage.wait(stage.now() + 0.3)  # long enough for the window to repaint, as it does under a question
    stage.log("trial_end", outcome=outcome, back=back)


def main(out, *jobs):
    out, sittings = Path(out), {}
    for name, folder, experience in (job.split("|") for job in jobs):
        sittings.setdefault(folder, []).append((name, experience))
    studies = [load_study(folder) for folder in sittings]
    with closing(Window(RIG, studies[0].config.appearance)) as window:
        for number, (study, pages) in enumerate(zip(studies, sittings.values(), strict=True)):
            prepare_blocks(study, RIG, True)
            stage = Stage(study, RIG, window, None)
            controls = Controls(stage)
            controls.in_trial, controls.possible = True, {"pause"}
            stage.recording = VirtualRecording(out / f"{number}.h5", RIG, window.now, 1)
            stage.recording.set_attrs(screen_attrs(stage.screen))
            with stage.resources:
                for name, experience in pages:
                    read(stage, out, name, experience)
                    stage.log("pending", commands=sorted(controls.pending))
                    controls.pending.clear()
            stage.recording.close("complete")


if __name__ == "__main__":
    main(*sys.argv[1:])
