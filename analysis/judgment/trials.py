"""Signal detection from whichever kind of table a user has."""

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ..table_checks import choose, has_columns, numbers_in, refuse_rows, require_columns
from .detection import FORCED_COLUMNS, YES_NO_COLUMNS, forced_choice_detection, yes_no_detection
from .probit import Scale
from .roc import NOISE_WORDS, rating_detection

TESTS = ("yes_no", "confidence", "forced_choice")
_FORCED_TRIAL_COLUMNS = ("alternatives", "correct")
_YES = {"yes", "y", "true", "1", "1.0", "old", "signal", "target", "present", "seen", "correct"}
_NO = NOISE_WORDS | {"n", "0.0", "incorrect", "wrong"}


def signal_detection(table: pd.DataFrame, *, correction: str = "half", noise: str | None = None) -> Scale:
    """d′, bias and the ROC from counts, ratings or trials.

    Parameters
    ----------
    table
        One of: `hits, misses, false_alarms, correct_rejections` (see `yes_no_detection`);
        `group, category, count` (`rating_detection`); `alternatives, correct, trials`
        (`forced_choice_detection`); or a row for each trial, as `old, response` with the response yes, no
        or a confidence rating, or as `alternatives, correct`. Trials may have `participant`, `condition`,
        and `test` (yes_no, confidence or forced_choice); each condition and test is scored apart.
    """
    if has_columns(table, YES_NO_COLUMNS):
        return yes_no_detection(table, correction)
    if has_columns(table, ("group", "category")):
        return rating_detection(table, noise=noise)
    if has_columns(table, FORCED_COLUMNS):
        return forced_choice_detection(table, correction)
    for column in ("condition", "test"):
        if column in table:
            require_columns(table, [column])
            return _each(table, column, correction)
    layouts = (("old", "response"), _FORCED_TRIAL_COLUMNS, YES_NO_COLUMNS, ("group", "category", "count"))
    if require_columns(table, *layouts) == _FORCED_TRIAL_COLUMNS:
        return score_trials(table, "forced_choice", correction)
    words = _words(table["response"])
    is_yes_or_no = words.isin(_YES | _NO).all()
    rated = not is_yes_or_no and pd.to_numeric(words, errors="coerce").notna().mean() > 0.5
    if rated and words.nunique() == 2:
        raise UserError(
            "response takes two values, but which means yes is unclear. Use yes and no, or 1 and 0."
        )
    return score_trials(table, "confidence" if rated else "yes_no", correction)


def score_trials(trials: pd.DataFrame, test: str, correction: str = "half") -> Scale:
    """Score the trials of one test: by person and pooled, or for confidence ratings pooled only."""
    choose(test, TESTS, "test")
    people = ["participant"] if "participant" in trials else []
    if test == "forced_choice":
        require_columns(trials, [*people, "alternatives", "correct"])
        counts = trials[people].assign(
            alternatives=numbers_in(trials, "alternatives"), correct=truths_in(trials, "correct"), trials=1
        )
        counts = counts.groupby([*people, "alternatives"], sort=False, as_index=False).sum()
        return forced_choice_detection(pd.DataFrame(counts), correction)
    require_columns(trials, [*people, "old", "response"])
    old = truths_in(trials, "old")
    if old.all() or not old.any():
        raise UserError("Signal detection needs trials of both old and new items.")
    if test == "confidence":
        ratings = trials[people].assign(
            group=np.where(old, "old", "new"), category=numbers_in(trials, "response")
        )
        return rating_detection(ratings)
    yes = truths_in(trials, "response")
    counts = pd.DataFrame(
        {
            "hits": old & yes,
            "misses": old & ~yes,
            "false_alarms": ~old & yes,
            "correct_rejections": ~old & ~yes,
        }
    )
    if not people:
        return yes_no_detection(counts.sum().to_frame().T, correction)
    counts = counts.groupby(trials["participant"].to_numpy(), sort=False).sum()
    return yes_no_detection(counts.rename_axis("participant").reset_index(), correction)


def truths_in(table: pd.DataFrame, column: str) -> np.ndarray:
    words = _words(table[column])
    refuse_rows(
        table, ~words.isin(_YES | _NO).to_numpy(), f"{column} must be yes or no, true or false, or 1 or 0."
    )
    return words.isin(_YES).to_numpy()


def _words(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(pd.Categorical([str(value).strip().casefold() for value in values])[codes])


def _each(table: pd.DataFrame, column: str, correction: str) -> Scale:
    """Score the trials of each condition or test apart, and label the results with it."""
    parts = {}
    for name, rows in table.groupby(column, sort=False):
        if column == "test":
            parts[str(name)] = score_trials(rows, str(name).casefold(), correction)
        else:
            parts[str(name)] = signal_detection(rows.drop(columns=column), correction=correction)

    def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, names=[column, None]).reset_index(column).reset_index(drop=True)

    estimates = stacked({name: part.table for name, part in parts.items()})
    details = stacked({name: part.details for name, part in parts.items()})
    statistics = {
        f"{name} {key}": value for name, part in parts.items() for key, value in part.statistics.items()
    }
    notes = list(dict.fromkeys(note for part in parts.values() for note in part.notes))
    return Scale(estimates, statistics, notes, details)
