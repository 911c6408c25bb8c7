"""What to make sure of before anyone sits down: the videos, the disk and the screen."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...configs.blocks.context import ContextBlock
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.cached import read_cached_json
from ...core.files import replace_text
from ...core.progress import track
from ...core.screen import Screen
from ...core.words import counted
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import VideoStimulus
from ...stimuli.video import LENGTHLESS_SUFFIXES, Video, open_video, read_sound
from ...stimuli.video.copies import PICTURE_VERSION, screen_copy
from ...stimuli.video.flashing import MAX_FLASHES_PER_S, Flashing, video_flashing
from .device_checks import Signal
from .findings import Finding

if TYPE_CHECKING:
    from ..screen.live.window import Window

# The journal and the session file exist side by side for a moment, and a session may take twice as long.
_COPIES = 4.4
_SPARE_BYTES = 200_000_000
_SCENE_BYTES_PER_S = 20_000
_VALUE_BYTES = 8


def played_videos(study: Study) -> list[Video]:
    """The videos of the catalogue. A web block's are not among them."""
    paths = dict.fromkeys(one.path for one in Catalogue(study).stimuli if isinstance(one, VideoStimulus))
    return [open_video(path) for path in paths]


def prepare_videos(study: Study, rig: Rig) -> dict[Path, Video]:
    """Make the copies that the screen lacks. Returns what the window plays, by master.

    What only the browser plays is left as it is, since its block makes the copies.
    """
    screen_px = rig.screen.width_px, rig.screen.height_px
    in_browser = {block.name for block in study.blocks_of(ContextBlock)}
    in_window = {
        one.source[0] for one in Catalogue(study).stimuli if one.source and one.block not in in_browser
    }
    return {
        video.path: screen_copy(video, screen_px, study.cache_folder) if video.path in in_window else video
        for video in played_videos(study)
    }


def scan_videos(study: Study, rig: Rig, played: dict[Path, Video]) -> dict[Path, Flashing]:
    """Decode all that will be played, and count flashes. The result is kept until a file changes."""
    screen = rig.screen.geometry
    cache = study.cache_folder / "flashing.json"
    known = read_cached_json(cache)
    keys = {path: _scan_key(video, screen) for path, video in played.items()}
    unscanned = [path for path, key in keys.items() if key not in known]
    for path in track(unscanned, "Checking videos"):
        video = played[path]
        if video.has_sound:
            read_sound(video, 8000)  # only to see that it decodes
        known[keys[path]] = video_flashing(video, screen)
        replace_text(cache, json.dumps({key: known[key] for key in keys.values() if key in known}))
    return {path: Flashing(*known[key]) for path, key in keys.items()}


def _scan_key(video: Video, screen: Screen) -> str:
    status = video.path.stat()
    return f"{video.path} {status.st_size} {status.st_mtime_ns} {screen} {PICTURE_VERSION}"


def file_findings(played: dict[Path, Video]) -> Iterator[Finding]:
    for path, video in played.items():
        if path.suffix.lower() in LENGTHLESS_SUFFIXES:
            text = f"{path.name} lasts {video.duration_s:.1f} s. Its format states no length to compare."
            yield Finding("ok", text)
        if video.path != path:
            width, height = video.size_px
            yield Finding(
                "ok", f"{path.name} plays from a copy for this screen, of {width} x {height} pixels."
            )


def video_findings(scanned: dict[Path, Flashing]) -> Iterator[Finding]:
    for path, flashing in scanned.items():
        if not flashing.passed:
            per_s = max(flashing.general_per_s, flashing.red_per_s)
            yield Finding(
                "warning",
                f"{path.name} flashes {per_s:g} times a second near {flashing.time_s:.1f} s, "
                f"and the limit is {MAX_FLASHES_PER_S}. Participants will be asked about photosensitivity.",
            )
    if scanned:
        passed = sum(flashing.passed for flashing in scanned.values())
        yield Finding(
            "ok", f"All {len(scanned)} videos decode, and {passed} are within the limits on flashing."
        )


def disk_finding(study: Study, signals: dict[str, Signal], seconds: float) -> Finding:
    values_per_s = sum(signal.columns * signal.nominal_hz for signal in signals.values())
    session_bytes = (_SCENE_BYTES_PER_S + _VALUE_BYTES * values_per_s) * seconds
    needed = _COPIES * session_bytes + _SPARE_BYTES
    free = shutil.disk_usage(study.folder).free
    if free < needed:
        return Finding(
            "problem",
            f"The disk of {study.folder} has {free / 1e6:,.0f} MB free, and a session needs "
            f"{needed / 1e6:,.0f} MB. Free some space.",
        )
    return Finding(
        "ok", f"The disk has {free / 1e9:,.1f} GB free. A session takes up to {session_bytes / 1e6:.0f} MB."
    )


def screen_findings(window: "Window", rig: Rig) -> Iterator[Finding]:
    screen = rig.screen
    screens = len(window.psychopy.winHandle.display.get_screens())
    width, height = window.size_px
    if screen.number >= screens:
        yield Finding(
            "problem",
            f"rig.toml: screen.number is {screen.number}, but this computer has "
            f"{counted(screens, 'screen')}, counted from 0. Connect the participant's screen.",
        )
    elif (width, height) != (screen.width_px, screen.height_px):
        yield Finding(
            "problem",
            f"The screen has {width} x {height} pixels, but rig.toml says "
            f"{screen.width_px} x {screen.height_px}. Correct [screen], or the display settings.",
        )
    else:
        yield Finding(
            "ok", f"The screen has {width} x {height} pixels, at a scaling of {_scaling(window):.0%}."
        )
    pixel_aspect = (screen.width_mm / screen.width_px) / (screen.height_mm / screen.height_px)
    if abs(pixel_aspect - 1) > 0.04:
        yield Finding(
            "warning", "rig.toml: the screen's millimetres and pixels differ in shape. Measure it again."
        )
    if not screen.fullscreen and rig.gaze.prefers_fullscreen:
        yield Finding("warning", "rig.toml: without screen.fullscreen, gaze and stimuli may not line up.")
    refresh_hz = 1 / window.frame_s
    if not window.vsync:
        yield Finding("warning", "Drawing is not locked to the screen's refresh, so onsets are less exact.")
    elif screen.refresh_hz and abs(refresh_hz / screen.refresh_hz - 1) > 0.03:
        text = f"The screen refreshes at {refresh_hz:.1f} Hz, but rig.toml says {screen.refresh_hz:g}."
        yield Finding("problem", f"{text} Correct screen.refresh_hz, or the display settings.")
    else:
        yield Finding("ok", f"The screen refreshes at {refresh_hz:.1f} Hz.")


def _scaling(window: "Window") -> float:
    """The window draws in real pixels whatever this is."""
    handle = window.psychopy.winHandle
    if sys.platform == "win32":
        import ctypes

        return ctypes.windll.user32.GetDpiForWindow(handle._hwnd) / 96
    return window.size_px[0] / handle.width
