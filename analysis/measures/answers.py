"""Answers to a lab's own questions, as rows of the measures table."""

import pandas as pd

from ...configs.blocks import Block
from ..study.person import Person


def answer_measures(person: Person, block: Block) -> pd.DataFrame:
    answers = person.answers_in(block)
    viewings = person.session.trials.set_index("trial").reindex(columns=["viewing"])["viewing"]
    table = answers[["stimulus", "question", "value", "label"]].assign(viewing=answers["trial"].map(viewings))
    return table.rename(columns={"question": "measure"})
