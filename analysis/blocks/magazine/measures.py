"""What a magazine adds to the `measures` table."""

import pandas as pd

from ....configs.blocks.magazine import MagazineBlock
from ....core.bar_paper import MEASURES
from ...measures.measure import MeasureKind
from ...study.rows import joined
from ..recognition import recognition_kinds, recognition_measures
from .rows import MagazineRows

_STARCH = {
    "noted": ("Ad noted", "1 if the reader claimed to have seen the ad, in the through-the-book test."),
    "associated": ("Brand associated", "1 if they claimed to have noticed its brand. Not noting it is 0."),
    "read_most": (
        "Read most",
        "1 if they claimed to have read half of its text or more. Not noting it is 0.",
    ),
}


def magazine_kinds(block: MagazineBlock) -> list[MeasureKind]:
    familiarity = MeasureKind(
        "familiarity",
        "Brand familiarity",
        "scale",
        description="How well the reader knew the ad's brand before reading, from 0 to 3.",
        topic="answer",
        values=(0, 1, 2, 3),
        labels=block.texts.familiarity_options,
    )
    starch = [
        MeasureKind(name, title, "share", description=description, topic="recall")
        for name, (title, description) in _STARCH.items()
        if "through_the_book" in block.tests
    ]
    return [*starch, familiarity, *recognition_kinds(block, block.texts.confidence_options)]


def magazine_measures(rows: MagazineRows) -> pd.DataFrame:
    """An ad that someone met in another test has no Starch rows."""
    by_ad = rows.exposures.rename(columns={"ad": "stimulus"})
    asked = by_ad.melt("stimulus", [*MEASURES, "familiarity"], "measure").dropna(subset="value")
    return joined([asked, recognition_measures(rows.recognition_trials)])
