"""Applies the study's exclusion rules to one person."""

from collections.abc import Collection

import pandas as pd

from ...configs.exclusions import ExclusionRules
from ...core.session import Session
from ..heart.ecg_or_ppg import HEART_KINDS

MEASURES = ("gaze", "pulse", "answers")
# A blink or two in a brief trial is no fault, and leaving such trials out would favour long looks.
_TOLERATED_LOSS_S = 1.0
# In less time than this there may be no steady gaze to take the jitter from.
_BRIEF_S = 2.0
_SHORTEST_PULSE_S = 10.0
_LIMITS = {
    "max_accuracy_deg": ("accuracy_deg", "gaze was off by {:.1f}°"),
    "max_precision_deg": ("precision_deg", "gaze jittered by {:.1f}°"),
    "max_gaze_loss": ("gaze_loss", "{:.0%} of gaze was lost"),
}

Row = tuple[str, str, str, str]


def find_exclusions(session: Session, quality: pd.DataFrame, rules: ExclusionRules) -> pd.DataFrame:
    """`trial, measure, rule, reason`: what is left out, under the first rule that it breaks."""
    done = quality[quality["outcome"] == "complete"]
    looked = done[done["shows_stimulus"] & done["gaze_loss"].notna()]
    felt = done[done["kind"].isin(HEART_KINDS) & (done["duration_s"] >= _SHORTEST_PULSE_S)].dropna(
        subset="pulse_usable"
    )
    rows = _whole_person(session, rules) + _spoilt_trials(session, quality, rules)
    faults = {"gaze": _gaze_faults(looked, rules), "pulse": _pulse_faults(felt)}
    for measure, trials in (("gaze", looked), ("pulse", felt)):
        rows += faults[measure]
        spoilt = trials["trial"].isin([row[0] for row in faults[measure]])
        if (
            spoilt.any()
            and (share := trials["duration_s"][spoilt].sum() / trials["duration_s"].sum())
            > rules.max_excluded_share
        ):
            reason = f"{share:.0%} of this person's {measure} was already left out"
            rows += [(trial, measure, "max_excluded_share", reason) for trial in trials["trial"]]
    table = pd.DataFrame(rows, columns=pd.Index(["trial", "measure", "rule", "reason"]), dtype=object)
    return table.drop_duplicates(["trial", "measure"]).reset_index(drop=True)


def _whole_person(session: Session, rules: ExclusionRules) -> list[Row]:
    listed = {name.casefold(): reason for name, reason in rules.participants.items()}
    if session.participant.casefold() in listed:
        rule, reason = "participants", listed[session.participant.casefold()]
    elif rules.require_complete and session.attrs.get("status") != "complete":
        rule, reason = "require_complete", "the session was not finished"
    else:
        return []
    return [(trial, measure, rule, reason) for trial in session.trials["trial"] for measure in MEASURES]


def _spoilt_trials(session: Session, quality: pd.DataFrame, rules: ExclusionRules) -> list[Row]:
    """Trials in which the stimulus was not shown as it should be, and questions about those."""
    causes = {}
    for trial, outcome, dropped in zip(
        quality["trial"], quality["outcome"], quality["dropped_frames"], strict=True
    ):
        if outcome != "complete":
            causes[trial] = "unfinished", f"the trial was {outcome}"
        elif dropped > rules.max_dropped_frames:
            causes[trial] = "max_dropped_frames", f"{dropped:.0%} of the video's frames were dropped"
    rows = [(trial, measure, *cause) for trial, cause in causes.items() for measure in MEASURES]
    for trial, about in zip(session.trials["trial"], session.trials.get("about", ()), strict=False):
        if about in causes:
            rows.append(
                (trial, "answers", causes[about][0], f"it asks about {about}, where {causes[about][1]}")
            )
    return rows


def _gaze_faults(looked: pd.DataFrame, rules: ExclusionRules) -> list[Row]:
    loss = looked["gaze_loss"].where(looked["gaze_loss"] * looked["duration_s"] > _TOLERATED_LOSS_S)
    jitter = looked["precision_deg"].where(looked["duration_s"] > _BRIEF_S)
    looked = looked.assign(gaze_loss=loss, precision_deg=jitter)
    return [
        (trial, "gaze", rule, words.format(value))
        for rule, (column, words) in _LIMITS.items()
        for trial, value in zip(looked["trial"], looked[column], strict=True)
        if value > getattr(rules, rule)
    ]


def _pulse_faults(felt: pd.DataFrame) -> list[Row]:
    faults = zip(felt["trial"], felt["pulse_fault"], strict=True)
    return [(trial, "pulse", "min_usable_share", fault) for trial, fault in faults if fault]


def unmatched_exclusions(rules: ExclusionRules, participants: Collection[str]) -> list[str]:
    """A sentence for each excluded ID that nobody has, since a misspelt one leaves its person in."""
    known = {name.casefold() for name in participants}
    return [
        f"study.toml excludes {name}, but no such session was found, so nobody is left out for it."
        for name in rules.participants
        if name.casefold() not in known
    ]
