"""What earlier sessions say about the next: where a person stopped, and whether the study has changed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...acquisition.journal import SUFFIX
from ...acquisition.recovery import recover
from ...configs.blocks.common import BlockSettings
from ...configs.model import Model, parse_toml
from ...configs.questions import QuestionSettings
from ...configs.study import SHORT_TABLES, Study, StudyConfig
from ...core.errors import UserError
from ...core.session import read_session
from .ledger import Entry, files_of

# A recorder whose runner has just died is still writing its file.
_RECORDER_S = 60


@dataclass
class Progress:
    """How far someone has got. By default, nowhere."""

    # The number of the part that comes next.
    part: int = 1
    # By trial: `complete`, `skipped` or `interrupted`.
    outcomes: dict[str, str] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)

    def is_over(self, trial: str) -> bool:
        return self.outcomes.get(trial) in ("complete", "skipped")


def recover_journals(study: Study, participant: str = "") -> Iterator[str]:
    """Finish what crashes have left, for one person or for all. Yields what could not be finished."""
    folder = study.sessions_folder
    for path in files_of(folder, participant) if participant else sorted(folder.glob("[!.]*")):
        if path.suffix == SUFFIX:
            result = recover(path.with_suffix(""), _RECORDER_S if participant else 0)
            if result.outcome in ("failed", "in use"):
                yield result.message


def _parts(study: Study, participant: str) -> list[Path]:
    found = files_of(study.sessions_folder, participant)
    return [path for path in found if path.suffix == ".h5" and not path.name.startswith(".")]


def read_progress(study: Study, entry: Entry) -> Progress:
    """From the recordings themselves, so that a trial counts as done only if its data reached the disk."""
    for problem in recover_journals(study, entry.participant):
        raise UserError(problem)
    progress = Progress()
    for path in _parts(study, entry.participant):
        progress.part = int(path.stem.partition(".part")[2] or 1) + 1
        events, memory = read_session(path, ["events"])["events"], progress.memory
        for event, trial, details in zip(events["event"], events["trial"], events["details"], strict=True):
            if event == "trial_start":
                progress.outcomes[trial] = "interrupted"
            elif event == "memory":
                memory = json.loads(details)["memory"]
            elif event == "trial_end":
                progress.outcomes[trial], progress.memory = json.loads(details)["outcome"], memory
    return progress


def changes_since(study: Study, hashes: dict[str, str], ledger: list[Entry]) -> list[str]:
    """The settings and stimuli that differ from what the latest of these people got."""
    for entry in sorted(ledger, key=lambda entry: entry.started, reverse=True):
        for path in reversed(_parts(study, entry.participant)):
            with suppress(UserError, KeyError):  # damaged, or cut off at its very start: try the one before
                documents = read_session(path, []).documents
                old_hashes = json.loads(documents["stimulus_hashes.json"])
                old = parse_toml(
                    documents["study.toml"], StudyConfig, study.folder / "study.toml", need_files=False
                )
                return [
                    *(
                        f"study.toml: {change}"
                        for change in _differences(_settings(old), _settings(study.config))
                    ),
                    *_differences(old_hashes, hashes),
                ]
    return []


def describe_changes(changes: Sequence[str]) -> str:
    shown = [*changes[:10], *[f"and {len(changes) - 10} more"] * (len(changes) > 10)]
    return "The study was edited since the last session:" + "".join(f"\n  {change}" for change in shown)


def _settings(config: StudyConfig) -> dict[str, Any]:
    """All that shapes a session, by its place in the file. A block's place is its name."""
    names = [block.name for block in config.session_blocks]
    settings = {place: value for place, value in _flat(config, "") if place not in ("blocks", *SHORT_TABLES)}
    for block in config.session_blocks:
        settings |= dict(_flat(block, f"{block.name}."))
    return settings | {"the list of blocks": names}


def _flat(model: Model, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in model:
        if key in model.for_analysis:
            continue
        if isinstance(value, Model) and not isinstance(value, BlockSettings):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], QuestionSettings):
            yield prefix + key, [question.name for question in value]
            for question in value:
                yield from _flat(question, f"{prefix}{question.name}.")
        else:
            yield prefix + key, value


def _differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            yield f"{name} was {'added' if name not in old else 'changed' if name in new else 'removed'}"
