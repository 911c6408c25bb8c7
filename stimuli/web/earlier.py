"""Rankings from an earlier phase that was run as a study of its own."""

import pandas as pd

from ...core.errors import UserError, suggest
from ...core.tables import read_table
from .experiences import WebContent

_COLUMNS = ["participant", "rank", "item"]


def earlier_rankings(web: WebContent) -> pd.DataFrame:
    """`participant, rank, item`; empty if the study names no such table."""
    settings = web.settings
    path = settings.earlier_rankings
    if path is None:
        return pd.DataFrame(columns=pd.Index(_COLUMNS))
    table = read_table(path, numbers=["rank"], text=["participant", "item"])[_COLUMNS]
    if table.isna().any(axis=None) or table.duplicated(["participant", "item"]).any():  # type: ignore[arg-type]
        raise UserError(f"{path} has an empty cell, or an item twice for one participant. Correct that row.")
    ranked = set(table["item"])
    for name in settings.old:
        if name not in ranked:
            raise UserError(f"{path} does not rank '{name}', which is in web.old. {suggest(name, ranked)}")
    # The two studies may have used the same IDs for different people.
    return table.assign(participant="earlier/" + table["participant"])
