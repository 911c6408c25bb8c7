"""Cohorts drawn from the paper's Tables 1 to 3, for rehearsal and for checking the sampler."""

import numpy as np
import pandas as pd

from ...core.bar_paper import (
    LOG_DURATION_MEAN,
    LOG_DURATION_SD,
    MEASURES,
    MEMORY_MEAN,
    MEMORY_SD,
    RATE_COVARIANCE,
    RATE_MEAN,
    RATE_SLOPE_SD,
)
from .names import AREAS, FIXATIONS, GAZE


def simulate_exposures(
    people: int = 185,
    ads: int = 48,
    seed: int = 0,
    *,
    depth: np.ndarray | float = 1.0,
    memory_mean: np.ndarray = MEMORY_MEAN,
    error_correlation: float = 0.0,
) -> pd.DataFrame:
    """Draw a table for `fit_bar` from the estimates of Aribarg, Pieters and Wedel.

    Parameters
    ----------
    depth
        Multiplies the fixation rates; an array that broadcasts to [person, ad, element].
    memory_mean
        The population means of the three probit equations, laid out as `MEMORY_MEAN`. Leave off its last
        column, or last four, for the nested models with fewer direct effects.
    error_correlation
        Between the errors of brand associated and read most.
    """
    rng = np.random.default_rng(seed)
    areas = _layouts(ads, rng)
    familiarity = rng.binomial(3, rng.beta(3.1, 1.87, ads), (people, ads))
    sizes = np.broadcast_to(np.log10(1 + areas), (people, ads, 3))
    x = np.dstack([sizes, familiarity])
    x -= x.mean(axis=(0, 1))

    intercepts = rng.multivariate_normal(RATE_MEAN[:, 0], RATE_COVARIANCE, (people, 1), method="cholesky")
    slopes = rng.normal(RATE_MEAN[:, 1:].T, RATE_SLOPE_SD[:, None], (people, 4, 3))
    rates = depth * np.exp(intercepts + x @ slopes)
    duration_s = np.exp(rng.normal(LOG_DURATION_MEAN, LOG_DURATION_SD, (people, 1, 3)))
    fixations = rng.poisson(rates)

    errors = rng.standard_normal((people, ads, 3))
    errors[..., 2] = error_correlation * errors[..., 1] + np.sqrt(1 - error_correlation**2) * errors[..., 2]
    memory_x = np.dstack([np.ones((people, ads)), rates * duration_s, x])
    terms = memory_mean.shape[1]
    memory = rng.normal(memory_mean.T, MEMORY_SD[:terms, None], (people, terms, 3))
    yes = memory_x[..., :terms] @ memory + errors > 0

    table = pd.DataFrame(
        {
            "participant": np.repeat([f"p{i + 1}" for i in range(people)], ads),
            "ad": [f"ad{i + 1}" for i in range(ads)] * people,
            "familiarity": familiarity.ravel(),
        }
    )
    table[FIXATIONS] = fixations.reshape(-1, 3)
    table[GAZE] = rng.gamma(fixations, duration_s).reshape(-1, 3)
    table[AREAS] = np.tile(areas, (people, 1))
    table[list(MEASURES)] = (yes & yes[..., :1]).reshape(-1, 3).astype(int)
    return table


def _layouts(ads: int, rng: np.random.Generator) -> np.ndarray:
    """Square inches with about the means, medians and ranges of Table 1: one ad from each stratum."""
    quantiles = [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1]
    brand = [1.8, 2.8, 5.2, 8.2, 13.5, 26, 45.8]
    pictorial = [8.8, 36, 58.5, 68.5, 77.5, 81, 81.6]
    text = [0.1, 0.3, 4.5, 16.8, 22, 34, 46.9]
    return np.column_stack(
        [
            np.interp((rng.permutation(ads) + rng.random(ads)) / ads, quantiles, areas)
            for areas in (brand, pictorial, text)
        ]
    )
