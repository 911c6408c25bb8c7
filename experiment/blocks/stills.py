"""Pictures, one after another."""

import math
from collections.abc import Iterator
from functools import partial

from typing_extensions import override

from ...configs.blocks.stills import StillsBlock
from ...core.scenes import Layer
from ...stimuli.catalogue import Catalogue
from ...stimuli.still.judged import picture_of
from ...stimuli.stimulus import StillStimulus
from ..screen.display import Picture
from ..screen.questions import fixate
from ..screen.stage import Stage
from ..simulated.participant import Behaviour
from .asking import questions_about
from .protocol import Assignment, BlockProtocol, Request, Trial, instructions, require_present


class StillsProtocol(BlockProtocol[StillsBlock]):
    def _pictures(self) -> dict[str, StillStimulus]:
        own = Catalogue(self.study).in_block(self.block)
        return {one.id: one for one in own if isinstance(one, StillStimulus) and one.use == "ad"}

    @override
    def assign(self, request: Request) -> Assignment:
        own = [name for name in self._pictures() if name not in request.hidden]
        return {"order": request.rng.permutation(own).tolist()}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        pictures = self._pictures()
        require_present(assignment["order"], pictures)
        yield instructions("text", self.block.instructions, checks_drift=True)
        for name in assignment["order"]:
            run = partial(_show, block=self.block, stimulus=pictures[name])
            trial = Trial(f"still/{name}", "exposure", "still", name, run=run)
            yield trial
            yield from questions_about(trial, self.block)


def _show(stage: Stage, block: StillsBlock, stimulus: StillStimulus) -> None:
    page = stimulus.page
    rect = stage.screen.rect.fit(*page.size_px)
    size_px = int(rect.width), int(rect.height)
    load = partial(picture_of, stage.study, page, size_px)
    picture = Picture(Layer(stimulus.id, rect, page.size_px), (page, size_px), load)
    stage.display.preload([picture])
    fixate(stage, 1)
    seconds, response = block.duration_s or 3, None if block.duration_s else "space"
    stage.show(
        [picture],
        duration_s=block.duration_s or math.inf,
        accept=None if block.duration_s else lambda entry: entry.value == "space",
        simulate=lambda person: Behaviour(person.scan(rect, seconds), seconds, response),
    )
