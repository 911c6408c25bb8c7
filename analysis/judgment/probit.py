"""Fitting the probit models of judgment.

Each model gives, for every row of a table of counts, the z scores of its cumulative proportions. A row
depends on only a few parameters, so the work grows with the rows and not with rows times parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ..preference.uncertainty import people_by_column, products_by_person, widened

METHODS = ("ml", "least-squares", "pearson", "modified")
FEW_PEOPLE = 10
_MAX_STEPS = 300

# From z of shape (rows, cuts) to a misfit, half its gradient, and half its expected second derivatives.
Misfit = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


class NotEstimable(UserError):
    """The data have no finite, unique fit."""


@dataclass(frozen=True)
class Scale:
    """What a scaling function returns.

    Attributes
    ----------
    table
        The estimates. Intervals are 95%.
    statistics
        Figures for the fit as a whole, such as `g2`, `df` and `p`.
    notes
        Sentences for the reader: the units, and whatever was corrected or left blank and why.
    details
        A second table, which each function describes: cutoffs, points of a curve, or tests.
    """

    table: pd.DataFrame
    statistics: dict[str, float]
    notes: list[str]
    details: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True)
class Answers:
    """Counts by row and ordered category, and by person where that is known."""

    row: np.ndarray
    category: np.ndarray
    count: np.ndarray
    person: np.ndarray | None = None

    def counts(self, categories: int) -> np.ndarray:
        cells = self.row * categories + self.category
        return np.bincount(cells, self.count, (self.row.max() + 1) * categories).reshape(-1, categories)

    def where(self, keep: np.ndarray) -> "Answers":
        person = None if self.person is None else self.person[keep]
        return Answers(self.row[keep], self.category[keep], self.count[keep], person)

    def of_rows(self, is_kept: np.ndarray) -> "Answers":
        """The answers in these rows, which are numbered afresh."""
        kept = self.where(is_kept[self.row])
        return replace(kept, row=(is_kept.cumsum() - 1)[kept.row])

    def by_person(self, categories: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The person, the row and the counts of every row that a person answered."""
        assert self.person is not None
        rows = self.row.max() + 1
        at, keys = pd.factorize(self.person * rows + self.row)
        counts = Answers(at, self.category, self.count).counts(categories)
        used = counts.any(axis=1)
        return pd.factorize(keys[used] // rows)[0], keys[used] % rows, counts[used]

    @property
    def repeated(self) -> bool:
        """Whether there are several people, and some gave more than one answer."""
        each = np.zeros(0) if self.person is None else np.bincount(self.person, self.count)
        return np.count_nonzero(each) > 1 and each.max() > 1


@dataclass(frozen=True)
class ProbitModel:
    """`z(values[index])` gives the (rows, cuts) z scores. It must take complex values and leading axes."""

    index: np.ndarray  # (rows, local): the parameters that each row depends on
    z: Callable[[np.ndarray], np.ndarray]

    def jacobian(self, local: np.ndarray) -> np.ndarray:
        """(rows, cuts, local), by the complex step, which is exact to rounding."""
        steps = 1e-30j * np.eye(local.shape[1])[:, None, :]
        return np.moveaxis(self.z(local + steps).imag, 0, -1) * 1e30

    def vector(self, parts: np.ndarray, size: int) -> np.ndarray:
        return np.bincount(self.index.ravel(), parts.ravel(), size)

    def matrix(self, parts: np.ndarray, size: int) -> np.ndarray:
        cells = self.index[:, :, None] * size + self.index[:, None, :]
        return np.bincount(cells.ravel(), parts.ravel(), size * size).reshape(size, size)


def density(z: np.ndarray) -> np.ndarray:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def proportions(z: np.ndarray) -> np.ndarray:
    """The share of each category, taken from the nearer tail so that small ones keep their digits."""
    below = np.diff(special.ndtr(z), prepend=0, append=1)
    above = -np.diff(special.ndtr(-z), prepend=1, append=0)
    upper = np.column_stack([np.zeros(len(z), bool), z > 0])
    return np.maximum(np.where(upper, above, below), 1e-100)


def _cell_slopes(z: np.ndarray) -> np.ndarray:
    """(rows, categories, cuts): how each category's share moves with each z."""
    cuts = z.shape[1]
    return density(z)[:, None, :] * (np.eye(cuts + 1, cuts) - np.eye(cuts + 1, cuts, -1))


def count_misfit(counts: np.ndarray, method: str = "ml") -> Misfit:
    """G², the squared error in z, Pearson's chi-square, or Neyman's (the modified minimum chi-square)."""
    total = counts.sum(axis=1, keepdims=True)

    def misfit(z: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        if method == "least-squares":
            error = z - special.ndtri(counts.cumsum(axis=1)[:, :-1] / total)
            return float((error**2).sum()), error, np.tile(np.eye(z.shape[1]), (len(z), 1, 1))
        expected = total * proportions(z)
        if method == "ml":
            value = 2 * special.xlogy(counts, counts / expected)
            slope = -counts / expected
        elif method == "pearson":
            value = (counts - expected) ** 2 / expected
            slope = -((counts / expected) ** 2) / 2
        else:
            value = (counts - expected) ** 2 / counts
            slope = expected / counts
        cells = _cell_slopes(z) * total[:, :, None]
        weight = cells / (counts if method == "modified" else expected)[:, :, None]
        return float(value.sum()), np.einsum("rj,rjk->rk", slope, cells), cells.transpose(0, 2, 1) @ weight

    return misfit


def minimise(
    model: ProbitModel,
    misfit: Misfit,
    start: np.ndarray,
    free: np.ndarray,
    floor: np.ndarray | None = None,
    tolerance: float = 1e-12,
) -> tuple[np.ndarray, float]:
    """The best values and their misfit, by damped Fisher scoring. Values may come to rest on `floor`."""
    values = start.astype(float)
    damping = 1e-6
    lowest = np.full(len(values), -np.inf) if floor is None else floor
    value, slope, weight = misfit(model.z(values[model.index]))
    for _ in range(_MAX_STEPS):
        jacobian = model.jacobian(values[model.index])
        gradient = model.vector(np.einsum("rk,rkl->rl", slope, jacobian), len(values))
        moving = free & ~((values <= lowest) & (gradient > 0))
        curvature = model.matrix(jacobian.transpose(0, 2, 1) @ weight @ jacobian, len(values))
        curvature = curvature[np.ix_(moving, moving)]
        while damping < 1e9:
            step = np.zeros(len(values))
            damped = curvature + damping * np.diag(curvature.diagonal() + 1e-9)
            step[moving] = -np.linalg.solve(damped, gradient[moving])
            if damping <= 1e-3 and -step @ gradient < tolerance * (1 + value):
                return np.maximum(values + step, lowest), value
            trial = np.maximum(values + step, lowest)
            with np.errstate(all="ignore"):  # a step too far is simply refused
                trial_value, trial_slope, trial_weight = misfit(model.z(trial[model.index]))
            if trial_value <= value:
                values = trial
                value, slope, weight = trial_value, trial_slope, trial_weight
                damping = max(damping / 10, 1e-10)
                break
            damping *= 10
        else:
            break
    raise NotEstimable("The fit did not settle.")


def inverse(information: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The inverse over the free parameters, and zero for the fixed."""
    part = information[np.ix_(free, free)]
    result = np.zeros_like(information)
    try:
        root = np.linalg.inv(np.linalg.cholesky(part))
    except np.linalg.LinAlgError:
        raise NotEstimable("The data do not determine every parameter.") from None
    result[np.ix_(free, free)] = root.T @ root
    if not result.diagonal().max() < 1e5:
        raise NotEstimable("The data do not determine every parameter.")
    return result


@dataclass(frozen=True)
class Errors:
    """The covariance of a fit, the degrees of freedom of its intervals, and its test of fit."""

    covariance: np.ndarray
    df: float
    statistics: dict[str, float]
    notes: list[str]

    @property
    def se(self) -> np.ndarray:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))

    @property
    def critical_t(self) -> float:
        """Half the width of a 95% interval, in standard errors."""
        return float(special.stdtrit(self.df, 0.975))


def errors(
    model: ProbitModel,
    values: np.ndarray,
    free: np.ndarray,
    answers: Answers,
    *,
    unweighted: bool = False,
    observed: bool = False,
) -> Errors:
    """Errors from the expected (or `observed`) information, clustered if people gave several answers."""
    size = len(values)
    local = values[model.index]
    z, jacobian = model.z(local), model.jacobian(local)
    counts = answers.counts(z.shape[1] + 1)
    share = proportions(z)
    total = counts.sum(axis=1, keepdims=True)
    likelihood = count_misfit(counts)
    g2, _, weight = likelihood(z)
    # What one answer in each category adds to the equations that the estimates solve.
    likelihood_score = score = _cell_slopes(z) @ jacobian / share[:, :, None]
    information = curvature = jacobian.transpose(0, 2, 1) @ weight @ jacobian
    if unweighted:
        at_or_below = np.triu(np.ones((z.shape[1] + 1, z.shape[1]))) - special.ndtr(z)[:, None, :]
        score = at_or_below / (density(np.clip(z, -4, 4)) * total)[:, None, :] @ jacobian
        curvature = jacobian.transpose(0, 2, 1) @ jacobian
    elif observed:
        curvature = _observed_information(model, likelihood, local)
    covariance = bread = inverse(model.matrix(curvature, size), free)
    if unweighted:
        spread = score.transpose(0, 2, 1) @ (score * (total * share)[:, :, None])
        covariance = bread @ model.matrix(spread, size) @ bread

    df_fit = z.size - int(free.sum())
    df = np.inf
    design_effect = 1.0
    notes = []
    if answers.repeated:
        person, row, own = answers.by_person(counts.shape[1])
        people_by_parameter = people_by_column(person, model.index[row], size)
        people = max(2.0, float(np.median(people_by_parameter[free])))
        # The correction of Mancl and DeRouen (2001), for people of equal leverage.
        meat = _people_spread(model, size, person, row, own, score) * (people / (people - 1)) ** 2
        clustered = bread @ meat @ bread
        df = people - 1
        if people < FEW_PEOPLE:
            block = np.ix_(free, free)
            clustered[block] = widened(clustered[block], covariance[block])
        covariance = clustered
        notes.append("Errors are clustered by person.")
        raters = np.bincount(row)[row, None]
        if df_fit > 0 and raters.min() >= FEW_PEOPLE:
            # The mean design effect of what the model leaves over (Rao and Scott 1984).
            own = own - own.sum(axis=1, keepdims=True) * (counts / total)[row]
            own *= np.sqrt(raters / (raters - 1))
            fitted = inverse(model.matrix(information, size), free)
            explained = (fitted * _people_spread(model, size, person, row, own, likelihood_score)).sum()
            variance = (own**2 / np.maximum(total * share, counts / 4 + 1e-9)[row]).sum()
            design_effect = max(float(variance - explained) / df_fit, 0.25)
    # In thin cells Pearson's statistic keeps closer to its chi-square distribution than G² does.
    pearson = count_misfit(counts, "pearson")(z)[0]
    statistics = {
        "g2": max(g2, 0.0),
        "pearson": pearson,
        "df": df_fit,
        "p": float(special.chdtrc(df_fit, pearson / design_effect)) if df_fit > 0 else np.nan,
        "log_likelihood": float(special.xlogy(counts, share).sum()),
    }
    if design_effect != 1:
        statistics["design_effect"] = design_effect
    has_thin_cells = np.mean(total * share < 1) > 0.2
    lacks_design_effect = answers.repeated and design_effect == 1
    if df_fit > 0 and (has_thin_cells or lacks_design_effect):
        statistics["p"] = np.nan
        notes.append("The counts are too thin for a test of fit.")
    elif statistics["p"] < 0.01:
        notes.append("The model fits these data poorly (p < 0.01).")
    return Errors(covariance, df, statistics, notes)


def _observed_information(model: ProbitModel, likelihood: Misfit, local: np.ndarray) -> np.ndarray:
    def gradient(at: np.ndarray) -> np.ndarray:
        return np.einsum("rk,rkl->rl", likelihood(model.z(at))[1], model.jacobian(at))

    steps = 1e-6 * np.eye(local.shape[1])
    return np.stack([(gradient(local + step) - gradient(local - step)) / 2e-6 for step in steps], axis=-1)


def _people_spread(
    model: ProbitModel, size: int, person: np.ndarray, row: np.ndarray, own: np.ndarray, score: np.ndarray
) -> np.ndarray:
    """The outer products of each person's summed scores, added up."""
    each = sum(own[:, [category]] * score[row, category] for category in range(own.shape[1]))
    return products_by_person(
        np.ravel(each), np.repeat(person, score.shape[2]), model.index[row].ravel(), size
    )
