"""A saved page in the real browser: what it can reach, its forms of file, and its twin without a browser."""

from contextlib import closing

import numpy as np
import pytest
from context_driver import edge_error_px
from PIL import Image
from saved_pages import GREEN, MAGENTA, REACHING, SLOTS, own_server, study_of, write_page, write_player

from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.core.screen import Rect
from adgaze.experiment.blocks import protocol_of
from adgaze.stimuli.browser import SEALED, find_browser
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.contexts.saved import watchdog
from adgaze.stimuli.contexts.saved.virtual import VirtualSavedPage
from adgaze.stimuli.web import site_server as serving
from adgaze.stimuli.web.site_server import SiteServer

RIG = Rig.model_validate({"screen": {"width_px": 1366, "height_px": 900}})
SLOT = [{"name": "top", "rect_px": [0, 400, 728, 90]}]


@pytest.fixture(scope="module")
def sealed(browser):
    """With the flags of a session's browser. Starting it once for the file keeps the tests quick."""
    return browser.browser_type.launch(executable_path=find_browser(), args=SEALED)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    write_page(folder), write_player(folder)
    return folder


def protocol(folder, **settings):
    block = {"kind": "page", "page": "site", "ads": "banners", "slots": SLOTS, "hide": ["#cookies"]}
    study = study_of(folder, block | settings)
    return protocol_of(study, study.blocks[0])


def opened(browser, order):
    site = SiteServer(browser.new_page(viewport={"width": 1366, "height": 900}))
    site.open()
    try:
        site.build(order)
    except Exception:
        site.tab.close()
        raise
    return closing(site.tab)


def shown(browser, page):
    return opened(browser, page._request(page.view(RIG.screen.geometry)))


@pytest.fixture
def server():
    with own_server() as found:
        yield found


def write_reaching(folder, host):
    (folder / "site").mkdir()
    for name in ("secret.png", "site/own.png"):
        Image.new("RGB", (30, 30)).save(folder / name)
    (folder / "site/linked.png").symlink_to(folder / "secret.png")
    (folder / "site/away").symlink_to(folder, target_is_directory=True)
    text = REACHING.replace("HOST", host).replace("SECRET", (folder / "secret.png").as_uri())
    (folder / "site/index.html").write_text(text, "utf-8")


def test_a_page_reaches_no_server_and_no_file_outside_its_folder(browser, sealed, server, tmp_path):
    host, reached = server
    write_reaching(tmp_path, host)
    for scripts in (False, True):
        page = protocol(tmp_path, ads="secret.png", slots=SLOT, hide=[], scripts=scripts)
        assert [path.name for path in page.files()] == ["secret.png", "index.html", "own.png"]
        with shown(sealed, page) as tab:
            tab.evaluate("site.step(0)")
            for y_px in (50, 150):  # the link and the form
                tab.mouse.click(600, y_px)
            tab.keyboard.press("Tab"), tab.keyboard.press("Enter")
            tab.wait_for_timeout(700)
            guest = tab.main_frame.child_frames[0]
            assert guest.url == "https://news.invalid/saved/index.html" and len(tab.context.pages) == 1
            inside = "(get) => { const page = document.querySelector('iframe').contentDocument; return %s }"
            assert tab.evaluate(inside % "page.title") == ("ran" if scripts else "quiet")
            assert tab.evaluate(
                inside % "[...page.images].filter((one) => one.naturalWidth).map((one) => one.id)"
            ) == ["own"]
            assert {frame.url for frame in guest.child_frames} <= {"", "about:blank"}
        assert not reached()
    # In an ordinary browser, so that the server is known to notice.
    with closing(browser.new_page()) as tab:
        # Only its script, since it would wait for ever for the files that come before that.
        (tmp_path / "plain.html").write_text(REACHING[REACHING.rindex("<script>") :].replace("HOST", host))
        tab.goto((tmp_path / "plain.html").as_uri(), wait_until="commit")
        for _ in range(300):
            if reached() == {"tcp", "udp"}:
                break
            tab.wait_for_timeout(100)
    assert reached() == {"tcp", "udp"}


def test_an_mhtml_file_that_the_browser_saved_looks_as_its_page_did(browser, sealed, folder):
    def answer(route):
        name = route.request.url.removeprefix("http://gazette.invalid/").replace("%C3%A4", "ä")
        route.fulfill(path=folder / "site" / name, content_type="text/css" if "css" in name else None)

    with closing(browser.new_page()) as tab:
        tab.route("**/*", answer)
        tab.goto("http://gazette.invalid/story.html")
        tab.add_style_tag(content="h1 { height: 40px; background: url(files/märk.png) }")
        tab.evaluate("document.images[0].decode()")
        saved = tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"]
    (folder / "story.mhtml").write_bytes(saved.encode())
    with shown(sealed, protocol(folder, page="story.mhtml")) as tab:
        tab.evaluate("site.step(0)")
        tab.screenshot(path=folder / "shot.png")
        assert [slot["rect"][2:] for slot in tab.evaluate("site.layout()")["slots"]] == [
            [728, 90],
            [300, 250],
        ]
    green = (np.asarray(Image.open(folder / "shot.png").convert("RGB")) == GREEN).all(axis=2)
    assert green[:340].sum() > 20_000 and green[340:].sum() == 120 * 80
    (folder / "cut.mhtml").write_bytes(saved.encode()[:-200])
    with pytest.raises(UserError, match="cut off"):
        protocol(folder, page="cut.mhtml").prepare(RIG, False)


def test_a_slot_that_is_drawn_on_a_screenshot_is_where_the_ad_shows(sealed, folder, tmp_path):
    picture = Image.new("RGB", (2704, 4000), "white")  # twice as wide as the window
    picture.paste(GREEN, (400, 600, 1856, 780))
    picture.save(tmp_path / "long.png")
    drawn = [[400 / 2704, 600 / 4000], [1856 / 2704, 780 / 4000]]
    (tmp_path / "regions.toml").write_text(
        f'[stimuli.page-page]\nregions = [{{ name = "top", points = {drawn} }}]'
    )
    slots = [{"name": "low", "rect_px": [400, 3000, 600, 500]}]
    page = protocol(tmp_path, page="long.png", ads=str(folder / "banners"), slots=slots, hide=[])
    assert Catalogue(page.study)["block/page/page-page"].size_px == (2704, 4000)
    layout, view = page._layout(RIG), page.view(RIG.screen.geometry)
    assert {one.name: one.rect for one in layout.slots} == {
        "top": (200, 300, 728, 90),
        "low": (200, 1500, 300, 250),
    }
    with opened(sealed, page._page_request(layout, view, {"top": page.stimuli["block/page/wide"]})) as tab:
        tab.evaluate("site.step(0)")
        tab.screenshot(path=tmp_path / "shot.png")
    shot = Image.open(tmp_path / "shot.png").convert("RGB")
    assert edge_error_px(shot, MAGENTA, Rect(200, 300, 728, 90)) == 0
    assert not (np.asarray(shot) == GREEN).all(axis=2).any()
    # Moving it changes what people see, so it counts as a change to the study.
    before = [path.read_bytes() for path in page.files()]
    (tmp_path / "regions.toml").write_text((tmp_path / "regions.toml").read_text().replace("0.15", "0.16"))
    assert [path.read_bytes() for path in page.files()] != before


def test_the_page_without_a_browser_has_the_browsers_scenes(sealed, folder):
    page = protocol(folder)
    layout, view = page._layout(RIG), page.view(RIG.screen.geometry)
    ads = {"banner": page.stimuli["block/page/wide"], "side": page.stimuli["block/page/box"]}
    model = VirtualSavedPage(layout, view, ads)
    assert len(layout.floating) == 2 and not layout.missing and not layout.is_covered
    with opened(sealed, page._page_request(layout, view, ads)) as tab:
        tab.evaluate("site.step(0); site.drain()")
        for down_px in (1, 132, 64, 355, 5000):
            model.wheel(down_px)
            script = (
                "(by) => { scroller.scrollTop += by; site.step(0); return JSON.parse(site.drain()).scenes }"
            )
            real, virtual = (
                view.layers("", one) for one in (tab.evaluate(script, down_px)[-1][1], model.step(0))
            )
            assert [(one.stimulus, one.region) for one in real] == [
                (one.stimulus, one.region) for one in virtual
            ]
            for one, other in zip(real, virtual, strict=True):
                np.testing.assert_allclose([*one.rect, *one.clip], [*other.rect, *other.clip], atol=1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"slots": [{"name": "a", "selector": "#baner"}]}, "fits 0 elements"),
        ({"slots": [{"name": "a", "selector": "p"}]}, "fits 2 elements"),
        ({"slots": [{"name": "a", "selector": "##"}]}, "is no CSS selector"),
        ({"slots": [{"name": "a", "selector": "#side"}]}, "Give it a size_px"),
        ({"slots": [{"name": "a", "rect_px": [0, 9000, 300, 250]}]}, "reaches beyond the page"),
    ],
)
def test_a_slot_that_cannot_be_found_is_named(sealed, folder, settings, words):
    with pytest.raises(Exception, match=words):
        shown(sealed, protocol(folder, **settings))


def scripted(folder, script):
    (folder / "site").mkdir()
    (folder / "site/index.html").write_text(f'<p style="height: 1000px">News</p><script>{script}</script>')
    Image.new("RGB", (728, 90)).save(folder / "ad.png")
    return protocol(folder, ads="ad.png", slots=SLOT, hide=[], scripts=True)


@pytest.mark.parametrize("script", ["for (;;);", "onscroll = () => { for (;;); }"], ids=["load", "scroll"])
def test_a_script_that_never_ends_is_refused(script, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "_SILENCE_S", 2)
    with pytest.raises(UserError, match="a script of the page never ends.*Turn its scripts off"):
        scripted(tmp_path, script).prepare(RIG, False)


def test_a_script_that_runs_now_and_then_is_let_be(tmp_path):
    page = scripted(tmp_path, "setInterval(() => (document.body.style.height = '1200px'), 50)")
    assert page._layout(RIG).page.parts["sheet"].height >= 1200


def test_mistakes_that_need_no_browser_are_refused_with_a_remedy(folder):
    (folder / "loose.html").write_text("<p>Beside the study")
    with pytest.raises(UserError, match="holds the study with its recordings"):
        protocol(folder, page="loose.html").prepare(RIG, False)
    player = {"kind": "player", "programme": "Harbour life.mp4", "ads": "spots"}
    for settings, words in (
        ({"breaks_s": [0, 1, 2]}, "the breaks take 3 ads, and one person can see 2"),
        ({"breaks_s": [0, 60]}, "lasts 4.0 s"),
        ({"programme": "spots"}, "names 2 videos"),
        ({"programme": "spots/first.mp4"}, "both the programme and an ad"),
        ({"skip_after_s": 1, "unskippable": ["frist"]}, "first"),
    ):
        with pytest.raises(UserError, match=words):
            study = study_of(folder, player | settings)
            protocol_of(study, study.blocks[0]).prepare(RIG, False)


def test_a_large_programme_is_read_from_the_disk(sealed, folder, monkeypatch):
    monkeypatch.setattr(serving, "_LARGEST_ANSWER_BYTES", 0)
    monkeypatch.setattr(
        serving.Path,
        "read_bytes",
        lambda path, read=serving.Path.read_bytes: b"" if path.suffix == ".mp4" else read(path),
    )
    study = study_of(folder, {"kind": "player", "programme": "Harbour life.mp4", "ads": "spots"})
    player = protocol_of(study, study.blocks[0])
    order = player._tryout(player.view(RIG.screen.geometry), player._programme, (160, 90))
    with opened(sealed, order) as tab:
        assert tab.evaluate("document.querySelector('input').files.length") == 1
