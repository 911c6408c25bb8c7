"""Each video's divergence, timeline and page. Its gaze is in memory only while it is worked on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....configs.study import Study
from ....core.parallel import in_parallel, stop_workers
from ....core.progress import track
from ...divergence.index import Divergence
from ...report.parts import Figure, Heading, Note, Part, Pictures, Section, Summary, Table, interval
from ...study.epochs import epoch_divergence
from ...study.rows import joined
from .frames import ShotFrame, longest_shots, read_pictures, shot_frames
from .passages import dispersion_figure, longest_passages, passage_pictures, scatter_of
from .spots import Spot, shot_starts_s
from .timeline_figure import FRAMES_IN_FIGURE, timeline_figure
from .timeline_table import TIMELINE_MEASURES, shot_times, video_timeline

_STEP = "Comparing viewers' gaze"
_MOST_REGIONS = 3
_MOST_PEOPLE_IN_PARALLEL = 400
_GUIDE = (
    "Each timeline is of the first viewing, second by second, with 95% intervals over people. The frames "
    "show where people looked within half a second of the middle of a shot. timeline.csv has every "
    "figure, by second and by shot. Among so many seconds, some peaks are chance."
)
_LOSS = (
    "A tracker cannot say why it has lost the eyes. Lost time therefore counts neither as on the screen nor "
    "as off it, and someone who turns away shows as a dip in “tracked”. A blink is a loss of 75 to 500 ms, "
    "so brief dropouts count too. A viewing with more than one a second is left out of the blinks."
)
_METHODS = (
    "Timelines were taken from first viewings, in the time of the frames actually shown, and each person "
    "counted in a second or shot of which at least half was known. Shots were found from changes between "
    "frames."
)


class VideoResult(NamedTuple):
    spot: Spot
    # None if nobody has usable gaze.
    divergence: Divergence | None
    # Synchrony's pseudovalues, by participant.
    together: pd.Series
    timeline: pd.DataFrame
    page: list[Part]


def each_video(
    spots: Mapping[str, Spot],
    epochs: Mapping[str, pd.DataFrame],
    moments: Mapping[str, pd.DataFrame],
    pupil: pd.DataFrame,
    study: Study,
    people: int,
) -> list[VideoResult]:
    names = sorted({*epochs, *moments})
    jobs = [(spots[name], epochs, moments, pupil[pupil["video"] == name], study) for name in names]
    if people <= _MOST_PEOPLE_IN_PARALLEL:
        return in_parallel(_one_video, jobs, _STEP, people)
    # So many people's gaze leaves memory for neither a second video nor an idle worker.
    stop_workers()
    return [_one_video(*job) for job in track(jobs, _STEP)]


def _one_video(
    spot: Spot,
    all_epochs: Mapping[str, pd.DataFrame],
    all_moments: Mapping[str, pd.DataFrame],
    pupil: pd.DataFrame,
    study: Study,
) -> VideoResult:
    epochs = all_epochs.get(spot.id, pd.DataFrame())
    steps = all_moments.get(spot.id, pd.DataFrame())
    found = epoch_divergence(epochs) if len(epochs) else None
    synchrony = found.synchrony if found else None
    scatter = scatter_of(found) if found else None
    shots_s = shot_starts_s(study, spot.video)

    passages, pictures = [], {}
    if spot.video and len(shots_s):
        passages = longest_passages(scatter, shots_s) if scatter else []
        middles_s = [shot.middle_s for shot in longest_shots(spot.video, shots_s)]
        pictures = read_pictures(spot.video, [*middles_s, *(one.picture_s for one in passages)])

    timeline = pd.DataFrame()
    page: list[Part] = [Heading(spot.label, ad=spot.ad)]
    if len(steps):
        timeline = video_timeline(steps, synchrony, shots_s)
        frames = shot_frames(spot.video, shots_s, epochs, pictures)
        page += timeline_parts(spot, timeline, shots_s, frames, chance_synchrony(found) if found else np.nan)
        page += _pupil_notes(pupil)
    if scatter:
        page.append(dispersion_figure(spot, scatter))
        page += passage_pictures(spot, scatter.index, passages, pictures, epochs)

    together = pd.Series(dtype=float)
    if synchrony:
        together = pd.Series(synchrony.overall().pseudovalues[:, 0], synchrony.participants)
    without_sums = replace(found, synchrony=None) if found else None
    return VideoResult(spot, without_sums, together, timeline, page)


def chance_synchrony(found: Divergence) -> float:
    return found.summary["synchrony"] - found.summary["synchrony_above_chance"]


def timeline_parts(
    spot: Spot, timeline: pd.DataFrame, shots_s: NDArray, frames: list[ShotFrame], chance: float
) -> list[Part]:
    if (figure := timeline_figure(timeline, frames, chance)) is None:
        return []
    caption = f"“{spot.label}”, second by second. Shots are numbered, and every other one is shaded."
    parts: list[Part] = [Figure(f"timeline_{spot.id}", caption, figure)]
    if not frames:
        return [*parts, Note(f"“{spot.label}” has no shots or frames, since its file cannot be read.")]
    if len(frames) > FRAMES_IN_FIGURE:
        which = "shots" if len(frames) == len(shots_s) else f"{len(frames)} longest shots"
        pictures = [(f"{one.number}: {shot_times(one.start_s, one.end_s)} s", one.picture) for one in frames]
        parts.append(Pictures(f"The {which} of “{spot.label}”.", pictures))
    if len(table := _by_shot(timeline)) > 1:
        parts.append(Table(f"“{spot.label}”, shot by shot, with 95% intervals.", table))
    return parts


def _by_shot(timeline: pd.DataFrame) -> pd.DataFrame:
    shots = timeline[timeline["span"] == "shot"].set_index("shot")
    spans = shots.groupby("shot")[["time_s", "end_s"]].first()
    table = pd.DataFrame({"Time (s)": [shot_times(a, b) for a, b in spans.to_numpy()]}, spans.index)
    regions = shots["region"][shots["measure"] == "region_share"].unique()[:_MOST_REGIONS]
    titles = {"watching": "Still watching (%)", "on_ad": "On the ad (%)", "synchrony": "Eyes together"}
    columns = {title: shots[shots["measure"] == measure] for measure, title in titles.items()}
    columns |= {f"On {name} (%)": shots[shots["region"] == name] for name in regions}
    columns["Blinks a minute"] = shots[shots["measure"] == "blinks_per_min"]
    columns["Pupil (mm)"] = shots[shots["measure"] == "pupil_adjusted_mm"]
    for heading, rows in columns.items():
        if len(rows):
            kind = TIMELINE_MEASURES[rows["measure"].iloc[0]]
            figures = rows[["mean", "low", "high"]].to_numpy(float) * (100 if kind.is_share else 1)
            digits = 0 if kind.is_share or heading.startswith("Blinks") else 2
            table[heading] = pd.Series([interval(*row, digits=digits) for row in figures], rows.index)
    return table.rename_axis("Shot").reset_index()


def _pupil_notes(pupil: pd.DataFrame) -> list[Part]:
    if pupil.empty:
        return []
    parts: list[Part] = []
    if len(shares := pupil["light_explained"][pupil["reason"] == ""].dropna()):
        parts.append(
            f"The light of the frames explained {100 * shares.mean():.0f}% of the variance of the pupil in "
            "this video, on average over people, and was taken out. What is left has many causes, among them "
            "light that the adjustment missed."
        )
    for reason, count in pupil["reason"][pupil["reason"] != ""].value_counts().items():
        parts.append(Note(f"Pupil is left out for {count} of {len(pupil)}: {reason}."))
    return parts


def timeline_table(timelines: list[tuple[Spot, pd.DataFrame]]) -> pd.DataFrame:
    table = joined(
        [own.assign(stimulus=spot.label, ad=spot.ad, version=spot.version) for spot, own in timelines]
    )
    return table[list(dict.fromkeys(["stimulus", "ad", "version", *table]))]


def pages_summary(results: list[VideoResult]) -> Summary:
    timelines = [(one.spot, one.timeline) for one in results if len(one.timeline)]
    pages = [part for one in results if len(one.page) > 1 for part in one.page]
    if not timelines:
        return Summary(sections=[Section("Ad by ad", pages)] if pages else [])
    timeline = timeline_table(timelines)
    guide: list[Part] = [_GUIDE, _LOSS] if (timeline["measure"] == "tracked").any() else [_GUIDE]
    return Summary({"timeline": timeline}, [Section("Ad by ad", guide + pages)], methods=[_METHODS])
