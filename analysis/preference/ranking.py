"""Abilities and 1 to 5 scores from paired choices or rankings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ...core.files import natural_key
from ..comparison import holm
from ..table_checks import choose, item_number, require_columns
from .comparisons import (
    LAYOUTS,
    RANKING_COLUMNS,
    WINNER_COLUMNS,
    Orders,
    diagnose,
    is_above,
    read_orders,
    win_matrix,
    with_wins,
)
from .luce import clustered_covariance, fit_abilities, tallied
from .uncertainty import contrast_variances, people_by_column, quasi_errors, score_intervals, scores, widened

MODELS = ("bradley-terry", "plackett-luce")
RESCALINGS = ("ability", "worth")


@dataclass(frozen=True)
class Ranking:
    """The result of `rank_items`.

    Attributes
    ----------
    table
        Best first: `item, ability, se, score, score_low, score_high, se_independent, quasi_se, reference`.
        `ability` is the natural log of the odds of beating the reference item, and `se` its error.
    anchors
        The items that score 1 and 5. Pass them to a later phase to keep the scale.
    covariance
        Of the abilities, as the intervals and tests use it: with the small-sample correction.
    df
        Degrees of freedom of the intervals and tests; infinite unless clustered.
    statistics
        `log_likelihood`; for pairs, `deviance` and `df_residual`; if asked, `advantage` and `advantage_se`.
    notes
        Sentences for the reader: the units, and whatever was left blank and why.
    """

    table: pd.DataFrame
    reference: str
    anchors: tuple[str, str]
    covariance: pd.DataFrame
    df: float
    statistics: dict[str, float]
    notes: list[str]

    def differences(self) -> pd.DataFrame:
        """Test every two items: `a, b, difference, se, low, high, p, p_holm`, in log odds, a above b."""
        names = self.covariance.index.to_numpy()
        ability = self.table.set_index("item").loc[names, "ability"].to_numpy()
        a, b = np.triu_indices(len(names), 1)
        difference = ability[a] - ability[b]
        se = np.sqrt(contrast_variances(self.covariance.to_numpy())[a, b])
        margin = special.stdtrit(self.df, 0.975) * se
        p = 2 * special.stdtr(self.df, -np.abs(difference) / se)
        return pd.DataFrame({"a": names[a], "b": names[b], "difference": difference, "se": se}).assign(
            low=difference - margin, high=difference + margin, p=p, p_holm=holm(p)
        )


def rank_items(
    table: pd.DataFrame,
    model: str = "bradley-terry",
    *,
    reference: str | None = None,
    anchors: Sequence[str] | None = None,
    rescale: str = "ability",
    advantage: bool = False,
    partial: bool = False,
) -> Ranking:
    """Rank items by maximum likelihood, and score them from 1 to 5 with 95% intervals.

    Parameters
    ----------
    table
        Either `a, b, wins_a, wins_b`, with `participant` if known, or `participant, rank, item` with the
        lowest rank best, and with `trial` if a person gave several rankings. A row for each choice has
        `winner, loser` or `a, b, chosen`.
    model
        "bradley-terry" (Bradley and Terry 1952) fits the pairs that a ranking implies; "plackett-luce"
        (Plackett 1975) fits rankings whole. Errors are clustered where a person gave several of either.
    reference
        The item whose ability is 0. By default the first in alphabetical order.
    anchors
        The items pinned to scores 1 and 5. By default the worst and the best, and the intervals then
        allow for not knowing which those are.
    rescale
        Make the score linear in the log "ability", or in its exponential, the "worth".
    advantage
        For pairs, also fit the log odds gained by standing in column `a` (shown first, or on the left).
    partial
        Where some items have no finite estimate, leave them blank and rank the rest, instead of raising.
        Those that beat the rest come first.

    Raises
    ------
    UserError
        If the comparisons are disconnected, or an item never lost or never won.
    """
    choose(model, MODELS, "model")
    choose(rescale, RESCALINGS, "rescaling")
    layout = require_columns(table, *LAYOUTS)
    is_pairs = layout is not RANKING_COLUMNS
    if advantage and layout in (RANKING_COLUMNS, WINNER_COLUMNS):
        raise UserError("An advantage for column a needs a table of a, b, wins_a, wins_b or of a, b, chosen.")
    table = with_wins(table)
    names, groups, wins = read_orders(table, as_pairs=model == "bradley-terry")
    size = len(names)
    main, problem = diagnose(wins, names)
    if problem:
        if not partial or main.sum() < 2:
            rest = ", or rank the largest connected set alone" if main.sum() > 1 else ""
            raise UserError(
                f"{problem} Collect more comparisons between these items{rest}.",
                arguments=["partial"] if rest else (),
            )
        kept = [name for name, inside in zip(names, main, strict=True) if inside]
        for name in (reference, *(anchors or ())):
            if name in names and name not in kept:
                raise UserError(f"{problem} So '{name}' cannot be the reference or an anchor.")
        rows = table[["a", "b"] if is_pairs else ["item"]].astype(str).isin(kept).all(axis=1)
        part = rank_items(
            table.loc[rows], model, reference=reference, anchors=anchors, rescale=rescale, advantage=advantage
        )
        ordered = _with_blank_rows(part, names, wins, main)
        notes = [*part.notes, f"{problem} Items outside the largest connected set are left blank."]
        return replace(part, table=ordered, notes=notes)

    in_pairs = all(orders.items.shape[1] == 2 for orders in groups)
    fitted = [tallied(wins)] if in_pairs and not advantage else groups
    values, independent, likelihood = fit_abilities(fitted, size, advantage)
    plain, corrected, df, clustering = _errors(groups, values, independent, size)
    zero = item_number(reference or min(names, key=natural_key), names, "reference")
    ability = values[:size] - values[zero]
    pinned = _anchor_numbers(anchors, names, ability)
    worst, best = pinned or (int(ability.argmin()), int(ability.argmax()))
    # Random draws are dealt in order of name, so that the order of the rows changes nothing.
    by_name = np.argsort(names)
    place = by_name.argsort()
    pinned_by_name = (place[worst], place[best]) if pinned else None
    covariance_by_name = corrected[np.ix_(by_name, by_name)]
    limits = score_intervals(ability[by_name], covariance_by_name, df, pinned_by_name, rescale)
    low, high = limits[:, place]
    variances = contrast_variances(plain[:size, :size])
    result = pd.DataFrame(
        {
            "item": names,
            "ability": ability,
            "se": np.sqrt(variances[zero]),
            "score": scores(ability, pinned, rescale),
            "score_low": low,
            "score_high": high,
            "se_independent": np.sqrt(contrast_variances(independent)[zero, :size]),
            "quasi_se": quasi_errors(variances),
            "reference": names[zero],
        }
    )
    order = by_name[np.argsort(-ability[by_name].round(9), kind="stable")]
    result = result.iloc[order].reset_index(drop=True)

    statistics = {"log_likelihood": likelihood}
    if is_pairs:
        statistics |= _deviance(groups[0], size, likelihood, len(values) - 1)
    if advantage:
        statistics |= {"advantage": float(values[-1]), "advantage_se": float(np.sqrt(plain[-1, -1]))}
    notes = [f"Ability is the natural log of the odds of beating '{names[zero]}'. {clustering}"]
    if result["score"].isna().all():
        notes.append("All items did equally well, so there is no score.")
    else:
        notes.append(f"'{names[worst]}' scores 1 and '{names[best]}' scores 5; intervals are 95%.")
        if np.isnan(low).all():
            notes.append("The anchors do not differ reliably, so the scores have no bounded intervals.")
    covariance = pd.DataFrame(corrected[np.ix_(order, order)], result["item"], result["item"])
    return Ranking(result, names[zero], (names[worst], names[best]), covariance, df, statistics, notes)


def _with_blank_rows(part: Ranking, names: list[str], wins: np.ndarray, main: np.ndarray) -> pd.DataFrame:
    """The table of the `main` items, with the others above and below it by their share of wins."""
    blank = pd.DataFrame({"item": names, "reference": part.reference})
    share_won = wins.sum(axis=1) / np.maximum((wins + wins.T).sum(axis=1), 1)
    higher = is_above(wins, main)
    above, below = (
        blank[own].iloc[np.argsort(-share_won[own], kind="stable")] for own in (higher, ~higher & ~main)
    )
    return pd.concat([above, part.table, below], ignore_index=True)[part.table.columns]


def _errors(
    groups: list[Orders], values: np.ndarray, independent: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, float, str]:
    """The covariance as packages report it, that for intervals, its degrees of freedom, and a note."""
    people = [orders.person for orders in groups if orders.person is not None]
    if not people:
        return independent, independent, np.inf, "Errors take every choice as independent."
    answers = np.bincount(np.concatenate(people), np.concatenate([orders.count for orders in groups]))
    if answers.max() <= 1:
        return independent, independent, np.inf, "Each person gave one answer, so errors are the model's."
    person = np.concatenate([np.repeat(own, o.items.shape[1]) for own, o in zip(people, groups, strict=True)])
    item = np.concatenate([orders.items.ravel() for orders in groups])
    judges_by_item = people_by_column(person, item[:, None], size)
    judges = float(np.median(judges_by_item))
    # A person who sees m items informs m - 1 differences, and the fit uses up size - 1 of them all.
    differences = judges_by_item.sum() - np.count_nonzero(answers)
    if judges < 2 or differences < size:
        note = "Too few people judged each item to cluster by person: errors hold for these people only."
        return independent, independent, np.inf, note
    clustered = clustered_covariance(groups, values, independent, advantage=len(values) > size)
    corrected = widened(clustered * differences / (differences - size + 1), independent)
    return clustered, corrected, judges - 1, "Errors are clustered by person."


def _anchor_numbers(
    anchors: Sequence[str] | None, names: list[str], ability: np.ndarray
) -> tuple[int, int] | None:
    if anchors is None:
        return None
    if len(anchors) != 2 or anchors[0] == anchors[1]:
        raise UserError("Give two different anchors: the item that scores 1, then the item that scores 5.")
    worst, best = (item_number(name, names, "anchor") for name in anchors)
    if ability[best] - ability[worst] < 1e-9:
        raise UserError(
            f"The anchor for 5, '{names[best]}', did no better than the anchor for 1, '{names[worst]}'. "
            "Give the worse one first, or choose anchors further apart."
        )
    return worst, best


def _deviance(pairs: Orders, size: int, likelihood: float, parameters: int) -> dict[str, float]:
    """The fit against a free proportion for each (a, b), as `BradleyTerry2` counts it."""
    assert pairs.is_a is not None
    a_won = pairs.is_a[:, 0] == 1
    wins_a = win_matrix([pairs.where(a_won)], size)
    wins_b = win_matrix([pairs.where(~a_won)], size).T
    total = wins_a + wins_b
    saturated = special.xlogy(wins_a, wins_a).sum() + special.xlogy(wins_b, wins_b).sum()
    saturated -= special.xlogy(total, total).sum()
    return {
        "deviance": max(0.0, 2 * float(saturated - likelihood)),
        "df_residual": int(np.count_nonzero(total)) - parameters,
    }
