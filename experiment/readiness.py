"""Every check of a study and its rig, for `adgaze check`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..configs.blocks.context import ContextBlock
from ..configs.blocks.web import WebBlock
from ..configs.regions import load_regions
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.words import with_ellipsis
from ..stimuli.browser import find_browser
from ..stimuli.catalogue import Catalogue
from .blocks import protocols
from .rooms.backup import backup_findings
from .session import preflight
from .session.brand_checks import brand_findings
from .session.design_checks import design_findings, try_sessions
from .session.device_checks import Signal, probe_devices, rig_findings, signal_findings
from .session.findings import Finding
from .session.ledger import read_ledger
from .session.plan import stimulus_hashes
from .session.resume import changes_since, describe_changes
from .session.screening import quota_findings
from .simulated.effect_checks import check_effects

_WATCH_S = 2
_TONE_S, _TONE_HZ = 0.4, 440


def check_study(folder: str | Path) -> Iterator[Finding]:
    """Check the stimuli, the devices, the disk, the browser, the screen and the sound. Stores no signal.

    One problem does not hide the others. Only a settings file that cannot be read raises UserError.
    """
    study = load_study(folder)
    rig = load_rig(study.folder / "rig.toml")
    study = replace(study, simulated=rig.is_simulated and not rig.has_real_device)
    yield Finding("ok", "study.toml and rig.toml are valid.")
    yield from rig_findings(rig)
    signals: dict[str, Signal] = {}

    def devices() -> Iterator[Finding]:
        signals.update(probe_devices(rig, _WATCH_S))
        yield from signal_findings(signals)

    yield from _trying(devices)
    yield from _trying(lambda: _stimuli(study, rig))
    yield from _trying(lambda: _results(study))
    yield from _trying(lambda: brand_findings(study))
    yield from backup_findings(study)
    yield from _trying(lambda: _session(study, rig, signals))
    yield from _effects(study)
    # A study may be written on a computer that will never show it to anyone.
    for finding in _trying(lambda: _browser(study, rig), lambda: _window(study, rig)):
        if finding.level == "problem" and study.simulated:
            finding = finding._replace(level="warning")
        yield finding


def _trying(*steps: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """The findings of each step, with any error that stops it as one more."""
    for step in steps:
        try:
            yield from step()
        except UserError as error:
            yield Finding("problem", str(error))


def _videos(study: Study, rig: Rig) -> Iterator[Finding]:
    played = preflight.prepare_videos(study, rig)
    yield from preflight.file_findings(played)
    yield from preflight.video_findings(preflight.scan_videos(study, rig, played))


def _stimuli(study: Study, rig: Rig) -> Iterator[Finding]:
    yield from _trying(lambda: _videos(study, rig))
    for protocol in protocols(study):
        protocol.prepare(rig, live=True)
        yield from protocol.check(rig)
    known = set(Catalogue(study).marking_names.values())
    if unknown := [name for name in load_regions(study.folder).stimuli if name not in known]:
        names = with_ellipsis(unknown, 5)
        text = f"regions.toml marks stimuli that the study does not have. Was a file renamed? ({names})"
        yield Finding("warning", text)


def _results(study: Study) -> Iterator[Finding]:
    from ..analysis.study.variables import check_result_settings

    check_result_settings(study)
    if study.config.results.model_fields_set:
        yield Finding("ok", "The settings under [results] fit the study.")


def _effects(study: Study) -> Iterator[Finding]:
    """What is planted touches no person, so a mistake in it stops no session."""
    try:
        check_effects(study)
    except UserError as error:
        yield Finding("warning", str(error))


def _session(study: Study, rig: Rig, signals: dict[str, Signal]) -> Iterator[Finding]:
    ledger = read_ledger(study)
    yield from design_findings(study, ledger)
    yield from quota_findings(study, ledger)
    sessions = list(try_sessions(study, rig))
    yield from dict.fromkeys(finding for one in sessions for finding in one.findings)
    longest = max(sessions, key=lambda one: one.length_s)
    minutes = round(longest.length_s / 60)
    is_one_length = all(round(one.length_s / 60) == minutes for one in sessions)
    which = "A session" if is_one_length else f"The longest session, that of {longest.condition},"
    yield Finding("ok", f"{which} has {longest.trials} trials and should take about {minutes} minutes.")
    yield preflight.disk_finding(study, signals, longest.length_s)
    if ledger and not study.simulated:
        unfinished = [one.participant for one in ledger if one.is_unfinished]
        text = f"Participants who have finished: {sum(one.status == 'complete' for one in ledger)}."
        yield Finding("ok", f"{text} Unfinished: {', '.join(unfinished)}." if unfinished else text)
        if changes := changes_since(study, stimulus_hashes(study), ledger):
            yield Finding("warning", describe_changes(changes))


def _browser(study: Study, rig: Rig) -> Iterator[Finding]:
    try:
        yield Finding("ok", f"The browser is {find_browser(rig.browser.path)}.")
    except UserError as error:
        if study.blocks_of(WebBlock) or study.blocks_of(ContextBlock):
            raise
        yield Finding("warning", f"The console cannot be shown. {error}")


def _window(study: Study, rig: Rig) -> Iterator[Finding]:
    from .screen.live.window import Window

    with closing(Window(rig, study.config.appearance)) as window:
        yield from preflight.screen_findings(window, rig)
        has_sound = any(video.has_sound for video in preflight.played_videos(study))
        if has_sound and (speaker := window.open_sound()):
            time_s = np.arange(0, _TONE_S, 1 / speaker.rate_hz)
            tone = 0.1 * np.hanning(len(time_s)) * np.sin(2 * np.pi * _TONE_HZ * time_s)
            speaker.play(np.column_stack([tone, tone]), window.now() + 0.3)
            time.sleep(0.5 + _TONE_S)
            yield Finding("ok", "The sound device works. You should have heard a tone.")
