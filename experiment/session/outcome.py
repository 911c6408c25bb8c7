"""How a session went, once it is over."""

from dataclasses import dataclass, field
from pathlib import Path

from ...analysis.study.roll import take_roll
from ...configs.study import load_study
from ...core.errors import UserError
from ...core.session import read_session
from .screening import screening_reason


@dataclass
class Outcome:
    sentences: list[str] = field(default_factory=list)
    is_rehearsal: bool = False
    # It can then be resumed.
    has_ended_early: bool = False
    quality_page: Path | None = None


def outcome_of(folder: str | Path, path: Path | None, short: bool = False) -> Outcome:
    """For what `run_session` returned. This also writes the person's quality page."""
    if path is None:
        return Outcome(["The session ended before recording began, and nothing was stored."])
    attrs = read_session(path, []).attrs
    if attrs["status"] == "screened_out":
        reason = screening_reason(path)
        return Outcome([f"{attrs['participant']} was screened out: {reason}. They are in no result."])
    outcome = Outcome(
        is_rehearsal=attrs.get("origin") != "person", has_ended_early=attrs["status"] != "complete"
    )
    if short:
        outcome.sentences = ["This was a short rehearsal, which no analysis uses."]
        return outcome

    from ...analysis.quality.review import review_session  # which is slow to load

    try:
        study = load_study(folder, simulated=outcome.is_rehearsal)
        for record in take_roll(study).records:
            if record.session_id == attrs["session_id"]:
                outcome.quality_page, outcome.sentences = review_session(study, record.participant)
    except UserError as error:
        outcome.sentences = [f"The recording is safe, but its quality page was not made: {error}"]
    return outcome
