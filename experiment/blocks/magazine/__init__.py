"""The magazine study of Aribarg, Pieters and Wedel: brand familiarity, reading, and a surprise test."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from ....configs.blocks.magazine import ELEMENTS, Condition
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError, suggest
from ....core.progress import track
from ....stimuli.still.ad_ratings import read_ratings
from ....stimuli.still.magazine import Magazine, open_magazine
from ....stimuli.still.pages import cache_page
from ...screen.questions import ask_demographics, tell
from ...screen.stage import Stage, Trial
from .. import Finding, Request
from . import reading, recognition
from .design import deal_tests, distractors_per_ad, most_ads_per_test
from .layout import cached_height_px, desk, lay_out

_BRANDS_PER_TRIAL = 10


def stimulus_files(study: Study) -> list[Path]:
    return list(dict.fromkeys(page.path for page in open_magazine(study).by_id.values()))


def prepare(study: Study, rig: Rig, live: bool) -> None:
    magazine = _marked_magazine(study)
    read_ratings(magazine)
    if live:
        height_px = cached_height_px(rig.screen.geometry.rect, magazine)
        unseen = magazine.distractors if distractors_per_ad(magazine) else []
        for page in track([*magazine.warm_up, *magazine.pages, *unseen], "Preparing pages"):
            cache_page(page, height_px, study.cache_folder)


def _marked_magazine(study: Study) -> Magazine:
    """The magazine, if a session can be run with it."""
    magazine = open_magazine(study)
    settings, remedy = magazine.settings, f'in the editor: adgaze aoi "{study.folder}"'
    if not magazine.ads:
        raise UserError(f"No page of the magazine is marked as an ad. Mark them {remedy}")
    if unnamed := [ad.name for ad in magazine.ads if not ad.brand]:
        raise UserError(f"These ads have no brand to ask about: {', '.join(unnamed[:10])}. Name it {remedy}")
    if needs := distractors_per_ad(magazine):
        count = settings.ads_per_test or 1
        if most_ads_per_test(magazine) < count:
            raise UserError(
                f"{study.folder / 'study.toml'}: with {count} ad(s) per test, magazine.tests needs "
                f"{count * len(settings.tests)} ads and {count * sum(needs.values())} distractors, but "
                f"there are {len(magazine.ads)} and {len(magazine.distractors)}. Add some, or ask for fewer."
            )
    return magazine


def check(study: Study, rig: Rig) -> Iterator[Finding]:
    magazine, screen = open_magazine(study), rig.screen.geometry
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
        "regions.toml marks pages that the study does not have. Was a file renamed?": [
            name for name in magazine.markings if name not in magazine.by_id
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


def assign(study: Study, request: Request) -> dict[str, Any]:
    magazine = _marked_magazine(study)
    condition, place = request.condition or "lab", request.slot
    if condition not in get_args(Condition):
        raise UserError(
            f"A magazine study has no condition '{condition}'. {suggest(condition, get_args(Condition))}"
        )
    if request.simulated_cohort and not request.condition:
        cycle = magazine.settings.simulated_conditions
        rounds, turn = divmod(request.slot, len(cycle))
        condition = cycle[turn]
        place = rounds * cycle.count(condition) + cycle[:turn].count(condition)
    own = {ad.id: ad.brand for ad in magazine.ads}
    assignment = {"condition": condition, "tracked": condition == "lab", "brand_of": own}
    if condition == "coder":
        return assignment | {"ads": request.rng.permutation(list(own)).tolist()}
    # Distractors' brands are asked about too, or a name met in these questions would mark an ad as old.
    others = [
        *magazine.settings.filler_brands,
        *(magazine.marking(page).brand for page in magazine.distractors),
    ]
    brands = {brand.casefold(): brand for brand in (*others, *own.values()) if brand}
    return assignment | {
        "brand_of": {ad: brands[brand.casefold()] for ad, brand in own.items()},
        "brands": request.rng.permutation(list(brands.values())).tolist(),
        "tests": deal_tests(magazine, study.config.seed, place, request.rng),
    }


def plan(study: Study, assignment: dict[str, Any]) -> list[Trial]:
    magazine, condition = open_magazine(study), assignment["condition"]
    texts = magazine.settings.texts
    if gone := [ad for ad in assignment["brand_of"] if ad not in magazine.ad_of]:
        raise UserError(
            f"This participant's session has an ad on {gone[0]}, which is no longer marked as one."
        )
    trials = [Trial("demographics", "demographics", ask_demographics)] * magazine.settings.demographics
    if condition == "coder":
        trials.append(_instructions("coding", texts.coding))
        for name in assignment["ads"]:
            run = partial(recognition.rate, magazine=magazine, ad=magazine.ad_of[name])
            trials.append(
                Trial(f"rating/{name}", "rating", run, name, expected_s=2.5 * len(texts.rating_items))
            )
        return trials

    trials.append(_instructions("familiarity", texts.familiarity_instructions))
    for start in range(0, len(assignment["brands"]), _BRANDS_PER_TRIAL):
        brands = assignment["brands"][start : start + _BRANDS_PER_TRIAL]
        run = partial(recognition.ask_familiarity, magazine=magazine, brands=brands)
        trials.append(Trial(f"familiarity/{start + 1}", "familiarity", run, expected_s=2 * len(brands)))
    if condition == "lab":
        trials += _reading(magazine)
    checks = ["recalls_issue", "expected_test", *["seen_before"] * (condition == "lab")]
    first, *last = (
        Trial(f"check/{name}", "check", partial(recognition.ask_check, magazine=magazine, name=name))
        for name in checks
    )
    return [*trials, first, *_tests(magazine, assignment["tests"], condition), *last]


def _instructions(name: str, text: str) -> Trial:
    return Trial(f"text/{name}", "instructions", partial(tell, text=text), expected_s=10)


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
        yield Trial("warm_up", "warm_up", warm_up, expected_s=30)
    yield Trial("text/reading", "instructions", introduce, expected_s=10)
    for at, view in enumerate(views):
        run = partial(reading.leaf, magazine=magazine, views=views, first=at, last=at)
        yield Trial(f"reading/{view[0].id}", "reading", run, view[0].id, starts_block=at == 0, expected_s=8)


def _tests(magazine: Magazine, tests: dict[str, list[Any]], condition: str) -> Iterator[Trial]:
    texts, common = magazine.settings.texts, {"magazine": magazine, "condition": condition}
    openings = {"through_the_book": texts.through_the_book, "forced_choice": texts.choosing}
    # Going through the book comes last, because its facing pages show ads of the other tests.
    for test in sorted(tests, key=lambda test: test == "through_the_book"):
        yield _instructions(test, openings.get(test, texts.old_or_new))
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
            yield Trial(f"{test}/{name}", test, run, name, details)
