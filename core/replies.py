"""An answer to a question of any type."""

import math
from decimal import Decimal
from typing import NamedTuple


class Reply(NamedTuple):
    # The options chosen, from 0 in the order listed. "Other" comes after the last.
    options: tuple[int, ...] = ()
    number: float = math.nan
    # What was typed, also beside "other".
    text: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.options and math.isnan(self.number) and not self.text


def number_text(number: float) -> str:
    """As it is shown and stored: 33 and 0.5, never 33.0 or 5e-1. Empty for NaN."""
    return "" if math.isnan(number) else f"{Decimal(repr(float(number))).normalize():f}"
