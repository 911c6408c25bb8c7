"""Maximum likelihood for the Plackett-Luce model, of which Bradley-Terry is the case of two items."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import UserError
from .comparisons import Orders
from .uncertainty import products_by_person


def tallied(wins: np.ndarray) -> Orders:
    """A matrix of wins as one ordering for each cell in use, so that more people cost a fit no time."""
    cells = np.argwhere(wins > 0)
    return Orders(cells, wins[cells[:, 0], cells[:, 1]])


def _terms(orders: Orders, values: np.ndarray, advantage: bool) -> tuple[np.ndarray, ...]:
    """Log likelihood of each ordering, its slope at each place, and the worths of items and of tails."""
    strength = values[orders.items]
    if advantage and orders.is_a is not None:
        strength = strength + values[-1] * orders.is_a
    strength = strength - strength[:, :1]
    worth = np.exp(strength)
    tail = np.cumsum(worth[:, ::-1], axis=1)[:, ::-1]
    slope = 1 - worth * np.cumsum(1 / tail, axis=1)
    return (strength - np.log(tail)).sum(axis=1), slope, worth, tail


def _derivatives(
    groups: Sequence[Orders], values: np.ndarray, advantage: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    size = len(values)
    likelihood = 0.0
    gradient = np.zeros(size)
    information = np.zeros((size, size))
    for orders in groups:
        each, slope, worth, tail = _terms(orders, values, advantage)
        count = orders.count[:, None]
        likelihood += float(each @ orders.count)
        gradient += np.bincount(orders.items.ravel(), (slope * count).ravel(), size)
        # The information is a graph Laplacian, with a link between every two places of an ordering.
        first, second = np.triu_indices(orders.items.shape[1], 1)
        link = (worth * np.cumsum(tail**-2.0, axis=1) * count)[:, first] * worth[:, second]
        cells = orders.items[:, first] * size + orders.items[:, second]
        information += laplacian(np.bincount(cells.ravel(), link.ravel(), size * size).reshape(size, size))
        if advantage and orders.is_a is not None:
            gradient[-1] += (slope * count * orders.is_a).sum()
            cross = np.bincount(orders.items.ravel(), (link * (2 * orders.is_a - 1)).ravel(), size)
            information[-1] += cross
            information[:, -1] += cross
            information[-1, -1] += link.sum()
    return likelihood, gradient, information


def laplacian(links: np.ndarray) -> np.ndarray:
    """The information about abilities from `links[i, j]` units of information on each difference."""
    links = links + links.T
    return np.diag(links.sum(axis=1)) - links


def fit_abilities(
    groups: Sequence[Orders], size: int, advantage: bool = False, prior_sd: float | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Log abilities that sum to zero, their model-based covariance, and the log likelihood.

    With `advantage`, the log odds of standing in column a follow the abilities. With `prior_sd`, this
    is the mode under a normal prior, which exists for any data.
    """
    values = np.zeros(size + 1 if advantage else size)
    penalty = np.zeros((len(values), len(values)))
    penalty[:size, :size] = 1.0 if prior_sd is None else np.eye(size) / prior_sd**2
    likelihood, gradient, information = _derivatives(groups, values, advantage)
    for _ in range(100):
        try:
            step = np.linalg.solve(information + penalty, gradient - penalty @ values)
        except np.linalg.LinAlgError:
            break
        if np.abs(step).max() < 1e-8:
            covariance = np.linalg.inv(information + penalty)
            if covariance.diagonal().max() > 1e8 or covariance.diagonal().min() < 0:
                break
            return values + step, covariance, likelihood
        step /= max(1.0, np.abs(step).max() / 5)
        before = likelihood - values @ penalty @ values / 2
        for _ in range(30):
            trial = values + step
            likelihood, gradient, information = _derivatives(groups, trial, advantage)
            if likelihood - trial @ penalty @ trial / 2 >= before - 1e-10 * abs(before):
                break
            step /= 2
        values = values + step
    if advantage:
        raise UserError(
            "The advantage of column a cannot be told from the abilities. It needs pairs shown both ways "
            "round, with wins on both sides."
        )
    raise UserError(
        "The abilities lie too far apart to estimate. Compare items that are closer to one another."
    )


def clustered_covariance(
    groups: Sequence[Orders], values: np.ndarray, covariance: np.ndarray, advantage: bool
) -> np.ndarray:
    """The sandwich estimate with people as clusters, with no small-sample factor (Liang and Zeger 1986)."""
    people, columns, slopes = [], [], []
    for orders in groups:
        assert orders.person is not None
        _, slope, _, _ = _terms(orders, values, advantage)
        slope = slope * orders.count[:, None]
        items = orders.items
        if advantage and orders.is_a is not None:
            slope = np.column_stack([slope, (slope * orders.is_a).sum(axis=1)])
            items = np.column_stack([items, np.full(len(items), len(values) - 1)])
        people.append(np.repeat(orders.person, items.shape[1]))
        columns.append(items.ravel())
        slopes.append(slope.ravel())
    slope, person, column = map(np.concatenate, (slopes, people, columns))
    return covariance @ products_by_person(slope, person, column, len(values)) @ covariance
