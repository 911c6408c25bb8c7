"""What an import did, and what it could not do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..writing import SignalSummary

# A recording that `differs` is in the study with other onsets, places or geometry, and was left so.
ImportStatus = Literal["added", "updated", "already there", "differs"]


class RecordingOutcome(NamedTuple):
    participant: str
    # Which of the participant's recordings it is, from 1.
    part: int
    file: Path
    # What the other program calls it.
    recording: str
    status: ImportStatus
    signals: list[SignalSummary]
    # How many times something was shown, and how many of those are in the results.
    showings: int
    matched: int


class StimulusOutcome(NamedTuple):
    # What the recordings call it.
    name: str
    # Its id in the study, and the file that it was matched to. Without one, `reason` says why.
    stimulus: str = ""
    file: Path | None = None
    reason: str = ""


@dataclass
class ImportOutcome:
    """All but the records are whole sentences, for the user."""

    folder: Path
    recordings: list[RecordingOutcome] = field(default_factory=list)
    stimuli: list[StimulusOutcome] = field(default_factory=list)
    # Each geometry that was used, and where its figures came from.
    screens: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Files that hold no recording.
    passed_over: list[str] = field(default_factory=list)
    # Recordings that could not be imported.
    failures: list[str] = field(default_factory=list)
    # The arguments that would mend those, as in a `UserError`.
    remedies: list[str] = field(default_factory=list)

    @property
    def matched(self) -> list[StimulusOutcome]:
        return [one for one in self.stimuli if one.stimulus]

    @property
    def unmatched(self) -> list[StimulusOutcome]:
        return [one for one in self.stimuli if not one.stimulus]

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)
