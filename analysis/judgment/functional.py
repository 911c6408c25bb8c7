"""Functional measurement: how people combine the factors of what they rate (Anderson 1981)."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ...core.words import quoted
from ..preference.uncertainty import products_by_person
from ..table_checks import numbered, numbers_in, people_in, require_columns
from .probit import NotEstimable, Scale

MAX_CELLS = 1000
ALPHA = 0.05
_NOT_FACTORS = ("value", "participant", "trial", "response_time_s")


class _FTest(NamedTuple):
    """All NaN for a test that cannot be made."""

    f: float = np.nan
    df1: float = np.nan
    df2: float = np.nan
    p: float = np.nan


def functional_measurement(table: pd.DataFrame, factors: Sequence[str] | None = None) -> Scale:
    """Scale values from factorial ratings, and tests of whether the factors add or multiply.

    Adding predicts parallel curves. Multiplying predicts a fan: an interaction that lies wholly in the
    product of the two factors' scale values. Under both, the marginal means are interval scale values.

    Parameters
    ----------
    table
        A column for each factor, and the rating in `value`. With `participant`, the tests allow for
        repeated measures. Every combination of levels needs two ratings or more.
    factors
        The factors' columns. By default all but `value`, `participant`, `trial` and `response_time_s`.

    Returns
    -------
    Scale
        `table` has `factor, level, scale, se, scale_low, scale_high`: each level's mean rating less the
        grand mean. `details` has three tests for every two factors, the others averaged over:
        `factors, test, f, df1, df2, p, rule`.
    """
    if factors is None:
        factors = [str(name) for name in table if name not in _NOT_FACTORS]
    if len(factors) < 2:
        raise UserError("Functional measurement needs a column named value and two or more factor columns.")
    require_columns(table, [*factors, "value"])
    codes, levels = zip(*(numbered(table[name]) for name in factors), strict=True)
    shape = tuple(map(len, levels))
    if min(shape) < 2 or np.prod(shape, dtype=float) > MAX_CELLS:
        raise UserError(
            f"The factors {quoted(factors)} have {' x '.join(map(str, shape))} levels. Each needs 2 or "
            f"more, with at most {MAX_CELLS} combinations. Name the factors.",
            arguments=["factor"],
        )
    cell = np.ravel_multi_index(codes, shape)
    person = people_in(table)
    if person is None or person.max() == 0:
        person = np.arange(len(table))
    own = pd.Series(numbers_in(table, "value")).groupby([person, cell]).mean()
    person, cell = (own.index.get_level_values(level).to_numpy() for level in (0, 1))
    raters = np.bincount(cell, minlength=np.prod(shape))
    if raters.min() < 2:
        where = np.unravel_index(raters.argmin(), shape)
        named = ", ".join(
            f"{name} {names[at]}" for name, names, at in zip(factors, levels, where, strict=True)
        )
        raise NotEstimable(
            f"Every combination of levels needs two raters or more; {named} has {raters.min()}."
        )
    means = np.bincount(cell, own) / raters
    deviations = (own.to_numpy() - means[cell]) / np.sqrt(raters * (raters - 1))[cell]
    covariance = products_by_person(deviations, person, cell, len(means))
    if covariance.trace() < 1e-20:
        raise NotEstimable("Everyone gave the same ratings, so there is no error to test against.")
    df = float(np.median(raters)) - 1

    # Each factor's level in every cell.
    position = np.indices(shape).reshape(len(shape), -1)
    scale_df = max(df, person.max() + 1 - len(own) / (df + 1))
    rows = []
    for factor, names, at in zip(factors, levels, position, strict=True):
        for number, name in enumerate(names):
            contrast = (at == number) / np.sum(at == number) - 1 / len(at)
            scale = contrast @ means
            se = np.sqrt(max(contrast @ covariance @ contrast, 0))
            margin = special.stdtrit(scale_df, 0.975) * se
            limits = {"scale_low": scale - margin, "scale_high": scale + margin}
            rows.append({"factor": factor, "level": name, "scale": scale, "se": se, **limits})

    tests = []
    notes = [f"Scale values are mean ratings less the grand mean, {means.mean():.3g}."]
    for one, other in combinations(range(len(shape)), 2):
        two_way = (shape[one], shape[other])
        two_way_cell = position[one] * shape[other] + position[other]
        # Takes the means of all cells to those of the two-way table.
        cells = shape[one] * shape[other]
        average = np.eye(cells)[:, two_way_cell] * cells / len(means)
        found = _rule_tests((average @ means).reshape(two_way), average @ covariance @ average.T, df)
        rule, verdict = _verdict({name: test.p for name, test in found.items()})
        label = f"{factors[one]} x {factors[other]}"
        for name in ("interaction", "bilinear", "residual"):
            tests.append({"factors": label, "test": name, **found[name]._asdict(), "rule": rule})
        notes.append(f"{factors[one]} and {factors[other]}: {verdict}.")
    return Scale(pd.DataFrame(rows), {}, notes, pd.DataFrame(tests))


def _rule_tests(means: np.ndarray, covariance: np.ndarray, df: float) -> dict[str, _FTest]:
    """F tests of each factor, their interaction, its bilinear part, and what multiplying leaves over."""
    rows, columns = means.shape
    additive = np.hstack([np.repeat(np.eye(rows), columns, axis=0), np.tile(np.eye(columns), (rows, 1))])
    flat = means.ravel()

    def test(projection: np.ndarray, deviation: np.ndarray) -> _FTest:
        # Box's (1954) approximation, which in repeated measures is the Greenhouse-Geisser correction.
        error = projection @ covariance
        if error.trace() < 1e-9 * covariance.trace():
            return _FTest()
        f = deviation @ projection @ deviation / error.trace()
        df1 = error.trace() ** 2 / (error * error.T).sum()
        df2 = df1 * df
        return _FTest(f, df1, df2, special.fdtrc(df1, df2, f))

    def beyond(basis: np.ndarray) -> np.ndarray:
        """The projection on what these columns do not span."""
        return np.eye(len(flat)) - basis @ np.linalg.pinv(basis, 1e-9)

    a, b = means.mean(axis=1) - means.mean(), means.mean(axis=0) - means.mean()
    bilinear = np.outer(a, b).reshape(-1, 1)
    result = {
        "interaction": test(beyond(additive), flat),
        "bilinear": test(bilinear @ np.linalg.pinv(bilinear), flat),
    }
    for name, basis in (("rows", additive[:, :rows]), ("columns", additive[:, rows:])):
        result[name] = test(beyond(np.ones((len(flat), 1))) - beyond(basis), flat)
    # Gauss-Newton for mean + a + b + k a b, so that the error in a and b is not counted as misfit.
    mean = means.mean()
    k = float((np.linalg.pinv(bilinear) @ flat)[0])
    for _ in range(50):
        misfit = flat - (mean + a[:, None] + b + k * np.outer(a, b)).ravel()
        slopes = [np.kron(np.eye(rows), 1 + k * b).T, np.kron(1 + k * a, np.eye(columns)).T]
        tangent = np.column_stack([*slopes, np.ones(len(flat)), np.outer(a, b).ravel()])
        step = np.linalg.lstsq(tangent, misfit, rcond=1e-9)[0]
        if np.abs(tangent @ step).max() <= 1e-7 * np.ptp(flat):
            return result | {"residual": test(beyond(tangent), misfit)}
        a = a + step[:rows]
        b = b + step[rows:-2]
        mean += step[-2]
        k += step[-1]
    return result | {"residual": _FTest()}


def _verdict(p: dict[str, float]) -> tuple[str, str]:
    if np.isnan(p["interaction"]):
        return "undecided", "the ratings vary too little to test a rule"
    # Either test can reject adding, so each gets half the error rate.
    if not (p["interaction"] < ALPHA / 2 or p["bilinear"] < ALPHA / 2):
        if not (p["rows"] < ALPHA and p["columns"] < ALPHA):
            return "undecided", "one of them has no reliable effect, so every rule predicts parallel curves"
        return "adding", "the curves do not depart reliably from parallel, as adding predicts"
    if not p["bilinear"] < ALPHA or p["residual"] < ALPHA:
        return "neither", "the curves are neither parallel nor a fan, so neither adding nor multiplying fits"
    if np.isnan(p["residual"]):
        return "undecided", "the curves are not parallel, but multiplying cannot be tested with these levels"
    return "multiplying", "the curves form a fan, as multiplying predicts"
