"""A region's time and size on the screen, against areas worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from adgaze.analysis.aoi.mapping import SceneMap
from adgaze.analysis.aoi.metrics import attention
from adgaze.analysis.aoi.splitting import place_fixations
from adgaze.configs.regions import Regions, RegionSettings
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect, Screen


def test_size_follows_zoom_and_the_edge_of_the_screen():
    small, zoomed = Rect(0, 0, 500, 500), Rect(-200, 0, 2000, 2000)
    shown = [(0, [Layer("ad", small, (50, 50))]), (3, [Layer("ad", zoomed, (50, 50))]), (4, [])]
    regions = [
        {"name": "logo", "points": [(0, 0), (0.2, 0.2)]},
        {"name": "pack", "shape": "ellipse", "points": [(0.6, 0.6), (1, 1)]},
    ]
    scenes = SceneMap(
        pd.DataFrame(scene_columns(shown, "t")),
        Screen(1000, 1000, 500, 500, 573),
        Regions(stimuli={"ad": {"regions": regions}}),
        RegionSettings(),
    )
    gaze = pd.DataFrame({"time_s": np.arange(0, 4, 0.01), "x_px": 10.0, "y_px": 10.0})
    looks = pd.DataFrame({"onset_s": [0.0], "offset_s": 1.0, "x_px": 10.0, "y_px": 10.0})
    table = attention(scenes, gaze, place_fixations(looks, gaze, scenes, 0.06), {"t": "t"}, ["t"])
    table = table.set_index("region")
    assert dict(table["shown_s"]) == {"whole": 4, "logo": 4, "pack": 3}
    # Zoomed, the logo is 400 px high, and half of its width is off the screen.
    expected = {"whole": (3 * 25 + 100) / 4, "logo": (3 * 1 + 8) / 4, "pack": 4 * np.pi / 4}
    assert dict(table["screen_area_pct"]) == pytest.approx(expected, rel=1e-3)
