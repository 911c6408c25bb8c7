"""Each of the 77 experiences in Chromium, on a clock of our own, against the paper's description of it."""

import json

import numpy as np
import pytest
from first_block import web_of
from web_studies import web_study

from adgaze.configs.rig import Rig
from adgaze.core.screen import Rect
from adgaze.stimuli.web.content import WebPage, creative_folders, reels
from adgaze.stimuli.web.experiences import built_in
from adgaze.stimuli.web.layouts import load_layout, measure_pages
from adgaze.stimuli.web.site_server import SiteServer, page_request, view_of
from adgaze.stimuli.web.virtual import VirtualPage

RIG = Rig.model_validate({})
BOX, WIDE, PLAYER, BANNER = (300, 250), (640, 360), (640, 390), (728, 90)
# From tables 3 and 4 of Ad Experience Research Group (2016): the ad's size, the check, and its arguments.
PAPER = {
    "mobile-top": (BOX, "top"),
    "mobile-inline": (BOX, "inline"),
    "mobile-inline-video-sized": ((300, 167), "inline"),
    "mobile-duplicates": (BOX, "inline", 3),
    "mobile-animated": (BOX, "loop", 5),
    "mobile-flashing": (BOX, "loop", 1),
    "mobile-reflow": (BOX, "reflow"),
    "mobile-sticky-top": ((320, 50), "sticky", "top", True),
    "mobile-sticky-bottom": ((320, 50), "sticky", "bottom", True),
    "mobile-sticky-bottom-tall": ((320, 100), "sticky", "bottom", True),
    "mobile-sticky-bottom-animated": ((320, 50), "sticky", "bottom", True, True),
    "mobile-popup": (BOX, "overlay", 5, 0),
    "mobile-popup-countdown": (BOX, "overlay", 5, 10),
    "mobile-prestitial": (BOX, "overlay", 0, 0),
    "mobile-prestitial-countdown-3": (BOX, "overlay", 0, 3),
    "mobile-prestitial-countdown": (BOX, "overlay", 0, 10),
    "mobile-postitial": (BOX, "overlay", None, 0),
    "mobile-postitial-countdown": (BOX, "overlay", None, 10),
    **{f"mobile-density-{share}": (BOX, "density", share) for share in (25, 30, 35, 50)},
    **{f"mobile-density-{share}-chunked": (BOX, "density", share, True) for share in (25, 35)},
    **{f"mobile-latency-{wait}": (BOX, "latency", wait) for wait in (10, 12)},
    **{f"mobile-jank-{rate}": (BOX, "jank", rate) for rate in (2, 3)},
    **{f"{device}-refresh-{s}": (BOX, "refresh", s) for device in ("mobile", "desktop") for s in (15, 30)},
    "mobile-video-click": ((300, 167), "video", False, True),
    "mobile-video-muted": ((300, 167), "video", True, False),
    "mobile-video-sound": ((300, 167), "video", True, True),
    "mobile-fullscreen": (BOX, "fullscreen"),
    "mobile-fullscreen-large": ((300, 600), "fullscreen"),
    "mobile-fullscreen-lock": (BOX, "fullscreen", 1),
    "mobile-fullscreen-dismiss": (BOX, "fullscreen", np.inf),
    "desktop-top": ((970, 250), "top"),
    "desktop-inline": (BOX, "inline"),
    "desktop-inline-large": (WIDE, "inline"),
    "desktop-animated": (BOX, "loop", 5),
    "desktop-flashing": (BOX, "loop", 1),
    "desktop-reflow": (WIDE, "reflow"),
    "desktop-sticky-top": (BANNER, "sticky", "top", False),
    "desktop-sticky-bottom": (BANNER, "sticky", "bottom", False),
    "desktop-sticky-bottom-full-width": (BANNER, "sticky", "bottom", True),
    "desktop-sticky-bottom-animated": (BANNER, "sticky", "bottom", False, True),
    "desktop-popup": (BOX, "overlay", 5, 0),
    "desktop-popup-countdown": ((580, 400), "overlay", 5, 10),
    "desktop-prestitial": (BOX, "overlay", 0, 0),
    "desktop-prestitial-countdown-3": (BOX, "overlay", 0, 3),
    "desktop-prestitial-countdown": (BOX, "overlay", 0, 10),
    "desktop-prestitial-large": ((800, 750), "overlay", 0, 0),
    "desktop-prestitial-large-countdown-3": ((800, 750), "overlay", 0, 3),
    **{f"desktop-density-{share}": (BOX, "density", share) for share in (25, 35, 50)},
    "desktop-rail-skinny": ((120, 600), "rail", ["right"]),
    "desktop-rail-sticky-ad": (BOX, "rail", ["right"], "ad"),
    "desktop-rail-sticky": (BOX, "rail", ["right"], "rail"),
    "desktop-rail-sticky-large": ((300, 600), "rail", ["right"], "rail"),
    "desktop-left-column": (BOX, "left_column"),
    "desktop-takeover-rails": ((300, 600), "rail", ["left", "right"]),
    "desktop-takeover": ((1920, 1080), "takeover"),
    "desktop-fullscreen": ((1920, 1080), "fullscreen"),
    **{f"desktop-latency-{wait}": (BOX, "latency", wait) for wait in (8, 12)},
    **{f"desktop-jank-{rate}": (BOX, "jank", rate) for rate in (4, 8)},
    "desktop-video-click": (PLAYER, "video", False, True),
    "desktop-video-muted": (PLAYER, "video", True, False),
    "desktop-video-sound": (PLAYER, "video", True, True),
    "desktop-video-muted-hard-to-pause": (PLAYER, "video", True, False, True),
    "desktop-video-sound-hard-to-pause": (PLAYER, "video", True, True, True),
    "desktop-video-reflow": (PLAYER, "sliding_video"),
}
FRAME_S = 1 / 60


class Tab:
    """A page in the browser. Every step is also taken by its virtual twin, which must agree."""

    def __init__(self, site, study, name, article="library", twin=True):
        experience, page = built_in()[name], WebPage(name, article, "nuvexa")
        self.tab, self.view = site.tab, view_of(web_of(study), RIG.screen.geometry, experience.device)
        self.window, self.time_s, self.events = self.view.viewport, 0, []
        site.build(page_request(web_of(study), self.view, page, experience))
        shown = reels(experience, creative_folders(web_of(study))["nuvexa"])
        self.twin = twin and VirtualPage(load_layout(web_of(study), self.view, page), experience, shown)
        self.at(0)

    def at(self, time_s):
        self.time_s = time_s
        report = json.loads(self.tab.evaluate("time => (site.step(time), site.drain())", time_s))
        if report["scenes"]:
            self.layers = self.view.layers("page", report["scenes"][-1][1])
        self.done = report["done"]
        self.events += [event for _, event, _ in report["events"] if event != "click"]
        if self.twin:
            theirs = self.view.layers("page", self.twin.step(time_s))
            assert [one.region for one in theirs] == [one.region for one in self.layers]
            np.testing.assert_allclose(
                *([*map(painted, scene)] for scene in (theirs, self.layers)), atol=1.01
            )
            assert ([event for event, _ in self.twin.events], self.twin.done) == (self.events, self.done)
        return self

    def scroll_to(self, y):
        self.tab.evaluate("y => { document.querySelector('#scroller').scrollTop = y }", y)
        if self.twin:
            self.twin.wanted = y
        return self.at(self.time_s + FRAME_S)

    def click(self, region):
        self.tab.mouse.click(*self.rect(region).centre)
        if self.twin:
            self.twin.clicked = region
        return self.at(self.time_s + FRAME_S)

    def rects(self, region):
        return [layer.rect for layer in self.layers if layer.region == region]

    def rect(self, region):
        [only] = self.rects(region)
        return only

    def dom(self, selector):
        script = "all => all.map(one => one.getBoundingClientRect()).map(r => [r.x, r.y, r.width, r.height])"
        return [Rect(*one) for one in self.tab.eval_on_selector_all(selector, script)]

    def pixels(self):
        return self.tab.evaluate("document.querySelector('.ad canvas').toDataURL()")

    @property
    def scroll(self):
        return self.window.y - self.layers[0].rect.y

    def bring(self, rect):
        return self.scroll_to(round(self.scroll + rect.y - self.window.y - 200))

    def finish(self):
        self.scroll_to(9999).at(self.time_s + 1).click("finish")


def painted(layer):
    shown = layer.rect.intersect(layer.clip)
    return [*layer.rect, *(shown if min(shown[2:]) > 1 else [0] * 4), layer.frame * 10]


def check_inline(page, count=1):
    ads, paragraphs = page.rects("ad"), page.dom("#column p")
    gaps = [sum(text.y < ad.y for text in paragraphs) for ad in ads]
    assert len(set(gaps)) == len(ads) == count and all(0 < gap < len(paragraphs) for gap in gaps)
    assert not any(min(ad.intersect(text)[2:]) > 0 for ad in ads for text in paragraphs)
    assert all(ad.centre[0] == paragraphs[0].centre[0] for ad in ads)
    assert len({layer.frame for layer in page.layers if layer.region == "ad" and layer.frame >= 0}) <= 1
    on_page = ads[0].y + page.scroll
    assert page.scroll_to(300).at(page.time_s + 1).rects("ad")[0].y == on_page - 300


def check_top(page):
    ad, header = page.rect("ad"), page.dom("header")[0]
    assert header.y + header.height < ad.y and ad.y + ad.height < page.dom("h1")[0].y
    assert page.scroll_to(300).rect("ad").y == ad.y - 300


def pictures_of_a_round(page, loop_s):
    times_s = 0.01 + np.arange(4) * loop_s / 4.5
    first, second = ([page.at(time_s + turn * loop_s).pixels() for time_s in times_s] for turn in (0, 1))
    assert first == second
    return set(first)


def check_loop(page, loop_s):
    assert len(pictures_of_a_round(page, loop_s)) >= 3
    check_inline(page)


def check_sticky(page, edge, bars, animated=False):
    assert (len(pictures_of_a_round(page, 5)) > 1) == animated
    ad, window = page.rect("ad"), page.window
    assert ad.y == (window.y if edge == "top" else window.y + window.height - ad.height)
    assert ad.centre[0] == window.centre[0] and page.scroll_to(700).rect("ad") == ad and page.scroll == 700
    assert page.rects("backdrop") == [window._replace(y=ad.y, height=ad.height)] * bars


def check_overlay(page, opens_s, countdown_s):
    if opens_s is None:
        assert not page.at(60).rects("ad")
        page.finish()
        opens_s = page.time_s
    elif opens_s:
        assert not page.at(opens_s - FRAME_S).rects("ad")
    page.at(opens_s)
    assert page.rect("backdrop") == page.window and page.rect("ad").centre == page.window.centre
    held = page.scroll
    assert page.scroll_to(400).scroll == held and not page.done
    if countdown_s:
        assert page.tab.inner_text(".countdown") == f"Wait {countdown_s} s"
        assert page.click("countdown").at(opens_s + countdown_s - FRAME_S).rects("ad") and not page.rects(
            "close"
        )
        assert not page.at(opens_s + countdown_s + 1e-6).rects("countdown")
    assert page.click("ad").rects("ad")
    assert [layer.region for layer in page.click("close").layers] == ["", "finish"]


def check_reflow(page):
    before = page.at(30).dom("#column p")
    assert not page.rects("ad")
    page.bring(before[2])
    reached_s, text = page.time_s, page.dom("#column p")
    assert not page.at(reached_s + 1.9).rects("ad")
    ad, pushed = page.at(reached_s + 2.01).rect("ad"), page.dom("#column p")
    assert pushed[1] == text[1] and pushed[2].y >= text[2].y + ad.height
    check_inline(page)


def check_latency(page, wait_s):
    text = page.dom("#column p")
    page.bring(text[2])
    seen_s = 0 if text[1].y + text[1].height < page.window.y + page.window.height else page.time_s
    cover, below = page.at(seen_s + wait_s - FRAME_S).rect("waiting"), page.dom("#column p")[2:]
    assert not page.rects("ad") and all(cover.intersect(one) == one for one in below)
    assert page.tab.evaluate("p => document.elementFromPoint(...p).className", below[0].centre) == "waiting"
    assert not page.at(seen_s + wait_s + 1e-6).rects("waiting")
    check_inline(page)


def check_jank(page, rate):
    offsets = [page.scroll_to(10 * frame).scroll for frame in range(1, 62)]
    assert np.count_nonzero(np.diff([0, *offsets])) == rate
    page.at(2)
    check_inline(page)


def check_refresh(page, every_s):
    first = page.pixels()
    same = [page.at(every_s * turn + lag).pixels() == first for turn in (1, 2) for lag in (-FRAME_S, 0)]
    assert same == [True, False, False, True] and page.events.count("ad_refreshed") == 2
    check_inline(page)


def check_video(page, autoplay, sound, hard_to_pause=False):
    def state():
        return page.tab.eval_on_selector("video", "video => [!video.paused, !video.muted]")

    check_inline(page)
    page.bring(page.rect("ad")).twin = None
    assert state() == [autoplay, sound]
    if not autoplay:
        page.click("ad")
    page.tab.wait_for_function("document.querySelector('video').currentTime > 0.1", polling=20)
    assert page.at(page.time_s + 1).layers[1].media_time_s > 0
    page.tab.mouse.click(*page.dom("[data-action=sound]")[0].centre)
    assert state() == [True, not sound]
    page.click("ad")
    assert state()[0] == hard_to_pause
    page.tab.mouse.click(*page.dom(".controls [data-action=toggle]")[0].centre)
    assert state()[0] != hard_to_pause


def check_sliding_video(page):
    assert not page.at(30).rects("ad") and page.tab.eval_on_selector("video", "video => video.paused")
    start_s = page.bring(page.dom("#column p")[2]).time_s
    heights = [
        painted(next(one for one in page.at(start_s + s).layers if one.region == "ad"))[7]
        for s in (0.1, 0.3, 0.6)
    ]
    assert 0 < heights[0] < heights[1] < heights[2] == 390
    check_video(page, True, False, True)


def check_fullscreen(page, lock_s=0):
    block, paragraphs = page.rect("backdrop"), page.dom("#column p")
    assert (block.x, *block[2:]) == (page.window.x, *page.window[2:])
    assert (
        page.rect("ad").centre == pytest.approx(block.centre, abs=1)
        and paragraphs[0].y < block.y < paragraphs[-1].y
    )
    top = round(block.y - page.window.y)
    locked_s = page.scroll_to(top + 500).time_s
    if lock_s:
        assert (
            page.at(locked_s + min(lock_s, 60) - 2 * FRAME_S).scroll_to(top + 500).rect("backdrop")
            == page.window
        )
        page.click("close") if lock_s == np.inf else page.at(locked_s + lock_s + 1e-6)
    assert page.scroll_to(top + 500).scroll == top + 500


def measured_density(page):
    ads, [content] = page.dom(".ad"), page.dom("#content")
    assert all(ad.intersect(content) == ad for ad in ads)
    assert not any(min(a.intersect(b)[2:]) > 0 for index, a in enumerate(ads) for b in ads[:index])
    if page.view.phone:
        return 100 * sum(ad.height for ad in ads) / content.height
    return 100 * sum(ad.width * ad.height for ad in ads) / (content.width * content.height)


def check_density(page, percent, chunked=False):
    assert measured_density(page) == pytest.approx(percent, abs=2)
    ads, paragraphs = page.rects("ad"), page.dom("#column p")
    gaps = {
        sum(text.y < ad.y for text in paragraphs) for ad in ads if ad.centre[0] == paragraphs[0].centre[0]
    }
    if page.view.phone:
        assert len(gaps) == 1 if chunked else len(gaps) >= 4
    else:
        assert gaps and len({ad.centre[0] for ad in ads}) == (3 if percent == 50 else 2)


def check_rail(page, sides, sticky=None):
    ads, [text] = page.rects("ad"), page.dom("#column")
    assert [
        "left" if ad.x + ad.width < text.x else "right" if ad.x > text.x + text.width else "" for ad in ads
    ] == sides
    ys = [(page.scroll_to(y).rects("ad")[0].y, page.dom(".stories")[0].y) for y in (700, 900)]
    ad_moved, stories_moved = np.subtract(*ys)
    assert (ad_moved, stories_moved) == {None: (200, 200), "ad": (0, 200), "rail": (0, 0)}[sticky]


def check_left_column(page):
    ads, [text] = page.rects("ad"), page.dom("#column")
    assert all(ad.x + ad.width < text.x for ad in ads) and len(ads) * 250 > 0.8 * text.height
    assert ads[-1].y + 250 <= text.y + text.height


def check_takeover(page):
    [content], before = page.dom("#content"), [painted(one) for one in page.layers if one.region == "ad"]
    left, right = (Rect(*one[4:8]) for one in before)
    assert (left.x, left.height, right.x + right.width) == (0, page.window.height, page.window.width)
    assert 0 < content.x - left.width < 30 and 0 < right.x - content.x - content.width < 30
    assert [painted(one) for one in page.scroll_to(600).layers if one.region == "ad"] == before


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    made = {
        name: web_study(tmp_path_factory, ["library"], experiences=name) for name in ("desktop", "mobile")
    }
    for study in made.values():
        measure_pages(web_of(study), RIG)
    return made


@pytest.fixture(scope="module")
def site(browser):
    tab, errors = browser.new_page(viewport={"width": 1920, "height": 1080}), []
    tab.on("pageerror", lambda error: errors.append(error))
    site = SiteServer(tab)
    site.open()
    yield site
    assert not errors


def test_the_catalogue_is_the_papers():
    assert set(built_in()) == set(PAPER)
    assert [sum(name.startswith(device) for name in PAPER) for device in ("mobile", "desktop")] == [37, 40]


@pytest.mark.parametrize("name", PAPER)
def test_experience(name, studies, site):
    size, check, *arguments = PAPER[name]
    page = Tab(site, studies[name.split("-")[0]], name)
    sizes = [ad[2:] for ad in page.dom(".ad")]
    assert page.view.phone == name.startswith("mobile")
    assert size in sizes if check == "density" else np.allclose(sizes, size, rtol=0.01 * (size[0] == 1920))
    globals()[f"check_{check}"](page, *arguments)
    if not page.done:
        page.finish()
    assert page.done


def test_densities_hold_on_every_article(tmp_path_factory, site):
    study = web_study(tmp_path_factory, experiences="desktop")
    errors = [
        measured_density(Tab(site, study, name, article, twin=False)) - row[2]
        for name, row in PAPER.items()
        for article in ("balloon", "footbridge", "library", "orchard")
        if row[1] == "density"
    ]
    print(f"largest error in density: {np.abs(errors).max():.2f} points over {len(errors)} pages")
    assert np.abs(errors).max() <= 2


def test_a_users_text_stays_text(tmp_path_factory, site):
    markup = "<img src=x onerror=alert(1)> & <b>"
    study = web_study(tmp_path_factory, experiences="desktop", site={"name": markup, "stories": [markup]})
    page = Tab(site, study, "desktop-inline", twin=False)
    assert page.tab.inner_text(".masthead") == markup and len(page.dom("img")) == 1
