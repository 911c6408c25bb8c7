"""What simulated people answer and look at, against the effects as study.toml states them."""

import shutil
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from designs import stills_study
from PIL import Image

from adgaze.acquisition.simulated.eyes import saccade_s
from adgaze.analysis import analyze, read_session
from adgaze.cli.study import simulate as simulate_command
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.scenes import Layer
from adgaze.core.screen import Rect
from adgaze.experiment.new_study import init_study
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.ledger import read_ledger
from adgaze.experiment.simulated import magazine_memory, recall, stills_viewer, video_viewer
from adgaze.experiment.simulated.answers import simulated_answer
from adgaze.experiment.simulated.effect_checks import check_effects
from adgaze.experiment.simulated.participant import SimulatedParticipant
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.still.magazine import open_magazine

SETTINGS = """
[conditions]
version = ["A", "B"]

[[blocks]]
kind = "questions"
name = "about"
questions = [
  { name = "age", type = "number", text = "How old are you?", min = 0, max = 120, end_above = 60 },
  { name = "buyer", type = "choice", text = "?", options = ["Weekly", "Seldom", "Never"], end_if = "Never", quota = { Seldom = 5 } },
  { name = "shops", type = "several", text = "?", options = ["a", "b", "None"], other = "Other", exclusive = "None" },
  { name = "remark", type = "text", text = "?", optional = true },
]

[[blocks]]
kind = "stills"
pictures = "pictures"
duration_s = 4
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [
  { name = "intent", type = "scale", text = "?", options = ["1", "2", "3", "4", "5"] },
  { name = "warmth", type = "slider", text = "?", min = 0, max = 10, step = 0.5 },
  { name = "share", type = "choice", text = "?", options = ["No", "Yes"] },
]

[[blocks]]
kind = "questions"
name = "memory"
questions = [{ name = "recall", type = "text", text = "?", codes = { Velox = ["velocks"], Orbitalis = [], Unseen = [] } }]
"""  # noqa: E501
EFFECTS = """
[[simulation.effects]]
ad = "velox"
version = "B"
answers = { intent = 0.6, share = { Yes = 0.2 } }
gaze_s = { brand = 0.4 }
looked = { text = -0.3 }
recall = 0.25
rmssd_ratio = 1.5

[[simulation.effects]]
only = { version = "B", buyer = "Weekly" }
answers = { warmth = -2 }
"""
# Version B's brand is four times as large, which must make no difference by itself.
REGIONS = """
[stimuli.velox_a]
regions = [{ name = "brand", points = [[0, 0.8], [0.5, 1]] }, { name = "text", points = [[0, 0], [1, 0.2]] }]
[stimuli.velox_b]
regions = [{ name = "brand", points = [[0, 0.6], [1, 1]] }, { name = "text", points = [[0, 0], [1, 0.2]] }]
"""
PICTURES, PEOPLE = ["velox_a", "velox_b", "orbitalis"], 350
POSTER = Rect(560, 40, 750, 1000)


def stages(study, version, people=PEOPLE, live=False):
    """The same people for either version, so that a difference has little noise."""
    rig, catalogue = Rig(), Catalogue(study)
    for seed in range(people):
        display = SimpleNamespace(live=True) if live else VirtualDisplay()
        stage = Stage(study, rig, display, SimulatedParticipant(seed, 1))
        stage.catalogue, stage.levels, stage.versions = catalogue, {"version": version}, {"velox": version}
        yield stage


def answer(stage, name, stimulus=""):
    question = next(one for block in stage.study.blocks for one in block.questions if one.name == name)
    return simulated_answer(stage, question, stimulus, None)


def observe(study, version):
    rows, stimulus = [], f"velox_{version.lower()}"
    for stage in stages(study, version):
        looks = stills_viewer.looks(stage, stage.participant, [Layer(stimulus, POSTER, (60, 80))], 4)
        path_deg = stage.screen.to_degrees(*np.vstack([stage.screen.rect.centre, looks[:, 1:3]]).T)
        held_s = np.diff(looks[:, 0], append=4) - saccade_s(np.hypot(*np.diff(path_deg, axis=1)))
        x, y = ((looks[:, 1:3] - POSTER[:2]) / POSTER[2:]).T
        on_brand = y > 0.6 if version == "B" else (y > 0.8) & (x < 0.5)
        rows.append(
            {
                "brand_s": held_s[on_brand].sum(),
                "read": float((y < 0.2).any()),
                "weekly": float(answer(stage, "buyer").options == (0,)),
                "intent": answer(stage, "intent", stimulus).options[0],
                "other_intent": answer(stage, "intent", "orbitalis").options[0],
                "warmth": answer(stage, "warmth", stimulus).number,
                "share": answer(stage, "share", stimulus).options[0],
                "recall": float("velo" in answer(stage, "recall").text.casefold()),
            }
        )
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return stills_study(tmp_path_factory.mktemp("plain"), SETTINGS, PICTURES, REGIONS)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return stills_study(tmp_path_factory.mktemp("planted"), SETTINGS + EFFECTS, PICTURES, REGIONS)


@pytest.fixture(scope="module")
def version_a(planted):
    return observe(planted, "A")


def assert_differs_by(a, b, expected):
    change = b - a
    assert abs(change.mean() - expected) <= 3.5 * change.sem() < (0.6 * abs(expected) or 0.3), a.name


def test_versions_differ_by_chance_alone(plain, version_a):
    b = observe(plain, "B")
    for measure in ("brand_s", "read", "intent", "share", "recall"):
        assert_differs_by(version_a[measure], b[measure], 0)


def test_effects_are_as_large_as_stated_and_stay_where_they_are_planted(planted, version_a):
    a, b = version_a, observe(planted, "B")
    stated = {"brand_s": 0.4, "read": -0.3, "intent": 0.6, "share": 0.2, "recall": 0.25, "other_intent": 0}
    for measure, change in stated.items():
        assert_differs_by(a[measure], b[measure], change)
    weekly = a["weekly"] == 1
    assert_differs_by(a["warmth"][weekly], b["warmth"][weekly], -2)
    assert abs((b["warmth"] - a["warmth"])[~weekly].mean()) < 0.5
    assert (b["warmth"] % 0.5 == 0).all() and b["warmth"].between(0, 10).all()


def test_people_differ_and_recall_what_they_looked_at(version_a):
    assert version_a["intent"].corr(version_a["other_intent"]) > 0.1
    assert version_a["intent"].corr(version_a["warmth"]) > 0.3
    looked = version_a["brand_s"] > 0
    assert 0.5 < looked.mean() < 0.95
    assert version_a["recall"][looked].mean() > version_a["recall"][~looked].mean() + 0.15


def test_answers_are_those_of_ordinary_people(plain):
    replies = []
    for stage in stages(plain, "A", 200):
        recall.remember(stage, "orbitalis", looked=True)
        replies.append({name: answer(stage, name) for name in ("age", "shops", "remark", "recall")})
    ages = np.array([one["age"].number for one in replies])
    assert ages.min() >= 18 and ages.max() <= 80 and 30 < ages.mean() < 50 and (ages % 1 == 0).all()
    shops = [one["shops"] for one in replies]
    assert all(one.options == (2,) or (one.options and 2 not in one.options) for one in shops)
    assert {(3 in one.options, bool(one.text)) for one in shops} == {(True, True), (False, False)}
    assert 10 < sum(not one["remark"].text for one in replies) < 45
    typed = {one["recall"].text.casefold() for one in replies} - {"none", "i don't remember", "no idea"}
    assert len(typed) > 3 and all(one.startswith("or") for one in typed)


def test_a_rehearsal_passes_the_screeners(plain):
    for stage in stages(plain, "A", 60, live=True):
        assert answer(stage, "age").number <= 60 and answer(stage, "buyer").options != (2,)


def test_a_cohort_fills_quotas_exactly_stays_balanced_and_stores_the_truth(planted, capsys):
    simulate_command(planted.folder, 22)
    ledger = read_ledger(planted)
    people = [one.participant for one in ledger if one.status == "complete"]
    assert f"ended {22 - len(people)} of them, so {len(people)} took part" in capsys.readouterr().out
    cells = Counter(one.levels["version"] for one in ledger if one.participant in people)
    assert abs(cells["A"] - cells["B"]) <= 1
    sessions = {
        one.participant: read_session(planted.sessions_folder / f"{one.participant}.h5") for one in ledger
    }
    said = pd.DataFrame(
        {name: one["answers"].groupby("question")["label"].first() for name, one in sessions.items()}
    ).T
    eligible = said[(said["age"].astype(float) <= 60) & (said["buyer"] != "Never")]
    too_many = eligible.index[eligible["buyer"] == "Seldom"][5:]
    assert len(too_many) and people == eligible.index.drop(too_many).tolist()

    truth = pd.concat([sessions[name]["truth_effects"] for name in people])
    effects = truth[truth["stimulus"] == "velox_b"].groupby(["measure", "region"])["effect"].mean()
    stated = {("intent", ""): 0.6, ("gaze_s", "brand"): 0.4, ("rmssd_ratio", ""): 0.5, ("recall", ""): 0.25}
    assert effects[list(stated)].tolist() == pytest.approx(list(stated.values()), abs=0.001)
    assert (truth["effect"][truth["stimulus"] == "velox_a"] == 0).all()

    # What the analysis measures through the simulated tracker is the gaze that was sent there.
    sent = pd.concat({name: sessions[name]["truth_attention"] for name in people}, names=["participant"])
    sent_s = (
        sent.query("region == 'brand'").groupby("participant")["gaze_s"].sum().reindex(people, fill_value=0)
    )
    measures = (
        analyze(planted).tables["measures"].query("region == 'brand' and measure == 'fixation_duration_s'")
    )
    measured_s = measures.set_index("participant")["value"]
    assert len(measured_s) > 8 and (measured_s - sent_s).abs().median() < 0.1


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        ({"ad": "velux", "recall": 0.1}, "no ad 'velux'. Did you mean 'velox'"),
        ({"ad": "orbitalis", "version": "B", "recall": 0.1}, "there is no version 'B'"),
        ({"gaze_s": {"logo": 1}}, "has a region 'logo'"),
        ({"answers": {"share": 0.2}}, "Name the one whose share changes"),
        ({"answers": {"intent": 20}}, "has 5 points"),
        ({"only": {"buyer": "Daily"}, "recall": 0.1}, "'buyer' has no level 'Daily'"),
        ({"ad": "velox"}, "an effect needs one of"),
    ],
)
def test_an_effect_that_would_do_nothing_is_refused(plain, effect, message):
    with pytest.raises(UserError, match=message):
        check_effects(plain.with_settings(simulation={"effects": [effect]}))


def test_an_ab_study_is_made_from_ones_own_pictures(tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    for name in ("Café $1 - A.png", "café $1 - b.jpg", "plan_a.png"):
        Image.new("RGB", (60, 80)).save(own / name)
    study = load_study(init_study(tmp_path / "study", "ab", own))
    ads = {one.name: (one.ad.casefold(), one.version) for one in Catalogue(study).stimuli}
    assert ads == {"Café $1 - A": ("café $1", "A"), "café $1 - b": ("café $1", "B"), "plan_a": ("plan_a", "")}
    assert study.config.simulation.effects == []
    (own / "café $1 - b.jpg").rename(own / "other.jpg")
    with pytest.raises(UserError, match="names end in A and B"):
        init_study(tmp_path / "second", "ab", own)
    assert not any((tmp_path / "second").iterdir())


VERSIONS = """
[conditions]
version = ["A", "B"]
[[blocks]]
kind = "magazine"
pages = "pictures"
versions = { velox = { A = "velox_a", B = "velox_b" } }
[[blocks]]
kind = "video"
ads = "spots"
versions = { spot = { A = "one", B = "two" } }
"""
PAGES = REGIONS.replace("_a]", '_a]\nad = "a"\nbrand = "Velox"').replace(
    "_b]", '_b]\nad = "b"\nbrand = "Velox"'
)
CORNER = '[stimuli.two]\nregions = [{ name = "brand", points = [[0.96, 0.96], [1, 1]] }]'


def test_versions_of_pages_and_videos_are_alike_until_an_effect_is_planted(tmp_path, small_video_study):
    (tmp_path / "spots").mkdir()
    for name, path in zip(("one", "two"), sorted(small_video_study.glob("stimuli/ads/*.mp4")), strict=False):
        shutil.copyfile(path, tmp_path / "spots" / f"{name}.mp4")
    study = stills_study(tmp_path, VERSIONS, ["cover", "velox_a", "velox_b"], PAGES + CORNER)

    def attention(study, version, people):
        issue = open_magazine(study, study.blocks[0])
        edition = issue.edition(issue.other_versions({"velox": version}))
        video = Catalogue(study)["one" if version == "A" else "two"].video
        for stage in stages(study, version, people):
            person, page = stage.participant, edition.ads[0].pages[0]
            fixations = magazine_memory.expected_fixations(person, edition, page)
            looks = video_viewer.looks(person, Layer(video.id, Rect(0, 0, 1, 1), (1, 1)), video)
            in_corner = (np.abs(looks[:, 1:3] - 0.98) < 0.02).all(axis=1)
            yield {
                "page_s": (fixations * magazine_memory.traits(person).mean_duration_s)[0],
                "video_s": np.diff(looks[:, 0], append=video.duration_s)[in_corner].sum(),
                "video_x": looks[:, 1].mean(),
                "appeal": video_viewer.appeal(person, video),
            }

    a, b = (pd.DataFrame(attention(study, version, 150)) for version in "AB")
    assert b.drop(columns="page_s").equals(a.drop(columns="page_s"))
    assert b["page_s"].median() == pytest.approx(a["page_s"].median(), rel=0.1)
    effects = [{"version": "B", "gaze_s": {"brand": 0.8}}]
    drawn = pd.DataFrame(attention(study.with_settings(simulation={"effects": effects}), "B", 150))
    for measure in ("page_s", "video_s"):
        assert_differs_by(b[measure], drawn[measure], 0.8)
