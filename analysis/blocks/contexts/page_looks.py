"""Gaze in the coordinates of a saved page, which is the same for everyone whatever its slots hold."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...aoi.mapping import SceneMap
from ...study.person import Person
from ..visits import trial_events

_COLUMNS = ["trial", "page", "onset_s", "duration_s", "x_fraction", "y_fraction", "x_px", "y_px"]


def saved_page_of(person: Person, trial: dict[Any, Any]) -> str:
    """The id of the page's picture. Empty for a visit to anything else."""
    return next((event.get("page", "") for event in trial_events(person, trial)["page_shown"]), "")


def on_page(scenes: SceneMap, trial: str, row: NDArray, xy_px: NDArray) -> NDArray:
    """Points that fell on these layers, as fractions of the page. What floats stays where it first showed."""
    own = np.flatnonzero(scenes.trial[scenes.scene_of] == trial)
    codes, first = np.unique(scenes.code[own], return_index=True)
    base = scenes.base_row[row]
    at_rest = own[first][np.searchsorted(codes, scenes.code[base])]
    page = scenes.first_row[scenes.scene_of[at_rest]]
    return (xy_px - scenes.corner[base] + scenes.corner[at_rest] - scenes.corner[page]) / scenes.size[page]


def page_looks(person: Person, trial: dict[Any, Any]) -> pd.DataFrame:
    """The visit's fixations. `x_px` and `y_px` are CSS pixels from the page's corner."""
    page = saved_page_of(person, trial)
    if not page or not len(person.session["gaze"]):
        return pd.DataFrame(columns=pd.Index(_COLUMNS))
    scenes, fixations = person.scene_map, person.fixations
    fixations = fixations[fixations["trial"] == trial["trial"]]
    middles_s = (fixations["onset_s"] + fixations["offset_s"]).to_numpy() / 2
    xy_px = fixations[["x_px", "y_px"]].to_numpy(float)
    hits = scenes.locate(middles_s, xy_px)
    is_on = hits.row >= 0
    fractions = on_page(scenes, trial["trial"], hits.row[is_on], xy_px[is_on])
    size_px = scenes.source_size[scenes.first_row[hits.scene[is_on]]]
    x_fraction, y_fraction = fractions.T
    x_px, y_px = (fractions * size_px).T
    looks = fixations[is_on].assign(
        page=page, x_fraction=x_fraction, y_fraction=y_fraction, x_px=x_px, y_px=y_px
    )
    return looks[_COLUMNS]
