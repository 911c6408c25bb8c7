"""Applies the study's exclusion rules to one person."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.exclusions import ExclusionRules
from ...core.session import Session
from ..heart.ecg_or_ppg import HEART_ROLES

MEASURES = ("gaze", "pulse", "answers")
WHOLE_PERSON_RULES = ("participants", "require_complete")
# A blink or two in a brief trial is no fault, and leaving such trials out would favour long looks.
_TOLERATED_LOSS_S = 1.0
# In less time than this there may be no steady gaze to take the jitter from.
_BRIEF_S = 2.0
_SHORTEST_PULSE_S = 10.0
# Pictures are judged many times over. A magazine's own analysis gives no gaze for a spread begun twice.
_SEEN_AGAIN_ANYWAY = ("block_pairs", "block_ratings", "block_detection", "reading")


class Exclusion(NamedTuple):
    trial: str
    measure: str
    rule: str
    reason: str


def find_exclusions(session: Session, quality: pd.DataFrame, rules: ExclusionRules) -> pd.DataFrame:
    """`trial, measure, rule, reason`: what is left out, under the first rule that it breaks."""
    is_complete = quality["outcome"] == "complete"
    gaze_trials = quality[is_complete & quality["shows_stimulus"] & quality["gaze_loss"].notna()]
    of_the_heart = session.trials["trial"][session.trials["role"].isin(HEART_ROLES)]
    has_pulse = (quality["duration_s"] >= _SHORTEST_PULSE_S) & quality["pulse_usable"].notna()
    pulse_trials = quality[is_complete & quality["trial"].isin(of_the_heart) & has_pulse]
    rows = _whole_person(session, rules) + _spoilt_trials(session, quality, rules) + _not_as_planned(session)
    for measure, trials, faults in (
        ("gaze", gaze_trials, _gaze_faults(gaze_trials, rules)),
        ("pulse", pulse_trials, _pulse_faults(pulse_trials)),
    ):
        if not faults:
            continue
        rows += faults
        spoilt = trials["trial"].isin([fault.trial for fault in faults])
        share = trials["duration_s"][spoilt].sum() / trials["duration_s"].sum()
        if share > rules.max_excluded_share:
            reason = f"{share:.0%} of this person's {measure} was already left out"
            rows += [Exclusion(trial, measure, "max_excluded_share", reason) for trial in trials["trial"]]
    return _table(rows)


def _table(rows: list[Exclusion]) -> pd.DataFrame:
    first: dict[tuple[str, str], Exclusion] = {}
    for row in rows:
        first.setdefault((row.trial, row.measure), row)
    return pd.DataFrame(list(first.values()), columns=pd.Index(Exclusion._fields), dtype=object)


def _whole_person(session: Session, rules: ExclusionRules) -> list[Exclusion]:
    listed = {name.casefold(): reason for name, reason in rules.participants.items()}
    name = session.participant.casefold()
    if name in listed:
        return _of_every_measure(session.trials["trial"], "participants", listed[name])
    if rules.require_complete and session.attrs.get("status") != "complete":
        return _of_every_measure(session.trials["trial"], "require_complete", "the session was not finished")
    return []


def _of_every_measure(trials: Iterable[str], rule: str, reason: str) -> list[Exclusion]:
    return [Exclusion(trial, measure, rule, reason) for trial in trials for measure in MEASURES]


def named_exclusions(trials: Iterable[str], reason: str) -> pd.DataFrame:
    """What `find_exclusions` gives for someone whom the settings exclude by name."""
    return _table(_of_every_measure(trials, "participants", reason))


def _spoilt_trials(session: Session, quality: pd.DataFrame, rules: ExclusionRules) -> list[Exclusion]:
    """Trials in which the stimulus was not shown as it should be, and questions about those."""
    causes = {}
    for trial, outcome, dropped in zip(
        quality["trial"], quality["outcome"], quality["dropped_frames"], strict=True
    ):
        if outcome != "complete":
            causes[trial] = "unfinished", f"the trial was {outcome}"
        elif dropped > rules.max_dropped_frames:
            causes[trial] = "max_dropped_frames", f"{dropped:.0%} of the video's frames were dropped"
    rows = [Exclusion(trial, measure, *cause) for trial, cause in causes.items() for measure in MEASURES]
    for trial, about in zip(session.trials["trial"], session.trials.get("about", ()), strict=False):
        if about in causes:
            rule, reason = causes[about]
            rows.append(Exclusion(trial, "answers", rule, f"it asks about {about}, where {reason}"))
    return rows


def repeated_exposures(session: Session) -> set[str]:
    shown_before = session.attrs.get("shown_before")
    if not shown_before:
        return set()
    trials = session.trials
    viewings = trials[(trials["role"] == "exposure") & ~trials["kind"].isin(_SEEN_AGAIN_ANYWAY)]
    return set(viewings["trial"]) & shown_before


def pages_without_their_ads(session: Session) -> set[str]:
    trials, scenes = session.trials, session["scenes"]
    if "creative" not in trials:
        return set()
    pages = trials[
        (trials["kind"] == "page") & (trials["outcome"] == "complete") & (trials["creative"] != "")
    ]
    ads = scenes[scenes["region"] == "ad"]
    in_view = pd.Series(True, ads.index)
    for start, side in (("x_px", "width_px"), ("y_px", "height_px")):
        low = np.maximum(ads[start], ads[f"clip_{start}"])
        high = np.minimum(ads[start] + ads[side], ads[f"clip_{start}"] + ads[f"clip_{side}"])
        in_view &= high - low >= 1
    return set(pages["trial"]) - set(ads["trial"][in_view])


def _not_as_planned(session: Session) -> list[Exclusion]:
    """Gaze and heart answer otherwise to what is known, and nobody can judge what they did not see."""
    trials, repeated = session.trials, repeated_exposures(session)
    reason = "it was shown again after an interruption, so it was no longer new"
    rows = [
        Exclusion(trial, measure, "repeated", reason)
        for trial in trials["trial"]
        if trial in repeated
        for measure in ("gaze", "pulse")
    ]
    without_ads = pages_without_their_ads(session)
    for trial, page in zip(trials["trial"], trials["about"], strict=True):
        if page in without_ads:
            reason = f"{page} ended before its ad came on the screen"
            rows.append(Exclusion(trial, "answers", "ad_not_shown", reason))
    return rows


def left_out_people(exclusions: pd.DataFrame) -> pd.DataFrame:
    """`participant, rule, reason` for those who are in no result at all."""
    whole = exclusions[exclusions["rule"].isin(WHOLE_PERSON_RULES)]
    return whole.drop_duplicates("participant")[["participant", "rule", "reason"]]


def _gaze_faults(gaze_trials: pd.DataFrame, rules: ExclusionRules) -> list[Exclusion]:
    duration_s, accuracy_deg, precision_deg, loss = (
        gaze_trials[name].to_numpy(float)
        for name in ("duration_s", "accuracy_deg", "precision_deg", "gaze_loss")
    )
    # By rule: the figures that it judges, and the words for one that is too high.
    judged = {
        "max_accuracy_deg": (accuracy_deg, "gaze was off by {:.1f}°"),
        "max_precision_deg": (
            np.where(duration_s > _BRIEF_S, precision_deg, np.nan),
            "gaze jittered by {:.1f}°",
        ),
        "max_gaze_loss": (
            np.where(loss * duration_s > _TOLERATED_LOSS_S, loss, np.nan),
            "{:.0%} of gaze was lost",
        ),
    }
    return [
        Exclusion(trial, "gaze", rule, words.format(value))
        for rule, (values, words) in judged.items()
        for trial, value in zip(gaze_trials["trial"], values, strict=True)
        if value > getattr(rules, rule)
    ]


def _pulse_faults(pulse_trials: pd.DataFrame) -> list[Exclusion]:
    faults = zip(pulse_trials["trial"], pulse_trials["pulse_fault"], strict=True)
    return [Exclusion(trial, "pulse", "min_usable_share", fault) for trial, fault in faults if fault]


def unmatched_exclusions(rules: ExclusionRules, participants: Collection[str]) -> list[str]:
    """A sentence for each excluded ID that nobody has, since a misspelt one leaves its person in."""
    known = {name.casefold() for name in participants}
    return [
        f"study.toml excludes {name}, but no such session was found, so nobody is left out for it."
        for name in rules.participants
        if name.casefold() not in known
    ]
