"""Comparisons of a measure from which a modelled part was taken, as the light's is from the pupil.

The model's error is much the same in everyone, so more people do not shrink it. Where two levels had
different parts taken, a share of that difference is added to each end of the interval.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ..comparison import critical_t
from .pairs import PAIRED_TESTS
from .values import SERIES

# In simulations, the light model missed by up to a third of what it took.
DOUBTED_SHARE = 0.5
_PAIR = [*SERIES, "by", "level_a", "level_b"]


def with_parts_tested(series: pd.DataFrame) -> pd.DataFrame:
    """So that each comparison of an adjusted measure has one of the part that was taken from it."""
    adjusted = series[series["adjusted_by"] != ""]
    primary = adjusted[adjusted["is_primary"].astype(bool)]
    is_part = series["measure"].isin(adjusted["adjusted_by"])
    is_primary = series["is_primary"].mask(is_part, series["measure"].isin(primary["adjusted_by"]))
    return series.assign(is_compared=series["is_compared"].astype(bool) | is_part, is_primary=is_primary)


def with_doubt(table: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """With the adjusted measures' intervals and p widened, and without the comparisons of their parts."""
    is_part = table["measure"].isin(series["adjusted_by"])
    if not is_part.any():
        return table
    parts = table[is_part]
    table = table[~is_part].reset_index(drop=True)
    own = table[table["adjusted_by"] != ""]
    wanted = own[_PAIR].assign(measure=own["adjusted_by"]).astype(str)
    taken = parts[_PAIR].astype(str).assign(taken=parts["difference"]).drop_duplicates(_PAIR)
    doubt = DOUBTED_SHARE * abs(wanted.merge(taken, how="left")["taken"].to_numpy(float))
    difference, low, high, p = own[["difference", "low", "high", "p"]].to_numpy(float).T
    people_a, people_b = own[["people_a", "people_b"]].to_numpy(float).T
    df = np.where(own["test"].isin(PAIRED_TESTS), people_a - 1, people_a + people_b - 2)
    error = (high - difference) / critical_t(df)
    p = np.maximum(p, 2 * stdtr(df, -np.maximum(abs(difference) - doubt, 0) / error))
    table.loc[own.index, ["low", "high", "p"]] = np.c_[low - doubt, high + doubt, p]
    return table
