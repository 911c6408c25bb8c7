"""Asks a list of a lab's own questions, once or about a stimulus, with a way back through it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...configs.blocks.common import StimulusBlock
from ...configs.questions import ListQuestion, OptionsQuestion, Question, TextQuestion
from ...core.replies import Reply, number_text
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.catalogue import question_picture_id
from ...stimuli.stimulus import StillStimulus, VideoStimulus
from ..screen.display import Item, Picture
from ..screen.forms.form import Backdrop, Given, fill_in
from ..screen.forms.last_chance import LastChanceForm
from ..screen.forms.options import exclusive_indices
from ..screen.progress import session_bar
from ..screen.questions import Placing, above_buttons, ask_question, store_answer
from ..screen.stage import Stage
from ..screen.widgets import in_reading_order, part
from ..session.screening import CHOSEN, chosen_in, is_shown
from ..simulated.answers import Appeal, simulated_answer
from ..simulated.participant import keyed_rng
from .page_picture import page_picture
from .protocol import Trial

SECONDS_PER_QUESTION = 4
_MOST_OPTIONS_UNDER_A_LARGE_PICTURE = 11

# Draws something inside the area that it is given, above a question.
Beside = Callable[[Stage, Rect], Sequence[Item]]


class Questionnaire(NamedTuple):
    block: str
    questions: Sequence[Question]
    # What they are about, with how the simulated participant likes it and what reminds people of it.
    stimulus: str = ""
    appeal: Appeal | None = None
    beside: Beside | None = None
    # It stands in for `beside` if the session is resumed here, when nobody can know what "this ad" is.
    on_resuming: Beside | None = None


def questions_about(
    trial: Trial,
    block: StimulusBlock,
    name: str = "",
    appeal: Appeal | None = None,
    reminder: bool = False,
    beside: Beside | None = None,
) -> Iterator[Trial]:
    """The trial that asks the block's questions about another, if it has any.

    Above each question stands what `beside` draws or, with `reminder`, the trial's own still or frame.
    A still or a frame of a video also stands there if the session is resumed at these questions.
    """
    drawing = {"still": _still, "video": _middle_frame}.get(trial.kind)
    if reminder:
        beside = partial(drawing or _still, stimulus=trial.stimulus)
    if block.asked:
        on_resuming = partial(drawing, stimulus=trial.stimulus) if drawing else None
        questionnaire = Questionnaire(block.name, block.asked, trial.stimulus, appeal, beside, on_resuming)
        yield Trial(
            name or f"{trial.name}/questions",
            "questions",
            "questions",
            trial.stimulus,
            about=trial.name,
            details=trial.details,
            run=partial(ask_questions, questionnaire=questionnaire),
            expected_s=SECONDS_PER_QUESTION * len(block.asked),
            typical=trial.typical,
        )


def ask_questions(stage: Stage, questionnaire: Questionnaire) -> dict[str, Reply]:
    """Store the final answers, and return them by question."""
    if questionnaire.on_resuming and stage.first_trial == stage.trial:
        questionnaire = questionnaire._replace(beside=questionnaire.on_resuming)
    given: dict[str, Given] = {}
    try:
        _go_through(stage, questionnaire, given)
    finally:  # what was answered before an interruption is kept too
        for question in questionnaire.questions:
            if question.name in given:
                store_answer(stage, question, questionnaire.stimulus, given[question.name])
    return {name: one.reply for name, one in given.items()}


def _go_through(stage: Stage, questionnaire: Questionnaire, given: dict[str, Given]) -> None:
    """Fill `given` with the answers to every question that applies."""
    questions = questionnaire.questions
    # The questions that the way back leads through, by their index.
    trail: list[int] = []
    at = 0
    while True:
        if at == len(questions):
            if not (trail and _goes_back_at_the_end(stage, questions)):
                return
            at = trail.pop()
        question = questions[at]
        if not _applies(stage, question, questions, given):
            at += 1
            continue
        before = given.get(question.name)
        placing = _placing(stage, questionnaire, question)._replace(can_go_back=bool(trail))
        simulated = None
        if stage.participant:
            simulated = simulated_answer(stage, question, questionnaire.stimulus, questionnaire.appeal)
        answer = ask_question(stage, question, placing, simulated, before.reply if before else None)
        if answer is None:
            at = trail.pop()
            stage.log("went_back", question=questions[at].name)
            continue
        # An answer that is only confirmed keeps its first time.
        if before is None or not _is_same(answer.reply, before.reply):
            given[question.name] = answer
            for later in questions[at + 1 :]:
                if later.name in given and not _applies(stage, later, questions, given):
                    del given[later.name]
        trail = [] if question.is_final else [*trail, at]
        at += 1


def _applies(
    stage: Stage, question: Question, questions: Sequence[Question], given: dict[str, Given]
) -> bool:
    if not question.show_if:
        return True
    replies = {name: one.reply for name, one in given.items()}
    return is_shown(question, stage.memory.get(CHOSEN, {}) | chosen_in(questions, replies))


def _is_same(one: Reply, other: Reply) -> bool:
    same_number = number_text(one.number) == number_text(other.number)
    return same_number and one.options == other.options and one.text == other.text


def _goes_back_at_the_end(stage: Stage, questions: Sequence[Question]) -> bool:
    """A slip on the last question must not end a session. Everyone gets this screen, so it tells nothing."""
    if not any(question.screens_out for question in questions):
        return False
    backdrop = Backdrop(stage.study.config.texts.last_chance, session_bar(stage), can_go_back=True)
    return fill_in(stage, LastChanceForm(stage.screen.rect), backdrop, Reply()) is None


def _placing(stage: Stage, questionnaire: Questionnaire, question: Question) -> Placing:
    drawings = [questionnaire.beside] if questionnaire.beside else []
    if question.picture:
        drawings.append(partial(_still, stimulus=question_picture_id(questionnaire.block, question.name)))
    order = _option_order(stage, questionnaire.block, question)
    if not drawings:
        return Placing(above_buttons(stage), order=order)
    is_long = (
        isinstance(question, ListQuestion) and len(question.labels) > _MOST_OPTIONS_UNDER_A_LARGE_PICTURE
    )
    bottom = 0.36 if is_long or isinstance(question, TextQuestion) else 0.56
    width = 0.94 / len(drawings)
    areas = [
        part(stage.screen.rect, 0.04 + number * width, 0.03, width - 0.02, bottom - 0.03)
        for number in range(len(drawings))
    ]
    pairs = zip(drawings, in_reading_order(stage, areas), strict=True)
    beside = [item for draw, area in pairs for item in draw(stage, area)]
    return Placing(above_buttons(stage, bottom), beside, order)


def _option_order(stage: Stage, block: str, question: Question) -> list[int]:
    """A person gets the same order each time: after going back, after a resume and after each stimulus."""
    if not isinstance(question, OptionsQuestion) or not question.shuffle:
        return []
    exclusive = exclusive_indices(question)
    moving = [index for index in range(len(question.options)) if index not in exclusive]
    rng = keyed_rng(stage.seed, "options", block, question.name)
    moved = dict(zip(moving, rng.permutation(moving).tolist(), strict=True))
    order = [moved.get(index, index) for index in range(len(question.labels))]
    stage.log("options_shown", question=question.name, values=[index + 1 for index in order])
    return order


def _still(stage: Stage, area: Rect, stimulus: str) -> list[Item]:
    still = stage.catalogue[stimulus]
    assert isinstance(still, StillStimulus)
    return [page_picture(stage, stimulus, still.page, area.fit(*still.page.size_px))]


def _middle_frame(stage: Stage, area: Rect, stimulus: str) -> list[Item]:
    """The first and last frames of an ad are often black."""
    shown = stage.catalogue[stimulus]
    assert isinstance(shown, VideoStimulus)
    video = shown.video
    frame = len(video.frame_times_s) // 2
    time_s = float(video.frame_times_s[frame])
    # It has no running time, or a replay would play its sound.
    layer = Layer(stimulus, area.fit(*video.size_px), video.size_px, frame=frame)
    return [Picture(layer, (shown.path, frame), partial(shown.picture, time_s))]
