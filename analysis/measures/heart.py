"""Heart rate and RMSSD while each stimulus showed, over the block as a whole, and against rest."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks import Block
from ...configs.blocks.baseline import BaselineBlock
from ...configs.blocks.common import StimulusBlock
from ...configs.study import Study
from ..study.person import Person
from .exposures import Exposures, joined_spans
from .measure import Measure, MeasureKind
from .pooled_beats import Pooled, pooled_hrv

# Limits on time rather than on beats, which would keep only the people whose hearts are quick.
SHORTEST_RATE_S, SHORTEST_RMSSD_S = 2, 10
# A picture that is planned for 10 s may miss that by a frame.
FRAME_S = 0.05

# A stimulus, or "" for the whole block, and the viewing.
_Key = tuple[str, int]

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


class MeasuredValue(NamedTuple):
    value: float = math.nan
    reason: str = ""


def nearest_rest(person: Person, block: Block) -> tuple[float, float] | None:
    """The start and end of the one rest that serves the whole block, so that its stimuli can be compared.

    It is the usable rest with the fewest exposures between it and the block, and of two the one before it.
    """
    trials = person.session.trials
    if not (trials["role"] == "rest").any():
        return None
    is_exposure = (trials["role"] == "exposure").to_numpy()
    exposures_s = trials["start_s"].to_numpy()[is_exposure]
    own_s = exposures_s[trials["block"].to_numpy()[is_exposure] == block.name]
    allowed = person.trials("pulse")[["trial", "role", "start_s", "end_s"]].to_numpy()
    faults = dict(zip(person.quality["trial"], person.quality["pulse_fault"], strict=True))
    rests = []
    for trial, role, start_s, end_s in allowed:
        if role == "rest" and len(own_s):
            is_after = start_s > own_s.min()
            from_s, to_s = (own_s.max(), start_s) if is_after else (start_s, own_s.min())
            between = ((exposures_s > from_s) & (exposures_s < to_s)).sum()
            remoteness = bool(faults[trial]), between, is_after, to_s - from_s
            rests.append((remoteness, (start_s, end_s)))
    return min(rests)[1] if rests else None


def _kinds(study: Study, block: Block) -> list[MeasureKind]:
    if isinstance(block, StimulusBlock):
        return [*_LEVELS, *_CHANGES]
    return _LEVELS if isinstance(block, BaselineBlock) else []


def _rows(person: Person, exposures: Exposures) -> pd.DataFrame:
    usable, reasons = _spans(exposures)
    rest_s = nearest_rest(person, exposures.block)
    rest_spans_s = np.array([rest_s]) if rest_s else np.empty((0, 2))
    *pooled, rest = pooled_hrv(person.beats, [*usable.values(), rest_spans_s], person.study.config.pulse)
    rest_rate, rest_rmssd = (_of_rest(figure, rest) for figure in _figures(rest))
    kinds, rows = _kinds(person.study, exposures.block), []
    for key, own in zip(usable, pooled, strict=True):
        if not own.duration_s and key in reasons:
            rate = rmssd = MeasuredValue(reason=reasons[key])
        else:
            rate, rmssd = _figures(own)
        rate_change = MeasuredValue(rate.value - rest_rate.value, rate.reason or rest_rate.reason)
        rmssd_change = MeasuredValue(
            100 * (rmssd.value / rest_rmssd.value - 1), rmssd.reason or rest_rmssd.reason
        )
        # A rest's own block has no kinds for the changes.
        figures = zip(kinds, (rate, rmssd, rate_change, rmssd_change), strict=False)
        rows += [(*key, kind.name, figure.value, figure.reason) for kind, figure in figures]
    return pd.DataFrame(rows, columns=pd.Index(["stimulus", "viewing", "measure", "value", "reason"]))


def _spans(exposures: Exposures) -> tuple[dict[_Key, NDArray], dict[_Key, str]]:
    """The usable spans of each stimulus and of the block as a whole, and why any others were left out."""
    role = "rest" if isinstance(exposures.block, BaselineBlock) else "exposure"
    spans = exposures.showings.to_numpy().tolist()
    columns = (exposures.trials[name] for name in ("trial", "role", "viewing", "start_s", "end_s"))
    for trial, its_role, viewing, start_s, end_s in zip(*columns, strict=True):
        if its_role == role:
            spans.append([trial, "", viewing, start_s, end_s])
    left_out = exposures.left_out("pulse")
    usable, reasons = {}, {}
    for trial, stimulus, viewing, onset_s, offset_s in spans:
        own = usable.setdefault((stimulus, viewing), [])
        if trial in left_out:
            reasons[stimulus, viewing] = left_out[trial]
        else:
            own.append((onset_s, offset_s))
    return {key: joined_spans(np.reshape(own, (-1, 2))) for key, own in usable.items()}, reasons


def _figures(pooled: Pooled) -> tuple[MeasuredValue, MeasuredValue]:
    """The heart rate and the RMSSD."""

    def figure(value: float, shortest_s: float) -> MeasuredValue:
        if pooled.duration_s < shortest_s - FRAME_S:
            return MeasuredValue(reason=f"shorter than {shortest_s} s")
        if pooled.fault:
            return MeasuredValue(reason=pooled.fault)
        return MeasuredValue(value) if value > 0 else MeasuredValue(reason="too few beats in a row")

    return figure(pooled.heart_rate_bpm, SHORTEST_RATE_S), figure(pooled.rmssd_ms, SHORTEST_RMSSD_S)


def _of_rest(figure: MeasuredValue, rest: Pooled) -> MeasuredValue:
    if not rest.duration_s:
        return MeasuredValue(reason="no usable rest")
    return MeasuredValue(reason=f"rest: {figure.reason}") if figure.reason else figure


HEART = Measure("heart", _kinds, _rows)
