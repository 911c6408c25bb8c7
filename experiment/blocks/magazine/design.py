"""Which ads a person meets in which test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ....stimuli.still.magazine import Magazine
from ...simulated.participant import keyed_rng


def distractors_per_ad(magazine: Magazine) -> dict[str, int]:
    """For each test that has distractors, how many go with one ad."""
    settings = magazine.settings
    tests = [test for test in settings.tests if test != "through_the_book"]
    return {test: settings.alternatives - 1 if test == "forced_choice" else 1 for test in tests}


def most_ads_per_test(magazine: Magazine) -> int:
    """As many as there are ads and distractors for, when none is shown twice."""
    needed = sum(distractors_per_ad(magazine).values())
    if not needed:
        return 0
    return min(len(magazine.ads) // len(magazine.settings.tests), len(magazine.distractors) // needed)


def deal_tests(magazine: Magazine, seed: int, place: int, rng: Generator) -> dict[str, list[Any]]:
    """The trials of each test, for the person at this place in the rotation.

    A test shows its ads again, so an ad is in only one: its answer in a second would be about the first.
    """
    settings, needs = magazine.settings, distractors_per_ad(magazine)
    count = settings.ads_per_test or most_ads_per_test(magazine)
    ads = _rotated([ad.id for ad in magazine.ads], seed, place * count)
    new = _rotated([page.id for page in magazine.distractors], seed, place * count)
    tests: dict[str, list[Any]] = {}
    for test, need in needs.items():
        old, ads, foils, new = ads[:count], ads[count:], new[: count * need], new[count * need :]
        if test == "forced_choice":
            old, foils = rng.permutation(old).tolist(), rng.permutation(foils).tolist()
            # The old ad is equally often in each position.
            positions = rng.permutation([(place + i) % settings.alternatives for i in range(count)])
            tests[test] = [foils[i * need : (i + 1) * need] for i in range(count)]
            for pages, ad, position in zip(tests[test], old, positions, strict=True):
                pages.insert(position, ad)
        else:
            tests[test] = rng.permutation(old + foils).tolist()
    if "through_the_book" in settings.tests:
        tests["through_the_book"] = [ad.id for ad in magazine.ads if ad.id in ads]
    return tests


def _rotated(names: Sequence[str], seed: int, steps: int) -> list[str]:
    order = keyed_rng(seed, "tests").permutation(len(names))
    return [names[int(at)] for at in np.roll(order, -steps)]
