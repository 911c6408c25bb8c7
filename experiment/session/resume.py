"""What earlier sessions say about the next: where a person stopped, and whether the study has changed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...acquisition.recovery import recover_any
from ...acquisition.stray_journals import journal_attrs
from ...analysis.study.roll import Record, Roll, take_roll
from ...configs.blocks.common import BlockSettings
from ...configs.ledger import FINISHED, NEWER, Entry
from ...configs.model import Model, parse_toml
from ...configs.questions import QuestionSettings
from ...configs.study import SHORT_TABLES, Study, StudyConfig
from ...core.errors import UserError
from ...core.parts import SessionPart
from ...core.session import read_session
from .ledger import journal_paths, read_roll, run_here, save_entry
from .plan import stimulus_hashes

# A recorder whose runner has just died is still writing its file.
_RECORDER_S = 60


@dataclass
class SessionProgress:
    """How far someone has got. By default, nowhere."""

    # The number of the part that comes next.
    part: int = 1
    # By trial: `complete`, `skipped` or `interrupted`.
    outcomes: dict[str, str] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)

    def is_over(self, trial: str) -> bool:
        return self.outcomes.get(trial) in ("complete", "skipped")


def recover_journals(study: Study, session_id: str = "") -> list[str]:
    """Finish what crashes have left, and say what could not be finished. Waits for one session's recorder."""
    problems = []
    for journal in journal_paths(study):
        is_awaited = bool(session_id) and journal_attrs(journal).get("session_id") == session_id
        result = recover_any(journal, _RECORDER_S if is_awaited else 0)
        if result.outcome in ("failed", "in use"):
            problems.append(result.message)
    return problems


def settle_ledger(study: Study) -> Roll:
    """The roll, with the entries that a crash left behind brought into line with the recordings.

    No session may be running.
    """
    roll = read_roll(study)
    has_journals = bool(journal_paths(study))
    for record in roll.records:
        if (entry := record.entry) is None:
            continue
        if entry.is_unfinished and record.status in FINISHED:
            entry.status = record.status
            entry.memory = read_progress(record).memory
        elif entry.status == "started":
            entry.status = "aborted"
            if entry.parts in record.missing and not (has_journals or roll.unusable):
                entry.parts -= 1  # the crash came before anything reached the disk
        elif len(entry.paths) == 1 and entry.paths[0].suffix != NEWER:
            continue  # nothing has changed, and there are no copies to clear away
        save_entry(study, entry)
    return roll


def read_progress(record: Record) -> SessionProgress:
    """From the recordings themselves, so that a trial counts as done only if its data reached the disk."""
    progress = SessionProgress()
    for part in record.parts:
        progress.part = part.number + 1
        events = read_session(part.path, ["events"])["events"]
        # What a trial remembered counts only once that trial has ended.
        memory = progress.memory
        for event, trial, details in zip(events["event"], events["trial"], events["details"], strict=True):
            if event == "trial_start":
                progress.outcomes[trial] = "interrupted"
            elif event == "memory":
                memory = json.loads(details)["memory"]
            elif event == "trial_end":
                progress.outcomes[trial] = json.loads(details)["outcome"]
                progress.memory = memory
    return progress


class StudyState(NamedTuple):
    """The study as it was at one time."""

    config: StudyConfig
    hashes: dict[str, str]

    def changes_to(self, later: "StudyState") -> list[str]:
        settings = _differences(_settings(self.config), _settings(later.config))
        return [*(f"study.toml: {change}" for change in settings), *_differences(self.hashes, later.hashes)]


def read_study_state(study: Study, part: SessionPart) -> StudyState | None:
    """What a part was run under, unless it is imported, damaged or cut off at its very start."""
    with suppress(UserError, KeyError):
        documents = read_session(part.path, []).documents
        config = parse_toml(documents["study.toml"], StudyConfig, study.settings_path, need_files=False)
        return StudyState(config, json.loads(documents["stimulus_hashes.json"]))
    return None


def changes_since(study: Study, hashes: dict[str, str], ledger: list[Entry]) -> list[str]:
    """The settings and stimuli that differ from what the latest of these people got, in this room if any."""
    parts = {record.session_id: record.parts for record in take_roll(study).records}
    for entry in sorted(run_here(study, ledger) or ledger, key=lambda entry: entry.started, reverse=True):
        for part in reversed(parts.get(entry.session_id, [])):
            if state := read_study_state(study, part):
                return state.changes_to(StudyState(study.config, hashes))
    return []


def changes_to_approve(study: Study, ledger: list[Entry]) -> list[str]:
    """What a session would refuse to run with, unless it is accepted. A rehearsal accepts any change."""
    return [] if study.simulated or not ledger else changes_since(study, stimulus_hashes(study), ledger)


def describe_changes(
    changes: Sequence[str], opening: str = "The study was edited since the last session:"
) -> str:
    shown = list(changes[:10])
    if len(changes) > len(shown):
        shown.append(f"and {len(changes) - len(shown)} more")
    return opening + "".join(f"\n  {change}" for change in shown)


def _settings(config: StudyConfig) -> dict[str, Any]:
    """All that shapes a session, by its place in the file. A block's place is its name."""
    names = [block.name for block in config.session_blocks]
    settings = {
        place: value for place, value in _flattened(config, "") if place not in ("blocks", *SHORT_TABLES)
    }
    for block in config.session_blocks:
        settings |= dict(_flattened(block, f"{block.name}."))
    return settings | {"the list of blocks": names}


def _flattened(model: Model, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in model:
        if key in model.for_analysis:
            continue
        if isinstance(value, Model) and not isinstance(value, BlockSettings):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], QuestionSettings):
            yield prefix + key, [question.name for question in value]
            for question in value:
                yield from _flattened(question, f"{prefix}{question.name}.")
        else:
            yield prefix + key, value


def _differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name in sorted({*old, *new}):
        if old.get(name) == new.get(name):
            continue
        if name not in old:
            yield f"{name} was added"
        elif name not in new:
            yield f"{name} was removed"
        else:
            yield f"{name} was changed"
