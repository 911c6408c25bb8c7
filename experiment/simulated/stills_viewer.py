"""How the simulated participant looks at pictures, and how well it remembers them.

How much a region draws the eyes follows from the ad and the region's name, never from its size or place.
So versions of an ad differ by chance alone, unless an effect is planted.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from ...acquisition.simulated.eyes import saccade_s
from ...configs.regions import Marking
from ...core.scenes import Layer
from ...stimuli.still.pages import Page
from ...stimuli.stimulus import StillStimulus
from ..screen.stage import Stage
from .effects import ad_of, effects_on, log_truth, move_heart, regions_of, versions_of
from .participant import SimulatedParticipant, keyed_rng, still_looks
from .recall import BRAND, remember
from .targets import points_on

_LATENCY_S = 0.15
_FIXATION_S = 0.26
_SHORTEST_S = 0.1
_SELF_PACED_S = 3.5
# The share of a picture's time that its regions draw. The rest is browsing.
_DRAWN = 0.28
# The chance of looking at a region at all, as a probit.
_NOTICED = 0.8
# How much the gaze of those who look varies, as the deviation of its logarithm.
_GAZE_SPREAD = 0.35
# What a tracker can tell apart.
_NEAREST_DEG = 1.1


class Fixation(NamedTuple):
    layer: Layer
    # Empty where nothing is marked.
    region: str
    duration_s: float
    # Browsing takes whatever time the regions leave.
    is_browsing: bool = False


def viewing_s(stage: Stage, person: SimulatedParticipant, layers: Sequence[Layer]) -> float:
    """How long it wants to look at a screen that waits for it."""
    ads = [ad_of(stage, layer.stimulus) for layer in layers]
    interest = [0.15 * person.planted("interest", ad) + 0.2 * person.trait("taste", ad) for ad in ads]
    return _SELF_PACED_S * math.exp(0.25 * person.trait("pace")) * float(np.exp(interest).sum()) ** 0.8


def looks(
    stage: Stage,
    person: SimulatedParticipant,
    layers: Sequence[Layer],
    duration_s: float,
    rng: Generator | None = None,
) -> NDArray:
    """At one or several pictures. It also moves the heart, and notes the brands and the truth."""
    rng = rng or keyed_rng(person.seed, "still", stage.trial)
    pulls = np.exp([0.2 * person.planted("interest", ad_of(stage, layer.stimulus)) for layer in layers])
    wanted: list[Fixation] = []
    for layer, share in zip(layers, pulls / pulls.sum(), strict=True):
        wanted += _fixations(stage, person, layer, share * max(0, duration_s - _LATENCY_S), rng)
    wanted = [wanted[at] for at in rng.permutation(len(wanted))]
    points_px = _scan_path(stage, wanted, rng)
    flights_s = saccade_s(np.hypot(*np.diff(stage.screen.to_degrees(*points_px.T), axis=1)))
    fixations = _fitted(wanted, duration_s - _LATENCY_S - flights_s.sum())
    _note(stage, layers, fixations)
    move_heart(stage, [layer.stimulus for layer in layers], duration_s)
    steps_s = flights_s + np.array([one.duration_s for one in fixations])
    return still_looks(_LATENCY_S + np.cumsum(steps_s) - steps_s, points_px[1:])


def strength(stage: Stage, person: SimulatedParticipant, stimulus: str, old: bool) -> float:
    """How familiar a picture feels: standard normal if it is new."""
    ad = ad_of(stage, stimulus)
    trace = 1.5 + 0.3 * person.planted("memorable", ad) + 0.3 * person.trait("memory")
    return person.trait("strength", ad) + (trace if old else 0)


def _fixations(
    stage: Stage, person: SimulatedParticipant, layer: Layer, time_s: float, rng: Generator
) -> list[Fixation]:
    stimulus = layer.stimulus
    ad = ad_of(stage, stimulus)
    effects = effects_on(stage, stimulus)
    names, browsed = _layout(stage, stimulus)
    pulls = np.exp([0.3 * person.planted("pull", ad, name) for name in names])
    fixations = []
    for name, pull in zip(names, pulls, strict=True):
        if not len(_targets(stage, stimulus, name)):
            continue
        usual_s = _DRAWN * time_s * pull / pulls.sum()
        usual_chance = ndtr(_NOTICED + 0.3 * person.planted("noticed", ad, name))
        chance = min(1, max(0, usual_chance + sum(one.looked.get(name, 0) for one in effects)))
        mean_s = max(0, usual_s + sum(one.gaze_s.get(name, 0) for one in effects)) if chance else 0
        if name != browsed:
            log_truth(stage, stimulus, "looked", usual_chance, (chance if mean_s else 0) - usual_chance, name)
            log_truth(stage, stimulus, "gaze_s", usual_s, mean_s - usual_s, name)
        # Some people look at logos, and some read.
        luck, length = 0.5 * person.trait("looks at", name) + 0.75**0.5 * rng.standard_normal(2)
        if ndtr(-luck) < chance and mean_s:
            # Among those who look, the habit is stronger than among all. This keeps the mean as stated.
            gaze_s = mean_s / chance * math.exp(_GAZE_SPREAD * length) / _mean_length(float(chance))
            fixations += [Fixation(layer, name, part_s) for part_s in _split(gaze_s, rng)]
    rest_s = max(time_s - sum(one.duration_s for one in fixations), _SHORTEST_S)
    return fixations + [Fixation(layer, browsed, part_s, True) for part_s in _split(0.85 * rest_s, rng)]


def _mean_length(chance: float) -> float:
    """The mean of exp(spread * length) where luck is in the top `chance`. They correlate by 0.25."""
    return math.exp(_GAZE_SPREAD**2 / 2) * ndtr(ndtri(chance) + 0.25 * _GAZE_SPREAD) / chance


def _split(gaze_s: float, rng: Generator) -> list[float]:
    parts = rng.uniform(0.6, 1.4, max(1, round(gaze_s / _FIXATION_S)))
    return (gaze_s * parts / parts.sum()).tolist()


def _layout(stage: Stage, stimulus: str) -> tuple[list[str], str]:
    """The regions of all the ad's versions, and what is browsed: the unmarked, or else the widest."""
    versions = [one.id for one in versions_of(stage, stage.catalogue[stimulus])]
    names = sorted({region.name for one in versions for region in regions_of(stage, one)})
    in_all = [name for name in ("", *names) if all(len(_targets(stage, one, name)) for one in versions)]
    planted = {name for one in stage.study.config.simulation.effects for name in (*one.gaze_s, *one.looked)}

    def preference(name: str) -> tuple[bool, bool, float]:
        spreads = [np.ptp(_targets(stage, one, name), axis=0).prod() for one in versions] if in_all else []
        return not name, name not in planted, sum(spreads)

    own = [name for name in ("", *names) if len(_targets(stage, stimulus, name))]
    return names, max(in_all or own, key=preference)


def _targets(stage: Stage, stimulus: str, region: str) -> NDArray:
    key = f"targets in '{region}' of {stimulus}"
    if key not in stage.cache:
        still = stage.catalogue[stimulus]
        assert isinstance(still, StillStimulus)
        marking = Marking(regions=regions_of(stage, stimulus)).model_dump_json()
        stage.cache[key] = _points(still.page, marking, region, stage.study.config.regions.overlap)
    return stage.cache[key]


@lru_cache(maxsize=4096)
def _points(page: Page, marking: str, region: str, overlap: str) -> NDArray:
    """The marking comes as JSON, which a cache can take for a key."""
    regions = Marking.model_validate_json(marking).regions
    return points_on(page, regions, region, overlap, keyed_rng(0, "targets", region))


def _scan_path(stage: Stage, fixations: Sequence[Fixation], rng: Generator) -> NDArray:
    """From the cross in the middle of the screen, with steps that a tracker can tell apart where possible."""
    places = {(one.layer, one.region) for one in fixations}
    targets = {
        (layer, region): layer.rect[:2] + _targets(stage, layer.stimulus, region) * layer.rect[2:]
        for layer, region in places
    }
    path = [np.array(stage.screen.rect.centre)]
    for one in fixations:
        tries = rng.choice(targets[one.layer, one.region], 6)
        is_far = np.hypot(*(tries - path[-1]).T) >= _NEAREST_DEG * stage.screen.px_per_deg
        path.append(tries[np.argmax(is_far)])
    return np.array(path)


def _fitted(fixations: Sequence[Fixation], time_s: float) -> list[Fixation]:
    """Browsing is stretched to fill the time. Only if there is too little are the regions cut short."""
    drawn_s = sum(one.duration_s for one in fixations if not one.is_browsing)
    browsing_s = sum(one.duration_s for one in fixations if one.is_browsing)
    time_s = max(time_s, 0)
    stretch = max(0, time_s - drawn_s) / browsing_s
    cut = min(1, time_s / (drawn_s or 1))
    return [
        one._replace(duration_s=one.duration_s * (stretch if one.is_browsing else cut)) for one in fixations
    ]


def _note(stage: Stage, layers: Sequence[Layer], fixations: Sequence[Fixation]) -> None:
    for layer in layers:
        own = [one for one in fixations if one.layer is layer and one.duration_s > 0]
        counts = Counter(one.region for one in own if one.region)
        for region, count in counts.items():
            gaze_s = sum(one.duration_s for one in own if one.region == region)
            stage.log_row(
                "truth_attention", stimulus=layer.stimulus, region=region, fixations=count, gaze_s=gaze_s
            )
        brand = [one.name for one in regions_of(stage, layer.stimulus) if one.name.casefold() == BRAND]
        remember(stage, layer.stimulus, looked=not brand or any(counts[name] for name in brand))
