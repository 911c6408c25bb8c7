"""Keeps a library at hand between requests, and renews it when its study has changed."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from ...analysis.replay.library import Library
from ...analysis.study.state import study_state
from ...configs.study import Study, load_study

# Windows lets nobody replace or delete a video that is open.
_IDLE_S = 3.0


class Shelf:
    def __init__(self, source: Callable[[], Study | Path]) -> None:
        """`source` gives the study as it is now, or a session file."""
        self._source = source
        self._library: Library | None = None
        self._version = ""
        # A video decoder cannot be shared.
        self._lock = threading.Lock()
        self._used_s = 0.0
        self._is_closing_soon = False

    def version(self) -> str:
        """Changes with anything that a replay shows."""
        source = self._source()
        return study_state(source) if isinstance(source, Study) else str(source)

    @contextmanager
    def library(self, *, renew: bool = False) -> Iterator[Library]:
        """For one thread at a time. Only `renew` looks at the study, which is too slow for every frame."""
        with self._lock:
            if renew or self._library is None:
                self._renew()
            assert self._library
            try:
                yield self._library
            finally:
                self._used_s = time.monotonic()
                if not self._is_closing_soon:
                    self._is_closing_soon = True
                    threading.Thread(target=self._close_when_idle, daemon=True).start()

    def _renew(self) -> None:
        version = self.version()
        earlier = self._library
        if earlier is None or version != self._version:
            self._close_videos()
            # If this fails, nothing of the earlier one is shown: its people may have been withdrawn.
            self._library = None
            self._library = Library(self._source(), earlier=earlier)
            self._version = version

    def _close_when_idle(self) -> None:
        while time.monotonic() < self._used_s + _IDLE_S:
            time.sleep(_IDLE_S / 3)
        self.close()

    def close(self) -> None:
        """Lets go of open files. They are opened again when they are needed."""
        with self._lock:
            self._is_closing_soon = False
            self._close_videos()

    def _close_videos(self) -> None:
        if self._library:
            self._library.pictures.close()


@lru_cache(4)
def study_shelf(folder: Path, simulated: bool) -> Shelf:
    return Shelf(lambda: load_study(folder, simulated=simulated, need_files=False))
