"""What every visit to a page in the browser has, whether of a web block or of a context."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.presses import DOUBLE_PRESS_S
from ..aoi.mapping import SceneMap
from ..study.person import Person

# By name: each event's details and its `time_s`.
VisitEvents = dict[str, list[dict[str, Any]]]


def trial_events(person: Person, trial: dict[Any, Any]) -> VisitEvents:
    """Of a trial's last attempt. A name that none has gives an empty list."""
    columns = (person.session["events"][name].to_numpy() for name in ("time_s", "trial", "event", "details"))
    found = defaultdict(list)
    for time_s, name, event, details in zip(*columns, strict=True):
        if name == trial["trial"] and time_s >= trial["start_s"]:
            found[event].append(json.loads(details) | {"time_s": time_s})
    return found


def scenes_of_visit(scenes: SceneMap, trial: str) -> NDArray:
    """The numbers of those in which the page showed."""
    return np.flatnonzero((scenes.trial == trial) & (scenes.stimulus[scenes.first_row] != ""))


def unfocused_s(events: VisitEvents, end_s: float) -> float:
    """For how long another window had the focus, in a visit that ended then."""
    changes_s = sorted(event["time_s"] for name in ("focus_lost", "focus_back") for event in events[name])
    spells_s = np.diff([*changes_s, end_s]).clip(0)
    return float(spells_s[::2].sum())


def click_count(clicks_s: Sequence[float]) -> int:
    """A double click counts once."""
    return int((np.diff(clicks_s, prepend=-np.inf) > DOUBLE_PRESS_S).sum())


def window_words(phone_px: tuple[int, int] | None) -> str:
    """For the methods, to follow "a browser that"."""
    if phone_px is None:
        return "filled the screen"
    width, height = phone_px
    return f"showed an emulation of a phone, {width} x {height} CSS pixels, on the desktop screen"
