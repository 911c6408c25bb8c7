"""Thurstone's law of categorical judgment."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ...core.words import quoted
from ..table_checks import (
    counts_or_ones,
    item_number,
    numbered,
    numbers_in,
    people_in,
    require_columns,
)
from .probit import Answers, Errors, NotEstimable, ProbitModel, Scale, count_misfit, errors, minimise

MAX_CATEGORIES = 30


def categorical_scale(
    table: pd.DataFrame, *, equal_spreads: bool = False, reference: str | None = None
) -> Scale:
    """An interval scale of items from category ratings: P(rating ≤ j) = Φ((cutoff_j - scale) / sd).

    The law of categorical judgment (Torgerson 1958), by maximum likelihood. An item whose ratings allow no
    finite estimate is left blank, with a note.

    Parameters
    ----------
    table
        `group, category, count`: the item, a number that orders the category, and how often it was given.
        Without `count`, each row is one rating. With `participant`, errors are clustered by person.
    equal_spreads
        Fix every sd at 1, which needs fewer ratings.
    reference
        The item with scale 0 and sd 1. By default the first in the table that can be estimated.

    Returns
    -------
    Scale
        `table` has `item, scale, sd, se, scale_low, scale_high, log_sd_se, sd_low, sd_high, ratings,
        reference`. `details` has `below, above, cutoff, se`, a row for each border between categories.
    """
    names, categories, answers = rating_answers(table)
    counts = answers.counts(len(categories))
    kept, used = _estimable(counts, equal_spreads)
    if equal_spreads:
        why = "the ratings lie at one end of those given, and overlap no other item's enough to place it"
        remedy = "Collect more ratings."
        arguments = []
    else:
        why = "an sd of its own needs ratings that span three categories, not only the two extremes"
        remedy = "Use equal spreads."
        arguments = ["equal_spreads"]
    if kept.sum() < 2:
        cause = f"For {quoted(np.array(names)[~kept])}, {why}. {remedy}" if len(names) > 1 else ""
        raise NotEstimable(
            f"A scale needs two items whose ratings vary. {cause}".strip(),
            arguments=arguments if cause else (),
        )
    zero = item_number(reference, names, "reference") if reference else int(kept.argmax())
    if not kept[zero]:
        raise NotEstimable(f"'{reference}' cannot be the reference: {why}. Choose another.")
    answers = answers.where(answers.count > 0).of_rows(kept)
    answers = replace(answers, category=(used.cumsum() - 1)[answers.category])
    try:
        values, found = fit_categories(answers, int(kept[:zero].sum()), equal_spreads)
    except NotEstimable as error:
        raise NotEstimable(
            f"{error} The items' ratings overlap too little. {remedy}", arguments=arguments
        ) from None

    size = int(kept.sum())
    critical_t = found.critical_t
    scale, log_sd, cutoffs = np.split(values, [size, 2 * size])
    se, log_sd_se, cutoff_se = np.split(found.se, [size, 2 * size])
    columns = {
        "scale": scale,
        "sd": np.exp(log_sd),
        "se": se,
        "scale_low": scale - critical_t * se,
        "scale_high": scale + critical_t * se,
        "log_sd_se": log_sd_se,
        "sd_low": np.exp(log_sd - critical_t * log_sd_se),
        "sd_high": np.exp(log_sd + critical_t * log_sd_se),
    }
    result = pd.DataFrame({"item": names}).join(pd.DataFrame(columns, index=np.flatnonzero(kept)))
    unit = "the sd that all items share" if equal_spreads else "its sd"
    notes = [f"'{names[zero]}' is at 0, and the unit is {unit}. Higher categories lie higher."]
    if not kept.all():
        notes.append(f"{quoted(np.array(names)[~kept])} left blank: {why}. {remedy}")
    borders = categories[used]
    details = pd.DataFrame({"below": borders[:-1], "above": borders[1:], "cutoff": cutoffs, "se": cutoff_se})
    result = result.assign(ratings=counts.sum(axis=1), reference=names[zero])
    return Scale(result, found.statistics, notes + found.notes, details)


def rating_answers(table: pd.DataFrame) -> tuple[list[str], np.ndarray, Answers]:
    """The groups, the categories in order, and the answers in a table of ratings."""
    require_columns(table, ("group", "category"))
    row, names = numbered(table["group"])
    category, categories = pd.factorize(numbers_in(table, "category"), sort=True)
    if len(categories) > MAX_CATEGORIES:
        raise UserError(f"There are {len(categories)} categories; the limit is {MAX_CATEGORIES}. Merge some.")
    count = counts_or_ones(table, ["group", "category"])
    return names, categories, Answers(row, category, count, people_in(table))


def _estimable(counts: np.ndarray, equal_spreads: bool) -> tuple[np.ndarray, np.ndarray]:
    """The items that have finite estimates, and the categories that they use."""
    kept: np.ndarray = counts.sum(axis=1) > 0
    while kept.any():
        used = counts[kept].sum(axis=0) > 0
        given = counts[:, used] > 0
        if equal_spreads:
            usable = (given[:, 1:].sum(axis=1) > 0) & (given[:, :-1].sum(axis=1) > 0)
        else:
            span = given.shape[1] - given[:, ::-1].argmax(axis=1) - given.argmax(axis=1)
            usable = (span >= 3) & (given[:, 1:-1].sum(axis=1) > 0)
        if usable[kept].all():
            return kept, used
        kept &= usable
    return kept, np.zeros(counts.shape[1], bool)


def fit_categories(answers: Answers, zero: int, equal_spreads: bool) -> tuple[np.ndarray, Errors]:
    """All means, then all log sds, then the cutoffs. Every category must be in use."""
    counts = answers.counts(answers.category.max() + 1)
    size, cuts = len(counts), counts.shape[1] - 1
    rows = np.arange(size)
    model = ProbitModel(
        np.column_stack([rows, size + rows, np.tile(2 * size + np.arange(cuts), (size, 1))]),
        lambda local: (local[..., 2:] - local[..., :1]) * np.exp(-local[..., 1:2]),
    )
    values = np.r_[np.zeros(2 * size), special.ndtri(counts.sum(axis=0).cumsum()[:-1] / counts.sum())]
    free = np.repeat([True, False, True], [size, size, cuts])
    free[zero] = False
    values, equal_g2 = minimise(model, count_misfit(counts), values, free)
    if equal_spreads:
        return values, errors(model, values, free, answers, observed=True)
    free[size : 2 * size] = rows != zero
    values, g2 = minimise(model, count_misfit(counts), values, free)
    found = errors(model, values, free, answers, observed=True)
    effect = found.statistics.get("design_effect", 1)
    found.statistics["p_equal_sd"] = float(special.chdtrc(size - 1, max(equal_g2 - g2, 0) / effect))
    return values, found
