"""The simulated reader's eyes and hand. How much it looks at each element is decided in `memory`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...acquisition.simulated.eyes import saccade_s
from ...core.bar_paper import ELEMENTS
from ...core.scenes import Layer
from ...stimuli.still.magazine import Ad, Magazine, Spread
from ...stimuli.still.pages import Page
from ..blocks.magazine.layout import ReadingLayout, lay_out
from ..screen.stage import Stage
from . import magazine_memory as memory
from .effects import move_heart
from .participant import Behaviour, SimulatedParticipant, keyed_rng, still_looks
from .recall import BRAND, remember
from .targets import INSET, points_on

# What a tracker can tell apart. Fixations keep their mean duration.
_SHORTEST_S = 0.08
_NEAREST_DEG = 1.1
_EDITORIAL_FIXATIONS = 6
_EDITORIAL_DURATION_S = 0.22
# The chances of zooming in on an ad's text, and of turning back to a view.
_ZOOMS = 0.15
_RETURNS = 0.06
_LATENCY_S = 0.15
_REACH_S = 0.3


class Look(NamedTuple):
    page: Page
    # Empty on an editorial page.
    element: str
    duration_s: float

    @property
    def target(self) -> tuple[Page, str]:
        return self.page, self.element


def leaf(
    stage: Stage,
    person: SimulatedParticipant,
    magazine: Magazine,
    place: ReadingLayout,
    views: Sequence[Spread],
    numbers: range,
) -> Iterator[Behaviour]:
    """What it does with each screen that its own actions bring up."""
    settings = magazine.settings

    def do(looks: Sequence[Look], layers: Sequence[Layer], response: str | tuple[float, float]) -> Behaviour:
        return _behave(stage, person, magazine, looks, layers, place.forward.centre, response)

    for at in numbers:
        now, _ = _looks(person, magazine, views[at])
        for ad in _ads_on(magazine, views[at]):
            saw_brand = any(look.page in ad.pages and look.element == BRAND for look in now)
            remember(stage, ad.id, looked=saw_brand)
            memory.log_effects(person, magazine, ad)
        if settings.going_back and at > 0:
            _, on_return = _looks(person, magazine, views[at - 1])
            if on_return:
                yield do([], [], place.back.centre)
                yield do(on_return, lay_out(views[at - 1], place.area), "space")
        layers = lay_out(views[at], place.area)
        turn = "space" if person.rng.random() < 0.3 else place.forward.centre
        page = next((look.page for look in now if look.element == "text"), None)
        if page and settings.zoom > 1 and person.rng.random() < _ZOOMS:
            x, y = _on_screen(stage, magazine, page, "text", layers)[0]
            close = [look for look in now if look.page is page and look.element == "text"]
            yield do([look for look in now if look not in close], layers, (x, y))
            now = close
            layers = lay_out(views[at], place.area, settings.zoom, (x, y))
        yield do(now, layers, turn)


def _ads_on(magazine: Magazine, pages: Iterable[Page]) -> list[Ad]:
    ads = (magazine.ad_of.get(piece.id) for page in pages for piece in magazine.pieces(page))
    return list({ad.id: ad for ad in ads if ad}.values())


def _looks(person: SimulatedParticipant, magazine: Magazine, view: Spread) -> tuple[list[Look], list[Look]]:
    """The fixations of the first visit to a view, and of a return to it."""
    if memory.skips(person, view):
        return [], []
    rng = keyed_rng(person.seed, "looks", view[0].id)
    visits: list[list[Look]] = []
    for page in (piece for whole in view for piece in magazine.pieces(whole)):
        if page.id in magazine.ad_of:
            counts = rng.poisson(memory.expected_fixations(person, magazine, page))
            wanted = zip(ELEMENTS, counts, memory.traits(person).mean_duration_s, strict=True)
        else:
            wanted = [("", rng.poisson(_EDITORIAL_FIXATIONS), _EDITORIAL_DURATION_S)]
        for element, count, mean_s in wanted:
            durations_s = _SHORTEST_S + rng.exponential(max(mean_s - _SHORTEST_S, 0.01), count)
            looks = [Look(page, element, duration_s) for duration_s in durations_s.tolist()]
            cut = rng.integers(count + 1)
            visits += [looks[:cut], looks[cut:]]
    looks = [look for index in rng.permutation(len(visits)) for look in visits[index]]
    # There is no coming back to the last view: turning past it ends the reading.
    returns = magazine.settings.going_back and view[-1] is not magazine.pages[-1] and rng.random() < _RETURNS
    cut = len(looks) // 2 if returns else len(looks)
    return looks[:cut], looks[cut:]


@lru_cache(maxsize=4096)
def _targets(magazine: Magazine, page: Page, element: str, overlap: str) -> NDArray:
    """Points to look at, as fractions of the page: where gaze counts for this element, mostly central."""
    rng = keyed_rng(0, "targets", page.id, element)
    if not element:
        points = 0.08 + 0.84 * rng.beta(1.5, 1.5, (200, 2))
        ads = shapely.union_all([shapely.box(*part.box) for part in magazine.pieces(page) if part.box])
        return points[~shapely.contains_xy(ads.buffer(INSET), *points.T)]
    return points_on(page, magazine.marking(page).regions, element, overlap, rng)


def _on_screen(
    stage: Stage, magazine: Magazine, page: Page, element: str, layers: Sequence[Layer]
) -> NDArray:
    whole = magazine.page_of.get(page.id, page)
    layer = next(layer for layer in layers if layer.stimulus == whole.id)
    rect = page.rect_on(layer.rect)
    points = _targets(magazine, page, element, stage.study.config.regions.overlap)
    points = points * rect[2:] + rect[:2]
    if layer.clip:
        x, y, width, height = layer.clip
        edge = stage.screen.px_per_deg / 2
        inside = (points > (x + edge, y + edge)) & (points < (x + width - edge, y + height - edge))
        points = points[inside.all(axis=1)]
    return points


def _behave(
    stage: Stage,
    person: SimulatedParticipant,
    magazine: Magazine,
    looks: Sequence[Look],
    layers: Sequence[Layer],
    rest: tuple[float, float],
    response: str | tuple[float, float],
) -> Behaviour:
    """Each screen begins and ends with the eyes at `rest`, off the pages, so no fixation spans two."""
    px_per_deg = stage.screen.px_per_deg
    targets = {
        key: _on_screen(stage, magazine, *key, layers).tolist()
        for key in dict.fromkeys(look.target for look in looks)
    }
    if stage.short:
        looks = looks[:1]
    looks = [look for look in looks if targets[look.target]]
    path: list[tuple[Sequence[float], float]] = [(rest, _LATENCY_S)]
    for look, draws in zip(looks, person.rng.random((len(looks), 8)).tolist(), strict=True):
        points = targets[look.target]
        tries = [points[int(draw * len(points))] for draw in draws]
        # The nearest of a few, since readers mostly make short saccades.
        steps = [(math.dist(point, path[-1][0]), point) for point in tries]
        far_enough = [(step_px, point) for step_px, point in steps if step_px >= _NEAREST_DEG * px_per_deg]
        _, point = min(far_enough, default=(0, None))
        if point is None:  # the element is too small for two fixations in a row
            path.append((rest, _LATENCY_S))
        path.append((point or tries[0], look.duration_s))
    path.append((rest, _REACH_S))

    points_px = np.array([point for point, _ in path])
    steps_deg = np.hypot(*np.diff(stage.screen.to_degrees(*points_px.T), axis=1))
    ends_s = np.cumsum(np.array([seconds for _, seconds in path]) + np.append(0, saccade_s(steps_deg)))
    for (page, element), count in Counter(look.target for look in looks if look.element).items():
        gaze_s = sum(look.duration_s for look in looks if look.page is page and look.element == element)
        stage.log_row("truth_attention", stimulus=page.id, region=element, fixations=count, gaze_s=gaze_s)
    shown = _ads_on(magazine, (magazine.by_id[layer.stimulus] for layer in layers))
    move_heart(stage, [ad.id for ad in shown], ends_s[-1])
    return Behaviour(still_looks(np.append(0, ends_s[:-1]), points_px), ends_s[-1], response)
