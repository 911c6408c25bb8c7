"""A block of stills: attention to each picture and region, and the recognition tests."""

from dataclasses import dataclass

import pandas as pd
from typing_extensions import override

from ...configs.blocks.stills import StillsBlock
from ...configs.regions import WHOLE
from ...core.words import counted
from ..aoi.metrics import attention_summary
from ..measures.measure import MeasureKind
from ..report.parts import Summary
from ..study.person import Person
from ..study.rows import CommonRows, Rows
from .protocol import BlockAnalysis
from .recognition import recognition_kinds, recognition_measures, recognition_rows

_ORDERS = {
    "balanced": "in an order balanced over participants by a Williams square",
    "random": "in an order shuffled for each participant",
    "fixed": "in the same order for everyone",
}
_TESTS = {"yes_no": "a yes/no test", "confidence": "confidence ratings", "forced_choice": "a forced choice"}
_UNITS = {"deg": "° of visual angle", "mm": " mm"}


@dataclass(frozen=True)
class StillsRows(Rows):
    attention: pd.DataFrame
    recognition_trials: pd.DataFrame


class StillsAnalysis(BlockAnalysis[StillsBlock, StillsRows]):
    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> StillsRows:
        labels = {one.id: one.label for one in person.catalogue.in_block(self.block)}

        def name_of(stimulus: str) -> str:
            return labels.get(stimulus, stimulus)

        if len(attention):
            serial, on_screen = {}, {}
            for number, screen in enumerate(person.assignment(self.block).get("screens", []), 1):
                for place, stimulus in enumerate(screen, 1):
                    serial.setdefault(name_of(stimulus), number)
                    on_screen.setdefault(name_of(stimulus), place)
            names = attention["stimulus"].map(name_of)
            attention = attention.assign(
                stimulus=names, serial_position=names.map(serial), screen_position=names.map(on_screen)
            )
        tested = recognition_rows(person.answers_in(self.block), person.session.trials, name_of)
        return StillsRows(attention, tested)

    @override
    def kinds(self) -> list[MeasureKind]:
        return recognition_kinds(self.block, self.block.texts.confidence_options)

    @override
    def measures(self, person: Person, rows: StillsRows) -> pd.DataFrame:
        return recognition_measures(rows.recognition_trials)

    @override
    def summarise(self, rows: StillsRows, common: CommonRows) -> Summary:
        summary = Summary()
        if len(rows.attention):
            summary.tables["attention"] = rows.attention
            summary.tables["attention_summary"] = attention_summary(rows.attention)
            # An import was shown by another program, of which the block's settings say nothing.
            if rows.attention["serial_position"].notna().any():
                summary.methods.append(_procedure(self.block, rows.attention))
        if len(rows.recognition_trials):
            from ..report.recognition import recognition_test_summary

            summary.tables["recognition_trials"] = rows.recognition_trials
            summary.methods.append(_testing(self.block))
            summary += recognition_test_summary(rows.recognition_trials)
        return summary


def _procedure(block: StillsBlock, attention: pd.DataFrame) -> str:
    seen = attention[attention["region"] == WHOLE].groupby("participant").size()
    pictures = counted(seen.max(), "picture")
    if seen.min() < seen.max():
        pictures = f"{seen.min()} to {pictures}"
    together = "one" if block.per_screen == 1 else block.per_screen
    sentences = [f"Each participant saw {pictures}, {together} at a time, {_ORDERS[block.order]}."]
    if block.ads_per_person:
        sentences.append("The subsets were rotated over participants.")
    if block.fixation_s:
        sentences.append(f"A central fixation cross of {block.fixation_s:g} s came before each screen.")
    sentences.append(_pace(block))
    if block.size:
        setting, value = block.size
        side, unit = setting.split("_")
        sentences.append(f"Each picture's {side} was {value:g}{_UNITS[unit]}.")
    else:
        sentences.append("Pictures were as large as the screen allowed.")
    return " ".join(sentences)


def _pace(block: StillsBlock) -> str:
    if block.duration_s:
        return f"A screen stayed for {block.duration_s:g} s."
    limits = [
        f"{words} {seconds:g} s"
        for words, seconds in (("at least", block.least_s), ("at most", block.most_s))
        if seconds
    ]
    if limits:
        return f"A screen stayed until the participant went on, for {' and '.join(limits)}."
    return "A screen stayed until the participant went on."


def _testing(block: StillsBlock) -> str:
    tests = " and ".join(_TESTS[test] for test in block.tests)
    when = f"after the block '{block.tests_after}'" if block.tests_after else "after the last picture"
    sentences = [f"Recognition among distractors was measured {when}, by {tests}."]
    if "forced_choice" in block.tests:
        sentences.append(f"A forced choice had {block.alternatives} alternatives.")
    if len(block.tests) > 1:
        sentences.append("Each person met an advertisement in only one recognition test, by rotation.")
    return " ".join(sentences)
