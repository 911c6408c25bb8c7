"""One person's rows in the magazine study's tables, and the table of ads."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import tomli

from ....configs.blocks.magazine import READING
from ....core.bar_paper import ELEMENTS, MEASURES
from ....core.errors import UserError
from ....stimuli.still.asked_ads import AskedAds, asked_ads, require_asked_ads
from ....stimuli.still.magazine import Ad, Magazine
from ...aoi.shapes import element_areas
from ...bar.names import AREAS, FIXATIONS, GAZE
from ...study.person import Person
from ...study.rows import Rows
from ..recognition import recognition_rows
from .reading import own_reading, pages_shown

EXPOSURE_COLUMNS = ["ad", "familiarity", *FIXATIONS, *GAZE, *AREAS, *MEASURES, "condition", "detector"]
# Each check, by the name under which it can exclude: its question, and the option that fails it.
CHECKS = {
    "forgot_issue": ("recalls_issue", 1),
    "expected_test": ("expected_test", 2),
    "seen_before": ("seen_before", 2),
}

# The option chosen, from 1, by question and stimulus.
ChosenOptions = Mapping[tuple[str, str], float]


@dataclass(frozen=True)
class MagazineRows(Rows):
    readers: pd.DataFrame
    attention: pd.DataFrame
    exposures: pd.DataFrame
    ratings: pd.DataFrame
    recognition_trials: pd.DataFrame
    # `reason` why their answers no longer fit the marked ads. That stops the whole analysis, where an error
    # while they are measured would only leave them out.
    misfits: pd.DataFrame


def ad_table(magazine: Magazine, headline_words: Mapping[str, float]) -> pd.DataFrame:
    """A row for each ad. Word counts that the user gave come before those of the marked headline."""
    rows = []
    for ad in magazine.ads:
        areas = dict.fromkeys(ELEMENTS, 0.0)
        for page in ad.pages:
            regions = [
                one.model_copy(update={"name": one.name.casefold()}) for one in magazine.marking(page).regions
            ]
            shares = element_areas(regions)
            for element in ELEMENTS:
                areas[element] += shares.get(element, 0) * (magazine.area_in2(page) or math.nan)
        marked = _has_elements(magazine, ad)
        # An ad without text has no headline. One with text may just not have had it typed in.
        counted = sum(bool(re.search(r"\w", word)) for word in ad.headline.split())
        words = counted if counted or (marked and areas["text"] == 0) else math.nan
        row = {
            "ad": ad.name,
            "brand": ad.brand,
            "pages": " ".join(page.id for page in ad.pages),
            "headline": ad.headline,
            "headline_words": headline_words.get(ad.name, words),
        }
        if marked:
            row |= dict(zip(AREAS, areas.values(), strict=True))
        rows.append(row)
    table = pd.DataFrame(
        rows, columns=pd.Index(["ad", "brand", "pages", "headline", "headline_words", *AREAS])
    )
    if any(ad.version for ad in magazine.ads):
        table["version_of"] = [ad.joined if ad.version else "" for ad in magazine.ads]
        table["version"] = [ad.version for ad in magazine.ads]
    return table


def _has_elements(magazine: Magazine, ad: Ad) -> bool:
    """An ad on which nothing is drawn has unknown elements, which is not the same as none."""
    return any(one.name.casefold() in ELEMENTS for page in ad.pages for one in magazine.marking(page).regions)


def own_ads(person: Person, magazine: Magazine) -> list[Ad]:
    """The ads that were in this person's issue."""
    asked = _asked_ads(person, magazine)
    shown = pages_shown(person, own_reading(person, magazine)["trial"])

    def is_own(ad: Ad) -> bool:
        was_met = any(page.id in asked or magazine.page_of[page.id].id in shown for page in ad.pages)
        # Of an imported reader nothing else is known.
        return was_met or not (asked or ad.version)

    return list(filter(is_own, magazine.ads))


def _misfits(person: Person, magazine: Magazine) -> pd.DataFrame:
    try:
        require_asked_ads(magazine, _asked_ads(person, magazine), person.id)
    except UserError as error:
        return pd.DataFrame({"reason": [str(error)]})
    return pd.DataFrame({"reason": []})


def _asked_ads(person: Person, magazine: Magazine) -> AskedAds:
    assignment = person.assignment(magazine.settings)
    asked = asked_ads(assignment)
    if "pages_of" in assignment or "regions.toml" not in person.session.documents:
        return asked
    # Format 1 tells an ad's other pages only by the regions.toml that the session keeps.
    marked = tomli.loads(person.session.documents["regions.toml"]).get("stimuli", {})
    names = {page: marking["ad"] for page, marking in marked.items() if marking.get("ad")}
    return {first: [page for page, name in names.items() if name == names.get(first)] for first in asked}


def reader_rows(person: Person, magazine: Magazine, attention: pd.DataFrame) -> MagazineRows:
    given = person.answers_in(magazine.settings)
    condition = person.levels[READING]
    answers = dict(zip(zip(given["question"], given["stimulus"], strict=True), given["value"], strict=True))
    failed = {
        name: answers[question, ""] == option if (question, "") in answers else None
        for name, (question, option) in CHECKS.items()
    }
    excluded = [name for name in magazine.settings.exclude_if if failed[name]]

    ads = [] if condition == "coder" else own_ads(person, magazine)
    claims = {} if excluded else _by_ad(answers, magazine)
    rows = list(_exposure_rows(person, magazine, ads, attention, answers, claims))
    reading = own_reading(person, magazine)
    reading_s = (reading["end_s"] - reading["start_s"]).sum(min_count=1)
    reader = {"condition": condition, "reading_s": reading_s, **failed, "excluded": ", ".join(excluded)}
    ratings = [
        (ad, question.removeprefix("rating_"), value)
        for (question, ad), value in _by_ad(answers, magazine).items()
        if question.startswith("rating_")
    ]
    tested = recognition_rows(
        given[:0] if excluded else given,
        person.session.trials,
        lambda page: magazine.ad_of[page].name if page in magazine.ad_of else page,
    )
    return MagazineRows(
        readers=pd.DataFrame([reader]),
        attention=attention,
        exposures=pd.DataFrame(rows, columns=pd.Index([c for c in EXPOSURE_COLUMNS if c not in AREAS])),
        ratings=pd.DataFrame(ratings, columns=pd.Index(["ad", "item", "rating"])),
        recognition_trials=tested.assign(condition=condition),
        misfits=_misfits(person, magazine),
    )


def _exposure_rows(
    person: Person,
    magazine: Magazine,
    ads: Sequence[Ad],
    attention: pd.DataFrame,
    answers: ChosenOptions,
    claims: ChosenOptions,
) -> Iterator[dict[str, float | str]]:
    """`claims` has the Starch answers that count, by ad."""
    totals_of = _gaze_totals(attention)
    brands_asked = person.assignment(magazine.settings).get("brand_of", {})
    brand_of = {
        magazine.ad_of[page].name: brand for page, brand in brands_asked.items() if page in magazine.ad_of
    }
    detector = _detector_name(person)
    for ad in ads:
        familiarity = answers.get(("familiarity", brand_of.get(ad.name, ad.brand)), math.nan) - 1
        starch = {name: claims.get((name, ad.name), math.nan) - 1 for name in MEASURES}
        if starch["noted"] == 0:  # someone who did not note an ad is asked no more about it
            starch |= {"associated": 0, "read_most": 0}
        gaze = totals_of.get(ad.name) if _has_elements(magazine, ad) else None
        yield {
            "ad": ad.name,
            "familiarity": familiarity,
            **(gaze or dict.fromkeys([*FIXATIONS, *GAZE], math.nan)),
            **starch,
            "condition": person.levels[READING],
            "detector": detector if gaze else "",
        }


def _detector_name(person: Person) -> str:
    """With whichever of its settings are not the defaults."""
    settings = person.study.config.fixations
    changed = settings.model_dump(exclude_defaults=True, exclude={"method"})
    return ", ".join([settings.method, *(f"{key} = {value}" for key, value in changed.items())])


def _by_ad(answers: ChosenOptions, magazine: Magazine) -> ChosenOptions:
    """Answers about pages, under the names that their ads have now."""
    return {
        (question, magazine.ad_of[page].name): value
        for (question, page), value in answers.items()
        if page in magazine.ad_of
    }


def _gaze_totals(attention: pd.DataFrame) -> dict[str, dict[str, float]]:
    """For each stimulus with gaze: the fixations and the seconds on each element, by their columns."""
    totals_of: dict[str, dict[str, float]] = {}
    unknown = set()
    columns = ["stimulus", "region", "fixation_count", "fixation_duration_s"]
    for stimulus, region, count, gaze_s in attention.reindex(columns=columns).to_numpy():
        if (element := region.casefold()) in ELEMENTS:
            totals = totals_of.setdefault(stimulus, dict.fromkeys([*FIXATIONS, *GAZE], 0.0))
            totals[f"fixations_{element}"] += count
            totals[f"gaze_{element}_s"] += gaze_s
            if math.isnan(count):
                unknown.add(stimulus)
    return {stimulus: totals for stimulus, totals in totals_of.items() if stimulus not in unknown}
