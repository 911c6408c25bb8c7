"""The eye-gaze divergence index of one video."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, naming
from ...core.names import require_one_spelling
from ...core.progress import track
from .dispersion import Side, dispersions
from .null import as_cloud, place_knots
from .resampling import RELIABILITY_COLUMNS, interval, plan_draws, reliability_rows
from .samples import COLUMNS, Viewings, read_viewings, require_columns
from .synchrony import Synchrony, synchrony_summary
from .windows import STEP_S, STEPS_PER_WINDOW, WINDOW_S, Gaze, in_cells

# Each index, and the ending that its other columns carry.
INDICES = {"igdi": "", "igdi_within_1": "_within_1", "igdi_within_2": "_within_2"}
# Gaze this close together is on one thing: the fovea spans about as much.
TIGHT_DEG = 2.0
_PASSAGE_COLUMNS = {
    "index": object,
    "start_s": float,
    "end_s": float,
    "start_timecode": object,
    "end_timecode": object,
    "peak_s": float,
    "peak_px": float,
    "peak_deg": float,
}


@dataclass(frozen=True)
class Divergence:
    """One video's result. In column names, `*` is nothing (between viewings), `_within_1` or `_within_2`.

    Attributes
    ----------
    windows
        `start_s`, `dispersion*_px`, `divergent*` (False where the dispersion is missing) and `coverage`.
    summary
        `igdi*` with `igdi*_low` and `igdi*_high`, `threshold*_px`, `igdi*_weighted_px`,
        `mean_dispersion*_px`, `mean_dispersion*_deg`, `viewers*`, `windows*` and `reason*` (why the index
        is blank, or ""); then `agreement`, `agreement_kappa`, `coverage`, `duration_s` and `tightly_watched`;
        and, of the first viewing, `synchrony` and `synchrony_above_chance`, each with `_low` and `_high`,
        and `synchrony_reason`.
    passages
        Runs of divergent windows: `index, start_s, end_s, start_timecode, end_timecode, peak_s, peak_px,
        peak_deg`.
    reliability
        By `index` and number of `viewers`: `reliability` (the correlation between two panels' dispersion
        curves), `igdi_mean` and `igdi_sd` (the index across panels, up to the viewers at hand) and
        `projected` (True beyond half the viewers, where no two disjoint panels exist).
    synchrony
        The sums behind it, viewer by viewer and step by step, or None where it is blank.
    """

    windows: pd.DataFrame
    summary: dict[str, Any]
    passages: pd.DataFrame
    reliability: pd.DataFrame
    synchrony: Synchrony | None = field(default=None, repr=False)


def gaze_divergence(
    samples: pd.DataFrame,
    duration_s: float | None = None,
    *,
    px_per_deg: float | None = None,
    resamples: int = 400,
    seed: int = 0,
) -> Divergence:
    """The share of 250 ms windows in which viewers' gaze lies further apart than chance would have it.

    Parameters
    ----------
    samples
        `participant, viewing, time_s, x_px, y_px` for one video, timed from its start. `viewing` is 1 or 2.
        Lost samples (NaN, or a code such as -1) and those outside the video are left out.
    duration_s
        The video's length. By default it ends one sampling interval after the last sample.
    px_per_deg
        The samples' pixels in a degree. With it, there is synchrony, dispersion is also given in
        degrees, and a passage whose dispersion stays under 2 degrees is not listed.
    resamples
        Resamples of the viewers behind iGDI's 95% intervals. 0 skips those and the reliability curve.
    seed
        Affects the intervals and the reliability curve only.

    References
    ----------
    Christoforou, Christou-Champi, Constantinidou and Theodorou (2015), doi:10.3389/fpsyg.2015.00579.
    """
    if resamples != 0 and not 50 <= resamples <= 10_000:
        raise UserError(f"resamples must be 0, or from 50 to 10000, not {resamples}.")
    if px_per_deg is not None and px_per_deg <= 0:
        raise UserError(f"The pixels in a degree must be a positive number, not {px_per_deg}.")
    rng = np.random.default_rng(seed)
    viewings = read_viewings(samples, duration_s, rng)
    deg_per_px = 1 / px_per_deg if px_per_deg else np.nan
    windows: dict[str, NDArray] = {"start_s": (np.arange(viewings.windows) * STEP_S).round(2)}
    summary: dict[str, Any] = {}
    passages, reliability = [], []
    knots = place_knots(viewings.first, viewings.second)
    # Where everyone has both viewings, the three indices share two sides.
    sides: dict[int, Side] = {}
    for (name, end), (a, b, viewers) in zip(INDICES.items(), _comparisons(viewings), strict=True):
        dispersion = np.full(viewings.windows, np.nan)
        igdi = low = high = threshold = np.nan
        reason = _obstacle(name, viewers, viewings.windows)
        if not reason:
            plan = plan_draws(viewers, resamples, rng)
            for gaze in (a, b):
                if id(gaze) not in sides:
                    layout = gaze, plan.group_of, viewings.windows
                    sides[id(gaze)] = Side(in_cells(*layout), as_cloud(*layout, knots))
            found = dispersions(sides[id(a)], sides[id(b)], plan.weights, viewings.windows)
            dispersion = found.dispersion
            if np.isfinite(dispersion).sum() < 2:
                reason = "fewer than two windows hold a pair of samples"
            else:
                igdi, threshold = float(found.igdi[0]), float(found.threshold[0])
                low, high = interval(plan, found)
                reliability += reliability_rows(name, plan, found)
        divergent = dispersion > threshold
        measured = dispersion[np.isfinite(dispersion)]
        mean = float(measured.mean()) if len(measured) else np.nan
        windows |= {f"dispersion{end}_px": dispersion, f"divergent{end}": divergent}
        summary |= {
            name: igdi,
            f"{name}_low": low,
            f"{name}_high": high,
            f"threshold{end}_px": threshold,
            f"{name}_weighted_px": np.nan if reason else float(dispersion[divergent].sum() / len(measured)),
            f"mean_dispersion{end}_px": mean,
            f"mean_dispersion{end}_deg": mean * deg_per_px,
            f"viewers{end}": viewers,
            f"windows{end}": len(measured),
            f"reason{end}": reason,
        }
        passages += _passages(name, dispersion, divergent, deg_per_px)
    degrees = [summary[f"mean_dispersion{end}_deg"] for end in INDICES.values()]
    summary |= _agreement(windows, summary) | {
        "coverage": float(viewings.coverage.mean()) if viewings.windows else np.nan,
        "duration_s": viewings.duration_s,
        "tightly_watched": bool(np.fmax.reduce(degrees) < TIGHT_DEG),
    }
    synchrony, columns = synchrony_summary(viewings.first, viewings.participants, px_per_deg)
    return Divergence(
        pd.DataFrame(windows | {"coverage": viewings.coverage}),
        summary | columns,
        _table(passages, _PASSAGE_COLUMNS),
        _table(reliability, RELIABILITY_COLUMNS),
        synchrony,
    )


def igdi_by_video(samples: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """A row for each `video` in the samples, with its `Divergence.summary` and a `note` for the reader.

    The options are those of `gaze_divergence`.
    """
    require_columns(samples, ("video", *COLUMNS))
    if samples.empty:
        raise UserError("There is no gaze on any video.")
    if (samples["video"].isna() | (samples["video"] == "")).any():
        raise UserError("Some rows have no video. Fill in that column on every row.")
    videos = samples.groupby("video", sort=False, observed=True)
    require_one_spelling(videos.size().index, "video")
    rows = []
    for video, own in track(videos, "Measuring divergence", videos.ngroups):
        with naming(f"video {video}"):
            summary = gaze_divergence(own, **options).summary
        notes = [summary[f"reason{end}"] for end in INDICES.values()]
        most = max(summary["viewers_within_1"], summary["viewers_within_2"])
        if 0 < summary["viewers"] < most:
            notes.append(f"only {summary['viewers']} of {most} viewers have both viewings and count in igdi")
        if summary["tightly_watched"]:
            notes.append("tightly watched, whatever the index")
        rows.append({"video": video, **summary, "note": "; ".join(dict.fromkeys(filter(None, notes)))})
    return pd.DataFrame(rows)


def _table(rows: list[dict], columns: dict[str, type]) -> pd.DataFrame:
    """The columns keep their types when there are no rows."""
    return pd.DataFrame({name: np.array([row[name] for row in rows], kind) for name, kind in columns.items()})


def _comparisons(viewings: Viewings) -> list[tuple[Gaze, Gaze, int]]:
    """For each index, the samples to pair and the number of viewers, who are renumbered from 0."""
    first, second = viewings.first, viewings.second
    in_first, in_second = (np.bincount(one.viewer, minlength=viewings.viewers) > 0 for one in (first, second))

    def only(gaze: Gaze, chosen: NDArray) -> Gaze:
        if chosen.all():
            return gaze
        gaze = gaze.take(chosen[gaze.viewer])
        return gaze._replace(viewer=(np.cumsum(chosen, dtype=np.int32) - 1)[gaze.viewer])

    both = in_first & in_second
    one, two = only(first, in_first), only(second, in_second)
    return [
        (only(first, both), only(second, both), int(both.sum())),
        (one, one, int(in_first.sum())),
        (two, two, int(in_second.sum())),
    ]


def _obstacle(name: str, viewers: int, windows: int) -> str:
    if windows < 2:
        return "the video is too short for two windows"
    if viewers > 1:
        return ""
    where = "both viewings" if name == "igdi" else f"viewing {name[-1]}"
    return f"{'only one person' if viewers else 'nobody'} has gaze in {where}"


def _passages(name: str, dispersion: NDArray, divergent: NDArray, deg_per_px: float) -> list[dict]:
    """Divergent windows that overlap or touch make one passage."""
    at = np.flatnonzero(divergent)
    if not len(at):
        return []
    rows = []
    for run in np.split(at, np.flatnonzero(np.diff(at) > STEPS_PER_WINDOW) + 1):
        peak = run[dispersion[run].argmax()]
        peak_deg = dispersion[peak] * deg_per_px
        if peak_deg < TIGHT_DEG:
            continue
        start_s = round(float(run[0]) * STEP_S, 2)
        end_s = round(float(run[-1]) * STEP_S + WINDOW_S, 2)
        rows.append(
            {
                "index": name,
                "start_s": start_s,
                "end_s": end_s,
                "start_timecode": _timecode(start_s),
                "end_timecode": _timecode(end_s),
                "peak_s": round(float(peak) * STEP_S + WINDOW_S / 2, 3),
                "peak_px": dispersion[peak],
                "peak_deg": peak_deg,
            }
        )
    return rows


def _timecode(time_s: float) -> str:
    minutes, seconds = divmod(time_s, 60)
    return f"{int(minutes // 60):02}:{int(minutes % 60):02}:{seconds:06.3f}"


def _agreement(windows: dict[str, NDArray], summary: dict[str, Any]) -> dict[str, float]:
    """The share of windows that the two viewings classify alike, and Cohen's kappa."""
    both = np.isfinite(windows["dispersion_within_1_px"] + windows["dispersion_within_2_px"])
    if summary["reason_within_1"] or summary["reason_within_2"] or not both.any():
        return {"agreement": np.nan, "agreement_kappa": np.nan}
    one, two = windows["divergent_within_1"][both], windows["divergent_within_2"][both]
    agreement = float(np.mean(one == two))
    chance = float(one.mean() * two.mean() + (1 - one.mean()) * (1 - two.mean()))
    return {
        "agreement": agreement,
        "agreement_kappa": (agreement - chance) / (1 - chance) if chance < 1 else np.nan,
    }
