"""The curves beneath a replay."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..divergence.index import INDICES, gaze_divergence
from ..divergence.windows import WINDOW_S
from ..heart.wave import even_wave, known_samples
from ..study.epochs import epoch_samples
from ..study.person import Person
from .clip import BOTH, Charts
from .viewings import HEART_STEP_S, Viewing, heart_rate_bpm

_SHORTEST_BIN_S = 0.05
_MOST_BINS = 400
_LONGEST_WAVE_S = 130
_WAVE_POINTS = 4000
_WAVE_HZ = 125
_WAVE_MARGIN_S = 10
# By the part of a block: its index of divergence.
_INDEX_OF = {
    BOTH: "igdi",
    "viewing1": "igdi_within_1",
    "viewing2": "igdi_within_2",
    "filler": "igdi_within_1",
}


def series(time_s: ArrayLike, values: ArrayLike) -> list[list[float | None]]:
    """A curve for the page, on which a missing value is a gap."""
    pairs = np.c_[time_s, values].astype(float).round(3).tolist()
    return [[at_s, value if np.isfinite(value) else None] for at_s, value in pairs]


def region_shares(
    time_s: NDArray, region: NDArray, duration_s: float, step_s: float, viewers: int = 1
) -> dict[str, list]:
    """For each region, the share of viewers whose gaze is on it, in even steps through the clip."""
    if not step_s > 0:  # it is missing where there is no gaze
        return {}
    bins = int(np.clip(duration_s / _SHORTEST_BIN_S, 1, _MOST_BINS))
    edges_s = np.linspace(0, duration_s, bins + 1)
    shares = {}
    for name in sorted(set(region) - {""}):
        # Each sample is spread over its own step, or steady gaze would ripple with the samples in a bin.
        own_s = time_s[region == name].astype(float)
        so_far_s = _time_past(own_s, edges_s + step_s / 2) - _time_past(own_s, edges_s - step_s / 2)
        shares[name] = (np.diff(so_far_s) / edges_s[1] / viewers).clip(0, 1).round(2).tolist()
    return shares


def _time_past(time_s: NDArray, until_s: NDArray) -> NDArray:
    """At each moment, the summed time since all the earlier ones of `time_s`."""
    earlier = np.searchsorted(time_s, until_s)
    return earlier * until_s - np.r_[0, np.cumsum(time_s)][earlier]


def own_heart(person: Person, start_s: float, end_s: float) -> Charts:
    """Their heart rate and, if the clip is short, the wave that it comes from."""
    if not person.heart_signal:
        return {}
    samples = person.session[person.heart_signal]
    beats_s = person.beats["time_s"].to_numpy(float)
    time_s = np.r_[start_s, beats_s[(beats_s > start_s) & (beats_s < end_s)], end_s]
    charts = {"heart": series(time_s - start_s, heart_rate_bpm(person.beats, time_s))}
    if end_s - start_s <= _LONGEST_WAVE_S:
        samples = samples[samples["time_s"].between(start_s - _WAVE_MARGIN_S, end_s + _WAVE_MARGIN_S)]
        wave = _outline(_evenly_timed(samples).loc[start_s:end_s])
        if wave.std() > 0:
            standardised = (wave - wave.mean()) / wave.std()
            charts["wave"] = series(wave.index.to_numpy() - start_s, standardised.to_numpy())
    return charts


def _evenly_timed(samples: pd.DataFrame) -> pd.Series:
    """The wave on the clock of its beats. As stamped, a packet of samples would be drawn at one instant."""
    wave = even_wave(*known_samples(samples["time_s"], samples["value"]), grid_hz=_WAVE_HZ)
    if wave is None:
        return pd.Series([], index=pd.Index([], dtype=float), dtype=float)
    return pd.Series(wave.values, wave.time_s(np.arange(len(wave.values))))


def _outline(wave: pd.Series) -> pd.Series:
    """Few enough samples to draw: the extremes of each short run, so that no R peak is stepped over."""
    if len(wave) <= _WAVE_POINTS:
        return wave
    run_of = np.arange(len(wave)) * (_WAVE_POINTS // 2) // len(wave)
    runs = wave.reset_index(drop=True).groupby(run_of)
    return wave.iloc[np.union1d(runs.idxmin(), runs.idxmax())]


def mean_heart(viewings: Sequence[Viewing]) -> Charts:
    """The mean of each viewer's departure from their own mean, so that a rejected beat makes no jump."""
    rates = pd.DataFrame([one.heart_bpm for one in viewings if one.heart_bpm is not None])
    if rates.empty:
        return {}
    own = rates.mean(axis=1)
    mean = rates.sub(own, axis=0).mean() + own.mean()
    return {"heart": series(np.arange(len(mean)) * HEART_STEP_S, mean.to_numpy())}


def dispersion(viewings: Sequence[Viewing], part: str) -> Charts:
    """The curve, threshold and passages of the report, in degrees."""
    if not (index := _INDEX_OF.get(part)):
        return {}
    epochs = pd.concat([one.epoch for one in viewings], ignore_index=True)  # type: ignore[call-overload]
    px_per_deg = epochs["px_per_deg"].mean()
    suffix = INDICES[index]
    found = gaze_divergence(
        epoch_samples(epochs), epochs["duration_s"].max(), px_per_deg=px_per_deg, resamples=0
    )
    if found.summary[f"reason{suffix}"]:
        return {}
    passages = found.passages[found.passages["index"] == index]
    windows = found.windows
    chart = {
        "curve": series(windows["start_s"] + WINDOW_S / 2, windows[f"dispersion{suffix}_px"] / px_per_deg),
        "threshold_deg": found.summary[f"threshold{suffix}_px"] / px_per_deg,
        "igdi": found.summary[index],
        "viewers": found.summary[f"viewers{suffix}"],
        "passages": passages[["start_s", "end_s", "peak_s"]].to_numpy().tolist(),
    }
    return {"dispersion": chart}
