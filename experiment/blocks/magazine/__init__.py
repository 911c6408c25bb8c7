"""The magazine study of Aribarg, Pieters and Wedel: brand familiarity, reading, and a surprise test."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from typing_extensions import override

from ....configs.blocks.magazine import ELEMENTS, READING, MagazineBlock
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....core.progress import track
from ....stimuli.still.ad_ratings import read_ratings
from ....stimuli.still.magazine import Magazine, open_magazine
from ....stimuli.still.pages import cache_page
from ...screen.questions import ask_demographics, tell
from ...screen.stage import Stage
from ...session.findings import Finding
from ..protocol import Assignment, BlockProtocol, Request, Trial, instructions
from . import reading, recognition
from .design import deal_tests, distractors_per_ad, most_ads_per_test
from .layout import cached_height_px, desk, lay_out

_BRANDS_PER_TRIAL = 10


class MagazineProtocol(BlockProtocol[MagazineBlock]):
    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        magazine = _marked_magazine(self.study, self.block)
        read_ratings(magazine)
        if live:
            height_px = cached_height_px(rig.screen.geometry.rect, magazine)
            unseen = magazine.distractors if distractors_per_ad(magazine) else []
            for page in track([*magazine.warm_up, *magazine.pages, *unseen], "Preparing pages"):
                cache_page(page, height_px, self.study.cache_folder)

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        return _findings(open_magazine(self.study, self.block), rig)

    @override
    def assign(self, request: Request) -> Assignment:
        magazine, condition = _marked_magazine(self.study, self.block), request.levels[READING]
        own = {ad.id: ad.brand for ad in magazine.ads}
        if condition == "coder":
            return {
                "condition": condition,
                "brand_of": own,
                "ads": request.rng.permutation(list(own)).tolist(),
            }
        # Distractors' brands are asked about too, or a name met in these questions would mark an ad as old.
        others = [*self.block.filler_brands, *(magazine.marking(page).brand for page in magazine.distractors)]
        brands = {brand.casefold(): brand for brand in (*others, *own.values()) if brand}
        per_test = self.block.ads_per_test or most_ads_per_test(magazine) or len(own)
        place = request.place(math.ceil(len(own) / per_test))
        return {
            "condition": condition,
            "brand_of": {ad: brands[brand.casefold()] for ad, brand in own.items()},
            "brands": request.rng.permutation(list(brands.values())).tolist(),
            "tests": deal_tests(magazine, self.study.config.seed, place, request.rng),
        }

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        magazine, condition = open_magazine(self.study, self.block), assignment["condition"]
        if gone := [ad for ad in assignment["brand_of"] if ad not in magazine.ad_of]:
            raise UserError(
                f"This participant's session has an ad on {gone[0]}, which is no longer marked as one."
            )
        if self.block.demographics:
            yield Trial("demographics", "questions", "demographics", run=ask_demographics)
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


def _marked_magazine(study: Study, block: MagazineBlock) -> Magazine:
    """The magazine, if a session can be run with it."""
    magazine = open_magazine(study, block)
    settings, remedy = magazine.settings, f'in the editor: adgaze aoi "{study.folder}"'
    if not magazine.ads:
        raise UserError(f"No page of the magazine is marked as an ad. Mark them {remedy}")
    if unnamed := [ad.name for ad in magazine.ads if not ad.brand]:
        raise UserError(f"These ads have no brand to ask about: {', '.join(unnamed[:10])}. Name it {remedy}")
    if needs := distractors_per_ad(magazine):
        count = settings.ads_per_test or 1
        if most_ads_per_test(magazine) < count:
            raise UserError(
                f"{study.settings_path}: with {count} ad(s) per test, {block.name}.tests needs "
                f"{count * len(settings.tests)} ads and {count * sum(needs.values())} distractors, but "
                f"there are {len(magazine.ads)} and {len(magazine.distractors)}. Add some, or ask for fewer."
            )
    return magazine


def _findings(magazine: Magazine, rig: Rig) -> Iterator[Finding]:
    screen = rig.screen.geometry
    counts = (
        f"{len(magazine.pages)} pages, {len(magazine.ads)} ads and {len(magazine.distractors)} distractors"
    )
    yield Finding("ok", f"The magazine has {counts}.")
    area = desk(screen.rect, magazine).area
    views = magazine.views(magazine.pages, magazine.settings.cover)
    height_px = {layer.stimulus: layer.rect.height for view in views for layer in lay_out(view, area)}
    warnings = {
        f"These ads have no {', '.join(ELEMENTS)} regions yet; draw them before the analysis": [
            ad.name for ad in magazine.ads if not any(any(magazine.element_shares(page)) for page in ad.pages)
        ],
        "Name these distractors' brands in the editor, or the familiarity questions favour the ads": [
            page.id
            for page in magazine.distractors
            if distractors_per_ad(magazine) and not magazine.marking(page).brand
        ],
        "These images have fewer pixels than the screen gives them, so they will look blurred": [
            page.id for page in magazine.pages if page.index is None and page.size_px[1] < height_px[page.id]
        ],
        "These images have no areas in square inches until magazine.page_height_mm is set": [
            page.id for page in magazine.pages if page.id in magazine.ad_of and not magazine.area_in2(page)
        ],
    }
    for text, names in warnings.items():
        if names:
            yield Finding("warning", f"{text} ({', '.join(names[:5])}{', ...' * (len(names) > 5)}).")


def _coding(magazine: Magazine, ads: list[str]) -> Iterator[Trial]:
    texts = magazine.settings.texts
    yield instructions("text/coding", texts.coding)
    for name in ads:
        run = partial(recognition.rate, magazine=magazine, ad=magazine.ad_of[name])
        expected_s = 2.5 * len(texts.rating_items)
        yield Trial(f"rating/{name}", "questions", "rating", name, run=run, expected_s=expected_s)


def _familiarity(magazine: Magazine, brands: list[str]) -> Iterator[Trial]:
    yield instructions("text/familiarity", magazine.settings.texts.familiarity_instructions)
    for start in range(0, len(brands), _BRANDS_PER_TRIAL):
        some = brands[start : start + _BRANDS_PER_TRIAL]
        run = partial(recognition.ask_familiarity, magazine=magazine, brands=some)
        yield Trial(f"familiarity/{start + 1}", "questions", "familiarity", run=run, expected_s=2 * len(some))


def _check(magazine: Magazine, name: str) -> Trial:
    run = partial(recognition.ask_check, magazine=magazine, name=name)
    return Trial(f"check/{name}", "questions", "check", run=run)


def _reading(magazine: Magazine) -> Iterator[Trial]:
    texts, views = magazine.settings.texts, magazine.views(magazine.pages, magazine.settings.cover)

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
    texts, common = magazine.settings.texts, {"magazine": magazine, "condition": condition}
    openings = {"through_the_book": texts.through_the_book, "forced_choice": texts.choosing}
    # Going through the book comes last, because its facing pages show ads of the other tests.
    for test in sorted(tests, key=lambda test: test == "through_the_book"):
        yield instructions(f"text/{test}", openings.get(test, texts.old_or_new))
        for name in tests[test]:
            if test == "through_the_book":
                run, details = partial(recognition.through_the_book, ad=magazine.ad_of[name], **common), {}
            elif test == "forced_choice":
                pages = [magazine.by_id[one] for one in name]
                old = next(page for page in pages if page.id in magazine.ad_of)
                run = partial(recognition.forced_choice, old=old, pages=pages, **common)
                name, details = old.id, {"alternatives": len(pages), "position": pages.index(old) + 1}
            else:
                run = partial(recognition.old_or_new, test=test, page=magazine.by_id[name], **common)
                options = texts.answers if test == "yes_no" else texts.confidence_options
                details = {"old": name in magazine.ad_of, "points": len(options)}
            yield Trial(f"{test}/{name}", "test", test, name, details=details, run=run)
