"""Turns a table's time stamps into seconds: numbers, dates with times, or times of day."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.parts import Cells
from .export import PER_SECOND

_DAY_S = 86_400
_TIME_OF_DAY = r"\d\d?:\d\d:\d\d([.,]\d+)?"
# The forms that can be read only one way. The first is that of iMotions.
_FORMATS = {r"\d{8}_\d{7,15}": "%Y%m%d_%H%M%S%f", r"\d{4}[-/]\d\d[-/]\d\d[T ].*": "ISO8601"}
# A device's clock is used where the stamps of arrival stay this near to it.
_MAX_WAIT_S = 0.2


def holds_dates(cells: Cells, column: str) -> bool:
    return bool(re.search(r"\d:\d\d|^\d{8}_\d", cells.first(column)))


def seconds(cells: Cells, mapping: ColumnMapping) -> NDArray:
    """Each row's time, or NaN. A date and time gives Unix time, as if in UTC unless it names its zone."""
    if mapping.time is None:
        raise UserError(f"{cells.path} is read by its time stamps. Export those too, and give no rate_hz.")
    column = str(mapping.time)
    if mapping.time_format or holds_dates(cells, column):
        return _date_seconds(cells, column, mapping.time_format)
    if mapping.time_unit is None:
        raise UserError(
            f"{cells.path} does not say its unit of time. Give time_unit (s, ms, us or ns) in the column "
            "mapping."
        )
    return cells.numbers({column: np.inf})[column] / PER_SECOND[mapping.time_unit]


def _date_seconds(cells: Cells, column: str, given_format: str | None) -> NDArray:
    texts = pd.Series(cells.texts(column), dtype=object)
    first = cells.first(column)
    filled = (texts != "").to_numpy()
    is_time_of_day = not given_format and re.fullmatch(_TIME_OF_DAY, first)
    if is_time_of_day:
        texts = "1970-01-01 " + texts.str.replace(r"^(\d):", r"0\1:", regex=True)
        first = "1970-01-01 " + first
    form = given_format or next((form for key, form in _FORMATS.items() if re.fullmatch(key, first)), None)
    if form is None:
        raise UserError(
            f"{cells.place(column, int(filled.argmax()))} can be read in several ways. Give time_format in "
            'the column mapping, such as "%d/%m/%Y %H:%M:%S.%f".'
        )
    if not given_format:
        texts = texts.str.replace(",", ".")
    try:
        moments = pd.to_datetime(texts.where(filled), format=form, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise UserError(f"{cells.path}: the time_format '{form}' is not valid ({error}).") from error
    time_s = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(copy=True)
    if (wrong := np.isnan(time_s) & filled).any():
        like = f"of the form {given_format}" if given_format else f"like '{cells.first(column)}'"
        raise UserError(f"{cells.place(column, int(wrong.argmax()))} is no time {like}. Mend it.")
    if is_time_of_day:  # It starts again at midnight.
        time_s[filled] += _DAY_S * np.cumsum(np.diff(time_s[filled], prepend=0) < -_DAY_S / 2)
    return time_s


def steadied(arrival_s: NDArray, device_s: NDArray) -> NDArray:
    """Stamps of arrival, spaced as the device's own clock spaced the samples if the two clocks agree."""
    if len(arrival_s) < 2 or not (np.diff(device_s) > 0).all():
        return arrival_s
    time_s = np.interp(device_s, device_s[[0, -1]], arrival_s[[0, -1]])
    wait_s = arrival_s - time_s
    if np.quantile(np.abs(wait_s), 0.99) > _MAX_WAIT_S:
        return arrival_s
    # The ends carry the line, unless they were held up themselves.
    return time_s + np.median(wait_s) if abs(np.median(wait_s)) > 0.005 else time_s
