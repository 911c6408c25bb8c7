"""The Regions page under a new user's slips: stray keys, reloads, a second window and a stopped studio."""

import shutil
from urllib.parse import urlsplit

import pytest
from magazines import make_magazine
from region_editing import User, editing, expect, near
from studio_pages import studio_at, window

from adgaze.analysis.aoi.shapes import outline
from adgaze.configs.regions import Marking, Region, load_regions
from adgaze.stimuli.video import find_videos


@pytest.fixture
def magazine(tmp_path):
    """Page 2 is an ad with three regions. Pages 1 and 3 are unmarked."""
    make_magazine(tmp_path, pages=3)
    return tmp_path


def names(marking):
    return [region.name for region in marking.regions]


def ad_on(folder, page):
    regions = load_regions(folder)
    return regions.ads[regions.stimuli[page].ad]


def test_typing_stays_in_its_field_and_outlives_a_reload(browser, magazine):
    with editing(browser, magazine) as user:
        user.keys("PageDown")
        fields = user.page.locator("#regions input")
        for at, name in enumerate(("pack", "a claim")):
            fields.nth(at).click()
            user.keys("Control+a", "Backspace")
            user.type(name)
        assert names(user.saved()["page-p2"]) == ["pack", "a claim", "brand"]
        assert ad_on(magazine, "page-p2").brand == "Brand 2"

        user.page.click("#brand")
        user.keys("Control+a")
        user.type("Velox")
        user.reload()
        expect(user.page.locator("#heading")).to_have_text("Page 2 (page-p2)")
        expect(user.page.locator("#brand")).to_have_value("Velox")

        # "Saved" is true of a field that still has the focus, and a name on the way to another is no mistake.
        fields.nth(2).click()
        user.keys("Control+a")
        user.type("whole pack")
        expect(user.page.locator("#status")).to_have_text("Saved")
        assert names(load_regions(magazine).stimuli["page-p2"])[2] == "whole pack"
        assert ad_on(magazine, "page-p2").brand == "Velox"
        user.keys("Enter", "Control+z")
        assert names(user.saved()["page-p2"])[2] == "brand"


def test_a_gesture_does_what_it_began_as(browser, magazine):
    before = load_regions(magazine).stimuli["page-p2"].regions
    with editing(browser, magazine) as user:
        user.drag((0.1, 0.1), (0.3, 0.3))
        user.drag((0.2, 0.2), (0.3, 0.2))
        (moved,) = user.saved()["page-p1"].regions
        assert moved.points == near([(0.2, 0.1), (0.4, 0.3)])

        user.drag((0.4, 0.3), (0.6, 0.5))
        first, second = user.saved()["page-p1"].regions
        assert first == moved and second.points == near([(0.4, 0.3), (0.6, 0.5)])

        user.keys("p")
        user.click((0.1, 0.6), (0.4, 0.6), (0.9, 0.6))
        user.keys("Backspace")
        user.click((0.9, 0.9))
        user.keys("Control+z")
        user.click((0.2, 0.9))
        user.keys("Enter")
        *others, polygon = user.saved()["page-p1"].regions
        assert others == [first, second] and polygon.points == near([(0.1, 0.6), (0.4, 0.6), (0.2, 0.9)])

        user.keys("v")
        user.drag((0.3, 0.2), (0.7, 0.2), meanwhile=["PageDown", "Delete", "Control+z"])
        user.drag((0.7, 0.2), (0.1, 0.9), meanwhile=["Escape"])
        saved = user.saved()
        assert saved["page-p1"].regions[0].points == near([(0.6, 0.1), (0.8, 0.3)])
        assert len(saved["page-p1"].regions) == 3 and saved["page-p2"].regions == before


def test_a_region_is_drawn_and_shaped_by_keys_alone(browser, magazine):
    with editing(browser, magazine) as user:
        user.keys("3", "i", "Shift+ArrowLeft", "Control+Shift+ArrowDown")
        box = user.page.locator("#overlay").bounding_box()
        (region,) = user.saved()["page-p1"].regions
    left, down = 10 / box["width"], 10 / box["height"]
    assert region.name == "text" and region.points == near([(0.4 - left, 0.4), (0.6 - left, 0.6 + down)])


def test_on_video_only_moving_a_region_changes_it(browser, small_video_study, tmp_path):
    folder = shutil.copytree(small_video_study, tmp_path / "video")
    (folder / "regions.toml").unlink(missing_ok=True)
    video = find_videos([folder / "stimuli/ads"])[0]
    with editing(browser, folder) as user:
        slider = user.page.locator("#frame")
        user.go_to(0)
        user.drag((0.1, 0.1), (0.3, 0.3))
        user.go_to(30)
        user.keys("h")
        drawn = user.saved()[video.id].regions

        slider.click(position={"x": 0.8 * slider.bounding_box()["width"], "y": 8})
        frame = int(slider.input_value())
        user.keys("ArrowRight")
        expect(slider).to_have_value(str(frame + 1))
        user.page.locator("#desk").focus()
        user.keys("ArrowRight")
        user.is_refused("hidden here")
        assert user.saved()[video.id].regions == drawn

        user.go_to(10)
        user.drag((0.2, 0.2), (0.7, 0.7))
        shapes = outline(user.saved()[video.id].regions[0], video.frame_times_s)
        assert shapes[29].bounds == near([0.6, 0.6, 0.8, 0.8]) and shapes[30] is None
        user.page.click("#unkey")
        shapes = outline(user.saved()[video.id].regions[0], video.frame_times_s)
        assert shapes[29].bounds == near([0.1, 0.1, 0.3, 0.3])

        user.page.wait_for_url("**frame=10*")
        user.reload()
        expect(slider).to_have_value("10")


def test_proposals_taken_one_by_one_give_the_headline_and_no_label_hides_a_region(
    browser, magazine, monkeypatch
):
    small = [Region(name="brand", points=[(x, 0.5), (x + 0.04, 0.52)]) for x in (0.1, 0.15, 0.2)]
    found = Marking(
        headline="Pucker up", regions=[*small, Region(name="text", points=[(0.1, 0.5), (0.9, 0.9)])]
    )
    monkeypatch.setattr("adgaze.studio.regions.editor.propose", lambda page, brand: found)
    with editing(browser, magazine) as user:
        user.keys("a", "Enter", "g")
        expect(user.page.locator("#proposals li")).to_have_count(4)
        user.click((0.12, 0.51), (0.17, 0.51), (0.5, 0.8))
        user.page.click("#proposals [title=Reject]")
        expect(user.page.locator("#proposed")).to_be_hidden()
        assert user.saved()["page-p1"].regions == [*small[:2], found.regions[-1]]
        assert ad_on(magazine, "page-p1").headline == "Pucker up"
        labels = [one.bounding_box() for one in user.page.locator("#overlay text").all()]
        assert len(labels) >= 2
        for x, y in (user.at(0.12, 0.51), user.at(0.17, 0.51)):
            assert not any(
                0 < x - one["x"] < one["width"] and 0 < y - one["y"] < one["height"] for one in labels
            )


def test_leaving_or_quitting_right_after_a_change_saves_it_and_throws_nothing(browser, magazine):
    with editing(browser, magazine) as user:
        address = user.page.url
        user.page.route("**/collect/", lambda route: route.fulfill(body=""))
        user.drag((0.1, 0.1), (0.3, 0.3))
        user.page.click("#shell a >> text=Collect")
        user.page.wait_for_url("**/collect/")
        assert len(load_regions(magazine).stimuli["page-p1"].regions) == 1

        user = User(user.page.context, address, magazine)
        user.drag((0.5, 0.5), (0.7, 0.7))
        user.page.click("#shell button")
        user.page.click("dialog .primary")
        expect(user.page.locator("body")).to_contain_text("The studio has ended")
        assert len(load_regions(magazine).stimuli["page-p1"].regions) == 2
        user.keys("PageDown", "Delete")
        user.page.set_viewport_size({"width": 900, "height": 500})
        user.comes_back()
        user.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert user.page.locator(".problem").count() == 0


def test_work_done_after_the_studio_stopped_is_saved_when_it_is_opened_again(browser, magazine):
    with window(browser) as context:
        with studio_at(magazine, "regions") as address:
            user = User(context, address, magazine)
        user.drag((0.1, 0.1), (0.3, 0.3))
        user.keys("a")
        user.type("Velox")
        expect(user.page.locator("#status")).to_have_text("Not saved")
        with studio_at(magazine, "regions", urlsplit(address).port) as address:
            again = User(context, address, magazine)
            assert again.saved()["page-p1"].regions[0].points == near([(0.1, 0.1), (0.3, 0.3)])
            assert ad_on(magazine, "page-p1").brand == "Velox"

            # What was rescued once does not come back when the old tab is closed.
            again.click((0.2, 0.2))
            again.keys("Delete")
            again.saved()
            user.comes_back()
            user.page.goto("about:blank")
            again.reload()
            assert again.saved()["page-p1"].regions == []


def test_two_windows_clash_only_over_one_stimulus_and_then_both_changes_are_kept(browser, magazine):
    with studio_at(magazine, "regions") as address, window(browser) as context:
        one, other = User(context, address, magazine), User(context, address, magazine)

        def unaware(user, change):
            """As within the seconds before a window hears of the other's change."""
            user.page.route("**/study?*", lambda route: route.abort())
            change()
            user.page.unroute("**/study?*")
            return user.saved()

        def mark(user):
            user.keys("a")
            user.type("Velox\n")
            user.drag((0.1, 0.1), (0.3, 0.3))
            return user

        other.keys("PageDown", "PageDown")
        saved = unaware(other, lambda: (mark(one).saved(), mark(other)))
        assert len(saved["page-p1"].regions) == len(saved["page-p3"].regions) == 1
        assert [ad_on(magazine, page).name for page in ("page-p1", "page-p3")] == ["Velox", "Velox 2"]
        expect(other.page.locator("#clashes")).to_be_empty()
        other.keys("Control+z")
        saved = other.saved()
        assert len(saved["page-p1"].regions) == 1 and not saved["page-p3"].regions

        def move(user, x, brand):
            user.keys("v")
            user.drag((0.2, 0.2), (x, 0.2))
            user.enter("brand", brand)
            return user

        other.keys("PageUp", "PageUp")
        saved = unaware(other, lambda: (move(one, 0.5, "Early").saved(), move(other, 0.8, "Late")))
        assert [region.points[0][0] for region in saved["page-p1"].regions] == near([0.4, 0.7])
        other.reload()
        expect(other.page.locator("#clashes")).to_contain_text(
            "'Early' in the earlier and 'Late' in the later"
        )
        other.page.click("text=Only the earlier")
        assert [region.points[0][0] for region in other.saved()["page-p1"].regions] == near([0.4])
        assert ad_on(magazine, "page-p1").brand == "Early"
        expect(one.page.locator("#clashes")).to_be_empty()
