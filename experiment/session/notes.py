"""The operator's notes. Operator and participant share one keyboard, so an open note takes every key."""

import math
import sys
import threading

from ...acquisition.recording import RecordingStopped
from ..screen.display import Input
from ..screen.stage import Stage

MAX_NOTE_CHARACTERS = 2000
# A second press of Enter is still the operator's.
_AFTER_S = 0.7


class Notes:
    """The note being written is kept here and not in the console, so it outlives a reload. Thread-safe."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._lock = threading.RLock()
        # None while no note is open.
        self.draft: str | None = None
        self.saved: list[str] = []
        self._begun_s = self._ended_s = -math.inf
        self._unstored: list[tuple[float, str]] = []

    @property
    def has_keyboard(self) -> bool:
        return self.draft is not None or self._stage.now() < self._ended_s + _AFTER_S

    def open(self) -> None:
        with self._lock:
            if self.draft is None:
                self.draft, self._begun_s = "", self._stage.now()

    def write(self, text: str) -> None:
        """Make this the whole text of the open note."""
        with self._lock:
            self.open()
            self.draft = text[:MAX_NOTE_CHARACTERS]

    def type(self, entry: Input) -> None:
        """Take a key that was pressed in the participant's window or browser."""
        with self._lock:
            if self.draft is None:
                return
            if entry.kind == "text":
                self.write(self.draft + entry.value)
            elif entry.value == "backspace":
                self.write(self.draft[:-1])
            elif entry.value == "return":
                self.save()

    def save(self) -> None:
        """Close the open note, if any. It bears the time at which it was begun."""
        with self._lock:
            if self.draft is None:
                return
            if text := self.draft.strip():
                self.saved.append(text)
                self._unstored.append((self._begun_s, text))
            self.draft, self._ended_s = None, self._stage.now()
            self.store()

    def store(self, earliest_s: float = -math.inf) -> None:
        """Log the saved notes. Those written during consent wait for the recording."""
        with self._lock:
            while self._stage.recording and self._unstored:
                begun_s, text = self._unstored.pop(0)
                self._stage.log("note", max(begun_s, earliest_s), text=text)

    def finish(self) -> None:
        """Keep a half-written note. Without a recorder, the terminal is the only place left for it."""
        self.save()
        lost = self.saved
        try:
            if self._stage.recording:
                self._stage.recording.status()
                lost = []
        except RecordingStopped:
            pass
        for text in lost:
            print(f"Your note, which may not have been stored: {text}", file=sys.stderr)
