"""Pictures, timed or self-paced, one or several at a time, and any tests of their recognition."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from typing_extensions import override

from ....configs.blocks.stills import StillsBlock
from ....configs.rig import Rig
from ....core.errors import UserError
from ....core.progress import track
from ....core.words import counted
from ....stimuli.catalogue import Catalogue
from ....stimuli.still.judged import picture_of
from ....stimuli.still.pages import cache_exact
from ....stimuli.stimulus import StillStimulus
from ...session.findings import Finding
from ...simulated import stills_viewer
from ..asking import questions_about
from ..protocol import (
    Assignment,
    BlockProtocol,
    Request,
    Trial,
    instructions,
    paragraphs,
    require_later_block,
    require_present,
)
from ..recognition.dealing import deal, require_enough
from ..recognition.screens import Material, recognition_trials
from ..versions import fewest_seen, own_ads
from . import checks
from .layout import Grid
from .order import order_ads
from .showing import in_test, show_screen

_USUAL_VIEWING_S = 4


class StillsProtocol(BlockProtocol[StillsBlock]):
    @cached_property
    def _stimuli(self) -> dict[str, StillStimulus]:
        own = Catalogue(self.study).in_block(self.block)
        return {one.id: one for one in own if isinstance(one, StillStimulus) and one.use != "extra"}

    @cached_property
    def _pictures(self) -> list[StillStimulus]:
        pictures = [one for one in self._stimuli.values() if one.use == "ad"]
        if not pictures:
            places = " or ".join(map(str, self.block.pictures))
            raise UserError(f"There are no pictures in {places}. Put images or PDFs there.")
        return pictures

    @property
    def _distractors(self) -> list[StillStimulus]:
        return [one for one in self._stimuli.values() if one.use == "distractor"]

    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        study, block, place = self.study, self.block, self.study.place_of(self.block)
        grid = Grid(block, rig.screen.geometry, [one.page for one in self._pictures])
        checks.require_fit(grid, rig.screen.geometry, self._pictures, place)
        require_later_block(study, block, "tests_after", block.tests_after)
        checks.require_new(study, block, self._distractors)
        ads = len(own_ads(block, self._pictures))
        if (block.ads_per_person or 0) > ads:
            raise UserError(
                f"{place}: ads_per_person is more than the {counted(ads, 'ad')} that one person can see."
            )
        fewest = min(fewest_seen(study, block, self._pictures), block.ads_per_person or ads)
        require_enough(block, fewest, len(self._distractors), place)
        if not live:
            return
        # Drawing each once also finds a file that is broken past its header.
        for one in track(self._stimuli.values(), "Preparing pictures"):
            if one.use == "ad":
                cache_exact(one.page, grid.size_px(one.page), study.cache_folder)
            if block.tests:
                picture_of(study, one.page, (8, 8))

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        return checks.findings(self.block, rig, self._pictures, self._distractors)

    @override
    def assign(self, request: Request) -> Assignment:
        block, seed = self.block, self.study.config.seed
        ads = own_ads(block, self._pictures, request.hidden)
        if not ads:
            return {"screens": [], "tests": {}}
        order = order_ads(block, len(ads), block.ads_per_person, seed, request)
        shown = [stimulus for at in order.ads for stimulus in ads[at]]
        screens = [shown[at : at + block.per_screen] for at in range(0, len(shown), block.per_screen)]
        # An ad of several pictures is tested on its first.
        old = [ads[at][0] for at in sorted(order.ads)]
        new = [one.id for one in self._distractors]
        return {"screens": screens, "tests": deal(block, old, new, seed, order.turn, request.rng).tests}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block = self.block
        require_present((stimulus for screen in assignment["screens"] for stimulus in screen), self._stimuli)
        screens = [[self._stimuli[stimulus] for stimulus in screen] for screen in assignment["screens"]]
        if screens:
            how_to_go_on = "" if block.duration_s else block.texts.going_on
            yield instructions("text", paragraphs(block.instructions, how_to_go_on), checks_drift=True)
        showings: dict[str, str] = {}
        for at, shown in enumerate(screens):
            following = screens[at + 1] if at + 1 < len(screens) else []
            trial = self._screen(at + 1, shown, following)
            yield trial
            for one in shown:
                showings[one.id] = trial.name
                about = replace(trial, stimulus=one.id)
                name = f"questions/{one.name}"
                yield from questions_about(about, block, name, reminder=block.per_screen > 1)
        yield from self._tests(assignment["tests"], showings)

    def _screen(self, number: int, shown: list[StillStimulus], following: list[StillStimulus]) -> Trial:
        block = self.block
        usual_s = min(max(_USUAL_VIEWING_S * len(shown), block.least_s), block.most_s or float("inf"))
        is_alone = block.per_screen == 1
        return Trial(
            f"still/{shown[0].name}" if is_alone else f"stills/{number}",
            "exposure",
            "still",
            shown[0].id if is_alone else "",
            run=partial(
                show_screen, block=block, everything=self._pictures, shown=shown, following=following
            ),
            expected_s=block.fixation_s + (block.duration_s or usual_s),
        )

    def _tests(self, tests: Mapping[str, list[Any]], showings: Mapping[str, str]) -> Iterator[Trial]:
        """`showings` has the trial of each picture, so that nobody is tested on one that was skipped."""
        block = self.block
        material = Material(
            block.texts,
            old=showings,
            picture=lambda stage, stimulus, area: in_test(stage, block, self._stimuli[stimulus], area),
            strength=lambda stage, person, stimulus: stills_viewer.strength(
                stage, person, stimulus, stimulus in showings
            ),
        )
        for test, dealt in tests.items():
            for shown in dealt:
                require_present(shown if test == "forced_choice" else [shown], self._stimuli)
            for trial in recognition_trials(test, dealt, material):
                yield replace(trial, about=showings.get(trial.stimulus, ""), after=block.tests_after)
