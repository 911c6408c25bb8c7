"""AOI metrics for one person, and their summary over people."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.regions import WHOLE
from ...core.sampling import sample_durations_s
from .mapping import SceneMap

# Longer than any saccade or ordinary blink. Time lost beyond it is credited to no visit.
VISIT_BREAK_S = 0.3
_KEY = ["exposure", "stimulus", "region"]
LOOKED, NOT_LOOKED, NOT_SHOWN, NOT_TRACKED = "looked", "not looked", "not shown", "not tracked"


class SceneSamples(NamedTuple):
    """Gaze that is known, each sample with its scene and the time that it stands for."""

    scene: NDArray
    xy_px: NDArray
    duration_s: NDArray


def samples_in(scenes: SceneMap, gaze: pd.DataFrame, trials: Collection[str]) -> SceneSamples:
    time_s = gaze["time_s"].to_numpy(float)
    xy_px = np.column_stack([gaze["x_px"].to_numpy(float), gaze["y_px"].to_numpy(float)])
    scene = scenes.scene_at(time_s)
    wanted = np.array([trial in trials for trial in scenes.trial], bool)
    used = (scene >= 0) & wanted[scene] & np.isfinite(xy_px).all(axis=1)
    return SceneSamples(scene[used], xy_px[used], sample_durations_s(time_s)[used])


class _FixationSums(NamedTuple):
    """Arrays by key. The last three are of the first fixation, and 0 where there is none."""

    fixations: NDArray
    duration_s: NDArray
    visits: NDArray
    visit_duration_s: NDArray
    first_onset_s: NDArray
    first_duration_s: NDArray
    first_scene: NDArray


class _Keys:
    """Numbers each combination of exposure, stimulus and region, so that sums are one `bincount`."""

    def __init__(self, scenes: SceneMap, exposures: Mapping[Any, Any]) -> None:
        self._exposures = exposures
        self._ads = {name: marking.ad for name, marking in scenes.regions.stimuli.items() if marking.ad}
        self.numbers: dict[tuple[str, str, str], int] = {}

    def of(self, trial: NDArray, stimulus: NDArray, region: NDArray | str) -> NDArray:
        """-1 where the trial is in no exposure, or there is no stimulus or region."""
        region = np.broadcast_to(np.asarray(region, object), len(trial))
        changes = np.ones(len(trial), bool)
        changes[1:] = (
            (trial[1:] != trial[:-1]) | (stimulus[1:] != stimulus[:-1]) | (region[1:] != region[:-1])
        )
        numbers = [
            self.add(self._exposures[t], s, r) if s and r and t in self._exposures else -1
            for t, s, r in zip(trial[changes], stimulus[changes], region[changes], strict=True)
        ]
        return np.array(numbers, int)[np.cumsum(changes) - 1]

    def add(self, exposure: str, stimulus: str, region: str) -> int:
        return self.numbers.setdefault(
            (exposure, self._ads.get(stimulus, stimulus), region), len(self.numbers)
        )

    def sum(self, key: NDArray, values: NDArray | float = 1.0) -> NDArray:
        return np.bincount(key + 1, np.broadcast_to(values, key.shape), len(self.numbers) + 1)[1:]


def attention(
    scenes: SceneMap,
    gaze: pd.DataFrame,
    fixations: pd.DataFrame,
    exposures: Mapping[str, str],
    tracked_trials: Collection[str],
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """A row for each exposure, stimulus and region, the stimulus itself being the region "whole".

    `fixations` come from `place_fixations`. A region that was not looked at has zero counts and totals, and
    no means or latencies. One that was not shown, or not tracked, has no gaze figures at all.
    """
    samples = samples_in(scenes, gaze, set(exposures) & set(tracked_trials))
    fixations = fixations.assign(scene=scenes.scene_at(fixations["onset_s"].to_numpy()))
    return attention_by_scene(scenes, samples, fixations, exposures, expected)


def attention_by_scene(
    scenes: SceneMap,
    samples: SceneSamples,
    fixations: pd.DataFrame,
    exposures: Mapping[Any, Any],
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """As `attention`. Nothing is looked up by its time, so the scenes may be those of many people."""
    keys = _Keys(scenes, exposures)
    shown = _shown(scenes, keys)
    _add_unshown(scenes, keys, dict.fromkeys(exposures.values()), expected)

    hits = scenes.locate_in(samples.scene, samples.xy_px)
    sampled = scenes.trial[hits.scene], scenes.stimulus_of(hits)
    sample_keys = [keys.of(*sampled, region) for region in (WHOLE, hits.region)]
    fixated = fixations["trial"].to_numpy(), fixations["stimulus"].to_numpy()
    fixation_keys = [keys.of(*fixated, region) for region in (WHOLE, fixations["region"].to_numpy())]

    table = pd.DataFrame(list(keys.numbers), columns=pd.Index(_KEY))
    whole = np.array([keys.numbers[exposure, stimulus, WHOLE] for exposure, stimulus, _ in keys.numbers], int)
    key, scene = shown["key"].to_numpy(), shown["scene"].to_numpy()
    length_s = (scenes.end_s - scenes.start_s)[scene]
    shown_s = keys.sum(key, length_s)
    tracked_by_scene_s = np.bincount(hits.scene, samples.duration_s, len(scenes.start_s))
    tracked_s = np.minimum(keys.sum(key, tracked_by_scene_s[scene]), shown_s)
    # A sample counts whole, so the last one of a showing can reach past its end.
    dwell_s = np.minimum(sum(keys.sum(one, samples.duration_s) for one in sample_keys), shown_s)
    # A key is either a whole stimulus or a region, so one of the two terms is zero.
    sums = _FixationSums(*np.sum([_fixation_sums(fixations, one, keys) for one in fixation_keys], axis=0))
    is_fixated = sums.fixations > 0
    # Latencies count only the time on the screen, so that leaving a page and coming back adds nothing.
    # They are summed key by key, so that not even their rounding depends on the other keys.
    elapsed_s = np.r_[0, pd.Series(length_s).groupby(key).cumsum()]
    scene_count = len(scenes.start_s)
    key_and_scene = key * scene_count + scene
    first_scene = sums.first_scene.astype(int)

    def latency_s(timed_by: NDArray) -> NDArray:
        """For how long the key in `timed_by` had shown when each key was first fixated."""
        first_row = np.searchsorted(key_and_scene, timed_by * scene_count)
        fixated_row = np.searchsorted(key_and_scene, timed_by * scene_count + first_scene)
        in_earlier_scenes_s = np.where(fixated_row > first_row, elapsed_s[fixated_row], 0)
        in_this_scene_s = sums.first_onset_s - scenes.start_s[first_scene]
        return np.where(is_fixated, in_earlier_scenes_s + in_this_scene_s, np.nan)

    with np.errstate(divide="ignore", invalid="ignore"):
        measures = {
            "fixation_count": sums.fixations,
            "fixation_duration_s": sums.duration_s,
            "mean_fixation_s": sums.duration_s / sums.fixations,
            "first_fixation_s": np.where(is_fixated, sums.first_duration_s, np.nan),
            "time_to_first_fixation_s": latency_s(whole),
            "time_to_first_fixation_from_region_s": latency_s(np.arange(len(whole))),
            "visit_count": sums.visits,
            "visit_duration_s": sums.visit_duration_s,
            "revisit_count": np.maximum(sums.visits - 1, 0),
            "dwell_s": dwell_s,
            "fixation_share": sums.duration_s / sums.duration_s[whole],
            "dwell_share": np.minimum(dwell_s / tracked_s, 1),
        }
        area_px2 = keys.sum(key, shown["area_px2"].to_numpy() * length_s) / shown_s
        screen_area_pct = (
            keys.sum(key, shown["screen_area_pct"].clip(upper=100).to_numpy() * length_s) / shown_s
        )
    untracked = tracked_s < scenes.settings.min_tracked_share * shown_s
    status = np.select([shown_s == 0, untracked, is_fixated], [NOT_SHOWN, NOT_TRACKED, LOOKED], NOT_LOOKED)
    is_known = np.isin(status, [LOOKED, NOT_LOOKED])
    measures = {name: np.where(is_known, values, np.nan) for name, values in measures.items()}
    exposure = {
        "status": status.astype(object),
        "shown_s": shown_s,
        "tracked_s": tracked_s,
        "area_px2": area_px2,
        "screen_area_pct": screen_area_pct,
    }
    table = pd.concat([table, pd.DataFrame(exposure | measures)], axis=1)
    return table.iloc[np.argsort(whole, kind="stable")].reset_index(drop=True)


def _shown(scenes: SceneMap, keys: _Keys) -> pd.DataFrame:
    """`key, scene, area_px2, screen_area_pct` for each scene in which a region shows, in that order."""
    showing = scenes.showing()
    row, area_px2 = showing["row"].to_numpy(), showing["area_px2"].to_numpy()
    place = scenes.trial[scenes.scene_of[row]], scenes.stimulus[row]
    bases = np.unique(scenes.base_row[row])
    whole = keys.of(scenes.trial[scenes.scene_of[bases]], scenes.stimulus[bases], WHOLE)
    area_pct = showing["screen_area_pct"].to_numpy()
    # A stimulus's area is that of its layers that are no region, or of its lowest layer if that is a region.
    is_whole = (showing["region"].to_numpy() == "") | (
        (scenes.base_row[row] == row) & (scenes.layer_region[row] != "")
    )
    whole_pct = np.bincount(scenes.base_row[row], np.where(is_whole, area_pct, 0))[bases]
    pairs = pd.DataFrame(
        {
            "key": np.r_[whole, keys.of(*place, showing["region"].to_numpy())],
            "scene": scenes.scene_of[np.r_[bases, row]],
            "area_px2": np.r_[scenes.source_size[bases].prod(axis=1), area_px2],
            "screen_area_pct": np.r_[whole_pct, area_pct],
        }
    )
    return pairs[pairs["key"] >= 0].groupby(["key", "scene"]).sum().reset_index()


def _add_unshown(
    scenes: SceneMap, keys: _Keys, exposures: Collection[str], expected: Collection[str]
) -> None:
    """Rows for regions that never came into view, and for stimuli that never appeared."""
    drawn: dict[str, list[str]] = {}
    for name, marking in scenes.regions.stimuli.items():
        drawn.setdefault(marking.ad or name, []).extend(region.name for region in marking.regions)
    for exposure in exposures:
        for stimulus in expected:
            keys.add(exposure, stimulus, WHOLE)
    logged = scenes.trial[scenes.scene_of], scenes.stimulus
    keys.of(*logged, WHOLE)
    keys.of(*logged, scenes.layer_region)
    for exposure, stimulus, region in list(keys.numbers):
        if region != WHOLE:
            continue
        for name in drawn.get(stimulus, []):
            keys.numbers.setdefault((exposure, stimulus, name), len(keys.numbers))


def without_partial(table: pd.DataFrame, is_partial: pd.Series | NDArray) -> pd.DataFrame:
    """A count from only some of the looking would be too low, so these rows give none."""
    if not is_partial.any():
        return table
    table = table.copy()
    is_known = table["status"].isin([LOOKED, NOT_LOOKED])
    table.loc[is_partial & is_known, "status"] = NOT_TRACKED
    table.loc[is_partial & is_known, "fixation_count":"dwell_share"] = np.nan
    return table


def _fixation_sums(fixations: pd.DataFrame, key: NDArray, keys: _Keys) -> _FixationSums:
    onset_s, offset_s, number = (fixations[name].to_numpy() for name in ("onset_s", "offset_s", "fixation"))
    duration_s = offset_s - onset_s
    pause_s = onset_s - np.r_[-np.inf, offset_s][:-1]
    # No key is -2: one that is in no exposure or region is -1.
    continues_visit = (np.diff(key, prepend=-2) == 0) & (pause_s <= VISIT_BREAK_S)
    # The pieces of one fixation count once for a region, however often it is split.
    _, heads, head_of = np.unique(np.c_[key, number], axis=0, return_index=True, return_inverse=True)
    joined_s = np.bincount(head_of.ravel(), duration_s, len(heads))
    is_first = np.diff(key[heads], prepend=-2) > 0
    first = heads[is_first]
    return _FixationSums(
        fixations=keys.sum(key[heads]),
        duration_s=keys.sum(key, duration_s),
        visits=keys.sum(key, ~continues_visit),
        visit_duration_s=keys.sum(key, duration_s + np.where(continues_visit, pause_s, 0)),
        first_onset_s=keys.sum(key[first], onset_s[first]),
        first_duration_s=keys.sum(key[first], joined_s[is_first]),
        first_scene=keys.sum(key[first], fixations["scene"].to_numpy()[first]),
    )


def attention_summary(table: pd.DataFrame, by: Collection[str] = ("stimulus", "region")) -> pd.DataFrame:
    """Means over people of the rows from `attention`, with the hit ratio among those exposed and tracked."""
    known = table[table["status"].isin([LOOKED, NOT_LOOKED])]
    measures = ["hit_ratio", "shown_s", "area_px2", *table.loc[:, "fixation_count":"dwell_share"]]
    people = known.assign(hit_ratio=known["status"] == LOOKED).groupby([*by, "participant"], sort=False)
    groups = people[measures].mean().groupby(list(by), sort=False)
    return pd.concat([groups.size().rename("viewers"), groups.mean()], axis=1).reset_index()
