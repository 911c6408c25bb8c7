"""The quality page for one session, made as soon as it ends."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.study import Study
from ...core.files import replace_text, safe_name
from ..person import Person, load_participant
from ..report.figures import BLUE, RED, new_figure
from ..report.html import render_page, svg
from ..report.parts import Figure, Part, Section, Summary, Table
from .sections import exclusions_table, figures_table, quality_plot
from .trials import session_quality

_VERDICTS = {
    "accuracy_deg": "Gaze was off by {:.2f}° on average.",
    "gaze_loss": "{:.0%} of gaze was lost while stimuli showed.",
    "dropped_frames": "{:.1%} of video frames were dropped.",
    "pulse_usable": "{:.0%} of the pulse is usable.",
}


def review_session(study: Study, participant: str) -> tuple[Path, list[str]]:
    """Write one person's quality page. Returns its path, and its findings as sentences."""
    person = load_participant(study, participant)
    row = session_quality(person).iloc[0]
    findings = [f"The session is {row['status']}, with {row['trials_complete']} completed trials."]
    findings += [words.format(row[name]) for name, words in _VERDICTS.items() if pd.notna(row[name])]
    left_out = exclusions_table(person.exclusions.assign(participant=person.id))
    findings += [
        f"Left out of {measures}: {trials} trial{'s' * (trials != 1)}. The first reason: {reason}."
        for _, _, measures, trials, reason in left_out.itertuples(index=False)
    ] or ["Nothing is left out under the study's exclusion rules."]
    trials = person.quality[person.quality["shows_stimulus"] | (person.quality["kind"] == "baseline")]
    parts = quality_plot(trials, study.config.exclusions, "Trial")
    parts += _validations(person) + _pulse(person)
    parts.append(Table("Each trial.", figures_table(trials, {"trial": "Trial", "outcome": "Outcome"})))
    figures = {part.name: svg(part.figure, study.simulated) for part in parts if isinstance(part, Figure)}
    summary = Summary(sections=[Section("Quality", parts)], findings=findings)
    path = study.results_folder / "quality" / f"{safe_name(person.id)}.html"
    page = render_page(f"Session {person.id}", summary, figures, study.simulated, subtitle=study.config.title)
    replace_text(path, page)
    return path, findings


def _validations(person: Person) -> list[Part]:
    headings = {
        "purpose": "Check",
        "attempt": "Attempt",
        "accuracy_deg": "Error (°)",
        "rms_s2s_deg": "Jitter (°)",
    }
    headings |= {"loss": "Share lost", "passed": "Passed", "overridden": "Overridden"}
    checks = person.session.events("validation")
    return (
        [Table("Validations and drift checks.", checks[list(headings)].rename(columns=headings))]
        if len(checks)
        else []
    )


def _pulse(person: Person) -> list[Part]:
    if person.session["ppg"].empty or person.beats.empty:
        return []
    beats = person.beats
    minutes, trusted = (beats["time_s"] - person.session["ppg"]["time_s"].iloc[0]) / 60, beats["interval_ok"]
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
    axes.legend(frameon=False, ncols=2)
    return [
        Figure(
            "beats",
            "Intervals between heartbeats. `adgaze pulse` shows the wave, and corrects beats.",
            figure,
        )
    ]
