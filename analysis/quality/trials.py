"""Data quality, trial by trial."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from ..person import Person


def trial_quality(person: "Person") -> pd.DataFrame:
    table = person.session.trials[["trial", "kind", "stimulus", "outcome"]].copy()
    gaze, trials = person.session["gaze"], person.session.trials
    valid_s = gaze["time_s"][gaze["x_px"].notna()].to_numpy()
    valid = np.searchsorted(valid_s, trials["end_s"]) - np.searchsorted(valid_s, trials["start_s"])
    due = (trials["end_s"] - trials["start_s"]) / gaze["time_s"].diff().median()
    return table.assign(gaze_loss=(1 - valid / due).clip(0, 1))
