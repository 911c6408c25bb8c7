"""Thurstone's law of comparative judgment, Cases V and III."""

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ...core.words import quoted
from ..preference.comparisons import diagnose, read_orders
from ..table_checks import choose, item_number
from .case3 import case3_limits, fit_case3, in_unit
from .probit import (
    METHODS,
    Answers,
    Errors,
    Misfit,
    NotEstimable,
    ProbitModel,
    Scale,
    count_misfit,
    density,
    errors,
    inverse,
    minimise,
)

MAX_ITEMS_CASE3 = 100
MAX_PAIRS_GLS = 500


def comparative_scale(
    table: pd.DataFrame, model: str = "case5", method: str = "ml", *, reference: str | None = None
) -> Scale:
    """Scale items from paired choices (Thurstone 1927): P(a over b) = Φ((s_a - s_b) / √(sd_a² + sd_b²)).

    Parameters
    ----------
    table
        `a, b, wins_a, wins_b`, with `participant` if known, or `participant, rank, item`. Pairs may be
        missing, or come in either order and in several rows.
    model
        "case5" fixes every sd at √½, so that P = Φ(s_a - s_b). "case3" fits an sd for each item, in units
        of the reference item's; it needs 4 items, and 5 for a test of fit.
    method
        "ml" (maximum likelihood), "least-squares" (unweighted, on z scores), "pearson" (minimum
        chi-square), "modified" (Neyman's), or "gls" (Christoffersson 1975), which needs `participant`.
    reference
        The item at 0. By default the first in the table.

    Returns
    -------
    Scale
        `table` has `item, scale, sd, se, scale_low, scale_high, sd_low, sd_high, reference`. `details`
        has `a, b, choices, observed, fitted`, the last two being the share that chose a.
    """
    choose(model, ("case5", "case3"), "model")
    choose(method, (*METHODS, "gls"), "method")
    names, pairs, answers = _pairs(table)
    size = len(names)
    counts = answers.counts(2)
    reference_at = item_number(reference or names[0], names, "reference")
    if model == "case3":
        _check_case3(names, pairs)
    notes = []
    corrected = counts
    unanimous = counts.min(axis=1) == 0
    if unanimous.any() and method in ("least-squares", "modified", "gls"):
        corrected = np.clip(counts, 0.5, counts.sum(axis=1, keepdims=True) - 0.5)
        notes.append(f"In {unanimous.sum()} unanimous pairs, half a choice was moved to the loser.")

    # The parameters are all scale values, then all variances.
    by_pair = fitting = ProbitModel(np.hstack([pairs, pairs + size]), _z)
    misfit = count_misfit(corrected, method)
    likelihood = count_misfit(counts)
    if method == "gls":
        fitting, misfit = _generalised(by_pair, answers, corrected, size)
    free = np.arange(2 * size) < size
    free[reference_at] = False
    # `best` is always the fit by maximum likelihood, and `values` that by the chosen method.
    best, case5_g2 = minimise(by_pair, likelihood, np.repeat([0, 0.5], size), free)
    values, objective = best, case5_g2
    unit = reference_at  # the item whose sd is the unit
    try:
        if method != "ml":
            values, objective = minimise(fitting, misfit, best, free)
        if model == "case3":
            free[size:] = True
            values, objective = fit_case3(fitting, misfit, values, free)
            best = values if method == "ml" else fit_case3(by_pair, likelihood, best, free)[0]
            if values[size + reference_at] < 1e-6 * values[size:].max():
                unit = int(values[size:].argmax())
            values = in_unit(values, values[size + unit])
        # The other methods fit the counts less well, which is no evidence against the model.
        tested = errors(by_pair, *_held(best, free, size + int(best[size:].argmax())), answers)
        if method == "gls":
            found = _generalised_errors(fitting, misfit, *_held(values, free, size + unit), answers)
        else:
            unweighted = method == "least-squares"
            found = errors(by_pair, *_held(values, free, size + unit), answers, unweighted=unweighted)
    except NotEstimable as error:
        remedy = "Use case5, or collect more choices." if model == "case3" else "Use maximum likelihood."
        raise NotEstimable(f"{error} {remedy}") from None

    scale, sd, se = values[:size], np.sqrt(values[size:]), found.se[:size]
    result = pd.DataFrame({"item": names, "scale": scale, "sd": sd, "se": se})
    statistics = {"objective": objective, **tested.statistics}
    if model == "case5":
        units = "a lead of 1 means being chosen 84% of the time: P = Φ(s_a - s_b), so each sd is 0.707"
        # Neyman's estimate is biased where pairs are lopsided, so it is no centre for an interval.
        centre = best[:size] if method == "modified" else scale
        limits = {"scale": centre + np.outer([-1, 1], found.critical_t * se)}
    else:
        units = f"the unit is the sd of '{names[unit]}'"
        scale_limits, sd_limits = case3_limits(by_pair, best, free, unit, answers, tested)
        limits = {"scale": scale_limits, "sd": sd_limits}
        if (sd == 0).any():
            notes.append(
                f"The sd of {quoted(result['item'][sd == 0])} came to rest at zero, its lower bound."
            )
        if not np.isfinite(limits["sd"]).all():
            notes.append(
                "That unit may be zero, so some limits are endless. Try another reference, or case5."
            )
        gain = max(case5_g2 - tested.statistics["g2"], 0) / tested.statistics.get("design_effect", 1)
        statistics["p_equal_sd"] = float(special.chdtrc(size - 1, gain))
    for name, (low, high) in limits.items():
        result[f"{name}_low"] = np.minimum(low, result[name])
        result[f"{name}_high"] = np.maximum(high, result[name])
    total = counts.sum(axis=1)
    details = pd.DataFrame(np.array(names)[pairs], columns=["a", "b"]).assign(
        choices=total, observed=counts[:, 0] / total, fitted=special.ndtr(_z(values[by_pair.index])[:, 0])
    )
    notes = [f"'{names[reference_at]}' is at 0, and {units}.", *notes, *tested.notes]
    return Scale(result.assign(reference=names[reference_at]), statistics, notes, details)


def _z(local: np.ndarray) -> np.ndarray:
    scale_a, scale_b, variance_a, variance_b = np.split(local, 4, axis=-1)
    return (scale_a - scale_b) / np.sqrt(variance_a + variance_b + 1e-14)


def _pairs(table: pd.DataFrame) -> tuple[list[str], np.ndarray, Answers]:
    """The items, each pair that was judged, and the choices: category 0 is a win for a pair's first."""
    names, groups, wins = read_orders(table, as_pairs=True)
    _, problem = diagnose(wins, names)
    if problem:
        raise NotEstimable(f"{problem} Collect more comparisons, or leave these items out.")
    items = np.concatenate([orders.items for orders in groups])
    row, keys = pd.factorize(items.min(axis=1) * len(names) + items.max(axis=1), sort=True)
    people = [orders.person for orders in groups if orders.person is not None]
    count = np.concatenate([orders.count for orders in groups])
    category = (items[:, 0] > items[:, 1]).astype(int)
    answers = Answers(row, category, count, np.concatenate(people) if people else None)
    return names, np.column_stack(np.divmod(keys, len(names))), answers


def _check_case3(names: list[str], pairs: np.ndarray) -> None:
    size = len(names)
    if size > MAX_ITEMS_CASE3:
        raise UserError(f"Case III takes at most {MAX_ITEMS_CASE3} items, not {size}. Use case5.")
    if len(pairs) < 2 * (size - 1):
        raise NotEstimable(
            f"Case III has {2 * (size - 1)} unknowns for {size} items, but only {len(pairs)} pairs. "
            "It needs at least 4 items, and a pair for each unknown. Use case5."
        )


def _held(values: np.ndarray, free: np.ndarray, unit: int) -> tuple[np.ndarray, np.ndarray]:
    """The values, and which of them are free once one variance is held as the unit."""
    return values, free & (np.arange(len(free)) != unit)


def _generalised(
    by_pair: ProbitModel, answers: Answers, corrected: np.ndarray, size: int
) -> tuple[ProbitModel, Misfit]:
    """All pairs as one row, weighted by the inverse covariance of their proportions over people."""
    if answers.person is None:
        raise UserError("Generalised least squares needs each person's choices: add a participant column.")
    person, row, own = answers.by_person(2)
    counts = answers.counts(2)
    pairs = len(corrected)
    people = int(np.bincount(row).min())
    if pairs > MAX_PAIRS_GLS:
        raise UserError(f"Generalised least squares takes at most {MAX_PAIRS_GLS} pairs, not {pairs}.")
    if people < 2 * pairs + 3:
        raise NotEstimable(
            f"Generalised least squares on {pairs} pairs needs {2 * pairs + 3} people for each, and one has "
            f"{people}. Use maximum likelihood, whose errors are also clustered by person."
        )
    total = counts.sum(axis=1)
    shares = np.zeros((person.max() + 1, pairs))
    shares[person, row] = (own[:, 0] - own.sum(axis=1) * (counts[:, 0] / total)[row]) / total[row]
    observed = corrected[:, 0] / total
    # People do not vary on a unanimous pair, so it gets the binomial variance.
    binomial = np.where(counts.min(axis=1) == 0, observed * (1 - observed) / total, 0)
    spread = shares.T @ shares + np.diag(binomial)
    if np.linalg.cond(spread) > 1e10:
        raise NotEstimable("Some pairs' choices follow from the others'. Use maximum likelihood.")
    weight = np.linalg.inv(spread)

    def misfit(z: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        error = special.ndtr(z[0]) - observed
        slope = density(z)
        return float(error @ weight @ error), slope * (weight @ error), (slope.T * weight * slope)[None]

    whole = ProbitModel(np.arange(2 * size)[None], lambda values: _z(values[..., by_pair.index])[..., 0])
    return whole, misfit


def _generalised_errors(
    model: ProbitModel, misfit: Misfit, values: np.ndarray, free: np.ndarray, answers: Answers
) -> Errors:
    z = model.z(values[None])
    jacobian = model.jacobian(values[None])[0]
    _, _, weight = misfit(z)
    extra = z.size - int(free.sum())
    _, row, _ = answers.by_person(2)
    people = int(np.bincount(row).min())
    # The weights are themselves estimates, which costs precision as in Hotelling's test.
    factor = people * (people - 2) / ((people - extra - 1) * (people - extra - 2))
    covariance = inverse(jacobian.T @ weight[0] @ jacobian, free) * factor
    return Errors(covariance, people - extra - 1, {}, [])
