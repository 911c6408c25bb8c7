"""Simulated studies whose versions differ in brightness, in a planted dilation, or in both."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import ttest_ind

from adgaze.analysis import load_participant
from adgaze.analysis.blocks import analysis_of
from adgaze.analysis.measures.table import block_measures
from adgaze.analysis.pupil.adjustment import INSEPARABLE, LIGHT_UNKNOWN
from adgaze.analysis.study.pipeline import study_scores
from adgaze.analysis.study.pupil_course import NOT_IN_MM
from adgaze.analysis.study.variables import check_result_settings
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect
from adgaze.experiment.cohort import simulate
from adgaze.stimuli import light
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.video import survey
from adgaze.stimuli.video.writer import write_video

PLANTED_MM = 0.5
# The greys of each ad's versions A and B. B of the last two also widens the pupil.
GREYS = {"brighter": (90, 200), "darker": (170, 60), "stirring": (140, 140), "both": (120, 160)}
STUDY = """
title = "Light"
[conditions]
version = ["A", "B"]
[results]
primary = ["pupil_adjusted_mm"]
"""
RIG = '[gaze]\nsource = "simulated"\n[ppg]\nsource = "none"\n'
BLOCKS = {
    "stills": 'pictures = "stills"\nduration_s = 5',
    "video": 'ads = "video"\nviewings = 1\nbaseline_s = 0\nquestions = []',
}


def make_study(folder, kinds=tuple(BLOCKS), greys=GREYS, others=(30, 130, 230)):
    text = STUDY
    for kind in kinds:
        (folder / kind).mkdir(parents=True)
        versions = [f'{kind}_{ad} = {{ A = "{kind}_{ad}_A", B = "{kind}_{ad}_B" }}' for ad in greys]
        text += f'[[blocks]]\nkind = "{kind}"\nname = "{kind}"\n{BLOCKS[kind]}\n'
        text += f"versions = {{ {', '.join(versions)} }}\n"
        for grey in others if kind == "stills" else ():
            Image.new("L", (64, 48), grey).save(folder / kind / f"other_{grey}.png")
        for seed, (ad, levels) in enumerate(greys.items()):
            shots = np.random.default_rng(seed).uniform(0.5, 1.25, 6)
            for version, grey in zip("AB", levels, strict=True):
                path = folder / kind / f"{kind}_{ad}_{version}"
                if kind == "stills":
                    Image.new("L", (64, 48), grey).save(path.with_suffix(".png"))
                else:
                    frames = (Image.new("RGB", (64, 48), (int(grey * one),) * 3) for one in shots.repeat(10))
                    write_video(path.with_suffix(".mp4"), frames, Fraction(5))
    for ad in (f"{kind}_{ad}" for kind in kinds for ad in ("stirring", "both") if ad in greys):
        text += f'[[simulation.effects]]\nad = "{ad}"\nversion = "B"\npupil_mm = {PLANTED_MM}\n'
    (folder / "study.toml").write_text(text, encoding="utf-8")
    (folder / "rig.toml").write_text(RIG, encoding="utf-8")
    return folder


def scored(folder, people, seed=0):
    simulate(folder, people, seed=seed)
    return study_scores(load_study(folder, simulated=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("light"))


@pytest.fixture(scope="module")
def results(folder):
    return scored(folder, 20)


def compared(results, ad):
    return results.scores.comparisons.query("ad == @ad and by == 'version' and measure.str.contains('pupil')")


@pytest.mark.parametrize("kind", BLOCKS)
@pytest.mark.parametrize("ad", ["brighter", "darker"])
def test_brightness_alone_moves_the_pupil_and_is_no_finding(results, kind, ad):
    rows = results.measured.common.measures.query(f"ad == '{kind}_{ad}'")
    by_version = rows.pivot_table("value", ["version", "participant"], "measure")
    a, b = by_version.loc["A"], by_version.loc["B"]
    assert ttest_ind(a["pupil_change_mm"], b["pupil_change_mm"]).pvalue < 0.001
    (row,) = compared(results, f"{kind}_{ad}").itertuples()
    assert row.measure == "pupil_adjusted_mm" and row.low < 0 < row.high and not row.reliable
    assert abs(row.difference) < 0.4 * abs((a.mean() - b.mean())["pupil_change_mm"])


@pytest.mark.parametrize("kind", BLOCKS)
@pytest.mark.parametrize("ad", ["stirring", "both"])
def test_a_planted_dilation_is_found_with_or_without_more_light(results, kind, ad):
    (row,) = compared(results, f"{kind}_{ad}").itertuples()
    # The pupil takes a moment to widen.
    assert row.reliable and row.low < -0.9 * PLANTED_MM < row.high


def test_the_lights_share_has_an_interval_that_a_share_can_have(results):
    rows = results.scores.scorecards.query("measure == 'pupil_light_explained'")
    assert rows["high"].max() <= 1
    # A skewed amount's interval reaches further up than down, and far beyond 1 with few people.
    inside = rows.query("0 < low and high < 1")
    assert len(inside) and np.allclose((inside["low"] + inside["high"]) / 2, inside["mean"])


def test_the_raw_change_cannot_be_primary(tmp_path):
    path = make_study(tmp_path, ["stills"]) / "study.toml"
    path.write_text(path.read_text("utf-8").replace("pupil_adjusted_mm", "pupil_change_mm"), "utf-8")
    with pytest.raises(UserError, match="rests on brightness"):
        check_result_settings(load_study(tmp_path))


def pupil_rows(person, block):
    block = next(one for one in person.study.blocks if one.name == block)
    rows = block_measures(person, block, analysis_of(person.study, block).attention(person), pd.DataFrame())
    return rows[rows["measure"].str.startswith("pupil")].set_index(["measure", "ad"])


def someone(folder):
    return load_participant(load_study(folder, simulated=True), "sim001")


def test_stills_that_all_have_versions_get_no_adjusted_number(tmp_path):
    simulate(make_study(tmp_path, ["stills"], others=()), 1)
    rows = pupil_rows(someone(tmp_path), "stills")
    assert rows.loc["pupil_change_mm", "value"].notna().all()
    assert rows.loc[("pupil_adjusted_mm", "stills_stirring"), "reason"] == INSEPARABLE


def test_other_units_and_imports_say_why_there_is_no_number(folder, results):
    person = someone(folder)
    person.session["gaze"][["left_pupil_mm", "right_pupil_mm"]] *= 300
    rows = pupil_rows(person, "video")
    assert rows["value"].isna().all() and set(rows["reason"]) == {NOT_IN_MM}

    person = someone(folder)
    person.session.attrs["origin"] = "imported"
    rows = pupil_rows(person, "video")
    assert set(rows.loc["pupil_change_mm", "reason"]) == {""}
    assert set(rows.loc["pupil_adjusted_mm", "reason"]) == {LIGHT_UNKNOWN}

    person = someone(folder)
    person.session["gaze"][["left_pupil_mm", "right_pupil_mm"]] = np.nan
    assert pupil_rows(person, "video").empty


def test_the_screens_light_counts_bars_zoom_and_frames_and_is_measured_once(tmp_path, monkeypatch):
    make_study(tmp_path, greys={"plain": (0, 0)}, others=())
    halves = Image.new("RGB", (64, 48), "black")
    halves.paste("#00ff00", (0, 0, 32, 48))
    halves.save(tmp_path / "stills" / "halves.png")
    frames = (Image.new("RGB", (64, 48), colour) for colour in ("black", "white"))
    write_video(tmp_path / "video" / "flash.mp4", frames, Fraction(1))
    catalogue = Catalogue(load_study(tmp_path))
    ids = {one.name: one.id for one in catalogue.stimuli}
    screen, left, size_px = Rect(0, 0, 200, 100), Rect(0, 0, 100, 100), (64, 48)
    scenes = [
        [],
        [Layer(ids["halves"], left, size_px)],
        [Layer(ids["halves"], Rect(0, -50, 800, 400), size_px)],
        [Layer(ids["flash"], left, size_px, media_time_s=0)],
        [Layer(ids["flash"], left, size_px, media_time_s=1)],
        [Layer("a web page", screen, size_px)],
    ]
    grey, green = 0.2159, 0.7152  # of #808080 and #00ff00, by the sRGB standard
    expected = [grey, grey / 2 + green / 4, green, grey / 2, grey / 2 + 0.5, np.nan]

    def check():
        light.kept_arrays.cache_clear()
        columns = scene_columns(list(enumerate(scenes)), "")
        assert light.scene_luminance(columns, screen, "#808080", catalogue)[1] == pytest.approx(
            expected, abs=0.01, nan_ok=True
        )

    check()
    for spoil in (lambda whole: whole[:-4], lambda whole: whole[:185] + b"?" * 12 + whole[197:]):
        assert (kept := list((tmp_path / "cache/measured").iterdir()))
        for path in kept:
            path.write_bytes(spoil(path.read_bytes()))
        check()
    monkeypatch.setattr(survey, "read_frames", None)
    check()
