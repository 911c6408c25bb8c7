"""Answers to a lab's own questions. A question's name is its measure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from typing_extensions import assert_never

from ...configs.blocks import Block
from ...configs.blocks.questions import QuestionsBlock
from ...configs.blocks.video import VideoBlock
from ...configs.questions import (
    ChoiceQuestion,
    NumberQuestion,
    Question,
    ScaleQuestion,
    SeveralQuestion,
    SliderQuestion,
    TextQuestion,
)
from ...configs.study import Study
from ...stimuli.shown.earlier import earlier_questions
from ...stimuli.shown.questions import questions_in
from ..study.person import Person
from .ad_links import with_ads
from .brands import find_brands
from .exposures import Exposures
from .measure import Measure, MeasureKind, MeasureRow
from .options import scale_values, yes_place

_BLANK_ANSWER = {"value": math.nan, "label": "", "text": "", "reason": ""}


def questions_of(study: Study, block: Block) -> list[Question]:
    """Also as they were asked before any change to the study."""
    earlier = [one for one in earlier_questions(study, block) if not built_in_name(one, block)]
    return [*block.asked, *earlier]


def built_in_name(earlier: Question, block: Block) -> str:
    """Which of a block's built-in questions an earlier question was. Empty if it was the lab's own."""
    built_in = questions_in(block).keys() - {question.name for question in block.asked}
    name = earlier.name.rpartition("@")[0] or earlier.name
    return name if name in built_in else ""


def first_mention_name(question: str) -> str:
    # No question's own name can have a full stop.
    return f"{question}.first"


def scale_kind(name: str, text: str, options: Sequence[str], values: tuple[float, ...] = ()) -> MeasureKind:
    values = values or scale_values(options)
    points = ", ".join(
        f"{value:g}" if label in ("", f"{value:g}") else f"{value:g} = {label}"
        for value, label in zip(values, options, strict=True)
    )
    return MeasureKind(name, text, "scale", "", f"“{text}” {points}.", "answer", values, tuple(options))


def _question_kind(question: Question, block: Block) -> MeasureKind:
    kind = MeasureKind(question.name, question.text, "number", "", f"“{question.text}”", "answer")
    match question:
        case ScaleQuestion():
            return scale_kind(question.name, question.text, question.options)
        case ChoiceQuestion() if (yes := _yes_place(question, block)) is not None:
            labels = question.options[1 - yes], question.options[yes]
            meaning = f"0 = {labels[0]}, 1 = {labels[1]}."
            return replace(kind, kind="share", labels=labels, description=f"{kind.description} {meaning}")
        case ChoiceQuestion() | SeveralQuestion():
            meaning = "A row for each option, which `label` names: 1 if it was chosen."
            labels = tuple(question.labels)
            return replace(kind, kind="choice", labels=labels, description=f"{kind.description} {meaning}")
        case TextQuestion() if question.codes:
            description = f"{kind.description} A row for each brand, which `label` names: 1 if it was named."
            labels = tuple(question.codes)
            return replace(kind, kind="choice", topic="recall", labels=labels, description=description)
        case TextQuestion():
            return replace(kind, kind="text", description=f"{kind.description} `label` has the answer.")
        case SliderQuestion() | NumberQuestion():
            return kind
        case _:
            assert_never(question)


def _yes_place(question: ChoiceQuestion, block: Block) -> int | None:
    if isinstance(block, VideoBlock) and not block.questions:
        return 1  # `sharing_options` has no before yes, in whatever language.
    return yes_place(question.labels)


def _kinds(study: Study, block: Block) -> list[MeasureKind]:
    kinds = []
    for question in questions_of(study, block):
        kind = _question_kind(question, block)
        kinds.append(kind)
        if kind.topic == "recall":
            name, title = first_mention_name(kind.name), f"{kind.title} (named first)"
            description = f"“{kind.title}” A row for each brand: 1 if it was named before the others."
            kinds.append(replace(kind, name=name, title=title, description=description))
    return kinds


def _rows(person: Person, exposures: Exposures) -> pd.DataFrame:
    block = exposures.block
    asked = {one.name: (one, _question_kind(one, block)) for one in questions_of(person.study, block)}
    viewings = _viewings_asked_about(person, exposures.trials)
    given: dict[tuple[str, str, str], list[MeasureRow]] = {}
    for answer in _stored_answers(person):
        if answer["trial"] in viewings and answer["question"] in asked:
            given.setdefault((answer["trial"], answer["stimulus"], answer["question"]), []).append(answer)
    rows, typed = [], set()
    for (trial, stimulus, name), answers in given.items():
        question, kind = asked[name]
        # Of words that were asked for twice no mean can be taken. The first are the unprompted ones.
        if isinstance(question, TextQuestion):
            if (stimulus, viewings[trial], name) in typed:
                continue
            typed.add((stimulus, viewings[trial], name))
        about = {
            "stimulus": stimulus,
            "viewing": viewings[trial],
            "measure": name,
            "is_option": kind.kind == "choice",
        }
        rows += [about | _BLANK_ANSWER | row for row in _answer_rows(question, kind, answers)]
    rows = _averaged(rows)
    if isinstance(block, QuestionsBlock):
        rows = with_ads(rows, person, block)
    return pd.DataFrame(rows)


def _stored_answers(person: Person) -> list[MeasureRow]:
    """As `to_dict("records")` gives them, in a tenth of the time."""
    columns = person.answers.columns.tolist()
    return [dict(zip(columns, cells, strict=True)) for cells in person.answers.to_numpy(object)]


def _viewings_asked_about(person: Person, trials: pd.DataFrame) -> dict[str, int]:
    """By trial, for those with the lab's questions, whose names a block's built-in ones may have too."""
    events = person.session["events"]
    rating_a_page = set(events["trial"].to_numpy()[events["event"].to_numpy() == "comprehension"])
    viewings = {}
    columns = (trials[name] for name in ("trial", "kind", "about", "role", "viewing"))
    for trial, kind, about, role, viewing in zip(*columns, strict=True):
        asks = kind == "questions" or about != ""
        if asks and role != "test" and trial not in rating_a_page:
            viewings[trial] = viewing
    return viewings


def _answer_rows(question: Question, kind: MeasureKind, answers: list[MeasureRow]) -> Iterator[MeasureRow]:
    """`answers` has the stored rows of one question, asked once."""
    value, label = answers[0]["value"], answers[0]["label"]
    is_blank = math.isnan(value) and not label
    if isinstance(question, TextQuestion) and question.codes:
        named = [mention.brand for mention in find_brands(label, question) if mention.counts]
        for brand in question.codes:
            yield {"label": brand, "text": label, "value": float(brand in named)}
        for brand in question.codes:
            measure = first_mention_name(question.name)
            yield {"measure": measure, "label": brand, "text": label, "value": float(brand in named[:1])}
    elif kind.kind == "choice" and is_blank and isinstance(question, ChoiceQuestion):
        yield from ({"label": option, "reason": "not answered"} for option in kind.labels)
    elif kind.kind == "choice":
        typed = {answer["value"]: typed_beside(answer) for answer in answers}
        for place, option in enumerate(kind.labels, 1):
            yield {"label": option, "value": float(place in typed), "text": typed.get(place, "")}
    elif is_blank:
        yield {"reason": "not answered"}
    elif kind.kind == "scale":
        yield {"label": label, "value": kind.values[int(value) - 1]}
    elif isinstance(question, ChoiceQuestion):
        yield {"label": label, "value": float(question.options[int(value) - 1] == kind.labels[1])}
    elif kind.kind == "text":
        yield {"label": label}
    else:
        yield {"value": value}


def typed_beside(answer: MeasureRow) -> str:
    """What was typed beside "other". Format 1 has no such column."""
    text = answer.get("text")
    return text if isinstance(text, str) else ""


def _averaged(rows: list[MeasureRow]) -> list[MeasureRow]:
    """One row for a question that was asked about a stimulus several times, as in a block with repeats."""
    alike: dict[tuple, list[MeasureRow]] = {}
    for row in rows:
        option = row["label"] if row["is_option"] else ""
        alike.setdefault((row["stimulus"], row["viewing"], row["measure"], option), []).append(row)
    return [_mean_row(own) for own in alike.values()]


def _mean_row(rows: list[MeasureRow]) -> MeasureRow:
    values = [row["value"] for row in rows if not math.isnan(row["value"])]
    if not values:
        return rows[0]
    labels = {row["label"] for row in rows}
    label = rows[0]["label"] if len(labels) == 1 else ""
    return rows[0] | {"value": math.fsum(values) / len(values), "label": label, "reason": ""}


ANSWERS = Measure("answers", _kinds, _rows)
