"""Applies the study's exclusion rules."""

import pandas as pd

from ...configs.exclusions import ExclusionRules


def find_exclusions(quality: pd.DataFrame, rules: ExclusionRules) -> pd.DataFrame:
    lossy = quality[quality["gaze_loss"] > rules.max_gaze_loss]
    return lossy[["trial"]].assign(measure="gaze", rule="max_gaze_loss", reason="too much gaze was lost")
