"""Turns what another program showed into the trials and scenes that a live session would have logged."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from ...core.scenes import Layer, scene_columns
from ...core.session_writer import Log, log_event
from ...core.trials import LATER_VIEWING, UNMATCHED, TrialRecord
from .export import Showing

_MOST_VIEWINGS = 2


class ImportedTrial(NamedTuple):
    onset_s: float
    offset_s: float
    details: dict[str, Any]
    layers: list[Layer]


class PlacedStimulus(NamedTuple):
    """A stimulus of the study, where a showing had it."""

    layer: Layer
    # The kind of trial that shows it.
    kind: str
    # A video's length.
    duration_s: float = math.inf


def trials_of(
    showings: Sequence[Showing],
    span_s: tuple[float, float],
    place: Callable[[Showing], PlacedStimulus | None] = lambda _: None,
    viewings: Counter[str] | None = None,
) -> list[ImportedTrial]:
    """In order, and none overlapping the next.

    `span_s` is that of the samples. `viewings` counts how often the person has seen each video.
    """
    viewings = Counter() if viewings is None else viewings
    trials: list[ImportedTrial] = []
    for onset_s, group in groupby(_ended(showings, span_s), key=lambda one: one.onset_s):
        together = list(group)
        first = together[0]
        matched = [(showing, placed) for showing in together if (placed := place(showing))]
        last = trials[-1] if trials else None
        if matched:
            trial = _matched_trial(matched, viewings)
        elif last and last.layers and onset_s < last.offset_s and _end_s(first) <= last.offset_s:
            continue  # It only came and went beside a stimulus.
        else:
            trial = _unmatched_trial(first)
        if last and last.offset_s > onset_s:
            trials[-1] = last._replace(offset_s=onset_s)
        trials.append(trial)
    return trials


def _end_s(showing: Showing) -> float:
    return math.inf if showing.offset_s is None else showing.offset_s


def _ended(showings: Sequence[Showing], span_s: tuple[float, float]) -> Iterator[Showing]:
    """Those that have samples, in order and each with its offset.

    One that outlasts the samples keeps its own, so that the rest of it counts as lost gaze.
    """
    first_s, last_s = span_s
    onsets_s = sorted({one.onset_s for one in showings})
    next_s = dict(zip(onsets_s, [*onsets_s[1:], math.inf], strict=False))
    for showing in sorted(showings, key=lambda one: one.onset_s):
        offset_s = min(next_s[showing.onset_s], last_s) if showing.offset_s is None else showing.offset_s
        if showing.onset_s < min(offset_s, last_s) and offset_s > first_s:
            yield replace(showing, offset_s=offset_s)


def _unmatched_trial(showing: Showing) -> ImportedTrial:
    record = TrialRecord("", "instructions", "other" if showing.kind == "other" else UNMATCHED, showing.name)
    if showing.name.casefold() == "baseline":
        record = TrialRecord("", "rest", "baseline")
    return ImportedTrial(showing.onset_s, _end_s(showing), record.logged(), [])


def _matched_trial(matched: list[tuple[Showing, PlacedStimulus]], viewings: Counter[str]) -> ImportedTrial:
    """Stimuli that came on together are one trial, which is that of the video if there is one."""
    showing, main = max(matched, key=lambda pair: pair[1].kind == "video")
    stimulus = main.layer.stimulus
    offset_s = min(showing.onset_s + main.duration_s, *(_end_s(one) for one, _ in matched))
    record = TrialRecord("", "exposure", main.kind, stimulus)
    if main.kind == "video":
        viewings[stimulus] += 1
        if viewings[stimulus] > _MOST_VIEWINGS:
            record = TrialRecord("", "instructions", LATER_VIEWING, stimulus)
            return ImportedTrial(showing.onset_s, offset_s, record.logged(), [])
        record = replace(record, details={"viewing": viewings[stimulus]})
    # Of two layers of one stimulus, such as a message that was sent twice gives, the later one counts.
    layers = {placed.layer.stimulus: placed.layer for _, placed in matched}
    return ImportedTrial(showing.onset_s, offset_s, record.logged(), list(layers.values()))


def log_trials(
    log: Log,
    trials: list[ImportedTrial],
    messages: list[tuple[float, str]],
    showings: Sequence[Showing] = (),
    part: int = 1,
) -> None:
    """Write the trials, and the recording's own showings and messages, in order of time."""
    events: list[tuple[float, str, str, dict[str, Any]]] = []
    onsets = {trial.onset_s for trial in trials}
    for number, (onset_s, offset_s, details, layers) in enumerate(trials, 1):
        # Of a person's trials with one name, analysis takes only the last.
        name = f"{details['kind']}-{number}" if part == 1 else f"{details['kind']}-{part}.{number}"
        events += [
            (onset_s, "trial_start", name, details),
            (offset_s, "trial_end", name, {"outcome": "complete"}),
        ]
        scenes = [(onset_s, layers)]
        if offset_s not in onsets:
            scenes.append((offset_s, []))
        log.append("scenes", scene_columns(scenes, name))
    for one in showings:
        duration_s = None if one.offset_s is None else one.offset_s - one.onset_s
        events.append((one.onset_s, "showing", "", {"name": one.name, "duration_s": duration_s}))
    events += [(time_s, "message", "", {"text": text}) for time_s, text in messages]
    for time_s, event, name, details in sorted(events, key=lambda event: event[0]):
        log_event(log, time_s, event, name, **details)
