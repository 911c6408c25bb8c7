"""Finds each stimulus that was shown among today's, by its content. The rest become earlier stimuli."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...configs.blocks import Block
from ...configs.regions import Marking
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.progress import track
from ..ids import id_prefix
from ..still.pages import PAGE_SUFFIXES, find_pages
from ..stimulus import StillStimulus, Stimulus, VideoStimulus
from .edition import Edition, ShownStimulus
from .likeness import content_id, is_reexport
from .store import content_hash, earlier_name


class StimulusMatch(NamedTuple):
    shown: ShownStimulus
    # With its file in the store.
    then: Stimulus
    now: Stimulus
    # Whether `now` is an earlier stimulus, rather than one of today's.
    is_earlier: bool = False


def ad_keys(marking: Marking) -> set[str]:
    return {marking.ad, *(part.ad for part in marking.parts)} - {""}


def marking_then(edition: Edition, shown: ShownStimulus) -> Marking:
    return edition.regions.stimuli.get(shown.marked_as, Marking())


def _as_it_was(edition: Edition, shown: ShownStimulus) -> Stimulus | None:
    path = edition.files[shown.file]
    common = shown._asdict()
    for key in ("file", "page", "marked_as"):
        del common[key]
    if path.suffix.lower() not in PAGE_SUFFIXES:
        return VideoStimulus(**common, path=path)
    pages = [page for page in find_pages([path]) if page.index == shown.page]
    return StillStimulus(**common, page=replace(pages[0], id=shown.name)) if pages else None


class StimulusMatcher:
    def __init__(self, study: Study, today: Sequence[Stimulus]) -> None:
        self._study = study
        self.today = [one for one in today if one.source]
        # Each as the latest edition that had it knew it.
        self.earlier: list[tuple[Edition, StimulusMatch]] = []
        # The names under [same] that were needed.
        self.joined: set[str] = set()
        self._named: dict[str, list[Stimulus]] = {}
        for one in self.today:
            self._named.setdefault(one.name, []).append(one)

    def file_of(self, stimulus: Stimulus) -> tuple[str, int | None]:
        assert stimulus.source
        return content_hash(self._study, stimulus.source[0]), stimulus.source[1]

    def match(self, edition: Edition, old_block: str, block: Block) -> list[StimulusMatch]:
        listed = {one.id: one for one in edition.stimuli if one.block == old_block}
        then = [one for shown in listed.values() if (one := _as_it_was(edition, shown))]
        today = [one for one in self.today if one.block == block.name]
        found = self._pair(then, today)
        _unpair_rest_of_ads(found, [listed[one.id] for one in then], edition)
        matches = [StimulusMatch(listed[one.id], one, found[one.id]) for one in then if one.id in found]
        gone = [one for one in then if one.id not in found]
        earlier = self._pair(gone, [match.now for _, match in self.earlier if match.now.block == block.name])
        free = [one for one in today if one not in found.values()]
        cards = self._renamed_cards([one for one in gone if one.carousel], block)
        for one in gone:
            now = earlier.get(one.id) or cards.get(one.id) or self._renamed(one, block)
            match = StimulusMatch(listed[one.id], one, now, is_earlier=True)
            if one.id not in earlier:
                self.earlier.append((edition, match))
            if self._study.config.same.stimuli.get(match.now.name):
                match = StimulusMatch(match.shown, one, self._stated(match.now, today, free))
            matches.append(match)
        return matches

    def _pair(self, then: Sequence[Stimulus], now: Sequence[Stimulus]) -> dict[str, Stimulus]:
        """One to one. Pages that are alike, as blank ones are, are paired in their order."""
        study = self._study
        found = {}
        free = list(now)

        def pair_by(fits: Callable[[Stimulus, Stimulus], bool], progress_title: str = "") -> None:
            unpaired = [one for one in then if one.id not in found]
            if not free or not unpaired:
                return
            for old in track(unpaired, progress_title) if progress_title else unpaired:
                if new := next((one for one in free if fits(old, one)), None):
                    found[old.id] = new
                    free.remove(new)

        def keeps_its_name(old: Stimulus, new: Stimulus) -> bool:
            return old.name == new.name and old.use == new.use

        def is_whole_file(one: Stimulus) -> bool:
            return bool(one.source) and one.source[1] is None

        alike = partial(is_reexport, study)
        content = _cached_by_source(partial(content_id, study))
        pair_by(lambda old, new: keeps_its_name(old, new) and self.file_of(old) == self.file_of(new))
        pair_by(lambda old, new: content(old) == content(new), "Finding the stimuli that were shown")
        pair_by(lambda old, new: is_whole_file(old) and keeps_its_name(old, new) and alike(old, new))
        pair_by(alike, "Comparing stimuli with those that were shown")
        return found

    def _renamed(self, one: Stimulus, block: Block) -> Stimulus:
        """It keeps its name unless something else has that now."""
        holders = [
            *self._named.get(one.name, []),
            *(match.now for _, match in self.earlier if match.now.name == one.name),
        ]
        is_free = all(
            other.block != block.name and self.file_of(other) == self.file_of(one) for other in holders
        )
        name, ad = one.name, one.ad
        if not is_free:
            name = earlier_name(name, self.file_of(one))
            if ad and one.use != "page":
                ad = earlier_name(ad, self.file_of(one))
        one = replace(one, id=id_prefix(self._study, block) + name, name=name, block=block.name, ad=ad)
        # A file that two blocks show is one stimulus, with one marking.
        holder = holders[0] if is_free and holders else None
        if isinstance(one, StillStimulus):
            page = holder.page if isinstance(holder, StillStimulus) else replace(one.page, id=name)
            return replace(one, page=page)
        if isinstance(one, VideoStimulus) and isinstance(holder, VideoStimulus):
            return replace(one, path=holder.path)
        return one

    def _renamed_cards(self, cards: Sequence[Stimulus], block: Block) -> dict[str, Stimulus]:
        """By id. The cards of an earlier carousel stay one ad, apart from any that has its name now."""
        others = [*self.today, *(match.now for _, match in self.earlier)]
        taken = {one.carousel for one in others if one.block == block.name}
        renamed = {}
        for card in cards:
            carousel, ad = card.carousel, card.ad
            if carousel in taken:
                files = [self.file_of(one) for one in cards if one.carousel == carousel]
                carousel = earlier_name(carousel, files)
                ad = earlier_name(ad, files) if ad else ""
            renamed[card.id] = replace(self._renamed(card, block), carousel=carousel, ad=ad)
        return renamed

    def _stated(self, earlier: Stimulus, today: Sequence[Stimulus], free: list[Stimulus]) -> Stimulus:
        target = self._study.config.same.stimuli[earlier.name]
        place = f"{self._study.settings_path}: same.stimuli joins '{earlier.name}' to '{target}'"
        new = next((one for one in today if one.name == target), None)
        if new is None:
            remedy = suggest(target, [one.name for one in today]) if today else "Remove that line."
            raise UserError(f"{place}, which the block '{earlier.block}' does not show. {remedy}")
        if new not in free:
            raise UserError(f"{place}, but the study held both at once, so they are two. Remove that line.")
        free.remove(new)
        self.joined.add(earlier.name)
        return new


def _cached_by_source(function: Callable[[Stimulus], str]) -> Callable[[Stimulus], str]:
    known: dict[object, str] = {}

    def remembering(stimulus: Stimulus) -> str:
        if stimulus.source not in known:
            known[stimulus.source] = function(stimulus)
        return known[stimulus.source]

    return remembering


def _unpair_rest_of_ads(
    found: dict[str, Stimulus], listed: Sequence[ShownStimulus], edition: Edition
) -> None:
    """An ad of which one page has changed is another ad, with all of its pages. So is a carousel."""
    pages = [one for one in listed if one.use == "page" or one.carousel]
    ads = {one.id: {(key, one.version) for key in ad_keys(marking_then(edition, one))} for one in pages}
    ads |= {one.id: {(one.carousel, one.version)} for one in pages if one.carousel}
    while True:
        changed = {ad for one in pages if one.id not in found for ad in ads[one.id]}
        rest = [one.id for one in pages if one.id in found and ads[one.id] & changed]
        if not rest:
            return
        for page in rest:
            del found[page]
