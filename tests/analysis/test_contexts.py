"""A player and a saved page, from simulated sessions to results, against what was planted."""

import shutil
from contextlib import closing

import av
import numpy as np
import pandas as pd
import pytest
from saved_pages import BLUE, CYAN, MAGENTA, RED, YELLOW, study_of, write_page, write_player
from sittings import once, sit

from adgaze.analysis import analyze, export_mp4, load_participant, load_study
from adgaze.analysis.blocks import analysis_of
from adgaze.analysis.blocks.video.timeline_table import video_timeline
from adgaze.analysis.export.results import data_dictionary
from adgaze.analysis.replay.library import Library
from adgaze.analysis.replay.painter import Overlays, paint
from adgaze.analysis.replay.viewings import person_viewings
from adgaze.analysis.report.views import study_views
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect
from adgaze.core.session import read_session
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.catalogue import Catalogue

LIKING = [{"name": "liking", "type": "scale", "text": "Like it?", "options": ["No", "A bit", "Yes"]}]
REGIONS = """
[stimuli]
box.regions = [{ name = "logo", points = [[0, 0], [0.5, 0.5]] }]
wide_a.regions = [{ name = "logo", points = [[0, 0], [0.5, 1]] }]
"""
BOX, WIDE = "block/page/box", "block/page/wide_a"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contexts")
    player, page = write_player(folder, ad_s=5) | {"questions": LIKING}, write_page(folder)
    (folder / "banners/wide.png").rename(folder / "banners/wide_a.png")
    shutil.copy(folder / "banners/wide_a.png", folder / "banners/wide_b.png")
    page["versions"] = {"wide": {"A": "wide_a", "B": "wide_b"}}
    (folder / "regions.toml").write_text(REGIONS)
    (folder / "rig.toml").write_text('[ppg]\nsource = "none"')
    study = study_of(folder, player, page, conditions={"version": ["A", "B"]})
    simulate(folder, 4)
    return study


@pytest.fixture(scope="module")
def results(study):
    return analyze(study)


def truth(study, table):
    sessions = map(read_session, sorted(study.sessions_folder.glob("*.h5")))
    rows = pd.concat(
        one[table].assign(participant=one.participant) for one in sessions if table in one.tables
    )
    return rows.assign(stimulus=rows["stimulus"].str.rpartition("/")[2]).set_index(
        ["participant", "stimulus"]
    )


def test_skips_and_who_is_still_watching_are_those_planted(study, results):
    planted = truth(study, "truth_skips")["skip_s"]
    ads = results.tables["context_ads"].query("block == 'player'").set_index(["participant", "stimulus"])
    assert 0 < len(planted) < len(ads) == 8
    assert set(ads.index[ads["skipped"] == 1]) == set(planted.index) == set(ads.index[ads["completed"] == 0])
    np.testing.assert_allclose(ads["skip_s"][planted.index], planted, atol=0.06)
    np.testing.assert_allclose(ads["skip_delay_s"][planted.index], planted - 1, atol=0.06)
    watched_s = planted.reindex(ads.index, fill_value=5)
    np.testing.assert_allclose(ads["watched_s"], watched_s, atol=0.06)
    assert (ads["viewable"] == (watched_s >= 2)).all()
    curves = results.tables["timeline"].query(
        "measure == 'watching' and span == 'second' and block == 'player'"
    )
    for stimulus, curve in curves.groupby("stimulus"):
        expected = [(watched_s.xs(stimulus, level=1) >= second + 0.5).mean() for second in range(5)]
        assert curve["mean"].tolist() == expected and set(curve["people"]) == {4}
    # Each ad has each break equally often, and the whole programme plays around them.
    assert ads.groupby(["stimulus", "place"]).size().tolist() == [2] * 4
    np.testing.assert_allclose(
        ads["visit_s"], 4 + ads.groupby("participant")["watched_s"].transform("sum"), atol=0.2
    )
    measures = results.tables["measures"].query("block == 'player'")
    assert measures.query("measure == 'liking'").groupby("ad").size().to_dict() == {"first": 4, "second": 4}
    assert measures.query("measure == 'skip_s'")["reason"].value_counts()["not skipped"] == 8 - len(planted)


def test_looking_at_a_pages_ads_is_recovered_and_mapped(study, results):
    planted = truth(study, "truth_looking")["looking_s"]
    ads = results.tables["context_ads"].query("block == 'page'").set_index(["participant", "stimulus"])
    assert ads.groupby(["ad", "version", "place"]).size().to_dict() == {
        ("box", "", "side"): 4,
        ("wide", "A", "banner"): 2,
        ("wide", "B", "banner"): 2,
    }
    assert planted.max() > 1
    np.testing.assert_allclose(ads["dwell_s"][planted.index], planted, atol=0.45, rtol=0.15)
    # The side column sticks, and yet all gaze on its ad lies in its slot on the page.
    fixations = results.tables["fixations"].query("stimulus == @BOX")[["participant", "onset_s"]]
    on_box = results.tables["page_looks"].merge(fixations)
    [page] = [view for view in study_views(Catalogue(results.study), results.tables) if view.page == "page"]
    picture = page.picture()
    under = {picture.getpixel((x_px, y_px)) for x_px, y_px in on_box[["x_px", "y_px"]].to_numpy()}
    assert len(on_box) == len(fixations) > 0 and (241, 242, 244) in under
    assert np.ptp(on_box["x_px"]) <= 300 and np.ptp(on_box["y_px"]) <= 250
    assert (data_dictionary(results.tables)["description"] != "").all()


def rewritten(study, steps):
    """A person whose visit to the page has these scenes: rows of a length, layers, and where they looked."""
    person = load_participant(study, "sim001")
    session, trial = person.session, "block/page/page"
    start_s, scenes, gaze = session.shown_spans.at[trial, "onset_s"], session["scenes"], session["gaze"]
    times_s = start_s + np.cumsum([0, *(length_s for length_s, _, _ in steps)])
    page = Layer(scenes["stimulus"][scenes["trial"] == trial].iloc[0], Rect(0, 0, 1920, 1080), (1920, 1080))
    stacks = [*([page, *layers] for _, layers, _ in steps), []]
    own = pd.DataFrame(scene_columns(list(zip(times_s, stacks, strict=True)), trial))
    session.tables["scenes"] = pd.concat([scenes[scenes["time_s"] < start_s], own], ignore_index=True)
    time_s = np.arange(start_s + 0.001, times_s[-1], 1 / 120)
    x_px, y_px = np.array([look for _, _, look in steps], float)[np.searchsorted(times_s, time_s) - 1].T
    planted = pd.DataFrame({"time_s": time_s, "x_px": x_px, "y_px": y_px})
    session.tables["gaze"] = pd.concat([gaze[gaze["time_s"] < start_s], planted], ignore_index=True)
    person.exclusions = pd.DataFrame(columns=["trial", "measure", "rule", "reason"])
    analysis = analysis_of(study, study.blocks[1])
    return person, analysis.measure(person, analysis.attention(person))


def box_at(y_px, media_time_s):
    return [Layer(BOX, Rect(600, y_px, 300, 250), (120, 100), media_time_s=media_time_s)]


def playing(from_s, to_s, y_px, look):
    """While it scrolls up by a pixel a frame. `look` counts from the ad's corner."""
    frames = enumerate(range(round(10 * from_s), round(10 * to_s)))
    return [
        (0.1, box_at(y_px - at, frame / 10), (600 + look[0], y_px - at + look[1])) for at, frame in frames
    ]


LOGO, REST, AWAY = (70, 60), (230, 190), (-300, 0)
# In the ad's own time, the first play has the eyes on the rest of it, then on the logo, and then away.
# Whenever the ad stands still or repeats, they are on the logo, which the timeline must not count.
STOP_AND_GO = [
    (1.9, box_at(700, 0), (670, 760)),
    *playing(0, 1, 700, REST),
    (2.0, box_at(500, 1), (670, 560)),
    *playing(1, 1.5, 500, LOGO),
    (1.3, [], (670, 560)),
    *playing(1.5, 2, 100, LOGO),
    *playing(2, 3, 95, AWAY),
]


def test_a_videos_timeline_is_in_its_own_time_through_pauses_scrolling_and_loops(study):
    person, rows = rewritten(study, [*STOP_AND_GO, *playing(0, 2.5, 85, LOGO)])
    table = video_timeline(rows.moments[BOX].assign(participant="one"), None, np.zeros(1))
    seconds = table.query("span == 'second'").pivot(index="measure", columns="time_s", values="mean")
    expected = {"watching": [1, 1, 1], "on_ad": [1, 1, 0], "region_share": [0, 1, 0], "tracked": [1, 1, 1]}
    np.testing.assert_allclose(seconds.loc[list(expected)], list(expected.values()), atol=0.02)
    box = rows.ads.set_index("stimulus").loc["box"]
    assert box[["watched_s", "played_s", "completed", "viewable"]].tolist() == pytest.approx([3, 5.5, 1, 1])
    # The region's own total has all the time on it, as one number.
    logo = rows.attention.set_index(["stimulus", "region"]).loc[BOX, "logo"]
    assert logo["dwell_s"] == pytest.approx(1.9 + 2 + 1 + 2.5, abs=0.05)
    # The pooled replay has the same time, and the ad's own coordinates.
    [viewing] = [one for one in person_viewings(person) if one.stimuli == (BOX,)]
    on_logo = viewing.samples.query("region == 'logo'")
    assert on_logo["time_s"].agg(["min", "max"]).tolist() == pytest.approx([1, 2], abs=0.02)
    np.testing.assert_allclose(on_logo[["x_fraction", "y_fraction"]].mean(), (70 / 300, 60 / 250), atol=1e-3)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        # In view for long, but never playing for two seconds on end.
        (STOP_AND_GO, {"viewable": 0, "in_view_s": 6.9, "watched_s": 3}),
        (playing(0, 2.1, 500, REST), {"viewable": 1, "in_view_s": 2.1, "watched_s": 2.1, "completed": 0}),
        (playing(0, 3, 990, REST), {"viewable": 0, "in_view_s": 0, "reached": 1}),
        ([(3, box_at(500, 0), (0, 0))], {"viewable": 0, "in_view_s": 3, "watched_s": 0}),
        ([(3, [], (0, 0))], {"viewable": 0, "reached": 0, "watched_s": 0}),
    ],
)
def test_a_video_is_viewable_only_by_the_rule(study, steps, expected):
    box = rewritten(study, steps)[1].ads.set_index("stimulus").loc["box"]
    assert box[list(expected)].to_dict() == pytest.approx(expected)


def test_what_floats_over_an_ad_takes_from_its_share_in_view(study):
    def under(*covers):
        headers = [Layer(f"surround/{at}", Rect(*cover), cover[2:]) for at, cover in enumerate(covers)]
        return [Layer(WIDE, Rect(0, 0, 728, 90), (728, 90)), *headers]

    # Two that overlap hide 44 rows between them, and the last hides 46 of the 90.
    steps = [(0.6, under((0, 0, 900, 40), (0, 4, 900, 40)), (9, 9)), (2, under((0, 0, 900, 46)), (9, 9))]
    wide = rewritten(study, steps)[1].ads.set_index("stimulus").loc["wide_a"]
    assert wide[["in_view_s", "viewable", "dwell_s"]].tolist() == pytest.approx([0.6, 0, 0])


def test_replays_and_films_show_what_was_on_the_screen(study, results, tmp_path):
    library = Library(study)
    ads = results.tables["context_ads"].query("participant == 'sim001' and block == 'player'")
    first, second = ads.to_dict("records")
    colours = {"first": YELLOW, "second": CYAN}

    def colour_at(clip, time_s, x_px, y_px):
        frame = paint(clip, library.pictures, time_s, 480, Overlays(gaze=False))
        return pytest.approx(frame.getpixel((x_px // 4, y_px // 4)), abs=6)

    with closing(library.pictures):
        clip = library.clip("sim001", "block/player/player")
        times_s = np.cumsum([0, first["watched_s"], 2, second["watched_s"]])
        shown = [colours[first["stimulus"]], BLUE, colours[second["stimulus"]], BLUE]
        assert [colour_at(clip, time_s + 0.3, 960, 400) for time_s in times_s] == shown
        heard = sorted((one.start_s + one.from_s, one.from_s) for one in clip.sounds)
        np.testing.assert_allclose(heard, np.c_[times_s, [0, 0, 0, 2]], atol=0.15)
        clip = library.clip("sim001", "block/page/page")
        assert [colour_at(clip, 0, 960, y_px) for y_px in (30, 200)] == [RED, MAGENTA] and not clip.sounds
        assert library.clip("", "saved_page/page").looks and not library.pictures.missing
    export_mp4(study, tmp_path / "box.mp4", stimulus="box", width_px=160)
    with av.open(tmp_path / "box.mp4") as film:
        assert film.streams.video[0].frames == 90


def test_an_interrupted_visit_is_shown_again_and_gives_no_skip_times(study, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "study", ignore=shutil.ignore_patterns("simulated"))
    study = load_study(folder, simulated=True)

    began_s = {}

    def in_programme(stage):
        return (
            stage.trial == "block/player/player" and stage.now() > began_s.setdefault("", stage.now()) + 5.5
        )

    assert sit(study, "P1", once(in_programme, "abort", "abort"))[0] == "aborted"
    assert sit(study, "P1", resume=True)[0] == "complete"
    # A file that is renamed afterwards keeps its data.
    (folder / "banners/box.mp4").rename(folder / "banners/square.mp4")
    person = load_participant(study, "P1")
    player, page = (
        analysis.measure(person, analysis.attention(person))
        for analysis in (analysis_of(person.study, block) for block in study.blocks)
    )
    assert player.ads["repeated"].all() and not player.moments
    assert player.ads[["skipped", "watched_s", "dwell_s"]].isna().all(axis=None)
    assert len(person.answers_in(study.blocks[0])) == 2
    assert page.ads.set_index("stimulus").at["square", "viewable"] == 1
