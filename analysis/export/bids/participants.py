"""participants.tsv: how each person was recorded, and the columns of the results' `people` table."""

from typing import Any, NamedTuple

import pandas as pd

from ....configs.blocks.questions import QuestionsBlock
from ....configs.study import Study
from ...study.people import person_row
from ...study.person import Person
from ...study.rows import joined
from .text import column

_RECORDING_COLUMNS = {
    "source_id": column("The participant's ID in the study folder."),
    "origin": column("person, simulated, or imported from another program's recording."),
    "status": column("How the last run ended: complete, aborted, or recovered after a crash."),
    "condition": column("The condition that the participant was run in."),
    "heart_signal": column("The recording, ecg or ppg, from which adgaze's analysis takes heartbeats."),
    "runs": column("More than 1 if the session was resumed. Each run has its own clock."),
}
# BIDS says what these hold, and a study's column of the same name may hold anything.
_DEFINED_BY_BIDS = ("participant_id", "HED", "strain_rrid")


class Participant(NamedTuple):
    id: str
    recording: dict[str, Any]
    # Their row of the `people` table.
    row: pd.DataFrame


def participant_of(person: Person, subject: str, runs: int) -> Participant:
    recording: dict[str, Any] = {"participant_id": subject, "source_id": person.id}
    recording |= {name: person.session.attrs.get(name, "") for name in ("origin", "status", "condition")}
    recording |= {"heart_signal": person.heart_signal or "", "runs": runs}
    return Participant(person.id, recording, person_row(person).assign(participant=person.id))


def participants_file(study: Study, participants: list[Participant]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table and its sidecar."""
    table = pd.DataFrame([one.recording for one in participants])
    people = joined(one.row for one in participants).drop(columns="participant")
    sidecar, descriptions = dict(_RECORDING_COLUMNS), _descriptions(study)
    for name in people.columns:
        heading = " ".join(name.split())
        while heading in table or heading in _DEFINED_BY_BIDS or (heading != name and heading in people):
            heading = f"study_{heading}"
        table[heading] = people[name].to_numpy()
        sidecar[heading] = column(descriptions.get(name, f"The column '{name}' of adgaze's table people."))
    return table, sidecar


def _descriptions(study: Study) -> dict[str, str]:
    descriptions = {
        factor: f"The participant's level of this factor: {', '.join(levels)}."
        for factor, levels in study.config.factors.items()
    }
    for block in study.blocks_of(QuestionsBlock):
        descriptions |= {one.name: f"The answer to: {one.text}" for one in block.questions}
    return descriptions
