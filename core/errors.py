"""The one error that users are meant to read."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the remedy.

    A remedy is put in plain words. `arguments` names those of the function that carry it out, such as
    `resume`, so that each front end can point to its own option or button.
    """

    def __init__(self, message: str, *, arguments: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.arguments = tuple(arguments)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the name of a file, or of a part of one, in front of whatever is found wrong with it."""
    try:
        yield
    except UserError as error:
        if not place:
            raise
        raise type(error)(f"{place}: {error}", arguments=error.arguments) from error


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    known = list(known)
    nearest = difflib.get_close_matches(word, known, n=1)
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else ''}."
