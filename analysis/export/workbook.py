"""A study's results as an Excel workbook."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format

from ..report.cards import ad_cards
from ..report.figures import BLUE, RED
from ..report.overview import Overview, overview
from ..scores.values import SERIES
from ..scores.wording import capitalised
from ..study.pipeline import Results
from .office_text import FURTHER_FINDINGS, NO_ANSWER, SIMULATED, printable, verdict_lines
from .results import data_dictionary
from .workbook_people import person_sheet
from .workbook_sheets import Sheet, new_page, row_height_pt, within_limits, write_sheet, write_text

_SUMMARY = "Summary"
_LABEL_WIDTH, _TEXT_WIDTH = 30, 110
# A further table of more cells is no longer for reading, and is left to its CSV file.
_MOST_CELLS = 500_000
_PERCENT = "0.0%"
_MAIN = {
    "scorecards": "Each ad's means with their 95% intervals, for everyone and for each group.",
    "comparisons": "Differences with their 95% intervals and tests. The primary ones come first.",
    "timeline": "Each video by second and by shot, with 95% intervals.",
}
# The words for what the tables' names abbreviate.
_SHORT_FORMS = {"igdi": "gaze divergence", "hrv": "heart variability", "bar": "BAR", "roc": "ROC"}


class _SummaryLine(NamedTuple):
    label: str
    text: str
    style: Format
    size_pt: int = 11


def write_workbook(results: Results, path: Path) -> None:
    """Its temporary files go beside `path`."""
    simulated = results.study.simulated
    included = _included(results.tables)
    sheets = [*_person_sheets(results), *_result_sheets(results, included)]
    sheets = list(within_limits(sheets, taken=[_SUMMARY]))
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    try:
        with Workbook(path, options) as book:
            title = printable(results.study.config.title)
            book.set_properties({"title": title, "comments": SIMULATED if simulated else "Made by adgaze"})
            left_out = [name for name in results.tables if name not in (*included, "people", "measures")]
            _write_summary(book, results, sheets, left_out)
            for sheet in sheets:
                write_sheet(book, sheet, simulated)
    except FileCreateError as error:
        raise error.args[0] from None  # the system's own error, such as a full disk


def _included(tables: dict[str, pd.DataFrame]) -> list[str]:
    """People's own records stay out: they are long, and hold dates and operators' notes."""
    others = [
        name
        for name, table in tables.items()
        if name not in _MAIN and "participant" not in table and 0 < table.size <= _MOST_CELLS
    ]
    return [name for name in _MAIN if name in tables] + others


def _person_sheets(results: Results) -> Iterator[Sheet]:
    rows, codebook, leading = person_sheet(
        results.study, results.tables["people"], results.tables["measures"]
    )
    about = "A row for each person, for SPSS and its like. The first row has the variables' names."
    yield Sheet("People", about, rows, frozen_columns=1, repeated_columns=leading, is_plain=True)
    yield _marked(
        Sheet("Codebook", "What each variable of People holds.", codebook, frozen_columns=1), results
    )


def sheet_name(table: str) -> str:
    return capitalised(" ".join(_SHORT_FORMS.get(word, word) for word in table.split("_")))


def _result_sheets(results: Results, names: list[str]) -> Iterator[Sheet]:
    for name in names:
        about = _MAIN.get(name, f"The results' table {name}. Dictionary explains its columns.")
        sheet = Sheet(sheet_name(name), about, results.tables[name])
        if name in ("scorecards", "comparisons"):
            sheet = _in_words(sheet, results.scores.series)
        yield _marked(sheet, results)
    dictionary = data_dictionary({name: results.tables[name] for name in names})
    yield _marked(Sheet("Dictionary", "What each column of the results holds.", dictionary), results)


def _in_words(sheet: Sheet, series: pd.DataFrame) -> Sheet:
    """With each measure's title and unit, and shares shown in percent."""
    table, key = sheet.table, [name for name in SERIES if name != "ad"]
    if "primary" in table:
        table = table.sort_values(["primary", "reliable"], ascending=False, kind="stable")
    meaning = table[key].merge(series.drop_duplicates(key), how="left", on=key)
    table = table.copy(deep=False)
    table.insert(len(SERIES), "title", meaning["title"].to_numpy())
    table.insert(len(SERIES) + 1, "unit", meaning["unit"].to_numpy())
    formats = np.where(meaning["kind"] == "share", _PERCENT, "0.00").tolist()
    numbers = [name for name in ("mean", "difference", "low", "high", "sd") if name in table]
    return sheet._replace(table=table, frozen_columns=len(SERIES), formats=dict.fromkeys(numbers, formats))


def _marked(sheet: Sheet, results: Results) -> Sheet:
    """In every row, so that the mark goes with whatever is copied out."""
    if not results.study.simulated:
        return sheet
    table = sheet.table.copy(deep=False)
    table.insert(sheet.frozen_columns, "simulated", "simulated", allow_duplicates=True)
    return sheet._replace(table=table)


def _summary_parts(summary: Overview, findings: list[str]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Headings, each with its labelled lines."""
    for answer in summary.answers:
        yield answer.verdict.headline, verdict_lines(answer.verdict)
    if not summary.answers:
        yield NO_ANSWER, [("", summary.why_no_answer)]
    yield "Also tested", [("", text) for text in summary.also]
    yield FURTHER_FINDINGS, [("", text) for text in findings]
    counts = [
        (title, "; ".join(f"{level}: {count}" for level, count in counts.items()))
        for title, counts in summary.people
    ]
    yield "Who took part", counts
    yield "To bear in mind", [("", text) for text in summary.cautions]


def _write_summary(book: Workbook, results: Results, sheets: list[Sheet], left_out: list[str]) -> None:
    summary = overview(results, ad_cards(results, views=[]))  # a workbook has no pictures
    simulated = results.study.simulated
    page = new_page(book, _SUMMARY, simulated)
    page.hide_gridlines(2)
    page.fit_to_pages(1, 0)
    page.set_column(0, 0, _LABEL_WIDTH)
    page.set_column(1, 1, _TEXT_WIDTH)
    look = {"text_wrap": True, "valign": "top", "quote_prefix": True}
    plain = book.add_format(look)
    bold = book.add_format(look | {"bold": True})
    title = book.add_format(look | {"bold": True, "font_size": 16})
    heading = book.add_format(look | {"bold": True, "font_size": 12, "font_color": BLUE})
    warning = book.add_format(look | {"bold": True, "font_color": RED})
    lines = [_SummaryLine("Study", summary.title, title, 16), _SummaryLine("", summary.subtitle, plain)]
    if simulated:
        lines.append(_SummaryLine("", SIMULATED, warning))
    contents = [(sheet.name, sheet.about) for sheet in sheets]
    if left_out:
        files = ", ".join(f"{name}.csv" for name in left_out)
        contents.append(("Not in this workbook", f"An analysis writes these beside its report: {files}."))
    for text, own in (*_summary_parts(summary, results.block_findings), ("Sheets", contents)):
        if own:
            lines += [_SummaryLine("", "", plain), _SummaryLine("", text, heading, 12)]
            lines += [_SummaryLine(label, words, plain) for label, words in own]
    for row, (label, text, style, size_pt) in enumerate(lines):
        height_pt = max(row_height_pt(label, _LABEL_WIDTH - 3), row_height_pt(text, _TEXT_WIDTH, size_pt))
        page.set_row(row, height_pt)
        write_text(page, row, 0, label, bold)
        write_text(page, row, 1, text, style)
