"""How many people a comparison needs, for the tests that the analysis will use."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from ...core.errors import UserError

MAX_PEOPLE = 100_000
# Beyond this many a group, the normal curve is as good as counting every outcome.
_MOST_COUNTED = 400


def power_of_means(people: int, effect: float, alpha: float, paired: bool) -> float:
    """`effect` is the difference over the SD of people's values or, if paired, of their differences."""
    if paired:
        df, shift = people - 1, effect * people**0.5
    else:
        df, shift = 2 * people - 2, effect * (people / 2) ** 0.5
    return float(stats.nct.sf(stats.t.isf(alpha / 2, df), df, abs(shift)))


def power_of_shares(people: int, share_a: float, share_b: float, alpha: float) -> float:
    """Of the score test for two separate groups of this size."""
    critical = stats.norm.isf(alpha / 2)
    if people > _MOST_COUNTED:
        mean = (share_a + share_b) / 2
        sd = (share_a * (1 - share_a) + share_b * (1 - share_b)) ** 0.5
        sd_if_equal = (2 * mean * (1 - mean)) ** 0.5
        return float(stats.norm.cdf((abs(share_b - share_a) * people**0.5 - critical * sd_if_equal) / sd))
    counts = np.arange(people + 1)
    a, b = np.meshgrid(counts / people, counts / people, indexing="ij")
    mean = (a + b) / 2
    error = np.sqrt(mean * (1 - mean) * 4 / (2 * people - 1))
    is_found = np.sign(share_b - share_a) * (b - a) > critical * error
    chances_a = stats.binom.pmf(counts, people, share_a)
    chances_b = stats.binom.pmf(counts, people, share_b)
    return float(chances_a @ is_found @ chances_b)


def people_needed(power_of: Callable[[int], float], power: float) -> int:
    """The size of each group from which on the power is reached."""
    too_few, enough = 1, 2
    while power_of(enough) < power:
        if enough > MAX_PEOPLE:
            raise UserError(f"So small a difference needs over {MAX_PEOPLE:,} people. Check its unit.")
        too_few, enough = enough, 2 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if power_of(middle) >= power:
            enough = middle
        else:
            too_few = middle
    return enough
