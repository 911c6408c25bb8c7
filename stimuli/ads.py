"""From what regions.toml says to the ads of a study: their names, brands, places and versions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..configs.regions import AdRecord, Marking, Regions
from ..core.errors import UserError
from .ad_parts import part_ids, regions_by_part, require_still_regions
from .stimulus import Stimulus

WHERE_TO_MARK = "in regions.toml or with `adgaze aoi`"


class ResolvedRegions(Regions):
    """Markings by the ids that scenes use, each with its ad's name, brand and headline written out.

    A part of a page has a marking of its own. `ads` is by name, and has a record for each version.
    """

    # By the name of a version: the ad that it is a version of.
    version_of: dict[str, str] = {}


class _Place(NamedTuple):
    """A stimulus, or a part of one, that belongs to an ad."""

    id: str
    on: Stimulus
    marking: Marking


def resolve_ads(
    markings: Mapping[str, Marking], records: Mapping[str, AdRecord], stimuli: Sequence[Stimulus]
) -> ResolvedRegions:
    """`markings` are by id, and name their ads by the keys of `records`. An ad may lack a record."""
    markings = dict(markings) | unmarked_versions(markings, stimuli)
    markings |= _cards_as_one_ad(markings, stimuli)
    by_key = _places_by_key(markings, stimuli)
    places, ads = _name_ads(by_key, records)
    key_of = {place.id: key for key, own in by_key.items() for place in own}
    version_of = _joined_names(places, key_of)
    _share_brands(ads, version_of)
    for name, own in places.items():
        if version := own[0].on.version:
            version_of.setdefault(name, name.removesuffix(f" ({version})"))
        written_out = {"ad": name, "brand": ads[name].brand, "headline": ads[name].headline}
        markings |= {place.id: place.marking.model_copy(update=written_out) for place in own}
    return ResolvedRegions(stimuli=markings, ads=ads, version_of=version_of)


def _name_ads(
    by_key: Mapping[str, Sequence[_Place]], records: Mapping[str, AdRecord]
) -> tuple[dict[str, list[_Place]], dict[str, AdRecord]]:
    """The places and the record of each ad, or of each of its versions, by its name in the results."""
    places: dict[str, list[_Place]] = {}
    ads: dict[str, AdRecord] = {}
    for key, all_places in by_key.items():
        record = records.get(key, AdRecord())
        for name, own in _by_version(record.name or key, all_places).items():
            if name in places:
                raise UserError(
                    f"The ads on {places[name][0].id} and {own[0].id} are both called '{name}', so their "
                    f"results would be mixed up. Rename one {WHERE_TO_MARK}."
                )
            places[name] = own
            ads[name] = _completed(record, name, own)
    return places, ads


def _share_brands(ads: dict[str, AdRecord], version_of: Mapping[str, str]) -> None:
    """Give a version that has no brand that of the first version of its ad that has one."""
    for name, ad in version_of.items():
        if not ads[name].brand:
            brands = (ads[other].brand for other in version_of if version_of[other] == ad)
            ads[name] = ads[name].model_copy(update={"brand": _first_filled(brands)})


def _first_filled(texts: Iterable[str]) -> str:
    return next((text for text in texts if text), "")


def unmarked_versions(markings: Mapping[str, Marking], stimuli: Iterable[Stimulus]) -> dict[str, Marking]:
    """A page that `versions` names is an ad even if nobody marked it, unless the ads there are parts."""
    pages = [(one, markings.get(one.id, Marking())) for one in stimuli if one.version and one.use == "page"]
    in_parts = {page.ad for page, marking in pages if marking.parts}
    found = {}
    for page, marking in pages:
        if marking.ad or page.ad in in_parts:
            continue
        others = [
            (other, marked)
            for other, marked in pages
            if (other.ad, other.version) == (page.ad, page.version)
            and other.place_in_version != page.place_in_version
        ]
        # It joins the ad on the other pages of its version, which is otherwise named after the first page.
        keys = [marked.ad for _, marked in others]
        keys += [other.name for other, _ in others if other.place_in_version == 0]
        found[page.id] = marking.model_copy(update={"ad": _first_filled(keys) or page.name})
    return found


def _cards_as_one_ad(markings: Mapping[str, Marking], stimuli: Iterable[Stimulus]) -> dict[str, Marking]:
    """A carousel's cards are measured together, as the pages of one ad are."""
    cards = [(one, markings.get(one.id, Marking())) for one in stimuli if one.carousel and one.use == "ad"]
    return {one.id: marking.model_copy(update={"ad": marking.ad or one.carousel}) for one, marking in cards}


def _places_by_key(markings: Mapping[str, Marking], stimuli: Iterable[Stimulus]) -> dict[str, list[_Place]]:
    places = defaultdict(list)
    for one in stimuli:
        marking = markings.get(one.id)
        if marking is None:
            continue
        if marking.ad:
            places[marking.ad].append(_Place(one.id, one, marking))
        if marking.parts and one.use == "page":
            require_still_regions(one.id, marking)
            owned, _ = regions_by_part(marking)
            for part, name, regions in zip(marking.parts, part_ids(one.id, marking), owned, strict=True):
                places[part.ad].append(_Place(name, one, Marking(regions=regions)))
    return places


def _by_version(name: str, places: Sequence[_Place]) -> dict[str, list[_Place]]:
    """Versions that are marked as one ad share its record, and are still kept apart in the results."""
    versions = defaultdict(list)
    for place in places:
        versions[place.on.version].append(place)
    if len(versions) == 1:
        return {name: list(places)}
    for common in versions.get("", []):
        varied = [place for place in places if place.on.version and place.on.block == common.on.block]
        if varied:
            raise UserError(
                f"'{name}' is on {varied[0].id}, which is a version, and on {common.id}, which is not. "
                "List all its pages under each of its versions, with a copy of any page that they share."
            )
    return {f"{name} ({version})" if version else name: own for version, own in versions.items()}


def _completed(record: AdRecord, name: str, places: Sequence[_Place]) -> AdRecord:
    """A brand or a headline may be written on the ad's pages as well as in its record."""
    brands = {record.brand.strip(): "in its own table"} if record.brand.strip() else {}
    for place in places:
        if brand := place.marking.brand.strip():
            brands.setdefault(brand, f"on {place.id}")
    if len(brands) > 1:
        given = " and ".join(f"'{brand}' {where}" for brand, where in brands.items())
        raise UserError(f"The ad '{name}' has the brand {given}. Give it one brand {WHERE_TO_MARK}.")
    headlines = [record.headline.strip(), *(place.marking.headline.strip() for place in places)]
    return AdRecord(name=name, brand=_first_filled(brands), headline=_first_filled(headlines))


def _joined_names(by_name: Mapping[str, Sequence[_Place]], key_of: Mapping[str, str]) -> dict[str, str]:
    """By the name of a version's ad: the name that it has in `versions`.

    Where the pages hold several ads, that name is for the one that is not on every version's page.
    """
    joined = {}
    # Of the ads that are parts of pages: by the name in `versions`, by version, and by their own names.
    keys_of: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for name, (first, *_) in by_name.items():
        if not first.on.version:
            continue
        is_whole_page = first.id == first.on.id
        if is_whole_page:
            joined[name] = first.on.ad
        else:
            keys_of[first.on.ad][first.on.version][name] = key_of[first.id]
    for ad, by_version in keys_of.items():
        everywhere = set.intersection(*(set(keys.values()) for keys in by_version.values()))
        is_alone = all(len(keys) == 1 for keys in by_version.values())
        for keys in by_version.values():
            varied = [name for name, key in keys.items() if is_alone or key not in everywhere]
            if len(varied) == 1:
                joined[varied[0]] = ad
    return joined
