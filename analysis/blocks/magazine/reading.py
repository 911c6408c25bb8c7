"""One reader's attention to the ads and pages of a magazine."""

import math
from collections.abc import Sequence

import pandas as pd

from ....configs.regions import Regions
from ....core.screen import Rect
from ....stimuli.still.magazine import Ad, Magazine
from ...aoi.mapping import SceneMap
from ...study.person import Person, Watching

_PLACE = ["x_px", "y_px", "width_px", "height_px"]
_CLIP = [f"clip_{name}" for name in _PLACE]


def reading_trials(trials: pd.DataFrame, magazine: Magazine) -> pd.DataFrame:
    """An import that was not told the kind of its trials calls them videos, even those that show pages."""
    imported = (trials["kind"] == "video") & trials["stimulus"].isin(list(magazine.by_id))
    return trials[(trials["kind"] == "reading") | imported]


def own_reading(person: Person, magazine: Magazine) -> pd.DataFrame:
    trials = person.session.trials
    return reading_trials(trials[trials["block"] == magazine.settings.name], magazine)


def pages_shown(person: Person, trials: pd.Series) -> set[str]:
    scenes = person.session["scenes"]
    return set(scenes["stimulus"][scenes["trial"].isin(trials)])


def whole_reading(person: Person, magazine: Magazine, ads: Sequence[Ad]) -> Watching | None:
    """As one exposure, since a reader may come back to a page. `ads` are the reader's own."""
    reading = own_reading(person, magazine)
    if reading.empty:
        return None
    scenes = person.session["scenes"]
    # Another magazine may have more pages of the same ad, whose regions are not missing from this one.
    regions = Regions.model_construct(
        stimuli={name: magazine.marking(piece) for name, piece in magazine.by_id.items()}
    )
    if any(magazine.parts.values()):
        scenes = _with_parts(scenes, magazine)
    return Watching(
        SceneMap(scenes, person.screen, regions, person.study.config.regions),
        dict.fromkeys(reading["trial"], "reading"),
        expected=[ad.name for ad in ads],
        partly_known=_partly_known(person, magazine, ads, reading),
    )


def _with_parts(scenes: pd.DataFrame, magazine: Magazine) -> pd.DataFrame:
    """Each part becomes a layer over its page, the smallest on top, and so gets the gaze that falls on it."""
    scenes = scenes.assign(scene=(scenes["layer"] == 0).cumsum(), under=scenes["layer"], size=math.inf)
    added = []
    for layer in scenes[scenes["stimulus"].isin(list(magazine.parts))].to_dict("records"):
        page = Rect(*(layer[name] for name in _PLACE))
        clip = Rect(*(layer[name] for name in _CLIP))
        for part in magazine.parts[layer["stimulus"]]:
            rect = part.rect_on(page)
            own = {
                "stimulus": part.id,
                "size": rect.width * rect.height,
                "source_width_px": layer["source_width_px"] * rect.width / page.width,
                "source_height_px": layer["source_height_px"] * rect.height / page.height,
            }
            own |= dict(zip(_PLACE, rect, strict=True))
            own |= dict(zip(_CLIP, rect.intersect(clip), strict=True))
            added.append(layer | own)
    layers = pd.concat([scenes, pd.DataFrame(added)]) if added else scenes
    layers = layers.sort_values(["scene", "under", "size"], ascending=[True, True, False], ignore_index=True)
    return layers.assign(layer=layers.groupby("scene").cumcount())


def _partly_known(person: Person, magazine: Magazine, ads: Sequence[Ad], reading: pd.DataFrame) -> set[str]:
    """Ads and pages seen in a trial that is excluded, cut short or begun twice, or not shown in full."""
    usable = reading["trial"].isin(person.trials("gaze")["trial"]) & (reading["attempts"] == 1)
    spoilt = pages_shown(person, reading["trial"][~usable])
    shown = pages_shown(person, reading["trial"])
    whole = shown - spoilt
    return spoilt | {ad.name for ad in ads if any(magazine.page_of[p.id].id not in whole for p in ad.pages)}
