"""How a magazine's pages face each other, for a reader who gets one version of each ad."""

from collections.abc import Collection, Mapping, Sequence

from ...core.errors import UserError
from .pages import Page

Spread = tuple[Page, ...]
# By ad, then by version: its pages, in order.
Versions = Mapping[str, Mapping[str, Sequence[Page]]]


def facing(pages: Sequence[Page], cover: bool) -> list[Spread]:
    """Pages in pairs. One that is wider than tall is taken to be a whole spread already."""
    spreads: list[Spread] = []
    open_right = False
    for number, page in enumerate(pages):
        narrow = _width_in_pages([page]) == 1
        if open_right and narrow:
            spreads[-1] += (page,)
            open_right = False
        else:
            spreads.append((page,))
            open_right = narrow and not (cover and number == 0)
    return spreads


def _width_in_pages(pages: Sequence[Page]) -> int:
    return sum(1 if page.aspect <= 1 else 2 for page in pages)


def edition_spreads(
    pages: Sequence[Page], cover: bool, versions: Versions, hidden: Collection[str], stand_ins: Sequence[Page]
) -> list[Spread]:
    """The spreads of the issue, with the reader's versions put in. Every other page faces as it did."""
    issue, places = _issue(pages, versions)
    spare = list(stand_ins)
    replacements: dict[Page, Sequence[Page]] = {}
    for ad, by_version in versions.items():
        own = [page for some in by_version.values() for page in some if page.id not in hidden]
        replacements |= _page_by_page(places[ad], own, spare)
    spreads = []
    for spread in facing(issue, cover):
        shown = tuple(one for page in spread for one in replacements.get(page, [page]))
        if _width_in_pages(shown) > 2:
            names = " and ".join(page.id for page in shown if page not in spread)
            taken = " and ".join(page.id for page in spread if page in replacements)
            raise UserError(
                f"{names} cannot take the place of {taken} without shifting the spreads. "
                "Put the version with the most pages into the issue, or give the versions the same size."
            )
        if shown:
            spreads.append(shown)
    return spreads


def page_numbers(pages: Sequence[Page], versions: Versions) -> dict[str, int]:
    """By id, from 1. A version has the numbers of the pages whose place it takes."""
    issue, places = _issue(pages, versions)
    numbers = {page.id: number for number, page in enumerate(issue, 1)}
    for ad, by_version in versions.items():
        for own in by_version.values():
            for taken, shown in _page_by_page(places[ad], own, []).items():
                numbers |= {page.id: numbers[taken.id] for page in shown}
    return numbers


def _issue(pages: Sequence[Page], versions: Versions) -> tuple[list[Page], dict[str, Sequence[Page]]]:
    """The pages with one version of each ad, and by ad the pages of that version.

    It is the one inside the issue's own PDF, or else the largest. The first listed wins a tie.
    """
    varied = {page for by_version in versions.values() for own in by_version.values() for page in own}
    issue_files = {page.path for page in pages if page not in varied}

    def precedence(own: Sequence[Page]) -> tuple[bool, int]:
        return any(page.path in issue_files for page in own), _width_in_pages(own)

    places = {ad: max(by_version.values(), key=precedence) for ad, by_version in versions.items()}
    put_in = varied.difference(*places.values())
    return [page for page in pages if page not in put_in], places


def _page_by_page(place: Sequence[Page], own: Sequence[Page], spare: list[Page]) -> dict[Page, list[Page]]:
    """What stands in for each page of the place. Stand-ins fill any gap, and are taken out of `spare`."""
    unplaced = list(own)
    while spare and _width_in_pages([*unplaced, spare[0]]) <= _width_in_pages(place):
        unplaced.append(spare.pop(0))
    replacements: dict[Page, list[Page]] = {}
    room = 0
    for page in place:
        room += _width_in_pages([page])
        replacements[page] = []
        # The last page takes whatever remains.
        while unplaced and (room > 0 or page is place[-1]):
            replacement = unplaced.pop(0)
            room -= _width_in_pages([replacement])
            replacements[page].append(replacement)
    return replacements
