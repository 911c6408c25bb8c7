"""What each session file was recorded with, and words for who had what."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...configs.calibration import CalibrationSettings
from ...configs.model import parse_toml
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError
from ...core.heads import read_head
from ...core.screen import Screen
from ...core.words import counted
from ...stimuli.shown.edition import recorded_config
from ..study.sessions import find_participants

_LATENCIES = ("display", "sound", "pulse", "ecg")
_MOST_NAMED = 6


class Setup(NamedTuple):
    participant: str
    screen: Screen | None
    # Those that were not 0.
    latencies_ms: dict[str, float]
    head_restraint: str
    lighting: str
    # None for an import.
    calibration: CalibrationSettings | None


def read_setups(study: Study, participants: Collection[str]) -> list[Setup]:
    """One for each session file of these people, since a session may be resumed with other settings."""
    files = find_participants(study)[0]
    setups = []
    for participant in participants:
        for head in map(read_head, files.get(participant, [])):
            config = recorded_config(head.documents.get("study.toml", ""), study.settings_path)
            latencies_ms = {name: ms for name in _LATENCIES if (ms := head.attrs.get(f"latency_{name}_ms"))}
            head_restraint, lighting = _room(head.documents.get("rig.toml", ""))
            calibration = config.calibration if config else None
            setups.append(
                Setup(participant, head.screen, latencies_ms, head_restraint, lighting, calibration)
            )
    return setups


@lru_cache(maxsize=64)
def _room(rig_toml: str) -> tuple[str, str]:
    try:
        lab = parse_toml(rig_toml, Rig, Path(), need_files=False).lab
    except UserError:
        return "", ""
    return lab.head_restraint or "", lab.lighting or ""


def for_whom(facts: Iterable[tuple[str, str]]) -> str:
    """From pairs of a participant and a fact: the fact if all share it, or else each with its people."""
    people: dict[str, dict[str, None]] = {}
    for participant, fact in facts:
        people.setdefault(fact, {})[participant] = None
    if len(people) <= 1:
        return next(iter(people), "")
    phrases = []
    for fact, own in people.items():
        names = f": {', '.join(own)}" if len(own) <= _MOST_NAMED else ""
        phrases.append(f"{fact} ({counted(len(own), 'participant')}{names})")
    return " or ".join(phrases)
