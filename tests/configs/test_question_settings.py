"""Mistakes in a study's questions, and the ready-made sets."""

import pytest

from adgaze.analysis.measures.kinds import measure_kinds
from adgaze.configs.question_checks import BUILT_IN_MEASURES
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError

CHOICE = 'name = "buyer", type = "choice", text = "?", options = ["Weekly", "Never"]'
NUMBER, SLIDER, TEXT = (f'name = "q", text = "?", type = "{kind}"' for kind in ("number", "slider", "text"))
STILLS = '[[blocks]]\nkind = "stills"\npictures = "posters"\n'


def once(*questions, name="about"):
    listed = ", ".join(one if one.startswith('"') else f"{{ {one} }}" for one in questions)
    return f'[[blocks]]\nkind = "questions"\nname = "{name}"\nquestions = [{listed}]\n'


def load(folder, text):
    (folder / "study.toml").write_text(text, "utf-8")
    return load_study(folder, need_files=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (once(f'{CHOICE}, end_if = "never"'), "end_if names 'never', which is no option.*mean 'Never'"),
        (once(f"{CHOICE}, quota = {{ Seldom = 2 }}"), "quota names 'Seldom', which is no option of 'buyer'"),
        (once(f'{CHOICE}, exclusive = "None"'), "exclusive names 'None'"),
        (once(f'{CHOICE}, end_if = "Never", quota = {{ Never = 2 }}'), "quota would never be used"),
        (once(f'{CHOICE}, end_if = ["Never", "Weekly"]'), "nobody could take part"),
        (once(f'{CHOICE}, end_if = "Never", optional = true'), "cannot be optional"),
        (once(f'{CHOICE}, other = "never"'), "'never' is there twice"),
        (once(f"{NUMBER}, min = 5, max = 2"), r"min \(5\) is more than max \(2\)"),
        (once(f"{NUMBER}, min = 18, end_below = 18"), "end_below can end no session"),
        (once(f"{NUMBER}, end_below = 60, end_above = 20"), "leave no number"),
        (once(f"{NUMBER}, min = 0.5, decimals = 0"), "more decimal places"),
        (once(f"{SLIDER}, min = 100"), "must be less than max"),
        (once(f"{SLIDER}, step = 7"), "steps of 7 do not lead from 0 to 100"),
        (once(f"{SLIDER}, step = 0.001"), "limit of 10000 steps"),
        (once(CHOICE, f'{TEXT}, show_if = {{ byer = "Never" }}'), "no question of the study.*mean 'buyer'"),
        (once(CHOICE, f'{TEXT}, show_if = {{ buyer = "No" }}'), "show_if names 'No', which is no option"),
        (once(CHOICE, f"{TEXT}, show_if = {{ buyer = [] }}"), "nobody would be asked"),
        (once(f'{TEXT}, show_if = {{ buyer = "Never" }}', CHOICE), "not answered by then"),
        (once(NUMBER, f"{CHOICE}, show_if = {{ q = 3 }}"), "'q' is a number question"),
        (
            f"{STILLS}questions = [{{ {CHOICE} }}]\n" + once(f'{TEXT}, show_if = {{ buyer = "Never" }}'),
            "not answered by then",
        ),
        (f'{STILLS}questions = [{{ {CHOICE}, end_if = "Never" }}]', "follows each stimulus cannot end"),
        (STILLS + once(f"{NUMBER}, end_below = 18"), "must come before any stimuli"),
        (once(TEXT, NUMBER), "'q' is there twice"),
        (once(TEXT) + once(NUMBER, name="later"), "'later', question 'q': the block 'about' has a question"),
        ('[conditions]\nQ = ["A", "B"]\n' + once(TEXT), "name of a factor"),
        (once(TEXT.replace('"q"', '"participant"')), "participants' IDs"),
        (once(TEXT.replace('"q"', '"dwell_s"')), "a measure that adgaze makes"),
        ('[magazine]\npages = "p"\n' + once(CHOICE.replace("buyer", "age")), 'type = "number"'),
        (once('"demografics"'), "no ready-made set.*mean 'demographics'"),
        (once('"aided_recall"'), "needs the study's brands"),
        (once('set = "demographics", text = "Alter?"'), r"age = \{ text"),
        (once('"demographics"', f"{NUMBER}, mni = 1"), r"unknown key blocks\[1\].questions\[2\].mni"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


def test_sets_take_the_brands_and_other_words(tmp_path):
    text = once(
        'set = "demographics", age = { text = "Wie alt?", end_below = 18 }',
        'set = "unaided_recall", brands = { Velox = ["velocks"], Orbita = [] }',
        'set = "aided_recall", decoys = ["Nimbo"], none = "Keine", text = "Welche?"',
    )
    study = load(
        tmp_path, f'{text}{STILLS}questions = ["liking", {{ set = "purchase intent", name = "buy" }}]'
    )
    age, gender, unaided, aided = study.blocks[0].questions
    assert (age.text, age.end_below, gender.name) == ("Wie alt?", 18, "gender")
    assert unaided.codes == {"Velox": ["velocks"], "Orbita": []}
    assert (aided.text, aided.options) == ("Welche?", ["Velox", "Orbita", "Nimbo", "Keine"])
    assert [question.name for question in study.blocks[1].questions] == ["liking", "buy"]


def test_no_question_can_take_the_name_of_a_measure_that_every_block_has(small_video_study):
    (kinds,) = measure_kinds(load_study(small_video_study)).values()
    assert set(kinds) - {"liking", "sharing"} <= set(BUILT_IN_MEASURES)
