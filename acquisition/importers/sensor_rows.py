"""Finds one sensor's samples in a table whose other rows are empty for it, or repeat its last sample."""

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.tables.headers import name_key
from ...core.tables.parts import Cells

# The names of a column that says which device a row came from.
SOURCE_NAMES = ("sensor(name)?", "(combined)?eventsource", "source", "device(name)?", "stream(name)?")
_SLOWEST_STEP_S = 0.06


def _is_new(values: NDArray) -> NDArray:
    """The rows, of a column for each value, that hold something other than the last that held anything."""
    filled = np.flatnonzero(~np.isnan(values).all(axis=1))
    held = np.nan_to_num(values[filled], nan=np.inf)
    is_new = np.zeros(len(values), bool)
    is_new[filled[:1]] = True
    is_new[filled[1:]] = (held[1:] != held[:-1]).any(axis=1)
    return is_new


def rows_by_source(cells: Cells, column: str, values: NDArray) -> NDArray | None:
    """The rows of the source that brings new values, or None if the table has only one source.

    A row may have several, as in "ET|Shimmer".
    """
    codes, labels = cells.labels(column)
    if len(labels) < 2:
        return None
    is_new = _is_new(values)
    # The first value may have been carried over from before the table starts.
    if is_new.sum() > 1:
        is_new[is_new.argmax()] = False
    sources = [{name_key(source) for source in label.split("|")} for label in labels]
    rows, shares = {}, {}
    for source in sorted(set().union(*sources)):
        rows[source] = np.array([source in some for some in sources])[codes]
        alone = np.array([{source} == some for some in sources])[codes]
        shares[source] = is_new[alone if alone.any() else rows[source]].mean()
    best = max(shares.values())
    own = [source for source, share in shares.items() if share > best / 2]
    if len(own) > 1:
        own = [next(one for one in "|".join(labels).split("|") if name_key(one) == key) for key in own]
        raise UserError(
            f"{cells.path} has samples from {' and '.join(map(repr, own[:5]))} in the same columns. Choose "
            f'in the column mapping, as in rows = {{ "{column}" = "{own[-1]}" }}.',
            arguments=["columns"],
        )
    # Rows that name no source may be from several.
    return rows[own[0]] if any(own) else None


def rows_by_timing(time_s: NDArray, values: NDArray) -> NDArray:
    """The rows at the sensor's own pace. One between two successive samples cannot be a lost sample."""
    is_new = _is_new(values)
    every_row = np.ones(len(time_s), bool)
    new = np.flatnonzero(is_new)
    if len(new) < 10 or is_new.all():
        return every_row
    steps_s = np.diff(time_s[new])
    step_s = float(np.median(steps_s))
    is_usual = np.abs(steps_s - step_s) < 0.3 * step_s
    is_steady = 0 < step_s < _SLOWEST_STEP_S and is_usual.mean() > 0.7
    if not is_steady or np.mean(np.diff(new)[is_usual] > 1) < 0.01:
        return every_row
    # Where samples are missing, the row nearest to each that was due stands for it.
    step_s = float(steps_s[is_usual].mean())
    others = np.flatnonzero(~is_new)
    before = np.searchsorted(new, others) - 1
    due = (time_s[others] - time_s[new[np.maximum(before, 0)]]) / step_s
    room = np.append(steps_s / step_s, np.inf)[before]
    slot = np.rint(due)
    fits = (slot != 0) & (slot < room - 0.5)
    others, before, slot, miss = others[fits], before[fits], slot[fits], np.abs(due - slot)[fits]
    order = np.lexsort((miss, slot, before))
    is_nearest = (np.diff(before[order], prepend=-2) != 0) | (np.diff(slot[order], prepend=np.inf) != 0)
    is_new[others[order][is_nearest]] = True
    return is_new
