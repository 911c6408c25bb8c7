"""Reads the user's own table of what was shown when."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

from ...core.errors import UserError, naming, suggest
from ...core.names import require_one_spelling, spelling_key
from ...core.scenes import Layer
from ...core.screen import Rect, Screen
from ...core.tables import read_table
from ...core.trials import TrialRecord
from .export import Showing
from .trials import ImportedTrial

KINDS = ("video", "baseline", "reading")
_PLACEMENT = ("x_px", "y_px", "width_px", "height_px")


def read_onsets(path: Path, screen: Screen | None, start_s: float, end_s: float) -> list[ImportedTrial]:
    """The trials of a recording that runs from `start_s` to `end_s`, in order."""
    extras = ("viewing", *_PLACEMENT)
    numbers = ("onset_s", "offset_s", *extras)
    text = ("stimulus", "kind")
    table = read_table(path, numbers, text, (*extras, "kind"), others=False, row_numbers=True)
    if table.empty:
        raise UserError(f"{path} has no rows. List each stimulus with its onset_s and offset_s.")
    table = table.reindex(columns=[*numbers, *text]).fillna({"kind": ""})
    table = table.sort_values("onset_s", kind="stable")
    with naming(path):
        require_one_spelling(table["stimulus"], "stimulus")
    trials: list[ImportedTrial] = []
    seen: Counter[str] = Counter()
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        place = f"{path}, row {number}"
        stimulus = row["stimulus"]
        onset_s, offset_s = row["onset_s"], row["offset_s"]
        kind = row["kind"].lower() or ("baseline" if stimulus.lower() == "baseline" else "video")
        if kind not in KINDS:
            raise UserError(f"{place}: '{kind}' is no kind of trial. {suggest(kind, KINDS)}")
        if not offset_s > onset_s:
            raise UserError(f"{place}: give an onset_s and a later offset_s, not {onset_s} and {offset_s}.")
        if not (start_s - 1 <= onset_s < end_s and offset_s <= end_s + 1):
            raise UserError(
                f"{place}: {onset_s} to {offset_s} s is outside the recording, which runs from {start_s:.3f} "
                f"to {end_s:.3f} s. Give seconds on the recording's own clock."
            )
        if kind != "baseline" and not stimulus:
            raise UserError(f"{place}: the stimulus is empty. Give the id that it has in the study.")
        if kind == "baseline":
            details = TrialRecord("", "rest", kind).logged()
            layers = []
        else:
            details = TrialRecord("", "exposure", kind, stimulus).logged()
            media_time_s = 0 if kind == "video" else math.nan
            rect = _placement(place, [row[name] for name in _PLACEMENT], screen)
            layers = [Layer(stimulus, rect, (math.nan, math.nan), media_time_s=media_time_s)]
        if kind == "video":
            seen[stimulus] += 1
            details["viewing"] = _viewing(place, row["viewing"], seen[stimulus], details, trials)
        _add_trial(place, ImportedTrial(onset_s, offset_s, details, layers), trials)
    return trials


def _add_trial(place: str, new: ImportedTrial, trials: list[ImportedTrial]) -> None:
    """Pages that are read for the very same time are one spread, and so one trial."""
    if not trials or new.onset_s >= trials[-1].offset_s:
        trials.append(new)
        return
    last = trials[-1]
    is_same_time = new.onset_s == last.onset_s and new.offset_s == last.offset_s
    if not (is_same_time and new.details["kind"] == last.details["kind"] == "reading"):
        raise UserError(f"{place}: it starts at {new.onset_s} s, before another ends at {last.offset_s} s.")
    (page,) = new.layers
    if any(layer.rect == page.rect for layer in last.layers):
        raise UserError(f"{place}: give each page of a spread its own {', '.join(_PLACEMENT)}.")
    last.layers.append(page)


def _placement(place: str, values: list[float], screen: Screen | None) -> Rect:
    if all(map(math.isnan, values)):
        return screen.rect if screen else Rect(*values)
    if any(map(math.isnan, values)) or min(values[2:]) <= 0:
        raise UserError(
            f"{place}: give all of {', '.join(_PLACEMENT)}, with a positive size, or none of them."
        )
    return Rect(*values)


def _viewing(
    place: str, given: float, count: int, details: dict[str, Any], earlier: list[ImportedTrial]
) -> int:
    viewing = count if math.isnan(given) else given
    if viewing not in (1, 2) or any(trial.details == details | {"viewing": viewing} for trial in earlier):
        raise UserError(
            f"{place}: this would be viewing {viewing:g} of {details['stimulus']}. A video has one first "
            "viewing and at most one second; remove any other."
        )
    return int(viewing)


def listed_showings(path: Path, participant: str) -> list[Showing]:
    """The rows of such a table that are for this participant, or for everyone if it names none."""
    numbers = ("onset_s", "offset_s", *_PLACEMENT)
    optional = ("participant", "offset_s", *_PLACEMENT)
    table = read_table(path, numbers, ("stimulus", "participant"), optional, others=False, row_numbers=True)
    if "participant" in table:
        table = table[table["participant"].map(spelling_key) == spelling_key(participant)]
    table = table.reindex(columns=["stimulus", *numbers])
    showings = []
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        place = f"{path}, row {number}"
        onset_s, offset_s = row["onset_s"], row["offset_s"]
        if not row["stimulus"] or math.isnan(onset_s) or offset_s <= onset_s:
            raise UserError(f"{place}: give a stimulus, an onset_s and a later offset_s.")
        area = _placement(place, [row[name] for name in _PLACEMENT], None)
        rect = None if math.isnan(area.x) else area
        offset_s = None if math.isnan(offset_s) else offset_s
        showings.append(Showing(row["stimulus"], onset_s, offset_s, rect=rect, placement="fit"))
    return showings
