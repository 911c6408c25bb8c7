"""Which series the findings test."""

from collections.abc import Sequence

import pandas as pd

from ...configs.design import versions_by_ad
from ...configs.regions import WHOLE
from ...configs.study import StudyConfig
from .values import WEB_AD

_ATTENTION = "dwell_s"
# In order of preference.
_REGIONS = ("brand", WEB_AD)
_WEB_ANSWERS = ("rank", "annoying")
# Asked before the ads are seen, so it is no effect of theirs.
_BEFOREHAND = ("familiarity",)


def is_primary(series: pd.DataFrame, named: Sequence[str]) -> pd.Series:
    """The measures that the study names or, by default, a few for each block.

    Those are its first rating of the ads (on the web, their rank or else annoyance), their recall, and
    dwell on the brand. A block with none of these has dwell on the whole ad.
    """
    if named:
        is_option = series["measure"].str.startswith(tuple(f"{name}: " for name in named))
        return series["is_compared"].astype(bool) & (series["measure"].isin(named) | is_option)
    primary = pd.Series(False, series.index)
    about_ads = series[(series["ad"] != "") & (series["measure"] == series["source"])]
    for _, own in about_ads.groupby("block", sort=False):
        recall = own["measure"][own["topic"] == "recall"]
        chosen = own["measure"].isin([*_answers(own)[:1], *recall[:1]])
        dwell = own["measure"] == _ATTENTION
        regions = own["region"].str.casefold()
        known = [region for region in _REGIONS if (dwell & (regions == region)).any()]
        if known:
            chosen |= dwell & (regions == known[0])
        elif not chosen.any():
            chosen = dwell & (regions == WHOLE)
        primary[own.index] = chosen
    return primary


def _answers(series: pd.DataFrame) -> list[str]:
    """A block's answers about its ads, the foremost first."""
    answers = series[(series["topic"] == "answer") & ~series["measure"].isin(_BEFOREHAND)]
    on_the_web = set(answers["measure"][answers["region"] == WEB_AD])
    return [*(name for name in _WEB_ANSWERS if name in on_the_web), *answers["measure"]]


def has_verdict(config: StudyConfig, measure: str, by_default: bool = True) -> bool:
    """Whether a primary verdict compares a block's ads on this measure, so that the block need not."""
    if config.conditions or versions_by_ad(config.session_blocks):
        return False
    return measure in config.results.primary if config.results.primary else by_default
