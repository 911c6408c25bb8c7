"""One Markov chain for the joint model.

A sweep draws the latent memory signals (Albert and Chib 1993), which makes memory a linear mixed model
with exact steps. Attention then moves by Metropolis steps shaped by each person's Fisher information.
"""

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from . import algebra
from .depth import Depths, MemoryEvidence
from .model import (
    ATTENTION,
    CORRELATION_PRIOR_SD,
    DURATIONS,
    GLANCED,
    RATES,
    Design,
    Snapshot,
    by_outcome,
    durations_s,
    signal,
)
from .population import Population, is_accepted

WARM_UP = 300
# Coefficients and signals are both over-relaxed, which offsets the drag of each on the other.
_STRIDE = 1.85
_JITTER = 0.12  # in quantiles, around a signal's mirror image
# Further below zero than this, a signal's mean would leave no chance of its answer in floating point.
_LOWEST_MEAN = -30.0
# `_step_answers` is used once the answers hold less than this share of the signals' information on a slope.
_LEAST_SHARE = 0.1
_MAX_SNAPSHOTS = 128


class Chain:
    def __init__(self, design: Design, seed: np.random.SeedSequence):
        self.design = design
        self.rng = rng = np.random.default_rng(seed)
        cohort = design.cohort
        self.fixations = cohort.fixations.sum(axis=1)
        self.gaze_s = cohort.gaze_s.sum(axis=1)
        self.moments = algebra.project(cohort.fixations, cohort.x)
        self.both_asked = cohort.asked[1] * cohort.asked[2]
        self.asked = [np.flatnonzero(asked) for asked in cohort.asked]
        self.signs = [2 * yes.ravel()[at] - 1 for yes, at in zip(cohort.yes, self.asked, strict=True)]

        self.attention, self.memory = _start(design, rng)
        self.depths = Depths(cohort.fixations.sum(axis=0), cohort.seen, rng) if design.extended else None
        self.correlation = 0.0
        self.x = design.memory_x()
        self._answer_information: np.ndarray | None = None
        self.signals = (2 * cohort.yes - 1) * abs(rng.standard_normal(cohort.yes.shape))
        self._memory_information = np.zeros((len(self.memory.mean), *self.memory.people.shape))
        self._refresh(design.rates(self.attention.people))
        self._information = self.attention_information(cohort.asked)

        self.sweeps = 0
        self.snapshots: list[Snapshot] = []  # evenly spaced over the run so far
        self._snapshot_every = 2

    def advance(self, sweeps: int) -> list[dict[str, np.ndarray]]:
        """Run on, and return the population-level draws that came after the warm-up."""
        draws = []
        for _ in range(sweeps):
            self.sweep()
            if self.sweeps > WARM_UP:
                draws.append(self._record())
        return draws

    def sweep(self) -> None:
        self.sweeps += 1
        tuning = self.sweeps <= WARM_UP
        with np.errstate(over="ignore", invalid="ignore"):  # a wild proposal gives NaN and is rejected
            self._step_memory()
            if self._answer_information is not None:
                self._step_answers(self._answer_information, tuning)
            if tuning and self.sweeps % 10 == 0:
                self._tune_answers()
                latest = self.attention_information(self.design.cohort.asked)
                self._information += 0.3 * (latest - self._information)
            # What attention and glances have yet to explain.
            unexplained = self.signals - signal(self.memory.people, self.x)
            unexplained += signal(self.memory.people, self.x[ATTENTION], ATTENTION)
            self.attention.step(
                lambda people: self.attention_likelihood(people, unexplained),
                self._information,
                self.rng,
                tuning,
            )
            rates = self.design.rates(self.attention.people)
            if self.depths:
                gain = min(0.9, 6 * self.sweeps**-0.66) if tuning else 0.0
                self.depths.step(rates.sum(axis=0), self._memory_evidence(rates, unexplained), self.rng, gain)
            self._refresh(rates)

    def _refresh(self, rates: np.ndarray) -> None:
        """Bring the attention covariates of memory up to date."""
        if self.design.latent:
            self.x[ATTENTION] = rates * durations_s(self.attention.people)
            if self.depths:
                self.x[ATTENTION] *= self.depths.at(rates.sum(axis=0))
                self.x[GLANCED] = self.depths.glanced

    def weigh(self, errors: np.ndarray) -> np.ndarray:
        """The errors of the memory signals times their precision."""
        weighed = errors * self.design.cohort.asked
        if r := self.correlation:
            of_the_other = errors[:0:-1]  # the last two measures, swapped
            weighed[1:] += self.both_asked * (r * r * errors[1:] - r * of_the_other) / (1 - r * r)
        return weighed

    def _step_memory(self) -> None:
        expected = signal(self.memory.people, self.x)
        for measure, (at, sign) in enumerate(zip(self.asked, self.signs, strict=True)):
            mean = expected[measure].ravel()[at]
            sd = 1.0
            if measure > 0 and self.correlation:
                other = 3 - measure
                r = self.correlation * self.both_asked.ravel()[at]
                mean = mean + r * (self.signals - expected)[other].ravel()[at]
                sd = np.sqrt(1 - r * r)
            signals = self.signals[measure].ravel()
            signals[at] = sign * sd * _mirror(sign * signals[at] / sd, sign * mean / sd, self.rng)
        errors = self.signals - expected
        if self.design.settings.correlated_errors:
            self._step_correlation(errors[1:, self.both_asked > 0])

        size = len(self.x)
        weights = self.design.cohort.asked
        r = self.correlation
        if r:
            extra = self.both_asked / (1 - r * r)
            weights = weights + np.array([0, r * r, r * r])[:, None, None] * extra
            for top, left in ((size, 2 * size), (2 * size, size)):
                algebra.gram(self.x, -r * extra, self._memory_information, top, left)
        for measure, weight in enumerate(weights):
            algebra.gram(self.x, weight, self._memory_information, measure * size, measure * size)
        gradient = algebra.project(self.weigh(errors), self.x)
        self.memory.step_exactly(
            gradient, self._memory_information, self.rng, _STRIDE, self.design.pivots(self.sweeps)
        )

    def probit(self, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each answer's log probability, and its slope and curvature in the signal, ignoring correlation."""
        cohort = self.design.cohort
        signs = 2 * cohort.yes - 1
        signed = signs * signal(memory, self.x)
        log_chance = log_ndtr(signed)
        ratio = cohort.asked * np.exp(-(signed**2) / 2 - log_chance) / np.sqrt(2 * np.pi)
        return log_chance * cohort.asked, signs * ratio, ratio * (ratio + signed)

    @property
    def _independent(self) -> int:
        """How many measures, from the first, have errors of their own."""
        return 1 if self.design.settings.correlated_errors else 3

    def _tune_answers(self) -> None:
        information = self._memory_information.copy()
        size = len(self.x)
        _, _, curvature = self.probit(self.memory.people)
        for measure, weight in enumerate(curvature[: self._independent]):
            algebra.gram(self.x, weight, information, measure * size, measure * size)
        if self._answer_information is not None:
            self._answer_information += 0.2 * (information - self._answer_information)
        elif self.sweeps >= WARM_UP / 3:
            rows = self.design.pivots(0)[::size, None] + np.arange(3)  # the attention slopes
            held, most = (one.diagonal().sum(axis=0)[rows] for one in (information, self._memory_information))
            if (held < _LEAST_SHARE * most).any():
                self._answer_information = information

    def _step_answers(self, information: np.ndarray, tuning: bool) -> None:
        """Move memory with the signals integrated out, then draw them afresh.

        Where attention makes many answers certain, the signals pin the coefficients far more tightly
        than the answers do, and the exact steps alone would crawl.
        """
        count = self._independent

        def likelihood(people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            value, slope, _ = self.probit(people)
            if count < 3:
                errors = self.signals - signal(people, self.x)
                slope[count:] = self.weigh(errors)[count:]
                value[count:] = -0.5 * (errors * slope)[count:]
            return value.sum(axis=(0, 1)), algebra.project(slope, self.x)

        self.memory.step(likelihood, information, self.rng, tuning)
        expected = signal(self.memory.people, self.x)
        for measure, (at, sign) in enumerate(zip(self.asked[:count], self.signs, strict=False)):
            mean = np.maximum(sign * expected[measure].ravel()[at], _LOWEST_MEAN)
            truncated = mean - ndtri((1 - self.rng.random(len(at))) * ndtr(mean))
            self.signals[measure].ravel()[at] = sign * truncated

    def _step_correlation(self, pairs: np.ndarray) -> None:
        count = pairs.shape[1]
        squares = (pairs**2).sum()
        product = pairs[0] @ pairs[1]

        def density(r: float) -> float:
            fit = count * np.log(1 - r * r) + (squares - 2 * r * product) / (1 - r * r)
            return -0.5 * (fit + (np.arctanh(r) / CORRELATION_PRIOR_SD) ** 2)

        for _ in range(4):
            jump = 2 * self.rng.standard_normal() / np.sqrt(count + 2)
            proposal = np.tanh(np.arctanh(self.correlation) + jump)
            if is_accepted(density(proposal) - density(self.correlation), self.rng):
                self.correlation = proposal

    def attention_likelihood(
        self, people: np.ndarray, unexplained: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each person's log likelihood and its gradient, all else held."""
        rates = self.design.rates(people)
        duration_s = durations_s(people)
        total = rates.sum(axis=0)
        implied_fixations = self.gaze_s / duration_s[:, 0]
        value = (self.moments * people[RATES]).sum(axis=0)
        value -= (self.fixations * people[DURATIONS] + implied_fixations).sum(axis=0)
        duration_gradient = implied_fixations - self.fixations
        # As an exposure's total rate rises, the likelihood falls by `cost`, and its log depth by `damping`.
        if depths := self.depths:
            shape = (depths.shared.shape + depths.total) * (1 - depths.glanced)
            divisor = depths.shared.shape + total
            glance = depths.shared.glance_depth * depths.glanced
            value -= (shape * np.log(divisor) + glance * total).sum(axis=0)
            cost = shape / divisor + glance
            damping = (1 - depths.glanced) / divisor
            depth = depths.gamma * damping + glance
        else:
            value -= total.sum(axis=0)
            cost = depth = 1.0
            damping = None

        pull = 0.0
        if self.design.latent:
            attended = rates * depth
            slopes = by_outcome(self.memory.people)[:, ATTENTION] * duration_s[:, 0]
            errors = unexplained - algebra.combine(slopes, attended)
            weighed = self.weigh(errors)
            value -= 0.5 * np.einsum("mli,mli->i", errors, weighed)
            pull = algebra.combine(slopes.swapaxes(0, 1).copy(), weighed) * attended
            duration_gradient += pull.sum(axis=1)
            if damping is not None:
                cost = cost + damping * pull.sum(axis=0)
        rate_gradient = self.moments + algebra.project(pull - rates * cost, self.design.cohort.x)
        return value, np.concatenate([rate_gradient, duration_gradient])

    def attention_information(self, signal_weights: np.ndarray) -> np.ndarray:
        """Each person's expected information, where a memory signal is known with the given precision."""
        x = self.design.cohort.x
        size = len(x)
        scaled = rates = self.design.rates(self.attention.people)
        damping = np.zeros(x.shape[1:])
        if depths := self.depths:
            damping = (1 - depths.glanced) / (depths.shared.shape + rates.sum(axis=0))
            scaled = rates * np.where(depths.glanced, depths.shared.glance_depth, 1.0)
        # First by element, for the log rates; then by term.
        cross = -damping * rates * rates[:, None]
        cross[range(3), range(3)] += scaled
        information = np.zeros((3 * size + 3, *self.attention.people.shape))
        information[range(-3, 0), range(-3, 0)] = self.fixations
        if self.design.latent:
            by_duration = by_outcome(self.memory.people)[:, ATTENTION, None] * self.x[ATTENTION]
            by_rate = by_duration - by_duration.sum(axis=1, keepdims=True) * rates * damping
            weighed = by_duration * signal_weights[:, None]
            cross += np.einsum("mjli,mkli->jkli", by_rate * signal_weights[:, None], by_rate)
            information[DURATIONS, DURATIONS] += np.einsum("mjli,mkli->jki", weighed, by_duration)
            mixed = np.einsum("jkli,tli->jkti", np.einsum("mjli,mkli->jkli", weighed, by_rate), x)
            information[DURATIONS, RATES] = mixed.reshape(3, 3 * size, -1)
            information[RATES, DURATIONS] = information[DURATIONS, RATES].transpose(1, 0, 2)
        for j, k in np.ndindex(3, 3):
            algebra.gram(x, np.ascontiguousarray(cross[j, k]), information, j * size, k * size)
        return information

    def _memory_evidence(self, rates: np.ndarray, unexplained: np.ndarray) -> MemoryEvidence:
        if not self.design.latent:
            return MemoryEvidence()
        shift = by_outcome(self.memory.people)[:, GLANCED, None]
        unexplained = unexplained + shift * self.x[GLANCED]
        per_depth = signal(self.memory.people, rates * durations_s(self.attention.people), ATTENTION)
        weighed = self.weigh(per_depth)
        slope = np.einsum("mli,mli->li", weighed, unexplained)
        return MemoryEvidence(
            slope=slope,
            curvature=np.einsum("mli,mli->li", weighed, per_depth),
            glance_slope=slope - (weighed * shift).sum(axis=0),
            glance_level=(self.weigh(unexplained - shift / 2) * shift).sum(axis=0),
        )

    def snapshot(self) -> Snapshot:
        # Their steps make new arrays, so these need no copies.
        attention, memory = self.attention, self.memory
        depth = self.depths.unbounded if self.depths else np.zeros(3)
        return Snapshot(
            people=(attention.people, memory.people),
            mean=(attention.mean, memory.mean),
            precision=(attention.precision, memory.precision),
            shared=np.append(depth, np.arctanh(self.correlation)),
        )

    def _record(self) -> dict[str, np.ndarray]:
        if (self.sweeps - WARM_UP) % self._snapshot_every == 0:
            self.snapshots.append(self.snapshot())
            if len(self.snapshots) == _MAX_SNAPSHOTS:
                self.snapshots = self.snapshots[1::2]
                self._snapshot_every *= 2
        size = len(self.design.rate_terms)
        covariance = self.attention.covariance()
        sd = np.sqrt(covariance.diagonal())
        draw = {
            "rate_mean": self.attention.mean[RATES].reshape(3, -1),
            "log_duration_mean": self.attention.mean[DURATIONS],
            "memory_mean": self.memory.mean.reshape(3, -1),
            "rate_sd": sd[RATES].reshape(3, -1),
            "log_duration_sd": sd[DURATIONS],
            "memory_sd": np.sqrt(self.memory.covariance().diagonal()).reshape(3, -1),
            "rate_covariance": covariance[RATES, RATES][::size, ::size].copy(),  # of the intercepts
        }
        if self.depths:
            draw |= self.depths.shared._asdict()
        if self.design.settings.correlated_errors:
            draw["error_correlation"] = np.array(self.correlation)
        return draw


def _mirror(value: np.ndarray, mean: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move positive unit normals to about the opposite quantile, which keeps their distribution."""
    mean = np.maximum(mean, _LOWEST_MEAN)
    whole = ndtr(mean)
    opposite = 1 - ndtr(mean - value) / whole + rng.uniform(-_JITTER, _JITTER, len(mean))
    opposite = 1 - abs(1 - abs(opposite))  # folded back into 0 to 1
    return mean - ndtri(opposite * whole)


def _start(design: Design, rng: np.random.Generator) -> tuple[Population, Population]:
    """Rough estimates, scattered by several posterior SDs so that R-hat can tell chains apart."""
    cohort = design.cohort
    count = len(cohort.people)
    attention = np.zeros((3 * len(cohort.x) + 3, count))
    rate = by_outcome(attention[RATES])
    for element, (present, fixations) in enumerate(zip(cohort.present > 0, cohort.fixations, strict=True)):
        x = cohort.x[:, present]
        ridge = x @ x.T + np.eye(len(x))
        rate[element] = np.linalg.solve(ridge, x @ np.log(fixations[present] + 0.5))[:, None]
    fixations, gaze_s = cohort.fixations.sum(axis=1), cohort.gaze_s.sum(axis=1)
    rate[:, 0] += np.log((fixations + 2) / (design.rates(attention).sum(axis=1) + 2))
    typical_s = (gaze_s.sum(axis=1) / fixations.sum(axis=1))[:, None]
    attention[DURATIONS] = np.log((gaze_s + 5 * typical_s) / (fixations + 5))
    memory = np.zeros((3 * len(design.memory_terms), count))

    def scattered(people: np.ndarray, by: float) -> tuple[np.ndarray, np.ndarray]:
        people = people + by * rng.standard_normal((len(people), 1)) + by * rng.standard_normal(people.shape)
        return people, people.std(axis=1)

    attention_prior, memory_prior = design.priors()
    return (
        Population(attention_prior, *scattered(attention, 0.05), separable=False),
        Population(memory_prior, *scattered(memory, 0.3 if design.latent else 0.05), separable=True),
    )
