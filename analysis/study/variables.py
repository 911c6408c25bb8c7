"""The lab's own table about its participants, and what `[results]` names."""

import pandas as pd

from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.tables import read_table
from ...core.words import with_more
from ..measures.kinds import measure_kinds
from .people import people_columns
from .typed_ids import TypedIds

_NAMED_IN_A_MESSAGE = 10


def read_variables(study: Study) -> pd.DataFrame:
    """`participant` as it was typed, and the lab's columns. The index has the file's row numbers."""
    settings = study.config.results
    if not (path := settings.variables):
        return pd.DataFrame({"participant": pd.Series(dtype=object)})
    # A column that `segments` names keeps the spelling that it has there.
    table = read_table(path, text=["participant"], optional=settings.segments, row_numbers=True)
    unnamed_rows = table.index[table["participant"] == ""]
    if len(unnamed_rows):
        raise UserError(f"{path}, row {unnamed_rows[0]} has no participant. Fill it in, or delete the row.")
    _require_one_row_each(study, table["participant"].str.casefold(), table)
    own = {name.casefold(): name for name in people_columns(study)}
    for column in table.columns:
        if column.casefold() in own:
            raise UserError(
                f"{path} has a column '{column}', but the study has a question or a factor named "
                f"'{own[column.casefold()]}'. Rename the column."
            )
    return table


def _require_one_row_each(study: Study, ids: pd.Series, table: pd.DataFrame) -> None:
    repeated = ids[ids.duplicated()]
    if len(repeated):
        first, second = ids.index[ids == repeated.iloc[0]][:2]
        raise UserError(
            f"{study.config.results.variables}, rows {first} and {second} are both about "
            f"{table.at[first, 'participant']}. Keep one row for each participant."
        )


def with_variables(study: Study, people: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """`people` with the lab's columns, and a sentence about anyone who is in only one of the two."""
    if not (path := study.config.results.variables):
        return people, []
    variables = read_variables(study)
    ids = variables["participant"].map(TypedIds(people["participant"]).find)
    _require_one_row_each(study, ids.dropna(), variables)
    notes = []
    if unknown := list(variables["participant"][ids.isna()]):
        names = with_more(unknown, _NAMED_IN_A_MESSAGE)
        notes.append(f"The rows of {path.name} for {names}, who are not among those analysed.")
    if missing := list(people["participant"][~people["participant"].isin(ids)]):
        names = with_more(missing, _NAMED_IN_A_MESSAGE)
        notes.append(f"{names} from any segments of {path.name}, which has no row for them.")
    matched = variables.drop(columns="participant").set_axis(ids)[ids.notna().to_numpy()]
    own = matched.reindex(people["participant"]).set_axis(people.index)
    for column in matched.select_dtypes(object):
        own[column] = own[column].where(own[column].notna(), "")
    return pd.concat([people, own], axis=1), notes


def check_result_settings(study: Study) -> None:
    """Refuse a faulty table of variables, and segments or primary measures that name nothing."""
    settings, place = study.config.results, study.settings_path
    columns = [*people_columns(study), *read_variables(study).columns.drop("participant")]
    if not settings.segments and not settings.primary:
        return
    kinds = [kind for own in measure_kinds(study).values() for kind in own.values()]
    for name in settings.segments:
        if name not in columns:
            remedy = suggest(name, columns) if columns else "Add one, or delete the segment."
            raise UserError(
                f"{place}: results.segments names '{name}', which is no question that is asked once, "
                f"no factor and no column of results.variables. {remedy}"
            )
    measures = dict.fromkeys(kind.name for kind in kinds if kind.kind != "text")
    for name in settings.primary:
        if name not in measures and name in (kind.name for kind in kinds):
            raise UserError(f"{place}: results.primary names '{name}', but text without codes has no test.")
        if any(kind.name == name and not kind.is_compared for kind in kinds):
            raise UserError(
                f"{place}: results.primary names '{name}', which rests on brightness and has no test. "
                "Use pupil_adjusted_mm."
            )
        if name not in measures:
            remedy = suggest(name, measures) if measures else "Delete it."
            raise UserError(f"{place}: results.primary names '{name}', which no block measures. {remedy}")
