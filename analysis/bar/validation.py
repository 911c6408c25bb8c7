"""The paper's two hold-out validations of BAR scores."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.bar import BarSettings
from ...core.errors import UserError
from .exposures import is_tracked, read_exposures
from .fit import fit_bar
from .tables import score_exposures

_HELD_ADS, _HELD_PEOPLE = 10 / 48, 40 / 185  # the paper's shares
_MIN_ADS, _MIN_PEOPLE = 20, 25


def for_predictions(settings: BarSettings) -> BarSettings:
    """A shorter run, for a fit of which only predictions are used: they mix far faster than coefficients."""
    return settings.model_copy(update={"chains": 2, "effective_samples": 100})


def validate_bar(exposures: str | Path | pd.DataFrame, settings: BarSettings | None = None) -> pd.DataFrame:
    """Refit without a fifth of the ads, and without a fifth of the people too, and score what was left out.

    Returns
    -------
    pandas.DataFrame
        As in the paper's Table 4: the mean absolute deviation over ads of raw and BAR scores from the
        true score, which is the share of readers who reached the fixation threshold.
    """
    settings = settings or BarSettings()
    table = read_exposures(exposures)
    table = table[is_tracked(table)]
    rng = np.random.default_rng(settings.seed)
    ads, people = sorted(set(table["ad"])), sorted(set(table["participant"]))
    if len(ads) < _MIN_ADS or len(people) < _MIN_PEOPLE:
        raise UserError(
            f"Hold-out validation needs at least {_MIN_ADS} ads and {_MIN_PEOPLE} people with gaze; "
            f"these data have {len(ads)} and {len(people)}."
        )
    new_ad = table["ad"].isin(rng.choice(ads, round(_HELD_ADS * len(ads)), replace=False))
    new_person = table["participant"].isin(
        rng.choice(people, round(_HELD_PEOPLE * len(people)), replace=False)
    )
    splits = {"ads": (~new_ad, new_ad), "ads_and_people": (~new_ad & ~new_person, new_ad & new_person)}
    rows = []
    for held_out, (kept, held) in splits.items():
        values = fit_bar(table[kept], for_predictions(settings)).values
        for sample, chosen in (("in", kept), ("out", held)):
            for measure, scores in score_exposures(table[chosen], values).groupby("measure", sort=False):
                row = {"held_out": held_out, "sample": sample, "measure": measure, "ads": len(scores)}
                for kind in ("raw", "bar"):
                    row[f"mad_{kind}"] = (scores[kind] - scores["true"]).abs().mean()
                rows.append(row)
    result = pd.DataFrame(rows)
    return result.assign(improvement=1 - result["mad_bar"] / result["mad_raw"].where(result["mad_raw"] > 0))
