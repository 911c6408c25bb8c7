"""Log marginal densities, for comparing the paper's three nested models.

The paper uses Chib's method, whose posterior ordinate is hopelessly noisy for hundreds of weakly
identified covariances. Here the density is reached in two legs, by way of a stand-in model in which
every person's likelihood is Gaussian:

1. The stand-in's own marginal density, by annealing from its prior and back (Neal 2001).
2. The ratio of the real one to it, by bridge sampling (Meng and Wong 1996). Person-level values are
   integrated out by importance sampling, which leaves the ratio exact.
"""

import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp
from threadpoolctl import threadpool_limits

from ...configs.bar import BarSettings
from ...core.progress import track
from . import algebra
from .fit import BarFit, fit_bar
from .likelihood import Likelihood
from .model import ATTENTION, CORRELATION_PRIOR_SD, DEPTH_PRIOR, Snapshot, signal
from .population import Population

# Annealing: round trips, and the temperatures on each way.
_TRIPS, _TEMPERATURES = 8, 600
# Bridging: draws from each model, and values of every person for each draw.
_DRAWS, _PARTICLES = 32, 32
_REGRESSION_SWEEPS = 1500
_SHARED_PRIOR = np.c_[DEPTH_PRIOR, [0, CORRELATION_PRIOR_SD]]


def compare_bar_models(
    exposures: str | Path | pd.DataFrame, settings: BarSettings | None = None
) -> pd.DataFrame:
    """Fit the model with no direct effects on memory, with those of sizes, and with familiarity too.

    Returns
    -------
    pandas.DataFrame
        `direct_effects, log_marginal_density, mc_error`. The highest density has the most support.
    """
    rows = []
    for direct in ("none", "sizes", "all"):
        fit = fit_bar(exposures, (settings or BarSettings()).model_copy(update={"direct_effects": direct}))
        density, error = log_marginal_density(fit)
        rows.append({"direct_effects": direct, "log_marginal_density": density, "mc_error": error})
    return pd.DataFrame(rows)


def log_marginal_density(fit: BarFit) -> tuple[float, float]:
    """The log density of the fitted data (gaze in seconds) under the model, and its Monte Carlo SD."""
    with threadpool_limits(1):
        return _estimate(fit)


def _estimate(fit: BarFit) -> tuple[float, float]:
    design, snapshots = fit.design, fit.snapshots(512)
    rng = np.random.default_rng(design.settings.seed)
    stand_ins = _stand_ins(fit, snapshots)
    shared = np.array([snapshot.shared for snapshot in snapshots])
    free = design.free_shared
    centre = shared.mean(axis=0)
    sd = shared.std(axis=0)

    def log_ratio(draw: Snapshot) -> float:
        """Of the real model's joint density to the stand-in's. The draw's own people are one particle."""
        likelihood = Likelihood(design, draw.shared)
        particles = [
            one.particles(draw.mean[at], draw.precision[at], rng) for at, one in enumerate(stand_ins)
        ]
        weights = [
            likelihood(*people) - sum(one.log_likelihood(p) for one, p in zip(stand_ins, people, strict=True))
            for people in (draw.people, *zip(*particles, strict=True))
        ]
        ratio = np.sum(logsumexp(weights, axis=0) - np.log(len(weights)))
        ratio += _log_normal(draw.shared[free], *_SHARED_PRIOR[:, free])
        ratio -= _log_normal(draw.shared[free], centre[free], sd[free])
        return ratio + sum(one.log_prior_ratio(mean) for one, mean in zip(stand_ins, draw.mean, strict=True))

    trips, draws = [], []
    for _ in track(range(_TRIPS), "Marginal density: annealing"):
        trips.append(sum(one.round_trip(rng) for one in stand_ins))
        for _ in range(_DRAWS // _TRIPS):
            people, mean, precision = zip(*(one.draw(rng) for one in stand_ins), strict=True)
            draws.append(Snapshot(people, mean, precision, rng.normal(centre, sd)))
    real = fit.snapshots(_DRAWS)
    ratios = np.array([log_ratio(draw) for draw in track(real + draws, "Marginal density: bridging")])
    bridge, variance = _bridge(ratios[: len(real)], ratios[len(real) :])
    return float(np.mean(trips) + bridge), float(np.sqrt(np.var(trips, ddof=1) / _TRIPS + variance))


class _StandIn:
    """A population whose people have Gaussian likelihoods, with a prior for the means near their posterior.

    Its sampler works relative to `centre`, since a `Population` has a prior mean of 0.
    """

    def __init__(self, real: Population, information: np.ndarray, slope: np.ndarray, means: np.ndarray):
        """The log likelihood is slope' v - v' information v / 2, up to a constant; `means` are draws."""
        # The real prior times a normal three times as wide as the posterior, which shortens the annealing.
        weight = (3 * means.std(axis=0)) ** -2
        variance = 1 / (weight + real.prior.mean_sd**-2.0)
        self.centre = means.mean(axis=0) * weight * variance
        self.real_mean_sd, self.information = real.prior.mean_sd, information
        self.slope = slope - np.einsum("abi,b->ai", information, self.centre)
        prior = replace(real.prior, mean_sd=np.sqrt(variance))
        people = real.people - self.centre[:, None]
        sd = np.sqrt(real.covariance().diagonal())
        self.population = Population(prior, people, sd, separable=False)

    def _gradient(self, relative: np.ndarray) -> np.ndarray:
        return self.slope - algebra.combine(relative[None], self.information)[0]

    def log_likelihood(self, people: np.ndarray) -> np.ndarray:
        relative = people - self.centre[:, None]
        return ((self.slope + self._gradient(relative)) * relative).sum(axis=0) / 2

    def log_prior_ratio(self, mean: np.ndarray) -> float:
        real = _log_normal(mean, 0, self.real_mean_sd)
        return real - _log_normal(mean, self.centre, self.population.prior.mean_sd)

    def _step(self, heat: float, information: np.ndarray, rng: np.random.Generator) -> None:
        population, group = self.population, self.population.prior.group
        # The rows of a group share one pivot, picked at random.
        pivots = np.array([rng.choice(np.flatnonzero(group == one)) for one in range(group[-1] + 1)])[group]
        population.step_exactly(heat * self._gradient(population.people), information, rng, pivots=pivots)

    def round_trip(self, rng: np.random.Generator) -> float:
        """An estimate of the log marginal density. The lag on the way down cancels that on the way up."""
        up = np.linspace(0, 1, _TEMPERATURES) ** 4
        population = self.population
        work = 0.0
        last_heat, last_information = 1.0, self.information
        rest = _TEMPERATURES // 6  # steps to settle at each end
        for _ in range(rest):
            self._step(1.0, self.information, rng)
        for heat in np.r_[up[-2::-1], np.zeros(rest), up[1:]]:
            at_mean = np.repeat(population.mean[:, None], population.people.shape[1], axis=1)
            gradient = self._gradient(at_mean)
            information = heat * self.information
            change = (heat - last_heat) * ((self.slope + gradient) * at_mean).sum() / 2
            gain = population.log_gain(heat * gradient, information)
            change += gain - population.log_gain(last_heat * gradient, last_information)
            work += np.sign(heat - last_heat) * change
            self._step(heat, information, rng)
            last_heat, last_information = heat, information
        return work / 2

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        for _ in range(30):
            self._step(1.0, self.information, rng)
        population = self.population
        return population.people + self.centre[:, None], population.mean + self.centre, population.precision

    def particles(
        self, mean: np.ndarray, precision: np.ndarray, rng: np.random.Generator
    ) -> list[np.ndarray]:
        """Draws of everyone's values, given the population's."""
        population = copy.copy(self.population)
        population.mean, population.precision = mean - self.centre, precision
        gradient = self._gradient(population.people)
        draws = [population.draw_people(gradient, self.information, rng) for _ in range(_PARTICLES - 1)]
        return [people + self.centre[:, None] for people in draws]


def _stand_ins(fit: BarFit, snapshots: list[Snapshot]) -> list[_StandIn]:
    """Regress each person's score on their values over a further run of one chain.

    By Stein's identity the Gaussian with that slope gives them their true posterior mean and covariance.
    """
    chain, cohort = copy.deepcopy(fit.chains[0]), fit.design.cohort
    populations = chain.attention, chain.memory
    sums = [np.zeros((len(cohort.people), len(one.mean) + 1, 2 * len(one.mean) + 1)) for one in populations]
    for _ in track(range(_REGRESSION_SWEEPS // 50), "Marginal density: preparing"):
        batches = [], []
        for _ in range(50):
            chain.sweep()
            _, errors, _ = chain.probit(chain.memory.people)  # their expectation, given the answers
            unexplained = errors + signal(chain.memory.people, chain.x[ATTENTION], ATTENTION)
            scores = (
                chain.attention_likelihood(chain.attention.people, unexplained)[1],
                algebra.project(errors, chain.x),
            )
            for batch, one, score in zip(batches, populations, scores, strict=True):
                batch.append(np.r_[np.ones_like(score[:1]), one.people, score])
        for total, batch in zip(sums, batches, strict=True):
            rows = np.transpose(batch, (2, 0, 1)).copy()
            total += rows[..., : total.shape[1]].swapaxes(1, 2) @ rows
    means = [np.array([snapshot.mean[at] for snapshot in snapshots]) for at in range(2)]
    return [
        _StandIn(one, *_regress(total), mean)
        for one, total, mean in zip(populations, sums, means, strict=True)
    ]


def _regress(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Information and slope, from each person's sums of (1, values) times (1, values, score)."""
    size = sums.shape[1] - 1
    moments = sums / sums[:, :1, :1]
    mean = moments[:, :1, 1:]
    covariance = moments[:, 1:, 1:] - mean[..., :size].swapaxes(1, 2) * mean
    root = np.linalg.cholesky(covariance[..., :size])
    inverse = np.linalg.inv(root)
    white = -inverse @ covariance[..., size:] @ root
    eigenvalues, vectors = np.linalg.eigh((white + white.swapaxes(1, 2)) / 2)
    half = inverse.swapaxes(1, 2) @ vectors * np.sqrt(np.maximum(eigenvalues, 0))[:, None]
    information = half @ half.swapaxes(1, 2)
    slope = mean[..., size:] + mean[..., :size] @ information
    return information.transpose(1, 2, 0).copy(), slope[:, 0].T.copy()


def _bridge(from_real: np.ndarray, from_stand_in: np.ndarray) -> tuple[float, float]:
    """The log ratio of two normalising constants and its variance, from log density ratios at draws."""
    offset = np.log(len(from_real) / len(from_stand_in))
    estimate = (np.median(from_real) + np.median(from_stand_in)) / 2
    sides = []
    for _ in range(200):
        sides = [expit(estimate - offset - from_real), expit(from_stand_in + offset - estimate)]
        estimate += np.log(sides[1].sum() / sides[0].sum()) / 2
    return float(estimate), sum(side.var(ddof=1) / side.mean() ** 2 / len(side) for side in sides)


def _log_normal(values: np.ndarray, mean: np.ndarray | float, sd: np.ndarray) -> float:
    """Less a constant that cancels."""
    return -(((values - mean) / sd) ** 2 / 2 + np.log(sd)).sum()
