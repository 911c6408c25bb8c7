"""How long each stimulus and region showed, and the attention that it got."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.common import StimulusBlock
from ...configs.study import Study
from ..aoi.metrics import LOOKED, NOT_LOOKED, NOT_SHOWN, NOT_TRACKED
from ..study.person import Person
from .exposures import Exposures
from .measure import Measure, MeasureKind

_kind = partial(MeasureKind, topic="attention")
_SHOWN = [
    _kind("shown_s", "Time shown", "amount", "s", "Time for which some of the region could be seen."),
    _kind(
        "screen_area_pct",
        "Size on the screen",
        "amount",
        "%",
        "The percentage of the screen that the region took, averaged over the time shown.",
        # A size is a fact about the ad, which no sample of people is needed to test.
        is_compared=False,
    ),
]
_LOOKING = [
    _kind("fixated", "Looked at", "share", "", "1 if the region was fixated at all, and otherwise 0."),
    _kind("dwell_s", "Dwell", "amount", "s", "Time for which raw gaze samples lay in the region."),
    _kind(
        "dwell_share",
        "Share of the time",
        "amount",
        "",
        "dwell_s over the time for which the region showed and gaze is known.",
    ),
    _kind("fixation_count", "Fixations", "amount", "", "Fixations in the region."),
    _kind("fixation_duration_s", "Fixation time", "amount", "s", "The summed length of its fixations."),
    _kind(
        "time_to_first_fixation_s",
        "Time to first look",
        "latency",
        "s",
        "Time for which the stimulus had been showing when the region was first fixated.",
    ),
    _kind(
        "time_to_first_fixation_from_region_s",
        "Time to first look, once in view",
        "latency",
        "s",
        "Time for which the region itself had been showing when it was first fixated.",
    ),
    _kind("revisit_count", "Revisits", "amount", "", "Visits to the region after the first."),
]


def viewing_name(viewing: int) -> str:
    """The `exposure` of `Person.attention` for a block that shows its stimuli more than once."""
    return f"viewing {viewing}"


def _kinds(kinds: list[MeasureKind], study: Study, block: Block) -> list[MeasureKind]:
    return kinds if isinstance(block, StimulusBlock) else []


class Terms(NamedTuple):
    """How the attention to one stimulus in one exposure counts."""

    viewing: int
    # Some of its showings were left out, so a total would be too low.
    is_partly_known: bool
    is_repeated: bool


def terms_of(person: Person, exposures: Exposures) -> Callable[[str, str], Terms]:
    """A function of the exposure and the stimulus."""
    viewings = {viewing_name(viewing): viewing for viewing in exposures.trials["viewing"]}
    left_out = exposures.left_out("gaze")
    showings = list(exposures.showings.itertuples()) if left_out or person.repeated else []
    partly_known = {(one.stimulus, one.viewing) for one in showings if one.trial in left_out}
    repeated = {(one.stimulus, one.viewing) for one in showings if one.trial in person.repeated}

    def terms(exposure: str, stimulus: str) -> Terms:
        viewing = viewings.get(exposure, 1)
        label = exposures.label_of(stimulus) if showings else stimulus
        showing = label, viewing
        return Terms(viewing, showing in partly_known, showing in repeated)

    return terms


def attention_rows(
    attention: pd.DataFrame, terms: Sequence[Terms], kinds: Sequence[MeasureKind] = (*_SHOWN, *_LOOKING)
) -> pd.DataFrame:
    """Rows of the measures table, indexed by the place of the row of `attention` that each is from."""
    viewing, is_partly_known, is_repeated = np.array(terms, int).reshape(-1, len(Terms._fields)).T
    status = attention["status"].to_numpy(object)
    shown = np.flatnonzero(status != NOT_SHOWN)
    status = np.where(is_partly_known, NOT_TRACKED, status)
    status = np.where(is_repeated, "repeated", status)
    fixated = np.select([status == LOOKED, status == NOT_LOOKED], [1.0, 0.0], np.nan)
    columns = []
    for kind in kinds:
        column = fixated if kind.name == "fixated" else attention[kind.name].to_numpy(float)
        is_unknown = is_repeated if kind in _SHOWN else is_partly_known
        columns.append(np.where(is_unknown, np.nan, column))
    values = np.transpose(columns)[shown].ravel()
    at = shown.repeat(len(kinds))
    rows = {
        "stimulus": attention["stimulus"].to_numpy(object)[at],
        "viewing": viewing[at],
        "region": attention["region"].to_numpy(object)[at],
        "measure": np.tile(np.array([kind.name for kind in kinds], object), len(shown)),
        "value": values,
        "reason": np.where(np.isnan(values), status[at], ""),
    }
    return pd.DataFrame(rows, index=at)


def _rows(kinds: list[MeasureKind], person: Person, exposures: Exposures) -> pd.DataFrame:
    attention = exposures.attention
    if attention.empty:
        return pd.DataFrame()
    terms = map(terms_of(person, exposures), attention["exposure"], attention["stimulus"])
    return attention_rows(attention, list(terms), kinds)


TIME_SHOWN = Measure("scenes", partial(_kinds, _SHOWN), partial(_rows, _SHOWN))
ATTENTION = Measure("gaze", partial(_kinds, _LOOKING), partial(_rows, _LOOKING))
