"""How long each stimulus and region showed, and the attention that it got."""

import math
from functools import partial
from typing import Any

import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.common import StimulusBlock
from ...configs.study import Study
from ..aoi.metrics import LOOKED, NOT_LOOKED, NOT_SHOWN, NOT_TRACKED
from ..study.person import Person
from .exposures import Exposures
from .measure import Measure, MeasureKind

_kind = partial(MeasureKind, topic="attention")
_SHOWN = [_kind("shown_s", "Time shown", "amount", "s", "Time for which some of the region could be seen.")]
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


def _rows(kinds: list[MeasureKind], person: Person, exposures: Exposures) -> pd.DataFrame:
    viewings = {viewing_name(viewing): viewing for viewing in exposures.trials["viewing"]}
    # A total over only some of a stimulus's showings would be too low.
    left_out = exposures.left_out("gaze")
    showings = exposures.showings.itertuples() if left_out else ()
    partly_known = {(one.stimulus, one.viewing) for one in showings if one.trial in left_out}
    showings = exposures.showings.itertuples() if person.repeated else ()
    repeated = {(one.stimulus, one.viewing) for one in showings if one.trial in person.repeated}
    rows = []
    records: list[dict[Any, Any]] = exposures.attention.to_dict("records")
    for row in records:
        if row["status"] == NOT_SHOWN:
            continue
        viewing = viewings.get(row["exposure"], 1)
        if partly_known and (exposures.label_of(row["stimulus"]), viewing) in partly_known:
            row.update({kind.name: math.nan for kind in _LOOKING}, status=NOT_TRACKED)
        if repeated and (exposures.label_of(row["stimulus"]), viewing) in repeated:
            row.update({kind.name: math.nan for kind in _SHOWN}, status="repeated")
        row["fixated"] = {LOOKED: 1.0, NOT_LOOKED: 0.0}.get(row["status"], math.nan)
        for kind in kinds:
            reason = row["status"] if math.isnan(row[kind.name]) else ""
            rows.append((row["stimulus"], viewing, row["region"], kind.name, row[kind.name], reason))
    return pd.DataFrame(
        rows, columns=pd.Index(["stimulus", "viewing", "region", "measure", "value", "reason"])
    )


TIME_SHOWN = Measure("scenes", partial(_kinds, _SHOWN), partial(_rows, _SHOWN))
ATTENTION = Measure("gaze", partial(_kinds, _LOOKING), partial(_rows, _LOOKING))
