"""What a reader must know to take a scorecard's row rightly."""

from collections.abc import Collection

import pandas as pd

from ...configs.blocks.stills import StillsBlock
from ...configs.study import Study
from ...core.words import counted


def head_start_caveat(study: Study, block: str, has_versions: bool) -> str:
    viewers = "most viewers of at least one version" if has_versions else "most viewers"
    text = f"Not ranked or judged: {viewers} were already looking here when it appeared."
    if any(one.name == block and one.fixation_s > 0 for one in study.blocks_of(StillsBlock)):
        text += " A cross stood in the middle before it; setting “Fixation cross (s)” to 0 removes that."
    return text


def missing_people(measures: pd.DataFrame, names: Collection[str]) -> dict[tuple, str]:
    """By block, ad and measure, for the measures named: how many viewers have no value, and why."""
    rows = measures[measures["measure"].isin(names)]
    rows = rows[rows["viewing"] == 1]
    key = ["block", "ad", "measure"]
    has_any = rows["value"].notna().groupby([rows[name] for name in (*key, "participant")]).transform("any")
    missing = rows[~has_any & (rows["reason"] != "")].drop_duplicates([*key, "participant"])
    sentences = {}
    for place, reasons in missing.groupby(key)["reason"]:
        counts = reasons.value_counts()
        why = counts.index[0] if len(counts) == 1 else f"for {counts.iloc[0]} of them, {counts.index[0]}"
        sentences[place] = f"No figure for {counted(len(reasons), 'person', 'people')}: {why}."
    return sentences
