"""What a kind of block adds to the analysis. Attention, answers and heart are measured for all alike."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import pandas as pd
from typing_extensions import override

from ...configs.blocks import Block
from ...configs.study import Study
from ..measures.measure import MeasureKind
from ..report.parts import Summary
from ..study.person import Person, Watching
from ..study.rows import CommonRows, Rows

B = TypeVar("B", bound=Block, covariant=True)
R = TypeVar("R", bound=Rows)


class BlockAnalysis(ABC, Generic[B, R]):
    def __init__(self, study: Study, block: B) -> None:
        self.study = study
        self.block = block

    def attention(self, person: Person) -> pd.DataFrame:
        """`Person.attention` for the block's exposures. A stimulus's showings in one viewing are pooled."""
        watching = self.watching(person)
        return person.attention_while(watching) if watching else pd.DataFrame()

    def watching(self, person: Person) -> Watching | None:
        """What the block's attention is measured over. None if the person was shown nothing."""
        trials = person.trials("answers", self.block)
        shown = trials[trials["role"] == "exposure"]
        if shown.empty:
            return None
        return Watching(person.scene_map, dict(zip(shown["trial"], self.exposure_names(shown), strict=True)))

    def exposure_names(self, trials: pd.DataFrame) -> list[str]:
        """For each trial, the `exposure` under which it is pooled."""
        return [self.block.name] * len(trials)

    @abstractmethod
    def measure(self, person: Person, attention: pd.DataFrame) -> R | None:
        """One person's rows, from the trials that `person.trials` allows. They are cached."""

    def kinds(self) -> list[MeasureKind]:
        """What `measures` gives."""
        return []

    def measures(self, person: Person, rows: R) -> pd.DataFrame:
        """The block's own part of the `measures` table: `stimulus, measure, value`, and any `region`."""
        return pd.DataFrame()

    @abstractmethod
    def summarise(self, rows: R, common: CommonRows) -> Summary:
        """From everyone's rows, which have gained `participant`. `common` has only this block's trials."""

    def of_nobody(self) -> Summary:
        """What is said if nobody has rows."""
        return Summary()


class PlainAnalysis(BlockAnalysis[Block, Rows]):
    """For a block that has no speciality."""

    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> None:
        return None

    @override
    def summarise(self, rows: Rows, common: CommonRows) -> Summary:
        return Summary()
