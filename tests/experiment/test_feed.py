"""The feed block without a window: its folders, places, rules, resuming and results."""

import json
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from feed_studies import feed, write_posts
from PIL import Image
from sittings import once, sit
from still_studies import paint, study_of

from adgaze.analysis import analyze
from adgaze.configs.regions import Marking, Region, Regions, save_regions
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.blocks.contexts.feed import FeedProtocol
from adgaze.experiment.cohort import simulate
from adgaze.experiment.new_study import init_study
from adgaze.experiment.preview import example_sessions
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.plan import plan_session, prepare_blocks
from adgaze.stimuli.contexts.feed.virtual import VirtualFeed
from adgaze.stimuli.web.site_server import SiteServer

RIG = Rig()
SIMULATED = '[gaze]\nsource = "simulated"\n[ppg]\nsource = "none"\n'
LIKING = (
    'questions = [{ name = "liking", type = "scale", text = "Like it?", options = ["No", "A bit", "Yes"] }]'
)
SHORTS = feed('style = "shorts"', name="shorts")


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    """With both styles in its cache."""
    write_posts(folder := tmp_path_factory.mktemp("feed"))
    (folder / "ads/still.txt").write_text("<b>Two</b> for one\nשלום " + "long " * 200, "utf-8")
    prepare_blocks(study_of(folder, feed() + SHORTS), RIG, live=False)
    return folder


@pytest.fixture
def folder(laid_out, tmp_path):
    return shutil.copytree(laid_out, tmp_path / "study")


def protocol(folder, settings):
    study = study_of(folder, settings)
    return FeedProtocol(study, study.blocks[0])


def feeds_of(study, people):
    ledger = []
    for number in range(people):
        ledger.append(new_entry(study, f"P{number}", ledger, 1))
    return [(one, [post.split("/")[-1] for post in one.assignment["feed"]["posts"]]) for one in ledger]


def test_each_ad_takes_each_place_equally_often_in_each_condition(folder):
    shutil.copytree(folder / "ads/cards", folder / "ads/slides")
    versions = 'versions = { velox = { A = "cards", B = "slides" } }'
    study = study_of(folder, '[conditions]\nversion = ["A", "B"]\n' + feed(versions))
    feeds = feeds_of(study, 12)
    taken = Counter(
        (entry.levels["version"], post, place)
        for entry, posts in feeds
        for place, post in enumerate(posts, 1)
        if not post.startswith("post-")
    )
    own = {"A": ["cards-1", "film", "still"], "B": ["slides-1", "film", "still"]}
    assert taken == {(level, ad, place): 2 for level, ads in own.items() for ad in ads for place in (2, 4, 6)}
    assert {posts[0] for _, posts in feeds} == {"post-one", "post-two", "post-three"}
    subsets = feeds_of(study_of(folder, feed("ads_per_person = 1", "posts_per_person = 1")), 8)
    assert Counter(ad for _, (_, ad) in subsets) == dict.fromkeys(["cards-1", "film", "slides-1", "still"], 2)


def test_words_come_from_a_table_or_a_text_file_and_versions_share_theirs(folder):
    shutil.copy(folder / "ads/still.png", folder / "ads/still b.png")
    rows = [
        "File;Account;Caption;Label;Button",
        "velox;Vélox;Ride on;;",
        "still b.png;;;none;Buy",
        ";;;;",
        "CARDS;Orbita;;Ad;none",
    ]
    (folder / "ads/captions.csv").write_text("\n".join(rows), "utf-8-sig")
    (folder / "ads/cards/words.txt").write_text("Swipe\n", "utf-8")
    (folder / "posts/oen.txt").write_text("A slip", "utf-8")
    block = protocol(folder, feed('versions = { velox = { A = "still", B = "still b" } }'))
    words = {name.split("/")[-1]: one for name, one in block._words.items()}
    assert words["still b"][:4] == ("Vélox", "Ride on", "", "Buy")
    assert words["still"].caption.startswith("<b>Two") and words["still"][2:4] == ("Sponsored", "Learn more")
    assert words["still"].likes == words["still b"].likes
    assert words["cards-1"][:4] == ("Orbita", "Swipe", "Ad", "")
    findings = " ".join(one.text for one in block.check(RIG))
    assert "6 posts, with ads at 2, 4, 6" in findings and "names (film)" in findings and "oen.txt" in findings
    assert {"captions.csv", "words.txt", "still.txt"} < {path.name for path in block.files()}


@pytest.mark.parametrize(
    ("files", "line", "message"),
    [
        (
            {"ads/captions.csv": "file,caption\nstil,Hello"},
            "",
            "'stil', which is no post there. Did you mean",
        ),
        ({"ads/captions.csv": "file,captoin\nfilm,Hello"}, "", "column 'captoin'"),
        ({"ads/captions.csv": "file,caption\nfilm,a\nfilm.mp4,b"}, "", "two rows for 'film'"),
        ({"ads/captions.csv": "file,caption\nstill,a"}, "", "and in the table"),
        ({"ads/Still.mp4": ""}, "", "are both called"),
        ({"ads/old/notes.docx": ""}, "", "holds 0 pictures and videos"),
        ({"posts/photo.heic": ""}, "", "Save it as"),
        ({}, "posts_per_person = 2", "placing 3 ads takes 3 ordinary posts, and each person gets 2"),
        ({}, "ads_per_person = 4", "more than the 3"),
        ({}, 'versions = { x = { A = "card", B = "still" } }', "no file 'card'.*cards"),
        ({}, f'questions_after = "memory"\n{LIKING}', "not a later block"),
    ],
)
def test_mistakes_are_named(folder, files, line, message):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    with pytest.raises(UserError, match=message):
        prepare_blocks(study := study_of(folder, feed(line)), RIG, live=False)
        plan_session(study, new_entry(study, "P1", [], 1))


@pytest.mark.parametrize("settings", [feed(), SHORTS], ids=["posts", "shorts"])
def test_the_virtual_feed_moves_as_the_browser_s_does(folder, browser, settings):
    block = protocol(folder, settings)
    layout, is_swiped = block._layout(RIG), block.block.style == "shorts"
    order = [f"block/{block.block.name}/{name}" for name in ("cards-1", "post-two", "still", "film")]
    tab = browser.new_page(viewport={"width": 1920, "height": 1080})
    site, twin, compared = SiteServer(tab), VirtualFeed(layout, order), Counter()
    site.open()
    site.build(block._page_request(layout, order))
    time_s, scene = 0.0, []

    def run_for_a_while():
        nonlocal time_s, scene
        for _ in range(3):
            report = json.loads(tab.evaluate("time => (site.step(time), site.drain())", time_s))
            scene = report["scenes"][-1][1] if report["scenes"] else scene
            real, virtual = (layout.view.layers("", one) for one in (scene, twin.step(time_s)))
            assert [(one.stimulus, one.region) for one in virtual] == [
                (one.stimulus, one.region) for one in real
            ]
            places = [[(*one.rect, *one.clip, *one.size_px) for one in layers] for layers in (virtual, real)]
            np.testing.assert_allclose(*places, atol=0.51)
            compared.update(one.region or one.stimulus for one in real)
            time_s += 0.11

    run_for_a_while()
    tab.locator('[data-action="next"]').dispatch_event("click")
    twin.click("", order[0])
    run_for_a_while()
    for _ in range(4 if is_swiped else 7):
        if is_swiped:
            tab.keyboard.press("ArrowDown")
        else:
            tab.evaluate("document.querySelector('#scroller').scrollTop += 333")
        twin.wheel(333)
        run_for_a_while()
    assert {*order, order[0][:-1] + "2", "post header", "post caption", "finish"} < set(compared)
    assert tab.locator(".caption").inner_text().startswith("<b>Two</b> for one")
    assert tab.evaluate("document.querySelector('video').muted") != is_swiped
    tab.close()


def test_an_interrupted_feed_is_shown_again_and_only_ads_that_came_are_asked_about(folder):
    study = study_of(folder, feed(LIKING, "limit_s = 7", 'order = "fixed"'))
    status, first = sit(study, "p1", once(lambda stage: stage.trial.endswith("feed/feed"), "abort", "abort"))
    assert status == "aborted"
    status, second = sit(study, "p1", resume=True)
    session = read_session(second)
    assert status == "complete" and len(session.events("reading_limit")) == 1
    placed = [read_session(path).events("ad_placed")[["stimulus", "position"]] for path in (first, second)]
    assert placed[0].equals(placed[1]) and placed[1]["position"].tolist() == [2, 2, 4, 6]
    assert session["answers"]["stimulus"].iloc[0] == "block/feed/cards-1"
    assert "block/feed/still" in set(session.events("ad_not_shown")["stimulus"]) - {
        *session["answers"]["stimulus"]
    }


def test_a_region_drawn_once_is_one_number_in_each_feed(folder):
    logo = Marking(regions=[Region(name="logo", points=[(0.1, 0.1), (0.9, 0.45)])])
    save_regions(folder, Regions(stimuli={"cards-1": logo, "cards-2": logo, "still": logo}))
    study = study_of(folder, feed(LIKING) + SHORTS, SIMULATED)
    sessions = [read_session(path) for path in simulate(folder, 4)]
    # What people were shown outlasts edits and the cache. A carousel with a new card is another ad.
    Image.effect_mandelbrot((90, 120), (-2, -1, 1, 1), 20).save(folder / "ads/cards/2.png")
    (folder / "ads/still.txt").write_text("Other words", "utf-8")
    shutil.rmtree(folder / "cache")
    tables = analyze(study).tables
    measures = (
        tables["measures"]
        .set_index(["measure", "block", "ad", "region", "participant"])["value"]
        .sort_index()
    )
    [carousel] = set(tables["measures"]["ad"]) - {"film", "still", ""}
    assert carousel.startswith("cards@")
    measured, planted = [], []
    for session in sessions:
        for block in ("feed", "shorts"):
            cards = (f"block/{block}/cards-1", f"block/{block}/cards-2")
            truth = session["truth_attention"].query("stimulus in @cards and region == 'logo'")
            planted.append(truth["gaze_s"].sum())
            [dwell_s] = measures.loc[[("dwell_s", block, carousel, "logo", session.participant)]]
            measured.append(dwell_s)
            pressed = session.events("click").query("stimulus in @cards and region == 'post button'")
            assert measures["ad_clicks", block, carousel, "whole", session.participant] == len(pressed)
            # Likes and turned cards, by the log.
            for name, event in (("liked", "liked"), ("cards_seen", "card_shown")):
                events = session.events(event).reindex(columns=["stimulus"])
                expected = events["stimulus"].isin(cards).sum() + (name == "cards_seen")
                assert measures[name, block, carousel, "whole", session.participant] == expected
    assert np.mean(measured) == pytest.approx(np.mean(planted), abs=0.25) and np.mean(planted) > 0.4
    cards = tables["scorecards"].query(
        "measure == 'fixated' and region == 'logo' and by == 'all' and ad != 'all ads'"
    )
    assert sorted(zip(cards["block"], cards["ad"], cards["people"], strict=True)) == [
        (block, ad, 4) for block in ("feed", "shorts") for ad in (carousel, "still")
    ]
    assert not any(re.search("post-|surround", name) for name in tables["measures"]["stimulus"])
    assert len(list((folder / "shown").glob("*.png"))) > 10


def test_the_template_makes_room_for_a_lab_s_own_ads(tmp_path):
    paint(tmp_path / "own", list("abcdef"))
    study = load_study(init_study(tmp_path / "study", "feed", tmp_path / "own"))
    block = FeedProtocol(study, study.blocks[0])
    assert "15 posts, with ads at 3, 7, 11, 15" in " ".join(one.text for one in block.check(RIG))
    assert sum(bool(words.caption) for words in block._words.values()) == 11


@pytest.mark.parametrize("template", ["feed", "web"])
def test_a_study_is_not_made_within_the_folder_that_it_copies(tmp_path, template):
    with pytest.raises(UserError, match="cannot lie within it"):
        init_study(tmp_path / "study", template, tmp_path)
    assert not any(tmp_path.iterdir())


def test_captions_in_the_settings_replace_those_in_files(folder):
    own = 'captions = { Still = { account = "Velox", caption = "New!", button = "none" } }'
    words = [one for one in protocol(folder, feed(own))._words.values() if one.account == "Velox"]
    assert [(one.caption, one.label, one.button) for one in words] == [("New!", "Sponsored", "")]
    with pytest.raises(UserError, match="caption for 'stil'.*Did you mean 'still'"):
        prepare_blocks(study_of(folder, feed("captions = { stil = {} }")), RIG, live=False)


def test_example_sessions_list_a_feed_s_ads_in_their_order(folder):
    sessions = example_sessions(study_of(folder, feed()), RIG, 6)
    orders = {tuple(one.blocks["feed"]) for one in sessions}
    assert len(orders) == 6 and all(len(order) == 3 and "still" in order for order in orders)
