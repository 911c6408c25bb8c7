"""Stills on the virtual clock: their order, size, pace, tests and results."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sittings import during, once, sit
from still_studies import paint, stills, study_of

from adgaze.acquisition.replay import replay_gaze
from adgaze.acquisition.source import Intake
from adgaze.acquisition.virtual import VirtualRecording
from adgaze.analysis import UserError, read_session
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.rig import load_rig
from adgaze.configs.stand_ins import ReplayGaze
from adgaze.experiment.blocks import protocols
from adgaze.experiment.blocks.stills.order import williams_row, williams_rows
from adgaze.experiment.cohort import simulate
from adgaze.experiment.screen.display import Input, Picture
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.description import describe_session
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.plan import plan_session, prepare_blocks

TWO_CELLS = '[conditions]\nversion = ["A", "B"]\n'
# The files lie at the two ends of the folder.
VERSIONS = 'versions = { velox = { A = "a_velox", B = "z_velox" } }'
NEW = 'tests = ["yes_no"]', 'distractors = "new"'
ADS = ["a_velox", "b", "c", "d", "z_velox"]


def cohort(study, people):
    ledger = []
    for number in range(people):
        ledger.append(entry := new_entry(study, f"P{number}", ledger, 1))
        entry.status = "complete"
    return ledger


def orders_by_cell(study, people):
    orders = defaultdict(list)
    for entry in cohort(study, people):
        order = [name for screen in entry.assignment["posters"]["screens"] for name in screen]
        orders[entry.levels["version"]].append(order)
    return orders


def rig_of(study):
    return load_rig(study.folder / "rig.toml")


class Watched(VirtualDisplay):
    """Keeps every screen, and gives scripted input at set times after a picture appears."""

    def __init__(self, inputs=()):
        super().__init__()
        self.screens, self._inputs = [], list(inputs)

    def present(self, items):
        self.screens.append((onset_s := super().present(items), items))
        if items and isinstance(items[0], Picture):
            self.discard_injected()
            for entry in self._inputs.pop(0) if self._inputs else ():
                self.inject(entry._replace(time_s=onset_s + entry.time_s))
        return onset_s

    def stills(self):
        """Each screen of pictures, with how long it stayed."""
        return [
            (end_s - onset_s, items)
            for (onset_s, items), (end_s, _) in pairwise(self.screens)
            if items and isinstance(items[0], Picture)
        ]


def watch(study, inputs=()):
    rig, display = rig_of(study), Watched(inputs)
    prepare_blocks(study, rig, live=True)
    stage = Stage(study, rig, display, None)
    for trial in plan_session(study, cohort(study, 1)[0]):
        if trial.role == "exposure":
            trial.run(stage)
    return display.stills()


@pytest.mark.parametrize("count", range(1, 9))
def test_a_williams_round_balances_position_and_what_came_before(count):
    rows = [williams_row(count, row) for row in range(williams_rows(count))]
    assert all(sorted(row) == list(range(count)) for row in rows)
    places = Counter(place for row in rows for place in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert len(neighbours) == count * (count - 1) and len(set(neighbours.values())) <= 1


@pytest.mark.parametrize("per_screen", [1, 2])
def test_each_version_takes_its_ads_positions(tmp_path, per_screen):
    paint(tmp_path / "ads", ADS)
    orders = orders_by_cell(study_of(tmp_path, TWO_CELLS + stills(VERSIONS, f"per_screen = {per_screen}")), 8)
    for cell, own in {"A": "a_velox", "B": "z_velox"}.items():
        places = Counter(place for order in orders[cell] for place in enumerate(order))
        assert places == {(at, name): 1 for at in range(4) for name in (own, "b", "c", "d")}
    as_a = [[name.replace("z_", "a_") for name in order] for order in orders["B"]]
    assert sorted(as_a) == sorted(orders["A"])


def test_subsets_give_every_ad_every_position_in_every_condition(tmp_path):
    paint(tmp_path / "ads", [*ADS, "e", "f"])
    for orders in orders_by_cell(
        study_of(tmp_path, TWO_CELLS + stills(VERSIONS, "ads_per_person = 2")), 12
    ).values():
        assert len({name for order in orders[:3] for name in order}) == 6
        assert len({place for order in orders for place in enumerate(order)}) == 12


def test_a_fixed_order_is_the_listed_one(tmp_path):
    paint(tmp_path / "ads", ADS)
    orders = orders_by_cell(study_of(tmp_path, TWO_CELLS + stills(VERSIONS, 'order = "fixed"')), 4)
    assert orders == {"A": 2 * [["a_velox", "b", "c", "d"]], "B": 2 * [["z_velox", "b", "c", "d"]]}


@pytest.mark.parametrize(
    ("setting", "size_px"),
    # A pixel is 0.4 mm, and 20° at 600 mm are 211.6 mm. Unsized, a picture keeps clear of the sign.
    [("width_mm = 200", (500, 375)), ("height_deg = 20", (705, 529)), ("", (901, 676))],
)
def test_a_picture_has_the_size_asked_for_and_its_own_pixels(tmp_path, setting, size_px):
    (tmp_path / "ads").mkdir()
    pixels = np.random.default_rng(0).integers(256, size=(size_px[1], size_px[0], 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "ads" / "noise.png")
    ((seconds, (picture,)),) = watch(study_of(tmp_path, stills("duration_s = 0.5", setting)))
    assert picture.layer.rect[2:] == size_px
    assert picture.layer.rect.centre == pytest.approx((640, 360), abs=0.5)
    assert np.array_equal(picture.load(), pixels)
    assert seconds == pytest.approx(0.5)


def test_several_pictures_keep_one_size_and_never_touch(tmp_path):
    paint(tmp_path / "ads", "abcdefg")
    screens = watch(study_of(tmp_path, stills("duration_s = 1", "per_screen = 4")))
    assert [len(items) for _, items in screens] == [4, 3]
    assert len({picture.layer.rect[2:] for _, items in screens for picture in items}) == 1
    for _, items in screens:
        painted = np.zeros((720, 1280), int)
        for x, y, width, height in (map(int, picture.layer.rect) for picture in items):
            painted[y - 5 : y + height + 5, x - 5 : x + width + 5] += 1
        assert painted.max() == 1 and painted.sum() == len(items) * (width + 10) * (height + 10)


def test_self_paced_pictures_go_by_key_or_touch_within_their_limits(tmp_path):
    paint(tmp_path / "ads", "abcd")
    key, touch = Input("key", "space"), Input("press", "", 3, 3)
    inputs = [
        [key._replace(time_s=1.5)],
        [touch._replace(time_s=0.5), key._replace(time_s=0.9), touch._replace(time_s=2)],
        [Input("key", "x", time_s=2)],
        [],
    ]
    screens = watch(study_of(tmp_path, stills("least_s = 1", "most_s = 4")), inputs)
    assert [seconds for seconds, _ in screens] == pytest.approx([1.5, 2, 4, 4], abs=0.02)
    assert all(len(items) == 1 and not items[0].pressable for _, items in screens)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (stills("height_mm = 289"), "'a' does not fit. It would be 385 x 289 mm"),
        (stills("width_deg = 25", "per_screen = 2"), "does not fit"),
        (stills(pictures="empty"), "no pictures in"),
        (stills(pictures="broken"), "cut.png cannot be read"),
        (stills('tests = ["yes_no"]', 'distractors = "broken"'), "cut.png cannot be read"),
        (stills('tests = ["yes_no"]', 'distractors = "copies"'), "same picture as 'a'"),
        (stills('tests = ["yes_no"]', 'distractors = "empty"'), "1 distractor, but there are 2 and 0"),
        (stills('tests = ["yes_no"]', 'distractors = "new"', 'tests_after = "posters"'), "not a later block"),
        (stills(name="early", pictures="new") + stills(*NEW), "which the block 'early' shows"),
        (
            stills(*NEW) + stills('versions = { x = { A = "c", B = "d" } }', name="late", pictures="new"),
            "version A",
        ),
        (stills('tests = ["yes_no"]'), "needs distractors"),
        (stills("ads_per_person = 2", 'versions = { x = { A = "a", B = "b" } }'), "more than the 1 ad"),
        (stills("duration_s = 2", "most_s = 3"), "self-paced"),
        (stills("width_mm = 20", "height_deg = 3"), "only one of"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_a_session(tmp_path, block, message):
    paint(tmp_path / "ads", "ab")
    paint(tmp_path / "new", "cd", colour="red")
    for name in ("empty", "broken", "copies"):
        (tmp_path / name).mkdir()
    whole = (tmp_path / "ads" / "a.png").read_bytes()
    (tmp_path / "copies" / "other.png").write_bytes(whole)
    (tmp_path / "broken" / "cut.png").write_bytes(whole[:-60])
    with pytest.raises(UserError, match=message):
        study = study_of(tmp_path, block)
        prepare_blocks(study, rig_of(study), live=True)


def test_check_warns_of_blur_and_of_the_sign(tmp_path):
    paint(tmp_path / "ads", "a", (160, 90))
    study = study_of(tmp_path, stills("height_mm = 288"))
    warnings = [one.text for one in protocols(study)[0].check(rig_of(study)) if one.level == "warning"]
    assert len(warnings) == 2 and "blurred" in warnings[0] and "sign" in warnings[1]


TESTED = stills(
    VERSIONS,
    "duration_s = 1",
    "per_screen = 2",
    'questions = [{ name = "confidence", type = "scale", text = "Sure?", options = ["No", "So so", "Yes"] }]',
    'tests = ["yes_no", "confidence", "forced_choice"]',
    'distractors = "new"',
    'tests_after = "memory"',
)
RECALL = '[[blocks]]\nkind = "questions"\nname = "memory"\n'
RECALL += 'questions = [{ name = "recall", type = "text", text = "Which?" }]\n'


def test_people_are_tested_on_the_version_that_they_saw_after_recall(tmp_path):
    paint(tmp_path / "ads", [*ADS, "e", "f"])
    paint(tmp_path / "new", "abcdef", colour="red")
    study = study_of(tmp_path, TWO_CELLS + TESTED + RECALL)
    for path in simulate(tmp_path, 4):
        session = read_session(path)
        trials, scenes = session.trials, session["scenes"]
        other = {"A": "z_velox", "B": "a_velox"}[session.attrs["condition"]]
        assert other not in set(scenes["stimulus"])
        assert trials.index[trials["role"] == "test"].min() > trials.index[trials["block"] == "memory"].max()
        for trial in trials[(trials["kind"] == "questions") & (trials["block"] == "posters")].itertuples():
            assert set(scenes["stimulus"][scenes["trial"] == trial.trial]) - {""} == {trial.stimulus}
    results = analyze(study)
    measures, tested = results.tables["measures"], results.tables["recognition_trials"]
    assert (tested[tested["old"]].groupby("participant")["stimulus"].nunique() == 6).all()
    per_person = measures.groupby("measure").size() / 4
    counts = {"recognised": 2, "recognition_confidence": 2, "picked_out": 2, "false_alarm_rate": 1}
    assert per_person[[*counts, "confidence"]].to_dict() == counts | {"confidence": 6}
    assert set(measures["ad"][measures["measure"].isin(list(counts))]) == {"", "velox", *"bcdef"}
    answers = results.tables["answers"].query("question == 'yes_no'")
    said_yes = answers.assign(value=answers["label"] == "Yes").set_index(["participant", "stimulus"])["value"]
    for row in measures[measures["measure"] == "recognised"].itertuples():
        assert row.value == said_yes[row.participant, row.stimulus]
    assert set(results.tables["attention"]["screen_position"]) == {1, 2}
    assert "6 pictures, 2 at a time" in " ".join(results.summary.methods)
    data_dictionary(results.tables)


def test_nobody_is_tested_on_a_picture_that_was_skipped(tmp_path):
    paint(tmp_path / "ads", "ab")
    paint(tmp_path / "new", "cd", colour="red")
    study = study_of(tmp_path, stills('tests = ["yes_no"]', 'distractors = "new"'))
    _, path = sit(
        replace(study, simulated=False), "P1", once(during("block/posters/still/a"), "skip", "skip")
    )
    assert set(read_session(path)["answers"]["stimulus"]) == {"b", "distractor-c", "distractor-d"}


REAL_RIG = "[screen]\nwidth_px = 1024\nheight_px = 768\nwidth_mm = 380\nheight_mm = 300\ndistance_mm = 670\n"
REAL_RIG += '[gaze]\nsource = "simulated"\n[ppg]\nsource = "none"\n'
REGIONS = """
[[stimuli.NAME.regions]]
name = "left"
points = [[0.1, 0.15], [0.45, 0.9]]
[[stimuli.NAME.regions]]
name = "oval"
shape = "ellipse"
points = [[0.5, 0.1], [0.9, 0.5]]
[[stimuli.NAME.regions]]
name = "wedge"
shape = "polygon"
points = [[0.5, 0.52], [1, 0.52], [0.5, 1]]
"""


def regions_at(x, y):
    """The same regions by plain arithmetic, in fractions of the picture."""
    if 0 <= x < 1 and 0 <= y < 1:
        yield "whole"
        if 0.1 <= x <= 0.45 and 0.15 <= y <= 0.9:
            yield "left"
        if math.hypot(x - 0.7, y - 0.3) <= 0.2:
            yield "oval"
        if x >= 0.5 and y >= 0.52 and (x - 0.5) / 0.5 + (y - 0.52) / 0.48 <= 1:
            yield "wedge"


def replay_through_stills(study, participant, file):
    """One viewer's recording from the rig's replay source, begun as the picture appears."""
    rig, display, entry = rig_of(study), VirtualDisplay(), new_entry(study, participant, [], 1)
    study.sessions_folder.mkdir(exist_ok=True)
    recording = VirtualRecording(study.sessions_folder / f"{participant}.h5", rig, display.now, 1)
    recording._sources["gaze"] = replay_gaze(ReplayGaze(file=file, loop=False), rig.screen.geometry)
    recording._intake = Intake(recording._sources, recording._writer)
    stage = Stage(study, rig, display, None)
    stage.recording = recording
    stage.watchers.append(lambda: stage.layers and recording.recent("gaze", 0, 0))
    describe_session(stage, recording, entry, {}, 1)
    (trial,) = (one for one in plan_session(study, entry) if one.role == "exposure")
    stage.trial = trial.name
    stage.log("trial_start", **trial.logged())
    trial.run(stage)
    stage.log("trial_end", outcome="complete")
    display.poll(display.now() + 2)
    recording.close("complete")


@pytest.mark.parametrize(
    ("name", "size", "rect"),
    [("vy", "width_mm = 380", (0, 0, 1024, 768)), ("konijntjes", "height_mm = 234.375", (112, 84, 800, 600))],
)
def test_dwell_of_real_gaze_equals_a_count_of_samples(shared, tmp_path, name, size, rect):
    data = shared / "data" / "vision" / "stills"
    (tmp_path / "regions.toml").write_text(REGIONS.replace("NAME", name), "utf-8")
    # Less than the ten seconds recorded, so that gaze after the picture must be left out.
    block = stills("duration_s = 9", size, pictures=(data / f"{name}.png").as_posix())
    study, counted = study_of(tmp_path, block, REAL_RIG), Counter()
    viewers = pd.read_csv(data / "index.csv").query(f"image == '{name}.png'")
    for viewer in viewers.itertuples():
        gaze = pd.read_csv(data / viewer.file)[["time_s", "x_px", "y_px"]]
        # Or rounding would decide whether the sample at the very end is in.
        gaze.loc[1:, "time_s"] += 1e-6
        gaze.to_csv(tmp_path / "gaze.csv", index=False)
        replay_through_stills(study, viewer.participant, tmp_path / "gaze.csv")
        for _, x_px, y_px in gaze[gaze["time_s"] < 9].to_numpy():
            for region in regions_at((x_px - rect[0]) / rect[2], (y_px - rect[1]) / rect[3]):
                counted[viewer.participant, region] += 1 / viewer.rate_hz
    measures = analyze(study).tables["measures"].query("measure == 'dwell_s'")
    dwell_s = measures.set_index(["participant", "region"])["value"].to_dict()
    assert len(dwell_s) == 16 and len(counted) >= 13
    assert dwell_s == pytest.approx({key: counted[key] for key in dwell_s}, abs=1e-4)
