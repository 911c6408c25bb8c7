"""Coders' ratings of a magazine's ads, from the user's own table."""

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
    optional = ("coder", "item", "rating", "headline_words")
    numbers = ("rating", "headline_words", *magazine.settings.texts.rating_items)
    table = read_table(path, numbers, ("ad", "coder", "item"), (*optional, *numbers), row_numbers=True)
    names = [ad.name for ad in magazine.ads]
    ads = {name: meant(name, names) for name in set(table["ad"])}
    for row, name in table["ad"].items():
        if ads[name] is None:
            raise UserError(f"{path}, row {row}: no ad is called '{name}'. {suggest(name, names)}")
    table["ad"] = table["ad"].map(ads)
    table["coder"] = table.get("coder", "all")
    with naming(path):
        require_one_spelling(table["coder"].unique(), "coder")

    words: dict[str, float] = {}
    if "headline_words" in table:
        counts = table.dropna(subset="headline_words")
        for row, ad, count in zip(counts.index, counts["ad"], counts["headline_words"], strict=True):
            if words.setdefault(ad, count) != count or count < 0 or count % 1:
                raise UserError(f"{path}, row {row}: headline_words must be one whole number for '{ad}'.")
        del table["headline_words"]
    if ("item" in table) != ("rating" in table):
        raise UserError(f"{path} needs both of the columns item and rating, or else a column for each item.")
    if "item" not in table:
        own = [name for name in table if name in magazine.settings.texts.rating_items]
        if not (own or words):
            items = ", ".join(magazine.settings.texts.rating_items)
            raise UserError(f"{path} has no ratings. Give the columns item and rating, or some of: {items}.")
        table = table.melt(["ad", "coder"], own, "item", "rating", ignore_index=False)
    table = table.dropna(subset="rating")[RATING_COLUMNS]
    table["item"] = table["item"].str.lower().str.replace(r"\W+", "_", regex=True)
    for wrong, problem in (
        (
            ~table["rating"].between(1, RATING_POINTS),
            f"is not from 1 to {RATING_POINTS}. Leave missing ones empty",
        ),
        (
            table.duplicated(RATING_COLUMNS[:3]),
            "repeats an earlier one. Tell coders apart in the column coder",
        ),
    ):
        if wrong.any():
            first = table[wrong.to_numpy()].iloc[0]
            raise UserError(
                f"{path}, row {first.name}: the rating of '{first['ad']}' on {first['item']} {problem}."
            )
    return table.reset_index(drop=True), words
