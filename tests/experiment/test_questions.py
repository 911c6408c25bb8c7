"""A lab's own questions in whole sessions on the virtual clock, answered by a script of presses and keys."""

import itertools
import json
import math

import pytest
from magazines import make_magazine
from PIL import Image
from sittings import sit

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.analysis import analyze
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.screen import Rect
from adgaze.core.session import read_session
from adgaze.experiment.screen.display import Input, Picture, Text
from adgaze.experiment.screen.forms.option_layout import lay_out_options
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.conduct import conduct
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.keys import KEYS
from adgaze.experiment.session.ledger import part_path, read_ledger
from adgaze.experiment.session.plan import plan_session
from adgaze.experiment.session.screening import quota_findings, screening_reason

ENTER, UP, DOWN = Input("key", "return"), Input("key", "pageup"), Input("key", "pagedown")
ABORT = [Input("key", KEYS["abort"])] * 2
BUYER = 'name = "buyer", type = "choice", text = "Coffee?", options = ["Weekly", "Seldom", "Never"]'
SCREENER = f'{{ {BUYER}, end_if = ["Never"], quota = {{ Seldom = 1 }} }}'
STILLS = '[[blocks]]\nkind = "stills"\npictures = "poster.png"\nduration_s = 1\ninstructions = ""\n'


def keys(*names):
    return [Input("key", name) for name in names]


def typed(text):
    """As a keyboard reports it: a key that says nothing of the layout, and then the text."""
    return [entry for sign in text for entry in (Input("key", "user_key(1)"), Input("text", sign))]


def soon(action):
    return 0.15, action


class Hands(VirtualDisplay):
    """Carries out one action a second: an input, a point to press, or the words on a button to press."""

    def __init__(self, actions):
        super().__init__()
        nested = [action if isinstance(action, list) else [action] for action in actions]
        self.actions, self.screens = list(itertools.chain(*nested)), []

    def present(self, items):
        self.screens.append(items)
        return super().present(items)

    def poll(self, until_s):
        if until_s == math.inf and not self._injected:
            assert self.actions, f"Nothing answers {self.texts()[-1]}"
            action = self.actions.pop(0)
            after_s, action = action if type(action) is tuple else (1, action)
            if isinstance(action, str):
                action = Input("press", "", *self._button(action).centre)
            self.inject(action._replace(time_s=self.now() + after_s))
        return super().poll(until_s)

    def _button(self, words):
        texts = [item for item in self.screens[-1] if isinstance(item, Text)]
        found = [item.rect for item in texts if item.text.split("   ")[-1] == words]
        assert found, f"No '{words}' in {self.texts()[-1]}"
        return found[-1]

    def texts(self):
        return [[item.text for item in items if isinstance(item, Text)] for items in self.screens]


def block(*questions, name="questions"):
    return f'[[blocks]]\nkind = "questions"\nname = "{name}"\nquestions = [{", ".join(questions)}]\n'


@pytest.fixture
def write(tmp_path):
    Image.new("RGB", (60, 80), "teal").save(tmp_path / "poster.png")

    def write(*tables):
        (tmp_path / "study.toml").write_text("".join(tables), "utf-8")
        return load_study(tmp_path, simulated=True)

    return write


class Sitting:
    def __init__(self, study, *actions, participant="P1", resume=False, finishes=True):
        entry, visit, hashes = enrol(study, participant, resume=resume)
        self.hands = Hands([[] if resume else ["I agree"], *actions, [ENTER] if finishes else []])
        rig, self.path = Rig().without_devices(), part_path(study, participant, visit.progress.part)
        stage = Stage(study, rig, self.hands, None)
        self.status = conduct(
            stage, entry, hashes, lambda: VirtualRecording(self.path, rig, self.hands.now, 1), visit
        )
        assert not self.hands.actions
        self.session = read_session(self.path)
        self.answers = self.session["answers"].fillna({"value": -1})

    def rows(self):
        return self.answers[["question", "value", "label", "text"]].values.tolist()

    def showed(self, words):
        return any(words in text for texts in self.hands.texts() for text in texts)


SIX = block(
    '{ name = "drink", type = "choice", text = "A?", options = ["Tea", "Coffee"], other = "Else" }',
    '{ name = "where", type = "several", text = "B?", options = ["Home", "Work", "Out"], other = "Else" }',
    '{ name = "good", type = "scale", text = "C?", options = ["No", "", "Yes"] }',
    '{ name = "sure", type = "slider", text = "D?", min = -1, max = 1, step = 0.1 }',
    '{ name = "pay", type = "number", text = "E?" }',
    '{ name = "why", type = "text", text = "F?" }',
)
SIX_ROWS = [
    ["drink", 3, "Else", "Mate"],
    ["where", 1, "Home", ""],
    ["where", 4, "Else", "zoo"],
    ["good", 2, "", ""],
    ["sure", 0.3, "0.3", ""],
    ["pay", -2.5, "-2.5", ""],
    ["why", -1, "a b", ""],
]


def test_every_type_is_answered_by_touch_alone(write):
    on_the_line = Input("press", "", 1920 * (0.17 + 0.66 * 0.65), 589)
    sitting = Sitting(
        write(SIX),
        ["Else", "↑", "M", "a", "t", "e", "Continue"],
        ["Continue", "Out", "Home", soon("Home"), "Out", "Else", "Continue", "z", "o", soon("o"), "Continue"],
        "2",
        ["Continue", on_the_line, "Continue"],
        ["-", "2", ".", "5", "5", "←", "Continue"],
        ["Space", "Continue", "a", "Space", "b", "Space", "Continue"],
    )
    assert sitting.rows() == SIX_ROWS


def test_every_type_is_answered_by_keyboard_alone(write):
    sitting = Sitting(
        write(SIX),
        [*keys("up", "return"), *typed("Mate"), ENTER],
        [*keys("down", "space", "2", "2", "4"), soon(Input("key", "4")), ENTER, *typed("zoo"), ENTER],
        keys("2"),
        keys("right", "up", "up", "left", "return"),
        [*typed("-2,5"), ENTER],
        [*typed("a bc"), *keys("backspace"), ENTER],
    )
    assert sitting.rows() == SIX_ROWS


def test_the_simulated_participant_answers_every_type(write):
    many = json.dumps([f"Land {number}" for number in range(150)])
    long = f'{{ name = "land", type = "several", text = "?", options = {many}, picture = "poster.png" }}'
    status, path = sit(write(SIX, block(long, name="more")), "P1")
    assert status == "complete"
    assert read_session(path)["answers"]["question"].nunique() == 7


def test_a_required_question_waits_and_an_optional_one_stores_a_blank(write):
    study = write(SIX.replace('text = "', 'optional = true, text = "'))
    sitting = Sitting(study, "No answer", ["Home", "Home", "Continue"], ENTER, ENTER, typed("7"), DOWN, ENTER)
    assert [row[1:] for row in sitting.rows()] == [[-1, "", ""]] * 6
    stuck = Sitting(write(SIX), ENTER, DOWN, UP, ABORT, participant="P2", finishes=False)
    assert stuck.answers.empty and not stuck.showed("B?")


def test_numbers_of_any_script_are_read_and_doubtful_ones_refused(write):
    read = {"٤٢": 42, "۳٫۵": 3.5, "१२": 12, "－７．２５": -7.25, "−0": 0, ",5": 0.5, "1 000": 1000, "+8.": 8}
    refused = ["1,000", "1.000,5", "-", "1-2", "1e3", "nan", "²", "2001", "-11"]
    number = 'type = "number", text = "?", min = -10, max = 2000'
    questions = [f'{{ name = "n{index}", {number} }}' for index in range(len(read))]
    actions = [[*typed(text), ENTER, *keys("backspace") * len(text)] for text in refused]
    actions += [[*typed(text), ENTER] for text in read]
    whole = '{ name = "whole", type = "number", text = "?", decimals = 0 }'
    sitting = Sitting(
        write(block(*questions, whole)), *actions, typed("3.5"), ENTER, keys("backspace") * 2, ENTER
    )
    assert sitting.answers["value"].tolist() == [*read.values(), 3]
    assert sitting.showed("at most 2 decimal places") and sitting.showed("a whole number")


def test_an_input_method_types_a_doubled_sign_and_a_held_key_types_once(write):
    at_once = [Input("key", "user_key(229)"), Input("text", "谢"), (0.001, Input("text", "谢"))]
    held = [*typed("e"), (0.5, Input("text", "e")), (0.03, Input("text", "e")), "Space", Input("text", "e")]
    study = write(block('{ name = "why", type = "text", text = "?" }'))
    assert Sitting(study, at_once, held, typed("a\u0308"), ENTER).rows() == [["why", -1, "谢谢e ä", ""]]


CHAIN = block(
    f"{{ {BUYER} }}",
    '{ name = "kind", type = "choice", text = "Kind?", options = ["Beans", "Pods"], '
    'show_if = { buyer = ["Weekly", "Seldom"] } }',
    '{ name = "mill", type = "text", text = "Mill?", show_if = { kind = "Beans" } }',
    '{ name = "cups", type = "number", text = "Cups?" }',
    '{ name = "last", type = "choice", text = "Last?", options = ["Done", "Not"] }',
)
THERE = ["Weekly", "Beans", *typed("old"), ENTER, *typed("3"), ENTER]


def test_a_changed_answer_drops_those_that_depended_on_it_and_keeps_the_rest(write):
    sitting = Sitting(
        write(CHAIN), THERE, ["Back", soon("Back"), UP, UP, "Back"], "Never", "Continue", "Done"
    )
    assert sitting.rows() == [["buyer", 3, "Never", ""], ["cups", 3, "3", ""], ["last", 1, "Done", ""]]


def test_answers_that_are_only_confirmed_keep_their_times(write):
    sitting = Sitting(write(CHAIN), THERE, [UP] * 4, "Seldom", "Continue", ENTER, ENTER, "Done")
    assert [row[2] for row in sitting.rows()] == ["Seldom", "Beans", "old", "3", "Done"]
    assert sitting.answers["response_time_s"].round().tolist() == [1, 1, 7, 3, 1]


def test_nobody_goes_back_from_the_brands_to_unaided_recall(write):
    recall = '{ set = "unaided_recall", brands = ["Velox"] }', '{ set = "aided_recall", decoys = ["Nimbo"] }'
    ticks = ["Velox", "None of these", "Nimbo", "Continue"]
    sitting = Sitting(write(block(*recall)), typed("none"), ENTER, UP, ticks)
    assert sitting.rows() == [["unaided_recall", -1, "none", ""], ["aided_recall", 2, "Nimbo", ""]]
    assert not sitting.showed("Back")


def test_shuffled_options_are_stored_as_listed(write):
    options = (
        'options = ["a", "b", "c", "d", "e", "None"], exclusive = "None", other = "Else", shuffle = true'
    )
    study = write(block(f'{{ name = "q", type = "choice", text = "?", {options} }}', f"{{ {BUYER} }}"))
    orders = set()
    for person in "PQRS":
        sitting = Sitting(study, "c", UP, keys("1"), "Never", participant=person)
        shown = [[text[-1] for text in texts[-7:]] for texts in sitting.hands.texts() if "?" in texts]
        assert all(order == shown[0] for order in shown) and shown[0][-2:] == ["e", "e"]
        assert sitting.rows()[0] == ["q", "abcde".index(shown[0][0]) + 1, shown[0][0], ""]
        orders.add(tuple(shown[0]))
    assert len(orders) > 2


def test_every_option_of_a_long_list_can_be_reached(write):
    many = json.dumps([f"Land {number}" for number in range(90)])
    question = f'type = "choice", text = "?", options = {many}'
    study = write(block(f'{{ name = "a", {question} }}', f'{{ name = "b", {question} }}'))
    sitting = Sitting(study, "More (1/3)", soon("More (2/3)"), "Land 50", keys("up", "up", "return"))
    assert [row[2] for row in sitting.rows()] == ["Land 50", "Land 88"]


@pytest.mark.parametrize("top", [0, 0.36, 0.56])
def test_options_stay_inside_their_area_and_clear_of_each_other(top):
    screen = Rect(0, 0, 1920, 1080)
    area = Rect(0, top * 1080, 1920, (0.88 - top) * 1080)
    for count, length in itertools.product((2, 7, 13, 14, 40, 200), (1, 30, 110, 300, 900)):
        prompt, cells, _ = lay_out_options(area, ["x" * length] * count, screen, False)
        assert len(cells) >= 2 and min(cell.height for cell in cells) > 35
        assert all(area.intersect(one) == pytest.approx(one) for one in [prompt, *cells])
        assert all(min(a.intersect(b)[2:]) <= 0 for a, b in itertools.combinations([prompt, *cells], 2))


def test_right_to_left_turns_the_slider_and_the_buttons(write):
    slider = '{ name = "sure", type = "slider", text = "?" }'
    study = write('[appearance]\nwriting = "RTL"\n', block(f"{{ {BUYER} }}", slider))
    sitting = Sitting(
        study, "Never", Input("press", "", 1920 * (0.17 + 0.66 * 0.2), 589), keys("left"), ENTER
    )
    assert sitting.rows()[1][1] == 81
    places = {
        item.text: item.rect.x
        for items in sitting.hands.screens[-5:-2]
        for item in items
        if type(item) is Text
    }
    assert places["Back"] > 1100 and places["0"] > places["100"]


def test_show_if_reaches_back_to_an_earlier_block_across_a_resume(write):
    after_each = (
        'questions = [{ name = "swap", type = "choice", text = "Swap?", options = ["No", "Yes"], '
        'show_if = { buyer = "Weekly" }, picture = "poster.png" }, "purchase_intent"]\n'
    )
    study = write(block(f"{{ {BUYER} }}"), STILLS, after_each)
    assert Sitting(study, "Weekly", "No", ABORT, finishes=False).rows()[1:] == [["swap", 1, "No", ""]]
    resumed = Sitting(study, "Yes", "Probably", resume=True)
    assert resumed.rows() == [["swap", 2, "Yes", ""], ["purchase_intent", 4, "Probably", ""]]
    assert set(resumed.answers["stimulus"]) == {"poster"}
    pictures = {
        one.layer.stimulus for items in resumed.hands.screens for one in items if type(one) is Picture
    }
    assert pictures == {"block/stills/question/swap", "poster"}
    assert not Sitting(study, "Never", "Probably", participant="P2").showed("Swap?")


def test_a_screener_judges_only_the_final_answers_and_tells_nothing(write):
    age = '{ name = "age", type = "number", text = "Age?", end_below = 18, end_above = 65 }'
    study = write(block(SCREENER, age), STILLS)
    forty = [*typed("40"), ENTER]
    changed = Sitting(study, "Never", forty, "Back", UP, "Weekly", ENTER, ENTER)
    never = Sitting(study, "Never", forty, ENTER, participant="P2")
    young = Sitting(study, "Weekly", typed("17"), ENTER, ENTER, participant="P3")
    at_limit = Sitting(study, "Weekly", typed("65"), ENTER, ENTER, participant="P4")
    statuses = [one.status for one in (changed, never, young, at_limit)]
    assert statuses == ["complete", "screened_out", "screened_out", "complete"]
    assert [entry.status for entry in read_ledger(study)] == statuses
    assert never.session.attrs["status"] == "screened_out" and never.session["scenes"].empty
    assert screening_reason(never.path) == "the answer to 'buyer' was 'Never'"
    assert screening_reason(young.path) == "the answer to 'age' was below 18"
    assert never.hands.texts()[-1] == young.hands.texts()[-1] and not young.showed("18")


def test_a_quota_counts_those_who_hold_a_place_and_the_others_leave_their_cell_free(write):
    later = block('{ name = "last", type = "choice", text = "?", options = ["Done", "Not"] }', name="later")
    study = write('[conditions]\nversion = ["A", "B"]\n', block(SCREENER), later)
    Sitting(study, "Seldom", ENTER, ABORT, participant="left", finishes=False)
    assert Sitting(study, "Seldom", ENTER, "Done").status == "complete"
    late = Sitting(study, "Seldom", ENTER, participant="P2")
    assert screening_reason(late.path) == "the quota of 1 for 'Seldom' in 'buyer' is full"
    Sitting(study, "Weekly", ENTER, "Done", participant="P3")
    ledger = read_ledger(study)
    assert sorted(entry.levels["version"] for entry in ledger if entry.holds_place) == ["A", "B"]
    assert [one.text for one in quota_findings(study, ledger)] == [
        "Quotas of 'buyer': Seldom 1 of 1. Full: Seldom."
    ]


def test_a_picture_needs_gaze_unless_the_session_may_yet_be_ended(write):
    def pictured(name):
        return block(f'{{ name = "{name}", type = "text", text = "?", picture = "poster.png" }}', name=name)

    study = write(pictured("before"), block(SCREENER), pictured("after"))
    trials = plan_session(study, new_entry(study, "P1", [], 1))
    assert [trial.needs_gaze for trial in trials] == [False, False, True]


def test_results_leave_out_an_interrupted_attempt_and_whoever_was_screened_out(write):
    adult = block('{ name = "age", type = "number", text = "?", end_below = 18 }', name="adult")
    study = write(adult, CHAIN)
    Sitting(study, typed("17"), ENTER, ENTER, participant="P2")
    Sitting(study, typed("30"), ENTER, ENTER, THERE, ABORT, finishes=False)
    Sitting(study, "Never", typed("0"), ENTER, "Done", resume=True)
    people = analyze(study).tables["people"].fillna("")
    assert people[["participant", "age", "buyer", "kind", "cups"]].values.tolist() == [
        ["P1", 30, "Never", "", 0]
    ]


def test_a_question_of_the_lab_takes_the_place_of_the_magazines_own(tmp_path):
    study = make_magazine(tmp_path, block('{ name = "age", type = "number", text = "?" }'))
    answers = read_session(sit(study, "P1", condition="home")[1])["answers"]
    assert sorted(answers.loc[answers["question"].isin(["age", "gender"]), "question"]) == ["age", "gender"]


@pytest.mark.parametrize("conditions", ["", '[conditions]\ngender = ["X", "Y"]\n'])
def test_two_blocks_with_demographics_ask_each_once(tmp_path, conditions):
    second = '[[blocks]]\nkind = "magazine"\nname = "second"\npages = "pages"\nbias_adjustment = false\n'
    study = make_magazine(tmp_path, conditions + second)
    answers = read_session(sit(study, "P1", condition="home")[1])["answers"]
    asked = answers[answers["question"].isin(["age", "gender"])]
    assert list(asked["question"]) == ["age", "gender"]
    person = analyze(study).tables["people"].iloc[0]
    assert person["age"] == asked["value"].iloc[0]
    assert person["second.gender" if conditions else "gender"] == asked["label"].iloc[1]
