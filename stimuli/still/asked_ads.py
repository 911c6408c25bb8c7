"""Holds the ads that people were asked about against the ads as they are marked now."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.errors import UserError
from ..ads import WHERE_TO_MARK
from .magazine import Magazine
from .pages import Page

# By the id that an ad's answers are stored under: all its pages and parts at the time.
AskedAds = Mapping[str, Sequence[str]]


def asked_record(magazine: Magazine, edition: Magazine) -> dict[str, Any]:
    """What a person's assignment keeps about their ads."""
    pages_of = {ad.id: [page.id for page in ad.pages] for ad in edition.ads}
    return {"pages_of": pages_of, "file_sizes": _file_sizes(magazine.pages)}


def asked_ads(assignment: Mapping[str, Any]) -> AskedAds:
    """Format 1 lists only each ad's first page."""
    return assignment.get("pages_of") or {ad: [ad] for ad in assignment.get("brand_of", {})}


def _file_sizes(pages: Sequence[Page]) -> list[int]:
    """Tells cheaply whether pages may have been renumbered since."""
    return list({page.path: page.version.size_bytes for page in pages}.values())


def has_same_files(pages: Sequence[Page], assignment: Mapping[str, Any]) -> bool:
    sizes = _file_sizes(pages)
    return assignment.get("file_sizes", sizes) == sizes


def require_asked_ads(magazine: Magazine, asked: AskedAds, who: str) -> None:
    """Each answer must still be about exactly one ad, and no ad may have two answers."""
    taken: dict[str, str] = {}
    for first, places in asked.items():
        ad = magazine.ad_of.get(first)
        if ad is None:
            raise UserError(
                f"{who} was given an ad on {first}, which is no longer marked as one, so the answers "
                f"about it would be lost. Mark it again {WHERE_TO_MARK}."
            )
        for place in places:
            other = magazine.ad_of.get(place, ad)
            if other is not ad:
                raise UserError(
                    f"{who} was given {first} and {place} as one ad, but they are now the two ads "
                    f"'{ad.name}' and '{other.name}'. Make them one again {WHERE_TO_MARK}. To rename an ad, "
                    "change its name in the editor or write the new name on all of its pages."
                )
        if taken.setdefault(ad.name, first) != first:
            raise UserError(
                f"{who} was given the ads on {taken[ad.name]} and {first} as two, but they are now one, "
                f"called '{ad.name}', so one's answers would replace the other's. Give each its own name "
                f"{WHERE_TO_MARK}."
            )
