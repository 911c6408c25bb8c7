"""A row for each person: their conditions, and their answers to the questions that are asked once."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.questions import QuestionsBlock
from ...configs.demographics import demographics_of
from ...configs.questions import (
    NumberQuestion,
    OptionsQuestion,
    Question,
    ScaleQuestion,
    SliderQuestion,
)
from ...configs.study import Study
from ..measures.answers import questions_of, typed_beside
from ..measures.options import own_numbers, scale_values
from .person import Person


class Asked(NamedTuple):
    block: Block
    question: Question


def question_columns(study: Study) -> dict[str, list[Asked]]:
    """The columns of `people` that hold answers, each with where it is asked. The first answer counts."""
    columns: dict[str, list[Asked]] = {}
    for block in study.blocks_of(QuestionsBlock):
        for question in questions_of(study, block):
            columns.setdefault(question.name, []).append(Asked(block, question))
    built_in = [
        Asked(block, one) for block in study.blocks for one in demographics_of(block, study.config.texts)
    ]
    for block, question in built_in:
        # Only the first block that has it asks a person.
        places = [one for one in built_in if one.question.name == question.name]
        column = columns.setdefault(demographic_column(study, block, question.name), [])
        column += [one for one in places if one not in column]
    return columns


def demographic_column(study: Study, block: Block, question: str) -> str:
    """A built-in question gives way to a factor of its name."""
    return f"{block.name}.{question}" if question in study.config.factors else question


def people_columns(study: Study) -> dict[str, str]:
    """What each column holds, but for `participant` and the lab's variables."""
    columns = {
        factor: f"The person's condition: {', '.join(levels)}."
        for factor, levels in study.config.factors.items()
    }
    for name, (first, *_) in question_columns(study).items():
        columns[name] = f"The answer to “{first.question.text}”"
        if _has_other(first.question):
            columns[f"{name}.other"] = f"What was typed as another answer to “{first.question.text}”"
    return columns


def person_row(person: Person) -> pd.DataFrame:
    row: dict[str, Any] = {factor: person.levels.get(factor, "") for factor in person.study.config.factors}
    block_of = dict(zip(person.session.trials["trial"], person.session.trials["block"], strict=True))
    given = defaultdict(list)
    for answer in person.answers[person.answers["stimulus"] == ""].to_dict("records"):
        given[block_of[answer["trial"]], answer["question"]].append(answer)
    for name, places in question_columns(person.study).items():
        question = places[0].question
        by_place = [given[one.block.name, question.name] for one in places]
        answers = next((own for own in by_place if own), [])
        row[name] = _cell(question, answers)
        if _has_other(question):
            row[f"{name}.other"] = "".join(map(typed_beside, answers))
    return pd.DataFrame([row])


def _has_other(question: Question) -> bool:
    return isinstance(question, OptionsQuestion) and bool(question.other)


def _cell(question: Question, answers: list[dict[Any, Any]]) -> float | str:
    """A number if the question is answered in numbers, and otherwise the words."""
    value = answers[0]["value"] if answers else math.nan
    if isinstance(question, NumberQuestion | SliderQuestion):
        return value
    if isinstance(question, ScaleQuestion):
        has_words = all(question.options) and len(set(question.options)) == len(question.options)
        if own_numbers(question.options) or not has_words:
            return value if math.isnan(value) else scale_values(question.options)[int(value) - 1]
    in_order = sorted(answers, key=lambda answer: answer["value"])
    return "; ".join(answer["label"] for answer in in_order)
