"""Sampling how deeply each page was read, in the extended model.

Given its total count n and rate M, a read page's depth is e / (k + M), where e is gamma with shape
k + n. The chain holds e rather than the depth, so the rates move under the negative binomial that is
left once the depth is integrated out. Glanced pages carry an e too, which lets the shared parameters
move with the choice between glance and reading summed out.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from .model import DEPTH_PRIOR, Depth
from .population import is_accepted


class MemoryEvidence(NamedTuple):
    """The log likelihood of an exposure's memory signals: a quadratic in its depth, shifted by a glance."""

    slope: np.ndarray | float = 0.0
    curvature: np.ndarray | float = 0.0
    glance_slope: np.ndarray | float = 0.0
    glance_level: np.ndarray | float = 0.0

    def read(self, depth: np.ndarray) -> np.ndarray:
        return depth * (self.slope - 0.5 * self.curvature * depth)

    def glanced(self, depth: float) -> np.ndarray | float:
        return self.glance_level + depth * self.glance_slope - 0.5 * depth**2 * self.curvature


def count_evidence(depth: Depth, total: np.ndarray, rate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log probability of reading, and of glancing, with these counts, less the terms that both share."""
    k = depth.shape
    counts = np.arange(total.max() + 1)
    read = np.log1p(-depth.glance_share) + gammaln(k + counts) - gammaln(k) + k * np.log(k)
    glanced = np.log(depth.glance_share) + counts * np.log(depth.glance_depth)
    return read[total] - (k + total) * np.log(k + rate), glanced[total] - depth.glance_depth * rate


class _Evaluation(NamedTuple):
    """Of one value of the shared parameters. The arrays are by exposure."""

    log_density: float
    gamma: np.ndarray  # the e of the text above
    glance_chance: np.ndarray


class Depths:
    """One chain's state for every exposure's depth."""

    def __init__(self, total: np.ndarray, seen: np.ndarray, rng: np.random.Generator):
        self.total, self.seen = total.astype(np.intp), seen
        self._exposures = np.bincount(self.total.ravel(), seen.ravel())
        self.unbounded = DEPTH_PRIOR[0] + 0.4 * rng.standard_normal(3)
        self.shared = Depth.at(self.unbounded)
        self.glanced = (total == 0) * seen
        self.gamma = rng.standard_gamma(self.shared.shape + total)
        self._jump = np.eye(3) * 6 / np.sqrt(seen.sum())

    def at(self, rate: np.ndarray) -> np.ndarray:
        """Each exposure's depth, given its total rate."""
        return np.where(self.glanced, self.shared.glance_depth, self.gamma / (self.shared.shape + rate))

    def step(self, rate: np.ndarray, memory: MemoryEvidence, rng: np.random.Generator, tuning: float) -> None:
        shape = self.shared.shape + self.total
        divisor = self.shared.shape + rate
        proposal = rng.standard_gamma(shape)
        gain = (memory.read(proposal / divisor) - memory.read(self.gamma / divisor)) * (1 - self.glanced)
        gamma = np.where(is_accepted(gain, rng), proposal, self.gamma)
        standard = np.log(np.maximum(gamma, 1e-300) / shape) * np.sqrt(shape)  # hardly depends on the shape

        current = self._evaluate(self.unbounded, standard, rate, memory)
        for _ in range(2):
            noise = rng.standard_normal(3)
            unbounded = self.unbounded + self._jump @ noise
            proposed = self._evaluate(unbounded, standard, rate, memory)
            accept = is_accepted(proposed.log_density - current.log_density, rng)
            if accept:
                self.unbounded, current = unbounded, proposed
            if tuning:  # the robust adaptive Metropolis of Vihola (2012)
                stretch = np.sqrt(1 + tuning * (accept - 0.3)) - 1
                self._jump += stretch * np.outer(self._jump @ noise, noise) / (noise @ noise)
        self.gamma = current.gamma
        self.shared = Depth.at(self.unbounded)
        self.glanced = (rng.random(rate.shape) < current.glance_chance) * self.seen

    def _evaluate(
        self, unbounded: np.ndarray, standard: np.ndarray, rate: np.ndarray, memory: MemoryEvidence
    ) -> _Evaluation:
        shared = Depth.at(unbounded)
        shape = shared.shape + self.total
        shapes = shared.shape + np.arange(len(self._exposures))  # by total count
        root = np.sqrt(shape)
        gamma = shape * np.exp(standard / root)
        read, glanced = count_evidence(shared, self.total, rate)
        read += memory.read(gamma / (shared.shape + rate))
        glanced += memory.glanced(shared.glance_depth)
        larger = np.maximum(read, glanced)
        read, glanced = np.exp(read - larger), np.exp(glanced - larger)
        either = read + glanced
        density = ((larger + np.log(either) + standard * root - gamma) * self.seen).sum()
        density += self._exposures @ ((shapes - 0.5) * np.log(shapes) - gammaln(shapes))
        prior_mean, prior_sd = DEPTH_PRIOR
        density -= (((unbounded - prior_mean) / prior_sd) ** 2).sum() / 2
        return _Evaluation(density, gamma, glanced / either)
