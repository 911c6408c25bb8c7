"""Each person's log likelihood, with depths and memory signals integrated out."""

import numpy as np
from scipy.special import gammaln, ndtr, xlogy

from .depth import count_evidence
from .model import ATTENTION, GLANCED, Depth, Design, by_outcome, durations_s, signal

_DEPTH_NODES = 4
_ANGLES, _ANGLE_WEIGHTS = np.polynomial.legendre.leggauss(8)


class Likelihood:
    """For one value of the parameters that all people share, as in `Snapshot.shared`."""

    def __init__(self, design: Design, shared: np.ndarray):
        cohort = design.cohort
        self.design = design
        self.depth = Depth.at(shared)
        self.correlation = np.tanh(shared[3])
        self.x = design.memory_x()
        self.total = cohort.fixations.sum(axis=0).astype(np.intp)
        self.signs = 2 * cohort.yes - 1
        self.asked = cohort.asked > 0
        counts = np.maximum(cohort.fixations, 1)
        constants = xlogy(counts - 1, cohort.gaze_s) - gammaln(counts) - gammaln(counts + 1)
        self.constant = constants.sum(axis=(0, 1))
        if design.remembers_glances:
            nodes, weights = _gamma_nodes(self.depth.shape + np.arange(self.total.max() + 1))
            self.nodes, self.weights = nodes[:, self.total], weights[:, self.total]

    def __call__(self, attention: np.ndarray, memory: np.ndarray) -> np.ndarray:
        design, cohort = self.design, self.design.cohort
        rates = design.rates(attention)
        duration_s = durations_s(attention)
        # An absent element has no rate and no fixations, and adds nothing.
        log_ratio = np.log(np.where(rates == 0, 1, rates) / duration_s)
        gaze = cohort.fixations * log_ratio - cohort.gaze_s / duration_s
        rate = rates.sum(axis=0)
        base = signal(memory, self.x)
        per_depth = signal(memory, rates * duration_s, ATTENTION) if design.latent else 0.0
        if not design.extended:
            rest = np.log(self._answers(base + per_depth)) - rate
        elif not design.latent:
            rest = np.log(self._answers(base)) + np.logaddexp(*count_evidence(self.depth, self.total, rate))
        else:
            read, glanced = count_evidence(self.depth, self.total, rate)
            depths = self.nodes / (self.depth.shape + rate)
            answers = sum(
                w * self._answers(base + d * per_depth) for d, w in zip(depths, self.weights, strict=True)
            )
            glance = base + self.depth.glance_depth * per_depth + by_outcome(memory)[:, GLANCED, None]
            rest = np.logaddexp(read + np.log(answers), glanced + np.log(self._answers(glance)))
        return self.constant + gaze.sum(axis=(0, 1)) + (rest * cohort.seen).sum(axis=0)

    def _answers(self, signals: np.ndarray) -> np.ndarray:
        """The probability of each exposure's answers."""
        signed = signals * self.signs
        chance = np.ones(signals.shape)
        chance[self.asked] = ndtr(signed[self.asked])
        second = chance[1] * chance[2]
        if self.correlation:  # the bivariate normal CDF, as an integral over the arcsine of the correlation
            both = self.asked[1] & self.asked[2]
            a, b = signed[1][both], signed[2][both]
            span = np.arcsin(self.correlation)
            sign = (self.signs[1] * self.signs[2])[both]
            angles = span * (_ANGLES[:, None] + 1) / 2
            density = np.exp((sign * a * b * np.sin(angles) - (a * a + b * b) / 2) / np.cos(angles) ** 2)
            second[both] += sign * span / (4 * np.pi) * (_ANGLE_WEIGHTS @ density)
        return np.maximum(chance[0] * second, 1e-300)


def _gamma_nodes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian quadrature for unit gamma distributions (Golub and Welsch 1969), as [node, shape]."""
    order = np.arange(_DEPTH_NODES)
    jacobi = np.zeros((len(shapes), _DEPTH_NODES, _DEPTH_NODES))
    jacobi[:, order, order] = 2 * order + shapes[:, None]
    jacobi[:, order[1:], order[:-1]] = np.sqrt(order[1:] * (order[:-1] + shapes[:, None]))
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes.T, vectors[:, 0].T ** 2
