"""The operator's say in a session, from the console or the keyboard."""

import math
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from ..screen.display import Item, Picture, Text
from ..screen.stage import Stage
from ..screen.widgets import ATTENTION, part
from ..simulated.participant import still_looks
from .alarms import SILENT_S, alarms
from .keys import KEYS, key_label
from .notes import Notes

if TYPE_CHECKING:
    from ..screen.live.window import Window

# These cut a trial short, so a slip of the finger must not be enough.
CONFIRMED = {"repeat": "stop and repeat this trial", "skip": "skip this trial", "abort": "end the session"}
_CONFIRM_S = 3
# A console that has not asked for the session's state for this long is taken to be gone.
_CONSOLE_SILENT_S = 2
# Long enough for the window to repaint its corner meanwhile.
_WAITING_S = 0.15
_CORNER_CHARACTERS = 60


class Aborted(Exception):
    """The operator ended the session."""


class TrialStopped(Exception):
    """The operator cut the trial short. The argument is its outcome: `skipped` or `interrupted`."""


class Decision(NamedTuple):
    text: str
    # The commands that answer it, with their labels.
    options: dict[str, str]


class _Press(NamedTuple):
    command: str
    trial: str
    time_s: float


class Controls:
    """Commands may be sent from any thread. They take effect at the stage's next tick."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        # What the console shows.
        self.activity = "Consent"
        self.trials_done, self.trials_total, self.left_s = 0, 0, 0.0
        self.in_trial = False
        self.decision: Decision | None = None
        self.answer = ""
        # What is to happen at the next break: "pause" or "recalibrate".
        self.pending: set[str] = set()
        # Which of those two can still be carried out. No other is accepted.
        self.possible: set[str] = set()
        self.notes = Notes(stage)
        # Why the session is waiting, if it is: "operator" or "note".
        self.paused_for = ""
        self.console_seen_s = -math.inf
        self._commands: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        self._unconfirmed: _Press | None = None
        self._hinted_s = -math.inf
        self._alarms: dict[str, str] = {}
        self._pointer_px = math.nan, math.nan
        stage.hotkeys |= {key: partial(self._press, command) for command, key in KEYS.items()}
        stage.watchers.append(self._obey)
        if stage.display.live:
            self._window = cast("Window", stage.display)
            self._window.notes = self.notes
            stage.watchers += [self._update_notice, self._follow_pointer, self._cover_question]
            if stage.study.simulated:
                stage.hotkeys["escape"] = self._hint_at_ending

    @property
    def has_console(self) -> bool:
        return self.stage.now() - self.console_seen_s < _CONSOLE_SILENT_S

    def offers(self, command: str) -> bool:
        """Whether a command would be carried out now."""
        decision = self.decision
        if decision and command in decision.options:
            return True
        if command in ("skip", "repeat"):
            return self.in_trial
        if command == "pause" and self.paused_for == "operator":
            return False
        if command == "continue":
            return bool(self.pending)
        return command in ("abort", "note") or command in self.possible

    def send(self, command: str, trial: str) -> None:
        """`trial` is the one that the operator saw, so that a late click cannot hit the next."""
        self._commands.put((command, trial))

    def _press(self, command: str) -> None:
        if command in CONFIRMED and self._to_confirm() != command:
            self._unconfirmed = _Press(command, self.stage.trial, self.stage.now())
            return
        self._unconfirmed = None
        self.send(command, self.stage.trial)
        self._obey()

    def _to_confirm(self) -> str:
        """The command that one more press would carry out."""
        press = self._unconfirmed
        if press is None or self.stage.now() - press.time_s > _CONFIRM_S or not self.offers(press.command):
            return ""
        # Skipping and repeating are meant for the trial in which they were first pressed.
        if press.command != "abort" and press.trial != self.stage.trial:
            return ""
        return press.command

    def prompt(self) -> str:
        if command := self._to_confirm():
            return f"Press {key_label(command)} again to {CONFIRMED[command]}"
        return ""

    def _hint_at_ending(self) -> None:
        self._hinted_s = self.stage.now()

    def _obey(self) -> None:
        while not self._commands.empty():
            command, trial = self._commands.get()
            if not self.offers(command) or (command in ("skip", "repeat") and trial != self.stage.trial):
                continue
            if command == "note":
                self.notes.open()
                continue
            self.stage.log("operator", command=command)
            if command == "abort":
                raise Aborted
            if command == "skip":
                raise TrialStopped("skipped")
            if command == "repeat":
                self.pending.add("pause")
                raise TrialStopped("interrupted")
            if self.decision and command in self.decision.options:
                self.answer = command
            elif command == "continue":
                self.pending.clear()
            else:
                self.pending.add(command)

    def _update_notice(self) -> None:
        """Log the alarms, and write the signs in the corner of the participant's screen."""
        stage = self.stage
        signs = []
        if stage.recording:
            status = stage.recording.status()
            found = alarms(status)
            self._log_alarms(found)
            if status.rate_hz:
                signs += [stage.study.config.texts.recording, status.credit]
            # Words in the corner draw the eyes, so they are only for a dead device that nobody else shows.
            if not self.has_console:
                signs += [text for stream, text in found.items() if status.silent_s[stream] > SILENT_S]
        signs += self._signs_about_keys()
        self._window.notice = "  ·  ".join(filter(None, signs))

    def _follow_pointer(self) -> None:
        """Where the mouse stands in for a tracker, gaze goes where it points."""
        stage = self.stage
        if not (stage.recording and stage.rig.gaze.follows_pointer):
            return
        pointer_px = stage.display.pointer_px()
        if pointer_px != self._pointer_px:
            self._pointer_px = pointer_px
            stage.look(stage.now(), still_looks([0], [pointer_px]))

    def _signs_about_keys(self) -> Iterator[str]:
        stage, draft = self.stage, self.notes.draft
        if not self.has_console:
            yield self.prompt()
        if stage.now() < max(self._hinted_s, self._window.events.refused_close_s) + _CONFIRM_S:
            yield f"{key_label('abort')} twice ends the session"
        if draft is None or self.paused_for == "note":
            return
        if not self.has_console:
            yield f"Note, until Enter: {self._in_public(draft)[-_CORNER_CHARACTERS:]}_"
        elif stage.listening or self._window.hidden:
            yield stage.study.config.calibration.texts.wait

    def _in_public(self, draft: str) -> str:
        """What was written on a console, which may only be reloading, is not for the participant."""
        had_console = self.console_seen_s > -math.inf
        return "•" * len(draft) if had_console else draft

    def _log_alarms(self, found: dict[str, str]) -> None:
        for stream in {*found, *self._alarms}:
            if found.get(stream) != self._alarms.get(stream):
                self.stage.log("alarm", stream=stream, on=stream in found, text=found.get(stream, ""))
        self._alarms = found

    @contextmanager
    def paused(self, reason: str) -> Iterator[None]:
        """Log when the session really waits, which is later than the operator asked for it."""
        self.paused_for = reason
        self.stage.log("paused", reason=reason)
        try:
            yield
        finally:
            self.stage.log("pause_ended", reason=reason)
            self.paused_for = ""

    @contextmanager
    def asking(self, decision: Decision) -> Iterator[None]:
        """Offer a decision to the operator. `answer` holds the command once one is given."""
        self.answer, self.decision = "", decision
        try:
            yield
        finally:
            self.decision = None

    def decide(self, decision: Decision, participant_text: str, simulated: str = "") -> str:
        """Hold the session until the operator answers. A simulated one answers `simulated`, if given."""
        stage = self.stage
        simulated_s = math.inf
        if stage.participant and simulated:
            simulated_s = stage.now() + (0.3 if stage.short else 3)
        options = decision.options | {"note": "Write a note", "abort": "End the session (twice)"}
        keys = "\n".join(f"{key_label(command)}: {label}" for command, label in options.items())
        with self.asking(decision):
            while not self.answer:
                self._show_waiting(participant_text, f"{decision.text}\n\n{keys}")
                stage.wait(stage.now() + _WAITING_S)
                if stage.now() >= simulated_s:
                    self.send(simulated, stage.trial)
        return self.answer

    def wait_for_note(self) -> None:
        """The participant is asked for nothing while their keys would end up in a note."""
        stage, notes = self.stage, self.notes
        with self.paused("note"):
            while notes.has_keyboard:
                draft = notes.draft
                request = ""
                if draft is not None:
                    request = f"type your note, then press Enter.\n\n{self._in_public(draft)}_"
                self._show_waiting(stage.study.config.calibration.texts.wait, request)
                if entry := stage.wait(stage.now() + 0.05, lambda entry: entry.kind != "press"):
                    notes.type(entry)

    def _cover_question(self) -> None:
        """A stimulus stays, since covering it would spoil the trial. It gets a sign in the corner."""
        stage = self.stage
        if self.notes.draft is None or not stage.listening or self.paused_for or stage.participant:
            return
        if not any(isinstance(item, Picture) for item in stage.items):
            question = stage.items
            self.wait_for_note()
            stage.present(question)

    def _show_waiting(self, for_participant: str, for_operator: str) -> None:
        """The operator's part is on the participant's screen only if no console shows it."""
        screen = self.stage.screen
        box = part(screen.rect, 0.17, 0.25, 0.66, 0.3)
        items: list[Item] = [Text(for_participant, box, screen.height_px / 30)]
        if for_operator and not self.has_console:
            box = part(screen.rect, 0.17, 0.58, 0.66, 0.36)
            text = f"For the researcher: {for_operator}"
            items.append(Text(text, box, screen.height_px / 45, ATTENTION))
        if items != self.stage.items:
            self.stage.present(items)
