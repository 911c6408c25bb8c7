"""Progress of work that takes more than a moment."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    step: str
    done: int
    total: int | None


_listeners: list[Callable[[Progress], None]] = []


def report_to(listener: Callable[[Progress], None]) -> None:
    """From now on, this process tells the listener in place of drawing bars."""
    _listeners.append(listener)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar on standard error where that is a terminal."""
    if _listeners:
        if isinstance(items, Sized):
            total = len(items)
        yield from _reported(items, description, total)
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track as bar

    console = Console(stderr=True)
    label = escape(description)  # It may name a file such as "ad [final].mp4".
    yield from bar(items, label, total, console=console, transient=True, disable=not console.is_terminal)


def _reported(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    def report(done: int) -> None:
        for listener in _listeners:
            listener(Progress(description, done, total))

    report(0)
    for done, item in enumerate(items, 1):
        yield item
        report(done)
