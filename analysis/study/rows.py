"""Records of tables. One person's are measured and cached, and everyone's are the same record, stacked."""

from collections.abc import Collection
from dataclasses import dataclass, fields

import pandas as pd


@dataclass(frozen=True)
class Rows:
    """Each field is a DataFrame or, for tables too bulky to hold at once, a Mapping of them by name."""

    def by_name(self) -> dict[str, pd.DataFrame]:
        tables = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}


@dataclass(frozen=True)
class CommonRows(Rows):
    """What every study has, whatever its blocks."""

    people: pd.DataFrame
    measures: pd.DataFrame
    sessions: pd.DataFrame
    trials: pd.DataFrame
    quality: pd.DataFrame
    exclusions: pd.DataFrame
    incidents: pd.DataFrame
    answers: pd.DataFrame
    fixations: pd.DataFrame


def joined(tables: Collection[pd.DataFrame]) -> pd.DataFrame:
    """Empty tables have no say in the columns' types."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
