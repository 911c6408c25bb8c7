"""A methods section from what was recorded, covering the reporting items of Dunn et al. (2023)."""

from pathlib import Path

import pandas as pd

from ...configs.model import parse_toml
from ...configs.rig import Rig
from ...configs.study import Study, StudyConfig
from ...core.errors import UserError
from ...core.session import read_session
from ..study.rows import CommonRows
from .heart_methods import SIGNAL_NAMES, corrections_sentence, signals_sentence
from .parts import Heading, Part, Section, counted

_INTRODUCTION = (
    "A draft for a paper, written from the session files. Labels such as A1 are the reporting items of "
    "Dunn et al. (2023, doi:10.3758/s13428-023-02187-1). What only the lab can know is marked [to supply]."
)
_DETECTORS = {
    "adaptive": (
        "adgaze's adaptive segmentation, which scales to each recording's noise and counts pursuit as looking"
    ),
    "ivt": (
        "I-VT (Olsen, 2012) at {velocity_deg_s:g}°/s over {velocity_window_s:g} s, merging within "
        "{merge_distance_deg:g}°"
    ),
    "idt": "I-DT (Salvucci and Goldberg, 2000) with a dispersion of {dispersion_deg:g}°",
}
_BEAT_DETECTORS = {
    "ecg": (
        "R peaks were placed between samples after a low-pass at 38 Hz, and beats whose QRS complex differed "
        "from the person's usual one were not trusted."
    ),
    "ppg": "Pulses were placed between samples, from several landmarks of their upstroke and peak.",
}


class _Facts:
    """Words for what the sessions have in common, or for how they differ."""

    def __init__(self, sessions: pd.DataFrame) -> None:
        self._sessions = sessions

    def __call__(self, column: str, missing: str) -> str:
        values = self._sessions[column].dropna()
        words = [
            f"{value:.4g}" if isinstance(value, float) else str(value) for value in values if value != ""
        ]
        return " or ".join(dict.fromkeys(words)) or f"[to supply: {missing}]"

    def rate(self, signal: str) -> str:
        """As the time stamps show it. What a device declares may be false."""
        rates_hz = self._sessions[f"{signal}_rate_hz"].dropna()
        if rates_hz.empty:
            return "[to supply: rate]"
        if rates_hz.max() > 1.05 * rates_hz.min():
            return f"{rates_hz.min():.1f} to {rates_hz.max():.1f} Hz, differing between people"
        return f"{rates_hz.median():.1f} Hz"

    def spread(self, column: str, unit: str, missing: str, factor: float = 1) -> str:
        values = self._sessions[column].dropna() * factor
        if values.empty:
            return f"[to supply: {missing}]"
        return f"{values.mean():.2f}{unit} (range over people {values.min():.2f} to {values.max():.2f})"


def _as_recorded(study: Study) -> tuple[StudyConfig | None, Rig | None]:
    """The settings that the latest session ran under, which the files in the folder may no longer hold."""
    for path in sorted(study.sessions_folder.glob("*.h5"), key=lambda path: -path.stat().st_mtime):
        try:
            documents = read_session(path, tables=()).documents
            config = parse_toml(documents["study.toml"], StudyConfig, Path(), need_files=False)
            return config, parse_toml(documents["rig.toml"], Rig, Path(), need_files=False)
        except (KeyError, UserError):
            continue  # damaged, or imported and so without these files
    return None, None


def methods_section(study: Study, tables: CommonRows, analyses: list[str]) -> Section:
    sessions = tables.sessions
    recorded, rig = _as_recorded(study)
    tracked = sessions[sessions["gaze_rate_hz"].notna()]
    parts: list[Part] = [
        _INTRODUCTION,
        Heading("Participants"),
        _participants(sessions, tables.answers, study),
    ]
    parts += [Heading("Apparatus"), _screen(_Facts(sessions), rig)]
    if len(tracked):
        parts += [_tracker(_Facts(tracked), tracked), Heading("Calibration"), _calibration(tracked, recorded)]
        parts += [Heading("Gaze processing and quality"), _processing(study, tracked, tables)]
    if (sessions["heart_signal"] != "").any():
        parts += [Heading("Heartbeats"), _heart(study, sessions)]
    return Section("Methods", [*parts, Heading("Procedure and analysis"), *analyses])


def _participants(sessions: pd.DataFrame, answers: pd.DataFrame, study: Study) -> str:
    finished = int((sessions["status"] == "complete").sum())
    people = counted(len(sessions), "simulated participant" if study.simulated else "participant")
    text = f"{people} took part, and {finished} finished."
    ages, genders = (answers[answers["question"] == name] for name in ("age", "gender"))
    if len(ages):
        text += (
            f" They were {ages['value'].min():.0f} to {ages['value'].max():.0f} years old (median "
            f"{ages['value'].median():.0f})."
        )
    if len(genders):
        text += (
            " Gender: "
            + ", ".join(f"{label} {count}" for label, count in genders["label"].value_counts().items())
            + "."
        )
    return (
        f"{text} [to supply: {'' if len(ages) else 'age and gender, '}recruitment, eyesight and ethical "
        "approval]"
    )


def _screen(facts: _Facts, rig: Rig | None) -> str:
    size = [
        facts(f"screen_{name}", "size")
        for name in ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")
    ]
    restraint = (rig and rig.lab.head_restraint) or "[to supply, or set under [lab] in rig.toml]"
    lighting = (rig and rig.lab.lighting) or "[to supply, or set under [lab] in rig.toml]"
    latencies = {name: ms for name, ms in (rig.latency if rig else ()) if ms}
    measured = ", ".join(f"{name.removesuffix('_ms')} {ms:g} ms" for name, ms in latencies.items())
    timing = (
        f"Measured latencies were corrected for: {measured}."
        if latencies
        else "[to supply: device latencies; none was corrected for]"
    )
    software = (
        f"adgaze {facts('adgaze_version', 'version')} and PsychoPy {facts('psychopy_version', 'version')}, "
        "and all signals and screen changes were stamped on one clock"
        if rig
        else "[to supply: the presentation software, and how signals were synchronised]"
    )
    return (
        f"(C1) The screen had {size[0]} × {size[1]} pixels, measured {size[2]} × {size[3]} mm, refreshed at "
        f"{facts('refresh_hz', 'rate')} Hz and stood {size[4]} mm from the eyes. (A5) Head restraint: "
        f"{restraint}. (A8) Lighting: {lighting}. (B1) Stimuli were shown with {software}. {timing}"
    )


def _tracker(facts: _Facts, sessions: pd.DataFrame) -> str:
    return (
        f"(A1) Gaze was recorded with: {facts('gaze_model', 'model')}, made by "
        f"{facts('gaze_maker', 'maker')}. (A2) Firmware: {facts('gaze_firmware', 'version')}; tracker "
        f"software: {facts('gaze_sdk_version', 'version')}. (A3) [to supply: the tracking technique, from "
        f"the maker's manual] (A4) The measured sampling rate was {facts.rate('gaze')}; the "
        "interquartile range of sampling intervals "
        f"was {sessions['step_spread_ms'].median():.2f} ms. (A6) Eyes recorded: {facts('eyes', 'which')}. "
        f"(A7) The signals were {facts('gaze_signals', 'signals')}. Positions are screen pixels from the "
        "top left, x rightward and y downward; `x_px` and `y_px` combine the eyes, and were analysed."
    )


def _heart(study: Study, sessions: pd.DataFrame) -> str:
    sentences = [signals_sentence(sessions)]
    for signal, name in SIGNAL_NAMES.items():
        if len(own := sessions[sessions["heart_signal"] == signal]):
            facts = _Facts(own)
            sentences.append(
                f"The {name} was recorded with: {facts(f'{signal}_model', 'sensor')}, at a measured "
                f"{facts.rate(signal)}, worn on [to supply: where]. {_BEAT_DETECTORS[signal]}"
            )
    sentences.append(
        "Intervals that touched a gap, a distorted or premature beat or an erratic rhythm were left out, and "
        "none was interpolated. A span was measured if trusted intervals covered at least "
        f"{study.config.pulse.min_usable_share:.0%} of it."
    )
    return " ".join([*sentences, corrections_sentence(sessions) or "No beat was corrected by hand."])


def _calibration(sessions: pd.DataFrame, recorded: StudyConfig | None) -> str:
    if recorded is None or sessions["opening_accuracy_deg"].isna().all():
        return (
            "(A9) [to supply: how the tracker was calibrated and validated; no validation is in these "
            "sessions]"
        )
    rules = recorded.calibration
    text = "(A9) The tracker was calibrated in its own software [to supply: how]."
    if sessions["calibrations"].any():
        text = (
            f"(A9) The tracker was calibrated by its own method on {rules.points} targets spread over the "
            "screen."
        )
    text += (
        f" Participants looked at the centre of a 0.6° disc. Validation used {rules.validation_points} "
        f"fresh targets, each measured for {rules.sample_s:g} s after {rules.settle_s:g} s to settle, and "
        f"passed with a mean error of at most {rules.max_error_deg:g}° and at most {rules.max_loss:.0%} of "
        "samples lost."
    )
    if rules.drift_checks:
        text += (
            f" Drift was checked between blocks, and an error over {rules.max_drift_deg:g}° called for "
            "recalibration."
        )
    if sessions["closing_accuracy_deg"].notna().any():
        text += " The validation was repeated at the end."
    overridden = counted(int((sessions["overrides"] > 0).sum()), "participant")
    return f"{text} A failed check was overridden for {overridden}."


def _processing(study: Study, sessions: pd.DataFrame, tables: CommonRows) -> str:
    facts, config = _Facts(sessions), study.config
    detector, rules = config.fixations, config.exclusions
    shown = tables.quality[tables.quality["shows_stimulus"]].dropna(subset="gaze_loss")
    excluded = tables.exclusions[tables.exclusions["measure"] == "gaze"]
    key = ["participant", "trial"]
    left_out = shown.set_index(key).index.isin(excluded.set_index(key).index)
    share = shown["duration_s"][left_out].sum() / (shown["duration_s"].sum() or 1)
    return (
        f"(A10) Mean accuracy was {facts.spread('opening_accuracy_deg', '°', 'accuracy')} at the start and "
        f"{facts.spread('closing_accuracy_deg', '°', 'accuracy')} at the end. RMS sample-to-sample "
        f"precision while viewing was {facts.spread('precision_deg', '°', 'precision')}. (A11) Fixations "
        f"were found by {_DETECTORS[detector.method].format(**dict(detector))}. They lasted at least "
        f"{1000 * detector.shortest_s:.0f} ms, and at most {1000 * detector.bridging_limit_s:.0f} ms of any "
        "loss was bridged. They were mapped through the screen's layout at each moment, and split where "
        "the stimulus or region under them changed. Regions had a margin of "
        f"{config.regions.margin_deg:g}°, and where they overlapped the {config.regions.overlap} one "
        "counted. A trial's gaze was excluded if its error, interpolated between checks, exceeded "
        f"{rules.max_accuracy_deg:g}°, its jitter exceeded {rules.max_precision_deg:g}°, or more than "
        f"{rules.max_gaze_loss:.0%} and more than 1 s of it was lost; a person's, if that held for more "
        f"than {rules.max_excluded_share:.0%} of their viewing time. (A12) Of the samples due while stimuli "
        f"showed, {facts.spread('gaze_loss', '%', 'loss', 100)} were lost. Excluded trials made up "
        f"{share:.1%} of viewing time."
    )
