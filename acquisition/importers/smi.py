"""Reads the samples that SMI's IDF Converter and BeGaze write as text."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from .export import Export, NoRecording, Showing
from .file import ExportFile

_HEADER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?Time([\t,;])Type\1Trial\1[^\r\n]*")
_PREFIXES = {"L": "left_", "R": "right_", "B": ""}
_PUPILS_MM = ("Pupil Diameter [mm]", "Mapped Diameter [mm]")
_PUPILS_PX = ("Dia X [px]", "Dia [px]")
# Experiment Center announces each stimulus by its file, and text, questions and web pages by a screenshot.
_PICTURE = re.compile(r"[^\n]+\.(jpe?g|png|bmp|gif|tiff?)", re.IGNORECASE)
_VIDEO = re.compile(r"[^\n]+\.(avi|wmv|mp4|mpe?g|mkv|mov|asf)", re.IGNORECASE)


def is_smi(file: ExportFile) -> bool:
    starts = (b"## [iView]", b"## [BeGaze]", b"[iView]", b"[BeGaze]")
    return file.head.startswith(starts) or _HEADER.search(file.head[:20_000]) is not None


def read_smi(file: ExportFile) -> Iterator[Export]:
    path, data = file.path, read_bytes(file.path)
    header = _HEADER.search(data)
    if header is None:
        raise NoRecording(f"{path} is an SMI file without samples. Export the raw data, not the events.")
    facts = _facts(data[: header.start()])
    separator = header[1]
    names = [name.strip() for name in header[0].decode("latin-1").split(separator.decode())]
    # A file that was cut short ends in part of a line.
    last = data.rfind(b"\n")
    is_whole = data.count(separator, max(last, 0)) >= len(names) - 1
    rows = data[header.end() : None if is_whole else last]

    columns, pupil_is_mm = _columns(path, names)
    wanted = [*columns, "Stimulus"] if "Stimulus" in names else list(columns)
    table = _samples(path, rows, separator, names, wanted)
    stimuli = table["Stimulus"].fillna("") if "Stimulus" in table else pd.Series([], dtype=str)
    if "ETG" in facts.get("System ID", "") or stimuli[:1].str.endswith("-recording.avi").any():
        raise UserError(
            f"{path} gives gaze in the picture of SMI's glasses, not on a screen. adgaze cannot map it."
        )
    gaze = table[list(columns)].rename(columns=columns)
    gaze["time_s"] /= 1e6

    export = Export(path, "SMI", ColumnMapping(units="px", origin="top-left"), gaze)
    export.pupil_unit = "mm" if pupil_is_mm else "diameter"
    # A name that was left as it stood for the person before would make one person of two.
    if (subject := facts.get("Subject")) and subject in path.name:
        export.participant = subject
    if area := _numbers(facts, "Calibration Area", 2):
        export.resolution = (round(area[0]), round(area[1]))
    if size := _numbers(facts, "Stimulus Dimension [mm]", 2):
        export.screen_mm = (size[0], size[1])
    if distance := _numbers(facts, "Head Distance [mm]", 1):
        export.distance_mm = distance[0]
    export.messages = _messages(rows, separator)
    export.showings = [named_showing(time_s, text) for time_s, text in export.messages if _kind(text)]
    if not export.showings:
        changes = np.flatnonzero(stimuli != stimuli.shift())
        export.showings = [named_showing(gaze["time_s"].iloc[row], stimuli.iloc[row]) for row in changes]
    yield export


def _facts(preamble: bytes) -> dict[str, str]:
    lines = re.findall(r"(?m)^## ([^:\n]+):(.*)", preamble.decode("utf-8", "replace"))
    return {name.strip(): value.strip(" \t\r,;") for name, value in lines}


def _numbers(facts: dict[str, str], name: str, count: int) -> list[float] | None:
    numbers = [float(number) for number in re.findall(r"\d{1,6}(?:\.\d+)?", facts.get(name, ""))]
    return numbers if len(numbers) == count and min(numbers) >= 1 else None


def _columns(path: Path, names: list[str]) -> tuple[dict[str, str], bool]:
    """Our name for each column that is read, and whether the pupils are in millimetres."""
    columns = {"Time": "time_s"}
    pupil_is_mm = any(name[2:] in _PUPILS_MM for name in names)
    for letter, prefix in _PREFIXES.items():
        position = {f"{letter} POR {axis.upper()} [px]": prefix + axis for axis in "xy"}
        if {*position} <= {*names}:
            pupils = [f"{letter} {name}" for name in (_PUPILS_MM if pupil_is_mm else _PUPILS_PX)]
            pupil = next((name for name in pupils if name in names), None)
            columns |= position
            if pupil:
                columns[pupil] = f"{prefix}pupil"
    if len(columns) == 1:
        raise UserError(
            f"{path} has no point of regard, such as L POR X [px]. Export it again with the gaze position. "
            f"Its columns are: {', '.join(names[:40])}."
        )
    return columns, pupil_is_mm


def _samples(path: Path, rows: bytes, separator: bytes, names: list[str], wanted: list[str]) -> pd.DataFrame:
    samples = re.sub(rb"\n(?!\d+%sSMP%s)[^\n]*" % (separator, separator), b"", rows)
    if not samples.strip():
        raise UserError(f"{path} holds no samples. Export the raw data, not only the messages.")
    positions = sorted(names.index(name) for name in wanted)
    has_commas = separator != b"," and re.search(rb"[\t;]-?\d+,\d+[\t;]", samples[:2000])
    try:
        table = pd.read_csv(
            io.BytesIO(samples),
            sep=separator.decode(),
            decimal="," if has_commas else ".",
            header=None,
            usecols=positions,
            dtype={at: str if names[at] == "Stimulus" else float for at in positions},
            na_values=["-"],
            quoting=csv.QUOTE_NONE,
            encoding_errors="replace",
        )
    except ValueError as error:
        raise UserError(f"{path} has a damaged line of samples ({error}). Export it again.") from error
    if table[0].hasnans:
        raise UserError(f"{path} has a sample without a time. Export it again.")
    return table.set_axis([names[at] for at in positions], axis=1)


def _messages(rows: bytes, separator: bytes) -> list[tuple[float, str]]:
    line = rb"\n(\d+)%sMSG%s\d*%s(?:# Message:)?([^\r\n]*)" % (separator, separator, separator)
    return [
        (float(stamp_us) / 1e6, text.strip(b" " + separator).decode("utf-8", "replace"))
        for stamp_us, text in re.findall(line, rows)
    ]


def _kind(text: str) -> Literal["picture", "video"] | None:
    if text.startswith("UE-"):  # The user's own events, such as a click that loads a picture.
        return None
    if _PICTURE.fullmatch(text):
        return "picture"
    return "video" if _VIDEO.fullmatch(text) else None


def named_showing(time_s: float, text: str) -> Showing:
    if kind := _kind(text):
        name = PureWindowsPath(text).name
        return Showing(name, time_s, file=name, kind=kind)
    return Showing(text or "no stimulus", time_s, kind="other")
