"""The terms and priors of the joint model of attention and recognition (the paper's equations 1 to 4).

The extended model multiplies all three fixation rates of an exposure by its `depth`. With probability
`glance_share` the page is skipped or glanced at, and the depth is the small `glance_depth`; otherwise
it is gamma distributed with mean 1 and SD `depth_sd`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...configs.bar import BarSettings
from ...core.bar_paper import ELEMENTS, MEASURES
from .algebra import combine
from .exposures import Cohort
from .names import SIZES
from .population import Prior

_MAX_GLANCE_DEPTH = 0.3  # a deeper glance could not be told from a shallow reading

# Normal priors, as mean and SD, for the parameters that all people share, on their unbounded scales.
DEPTH_PRIOR = np.array([[-2.5, -0.5, -1.0], [1.5, 1.5, 1.0]])
CORRELATION_PRIOR_SD = 0.7

# Rows of a person's attention values, and of `Design.memory_x`.
RATES, DURATIONS = slice(None, -3), slice(-3, None)
ATTENTION, GLANCED = slice(1, 4), 4


class Depth(NamedTuple):
    glance_share: float
    glance_depth: float
    depth_sd: float

    @classmethod
    def at(cls, unbounded: np.ndarray) -> "Depth":
        return cls(
            glance_share=expit(unbounded[0]),
            glance_depth=_MAX_GLANCE_DEPTH * expit(unbounded[1]),
            depth_sd=np.exp(unbounded[2]),
        )

    @property
    def shape(self) -> float:
        return self.depth_sd**-2


class Snapshot(NamedTuple):
    """One posterior draw in full. Pairs are for attention and memory."""

    people: tuple[np.ndarray, np.ndarray]
    mean: tuple[np.ndarray, np.ndarray]
    precision: tuple[np.ndarray, np.ndarray]
    shared: np.ndarray  # unbounded: the three of `Depth`, then the error correlation


@dataclass(frozen=True)
class Design:
    """A cohort and the form of model to fit to it.

    A person's attention values are the rate coefficients of each element in turn, then the three log
    fixation durations. Their memory values are the coefficients of each measure in turn.
    """

    cohort: Cohort
    settings: BarSettings

    @property
    def extended(self) -> bool:
        return self.settings.model == "extended"

    @property
    def latent(self) -> bool:
        return self.settings.attention == "latent"

    @property
    def remembers_glances(self) -> bool:
        return self.extended and self.latent

    @cached_property
    def direct(self) -> list[str]:
        allowed = {"none": [], "sizes": SIZES, "all": [*SIZES, "familiarity"]}[self.settings.direct_effects]
        return [name for name in self.cohort.covariates if name in allowed]

    @cached_property
    def rate_terms(self) -> list[str]:
        return ["intercept", *self.cohort.covariates]

    @cached_property
    def memory_terms(self) -> list[str]:
        source = "attention" if self.latent else "fixations"
        terms = ["intercept", *(f"{source}_{element}" for element in ELEMENTS)]
        if self.remembers_glances:
            terms.append("glanced")
        return [*terms, *self.direct]

    @cached_property
    def free_shared(self) -> np.ndarray:
        """Which of a snapshot's `shared` this model has."""
        return np.array([self.extended] * 3 + [self.settings.correlated_errors])

    def priors(self) -> tuple[Prior, Prior]:
        attention = np.array(self.rate_terms * len(ELEMENTS) + ["intercept"] * len(ELEMENTS))
        memory = np.array(self.memory_terms * len(MEASURES))
        vague = self.settings.prior == "inverse-wishart"

        def prior(terms: np.ndarray, first_group: int, mean_sd: float) -> Prior:
            return Prior(
                group=(np.arange(len(terms)) >= first_group).astype(int),
                # Few glances are seen in some studies, and all may share one answer.
                mean_sd=np.where(terms == "glanced", 1.0, 100.0 if vague else mean_sd),
                spread=None if vague else np.where(terms == "intercept", 1.0, 0.5),
            )

        return (
            prior(attention, first_group=len(attention[RATES]), mean_sd=5.0),
            prior(memory, first_group=len(self.memory_terms), mean_sd=2.5),
        )

    def pivots(self, turn: int) -> np.ndarray:
        """For each memory coefficient, the attention slope of its measure whose turn it is to pivot."""
        size = len(self.memory_terms)
        return np.repeat(np.arange(3) * size + ATTENTION.start + turn % 3, size)

    def rates(self, attention: np.ndarray) -> np.ndarray:
        """Expected fixations at depth 1, as [element, ad, person]."""
        log_rate = combine(by_outcome(attention[RATES]), self.cohort.x)
        return np.exp(log_rate, out=log_rate) * self.cohort.present

    def memory_x(self) -> np.ndarray:
        """The covariates of memory, with room for attention and glances."""
        x = np.zeros((len(self.memory_terms), *self.cohort.seen.shape))
        for row, term in enumerate(self.memory_terms):
            if term in self.rate_terms:
                x[row] = self.cohort.x[self.rate_terms.index(term)]
        if not self.latent:
            x[ATTENTION] = self.cohort.fixations
        return x


def by_outcome(values: np.ndarray) -> np.ndarray:
    """From [coefficient, person] to [element or measure, term, person]."""
    return values.reshape(3, -1, values.shape[-1])


def durations_s(attention: np.ndarray) -> np.ndarray:
    """Mean fixation duration, as [element, 1, person]."""
    return np.exp(attention[DURATIONS, None])


def signal(memory: np.ndarray, x: np.ndarray, terms: slice = slice(None)) -> np.ndarray:
    """The memory signal that these terms give, as [measure, ad, person]."""
    return combine(np.ascontiguousarray(by_outcome(memory)[:, terms]), x)
