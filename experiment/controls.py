"""The operator's say in a session, from the console or the keyboard, and the alarm for lost signals."""

import math
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from ..acquisition.recording import Status
from ..core.signals import SIGNALS, device_name
from .display import Item, Text
from .participant import still_looks
from .questions import part
from .stage import Stage

# Keys that no protocol gives to the participant.
KEYS = {
    "note": "f2",
    "pause": "f5",
    "recalibrate": "f6",
    "repeat": "f7",
    "skip": "f8",
    "continue": "f9",
    "abort": "escape",
}
MAX_NOTE_CHARACTERS = 2000
# These cut a trial short, so a slip of the finger must not be enough.
_CONFIRMED = {"repeat": "stop and repeat this trial", "skip": "skip this trial", "abort": "end the session"}
_CONFIRM_S = 3
# Longer than a stall in delivery, and than a blink.
_SILENT_S, _UNSEEN_S = 0.5, 0.7
_OPERATOR_COLOUR = "#f2b84b"


class Aborted(Exception):
    """The operator ended the session."""


class TrialStopped(Exception):
    """The operator cut the trial short. The argument is its outcome: `skipped` or `interrupted`."""


class Decision(NamedTuple):
    text: str
    # The commands that answer it, with their labels.
    options: dict[str, str]


def alarms(status: Status) -> dict[str, str]:
    """What is wrong with each signal that is lost."""
    found = {}
    for stream, silent_s in status.silent_s.items():
        device = device_name(stream)
        # A slow stream, such as a thermometer's, is not lost between its samples.
        if silent_s > max(_SILENT_S, 3 / status.rate_hz[stream]):
            found[stream] = f"No signal from {device}"
        elif stream in SIGNALS and status.invalid_s[stream] > _UNSEEN_S:
            found[stream] = (
                "The tracker cannot see the eyes" if stream == "gaze" else "The pulse has no values"
            )
    return found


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
        # What is to happen once the trial is over: "pause", "recalibrate" or "note".
        self.pending: set[str] = set()
        self.notes: list[str] = []
        self.console_seen_s = -math.inf
        self._commands: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        self._unconfirmed = "", -math.inf
        self._noted_s = 0.0
        self._alarms: dict[str, str] = {}
        self._pointer_px = math.nan, math.nan
        stage.hotkeys |= {key: partial(self._press, command) for command, key in KEYS.items()}
        stage.watchers.append(self._obey)
        if stage.display.live:
            stage.watchers.append(self._watch)

    @property
    def has_console(self) -> bool:
        return self.stage.now() - self.console_seen_s < 2

    def send(self, command: str, trial: str) -> None:
        """`trial` is the one that the operator saw, so that a late click cannot hit the next."""
        self._commands.put((command, trial))

    def note(self, text: str, time_s: float | None = None) -> None:
        if text := text.strip()[:MAX_NOTE_CHARACTERS]:
            self.stage.log("note", time_s, text=text)
            self.notes.append(text)

    def _press(self, command: str) -> None:
        now_s = self.stage.now()
        if command in _CONFIRMED and self._to_confirm() != command:
            self._unconfirmed = command, now_s
            return
        self._unconfirmed = "", -math.inf
        self.send(command, self.stage.trial)
        self._obey()

    def _to_confirm(self) -> str:
        command, pressed_s = self._unconfirmed
        return command if self.stage.now() - pressed_s < _CONFIRM_S else ""

    def _obey(self) -> None:
        while not self._commands.empty():
            command, trial = self._commands.get()
            cuts_trial = command in ("skip", "repeat")
            if cuts_trial and not (self.in_trial and trial == self.stage.trial):
                continue
            self.stage.log("operator", command=command)
            if command == "abort":
                raise Aborted
            if command == "repeat":
                self.pending.add("pause")
            if cuts_trial:
                raise TrialStopped("skipped" if command == "skip" else "interrupted")
            if self.decision and command in self.decision.options:
                self.answer = command
            elif command == "continue":
                self.pending.clear()
            elif self.stage.recording:
                self.pending.add(command)
                if command == "note":
                    self._noted_s = self.stage.now()

    def _watch(self) -> None:
        stage, signs = self.stage, []
        if stage.recording:
            status = stage.recording.status()
            self._log_alarms(found := alarms(status))
            if status.rate_hz:
                signs += [stage.study.config.texts.recording, status.credit]
            # Words in the corner draw the eyes, so they are only for a dead device that nobody else shows.
            if not self.has_console:
                signs += [text for stream, text in found.items() if status.silent_s[stream] > _SILENT_S]
            if stage.rig.gaze.source == "mouse" and (at_px := stage.display.pointer_px()) != self._pointer_px:
                self._pointer_px = at_px
                stage.look(stage.now(), still_looks([0], [at_px]))
        if command := self._to_confirm():
            signs.append(f"Press {KEYS[command].title()} again to {_CONFIRMED[command]}")
        stage.display.notice = "  ·  ".join(filter(None, signs))  # type: ignore[attr-defined]

    def _log_alarms(self, found: dict[str, str]) -> None:
        for stream in {*found, *self._alarms}:
            if found.get(stream) != self._alarms.get(stream):
                self.stage.log("alarm", stream=stream, on=stream in found, text=found.get(stream, ""))
        self._alarms = found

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
        stage, shown = self.stage, None
        simulated_s = (
            stage.now() + (0.3 if stage.short else 3) if stage.participant and simulated else math.inf
        )
        with self.asking(decision):
            while not self.answer:
                if shown != (on_console := self.has_console):
                    shown = on_console
                    stage.present(self._waiting_screen(participant_text, None if on_console else decision))
                stage.wait(stage.now() + 0.1)
                if stage.now() >= simulated_s:
                    self.send(simulated, stage.trial)
        return self.answer

    def _waiting_screen(self, text: str, decision: Decision | None) -> list[Item]:
        screen = self.stage.screen
        items: list[Item] = [Text(text, part(screen.rect, 0.17, 0.25, 0.66, 0.3), screen.height_px / 30)]
        if decision:
            options = decision.options | {"abort": "End the session"}
            keys = "        ".join(f"{KEYS[command].title()}: {label}" for command, label in options.items())
            items.append(self._for_operator(f"{decision.text}\n\n{keys}"))
        return items

    def _for_operator(self, text: str) -> Text:
        screen = self.stage.screen
        box = part(screen.rect, 0.17, 0.62, 0.66, 0.3)
        return Text(f"For the researcher: {text}", box, screen.height_px / 45, _OPERATOR_COLOUR)

    def take_note(self) -> None:
        """Let an operator who has no console type the note that they asked for during the trial."""
        typed = ""
        try:
            while True:
                self.stage.present([self._for_operator(f"type your note, then press Enter.\n\n{typed}_")])
                entry = self.stage.wait(accept=lambda _: True)
                assert entry is not None
                if entry.kind == "text":
                    typed += entry.value
                elif entry.value == "backspace":
                    typed = typed[:-1]
                elif entry.value == "return":
                    return
        finally:
            self.pending.discard("note")
            self.note(typed, self._noted_s)
