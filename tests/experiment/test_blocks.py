import itertools
from collections import Counter

import pytest
from first_block import protocol_of, request
from PIL import Image

from adgaze.analysis import UserError, read_session, stimulus_image
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.report.parts import Figure, Note
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.study import load_study
from adgaze.experiment.cohort import simulate

BLOCKS = """
[[blocks]]
kind = "pairs"
name = "ads"
pictures = "ads"

[[blocks]]
kind = "ratings"
name = "brands"
names = ["Alder", "Birch", "Cedar"]

[[blocks]]
kind = "ratings"
name = "offers"
factors = { brand = ["Alder", "Birch"], price = ["$2", "$3", "$5"] }

[[blocks]]
kind = "detection"
name = "glance"
pictures = "ads"
durations_ms = [17, 33, 67, 133]
trials_per_level = 4
"""
RIG = """
[screen]
width_px = 1280
height_px = 720
width_mm = 510
height_mm = 287
distance_mm = 650
[gaze]
source = "none"
[ppg]
source = "none"
"""


def make_study(folder, settings=BLOCKS):
    (folder / "ads").mkdir()
    for number, colour in enumerate(["red", "green", "blue", "orange", "purple"]):
        Image.new("RGB", (60, 80), colour).save(folder / "ads" / f"ad{number}.png")
    (folder / "study.toml").write_text(settings, encoding="utf-8")
    (folder / "rig.toml").write_text(RIG, encoding="utf-8")
    return folder


def orders(folder, people):
    study = load_study(folder)
    return [protocol_of(study).assign(request(slot))["order"] for slot in range(people)]


def pairs_block(count, more=""):
    return f'[[blocks]]\nkind = "pairs"\nname = "b"\nnames = {list("abcdefghij"[:count])}\n{more}'


@pytest.mark.parametrize("count", [2, 3, 6, 7, 10])
def test_pairs_are_balanced_for_side_and_order(tmp_path, count):
    first, second, third = orders(make_study(tmp_path, pairs_block(count)), 3)
    assert sorted(map(sorted, first)) == [
        list(pair) for pair in itertools.combinations("abcdefghij"[:count], 2)
    ]
    left = Counter(pair[0] for pair in first)
    assert all(abs(left[name] - (count - 1) / 2) <= 0.5 for name in "abcdefghij"[:count])
    assert second == [pair[::-1] for pair in first[::-1]]
    if count >= 6:
        assert third != first
        assert not any(set(one) & set(other) for one, other in itertools.pairwise(first))


def test_some_pairs_each_add_up_to_all_pairs(tmp_path):
    everyone = orders(make_study(tmp_path, pairs_block(6, "pairs_per_person = 5")), 6)
    assert sorted(map(tuple, itertools.chain(*everyone))) == list(itertools.permutations("abcdef", 2))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("blocks"))
    paths = simulate(folder, 20) + simulate(folder, 20)
    return folder, read_session(paths[0]), analyze(load_study(folder, simulated=True))


def test_planted_values_are_recovered(cohort):
    _, session, results = cohort
    truth = session["truth_blocks"].set_index(["block", "item"])["value"]
    for table, block in (("block_pair_scales", "ads"), ("block_rating_scales", "brands")):
        found = results.tables[table].set_index("item")
        planted = truth[block] - truth[block][found.reference.iloc[0]]
        assert ((found.scale - planted[found.index]).abs() <= 3 * found.se).all() and found.se.max() < 0.3
    threshold = results.tables["block_thresholds"].iloc[0]
    assert threshold.threshold == pytest.approx(truth["glance", "threshold"], rel=0.2)
    assert threshold.guess == pytest.approx(0.05, abs=0.04)
    assert set(results.tables["block_factor_tests"].rule) == {"adding"}


def test_every_block_has_a_plot_and_every_column_a_description(cohort):
    results = cohort[2]
    assert [
        sum(isinstance(part, Figure) for part in one.parts)
        for one in results.summary.sections
        if ": " in one.title
    ] == [1] * 4
    words = data_dictionary(
        {name: table for name, table in results.tables.items() if name.startswith("block_")}
    )
    assert words[words.description == ""].empty


def test_detection_shows_each_duration_for_whole_frames(cohort):
    folder, session, _ = cohort
    trials, scenes = session["block_detection"].set_index("trial"), session["scenes"]
    assert trials.present.value_counts().to_dict() == {True: 16, False: 4}
    for name, trial in trials.iterrows():
        own = scenes[scenes.trial == name]
        target = own[own.layer == 1].iloc[0]
        shown_s = own.time_s[own.time_s > target.time_s].min() - target.time_s
        assert (
            1000 * shown_s
            == pytest.approx(trial.duration_ms, abs=0.06)
            == pytest.approx(trial.planned_ms, abs=0.7)
        )
        assert ("/scrambled/" in target.stimulus) != trial.present
    study = load_study(folder)
    assert all(stimulus_image(study, name).width >= 60 for name in set(scenes.stimulus) - {""})


def test_one_participant_gets_reasons_in_place_of_numbers(tmp_path):
    simulate(make_study(tmp_path), 1)
    sections = {one.title: one for one in analyze(load_study(tmp_path, simulated=True)).summary.sections}
    assert isinstance(sections["Ratings: offers"].parts[0], Note)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "pairs"', 'kind = "pair"', r"blocks\[1\]: a block needs kind"),
        ('name = "offers"', 'name = "Ads"', "a name of its own"),
        ('"Cedar"', '"alder"', "there twice"),
        ("trials_per_level", "trial_per_level", "Did you mean 'trials_per_level'"),
        ("[17, 33, 67, 133]", "[10, 20, 67]", "a frame lasts 16.7 ms"),
        ("[17, 33, 67, 133]", "[17, 33]", "three or more"),
        ("trials_per_level = 4", "sizes_deg = 30", "does not fit"),
        ('name = "offers"', 'name = "offers"\nwording = "{brand}"', "lacks {price}"),
        ('name = "offers"', 'name = "offers"\npictures = "ads"', r"picture named 'Alder_\$2'"),
    ],
)
def test_mistakes_are_named_before_anyone_starts(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        simulate(make_study(tmp_path, BLOCKS.replace(old, new)), 1)


@pytest.mark.longer
def test_a_dry_run_in_the_real_window(tmp_path, display, adgaze):
    settings = '[[blocks]]\nkind = "pairs"\nname = "b"\npictures = "ads"\npairs_per_person = 2\n'
    settings += '[[blocks]]\nkind = "detection"\nname = "d"\npictures = "ads"\n'
    settings += "sizes_deg = [1, 2, 4]\ntrials_per_level = 1\n"
    adgaze("run", make_study(tmp_path, settings), "--participant", "p", "--dry-run")
    session = read_session(tmp_path / "simulated" / "p.h5")
    pairs, flashes = session["block_pairs"], session["block_detection"]
    assert len(pairs) == 2 and ((pairs.chosen == pairs.left) | (pairs.chosen == pairs.right)).all()
    assert sorted(flashes.size_deg[flashes.present]) == [1, 2, 4] and (flashes.duration_ms > 0).all()


def test_a_rating_from_0_to_10_is_listed_as_it_was_chosen(tmp_path):
    options = [str(number) for number in range(11)]
    settings = f'[[blocks]]\nkind = "ratings"\nname = "b"\nnames = ["x", "y", "z"]\noptions = {options}'
    simulate(make_study(tmp_path, settings), 2)
    ratings = analyze(load_study(tmp_path, simulated=True)).tables["block_ratings"]
    assert len(ratings) == 6 and (ratings["label"].astype(int) == ratings["value"] - 1).all()
