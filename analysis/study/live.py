"""A study's results, kept up to date while it is edited, from what an analysis has remembered of each person.

Nothing is measured from a recording here, and nothing is written, so an analysis can run meanwhile.
"""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...configs.study import Study
from ...core.locking import study_lock
from ..report.parts import Summary
from .cache import NotKept, fetch, fetch_all
from .inputs import Inputs, read_inputs
from .measuring import looks_path
from .moved_regions import with_todays_regions
from .pipeline import DETAILS, Results, StudyScores, results_of, scores_of
from .rows import Rows
from .stacking import Stack, batch_files, stack_everyone, without_excluded
from .state import study_state


@dataclass(frozen=True)
class Current:
    study_state: str
    inputs: Inputs
    # As from `analyze`, without the report's sections. None until `analyze` has measured everyone.
    results: Results | None = None
    # The rows of the blocks' specialities. None until `analyze` has summarised them as they are now, and
    # `results` then lacks the blocks' own tables and findings.
    by_block: Mapping[str, Rows] | None = None

    @property
    def stage(self) -> Literal["unmeasured", "scored", "complete"]:
        if self.results is None:
            return "unmeasured"
        return "scored" if self.by_block is None else "complete"

    @property
    def state(self) -> str:
        """Changes whenever anything else here does."""
        return f"{self.study_state}-{self.stage}"


class LiveResults:
    """For one side of one study: its people, or its simulated participants."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state = ""
        self._current: Current | None = None
        self._scored: StudyScores | None = None
        self._stack: tuple[list[Path], Stack] | None = None

    def current(self, study: Study) -> Current:
        """The results of the study as it is now, as far as they are known."""
        with self._lock:
            state = study_state(study)
            if state != self._state or self._current is None or _may_have_grown(self._current):
                with study_lock(study.folder, "export"):
                    self._current = self._update(study, state)
                self._state = state
            return self._current

    def _update(self, study: Study, state: str) -> Current:
        if self._current and state == self._state:
            inputs = self._current.inputs
        else:
            self._current, self._scored = None, None
            inputs = read_inputs(study)
        blocks = None
        with suppress(NotKept):  # read first: once it is there, so are everyone's rows
            blocks = fetch(inputs.details_path, DETAILS)
        if not all(path.exists() for path in inputs.kept.values()):
            return Current(state, inputs)
        try:
            stack = self._stacked(inputs)
            moved = {name: own for name, head in stack.heads.items() if (own := head.moved(inputs))}
            if self._scored is None:
                self._scored = scores_of(inputs, _with_moved_regions(stack, moved, inputs))
        except NotKept:
            return Current(state, inputs)
        if blocks is None or moved:
            return Current(state, inputs, results_of(inputs, self._scored, Summary()))
        by_block = without_excluded(stack, inputs).by_block
        return Current(state, inputs, results_of(inputs, self._scored, blocks), by_block)

    def _stacked(self, inputs: Inputs) -> Stack:
        batches = batch_files(inputs)
        if self._stack is None or self._stack[0] != list(batches):
            self._stack = None
            self._stack = list(batches), stack_everyone(batches, remember=False)
        return self._stack[1]


def _with_moved_regions(stack: Stack, moved: Mapping[str, set[str]], inputs: Inputs) -> Stack:
    if not (moved and stack.measured):
        return stack
    kept = {}
    for name, stimuli in moved.items():
        members = [member for member, shown in stack.heads[name].looks.items() if shown & stimuli]
        kept[name] = fetch_all(looks_path(inputs.kept[name]), members)
    common = with_todays_regions(stack.measured.common, kept, moved, inputs.catalogue)
    return stack._replace(measured=stack.measured._replace(common=common))


def _may_have_grown(current: Current) -> bool:
    """Whether an analysis has since added what was missing."""
    if current.results is None:
        return all(path.exists() for path in current.inputs.kept.values())
    return current.by_block is None and current.inputs.details_path.exists()
