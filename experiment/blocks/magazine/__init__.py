"""The magazine study of Aribarg, Pieters and Wedel: brand familiarity, reading, and a surprise test."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from typing_extensions import override

from ....configs.blocks.magazine import READING, MagazineBlock
from ....configs.rig import Rig
from ....core.progress import track
from ....stimuli.still.ad_ratings import read_ratings
from ....stimuli.still.asked_ads import asked_ads, asked_record, require_asked_ads
from ....stimuli.still.magazine import Magazine, open_magazine
from ....stimuli.still.pages import cache_page
from ...screen.stage import Stage
from ...screen.widgets import tell
from ...session.findings import Finding
from ..asking import questions_about
from ..demographics import demographics_trial
from ..protocol import Assignment, BlockProtocol, Request, Trial, instructions
from ..recognition.dealing import deal, distractors_per_ad, most_ads_per_test
from ..recognition.screens import recognition_trials
from . import asking, reading
from .checks import magazine_findings, marked_magazine, require_earlier_ads, require_marks_in_place
from .layout import cached_height_px

_BRANDS_PER_TRIAL = 10


class MagazineProtocol(BlockProtocol[MagazineBlock]):
    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        require_marks_in_place(self.study, self.block)
        require_earlier_ads(self.study, open_magazine(self.study, self.block))
        magazine = marked_magazine(self.study, self.block)
        read_ratings(magazine)
        if live:
            height_px = cached_height_px(rig.screen.geometry.rect, magazine)
            unused = [] if distractors_per_ad(self.block) else magazine.distractors
            pages = [page for page in magazine.by_id.values() if page not in unused]
            for page in track(pages, "Preparing pages"):
                cache_page(page, height_px, self.study.cache_folder)

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        return magazine_findings(self.study, open_magazine(self.study, self.block), rig)

    @override
    def assign(self, request: Request) -> Assignment:
        whole = marked_magazine(self.study, self.block)
        magazine = whole.edition(request.hidden)
        rng = request.rng
        brand_of = {ad.id: ad.brand for ad in magazine.ads}
        common = {"condition": request.levels[READING], "hidden": sorted(request.hidden)}
        common |= asked_record(whole, magazine)
        if common["condition"] == "coder":
            return common | {"brand_of": brand_of, "ads": rng.permutation(list(brand_of)).tolist()}
        # Distractors' brands are asked about too, or a name met in these questions would mark an ad as old.
        others = [*self.block.filler_brands, *(magazine.marking(page).brand for page in magazine.distractors)]
        brands = {brand.casefold(): brand for brand in (*others, *brand_of.values()) if brand}
        return common | {
            "brand_of": {ad: brands[brand.casefold()] for ad, brand in brand_of.items()},
            "brands": rng.permutation(list(brands.values())).tolist(),
            "tests": self._deal_tests(magazine, request),
            "ads": rng.permutation(list(brand_of)).tolist(),
        }

    def _deal_tests(self, magazine: Magazine, request: Request) -> dict[str, list[Any]]:
        ads, distractors = [ad.id for ad in magazine.ads], [page.id for page in magazine.distractors]
        per_test = self.block.ads_per_test or most_ads_per_test(self.block, len(ads), len(distractors))
        place = request.place(math.ceil(len(ads) / per_test) if per_test else 1)
        tests, untested = deal(self.block, ads, distractors, self.study.config.seed, place, request.rng)
        if untested and "through_the_book" in self.block.tests:
            tests["through_the_book"] = untested
        return tests

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        magazine = open_magazine(self.study, self.block).edition(assignment.get("hidden", ()))
        condition = assignment["condition"]
        require_asked_ads(magazine, asked_ads(assignment), "This participant")
        if self.block.demographics:
            yield demographics_trial(self.block, expected_s=5)
        if condition == "coder":
            yield from _coding(magazine, assignment["ads"])
            return
        yield from _familiarity(magazine, assignment["brands"])
        if condition == "lab":
            yield from _reading(magazine)
        yield _check(magazine, "recalls_issue")
        yield from _tests(magazine, assignment["tests"], condition)
        yield _check(magazine, "expected_test")
        if condition == "lab":
            yield _check(magazine, "seen_before")
        # These show every ad again, so they come after all that asks what is remembered.
        yield from _own_questions(magazine, assignment.get("ads") or list(assignment["brand_of"]))


def _coding(magazine: Magazine, ads: list[str]) -> Iterator[Trial]:
    texts = magazine.settings.texts
    yield instructions("text/coding", texts.coding)
    for name in ads:
        run = partial(asking.rate, magazine=magazine, ad=magazine.ad_of[name])
        expected_s = 2.5 * len(texts.rating_items)
        yield Trial(f"rating/{name}", "questions", "rating", name, run=run, expected_s=expected_s)


def _familiarity(magazine: Magazine, brands: list[str]) -> Iterator[Trial]:
    yield instructions("text/familiarity", magazine.settings.texts.familiarity_instructions)
    for start in range(0, len(brands), _BRANDS_PER_TRIAL):
        some = brands[start : start + _BRANDS_PER_TRIAL]
        run = partial(asking.ask_familiarity, magazine=magazine, brands=some)
        yield Trial(f"familiarity/{start + 1}", "questions", "familiarity", run=run, expected_s=2 * len(some))


def _check(magazine: Magazine, name: str) -> Trial:
    run = partial(asking.ask_check, magazine=magazine, name=name)
    return Trial(f"check/{name}", "questions", "check", run=run)


def _reading(magazine: Magazine) -> Iterator[Trial]:
    texts, views = magazine.settings.texts, magazine.reading_views

    def warm_up(stage: Stage) -> None:
        practice = magazine.views(magazine.warm_up, cover=False)
        reading.get_ready(stage, magazine, practice[0])
        tell(stage, reading.instructions(magazine, texts.warm_up))
        reading.leaf(stage, magazine, practice, 0, len(practice) - 1)

    def introduce(stage: Stage) -> None:
        reading.get_ready(stage, magazine, views[0])
        tell(stage, reading.instructions(magazine, texts.reading))

    if magazine.warm_up:
        yield Trial("warm_up", "filler", "warm_up", run=warm_up, expected_s=30)
    yield Trial("text/reading", "instructions", "instructions", run=introduce, expected_s=10)
    for at, view in enumerate(views):
        run = partial(reading.leaf, magazine=magazine, views=views, first=at, last=at)
        yield Trial(
            f"reading/{view[0].id}",
            "exposure",
            "reading",
            view[0].id,
            run=run,
            checks_drift=at == 0,
            expected_s=8,
        )


def _tests(magazine: Magazine, tests: dict[str, list[Any]], condition: str) -> Iterator[Trial]:
    for test, dealt in tests.items():
        if test != "through_the_book":
            yield from recognition_trials(test, dealt, asking.recognition_material(magazine, condition))
    # Going through the book comes last, because its facing pages show ads of the other tests.
    if "through_the_book" in tests:
        yield instructions("text/through_the_book", magazine.settings.texts.through_the_book)
        for name in tests["through_the_book"]:
            run = partial(
                asking.through_the_book, magazine=magazine, ad=magazine.ad_of[name], condition=condition
            )
            yield Trial(f"through_the_book/{name}", "test", "through_the_book", name, run=run)


def _own_questions(magazine: Magazine, ads: list[str]) -> Iterator[Trial]:
    block = magazine.settings
    if not (block.asked and ads):
        return
    yield instructions("text/questions", block.texts.questions)
    for name in ads:
        shown = Trial(f"ad/{name}", "exposure", "reading", name, run=lambda _: None)
        reminder = partial(asking.ad_alone, magazine=magazine, ad=magazine.ad_of[name])
        for trial in questions_about(shown, block, beside=reminder):
            # No one trial showed the ad: it may span several spreads, or have been read at home.
            yield replace(trial, about="")
