"""The report answers "which version, how sure and why" first, and has a card for each ad."""

import io
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from magazines import make_magazine
from PIL import Image
from still_studies import RIG, paint, study_of

from adgaze.analysis import analyze, write_results
from adgaze.analysis.aoi.pictures import opacity_map
from adgaze.analysis.measures.kinds import measure_kinds
from adgaze.analysis.report.cards import Estimate, ad_cards
from adgaze.analysis.report.caveats import missing_people
from adgaze.analysis.report.charts import bar_chart
from adgaze.analysis.report.map_files import file_stems
from adgaze.analysis.report.overview import Bar, overview
from adgaze.analysis.report.parts import interval
from adgaze.analysis.report.score_sections import asked_once
from adgaze.analysis.report.views import StimulusView, study_views
from adgaze.analysis.scores import score
from adgaze.configs.regions import AdPart, Marking, Region, Regions, save_regions
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.catalogue import Catalogue

LONG = "Весенняя кампания <b>$5 & $6</b> 春のキャンペーン with a name well over thirty characters"
SETTINGS = f"""
[conditions]
version = ["A", "B"]
[results]
segments = ["buyer"]
primary = ["intent"]
[[blocks]]
kind = "questions"
name = "about"
questions = [{{ name = "buyer", type = "choice", text = "Do you buy <i>tea</i>?", options = ["Yes", "No"] }}]
[[blocks]]
kind = "stills"
name = "posters"
pictures = "ads"
duration_s = 2
[blocks.versions]
"{LONG}" = {{ A = "a", B = "b" }}
[[blocks.questions]]
name = "intent"
type = "scale"
text = "Would you buy it?"
options = ["No", "Hardly", "Perhaps", "Likely", "Yes"]
[[blocks.questions]]
name = "known"
type = "choice"
text = "Had you seen it before?"
options = ["Yes", "No"]
[[blocks]]
kind = "questions"
name = "memory"
questions = [{{ name = "recall", type = "text", text = "Which brands?", codes = {{ plain = [] }} }}]
[[blocks]]
kind = "ratings"
name = "rated"
pictures = "logos"
question = "How modern is it?"
[[simulation.effects]]
version = "B"
answers = {{ intent = 2.5 }}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    paint(folder / "ads", ["a", "b", "plain"], size=(600, 800))
    paint(folder / "logos", ["round", "square"])
    marking = Marking(regions=[Region(name="brand", points=[(0.1, 0.7), (0.9, 0.9)])])
    save_regions(folder, Regions(stimuli=dict.fromkeys(["a", "b", "plain"], marking)))
    study = study_of(folder, SETTINGS, RIG.replace('[gaze]\nsource = "none"\n', ""))
    simulate(folder, 10)
    return analyze(study)


@pytest.fixture(scope="module")
def report(results):
    return write_results(results)


def values(results, **wanted):
    table = results.tables["measures"]
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]["value"]


def test_a_card_gathers_an_ad_from_every_block_with_its_versions_side_by_side(results):
    cards = {card.ad: card for card in ad_cards(results)}
    assert set(cards) == {LONG, "plain", "round", "square"}
    assert [view.version for view in cards[LONG].views] == cards[LONG].levels == ["A", "B"]
    rows = {(row.region, row.measure): row for row in cards[LONG].rows}
    intent, given = rows["whole", "intent"], values(results, ad=LONG, version="B", measure="intent")
    assert intent.differs and intent.by_level["B"].mean == pytest.approx(given.mean())
    shares = [option.by_level["B"].mean for option in intent.options]
    assert shares == pytest.approx([(given == point).mean() for point in range(1, 6)])
    known = values(results, ad=LONG, measure="known").mean()
    assert (rows["whole", "known"].overall.text, rows["whole", "known"].note) == (
        f"{known:.0%}",
        "answered “Yes”",
    )
    times = {
        ad: next(row for row in cards[ad].rows if row.measure == "time_to_first_fixation_s")
        for ad in (LONG, "plain")
    }
    assert min(times.values(), key=lambda row: row.overall.mean).place == "quickest of 2 ads"
    assert {row.block for row in cards["plain"].rows} == {"posters", "memory"}
    assert [row.title for row in cards["plain"].rows if row.topic == "pupil" and row.place] == [
        "Pupil change, adjusted for light"
    ]
    assert cards["round"].views[0].has_gaze


def test_scores_that_come_from_a_block_s_own_model_join_the_card(results):
    scores = pd.DataFrame(
        {"ad": ["a", "b", "plain"], "bar": [0.2, 0.4, 0.6], "bar_low": 0.1, "bar_high": 0.7}
    )
    scores = scores.assign(block="posters", condition="lab", measure="known", readers=5)
    summary = replace(results.summary, tables=results.tables | {"bar_scores": scores})
    cards = ad_cards(replace(results, summary=summary))
    rows = {card.ad: row for card in cards for row in card.rows if "BAR" in row.note}
    assert {level: one.text for level, one in rows[LONG].by_level.items()} == {"A": "20%", "B": "40%"}
    assert (rows["plain"].overall.interval, rows["plain"].place) == ("10 to 70", "highest of 3 ads")


def test_a_region_that_people_began_on_has_no_place_and_says_why(results):
    measures = results.tables["measures"]
    is_first_look = (measures["ad"] == "plain") & (measures["measure"] == "time_to_first_fixation_s")
    measures = measures.assign(value=measures["value"].mask(is_first_look, 0.0))
    measures["reason"] = measures["reason"].mask(is_first_look, "")
    scores = score(measures, results.tables["people"], measure_kinds(results.study), results.study.config)
    cards = ad_cards(replace(results, scores=scores))
    rows = {(card.ad, row.measure): row for card in cards for row in card.rows if row.region == "brand"}
    for measure in ("fixated", "time_to_first_fixation_s"):
        assert rows["plain", measure].place == rows[LONG, measure].place == ""
        assert "“Fixation cross (s)”" in rows["plain", measure].caveat and not rows[LONG, measure].caveat
    assert rows["plain", "dwell_s"].place


def test_people_without_a_figure_are_counted_with_the_reason():
    rows = {"participant": [*"abcc"], "value": [1, np.nan, np.nan, 2], "reason": ["", "dark", "dark", ""]}
    measures = pd.DataFrame(rows).assign(block="b", ad="x", measure="pupil", viewing=1)
    assert missing_people(measures, ["pupil"]) == {("b", "x", "pupil"): "No figure for 1 person: dark."}


def test_a_primary_measure_without_results_is_given_as_the_reason_for_no_answer(results):
    scores = results.scores._replace(series=results.scores.series.assign(is_primary=False))
    summary = overview(replace(results, scores=scores, verdicts=[]), ad_cards(results))
    assert summary.why_no_answer == "Nobody has a result for the primary measure (“intent”) yet."
    changes = replace(results.study.changes, questions={"intent@1a2b3c": "intent"})
    reworded = replace(results, study=replace(results.study, changes=changes), scores=scores, verdicts=[])
    assert (
        "Nobody has answered the primary measure (“intent”) as it is now"
        in overview(reworded, []).why_no_answer
    )


def test_questions_asked_once_are_shares_of_those_who_answered(results):
    buyer, recall = asked_once(results)
    assert buyer.bars[0].estimate.mean == (results.tables["people"]["buyer"] == "Yes").mean()
    assert [bar.label for bar in recall.bars] == ["plain"]


def test_many_comparisons_that_found_nothing_are_said_together(results):
    found = results.verdicts[0]
    others = [found._replace(ad=f"ad{at}", is_reliable=False, missed=at / 10) for at in range(20)]
    (also,) = overview(replace(results, verdicts=[found, *others]), ad_cards(results)).also
    assert "“ad0”, “ad1”, “ad2” and 17 others" in also and "up to 1.90" in also


def test_the_answer_is_on_the_first_page_and_each_ad_is_found_by_name(report, browser):
    page = browser.new_page(viewport={"width": 420, "height": 900})
    page.goto(report.as_uri())
    assert page.inner_text("#summary h2").startswith(f"Version B of “{LONG}” scored higher than A")
    assert page.locator("#summary .strip span").all_inner_texts() == [f"Version {v} n\xa05" for v in "AB"]
    assert page.locator("#summary .chart .name").all_inner_texts() == [f"Version {v} n\xa05" for v in "AB"]
    assert "Do you buy <i>tea</i>?" in page.inner_text("#questions")
    assert page.locator("nav a").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 420
    page.locator(".index").get_by_text(LONG).click()
    assert page.inner_text(":target h3") == LONG
    for target in page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))"):
        is_anchor = target.startswith("#")
        assert page.locator(target).count() == 1 if is_anchor else (report.parent / unquote(target)).exists()
    first = pypdfium2.PdfDocument(io.BytesIO(page.pdf()))[0].get_textpage().get_text_range()
    assert all(words in first for words in ("scored higher", "How sure", "Where people looked"))


def test_every_picture_has_its_maps_at_full_size_marked_as_simulated(report):
    files = sorted((report.parent / "figures").glob("*.jpg"))
    assert len(files) == 3 * 5
    for kind in ("heat-map", "opacity-map", "scan-path"):
        with Image.open(report.parent / "figures" / f"plain_{kind}.jpg") as picture:
            assert picture.size == (600, 800)
            assert picture.getpixel((2, 2)) == pytest.approx((255, 227, 184), abs=12)


def test_gaze_on_part_of_a_page_is_placed_within_that_part_and_tests_are_left_out(tmp_path):
    study = make_magazine(tmp_path, "", pages=5)
    part = AdPart(ad="corner", points=[(0.5, 0.5), (1, 1)])
    save_regions(study.folder, Regions(stimuli={"page-p2": Marking(parts=[part])}))
    trials = pd.DataFrame(
        {"participant": "P1", "trial": ["read", "test"], "role": ["exposure", "test"], "kind": ""}
    )
    looks = {"trial": ["read", "read", "test"], "x_fraction": [0.6, 0.2, 0.9], "y_fraction": [0.9, 0.9, 0.6]}
    fixations = pd.DataFrame(looks).assign(
        participant="P1", block="magazine", stimulus="page-p2", duration_s=1.0
    )
    tables = {"trials": trials, "fixations": fixations, "measures": fixations[:0]}
    page, corner = study_views(Catalogue(study), tables)
    assert (page.ad, len(page.looks), corner.ad) == ("", 2, "corner")
    clear = np.asarray(opacity_map(Image.new("RGB", (100, 100), "white"), corner.looks).convert("L"))
    assert np.argwhere(clear > 250).mean(axis=0) == pytest.approx((80, 20), abs=1.5) and clear[20, 80] < 30


def test_maps_keep_files_of_their_own_where_names_differ_only_in_case_or_block():
    looks = pd.DataFrame({"participant": ["P1"]})
    named = [("one", "Tea"), ("one", "tea"), ("two", "tea"), ("one", "../tea")]
    stems = file_stems(
        [StimulusView(block=block, ad=ad, draw=print, looks=looks) for block, ad in named]
    ).values()
    assert len({stem.casefold() for stem in stems}) == 4 and not any("/" in stem for stem in stems)


def test_bars_start_at_zero_and_a_long_list_keeps_its_two_ends():
    bars = [Bar(f"ad{at}", Estimate(9, 30 - at, 29 - at, 31 - at, "", "x"), False) for at in range(60)]
    chart = bar_chart(bars, "number", (-np.inf, np.inf), is_short=True)
    zero = {text: place for place, text in chart.ticks}["0"]
    first, last = chart.bars[0], chart.bars[-1]
    assert (first.bar.label, last.bar.label, sum(one.skipped for one in chart.bars)) == ("ad0", "ad59", 52)
    assert first.filled[0] == zero == pytest.approx(sum(last.filled))
    assert first.filled[1] / last.filled[1] == pytest.approx(30 / 29, abs=0.01)


def test_no_zero_has_a_minus_sign():
    assert interval(-0.01, -0.04, 0.3, 1) == "0.0 (0.0 to 0.3)"
