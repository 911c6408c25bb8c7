"""The one error that users are meant to read."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the remedy."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the name of a file, or of a part of one, in front of whatever is found wrong with it."""
    try:
        yield
    except UserError as error:
        if not place:
            raise
        raise type(error)(f"{place}: {error}") from error


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    known = list(known)
    nearest = difflib.get_close_matches(word, known, n=1)
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else ''}."
