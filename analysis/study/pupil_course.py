"""One person's pupil while something showed, adjusted for the light of their screen."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...stimuli.light import scene_luminance
from ...stimuli.shown.edition import recorded_config
from ..pupil.adjustment import LightAdjustment, PupilCourse, StimulusSpan
from ..pupil.cleaning import clean_pupil, is_in_mm
from .person import Person
from .timeline import each_part

NO_PUPIL = "no pupil size"
NOT_IN_MM = "pupil size is not in mm"
_COLUMNS = ("left_pupil_mm", "right_pupil_mm")

# A person's adjustment, or why they have none.
_prepared: WeakKeyDictionary[Person, LightAdjustment | str] = WeakKeyDictionary()


def has_pupil(person: Person) -> bool:
    gaze = person.session["gaze"]
    return any(name in gaze and (gaze[name] > 0).any() for name in _COLUMNS)


def pupil_course(person: Person, onset_s: float, offset_s: float) -> PupilCourse:
    """Times are on the session's clock. Whether the trial may be used for gaze is for the caller to say."""
    if person not in _prepared:
        _prepared[person] = _prepare(person)
    if isinstance(adjustment := _prepared[person], str):
        return PupilCourse(np.empty(0), np.empty(0), np.empty(0), adjustment)
    return adjustment.course(onset_s, offset_s)


def _prepare(person: Person) -> LightAdjustment | str:
    if not has_pupil(person) or person.session["scenes"].empty:
        return NO_PUPIL
    times_s, sizes = [], []
    for part in each_part(person.session, "gaze"):  # each may come from another tracker
        part = part.reindex(columns=["time_s", *_COLUMNS]).dropna(subset="time_s")
        time_s, left, right = part.sort_values("time_s", kind="stable").to_numpy(float).T
        size = clean_pupil(time_s, left, right)
        if is_in_mm(size):
            times_s.append(time_s)
            sizes.append(size)
        elif np.isfinite(size).any():
            return NOT_IN_MM
    if not sizes:
        return NO_PUPIL
    return LightAdjustment(np.concatenate(times_s), np.concatenate(sizes), *_light(person), _showings(person))


def _light(person: Person) -> tuple[NDArray, NDArray]:
    """An import does not say what lay around its stimuli, or between them."""
    session, path = person.session, person.study.settings_path
    scenes = session["scenes"]
    if session.attrs.get("origin") == "imported":
        return np.zeros(1), np.full(1, np.nan)
    config = recorded_config(session.documents.get("study.toml", ""), path) or person.study.config
    parts = []
    for screen, start_s, end_s in person.stretches:
        own = scenes[scenes["time_s"].between(start_s, end_s)]
        if len(own):
            columns = {str(name): own[name].to_numpy() for name in own}
            parts.append(
                scene_luminance(columns, screen.rect, config.appearance.background, person.catalogue)
            )
    time_s, luminance = np.concatenate(parts, axis=1)
    # Before the first scene the screen was empty, as it is in the last.
    return np.r_[time_s[0] - 1, time_s], np.r_[luminance[-1], luminance]


def _showings(person: Person) -> list[StimulusSpan]:
    """Each stay of the same stimuli on the screen, in trials with usable gaze. Fillers teach too."""
    scenes, trials = person.session["scenes"], person.trials("gaze")
    block_of = dict(zip(trials["trial"], trials["block"] + "/" + trials["role"], strict=True))
    firsts = np.flatnonzero(scenes["layer"].to_numpy() == 0)
    codes, names = pd.factorize(scenes["stimulus"])
    # Scenes of several layers are few, so only they are taken apart.
    stops = np.r_[firsts[1:], len(scenes)]
    shown = codes[firsts].astype(object)
    for at in np.flatnonzero(stops - firsts > 1):
        shown[at] = frozenset(codes[firsts[at] : stops[at]])
    changes = np.flatnonzero(np.r_[True, shown[1:] != shown[:-1]])
    times_s, trial_names = (scenes[name].to_numpy()[firsts[changes]] for name in ("time_s", "trial"))
    known = {name: one for name in names if name and (one := person.catalogue.find(name))}
    showings = []
    for at, trial, onset_s, offset_s in zip(changes, trial_names, times_s, times_s[1:], strict=False):
        wholes = [known[name] for name in names[codes[firsts[at] : stops[at]]] if name in known]
        if wholes and trial in block_of:
            stimuli = [one for whole in wholes for one in (whole, *person.catalogue.parts_of(whole))]
            ads = {one.ad or one.label for one in stimuli}
            has_versions = any(one.version for one in stimuli)
            showings.append(StimulusSpan(onset_s, offset_s, ads, block_of[trial], has_versions))
    return showings
