"""The magazine study's tables, against planted attention and answers counted by hand."""

import numpy as np
import pandas as pd
import pytest
from first_block import magazine_of
from magazines import REGIONS, make_magazine
from sittings import during, once, showing, sit

from adgaze.analysis import describe_exposures, starch_scores
from adgaze.analysis.bar.exposures import read_exposures
from adgaze.analysis.blocks.magazine.rows import ad_table
from adgaze.analysis.export.results import write_results
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.regions import Marking, Regions, load_regions, save_regions
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.still.ad_ratings import read_ratings

EVERYTHING = """
going_back = true
tests = ["through_the_book", "yes_no", "confidence", "forced_choice"]
ads_per_test = 3
simulated_conditions = ["lab", "lab", "lab", "home", "coder"]
"""


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    study = make_magazine(tmp_path_factory.mktemp("magazine"), EVERYTHING, pages=41, distractors=9)
    sessions = {path.stem: read_session(path) for path in simulate(study.folder, 10)}
    return analyze(study), sessions


def test_planted_attention_is_measured_through_zooms_returns_and_skips(cohort):
    results, sessions = cohort
    lab = {name: one for name, one in sessions.items() if len(one["gaze"])}
    actions = pd.concat(one.events("page") for one in lab.values())["action"]
    assert len(lab) == 6 and {"zoom", "back"} <= set(actions)
    truth = pd.concat({name: one["truth_attention"] for name, one in lab.items()}, names=["participant"])
    truth = truth.assign(ad=truth["stimulus"].str.replace("page-p", "ad"))
    measured = results.tables["exposures"].query("condition == 'lab'").set_index(["participant", "ad"])
    for element, own in truth.groupby("region"):
        planted = (
            own.groupby(["participant", "ad"])[["fixations", "gaze_s"]]
            .sum()
            .reindex(measured.index, fill_value=0)
        )
        counts = measured[f"fixations_{element}"]
        assert counts.notna().all()
        assert counts.sum() == pytest.approx(planted["fixations"].sum(), rel=0.05)
        assert np.corrcoef(counts, planted["fixations"])[0, 1] > 0.97
        # Blinks take their share.
        assert 0.94 < measured[f"gaze_{element}_s"].sum() / planted["gaze_s"].sum() < 1.02
    skipped = measured.index.difference(truth.groupby(["participant", "ad"]).size().index)
    assert len(skipped) and (measured.loc[skipped].filter(like="fixations_") == 0).all(axis=None)


def test_answers_reach_their_tables(cohort):
    results, sessions = cohort
    tables = results.tables
    answers = pd.concat({name: one["answers"] for name, one in sessions.items()}, names=["participant"])
    yes = (answers["label"] == "Yes").groupby(answers["question"]).sum()
    for measure in ("noted", "associated", "read_most"):
        scores = tables["starch"].query("measure == @measure")
        assert (scores["readers"].sum(), (scores["score"] * scores["readers"]).sum()) == pytest.approx(
            (8 * 11, yes[measure])
        )
    known = answers.query("participant == 'sim004' and stimulus == 'Brand 6'")["value"].item()
    home = tables["exposures"].query("participant == 'sim004'").set_index("ad")
    assert home.loc["ad6", "familiarity"] == known - 1
    assert home.filter(regex="^(fixations|gaze)_").isna().all(axis=None) and set(home["condition"]) == {
        "home"
    }
    assert tables["ratings"].groupby("coder").size().to_dict() == {"sim005": 160, "sim010": 160}

    trials = tables["recognition_trials"]
    assert (trials["old"] == trials["stimulus"].str.startswith("ad")).all()
    assert trials.query("test == 'yes_no'")["response"].sum() == yes["yes_no"]
    chosen = answers[answers["question"] == "forced_choice"].reset_index()
    right = [
        sessions[row.participant]["scenes"].query("trial == @row.trial")["stimulus"].iloc[int(row.value) - 1]
        == row.stimulus
        for row in chosen.itertuples()
    ]
    assert trials.query("test == 'forced_choice'")["correct"].tolist() == right
    assert {"recognition_confidence", "recognition_forced_choice"} <= set(tables)
    scored = tables["recognition_yes_no"].query("participant.str.startswith('sim')")
    assert scored["condition"].value_counts().to_dict() == {"lab": 6, "home": 2}


def test_the_report_is_written_and_the_model_can_read_its_table(cohort, tmp_path):
    results, _ = cohort
    report = write_results(results, tmp_path).read_text("utf-8")
    assert all(words in report for words in ("lab minus in home", "Gaze duration, total"))
    assert len(read_exposures(tmp_path / "exposures.csv")) == 8 * 20
    assert pd.read_csv(tmp_path / "dictionary.csv")["description"].notna().all()


def test_scores_and_descriptives_match_hand_counts():
    """81 of 263 is Newcombe's (1998) first example of Wilson's interval: 0.2553 to 0.3662."""
    noted = np.r_[np.ones(81), np.zeros(182), np.nan]
    exposures = pd.DataFrame(
        {"condition": "lab", "ad": "a", "noted": noted, "associated": noted, "read_most": 0 * noted}
    )
    row = starch_scores(exposures).iloc[0]
    assert row[["readers", "score", "low", "high"]].tolist() == pytest.approx(
        [263, 81 / 263, 0.2553, 0.3662], abs=5e-5
    )
    counts = {f"fixations_{name}": [1, 3, np.nan] for name in ("brand", "pictorial", "text")}
    blank = ["familiarity", "gaze_brand_s", "gaze_pictorial_s", "gaze_text_s"]
    three = exposures[:3].assign(**counts, **dict.fromkeys(blank, np.nan))
    ads = pd.DataFrame(columns=["area_brand_in2", "area_pictorial_in2", "area_text_in2", "headline_words"])
    total = describe_exposures(ads, three).set_index("variable").loc["fixations_total"]
    assert total[["n", "mean", "sd", "max"]].tolist() == pytest.approx([2, 6, 18**0.5, 9])


def test_areas_add_over_pages_and_none_is_not_unknown(tmp_path):
    study = make_magazine(tmp_path)
    double = Marking(ad="double", headline="Buy it - now", regions=REGIONS)
    marks = {"page-p2": double, "page-p3": double, "page-p4": Marking(ad="bare")}
    save_regions(tmp_path, Regions(stimuli=marks | {"page-p6": Marking(ad="photo", regions=REGIONS[:1])}))
    table = ad_table(magazine_of(study), {}).iloc[:, 4:].to_numpy(float)
    expected = [[3, 96 * 0.02 * np.pi, 96 * 0.7, 96 * 0.16], [np.nan] * 4, [0, 0, 48 * 0.7, 0]]
    assert table == pytest.approx(np.array(expected), rel=1e-3, nan_ok=True)


def test_an_interrupted_spread_has_no_gaze_and_renaming_loses_no_answers(tmp_path):
    study = make_magazine(tmp_path)
    sit(study, "P1", once(during("reading/page-p4"), "abort", "abort"))
    sit(study, "P1", resume=True)
    marks = load_regions(tmp_path).stimuli
    renamed = marks["page-p2"].model_copy(update={"ad": "new", "brand": "Spelt anew"})
    save_regions(tmp_path, Regions(stimuli=marks | {"page-p2": renamed}))
    exposures = analyze(study).tables["exposures"].set_index("ad")
    assert exposures["fixations_text"].notna().to_dict() == {
        "new": True,
        "ad4": False,
        "ad6": True,
        "ad8": True,
    }
    assert exposures[["familiarity", "noted"]].notna().all(axis=None)


def test_someone_who_forgot_the_issue_is_left_out_of_the_scores(tmp_path):
    study = make_magazine(tmp_path)
    sit(study, "P1", condition="home")

    def say_no(stage):
        if showing("Do you remember looking")(stage) and stage.display._injected:
            stage.display._injected[0] = stage.display._injected[0]._replace(kind="key", value="1")

    sit(study, "P2", say_no, condition="home")
    tables = analyze(study).tables
    assert tables["readers"]["excluded"].tolist() == ["", "forgot_issue"]
    assert set(tables["starch"]["readers"]) == {1}
    assert set(analyze(study.with_settings(magazine={"exclude_if": []})).tables["starch"]["readers"]) == {2}


def test_an_imported_recording_of_pages_is_reading(adgaze, tmp_path):
    """Half a second on the text, then on the pictorial, twice over. The page fills the screen's height."""
    make_magazine(tmp_path)
    time_s = np.arange(121) / 60
    y_px = np.where(time_s % 1 < 0.5, 216, 600) + np.random.default_rng(0).normal(size=121)
    pd.DataFrame({"time_s": time_s, "x_px": 960, "y_px": y_px}).to_csv(tmp_path / "gaze.csv", index=False)
    (tmp_path / "onsets.csv").write_text("stimulus,onset_s,offset_s\npage-p2,0,1.98\n")
    screen = ["--screen-px", "1920x1080", "--screen-mm", "527x296", "--distance-mm", "650"]
    adgaze("import", "gaze.csv", "--onsets", "onsets.csv", "--out", "sessions/X.h5", *screen, cwd=tmp_path)
    counts = analyze(tmp_path).tables["exposures"].filter(like="fixations_")
    assert counts.iloc[0].tolist() == [0, 2, 2] and counts[1:].isna().all(axis=None)


def test_coders_alone_give_their_ratings(tmp_path):
    study = make_magazine(tmp_path)
    sit(study, "C1", condition="coder")
    assert len(analyze(study).tables["ratings"]) == 4 * 8


def ratings_from(folder, text):
    (folder / "ratings.csv").write_text(text, "utf-8")
    return read_ratings(magazine_of(make_magazine(folder, 'ratings = "ratings.csv"')))


@pytest.mark.parametrize(
    "text",
    [
        "ad,coder,item,rating,headline_words\nad2,A,unique,3,5\nad4,A,unique,6.5,\nad2,A,Ad seen,1,5\n",
        "Ratings\n\nAd;Coder;Unique;Ad seen;Page;Headline words\nAD2;A;3;1;2;5\nad4;A;6,5;;4;\n",
    ],
)
def test_ratings_are_read_long_or_wide(tmp_path, text):
    table, words = ratings_from(tmp_path, text)
    expected = [["ad2", "A", "ad_seen", 1], ["ad2", "A", "unique", 3], ["ad4", "A", "unique", 6.5]]
    assert (sorted(table.to_numpy().tolist()), words) == (expected, {"ad2": 5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ad,unique\nad2,3\nad 4,3\n", "row 3: no ad is called 'ad 4'. Did you mean 'ad4'"),
        ("ad,unique\nad2,99\n", "row 2: .* is not from 1 to 7"),
        ("ad,unique\nad2,3\nad2,4\n", "row 3: .* repeats an earlier one"),
        ("ad,score\nad2,3\n", "has no ratings"),
    ],
)
def test_bad_ratings_are_refused_by_row(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        ratings_from(tmp_path, text)
