"""What happened in a session, and what was answered, as BIDS tables."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ....core.session import Session
from .text import column

# Trials get rows of their own, memory is the runner's, and an operator's note may name the participant.
_LEFT_OUT = ("trial_start", "trial_end", "memory", "note")
_TRIAL = column("The trial's name, which is unique for a participant unless the trial was begun again.")
_STIMULUS = column("The picture, video, page or ad, by its name in the study.")
_EXCLUDED = column(
    "The measures (gaze, pulse, answers) from which adgaze's analysis leaves this attempt out, if any."
)
EVENT_COLUMNS = {
    "onset": column("Start, from the beginning of the recording.", "s"),
    "duration": column("Length. 0 for an instant, and n/a where a crash hid the end.", "s"),
    "trial_type": column(
        "'recording' spans the run, 'trial' is one attempt, 'stimulus' an unbroken time on the screen, "
        "and 'answer' is the instant of an answer. Any other is an event logged under that name."
    ),
    "trial": _TRIAL,
    "kind": column("The kind of trial, such as video, reading or questions."),
    "block": column("The block of the study that the trial belongs to."),
    "role": column("What the trial is for, such as an exposure to a stimulus or questions about one."),
    "stimulus": _STIMULUS,
    "ad": column("The ad that the stimulus is, or is a version of."),
    "about": column("The trial that these questions are about."),
    "outcome": column("How the attempt ended: complete, skipped or interrupted."),
    "excluded": _EXCLUDED,
    "exclusion_reason": column("Why it is left out."),
    "details": column("Further facts about the event, as JSON."),
}
ANSWER_COLUMNS = {
    "time": column("When the answer was stored, on the clock of the events' onsets.", "s"),
    "trial": _TRIAL,
    "stimulus": _STIMULUS,
    "question": column("The question's name."),
    "value": column(
        "The chosen option's place in the study's list, from 1, or the number that was given. "
        "A question that takes several options has a row for each."
    ),
    "label": column("The words of the chosen option, or the text that was typed."),
    "text": column("What was typed beside the option 'other'."),
    "response_time": column("From the question's appearance to the answer.", "s"),
    "excluded": _EXCLUDED,
}


def attempts(session: Session, exclusions: pd.DataFrame, later: set[str]) -> pd.DataFrame:
    """The run's trials with `excluded` and `exclusion_reason`. `later` are begun again in a later run."""
    trials = session.trials
    by_trial = exclusions.groupby("trial")
    measures = by_trial["measure"].agg(" ".join)
    reasons = by_trial["reason"].agg(lambda texts: "; ".join(dict.fromkeys(texts)))
    repeated = trials["trial"].duplicated(keep="last") | trials["trial"].isin(later)
    return trials.assign(
        excluded=np.where(repeated, "gaze pulse answers", trials["trial"].map(measures).fillna("")),
        exclusion_reason=np.where(
            repeated, "the trial was begun again", trials["trial"].map(reasons).fillna("")
        ),
    )


def events_table(session: Session, trials: pd.DataFrame, end_s: float) -> pd.DataFrame:
    events, answers = session["events"], session["answers"]
    starts = events[events["event"] == "trial_start"]
    others = events[~events["event"].isin(_LEFT_OUT)]
    lengths_s = trials["end_s"] - trials["start_s"]
    parts: list[dict[str, Any]] = [
        {"onset": [0.0], "duration": end_s, "trial_type": "recording"},
        {name: trials[name] for name in EVENT_COLUMNS if name in trials}
        | {"onset": trials["start_s"], "duration": lengths_s, "trial_type": "trial"}
        | {"details": starts["details"].to_numpy()},
        _showings(session["scenes"]) | {"trial_type": "stimulus"},
        {"onset": answers["time_s"], "duration": 0.0, "trial_type": "answer", "trial": answers["trial"]}
        | {"stimulus": answers["stimulus"]}
        | {"details": [json.dumps({"question": name}, ensure_ascii=False) for name in answers["question"]]},
        {"onset": others["time_s"], "duration": 0.0, "trial_type": others["event"], "trial": others["trial"]}
        | {"details": others["details"].replace("{}", "")},
    ]
    tables = [pd.DataFrame(part) for part in parts]
    table = pd.concat([one for one in tables if len(one)], ignore_index=True)
    return table.reindex(columns=list(EVENT_COLUMNS)).round(6).sort_values("onset", kind="stable")


def _showings(scenes: pd.DataFrame) -> dict[str, Any]:
    """Each unbroken stretch of scenes in which a stimulus showed."""
    scenes = scenes.assign(scene=(scenes["layer"] == 0).cumsum())
    ends_s = np.append(scenes["time_s"][scenes["layer"] == 0], np.nan)
    shown = scenes[scenes["stimulus"] != ""].drop_duplicates(["scene", "stimulus"])
    # While a stimulus stays, both numbers rise together. So their difference tells its stretches apart.
    stretch = shown["scene"] - shown.groupby(["trial", "stimulus"]).cumcount()
    spans = shown.assign(stretch=stretch).groupby(
        ["trial", "stimulus", "stretch"], as_index=False, sort=False
    )
    spans = spans.agg(onset=("time_s", "first"), last=("scene", "last"))
    duration = ends_s[spans["last"].to_numpy(int)] - spans["onset"]
    return {
        "onset": spans["onset"],
        "duration": duration,
        "trial": spans["trial"],
        "stimulus": spans["stimulus"],
    }


def answers_table(answers: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """Any table of responses, with what is excluded of the attempt that each belongs to."""
    attempt = np.searchsorted(trials["start_s"], answers["time_s"], side="right")
    excluded = np.array(["", *trials["excluded"]], object)  # the first is for what precedes all attempts
    table = answers.assign(time_s=answers["time_s"].round(6), excluded=excluded[attempt])
    return table.rename(columns={"time_s": "time", "response_time_s": "response_time"})
