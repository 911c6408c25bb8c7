"""Running counts of who was given what, so that the next assignment need not read every entry."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from ...configs.ledger import Entry
from ...configs.rooms import Rooms
from ..blocks.protocol import Other

# Among the places by block, that in the rotation of versions. No block's name has a space.
ROTATION = "rotation of versions"
ONE_ROOM = Rooms()


class TakenPlaces:
    """The places in one counterbalancing that some people were given."""

    def __init__(self) -> None:
        self._numbers: list[int] = []
        self._by_period: dict[int, Counter[int]] = {}

    def add(self, place: int) -> None:
        self._numbers.append(place)
        for period, by_turn in self._by_period.items():
            by_turn[place % period] += 1

    def by_turn(self, period: int) -> Counter[int]:
        if period not in self._by_period:
            self._by_period[period] = Counter(place % period for place in self._numbers)
        return self._by_period[period]


class Tally:
    """Of those who hold a place, and of those who left and may come back.

    A room balances its own people. It cannot rely on what it knows of another, which may have gone on since.
    """

    def __init__(self, entries: Iterable[Entry] = (), rooms: Rooms = ONE_ROOM) -> None:
        self.rooms = rooms
        # By cell, and by single level.
        self.held: Counter[Hashable] = Counter()
        self.left: Counter[Hashable] = Counter()
        # By a block's name and a group of people.
        self.held_places: defaultdict[tuple[str, Hashable], TakenPlaces] = defaultdict(TakenPlaces)
        self.left_places: defaultdict[tuple[str, Hashable], TakenPlaces] = defaultdict(TakenPlaces)
        # These three are of all rooms.
        self.people = 0
        self.given: defaultdict[tuple[str, Hashable], set[int]] = defaultdict(set)
        self.others: defaultdict[str, list[Other]] = defaultdict(list)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        if not (entry.holds_place or entry.is_unfinished):
            return
        for key, place in entry.places.items():
            alike, *_ = balancing_groups(entry, key)
            self.given[key, alike].add(place)
        if entry.holds_place:
            self.people += 1
            for block, assignment in entry.assignment.items():
                self.others[block].append(Other(assignment, entry.memory))
        if not self._is_own(entry):
            return
        by_cell = self.held if entry.holds_place else self.left
        by_group = self.held_places if entry.holds_place else self.left_places
        by_cell.update([frozenset(entry.levels.items()), *entry.levels.items()])
        for key, place in entry.places.items():
            for group in balancing_groups(entry, key):
                by_group[key, group].add(place)

    def _is_own(self, entry: Entry) -> bool:
        """The first room answers for those who came before the rooms were named."""
        if entry.room in self.rooms.names:
            return entry.room == self.rooms.this
        return self.rooms.index == 0


def balancing_groups(entry: Entry, key: str) -> list[Hashable]:
    """Among whom a person's place is balanced, from those most like them to everyone.

    Orders are balanced within each set of versions, or a version would keep to some positions.
    """
    cell = tuple(sorted(entry.levels.items()))
    same_cell, everyone = (cell,), ()
    if key == ROTATION:
        return [same_cell, everyone]
    same_versions = (cell, tuple(sorted(entry.versions.items())))
    return [same_versions, same_cell, everyone]
