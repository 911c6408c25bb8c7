"""A methods section from what was recorded, covering the reporting items of Dunn et al. (2023)."""

import pandas as pd

from ...configs.calibration import CalibrationSettings
from ...configs.study import Study
from ...core.screen import Screen
from ...core.words import counted
from ..measures.pupil import PUPIL_METHOD
from ..quality.exclusions import left_out_people
from ..study.rows import CommonRows
from .heart_methods import SIGNAL_NAMES, corrections_sentence, signals_sentence
from .parts import Heading, Part, Section
from .setups import Setup, for_whom, read_setups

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
        words = {
            name: f"{value:.4g}" if isinstance(value, float) else str(value)
            for name, value in zip(self._sessions["participant"][values.index], values, strict=True)
            if value != ""
        }
        return for_whom(words.items()) or f"[to supply: {missing}]"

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


def methods_section(study: Study, tables: CommonRows, analyses: list[str]) -> Section:
    left_out = left_out_people(tables.exclusions)
    parts: list[Part] = [_INTRODUCTION, Heading("Participants"), _participants(tables, left_out, study)]
    # All that follows describes the people behind the results.
    sessions = tables.sessions[~tables.sessions["participant"].isin(left_out["participant"])]
    if sessions.empty:
        return Section("Methods", parts)
    setups = read_setups(study, sessions["participant"].tolist())
    tracked = sessions[sessions["gaze_rate_hz"].notna()]
    parts += [Heading("Apparatus"), _screen(_Facts(sessions), setups)]
    if len(tracked):
        names = set(tracked["participant"])
        with_gaze = [one for one in setups if one.participant in names]
        parts += [
            _tracker(_Facts(tracked), tracked),
            Heading("Calibration"),
            _calibration(tracked, with_gaze),
        ]
        parts += [Heading("Gaze processing and quality"), _processing(study, tracked, tables)]
    if (sessions["heart_signal"] != "").any():
        parts += [Heading("Heartbeats"), _heart(study, sessions)]
    if (tables.measures["measure"] == "pupil_change_mm").any():
        parts += [Heading("Pupil"), PUPIL_METHOD]
    return Section("Methods", [*parts, Heading("Procedure and analysis"), *analyses])


def reasons_in_brackets(left_out: pd.DataFrame) -> str:
    """Why people were excluded, in the researchers' own words, as the Participants paragraph has it."""
    counts = [f"{reason}: {count}" for reason, count in left_out["reason"].value_counts().items()]
    return f" ({'; '.join(counts)})" if counts else ""


def _participants(tables: CommonRows, left_out: pd.DataFrame, study: Study) -> str:
    sessions, answers = tables.sessions, tables.answers
    finished = int((sessions["status"] == "complete").sum())
    people = counted(len(sessions), "simulated participant" if study.simulated else "participant")
    text = f"{people} took part, and {finished} finished."
    if len(left_out):
        reasons = reasons_in_brackets(left_out)
        text += (
            f" {len(left_out)} of them {'was' if len(left_out) == 1 else 'were'} excluded{reasons}, which "
            f"left {counted(len(sessions) - len(left_out), 'participant')} in the analysis."
        )
    ages = answers[(answers["question"] == "age") & answers["value"].notna()]
    # The value of an age band is its place among the options.
    ages = ages[(ages["label"] == "") | (pd.to_numeric(ages["label"], errors="coerce") == ages["value"])]
    genders = answers[(answers["question"] == "gender") & (answers["label"] != "")]
    if len(ages):
        text += (
            f" They were {ages['value'].min():.0f} to {ages['value'].max():.0f} years old (median "
            f"{ages['value'].median():g})."
        )
    if len(genders):
        counts = ", ".join(f"{label} {count}" for label, count in genders["label"].value_counts().items())
        text += f" Gender: {counts}."
    unknown = "" if len(ages) else "age and gender, "
    return f"{text} [to supply: {unknown}recruitment, eyesight and ethical approval]"


def _screen(facts: _Facts, setups: list[Setup]) -> str:
    unknown = "[to supply, or set under [lab] in rig.toml]"
    screens = for_whom((one.participant, _geometry(one.screen)) for one in setups if one.screen)
    restraint = for_whom((one.participant, one.head_restraint or unknown) for one in setups)
    lighting = for_whom((one.participant, one.lighting or unknown) for one in setups)
    timing = "[to supply: device latencies; none was corrected for]"
    if any(one.latencies_ms for one in setups):
        latencies = for_whom((one.participant, _latencies(one.latencies_ms)) for one in setups)
        timing = f"Measured latencies were corrected for: {latencies}."
    software = "[to supply: the presentation software, and how signals were synchronised]"
    if any(one.calibration for one in setups):  # an import has none
        software = (
            f"adgaze {facts('adgaze_version', 'version')} and PsychoPy "
            f"{facts('psychopy_version', 'version')}, and all signals and screen changes were stamped on one "
            "clock"
        )
    return (
        f"(C1) The screen {screens or '[to supply: size and distance]'}. It refreshed at "
        f"{facts('refresh_hz', 'rate')} Hz. (A5) Head restraint: {restraint or unknown}. (A8) Lighting: "
        f"{lighting or unknown}. (B1) Stimuli were shown with {software}. {timing}"
    )


def _geometry(screen: Screen) -> str:
    return (
        f"had {screen.width_px:g} × {screen.height_px:g} pixels, measured {screen.width_mm:g} × "
        f"{screen.height_mm:g} mm and stood {screen.distance_mm:g} mm from the eyes"
    )


def _latencies(latencies_ms: dict[str, float]) -> str:
    return ", ".join(f"{name} {ms:g} ms" for name, ms in latencies_ms.items()) or "none"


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


def _validation(rules: CalibrationSettings) -> str:
    return (
        f"{rules.validation_points} fresh targets, each measured for {rules.sample_s:g} s after "
        f"{rules.settle_s:g} s to settle, and passed with a mean error of at most {rules.max_error_deg:g}° "
        f"and at most {rules.max_loss:.0%} of samples lost"
    )


def _drift(rules: CalibrationSettings) -> str:
    if not rules.drift_checks:
        return "not checked"
    return f"checked between blocks, and an error over {rules.max_drift_deg:g}° called for recalibration"


def _calibration(sessions: pd.DataFrame, setups: list[Setup]) -> str:
    recorded = [(one.participant, one.calibration) for one in setups if one.calibration]
    if not recorded or sessions["opening_accuracy_deg"].isna().all():
        return (
            "(A9) [to supply: how the tracker was calibrated and validated; no validation is in these "
            "sessions]"
        )
    text = "(A9) The tracker was calibrated in its own software [to supply: how]."
    if sessions["calibrations"].any():
        points = for_whom((name, f"{rules.points} targets") for name, rules in recorded)
        text = f"(A9) The tracker was calibrated by its own method on {points} spread over the screen."
    validation = for_whom((name, _validation(rules)) for name, rules in recorded)
    text += f" Participants looked at the centre of a 0.6° disc. Validation used {validation}."
    if any(rules.drift_checks for _, rules in recorded):
        text += f" Drift was {for_whom((name, _drift(rules)) for name, rules in recorded)}."
    if closed := int(sessions["closing_accuracy_deg"].notna().sum()):
        some = f" for {counted(closed, 'participant')}" if closed < len(sessions) else ""
        text += f" The validation was repeated at the end{some}."
    if overridden := int((sessions["overrides"] > 0).sum()):
        return f"{text} A failed check was overridden for {counted(overridden, 'participant')}."
    return f"{text} No failed check was overridden."


def _processing(study: Study, sessions: pd.DataFrame, tables: CommonRows) -> str:
    facts, config = _Facts(sessions), study.config
    detector, rules = config.fixations, config.exclusions
    shown = tables.quality[tables.quality["shows_stimulus"]].dropna(subset="gaze_loss")
    shown = shown[shown["participant"].isin(sessions["participant"])]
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
        f"{share:.1%} of viewing time.{_not_as_planned(tables.exclusions)}"
    )


def _not_as_planned(exclusions: pd.DataFrame) -> str:
    trials = exclusions.drop_duplicates(["participant", "trial", "rule"])
    if count := int((trials["rule"] == "repeated").sum()):
        viewings = counted(count, "viewing")
        return f" Gaze and heartbeats were not used for {viewings} repeated after an interruption."
    return ""
