"""Rest, with the eyes on a dot. It is left out where no heart is recorded."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from typing_extensions import override

from ...configs.blocks.baseline import BaselineBlock
from ..screen.progress import RING_STEPS, waiting_ring
from ..screen.stage import Stage
from ..screen.widgets import dot
from ..simulated.participant import still_looks
from .protocol import Assignment, BlockProtocol, Trial, instructions


class BaselineProtocol(BlockProtocol[BaselineBlock]):
    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        return rest_trials(self.block.instructions, self.block.duration_s)


def rest_trials(text: str, duration_s: float) -> Iterator[Trial]:
    announcement = instructions("text/baseline", _with_length(text, duration_s), checks_drift=True)
    yield replace(announcement, needs_heart=True)
    run = partial(_rest, duration_s=duration_s)
    yield Trial("baseline", "rest", "baseline", run=run, expected_s=duration_s, needs_heart=True)


def _with_length(text: str, duration_s: float) -> str:
    """An instruction that says how long it lasts. The units' symbols need no translation."""
    minutes, seconds = divmod(math.ceil(duration_s), 60)
    duration = " ".join(f"{count} {unit}" for count, unit in ((minutes, "min"), (seconds, "s")) if count)
    fields = {"{duration}": duration, "{minutes}": f"{duration_s / 60:.3g}", "{seconds}": f"{duration_s:g}"}
    if text.strip() and not any(field in text for field in fields):
        return f"{text}\n\n{duration}"
    for field, value in fields.items():
        text = text.replace(field, value)
    return text


def _rest(stage: Stage, duration_s: float) -> None:
    duration_s = stage.limited(duration_s)
    centre = stage.screen.rect.centre
    onset_s = stage.present([*waiting_ring(stage, 0), *dot(stage, *centre)])
    if stage.participant:
        stage.look(onset_s, still_looks([0.15], [centre]))
    for step in range(1, RING_STEPS):
        stage.wait(onset_s + duration_s * step / RING_STEPS)
        # By the clock, so that slow drawing cannot lengthen the baseline.
        if stage.now() < onset_s + duration_s * (step + 1) / RING_STEPS:
            stage.present([*waiting_ring(stage, step), *dot(stage, *centre)])
    stage.wait(onset_s + duration_s)
