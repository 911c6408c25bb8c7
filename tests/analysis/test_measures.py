"""`measures` and `people`, against counts made straight from the session files."""

import shutil

import numpy as np
import pandas as pd
import pytest
from magazines import REGIONS, marked_page

from adgaze.analysis import UserError, analyze, load_participant, load_study
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.measures.descriptions import with_own_descriptions
from adgaze.analysis.measures.heart import nearest_rest
from adgaze.analysis.measures.kinds import measure_kinds
from adgaze.analysis.measures.options import scale_values, yes_place
from adgaze.analysis.measures.pooled_beats import pooled_hrv
from adgaze.analysis.measures.recall_codes import coded_recall, recall_corrections_path
from adgaze.analysis.measures.table import block_measures
from adgaze.analysis.study.people import person_row
from adgaze.analysis.study.person_rows import measure_person
from adgaze.analysis.study.variables import check_result_settings, with_variables
from adgaze.configs.pulse import PulseSettings
from adgaze.configs.regions import AdPart, AdRecord, Marking, Regions, save_regions
from adgaze.core.tables import write_table
from adgaze.experiment.cohort import simulate

SETTINGS = """
[conditions]
version = ["A", "B"]
[results]
variables = "panel.csv"
segments = ["buyer", "Age group"]
primary = ["recommend", "dwell_s"]

[[blocks]]
kind = "questions"
name = "about"
questions = [
  { name = "age", type = "number", text = "How old are you?", min = 18, max = 99 },
  { name = "buyer", type = "choice", text = "Do you buy coffee?", options = ["Weekly", "Seldom", "Never"] },
  { name = "mood", type = "scale", text = "How do you feel?", options = ["Bad", "Fair", "Good"] },
  { name = "drink", type = "several", text = "Drinks?", options = ["Tea", "Milk"], other = "Else" },
]
[[blocks]]
kind = "baseline"
name = "rest"
duration_s = 20
[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 5
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [
  { name = "recommend", type = "scale", text = "Would you recommend it?", options = [0, 1, 2, 3, 4, 5] },
  { name = "known", type = "choice", text = "Do you know it?", options = ["Yes", "No"] },
]
[[blocks]]
kind = "magazine"
pages = "pages"
page_height_mm = 200
going_back = true
bias_adjustment = false
[[blocks]]
kind = "ratings"
name = "rated"
pictures = "posters"
repeats = 2
options = [-2, -1, 0, 1, 2]
questions = [{ name = "known", type = "choice", text = "Do you know it?", options = ["No", "Yes"] }]
[[blocks]]
kind = "pairs"
names = ["Alder", "Birch", "Cedar"]
[[blocks]]
kind = "detection"
pictures = "posters"
durations_ms = [17, 33, 67]
trials_per_level = 2
[[blocks]]
kind = "video"
name = "early"
ads = "spots"
viewings = 1
baseline_s = 11
[[blocks]]
kind = "video"
name = "late"
ads = "spots"
baseline_s = 11
only = { version = "B" }
[[blocks]]
kind = "questions"
name = "memory"
questions = [
  { name = "recall", type = "text", text = "Which brands did you see?", codes = { Velox = [], Orbita = [] } },
  { name = "aided", type = "several", text = "Which of these?", options = ["Velox", "Brand 2", "Unshown"] },
]
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory, small_video_study):
    folder = tmp_path_factory.mktemp("measures")
    files = {"posters": ["velox_a", "velox_b", "orbita"], "pages": [f"p{page}" for page in range(1, 12)]}
    for place, names in files.items():
        (folder / place).mkdir()
        for name in names:
            marked_page().save(folder / place / f"{name}.png")
    (folder / "spots").mkdir()
    spot = min(load_study(small_video_study).blocks[0].ads[0].glob("*.mp4"))
    shutil.copy(spot, folder / "spots" / "spot.mp4")
    markings = {name: Marking(regions=REGIONS) for name in files["posters"]}
    markings["p2"] = Marking(ad="ad2", brand="Brand 2", regions=REGIONS)
    markings |= dict.fromkeys(["p4", "p5"], Marking(ad="spread", brand="Brand 4", regions=REGIONS))
    markings["p7"] = Marking(parts=[AdPart(ad="strip", points=[(0, 0.5), (1, 1)])])
    records = {"strip": AdRecord(brand="Brand 7")}
    save_regions(folder, Regions(ads=records, stimuli=markings))
    (folder / "study.toml").write_text(SETTINGS, "utf-8")
    (folder / "panel.csv").write_text("Participant;Age Group;Score\nSIM001;young;1,5\nP9;old;2\n", "utf-8")
    (folder / "rig.toml").write_text('[gaze]\nsource = "simulated"\n[ppg]\nsource = "simulated"\n', "utf-8")
    simulate(folder, 2)
    return load_study(folder, simulated=True)


@pytest.fixture(scope="module")
def results(study):
    return analyze(study)


@pytest.fixture(scope="module")
def person(study, results):
    """The one who had every block."""
    return load_participant(study, results.tables["people"].query("version == 'B'")["participant"].item())


@pytest.fixture(scope="module")
def own(results, person):
    return results.tables["measures"].query("participant == @person.id")


def values(rows, block, measure, by="stimulus", region="whole"):
    rows = rows[(rows["block"] == block) & (rows["measure"] == measure) & (rows["region"] == region)]
    assert len(rows) and not rows.duplicated(by).any()
    return rows.set_index(by)["value"]


def spans_of(person, block, *stimuli):
    """When any of these was on the screen, scene by scene."""
    scenes, spans = person.session["scenes"], []
    trials = set(person.session.trials.query("block == @block and role == 'exposure'")["trial"])
    times_s = scenes["time_s"].unique()
    for time_s in scenes["time_s"][scenes["trial"].isin(trials) & scenes["stimulus"].isin(stimuli)].unique():
        end_s = times_s[times_s > time_s].min()
        if spans and time_s - spans[-1][1] < 0.1:
            spans[-1][1] = end_s
        else:
            spans.append([time_s, end_s])
    return spans


def heart_in(beats, spans):
    intervals, steps = [], []
    for start_s, end_s in spans:
        inside = beats[(beats["time_s"] >= start_s) & (beats["time_s"] < end_s)]
        lengths_ms = (1000 * inside["time_s"].diff()).where(inside["interval_ok"])
        intervals += list(lengths_ms.dropna())
        steps += list(lengths_ms.diff().dropna())
    return 60_000 / np.mean(intervals), np.sqrt(np.mean(np.square(steps)))


def test_each_row_is_there_once_and_each_blank_has_a_reason(study, results):
    measures, kinds = results.tables["measures"], measure_kinds(study)
    is_choice = [kinds[row.block][row.measure].kind == "choice" for row in measures.itertuples()]
    keys = measures[["participant", "block", "stimulus", "viewing", "region", "measure"]]
    assert not keys.assign(label=measures["label"].where(is_choice, "")).duplicated().any()
    assert list(measures["value"].isna()) == list(measures["reason"] != "")
    assert set(measures["block"]) == {block.name for block in study.blocks}
    assert not measures["stimulus"].str.contains("/").any()
    assert not measures["measure"].str.contains("/|recalls_issue|expected_test|gender").any()


def test_answers_take_the_numbers_that_their_options_stand_for(person, own, study):
    given = person.answers_in(study.blocks[2]).set_index(["question", "stimulus"])["label"]
    assert values(own, "posters", "recommend").to_dict() == given["recommend"].astype(float).to_dict()
    assert values(own, "posters", "known").to_dict() == (given["known"] == "Yes").to_dict()
    buyer = person.answers.query("question == 'buyer'")["label"].item()
    shares = values(own, "about", "buyer", "label").to_dict()
    assert shares == {option: option == buyer for option in ("Weekly", "Seldom", "Never")}


def test_repeats_are_averaged_and_judged_things_get_their_shares(person, own, study):
    given = person.answers_in(study.blocks[4])
    given = given.assign(stimulus=given["stimulus"].str.split("/").str[-1])
    known, ratings = (given[(given["question"] == "known") == wanted] for wanted in (True, False))
    means = ratings["label"].astype(float).groupby(ratings["stimulus"]).mean()
    assert values(own, "rated", "rating").to_dict() == means.to_dict()
    shares = (known["label"] == "Yes").groupby(known["stimulus"]).mean()
    assert values(own, "rated", "known").to_dict() == shares.to_dict()
    chosen = list(person.session["block_pairs"]["chosen"])
    won = {name: chosen.count(name) / 2 for name in ("Alder", "Birch", "Cedar")}
    assert values(own, "pairs", "share_won", "ad").to_dict() == won
    seen = person.session["block_detection"].query("present").groupby("item")["seen"].mean()
    assert values(own, "detection", "share_detected").to_dict() == seen.to_dict()
    assert set(own.query("block == 'detection'")["stimulus"]) == {"", "velox_b", "orbita"}


def test_a_rated_picture_has_the_dwell_of_a_plain_count(person, own):
    gaze, scenes = person.session["gaze"], person.session["scenes"]
    place = scenes.query("stimulus == 'block/rated/velox_b'").iloc[0]
    x, y = (gaze["x_px"] - place.x_px) / place.width_px, (gaze["y_px"] - place.y_px) / place.height_px
    inside = x.between(0, 1) & y.between(0, 0.7) & ~(x.between(0.1, 0.9) & y.between(0.1, 0.3))
    spans = spans_of(person, "rated", "block/rated/velox_b")
    count = sum((inside & gaze["time_s"].between(*span)).sum() for span in spans)
    assert len(spans) == 2 and count
    dwell_s = values(own, "rated", "dwell_s", "ad", "pictorial")["velox"]
    assert dwell_s == pytest.approx(count * gaze["time_s"].diff().median(), rel=0.02)


def test_a_short_exposure_has_a_rate_and_its_block_an_rmssd(person, own):
    rest = person.session.trials.query("block == 'rest' and role == 'rest'")[["start_s", "end_s"]]
    rest_bpm, rest_ms = heart_in(person.beats, rest.to_numpy())
    assert values(own, "rest", "rmssd_ms")[""] == pytest.approx(rest_ms, rel=1e-3)
    rate_bpm, _ = heart_in(person.beats, spans_of(person, "posters", "orbita"))
    assert values(own, "posters", "heart_rate_bpm")["orbita"] == pytest.approx(rate_bpm, rel=1e-3)
    change_bpm = values(own, "posters", "heart_rate_change_bpm")["orbita"]
    assert change_bpm == pytest.approx(rate_bpm - rest_bpm, abs=0.05)
    rmssd = own.query("block == 'posters' and measure == 'rmssd_ms'").set_index("stimulus")
    assert rmssd.at["orbita", "reason"] == "shorter than 10 s"
    trials = person.session.trials.query("block == 'posters' and role == 'exposure'")
    _, block_ms = heart_in(person.beats, trials[["start_s", "end_s"]].to_numpy())
    assert rmssd.at["", "value"] == pytest.approx(block_ms, rel=1e-3)
    change_pct = values(own, "posters", "rmssd_change_pct")[""]
    assert change_pct == pytest.approx(100 * (block_ms / rest_ms - 1), abs=0.2)


def test_a_magazine_gives_heart_figures_which_facing_pages_share(person, own):
    rates = values(own, "magazine", "heart_rate_bpm")
    expected, _ = heart_in(person.beats, spans_of(person, "magazine", "p4", "p5"))
    assert rates["spread"] == pytest.approx(expected, rel=1e-3)
    np.testing.assert_equal(rates["ad2"], rates["p3"])
    np.testing.assert_equal(rates["strip"], rates["p6"])


def test_a_blocks_heart_figures_are_those_of_the_planted_beats(person, own):
    planted = person.session["truth_beats"].assign(interval_ok=True)
    reading = person.session.trials.query("block == 'magazine' and role == 'exposure'")
    rate_bpm, rmssd_ms = heart_in(planted, [(reading["start_s"].min(), reading["end_s"].max())])
    assert values(own, "magazine", "heart_rate_bpm")[""] == pytest.approx(rate_bpm, rel=0.01)
    assert values(own, "magazine", "rmssd_ms")[""] == pytest.approx(rmssd_ms, rel=0.15)


def test_pooled_visits_take_no_difference_across_the_time_between():
    # Intervals of 780 and 820 ms by turns in one visit, and of 970 and 1030 in the other.
    intervals_ms = np.r_[np.tile([780, 820], 10), np.tile([970, 1030], 10)]
    beats = pd.DataFrame({"time_s": np.cumsum(intervals_ms) / 1000, "interval_ms": intervals_ms})
    beats = beats.assign(interval_ok=True, reason="")
    visits = np.array([[1.5, 6.5], [19.9, 26.1]])
    pooled, beyond = pooled_hrv(beats, [visits, visits + 30], PulseSettings())
    assert (pooled.fault, beyond.fault) == ("", "no pulse found")
    assert pooled.rmssd_ms == pytest.approx(np.sqrt((40**2 + 60**2) / 2))
    assert pooled.heart_rate_bpm == pytest.approx(60_000 / 900)


def test_each_block_has_its_nearest_usable_rest(study, person, results):
    rests_s = person.session.trials.query("role == 'rest'").set_index("block")["start_s"]

    def rest_of(someone):
        starts_s = {block.name: nearest_rest(someone, block) for block in study.blocks}
        return {name: (rests_s == span[0]).idxmax() for name, span in starts_s.items() if span}

    expected = {"posters": "rest", "magazine": "rest", "detection": "early", "early": "early", "late": "late"}
    assert expected.items() <= rest_of(person).items()
    spoilt = load_participant(study, person.id)
    spoilt.beats = person.beats[~person.beats["time_s"].between(rests_s["rest"], rests_s["rest"] + 15)]
    assert rest_of(spoilt)["posters"] == "early"


def test_two_video_blocks_keep_their_own_rows_and_sections(own, results):
    shown = own.query("measure == 'shown_s' and stimulus == 'spot'")
    assert list(zip(shown["block"], shown["viewing"], strict=True)) == [
        ("early", 1),
        ("late", 1),
        ("late", 2),
    ]
    assert list(shown["value"]) == pytest.approx([3] * 3, abs=0.1)
    titles = [section.title for section in results.summary.sections]
    assert {"Heart rate variability: early", "Heart rate variability: late"} <= set(titles)


def test_recall_names_the_ad_and_the_version_that_was_seen(own):
    recall = own.query("measure in ['recall', 'aided']")
    assert recall[["label", "ad", "version"]].to_numpy().tolist() == [
        ["Velox", "velox", "B"],
        ["Orbita", "orbita", ""],
        ["Velox", "velox", "B"],
        ["Brand 2", "ad2", ""],
        ["Unshown", "", ""],
    ]


def test_what_was_not_shown_or_not_tracked_gives_no_false_figure(study, person):
    unlucky = load_participant(study, person.id)
    scenes = unlucky.session["scenes"]
    scenes.loc[scenes["stimulus"].str.endswith("orbita"), "stimulus"] = ""
    lost = scenes["trial"][scenes["stimulus"] == "block/rated/velox_b"].iloc[0]
    unlucky.exclusions = pd.DataFrame(
        {"trial": lost, "measure": ["gaze", "pulse"], "rule": "any", "reason": "it was spoilt"}
    )
    measures = measure_person(unlucky).common.measures
    recall = measures.query("measure == 'recall'")
    assert dict(zip(recall["ad"], recall["viewing"], strict=True)) == {"velox": 1, "orbita": 0}
    rated = measures.query("block == 'rated' and ad == 'velox' and measure == 'dwell_s'")
    assert set(rated["reason"]) == {"not tracked"}


def test_people_has_answers_demographics_and_the_labs_columns(results, person):
    people = results.tables["people"].set_index("participant")
    given = person.answers.groupby("question")["label"].agg(list)
    row = people.loc[person.id]
    assert (row["age"], row["buyer"]) == (float(given["age"][0]), given["buyer"][0])
    assert [row["mood"], row["gender"]] == given["mood"] + given["gender"]
    assert people["Age group"].to_dict() == {"sim001": "young", "sim002": ""}
    assert people.at["sim001", "score"] == 1.5
    assert ["P9" in results.problems[0], "sim002" in results.problems[1]] == [True, True]


def test_ticks_other_words_and_blanks(study, person):
    someone = load_participant(study, person.id)
    given = [("drink", 3, "Else", "Mate"), ("drink", 1, "Tea", ""), ("mood", np.nan, "", "")]
    answers = pd.DataFrame(given, columns=["question", "value", "label", "text"])
    someone.answers = answers.assign(trial=person.answers["trial"].iloc[0], stimulus="")
    rows = block_measures(someone, study.blocks[0], pd.DataFrame(), pd.DataFrame()).fillna(-1)
    assert rows[["value", "label", "text", "reason"]].to_numpy().tolist() == [
        [1, "Tea", "", ""],
        [0, "Milk", "", ""],
        [1, "Else", "Mate", ""],
        [-1, "", "", "not answered"],
    ]
    row = person_row(someone).iloc[0]
    assert list(row[["drink", "drink.other", "mood", "buyer"]]) == ["Tea; Else", "Mate", "", ""]


def test_the_dictionary_explains_every_column_and_measure(study, results):
    words = with_own_descriptions(data_dictionary(results.tables), study)
    assert words.query("description == ''").to_numpy().tolist() == []
    names = words.query("table == 'measures.measure'").groupby("column")["description"].sum()
    assert set(results.tables["measures"]["measure"]) <= set(names.index)
    assert "Do you know it?" in names["known"] and "1 = Yes" in names["known"]


@pytest.mark.parametrize(
    ("panel", "settings", "message"),
    [
        ("participant,x\nP1,1\np1,2\n", {}, "rows 2 and 3 are both about P1"),
        ("participant,x\nP1,1\n,2\n", {}, "row 3 has no participant"),
        ("participant,Version\nP1,1\n", {}, "a factor named 'version'"),
        ("id,x\nP1,1\n", {}, "no column named participant"),
        ("participant,city\nP1,Oslo\n", {"segments": ["citty"]}, "Did you mean 'city'"),
        ("participant\nP1\n", {"segments": ["recommend"]}, "no question that is asked once"),
        ("participant\nP1\n", {"primary": ["dwell"]}, "Did you mean 'dwell_s'"),
    ],
)
def test_faulty_result_settings_are_refused(study, tmp_path, panel, settings, message):
    (tmp_path / "panel.csv").write_text(panel, "utf-8")
    settings = {"variables": tmp_path / "panel.csv", "segments": [], "primary": []} | settings
    with pytest.raises(UserError, match=message):
        check_result_settings(study.with_settings(results=settings))


def test_ids_survive_a_spreadsheet_but_two_people_never_become_one(study, tmp_path):
    (tmp_path / "panel.csv").write_text("participant,x\n7,a\n1,b\n", "utf-8")
    study = study.with_settings(results={"variables": tmp_path / "panel.csv"})
    people, _ = with_variables(study, pd.DataFrame({"participant": ["007", "01", "001"]}))
    assert list(people["x"]) == ["a", "", ""]


def test_the_researcher_overrules_codings_in_a_copy(study, results, tmp_path):
    study = type(study)(tmp_path, study.config, simulated=True)
    rows = results.tables["measures"].query("measure in ['recall', 'recall.first']")
    typed = rows["participant"].map({"sim001": "orbit, velocks", "sim002": "the coffee one"})
    rows = rows.assign(text=typed, value=((rows["label"] == "Velox") & (typed == "orbit, velocks")) * 1.0)
    _, codes, _ = coded_recall(study, rows)
    assert list(codes["words"]) == ["velocks", "orbit", "", ""]
    assert list(codes["recalled"]) == [1, 0, 0, 0]

    edited, kept = codes.assign(recalled=[1, 1, 1, 1]), recall_corrections_path(study)
    write_table(edited, study.results_folder / "recall_codes.csv")
    with pytest.raises(UserError, match="row 3 has a correction that the next results would overwrite"):
        coded_recall(study, rows)
    kept.parent.mkdir(parents=True)
    edited = pd.concat([edited, edited.tail(1).assign(brand="Orbitta")])
    edited.assign(participant=edited["participant"].str.upper()).to_csv(kept, sep=";", index=False)
    measures, codes, notes = coded_recall(study, rows)
    assert list(codes["corrected"]) == [0, 1, 1, 1]
    np.testing.assert_array_equal(measures["value"], [1, 1, 0, 1, 1, 1, np.nan, np.nan])
    assert notes[0].endswith("rows: 6.")

    write_table(codes, study.results_folder / "recall_codes.csv")
    write_table(codes.query("participant == 'sim001'"), kept)
    assert list(coded_recall(study, rows)[1]["recalled"]) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["0", "5", "10"], (0, 5, 10)),
        (["−1 Worse", "0", "+1 Better"], (-1, 0, 1)),
        (["18 to 24", "25 to 34", "35+"], (1, 2, 3)),
        (["0", "", "Very"], (1, 2, 3)),
    ],
)
def test_a_scales_numbers(options, numbers):
    assert scale_values(options) == numbers


def test_which_option_says_yes():
    choices = [("Ja", "Nein"), ("No, never", "Yes, once"), ("Tea", "Coffee"), ("Da Vinci", "Monet")]
    assert [yes_place(options) for options in choices] == [0, 1, None, None]
