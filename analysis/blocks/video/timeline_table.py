"""From everyone's steps of one video to means over people, by second and by shot."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaincinv, stdtrit

from ....configs.regions import WHOLE
from ...comparison import proportion_interval
from ...divergence.synchrony import Synchrony
from ...divergence.windows import STEP_S
from .moments import REGION


class TimelineMeasure(NamedTuple):
    title: str
    unit: str = ""
    is_share: bool = False


TIMELINE_MEASURES = {
    "watching": TimelineMeasure("Still watching, of those for whom it began", is_share=True),
    "on_ad": TimelineMeasure("Eyes on the ad, while tracked", is_share=True),
    "synchrony": TimelineMeasure("Eyes together (synchrony)"),
    "on_screen": TimelineMeasure("Eyes on screen, while tracked", is_share=True),
    "tracked": TimelineMeasure("Eyes tracked", is_share=True),
    "region_share": TimelineMeasure("Gaze on a region", is_share=True),
    "blinks_per_min": TimelineMeasure("Blinks", "a minute"),
    "heart_rate_bpm": TimelineMeasure("Heart rate", "bpm"),
    "heart_rate_centred_bpm": TimelineMeasure("Heart rate, against each person's mean in the video", "bpm"),
    "pupil_adjusted_mm": TimelineMeasure("Pupil, against its baseline and adjusted for light", "mm"),
}
COLUMNS = ["span", "time_s", "end_s", "shot", "region", "measure", "people", "mean", "low", "high"]
# A person counts in a span if this much of it is known.
_LEAST_KNOWN = 0.5
# A video's last fraction of a second joins the second before, if it is shorter than this.
_SHORTEST_SECOND_S = 0.25


class Means(NamedTuple):
    people: NDArray
    mean: NDArray
    low: NDArray
    high: NDArray


class _Spans:
    """Sums each person's steps over spans of time."""

    def __init__(self, steps: pd.DataFrame, edges: NDArray) -> None:
        person, names = pd.factorize(steps["participant"])
        self._shape = len(names), len(edges) - 1
        span = np.minimum(np.searchsorted(edges, steps["step"], side="right") - 1, self._shape[1] - 1)
        self._cell = np.ravel_multi_index((person, span), self._shape)

    def sum(self, values: NDArray) -> NDArray:
        return np.bincount(self._cell, np.nan_to_num(values), math.prod(self._shape)).reshape(self._shape)

    def ratio(self, values: NDArray, known: NDArray, possible: NDArray) -> NDArray:
        """The values' sum over the known time, for each person and span that has enough of it."""
        known_sum = self.sum(known * np.isfinite(values))
        has_enough = (known_sum > 0) & (known_sum >= _LEAST_KNOWN * self.sum(possible))
        return self.sum(values) / np.where(has_enough, known_sum, np.nan)


def video_timeline(steps: pd.DataFrame, synchrony: Synchrony | None, shots_s: NDArray) -> pd.DataFrame:
    """`steps` holds everyone's `Moments.steps` of the video, and `shots_s` is when each shot begins."""
    duration_s = round(float((steps["step"] + steps["length"]).max()) * STEP_S, 3)
    shots_s = shots_s[shots_s < duration_s]
    seconds_s = np.arange(max(math.ceil(duration_s - _SHORTEST_SECOND_S), 1), dtype=float)
    parts = []
    for span, starts_s in (("second", seconds_s), ("shot", shots_s)):
        if not len(starts_s):
            continue
        ends_s = np.r_[starts_s[1:], duration_s]
        shot = np.searchsorted(shots_s, (starts_s + ends_s) / 2, side="right") if len(shots_s) else None
        place = {"span": span, "time_s": starts_s.round(3), "end_s": ends_s.round(3), "shot": shot}
        edges = np.rint(np.r_[starts_s, duration_s] / STEP_S)
        for region, measure, means in _measures(steps, synchrony, edges):
            parts.append(pd.DataFrame(place | {"region": region, "measure": measure} | means._asdict()))
    table = pd.concat(parts) if parts else pd.DataFrame(columns=pd.Index(COLUMNS))
    return table[table["people"] > 0].astype({"shot": "Int64"}).reset_index(drop=True)


def _measures(
    steps: pd.DataFrame, synchrony: Synchrony | None, edges: NDArray
) -> Iterator[tuple[str, str, Means]]:
    spans = _Spans(steps, edges)
    length = steps["length"].to_numpy(float)

    def timed(name: str) -> NDArray:
        return steps[name].to_numpy(float) * length

    # In a feed or a player, a person may have had only a part of the video.
    is_watching = True
    if "playing" in steps:
        is_watching = spans.ratio(timed("playing"), length, length) >= _LEAST_KNOWN
        yield WHOLE, "watching", _proportions(is_watching)
    if synchrony:
        together = synchrony.by_span(edges)
        yield WHOLE, "synchrony", Means(together.people, together.mean, *together.interval())
    if "tracked" in steps:
        tracked = timed("tracked")
        yield WHOLE, "on_screen", share_means(spans.ratio(timed("on_screen"), tracked, length))
        if "on_ad" in steps:
            yield WHOLE, "on_ad", share_means(spans.ratio(timed("on_ad"), tracked, length))
        yield WHOLE, "tracked", share_means(spans.ratio(tracked, length, length))
        for name in (name for name in steps.columns if name.startswith(REGION)):
            shown = length * steps[name].notna().to_numpy()
            shares = np.where(is_watching, spans.ratio(timed(name), tracked, shown), np.nan)
            yield name.removeprefix(REGION), "region_share", share_means(shares)
        if "blinks" in steps:
            # No blink can be seen in a longer loss.
            watched = np.minimum(tracked + timed("blinking"), length)
            counts = steps["blinks"].to_numpy(float)
            is_known = np.isfinite(spans.ratio(counts, watched, length))
            minutes = np.where(is_known, spans.sum(watched) * STEP_S / 60, 0)
            yield WHOLE, "blinks_per_min", rate_means(spans.sum(counts) * is_known, minutes)
    if "heart_rate_bpm" in steps:
        rates_bpm = spans.ratio(timed("heart_rate_bpm"), length, length)
        own_bpm = steps.groupby("participant", sort=False)["heart_rate_bpm"].mean().to_numpy(float)
        yield WHOLE, "heart_rate_bpm", plain_means(rates_bpm)
        yield WHOLE, "heart_rate_centred_bpm", plain_means(rates_bpm - own_bpm[:, None])
    if "pupil_adjusted_mm" in steps:
        yield WHOLE, "pupil_adjusted_mm", plain_means(spans.ratio(timed("pupil_adjusted_mm"), length, length))


def plain_means(values: NDArray) -> Means:
    """Of each column, with Student's interval. A row is a person."""
    people = np.isfinite(values).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(values, axis=0) / people
        error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (people * (people - 1)))
    margin = stdtrit(people - 1, 0.975) * error
    return Means(people, mean, mean - margin, mean + margin)


def share_means(shares: NDArray) -> Means:
    """The interval is that of the people and two more, at 0 and 1, after Agresti and Coull (1998).

    Often everyone is at 0 or at 1, which would otherwise look like certainty.
    """
    shares = shares.clip(0, 1)
    found = plain_means(shares)
    widened = plain_means(np.vstack([shares, np.zeros_like(shares[:1]), np.ones_like(shares[:1])]))
    low, high = np.minimum(widened.low, found.mean), np.maximum(widened.high, found.mean)
    has_interval = np.where(found.people > 1, 1, np.nan)
    return found._replace(low=np.maximum(low, 0) * has_interval, high=np.minimum(high, 1) * has_interval)


def _proportions(is_true: NDArray) -> Means:
    people = np.full(is_true.shape[1], len(is_true))
    low, high = proportion_interval(is_true.sum(axis=0), people)
    return Means(people, is_true.mean(axis=0), low.clip(0), high.clip(max=1))


def rate_means(counts: NDArray, times: NDArray) -> Means:
    """All counts over all time, with the exact Poisson interval, widened by as much as people differ."""
    people = np.count_nonzero(times, axis=0)
    count = counts.sum(axis=0)
    time = times.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = count / time
        variance = ((counts - rate * times) ** 2).sum(axis=0) * people / (people - 1)
        spread = np.where(people > 1, np.fmax(variance / count, 1), np.nan)
        low = np.where(count > 0, gammaincinv(count / spread, 0.025), 0)
        high = gammaincinv(count / spread + 1, 0.975)
        return Means(people, rate, low * spread / time, high * spread / time)


def shot_times(start_s: float, end_s: float) -> str:
    """A shot of a frame or two needs a second decimal, or it would seem to have no length."""
    digits = 1 if end_s - start_s > 0.1 else 2
    return f"{start_s:.{digits}f} to {end_s:.{digits}f}"
