"""The quality page for one session, made as soon as it ends."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.study import Study
from ...core.files import replace_text, safe_name
from ...core.locking import study_lock
from ...core.signals import device_name
from ...core.words import counted
from ..report.figures import BLUE, RED, new_figure
from ..report.heart_methods import SIGNAL_NAMES
from ..report.html import render_page
from ..report.parts import Figure, Part, Section, Summary, Table
from ..report.svg import svg
from ..study.person import Person, load_participant
from .incidents import SHORTEST_LISTED_GAP_S, find_incidents
from .sections import exclusions_table, figures_table, quality_plot
from .trials import session_quality

_SENTENCES = {
    "accuracy_deg": "Gaze was off by {:.2f}° on average.",
    "gaze_loss": "{:.0%} of gaze was lost while stimuli showed.",
    "dropped_frames": "{:.1%} of video frames were dropped.",
}
_ENDINGS = {"aborted": "ended early", "recovered": "was recovered after a crash"}


def review_session(study: Study, participant: str) -> tuple[Path, list[str]]:
    """Write one person's quality page. Returns its path, and its findings as sentences."""
    with study_lock(study.folder, "quality"):
        return _review(study, participant)


def _review(study: Study, participant: str) -> tuple[Path, list[str]]:
    person = load_participant(study, participant)
    row = session_quality(person).iloc[0]
    ending = _ENDINGS.get(row["status"], f"is {row['status']}")
    findings = [f"The session {ending}, with {counted(row['trials_complete'], 'completed trial')}."]
    findings += [words.format(row[name]) for name, words in _SENTENCES.items() if pd.notna(row[name])]
    if row["closing_accuracy_deg"] > study.config.calibration.max_error_deg:
        findings.append(f"The closing validation failed: gaze was off by {row['closing_accuracy_deg']:.2f}°.")
    incidents = find_incidents(person.session)
    findings += _heart_findings(person, row) + _incident_findings(person, incidents)
    left_out = exclusions_table(person.exclusions.assign(participant=person.id))
    for _, _, measures, count, reason in left_out.itertuples(index=False):
        findings.append(f"Left out of {measures}: {counted(count, 'trial')}. The first reason: {reason}.")
    if left_out.empty:
        findings.append("Nothing is left out under the study's exclusion rules.")
    trials = person.quality[person.quality["shows_stimulus"] | (person.quality["kind"] == "baseline")]
    parts = quality_plot(trials, study.config.exclusions, "Trial")
    parts += _validations(person) + _pulse(person)
    parts.append(Table("Each trial.", figures_table(trials, {"trial": "Trial", "outcome": "Outcome"})))
    figures = {part.name: svg(part.figure, study.simulated) for part in parts if isinstance(part, Figure)}
    sections = [Section("Quality", parts)]
    if len(incidents):
        sections.insert(0, Section("What happened", _incident_tables(person, incidents)))
    summary = Summary(sections=sections, findings=findings)
    path = study.results_folder / "quality" / f"{safe_name(person.id)}.html"
    page = render_page(f"Session {person.id}", summary, figures, study.simulated, subtitle=study.config.title)
    replace_text(path, page)
    return path, findings


def _heart_findings(person: Person, row: pd.Series) -> list[str]:
    if not person.heart_signal or pd.isna(row["pulse_usable"]):
        return []
    findings = [f"{row['pulse_usable']:.0%} of the {SIGNAL_NAMES[person.heart_signal]} is usable."]
    if person.heart_signal == "ppg" and len(person.session["ecg"]):
        findings.append("The pulse wave is analysed, since clearly less of the ECG can be read.")
    if corrections := row["beat_corrections"]:
        findings.append(f"Heartbeats were corrected by hand, with {counted(corrections, 'correction')}.")
    return findings


def _incident_findings(person: Person, incidents: pd.DataFrame) -> list[str]:
    counts = incidents["incident"][incidents["incident"] != "gap"].value_counts(sort=False)
    listed = ", ".join(counted(count, str(kind)) for kind, count in counts.items())
    findings = [f"The session had {listed}."] if listed else []
    gaps = person.session["gaps"].reindex(columns=["stream", "start_s", "end_s"])
    for stream, lost_s in (gaps["end_s"] - gaps["start_s"]).groupby(gaps["stream"]).sum().items():
        if lost_s >= SHORTEST_LISTED_GAP_S:
            findings.append(f"Nothing came from {device_name(str(stream))} for {lost_s:.0f} s in all.")
    return findings


def _incident_tables(person: Person, incidents: pd.DataFrame) -> list[Part]:
    """Gaps stand apart, so that a flickering device cannot push a note off the page."""
    since_s = (incidents["time_s"] - person.session.extent_s()[0]).clip(0).astype(int)
    table = pd.DataFrame(
        {
            "Time": [f"{seconds // 60}:{seconds % 60:02}" for seconds in since_s],
            "What": incidents["incident"].str.capitalize(),
            "Trial": incidents["trial"],
            "Length (s)": incidents["duration_s"].round(1),
            "Details": incidents["text"],
        }
    )
    clock = "Times are minutes and seconds from the start of the recording."
    if person.session.attrs["parts"] > 1:
        clock += " A break before resuming counts as one minute."
    is_gap = incidents["incident"] == "gap"
    captioned = {
        f"Notes and interventions. {clock}": table[~is_gap],
        f"Gaps of {SHORTEST_LISTED_GAP_S:g} s or more, device by device.": table[is_gap].drop(columns="What"),
    }
    return [
        Table(caption, rows.dropna(axis=1, how="all")) for caption, rows in captioned.items() if len(rows)
    ]


def _validations(person: Person) -> list[Part]:
    headings = {
        "purpose": "Check",
        "attempt": "Attempt",
        "accuracy_deg": "Error (°)",
        "rms_s2s_deg": "Jitter (°)",
        "loss": "Share lost",
        "passed": "Passed",
        "overridden": "Overridden",
    }
    checks = person.session.events("validation")
    if checks.empty:
        return []
    return [Table("Validations and drift checks.", checks[list(headings)].rename(columns=headings))]


def _pulse(person: Person) -> list[Part]:
    if not person.heart_signal or person.beats.empty:
        return []
    beats = person.beats
    minutes = (beats["time_s"] - person.session.extent_s()[0]) / 60
    trusted = beats["interval_ok"]
    figure, axes = new_figure(height_in=2.4)
    axes.plot(minutes, beats["interval_ms"].where(trusted), color=BLUE, linewidth=0.8, label="trusted")
    axes.plot(
        minutes[~trusted],
        np.clip(beats["interval_ms"][~trusted], 200, 1800),
        "x",
        color=RED,
        label="rejected",
    )
    axes.set(xlabel="Time (min)", ylabel="Beat interval (ms)")
    axes.legend(frameon=False, ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
    axes.ticklabel_format(axis="y", useOffset=False)
    return [
        Figure(
            "beats",
            f"Intervals between heartbeats, from the {SIGNAL_NAMES[person.heart_signal]}. "
            "`adgaze pulse` shows the wave, and corrects beats.",
            figure,
        )
    ]
