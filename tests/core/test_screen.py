import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adgaze.core.errors import UserError
from adgaze.core.files import natural_key, safe_name
from adgaze.core.screen import Rect, Screen

SCREEN = Screen(1000, 500, 500, 250, 250)
sides = st.integers(50, 4000)


def test_angles_of_a_right_triangle():
    assert SCREEN.to_degrees(1000, 250) == pytest.approx((45, 0))
    assert SCREEN.to_degrees(500, 0) == pytest.approx((0, -math.degrees(math.atan(0.5))))


@given(st.floats(-500, 1500), st.floats(-500, 1000))
def test_degrees_and_pixels_are_inverses(x, y):
    assert SCREEN.to_pixels(*SCREEN.to_degrees(x, y)) == pytest.approx((x, y), abs=1e-6)


@given(sides, sides, sides, sides)
def test_a_fitted_rectangle_is_centred_inside_and_keeps_its_shape(width, height, own_width, own_height):
    area = Rect(0, 0, width, height)
    rect = area.fit(own_width, own_height)
    assert rect.intersect(area) == rect
    assert rect.width == width or rect.height == height
    assert rect.centre == pytest.approx(area.centre, abs=0.5)
    assert abs(rect.width * own_height - rect.height * own_width) <= max(own_width, own_height)


@pytest.mark.parametrize("distance_mm", [0, -1, math.nan, math.inf])
def test_impossible_geometry_is_refused(distance_mm):
    with pytest.raises(UserError, match="distance_mm"):
        Screen(1000, 500, 500, 250, distance_mm)


def test_natural_order():
    assert sorted(["page10", "Page2", "page1"], key=natural_key) == ["page1", "Page2", "page10"]


@given(st.text(), st.text())
def test_safe_names_hold_no_path_and_keep_texts_apart(one, other):
    assert not set(safe_name(one)) & set('/\\.:*?"<>| ')
    assert (safe_name(one) == safe_name(other)) == (one == other)
