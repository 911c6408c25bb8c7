"""participants.tsv: how each person was recorded, and the columns of the results' `people` table."""

from typing import Any, NamedTuple

import pandas as pd

from ....configs.study import Study
from ...study.people import people_columns, person_row
from ...study.person import Person
from ...study.rows import joined
from ...study.variables import with_variables
from .text import DescribedTable, column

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


class BidsParticipant(NamedTuple):
    id: str
    recording: dict[str, Any]
    # Their row of the `people` table.
    row: pd.DataFrame


def participant_of(person: Person, subject: str, runs: int) -> BidsParticipant:
    recording: dict[str, Any] = {"participant_id": subject, "source_id": person.id}
    recording |= {name: person.session.attrs.get(name, "") for name in ("origin", "status", "condition")}
    recording |= {"heart_signal": person.heart_signal or "", "runs": runs}
    return BidsParticipant(person.id, recording, person_row(person).assign(participant=person.id))


def participants_file(study: Study, participants: list[BidsParticipant]) -> DescribedTable:
    table = pd.DataFrame([one.recording for one in participants])
    people, _ = with_variables(study, joined([one.row for one in participants]))
    people = people.drop(columns="participant")
    sidecar = dict(_RECORDING_COLUMNS)
    descriptions = people_columns(study)
    for name in people.columns:
        heading = " ".join(name.split())
        while heading in table or heading in _DEFINED_BY_BIDS or (heading != name and heading in people):
            heading = f"study_{heading}"
        table[heading] = people[name].to_numpy()
        sidecar[heading] = column(descriptions.get(name, f"The lab's own variable '{name}'."))
    return DescribedTable(table, sidecar)
