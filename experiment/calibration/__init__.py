"""Getting gaze right and keeping it so: calibration, the gate, drift checks and the closing validation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...acquisition.recording import CalibrationStep, TargetSequence
from ...configs.calibration import CalibrationSettings
from ..screen.stage import Stage
from ..screen.widgets import part, prompt_text
from ..session.controls import Controls, Decision
from ..simulated.participant import keyed_rng
from .head_position import position_head
from .validation import Point, Validation, ValidationPurpose, draw_eyes_to, log_targets, log_verdict, measure

# In shares of the screen. A pattern of n targets is the first n.
_CALIBRATION_POINTS = (
    *((0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)),
    *((0.5, 0.1), (0.1, 0.5), (0.9, 0.5), (0.5, 0.9)),
    *((0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7)),
)
_VALIDATION_POINTS = (
    *((0.2, 0.2), (0.8, 0.8), (0.8, 0.2), (0.2, 0.8), (0.45, 0.42)),
    *((0.5, 0.2), (0.2, 0.5), (0.8, 0.5), (0.5, 0.8)),
)
_STEP_TIMEOUT_S = 20
_SEATING_S = 30
# An announcement stays for as long as it takes to read, and at least this long.
_READING_S = 2.5
_READ_CHARACTERS_PER_S = 15
# A validation this recent makes a drift check pointless.
_FRESH_S = 20


def expected_s(settings: CalibrationSettings, blocks: int) -> float:
    """How long it all takes for someone who passes at the first attempt."""
    target_s = settings.settle_s + settings.sample_s
    drift_checks = blocks if settings.drift_checks else 0
    targets = settings.points + settings.validation_points + drift_checks
    if settings.closing_validation:
        targets += settings.validation_points
    announcements = drift_checks + 2
    return _SEATING_S + targets * target_s + announcements * _READING_S


class Calibration:
    """One session's checks of gaze. They do nothing where no eyes follow the targets."""

    def __init__(self, stage: Stage, controls: Controls) -> None:
        self._stage, self._controls = stage, controls
        self._settings = stage.study.config.calibration
        self._attempts: Counter[str] = Counter()
        self._opened = False
        self._checked_s = -math.inf
        self.latest: Validation | None = None

    @property
    def applies(self) -> bool:
        stage = self._stage
        tracker = stage.rig.devices.get("gaze")
        if stage.display.live and tracker and not tracker.can_validate:
            return False
        return stage.recording is not None and "gaze" in stage.recording.status().silent_s

    def ensure_open(self) -> None:
        if not self._opened:
            self.open()

    def open(self) -> None:
        """Position, calibrate and validate, until the gate is passed or the operator overrides it."""
        stage = self._stage
        retried = False
        self._opened = True
        while self.applies:
            assert stage.recording
            self._controls.activity = "Head position"
            position_head(stage, self._controls)
            # What follows is the calibration that anyone has asked for so far.
            self._controls.pending.discard("recalibrate")
            self._announce(self._settings.texts.follow)
            advice = "Calibrate the tracker in its own software, then try again."
            if stage.recording.status().can_calibrate:
                advice = "Check the seat, glasses and lighting, then try again."
                if error := self._calibrate():
                    advice = f"The calibration failed: {error} {advice}"
            validation = self._validate("opening", self._settings.validation_points)
            if self._gate(validation, advice, simulated="continue" if retried else "recalibrate"):
                break
            retried = True

    def check_drift(self) -> None:
        # A pause may come before the calibration, when there is nothing yet to drift from.
        if not (self._settings.drift_checks and self._opened and self.applies):
            return
        if self._stage.now() < self._checked_s + _FRESH_S:
            return
        self._announce(self._settings.texts.look)
        validation = self._validate("drift", 1)
        if validation.fault:  # perhaps only a glance elsewhere
            log_verdict(self._stage, validation, overridden=False)
            self._announce(self._settings.texts.look)
            validation = self._validate("drift", 1)
        if not self._gate(validation, "The participant may have moved.", simulated="recalibrate"):
            self.open()

    def close(self) -> None:
        if self._settings.closing_validation and self._opened and self.applies:
            self._announce(self._settings.texts.closing)
            validation = self._validate("closing", self._settings.validation_points)
            log_verdict(self._stage, validation, overridden=False)

    def _announce(self, text: str) -> None:
        stage = self._stage
        if text.strip():
            items = [prompt_text(stage, text, part(stage.screen.rect, 0.17, 0.3, 0.66, 0.4))]
            reading_s = max(len(text) / _READ_CHARACTERS_PER_S, _READING_S)
            stage.show(items, duration_s=0.1 if stage.short else reading_s)

    def _points(self, pattern: Sequence[Point], count: int) -> list[Point]:
        """In an order that the participant cannot foresee."""
        screen = self._stage.screen
        rng = keyed_rng(self._stage.study.config.seed, "targets", self._attempts.total())
        shares = [pattern[index] for index in rng.permutation(count)]
        return [(round(x * screen.width_px), round(y * screen.height_px)) for x, y in shares]

    def _validate(self, purpose: ValidationPurpose, count: int) -> Validation:
        stage, settings = self._stage, self._settings
        self._controls.activity = "Drift check" if purpose == "drift" else "Validation"
        self._attempts[purpose] += 1
        if stage.short:
            count = min(count, 4 if purpose == "opening" else 2)
        if purpose == "drift":
            points = [stage.screen.rect.centre]
            limit_deg = settings.max_drift_deg
        else:
            points = self._points(_VALIDATION_POINTS, count)
            limit_deg = settings.max_error_deg
        targets = measure(stage, points)
        max_noise_deg = stage.study.config.exclusions.max_precision_deg
        attempt = self._attempts[purpose]
        self.latest = Validation(purpose, attempt, targets, limit_deg, settings.max_loss, max_noise_deg)
        log_targets(stage, self.latest)
        return self.latest

    def _gate(self, validation: Validation, advice: str, simulated: str) -> bool:
        """Whether the session may go on."""
        overridden = False
        try:
            if validation.fault:
                options = {"recalibrate": "Try again", "continue": "Go on anyway"}
                decision = Decision(f"{validation.fault} {advice}", options)
                answer = self._controls.decide(decision, self._settings.texts.wait, simulated)
                overridden = answer == "continue"
        finally:
            log_verdict(self._stage, validation, overridden)
        self._checked_s = self._stage.now()
        return overridden or not validation.fault

    def _calibrate(self) -> str:
        """Returns what went wrong, if anything."""
        stage = self._stage
        assert stage.recording
        self._controls.activity = "Calibration"
        self._attempts["calibration"] += 1
        points = self._points(_CALIBRATION_POINTS, 5 if stage.short else self._settings.points)
        try:
            result = self._step("enter")
            if result["ok"]:
                collect = self._collect_at_its_pace if result.get("paced") else self._collect_all
                result = collect(points)
        except BaseException:
            stage.recording.calibrate("leave")
            raise
        self._step("leave")
        error = ""
        if not result["ok"]:
            error = result.get("error") or "The tracker did not get enough data."
        stage.log(
            "calibration",
            attempt=self._attempts["calibration"],
            points=len(points),
            targets_px=points,
            failed_px=result.get("failed_px", []),
            ok=result["ok"],
            error=error,
        )
        return error

    def _collect_all(self, points: list[Point]) -> dict[str, Any]:
        """Targets that the tracker missed are shown once more."""
        missed = [point for point in points if not self._collect(point)]
        result = self._step("compute")
        missed += [_nearest(points, failed) for failed in result.get("failed_px", ())]
        missed = list(dict.fromkeys(missed))
        if 0 < len(missed) < len(points):
            for point in missed:
                self._step("discard", *point)
                self._collect(point)
            result = self._step("compute")
        return result

    def _collect_at_its_pace(self, points: list[Point]) -> dict[str, Any]:
        """A tracker that moves from target to target by itself must know them all, and cannot redo one."""
        started = self._step(TargetSequence(points, self._settings.settle_s, self._settings.sample_s))
        if not started["ok"]:
            return started
        for point in points:
            self._collect(point)
        return self._step("compute")

    def _collect(self, point: Point) -> bool:
        draw_eyes_to(self._stage, point)
        return self._step("collect", *point)["ok"]

    def _step(self, step: CalibrationStep, *point: float) -> dict[str, Any]:
        stage = self._stage
        assert stage.recording
        future = stage.recording.calibrate(step, *point)
        deadline_s = stage.now() + _STEP_TIMEOUT_S
        while not future.done():
            if stage.now() > deadline_s:
                return {"ok": False, "error": "The tracker did not answer."}
            stage.wait(stage.now() + 0.01)
        return future.result()


def _nearest(points: Sequence[Point], point: Point) -> Point:
    """A tracker gives positions back in single precision."""
    return min(points, key=lambda other: math.dist(other, point))
