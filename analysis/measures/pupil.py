"""The pupil's change while each stimulus showed, and what is left of it without the light's part."""

import math
from functools import partial

import numpy as np
import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.common import StimulusBlock
from ...configs.study import Study
from ..pupil.adjustment import PupilCourse
from ..study.person import Person
from ..study.pupil_course import has_pupil, pupil_course
from .exposures import Exposures
from .heart import FRAME_S, MeasuredValue
from .measure import Measure, MeasureKind

SHORTEST_S = 2
# Until then the pupil has hardly begun to move.
_FROM_S = 0.5
_LEAST_TRACKED = 0.5

PUPIL_METHOD = (
    "Pupil diameter was cleaned of blinks and outliers after Kret and Sjak-Shie (2019) and averaged over the "
    "eyes, and its mean from 0.5 s before each onset to 0.2 s after was subtracted. Where the screen's "
    "luminance was known, each person's response to it was fitted to their other stimuli and to the changes "
    "of light within videos, and subtracted too. Only this adjusted change was compared, with each end of "
    "an interval widened by half the difference in what was subtracted. It does not identify an emotion."
)

_kind = partial(MeasureKind, kind="number", topic="pupil", is_compared=False)
_KINDS = [
    _kind(
        "pupil_change_mm",
        "Pupil change, with the light's part",
        unit="mm",
        description="The mean diameter from 0.5 s on, minus that at the onset. It mostly follows the light.",
    ),
    _kind(
        "pupil_light_mm",
        "Pupil change due to light",
        unit="mm",
        description="The part of pupil_change_mm that the person's response to the screen's light predicts.",
    ),
    _kind(
        "pupil_adjusted_mm",
        "Pupil change, adjusted for light",
        unit="mm",
        description="pupil_change_mm minus pupil_light_mm. It does not tell which emotion, if any, was felt.",
        is_compared=True,
        adjusted_by="pupil_light_mm",
    ),
    _kind(
        "pupil_light_explained",
        "Share of the pupil's variance due to light",
        kind="share",
        description="The share of the pupil's variance over a showing that the light explained, from 0 to 1.",
    ),
]


def _kinds(study: Study, block: Block) -> list[MeasureKind]:
    return _KINDS if isinstance(block, StimulusBlock) else []


def _rows(person: Person, exposures: Exposures) -> pd.DataFrame:
    if not has_pupil(person):
        return pd.DataFrame()
    left_out = exposures.left_out("gaze") | dict.fromkeys(person.repeated, "repeated")
    usable: dict[tuple[str, int], list[tuple[PupilCourse, float]]] = {}
    reasons = {}
    for trial, stimulus, viewing, onset_s, offset_s in exposures.showings.to_numpy().tolist():
        own = usable.setdefault((stimulus, viewing), [])
        if trial in left_out:
            reasons[stimulus, viewing] = left_out[trial]
        elif offset_s - onset_s < SHORTEST_S - FRAME_S:
            reasons.setdefault((stimulus, viewing), f"shorter than {SHORTEST_S} s")
        else:
            course = pupil_course(person, onset_s, offset_s)
            is_tracked = np.isfinite(course.change_mm[course.time_s >= onset_s + _FROM_S])
            if is_tracked.any() and is_tracked.mean() >= _LEAST_TRACKED:
                own.append((course, onset_s))
            else:
                is_lost = np.isfinite(course.change_mm).any()
                reasons[stimulus, viewing] = "pupil lost for over half the time" if is_lost else course.reason
    rows = []
    for key, own in usable.items():
        figures = _figures(own) if own else [MeasuredValue(reason=reasons[key])] * len(_KINDS)
        rows += [(*key, kind.name, *figure) for kind, figure in zip(_KINDS, figures, strict=True)]
    return pd.DataFrame(rows, columns=pd.Index(["stimulus", "viewing", "measure", "value", "reason"]))


def _figures(showings: list[tuple[PupilCourse, float]]) -> list[MeasuredValue]:
    """In the order of the kinds. Showings are pooled by time: those that can be adjusted, if any can."""
    adjustable = [(course, onset_s) for course, onset_s in showings if not course.reason]
    samples = [
        np.column_stack([course.change_mm, course.adjusted_mm])[course.time_s >= onset_s + _FROM_S]
        for course, onset_s in adjustable or showings
    ]
    pooled = np.concatenate(samples)
    change_mm, adjusted_mm = pooled[np.isfinite(pooled[:, 0])].mean(axis=0)
    if not adjustable:
        blank = MeasuredValue(reason=showings[0][0].reason)
        return [MeasuredValue(change_mm), blank, blank, blank]
    shares = [course.light_explained for course, _ in adjustable]
    explained = float(np.average(shares, weights=[len(one) for one in samples]))
    reason = "the pupil did not vary" if math.isnan(explained) else ""
    return [
        MeasuredValue(change_mm),
        MeasuredValue(change_mm - adjusted_mm),
        MeasuredValue(adjusted_mm),
        MeasuredValue(explained, reason),
    ]


PUPIL = Measure("gaze", _kinds, _rows)
