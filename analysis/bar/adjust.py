"""From raw recognition scores to bias-adjusted ones (the paper's equation 7)."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...core import bar_paper
from ...core.errors import UserError, naming
from ...core.names import require_one_spelling
from ...core.tables import read_table

# Intervals are drawn for this many scores at a time, which bounds the memory.
_BATCH = 1000


@dataclass(frozen=True)
class DiagnosticValues:
    """Positive and negative diagnostic values, as [draw, measure, threshold - 1]."""

    pdv: np.ndarray
    ndv: np.ndarray
    threshold: int  # the one to use unless another is asked for
    detector: str

    def at(self, threshold: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Draws of PDV and of NDV, as [draw, measure]."""
        threshold = self.threshold if threshold is None else threshold
        known = [int(at) + 1 for at in np.flatnonzero(np.isfinite(self.pdv[0, 0]))]
        if threshold not in known:
            span = f"{known[0]} to {known[-1]}" if len(known) > 1 else f"only {known[0]}"
            raise UserError(
                f"These diagnostic values are for a threshold of {span} fixations, not {threshold}."
            )
        return self.pdv[..., threshold - 1], self.ndv[..., threshold - 1]


def published_values() -> DiagnosticValues:
    """PDV and NDV at five fixations from Table 4 of Aribarg, Pieters and Wedel, Raising the BAR.

    On the paper's own data they give an ad-noted score of 90.4% where the true one was 80.5%.
    """
    pdv, ndv = np.full((2, 1, len(bar_paper.MEASURES), bar_paper.THRESHOLD), np.nan)
    pdv[0, :, -1] = bar_paper.PDV
    ndv[0, :, -1] = bar_paper.NDV
    return DiagnosticValues(pdv, ndv, bar_paper.THRESHOLD, "that of the paper's study")


def bar_score(
    raw: float | np.ndarray, pdv: float | np.ndarray, ndv: float | np.ndarray
) -> float | np.ndarray:
    """The share of readers who reached the fixation threshold, from the share who said yes (equation 7)."""
    return pdv * raw + (1 - ndv) * (1 - raw)


def adjust_scores(
    scores: str | Path | pd.DataFrame, values: DiagnosticValues, threshold: int | None = None
) -> pd.DataFrame:
    """Correct raw recognition scores, which need no eye tracking.

    Parameters
    ----------
    scores
        `ad, noted, associated, read_most`, each a proportion of all readers or blank. With a column
        `readers`, the intervals include the sampling error of the raw scores.
    values
        From `BarFit.values`, `read_diagnostic_values` or `published_values`.

    Returns
    -------
    pandas.DataFrame
        `ad, bar_noted, bar_associated, bar_read_most`, then their 95% intervals if `values` has draws.
    """
    table = _read_scores(scores)
    pdv, ndv = values.at(threshold)
    raw = table[list(bar_paper.MEASURES)].to_numpy(float)
    result = pd.DataFrame({"ad": table["ad"].to_numpy()})
    result[[f"bar_{measure}" for measure in bar_paper.MEASURES]] = bar_score(
        raw, pdv.mean(axis=0), ndv.mean(axis=0)
    )
    if len(pdv) > 1:
        readers = table["readers"].to_numpy(float) if "readers" in table else np.full(len(table), np.nan)
        for at, measure in enumerate(bar_paper.MEASURES):
            low, high = score_interval(raw[:, at], readers, pdv[:, at], ndv[:, at])
            result[f"bar_{measure}_low"], result[f"bar_{measure}_high"] = low, high
    return result


def score_interval(raw: np.ndarray, readers: np.ndarray, pdv: np.ndarray, ndv: np.ndarray) -> np.ndarray:
    """The 95% limits of BAR scores. A raw score whose number of readers is NaN is taken as exact."""
    rng = np.random.default_rng(0)
    limits = np.empty((2, len(raw)))
    for start in range(0, len(raw), _BATCH):
        batch = slice(start, start + _BATCH)
        share, count = raw[batch, None], readers[batch, None]
        # The posterior of each raw score, under the Jeffreys prior.
        draws = rng.beta(share * count + 0.5, (1 - share) * count + 0.5, (len(share), len(pdv)))
        scores = bar_score(np.where(np.isnan(count), share, draws), pdv, ndv)
        limits[:, batch] = np.quantile(scores, [0.025, 0.975], axis=1)
    return limits


def _read_scores(scores: str | Path | pd.DataFrame) -> pd.DataFrame:
    if isinstance(scores, pd.DataFrame):
        table, name = scores, "The scores"
        if missing := [column for column in ("ad", *bar_paper.MEASURES) if column not in table]:
            raise UserError(f"{name} have no column {', '.join(missing)}.")
    else:
        table = read_table(scores, [*bar_paper.MEASURES, "readers"], ["ad"], ["readers"], others=False)
        name = scores
    if "participant" in table or table.empty:
        raise UserError(f"{name}: give a row per ad, with the proportions of readers who said yes.")
    if (table["ad"].fillna("") == "").any():
        raise UserError(f"{name}: a row has no ad. Name it, or delete the row.")
    with naming(name):
        require_one_spelling(table["ad"], "ad")
    for column in table.columns.intersection([*bar_paper.MEASURES, "readers"]):
        least, most, remedy = (0, 1, "a proportion from 0 to 1, so 54% is 0.54")
        if column == "readers":
            least, most, remedy = (1, 1e9, "the number of people asked")
        in_range = pd.to_numeric(table[column], errors="coerce").between(least, most)
        bad = table[table[column].notna() & ~in_range]
        if len(bad):
            raise UserError(
                f"{name}, ad {bad['ad'].iloc[0]}: {column} is {bad[column].iloc[0]}. Give {remedy}."
            )
    raw = table[list(bar_paper.MEASURES)].astype(float)
    over = raw.max(axis=1) > raw["noted"] + 0.01
    if over.any():
        warnings.warn(
            f"{name}, ad {table['ad'][over].iloc[0]}: associated or read_most is above noted. "
            "They must be shares of all readers, not of those who noted the ad.",
            stacklevel=3,
        )
    return table
