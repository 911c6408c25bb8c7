"""A feed, a video player or a saved page: what could be seen of each ad, and what was watched of a video."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from typing_extensions import override

from ....configs.blocks import AnyContext
from ....stimuli.contexts.surrounds import SURROUND
from ...measures.measure import MeasureKind
from ...report.parts import Summary
from ...study.person import Person
from ...study.rows import CommonRows, Rows, joined
from ..protocol import BlockAnalysis
from .exposure import ad_rows
from .measures import context_kinds, context_measures
from .page_looks import page_looks
from .watching import first_plays


@dataclass(frozen=True)
class ContextRows(Rows):
    ads: pd.DataFrame
    attention: pd.DataFrame
    page_looks: pd.DataFrame
    # These two are by video.
    epochs: Mapping[str, pd.DataFrame]
    moments: Mapping[str, pd.DataFrame]


class ContextAnalysis(BlockAnalysis[AnyContext, ContextRows]):
    @override
    def attention(self, person: Person) -> pd.DataFrame:
        """Without the surrounds, whose ids mean nothing to anyone."""
        table = super().attention(person)
        return table[~table["stimulus"].str.startswith(SURROUND)] if len(table) else table

    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> ContextRows | None:
        trials = person.trials("answers", self.block)
        visits = trials[trials["role"] == "exposure"].to_dict("records")
        if not visits:
            return None
        ads = joined([ad_rows(person, visit, attention) for visit in visits])
        looks = joined([page_looks(person, visit) for visit in visits])
        return ContextRows(ads, attention, looks, *first_plays(person, self.block, visits))

    @override
    def kinds(self) -> list[MeasureKind]:
        return context_kinds(self.block)

    @override
    def measures(self, person: Person, rows: ContextRows) -> pd.DataFrame:
        return context_measures(rows.ads, self.block)

    @override
    def summarise(self, rows: ContextRows, common: CommonRows) -> Summary:
        from .sections import attention_section, procedure, skipping_section
        from .timelines import timelines_summary

        summary = Summary({"attention": rows.attention}, methods=[procedure(self.block, rows.ads)])
        if len(rows.page_looks):
            summary.tables["page_looks"] = rows.page_looks
        if rows.ads.empty:
            return summary
        timelines = timelines_summary(self.study, self.block, rows.epochs, rows.moments)
        return (
            summary
            + attention_section(self.study, self.block, rows.ads, rows.page_looks)
            + skipping_section(rows.ads, timelines.tables.get("timeline", pd.DataFrame()))
            + timelines
        )

    @override
    def of_nobody(self) -> Summary:
        from ...report.scales import without_result

        reason = "No visit was completed and kept by the exclusion rules."
        return without_result(f"Ads in the {self.block.setting}", reason)
