"""The trials of a yes/no, confidence or forced-choice test."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ....configs.blocks.recognition import RecognitionTexts
from ....core.screen import Rect
from ...screen.display import Item, Picture, Text
from ...screen.questions import Prompt, ask
from ...screen.stage import Stage
from ...screen.widgets import in_reading_order, part
from ...simulated.participant import SimulatedParticipant
from ..protocol import Trial, instructions


@dataclass(frozen=True)
class Material:
    """What a block hands to its tests. Stimuli go by their ids."""

    texts: RecognitionTexts
    # Those that this person was shown.
    old: Collection[str]
    # A stimulus, placed inside an area.
    picture: Callable[[Stage, str, Rect], Picture]
    # How familiar it feels to the simulated participant: standard normal if it is new.
    strength: Callable[[Stage, SimulatedParticipant, str], float]


def recognition_trials(test: str, dealt: Sequence[Any], material: Material) -> Iterator[Trial]:
    """One test, from its instructions on. Each trial's stimulus is the picture that its answer is about."""
    texts = material.texts
    yield instructions(f"text/{test}", texts.choosing if test == "forced_choice" else texts.old_or_new)
    for shown in dealt:
        if test == "forced_choice":
            stimulus = next(one for one in shown if one in material.old)
            run = partial(_forced_choice, material=material, old=stimulus, alternatives=shown)
            details = {"alternatives": len(shown), "position": shown.index(stimulus) + 1}
        else:
            stimulus = shown
            options = texts.answers if test == "yes_no" else texts.confidence_options
            text = texts.yes_no if test == "yes_no" else texts.confidence
            run = partial(_old_or_new, material=material, question=Prompt(test, text, options, stimulus))
            details = {"old": stimulus in material.old, "points": len(options)}
        yield Trial(f"{test}/{stimulus}", "test", test, stimulus, details=details, run=run)


def picture_and_question(stage: Stage) -> tuple[Rect, Rect]:
    """The areas for what is shown, and for the question below it."""
    screen = stage.screen.rect
    above = Rect(*map(round, part(screen, 0.015, 0.015, 0.97, 0.79)))
    return above, part(screen, 0, 0.815, 1, 0.185)


def _old_or_new(stage: Stage, material: Material, question: Prompt) -> None:
    """One picture alone, since a facing page would give the old ads away."""
    above, below = picture_and_question(stage)

    def option(person: SimulatedParticipant) -> int:
        steps = np.linspace(-1.8, 1.8, len(question.options) + 1)[1:-1]
        criteria = 0.8 + 0.2 * person.trait("caution") + steps
        return int(np.searchsorted(criteria, material.strength(stage, person, question.stimulus))) + 1

    ask(stage, question, option, beside=[material.picture(stage, question.stimulus, above)], area=below)


def _forced_choice(stage: Stage, material: Material, old: str, alternatives: Sequence[str]) -> None:
    above, below = picture_and_question(stage)
    count = len(alternatives)
    columns = count if count <= 4 and above.width > above.height else (count + 1) // 2
    rows = math.ceil(count / columns)
    cells = []
    for index in range(count):
        row, column = divmod(index, columns)
        cells.append(part(above, column / columns, row / rows, 1 / columns, 1 / rows))
    numbers = [str(index + 1) for index in range(count)]
    beside: list[Item] = []
    for number, stimulus, cell in zip(numbers, alternatives, in_reading_order(stage, cells), strict=True):
        picture = material.picture(stage, stimulus, Rect(*map(round, part(cell, 0.02, 0, 0.96, 0.92))))
        x, y, width, height = picture.layer.rect
        beside += [picture, Text(number, Rect(x, y + height, width, 0.08 * cell.height), cell.height / 22)]

    def most_familiar(person: SimulatedParticipant) -> int:
        return int(np.argmax([material.strength(stage, person, one) for one in alternatives])) + 1

    question = Prompt("forced_choice", material.texts.forced_choice, numbers, old)
    ask(stage, question, most_familiar, beside=beside, area=below)
