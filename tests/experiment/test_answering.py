"""Slips and number keys on the virtual clock, where the time of every press is exact."""

import pytest
from first_block import magazine_of, web_of
from magazines import make_magazine
from web_studies import web_study

from adgaze.configs.questions import NumberQuestion
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.experiment.blocks.magazine import asking, reading
from adgaze.experiment.blocks.recognition.screens import recognition_trials
from adgaze.experiment.blocks.web import survey
from adgaze.experiment.screen.display import Input, Picture, Text
from adgaze.experiment.screen.questions import Prompt, ask, ask_alone
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.screen.widgets import tell
from adgaze.stimuli.web.content import WebPage
from adgaze.stimuli.web.experiences import AD_FREE

WORDS = ["low", "middle", "high"]
ELEVEN = [str(number) for number in range(11)]
ANCHORED = ["0 = not at all", *ELEVEN[1:10], "10 = very much"]
BIPOLAR = ["−3 bad", "-2", "-1", "0", "+1", "+2", "+3 good"]
RIGHT_TO_LEFT = '[appearance]\nwriting = "RTL"\n'


class Seat(VirtualDisplay):
    """Keeps every screen, and takes input at times that count from its making."""

    def __init__(self, study):
        super().__init__()
        self.stage, self.start_s, self.screens = Stage(study, Rig(), self, None), self.now(), []

    def present(self, items):
        self.screens.append((super().present(items), items))
        return self.now()

    def type(self, after_s, signs, step_s=0.2):
        """As the window reports it: a key, and then its text."""
        for count, sign in enumerate(signs):
            time_s = self.start_s + after_s + count * step_s
            name = {"-": "minus", "+": "plus", ",": "comma", " ": "space", "\n": "return"}.get(sign, sign)
            self.inject(Input("key", name, time_s=time_s))
            if sign.isprintable():
                self.inject(Input("text", sign, time_s=time_s))

    def press(self, after_s, point):
        self.inject(Input("press", "", *point, self.start_s + after_s))

    def key(self, after_s, name):
        self.inject(Input("key", name, time_s=self.start_s + after_s))

    def ask(self, options, **where):
        return ask(self.stage, Prompt("q", "?", options), None, **where)

    def texts(self):
        return {item.text: item.rect for item in self.screens[-1][1] if isinstance(item, Text)}


@pytest.fixture
def seat(small_video_study):
    return Seat(load_study(small_video_study))


@pytest.mark.parametrize("apart_s", [0.15, 0.3, 0.35, 0.4, 0.45, 0.5])
def test_a_double_click_or_a_doubled_key_gives_one_answer(seat, apart_s):
    second, third = (960, 756), (960, 848)
    seat.press(1, second)
    seat.press(1 + apart_s, (second[0] + 12, second[1] - 9))
    seat.type(3, "11", apart_s)
    seat.press(5, third)
    seat.type(7, "22", apart_s)
    seat.type(9, "42\n")
    assert [seat.ask(WORDS).label for _ in range(4)] == ["middle", "low", "high", "middle"]
    assert ask_alone(seat.stage, NumberQuestion(name="age", text="?", min=1, max=999)).value == 42


@pytest.mark.parametrize("apart_s", [0.3, 0.4, 0.5])
def test_a_double_on_continue_passes_one_instruction(seat, apart_s):
    seat.press(1, (960, 937))
    seat.press(1 + apart_s, (960, 937))
    seat.type(3, "  ", apart_s)
    seat.type(5, "\n")
    for ends_s in (1, 3, 5):
        tell(seat.stage, "Read this")
        assert ends_s < seat.now() - seat.start_s < ends_s + 0.5


def test_the_double_of_a_click_in_the_browser_answers_nothing_in_the_window(tmp_path_factory):
    seat, rows = Seat(web_study(tmp_path_factory, experiences="desktop")), []
    seat.stage.log_row = lambda _, **row: rows.append(row)
    seat.press(0.45, (960, 490))
    seat.type(2, "3245", 1)
    survey.rate_page(seat.stage, web_of(seat.stage.study), WebPage(AD_FREE, "library"))
    assert [row["value"] for row in rows] == [3, 2, 4, 5]


def test_a_doubled_key_turns_one_page_and_quick_panning_all_counts(tmp_path):
    magazine = magazine_of(study := make_magazine(tmp_path))
    seat = Seat(study)
    seat.type(1, "  ", 0.4)
    for after_s, key in [(2, "z"), (2.4, "z"), (3, "down"), (3.05, "down"), (3.2, "down"), (5, "space")]:
        seat.key(after_s, key)
    reading.leaf(seat.stage, magazine, magazine.spreads, 0, 1)
    assert [items[0].layer.stimulus for _, items in seat.screens] == ["page-p1"] + ["page-p2"] * 5


def test_flicking_through_a_magazine_keeps_its_pace(tmp_path):
    magazine = magazine_of(study := make_magazine(tmp_path))
    seat = Seat(study)
    seat.type(1, " " * 6, 0.3)
    reading.leaf(seat.stage, magazine, magazine.spreads, 0, 4)
    turned_s = [onset_s - seat.start_s for onset_s, _ in seat.screens[1:]]
    assert turned_s == pytest.approx([1, 1.6, 1.9, 2.2], abs=0.02)


def test_the_quickest_honest_answers_all_count_with_their_own_times(seat):
    present = seat.present

    def answer_at_once(items):
        onset_s = present(items)
        if len(seat.screens) % 2:
            seat.type(onset_s - seat.start_s + 0.26, "2")
        return onset_s

    seat.present = answer_at_once
    assert [seat.ask(WORDS).response_time_s for _ in range(5)] == pytest.approx([0.26] * 5)


@pytest.mark.parametrize(
    ("options", "typed", "label"),
    [
        *((ANCHORED, str(number), ANCHORED[number]) for number in range(11)),
        (ELEVEN, "10", "10"),
        (ELEVEN, "1\n", "1"),
        (ELEVEN, "11", "1"),
        (ELEVEN[1:], "10", "10"),
        ([*ELEVEN, "Do not know"], "7", "7"),
        (["Not at all 0", *ELEVEN[1:10], "Very much (10)"], "10", "Very much (10)"),
        (["Not at all", "2", "3", "Very much"], "4", "Very much"),
        (["5 best", "4", "3", "2", "1 worst"], "1", "1 worst"),
        (BIPOLAR, "-3", "−3 bad"),
        (BIPOLAR, "--2", "-2"),
        (BIPOLAR, "3", "+3 good"),
        (BIPOLAR, "+1", "+1"),
        (BIPOLAR, "0", "0"),
        (["0,5", "1", "1,5"], "1,5", "1,5"),
        (["$2", "$3", "$5"], "2", "$2"),
        (["18-24", "25-34", "35-44"], "25", "25-34"),
        (["٠", "١", "٢", "٣"], "2", "٢"),
    ],
)
def test_a_typed_number_chooses_the_option_that_shows_it(seat, options, typed, label):
    seat.type(1, typed)
    answer = seat.ask(options)
    assert (answer.label, answer.value) == (label, options.index(label) + 1)
    if not typed.startswith("+"):
        assert answer.response_time_s == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        (ANCHORED, "15"),
        (ANCHORED, "-3"),
        (BIPOLAR, "5"),
        (BIPOLAR, "-"),
        (["18-24", "25-34", "35-44"], "2"),
        (["Never", "1-2 times", "3-5 times"], "2"),
        (["5 or fewer", "5 to 10", "More"], "5"),
    ],
)
def test_a_number_that_no_one_option_shows_answers_nothing(seat, options, typed):
    seat.type(1, typed)
    with pytest.raises(RuntimeError, match="waits for an input"):
        seat.ask(options)


def test_a_french_keyboard_types_its_digits_with_shift(seat):
    seat.key(1, "minus")
    seat.inject(Input("text", "6", time_s=seat.start_s + 1))
    assert seat.ask([str(number) for number in range(-6, 7)]).label == "6"


def test_right_to_left_options_pictures_and_arrows_start_on_the_right(tmp_path):
    magazine = magazine_of(study := make_magazine(tmp_path, RIGHT_TO_LEFT, distractors=2))
    seat, pages = Seat(study), [magazine.pages[1], *magazine.distractors]
    for after_s, key in [(1, "left"), (1.2, "left"), (1.4, "return")]:
        seat.key(after_s, key)
    material = asking.recognition_material(magazine, "lab")
    *_, trial = recognition_trials("forced_choice", [[page.id for page in pages]], material)
    trial.run(seat.stage)
    items = seat.screens[-1][1]
    pictures_x = [item.layer.rect.x for item in items if isinstance(item, Picture)]
    buttons_x = [seat.texts()[number].x for number in "123"]
    assert pictures_x == sorted(pictures_x, reverse=True) and buttons_x == sorted(buttons_x, reverse=True)
    assert len({items[-6].colour, items[-4].colour}) == 2 and items[-6].colour == items[-2].colour


@pytest.mark.parametrize(
    ("binding", "key", "pages"),
    [("", "left", ["page-p3", "page-p2"]), ('binding = "left"\n', "right", ["page-p2", "page-p3"])],
)
def test_a_right_to_left_magazine_turns_to_the_left_unless_bound_there(tmp_path, binding, key, pages):
    magazine = magazine_of(study := make_magazine(tmp_path, binding + RIGHT_TO_LEFT))
    seat = Seat(study)
    seat.key(1, key)
    seat.press(2, (30 if key == "left" else 1890, 1010))
    reading.leaf(seat.stage, magazine, magazine.spreads, 0, 1)
    layers = [item.layer for item in seat.screens[-1][1] if isinstance(item, Picture)]
    assert [layer.stimulus for layer in sorted(layers, key=lambda layer: layer.rect.x)] == pages


@pytest.mark.parametrize(
    ("ads", "reminder"), [([2, 4], ["page-p1"]), ([1, 2, 5], ["page-p6"]), ([1, 2, 5, 7, 8], [])]
)
def test_the_reminder_of_the_issue_is_no_page_of_a_test(tmp_path, ads, reminder):
    study = make_magazine(tmp_path)
    marks = "".join(f'[stimuli.page-p{number}]\nad = "ad{number}"\nbrand = "B"\n' for number in ads)
    (tmp_path / "regions.toml").write_text(marks, "utf-8")
    seat = Seat(study)
    seat.type(1, "2")
    asking.ask_check(seat.stage, magazine_of(study), "recalls_issue")
    assert [item.layer.stimulus for item in seat.screens[0][1] if isinstance(item, Picture)] == reminder


@pytest.mark.parametrize("eraser", ["backspace", "escape"])
def test_a_number_that_is_still_open_can_be_taken_back(seat, eraser):
    seat.type(1, "1")
    seat.key(1.6, eraser)
    seat.type(5, "7")
    assert seat.ask(ELEVEN).label == "7"


def test_a_number_out_of_range_makes_the_hint_stand_out(seat):
    seat.type(1, "334\n")
    seat.key(3, "backspace")
    seat.type(4, "\n")
    assert ask_alone(seat.stage, NumberQuestion(name="age", text="?", min=1, max=120)).value == 33
    hints = [item for _, items in seat.screens for item in items if "1 to 120" in getattr(item, "text", "")]
    assert [hint.colour is not None for hint in hints[:6]] == [False, False, False, False, True, False]
