"""The one error that users are meant to read."""

import difflib
import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from .words import with_ellipsis


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the remedy.

    A remedy is put in plain words. `arguments` names those of the function that carry it out, such as
    `resume`, so that each front end can point to its own option or button.
    """

    def __init__(self, message: str, *, arguments: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.arguments = tuple(arguments)


def as_user_error(error: BaseException) -> UserError | None:
    """The error itself, or words for a trouble with a file. None if it is a fault of adgaze's."""
    if isinstance(error, UserError):
        return error
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        place = f" of {error.filename}" if error.filename else ""
        return UserError(
            f"The disk{place} is full. What was saved before is kept. Free some space, and try again."
        )
    if error.filename is None:
        return None
    reason = str(error.strerror).rstrip(".")
    return UserError(f"{error.filename}: {reason}. Check the path, and close any program that has it open.")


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
    return f"Choose from: {with_ellipsis(known, 30)}."
