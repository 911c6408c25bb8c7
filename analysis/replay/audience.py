"""Everyone's viewings. Reading them is slow, so it can be done in steps, and is not done twice."""

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...configs.regions import Regions
from ...core.errors import UserError
from ...core.parallel import in_parallel, process_count
from ...core.progress import Progress
from ...core.signals import HEART_SIGNALS
from ...stimuli.shown.history import ShownStudy
from ..study.cache import fingerprint
from ..study.exclusion_messages import why_left_out
from ..study.person import Person
from ..study.personal_files import corrections_path
from ..study.sessions import FilesByPerson
from ..study.state import named_files
from .viewings import FilmChoice, Viewing, person_viewings

_STEP = "Reading sessions"
# So that few workers wait for the last of a batch.
_BATCH_PER_PROCESS = 4


class Audience:
    def __init__(
        self,
        study: ShownStudy,
        people: FilesByPerson,
        regions: Regions,
        earlier: "Audience | None" = None,
        film: FilmChoice | None = None,
    ) -> None:
        """`earlier` is of the same study before it changed. What still holds of it is kept."""
        facts = [study.config.model_dump_json(), study.fingerprint, regions.model_dump_json()]
        shared = fingerprint(repr(facts), list(named_files(study.config)))
        self._files = {}
        for name, paths in people.items():
            corrections = [corrections_path(study, name, signal) for signal in HEART_SIGNALS]
            self._files[fingerprint(name + shared, [*paths, *corrections])] = paths
        known = earlier._viewings if earlier else {}
        self._viewings: dict[str, list[Viewing]] = {key: known[key] for key in self._files if key in known}
        self._problems: dict[str, str] = {}
        self._study = study
        self._regions = regions
        self._film = film
        self._unread_at_first = len(self._unread())

    def _unread(self) -> list[str]:
        return [key for key in self._files if key not in self._viewings and key not in self._problems]

    def _read(self, keys: list[str], description: str = "") -> None:
        jobs = [(self._study, self._files[key], self._regions, self._film) for key in keys]
        everyones = in_parallel(_viewings_in, jobs, description, self._unread_at_first)
        for key, found in zip(keys, everyones, strict=True):
            if isinstance(found, list):
                self._viewings[key] = found
            else:
                self._problems[key] = str(found)

    @property
    def progress(self) -> Progress:
        return Progress(_STEP, len(self._viewings) + len(self._problems), len(self._files))

    @property
    def is_read(self) -> bool:
        return not self._unread()

    def read_for(self, duration_s: float) -> None:
        """Nothing goes on once it has returned."""
        until_s = time.monotonic() + duration_s
        processes = process_count(self._unread_at_first)
        batch = _BATCH_PER_PROCESS * processes if processes > 1 else 1
        while (unread := self._unread()) and time.monotonic() < until_s:
            self._read(unread[:batch])

    def viewings(self) -> list[Viewing]:
        """Anyone who is not read yet is read now."""
        if unread := self._unread():
            self._read(unread, _STEP)
        return [viewing for key in self._files for viewing in self._viewings.get(key, [])]

    @property
    def problems(self) -> list[str]:
        return list(self._problems.values())


class _WithoutPulse(Person):
    """A film shows no heart rate, and the rules for gaze do not depend on it."""

    @cached_property
    def heart_signal(self) -> None:
        return None


def _viewings_in(
    study: ShownStudy, paths: Sequence[Path], regions: Regions, film: FilmChoice | None
) -> list[Viewing] | str:
    kind = _WithoutPulse if film else Person
    try:
        return person_viewings(kind(study, paths, regions), film)
    except (UserError, OSError) as error:
        return why_left_out(error, paths)
