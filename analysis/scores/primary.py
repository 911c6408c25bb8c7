"""Which series the findings test."""

from collections.abc import Sequence

import pandas as pd

from ...configs.regions import WHOLE

_ATTENTION = "dwell_s"
# In order of preference. On a web page, the ad is a region.
_REGIONS = ("brand", "ad")


def is_primary(series: pd.DataFrame, named: Sequence[str]) -> pd.Series:
    """The measures that the study names or, by default, a few for each block.

    Those are its first rating of the ads, their recall, and dwell on the brand. A block with none of
    these has dwell on the whole ad.
    """
    is_option = series["measure"].str.startswith(tuple(f"{name}: " for name in named))
    if named:
        return series["is_compared"].astype(bool) & (series["measure"].isin(named) | is_option)
    primary = pd.Series(False, series.index)
    about_ads = series[(series["ad"] != "") & (series["measure"] == series["source"])]
    for _, own in about_ads.groupby("block", sort=False):
        firsts = [own["measure"][own["topic"] == topic][:1] for topic in ("answer", "recall")]
        chosen = own["measure"].isin(pd.concat(firsts))
        dwell = own["measure"] == _ATTENTION
        regions = own["region"].str.casefold()
        known = [region for region in _REGIONS if (dwell & (regions == region)).any()]
        if known or not chosen.any():
            chosen |= dwell & (regions == (known[0] if known else WHOLE))
        primary[own.index] = chosen
    return primary
