"""The web study's results against planted truth and hand-worked cases."""

import shutil

import numpy as np
import pandas as pd
import pytest
from first_block import web_of
from scipy import stats
from web_studies import web_study, with_web

from adgaze.analysis import stimulus_image
from adgaze.analysis.aoi.mapping import SceneMap
from adgaze.analysis.blocks.web.drivers import drivers_summary, ten_metrics
from adgaze.analysis.blocks.web.exposure import page_exposure, viewability
from adgaze.analysis.blocks.web.rankings import ranking_summary
from adgaze.analysis.blocks.web.ratings import against_ad_free, ratings_summary
from adgaze.analysis.export.results import data_dictionary, write_results
from adgaze.analysis.report.parts import Note
from adgaze.analysis.study.person import load_participant
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from adgaze.configs.regions import Regions, RegionSettings
from adgaze.configs.rig import ScreenSettings
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect
from adgaze.core.session import read_session
from adgaze.core.tables import write_table
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.catalogue import Catalogue

FOUR = ["desktop-popup-countdown", "desktop-density-35", "desktop-video-reflow", "desktop-takeover"]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    study = web_study(tmp_path_factory, experiences=FOUR)
    sessions = [read_session(path) for path in simulate(study.folder, 12)]
    return study, sessions, analyze(study)


def parts(summary, kind):
    return [part for section in summary.sections for part in section.parts if isinstance(part, kind)]


def test_looking_time_is_what_was_planted(cohort):
    _, sessions, results = cohort
    truth = pd.concat(one["truth_web"].assign(participant=one.participant) for one in sessions)
    pages = (
        results.tables["web_pages"].merge(truth, on=["participant", "experience"]).dropna(subset="dwell_s")
    )
    assert len(pages) >= 33 and pages["dwell_s"].corr(pages["ad_looking_s"]) > 0.97
    assert pages["dwell_s"].sum() == pytest.approx(pages["ad_looking_s"].sum(), rel=0.12)


def test_exposure_is_what_the_experiences_are(cohort):
    pages = dict(list(cohort[2].tables["web_pages"].groupby("experience")))
    np.testing.assert_allclose(pages["desktop-density-35"]["page_density"], 0.35, atol=0.02)
    assert (pages["no-ads"][["ads", "page_density", "screen_density"]] == 0).all(axis=None)
    popup, takeover = pages["desktop-popup-countdown"], pages["desktop-takeover"]
    assert (popup["time_to_dismiss_s"] - popup["dismiss_delay_s"]).between(10, 10.5).all()
    np.testing.assert_allclose(popup["in_view_s"], popup["time_to_dismiss_s"], atol=1e-6)
    assert popup["page_density"].isna().all() and takeover["time_to_dismiss_s"].isna().all()
    np.testing.assert_allclose(takeover["screen_density"], (1906 - 1010) / 1906)
    assert (takeover["ads"] == 1).all() and (pages["desktop-video-reflow"]["viewable_ads"] == 1).all()


def test_rankings_are_the_answers_given(cohort):
    _, sessions, results = cohort
    rankings = results.tables["web_rankings"].set_index(["participant", "rank"])["item"]
    for session in sessions:
        seen = [name for name in session.trials.query("kind == 'page'")["experience"] if name != "no-ads"]
        letters = session["answers"].set_index("question")["label"]
        for rank, question in ((1, "most"), (3, "least")):
            assert rankings[session.participant, rank] == seen["ABC".index(letters[question])]


def test_annoyance_follows_the_planted_taste(cohort):
    _, sessions, results = cohort
    planted = pd.concat(one["truth_web"] for one in sessions).groupby("experience")["ability"].first()
    means = results.tables["web_rating_means"].query("rating == 'annoying'").set_index("experience")["mean"]
    assert means.idxmax() == planted.idxmin() and means.corr(planted) < -0.8


def test_the_report_is_written_and_every_column_described(cohort, tmp_path):
    results = cohort[2]
    assert write_results(results, tmp_path).exists()
    described = data_dictionary(
        {name: one for name, one in results.tables.items() if name.startswith("web_")}
    )
    assert described[described["description"] == ""].empty


def test_pictures_need_no_browser(cohort):
    study, sessions, _ = cohort
    scenes = pd.concat(session["scenes"] for session in sessions[:2])
    for row in scenes[scenes["stimulus"] != ""].drop_duplicates(["stimulus", "region"]).itertuples():
        size = row.source_width_px, row.source_height_px
        layer = Layer(row.stimulus, Rect(0, 0, *size), size, None, row.region, row.frame, row.media_time_s)
        assert Catalogue(study)[layer.stimulus].layer_picture(layer).size == pytest.approx(size, abs=1)
        assert row.region or stimulus_image(study, row.stimulus).size == pytest.approx(size, abs=1)


def test_without_the_pictures_there_are_still_numbers(cohort, tmp_path):
    folder = shutil.copytree(
        cohort[0].folder, tmp_path / "study", ignore=shutil.ignore_patterns("cache", "sim00[2-9]*", "sim01*")
    )
    for picture in folder.glob("shown/*.jpg"):
        picture.unlink()
    results = analyze(with_web(folder, experiences=FOUR))
    notes = " ".join(note.text for note in parts(results.summary, Note))
    assert len(results.tables["web_pages"]) == 4 and "web_scores" not in results.tables
    assert "There is no ranking yet" in notes


def test_the_single_ad_design_compares_between_people(tmp_path_factory):
    study = web_study(
        tmp_path_factory, ["orchard"], experiences=["mobile-jank-2", "mobile-popup"], design="single"
    )
    simulate(study.folder, 9)
    results = analyze(study)
    tests = results.tables["web_against_ad_free"]
    assert (
        len(tests) == 6
        and (tests[["people_a", "people_b"]] == 3).all(axis=None)
        and "web_scores" not in results.tables
    )
    assert "emulation" in results.summary.methods[0]


@pytest.mark.parametrize(
    ("size", "spans", "video", "viewable"),
    [
        pytest.param((300, 250), [(1.0, 0.5)], False, 1, id="half for a second"),
        pytest.param((300, 250), [(0.6, 1), (0.5, 0.6)], False, 1, id="a second over two scenes"),
        pytest.param((300, 250), [(0.9, 1), (0.1, 0.4), (0.9, 1)], False, 0, id="broken"),
        pytest.param((300, 250), [(9, 0.49)], False, 0, id="under half"),
        pytest.param((970, 250), [(1, 0.3)], False, 1, id="large"),
        pytest.param((640, 390), [(1.9, 1)], "playing", 0, id="video too briefly"),
        pytest.param((640, 390), [(2, 1)], "playing", 1, id="video"),
        pytest.param((640, 390), [(9, 0.4)], "playing", 0, id="large video"),
        pytest.param((640, 390), [(9, 1)], "paused", 0, id="paused video"),
    ],
)
def test_viewability_follows_the_rule(size, spans, video, viewable):
    screen, scenes, time_s = ScreenSettings().geometry, [], 0
    for seconds, share in spans:
        rect = Rect(0, -size[1] * (1 - share), *size)
        scenes.append(
            (time_s, [Layer("page", rect, size, screen.rect, "ad", media_time_s=0 if video else np.nan)])
        )
        time_s += seconds
    table = SceneMap(
        pd.DataFrame(scene_columns([*scenes, (time_s, [])], "t")), screen, Regions(), RegionSettings()
    )
    found = viewability(table, np.arange(len(spans)), np.full(len(spans) + 1, video == "playing"))
    assert found["viewable_ads"] == viewable


def test_tests_against_the_ad_free_page_are_scipys():
    rng = np.random.default_rng(1)
    ads, control = rng.integers(1, 6, 10), rng.integers(1, 6, 25)
    rows = [(who, "x", value) for who, value in enumerate(ads)] + [
        (who, "no-ads", v) for who, v in enumerate(control)
    ]
    table = pd.DataFrame(rows, columns=["participant", "experience", "value"])
    assert against_ad_free(table, True)["p"][0] == pytest.approx(stats.ttest_rel(ads, control[:10]).pvalue)
    table["participant"] = range(len(table))
    assert against_ad_free(table, False)["p"][0] == pytest.approx(
        stats.ttest_ind(ads, control, equal_var=False).pvalue
    )


def test_a_page_rating_that_was_reworded_after_everyone_gave_it_leaves_the_others():
    rows = [
        (who, experience, rating, value)
        for rating in ("predictable", "fast")
        for experience, values in (("no-ads", [5, 4, 5]), ("x", [3, 3, 2]))
        for who, value in enumerate(values)
    ]
    ratings = pd.DataFrame(rows, columns=["participant", "experience", "rating", "value"])
    summary = ratings_summary(ratings, {"no-ads": "No ads", "x": "X"}, WebBlock.model_construct())
    tests = summary.tables["web_against_ad_free"]
    assert tests["rating"].tolist() == ["predictable", "fast"]
    assert tests["difference"].tolist() == pytest.approx([-2, -2])


def test_pls_finds_the_rating_that_makes_the_score():
    rng = np.random.default_rng(2)
    scores = pd.Series(rng.uniform(1, 5, 30), [f"x{n}" for n in range(30)])
    rows = []
    for who, name in enumerate(np.repeat(scores.index, 10)):
        mood = rng.normal(0, 2)
        values = {rating: rng.normal(3) for rating in AD_RATINGS} | {"annoying": rng.normal(6 - scores[name])}
        rows += [(who, name, rating, value) for rating, value in values.items()]
        rows += [
            (who, page, rating, mood + rng.normal(page == name))
            for rating in PAGE_RATINGS
            for page in (name, "no-ads")
        ]
    ratings = pd.DataFrame(rows, columns=["participant", "experience", "rating", "value"])
    assert ten_metrics(ratings)["fast"].agg(["mean", "std"]).to_numpy() == pytest.approx([1, 2**0.5], abs=0.2)
    weights = drivers_summary(ratings, scores).tables["web_pls"].set_index("predictor")["coefficient"]
    assert weights["annoying"] < -3 * weights.drop("annoying").abs().max()


def test_a_later_phase_keeps_the_scale_of_its_anchors(cohort, tmp_path):
    def rankings(abilities, people):
        rng, names = np.random.default_rng(len(abilities)), np.array(list(abilities))
        orders = [
            names[np.argsort(-(list(abilities.values()) + rng.gumbel(size=len(names))))]
            for _ in range(people)
        ]
        return pd.DataFrame(
            [(str(who), *one) for who, order in enumerate(orders) for one in enumerate(order)],
            columns=["participant", "rank", "item"],
        )

    folder = shutil.copytree(cohort[0].folder / "stimuli", tmp_path / "stimuli").parent
    write_table(rankings({FOUR[0]: 0, FOUR[1]: 2}, 5000), folder / "earlier.csv")
    study = with_web(
        folder, experiences=FOUR[2:], old=FOUR[1:2], anchors=FOUR[:2], earlier_rankings="earlier.csv"
    )
    _, fit = ranking_summary(rankings({FOUR[1]: 2, FOUR[2]: 1, FOUR[3]: 3}, 5000), web_of(study), {})
    assert fit.table.set_index("item")["score"][FOUR].to_numpy() == pytest.approx([1, 5, 3, 7], abs=0.3)


def test_a_double_click_on_an_ad_counts_once(cohort):
    person = load_participant(cohort[0], "sim001")
    trial = person.session.trials.query("kind == 'page' and experience != 'no-ads'").iloc[0].to_dict()
    before = page_exposure(person, trial)["ad_clicks"]
    clicks = {"time_s": trial["end_s"] - np.array([0.9, 0.7, 0.1, 0.01]), "event": "click"}
    clicks |= {"trial": trial["trial"], "details": '{"region": "ad"}'}
    person.session.tables["events"] = pd.concat([person.session["events"], pd.DataFrame(clicks)])
    assert page_exposure(person, trial)["ad_clicks"] == before + 2
