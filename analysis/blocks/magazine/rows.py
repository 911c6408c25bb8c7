"""One person's rows in the magazine study's tables, and the table of ads."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ....configs.blocks.magazine import ELEMENTS, MEASURES, READING
from ....stimuli.still.magazine import Ad, Magazine
from ...aoi.metrics import LOOKED, NOT_LOOKED
from ...aoi.shapes import element_areas
from ...bar.names import AREAS, FIXATIONS, GAZE
from ...study.person import Person
from ...study.rows import Rows

EXPOSURE_COLUMNS = ["ad", "familiarity", *FIXATIONS, *GAZE, *AREAS, *MEASURES, "condition", "detector"]
# Each check, by the name under which it can exclude: its question, and the option that fails it.
CHECKS = {
    "forgot_issue": ("recalls_issue", 1),
    "expected_test": ("expected_test", 2),
    "seen_before": ("seen_before", 2),
}
_TRIAL_COLUMNS = ["test", "stimulus", "old", "response", "alternatives", "correct", "response_time_s"]

# The option chosen, from 1, by question and stimulus.
Answers = Mapping[tuple[str, str], float]


@dataclass(frozen=True)
class MagazineRows(Rows):
    readers: pd.DataFrame
    attention: pd.DataFrame
    exposures: pd.DataFrame
    ratings: pd.DataFrame
    recognition_trials: pd.DataFrame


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
        rows.append(
            [
                ad.name,
                ad.brand,
                " ".join(page.id for page in ad.pages),
                ad.headline,
                headline_words.get(ad.name, words),
            ]
            + [area if marked else math.nan for area in areas.values()]
        )
    return pd.DataFrame(
        rows, columns=pd.Index(["ad", "brand", "pages", "headline", "headline_words", *AREAS])
    )


def _has_elements(magazine: Magazine, ad: Ad) -> bool:
    """An ad on which nothing is drawn has unknown elements, which is not the same as none."""
    return any(one.name.casefold() in ELEMENTS for page in ad.pages for one in magazine.marking(page).regions)


def reading_trials(trials: pd.DataFrame, magazine: Magazine) -> pd.DataFrame:
    """An import that was not told the kind of its trials calls them videos, even those that show pages."""
    imported = (trials["kind"] == "video") & trials["stimulus"].isin(list(magazine.by_id))
    return trials[(trials["kind"] == "reading") | imported]


def _own_reading(person: Person, magazine: Magazine) -> pd.DataFrame:
    trials = person.session.trials
    return reading_trials(trials[trials["block"] == magazine.settings.name], magazine)


def reading_attention(person: Person, magazine: Magazine) -> pd.DataFrame:
    """Over the whole of the reading, since a reader may come back to a page."""
    reading = _own_reading(person, magazine)
    if reading.empty:
        return pd.DataFrame()
    attention = person.attention(dict.fromkeys(reading["trial"], "reading"), [ad.name for ad in magazine.ads])
    return _without_partial(attention, _partly_known(person, magazine, reading))


def reader_rows(person: Person, magazine: Magazine, attention: pd.DataFrame) -> MagazineRows:
    study, given = person.study, person.answers_in(magazine.settings)
    assignment, condition = person.assignment(magazine.settings), person.levels[READING]
    answers = dict(zip(zip(given["question"], given["stimulus"], strict=True), given["value"], strict=True))
    failed = {
        name: answers[question, ""] == option if (question, "") in answers else None
        for name, (question, option) in CHECKS.items()
    }
    excluded = [name for name in magazine.settings.exclude_if if failed[name]]

    trials, reading = person.session.trials, _own_reading(person, magazine)
    looked, claims = _looking(attention), {} if excluded else _by_ad(answers, magazine)
    brand_of = {
        magazine.ad_of[p].name: b for p, b in assignment.get("brand_of", {}).items() if p in magazine.ad_of
    }
    detector = study.config.fixations.model_dump(exclude_defaults=True, exclude={"method"})
    detector = ", ".join(
        [study.config.fixations.method, *(f"{key} = {value}" for key, value in detector.items())]
    )
    rows = []
    for ad in magazine.ads if condition != "coder" else ():
        gaze = looked.get(ad.name) if _has_elements(magazine, ad) else None
        noted, *others = (claims.get((name, ad.name), math.nan) - 1 for name in MEASURES)
        familiarity = answers.get(("familiarity", brand_of.get(ad.name, ad.brand)), math.nan) - 1
        rows.append(
            [ad.name, familiarity, *(gaze or [math.nan] * 6), noted, *([0, 0] if noted == 0 else others)]
            + [condition, detector if gaze else ""]
        )
    reading_s = (reading["end_s"] - reading["start_s"]).sum(min_count=1)
    reader = {"condition": condition, "reading_s": reading_s, **failed, "excluded": ", ".join(excluded)}
    ratings = [
        (ad, question.removeprefix("rating_"), value)
        for (question, ad), value in _by_ad(answers, magazine).items()
        if question.startswith("rating_")
    ]
    return MagazineRows(
        readers=pd.DataFrame([reader]),
        attention=attention,
        exposures=pd.DataFrame(rows, columns=pd.Index([c for c in EXPOSURE_COLUMNS if c not in AREAS])),
        ratings=pd.DataFrame(ratings, columns=pd.Index(["ad", "item", "rating"])),
        recognition_trials=_recognition_trials(given[:0] if excluded else given, trials, magazine, condition),
    )


def _by_ad(answers: Answers, magazine: Magazine) -> Answers:
    """Answers about pages, under the names that their ads have now."""
    return {
        (question, magazine.ad_of[page].name): value
        for (question, page), value in answers.items()
        if page in magazine.ad_of
    }


def _partly_known(person: Person, magazine: Magazine, reading: pd.DataFrame) -> set[str]:
    """Ads and pages seen in a trial that is excluded, cut short or begun twice, or not shown in full."""
    usable = reading["trial"].isin(person.trials("gaze")["trial"]) & (reading["attempts"] == 1)
    scenes = person.session["scenes"]
    pages = set(scenes["stimulus"][scenes["trial"].isin(reading["trial"][~usable])])
    pages |= set(magazine.ad_of) - set(scenes["stimulus"][scenes["trial"].isin(reading["trial"])])
    return {magazine.ad_of[page].name if page in magazine.ad_of else page for page in pages}


def _without_partial(attention: pd.DataFrame, stimuli: set[str]) -> pd.DataFrame:
    """A count from only some of the looking would be too low, so none is given."""
    if stimuli:
        partial = attention["stimulus"].isin(stimuli) & attention["status"].isin([LOOKED, NOT_LOOKED])
        attention.loc[partial, "status"] = "not tracked"
        attention.loc[partial, "fixation_count":"dwell_share"] = math.nan
    return attention


def _looking(attention: pd.DataFrame) -> dict[str, list[float]]:
    """For each stimulus with gaze: the fixations on each element, then the seconds."""
    looked: dict[str, list[float]] = {}
    unknown = set()
    columns = ["stimulus", "region", "fixation_count", "fixation_duration_s"]
    for stimulus, region, count, gaze_s in attention.reindex(columns=columns).to_numpy():
        if (element := region.casefold()) in ELEMENTS:
            totals, at = looked.setdefault(stimulus, [0.0] * 6), ELEMENTS.index(element)
            totals[at] += count
            totals[at + 3] += gaze_s
            if math.isnan(count):
                unknown.add(stimulus)
    return {stimulus: totals for stimulus, totals in looked.items() if stimulus not in unknown}


def _recognition_trials(
    answers: pd.DataFrame, trials: pd.DataFrame, magazine: Magazine, condition: str
) -> pd.DataFrame:
    asked = answers[answers["question"].isin(["yes_no", "confidence", "forced_choice"])]
    about: Any = trials.set_index("trial").to_dict("index") if len(asked) else {}
    rows = []
    for trial, test, page, value, seconds in asked[
        ["trial", "question", "stimulus", "value", "response_time_s"]
    ].to_numpy():
        name, details = magazine.ad_of[page].name if page in magazine.ad_of else page, about[trial]
        if test == "forced_choice":
            rows.append(
                [test, name, True, value, details["alternatives"], value == details["position"], seconds]
            )
        else:
            old, response = bool(details["old"]), value - (test == "yes_no")
            rows.append(
                [test, name, old, response, math.nan, response == old if test == "yes_no" else None, seconds]
            )
    return pd.DataFrame(rows, columns=pd.Index(_TRIAL_COLUMNS)).assign(condition=condition)
