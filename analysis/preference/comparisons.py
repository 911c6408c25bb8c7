"""Tables of pairs or rankings as checked arrays, and whether they can be put on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.tables import read_table
from ...core.words import quoted
from ..table_checks import counts_in, numbered, numbers_in, people_in, refuse_rows, require_columns

PAIR_COLUMNS = ("a", "b", "wins_a", "wins_b")
RANKING_COLUMNS = ("participant", "rank", "item")
# A row for each choice.
WINNER_COLUMNS = ("winner", "loser")
CHOICE_LAYOUTS = (("a", "b", "chosen"), ("a", "b", "choice"), ("a", "b", "winner"), WINNER_COLUMNS)
LAYOUTS = (PAIR_COLUMNS, RANKING_COLUMNS, *CHOICE_LAYOUTS)
CHOICE_NAMES = ("chosen", "choice", "winner", "loser")
MAX_PAIRS = 20_000_000


@dataclass(frozen=True)
class Orders:
    """Equally long orderings of items, best first. A win in a pair is an ordering of two."""

    items: np.ndarray  # (orderings, length) item numbers
    count: np.ndarray
    person: np.ndarray | None = None
    is_a: np.ndarray | None = None  # (orderings, 2): which of a pair stood in column a

    def where(self, keep: np.ndarray) -> "Orders":
        person, is_a = (None if part is None else part[keep] for part in (self.person, self.is_a))
        return Orders(self.items[keep], self.count[keep], person, is_a)


def read_comparisons(path: str | Path) -> pd.DataFrame:
    """Read a table of counted pairs, of rankings or of single choices."""
    numbers = ("wins_a", "wins_b", "rank")
    text = ("a", "b", "participant", "item", "trial", *CHOICE_NAMES)
    return read_table(path, numbers, text, optional=numbers + text, row_numbers=True)


def with_wins(table: pd.DataFrame) -> pd.DataFrame:
    """A table of single choices with the columns `a, b, wins_a, wins_b`. Any other is returned as it is."""
    layout = require_columns(table, *LAYOUTS)
    if layout not in CHOICE_LAYOUTS:
        return table
    count = counts_in(table, "count") if "count" in table else 1.0
    if layout is WINNER_COLUMNS:
        refuse_rows(table, (table["winner"] == table["loser"]).to_numpy(), "the winner is also the loser.")
        return table.assign(a=table["winner"], b=table["loser"], wins_a=count, wins_b=0.0)
    a, b, chosen = (table[column].astype(str) for column in layout)
    share_a = np.select([chosen == a, chosen == b, chosen.str.lower() == "tie"], [1, 0, 0.5], np.nan)
    sides = chosen.str.lower().map({"a": 1, "b": 0, "tie": 0.5}.get).to_numpy(float)
    # Where items are called A and B, those letters mean the items and not the columns.
    if not {"a", "b"} & {*a.str.lower(), *b.str.lower()}:
        share_a = np.where(np.isnan(share_a), sides, share_a)
    refuse_rows(table, np.isnan(share_a), f"{layout[2]} must be the item in a, the item in b, or tie.")
    return table.assign(wins_a=share_a * count, wins_b=(1 - share_a) * count)


def read_orders(table: pd.DataFrame, as_pairs: bool) -> tuple[list[str], list[Orders], np.ndarray]:
    """The items, the orderings and their `win_matrix`, from a table of any layout."""
    table = with_wins(table)
    if require_columns(table, PAIR_COLUMNS, RANKING_COLUMNS) is PAIR_COLUMNS:
        names, pairs = pair_orders(table)
        groups = [pairs]
    else:
        names, groups = ranking_orders(table, as_pairs)
    wins = win_matrix(groups, len(names))
    if not wins.any():
        raise UserError("The table holds no choice between two items.")
    return names, groups, wins


def pair_orders(table: pd.DataFrame) -> tuple[list[str], Orders]:
    """The items and the wins in a table of `a, b, wins_a, wins_b`, perhaps with `participant`."""
    codes, names = numbered(pd.Series(table[["a", "b"]].to_numpy().ravel()))
    pairs = codes.reshape(-1, 2)
    refuse_rows(table, pairs[:, 0] == pairs[:, 1], "a and b are the same item. Remove the row.")
    people = people_in(table)
    person = None if people is None else np.tile(people, 2)
    count = np.concatenate([counts_in(table, "wins_a"), counts_in(table, "wins_b")])
    is_a = np.repeat([[1.0, 0.0], [0.0, 1.0]], len(pairs), axis=0)
    return names, Orders(np.concatenate([pairs, pairs[:, ::-1]]), count, person, is_a).where(count > 0)


def ranking_orders(table: pd.DataFrame, as_pairs: bool) -> tuple[list[str], list[Orders]]:
    """The items and orderings in a table of `participant, rank, item`, whole or as the pairs they imply."""
    item, names = numbered(table["item"])
    rank = numbers_in(table, "rank")
    ranking = person = pd.factorize(table["participant"])[0]
    if "trial" in table:
        require_columns(table, ["trial"])
        ranking = pd.factorize(person * len(table) + pd.factorize(table["trial"])[0])[0]
    refuse_rows(
        table,
        pd.Index(ranking * len(names) + item).duplicated(),
        "this participant has ranked this item already. If people gave several rankings, "
        "tell them apart in a column named trial.",
    )
    order = np.lexsort((rank, ranking))
    lengths = np.bincount(ranking)
    if (lengths * (lengths - 1) // 2).sum() > MAX_PAIRS:
        raise UserError(f"The rankings imply more than the limit of {MAX_PAIRS:,} pairs.")
    starts = np.cumsum(lengths) - lengths
    groups = []
    for length in np.unique(lengths[lengths > 1]):
        rows = order[starts[lengths == length, None] + np.arange(length)]
        if as_pairs:
            rows = rows[:, np.column_stack(np.triu_indices(length, 1))].reshape(-1, 2)
            rows = rows[rank[rows[:, 0]] < rank[rows[:, 1]]]  # a tie says nothing about its pair
        else:
            tied = rows[(np.diff(rank[rows]) == 0).any(axis=1)]
            if len(tied):
                raise UserError(
                    f"Participant {table['participant'].iloc[tied[0, 0]]} gave two items the same rank. "
                    "Plackett-Luce takes no ties; Bradley-Terry does."
                )
        groups.append(Orders(item[rows], np.ones(len(rows)), person[rows[:, 0]]))
    return names, groups


def win_matrix(groups: Sequence[Orders], size: int) -> np.ndarray:
    """How often the row's item came directly before the column's."""
    wins = np.zeros(size * size)
    for orders in groups:
        cells = orders.items[:, :-1] * size + orders.items[:, 1:]
        wins += np.bincount(cells.ravel(), np.repeat(orders.count, cells.shape[1]), size * size)
    return wins.reshape(size, size)


def is_above(wins: np.ndarray, main: np.ndarray) -> np.ndarray:
    """Which items outside the `main` set lead to it by a chain of wins."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    leading = breadth_first_order(csr_array(wins.T), main.argmax(), return_predecessors=False)
    return np.isin(np.arange(len(wins)), leading) & ~main


def diagnose(wins: np.ndarray, names: Sequence[str]) -> tuple[np.ndarray, str]:
    """The largest set of items that fit on one finite scale, and why the others do not ("" if all do).

    Estimates exist only if every item leads to every other by a chain of wins (Ford 1957).
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    graph = csr_array(wins)
    labels = np.array(names, dtype=object)
    count, group = connected_components(graph, connection="strong")
    main = group == np.bincount(group).argmax()
    if count == 1:
        return main, ""
    islands, island = connected_components(graph, connection="weak")
    if islands > 1:
        sets = "; ".join(f"({quoted(labels[island == number])})" for number in range(min(islands, 5)))
        return main, (
            f"The comparisons are disconnected: {islands} sets of items were never compared with one "
            f"another, so they share no scale: {sets}{'; ...' if islands > 5 else ''}."
        )
    findings = []
    for number in range(count):
        inside = group == number
        if (inside == main).all() and main.sum() > 1:
            continue
        others = "" if inside.sum() == 1 else " against the other items"
        if not wins[np.ix_(~inside, inside)].any():
            findings.append(f"{quoted(labels[inside])} never lost{others} (unbeaten)")
        elif not wins[np.ix_(inside, ~inside)].any():
            findings.append(f"{quoted(labels[inside])} never won{others}")
    return main, f"{'; '.join(findings[:8])}. The distance from the rest has no finite estimate."
