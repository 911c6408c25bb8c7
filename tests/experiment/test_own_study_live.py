"""A lab's own study through `adgaze run`, with the system's keys and clicks, and then its analysis."""

import shutil
import subprocess
import time

import pytest
from PIL import Image
from sittings import SCREEN, live_run, xdotool

from adgaze.analysis import analyze
from adgaze.configs.question_checks import BUILT_IN_MEASURES
from adgaze.configs.study import load_study
from adgaze.core.presses import DOUBLE_PRESS_S
from adgaze.core.screen import Rect

STUDY = """
title = "Poster test"

[conditions]
version = ["A", "B"]

[results]
segments = ["buyer"]
variables = "panel.csv"
primary = ["intent"]

[exclusions]
max_dropped_frames = 1  # a busy machine drops them

[[blocks]]
kind = "questions"
name = "about"
questions = [
  { name = "age", type = "number", text = "How old are you?", min = 18, max = 99 },
  { name = "buyer", type = "choice", text = "Do you buy coffee?", options = [
    "Weekly", "Seldom", "Never"], end_if = ["Never"], quota = { Seldom = 20 } },
]

[[blocks]]
kind = "stills"
name = "posters"
pictures = "stimuli/posters"
duration_s = 0.5
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [{ name = "intent", type = "scale", text = "Would you buy it?", options = [
  "No", "Hardly", "Perhaps", "Likely", "Yes"] }]

[[blocks]]
kind = "video"
name = "spots"
ads = "stimuli/spots"
viewings = 1
only = { version = "B" }

[[blocks]]
kind = "questions"
name = "memory"
questions = [{ name = "recall", type = "text", text = "Which brands did you see?", codes = { Velox = [
  "velocks"], Orbita = [] } }]

[[blocks]]
kind = "questions"
name = "more"
questions = [
  { name = "sure", type = "slider", text = "How sure?" },
  { name = "where", type = "several", text = "Where?", options = ["Home", "Work", "Out"] },
  { name = "words", type = "text", text = "Anything else?" },
]
"""
# Keys by their place on the keyboard, as X numbers them. In German: ´ e, ü, AltGr+q, and ^ o.
GERMAN_KEYS, RUSSIAN_KEYS = [21, 26, 34, "108+24", 49, 32, 65], [46, 41]


class Person:
    """Reads the screen from the console, and acts on the window."""

    def __init__(self, run):
        self.run = run

    def sees(self, words):
        """The state, once these words are showing and no input can be taken for a double."""

        def is_showing(state):
            return any(words in item.get("text", "") for item in state["items"])

        self.run.until(is_showing)
        time.sleep(DOUBLE_PRESS_S)
        return self.run.until(is_showing)

    def clicks(self, words, times=1):
        items = self.sees(words)["items"]
        rect = [Rect(*item["rect"]) for item in items if item.get("text", "").endswith(words)][-1]
        xdotool("mousemove", *map(round, rect.centre), "click", "--repeat", times, "--delay", 60, 1)

    def presses(self, words, *keys):
        self.sees(words)
        xdotool("key", *keys)


@pytest.fixture
def layout(display):
    if not (shutil.which("xdotool") and shutil.which("setxkbmap")):
        pytest.skip("needs xdotool and setxkbmap")

    def choose(name):
        subprocess.run(["setxkbmap", name], check=True)

    yield choose
    choose("us")


@pytest.fixture
def folder(tmp_path, small_video_study):
    for place in ("posters", "spots"):
        (tmp_path / "stimuli" / place).mkdir(parents=True)
    for name, colour in {"velox_a": "red", "velox_b": "navy", "orbita": "teal"}.items():
        Image.new("RGB", (300, 400), colour).save(tmp_path / f"stimuli/posters/{name}.png")
    shutil.copy(small_video_study / "stimuli/ads/quillora.mp4", tmp_path / "stimuli/spots")
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    (tmp_path / "rig.toml").write_text(f'{SCREEN}[gaze]\nsource = "mouse"\n[ppg]\nsource = "none"\n', "utf-8")
    (tmp_path / "panel.csv").write_text("participant,city\nP1,Oslo\n", "utf-8")
    return tmp_path


def take_part(person, layout):
    person.clicks("I agree")
    person.presses("How old", "4", "Return")
    person.presses("from 18 to 99", "3", "Return")
    person.clicks("Never", times=2)
    person.presses("go back", "Prior")
    person.clicks("Seldom")
    person.presses("go back", "Return")
    person.run.until(lambda state: "posters" in state["trial"])
    person.clicks("Continue")
    for _ in range(2):
        trial = person.sees("Would you buy")["trial"]
        person.clicks("Likely") if "velox" in trial else xdotool("key", "2")
        person.run.until(lambda state, trial=trial: state["trial"] != trial)
    person.clicks("Continue")
    person.presses("like this", "5")
    person.presses("share", "Down", "Return")
    person.sees("Which brands")
    xdotool("type", "Velocks, Nimbo")
    xdotool("key", "Return")
    person.sees("How sure")
    xdotool("mousemove", 400, 393, "mousedown", 1, "mousemove", 600, 400, "mousemove", 851, 420, "mouseup", 1)
    person.presses("75", "Left", "Return")
    person.clicks("Work", times=2)
    person.presses("Where", "3", "Return")
    layout("de")
    person.presses("Anything else", "--delay", 1, *GERMAN_KEYS)
    person.sees("éü@ô ")
    layout("ru")
    person.presses("Anything else", *RUSSIAN_KEYS)
    person.sees("да")
    layout("us")
    person.clicks("x")
    person.clicks("Continue")
    person.presses("last part", "space")


def test_results_hold_exactly_what_was_typed_and_clicked(folder, layout):
    with live_run(folder, "P1", "--condition", "B") as run:
        take_part(Person(run), layout)
        run.end(0)
    tables = analyze(load_study(folder, simulated=True)).tables
    assert tables["people"].to_dict("records") == [
        {
            "participant": "P1",
            "version": "B",
            "age": 43,
            "buyer": "Seldom",
            "recall": "Velocks, Nimbo",
            "sure": 74,
            "where": "Work; Out",
            "words": "éü@ô даx",
            "city": "Oslo",
        }
    ]
    measures = tables["measures"].fillna({"value": -1})
    answers = measures[~measures["measure"].isin([*BUILT_IN_MEASURES, "recall.first"])]
    assert sorted(answers[["block", "measure", "stimulus", "label", "value"]].values.tolist()) == [
        ["about", "age", "", "", 43],
        ["about", "buyer", "", "Never", 0],
        ["about", "buyer", "", "Seldom", 1],
        ["about", "buyer", "", "Weekly", 0],
        ["memory", "recall", "", "Orbita", 0],
        ["memory", "recall", "", "Velox", 1],
        ["more", "sure", "", "", 74],
        ["more", "where", "", "Home", 0],
        ["more", "where", "", "Out", 1],
        ["more", "where", "", "Work", 1],
        ["more", "words", "", "éü@ô даx", -1],
        ["posters", "intent", "orbita", "Hardly", 2],
        ["posters", "intent", "velox_b", "Likely", 4],
        ["spots", "liking", "quillora", "Very much", 5],
        ["spots", "sharing", "quillora", "No", 0],
    ]
