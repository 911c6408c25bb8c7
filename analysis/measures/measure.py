"""How a measure is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ...configs.blocks import Block
from ...configs.study import Study
from ..study.person import Person
from .exposures import Exposures

# - `share` is 0 or 1. Where someone was asked the same thing several times, it is their mean.
#   A part of a whole, from 0 to 1, is one too.
# - `scale` takes one of `values`.
# - `choice` has a row of 0 or 1 for each of `labels`, so it is summarised label by label.
# - `latency` is blank for someone who never looked.
# - `amount` is skewed and starts from 0, as times and counts do.
# - `text` has only a label, and cannot be summarised.
Kind = Literal["share", "scale", "choice", "latency", "amount", "number", "text"]
Topic = Literal["attention", "answer", "recall", "heart", "pupil", "other"]
# One row of a table, by column.
MeasureRow = dict[str, Any]


@dataclass(frozen=True)
class MeasureKind:
    """What one name in the `measure` column stands for."""

    name: str
    # For a heading. A question's is its text.
    title: str
    kind: Kind
    unit: str = ""
    # For the dictionary.
    description: str = ""
    topic: Topic = "other"
    # A scale's numbers, from least to most.
    values: tuple[float, ...] = ()
    # The words of a scale's or a choice's options. For a share, those of 0 and of 1, if it has any.
    labels: tuple[str, ...] = ()
    # False where a difference would mislead, as one in the pupil would before light is allowed for.
    is_compared: bool = True
    # The measure that holds a modelled part which was taken from this one. Comparisons doubt the model.
    adjusted_by: str = ""


@dataclass(frozen=True)
class Measure:
    """Turns one signal into rows of the `measures` table, for any block."""

    # `heart`, or a table of the session file such as `gaze`. Someone who lacks it gets no rows.
    signal: str
    # What it gives for a block. If that is nothing, it is not run.
    kinds: Callable[[Study, Block], list[MeasureKind]]
    # `stimulus, measure, value`, and any of `viewing, region, label, text, reason`. A stimulus goes by
    # its id or its label, and "" stands for the block as a whole.
    rows: Callable[[Person, Exposures], pd.DataFrame]
