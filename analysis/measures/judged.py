"""What the rating, paired-comparison and detection blocks add to the measures table."""

import pandas as pd

from ...configs.blocks.judgments import JudgmentBlock, PairsBlock, RatingsBlock
from .answers import scale_kind
from .measure import MeasureKind
from .options import scale_values


def judged_kinds(block: JudgmentBlock) -> list[MeasureKind]:
    if isinstance(block, RatingsBlock):
        return [scale_kind("rating", block.question, block.options)]
    if isinstance(block, PairsBlock):
        meaning = f"“{block.question}” The share of its pairs in which the person chose it."
        return [MeasureKind("share_won", "Share of its pairs won", "number", "", meaning, "answer")]
    detected = f"“{block.question}” The share of its showings, at any level, in which the person noticed it."
    false_alarms = f"“{block.question}” The share of catch trials in which the person said yes."
    return [
        MeasureKind("share_detected", "Share of its showings noticed", "number", "", detected, "answer"),
        MeasureKind("false_alarm_rate", "False alarm rate", "number", "", false_alarms, "answer"),
    ]


def judged_measures(block: JudgmentBlock, judgments: pd.DataFrame) -> pd.DataFrame:
    """From one person's trials: a mean for each item."""
    if isinstance(block, RatingsBlock):
        numbers = dict(enumerate(scale_values(block.options), 1))
        rows = judgments.assign(measure="rating", value=judgments["value"].map(numbers))
    elif isinstance(block, PairsBlock):
        rows = judgments.melt("chosen", ["left", "right"], "side", "item")
        rows = rows.assign(measure="share_won", value=rows["item"] == rows["chosen"])
    else:
        is_present = judgments["present"].astype(bool)
        rows = judgments.assign(
            item=judgments["item"].where(is_present, ""),
            measure=is_present.map({True: "share_detected", False: "false_alarm_rate"}),
            value=judgments["seen"],
        )
    means = rows.astype({"value": float}).groupby(["item", "measure"], sort=False)["value"].mean()
    return means.reset_index().rename(columns={"item": "stimulus"})
