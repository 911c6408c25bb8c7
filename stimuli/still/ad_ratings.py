"""Coders' ratings of a magazine's ads, from the user's own table."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ...configs.blocks.magazine import RATING_POINTS
from ...core.errors import UserError, naming, suggest
from ...core.names import require_one_spelling
from ...core.tables import read_table
from ..names import meant
from .magazine import Magazine

RATING_COLUMNS = ["ad", "coder", "item", "rating"]


def read_ratings(magazine: Magazine) -> tuple[pd.DataFrame, dict[str, float]]:
    """Rows of `ad, coder, item, rating`, and any headline word counts that the table gives, by ad.

    The table has a row per rating, or else a row per ad and coder with a column for each item.
    """
    path = magazine.settings.ratings
    if path is None:
        return pd.DataFrame(columns=RATING_COLUMNS), {}
    items = magazine.settings.texts.rating_items
    numbers = ("rating", "headline_words", *items)
    optional = ("coder", "item", *numbers)
    table = read_table(path, numbers, ("ad", "coder", "item"), optional, row_numbers=True)
    names = [ad.name for ad in magazine.ads]
    ads = {name: meant(name, names) for name in set(table["ad"])}
    for row, name in table["ad"].items():
        if ads[name] is None:
            raise UserError(f"{path}, row {row}: no ad is called '{name}'. {suggest(name, names)}")
    table["ad"] = table["ad"].map(ads)
    table["coder"] = table.get("coder", "all")
    with naming(path):
        require_one_spelling(table["coder"].unique(), "coder")

    words = {}
    if "headline_words" in table:
        words = _headline_words(path, table)
        del table["headline_words"]
    table = _row_per_rating(path, table, items, may_be_empty=bool(words))
    table["item"] = table["item"].str.lower().str.replace(r"\W+", "_", regex=True)
    is_off_scale = ~table["rating"].between(1, RATING_POINTS)
    _refuse_rows(path, table, is_off_scale, f"is not from 1 to {RATING_POINTS}. Leave missing ones empty")
    is_repeated = table.duplicated(["ad", "coder", "item"])
    _refuse_rows(path, table, is_repeated, "repeats an earlier one. Tell coders apart in the column coder")
    return table.reset_index(drop=True), words


def _headline_words(path: Path, table: pd.DataFrame) -> dict[str, float]:
    words: dict[str, float] = {}
    counts = table.dropna(subset="headline_words")
    for row, ad, count in zip(counts.index, counts["ad"], counts["headline_words"], strict=True):
        first_count = words.setdefault(ad, count)
        if count != first_count or count < 0 or count % 1 != 0:
            raise UserError(f"{path}, row {row}: headline_words must be one whole number for '{ad}'.")
    return words


def _row_per_rating(
    path: Path, table: pd.DataFrame, items: Collection[str], may_be_empty: bool
) -> pd.DataFrame:
    if ("item" in table) != ("rating" in table):
        raise UserError(f"{path} needs both of the columns item and rating, or else a column for each item.")
    if "item" not in table:
        rated = [name for name in table if name in items]
        if not rated and not may_be_empty:
            raise UserError(
                f"{path} has no ratings. Give the columns item and rating, or some of: {', '.join(items)}."
            )
        table = table.melt(["ad", "coder"], rated, "item", "rating", ignore_index=False)
    return table.dropna(subset="rating")[RATING_COLUMNS]


def _refuse_rows(path: Path, table: pd.DataFrame, is_wrong: pd.Series, problem: str) -> None:
    if is_wrong.any():
        first = table[is_wrong.to_numpy()].iloc[0]
        raise UserError(
            f"{path}, row {first.name}: the rating of '{first['ad']}' on {first['item']} {problem}."
        )
