"""Shows a study's design before anyone is run, and tries the session of every condition."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...configs.design import cells
from ...configs.ledger import Entry
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import naming
from ...core.progress import track
from ...stimuli.catalogue import Catalogue, question_picture_id
from ..blocks.protocol import Trial
from .conduct import rig_for
from .design import condition_name, new_entry, rotated_versions
from .findings import Finding
from .plan import plan_session, session_length_s
from .tally import Tally

_MOST_LISTED = 24


class TriedSession(NamedTuple):
    condition: str
    trials: int
    length_s: float
    findings: list[Finding]


def cell_counts(study: Study, ledger: Sequence[Entry]) -> Counter[str]:
    """How many people hold a place in each condition."""
    factors = study.config.factors
    usual = {factor: levels[:1] for factor, levels in study.config.chosen_factors.items()}
    counts = Counter({condition_name(cell): 0 for cell in cells({**factors, **usual})})
    for entry in ledger:
        if entry.holds_place:
            levels = {factor: entry.levels.get(factor, "none") for factor in factors}
            counts[condition_name(levels)] += 1
    return counts


def design_findings(study: Study, ledger: Sequence[Entry]) -> Iterator[Finding]:
    """How full each cell is, and which versions take turns."""
    counts = cell_counts(study, ledger)
    who = "Simulated people" if study.simulated else "People"
    if len(counts) > _MOST_LISTED:
        least, most = min(counts.values()), max(counts.values())
        yield Finding("ok", f"{who} in each of the {len(counts)} conditions: from {least} to {most}.")
    elif len(counts) > 1:
        listed = ", ".join(f"{cell}: {count}" for cell, count in counts.items())
        yield Finding("ok", f"{who} in each condition: {listed}.")
    if rotated := rotated_versions(study):
        listed = "; ".join(f"{ad} ({', '.join(versions)})" for ad, versions in rotated.items())
        yield Finding("ok", f"These versions are named after no condition, so they take turns: {listed}.")


def try_sessions(study: Study, rig: Rig) -> Iterator[TriedSession]:
    """Plan a session for every cell, with each of the versions that take turns."""
    turns = max(map(len, rotated_versions(study).values()), default=1)
    catalogue = Catalogue(study)
    for cell in track(cells(study.config.factors), "Trying each condition"):
        condition = condition_name(cell)
        tally = Tally()
        for _ in range(turns):
            with naming(f"The condition {condition}" if study.config.conditions else ""):
                entry = new_entry(study, "check", tally, study.config.seed, condition)
                own_rig = rig_for(rig, entry, simulate_devices=False)
                trials = plan_session(study, entry, rig=own_rig)
            tally.add(entry)
            findings = list(_other_versions(catalogue, entry, trials))
            if not trials:
                findings.append(
                    Finding("problem", f"People in the condition {condition} would get no block.")
                )
            yield TriedSession(condition, len(trials), session_length_s(study, own_rig, trials), findings)


def _other_versions(catalogue: Catalogue, entry: Entry, trials: Sequence[Trial]) -> Iterator[Finding]:
    """Blocks leave other versions out by themselves. A question's picture is shown to whoever is asked."""
    asked = {trial.block for trial in trials}
    for one in catalogue.stimuli:
        is_picture = one.id.startswith(question_picture_id(one.block, ""))
        if is_picture and one.block in asked and one.version not in ("", entry.versions.get(one.ad)):
            text = f"A question of the block '{one.block}' shows version {one.version} of '{one.ad}'"
            yield Finding("warning", f"{text} to people who have another. `only` keeps a block from them.")
