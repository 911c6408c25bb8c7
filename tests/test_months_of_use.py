"""Two rooms and a backup under any order of use, against a model of who should be where.

For a longer search: ADGAZE_HISTORIES=100 pytest tests/test_months_of_use.py
"""

import os
import random
import shutil
import sys
import tempfile
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from PIL import Image
from rooms import STUDY, contents, crash, killed, make_room, sit, traces, who_is_who

from adgaze.analysis import analyze, load_study, write_results
from adgaze.analysis.study.roll import take_roll
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.rooms.backup import back_up
from adgaze.experiment.rooms.merge import merge
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.session.ledger import next_id, read_roll
from adgaze.experiment.session.resume import recover_journals
from adgaze.experiment.withdrawal import withdraw

HISTORIES = int(os.environ.get("ADGAZE_HISTORIES", 3))
pytestmark = pytest.mark.timeout(120 * HISTORIES)
ROOMS = ("north", "south")
rooms = st.sampled_from(ROOMS)
picks = st.integers(0, 7)
endings = st.sampled_from(["finish", "abort", "crash"])
# The step at which a command is killed, if it is.
kills = st.none() | st.integers(0, 12)


def step(name, /, **arguments):
    return st.tuples(st.just(name), st.fixed_dictionaries(arguments))


# They are one rule, since Hypothesis leaves most rules out of any one history, and faults need them together.
steps = st.one_of(
    step("run", room=rooms, ending=endings),
    step("resume", room=rooms, at=picks, ending=endings),
    step("edit", room=rooms, what=st.sampled_from(["time", "export", "analysis"])),
    step("change_id", room=rooms, at=picks, name=st.sampled_from(["P01", "P02", "P03", "X1"]), kill=kills),
    step("merge", room=rooms, kill=kills),
    step("withdraw", room=rooms, at=picks, kill=kills),
    step("leave_conflict_copies", room=rooms, seed=picks),
    step("back_up"),
    step("analyse", room=rooms, kill=kills),
)


@dataclass
class Known:
    """A person, as one room should have them."""

    name: str
    # How many of the two ads they have rated.
    rated: int


class MonthsOfUse(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.world = self.scratch / "world"
        (self.world / "drive").mkdir(parents=True)
        make_room(self.world / "north", '[backup]\nfolder = "../drive"')
        make_room(self.world / "south")
        # By room, then by the person's number.
        self.people = {room: {} for room in ROOMS}
        self.withdrawn = {room: set() for room in ROOMS}
        self.session_ids = {}

    def pick(self, room, at, only_unfinished=False):
        people = [one for one, known in self.people[room].items() if known.rated < 2 or not only_unfinished]
        return people[at % len(people)] if people else None

    def take_part(self, room, person, ending, **options):
        known = self.people[room][person]
        # They stop in the second ad, or else in the one that they come back to.
        stop_at = None if ending == "finish" else 2 - known.rated
        _, path = sit(self.world / room, known.name, person, stop_at, accept_changes=True, **options)
        self.session_ids[person] = read_session(path, []).attrs["session_id"]
        known.rated = 2 if ending == "finish" else 1
        if ending == "crash":
            crash(path)

    def carry_out(self, command, kill, has_happened=lambda: False):
        """After a kill, the researcher gives the command again unless it has taken effect."""
        with nullcontext([]) if kill is None else killed(self.world, kill) as struck:
            command()
        if struck:
            event("a command was killed")
            if not has_happened():
                command()

    def names(self, room):
        roll = take_roll(load_study(self.world / room))
        return {record.session_id: record.participant for record in (*roll.records, *roll.withdrawn)}

    @initialize(north=endings, south=endings, merged_into=st.sampled_from([*ROOMS, None]))
    def both_rooms_start_at_p01(self, north, south, merged_into):
        self.run("north", north)
        self.run("south", south)
        if merged_into:
            self.merge(merged_into, kill=None)

    @rule(step=steps)
    def take(self, step):
        name, arguments = step
        event(name)
        getattr(self, name)(**arguments)

    def run(self, room, ending):
        study, person = load_study(self.world / room), len(self.session_ids) + 1
        self.people[room][person] = Known(next_id(study, read_roll(study)), rated=0)
        self.take_part(room, person, ending)

    def resume(self, room, at, ending):
        if person := self.pick(room, at, only_unfinished=True):
            self.take_part(room, person, ending, resume=True)

    def edit(self, room, what):
        folder = self.world / room
        if what == "export":
            with Image.open(folder / "posters/fig.png") as picture:
                again = picture.resize((192, 108) if picture.width == 96 else (96, 54))
            again.save(folder / "posters/fig.png")
        elif what == "time":
            (folder / "study.toml").write_text(STUDY.replace("duration_s = 1", "duration_s = 1.5"), "utf-8")
        else:
            (folder / "study.toml").write_text(STUDY + '[fixations]\nmethod = "ivt"\n', "utf-8")

    def change_id(self, room, at, name, kill):
        taken = [known.name for known in self.people[room].values()]
        if (person := self.pick(room, at)) and name not in taken:
            known = self.people[room][person]
            self.carry_out(
                lambda: rename(self.world / room, known.name, name),
                kill,
                has_happened=lambda: name in self.names(room).values(),
            )
            known.name = name

    def merge(self, room, kill):
        (other,) = set(ROOMS) - {room}
        theirs = contents(self.world / other)
        self.carry_out(lambda: merge(self.world / room, self.world / other, accept_changes=True), kill)
        assert contents(self.world / other) == theirs
        self.withdrawn[room] |= self.withdrawn[other]
        here = {one: known for one, known in self.people[room].items() if one not in self.withdrawn[room]}
        taken, names = {known.name for known in self.people[room].values()}, self.names(room)
        for person, known in self.people[other].items():
            if person in here:
                here[person].rated = max(here[person].rated, known.rated)
            elif person not in self.withdrawn[room]:
                name = names[self.session_ids[person]]
                assert name == known.name or (known.name in taken and name.endswith(f"-{known.name}"))
                here[person] = Known(name, known.rated)
        self.people[room] = here

    def withdraw(self, room, at, kill):
        if person := self.pick(room, at):
            name = self.people[room].pop(person).name
            self.withdrawn[room].add(person)
            self.carry_out(
                lambda: withdraw(self.world / room, name),
                kill,
                has_happened=lambda: name not in self.names(room).values(),
            )

    def leave_conflict_copies(self, room, seed):
        files = sorted(path for path in (self.world / room).glob("sessions/**/[!.]*") if path.is_file())
        for path in random.Random(seed).sample(files, min(2, len(files))):
            shutil.copy(path, path.with_name(f"{path.stem} (conflicted copy {seed}){path.suffix}"))

    def back_up(self):
        back_up(self.world / "north")

    def analyse(self, room, kill):
        if results := self.check_results(room):
            with nullcontext() if kill is None else killed(self.world, 3 * kill):
                write_results(results)

    def check_results(self, room):
        assert not recover_journals(load_study(self.world / room))
        expected = {known.name: (person, known.rated) for person, known in self.people[room].items()}
        assert len(expected) == len(self.people[room])
        if not expected:
            with suppress(UserError):
                analyze(self.world / room)
                raise AssertionError("There are results, and there should be nobody.")
            return None
        results = analyze(self.world / room)
        assert who_is_who(results) == expected
        assert all("which counts once" in problem for problem in results.problems), results.problems
        return results

    @invariant()
    def nobody_is_lost(self):
        for room, people in self.people.items():
            assert self.names(room) == {self.session_ids[one]: known.name for one, known in people.items()}

    @invariant()
    def the_withdrawn_leave_no_trace(self):
        for room, folder in (("north", "north"), ("north", "drive"), ("south", "south")):
            assert not traces(self.world / folder, *(self.session_ids[one] for one in self.withdrawn[room]))
        for room, people in self.people.items():
            for table in (self.world / room).glob("results/**/measures.csv"):
                prices = pd.read_csv(table).query("measure == 'price'")["value"].dropna()
                assert set(prices // 10) <= people.keys()

    def teardown(self):
        try:
            if sys.exc_info()[0] is None:
                # Every study ends with its rooms brought together, one of which has missed a withdrawal.
                self.merge("south", kill=None)
                self.withdraw("north", at=0, kill=None)
                for room in ROOMS:
                    self.merge(room, kill=None)
                    self.the_withdrawn_leave_no_trace()
                    self.check_results(room)
        finally:
            shutil.rmtree(self.scratch)


TestMonthsOfUse = MonthsOfUse.TestCase
TestMonthsOfUse.settings = settings(
    max_examples=HISTORIES,
    stateful_step_count=20,
    phases=[Phase.generate],  # each step is real work, so shrinking would take hours
    suppress_health_check=list(HealthCheck),
)
