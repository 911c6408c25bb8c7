"""How far a study has got: who has taken part, and how full its conditions and quotas are."""

from dataclasses import dataclass

from ...analysis.study.roll import Record, take_roll
from ...analysis.study.sessions import describe_missing
from ...configs.study import Study
from .design import condition_name
from .design_checks import cell_counts
from .ledger import journal_paths, next_id
from .screening import SCREENED_OUT, count_answers, questions_with_quotas


@dataclass
class Attendance:
    participant: str
    # "complete", "screened_out", "unfinished" or "imported".
    status: str
    condition: str
    started_s: float | None
    room: str
    note: str


@dataclass
class Quota:
    question: str
    answer: str
    people: int
    most: int


@dataclass
class Standing:
    people: list[Attendance]
    # By condition: how many hold a place in it.
    cells: dict[str, int]
    quotas: list[Quota]
    next_id: str
    # A sentence for each file that cannot be used.
    problems: list[str]
    # Whether a crash has left a recording that is not yet a session file.
    has_journals: bool


def standing(study: Study) -> Standing:
    roll = take_roll(study)
    counts = count_answers(roll.ledger)
    return Standing(
        people=list(map(_attendance, roll.records)),
        cells=dict(cell_counts(study, roll.ledger)),
        quotas=[
            Quota(question.name, answer, counts[question.name, answer], most)
            for question in questions_with_quotas(study)
            for answer, most in question.quota.items()
        ],
        next_id=next_id(study, roll),
        problems=[*roll.unusable.values(), *roll.damaged_entries],
        has_journals=bool(journal_paths(study)),
    )


def _attendance(record: Record) -> Attendance:
    entry = record.entry
    status = record.status if record.status in ("complete", "screened_out") else "unfinished"
    if record.parts and record.parts[0].started_s is None:
        status = "imported"
    note = entry.memory.get(SCREENED_OUT, "") if entry else ""
    if record.missing and status != "unfinished":
        note = describe_missing(record)
    started_s = entry.started_s if entry else None
    if record.parts:
        started_s = record.parts[0].started_s
    return Attendance(
        participant=record.participant,
        status=status,
        condition=condition_name(entry.levels) if entry else "",
        started_s=started_s,
        room=entry.room if entry else "",
        note=note,
    )
