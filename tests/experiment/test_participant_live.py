"""Slips with a real mouse and keyboard, and text as the real window draws it. One sitting serves all."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from sittings import edit
from web_studies import web_study

from adgaze.core.session import read_session

APPEARANCE = '[appearance]\nfont = "DejaVu Sans"\nwriting = "RTL"\nbackground = "#000000"\n'


@pytest.fixture(scope="module")
def out(tmp_path_factory, display):
    if not shutil.which("xdotool"):
        pytest.skip("needs xdotool")
    study = web_study(tmp_path_factory, ["library"], experiences=["desktop-prestitial"], design="single")
    edit(study.folder / "study.toml", ("[web]", f"{APPEARANCE}[web]"))
    # With nine options, one of them lies where the page's Finish button was.
    options = "".join(f'"{word}", ' for word in "abcdefgh")
    article = study.folder / "stimuli/articles/library.toml"
    text = article.read_text("utf-8")
    start, end = text.index("options = ["), text.index("answer = ")
    article.write_text(f'{text[:start]}options = [{options}"i"]\nanswer = "a"\n#{text[end:]}', "utf-8")
    folder = tmp_path_factory.mktemp("participant")
    driver = Path(__file__).parents[1] / "participant_driver.py"
    subprocess.run([sys.executable, driver, study.folder, folder], check=True, timeout=240)
    return folder


def test_slips_give_one_answer_and_number_keys_their_own(out):
    session = read_session(out / "log.h5")
    assert session.events("read")["time_s"].item() < session.events("told")["time_s"].item()
    answers = session["answers"].set_index("question")
    assert answers["label"].to_dict() == {
        "clicked": "middle",
        "doubled": "low",
        "held": "high",
        "seven": "7",
        "ten": "10 = always",
        "one": "1",
        "keypad": "8",
        "negative": "-2",
        "minus": "-3",
        "held again": "middle",
        "typed": "44",
        "comprehension": "a",
    }
    assert (answers["response_time_s"] > 0.35).all()


def test_a_double_click_in_the_browser_is_one_click(out):
    session = read_session(out / "log.h5")
    assert list(session.events("click")["region"]) == ["close", "finish"]
    assert session["answers"]["time_s"].iloc[-1] > session.events("meant")["time_s"].item()


def ink_lines(out, left, right):
    """The ink of each line of text between two columns, from the top."""
    ink = np.asarray(Image.open(out / "texts.png").convert("L"))[:, left:right] > 128
    rows, _ = ndimage.label(ndimage.binary_closing(ink.any(axis=1), np.ones(5)))
    return [ink[where] for where in ndimage.find_objects(rows)]


def letters(line):
    """The height and the width of each separate mark, from the left."""
    columns, _ = ndimage.label(line.any(axis=0))
    marks = [line[:, where[0]] for where in ndimage.find_objects(columns)]
    return [(mark.any(axis=1).sum(), mark.shape[1]) for mark in marks]


def test_the_last_hebrew_word_is_at_the_left_end_of_the_last_line(out):
    first, last = map(letters, ink_lines(out, 0, 640))
    narrow = [width < 10 for _, width in first + last]
    assert narrow == [False] * len(first) + [True] + [False] * (len(last) - 1)


def test_a_long_word_is_hyphenated_in_letters_of_nearly_full_size(out):
    *upper, last = map(letters, ink_lines(out, 700, 1000))
    assert upper and all(line[-1][0] <= 4 for line in upper) and last[-1][0] > 15
    assert not ink_lines(out, 640, 700) and not ink_lines(out, 1000, 1280)
