"""Who has taken part, with their assignment and how far they got: one small file per person."""

import json
import re
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ..configs.study import Study
from ..core.errors import UserError
from ..core.files import replacing
from .participant import keyed_rng
from .protocols import Other, Request, protocols


@dataclass
class Entry:
    participant: str
    slot: int
    seed: int
    condition: str
    # By protocol: the kind of study, and "blocks".
    assignment: dict[str, Any]
    status: str = "started"
    memory: dict[str, Any] = field(default_factory=dict)


def _path(study: Study, participant: str) -> Path:
    return study.sessions_folder / "ledger" / f"{participant}.json"


def read_ledger(study: Study) -> list[Entry]:
    paths = sorted(_path(study, "").parent.glob("[!.]*.json"))
    return [Entry(**json.loads(path.read_text(encoding="utf-8"))) for path in paths]


def save_entry(study: Study, entry: Entry) -> None:
    with replacing(_path(study, entry.participant)) as temporary:
        temporary.write_text(json.dumps(asdict(entry), indent=1), encoding="utf-8")


def new_entry(
    study: Study, participant: str, ledger: list[Entry], seed: int, condition: str = "", cohort: bool = False
) -> Entry:
    """Assign someone to the lowest place in the counterbalancing that a drop-out left, or else the next."""
    if not re.fullmatch(r"\w[\w-]{0,39}", participant):
        raise UserError(f"'{participant}' cannot be a participant's ID. Use letters, digits, - and _.")
    if participant.casefold() in {entry.participant.casefold() for entry in ledger}:
        raise UserError(f"{participant} has already taken part. Use another ID.")
    counting = [entry for entry in ledger if entry.status != "aborted"]
    held = {entry.slot for entry in counting if entry.condition == condition}
    slot = next(slot for slot in count() if slot not in held)
    rng = keyed_rng(seed, "participant", participant)
    entry = Entry(participant, slot, int(rng.integers(2**31)), condition, {})
    for protocol in protocols(study):
        name = protocol.__name__.rpartition(".")[2]
        others = [Other(one.assignment[name], one.memory) for one in counting if name in one.assignment]
        entry.assignment[name] = protocol.assign(study, Request(slot, others, rng, condition, cohort))
    return entry
