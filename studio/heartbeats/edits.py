"""Changes a table of corrections row by row, so that one editor never undoes another's work."""

import pandas as pd
from pydantic import BaseModel

from ...analysis.study.person import Person
from ...core.errors import UserError

COLUMNS = ["action", "time_s", "end_s"]
CorrectionRow = tuple[str, float | None, float | None]


class Declined(UserError):
    """Trying this correction again would not help, as it may with a file that is in use."""


class Edit(BaseModel):
    """Swapping `put` and `drop` undoes it."""

    put: list[CorrectionRow] = []
    drop: list[CorrectionRow] = []


def rows_of(corrections: pd.DataFrame) -> list[CorrectionRow]:
    cells = corrections.reindex(columns=COLUMNS).astype(object).to_numpy(na_value=None)  # type: ignore[arg-type]
    return [(action.strip().lower(), time_s, end_s) for action, time_s, end_s in cells]


def apply_sound_rows(person: Person, corrections: pd.DataFrame) -> tuple[pd.DataFrame, dict[int, str]]:
    """The beats after every correction that can be applied, and by position what is wrong with the rest."""
    faults = {}
    try:
        return person.corrected_beats(corrections), faults
    except UserError:
        for at in range(len(corrections)):
            try:
                person.corrected_beats(corrections.iloc[[at]])
            except UserError as error:
                faults[at] = str(error)
    return person.corrected_beats(corrections.drop(corrections.index[list(faults)])), faults


def edited(corrections: pd.DataFrame, edit: Edit) -> pd.DataFrame:
    """The table after an edit. Its other rows, and any columns of the user's own, stay as they are."""
    rows = rows_of(corrections)
    if any(row not in rows for row in edit.drop) or any(row in rows for row in edit.put):
        raise Declined("Nothing was changed: that had already been done elsewhere, such as in another tab.")
    changed = corrections.drop(corrections.index[[rows.index(row) for row in edit.drop]])
    records = changed.to_dict("records") + [dict(zip(COLUMNS, row, strict=True)) for row in edit.put]
    columns = pd.Index(dict.fromkeys([*corrections.columns, *COLUMNS]))
    return pd.DataFrame(records, columns=columns).astype({"time_s": float, "end_s": float})
