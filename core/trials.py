"""What is logged about a trial. The runner and importers write it, and analysis reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# What a trial is for, whatever its block:
# - `rest` gives the heart's baseline.
# - `exposure` shows stimuli whose attention, answers and heart are measured.
# - `filler` shows others, as practice or to pass time.
# - `test` shows stimuli again, to see whether they are recognised.
Role = Literal["instructions", "questions", "rest", "exposure", "filler", "test"]

# The kinds of imported trial that are in no result: the study has no file for its stimulus, or it is a
# video's third viewing or later.
UNMATCHED, LATER_VIEWING = "unmatched", "later_viewing"

# Format 1 gives only a trial's kind. Those that are not listed ask questions.
_FORMAT_1_ROLES: dict[str, Role] = {
    "instructions": "instructions",
    "baseline": "rest",
    "video": "exposure",
    "reading": "exposure",
    "page": "exposure",
    "block_pairs": "exposure",
    "block_ratings": "exposure",
    "block_detection": "exposure",
    "filler": "filler",
    "warm_up": "filler",
    "through_the_book": "test",
    "yes_no": "test",
    "confidence": "test",
    "forced_choice": "test",
}


@dataclass(frozen=True)
class TrialRecord:
    # Unique within a session, and the same each time the plan is made. It is never taken apart.
    name: str
    role: Role
    # The block's own word for it, such as `video` or `yes_no`.
    kind: str
    stimulus: str = ""
    # The earlier trial that this one asks about.
    about: str = ""
    # The trial's own levels, such as `viewing`.
    details: Mapping[str, Any] = field(default_factory=dict)
    # These two are filled in when the session is planned. An imported trial gets them in the analysis.
    block: str = ""
    ad: str = ""

    def logged(self) -> dict[str, Any]:
        """The details of its `trial_start` event."""
        known = {"block": self.block, "ad": self.ad, "about": self.about}
        fields = {"kind": self.kind, "stimulus": self.stimulus, "role": self.role}
        return fields | {name: value for name, value in known.items() if value} | dict(self.details)


def read_record(logged: dict[str, Any]) -> dict[str, Any]:
    """The details of a `trial_start` event of any format, with every field of the record."""
    role = _FORMAT_1_ROLES.get(logged.get("kind", ""), "questions")
    return {"block": "", "role": role, "ad": "", "about": ""} | logged
