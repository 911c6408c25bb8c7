"""What an EyeLink file's messages say, alike in EDF and ASC: their time, the screen, and the stimuli."""

import bisect
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.screen import Rect
from ...core.tables.cells import read_bytes
from .export import Export, Showing

TimedMessage = tuple[float, str]

_OFFSET = re.compile(r"([-+]?\d{1,6})[ \t]+(\S.*)", re.DOTALL)
_NUMBER = r"-?\d{1,6}(?:\.\d*)?"
_COORDS = re.compile(rf"(GAZE|DISPLAY)_COORDS[ =]+({_NUMBER})" + rf"[ ,]+({_NUMBER})" * 3)
_PICTURE = re.compile(rf"!V IMGLOAD +(FILL|CENTER|TOP_LEFT) +(\S.*?)((?: +{_NUMBER}){{0,4}})")
_FRAME = re.compile(
    rf"!V VFRAME +(?P<number>\d{{1,9}}) +(?P<x>{_NUMBER}) +(?P<y>{_NUMBER}) +(?P<file>\S.*?)"
    r"(?: resize (?P<width>\d+) (?P<height>\d+))?"
)
_DRAW_LIST = re.compile(r"!V DRAW_LIST +(\S.{0,250})")
_BLANK = re.compile(r"!V CLEAR|TRIAL_RESULT|TRIALID|BLANK_SCREEN", re.IGNORECASE)
# The messages about one screen are sent within about a frame.
_TOGETHER_S = 0.02


class RecordingBlock(NamedTuple):
    """The tracker records in blocks, often one for each trial, with pauses between them."""

    start_s: float
    end_s: float


class _VideoFrame(NamedTuple):
    file: str
    number: int
    block: RecordingBlock | None

    def continues(self, earlier: "_VideoFrame") -> bool:
        return self.file == earlier.file and self.block == earlier.block and self.number >= earlier.number


def timed_message(stamp_ms: float, text: str) -> TimedMessage:
    """A whole number in front of the text says by how many milliseconds the message came late."""
    text = text.strip()
    if offset := _OFFSET.fullmatch(text):
        return (stamp_ms - int(offset[1])) / 1000, offset[2]
    return stamp_ms / 1000, text


def eyelink_export(
    path: Path,
    gaze: pd.DataFrame | None,
    messages: list[TimedMessage],
    blocks: list[RecordingBlock],
    pupil_is_area: bool,
) -> Export:
    """The recording, from samples in the tracker's coordinates and messages in the order of the file."""
    export = Export(path, "EyeLink", ColumnMapping(units="px", origin="top-left"), gaze)
    export.pupil_unit = "area" if pupil_is_area else "diameter"
    export.messages = sorted(messages, key=lambda message: message[0])
    if corners := _corners(path, messages, blocks):
        left, top, right, bottom = corners
        export.resolution = _size_px(corners)
        if gaze is not None and (left or top):
            for axis, start, end in (("_x", left, right), ("_y", top, bottom)):
                for name in gaze.columns[gaze.columns.str.endswith(axis)]:
                    gaze[name] = gaze[name] - start if end > start else start - gaze[name]
    export.showings = _showings(path, messages, blocks, export.resolution)
    return export


def _size_px(corners: tuple[float, ...]) -> tuple[int, int]:
    """The last pixel is meant, as in 1919, but many scripts send the size, as in 1920."""
    left, top, right, bottom = corners
    width, height = round(abs(right - left)), round(abs(bottom - top))
    return width + width % 2, height + height % 2


def _corners(
    path: Path, messages: list[TimedMessage], blocks: list[RecordingBlock]
) -> tuple[float, ...] | None:
    """The screen's left, top, right and bottom while samples were taken."""
    stated: dict[str, list[tuple[float, tuple[float, ...]]]] = {"GAZE": [], "DISPLAY": []}
    for time_s, text in messages:
        if found := _COORDS.match(text):
            corners = tuple(map(float, found.groups()[1:]))
            if all(_size_px(corners)):
                stated[found[1]].append((time_s, corners))
    changes = sorted(stated["GAZE"] or stated["DISPLAY"], key=lambda change: change[0])
    if not changes:
        return None
    times_s = [time_s for time_s, _ in changes]
    all_corners = [corners for _, corners in changes]
    # For each block, the last that was stated before its end, or else the first of all.
    used = [all_corners[max(bisect.bisect(times_s, block.end_s) - 1, 0)] for block in blocks]
    first = used[0] if used else all_corners[-1]
    for other in used:
        if any(abs(one - another) > 1 for one, another in zip(first, other, strict=True)):
            sizes = " to ".join("{}x{}".format(*_size_px(corners)) for corners in (first, other))
            raise UserError(
                f"{path} changes its screen coordinates between blocks, from {sizes}. Export the parts apart."
            )
    return first


def _showings(
    path: Path, messages: list[TimedMessage], blocks: list[RecordingBlock], resolution: tuple[int, int] | None
) -> list[Showing]:
    """The stimuli that the experiment named for Data Viewer, each until the next or the end of its block."""
    trials_s = sorted(time_s for time_s, text in messages if text.startswith("TRIALID"))
    drawn: list[Showing] = []
    blanks_s: list[float] = []
    last_frame = _VideoFrame("", 0, None)
    for time_s, text in _with_draw_lists(path, messages):
        if _BLANK.match(text):
            blanks_s.append(time_s)
        elif picture := _PICTURE.fullmatch(text):
            drawn.append(_picture(time_s, picture, resolution))
        elif draw_list := _DRAW_LIST.fullmatch(text):
            drawn.append(Showing(PureWindowsPath(draw_list[1]).name, time_s))
        elif message := _FRAME.fullmatch(text):
            frame = _VideoFrame(message["file"], int(message["number"]), _block_of(time_s, blocks, trials_s))
            if not frame.continues(last_frame):
                drawn.append(_video(time_s, message))
            last_frame = frame
    return _within_blocks(drawn, blanks_s, blocks, trials_s)


def _within_blocks(
    drawn: list[Showing], blanks_s: list[float], blocks: list[RecordingBlock], trials_s: list[float]
) -> list[Showing]:
    """What was drawn, with the onset and the offset that it had while the tracker recorded."""
    ends_s = sorted([*blanks_s, *(showing.onset_s for showing in drawn), math.inf])
    showings: list[Showing] = []
    for showing in sorted(drawn, key=lambda showing: showing.onset_s):
        block = _block_of(showing.onset_s, blocks, trials_s)
        if block is None:
            continue
        onset_s = showing.onset_s
        if onset_s >= block.end_s:
            # Data Viewer takes a trial's picture at any time, so some scripts name it afterwards.
            onset_s, next_s = block.start_s, block.end_s
        else:
            next_s = ends_s[bisect.bisect(ends_s, onset_s + _TOGETHER_S)]
            onset_s = max(onset_s, block.start_s)
        if showings and abs(onset_s - showings[-1].onset_s) <= _TOGETHER_S:
            onset_s = showings[-1].onset_s
        showing = replace(showing, onset_s=onset_s, offset_s=min(next_s, block.end_s))
        if next_s > onset_s and showing not in showings[-1:]:
            showings.append(showing)
    return sorted(showings, key=lambda showing: showing.onset_s)


def _block_of(time_s: float, blocks: list[RecordingBlock], trials_s: list[float]) -> RecordingBlock | None:
    """The block that runs at this time or else, in a pause, the one that belongs to the same trial."""
    following = bisect.bisect(blocks, time_s, key=lambda block: block.end_s)
    if following < len(blocks) and blocks[following].start_s <= time_s:
        return blocks[following]
    trial = bisect.bisect(trials_s, time_s)
    # A trial may also be announced just after its recording has begun.
    if following < len(blocks) and bisect.bisect(trials_s, blocks[following].start_s - _TOGETHER_S) <= trial:
        return blocks[following]
    if following and bisect.bisect(trials_s, blocks[following - 1].end_s) == trial:
        return blocks[following - 1]
    return None


def _with_draw_lists(path: Path, messages: list[TimedMessage]) -> Iterator[TimedMessage]:
    """Experiment Builder keeps each trial's drawing commands in a file, which stands in for its message."""
    for time_s, text in messages:
        named = _DRAW_LIST.fullmatch(text)
        relative = PureWindowsPath(named[1] if named else "")
        if relative.suffix == ".vcl" and not relative.anchor:
            draw_list = path.parent.joinpath(*relative.parts)
            if draw_list.is_file():
                for line in read_bytes(draw_list, head_only=True).decode("utf-8-sig", "replace").splitlines():
                    drawn_s, command = timed_message(1000 * time_s, line)
                    yield drawn_s, f"!V {command}"
                continue
        yield time_s, text


def _picture(time_s: float, message: re.Match[str], resolution: tuple[int, int] | None) -> Showing:
    anchor, name = message[1], PureWindowsPath(message[2]).name
    numbers = [float(number) for number in message[3].split()]
    showing = Showing(name, time_s, file=name, kind="picture")
    if anchor == "FILL":
        showing.rect = Rect(0, 0, *resolution) if resolution else None
    elif len(numbers) == 4 and min(numbers[2:]) > 0:
        x, y, width, height = numbers
        if anchor == "CENTER":
            x, y = x - width / 2, y - height / 2
        showing.rect = Rect(x, y, width, height)
    elif len(numbers) >= 2 and anchor == "CENTER":
        showing.centre_px = (numbers[0], numbers[1])
    elif len(numbers) >= 2:
        showing.corner_px = (numbers[0], numbers[1])
    return showing


def _video(time_s: float, message: re.Match[str]) -> Showing:
    name = PureWindowsPath(message["file"]).name
    corner_px = (float(message["x"]), float(message["y"]))
    showing = Showing(name, time_s, file=name, kind="video")
    if message["width"]:
        showing.rect = Rect(*corner_px, float(message["width"]), float(message["height"]))
    else:
        showing.corner_px = corner_px
    return showing
