"""A study's results as slides: the answer, comparisons, scorecards, timelines and the method."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from ..quality.exclusions import left_out_people
from ..report.cards import ad_cards
from ..report.methods import reasons_in_brackets
from ..report.overview import Overview, overview
from ..report.parts import Heading
from ..study.pipeline import Results
from .office_text import FURTHER_FINDINGS, NO_ANSWER, SIMULATED
from .slides_answers import add_answer, add_comparisons
from .slides_cards import add_cards
from .slides_deck import COVER, Deck, Paragraph
from .slides_timelines import add_timelines

_TEXT_PT = 14
_FOR_A_JOURNAL = ("Apparatus", "Calibration", "Gaze processing and quality", "Heartbeats")
# A reminder to the paper's author, after the end of a sentence.
_TO_SUPPLY = re.compile(r"(?<=\.) \[to supply[^\]]*\]")


def write_slides(results: Results, path: Path) -> None:
    cards = ad_cards(results)
    summary = overview(results, cards)
    deck = Deck(summary.title, results.study.simulated)
    mark = Paragraph(SIMULATED, is_heading=True) if results.study.simulated else ""
    deck.add(COVER, summary.title, [summary.subtitle, date.today().isoformat(), mark])
    for answer in summary.answers:
        add_answer(deck, answer)
    deck.add_text("Findings", list(_findings(results, summary)), _TEXT_PT)
    add_comparisons(deck, results, cards)
    add_cards(deck, cards)
    add_timelines(deck, results)
    deck.add_text("Method", list(_method(results)), _TEXT_PT)
    deck.file.save(path)


def _findings(results: Results, summary: Overview) -> Iterator[Paragraph]:
    parts = {
        NO_ANSWER: [] if summary.answers else [summary.why_no_answer],
        "Also tested": summary.also,
        FURTHER_FINDINGS: results.block_findings,
        "To bear in mind": summary.cautions,
    }
    for heading, texts in parts.items():
        if texts:
            yield Paragraph(heading, is_heading=True)
            yield from map(Paragraph, texts)


def _method(results: Results) -> Iterator[Paragraph]:
    """From the report's, without what only a journal asks for, and without the lab's reasons to exclude."""
    parts = next(one.parts for one in results.summary.sections if one.title == "Methods")
    yield Paragraph("The report also describes the apparatus, the calibration and the quality of the data.")
    reasons = reasons_in_brackets(left_out_people(results.tables["exclusions"]))
    is_wanted = False
    for part in parts:
        if isinstance(part, Heading):
            is_wanted = part.text not in _FOR_A_JOURNAL
            if is_wanted:
                yield Paragraph(part.text, is_heading=True)
        elif is_wanted and isinstance(part, str) and part:
            yield Paragraph(_TO_SUPPLY.sub("", part.replace(reasons, "")))
