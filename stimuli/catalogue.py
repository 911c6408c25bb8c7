"""Everything that a study shows, whatever its block, with the ads and versions that it belongs to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image
from typing_extensions import assert_never

from ..configs.blocks import Block
from ..configs.blocks.baseline import BaselineBlock
from ..configs.blocks.common import VersionedBlock
from ..configs.blocks.feed import FeedBlock
from ..configs.blocks.judgments import DetectionBlock, PairsBlock, RatingsBlock
from ..configs.blocks.magazine import MagazineBlock
from ..configs.blocks.page import PageBlock
from ..configs.blocks.player import PlayerBlock
from ..configs.blocks.questions import QuestionsBlock
from ..configs.blocks.stills import StillsBlock
from ..configs.blocks.video import VideoBlock
from ..configs.blocks.web import WebBlock
from ..configs.regions import Marking, Regions
from ..configs.study import Study
from ..core.errors import UserError, suggest
from .ad_parts import part_ids
from .ads import ResolvedRegions, resolve_ads
from .contexts.creatives import find_creatives
from .contexts.feed.posts import feed_posts
from .contexts.saved.source import page_picture
from .contexts.surrounds import SURROUND, surround_stimulus
from .ids import DISTRACTOR, STAND_IN, WARM_UP, block_prefix, id_prefix
from .names import file_id, meant
from .shown.earlier import earlier_stimuli, study_regions
from .still.judged import MASKS, mask_id, mask_of, scrambled, scrambled_id
from .still.pages import Page, find_pages, part_of
from .stimulus import DrawnStimulus, StillStimulus, Stimulus, Use, VideoStimulus
from .video import video_files

_Source = tuple[Path, int | None]
_UNMARKED = Marking()


class _Version(NamedTuple):
    ad: str
    version: str
    place_in_version: int


class Catalogue:
    """The study's stimuli as they were when it was first asked."""

    def __init__(self, study: Study, regions: Regions | None = None) -> None:
        """`regions` stands in for regions.toml."""
        self.study = study
        self._marked = study_regions(study) if regions is None else regions

    @cached_property
    def listed(self) -> list[Stimulus]:
        """As study.toml has them, whatever is marked: only a version or a carousel's card has an `ad`."""
        study = self.study
        found: list[Stimulus] = []
        for block in study.blocks:
            found += _stimuli(study, block)
            found += earlier_stimuli(study, block)
        versions = _versions_by_source(study, found)
        return [
            replace(one, **versions[one.source]._asdict()) if one.source in versions else one for one in found
        ]

    @cached_property
    def stimuli(self) -> list[Stimulus]:
        """In order of block, each page followed by its parts. Web pages are only found by their ids."""
        found = [self._as_marked(one) for whole in self.listed for one in (whole, *self.parts_of(whole))]
        # A version that is given no brand has that of the first one that is.
        brands = {one.ad: one.brand for one in reversed(found) if one.version and one.ad and one.brand}
        return [
            replace(one, brand=brands.get(one.ad, "")) if one.version and not one.brand else one
            for one in found
        ]

    def parts_of(self, whole: Stimulus) -> list[StillStimulus]:
        """The rectangles of a magazine's page that are marked as ads."""
        marking = self.regions.stimuli.get(whole.id)
        if not (marking and whole.use == "page" and isinstance(whole, StillStimulus)):
            return []
        parts = zip(marking.parts, part_ids(whole.id, marking), part_ids(whole.name, marking), strict=True)
        return [
            replace(whole, id=part_id, name=name, page=part_of(whole.page, name, part.box))
            for part, part_id, name in parts
        ]

    def _as_marked(self, one: Stimulus) -> Stimulus:
        marking = self.regions.stimuli.get(one.id, _UNMARKED)
        label = marking.ad or one.name
        if one.use == "page":
            ad = self.regions.version_of.get(marking.ad, marking.ad)
        elif one.use == "ad":
            ad = one.ad or label
        else:
            ad = one.ad
        return replace(one, label=label, ad=ad, brand=marking.brand.strip())

    @cached_property
    def _by_id(self) -> dict[str, Stimulus]:
        return {one.id: one for one in reversed(self.stimuli)}

    def in_block(self, block: Block) -> list[Stimulus]:
        return [one for one in self.stimuli if one.block == block.name]

    def find(self, stimulus: str) -> Stimulus | None:
        if stimulus in self._by_id:
            return self._by_id[stimulus]
        if stimulus.startswith(SURROUND):
            return surround_stimulus(self.study, stimulus)
        # The first web block's ids have no prefix, so it is asked last.
        for block in reversed(self.study.blocks_of(WebBlock)):
            from .web.experiences import WebContent
            from .web.stimulus import web_stimulus

            is_of_another = any(
                stimulus.startswith(block_prefix(other.name)) for other in self.study.blocks if other != block
            )
            if not is_of_another and (page := web_stimulus(WebContent(self.study, block), stimulus)):
                return page
        return None

    def __getitem__(self, stimulus: str) -> Stimulus:
        if found := self.find(stimulus):
            return found
        raise UserError(f"'{stimulus}' is not one of the study's stimuli. {suggest(stimulus, self._by_id)}")

    @cached_property
    def marking_names(self) -> dict[str, str]:
        """By id: what regions.toml calls it. A file that several blocks show is marked once, by its name."""
        files_named = Counter(name for name, _ in {(one.name, one.source) for one in self.listed})
        names = {}
        for one in self.listed:
            goes_by_id = files_named[one.name] > 1 or one.id in self._marked.stimuli
            names[one.id] = one.id if goes_by_id else one.name
        return names

    @cached_property
    def regions(self) -> ResolvedRegions:
        """regions.toml, with each marking also under the id that scenes have for its stimulus."""
        if isinstance(self._marked, ResolvedRegions):
            return self._marked
        marked = self._marked.stimuli
        by_id = {stimulus: marked[name] for stimulus, name in self.marking_names.items() if name in marked}
        return resolve_ads(marked | by_id, self._marked.ads, self.listed)

    def hidden(self, block: Block, versions: Mapping[str, str]) -> frozenset[str]:
        """The ids of the block's stimuli that are other versions than someone's own, which are by ad."""
        if not isinstance(block, VersionedBlock) or block.all_versions:
            return frozenset()
        varied = (one for one in self.listed if one.block == block.name and one.version)
        return frozenset(one.id for one in varied if one.version != versions.get(one.ad))


def stimulus_image(study: Study, stimulus: str, time_s: float = 0) -> Image:
    """A picture of a page, of a whole web page, or of a video at `time_s`, by its name in the results."""
    from .shown.history import as_shown  # which reads the catalogue

    return Catalogue(as_shown(study))[stimulus].picture(time_s)


def _stimuli(study: Study, block: Block) -> Iterator[Stimulus]:
    prefix = id_prefix(study, block)

    def stills(pages: Iterable[Page], use: Use) -> Iterator[StillStimulus]:
        for page in pages:
            yield StillStimulus(id=prefix + page.id, name=page.id, block=block.name, use=use, page=page)

    def videos(places: list[Path], use: Use) -> Iterator[VideoStimulus]:
        for path in video_files(places):
            name = file_id(path)
            yield VideoStimulus(id=prefix + name, name=name, block=block.name, use=use, path=path)

    match block:
        case QuestionsBlock() | BaselineBlock() | WebBlock():
            pass
        case StillsBlock():
            yield from stills(find_pages(block.pictures), "ad")
            yield from stills(find_pages(block.distractors, DISTRACTOR), "distractor")
        case PairsBlock() | RatingsBlock():
            yield from stills(find_pages(block.pictures), "ad")
        case DetectionBlock():
            pictures = list(stills(find_pages(block.pictures), "ad"))
            yield from pictures
            yield from _masks_and_scrambles(study, block, pictures)
        case VideoBlock():
            yield from videos(block.ads, "ad")
            yield from videos(block.fillers, "extra")
        case PlayerBlock():
            yield from videos(block.ads, "ad")
            yield from videos(block.programme, "extra")
        case PageBlock():
            yield from find_creatives(block, block.ads, "ad")
            if picture := page_picture(study, block):
                yield picture
        case MagazineBlock():
            yield from stills(find_pages(block.pages), "page")
            yield from stills(find_pages(block.warm_up, WARM_UP), "extra")
            yield from stills(find_pages(block.stand_ins, STAND_IN), "extra")
            yield from stills(find_pages(block.distractors, DISTRACTOR), "distractor")
        case FeedBlock():
            yield from (card for post in feed_posts(block) for card in post.cards)
        case _:
            assert_never(block)
    yield from _question_pictures(block)


def question_picture_id(block: str, question: str) -> str:
    return f"{block_prefix(block)}question/{question}"


def _question_pictures(block: Block) -> Iterator[StillStimulus]:
    for question in block.asked:
        if not question.picture:
            continue
        for page in find_pages([question.picture])[:1]:
            stimulus = question_picture_id(block.name, question.name)
            yield StillStimulus(id=stimulus, name=page.id, block=block.name, use="extra", page=page)


def _masks_and_scrambles(
    study: Study, block: DetectionBlock, pictures: list[StillStimulus]
) -> Iterator[DrawnStimulus]:
    drawings = {mask_id(block, number): partial(mask_of, study, block, number) for number in range(MASKS)}
    for one in (*pictures, *earlier_stimuli(study, block)):
        drawings[scrambled_id(block, one.name)] = partial(_scrambled, one)
    for stimulus, draw in drawings.items():
        yield DrawnStimulus(id=stimulus, name=stimulus, block=block.name, use="extra", draw=draw)


def _scrambled(stimulus: Stimulus) -> Image:
    return scrambled(stimulus.picture())


def _versions_by_source(study: Study, stimuli: list[Stimulus]) -> dict[_Source | None, _Version]:
    """Ad and version by file, so that a version is hidden in blocks that only list its folder, too."""
    found: dict[_Source | None, _Version] = {}
    for block in study.blocks_of(VersionedBlock):
        own = {one.name: one for one in stimuli if one.block == block.name and one.use in ("ad", "page")}
        for name, wanted in _listed_versions(block, own):
            known = meant(name, own) or meant(Path(name).stem, own)
            if known is None:
                raise UserError(
                    f"{study.place_of(block)} has no file '{name}' for version {wanted.version} of "
                    f"'{wanted.ad}'. {suggest(name, {one.carousel or one.name for one in own.values()})}"
                )
            first = found.setdefault(own[known].source, wanted)
            if (first.ad, first.version) != (wanted.ad, wanted.version):
                raise UserError(
                    f"{study.place_of(block)}: '{name}' is version {first.version} of '{first.ad}', "
                    f"so it cannot be version {wanted.version} of '{wanted.ad}' too."
                )
    return found


def _listed_versions(block: VersionedBlock, own: Mapping[str, Stimulus]) -> Iterator[tuple[str, _Version]]:
    for ad, versions in block.versions.items():
        for version, names in versions.items():
            for place, name in enumerate(_with_cards(names, own)):
                yield name, _Version(ad, version, place)


def _with_cards(names: Iterable[str], own: Mapping[str, Stimulus]) -> Iterator[str]:
    """A carousel's name stands for all of its cards, and so does that of any one of them."""
    carousel_of = {one.name: one.carousel for one in own.values() if one.carousel}
    carousel_of |= {name: name for name in carousel_of.values()}
    posts = []
    for name in names:
        known = meant(name, carousel_of)
        posts.append(carousel_of[known] if known else name)
    for post in dict.fromkeys(posts):
        cards = [one.name for one in own.values() if one.carousel == post]
        yield from cards or [post]
