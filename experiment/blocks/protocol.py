"""What every kind of block provides to the runner. A block knows nothing of the others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ...configs.blocks import Block
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.signals import HEART_SIGNALS
from ...core.trials import TrialRecord
from ...stimuli.catalogue import Catalogue
from ..screen.stage import Stage
from ..screen.widgets import tell
from ..session.findings import Finding

B = TypeVar("B", bound=Block, covariant=True)
# What one person gets in one block, such as its order of stimuli. The ledger stores it as JSON.
Assignment = dict[str, Any]


@dataclass(frozen=True)
class Trial(TrialRecord):
    """The unit that is logged, skipped, repeated after an interruption, and excluded."""

    _: KW_ONLY
    run: Callable[[Stage], object]
    expected_s: float = 5.0
    # A drift check comes first, where gaze is tracked.
    checks_drift: bool = False
    # The tracker is calibrated before the first trial that needs it.
    needs_gaze: bool = True
    # Left out on a rig that has neither a pulse sensor nor an ECG.
    needs_heart: bool = False
    # A short rehearsal runs each block's first typical trial of each kind.
    typical: bool = True
    # The name of a later block that the trial waits for. By default it stays with its own.
    after: str = ""

    def applies_to(self, rig: Rig) -> bool:
        return not self.needs_heart or any(signal in rig.devices for signal in HEART_SIGNALS)


class Other(NamedTuple):
    """Someone who had this block, and who has finished or is still expected to."""

    assignment: Assignment
    memory: dict[str, Any]


class Request(NamedTuple):
    """What a block is told when someone is assigned to it."""

    levels: Mapping[str, str]
    # The ids of stimuli that this person must not see, since they are other versions than their own.
    hidden: frozenset[str]
    # Given how many people make a balanced round, this person's place in the counterbalancing, from 0.
    place: Callable[[int], int]
    others: Sequence[Other]
    # This person's own for this block, so that no other block changes what is drawn from it.
    rng: np.random.Generator


class BlockProtocol(ABC, Generic[B]):
    def __init__(self, study: Study, block: B) -> None:
        self.study = study
        self.block = block

    def files(self) -> list[Path]:
        """Every file that participants see. Their hashes are stored with each session."""
        return [one.source[0] for one in Catalogue(self.study).in_block(self.block) if one.source]

    def prepare(self, rig: Rig, live: bool) -> None:
        """Make any caches, and raise UserError if the block cannot run."""
        return

    def check(self, rig: Rig) -> Iterator[Finding]:
        """Slow or advisory checks, which a session does not wait for."""
        yield from ()

    def admits(self, stage: Stage) -> bool:
        """More to ask with the consent. False ends the session with nothing stored."""
        return True

    def warm_up(self, stage: Stage) -> None:
        """Start what is slow to start, such as a browser, so that this falls into no trial."""
        return

    def assign(self, request: Request) -> Assignment:
        return {}

    @abstractmethod
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        """The same trials whenever the assignment is the same. Their names need differ only in this block."""


def instructions(name: str, text: str, checks_drift: bool = False) -> Trial:
    run = partial(tell, text=text)
    return Trial(name, "instructions", "instructions", run=run, checks_drift=checks_drift, expected_s=10)


def paragraphs(*texts: str) -> str:
    """Without those that the study has left empty."""
    return "\n\n".join(text for text in texts if text)


def require_later_block(study: Study, block: Block, setting: str, name: str) -> None:
    """For a setting that may name a block to wait for."""
    names = [one.name for one in study.blocks]
    later = names[names.index(block.name) + 1 :]
    if name and name not in later:
        remedy = suggest(name, later) if later else "There is none, so remove that line."
        raise UserError(f"{study.place_of(block)}: {setting} is '{name}', not a later block. {remedy}")


def require_present(assigned: Iterable[str], present: Collection[str]) -> None:
    for name in assigned:
        if name not in present:
            raise UserError(f"This participant was assigned '{name}', which is no longer in the study.")
