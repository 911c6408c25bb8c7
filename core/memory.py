"""How often Python looks for garbage, in processes that only analyse."""

import gc

_NEW_OBJECTS = 50_000


def collect_garbage_seldom() -> None:
    """By default it searches all the libraries' objects so often that this takes a tenth of an analysis."""
    gc.set_threshold(_NEW_OBJECTS)
