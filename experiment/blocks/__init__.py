"""One module for each kind of study, and one for blocks. Each has these functions:

- `stimulus_files(study) -> list[Path]`: every file that participants see; their hashes are stored.
- `prepare(study, rig, live) -> None`: make any caches, and raise UserError if the study cannot run.
- `assign(study, request) -> dict`: this person's order and conditions, as JSON. `"tracked": False`
  runs the session without devices.
- `plan(study, assignment) -> list[Trial]`: the same trials whenever the assignment is the same.

Optional:
- `screening(stage) -> bool`: more to ask with the consent; False ends the session with nothing stored.
- `check(study, rig) -> Iterator[Finding]`: slow or advisory checks for `adgaze check`.
"""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, Literal, NamedTuple

import numpy as np

from ...configs.study import Study


class Other(NamedTuple):
    """Someone whose assignment still counts: they finished, or are still expected to."""

    assignment: dict[str, Any]
    memory: dict[str, Any]


class Request(NamedTuple):
    # The lowest place in the counterbalancing, from 0, that nobody in this condition holds.
    slot: int
    others: Sequence[Other]
    rng: np.random.Generator
    condition: str = ""
    simulated_cohort: bool = False


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    text: str


def protocols(study: Study) -> list[ModuleType]:
    return study.parts(__name__)
