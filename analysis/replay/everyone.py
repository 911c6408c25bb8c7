"""Everyone's gaze on one stimulus at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.context import ContextBlock
from ...configs.blocks.web import WebBlock
from ...configs.regions import Regions
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import natural_key
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.catalogue import Catalogue
from ...stimuli.contexts.surrounds import SURROUND
from .charts import dispersion, mean_heart, region_shares
from .clip import BOTH, Charts, Clip, ListedClip, SoundSpan, TrialGroup, title_of, unused_name
from .experiences import Montage, experience_board, in_usual_layout, other_layouts
from .page_names import READING, PageNames
from .viewings import Viewing
from .web import in_columns, layout_of, page_board, web_page

_SCREEN = Rect(0, 0, 1920, 1080)
_BOARD = Rect(30, 30, 1860, 1020)


def everyone_entries(study: Study, regions: Regions, viewings: Sequence[Viewing]) -> list[ListedClip]:
    """A clip for each stimulus in each part of the study."""
    groups = _grouped(viewings)
    order = list(dict.fromkeys(part for part, _ in groups))
    turn = {block.name: at for at, block in enumerate(study.blocks)}
    order.sort(key=lambda part: (turn.get(part.block, len(turn)), part.name == "warm_up"))
    has_blocks = len({part.block for part in order}) > 1
    entries: list[ListedClip] = []
    names = PageNames(study)
    pages = defaultdict(list)
    for part, stimuli in sorted(groups, key=lambda key: (order.index(key[0]), natural_key(key[1]))):
        own = groups[part, stimuli]
        group = names.part(part).in_words(has_blocks)
        shown = "page" if stimuli[0].startswith(SURROUND) else "+".join(stimuli)
        name = unused_name(f"{part.name}/{shown}", part, entries)
        title = names.title(part, stimuli) or title_of(stimuli, regions, part)
        topic = names.topic(part, stimuli)
        if part.name == READING and (page := names.of(part, stimuli[0])):
            title = page.content
            group = f"{part.block}: {page.experience}" if has_blocks else page.experience
            pages[part, topic] += own
        board = partial(_board, study, regions, stimuli, own)
        build = partial(_clip, study, part, f"{title} · {group}", board)
        entries.append(ListedClip(name, group, f"{title} ({_people(own)})", stimuli, build, part, topic))
    return _with_experiences(study, entries, pages)


def _grouped(viewings: Sequence[Viewing]) -> dict[tuple[TrialGroup, tuple[str, ...]], list[Viewing]]:
    """By part and stimuli. Pages that everyone saw together stay together."""
    # For each stimulus in each part, the sets of stimuli among which it showed.
    shown_among = defaultdict(set)
    for one in viewings:
        for name in one.stimuli:
            shown_among[one.part, name].add(one.stimuli)
    groups = defaultdict(list)
    for one in viewings:
        parts = [one.part]
        both = [TrialGroup(one.part.block, name) for name in ("viewing1", "viewing2")]
        if one.part in both and all((part, one.stimuli[0]) in shown_among for part in both):
            parts.insert(0, TrialGroup(one.part.block, BOTH))
        stay_together = all(len(shown_among[one.part, name]) == 1 for name in one.stimuli)
        sets = [one.stimuli] if stay_together else [(name,) for name in one.stimuli]
        for stimuli, part in product(sets, parts):
            groups[part, stimuli].append(one)
    return groups


def _with_experiences(
    study: Study, entries: list[ListedClip], pages: dict[tuple[TrialGroup, str], list[Viewing]]
) -> list[ListedClip]:
    """Before the pages of each experience, a clip of all their readers."""
    for (part, topic), own in pages.items():
        places = [at for at, one in enumerate(entries) if (one.part, one.topic) == (part, topic)]
        if len(places) > 1:
            name = unused_name(f"{part.name}/{topic}", part, entries)
            group = entries[places[0]].group
            build = partial(_clip, study, part, group, partial(experience_board, study, own, _BOARD))
            title = f"All readers together ({_people(own)})"
            entries.insert(places[0], ListedClip(name, group, title, (topic,), build, part, topic))
    return entries


def _people(viewings: Sequence[Viewing]) -> str:
    count = len({one.participant for one in viewings})
    return "1 person" if count == 1 else f"{count} people"


def _board(study: Study, regions: Regions, stimuli: tuple[str, ...], viewings: list[Viewing]) -> Montage:
    first = viewings[0]
    if study.blocks_of(WebBlock) and (page := web_page(Catalogue(study), stimuli[0])):
        alike = in_usual_layout(viewings)
        layers = _side_by_side(stimuli, alike[0].sizes_px, _BOARD)
        with suppress(UserError):  # the painter says that the page has no picture
            if layout := layout_of(page, tuple(alike[0].sizes_px[0])):
                layers, ads = page_board(page, layout, _BOARD)
                regions = Regions(stimuli={stimuli[0]: ads})
        return Montage(layers, regions, alike, other_layouts(len(viewings) - len(alike)))
    sizes_px = first.sizes_px[[first.stimuli.index(one) for one in stimuli]]
    if stimuli[0].startswith(SURROUND):
        layers = in_columns(stimuli[0], Rect(0, 0, *sizes_px[0]), tuple(sizes_px[0]), _BOARD)[0]
    else:
        layers = _side_by_side(stimuli, sizes_px, _BOARD if first.epoch is None else _SCREEN)
    return Montage(layers, regions, viewings, [])


def _clip(study: Study, part: TrialGroup, caption: str, board: Callable[[], Montage]) -> Clip:
    layers, regions, viewings, notes = board()
    is_video = viewings[0].epoch is not None
    is_heard = all(block.has_sound for block in study.blocks_of(ContextBlock) if block.name == part.block)
    samples, lengths_s = _pooled(viewings, {layer.stimulus for layer in layers}, is_video)
    columns = ["time_s", "viewer", "x_fraction", "y_fraction", "step_s"]
    duration_s = max(*lengths_s, 0.001)
    step_s = float(np.mean([one.step_s for one in viewings]))

    def find_charts() -> Charts:
        time_s, region = samples["time_s"].to_numpy(), samples["region"].to_numpy()
        charts = {"regions": region_shares(time_s, region, duration_s, step_s, len(lengths_s))}
        if is_video:
            charts |= mean_heart(viewings) | dispersion(viewings, part.name)
        return charts

    if not is_video:
        notes.append("Each person's clock starts when they first see this, and runs only while it shows.")
    return Clip(
        caption=f"{caption} · {_people(viewings)}",
        simulated=study.simulated,
        duration_s=duration_s,
        size_px=(_SCREEN.width, _SCREEN.height),
        px_per_deg=viewings[0].px_per_deg * layers[0].rect.width / layers[0].size_px[0],
        scene_at=lambda time_s: [one._replace(media_time_s=time_s) for one in layers] if is_video else layers,
        looks={(str(key), "", 0): own[columns].to_numpy(float) for key, own in samples.groupby("stimulus")},
        regions=regions,
        sounds=[SoundSpan(0.0, layers[0].stimulus)] if is_video and is_heard else [],
        whole_pages=True,
        find_charts=find_charts,
        notes=notes,
    )


def _side_by_side(stimuli: Sequence[str], sizes_px: NDArray, area: Rect) -> list[Layer]:
    aspects = sizes_px[:, 0] / sizes_px[:, 1]
    x, y, _, height = area.fit(1000 * aspects.sum(), 1000)
    lefts = x + height * (np.cumsum(aspects) - aspects)
    return [
        Layer(name, Rect(left, y, height * aspect, height), tuple(size))
        for name, left, aspect, size in zip(stimuli, lefts, aspects, sizes_px, strict=True)
    ]


def _pooled(
    viewings: Sequence[Viewing], stimuli: set[str], is_video: bool
) -> tuple[pd.DataFrame, list[float]]:
    """The samples, and each viewer's time.

    Each viewing of a video is a viewer. A person's times with a picture follow one another.
    """
    ends_s: dict[object, float] = {}
    tables = []
    for number, one in enumerate(viewings):
        viewer = number if is_video else one.participant
        start_s = ends_s.setdefault(viewer, 0.0)
        ends_s[viewer] += one.duration_s
        own = one.samples[one.samples["stimulus"].isin(stimuli)]
        own = own.astype({"stimulus": object, "region": object})
        place = {"viewer": list(ends_s).index(viewer), "step_s": one.step_s}
        tables.append(own.assign(time_s=own["time_s"] + start_s, **place))
    table = pd.concat(tables, ignore_index=True).sort_values("time_s", kind="stable")
    return table, list(ends_s.values())
