"""Person-level coefficients under a normal population, and the steps that sample both.

The Huang-Wand prior (Huang and Wand 2013) is an inverse Wishart whose scale matrix holds the squares
of normal variables, here `scale`. Writing a person's value as mean + scale * standard therefore gives
a conjugate non-centred step, which is interwoven with the centred one (Yu and Meng 2011).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri, dtrtrs  # pyright: ignore[reportAttributeAccessIssue]

from . import algebra

_NU = 2.0  # makes every correlation uniform a priori
_ACCEPTANCE = 0.65  # the share of proposals to which step sizes are tuned

# From values[term, person] to each person's log likelihood and its gradient.
LikelihoodFunction = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Prior:
    """Arrays with an entry per term."""

    group: np.ndarray  # terms of a group share a full covariance; ascending
    mean_sd: np.ndarray
    spread: np.ndarray | None  # scale of the half-t prior on each SD, or None for the inverse Wishart


class Population:
    """One chain's state for a set of person-level coefficients."""

    def __init__(self, prior: Prior, people: np.ndarray, sd: np.ndarray, *, separable: bool):
        """`separable` promises that the likelihood's information never links two groups."""
        size, count = people.shape
        self.prior, self.people, self.separable = prior, people, separable
        self.mean = people.mean(axis=1)
        self.precision = np.diag(sd**-2.0)
        self.scale = np.ones(size) if prior.spread is None else sd.copy()
        self.steps = np.full(count, 0.5)
        self.shared_step = 0.5

        self._together = prior.group[:, None] == prior.group
        self._below = np.tril(self._together, -1)
        self._members = self._together.sum(axis=1)
        start = self._together.argmax(axis=1)
        self._first = start if separable else np.zeros_like(start)
        freedom = self._members + (2 if prior.spread is None else _NU - 1)
        self._bartlett_freedom = freedom + count - (np.arange(size) - start)
        scale_precision = [] if prior.spread is None else 2 / prior.spread**2
        self._shared_precision = np.r_[prior.mean_sd**-2.0, scale_precision]
        self._factor = np.zeros((size, size, count))

    def draw_people(
        self, gradient: np.ndarray, information: np.ndarray, rng: np.random.Generator, stride: float = 1.0
    ) -> np.ndarray:
        """New values under a Gaussian likelihood that has this gradient at the present ones."""
        algebra.cholesky(information, self.precision, self._first, self._factor)
        move, _ = _langevin(self._whiten(gradient, self.people), stride, rng)
        return self.people + self._unwhiten(move)

    def log_gain(self, gradient: np.ndarray, information: np.ndarray) -> float:
        """Log of a Gaussian likelihood's average over the population, relative to its value at the mean.

        The gradient is at the mean. A term that depends on the precision alone is left out.
        """
        algebra.cholesky(information, self.precision, self._first, self._factor)
        pull = self._whiten(gradient, self.mean[:, None])
        return (pull**2).sum() / 2 - np.log(self._factor.diagonal()).sum()

    def step_exactly(
        self,
        gradient: np.ndarray,
        information: np.ndarray,
        rng: np.random.Generator,
        stride: float = 1.0,
        pivots: np.ndarray | None = None,
    ) -> None:
        """A sweep for a Gaussian likelihood. A stride over 1 over-relaxes (Adler 1981)."""
        start = self.people
        self.people = self.draw_people(gradient, information, rng, stride)

        def gradient_now() -> np.ndarray:
            return gradient - algebra.combine((self.people - start)[None], information)[0]

        if pivots is not None and self.prior.spread is not None:
            self._step_shear(gradient_now(), information, pivots, rng)

        standard, factor = self._shared_factor(information)
        shared = self._shared()
        move, _ = _langevin(self._shared_pull(factor, gradient_now(), standard, shared), stride, rng)
        self._set_shared(shared + _solve(factor, move, transposed=True), standard)
        self._step_centred(rng)

    def step(
        self, likelihood: LikelihoodFunction, information: np.ndarray, rng: np.random.Generator, tuning: bool
    ) -> None:
        """A sweep for any likelihood: the same moves as Metropolis proposals, `information` being a guess."""
        current, gradient = likelihood(self.people)
        algebra.cholesky(information, self.precision, self._first, self._factor)
        move, noise = _langevin(self._whiten(gradient, self.people), self.steps, rng)
        people = self.people + self._unwhiten(move)
        proposed, new_gradient = likelihood(people)
        log_ratio = proposed - current + self._log_density(people) - self._log_density(self.people)
        log_ratio += _reversal(move, noise, self._whiten(new_gradient, people), self.steps)
        accept = is_accepted(log_ratio, rng)
        self.people = np.where(accept, people, self.people)
        current = np.where(accept, proposed, current)
        gradient = np.where(accept, new_gradient, gradient)

        standard, factor = self._shared_factor(information)
        shared = self._shared()
        move, noise = _langevin(self._shared_pull(factor, gradient, standard, shared), self.shared_step, rng)
        new = shared + _solve(factor, move, transposed=True)
        proposed, gradient = likelihood(self._people_at(new, standard))
        log_ratio = (proposed - current).sum() - self._shared_precision @ (new**2 - shared**2) / 2
        log_ratio += _reversal(
            move, noise, self._shared_pull(factor, gradient, standard, new), self.shared_step
        )
        moved = is_accepted(log_ratio, rng)
        if moved:
            self._set_shared(new, standard)
        self._step_centred(rng)

        if tuning:
            self.steps = np.minimum(self.steps * np.exp(0.1 * (accept - _ACCEPTANCE)), 1.0)
            self.shared_step = min(self.shared_step * np.exp(0.1 * (moved - _ACCEPTANCE)), 1.3)

    def covariance(self) -> np.ndarray:
        root = dtrtri(_cholesky(self.precision), lower=1)[0]
        return root.T @ root

    def _log_density(self, people: np.ndarray) -> np.ndarray:
        """Of each person's values in the population, up to a constant."""
        deviation = people - self.mean[:, None]
        return -0.5 * (deviation * (self.precision @ deviation)).sum(axis=0)

    def _step_centred(self, rng: np.random.Generator) -> None:
        size, count = self.people.shape
        factor = _cholesky(count * self.precision + np.diag(self._shared_precision[:size]))
        pull = _solve(factor, self.precision @ self.people.sum(axis=1))
        self.mean = _solve(factor, pull + rng.standard_normal(size), transposed=True)

        deviation = self.people - self.mean[:, None]
        scatter = (deviation @ deviation.T) * self._together
        scatter.flat[:: size + 1] += 1.0 if self.prior.spread is None else 2 * _NU * self.scale**2
        bartlett = rng.standard_normal((size, size)) * self._below
        bartlett.flat[:: size + 1] = np.sqrt(rng.chisquare(self._bartlett_freedom))
        root = _solve(_cholesky(scatter), bartlett, transposed=True)
        self.precision = root @ root.T
        if self.prior.spread is not None:
            rate = _NU * self.precision.diagonal() + self.prior.spread**-2.0
            self.scale = np.sqrt(rng.standard_gamma((_NU + self._members) / 2) / rate)

    def _step_shear(
        self, gradient: np.ndarray, information: np.ndarray, pivots: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Add to each term a multiple of its pivot's standard values, and so rescale the pivots.

        Attention is never near 0, so a person's slope for it can only grow if their intercept falls.
        This step makes that trade for everyone at once; it is conjugate under the Huang-Wand prior.
        """
        size = len(pivots)
        terms = np.arange(size)
        standard = ((self.people - self.mean[:, None]) / self.scale[:, None])[pivots]
        total = np.zeros((2 * size, 2 * size))
        algebra.pooled(information, standard, self._first, total)
        own = pivots == terms
        scale_precision = self._shared_precision[size:]
        linked = (pivots[:, None] == pivots) & ~own & ~own[:, None]
        factor = _cholesky(
            total[size:, size:] + 2 * _NU * self.precision * linked + np.diag(own * scale_precision)
        )
        prior_pull = np.where(own, -scale_precision, 2 * _NU * self.precision[terms, pivots])
        pull = (gradient * standard).sum(axis=1) + self.scale[pivots] * prior_pull
        shift = _solve(factor, _solve(factor, pull) + rng.standard_normal(size), transposed=True)
        self.people = self.people + shift[:, None] * standard
        undo = np.eye(size)
        self.scale = self.scale + own * shift
        undo[terms, pivots] -= shift / self.scale[pivots]
        self.precision = undo.T @ self.precision @ undo

    def _whiten(self, gradient: np.ndarray, people: np.ndarray) -> np.ndarray:
        pull = gradient - self.precision @ (people - self.mean[:, None])
        algebra.solve(self._factor, pull, self._first, False)
        return pull

    def _unwhiten(self, move: np.ndarray) -> np.ndarray:
        change = move.copy()
        algebra.solve(self._factor, change, self._first, True)
        return change

    # The shared parameters of the non-centred step: the means, then the scales if the prior has them.

    def _shared(self) -> np.ndarray:
        return np.concatenate([self.mean, self.scale])[: len(self._shared_precision)]

    def _split(self, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = len(self.mean)
        scale = self.scale if self.prior.spread is None else shared[size:]
        return shared[:size], scale

    def _people_at(self, shared: np.ndarray, standard: np.ndarray) -> np.ndarray:
        mean, scale = self._split(shared)
        return mean[:, None] + scale[:, None] * standard

    def _set_shared(self, shared: np.ndarray, standard: np.ndarray) -> None:
        self.people = self._people_at(shared, standard)
        mean, scale = self._split(shared)
        shrink = self.scale / scale
        self.mean, self.scale = mean, scale
        self.precision = self.precision * shrink * shrink[:, None]

    def _shared_factor(self, information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        standard = (self.people - self.mean[:, None]) / self.scale[:, None]
        total = np.zeros((2 * len(standard), 2 * len(standard)))
        algebra.pooled(information, standard, self._first, total)
        size = len(self._shared_precision)
        return standard, _cholesky(total[:size, :size] + np.diag(self._shared_precision))

    def _shared_pull(
        self, factor: np.ndarray, gradient: np.ndarray, standard: np.ndarray, shared: np.ndarray
    ) -> np.ndarray:
        pull = np.concatenate([gradient.sum(axis=1), (gradient * standard).sum(axis=1)])
        return _solve(factor, pull[: len(shared)] - self._shared_precision * shared)


def is_accepted(log_ratio: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The Metropolis test of each proposal. Minus an exponential draw is the log of a uniform one."""
    return -rng.standard_exponential(np.shape(log_ratio)) < log_ratio


def _langevin(
    pull: np.ndarray, step: float | np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A move, in whitened terms, that keeps a Gaussian as it is. A step of 1 draws afresh from it."""
    noise = rng.standard_normal(pull.shape)
    return step * pull + np.sqrt(step * (2 - step)) * noise, noise


def _reversal(
    move: np.ndarray, noise: np.ndarray, new_pull: np.ndarray, step: float | np.ndarray
) -> np.ndarray:
    """Log ratio of the chance of proposing the way back to that of the way there."""
    return (noise**2 - (move + step * new_pull) ** 2 / (step * (2 - step))).sum(axis=0) / 2


# LAPACK is called directly because SciPy's checks cost more than the work on matrices this small.


def _cholesky(matrix: np.ndarray) -> np.ndarray:
    factor, status = dpotrf(matrix, lower=1)
    if status:
        raise np.linalg.LinAlgError("a precision matrix is not positive definite")
    return factor


def _solve(factor: np.ndarray, values: np.ndarray, transposed: bool = False) -> np.ndarray:
    return dtrtrs(factor, values, lower=1, trans=int(transposed))[0]
