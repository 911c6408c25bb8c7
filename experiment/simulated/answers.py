"""How the simulated participant answers a lab's own questions.

Every answer is a standard normal value of the person's, cut into the question's options or numbers. A
planted effect moves the cuts just so far that the mean, or an option's share, changes by the stated amount.
"""

import math
import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ...configs.blocks.questions import QuestionsBlock
from ...configs.questions import (
    ChoiceQuestion,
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
from . import recall
from .effects import ad_of, asked_once, effects_on_answer, log_truth
from .participant import SimulatedParticipant, keyed_rng

# How well a stimulus is liked, from about -2 to 2, where its block has a model of that.
Appeal = Callable[[SimulatedParticipant], float]

_LEFT_BLANK, _OTHER, _SCREENED_OUT, _TICKED = 0.12, 0.06, 0.15, 0.4
_AGE = re.compile(r"(\b|_)age(\b|_)|how old", re.IGNORECASE)
_AGES, _USUAL_AGE = (18, 80), -0.7
_MOST_STEPS = 200
_REMARKS = ("Nothing in particular", "Nice colours", "Too much text", "I am not sure", "Clear, but dull")
_OTHER_ANSWERS = ("It depends", "Something else", "A bit of each")
_NO_BRAND = ("none", "I don't remember", "no idea")
_REHEARSAL_TRIES = 200


def simulated_answer(stage: Stage, question: Question, stimulus: str, appeal: Appeal | None) -> Reply:
    """It follows from the person's seed. In the real window it passes screeners, to rehearse the rest."""
    reply = _Answerer(stage, question, stimulus, appeal).reply()
    if stage.display.live and question.screens_out:
        retries = (_Answerer(stage, question, stimulus, appeal, again) for again in range(_REHEARSAL_TRIES))
        return next((one for retry in retries if _is_safe(question, one := retry.reply())), reply)
    return reply


def segment_of(stage: Stage, name: str) -> set[str]:
    """The options that this person chooses in a question that is asked once, whenever that is."""
    question = asked_once(stage.study).get(name)
    assert stage.participant
    if not isinstance(question, OptionsQuestion | ScaleQuestion):
        return set()
    notes = stage.participant.notes
    if ("segment", name) not in notes:
        notes["segment", name] = set()
        if all(not segment_of(stage, one).isdisjoint(after) for one, after in question.show_if.items()):
            reply = simulated_answer(stage, question, "", None)
            notes["segment", name] = {option_labels(question)[at] for at in reply.options}
    return notes["segment", name]


def option_labels(question: OptionsQuestion | ScaleQuestion) -> list[str]:
    has_other = isinstance(question, OptionsQuestion) and question.other
    return [*question.options, question.other] if has_other else list(question.options)


def _is_safe(question: Question, reply: Reply) -> bool:
    if not isinstance(question, OptionsQuestion):
        return True
    return not any(option_labels(question)[at] in (*question.end_if, *question.quota) for at in reply.options)


class _Answerer:
    def __init__(
        self, stage: Stage, question: Question, stimulus: str, appeal: Appeal | None, attempt: int = 0
    ) -> None:
        assert stage.participant
        self.stage, self.person, self.stimulus, self.appeal = stage, stage.participant, stimulus, appeal
        self.person.stage = stage
        self.question, self.ad = question, ad_of(stage, stimulus)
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
                values = _steps(question.min, question.max)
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
        step = values[1] - values[0] if len(values) > 1 else 1
        wanted = sum(one for one in self.planted if not isinstance(one, dict))
        moved = _moved_centre(len(values), centre, wanted / step) if wanted else centre
        before, after = (values[0] + step * _mean_place(len(values), one) for one in (centre, moved))
        log_truth(self.stage, self.stimulus, self.question.name, before, after - before)
        return float(values[np.searchsorted(_cutoffs(len(values)), moved + opinion)])

    def _number(self, question: NumberQuestion) -> float:
        low, high = question.min, question.max
        if _AGE.search(f"{question.name} {question.text}"):
            youngest = max(_AGES[0], -math.inf if low is None else low)
            oldest = min(_AGES[1], math.inf if high is None else high)
            if youngest < oldest:
                return self._graded(_steps(youngest, oldest), _USUAL_AGE, self.person.trait("age"))
        if low is None:
            low = 0 if high is None or high > 0 else high - 20
        values = _steps(low, low + 20 if high is None else high)
        if self.stimulus:
            return self._graded(values, self._liking(), self._opinion())
        return self._graded(values, -0.5, self.rng.standard_normal())

    def _added_shares(self, labels: list[str]) -> NDArray:
        by_option = [one for one in self.planted if isinstance(one, dict)]
        return np.array([sum(one.get(label, 0) for one in by_option) for label in labels], float)

    def _log_shares(self, labels: list[str], before: NDArray, after: NDArray) -> None:
        for at in np.flatnonzero(self._added_shares(labels)):
            measure = f"{self.question.name}: {labels[at]}"
            log_truth(self.stage, self.stimulus, measure, before[at], after[at] - before[at])

    def _choice(self, question: ChoiceQuestion) -> int:
        """About an ad, the later options go with liking it, as in "No", "Yes"."""
        labels, count = option_labels(question), len(question.options)
        if self.stimulus:
            before = np.diff([0, *ndtr(_cutoffs(count) - self._liking()), 1])
        else:
            ends = np.isin(question.options, question.end_if)
            before = np.where(
                ends, _SCREENED_OUT / max(1, ends.sum()), (1 - _SCREENED_OUT) / max(1, (~ends).sum())
            )
        before = before / before.sum()
        if question.other:
            before = np.append((1 - _OTHER) * before, _OTHER)
        after = _with_shares_added(before, self._added_shares(labels))
        self._log_shares(labels, before, after)
        rank = ndtr(self._opinion()) if self.stimulus else self.rng.random()
        return int(np.searchsorted(np.cumsum(after)[:-1], rank, "right"))

    def _several(self, question: SeveralQuestion) -> list[int]:
        """A list with brands of the study's ads is aided recall."""
        labels = option_labels(question)
        is_recall = not self.stimulus and not question.screens_out
        if (
            is_recall
            and not self.planted
            and any(recall.is_brand(self.stage, one) for one in question.options)
        ):
            options = enumerate(question.options)
            ticked = [
                at for at, brand in options if recall.recalls(self.stage, self.person, brand, aided=True)
            ]
        else:
            rare = np.isin(labels, [*question.end_if, question.other])
            before = np.where(rare, _OTHER, _TICKED)
            after = np.clip(before + self._added_shares(labels), 0, 1)
            self._log_shares(labels, before, after)
            ranks = ndtr(
                0.4 * self.person.trait("ticking") + 0.84**0.5 * self.rng.standard_normal(len(labels))
            )
            ticked = np.flatnonzero(ranks < after).tolist()
        return ticked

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


def _steps(low: float, high: float) -> NDArray:
    """Round numbers between two limits: whole ones, where there are a few."""
    first, last = math.ceil(low), math.floor(high)
    if last - first < 2:
        return np.linspace(low, high, 11).round(6)
    return np.arange(first, last + 1, math.ceil((last - first) / _MOST_STEPS), dtype=float)


def _cutoffs(points: int) -> NDArray:
    return np.linspace(-2, 2, points + 1)[1:-1]


def _mean_place(points: int, centre: float) -> float:
    """From 0."""
    return float(ndtr(centre - _cutoffs(points)).sum())


@lru_cache(maxsize=1024)
def _moved_centre(points: int, centre: float, places: float) -> float:
    """The centre at which the mean is so many places higher, or as near to that as the scale allows."""
    centres = np.linspace(-7, 7, 1401)
    means = ndtr(centres[:, None] - _cutoffs(points)).sum(axis=1)
    return float(np.interp(_mean_place(points, centre) + places, means, centres))


def _with_shares_added(shares: NDArray, added: NDArray) -> NDArray:
    """The options that are not named make up the difference, in proportion."""
    named = added != 0
    after = np.clip(shares + added, 0, 1)
    if named.any() and not named.all():
        after[~named] *= max(0, 1 - after[named].sum()) / shares[~named].sum()
    return after / after.sum() if after.any() else shares
