"""A context's own rows of the measures table: viewability, watching and skipping."""

from functools import partial

import numpy as np
import pandas as pd

from ....configs.blocks.context import ContextBlock
from ...measures.measure import MeasureKind
from ...study.rows import joined
from ..web.measures import OF_THE_AD

_share = partial(MeasureKind, kind="share")
_seconds = partial(MeasureKind, kind="amount", unit="s")
_IN_VIEW = [
    _share("reached", "Came on the screen", description="1 if any part of the ad was ever on the screen."),
    *OF_THE_AD,
]
_WATCHING = [
    _seconds("watched_s", "Watched", description="How much of the video played on the screen, counted once."),
    _share("completed", "Watched to the end", description="1 if all of the video played on the screen."),
]
_SKIPPING = [
    _share("skipped", "Skipped", description="1 if the ad was skipped. Only for ads that could be."),
    # Those who skip one version are not those who skip another, so versions are compared on `watched_s`.
    _seconds(
        "skip_s",
        "Skipped at",
        kind="number",
        description="The time in the ad at which it was skipped, among those who skipped it.",
        is_compared=False,
    ),
]


def context_kinds(block: ContextBlock) -> list[MeasureKind]:
    kinds = [*_IN_VIEW, *_WATCHING]
    return kinds + _SKIPPING if block.has_skip_button else kinds


def context_measures(ads: pd.DataFrame, block: ContextBlock) -> pd.DataFrame:
    """From one person's rows. A measure that an ad cannot have gets no row."""
    is_video, is_skippable = ads["format"] == "video", ads["skippable_after_s"].notna()
    parts = []
    for kind in context_kinds(block):
        if kind in _WATCHING:
            own = ads[is_video]
        elif kind in _SKIPPING:
            own = ads[is_skippable]
        else:
            own = ads
        values = own[kind.name].to_numpy(float)
        why_blank = np.where(own["repeated"], "repeated", "not skipped")
        reason = np.where(np.isnan(values), why_blank, "")
        columns = {"stimulus": own["stimulus"], "measure": kind.name, "value": values, "reason": reason}
        parts.append(pd.DataFrame(columns))
    return joined(parts)
