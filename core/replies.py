"""An answer to a question of any type."""

import math
from typing import NamedTuple


class Reply(NamedTuple):
    # The options chosen, from 0 in the order listed. "Other" comes after the last.
    options: tuple[int, ...] = ()
    number: float = math.nan
    # What was typed, also beside "other".
    text: str = ""
