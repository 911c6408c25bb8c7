"""A study's magazine: its pages, how they face each other, and the ads marked on them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from ...configs.blocks.magazine import MagazineBlock
from ...configs.design import versions_by_ad
from ...configs.regions import Marking, Region
from ...configs.study import Study
from ...core.bar_paper import ELEMENTS
from ...core.errors import UserError
from .. import ad_parts
from ..catalogue import Catalogue
from ..ids import DISTRACTOR, STAND_IN, WARM_UP, id_prefix
from ..shown.earlier import earlier_stimuli
from ..stimulus import StillStimulus, Stimulus, Use
from .editions import Spread, Versions, edition_spreads, facing
from .pages import Page, find_pages

_OPENED: dict[object, "Magazine"] = {}
_MOST_OPENED = 8
_MM_PER_IN = 25.4


@dataclass(frozen=True)
class Ad:
    """Each version of an ad is one of these, with a name of its own."""

    name: str
    brand: str
    headline: str
    # Whole pages, or parts of pages.
    pages: tuple[Page, ...]
    # The name that joins it to its other versions, or else its own.
    joined: str = ""
    version: str = ""

    @property
    def id(self) -> str:
        """What its answers are stored under: its first page or part, which stays when the ad is renamed."""
        return self.pages[0].id


@dataclass(frozen=True, eq=False)
class Magazine:
    """Every page of a block, with all versions of its ads. What one reader gets is an `edition`."""

    settings: MagazineBlock
    pages: list[Page]
    warm_up: list[Page]
    distractors: list[Page]
    stand_ins: list[Page]
    # These three are by id. A page's marking lacks the regions that belong to its parts.
    markings: dict[str, Marking]
    stimuli: dict[str, Stimulus]
    parts: dict[str, list[Page]]
    versions: Versions
    # As Hebrew and Arabic magazines are, whose pages run from right to left.
    bound_right: bool = False
    # Given for an edition, whose pages do not simply face in pairs.
    fixed_spreads: list[Spread] | None = None
    _editions: dict[frozenset[str], "Magazine"] = field(default_factory=dict, init=False, repr=False)

    def edition(self, hidden: Collection[str]) -> "Magazine":
        """Without the versions that have these ids, and with the reader's own in their ad's place."""
        hidden = frozenset(hidden)
        if self.settings.all_versions or not (self.versions or hidden):
            return self
        if hidden not in self._editions:
            spreads = edition_spreads(self.pages, self.settings.cover, self.versions, hidden, self.stand_ins)
            self._editions[hidden] = replace(
                self,
                pages=[page for spread in spreads for page in spread],
                distractors=[page for page in self.distractors if page.id not in hidden],
                versions={},
                fixed_spreads=spreads,
            )
        return self._editions[hidden]

    def other_versions(self, own: dict[str, str]) -> set[str]:
        """The ids of the pages that are hidden from a reader who has these versions, by ad."""
        return {
            page.id
            for ad, by_version in self.versions.items()
            for version, pages in by_version.items()
            for page in pages
            if version != own.get(ad)
        }

    def pieces(self, page: Page) -> list[Page]:
        """The page, and then each part of it that is an ad."""
        return [page, *self.parts.get(page.id, ())]

    @cached_property
    def page_of(self) -> dict[str, Page]:
        """The whole page, by its own id and by those of its parts."""
        return {piece.id: page for page in self.pages for piece in self.pieces(page)}

    @cached_property
    def by_id(self) -> dict[str, Page]:
        pages = (*self.pages, *self.warm_up, *self.distractors, *self.stand_ins)
        return {piece.id: piece for page in pages for piece in self.pieces(page)}

    def marking(self, page: Page) -> Marking:
        return self.markings.get(page.id) or Marking()

    @cached_property
    def ads(self) -> list[Ad]:
        """In the order in which they appear."""
        pieces: dict[str, list[Page]] = {}
        for piece in (piece for page in self.pages for piece in self.pieces(page)):
            if name := self.marking(piece).ad:
                pieces.setdefault(name, []).append(piece)
        ads = []
        for name, own in pieces.items():
            # Results know an ad by its name and any other page by its id, so the two would be added up.
            other = self.by_id.get(name)
            if other and other not in own and not self.marking(other).ad:
                raise UserError(
                    f"The ad on {own[0].id} is called '{name}', as another page is. Rename the ad."
                )
            marking, first = self.marking(own[0]), self.stimuli[own[0].id]
            ads.append(Ad(name, marking.brand, marking.headline, tuple(own), first.ad, first.version))
        return ads

    @cached_property
    def ad_of(self) -> dict[str, Ad]:
        """The ad on each page and part that has one, by its id."""
        return {page.id: ad for ad in self.ads for page in ad.pages}

    @cached_property
    def spreads(self) -> list[Spread]:
        return self._left_to_right(self.fixed_spreads or facing(self.pages, self.settings.cover))

    def _left_to_right(self, spreads: list[Spread]) -> list[Spread]:
        return [spread[::-1] for spread in spreads] if self.bound_right else spreads

    def spread_of(self, piece: Page) -> Spread:
        return next(spread for spread in self.spreads if self.page_of[piece.id] in spread)

    def views(self, pages: Sequence[Page], cover: bool) -> list[Spread]:
        """What a reader sees at a time of pages that face in pairs."""
        if self.settings.layout == "single":
            return [(page,) for page in pages]
        return self._left_to_right(facing(pages, cover))

    @cached_property
    def reading_views(self) -> list[Spread]:
        """What a reader sees at a time of the issue."""
        return [(page,) for page in self.pages] if self.settings.layout == "single" else self.spreads

    def area_in2(self, page: Page) -> float | None:
        """The printed area of a page or part, where that is known."""
        if page.box:
            left, top, right, bottom = page.box
            whole_in2 = self.area_in2(self.page_of[page.id])
            return None if whole_in2 is None else whole_in2 * (right - left) * (bottom - top)
        return printed_area_in2(page, self.settings)

    def element_shares(self, page: Page) -> list[float]:
        """The share of the page that is drawn as brand, pictorial and text. Overlaps count for each."""
        regions = self.marking(page).regions
        shares = []
        for element in ELEMENTS:
            shapes = [outline(region, page) for region in regions if region.name.casefold() == element]
            shares.append(shapely.union_all(shapes).area / page.aspect)
        return shares


def printed_area_in2(page: Page, settings: MagazineBlock) -> float | None:
    height_in = settings.page_height_mm / _MM_PER_IN if settings.page_height_mm else page.height_in
    return None if height_in is None else height_in**2 * page.aspect


def outline(region: Region, page: Page) -> BaseGeometry:
    """What a region covers of its page, in page heights."""
    return ad_parts.outline(region, page.aspect)


def open_magazine(study: Study, settings: MagazineBlock) -> Magazine:
    """The magazine of a block, with what regions.toml says of it."""
    prefix = id_prefix(study, settings)
    pages = find_pages(settings.pages, prefix) + _earlier_pages(study, settings, "page")
    if not pages:
        places = " or ".join(map(str, settings.pages))
        raise UserError(f"There are no pages in {places}. Put a PDF, or one image per page, there.")
    warm_up = find_pages(settings.warm_up, prefix + WARM_UP)
    distractors = find_pages(settings.distractors, prefix + DISTRACTOR)
    stand_ins = find_pages(settings.stand_ins, prefix + STAND_IN)
    others = [*warm_up, *distractors, *stand_ins]
    both = {page.path for page in find_pages(settings.pages)} & {page.path for page in others}
    if both:
        raise UserError(
            f"{min(both)} is in the magazine, so it cannot be a warm-up, a distractor or a stand-in too."
        )
    distractors += _earlier_pages(study, settings, "distractor")
    bound_right = settings.binding == "right" if settings.binding else study.config.appearance.right_to_left

    # The same object for as long as nothing changes, so that what is worked out from it is kept too.
    regions_path = study.folder / "regions.toml"
    regions_bytes = regions_path.read_bytes() if regions_path.exists() else None
    blocks = tuple(block.model_dump_json() for block in (settings, *study.blocks))
    key = regions_path, regions_bytes, bound_right, blocks, (*pages, *others, *distractors)
    if magazine := _OPENED.get(key):
        return magazine

    catalogue = Catalogue(study)
    listed = {one.id: one for one in catalogue.listed if one.block == settings.name}
    magazine = Magazine(
        settings,
        pages,
        warm_up,
        distractors,
        stand_ins,
        markings=_markings(catalogue, pages, distractors),
        stimuli={one.id: one for one in catalogue.in_block(settings)},
        parts={page.id: _parts(catalogue, listed[page.id]) for page in pages},
        versions=versions_of(study, [(listed[page.id], page) for page in pages]),
        bound_right=bound_right,
    )
    if len(_OPENED) >= _MOST_OPENED:
        _OPENED.clear()
    _OPENED[key] = magazine
    return magazine


def _earlier_pages(study: Study, settings: MagazineBlock, use: Use) -> list[Page]:
    """Those that people saw and that the files no longer hold. Only an analysis has any."""
    earlier = earlier_stimuli(study, settings)
    return [
        replace(one.page, id=one.id) for one in earlier if one.use == use and isinstance(one, StillStimulus)
    ]


def _markings(catalogue: Catalogue, pages: Iterable[Page], distractors: Iterable[Page]) -> dict[str, Marking]:
    markings = dict(catalogue.regions.stimuli)
    for page in (*pages, *distractors):
        if marking := markings.get(page.id):
            ad_parts.require_still_regions(page.id, marking)
            if marking.parts:
                _, rest = ad_parts.regions_by_part(marking)
                markings[page.id] = marking.model_copy(update={"regions": rest})
    return markings


def _parts(catalogue: Catalogue, page: Stimulus) -> list[Page]:
    return [replace(part.page, id=part.id) for part in catalogue.parts_of(page)]


def versions_of(study: Study, pages: Iterable[tuple[Stimulus, Page]]) -> Versions:
    """From each page together with its entry in `Catalogue.listed`."""
    found = {ad: {version: [] for version in names} for ad, names in versions_by_ad(study.blocks).items()}
    for stimulus, page in sorted(pages, key=lambda pair: pair[0].place_in_version):
        if stimulus.version in found.get(stimulus.ad, ()):
            found[stimulus.ad][stimulus.version].append(page)
    return {ad: by_version for ad, by_version in found.items() if any(by_version.values())}
