"""Finds one sensor's samples in a table whose other rows are empty for it, or repeat its last sample."""

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.tables.headers import name_key
from ...core.tables.parts import Cells
from ...core.words import with_others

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
        written = "|".join(labels).split("|")
        names = [next(name for name in written if name_key(name) == key) for key in own]
        listed = with_others([repr(name) for name in names], 5)
        raise UserError(
            f"{cells.path} has samples from {listed} in the same columns. Choose "
            f'in the column mapping, as in rows = {{ "{column}" = "{names[-1]}" }}.',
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
    is_new[_rows_of_lost_samples(time_s, is_new, float(steps_s[is_usual].mean()))] = True
    return is_new


def _rows_of_lost_samples(time_s: NDArray, is_new: NDArray, step_s: float) -> NDArray:
    """Where samples are missing, the row nearest to each that was due stands for it."""
    new_s = time_s[is_new]
    others = np.flatnonzero(~is_new)
    # For each other row: the last sample before it (-1 if there is none), and how many steps lie between.
    before = np.searchsorted(np.flatnonzero(is_new), others) - 1
    steps_since = (time_s[others] - new_s[np.maximum(before, 0)]) / step_s
    slot = np.rint(steps_since)
    miss = np.abs(steps_since - slot)
    # The slots of the samples on either side are taken.
    steps_between = np.append(np.diff(new_s) / step_s, np.inf)[before]
    is_free = (slot != 0) & (slot < steps_between - 0.5)
    order = np.flatnonzero(is_free)
    order = order[np.lexsort((miss[order], slot[order], before[order]))]
    # In this order, the first row of each slot is the nearest.
    is_first = (np.diff(before[order], prepend=-2) != 0) | (np.diff(slot[order], prepend=np.inf) != 0)
    return others[order[is_first]]
