"""When a relation across ads may be called a finding, and how its interval is printed."""

from ...report.parts import interval, p_value
from ...scores.comparisons import ALPHA, EXPLORATORY_ALPHA

_MOST_DIGITS = 8


def is_reliable(p: float, low: float, high: float) -> bool:
    """These are no primary tests, so they take the stricter level."""
    return p < EXPLORATORY_ALPHA and low * high > 0


def signed_interval(value: float, low: float, high: float) -> str:
    """With enough decimals to show on which side of 0 each end lies."""
    nearest = min(abs(low), abs(high))
    digits = next((count for count in range(2, _MOST_DIGITS) if round(nearest, count)), 2)
    return interval(value, low, high, digits)


def significance(p: float) -> str:
    if EXPLORATORY_ALPHA <= p < ALPHA:
        return f"{p_value(p)}, where a finding of this kind needs less than {EXPLORATORY_ALPHA:g}"
    return p_value(p)
