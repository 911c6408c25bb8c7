"""What the fitted model predicts: diagnostic values (the paper's equations 5 and 6) and replicated data."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from .exposures import Cohort, by_measure
from .model import ATTENTION, GLANCED, Depth, Design, Snapshot, durations_s, signal
from .names import MAX_THRESHOLD

MAX_SHOWN_FIXATIONS = 40


class Prediction(NamedTuple):
    pdv: np.ndarray  # [draw, measure, ad, threshold - 1]; NaN where the ad lacks the element
    ndv: np.ndarray
    statistics: list[dict[str, float]]  # `statistics` of a replicated data set per draw
    histograms: np.ndarray  # `histogram` of the same


def predict(design: Design, snapshots: list[Snapshot]) -> Prediction:
    """Replay every exposure under each draw.

    The paper averages over the people in the sample. Weighting them afresh for each draw (the
    Bayesian bootstrap, Rubin 1981) keeps those averages and widens the intervals to cover other people.
    """
    cohort, rng = design.cohort, np.random.default_rng(design.settings.seed)
    x = design.memory_x()
    applies = cohort.applies
    shape = (3, len(cohort.ads), MAX_THRESHOLD + 1)
    bins = np.arange(shape[0] * shape[1]).reshape(3, -1, 1) * shape[2]
    replays = min(12, math.ceil(50_000 / cohort.seen.size))
    tallies = np.zeros((2, len(snapshots), math.prod(shape)))  # of yes and no, by measure, ad and count
    checks, histograms = [], []
    for draw, snapshot in enumerate(snapshots):
        attention, _ = snapshot.people
        rates = design.rates(attention)
        weights = applies * rng.standard_exponential(len(cohort.people))
        for replay in range(replays):
            counts, chance = _replay(design, snapshot, rates, x, rng)
            where = (bins + np.minimum(counts, MAX_THRESHOLD)).ravel()
            for tally, part in zip(tallies, (chance, 1 - chance), strict=True):
                tally[draw] += np.bincount(where, (part * weights).ravel(), tally.shape[1])
            if replay == 0:
                noted = rng.random(chance[0].shape) < chance[0]
                checks.append(statistics(cohort, counts, noted, design.settings.threshold))
                histograms.append(histogram(cohort, counts))
    below = tallies.reshape(2, -1, *shape).cumsum(axis=-1)
    with np.errstate(invalid="ignore"):
        below = below[..., :-1] / below[..., -1:]
    after_yes, after_no = below
    return Prediction(pdv=1 - after_yes, ndv=after_no, statistics=checks, histograms=np.array(histograms))


def _replay(
    design: Design, snapshot: Snapshot, rates: np.ndarray, x: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """New fixation counts, and the unconditional chance of a yes, by measure."""
    attention, memory = snapshot.people
    if design.extended:
        depth = Depth.at(snapshot.shared)
        glanced = rng.random(rates.shape[1:]) < depth.glance_share
        reading_depth = rng.gamma(depth.shape, 1 / depth.shape, glanced.shape)
        rates = rates * np.where(glanced, depth.glance_depth, reading_depth)
        if design.remembers_glances:
            x[GLANCED] = glanced
    fixations = rng.poisson(rates)
    x[ATTENTION] = rates * durations_s(attention) if design.latent else fixations
    chance = ndtr(signal(memory, x))
    chance[1:] *= chance[0]
    return by_measure(fixations), chance


def statistics(cohort: Cohort, counts: np.ndarray, noted: np.ndarray, threshold: int) -> dict[str, float]:
    """What the predictive check compares, from counts by measure and the answers to ad noted."""
    total = counts[0][cohort.seen > 0]
    enough = counts >= threshold
    asked = cohort.asked[0] > 0
    shares = (enough * cohort.applies).sum(axis=(1, 2)) / cohort.applies.sum(axis=(1, 2))
    yes, no = asked & (noted > 0), asked & (noted == 0)
    return {
        "share_ad": shares[0],
        "share_brand": shares[1],
        "share_text": shares[2],
        "share_skipped": (total == 0).mean(),
        "mean_fixations": total.mean(),
        "sd_fixations": total.std(),
        "pdv_noted": (enough[0] & yes).sum() / max(yes.sum(), 1),
        "ndv_noted": (~enough[0] & no).sum() / max(no.sum(), 1),
    }


def histogram(cohort: Cohort, counts: np.ndarray) -> np.ndarray:
    """The share of exposures with 0, 1, 2... fixations on the whole ad."""
    total = counts[0][cohort.seen > 0].astype(int)
    return np.bincount(total, minlength=MAX_SHOWN_FIXATIONS + 1)[: MAX_SHOWN_FIXATIONS + 1] / len(total)
