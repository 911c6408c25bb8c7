"""How the simulated participant answers a lab's own questions.

Every answer is a standard normal value of the person's, cut into the question's options or numbers. A
planted effect moves the cuts just so far that the mean, or an option's share, changes by the stated amount.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ...configs.blocks.questions import QuestionsBlock
from ...configs.questions import (
    ChoiceQuestion,
    ListQuestion,
    NumberQuestion,
    OptionsQuestion,
    Question,
    ScaleQuestion,
    SeveralQuestion,
    SliderQuestion,
    TextQuestion,
)
from ...core.replies import Reply
from ..screen.stage import Stage
from ..session.screening import is_shown, reason_to_end
from . import recall
from .effects import ad_of, asked_once, effects_on_answer, log_truth
from .participant import SimulatedParticipant, keyed_rng, scale_cutoffs

# How well a stimulus is liked, from about -2 to 2, where its block has a model of that.
Appeal = Callable[[SimulatedParticipant], float]

# The chances that a question is left blank, that "other" is chosen, that an answer ends the session, and
# that one of several options is ticked.
_LEFT_BLANK = 0.12
_OTHER = 0.06
_SCREENED_OUT = 0.15
_TICKED = 0.4
_AGE = re.compile(r"(\b|_)age(\b|_)|how old", re.IGNORECASE)
_AGES = (18, 80)
# On a scale from -2 for the youngest to 2 for the oldest.
_USUAL_AGE = -0.7
_MOST_STEPS = 200
_REMARKS = ("Nothing in particular", "Nice colours", "Too much text", "I am not sure", "Clear, but dull")
_OTHER_ANSWERS = ("It depends", "Something else", "A bit of each")
_NO_BRAND = ("none", "I don't remember", "no idea")
_REHEARSAL_TRIES = 200


def simulated_answer(stage: Stage, question: Question, stimulus: str, appeal: Appeal | None) -> Reply:
    """It follows from the person's seed. In the real window it passes screeners, to rehearse the rest."""
    for attempt in range(_REHEARSAL_TRIES):
        reply = _Answerer(stage, question, stimulus, appeal, attempt).reply()
        if not (stage.display.live and reason_to_end([question], {question.name: reply}, Counter())):
            break
    return reply


def segment_of(stage: Stage, name: str) -> list[str]:
    """The options that this person chooses in a question that is asked once, whenever that is."""
    question = asked_once(stage.study).get(name)
    if not isinstance(question, ListQuestion):
        return []
    assert stage.participant
    notes = stage.participant.notes
    if ("segment", name) not in notes:
        notes["segment", name] = []
        if is_shown(question, {one: segment_of(stage, one) for one in question.show_if}):
            reply = simulated_answer(stage, question, "", None)
            notes["segment", name] = [question.labels[at] for at in reply.options]
    return notes["segment", name]


class _Answerer:
    def __init__(
        self, stage: Stage, question: Question, stimulus: str, appeal: Appeal | None, attempt: int = 0
    ) -> None:
        assert stage.participant
        self.stage = stage
        self.person = stage.participant
        self.question = question
        self.stimulus = stimulus
        self.ad = ad_of(stage, stimulus)
        self.appeal = appeal
        occasion = stage.trial if stimulus else self._block_name()
        self.rng = keyed_rng(self.person.seed, "answer", question.name, stimulus, occasion, attempt)
        self.planted = [
            one.answers[question.name] for one in effects_on_answer(stage, question.name, stimulus)
        ]

    def _block_name(self) -> str:
        """A question that is asked before and after the ads gets two answers."""
        blocks = self.stage.study.blocks_of(QuestionsBlock)
        return next(
            (block.name for block in blocks if any(one is self.question for one in block.questions)), ""
        )

    def reply(self) -> Reply:
        question = self.question
        if question.optional and self.rng.random() < _LEFT_BLANK:
            return Reply()
        match question:
            case ChoiceQuestion():
                return self._with_other(question, [self._choice(question)])
            case SeveralQuestion():
                return self._with_other(question, self._several(question))
            case ScaleQuestion():
                points = np.arange(1.0, len(question.options) + 1)
                return Reply(options=(int(self._graded(points, self._liking(), self._opinion())) - 1,))
            case SliderQuestion():
                values = _steps(question.min, question.max, question.step_size)
                return Reply(number=self._graded(values, self._liking(), self._opinion()))
            case NumberQuestion():
                return Reply(number=self._number(question))
            case TextQuestion():
                return Reply(text=self._text(question))

    def _liking(self) -> float:
        """What everyone shares, on a scale that spans about -2 to 2."""
        if self.appeal:
            return self.appeal(self.person)
        return 0.4 * self.person.planted("appeal", self.ad or self.question.name)

    def _opinion(self) -> float:
        """Standard normal. Of its variance, a quarter is their way of answering and a quarter taste."""
        taste = self.person.trait("taste", self.ad or self.question.name)
        return 0.5 * self.person.trait("generosity") + 0.5 * taste + 0.5**0.5 * self.rng.standard_normal()

    def _graded(self, values: NDArray, centre: float, opinion: float) -> float:
        """One of some evenly spaced values."""
        step = float(values[1] - values[0]) if len(values) > 1 else 1
        wanted = sum(one for one in self.planted if not isinstance(one, dict))
        moved = _moved_centre(len(values), centre, wanted / step) if wanted else centre
        before, after = (float(values[0]) + step * _mean_place(len(values), one) for one in (centre, moved))
        log_truth(self.stage, self.stimulus, self.question.name, before, after - before)
        return float(values[np.searchsorted(scale_cutoffs(len(values)), moved + opinion)])

    def _number(self, question: NumberQuestion) -> float:
        least, most = question.limits
        youngest, oldest = max(_AGES[0], least), min(_AGES[1], most)
        if youngest < oldest and _AGE.search(f"{question.name} {question.text}"):
            return self._graded(_steps(youngest, oldest, 1), _USUAL_AGE, self.rng.standard_normal())
        # Without limits, the numbers reach a little past any that end the session.
        ends = [one for one in (question.end_below, question.end_above) if one is not None]
        low = least if math.isfinite(least) else min(0, most - 20, *(math.floor(one) - 5 for one in ends))
        high = most if math.isfinite(most) else max(low + 20, *(2 * abs(one) for one in [0, *ends]))
        values = _steps(low, high, 1 if high - low >= 2 else 10**-question.decimals)
        if self.stimulus:
            return self._graded(values, self._liking(), self._opinion())
        return self._graded(values, -0.5, self.rng.standard_normal())

    def _added_shares(self, labels: list[str]) -> NDArray:
        by_option = [one for one in self.planted if isinstance(one, dict)]
        return np.array([sum(one.get(label, 0) for one in by_option) for label in labels], float)

    def _log_shares(self, labels: list[str], before: NDArray, after: NDArray) -> None:
        for at in np.flatnonzero(self._added_shares(labels)).tolist():
            measure = f"{self.question.name}: {labels[at]}"
            log_truth(self.stage, self.stimulus, measure, before.item(at), after.item(at) - before.item(at))

    def _choice(self, question: ChoiceQuestion) -> int:
        """About an ad, the later options go with liking it, as in "No", "Yes"."""
        labels = question.labels
        if self.stimulus:
            before = np.diff([0, *ndtr(scale_cutoffs(len(question.options)) - self._liking()), 1])
        else:
            ends = np.isin(question.options, question.end_if)
            each_ending = _SCREENED_OUT / max(1, ends.sum())
            each_passing = (1 - _SCREENED_OUT) / max(1, (~ends).sum())
            before = np.where(ends, each_ending, each_passing)
        before = before / before.sum()
        if question.other:
            before = np.append((1 - _OTHER) * before, _OTHER)
        after = _with_shares_added(before, self._added_shares(labels))
        self._log_shares(labels, before, after)
        rank = ndtr(self._opinion()) if self.stimulus else self.rng.random()
        return int(np.searchsorted(np.cumsum(after)[:-1], rank, "right"))

    def _several(self, question: SeveralQuestion) -> list[int]:
        labels = question.labels
        is_exclusive = np.isin(labels, question.exclusive)
        if self._is_aided_recall(question):
            ticks = [recall.recalls(self.stage, self.person, label, aided=True) for label in labels]
        else:
            before = np.where(np.isin(labels, [*question.end_if, question.other]), _OTHER, _TICKED)
            after = np.clip(before + self._added_shares(labels), 0, 1)
            self._log_shares(labels, before, after)
            noise = self.rng.standard_normal(len(labels))
            ticks = ndtr(0.4 * self.person.trait("ticking") + 0.84**0.5 * noise) < after
        ticked = np.flatnonzero(ticks & ~is_exclusive).tolist()
        if ticked or (question.optional and not question.exclusive):
            return ticked
        # One must be ticked. It is none with a planted share, so that those stay as stated.
        spare = is_exclusive if question.exclusive else self._added_shares(labels) == 0
        return [int(self.rng.choice(np.flatnonzero(spare) if spare.any() else len(labels)))]

    def _is_aided_recall(self, question: SeveralQuestion) -> bool:
        """A list with brands of the study's ads, after some were shown."""
        if self.stimulus or self.planted or not recall.has_seen_ads(self.stage):
            return False
        return any(recall.is_brand(self.stage, option) for option in question.options)

    def _with_other(self, question: OptionsQuestion, options: list[int]) -> Reply:
        text = self._one_of(_OTHER_ANSWERS) if len(question.options) in options else ""
        return Reply(options=tuple(options), text=text)

    def _text(self, question: TextQuestion) -> str:
        if not question.codes:
            return self._one_of(_REMARKS)
        brands = recall.free_recall(self.stage, self.person, question.codes)
        return self._one_of((", ", " and ", "; ")).join(brands) or self._one_of(_NO_BRAND)

    def _one_of(self, texts: tuple[str, ...]) -> str:
        return texts[self.rng.integers(len(texts))]


def _steps(low: float, high: float, step: float) -> NDArray:
    """Values that a question accepts, thinned out where there are very many."""
    count = math.floor((high - low) / step + 1e-9)
    return (low + step * np.arange(0, count + 1, max(1, math.ceil(count / _MOST_STEPS)))).round(6)


def _mean_place(points: int, centre: float) -> float:
    """The mean answer of people around this centre, counting the scale's points from 0."""
    return float(ndtr(centre - scale_cutoffs(points)).sum())


@lru_cache(maxsize=1024)
def _moved_centre(points: int, centre: float, places: float) -> float:
    """The centre at which the mean is so many places higher, or as near to that as the scale allows."""
    centres = np.linspace(-7, 7, 1401)
    means = ndtr(centres[:, None] - scale_cutoffs(points)).sum(axis=1)
    return float(np.interp(_mean_place(points, centre) + places, means, centres))


def _with_shares_added(shares: NDArray, added: NDArray) -> NDArray:
    """The options that are not named make up the difference, in proportion."""
    named = added != 0
    after = np.clip(shares + added, 0, 1)
    if named.any() and not named.all():
        after[~named] *= max(0, 1 - after[named].sum()) / shares[~named].sum()
    return after / after.sum() if after.any() else shares
