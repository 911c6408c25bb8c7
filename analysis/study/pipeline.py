"""The one path from a study folder to results: load, quality and exclusions, tables, report sections."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...configs.blocks import Block
from ...configs.study import Study, load_study
from ...core.locking import study_lock
from ...stimuli.catalogue import Catalogue
from ...stimuli.labels import ad_labels
from ..blocks import analysis_of
from ..measures.kinds import measure_kinds
from ..quality.exclusions import left_out_people
from ..quality.sections import changes_summary, quality_findings, quality_summary
from ..report.methods import methods_section
from ..report.parts import Figure, Section, Summary
from ..report.score_methods import score_methods
from ..scores import Scores, score
from ..scores.verdicts import Verdict, verdicts
from .attendance import attendance_findings
from .cache import NotKept, fetch, fetch_all, store_in_place_of_earlier
from .imports import assumed_screens, left_out_of_imports
from .inputs import Inputs, read_inputs
from .lab_tables import with_lab_tables
from .measuring import measure_everyone
from .person_rows import Measured
from .rows import CommonRows
from .sources import Sources, current_sources
from .stacking import Stack, batch_files, stack_everyone, without_excluded

# The members of `Inputs.details_path`. DETAILS has the blocks' tables and findings, without any figure.
DETAILS, _FOR_THE_REPORT, _PEOPLE = "blocks", "report", "people"


@dataclass(kw_only=True)
class Results:
    study: Study
    summary: Summary
    # A sentence for each file that could not be used.
    problems: list[str]
    scores: Scores = field(repr=False)
    catalogue: Catalogue = field(repr=False)
    sources: Sources = field(default_factory=dict, repr=False)
    # The primary comparisons in words, the reliable ones first.
    verdicts: list[Verdict] = field(default_factory=list, repr=False)
    # By name: the words for any ad that has more than its name, as a web experience has.
    labels: dict[str, str] = field(default_factory=dict, repr=False)
    # `summary.findings` is the verdicts, then what the blocks found, then cautions about the data.
    block_findings: list[str] = field(default_factory=list, repr=False)
    cautions: list[str] = field(default_factory=list, repr=False)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.summary.tables


class StudyScores(NamedTuple):
    measured: Measured
    scores: Scores
    # How free recall was coded.
    coding: Summary
    problems: list[str]


def analyze(study: Study | str | Path) -> Results:
    """Analyse a study. `write_results` then saves the report and the tables."""
    study = study if isinstance(study, Study) else load_study(study)
    with study_lock(study.folder, "analysis"):
        inputs = read_inputs(study)
        details_path = inputs.details_path  # named now, since the lab may edit its tables meanwhile
        scored = _measure_and_score(inputs)
        blocks = _blocks_summary(inputs.study, scored, details_path)
        results = results_of(inputs, scored, blocks)
        _add_quality_and_methods(results, inputs, scored)
        return replace(results, sources=current_sources(study))


def study_scores(study: Study) -> StudyScores:
    """The part of an analysis that every block has in common."""
    with study_lock(study.folder, "analysis"):
        return _measure_and_score(read_inputs(study))


def _measure_and_score(inputs: Inputs) -> StudyScores:
    measure_everyone(inputs)
    return scores_of(inputs, stack_everyone(batch_files(inputs), remember=True))


def scores_of(inputs: Inputs, stack: Stack) -> StudyScores:
    study, measured = inputs.study, without_excluded(stack, inputs)
    common, coding, unused = with_lab_tables(study, measured.common)
    scores = score(common.measures, common.people, measure_kinds(study), study.config)
    problems = [*inputs.problems, *stack.problems, *unused]
    problems += left_out_of_imports(inputs.roll)
    return StudyScores(measured._replace(common=common), scores, coding, problems)


def results_of(inputs: Inputs, scored: StudyScores, blocks: Summary) -> Results:
    """Every table and finding. `blocks` is what the blocks' specialities add."""
    study, common, scores = inputs.study, scored.measured.common, scored.scores
    tables = common.by_name() | {"scorecards": scores.scorecards, "comparisons": scores.comparisons}
    summary = Summary(tables) + blocks + Summary(methods=score_methods(scores)) + scored.coding
    cautions = [*quality_findings(common, scored.problems), *study.changes.kept_apart()]
    cautions += attendance_findings(inputs.roll, common.sessions["participant"])
    cautions += assumed_screens(inputs.roll)
    labels = {ad: label for block in study.blocks for ad, label in ad_labels(study, block).items()}
    decided = verdicts(scores, study.config.results.segments, labels)
    summary.findings = [*(verdict.text for verdict in decided), *blocks.findings, *cautions]
    return Results(
        study=study,
        summary=summary,
        problems=scored.problems,
        scores=scores,
        catalogue=inputs.catalogue,
        verdicts=decided,
        labels=labels,
        block_findings=blocks.findings,
        cautions=cautions,
    )


def _add_quality_and_methods(results: Results, inputs: Inputs, scored: StudyScores) -> None:
    study, common = inputs.study, scored.measured.common
    results.summary += quality_summary(common, study.config.exclusions, scored.problems)
    results.summary += changes_summary(study.changes)
    results.summary.sections.append(methods_section(study, common, results.summary.methods))


def _blocks_summary(study: Study, scored: StudyScores, kept: Path) -> Summary:
    """What the blocks' specialities add. It is remembered, and no segment has a say in it."""
    people = scored.measured.common.sessions["participant"].tolist()
    with suppress(NotKept):
        if fetch(kept, _PEOPLE) == people:  # someone whose file could not be read may have joined
            blocks, (sections, methods) = fetch_all(kept, [DETAILS, _FOR_THE_REPORT])
            return replace(blocks, sections=sections, methods=methods)
    blocks = Summary()
    for block in study.blocks:
        blocks = _with_block(blocks, _block_summary(study, block, scored.measured))
    details = Summary(blocks.tables, findings=blocks.findings)
    store_in_place_of_earlier(
        kept, {_PEOPLE: people, DETAILS: details, _FOR_THE_REPORT: (blocks.sections, blocks.methods)}
    )
    return blocks


def _block_summary(study: Study, block: Block, measured: Measured) -> Summary:
    analysis = analysis_of(study, block)
    if (rows := measured.by_block.get(block.name)) is None:
        return analysis.of_nobody()
    summary = analysis.summarise(rows, _part_of(measured.common, block))
    for name, table in summary.tables.items():
        if "block" not in table:
            summary.tables[name] = table.assign(block=block.name)
    is_one_of_several = sum(other.kind == block.kind for other in study.blocks) > 1
    return _told_apart(summary, block.name) if is_one_of_several else summary


def _part_of(common: CommonRows, block: Block) -> CommonRows:
    """A block's methods count its trials and sessions, so those who are in no result are taken out."""
    left_out = left_out_people(common.exclusions)["participant"]
    trials, sessions = (one[~one["participant"].isin(left_out)] for one in (common.trials, common.sessions))
    common = replace(common, trials=trials, sessions=sessions)
    with_blocks = {name: table for name, table in common.by_name().items() if "block" in table}
    return replace(common, **{name: _rows_of(block, table) for name, table in with_blocks.items()})


def _rows_of(block: Block, table: pd.DataFrame) -> pd.DataFrame:
    is_own = table["block"] == block.name
    return table if is_own.all() else table[is_own]  # a copy of all fixations may take 500 MB


def _told_apart(summary: Summary, block: str) -> Summary:
    """With the block's name wherever it is not said already."""
    sections = []
    for title, parts in summary.sections:
        parts = [
            part._replace(name=f"{block}_{part.name}")
            if isinstance(part, Figure) and not part.name.startswith(f"block_{block}")
            else part
            for part in parts
        ]
        sections.append(Section(title if title.endswith(f": {block}") else f"{title}: {block}", parts))
    findings, methods = (
        [text if f"'{block}'" in text else f"Block '{block}': {text}" for text in texts]
        for texts in (summary.findings, summary.methods[:1])
    )
    return Summary(summary.tables, sections, findings, methods + summary.methods[1:])


def _with_block(summary: Summary, own: Summary) -> Summary:
    """Blocks share their tables, which so have the same names in every study. A method is said once."""
    tables = {}
    for name, table in own.tables.items():
        parts = [one for one in (summary.tables.get(name), table) if one is not None and len(one)]
        tables[name] = pd.concat(parts, ignore_index=True) if len(parts) > 1 else next(iter(parts), table)
    methods = [text for text in own.methods if text not in summary.methods]
    return summary + Summary(tables, own.sections, own.findings, methods)
