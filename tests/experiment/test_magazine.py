"""The magazine protocol on the virtual clock."""

from collections import Counter

import numpy as np
import pytest
from first_block import magazine_of, protocol_of, request
from hypothesis import given
from hypothesis import strategies as st
from magazines import make_magazine
from sittings import during, once, sit

from adgaze.analysis.study.person import load_participant
from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.core.screen import Rect
from adgaze.core.session import read_session
from adgaze.experiment.blocks.magazine import reading
from adgaze.experiment.blocks.magazine.layout import lay_out, reading_layout
from adgaze.experiment.screen.display import Input, Picture
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.experiment.simulated.participant import SimulatedParticipant
from adgaze.stimuli.still.pages import Page

ALL_TESTS = 'tests = ["through_the_book", "yes_no", "confidence", "forced_choice"]\nalternatives = 3\n'
sides = st.integers(300, 3000)


class Watched(VirtualDisplay):
    """Keeps the layers of every screen."""

    def __init__(self):
        super().__init__()
        self.screens = []

    def present(self, items):
        self.screens.append([item.layer for item in items if isinstance(item, Picture)])
        return super().present(items)


def leaf(study, *inputs):
    """Page numbers on each screen, and the layers, for a person who gives these inputs a second apart."""
    magazine, display = magazine_of(study), Watched()
    stage = Stage(study, Rig(), display, None)
    for second, one in enumerate(inputs, 1):
        entry = Input("key", one) if isinstance(one, str) else Input("press", "", *one)
        display.inject(entry._replace(time_s=display.now() + second))
    views = magazine.views(magazine.pages, True)
    reading.leaf(stage, magazine, views, 0, len(views) - 1)
    return ["".join(layer.stimulus[-1] for layer in layers) for layers in display.screens], display.screens


def assign(study, slot=0, condition="lab"):
    return protocol_of(study).assign(request(slot, reading=condition))


@given(
    sides, sides, st.lists(st.tuples(sides, sides), min_size=1, max_size=2), st.floats(1, 4), st.floats(0, 1)
)
def test_pages_fit_keep_their_shape_and_zoom_about_the_finger(width, height, sizes, zoom, share):
    area = Rect(70, 0, width, height)
    spread = tuple(Page(str(at), None, None, size, None, (0, 0)) for at, size in enumerate(sizes))
    plain = lay_out(spread, area)
    for layer, page in zip(plain, spread, strict=True):
        assert layer.rect.intersect(area) == layer.rect
        assert layer.rect.width == pytest.approx(layer.rect.height * page.aspect, abs=0.5)
    first = plain[0].rect
    finger = first.x + share * first.width, first.y + share * first.height
    for layer in lay_out(spread, area, zoom, finger):
        assert all(value == int(value) for value in layer.rect)
        assert layer.rect.intersect(area) == (layer.clip or layer.rect)
        if layer.stimulus == "0":  # what was touched is still in view
            x, y = layer.rect.x + share * layer.rect.width, layer.rect.y + share * layer.rect.height
            assert 67 <= x <= width + 73 and -3 <= y <= height + 3


@pytest.mark.parametrize("screen", [(1920, 1080), (1280, 1024), (1080, 1920)])
def test_the_corners_hide_no_page(tmp_path, screen):
    place = reading_layout(Rect(0, 0, *screen), magazine_of(make_magazine(tmp_path)))
    for corner in (place.forward, place.back):
        assert 0 in corner.intersect(place.area)[2:]


def test_front_to_back_by_key_or_corner_and_no_way_back(tmp_path):
    study = make_magazine(tmp_path, pages=5)
    place = reading_layout(Rect(0, 0, 1920, 1080), magazine_of(study))
    shown, _ = leaf(study, "space", "left", place.back.centre, "x", place.forward.centre, "right")
    assert shown == ["1", "23", "45"]


def test_going_back_and_single_pages_are_options(tmp_path):
    study = make_magazine(tmp_path, 'going_back = true\nlayout = "single"', pages=3)
    assert leaf(study, "left", "space", "space", "left", "pageup", *["space"] * 3)[0] == [*"1232123"]


def test_a_touch_enlarges_the_arrows_pan_and_a_turn_shows_whole_pages(tmp_path):
    _, screens = leaf(make_magazine(tmp_path, pages=3), (960, 270), "down", (960, 500), "z", "space", "space")
    heights, tops = zip(*((layers[0].rect.height, layers[0].rect.y) for layers in screens), strict=True)
    assert heights == (1080, 2160, 2160, 1080, 2160, 1080)
    assert tops == (0, -270, -450, 0, -540, 0)


def test_each_ad_is_in_one_test_and_rotates_through_all(tmp_path):
    study = make_magazine(tmp_path, ALL_TESTS, pages=24, distractors=12)
    met, positions = Counter(), Counter()
    for slot in range(4):
        tests = assign(study, slot)["tests"]
        pages = {test: np.ravel(trials).tolist() for test, trials in tests.items()}
        assert sorted(sum(pages.values(), [])) == sorted(set(sum(pages.values(), [])))
        assert [sum(name.startswith("distractor") for name in pages[test]) for test in pages] == [3, 3, 6, 0]
        met.update((test, name) for test in pages for name in pages[test] if name.startswith("page"))
        positions.update(
            at for row in tests["forced_choice"] for at in range(3) if row[at].startswith("page")
        )
    assert len(met) == 12 * 4 and set(met.values()) == {1}
    assert positions == {0: 4, 1: 4, 2: 4}


def test_a_session_follows_the_procedure(tmp_path):
    study = make_magazine(tmp_path, 'filler_brands = ["Filler", "BRAND 2"]', pages=25)
    session = read_session(sit(study, "P1")[1])
    kinds = session.trials["kind"][session.trials["kind"] != "instructions"]
    order = ["demographics", "familiarity", "reading", "check", "through_the_book", "check"]
    assert kinds[kinds != kinds.shift()].tolist() == order
    answers = session["answers"]
    brands = answers["stimulus"][answers["question"] == "familiarity"]
    assert sorted(brands) == sorted(["Filler", *(f"Brand {number}" for number in range(2, 25, 2))])
    tested = answers[answers["trial"].str.startswith("through")].groupby("stimulus", sort=False)
    assert [page for page, _ in tested] == [f"page-p{number}" for number in range(2, 25, 2)]
    asked = {(own["label"].iloc[0], *own["question"]) for _, own in tested}
    assert asked == {("No", "noted"), ("Yes", "noted", "associated", "read_most")}
    scenes = session["scenes"]
    assert set(scenes["stimulus"][scenes["trial"] == "through_the_book/page-p4"]) == {
        "page-p4",
        "page-p5",
        "",
    }


def test_no_empty_screen_comes_between_two_spreads(tmp_path):
    blanks = []

    def watch(stage):
        if not hasattr(stage.display, "watched"):
            present = stage.display.watched = stage.display.present
            stage.display.present = lambda items: (items or blanks.append(stage.trial), present(items))[1]

    sit(make_magazine(tmp_path), "P1", watch)
    assert [trial for trial in blanks if trial.startswith("reading")] == ["reading/page-p8"]


def test_a_resumed_reader_remembers_the_same(tmp_path):
    claims = []
    for name, watchers in (("whole", []), ("cut", [once(during("reading/page-p6"), "abort", "abort")])):
        study = make_magazine(tmp_path / name, pages=25)
        if sit(study, "P1", *watchers)[0] != "complete":
            sit(study, "P1", resume=True)
        person = load_participant(study, "P1")
        assert person.session.attrs["parts"] == 1 + len(watchers)
        asked = person.answers[person.answers["trial"].str.startswith(("through", "familiarity"))]
        claims.append(asked[["stimulus", "question", "value"]].to_numpy().tolist())
    assert claims[0] == claims[1]


@pytest.mark.parametrize("condition", ["lab", "home", "coder"])
def test_any_trial_runs_without_those_before_it(tmp_path, condition):
    study = make_magazine(tmp_path, ALL_TESTS + "going_back = true", distractors=4)
    assignment = assign(study, condition=condition)
    trials = list(protocol_of(study).plan(assignment))
    assert any(trial.kind == "reading" for trial in trials) == (condition == "lab")
    for short in (False, True):
        for trial in trials[::-1]:
            stage = Stage(study, Rig(), Watched(), SimulatedParticipant(3, 1))
            stage.short = short
            trial.run(stage)
            assert stage.display.screens


def test_only_a_cohort_mixes_conditions(tmp_path):
    study = make_magazine(tmp_path, 'simulated_conditions = ["lab", "home"]')
    ledger = []
    for name in "abc":
        ledger.append(new_entry(study, name, ledger, 0, cohort=True))
    assert [one.levels["reading"] for one in ledger] == ["lab", "home", "lab"]
    assert new_entry(study, "d", ledger, 0).levels == {"reading": "lab"}
    with pytest.raises(UserError, match="Did you mean 'home'"):
        new_entry(study, "d", ledger, 0, "hom")


@pytest.mark.parametrize(
    ("settings", "marks", "message"),
    [
        ("", "", "No page of the magazine is marked as an ad"),
        ("", '[stimuli.page-p2]\nad = "x"', "no brand to ask about: x"),
        ("", '[stimuli.page-p2]\nad = "page-p3"', "called 'page-p3', as another page is"),
        ('tests = ["yes_no"]', None, "1 distractor, but there are 4 and 0"),
    ],
)
def test_a_study_that_cannot_run_says_so_before_anyone_starts(tmp_path, settings, marks, message):
    study = make_magazine(tmp_path, settings)
    if marks is not None:
        (tmp_path / "regions.toml").write_text(marks)
    with pytest.raises(UserError, match=message):
        prepare_blocks(study, Rig(), False)
