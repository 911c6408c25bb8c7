"""A row for each person: their conditions, and their answers to the questions that are asked once."""

import pandas as pd

from ...configs.blocks.questions import QuestionsBlock
from .person import Person


def person_row(person: Person) -> pd.DataFrame:
    row = {factor: person.levels.get(factor, "") for factor in person.study.config.factors}
    for block in person.study.blocks_of(QuestionsBlock):
        answers = person.answers_in(block)
        row |= dict(zip(answers["question"], answers["label"], strict=True))
    return pd.DataFrame([row])
