"""Attention to each stimulus and region, as rows of the measures table."""

import pandas as pd

from ..aoi.metrics import LOOKED, NOT_LOOKED, NOT_SHOWN

_MEASURES = ["seen", "shown_s", "dwell_s", "dwell_share", "fixation_count", "fixation_duration_s"]
_MEASURES += ["time_to_first_fixation_s", "revisit_count"]


def attention_measures(attention: pd.DataFrame) -> pd.DataFrame:
    if attention.empty:
        return pd.DataFrame()
    shown = attention[attention["status"] != NOT_SHOWN]
    shown = shown.assign(
        seen=shown["status"].map({LOOKED: 1.0, NOT_LOOKED: 0.0}),
        viewing=(shown["exposure"] == "viewing 2") + 1,
    )
    table = shown.melt(["stimulus", "viewing", "region", "status"], _MEASURES, "measure")
    return table.assign(reason=table.pop("status").where(table["value"].isna(), ""))
