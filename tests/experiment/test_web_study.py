"""The web study's settings, content, assignment and procedure, on the virtual clock."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from first_block import protocol_of, request, web_of
from PIL import Image
from sittings import once, sit
from web_studies import web_study, with_web

from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.blocks.protocol import Other
from adgaze.experiment.blocks.web.checks import refuse_flashing, study_reels
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.stimuli.video.flashing import check_flashing
from adgaze.stimuli.web.content import article_files, read_article
from adgaze.stimuli.web.experiences import built_in, study_experiences
from adgaze.stimuli.web.site_server import view_of

RIG = Rig.model_validate({})
SIX = [f"desktop-{name}" for name in ("sticky-bottom", "inline", "reflow", "animated", "popup", "density-50")]
THREE = ["mobile-postitial-countdown", "mobile-fullscreen-dismiss", "mobile-latency-10"]


@pytest.fixture
def folder(tmp_path_factory):
    return web_study(tmp_path_factory, experiences=SIX).folder


def assigned(study, people, prefer=sorted):
    others, rng = [], np.random.default_rng(0)
    for slot in range(people):
        assignment = protocol_of(study).assign(request(slot, others, rng))
        ranking = prefer([page[0] for page in assignment["pages"] if page[0] != "no-ads"])
        others.append(Other(assignment, {"ranking": ranking}))
    rows = [
        (who, at, *page) for who, one in enumerate(others) for at, page in enumerate(one.assignment["pages"])
    ]
    return pd.DataFrame(rows, columns=["person", "position", "experience", "article", "creative"])


def test_article_creative_and_order_are_counterbalanced(folder):
    pages = assigned(with_web(folder, experiences=SIX), 48)
    assert (pages.groupby("person")[["experience", "article", "creative"]].nunique() == 4).all(axis=None)
    assert (pages["experience"].eq("no-ads") == pages["creative"].eq("")).all()
    with_ads = pages[pages["creative"] != ""]
    for a, b in combinations(["experience", "position", "article", "creative"], 2):
        rows = with_ads if b == "creative" else pages
        assert np.ptp(pd.crosstab(rows[a], rows[b]).to_numpy(), axis=1).max() <= (
            2 if a == "experience" else 3
        ), (a, b)
    pairs = Counter(
        pair for _, one in with_ads.groupby("person") for pair in combinations(sorted(one["experience"]), 2)
    )
    assert len(pairs) == 15 and np.ptp(list(pairs.values())) <= 2


def test_the_single_ad_design_gives_one_page_and_equal_groups(folder):
    study = with_web(folder, experiences=SIX, design="single")
    pages = assigned(study, 28)
    assert len(pages) == 28 and (pd.crosstab(pages["experience"], pages["article"]) == 1).all(axis=None)
    kinds = [trial.kind for trial in protocol_of(study).plan({"pages": [pages.iloc[0, 2:].tolist()]})]
    assert kinds == ["demographics", "instructions", "page", "questions"]


def test_phase_two_and_stages_reach_the_choice_of_triples(folder):
    pages = assigned(with_web(folder, experiences=SIX[2:], old=SIX[:2], assignment="phase2"), 12)
    assert (pages["experience"].isin(SIX[:2]).groupby(pages["person"]).sum() == 1).all()
    names = sorted(built_in())[:12]
    pages = assigned(with_web(folder, experiences=names, assignment="stages", planned_participants=150), 150)
    ranks = pages["experience"].map({name: rank for rank, name in enumerate(names)}).groupby(pages["person"])
    spans = ranks.max() - ranks.min()
    assert spans[:40].mean() > 5 and spans[100:].mean() < 3.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"experiences": ["desktop-popupp", *SIX]}, "Did you mean 'desktop-popup'"),
        ({"experiences": ["mobile-popup", *SIX]}, "make a block for each"),
        ({"experiences": SIX[:2]}, "each person ranks three"),
        ({"anchors": ["desktop-top", "desktop-popup"]}, "anchor 'desktop-top' is not in the study"),
        ({"assignment": "stages"}, "needs planned_participants"),
        ({"assignment": "phase2", "old": SIX[1:]}, "at least two experiences that are not in web.old"),
        ({"own": {"x": {"like": "desktop-inline", "countdown_s": 3}}}, "web.own.x: countdown_s needs place"),
        ({"own": {"x": {"like": "desktop-inlin"}}}, "Did you mean 'desktop-inline'"),
        ({"own": {"x": {"device": "mobile", "place": "takeover"}}}, "a phone has no room"),
        ({"own": {"desktop-popup": {}}}, "that name is taken"),
        ({"experiences": ["x", *SIX], "own": {"x": {"size_px": [336, 280]}}}, "has no 336x280.png"),
        ({"experiences": "mobile", "scale": 1.5}, "room for a phone of 1280 x 720"),
        ({"experiences": ["desktop-prestitial-large"], "design": "single", "scale": 1.5}, "does not fit"),
        (
            {"experiences": ["x"], "design": "single", "own": {"x": {"size_px": [728, 90]}}},
            "too large for its column",
        ),
    ],
)
def test_mistakes_in_the_settings_are_named(folder, settings, message):
    with pytest.raises(UserError, match=message):
        prepare_blocks(with_web(folder, **{"experiences": SIX} | settings), RIG, False)


def test_mistakes_in_the_content_are_named(folder):
    study, creative = with_web(folder, experiences=SIX), folder / "stimuli/creatives/nuvexa/728x90.jpg"
    Image.new("RGB", (728, 200)).save(creative)
    with pytest.raises(UserError, match="728x90.jpg has 728 x 200 pixels"):
        prepare_blocks(study, RIG, False)
    creative.write_text("no picture")
    with pytest.raises(UserError, match="728x90.jpg cannot be read as a picture"):
        prepare_blocks(study, RIG, False)
    article = folder / "stimuli/articles/orchard.toml"
    article.write_text(article.read_text("utf-8").replace('answer = "A', 'answer = "The'), "utf-8")
    with pytest.raises(UserError, match="orchard.toml: the right answer must repeat"):
        prepare_blocks(study, RIG, False)
    article.unlink()
    with pytest.raises(UserError, match="holds 3 articles"):
        prepare_blocks(study, RIG, False)


def test_the_examples_flash_within_the_limit_and_a_faster_ad_is_refused(folder):
    for device in ("desktop", "mobile"):
        refuse_flashing(web_of(with_web(folder, experiences=device)), RIG.screen.geometry)
    study = with_web(folder, experiences=["desktop-flashing"], design="single")
    for _, reel in study_reels(web_of(study)):
        found = check_flashing(reel.frames(), [0, *reel.ends_s[:-1]], (7.3, 6.1), loop_s=reel.ends_s[-1])
        assert found.general_per_s == 2
    black, white = (Image.new("RGB", (300, 250), colour) for colour in ("black", "white"))
    black.save(reel.files[0], save_all=True, append_images=[white], duration=100, loop=0)
    with pytest.raises(UserError, match="flashes 5 times in a second"):
        prepare_blocks(study, RIG, False)


def test_the_articles_have_about_400_words(folder):
    study = with_web(folder, experiences=SIX)
    words = [len(read_article(web_of(study), name).text.split()) for name in article_files(web_of(study))]
    assert len(words) == 4 and all(370 <= count <= 430 for count in words), words


@pytest.mark.parametrize(
    ("size", "scale"), [((1920, 1080), 1), ((1280, 720), 0.8), ((2560, 1440), 1.25), ((3840, 2160), 2)]
)
def test_the_scale_follows_the_screen(folder, size, scale):
    screen = RIG.screen.model_copy(update={"width_px": size[0], "height_px": size[1]}).geometry
    assert view_of(web_of(with_web(folder, experiences=SIX)), screen, "mobile").scale == scale


def test_an_own_experience_starts_from_the_one_it_is_like(folder):
    own = {"late": {"like": "desktop-popup-countdown", "delay_s": 20, "countdown_s": 0}}
    late = study_experiences(web_of(with_web(folder, experiences=["late", *SIX], own=own)))["late"]
    assert (late.label, late.place, late.size_px, late.delay_s, late.countdown_s) == (
        "late",
        "popup",
        (580, 400),
        20,
        0,
    )


def test_a_skipped_page_is_neither_rated_nor_ranked_and_a_resume_remembers_the_rest(folder):
    study = with_web(folder, experiences=THREE)
    prepare_blocks(study, RIG, False)
    skip = once(lambda stage: stage.trial == "page1", "skip", "skip")
    abort = once(lambda stage: stage.trial == "page4", "abort", "abort")
    status, first = sit(study, "p1", skip, abort)
    assert status == "aborted"
    status, second = sit(study, "p1", resume=True)
    first, second = read_session(first), read_session(second)
    skipped = first.trials.set_index("trial")["experience"]["page1"]
    assert status == "complete" and not first["answers"]["stimulus"].str.startswith(skipped).any()
    assert sorted(second.events("ranking")["experiences"][0]) == sorted(set(THREE) - {skipped})
    assert list(second["answers"]["question"])[-1] == "least"
