import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from adgaze.analysis.aoi.mapping import SceneMap
from adgaze.analysis.aoi.metrics import attention, attention_summary
from adgaze.analysis.aoi.pictures import heat_map
from adgaze.analysis.aoi.splitting import place_fixations
from adgaze.configs.regions import Regions, RegionSettings
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect, Screen

SCREEN = Screen(1000, 1000, 500, 500, 573)  # 20 px to a degree
FULL = Rect(0, 0, 1000, 1000)


def box(name, *corners, **more):
    return {"name": name, "points": [corners[:2], corners[2:]], **more}


def scene_map(scenes, stimuli, **settings):
    table = pd.DataFrame(scene_columns(scenes, "t"))
    return SceneMap(table, SCREEN, Regions(stimuli=stimuli), RegionSettings(**settings))


def measure(scenes, looks, tracked=("t",), **options):
    """`looks` are (onset_s, offset_s, x_px, y_px); gaze is lost in between."""
    fixations = pd.DataFrame(looks, columns=["onset_s", "offset_s", "x_px", "y_px"], dtype=float)
    gaze = pd.DataFrame({"time_s": np.arange(0.005, 20, 0.01), "x_px": np.nan, "y_px": np.nan})
    for onset_s, offset_s, *point in looks:
        gaze.loc[gaze["time_s"].between(onset_s, offset_s), ["x_px", "y_px"]] = point
    placed = place_fixations(fixations, gaze, scenes, 0.06)
    table = attention(scenes, gaze, placed[placed["trial"].isin(tracked)], {"t": "t"}, tracked, **options)
    return table.set_index(["stimulus", "region"]), placed


def oracle(layers, regions, x, y):
    for layer in reversed(layers):
        if all(rect.contains(x, y) for rect in (layer.rect, layer.clip or FULL, FULL)):
            u, v = (x - layer.rect.x) / layer.rect.width, (y - layer.rect.y) / layer.rect.height
            inside = []
            for region in regions[layer.stimulus]["regions"]:
                (left, top), (right, bottom) = region["points"]
                a, b = (2 * u - left - right) / (right - left), (2 * v - top - bottom) / (bottom - top)
                ellipse = region["shape"] == "ellipse"
                if (math.hypot(a, b) if ellipse else max(abs(a), abs(b))) <= 1:
                    inside.append(
                        ((right - left) * (bottom - top) * (math.pi / 4 if ellipse else 1), region["name"])
                    )
            return layer.stimulus, layer.region or (min(inside)[1] if inside else "")
    return "", ""


@given(st.integers(0, 10**6))
def test_gaze_maps_as_a_plain_loop_over_layers_and_regions_does(seed):
    rng = np.random.default_rng(seed)

    def rect():
        return Rect(*rng.uniform(-300, 600, 2), *rng.uniform(200, 1500, 2))

    def region(name):
        corner = rng.uniform(0, 0.5, 2)
        return box(
            name,
            *corner,
            *(corner + rng.uniform(0.1, 0.5, 2)),
            shape=str(rng.choice(["rectangle", "ellipse"])),
        )

    def layer():
        return Layer(
            str(rng.choice(list("abc"))),
            rect(),
            (9, 9),
            rect() if rng.random() < 0.5 else None,
            "ad" * (rng.random() < 0.3),
        )

    regions = {name: {"regions": [region(str(n)) for n in range(rng.integers(4))]} for name in "abc"}
    scenes = [(float(time_s), [layer() for _ in range(rng.integers(4))]) for time_s in range(5)]
    time_s, points = rng.uniform(0, 5, 60), rng.uniform(-50, 1050, (60, 2))
    mapped = scene_map(scenes, regions)
    hits = mapped.locate(time_s, points)
    found = list(zip(np.where(hits.row >= 0, mapped.stimulus[hits.row], ""), hits.region, strict=True))
    assert found == [
        oracle(scenes[int(t)][1], regions, *point) for t, point in zip(time_s, points, strict=True)
    ]


PAGE = {
    "p1": {
        "ad": "ad",
        "regions": [box("brand", 0, 0, 0.2, 0.2), box("text", 0.5, 0.5, 1, 1), box("photo", 0, 0.5, 0.4, 1)],
    }
}


def test_metrics_across_zoom_and_a_revisit():
    page, zoomed = Layer("p1", FULL, (100, 100)), Layer("p1", Rect(-1000, -1000, 2000, 2000), (100, 100))
    scenes = scene_map([(1, [page]), (3, [Layer("p2", FULL, (100, 100))]), (4, [zoomed]), (5, [])], PAGE)
    looks = [
        (1, 1.5, 400, 100),
        (1.5, 1.7, 100, 100),
        (1.75, 2.05, 150, 100),
        (2.1, 2.5, 400, 100),
        (2.5, 2.9, 100, 100),
    ]
    table, _ = measure(scenes, [*looks, (3, 4, 100, 100), (4.25, 4.75, 100, 100)], expected=["other"])
    expected = {
        **{
            "shown_s": 2,
            "fixation_count": 3,
            "fixation_duration_s": 0.9,
            "mean_fixation_s": 0.3,
            "first_fixation_s": 0.2,
        },
        **{"time_to_first_fixation_s": 0.5, "visit_count": 2, "visit_duration_s": 0.95, "revisit_count": 1},
        **{"dwell_s": 0.9, "fixation_share": 0.9 / 2.3, "area_px2": 400},
    }
    assert dict(table.loc["ad", "brand"][list(expected)]) == pytest.approx(expected)
    # The same screen position is the text once the page is enlarged, and the second away does not count.
    assert tuple(table.loc["ad", "text"][["fixation_count", "time_to_first_fixation_s", "shown_s"]]) == (
        1,
        2.25,
        3,
    )
    assert table.loc["ad", "whole"]["fixation_count"] == 6
    photo, other = table.loc["ad", "photo"], table.loc["other", "whole"]
    assert (photo["status"], photo["fixation_count"], photo["dwell_s"]) == ("not looked", 0, 0)
    assert photo[["mean_fixation_s", "time_to_first_fixation_s"]].isna().all()
    assert other["status"] == "not shown" and np.isnan(other["fixation_count"])


@pytest.mark.parametrize(
    ("looks", "tracked"), [([(1, 1.2, 100, 100)], ["t"]), ([(1, 3, 100, 100)], []), ([], ["t"])]
)
def test_lost_or_excluded_gaze_is_not_mistaken_for_not_looking(looks, tracked):
    table, _ = measure(scene_map([(1, [Layer("p1", FULL, (9, 9))]), (3, [])], PAGE), looks, tracked)
    assert set(table["status"]) == {"not tracked"}
    assert table["fixation_count"].isna().all()


def test_a_pop_up_takes_the_gaze_and_splits_the_fixation():
    page, popup = Layer("p1", FULL, (9, 9)), Layer("p1", Rect(0, 0, 300, 300), (300, 300), region="popup")
    scenes = scene_map([(0, [page]), (1, [page, popup]), (2, [page]), (3, [])], PAGE)
    table, placed = measure(scenes, [(0, 2.03, 100, 100), (2.1, 3, 900, 900)])
    assert list(zip(placed["region"], placed["onset_s"], strict=True)) == [
        ("brand", 0),
        ("popup", 1),
        ("text", 2.1),
    ]
    assert tuple(placed.iloc[1][["x_fraction", "y_fraction"]]) == pytest.approx((0.1, 0.1))
    latencies = ["time_to_first_fixation_s", "time_to_first_fixation_from_region_s"]
    assert tuple(table.loc["ad", "popup"][latencies]) == (1, 0)
    assert (table.loc["ad", "brand"]["shown_s"], table.loc["ad", "whole"]["fixation_count"]) == (2, 2)


def test_a_keyframed_region_moves_appears_and_hides():
    corners = [[(0, 0), (0.2, 0.2)], [(0.8, 0), (1, 0.2)]]
    frames = [{"time_s": 1, "points": corners[0]}, {"time_s": 3, "points": corners[1], "visible": False}]
    scenes = [(i / 25, [Layer("v", FULL, (9, 9), frame=i, media_time_s=i / 25)]) for i in range(100)]
    mapped = scene_map([*scenes, (4, [])], {"v": {"regions": [{"name": "logo", "keyframes": frames}]}})
    logo = measure(mapped, [(0, 4, 500, 100)])[0].loc["v", "logo"]
    assert (logo["shown_s"], logo["fixation_count"]) == pytest.approx((2, 1))
    assert (logo["dwell_s"], logo["time_to_first_fixation_from_region_s"]) == pytest.approx(
        (0.5, 0.75), abs=0.04
    )


def test_margins_are_angles_on_the_screen_and_overlaps_follow_the_rule():
    regions = {"p": {"regions": [box("small", 0.4, 0.4, 0.5, 0.5), box("large", 0.45, 0, 1, 1)]}}
    scenes = [(0, [Layer("p", Rect(0, 0, 1000, 500), (9, 9))]), (1, [])]
    points = np.array([(470, 225), (410, 181), (410, 179), (381, 225), (440, 185)], float)
    assert list(scene_map(scenes, regions, margin_deg=1).locate(np.zeros(5), points).region) == [
        *("small", "small", "", "small", "large")
    ]
    assert scene_map(scenes, regions, overlap="last").locate(np.zeros(1), points[:1]).region[0] == "large"


def test_the_hit_ratio_counts_only_those_who_could_have_looked():
    scenes = scene_map([(1, [Layer("p1", FULL, (9, 9))]), (2, [])], PAGE)
    people = {"a": [(1, 2, 100, 100)], "b": [(1, 2, 900, 900)], "lost": []}
    table = pd.concat(
        measure(scenes, looks)[0].reset_index().assign(participant=name) for name, looks in people.items()
    )
    brand = attention_summary(table).set_index("region").loc["brand"]
    assert (brand["viewers"], brand["hit_ratio"], brand["fixation_count"]) == (2, 0.5, 0.5)


def test_a_heat_map_is_hottest_where_gaze_stayed_longest():
    fixations = pd.DataFrame({"x_fraction": [0.25, 0.8], "y_fraction": [0.75, 0.2], "duration_s": [3, 1]})
    brightness = np.asarray(heat_map(Image.new("RGB", (400, 200)), fixations).convert("L"))
    assert np.unravel_index(brightness.argmax(), brightness.shape) == pytest.approx((150, 100), abs=4)
    assert brightness[0, 0] == 0


def test_dwell_is_never_longer_than_the_showing():
    scenes = scene_map([(0, [Layer("ad", FULL, (1000, 1000))]), (1.006, [])], {})
    table, _ = measure(scenes, [(0, 2, 500, 500)])
    assert table.loc[("ad", "whole"), ["shown_s", "dwell_s"]].tolist() == pytest.approx([1.006, 1.006])
