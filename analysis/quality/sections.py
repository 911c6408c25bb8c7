"""Quality and exclusions as report sections: for the study, and for one session."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.exclusions import ExclusionRules
from ...core.signals import SIGNALS, device_name
from ...core.words import counted
from ...stimuli.shown.changes import Changes
from ..report.figures import BLUE, GREY, RED, new_figure
from ..report.heart_methods import SIGNAL_NAMES, corrections_sentence, has_ecg, signals_sentence
from ..report.parts import Figure, Note, Part, Section, Summary, Table
from ..study.rows import CommonRows
from .exclusions import left_out_people, unmatched_exclusions


class _QualityFigure(NamedTuple):
    heading: str
    # What it is multiplied by to be shown.
    factor: int
    # The exclusion rule that limits it, if any.
    rule: str = ""


_FIGURES = {
    "accuracy_deg": _QualityFigure("Gaze error (°)", 1, "max_accuracy_deg"),
    "precision_deg": _QualityFigure("Gaze jitter (°)", 1, "max_precision_deg"),
    "gaze_loss": _QualityFigure("Gaze lost (%)", 100, "max_gaze_loss"),
    "dropped_frames": _QualityFigure("Frames dropped (%)", 100, "max_dropped_frames"),
    "pulse_usable": _QualityFigure("Beats usable (%)", 100),
}
_LISTED_PEOPLE = 40


def figures_table(rows: pd.DataFrame, first: dict[str, str]) -> pd.DataFrame:
    """`first` has the leading columns, each with its heading."""
    table = rows[list(first)].rename(columns=first)
    for name, (heading, factor, _) in _FIGURES.items():
        if rows[name].notna().any():
            table[heading] = rows[name] * factor
    for signal in SIGNALS:
        if (rows[f"{signal}_gap_s"] > 0).any():
            table[f"Gaps of {device_name(signal)} (s)"] = rows[f"{signal}_gap_s"]
    return table


def figure_limits(rules: ExclusionRules) -> dict[str, float]:
    """By the heading that `figures_table` gives it: a figure's limit for a trial."""
    return {heading: factor * getattr(rules, rule) for heading, factor, rule in _FIGURES.values() if rule}


def exclusions_table(exclusions: pd.DataFrame) -> pd.DataFrame:
    """A row for each person and rule."""
    groups = exclusions.groupby(["participant", "rule"], sort=False)
    table = groups.agg(
        measure=("measure", lambda m: ", ".join(m.unique())),
        trials=("trial", "nunique"),
        reason=("reason", "first"),
    )
    return table.reset_index().set_axis(
        ["Participant", "Rule", "Left out of", "Trials", "Reason (first trial)"], axis=1
    )


def quality_plot(rows: pd.DataFrame, rules: ExclusionRules, axis: str) -> list[Part]:
    """A panel for each figure, with a dot for each row in order, and the study's limit."""
    known = [name for name in _FIGURES if rows[name].notna().any()]
    if not known:
        return []
    figure, _ = new_figure(len(known), height_in=0.6 + 1.05 * len(known), sharex=True)
    for axes, name in zip(figure.axes, known, strict=True):
        heading, factor, rule = _FIGURES[name]
        limit = getattr(rules, rule, np.nan) * factor
        values = rows[name].to_numpy(float) * factor
        axes.scatter(np.arange(len(rows)) + 1, values, 12, np.where(values > limit, RED, BLUE), clip_on=False)
        axes.axhline(limit, color=GREY, linestyle="--", linewidth=1)
        axes.set_ylabel(heading.replace(" ", "\n", 1), size=9)
        axes.set_ylim(0, 1.1 * np.nanmax([*values, limit, 1e-3]))
    figure.axes[-1].set_xlabel(axis)
    figure.axes[-1].xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)  # type: ignore[call-arg]
    return [
        Figure(
            "quality",
            "Quality while stimuli showed. Dashed lines are the study's limits for a trial.",
            figure,
        )
    ]


def _incident_counts(incidents: pd.DataFrame) -> list[Part]:
    if incidents.empty:
        return []
    counts = incidents.groupby("incident", sort=False)["participant"].agg(["size", "nunique"]).reset_index()
    counts["incident"] = counts["incident"].str.capitalize()
    caption = "What departed from the plan. incidents.csv has each, with its time."
    return [Table(caption, counts.set_axis(["What", "Times", "Participants"], axis=1))]


def quality_summary(tables: CommonRows, rules: ExclusionRules, problems: Sequence[str] = ()) -> Summary:
    """`problems` has a sentence for each file or person that is missing from the tables."""
    sessions, exclusions = tables.sessions, tables.exclusions
    parts = quality_plot(sessions, rules, "Participant, in the order of sessions.csv")
    notable = sessions["participant"].isin(exclusions["participant"]) | (sessions["status"] != "complete")
    listed, caption = sessions, "Each person, over their completed trials. quality.csv has each trial."
    if len(sessions) > _LISTED_PEOPLE:
        listed = sessions[notable]
        caption = "People who have exclusions or did not finish. sessions.csv has everyone."
    if len(listed):
        table = figures_table(listed, {"participant": "Participant", "status": "Session"})
        if has_ecg(sessions).any():
            table["Beats from"] = listed["heart_signal"].map(SIGNAL_NAMES)
        parts.append(Table(caption, table))
    if (sessions["heart_signal"] != "").any():
        parts.append(f"{signals_sentence(sessions)} {corrections_sentence(sessions)}")
    parts += _incident_counts(tables.incidents)
    parts += map(Note, unmatched_exclusions(rules, sessions["participant"].tolist()))
    noted = sessions[sessions["notes"] != ""]
    if len(noted):
        parts.append(
            Table("The operator's notes.", noted[["participant", "notes"]].rename(columns=str.capitalize))
        )
    if len(exclusions):
        caption = "What the exclusion rules left out. exclusions.csv has each trial."
        parts.append(Table(caption, exclusions_table(exclusions)))
    finding = _what_was_left_out(sessions, exclusions, problems)
    return Summary(sections=[Section("Data quality", [finding, *parts])])


def quality_findings(tables: CommonRows, problems: Sequence[str]) -> list[str]:
    left_out = _what_was_left_out(tables.sessions, tables.exclusions, problems)
    return [text for text in (left_out, corrections_sentence(tables.sessions)) if text]


def _what_was_left_out(sessions: pd.DataFrame, exclusions: pd.DataFrame, problems: Sequence[str]) -> str:
    sentences = []
    if problems:
        sentences.append(
            f"Some files or people were left out: see the {counted(len(problems), 'note')} on that."
        )
    everyone = counted(len(sessions), "participant")
    whole = left_out_people(exclusions)
    if by_name := int((whole["rule"] == "participants").sum()):
        sentences.append(f"The researchers left out {by_name} of {everyone}.")
    if for_stopping := len(whole) - by_name:
        sentences.append(
            f"The study's exclusion rules left out {for_stopping} of {everyone} for not finishing."
        )
    by_rule = exclusions[~exclusions["participant"].isin(whole["participant"])]
    if len(by_rule):
        people = by_rule.groupby("measure")["participant"].nunique()
        counts = ", ".join(f"the {measure} of {count}" for measure, count in people.items())
        sentences.append(
            f"The study's exclusion rules left out data of {by_rule['participant'].nunique()} of "
            f"{everyone}, in part or in whole: {counts}."
        )
    if unfinished := int((sessions["status"] != "complete").sum()):
        sentences.append(f"{counted(unfinished, 'participant')} did not finish.")
    # A block may leave out answers by rules of its own, and someone's files may be missing altogether.
    return " ".join(sentences) or "No trial was excluded for its quality."


def changes_summary(changes: Changes) -> Summary:
    """What was edited while the study ran."""
    apart, pooled = changes.kept_apart(), changes.pooled()
    if not apart and not pooled:
        return Summary()
    section = Section("Changes during the study", [*map(Note, apart), *pooled])
    return Summary(sections=[section], methods=changes.mixed_settings())
