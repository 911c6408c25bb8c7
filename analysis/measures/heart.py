"""Heart rate and RMSSD while each stimulus showed, over the block as a whole, and against rest."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.baseline import BaselineBlock
from ...configs.blocks.common import StimulusBlock
from ...configs.study import Study
from ..study.person import Person
from .exposures import Exposures, joined_spans
from .measure import Measure, MeasureKind
from .pooled_beats import pooled_hrv

# Limits on time rather than on beats, which would keep only the people whose hearts are quick.
SHORTEST_RATE_S, SHORTEST_RMSSD_S = 2, 10
# A picture that is planned for 10 s may miss that by a frame.
_FRAME_S = 0.05

_kind = partial(MeasureKind, topic="heart")
_LEVELS = [
    _kind("heart_rate_bpm", "Heart rate", "number", "bpm", "From the mean of the trusted beat intervals."),
    _kind(
        "rmssd_ms",
        "RMSSD",
        "amount",
        "ms",
        "The root mean square of the differences between successive trusted beat intervals.",
    ),
]
_CHANGES = [
    _kind(
        "heart_rate_change_bpm",
        "Heart rate against rest",
        "number",
        "bpm",
        "heart_rate_bpm minus that of the nearest usable rest.",
    ),
    _kind(
        "rmssd_change_pct",
        "RMSSD against rest",
        "number",
        "%",
        "The percent by which rmssd_ms exceeds that of the nearest usable rest.",
    ),
]


class Figure(NamedTuple):
    value: float = math.nan
    reason: str = ""


def nearest_rest(person: Person, block: Block) -> tuple[float, float] | None:
    """The start and end of the one rest that serves the whole block, so that its stimuli can be compared.

    It is the usable rest with the fewest exposures between it and the block, and of two the one before it.
    """
    trials = person.session.trials
    rests = person.trials("pulse").query("role == 'rest'")
    exposures = trials[trials["role"] == "exposure"]
    own_s = exposures["start_s"][exposures["block"] == block.name]
    if rests.empty or own_s.empty:
        return None
    faults = person.quality.set_index("trial")["pulse_fault"]

    def remoteness(rest: dict) -> tuple[bool, int, bool, float]:
        is_after = rest["start_s"] > own_s.min()
        from_s, to_s = (own_s.max(), rest["start_s"]) if is_after else (rest["start_s"], own_s.min())
        between = exposures["start_s"].between(from_s, to_s, inclusive="neither").sum()
        return bool(faults[rest["trial"]]), between, is_after, to_s - from_s

    rest = min(rests.to_dict("records"), key=remoteness)
    return rest["start_s"], rest["end_s"]


def _kinds(study: Study, block: Block) -> list[MeasureKind]:
    if isinstance(block, StimulusBlock):
        return [*_LEVELS, *_CHANGES]
    return _LEVELS if isinstance(block, BaselineBlock) else []


def _rows(person: Person, exposures: Exposures) -> pd.DataFrame:
    is_rest = isinstance(exposures.block, BaselineBlock)
    trials = exposures.trials[exposures.trials["role"] == ("rest" if is_rest else "exposure")]
    if trials.empty:
        return pd.DataFrame()
    whole = trials[["trial", "viewing"]].assign(
        stimulus="", onset_s=trials["start_s"], offset_s=trials["end_s"]
    )
    spans = pd.concat([one for one in (exposures.showings, whole) if len(one)], ignore_index=True)
    left_out = person.exclusions[person.exclusions["measure"] == "pulse"].set_index("trial")["reason"]
    spans["reason"] = spans["trial"].map(left_out)
    key = ["stimulus", "viewing"]
    usable = joined_spans(spans[spans["reason"].isna()], key)
    settings = person.study.config.pulse
    figures = {key: _figures(row) for key, row in pooled_hrv(person.beats, usable, key, settings).iterrows()}

    at_rest = (Figure(reason="no usable rest"),) * 2
    if rest_s := nearest_rest(person, exposures.block):
        rest = pd.DataFrame({"rest": [1], "onset_s": rest_s[0], "offset_s": rest_s[1]})
        found = _figures(pooled_hrv(person.beats, rest, ["rest"], settings).iloc[0])
        at_rest = tuple(Figure(one.value, f"rest: {one.reason}" if one.reason else "") for one in found)
    rest_rate, rest_rmssd = at_rest

    kinds, rows = _kinds(person.study, exposures.block), []
    for (stimulus, viewing), reason in spans.groupby(key, sort=False)["reason"].first().items():  # type: ignore[misc]
        rate, rmssd = figures.get((stimulus, viewing), (Figure(reason=reason),) * 2)
        rate_change = Figure(rate.value - rest_rate.value, rate.reason or rest_rate.reason)
        rmssd_change = Figure(100 * (rmssd.value / rest_rmssd.value - 1), rmssd.reason or rest_rmssd.reason)
        for kind, figure in zip(kinds, (rate, rmssd, rate_change, rmssd_change), strict=False):
            rows.append({"stimulus": stimulus, "viewing": viewing, "measure": kind.name, **figure._asdict()})
    return pd.DataFrame(rows)


def _figures(pooled: pd.Series) -> tuple[Figure, Figure]:
    """The heart rate and the RMSSD."""

    def figure(value: float, shortest_s: float) -> Figure:
        if pooled["duration_s"] < shortest_s - _FRAME_S:
            return Figure(reason=f"shorter than {shortest_s} s")
        if pooled["fault"]:
            return Figure(reason=pooled["fault"])
        return Figure(value) if np.isfinite(value) and value > 0 else Figure(reason="too few beats in a row")

    return figure(pooled["heart_rate_bpm"], SHORTEST_RATE_S), figure(pooled["rmssd_ms"], SHORTEST_RMSSD_S)


HEART = Measure("heart", _kinds, _rows)
