"""One person's screen, as they saw it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.context import ContextBlock
from ...core.sampling import sample_intervals_s, sampling_rate_hz
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.contexts.surrounds import SURROUND
from ...stimuli.ids import block_prefix
from ..aoi.mapping import SceneMap
from ..study.person import Person
from ..study.plays import played_frames, rows_in_view
from .charts import own_heart, region_shares
from .clip import (
    Charts,
    Clip,
    ListedClip,
    LooksByAnchor,
    SoundSpan,
    TrialGroup,
    parts_by_trial,
    title_of,
    unused_name,
)
from .page_names import PageNames

WHOLE_SESSION = "session"
# A video that slips by more than this from one frame to the next has stopped or jumped.
_SLIP_S = 0.1
_MOST_EXCLUSION_NOTES = 6


def person_entries(person: Person) -> list[ListedClip]:
    """Each trial that showed a stimulus, each part of a block such as its reading, and the whole session."""
    session = person.session
    spans = session.shown_spans.dropna().sort_values("onset_s").drop("", errors="ignore")
    spans = spans[spans["offset_s"] > spans["onset_s"]]
    shown = session["scenes"][session["scenes"]["stimulus"] != ""].groupby("trial")["stimulus"].unique()
    parts = parts_by_trial(session.trials)
    by_part = defaultdict(list)
    for trial in spans.index:
        by_part[parts.get(trial, TrialGroup("", "trials"))].append(trial)
    has_blocks = len({part.block for part in by_part}) > 1
    entries: list[ListedClip] = []
    names = PageNames(person.study)
    for part, trials in by_part.items():
        group = names.part(part).in_words(has_blocks)
        if len(trials) > 1:
            name = unused_name(part.name, part, entries)
            build = partial(_clip, person, name, spans["onset_s"][trials[0]], spans["offset_s"][trials[-1]])
            entries.append(ListedClip(name, group, "All in a row", (), build, part))
        for trial in trials:
            stimuli = tuple(name for name in shown[trial] if not name.startswith(SURROUND))
            build = partial(_clip, person, trial, *spans.loc[trial])
            title = title_of(stimuli, person.regions, part)
            if not stimuli or stimuli[0] not in trial:
                title = ": ".join(filter(None, [trial.removeprefix(block_prefix(part.block)), title]))
            title = names.title(part, stimuli) or title
            topic = names.topic(part, stimuli)
            entries.append(ListedClip(trial, group, title, stimuli, build, part, topic))
    build = partial(_clip, person, WHOLE_SESSION, *session.extent_s())
    return [*entries, ListedClip(WHOLE_SESSION, "session", "From start to end", (), build)]


def _clip(person: Person, name: str, start_s: float, end_s: float) -> Clip:
    session, scenes = person.session, person.scene_map
    duration_s = max(end_s - start_s, 0.001)
    gaze = session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float)
    gaze = gaze[slice(*np.searchsorted(gaze[:, 0], [start_s, end_s]))]
    step_s = 1 / sampling_rate_hz(gaze[:, 0])
    looks, region = _looks(scenes, gaze[:, 0], gaze[:, 1:], sample_intervals_s(gaze[:, 0]), start_s)
    frames = session["scenes"]["frame"].to_numpy(float)
    trials = session.trials.fillna({"end_s": end_s})
    trials = trials[(trials["start_s"] < end_s) & (trials["end_s"] > start_s)]
    screen = person.screen_at(start_s)

    def find_charts() -> Charts:
        shares = region_shares(gaze[:, 0] - start_s, region, duration_s, step_s)
        return {"regions": shares} | own_heart(person, start_s, end_s)

    clip = Clip(
        caption=f"{person.id} · {name}",
        simulated=session.attrs.get("origin") == "simulated",
        duration_s=duration_s,
        size_px=(screen.width_px, screen.height_px),
        px_per_deg=screen.px_per_deg,
        scene_at=lambda time_s: _layers(scenes, frames, start_s + min(time_s + 1e-6, duration_s - 1e-6)),
        looks=looks,
        regions=person.regions,
        gaze=gaze - (start_s, 0, 0),
        trials=list(
            zip(trials["start_s"] - start_s, trials["end_s"] - start_s, trials["trial"], strict=True)
        ),
        sounds=[one._replace(start_s=one.start_s - start_s) for one in _sounds(person, trials)],
        find_charts=find_charts,
    )
    if len(gaze):
        own = person.detected_fixations
        own = own[(own["offset_s"] > start_s) & (own["onset_s"] < end_s)]
        middles_s = (own["onset_s"] + own["offset_s"]).to_numpy() / 2
        places = own[["x_px", "y_px"]].to_numpy()
        clip.fixations = _looks(scenes, middles_s, places, own["duration_s"].to_numpy(), start_s)[0]
    else:
        clip.notes.append("No gaze was recorded here.")
    left_out = person.exclusions[person.exclusions["trial"].isin(trials["trial"])]
    for (measure, reason), rows in list(left_out.groupby(["measure", "reason"]))[:_MOST_EXCLUSION_NOTES]:
        which = rows["trial"].iloc[0] if len(rows) == 1 else f"{len(rows)} trials"
        clip.notes.append(f"The analysis leaves out the {measure} of {which}: {reason}.")
    return clip


def _sounds(person: Person, trials: pd.DataFrame) -> Iterator[SoundSpan]:
    """On the session's clock."""
    contexts = {block.name: block for block in person.study.blocks_of(ContextBlock)}
    playing = person.session["scenes"].query("region == '' and stimulus != ''").dropna(subset="media_time_s")
    block_of = dict(zip(trials["trial"], trials["block"], strict=True))
    for first in playing.drop_duplicates(["trial", "stimulus"]).to_dict("records"):
        trial, stimulus = first["trial"], first["stimulus"]
        if trial not in block_of:
            continue
        if block_of[trial] not in contexts:
            yield SoundSpan(first["time_s"] - first["media_time_s"], stimulus)
        elif contexts[block_of[trial]].has_sound:
            yield from _stretches(person.scene_map, trial, stimulus)


def _stretches(scenes: SceneMap, trial: str, stimulus: str) -> Iterator[SoundSpan]:
    """Of a video that may have been paused, looped or left early."""
    frames = played_frames(scenes, rows_in_view(scenes, trial, stimulus))
    zeros_s = frames.start_s - frames.from_s
    breaks = np.flatnonzero(abs(np.diff(zeros_s)) > _SLIP_S) + 1
    for own in np.split(np.arange(len(zeros_s)), breaks):
        if len(own):
            yield SoundSpan(
                float(np.median(zeros_s[own])), stimulus, frames.from_s[own].min(), frames.to_s[own].max()
            )


def _layers(scenes: SceneMap, frames: NDArray, time_s: float) -> Sequence[Layer]:
    scene = int(scenes.scene_at(np.array(time_s)))
    if scene < 0:
        return []
    first = scenes.first_row[scene]
    return [
        Layer(
            stimulus=scenes.stimulus[row],
            rect=Rect(*scenes.corner[row], *scenes.size[row]),
            size_px=tuple(scenes.source_size[row]),
            clip=Rect(*scenes.low[row], *(scenes.high[row] - scenes.low[row]).clip(0)),
            region=scenes.layer_region[row],
            frame=frames[row],
            media_time_s=scenes.media_time_s[row],
        )
        for row in range(first, first + scenes.layers[scene])
        if scenes.stimulus[row]
    ]


def _looks(
    scenes: SceneMap, time_s: NDArray, xy_px: NDArray, durations_s: NDArray, start_s: float
) -> tuple[LooksByAnchor, NDArray]:
    """Points tied to the layer that each fell on, and the region of each."""
    hits = scenes.locate(time_s, xy_px)
    layers = pd.DataFrame(
        {"scene": scenes.scene_of, "stimulus": scenes.stimulus, "region": scenes.layer_region}
    )
    layers["number"] = layers.groupby(list(layers)).cumcount().where(layers["region"] != "", 0)
    on = hits.row >= 0
    row = hits.row[on]
    fractions = (xy_px[on] - scenes.corner[row]) / scenes.size[row]
    rows = np.c_[time_s[on] - start_s, np.zeros(len(row)), fractions, durations_s[on]]
    groups = layers.iloc[row].groupby(["stimulus", "region", "number"]).indices
    return {anchor: rows[at] for anchor, at in groups.items()}, hits.region  # type: ignore[return-value]
