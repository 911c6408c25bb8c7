"""What the simulated reader attends to and remembers: Tables 2 and 3 of Aribarg, Pieters and Wedel.

Everything here follows from the person's seed and the magazine alone, so a resumed session
remembers what the interrupted one saw.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...configs.blocks.magazine import RATING_POINTS
from ...core.bar_paper import (
    ELEMENTS,
    LOG_DURATION_MEAN,
    LOG_DURATION_SD,
    MEASURES,
    MEMORY_MEAN,
    MEMORY_SD,
    RATE_COVARIANCE,
    RATE_MEAN,
    RATE_SLOPE_SD,
)
from ...stimuli.still.magazine import Ad, Magazine, Spread, open_magazine
from ...stimuli.still.pages import Page
from .effects import effects_on, log_truth
from .participant import SimulatedParticipant, keyed_rng

# The reader's memory has the intercept, the three sizes, familiarity, and attention to the three elements.
_MEMORY_ORDER = [0, 4, 5, 6, 7, 1, 2, 3]
# These cut a standard normal into 0 to 3 with Table 1's mean and standard deviation.
_FAMILIARITY_CUTOFFS = (-1.175, -0.496, 0.524)
_MEAN_FAMILIARITY = 1.873
_SKIPPED = 0.03
# What is left of attention after a week: about the paper's in-home score for noting.
_HOME_ATTENTION = 0.35
_USUAL_PAGE_IN2 = 85
_TRAITS = {"brand_known": "popular", "ad_seen": "popular", "brand_familiar": "popular"}
_TRAITS |= {"original": "unique", "unexpected": "unique", "exciting": "attractive"}


class ReaderTraits(NamedTuple):
    attention: NDArray
    mean_duration_s: NDArray
    memory: NDArray


def traits(person: SimulatedParticipant) -> ReaderTraits:
    if "reader" not in person.notes:
        rng = keyed_rng(person.seed, "reader")
        attention = rng.normal(RATE_MEAN, np.r_[0, RATE_SLOPE_SD])
        attention[:, 0] += np.linalg.cholesky(RATE_COVARIANCE) @ rng.standard_normal(3)
        duration_s = np.exp(rng.normal(LOG_DURATION_MEAN, LOG_DURATION_SD))
        memory = rng.normal(MEMORY_MEAN[:, _MEMORY_ORDER], MEMORY_SD[_MEMORY_ORDER])
        person.notes["reader"] = ReaderTraits(attention, duration_s, memory)
    return person.notes["reader"]


def familiarity(person: SimulatedParticipant, brand: str) -> int:
    """From 0 to 3."""
    if ("brand", brand) not in person.notes:
        known = 0.6 * person.planted("popular", brand) + 0.8 * person.trait("brand", brand)
        person.notes["brand", brand] = int(np.searchsorted(_FAMILIARITY_CUTOFFS, known))
    return person.notes["brand", brand]


def skips(person: SimulatedParticipant, view: Spread) -> bool:
    return keyed_rng(person.seed, "skip", view[0].id).random() < _SKIPPED


def _areas_in2(magazine: Magazine, page: Page) -> NDArray:
    return np.multiply(magazine.element_shares(page), magazine.area_in2(page) or _USUAL_PAGE_IN2)


@lru_cache(maxsize=4)
def _sizes(issue: Magazine) -> dict[str, NDArray]:
    """Each ad's centred log sizes. All its versions get their mean, so that they differ by chance alone."""
    by_ad = defaultdict(list)
    for ad in issue.ads:
        by_ad[_shared_key(ad)].append(np.log10(1 + sum(_areas_in2(issue, page) for page in ad.pages)))
    sizes = {ad: np.mean(versions, axis=0) for ad, versions in by_ad.items()}
    centre = np.mean(list(sizes.values()), axis=0)
    return {ad: size - centre for ad, size in sizes.items()}


@lru_cache(maxsize=64)
def _layout(magazine: Magazine) -> tuple[dict[str, NDArray], dict[str, Spread]]:
    """Each page's share of its ad's elements, and each page's view."""
    shares = {}
    for ad in magazine.ads:
        areas = {page.id: _areas_in2(magazine, page) for page in ad.pages}
        shares |= {name: area / np.maximum(sum(areas.values()), 1e-9) for name, area in areas.items()}
    views = {
        piece.id: view for view in magazine.reading_views for page in view for piece in magazine.pieces(page)
    }
    return shares, views


def _shared_key(ad: Ad) -> str:
    return ad.joined if ad.version else ad.id


def _predictors(person: SimulatedParticipant, magazine: Magazine, ad: Ad) -> NDArray:
    key = "sizes", magazine.settings.name
    if key not in person.notes:
        # A reader's edition lacks the other versions.
        person.notes[key] = _sizes(open_magazine(person.stage.study, magazine.settings))
    sizes = person.notes[key][_shared_key(ad)]
    return np.array([1, *sizes, familiarity(person, ad.brand) - _MEAN_FAMILIARITY])


def _planted_gaze_s(person: SimulatedParticipant, ad: Ad) -> NDArray:
    """What effects add to the gaze on each element."""
    changes = [change for one in effects_on(person.stage, ad.id) for change in one.gaze_s.items()]
    return np.array([sum(seconds for name, seconds in changes if name.casefold() == one) for one in ELEMENTS])


def expected_fixations(person: SimulatedParticipant, magazine: Magazine, page: Page) -> NDArray:
    """On each element of an ad's page: none on an element that it lacks, or if it is skipped."""
    shares, views = _layout(magazine)
    if skips(person, views[page.id]):
        return np.zeros(len(ELEMENTS))
    ad = magazine.ad_of[page.id]
    reader = traits(person)
    usual = np.exp(reader.attention @ _predictors(person, magazine, ad))
    fixations = np.maximum(0, usual + _planted_gaze_s(person, ad) / reader.mean_duration_s)
    # The paper's rates are means over skipped pages too, so the others get that much more.
    return fixations * shares[page.id] / (1 - _SKIPPED)


def log_effects(person: SimulatedParticipant, magazine: Magazine, ad: Ad) -> None:
    reader = traits(person)
    usual_s = np.exp(reader.attention @ _predictors(person, magazine, ad)) * reader.mean_duration_s
    for element, baseline_s, added_s in zip(ELEMENTS, usual_s, _planted_gaze_s(person, ad), strict=True):
        if added_s:
            log_truth(person.stage, ad.id, "gaze_s", baseline_s, max(added_s, -baseline_s), element)


def _attention_s(person: SimulatedParticipant, magazine: Magazine, ad: Ad, condition: str) -> NDArray:
    fixations = np.sum([expected_fixations(person, magazine, page) for page in ad.pages], axis=0)
    return fixations * traits(person).mean_duration_s * (_HOME_ATTENTION if condition == "home" else 1)


def claims(person: SimulatedParticipant, magazine: Magazine, ad: Ad, condition: str) -> dict[str, bool]:
    """The answer to each through-the-book question, if it is asked."""
    predictors = np.concatenate(
        [_predictors(person, magazine, ad), _attention_s(person, magazine, ad, condition)]
    )
    latent = traits(person).memory @ predictors + keyed_rng(person.seed, "claims", ad.id).standard_normal(3)
    return dict(zip(MEASURES, (latent > 0).tolist(), strict=True))


def strength(person: SimulatedParticipant, magazine: Magazine, page: Page, condition: str) -> float:
    """How familiar a page feels: standard normal if it is new, and higher the more attention it got."""
    ad = magazine.ad_of.get(page.id)
    attention_s = _attention_s(person, magazine, ad, condition).sum() if ad else 0
    return np.sqrt(attention_s) + person.trait("strength", page.id)


def rating(person: SimulatedParticipant, ad: Ad, item: str) -> int:
    """Coders agree on three things about an ad: a popular brand, uniqueness and attractiveness."""
    trait = _TRAITS.get(item, item)
    judged = ad.brand if trait == "popular" else _shared_key(ad)
    return person.rate(person.planted(trait, judged), RATING_POINTS)
