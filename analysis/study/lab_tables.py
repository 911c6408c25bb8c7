"""Brings in the tables that the lab itself keeps. They are read at each analysis, and never cached."""

from dataclasses import replace

from ...configs.study import Study
from ..measures.recall_codes import coded_recall
from ..report.parts import Summary
from .rows import CommonRows
from .variables import with_variables


def with_lab_tables(study: Study, common: CommonRows) -> tuple[CommonRows, Summary, list[str]]:
    """The rows with the lab's variables and corrections, the recall codings, and what was left out."""
    people, unmatched = with_variables(study, common.people)
    measures, codes, unused = coded_recall(study, common.measures)
    summary = Summary()
    if len(codes):
        method = (
            "Typed answers were coded by brand, whatever their case, accents and spacing. Near spellings "
            "counted, unless they were ordinary words or as near to another brand. The researchers overruled "
            f"{codes['corrected'].sum()} of the {len(codes)} codings."
        )
        summary = Summary({"recall_codes": codes}, methods=[method])
    return replace(common, people=people, measures=measures), summary, unmatched + unused
