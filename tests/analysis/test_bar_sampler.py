"""The sampler and the marginal density, against brute force on a cohort small enough for it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp, ndtr

from adgaze.analysis import BarSettings, log_marginal_density
from adgaze.analysis.bar import chain, evidence
from adgaze.analysis.bar.convergence import convergence
from adgaze.analysis.bar.exposures import Cohort
from adgaze.analysis.bar.fit import sample
from adgaze.analysis.bar.likelihood import Likelihood
from adgaze.analysis.bar.model import Design
from adgaze.analysis.bar.population import Population, Prior

# [element or measure, ad, person]. The second ad has no text, and one person skipped it.
FIXATIONS = np.array([[[2, 1], [0, 2]], [[3, 1], [0, 1]], [[1, 2], [0, 0]]], float)
GAZE_S = np.array([[[1.5, 0.7], [0, 2.4]], [[2.2, 1.3], [0, 0.6]], [[0.8, 2.5], [0, 0]]])
PRESENT = np.array([[[1, 1], [1, 1]], [[1, 1], [1, 1]], [[1, 1], [0, 0]]], float)
YES = np.array([[[1, 1], [0, 1]], [[1, 1], [0, 0]], [[1, 1], [0, 0]]], float)
ASKED = np.array([[[1, 1], [1, 1]], [[1, 1], [0, 1]], [[1, 1], [0, 0]]], float)
MEAN_SD, SPREAD = 0.3, 0.15


class Tight(Design):
    """Priors narrow enough that plain draws from them reach the posterior."""

    def priors(self):
        return tuple(
            replace(
                prior, mean_sd=np.full(len(prior.group), MEAN_SD), spread=np.full(len(prior.group), SPREAD)
            )
            for prior in super().priors()
        )


def tiny(**settings):
    cohort = Cohort(
        ["p", "q"],
        ["a", "b"],
        [],
        np.ones((1, 2, 2)),
        np.ones((2, 2)),
        PRESENT,
        FIXATIONS,
        GAZE_S,
        ASKED,
        YES,
        [],
    )
    return Tight(cohort, BarSettings(chains=2, effective_samples=400, **settings))


def from_prior(size, count, rng):
    """Means [draw, term] and two people [draw, term, person], as Huang and Wand state their prior."""
    mean = rng.normal(0, MEAN_SD, (count, size))
    a = 1 / rng.gamma(0.5, SPREAD**2, (count, size, 1))
    roots = np.linalg.cholesky(stats.invwishart.rvs(size + 1, np.eye(size), 5000, rng))
    normal = rng.standard_normal((count // 5000, 5000, size, 2))
    return mean, mean[..., None] + np.sqrt(4 / a) * (roots @ normal).reshape(count, size, 2)


def brute_force(settings, count=100_000):
    """Simulate the model forwards, and weigh each draw by the density of the data."""
    rng, extended = np.random.default_rng(0), settings.model == "extended"
    latent = settings.attention == "latent"
    terms = 5 if extended and latent else 4
    (rate_mean, rate), (_, duration), (noted_mean, noted), (_, second) = (
        from_prior(size, count, rng) for size in (3, 3, terms, 2 * terms)
    )
    memory = np.concatenate([noted, second], axis=1).reshape(count, 3, terms, 2)
    share, glance = expit(rng.normal(-2.5, 1.5, count)), 0.3 * expit(rng.normal(-0.5, 1.5, count))
    shape = np.exp(-2 * rng.normal(-1, 1, (count, 1, 1)))
    glanced = extended & (rng.random((count, 2, 2)) < share[:, None, None])
    depth = np.where(
        glanced, glance[:, None, None], rng.gamma(shape, 1 / shape, glanced.shape) if extended else 1
    )
    mu = np.exp(rate.clip(-30, 30))[:, :, None] * depth[:, None] * PRESENT
    lam = np.exp(duration.clip(-30, 30))[:, :, None]
    attention = mu * lam if latent else np.broadcast_to(FIXATIONS, mu.shape)
    x = np.concatenate([np.ones_like(mu[:, :1]), attention, glanced[:, None]], axis=1)[:, :terms]
    omega = np.einsum("smti,stli->smli", memory, x)
    chance = ndtr((2 * YES - 1) * omega)
    r = np.tanh(rng.normal(0, 0.7, count)) * settings.correlated_errors
    # Read most, given a draw of the error of brand associated. Both are yes wherever both were asked.
    error = stats.norm.isf((rng.random((count, 2)) * chance[:, 1, 0]).clip(1e-300, 1 - 1e-16))
    chance[:, 2, 0] = ndtr((omega[:, 2, 0] + r[:, None] * error) / np.sqrt(1 - r[:, None] ** 2))
    gaze = stats.gamma.logpdf(GAZE_S, np.maximum(FIXATIONS, 1), scale=lam) * (FIXATIONS > 0)
    weight = (stats.poisson.logpmf(FIXATIONS, mu) + gaze + ASKED * np.log(chance + 1e-300)).sum(
        axis=(1, 2, 3)
    )
    values = {"rate_mean": rate_mean, "memory_mean": noted_mean}
    if extended:
        values["glance_share"] = share[:, None]
    if settings.correlated_errors:
        values["error_correlation"] = r[:, None]
    return weight, values


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"model": "paper"}, marks=pytest.mark.longer),
        {"correlated_errors": True},
        pytest.param({"attention": "observed"}, marks=pytest.mark.longer),
    ],
    ids=["paper", "extended-correlated", "extended-observed"],
)
def test_posterior_and_marginal_density_match_brute_force(settings, monkeypatch):
    for name, value in (("_TEMPERATURES", 40), ("_REGRESSION_SWEEPS", 500)):
        monkeypatch.setattr(evidence, name, value)
    # The step without signals is for nearly certain answers. Force it on where attention is latent.
    monkeypatch.setattr(chain, "_LEAST_SHARE", float("attention" not in settings))
    fit = sample(tiny(**settings), "none")
    log_weight, values = brute_force(fit.design.settings)
    weight = np.exp(log_weight - logsumexp(log_weight))
    assert 1 / (weight**2).sum() > 300

    for name, truth in values.items():
        draws = fit.draws[name].reshape(*fit.draws[name].shape[:2], -1)[..., : truth.shape[1]]
        error = draws.std(axis=(0, 1)) * np.sqrt(1 / convergence(draws)[1] + (weight**2).sum())
        assert (abs(draws.mean(axis=(0, 1)) - weight @ truth) < 4 * error).all(), name

    density, error = log_marginal_density(fit)
    assert error < 0.25
    assert density == pytest.approx(
        logsumexp(log_weight) - np.log(len(weight)), abs=4 * np.hypot(error, np.linalg.norm(weight))
    )


@pytest.mark.parametrize("move", ["exact", "metropolis"])
def test_without_data_the_steps_keep_the_huang_wand_prior(move):
    """Its SDs are half-t with 2 degrees of freedom, and its correlations are uniform."""
    rng, nothing = np.random.default_rng(0), np.zeros((3, 3, 4))
    prior = Prior(np.zeros(3, int), np.ones(3), np.full(3, 0.5))
    population = Population(prior, rng.standard_normal((3, 4)), np.ones(3), separable=True)
    covariances = []
    for turn in range(6000):
        if move == "exact":
            population.step_exactly(nothing[0], nothing, rng, 1.8, np.full(3, turn % 3))
        else:  # with a guess at the information that is wrong, which the acceptance must make up for
            population.step(lambda _: (nothing[0, 0], nothing[0]), nothing + np.eye(3)[..., None], rng, False)
        covariances.append(population.covariance())
    covariances = np.array(covariances)
    sd = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    assert stats.kstest(sd.ravel() / 0.5, lambda x: 2 * stats.t.cdf(x, 2) - 1).statistic < 0.04
    assert stats.kstest(covariances[:, 0, 1] / sd[:, 0] / sd[:, 1], stats.uniform(-1, 2).cdf).statistic < 0.06


def test_the_inverse_wishart_prior_has_the_identity_as_its_mean():
    rng, nothing = np.random.default_rng(0), np.zeros((3, 3, 2))
    population = Population(
        Prior(np.zeros(3, int), np.ones(3), None), np.eye(3, 2), np.ones(3), separable=True
    )
    variances = []
    for _ in range(4000):
        population.step_exactly(nothing[0], nothing, rng)
        variances.append(population.covariance().diagonal())
    assert stats.kstest(np.ravel(variances), stats.invgamma(1.5, scale=0.5).cdf).statistic < 0.04


def test_correlated_answers_have_the_bivariate_normal_probability():
    likelihood = Likelihood(tiny(model="paper"), np.array([0, 0, 0, np.arctanh(-0.6)]))
    likelihood.signs[2] = -1
    signals = np.array([8.0, 0.4, 1.1])[:, None, None] * np.ones((3, 2, 2))
    expected = stats.multivariate_normal.cdf([0.4, -1.1], cov=[[1, 0.6], [0.6, 1]])
    assert likelihood._answers(signals)[0, 0] == pytest.approx(expected, abs=1e-5)


def test_convergence_of_autoregressive_and_of_disagreeing_chains():
    rng, phi = np.random.default_rng(0), 0.8
    draws = rng.standard_normal((4, 5000, 3))
    for step in range(1, 5000):
        draws[:, step] += phi * draws[:, step - 1]
    draws[0, :, 1] += 2
    draws[0, :, 2] *= 3
    r_hat, ess = convergence(draws)
    assert ess[0] == pytest.approx(20_000 * (1 - phi) / (1 + phi), rel=0.15)
    assert r_hat[0] < 1.01 and (r_hat[1:] > 1.1).all()
