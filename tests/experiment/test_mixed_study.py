"""Blocks of every kind in one study, and versions in those that are not stills."""

import json
from collections import Counter
from fractions import Fraction

import pytest
from PIL import Image
from still_studies import paint, stills, study_of

from adgaze.analysis import UserError
from adgaze.analysis.export.bids import export_bids
from adgaze.analysis.export.film import export_mp4
from adgaze.analysis.replay.library import EVERYONE, Library
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.rig import load_rig
from adgaze.experiment.cohort import simulate
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.stimuli.examples.web import write_example
from adgaze.stimuli.video.writer import write_video

RIG = "[screen]\nwidth_px = 1280\nheight_px = 720\nwidth_mm = 512\nheight_mm = 288\ndistance_mm = 600\n"
TWO_CELLS = '[conditions]\nversion = ["A", "B"]\n'
VERSIONS = 'versions = { velox = { A = "a", B = "z" } }'


WEB = 'articles = "stimuli/articles"', 'creatives = "stimuli/creatives"', 'design = "single"'
WEB += ('experiences = ["desktop-popup"]',)


def film(folder, names, colour="grey"):
    folder.mkdir()
    for name in names:
        write_video(folder / f"{name}.mp4", [Image.new("RGB", (64, 36), colour)] * 10, Fraction(5))


def block(kind, name, *lines):
    return "\n".join(["[[blocks]]", f'kind = "{kind}"', f'name = "{name}"', *lines, ""])


def make_mixed_study(folder, settings="", rig=RIG):
    """Both video blocks have an `ad.mp4` of their own, and both show `shared.mp4`."""
    write_example(folder)
    paint(folder / "ads", "ab")
    paint(folder / "pages", ["p1", "p2", "p3"], (60, 80))
    film(folder / "red", ["ad"], "red")
    film(folder / "blue", ["ad"], "blue")
    film(folder / "both", ["shared"])
    marks = '[stimuli.p2]\nad = "velox"\nbrand = "Velox"\n'
    marks += '[[stimuli.p2.regions]]\nname = "brand"\npoints = [[0, 0], [1, 0.5]]\n'
    (folder / "regions.toml").write_text(marks, "utf-8")
    blocks = [
        stills("duration_s = 1"),
        block("video", "first", 'ads = ["red", "both"]', "viewings = 1"),
        block("baseline", "rest", "duration_s = 40"),
        block("video", "second", 'ads = ["blue", "both"]', "viewings = 1"),
        block("video", "third", 'ads = "both"', "viewings = 1", "questions = []"),
        block("magazine", "issue", 'pages = "pages"', "bias_adjustment = false"),
        block("web", "news", *WEB),
    ]
    return study_of(folder, settings + "".join(blocks), rig)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    study = make_mixed_study(tmp_path_factory.mktemp("mixed"))
    simulate(study.folder, 2)
    return study


def test_every_block_is_measured(mixed):
    results = analyze(mixed)
    assert results.problems == []
    measures = results.tables["measures"].dropna(subset="value")
    showing = {"posters", "first", "second", "third", "issue", "news"}
    assert len(results.tables["people"]) == 2
    assert set(measures["block"][measures["measure"] == "dwell_s"]) == showing
    assert set(measures["block"][measures["measure"] == "heart_rate_bpm"]) >= {"rest", "news"}
    liking = measures[measures["measure"] == "liking"].groupby(["block", "stimulus"]).size().to_dict()
    assert liking == {(name, ad): 2 for name in ("first", "second") for ad in ("ad", "shared")}


def test_no_clip_pools_two_blocks(mixed, tmp_path):
    library = Library(mixed)
    for who in (EVERYONE, "sim001"):
        entries = library.entries(who)
        assert len({entry.name for entry in entries}) == len(entries)
        videos = [entry for entry in entries if entry.stimuli and entry.part.name == "viewing1"]
        assert Counter(entry.part.block for entry in videos) == {"first": 2, "second": 2, "third": 1}
        for entry in videos:
            (looks,) = entry.build().looks.values()
            assert len(set(looks[:, 1])) == (1 if who else 2)
    for entry in library.entries("sim001"):
        if entry.title == "All in a row" and entry.part.name == "viewing1":
            assert len(entry.build().sounds) == 2
    for entry in library.entries(EVERYONE):
        if entry.stimuli[0].endswith("ad"):
            clip = entry.build()
            layer = clip.scene_at(0.5)[0]
            red, _, blue = library.pictures.of(layer, layer, (8, 8), False).pixels[4, 4, :3]
            assert (red > blue) == (entry.part.block == "first")
    library.pictures.close()
    export_mp4(mixed, tmp_path / "still.mp4", stimulus="a", width_px=160)
    export_bids(mixed, tmp_path / "bids")
    assert json.loads((tmp_path / "bids" / "dataset_description.json").read_text("utf-8"))["Name"]


def assignments(study, name, people):
    prepare_blocks(study, load_rig(study.folder / "rig.toml"), live=False)
    ledger = []
    for number in range(people):
        ledger.append(entry := new_entry(study, f"P{number}", ledger, 1))
        entry.status = "complete"
    return [(entry.levels["version"], entry.assignment[name]) for entry in ledger]


def test_a_video_with_versions_is_chosen_as_often_as_any_other(tmp_path):
    film(tmp_path / "ads", "abcz")
    study = study_of(
        tmp_path, TWO_CELLS + block("video", "spots", 'ads = "ads"', "ads_per_person = 1", VERSIONS)
    )
    given = [(level, own["ads"][0]) for level, own in assignments(study, "spots", 12)]
    assert not {("A", "z"), ("B", "a")} & set(given)
    assert Counter(name.replace("z", "a") for _, name in given) == {"a": 4, "b": 4, "c": 4}
    with pytest.raises(UserError, match="more than the 3 ads"):
        lines = 'ads = "ads"', "ads_per_person = 4", VERSIONS
        assignments(study_of(tmp_path, TWO_CELLS + block("video", "spots", *lines)), "spots", 1)
    study = study_of(tmp_path, TWO_CELLS + block("video", "spots", *lines, "all_versions = true"))
    assert sorted(assignments(study, "spots", 1)[0][1]["ads"]) == list("abcz")


def test_judgments_show_only_a_persons_own_version(tmp_path):
    paint(tmp_path / "ads", "abz")
    study = study_of(tmp_path, TWO_CELLS + block("pairs", "duel", 'pictures = "ads"', VERSIONS))
    for level, own in assignments(study, "duel", 4):
        assert [sorted(pair) for pair in own["order"]] == [["a", "b"] if level == "A" else ["b", "z"]]
    duel = block("pairs", "duel", 'pictures = ["ads/a.png", "ads/z.png"]', VERSIONS)
    with pytest.raises(UserError, match="all_versions"):
        assignments(study_of(tmp_path, TWO_CELLS + duel), "duel", 1)
    study = study_of(tmp_path, TWO_CELLS + duel + "all_versions = true")
    assert sorted(assignments(study, "duel", 1)[0][1]["order"][0]) == ["a", "z"]
    control = block("detection", "glance", 'pictures = "ads/a.png"', "durations_ms = [17, 50, 100]")
    with pytest.raises(UserError, match="leaves some people 0 ad"):
        assignments(
            study_of(tmp_path, TWO_CELLS + control + 'versions = { x = { A = "a", B = [] } }'), "glance", 1
        )
