"""A magazine block: recognition scores, attention to the ads' elements, and how the two relate."""

from functools import cached_property

import pandas as pd
from typing_extensions import override

from ....configs.blocks.magazine import MagazineBlock
from ....configs.study import Study
from ....core.errors import UserError
from ....core.words import counted
from ....stimuli.shown.earlier import earlier_stimuli
from ....stimuli.still.ad_ratings import RATING_COLUMNS, read_ratings
from ....stimuli.still.magazine import Magazine, open_magazine
from ...measures.measure import MeasureKind
from ...report.parts import Figure, Section, Summary
from ...study.cache import remembered
from ...study.person import Person, Watching
from ...study.rows import CommonRows
from ..protocol import BlockAnalysis
from .measures import magazine_kinds, magazine_measures
from .reading import whole_reading
from .rows import AREAS, EXPOSURE_COLUMNS, MagazineRows, ad_table, own_ads, reader_rows


class MagazineAnalysis(BlockAnalysis[MagazineBlock, MagazineRows]):
    @cached_property
    def magazine(self) -> Magazine:
        return open_magazine(self.study, self.block)

    @override
    def watching(self, person: Person) -> Watching | None:
        return whole_reading(person, self.magazine, own_ads(person, self.magazine))

    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> MagazineRows:
        return reader_rows(person, self.magazine, attention)

    @override
    def kinds(self) -> list[MeasureKind]:
        return magazine_kinds(self.block)

    @override
    def measures(self, person: Person, rows: MagazineRows) -> pd.DataFrame:
        return magazine_measures(rows)

    @override
    def summarise(self, rows: MagazineRows, common: CommonRows) -> Summary:
        from .attention import attention_parts
        from .starch import starch_summary

        if len(rows.misfits):
            raise UserError(rows.misfits["reason"].iloc[0])
        magazine = self.magazine
        ratings, words = _ratings(magazine, rows.ratings)
        ads = ad_table(magazine, words)
        exposures = rows.exposures.merge(ads[["ad", *AREAS]], how="left")[["participant", *EXPOSURE_COLUMNS]]
        own = {
            "readers": rows.readers,
            "ads": ads,
            "exposures": exposures,
            "ratings": ratings,
            "recognition_trials": rows.recognition_trials,
        }
        filled = {name: table for name, table in own.items() if len(table)}
        summary = (
            Summary(filled, methods=[_procedure(self.study, magazine, rows.readers)])
            + starch_summary(exposures, rows.readers)
            + _signal_detection(rows.recognition_trials)
            + attention_parts(magazine, ads, exposures, rows.attention)
        )
        if self.block.bias_adjustment and exposures["noted"].notna().any():
            from ...report.bar import bar_summary

            name = f"bar_summary-{self.block.name}"
            summary += remembered(self.study, name, bar_summary, exposures, self.block.bar, ads, ratings)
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


def _procedure(study: Study, magazine: Magazine, readers: pd.DataFrame) -> str:
    settings, people = magazine.settings, readers["condition"].value_counts()
    earlier = {one.id for one in earlier_stimuli(study, settings)}
    pages = sum(page.id not in earlier for page in magazine.pages)
    versions = {} if settings.all_versions else magazine.versions
    for by_version in versions.values():
        lengths = [sum(page.id not in earlier for page in own) for own in by_version.values()]
        pages -= sum(lengths) - max(lengths)
    ads = {ad.joined for ad in magazine.ads if magazine.page_of[ad.id].id not in earlier}
    sentences = [f"The magazine had {counted(pages, 'page')} with {counted(len(ads), 'advertisement')}."]
    if versions:
        sentences.append(
            f"Of {counted(len(versions), 'advertisement')} each reader had one version, at the same place."
        )
    if lab := people.get("lab"):
        shown = "two facing pages" if settings.layout == "spreads" else "one page"
        direction = "and could go back" if settings.going_back else "from front to back"
        sentences.append(
            f"In the lab, {counted(lab, 'participant')} leafed through it at their own pace, {shown} at a "
            f"time, {direction}."
        )
        if settings.zoom > 1:
            sentences[-1] += f" They could enlarge a page {settings.zoom:g} times."
    if home := people.get("home"):
        sentences.append(
            f"{counted(home, 'participant')} had read it at home, and their gaze was not tracked."
        )
    if coders := people.get("coder"):
        sentences.append(
            f"{counted(coders, 'coder')} rated the advertisements on seven-point scales, in random order."
        )
    if len(settings.tests) > 1:
        sentences.append("Each person met an advertisement in only one recognition test, by rotation.")
    return " ".join(sentences)
