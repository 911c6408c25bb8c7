"""The magazine study: recognition scores, attention to the ads' elements, and how the two relate."""

import pandas as pd
from PIL.Image import Image

from ....configs.study import Study
from ....core.errors import UserError, suggest
from ....stimuli.still.ad_ratings import RATING_COLUMNS, read_ratings
from ....stimuli.still.magazine import Magazine, open_magazine
from ....stimuli.still.pages import render_page
from ...report.parts import Figure, Section, Summary
from ...study.cache import remembered
from .rows import AREAS, EXPOSURE_COLUMNS, ad_table, measure

__all__ = ["measure", "stimulus_image", "summarise"]
_TALLEST_PX = 2000


def stimulus_image(study: Study, stimulus: str, time_s: float = 0) -> Image:
    pages = open_magazine(study).by_id
    if stimulus not in pages:
        raise UserError(f"'{stimulus}' is not one of the study's pages. {suggest(stimulus, pages)}")
    page = pages[stimulus]
    return render_page(page, page.size_at(min(page.size_px[1], _TALLEST_PX)))


def summarise(tables: dict[str, pd.DataFrame], study: Study) -> Summary:
    from .attention import attention_parts
    from .starch import starch_summary

    magazine, readers = open_magazine(study), tables["readers"]
    ratings, words = _ratings(magazine, tables["ratings"])
    ads = ad_table(magazine, words)
    exposures = tables["exposures"].merge(ads[["ad", *AREAS]], how="left")[["participant", *EXPOSURE_COLUMNS]]
    own = {"readers": readers, "ads": ads, "exposures": exposures, "ratings": ratings}
    own["recognition_trials"] = tables["recognition_trials"]
    summary = (
        Summary(
            {name: table for name, table in own.items() if len(table)},
            methods=[_procedure(magazine, readers)],
        )
        + starch_summary(exposures, readers)
        + _signal_detection(tables["recognition_trials"])
        + attention_parts(
            magazine, ads, exposures, tables["attention"], tables["fixations"], tables["trials"]
        )
    )
    if magazine.settings.bias_adjustment and exposures["noted"].notna().any():
        from ...report.bar import bar_summary

        summary += remembered(study, bar_summary, exposures, magazine.settings.bar, ads, ratings)
    return summary


def _signal_detection(trials: pd.DataFrame) -> Summary:
    """For each condition by itself: a week's delay is not to be averaged with none."""
    from ...report.recognition import recognition_test_summary
    from .starch import CONDITIONS

    total, tables = Summary(), {}
    for condition, label in CONDITIONS.items():
        own = recognition_test_summary(trials.loc[trials["condition"] == condition])
        for name, table in own.tables.items():
            tables.setdefault(name, []).append(table.assign(condition=condition))
        for title, parts in own.sections:
            named = [p._replace(name=f"{p.name}_{condition}") if isinstance(p, Figure) else p for p in parts]
            total.sections.append(Section(f"{title} ({label.lower()})", named))
        total.findings += [f"{label}: {finding[0].lower()}{finding[1:]}" for finding in own.findings]
        total.methods = total.methods or own.methods
    return total + Summary({name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()})


def _ratings(magazine: Magazine, collected: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    """Those from the user's table and those from coders' sessions."""
    loaded, words = read_ratings(magazine)
    collected = collected.rename(columns={"participant": "coder"})[RATING_COLUMNS]
    if both := set(loaded["coder"]) & set(collected["coder"]):
        raise UserError(
            f"{magazine.settings.ratings}: coder {min(both)} has a session too. Remove or rename one."
        )
    return pd.concat([one for one in (loaded, collected) if len(one)] or [loaded], ignore_index=True), words


def _procedure(magazine: Magazine, readers: pd.DataFrame) -> str:
    settings, people = magazine.settings, readers["condition"].value_counts()
    sentences = [f"The magazine had {len(magazine.pages)} pages with {len(magazine.ads)} advertisements."]
    if lab := people.get("lab"):
        shown = "two facing pages" if settings.layout == "spreads" else "one page"
        sentences.append(
            f"In the lab, {lab} participant(s) leafed through it at their own pace, {shown} at a time, "
            + ("and could go back." if settings.going_back else "from front to back.")
            + f" They could enlarge a page {settings.zoom:g} times." * (settings.zoom > 1)
        )
    if home := people.get("home"):
        sentences.append(f"{home} participant(s) had read it at home, and their gaze was not tracked.")
    if coders := people.get("coder"):
        sentences.append(
            f"{coders} coder(s) rated the advertisements on seven-point scales, in random order."
        )
    if len(settings.tests) > 1:
        sentences.append("Each person met an advertisement in only one recognition test, by rotation.")
    return " ".join(sentences)
