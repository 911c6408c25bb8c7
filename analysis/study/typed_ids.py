"""Participants' IDs as they stand in a table that someone has typed or edited."""

from collections import Counter
from collections.abc import Collection


class TypedIds:
    def __init__(self, participants: Collection[str]) -> None:
        # A spreadsheet makes 7 of 007. That is let pass unless two people would then be one.
        numbers = {name: name.lstrip("0") or "0" for name in set(participants) if name.isdecimal()}
        counts = Counter(numbers.values())
        self._known = {number: name for name, number in numbers.items() if counts[number] == 1}
        self._known |= {name.casefold(): name for name in participants}

    def find(self, typed: str) -> str | None:
        """The ID that is meant, in any letter case."""
        return self._known.get(typed.casefold())
