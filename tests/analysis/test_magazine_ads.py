"""An ad is one record: it keeps its answers, may be part of a page, and may have versions."""

import shutil

import numpy as np
import pandas as pd
import pytest
from first_block import magazine_of, protocol_of
from magazines import REGIONS, make_magazine, marked_page
from PIL import Image
from sittings import showing, sit

from adgaze.analysis.blocks.magazine.rows import ad_table
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.study.person import Person
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.regions import AdPart, AdRecord, Marking, Region, Regions, load_regions, save_regions
from adgaze.configs.rig import load_rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.cohort import simulate
from adgaze.experiment.screen.display import Shape
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.still.moved_marks import follow_pages, with_contents

# As the first release's editor wrote it.
RELEASED = """
[stimuli.page-p2]
ad = "double"
brand = "Duo"
headline = "Two pages"
regions = [{ name = "brand", points = [[0.1, 0.1], [0.9, 0.5]] }]
[stimuli.page-p3]
ad = "double"
brand = "Duo"
headline = "Continued"
regions = [{ name = "text", points = [[0.1, 0.1], [0.9, 0.5]] }]
[stimuli.page-p4]
ad = "single"
brand = "Solo"
regions = [{ name = "pictorial", points = [[0.1, 0.1], [0.9, 0.9]] }]
"""


@pytest.fixture(scope="module")
def one_reader(tmp_path_factory):
    study = make_magazine(tmp_path_factory.mktemp("ads"), "demographics = false", pages=5)
    (study.folder / "regions.toml").write_text(RELEASED)
    sit(study, "P1")
    return study.folder, analyze(study).tables["exposures"].set_index("ad")


def remarked(one_reader, tmp_path, text):
    folder = shutil.copytree(one_reader[0], tmp_path / "study")
    (folder / "regions.toml").write_text(text)
    return load_study(folder, simulated=True)


def on_page(number, old, new):
    head, mark, rest = RELEASED.partition(f"[stimuli.page-p{number}]")
    return head + mark + rest.replace(old, new, 1)


@pytest.mark.parametrize(
    "text",
    [RELEASED + '[ads.double]\nname = "new"', RELEASED.replace('"double"', '"new"').replace("Duo", "Due")],
    ids=["in its record", "on all its pages"],
)
def test_a_renamed_ad_stays_whole_and_keeps_its_answers(one_reader, tmp_path, text):
    after = analyze(remarked(one_reader, tmp_path, text)).tables["exposures"].set_index("ad")
    assert after[["familiarity", "noted", "fixations_text"]].notna().all(axis=None)
    pd.testing.assert_frame_equal(after, one_reader[1].rename(index={"double": "new"}))


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        (on_page(3, "double", "new"), "now the two ads 'double' and 'new'. Make them one again"),
        (on_page(3, "Duo", "Due"), "'Duo' on page-p2 and 'Due' on page-p3. Give it one brand"),
        (on_page(4, 'ad = "single"', ""), "page-p4, which is no longer marked as one.*Mark it again"),
        (
            on_page(4, "single", "double").replace("Solo", "Duo"),
            "would replace the other's. Give each its own",
        ),
        (RELEASED + '[ads.single]\nname = "double"', "both called 'double'.*Rename one"),
    ],
    ids=["renamed on one page", "brand on page 2", "unmarked", "another's key", "another's name"],
)
def test_an_edit_that_would_misplace_answers_stops_analysis_and_next_session(
    one_reader, tmp_path, text, refusal
):
    study = remarked(one_reader, tmp_path, text)
    with pytest.raises(UserError, match=refusal):
        analyze(study)
    with pytest.raises(UserError, match=refusal):
        protocol_of(study).prepare(load_rig(study.folder / "rig.toml"), live=False)


def test_a_split_is_found_in_a_session_that_lists_only_first_pages(one_reader, tmp_path, monkeypatch):
    stored = Person.assignment
    monkeypatch.setattr(
        Person, "assignment", lambda *given: {k: v for k, v in stored(*given).items() if k != "pages_of"}
    )
    with pytest.raises(UserError, match="now the two ads"):
        analyze(remarked(one_reader, tmp_path, on_page(3, "double", "new")))


def test_two_ads_on_a_page_each_have_their_own_area_attention_and_picture(tmp_path):
    study = make_magazine(
        tmp_path, 'tests = ["through_the_book", "yes_no"]\nzoom = 1', pages=3, distractors=1
    )
    upper = [Region(name="brand", points=[(0.1, 0.05), (0.9, 0.35)])]
    lower = [Region(name="text", points=[(0.1, 0.55), (0.6, 0.95)])]
    parts = [AdPart(ad="a", points=[(0, 0), (1, 0.4)]), AdPart(ad="b", points=[(0.5, 1), (0, 0.5)])]
    records = {"a": AdRecord(name="Upper", brand="Up"), "b": AdRecord(name="Lower", brand="Low")}
    save_regions(
        tmp_path, Regions(ads=records, stimuli={"page-p2": Marking(parts=parts, regions=upper + lower)})
    )
    areas = ad_table(magazine_of(study), {}).set_index("ad").filter(like="area_")
    # The text reaches over its ad's edge, and counts as far as that.
    assert areas.to_numpy() == pytest.approx(48 * np.array([[0.8 * 0.3, 0, 0], [0, 0, 0.4 * 0.4]]))
    picture = np.asarray(Catalogue(study)["page-p2#a"].picture())
    assert picture.shape[:2] == (320, 600)
    assert np.argwhere(picture[..., 1] < 128).mean(axis=0) + 0.5 == pytest.approx([240, 420], abs=0.5)

    sessions = [read_session(path) for path in simulate(tmp_path, 2)]
    tables = analyze(study).tables
    attention = tables["attention"].query("region == 'whole'").set_index(["participant", "stimulus"])
    for session in sessions:
        page = session["scenes"].query("trial == 'reading/page-p2' and stimulus == 'page-p2'").iloc[0]
        shown_s = attention.loc[(session.participant, "Upper"), "shown_s"]
        gaze = session["gaze"][(session["gaze"]["time_s"] - page["time_s"]).between(0, shown_s)]
        x, y = (
            (gaze["x_px"] - page["x_px"]) / page["width_px"],
            (gaze["y_px"] - page["y_px"]) / page["height_px"],
        )
        upper, lower = x.between(0, 1) & y.between(0, 0.4), x.between(0, 0.5) & y.between(0.5, 1)
        rest = x.between(0, 1) & y.between(0, 1) & ~upper & ~lower
        counted_s = np.array([upper.sum(), lower.sum(), rest.sum()]) * gaze["time_s"].diff().median()
        dwell_s = attention.loc[session.participant].loc[["Upper", "Lower", "page-p2"], "dwell_s"]
        assert dwell_s.to_numpy() == pytest.approx(counted_s, abs=0.02)
    assert (attention.groupby("stimulus")["dwell_s"].sum()[["Upper", "Lower"]] > 0.1).all()
    assert set(tables["starch"]["ad"]) == set(tables["recognition_trials"].query("old")["stimulus"])
    assert set(tables["starch"]["ad"]) == {"Upper", "Lower"}


def test_the_frame_of_the_test_lies_around_the_part_that_is_asked_about(tmp_path):
    study = make_magazine(tmp_path, pages=3)
    part = AdPart(ad="small", points=[(0.5, 0.25), (1, 0.75)])
    save_regions(
        tmp_path, Regions(ads={"small": AdRecord(brand="S")}, stimuli={"page-p3": Marking(parts=[part])})
    )
    seen = []

    def watch(stage):
        if showing("Did you see or read")(stage):
            seen.append(
                (
                    stage.layers[-1],
                    [one for one in stage.items if isinstance(one, Shape) and "#ffd400" in one],
                )
            )

    sit(study, "P1", watch, condition="home")
    page, (frame,) = seen[0]
    x, y, width, height = page.rect
    assert page.stimulus == "page-p3"
    assert frame.rect.centre == pytest.approx((x + 0.75 * width, y + 0.5 * height))
    assert 0 < frame.rect.width - width / 2 < 20 and 0 < frame.rect.height - height / 2 < 20


def test_answers_and_gaze_stay_with_outlined_ads_when_pages_are_inserted(tmp_path):
    study = make_magazine(tmp_path, pages=1, pdf=True)

    def print_issue(*greys):
        first, *rest = (Image.new("L", (60, 80), grey) for grey in greys)
        first.save(tmp_path / "pages/page.pdf", save_all=True, append_images=rest, resolution=10)
        return {one.name: one for one in Catalogue(study).listed}

    outlined = Marking(parts=[AdPart(ad="small", points=[(0, 0), (1, 0.7)])], regions=REGIONS[:2])
    markings = {"page-p2": outlined, "page-p4": Marking(ad="full", brand="F", regions=REGIONS)}
    regions = Regions(ads={"small": AdRecord(brand="S")}, stimuli=markings)
    save_regions(tmp_path, with_contents(study, regions, print_issue(10, 50, 90, 130, 170)))
    simulate(tmp_path, 2)
    before = analyze(study).tables["exposures"]
    assert before.groupby("ad")["fixations_pictorial"].sum().all()
    pages = print_issue(10, 210, 250, 50, 90, 130, 170)
    save_regions(tmp_path, follow_pages(study, load_regions(tmp_path), pages)[0])
    assert [ad.id for ad in magazine_of(study).ads] == ["page-p4#small", "page-p6"]
    pd.testing.assert_frame_equal(analyze(study).tables["exposures"], before)


def versioned(folder, versions, settings="", tables=""):
    """An issue of 7 pages with ads on 2, 4 and 6, and the further pages b, b2 and wide."""
    make_magazine(folder, pages=7, pdf=True)
    for name in ("b", "b2"):
        marked_page().save(folder / f"pages/{name}.png")
    Image.new("RGB", (1200, 800)).save(folder / "pages/wide.png")
    marked_page().save(folder / "recipe.png")
    for unused in (name for name in ("b", "b2", "wide") if f'"{name}"' not in versions):
        (folder / f"pages/{unused}.png").unlink()
    (folder / "study.toml").write_text(
        f'[magazine]\npages = "pages"\nbias_adjustment = false\npage_height_mm = 203.2\n'
        f"versions = {{ velox = {{ {versions} }} }}\n{settings}\n{tables}"
    )
    return load_study(folder, simulated=True)


@pytest.mark.parametrize(
    ("versions", "settings", "spreads"),
    [
        ('B = "b", A = "page-p4"', "", "1 | 2 3 | b 5 | 6 7"),
        ('A = "page-p4", B = "b"', 'binding = "right"', "1 | 3 2 | 5 b | 7 6"),
        ('A = "page-p4", B = []', "", "1 | 2 3 | 5 | 6 7"),
        ('A = "page-p4", B = []', 'stand_ins = "recipe.png"', "1 | 2 3 | stand-in-recipe 5 | 6 7"),
        ('A = ["page-p4", "page-p5"], B = ["b2", "b"]', "", "1 | 2 3 | b2 b | 6 7"),
        ('A = ["page-p3", "page-p4"], B = ["b", "b2"]', "", "1 | 2 b | b2 5 | 6 7"),
        ('A = ["page-p4", "page-p5"], B = "wide"', 'stand_ins = "recipe.png"', "1 | 2 3 | wide | 6 7"),
        ('A = ["page-p4", "page-p5"], B = []', "", "1 | 2 3 | 6 7"),
    ],
)
def test_a_version_takes_its_ads_place_and_no_other_page_moves(tmp_path, versions, settings, spreads):
    study = versioned(tmp_path, versions, settings)
    edition = magazine_of(study).edition(Catalogue(study).hidden(study.blocks[0], {"velox": "B"}))
    shown = " | ".join(" ".join(page.id for page in view) for view in edition.reading_views)
    assert shown.replace("page-p", "") == spreads


@pytest.mark.parametrize("versions", ['A = "page-p4", B = ["b", "b2"]', 'A = "page-p4", B = "wide"'])
def test_a_version_that_is_larger_than_its_place_is_refused_before_anyone_comes(tmp_path, versions):
    study = versioned(tmp_path, versions)
    with pytest.raises(UserError, match="cannot take the place of page-p4"):
        protocol_of(study).prepare(load_rig(tmp_path / "rig.toml"), live=False)


def test_readers_meet_only_their_own_version_and_results_keep_the_versions_apart(tmp_path):
    own = 'questions = [{ name = "liking", type = "scale", text = "Good?", options = ["1", "2", "3"] }]'
    study = versioned(
        tmp_path, 'A = "page-p4", B = "b", none = []', own, '[conditions]\ncell = ["A", "B", "none"]'
    )
    marks = load_regions(tmp_path).stimuli
    save_regions(tmp_path, Regions(stimuli=marks | {"b": Marking(ad="ad4", regions=REGIONS)}))
    sessions = [read_session(path) for path in simulate(tmp_path, 3)]
    sit(study, "C1", condition="coder+B")
    tables = analyze(study).tables
    cell_of = tables["people"].set_index("participant")["cell"]
    for session in sessions:
        cell, scenes, answers = cell_of[session.participant], session["scenes"], session["answers"]
        assert (
            set(scenes["stimulus"]) & {"page-p4", "b"} == {"A": {"page-p4"}, "B": {"b"}, "none": set()}[cell]
        )
        assert ("Brand 4" in set(answers["stimulus"])) == (cell != "none")
        liking = answers[answers["question"] == "liking"]
        assert liking.index.min() > answers.query("question != 'liking'").index.max()
        for trial, stimulus in liking[["trial", "stimulus"]].to_numpy():
            assert set(scenes["stimulus"][scenes["trial"] == trial]) - {""} == {stimulus}
    assert set(tables["ratings"]["ad"]) == {"ad2", "ad4 (B)", "ad6"}
    readers = tables["starch"].query("measure == 'noted'").set_index("ad")["readers"]
    assert readers.to_dict() == {"ad2": 3, "ad4 (A)": 1, "ad4 (B)": 1, "ad6": 3}
    assert tables["exposures"]["ad"].value_counts().to_dict() == readers.to_dict()
    velox = tables["measures"].query("ad == 'velox'")
    assert (velox["stimulus"] == "ad4 (" + velox["participant"].map(cell_of) + ")").all()
    for _, rows in velox.groupby("version"):
        assert {"noted", "associated", "read_most", "familiarity", "liking", "dwell_s"} <= set(
            rows["measure"]
        )
    noted = tables["measures"].query("measure == 'noted'").set_index(["participant", "stimulus"])["value"]
    assert noted.to_dict() == tables["exposures"].set_index(["participant", "ad"])["noted"].to_dict()
    assert data_dictionary({"ads": tables["ads"]}).query("description == ''").empty


def test_two_magazines_with_pages_of_the_same_names_stay_apart(tmp_path):
    make_magazine(tmp_path, pages=3)
    shutil.copytree(tmp_path / "pages", tmp_path / "other")
    block = '[[blocks]]\nkind = "magazine"\nname = "{0}"\npages = "{0}"\nbias_adjustment = false\n'
    (tmp_path / "study.toml").write_text(block.format("pages") + block.format("other"))
    second = {"block/other/page-p3": Marking(ad="late", brand="Late", regions=REGIONS)}
    save_regions(tmp_path, Regions(stimuli=load_regions(tmp_path).stimuli | second))
    study = load_study(tmp_path, simulated=True)
    sit(study, "P1")
    tables = analyze(study).tables
    assert tables["exposures"][["block", "ad"]].to_numpy().tolist() == [["pages", "ad2"], ["other", "late"]]
    assert tables["exposures"][["familiarity", "noted", "fixations_text"]].notna().all(axis=None)
    of_ads = tables["measures"].query("ad != ''")
    assert set(zip(of_ads["block"], of_ads["ad"], strict=True)) == {("pages", "ad2"), ("other", "late")}
