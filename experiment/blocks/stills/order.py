"""Which ads a person sees, and in which order."""

import math
from typing import NamedTuple

from ....configs.blocks.context import ContextBlock
from ....configs.blocks.stills import StillsBlock
from ...simulated.participant import keyed_rng
from ..protocol import Request


class Order(NamedTuple):
    # Places in the block's list of ads.
    ads: list[int]
    # Counts on by one from person to person among those who see the same ads.
    turn: int


def williams_rows(count: int) -> int:
    """How many people make a balanced round. An odd square needs its mirror image too."""
    return count if count % 2 == 0 or count == 1 else 2 * count


def williams_row(count: int, row: int) -> list[int]:
    """A row of a Williams (1949) square: over a round, each item has each place and follows each other alike.

    Mirrored rows take turns with the others, so that a round that is cut short is nearly balanced.
    """
    has_mirrors = count % 2 == 1
    shift = row // 2 if has_mirrors else row
    is_mirrored = has_mirrors and row % 2 == 1
    # 0, 1, -1, 2, -2, ...
    steps = [(at + 1) // 2 if at % 2 else -(at // 2) for at in range(count)]
    order = [(shift + step) % count for step in steps]
    return order[::-1] if is_mirrored else order


def order_ads(
    block: StillsBlock | ContextBlock, count: int, most: int | None, seed: int, request: Request
) -> Order:
    """Of `count` ads, each person gets `most`, or else all."""
    shown = min(most or count, count)
    if shown == count:
        own = list(range(count))
        turn = request.place(williams_rows(count))
    else:
        # Each person takes the next ads from a ring. Every subset comes up before one is given again.
        subsets = count // math.gcd(count, shown)
        rounds, subset = divmod(request.place(subsets), subsets)
        ring = keyed_rng(seed, "subsets", block.name).permutation(count).tolist()
        own = [ring[(subset * shown + at) % count] for at in range(shown)]
        turn = rounds + subset
    if block.order == "balanced":
        return Order([own[at] for at in williams_row(shown, turn)], turn)
    if block.order == "random":
        return Order(request.rng.permutation(own).tolist(), turn)
    return Order(sorted(own), turn)
