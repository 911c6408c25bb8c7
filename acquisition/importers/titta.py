"""Reads the HDF5 file of Titta for Python, which holds tables in pandas' fixed format."""

import io
import json
import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from ..binocular import EYES
from . import hdf5
from .export import Export, Showing
from .file import ExportFile

# By our name, Titta's name since it has its own binding to the tracker, and the one before.
_PER_EYE = {
    "x": ("gaze_point_on_display_area_x",),
    "y": ("gaze_point_on_display_area_y",),
    "valid": ("gaze_point_valid", "gaze_point_validity"),
    "pupil": ("pupil_diameter",),
    "distance": ("gaze_origin_in_user_coordinates_z", "gaze_origin_in_user_coordinate_system_z"),
}


def is_titta(file: ExportFile) -> bool:
    return hdf5.holds(file, "gaze/block0_items")


def read_titta(file: ExportFile) -> Iterator[Export]:
    path = file.path
    with hdf5.opened(path, "Titta") as content:
        samples = _columns(path, content["gaze"])
        if not {"system_time_stamp", "left_gaze_point_on_display_area_x"} <= {*samples}:
            raise UserError(
                f"{path} holds no gaze samples as Titta writes them. "
                f"Its table of gaze has: {', '.join(list(samples)[:40]) or 'nothing'}."
            )
        gaze = pd.DataFrame({"time_s": samples["system_time_stamp"] / 1e6})
        for eye in EYES:
            for part, names in _PER_EYE.items():
                for name in {f"{eye}_{name}" for name in names} & {*samples}:
                    gaze[f"{eye}_{part}"] = (
                        samples[name] == 1 if part == "valid" else samples[name].astype(float)
                    )
        sent = _columns(path, content["msg"]) if "msg" in content else {}
        stamped = zip(sent.get("system_time_stamp", []), sent.get("msg", []), strict=True)
        messages = [(float(stamp_us) / 1e6, str(text)) for stamp_us, text in stamped]
    mapping = ColumnMapping(units="share", origin="top-left")
    yield Export(
        path,
        "Titta",
        mapping,
        gaze,
        messages=messages,
        showings=_showings(messages),
        screen_mm=_screen_mm(path),
    )


def _columns(path: Path, table: Any) -> dict[str, Any]:
    """Columns of one type share a block. Those of an empty table are left out."""
    columns = {}
    for number in range(int(table.attrs["nblocks"])):
        block = table[f"block{number}_values"]
        if "shape" in block.attrs:
            continue
        names = [name.decode("utf-8", "replace") for name in hdf5.array(path, table[f"block{number}_items"])]
        values = hdf5.array(path, block)
        if values.dtype == object:
            values = _unpickled(values[0].tobytes()).reshape(-1, len(names))
        columns |= dict(zip(names, values.T, strict=True))
    return columns


class _Inert:
    """Stands for any class or function that a pickle names, and only keeps the state that it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.state: Any = ()

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _Inert


def _unpickled(data: bytes) -> Any:
    """The items of a pickled array of text. pandas' own reader would run whatever code the file asks for."""
    try:
        items = _InertUnpickler(io.BytesIO(data)).load().state[-1]
    except (pickle.UnpicklingError, EOFError, AttributeError, MemoryError, OverflowError) as error:
        raise ValueError("its messages cannot be read") from error
    return np.array([item if isinstance(item, str | int | float) else "" for item in items], object)


def _showings(messages: list[tuple[float, str]]) -> list[Showing]:
    """Titta's own examples and analysis scripts mark a stimulus by onset_NAME and offset_NAME."""
    showings: list[Showing] = []
    showing_now: dict[str, Showing] = {}
    for time_s, text in messages:
        mark = re.fullmatch(r"(onset|offset)_(.+)", text)
        if not mark:
            continue
        moment, name = mark.groups()
        if moment == "onset":
            showing_now[name] = Showing(name, time_s)
            showings.append(showing_now[name])
        elif name in showing_now:
            showing_now.pop(name).offset_s = time_s
    return showings


def _screen_mm(path: Path) -> tuple[float, float] | None:
    """From the description of the tracker that Titta saves beside the recording, if that is there."""
    try:
        area = json.loads(read_bytes(path.with_suffix(".json"), head_only=True))["display_area"]
        size_mm = float(area["width"]), float(area["height"])
    except (ValueError, LookupError, TypeError):
        return None
    return size_mm if min(size_mm) > 0 else None
