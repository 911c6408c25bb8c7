"""What the report says of those who came, beyond the people in its tables."""

from collections.abc import Collection

from ...core.words import counted, in_words
from .roll import Roll, namesakes


def attendance_findings(roll: Roll, analysed: Collection[str]) -> list[str]:
    """Sentences on people who were screened out, are in no result or share an ID."""
    records = roll.records
    findings = []
    if screened_out := sum(record.status == "screened_out" for record in records):
        findings.append(f"Screening or a quota ended {counted(screened_out, 'further session')}.")
    present = set(analysed)
    absent = [
        record.participant
        for record in records
        if record.status != "screened_out" and not {record.participant, record.name} & present
    ]
    if absent:
        findings.append(
            f"The data of {counted(len(absent), 'participant')} is missing or cannot be used, and is in no "
            f"result: {', '.join(absent)}."
        )
    for group in namesakes(records):
        if not all(record.is_import for record in group):
            findings.append(
                f"{len(group)} people have the ID {group[0].name}. They are told apart as "
                f"{in_words([record.describe() for record in group])}. `adgaze rename` changes an ID."
            )
    return findings
