"""Replayed frames and films, against gaze that was planted on known pictures."""

import shutil

import av
import numpy as np
import pytest
from exported import (
    copied,
    showing_video,
    simulated_study,
    steady_gaze,
    video_folder,
    write_session,
)
from magazines import MARKER, make_magazine
from numbered_clip import read_number

from adgaze.analysis import analyze, export_mp4, load_participant, load_study
from adgaze.analysis.replay.charts import region_shares
from adgaze.analysis.replay.clip import inside, painted, place
from adgaze.analysis.replay.library import Library
from adgaze.analysis.replay.painter import Overlays, paint
from adgaze.analysis.replay.viewings import FilmChoice
from adgaze.core.errors import UserError
from adgaze.core.scenes import Layer
from adgaze.core.screen import Rect
from adgaze.stimuli.shown.store import store_folder
from adgaze.stimuli.video import open_video, read_sound

BARE = Overlays(gaze=False)


def frame(library, clip, time_s, overlays=BARE):
    return np.asarray(paint(clip, library.pictures, time_s, 960, overlays)).astype(int)


def centre(mask):
    """In pixels of the screen, which is twice the frame."""
    assert mask.any()
    return pytest.approx(2 * (np.argwhere(mask).mean(axis=0)[::-1] + 0.5), abs=8)


def drawn(library, clip, time_s, overlays):
    return abs(frame(library, clip, time_s, overlays) - frame(library, clip, time_s)).max(axis=2) > 0


def red(pixels):
    return (pixels[..., 0] > 200) & (pixels[..., 1:] < 60).all(axis=2)


def film(path):
    with av.open(path) as container:
        return [one.to_image() for one in container.decode(video=0)]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A looks left and then right. B's video stalls for a second. C is excluded."""
    folder = video_folder(tmp_path_factory.mktemp("planted"))
    with (folder / "study.toml").open("a") as file:
        file.write('[exclusions]\nparticipants = { C = "asleep" }\n')
    gaze = steady_gaze(10, 16, 600, 200)
    gaze["x_px"][gaze["time_s"] >= 12] = 1300
    write_session(folder / "sessions/A.h5", [showing_video(11)], gaze=gaze)
    gaze = steady_gaze(50, 56, 400, 900)
    gaze["x_px"][gaze["time_s"] >= 53] = 1500
    stalled = showing_video(51, [0, 1, 2, *[3] * 11, *range(4, 20)])
    write_session(folder / "sessions/B.h5", [stalled], gaze=gaze)
    write_session(folder / "sessions/C.h5", [showing_video(11)], gaze=steady_gaze(10, 16, 960, 300))
    (folder / "sessions/D.h5").write_bytes(b"damaged")
    return folder


def test_everyone_is_timed_by_the_frames_that_they_saw_and_the_excluded_are_left_out(planted):
    library = Library(planted)
    clip = library.choose(stimulus="ad")[1].build()
    for time_s, expected in (0.85, [(400, 900), (600, 200)]), (1.15, [(1300, 200), (1500, 900)]):
        points = place(clip.looks, clip.scene_at(time_s), time_s - 0.05, time_s)[:, 2:4]
        assert np.unique(points.round(), axis=0).tolist() == [list(point) for point in expected]
        assert centre(drawn(library, clip, time_s, Overlays())[:270]) == min(expected, key=lambda p: p[1])
    assert "2 people" in clip.caption and "D.h5" in library.notes_on(clip)[0]
    assert "asleep" in library.clip("C", "viewing1/ad").notes[0]


def test_a_film_has_the_right_frames_gaze_and_sound(planted, tmp_path, adgaze):
    adgaze(
        "replay",
        planted / "sessions/B.h5",
        "--stimulus",
        "ad",
        "--mp4",
        tmp_path / "b.mp4",
        "--width-px",
        480,
    )
    frames = film(tmp_path / "b.mp4")
    numbers = [read_number(one.crop((60, 0, 420, 270))) for one in frames]
    assert numbers == list(np.repeat([0, 1, 2, *[3] * 11, *range(4, 20)], 3))
    pixels = np.asarray(frames[1]).astype(int)
    assert centre((pixels[..., 0] - pixels[..., 2] > 60).repeat(2, 0).repeat(2, 1)) == (400, 900)
    sound = abs(read_sound(open_video(tmp_path / "b.mp4"), 1000 * 8)[:, 0])
    assert np.argmax(sound > 0.1) / 8000 == pytest.approx(0.5, abs=0.03)


def test_only_simulated_films_are_marked(planted, tmp_path_factory, tmp_path):
    for name, study in ("real", load_study(planted)), ("made", simulated_study(tmp_path_factory, "video")):
        export_mp4(study, tmp_path / f"{name}.mp4", stimulus="ad", attention=True, width_px=320)
        corners = np.array([one.getpixel((318, 1)) for one in film(tmp_path / f"{name}.mp4")])
        assert set(abs(corners - (255, 227, 184)).max(axis=1) < 30) == {name == "made"}


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.avi", {"stimulus": "ad"}, "must end in .mp4"),
        ("study.toml.mp4", {"stimulus": "ad"}, "never overwrites"),
        ("a.mp4", {"stimulus": "add"}, "Did you mean 'ad'"),
        ("a.mp4", {"trial": "viewing1/add"}, "Did you mean 'viewing1/ad'"),
        ("a.mp4", {"participant": "Z"}, "no session of 'Z'"),
        ("a.mp4", {"participant": "A"}, "Say what to film"),
        ("a.mp4", {"stimulus": "ad", "width_px": 10**6}, "width"),
        ("a.mp4", {"simulated": True}, "no session to replay"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(planted, tmp_path, name, options, words):
    (tmp_path / "study.toml.mp4").write_text("mine")
    with pytest.raises(UserError, match=words):
        export_mp4(planted, tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("lost", ["study", "video"])
def test_without_its_pictures_gaze_is_replayed_over_outlines(planted, tmp_path, lost):
    if lost == "study":
        library = Library(shutil.copy(planted / "sessions/A.h5", tmp_path))
    else:
        shutil.rmtree((folder := copied(load_study(planted), tmp_path / "copy").folder) / "ads")
        library = Library(folder / "sessions/A.h5")
    clip = library.choose()[1].build()
    assert centre(frame(library, clip, 0.2).min(axis=2) > 200) == (960, 540)
    assert centre(drawn(library, clip, 0.2, Overlays())) == (600, 200)
    assert "outline" in " ".join(library.notes_on(clip))
    assert library.pictures.sound(clip) is None


def test_a_recording_without_trials_can_be_replayed(tmp_path):
    library = Library(write_session(tmp_path / "a.h5", gaze=steady_gaze(5, 7, 300, 700)))
    assert centre(drawn(library, library.choose()[1].build(), 0.5, Overlays())) == (300, 700)


def test_a_stimulus_that_has_changed_is_replayed_from_its_copy_or_else_named(tmp_path_factory, tmp_path):
    study = copied(simulated_study(tmp_path_factory, "video"), tmp_path / "copy")
    clip = Library(study).choose("sim001")[1].build()
    assert Library(study).notes_on(clip) == []
    shown = (study.folder / "ads/ad.mp4").read_bytes()
    shutil.copy(video_folder(tmp_path / "other") / "ads/ad.mp4", study.folder / "ads")
    library = Library(study)
    ((_, video),) = library.pictures.sounds(clip := library.choose("sim001")[1].build())
    assert video.path.read_bytes() == shown and library.notes_on(clip) == []
    shutil.rmtree(store_folder(study))
    assert "ads/ad.mp4" in Library(study).notes_on(clip)[0]


def test_gaze_on_a_zoomed_page_stays_on_what_was_looked_at(tmp_path):
    folder = make_magazine(tmp_path / "study", pages=3).folder
    left, right = (Layer(f"page-p{n}", Rect(x, 0, 810, 1080), (600, 800)) for n, x in ((2, 150), (3, 960)))
    zoomed = Layer("page-p2", Rect(-100, -300, 2430, 3240), (600, 800), Rect(80, 0, 1760, 1080))
    marker_px = [np.add(one.rect[:2], np.multiply(one.rect[2:], MARKER)) for one in (left, zoomed)]
    gaze = steady_gaze(0, 4, *marker_px[0])
    gaze["x_px"][gaze["time_s"] >= 2], gaze["y_px"][gaze["time_s"] >= 2] = marker_px[1]
    scenes = [(1, [left, right]), (2, [zoomed]), (3, [])]
    write_session(folder / "sessions/A.h5", [("reading/p2", {"kind": "reading"}, scenes)], gaze=gaze)
    library, heat = Library(folder), Overlays(False, True)
    own = library.clip("A", "reading/p2")
    assert centre(red(frame(library, own, 1.5))) == marker_px[1]
    # What was looked at before the zoom is carried along with it.
    assert centre(drawn(library, own, 1.001, heat)) == marker_px[1]
    (entry,) = library.entries("")
    pooled = entry.build()
    assert entry.stimuli == ("page-p2", "page-p3") and pooled.duration_s == pytest.approx(2)
    marker = np.argwhere(red(frame(library, pooled, 0))[:, :480]).mean(axis=0)[::-1]
    assert centre(drawn(library, pooled, 2, heat)) == 2 * marker
    assert set(np.sum(list(pooled.charts["regions"].values()), axis=0)[1:-1].round(1)) == {1}


def test_gaze_on_web_ads_lands_on_them_wherever_they_scroll_or_float(tmp_path_factory):
    study = simulated_study(tmp_path_factory, "web")
    library, person = Library(study), load_participant(study, "sim001")
    pages = person.session.trials.query("kind == 'page' and experience != 'no-ads'")
    assert len(pages) == 3
    for trial, stimulus in zip(pages["trial"], pages["stimulus"], strict=True):
        own, pooled = library.clip("sim001", trial), library.choose(stimulus=stimulus)[1].build()
        ads_s = np.concatenate([rows[:, 0] for anchor, rows in own.looks.items() if anchor[1] == "ad"])
        layers = pooled.scene_at(0)
        points = place(pooled.looks, layers, -1, np.inf)
        points = points[abs(points[:, :1] - ads_s).min(axis=1) < 1e-4, 2:4]
        assert len(points) == len(ads_s) > 0
        if "popup" in stimulus:  # its picture outlines the ad in red
            corners = 2 * np.argwhere(red(frame(library, pooled, 0)))[:, ::-1]
            corners = corners[inside(painted(layers[-1]), corners)]
            boxes = [(corners.min(axis=0), corners.max(axis=0))]
        else:
            fractions = [np.array(region.points) for region in pooled.regions.stimuli[stimulus].regions]
            boxes = [box * one.rect[2:] + one.rect[:2] for box in fractions for one in layers]
        assert np.any([((points > a - 1) & (points < b + 1)).all(axis=1) for a, b in boxes], axis=0).all()
        frame(library, own, ads_s[len(ads_s) // 2], Overlays(True, True, True))
    assert library.pictures.missing == {}


def test_the_dispersion_curve_is_the_reports(tmp_path_factory):
    study = simulated_study(tmp_path_factory, "video")
    library, tables = Library(study), analyze(study).tables
    for who, name, index in ("", "both/ad", "igdi"), ("sim002", "viewing2/ad", "igdi_within_2"):
        chart = library.clip(who, name).charts["dispersion"]
        assert chart["igdi"] == pytest.approx(tables["igdi"][index][0])
        passages = tables["passages"][tables["passages"]["index"] == index]
        assert [one[0] for one in chart["passages"]] == list(passages["start_s"]) != []


@pytest.mark.parametrize("choice", [FilmChoice("viewing2/ad", ""), FilmChoice("", "ad")])
def test_reading_only_what_a_film_needs_gives_the_same_clip(tmp_path_factory, choice):
    study = simulated_study(tmp_path_factory, "video")
    whole, partial = (Library(study, film=film) for film in (None, choice))
    assert [one.title for one in partial.entries("")] == [one.title for one in whole.entries("")]
    expected, clip = (library.choose("", *choice)[1].build() for library in (whole, partial))
    assert clip.caption == expected.caption and clip.looks
    np.testing.assert_equal(clip.looks, expected.looks)


def test_steady_gaze_gives_a_steady_share():
    time_s = np.repeat(np.arange(1, 3, 1 / 60), 2)
    region = np.array(["brand", ""] * 120, object)
    shares = np.array(region_shares(time_s, region, 4.07, 1 / 60, 2)["brand"])
    assert set(shares[22:58]) == {0.5} and not shares[:18].any() and not shares[61:].any()
