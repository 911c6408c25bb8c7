"""A participant with the system's own mouse and keys, in the real window and browser.

Run as `participant_driver.py STUDY OUT`. The hands are generators that the stage's ticks drive.
"""

import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from context_driver import pause
from context_driver import xdotool as run_xdotool
from first_block import web_of
from PIL import ImageGrab

from adgaze.configs.questions import NumberQuestion
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.screen import Rect
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.blocks import web
from adgaze.experiment.screen.display import Text
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.screen.questions import Prompt, ask, ask_alone
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.widgets import tell
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.stimuli.web.content import WebPage

RIG = Rig(screen={"width_px": 1280, "height_px": 720})
WORDS = ["low", "middle", "high"]
ELEVEN = ["0 = never", *map(str, range(1, 10)), "10 = always"]
BIPOLAR = ["-3", "-2", "-1", "0", "+1", "+2", "+3"]
# Each question's options, and what the hands do. The answer after a slip is another, or it would not show.
QUESTIONS = {
    "clicked": (WORDS, "mousemove 640 504 click --repeat 2 --delay 400 1"),
    "doubled": (WORDS, "key 1 sleep 0.33 key 1"),
    "held": (WORDS, "keydown 3 sleep 1.4 keyup 3"),
    "seven": (ELEVEN, "key 7"),
    "ten": (ELEVEN, "key 1 0"),
    "one": (ELEVEN, "key 1"),
    "keypad": (ELEVEN, "key Num_Lock KP_Up"),
    "negative": (BIPOLAR, "key KP_Subtract KP_Down Num_Lock"),
    "minus": (BIPOLAR, "key minus 3"),
    "held again": (WORDS, "keydown 2 sleep 1.4 keyup 2"),
}
PICTURED = {
    "hebrew": Text("ש " * 14 + "ו", Rect(100, 100, 400, 300), 40),
    "german": Text("Kraftfahrzeughaftpflichtversicherung", Rect(700, 100, 300, 300), 40),
}


class Done(Exception):
    pass


def xdotool(words):
    return run_xdotool(*words.split())


def see(stage, text):
    while not any(getattr(item, "text", "") == text for item in stage.items):
        yield
    yield from pause(stage, 0.4)


def in_view(stage, region):
    shown = [one for one in stage.layers if one.region == region]
    return next((one.rect for one in shown if one.clip.contains(*one.rect.centre)), None)


def double_click(stage, region):
    """Once the button has come to rest."""
    rect = None
    while not rect or rect != in_view(stage, region):
        rect = in_view(stage, region)
        yield from pause(stage, 0.3)
    x, y = map(round, rect.centre)
    yield from xdotool(f"mousemove {x} {y} click --repeat 2 --delay 380 1")


def hands(stage):
    yield from see(stage, "first")
    yield from xdotool("mousemove 640 625 click --repeat 2 --delay 400 1")
    yield from see(stage, "second")
    stage.log("read")
    yield from xdotool("key space")
    for name, (_, action) in QUESTIONS.items():
        yield from see(stage, name)
        yield from xdotool(action)
    yield from see(stage, "typed")
    yield from xdotool("key 4 4 Return")
    yield from double_click(stage, "close")
    yield from xdotool("key End")
    yield from double_click(stage, "finish")
    yield from pause(stage, 1)
    while not stage.items:
        yield
    yield from pause(stage, 0.4)
    stage.log("meant")
    yield from xdotool("key 1")
    yield from see(stage, stage.study.config.web.texts.satisfied)
    raise Done


def give_up(stage, first_seen_s):
    """A lost or misplaced input leaves the hands waiting for a screen that never comes."""
    screen = (*(item.text for item in stage.items if isinstance(item, Text)), bool(stage.layers))
    patience_s = 15 if stage.items else 120
    assert stage.now() < first_seen_s.setdefault(screen, stage.now()) + patience_s, f"stuck at {screen}"


def main(folder, out):
    study = load_study(folder, simulated=True)
    prepare_blocks(study, RIG, True)
    with closing(Window(RIG, study.config.appearance)) as window, SessionWriter(out / "log.h5") as log:
        stage = Stage(study, RIG, window, None)
        stage.recording = log
        stage.show(list(PICTURED.values()), duration_s=0.7)
        ImageGrab.grab(xdisplay="").save(out / "texts.png")
        script = hands(stage)
        stage.watchers += [lambda: next(script, None), partial(give_up, stage, {})]
        tell(stage, "first")
        tell(stage, "second")
        stage.log("told")
        for name, (options, _) in QUESTIONS.items():
            ask(stage, Prompt(name, name, options), None)
        ask_alone(stage, NumberQuestion(name="typed", text="typed", min=1, max=120))
        page = WebPage("desktop-prestitial", "library", "nuvexa")
        with stage.resources, suppress(Done):
            web.read_page(stage, web_of(stage.study), page)
            web.survey.rate_page(stage, web_of(stage.study), page)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
