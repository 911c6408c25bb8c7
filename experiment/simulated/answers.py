"""How the simulated participant answers a lab's own questions."""

import math
from collections.abc import Callable

from ...configs.questions import NumberQuestion, Question, ScaleQuestion, SliderQuestion, TextQuestion
from ...core.replies import Reply
from ..screen.stage import Stage
from .participant import SimulatedParticipant, keyed_rng

# How well a stimulus is liked, from about -2 to 2, where its block has a model of that.
Appeal = Callable[[SimulatedParticipant], float]


def simulated_answer(stage: Stage, question: Question, stimulus: str, appeal: Appeal | None) -> Reply:
    person = stage.participant
    assert person
    rng = keyed_rng(person.seed, "answer", question.name, stimulus)
    if isinstance(question, TextQuestion):
        return Reply(text=", ".join(brand for brand in question.codes if rng.random() < 0.5) or "none")
    if isinstance(question, NumberQuestion | SliderQuestion):
        low = math.ceil(question.min or 0)
        return Reply(number=float(rng.integers(low, math.floor(question.max or low + 100) + 1)))
    if stimulus or isinstance(question, ScaleQuestion):
        impression = (appeal(person) if appeal else 0) + 0.4 * person.trait("generosity")
        return Reply(options=(person.rate(impression, len(question.options)) - 1,))
    return Reply(options=(int(rng.integers(len(question.options))),))
