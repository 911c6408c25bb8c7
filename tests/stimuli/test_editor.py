"""The region editor in Chromium."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from first_block import videos_of
from magazines import make_magazine
from playwright.sync_api import expect

from adgaze.analysis.aoi.shapes import outline
from adgaze.configs.regions import load_regions
from adgaze.configs.study import load_study
from adgaze.studio.editor import Editor


class User:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def at(self, x, y):
        box = self.page.locator("#overlay").bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, end):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end), steps=2)
        self.page.mouse.up()

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.at(*point))

    def saved(self):
        self.keys("Control+s")
        expect(self.page.locator("#status")).to_have_text("Saved", timeout=60_000)
        return load_regions(self.folder).stimuli


@contextmanager
def editing(browser, folder):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    with Editor(load_study(folder)).serving() as address:
        page.goto(address)
        page.locator("#picture").wait_for()
        yield User(page, folder)
        page.close()
    assert not errors


def near(points):
    return pytest.approx(np.array(points), abs=0.005)


def test_draw_move_resize_rename_undo_and_reload(browser, tmp_path):
    make_magazine(tmp_path)
    before = (tmp_path / "regions.toml").read_text()
    with editing(browser, tmp_path) as user:
        user.drag((0.5, 0.4), (0.1, 0.2))
        user.keys("2", "e")
        user.drag((0.6, 0.6), (0.9, 0.9))
        user.page.fill("#own", "<b>face</b>")
        user.keys("Enter", "p")
        user.click((0.1, 0.6), (0.4, 0.6), (0.2, 0.9), (0.1, 0.6))
        drawn = user.saved()["page-p1"].regions
        assert [(one.name, one.shape) for one in drawn] == [
            ("brand", "rectangle"),
            ("pictorial", "ellipse"),
            ("<b>face</b>", "polygon"),
        ]
        assert drawn[0].points == near([(0.1, 0.2), (0.5, 0.4)])
        assert drawn[2].points == near([(0.1, 0.6), (0.4, 0.6), (0.2, 0.9)])
        expect(user.page.locator("#regions li").first).to_contain_text("3.8 in²")
        assert user.page.locator("b").count() == 0

        user.keys("v")
        user.drag((0.3, 0.3), (0.4, 0.35))
        user.drag((0.6, 0.25), (0.8, 0.1))
        user.page.locator("#regions input").first.fill("Text")
        user.keys("Enter")
        user.click((0.75, 0.75))
        user.keys("Delete")
        edited = user.saved()["page-p1"].regions
        assert [one.name for one in edited] == ["text", "<b>face</b>"]
        assert edited[0].points == near([(0.2, 0.1), (0.8, 0.45)])

        user.keys("PageDown", *["Control+z"] * 4)
        assert user.saved()["page-p1"].regions == drawn
        user.keys(*["Control+y"] * 4)
        assert user.saved()["page-p1"].regions == edited
        user.page.reload()
        expect(user.page.locator("#regions li")).to_have_count(2)
    assert (tmp_path / "regions.previous.toml").read_text() == before


def test_a_second_ad_of_a_brand_is_another_ad_unless_it_is_said_to_continue(browser, tmp_path):
    make_magazine(tmp_path)
    (tmp_path / "regions.toml").write_text('[stimuli.gone]\nad = "kept"\n')
    with editing(browser, tmp_path) as user:
        for _ in range(2):
            user.keys("a")
            user.page.keyboard.type("Aper 3")
            user.keys("PageDown")
        user.page.click("#continues")
        marks = {page: (one.ad, one.brand) for page, one in user.saved().items()}
    second = ("Aper 3 2", "Aper 3")
    assert marks == {
        "gone": ("kept", ""),
        "page-p1": ("Aper 3", "Aper 3"),
        "page-p2": second,
        "page-p3": second,
    }


def test_a_file_edited_meanwhile_is_not_overwritten(browser, tmp_path):
    make_magazine(tmp_path)
    with editing(browser, tmp_path) as user:
        (tmp_path / "regions.toml").write_text("# mine\n")
        user.drag((0.1, 0.1), (0.5, 0.5))
        user.page.click("#done")
        expect(user.page.locator("#status")).to_contain_text("was changed in another window", timeout=60_000)
    assert (tmp_path / "regions.toml").read_text() == "# mine\n"


def test_a_keyframed_region_is_where_the_editor_showed_it(browser, small_video_study, tmp_path):
    folder = shutil.copytree(small_video_study, tmp_path / "video")
    (folder / "regions.toml").unlink(missing_ok=True)
    video = next(iter(videos_of(load_study(folder))[0].values()))
    with editing(browser, folder) as user:
        frame = user.page.locator("#frame")
        expect(frame).to_have_attribute("max", str(len(video.frame_times_s) - 1), timeout=60_000)
        frame.fill("11")
        user.drag((0.1, 0.1), (0.3, 0.3))
        frame.fill("31")
        user.keys("v")
        user.drag((0.2, 0.2), (0.6, 0.4))
        frame.fill("41")
        user.page.click("#hide")
        frame.fill("21")
        halfway = user.page.locator("#overlay .outline").bounding_box()
        middle = halfway["x"] + halfway["width"] / 2, halfway["y"] + halfway["height"] / 2
        assert middle == pytest.approx(user.at(0.4, 0.3), abs=2)
        (region,) = user.saved()[video.id].regions
    shapes = outline(region, video.frame_times_s)
    assert [at for at, shape in enumerate(shapes) if shape] == list(range(11, 41))
    assert shapes[21].bounds == near([0.3, 0.2, 0.5, 0.4])


def test_a_broken_file_stops_the_editor_before_it_can_be_replaced(adgaze, tmp_path):
    make_magazine(tmp_path)
    (tmp_path / "regions.toml").write_text("[stimuli.page-p1]\nbrnad = 'x'\n")
    assert "Did you mean 'brand'" in adgaze("aoi", tmp_path, "--no-browser", status=2).stderr
