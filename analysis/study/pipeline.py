"""The one path from a study folder to results: load, quality and exclusions, tables, report sections."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...configs.study import Study, load_study
from .. import blocks as studies
from ..quality.sections import quality_summary
from ..report.methods import methods_section
from ..report.parts import Summary
from .measuring import measure_everyone

COMMON_TABLES = ("sessions", "trials", "quality", "exclusions", "incidents", "answers", "fixations")


@dataclass
class Results:
    study: Study
    summary: Summary
    # A sentence for each file that could not be used.
    problems: list[str]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.summary.tables


def analyze(study: Study | str | Path) -> Results:
    """Analyse a study. `write_results` then saves the report and the tables."""
    study = study if isinstance(study, Study) else load_study(study)
    tables, problems = measure_everyone(study)
    summary = Summary()
    for part in study.parts(studies.__name__):
        summary += part.summarise(tables, study)
    summary += quality_summary(tables, study.config.exclusions)
    summary.sections.append(methods_section(study, tables, summary.methods))
    return Results(study, Summary({name: tables[name] for name in COMMON_TABLES}) + summary, problems)
