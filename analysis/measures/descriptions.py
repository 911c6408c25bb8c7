"""The dictionary's words for what differs from study to study: its questions, factors and measures."""

import pandas as pd

from ...configs.study import Study
from ..study.people import people_columns
from .kinds import measure_kinds

# In the dictionary's `table` column, for the names in the `measure` column of `measures`.
MEASURE_NAMES = "measures.measure"


def with_own_descriptions(dictionary: pd.DataFrame, study: Study) -> pd.DataFrame:
    """With the columns of `people` described, and a row for each measure."""
    known = people_columns(study)
    is_own = (dictionary["table"] == "people") & (dictionary["column"] != "participant")
    variables = study.config.results.variables
    variable = f"The lab's own column, from {variables.name}." if variables else ""
    own = dictionary["column"].map(lambda column: known.get(column, variable))
    dictionary = dictionary.assign(description=dictionary["description"].mask(is_own, own))

    blocks: dict[str, dict[str, list[str]]] = {}
    for block, kinds in measure_kinds(study).items():
        for kind in kinds.values():
            blocks.setdefault(kind.name, {}).setdefault(kind.description or kind.title, []).append(block)
    rows = []
    for name, by_meaning in blocks.items():
        for meaning, where in by_meaning.items():
            description = meaning if len(by_meaning) == 1 else f"In {', '.join(where)}: {meaning}"
            rows.append({"table": MEASURE_NAMES, "column": name, "description": description})
    return pd.concat([dictionary, pd.DataFrame(rows)], ignore_index=True)
