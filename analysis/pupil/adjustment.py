"""Takes the light's part out of a pupil's response to a stimulus.

How strongly a person answers light is learnt from their other stimuli, and from the changes of light within
this one. Its own level is not used, so a lasting dilation cannot be taken for darkness and fitted away.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import nnls

from ...core.errors import UserError
from .baseline import BASELINE_S, in_baseline, pupil_change
from .cleaning import resampled
from .reflex import IS_PASSING, RATE_HZ, SHAPES, TYPICAL, reflex_shapes

NO_BASELINE = "no pupil at the onset"
LIGHT_UNKNOWN = "light unknown"
INSEPARABLE = "too little other light to tell the light's effect from the stimulus's"

# The unit of evidence. A longer showing's level counts for no more, since its ad's own effect is in it.
_SHOWING_S = 5.0
# The response that all of a block's stimuli share is free, but for this many showings' pull toward none.
_SHARED_PULL = 0.5
# Settles what the data leave open. It draws the lasting shapes' weights toward each other, and the passing
# shapes' too, and leaves the strength of both all but free.
_ALIKE = np.equal.outer(IS_PASSING, IS_PASSING)
_PRIOR = 0.2 * (np.eye(SHAPES) - _ALIKE / _ALIKE.sum(axis=0)) + 1e-4 * np.eye(SHAPES)
# From here on, a stimulus's own changes of light are used. Before, they go together with its onset.
_OWN_FROM_S = 3.0
# The light's part may have this many times the variance of one showing's level, and no more.
_MOST_LEVERAGE = 6.0
# As a share of the way from black to white. So little light needs no evidence.
_NEGLIGIBLE = 0.02
_LONGEST_S = 24 * 3600
_LONGEST_GAP_S = 0.3
# Columns of the least-squares problem: the shapes and the pupil, then two for the shared response.
_FITTED = SHAPES + 1


class StimulusSpan(NamedTuple):
    """One showing of something on the screen."""

    onset_s: float
    offset_s: float
    # The ads in it. Their other showings teach nothing about its light.
    ads: Collection[str] = ()
    # Showings of one block share a response to the task and to the onset itself.
    block: str = ""
    # Whether other people saw another version. Its effect would then bend one group's fit alone, and
    # show as a difference in other ads, so only its changes of light are learnt from.
    has_versions: bool = False


class PupilCourse(NamedTuple):
    time_s: NDArray
    # From the baseline. NaN where the eyes were lost.
    change_mm: NDArray
    # Without the light's part. All NaN if there is a reason.
    adjusted_mm: NDArray
    reason: str = ""

    @property
    def light_explained(self) -> float:
        """The share of the change's variance over time that the adjustment took away, from 0."""
        is_known = np.isfinite(self.adjusted_mm)
        if is_known.sum() < 2:
            return math.nan
        variance = self.change_mm[is_known].var()
        if variance == 0:
            return math.nan
        return max(0.0, float(1 - self.adjusted_mm[is_known].var() / variance))


class LightAdjustment:
    """One person's pupil, and the light that they were shown.

    Parameters
    ----------
    time_s, pupil_mm
        As from `clean_pupil`.
    light_time_s, luminance
        The screen's linear light, from 0 for black to 1 for white, from each time until the next.
        NaN where it is not known.
    showings
        All that the person's response to light may be learnt from.
    """

    def __init__(
        self,
        time_s: ArrayLike,
        pupil_mm: ArrayLike,
        light_time_s: ArrayLike,
        luminance: ArrayLike,
        showings: Sequence[StimulusSpan],
    ) -> None:
        time_s, pupil_mm = _series(time_s, pupil_mm, "pupil size")
        light_time_s, luminance = _series(light_time_s, luminance, "luminance")
        if np.any((luminance < 0) | (luminance > 1.001)):
            raise UserError("Luminance must be linear light, from 0 for black to 1 for white.")
        self._time_s = np.arange(time_s[0], time_s[-1] + 1e-9, 1 / RATE_HZ)
        self._pupil_mm = resampled(time_s, pupil_mm, self._time_s, _LONGEST_GAP_S)
        self._shapes = reflex_shapes(_mean_light(light_time_s, luminance, self._time_s))
        self._showings = [StimulusSpan(*one) for one in showings]
        self._spans_s = np.reshape([(one.onset_s, one.offset_s) for one in self._showings], (-1, 2))
        self._blocks = np.array([one.block for one in self._showings], object)
        self._has_versions = np.array([one.has_versions for one in self._showings], bool)
        evidence = [_evidence(*self._cut(*span_s)) for span_s in self._spans_s]
        self._whole = np.reshape([whole for whole, _ in evidence], (-1, _FITTED + 2, _FITTED + 2))
        self._within = np.reshape([within for _, within in evidence], (-1, _FITTED, _FITTED))
        self._fits: dict[bytes, tuple[NDArray, float]] = {}

    def course(self, onset_s: float, offset_s: float) -> PupilCourse:
        """The pupil at 20 Hz while something showed."""
        since_s, change_mm, shapes = self._cut(onset_s, offset_s)
        time_s = onset_s + since_s
        blank = np.full(len(since_s), np.nan)
        is_seen = np.isfinite(change_mm)
        if not is_seen.any():
            return PupilCourse(time_s, blank, blank, NO_BASELINE)
        if np.isnan(shapes[is_seen]).any():
            return PupilCourse(time_s, change_mm, blank, LIGHT_UNKNOWN)
        weights, evidence = self._fit(self._of_same_ads(onset_s, offset_s) | self._has_versions)
        mean_square = np.mean(shapes[is_seen, TYPICAL] ** 2)
        if mean_square > max(_MOST_LEVERAGE * evidence, _NEGLIGIBLE**2):
            return PupilCourse(time_s, change_mm, blank, INSEPARABLE)
        return PupilCourse(time_s, change_mm, change_mm - shapes @ weights)

    def _cut(self, onset_s: float, offset_s: float) -> tuple[NDArray, NDArray, NDArray]:
        """Time since the onset, with the pupil and the shapes, each against the same baseline."""
        part = slice(*np.searchsorted(self._time_s, [onset_s + BASELINE_S[0], offset_s]))
        time_s, pupil_mm, shapes = self._time_s[part], self._pupil_mm[part], self._shapes[part]
        baseline = shapes[in_baseline(time_s, pupil_mm, onset_s)]
        shapes = shapes - (baseline.mean(axis=0) if len(baseline) else np.nan)
        shows = time_s >= onset_s
        return time_s[shows] - onset_s, pupil_change(time_s, pupil_mm, onset_s)[shows], shapes[shows]

    def _of_same_ads(self, onset_s: float, offset_s: float) -> NDArray:
        overlap_s = np.minimum(self._spans_s[:, 1], offset_s) - np.maximum(self._spans_s[:, 0], onset_s)
        is_own = overlap_s > 1 / RATE_HZ
        ads = {ad for at in np.flatnonzero(is_own) for ad in self._showings[at].ads}
        return is_own | np.array([not ads.isdisjoint(one.ads) for one in self._showings], bool)

    def _fit(self, only_changes: NDArray) -> tuple[NDArray, float]:
        """The shapes' weights, and how much light they rest on. Some showings give only their changes."""
        key = only_changes.tobytes()
        if key not in self._fits:
            products = self._within[only_changes].sum(axis=0)
            for block in dict.fromkeys(self._blocks[~only_changes]):
                is_used = ~only_changes & (self._blocks == block)
                products += _without_shared(self._whole[is_used].sum(axis=0))
            root = np.linalg.cholesky(products[:SHAPES, :SHAPES] + _PRIOR)
            # No weight is negative: more light never widens a pupil.
            weights, _ = nnls(root.T, np.linalg.solve(root, products[:SHAPES, SHAPES]))
            self._fits[key] = weights, products[TYPICAL, TYPICAL]
        return self._fits[key]


def _series(time_s: ArrayLike, values: ArrayLike, name: str) -> tuple[NDArray, NDArray]:
    time_s, values = np.asarray(time_s, float), np.asarray(values, float)
    if time_s.ndim != 1 or time_s.shape != values.shape or not len(time_s):
        raise UserError(f"There must be one {name} for each time, and at least one.")
    if not (np.all(np.diff(time_s) >= 0) and time_s[-1] - time_s[0] <= _LONGEST_S):
        raise UserError(f"The times of the {name} must be in seconds, rise, and span a day at most.")
    return time_s, values


def _mean_light(light_time_s: NDArray, luminance: NDArray, time_s: NDArray) -> NDArray:
    """Over the step around each time, so that flicker counts as its mean. The first light stood before."""
    edges_s = np.r_[time_s, time_s[-1] + 1 / RATE_HZ] - 0.5 / RATE_HZ
    knots_s = np.r_[min(edges_s[0], light_time_s[0]), light_time_s[1:], max(edges_s[-1], light_time_s[-1])]

    def mean_of(values: NDArray) -> NDArray:
        sums = np.r_[0, np.cumsum(values * np.diff(knots_s))]
        return np.diff(np.interp(edges_s, knots_s, sums)) * RATE_HZ

    is_partly_unknown = mean_of(np.isnan(luminance)) > 1e-6
    return np.where(is_partly_unknown, np.nan, mean_of(np.nan_to_num(luminance)).clip(0))


def _evidence(since_s: NDArray, change_mm: NDArray, shapes: NDArray) -> tuple[NDArray, NDArray]:
    """A showing's sums of products: of all of it, and of only its changes once the onset has passed."""
    lasting = 1 - np.exp(-since_s)
    passing = since_s * np.exp(1 - since_s)
    rows = np.column_stack([shapes, change_mm, lasting, passing])
    is_known = np.isfinite(rows).all(axis=1)
    rows, since_s = rows[is_known], since_s[is_known]
    samples = _SHOWING_S * RATE_HZ
    whole = np.zeros((_FITTED + 2, _FITTED + 2))
    within = np.zeros((_FITTED, _FITTED))
    if len(rows):
        level = rows.mean(axis=0)
        whole = (rows - level).T @ (rows - level) + min(len(rows), samples) * np.outer(level, level)
    is_late = since_s >= _OWN_FROM_S
    if is_late.sum() >= RATE_HZ:
        # A dilation that builds up or wears off is the stimulus's own too.
        late = rows[is_late, :_FITTED]
        trend = np.vander(since_s[is_late], 2)
        changes = late - trend @ np.linalg.lstsq(trend, late)[0]
        within = changes.T @ changes
    return whole / samples, within / samples


def _without_shared(products: NDArray) -> NDArray:
    """A block's sums of products, once the response that its stimuli share is regressed out."""
    shared = products[_FITTED:, _FITTED:] + _SHARED_PULL * np.eye(2)
    across = products[_FITTED:, :_FITTED]
    return products[:_FITTED, :_FITTED] - across.T @ np.linalg.solve(shared, across)
