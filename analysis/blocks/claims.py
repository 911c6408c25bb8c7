"""How a block's own findings speak of differences.

The primary verdicts take most of the chance of a false claim that a report may have, so these are strict.
"""

from collections.abc import Callable, Mapping

import pandas as pd

from ..report.parts import p_value
from ..scores.comparisons import EXPLORATORY_ALPHA

STRICTLY = f"at p < {EXPLORATORY_ALPHA:g}"


def reliable(tests: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `p_holm` supports an exploratory claim."""
    return tests[tests["p_holm"] < EXPLORATORY_ALPHA]


def largest_missed(tests: pd.DataFrame) -> float:
    """The largest difference, either way, that the intervals `low, high` allow. NaN if there is none."""
    return float(tests[["low", "high"]].abs().max().max())


def preference_finding(
    tests: pd.DataFrame, labels: Mapping[str, str], things: str, size: Callable[[float], str], what: str
) -> str:
    """From `a, b, difference, low, high, p_holm` for every two `things`.

    `size` prints a difference, and `what` has a {} for it, as in "a lead of {} points".
    """
    tested = tests.dropna(subset="p_holm")
    clear = reliable(tests)
    if tested.empty:
        return f"Too few people have answered, or they vary too little, to compare the {things}."
    if clear.empty:
        return (
            f"No reliable difference in preference was found between the {things}. The study could have "
            f"missed {what.format('up to ' + size(largest_missed(tested)))}."
        )
    widest = max(clear.to_dict("records"), key=lambda pair: abs(pair["difference"]))
    better, worse = widest["a"], widest["b"]
    if widest["difference"] < 0:
        better, worse = worse, better
    low, high = sorted([abs(widest["low"]), abs(widest["high"])])
    text = (
        f"“{labels.get(better, better)}” was preferred to “{labels.get(worse, worse)}”, with "
        f"{what.format(size(abs(widest['difference'])))} (95% interval {size(low)} to {size(high)}), "
        f"{p_value(widest['p_holm'])}"
    )
    if len(tested) == 1:
        return f"{text}."
    return f"{text}, allowing for all pairs. Pairs that differ reliably: {len(clear)} of {len(tested)}."
