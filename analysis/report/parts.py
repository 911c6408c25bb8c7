"""What an analysis hands to the report. All text is plain, and is escaped on the way out."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    import matplotlib.figure
    from PIL.Image import Image


class Figure(NamedTuple):
    # Also the name of its file in results/figures.
    name: str
    caption: str
    figure: "matplotlib.figure.Figure | Element"


class Table(NamedTuple):
    """A table for reading: few columns, headed as they should be printed. Numbers are rounded for it."""

    caption: str
    frame: pd.DataFrame
    # Where the rows are that a long table has no room for.
    rest_in: str = "the CSV tables"


class Pictures(NamedTuple):
    """A row of labelled pictures, such as thumbnails or heat maps. They are stored at the size given."""

    caption: str
    pictures: list[tuple[str, "Image"]]


class Note(NamedTuple):
    """A caution, or the reason why a number is not given."""

    text: str


class Heading(NamedTuple):
    text: str
    # The ad that what follows is about, if any. Its scorecard links here.
    ad: str = ""


Part = str | Figure | Table | Pictures | Note | Heading


class Section(NamedTuple):
    title: str
    parts: list[Part]


@dataclass
class Summary:
    """Results. Summaries add up, in order."""

    # Each becomes results/NAME.csv, and its columns are described in analysis/dictionary.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    # A sentence or two each, in plain words and with their uncertainty. They open the report.
    findings: list[str] = field(default_factory=list)
    # Sentences for the methods section: the procedure and the analysis as they were carried out.
    methods: list[str] = field(default_factory=list)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.tables | other.tables,
            self.sections + other.sections,
            self.findings + other.findings,
            self.methods + other.methods,
        )


def interval(value: float, low: float, high: float, digits: int = 2) -> str:
    """Such as "0.42 (0.35 to 0.50)". A missing interval is left out, and so is one of no width.

    That comes of a few people who all gave the same answer, and would read as certainty.
    """
    if math.isnan(value):
        return ""
    spread = f" ({rounded(low, digits)} to {rounded(high, digits)})" if abs(high - low) > 0 else ""
    return f"{rounded(value, digits)}{spread}"


def rounded(value: float, digits: int) -> str:
    """With no minus sign before a zero."""
    return f"{round(float(value), digits) + 0:.{digits}f}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def stacked(tables: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    """Tables one below the other, with their keys in a first column."""
    filled = {key: table for key, table in tables.items() if len(table)}
    return (
        pd.concat(filled, names=[name]).reset_index(level=0).reset_index(drop=True)
        if filled
        else pd.DataFrame()
    )
