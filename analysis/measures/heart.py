"""The heart while each stimulus showed, as rows of the measures table."""

import pandas as pd

from ...configs.blocks import Block
from ..heart import hrv_spans
from ..study.person import Person


def heart_measures(person: Person, block: Block) -> pd.DataFrame:
    trials = person.trials("pulse", block)
    shown = trials[(trials["role"] == "exposure") & (trials["stimulus"] != "")]
    shown = shown.join(person.session.shown_spans, on="trial", how="inner").reset_index(drop=True)
    if shown.empty:
        return pd.DataFrame()
    spans = hrv_spans(person.beats, shown["onset_s"], shown["offset_s"], person.study.config.pulse)
    table = pd.concat([shown.reindex(columns=["stimulus", "viewing"]), spans], axis=1)
    return table.melt(["stimulus", "viewing", "reason"], ["heart_rate_bpm", "rmssd_ms"], "measure")
