"""Conditions, versions and orders, counted from what people are shown and not from their places."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
from designs import stills_study
from sittings import during, edit, once, sit

from adgaze.configs.design import named_levels
from adgaze.configs.rig import Rig
from adgaze.configs.rooms import Rooms
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.preview import try_block
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.consequences import changes_for_participants
from adgaze.experiment.session.controls import TrialStopped
from adgaze.experiment.session.design import complete_entry, new_entry
from adgaze.experiment.session.design_checks import design_findings, try_sessions
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.ledger import read_ledger
from adgaze.experiment.session.plan import plan_session
from adgaze.experiment.session.tally import Tally
from adgaze.experiment.withdrawal import withdraw

STILLS = '[[blocks]]\nkind = "stills"\nname = "posters"\npictures = "pictures"\nduration_s = 0.5\n'
AB = f'[conditions]\nversion = ["A", "B"]\n{STILLS}versions = {{ tea = {{ A = "tea_A", B = "tea_B" }} }}\n'
ABOUT = """[[blocks]]
kind = "questions"
name = "about"
questions = [{ name = "buyer", type = "choice", text = "?", options = ["Yes", "No"] }]
"""


def random_design(folder, rng):
    """A study, and how many rotations of versions and orders of its stills there are."""
    levels, prices = "ABC"[: rng.randint(2, 3)], ["low", "55+", "high"][: rng.choice([0, 2, 3])]
    versions = {"tea": levels} | rng.choice([{}, {"jam": "xy"}, {"jam": "xy", "oil": "xyz"}])
    pictures = [f"{ad}_{one}" for ad, own in versions.items() for one in own]
    pictures += ["soap", "milk"][: rng.randint(1, 2)]
    files = {ad: ", ".join(f'{one} = "{ad}_{one}"' for one in own) for ad, own in versions.items()}
    listed = ", ".join(f"{ad} = {{ {own} }}" for ad, own in files.items())
    settings = f"seed = {rng.randrange(99)}\n[conditions]\nversion = {list(levels)}\n"
    settings += f"price = {prices}\n" if prices else ""
    settings += f"{STILLS}versions = {{ {listed} }}\n"
    # It lists the folder alone, and must still keep to each person's versions.
    settings += '[[blocks]]\nkind = "ratings"\npictures = "pictures"\nonly = { version = "B" }\n'
    ads = len({name.partition("_")[0] for name in pictures})
    rotations = {1: 1, 2: 2, 3: 6}[len(versions)]
    return stills_study(folder, settings, pictures), rotations, ads if ads % 2 == 0 else 2 * ads


def shown(entry):
    return [name for screen in entry.assignment["posters"]["screens"] for name in screen]


def cell(entry):
    return tuple(entry.levels.values())


def versions_shown(entry):
    return tuple(sorted(shown(entry)))


def order(entry):
    return tuple(name.partition("_")[0] for name in shown(entry))


def spread(things, kinds):
    counts = list(Counter(things).values())
    assert len(counts) <= kinds
    return max(counts, default=0) - (min(counts) if len(counts) == kinds else 0)


def spreads(study, ledger, rotations, orders):
    """The fullest less the emptiest: of cells, of rotations in each cell, and of orders in each of those."""
    people = [one for one in ledger if one.holds_place]
    found = {"cells": spread(map(cell, people), len(list(product(*study.config.conditions.values()))))}
    for own in {cell(one) for one in people}:
        found[own] = spread([versions_shown(one) for one in people if cell(one) == own], rotations)
    for own in {(cell(one), versions_shown(one)) for one in people}:
        found[own] = spread([order(one) for one in people if (cell(one), versions_shown(one)) == own], orders)
    return found


def places_are_unique(ledger):
    places = [
        (cell(one), versions_shown(one), one.places["posters"])
        for one in ledger
        if one.status != "screened_out"
    ]
    return len(set(places)) == len(places)


@pytest.mark.parametrize("seed", range(12))
def test_everything_stays_within_one_person_but_for_those_who_are_put_in_a_fuller_place(tmp_path, seed):
    rng = random.Random(seed)
    study, rotations, orders = random_design(tmp_path, rng)
    # Half the studies have nobody who comes back or is given a condition, and so may never be out by two.
    is_disturbed, ledger, allowed = seed % 2, [], {}
    for number in range(70):
        left, extra = [one for one in ledger if one.status == "aborted"], []
        if is_disturbed and left and rng.random() < 0.25:
            entry = rng.choice(left)
            before = shown(entry), dict(entry.levels)
            complete_entry(study, entry, ledger)
            assert (shown(entry), entry.levels) == before
            extra = ["cells", cell(entry), (cell(entry), versions_shown(entry))]
        else:
            condition = rng.choice(["b", "A"]) if is_disturbed and rng.random() < 0.1 else ""
            entry = new_entry(study, f"P{number}", ledger, seed, condition)
            held = Counter(cell(one) for one in ledger if one.holds_place)
            choices = product(*study.config.conditions.values())
            assert held[cell(entry)] == min(held[one] for one in choices if condition.upper() in ("", one[0]))
            assert condition.upper() in ("", entry.levels["version"])
            extra = ["cells"] if condition else []
            ledger.append(entry)
            judged = [row[0] for row in entry.assignment.get("ratings", {"order": []})["order"]]
            assert sorted(judged) == (sorted(shown(entry)) if entry.levels["version"] == "B" else [])
            assert len(set(order(entry))) == len(order(entry)) and f"tea_{cell(entry)[0]}" in shown(entry)
        # The ledger marks a crash as aborted before anyone else is assigned.
        entry.status = rng.choices(["complete", "aborted", "screened_out"], [7, 2, 1])[0]
        for group, size in spreads(study, ledger, rotations, orders).items():
            assert size <= allowed.get(group, 1) + (group in extra), (number, group)
            allowed[group] = max(1, size)
        assert places_are_unique(ledger)


@pytest.mark.parametrize("seed", range(6))
def test_rooms_that_cannot_see_each_other_are_balanced_when_merged(tmp_path, seed):
    rng = random.Random(seed)
    study, rotations, orders = random_design(tmp_path, rng)
    names = ("north", "south", "east", "west")[: 2 + seed % 3]
    ledgers = {name: [] for name in names}

    def run(name, status="complete"):
        # It has seen part of another room's ledger, as after a merge some time ago.
        other = ledgers[names[names.index(name) - 1]]
        known = ledgers[name] + other[: len(other) // 2]
        entry = new_entry(study, f"{name}{len(ledgers[name])}", known, 0, rooms=Rooms(names=names, this=name))
        entry.status = status
        ledgers[name].append(entry)
        assert max(spreads(study, ledgers[name], rotations, orders).values()) <= 1
        merged = [one for ledger in ledgers.values() for one in ledger]
        assert places_are_unique(merged)
        return spreads(study, merged, rotations, orders)

    for name in names * (24 // len(names)):
        assert run(name)["cells"] <= 1
    for _ in range(36):
        name = rng.choices(names, [3, 1, 1, 1][: len(names)])[0]
        assert max(run(name, rng.choice(["complete"] * 4 + ["aborted"])).values()) <= len(names)


def test_a_cohort_reads_no_entry_twice_and_is_assigned_as_single_people_are(tmp_path):
    study, *_ = random_design(tmp_path, random.Random(3))
    tally, ledger = Tally(), []
    for number in range(20):
        running, alone = (new_entry(study, f"P{number}", people, 0) for people in (tally, ledger))
        assert (running.levels, running.assignment) == (alone.levels, alone.assignment)
        tally.add(running)
        ledger.append(alone)


@pytest.fixture
def study(tmp_path):
    return stills_study(tmp_path, AB, ["tea_A", "tea_B", "soap"])


def interrupt(study, participant):
    assert sit(study, participant, once(during("block/posters/still"), "abort", "abort"))[0] == "aborted"


def edited(study, *edits):
    edit(study.settings_path, *edits)
    return load_study(study.folder, simulated=study.simulated)


def test_an_abort_another_person_and_a_resume_fill_two_cells(study):
    interrupt(study, "P1")
    sit(study, "P2")
    assert sit(study, "P1", resume=True)[0] == "complete"
    assert sorted(one.levels["version"] for one in read_ledger(study)) == ["A", "B"]


def test_a_first_block_and_a_factor_can_be_added_before_a_resume(tmp_path):
    study = stills_study(tmp_path, STILLS, ["tea_B", "soap"])
    for participant in ("P1", "P2"):
        interrupt(study, participant)
    study = stills_study(tmp_path, AB.replace("[[blocks]]", f"{ABOUT}[[blocks]]"), ["tea_A"])
    for participant in ("P1", "P2"):
        status, path = sit(study, participant, resume=True)
        session = read_session(path)
        assert status == "complete" and session["answers"]["question"].tolist() == ["buyer"]
        assert "tea_A" not in set(session["scenes"]["stimulus"])
    # They were given what is now version B, so that is their condition, however empty A is.
    assert [(one.levels, one.versions) for one in read_ledger(study)] == [
        ({"version": "B"}, {"tea": "B"})
    ] * 2


def test_no_version_is_hidden_where_all_are_asked_for(study):
    study = edited(study, ("duration_s", "all_versions = true\nduration_s"))
    trials = plan_session(study, new_entry(study, "P1", [], 0))
    assert sorted(one.stimulus for one in trials if one.kind == "still") == ["soap", "tea_A", "tea_B"]


def test_check_shows_the_cells_and_tries_each(study):
    sit(study, "P1", condition="b")
    assert [one.text for one in design_findings(study, read_ledger(study))] == [
        "Simulated people in each condition: A: 0, B: 1."
    ]
    asked = ABOUT.replace('text = "?"', 'text = "?", picture = "pictures/tea_A.png"')
    study = edited(study, ("[calibration]", f'{asked}only = {{ version = "B" }}\n[calibration]'))
    a, b = try_sessions(study, Rig())
    assert (a.condition, a.findings, b.trials) == ("A", [], a.trials + 1) and b.length_s > a.length_s
    assert "shows version A of 'tea' to people who have another" in b.findings[0].text
    study = edited(study, ("duration_s", 'only = { version = "B" }\nduration_s'))
    assert next(try_sessions(study, Rig())).findings[0] == (
        "problem",
        "People in the condition A would get no block.",
    )


def test_levels_are_named_in_any_case_and_may_hold_a_plus():
    factors = {"version": ["A", "B"], "age": ["18-54", "55+"]}
    assert (
        named_levels("55++b", factors) == named_levels(" B , 55+", factors) == {"version": "B", "age": "55+"}
    )
    with pytest.raises(ValueError, match="no condition '55'. Did you mean '55\\+'"):
        named_levels("A+55", factors)
    with pytest.raises(ValueError, match="nobody can be in both 'A' and 'B'"):
        named_levels("A+B", factors)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (', B = "tea_B"', "", "'tea' has no version for the condition B"),
        ('B = "tea_B"', 'Bee = "tea_B"', "the study has no condition 'Bee'"),
        ("duration_s", 'only = { version = "C" }\nduration_s', "'C' is no level of 'version'"),
        ('["A", "B"]', '["A", "B"]\nprice = ["a", "c"]', "Each level needs a name of its own"),
    ],
)
def test_a_design_that_cannot_be_meant_is_refused(study, old, new, message):
    with pytest.raises(UserError, match=message):
        edited(study, (old, new))


QUOTAS = ABOUT.replace('"No"]', '"No"], quota = { Yes = 50, No = 50 }')
MAGAZINE = f"""{QUOTAS}
[[blocks]]
kind = "magazine"
pages = "pictures"
[[blocks]]
kind = "questions"
questions = [{{ name = "recall", type = "text", text = "?", codes = {{ Tea = [] }} }}]
"""
MARKED = '[stimuli.p2]\nad = "tea"\nbrand = "Tea"\n'


def test_no_condition_and_the_usual_one_are_one_cell(tmp_path):
    study, ledger = stills_study(tmp_path, MAGAZINE, ["p1", "p2", "p3"], MARKED), []
    for name, condition in (("P1", ""), ("P2", "lab"), ("P3", ""), ("P4", "LAB")):
        ledger.append(new_entry(study, name, ledger, 0, condition))
    assert [(cell(one), one.places["magazine"]) for one in ledger] == [(("lab",), at) for at in range(4)]


def test_an_edit_needs_confirming_only_while_someone_has_taken_part(tmp_path):
    study = replace(stills_study(tmp_path, STILLS, ["tea"]), simulated=False)
    reseeded = replace(study, config=study.config.model_copy(update={"seed": 77}))
    sit(study, "P1")
    assert changes_for_participants(reseeded) == ["seed was changed"]
    withdraw(study.folder, "P1")
    (study.sessions_folder / "desktop.ini").touch()
    assert changes_for_participants(reseeded) == []
    (study.sessions_folder / "P2.h5.journal").touch()
    assert changes_for_participants(reseeded) == ["seed was changed"]


def test_trying_a_block_ends_quietly_when_its_trial_is_stopped(tmp_path, monkeypatch):
    """As it is when the browser is closed, in a block that uses one."""
    steps = []

    class Stopping(VirtualDisplay):
        size_px = Rig().screen.width_px, Rig().screen.height_px

        def use_copies(self, copies):
            pass

        def poll(self, until_s):
            steps.append("stopped")
            raise TrialStopped("interrupted")

        def close(self):
            steps.append("closed")

    monkeypatch.setattr("adgaze.experiment.screen.live.window.Window", lambda *_, **__: Stopping())
    try_block(stills_study(tmp_path, STILLS, ["tea"]), Rig(), "posters")
    assert steps == ["stopped", "closed"]


def test_settings_that_no_participant_meets_do_not_stop_the_next(tmp_path):
    study = replace(stills_study(tmp_path, MAGAZINE, ["p1", "p2", "p3"], MARKED), simulated=False)
    sit(study, "P1")
    study = edited(
        study,
        ('pages = "pictures"', 'pages = "pictures"\nbias_adjustment = false\nexclude_if = []'),
        ("Tea = []", 'Tea = ["tee"]'),
        ("Yes = 50", "Yes = 60"),
        ("[calibration]", "[[simulation.effects]]\nad = 'misspelt'\nrecall = 0.1\n[calibration]"),
    )
    assert enrol(study, "P2")[1].changes == []
    with pytest.raises(UserError, match="edited"):
        enrol(edited(study, ('text = "?"', 'text = "Do you?"')), "P2")
