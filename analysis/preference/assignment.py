"""Which three items the next person should rank."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, combinations

import numpy as np

from ...core.errors import UserError, suggest
from ..table_checks import choose
from .luce import fit_abilities, laplacian, tallied
from .uncertainty import contrast_variances

DESIGNS = ("balanced", "stages", "phase2", "adaptive")
MAX_ITEMS = 200
# The paper's stages took 1,400, 1,400 and 1,700 people, and allowed these spans of rank.
STAGE_ENDS = (1400 / 4500, 2800 / 4500)
STAGE_SPANS = (5, 3)
# Keeps the working estimate finite while items are unbeaten. No reported result uses it.
PRIOR_SD = 1.5
# The three pairs of one ranking overlap: among equal items they are worth 2.25 independent ones.
PAIR_WORTH = 0.75
# The share of today's uncertainty over which items are the anchors that is planned for; later answers
# will settle the rest.
DOUBT = 0.7

Triple = Sequence[str]
# For each of a triple's three pairs: the places of its two items, and of the third.
_ONE, _OTHER, _THIRD = [0, 0, 1], [1, 2, 2], [2, 1, 0]


def choose_triple(
    items: Sequence[str],
    assigned: Sequence[Triple],
    rankings: Sequence[Triple],
    design: str,
    rng: np.random.Generator,
    *,
    planned: int | None = None,
    old: Sequence[str] = (),
    anchors: Sequence[str] | None = None,
) -> tuple[str, str, str]:
    """Choose the next person's three items, in random order.

    Parameters
    ----------
    items
        All the items, old and new. Pairs with any other item in `assigned` or `rankings` are passed over.
    assigned
        The triples given out so far that still count, answered or not, oldest first.
    rankings
        The answers so far, each from best to worst, oldest first. They may be none, or disconnected.
    design
        "balanced" shows all pairs equally often. "stages" (Ad Experience Research Group 2016) starts so,
        then keeps a triple within five ranks, then three. "phase2" sets two new items beside an old one.
        "adaptive" takes the triple that is expected to cut the squared error of the scores most.
    planned
        For "stages": how many people the study will have.
    old
        For "phase2": the items that an earlier phase ranked.
    anchors
        For "adaptive": the items pinned to 1 and 5, if they are pinned.
    """
    options = {"planned": planned, "old": old, "anchors": anchors}
    return choose_triples(items, assigned, rankings, design, rng, 1, **options)[0]


def choose_triples(
    items: Sequence[str],
    assigned: Sequence[Triple],
    rankings: Sequence[Triple],
    design: str,
    rng: np.random.Generator,
    count: int,
    *,
    planned: int | None = None,
    old: Sequence[str] = (),
    anchors: Sequence[str] | None = None,
) -> list[tuple[str, str, str]]:
    """Triples for `count` people who start before any of them answers. See `choose_triple`."""
    number = {item: index for index, item in enumerate(items)}
    size = len(items)
    choose(design, DESIGNS, "design")
    if len(number) < size or not 3 <= size <= MAX_ITEMS:
        raise UserError(f"Triples need from 3 to {MAX_ITEMS} items, each named once; {size} were given.")
    for name in (*old, *(anchors or ())):
        if name not in number:
            raise UserError(f"'{name}' is not among the items. {suggest(name, items)}")
    given = _numbers(assigned, number)

    if design == "adaptive":
        pinned = [number[name] for name in anchors] if anchors else None
        chosen = _informative(given, _numbers(rankings, number), size, pinned, rng, count)
    elif design == "stages":
        if not planned or planned < 1:
            raise UserError("The design 'stages' needs the planned number of participants.")
        chosen = _staged(given, _numbers(rankings, number), size, planned, rng, count)
    else:
        allowed = _all_triples(size)
        if design == "phase2":
            is_old = np.isin(np.arange(size), [number[name] for name in old])
            allowed = allowed[is_old[allowed].sum(axis=1) == 1]
            if not len(allowed):
                raise UserError("The design 'phase2' needs at least one old item and two new ones.")
        chosen = _balanced(given, allowed, size, rng, count)
    shuffled: list[list[int]] = rng.permuted(chosen, axis=1).tolist()
    return [(items[a], items[b], items[c]) for a, b, c in shuffled]


def _numbers(triples: Sequence[Triple], number: dict[str, int]) -> np.ndarray:
    """Triples as item numbers. Items no longer in the study share the number after the last."""
    if set(map(len, triples)) - {3}:
        raise UserError("Every assigned triple and every ranking must hold three items.")
    names = chain.from_iterable(triples)
    unknown = len(number)
    return np.array([number.get(name, unknown) for name in names], dtype=int).reshape(-1, 3)


@cache
def _all_triples(size: int) -> np.ndarray:
    return np.fromiter(chain.from_iterable(combinations(range(size), 3)), int).reshape(-1, 3)


def _pair_cells(triples: np.ndarray, size: int) -> np.ndarray:
    """Where each triple's three pairs lie in a flat square matrix, as (3, triples)."""
    return triples.T[_ONE] * size + triples.T[_OTHER]


def _wins(triples: np.ndarray, size: int) -> np.ndarray:
    cells = np.bincount(_pair_cells(triples, size + 1).ravel(), minlength=(size + 1) ** 2)
    return cells.reshape(size + 1, -1)[:size, :size].astype(float)


def _working_abilities(rankings: np.ndarray, size: int) -> np.ndarray:
    return fit_abilities([tallied(_wins(rankings, size) * PAIR_WORTH)], size, prior_sd=PRIOR_SD)[0]


def _balanced(
    given: np.ndarray, allowed: np.ndarray, size: int, rng: np.random.Generator, count: int
) -> list[np.ndarray]:
    """Each time, the allowed triple whose pairs have met least, and then whose items were shown least."""
    met = _wins(given, size)
    met += met.T
    cells = _pair_cells(allowed, size)
    chosen = []
    for _ in range(count):
        shown = met.sum(axis=1)
        # More than all that the showings of a triple's items can add, so that meetings decide first.
        per_meeting = 6 * (shown.max() + 1)
        pair_cost = met**2 * per_meeting + shown[:, None] + shown
        cost = pair_cost.ravel()[cells].sum(axis=0)
        triple = allowed[rng.choice(np.flatnonzero(cost == cost.min()))]
        met[np.ix_(triple, triple)] += 1 - np.eye(3)
        chosen.append(triple)
    return chosen


def _staged(
    given: np.ndarray, rankings: np.ndarray, size: int, planned: int, rng: np.random.Generator, count: int
) -> list[np.ndarray]:
    starts = [0, *(round(planned * share) for share in STAGE_ENDS)]
    first, total = len(given), len(given) + count
    for stage, (start, end) in enumerate(zip(starts, [*starts[1:], total], strict=True)):
        wanted = min(end, total) - len(given)
        if wanted <= 0:
            continue
        allowed = _all_triples(size)
        if stage:
            by_rank = np.argsort(_working_abilities(rankings[:start], size), kind="stable")
            allowed = by_rank[allowed[allowed[:, 2] - allowed[:, 0] <= STAGE_SPANS[stage - 1]]]
        given = np.vstack([given, *_balanced(given[start:], allowed, size, rng, wanted)])
    return list(given[first:])


def _informative(
    given: np.ndarray,
    rankings: np.ndarray,
    size: int,
    anchors: list[int] | None,
    rng: np.random.Generator,
    count: int,
) -> list[np.ndarray]:
    """Greedy A-optimal design for the scores, averaged over what the abilities may be."""
    ability = _working_abilities(rankings, size)
    # Triples still being answered count too, or people who sit at the same time would all get the same.
    links = np.maximum(_links_of_all(given, ability), _links_of_all(rankings, ability))
    covariance = np.linalg.inv(laplacian(links) + np.eye(size) / PRIOR_SD**2)
    noise = rng.standard_normal((200, size)) @ np.linalg.cholesky(covariance).T
    loss = _score_loss(ability + DOUBT * noise, anchors)
    allowed = _all_triples(size)
    cells = _pair_cells(allowed, size)
    links = _links(allowed, ability)
    chosen = []
    for _ in range(count):
        # The error saved by a unit of information on each pair, which is less while little is known.
        saved = contrast_variances(covariance @ loss @ covariance)
        variance = contrast_variances(covariance)
        gain = saved / (1 + PAIR_WORTH / 4 * variance)
        best = np.einsum("pt,pt->t", gain.ravel()[cells], links).argmax()
        triple = allowed[best]
        added = np.zeros((3, 3))
        added[_ONE, _OTHER] = links[:, best]
        added = laplacian(added)
        rows = covariance[triple]
        covariance = covariance - rows.T @ np.linalg.solve(np.eye(3) + added @ rows[:, triple], added) @ rows
        chosen.append(triple)
    return chosen


def _links(triples: np.ndarray, ability: np.ndarray) -> np.ndarray:
    """The expected Plackett-Luce information that ranking each triple gives on each of its pairs."""
    worth = np.exp(ability)[triples.T]
    share = worth / worth.sum(axis=0)
    one, other, third = share[_ONE], share[_OTHER], share[_THIRD]
    return one * other * (1 + third / (one + other) ** 2)


def _links_of_all(triples: np.ndarray, ability: np.ndarray) -> np.ndarray:
    size = len(ability)
    triples = np.sort(triples[(triples < size).all(axis=1)], axis=1)
    links = np.bincount(_pair_cells(triples, size).ravel(), _links(triples, ability).ravel(), size * size)
    return links.reshape(size, size)


def _score_loss(draws: np.ndarray, anchors: list[int] | None) -> np.ndarray:
    """The matrix L for which errors e in the abilities put a squared error of about e'Le in the scores."""
    rows = np.arange(len(draws))
    size = draws.shape[1]
    if anchors:
        worst, best = (np.full(len(draws), anchor) for anchor in anchors)
    else:
        worst, best = draws.argmin(axis=1), draws.argmax(axis=1)
    span = np.maximum(draws[rows, best] - draws[rows, worst], np.ptp(draws, axis=1) / 2)
    up = (draws - draws[rows, worst, None]) / span[:, None]
    # A score's error is its item's, less each anchor's in proportion to how near that anchor is.
    ends = np.stack([np.eye(size)[worst], np.eye(size)[best]], axis=1)
    shares = np.stack([1 - up, up], axis=1)
    cross = shares.reshape(-1, size).T @ ends.reshape(-1, size)
    square = ends.reshape(-1, size).T @ (shares @ shares.transpose(0, 2, 1) @ ends).reshape(-1, size)
    return np.eye(size) + (square - cross - cross.T) / len(draws)
