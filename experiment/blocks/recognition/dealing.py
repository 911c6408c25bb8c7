"""Which ads and distractors a person meets in which test."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ....configs.blocks.recognition import DISTRACTOR_TESTS, RecognitionSettings
from ....core.errors import UserError
from ....core.words import counted
from ...simulated.participant import keyed_rng


class Deal(NamedTuple):
    # By test, its trials in order: the id of a stimulus or, for a forced choice, a list of them.
    tests: dict[str, list[Any]]
    # The ads that are in none of them.
    untested: list[str]


def distractors_per_ad(settings: RecognitionSettings) -> dict[str, int]:
    """For each test that has distractors, how many go with one ad."""
    tests = [test for test in settings.tests if test in DISTRACTOR_TESTS]
    return {test: settings.alternatives - 1 if test == "forced_choice" else 1 for test in tests}


def most_ads_per_test(settings: RecognitionSettings, ads: int, distractors: int) -> int:
    """As many as there are ads and distractors for, when none is shown twice."""
    needed = sum(distractors_per_ad(settings).values())
    if not needed:
        return 0
    return min(ads // len(settings.tests), distractors // needed)


def require_enough(settings: RecognitionSettings, ads: int, distractors: int, place: str) -> None:
    """`ads` is how many one person sees, and `place` names the block."""
    needs = distractors_per_ad(settings)
    count = settings.ads_per_test or 1
    if needs and most_ads_per_test(settings, ads, distractors) < count:
        raise UserError(
            f"{place}: with {counted(count, 'ad')} per test, its tests need "
            f"{counted(count * len(settings.tests), 'ad')} for each person and "
            f"{counted(count * sum(needs.values()), 'distractor')}, but there are {ads} and "
            f"{distractors}. Add some, or ask for fewer."
        )


def deal(
    settings: RecognitionSettings,
    ads: Sequence[str],
    distractors: Sequence[str],
    seed: int,
    place: int,
    rng: Generator,
) -> Deal:
    """For the person at this place in the rotation. `ads` are those that they see, in the study's order.

    A test shows its ads again, so an ad is in only one: its answer in a second would be about the first.
    """
    count = settings.ads_per_test or most_ads_per_test(settings, len(ads), len(distractors))
    undealt_ads = _rotated(ads, seed, place * count)
    undealt_distractors = _rotated(distractors, seed, place * count)
    tests: dict[str, list[Any]] = {}
    for test, need in distractors_per_ad(settings).items():
        old = undealt_ads[:count]
        foils = undealt_distractors[: count * need]
        del undealt_ads[:count]
        del undealt_distractors[: count * need]
        if test == "forced_choice":
            old = rng.permutation(old).tolist()
            foils = rng.permutation(foils).tolist()
            # The old ad is equally often in each position.
            positions = rng.permutation([(place + i) % settings.alternatives for i in range(count)])
            tests[test] = [foils[i * need : (i + 1) * need] for i in range(count)]
            for alternatives, ad, position in zip(tests[test], old, positions, strict=True):
                alternatives.insert(position, ad)
        else:
            tests[test] = rng.permutation(old + foils).tolist()
    return Deal(tests, [ad for ad in ads if ad in undealt_ads])


def _rotated(names: Sequence[str], seed: int, steps: int) -> list[str]:
    order = keyed_rng(seed, "tests").permutation(len(names))
    return [names[int(at)] for at in np.roll(order, -steps)]
