"""Tables that would give a wrong number if taken at their word get the right one, or a refusal."""

import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from planted_gaze import planted_cohort

from adgaze.acquisition.importers import import_recording, read_gaze
from adgaze.analysis import (
    Screen,
    detect_fixations,
    fixations_by_recording,
    gaze_divergence,
    igdi_by_video,
    rank_items,
    signal_detection,
)
from adgaze.analysis.bar.exposures import read_exposures
from adgaze.analysis.bar.names import AREAS
from adgaze.analysis.bar.simulate import simulate_exposures
from adgaze.configs.columns import ColumnMapping
from adgaze.core.errors import UserError
from adgaze.core.positions import is_position
from adgaze.experiment.cohort import simulate

SCREEN = Screen(1920, 1080, 510, 287, 650)
GEOMETRY = ("--screen-px", "1920x1080", "--screen-mm", "510x287", "--distance-mm", 650)
POSITION = ["x_px", "y_px"]
GAZE = planted_cohort(4, 6, lost=0.1).assign(video="ad")
PEOPLE = GAZE.participant.unique()
ONE_VIEWING = (GAZE.participant == PEOPLE[0]) & (GAZE.viewing == 1)


def saved(folder, table, name="table.csv"):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_brand_named_total_keeps_its_row(adgaze, tmp_path):
    rows = "a,b,wins_a,wins_b\nShell,BP,3,7\nShell,Total,4,6\nBP,Total,7,3\n"
    adgaze("rank", saved(tmp_path, rows), "--out", tmp_path / "out.csv")
    renamed = pd.read_csv(saved(tmp_path, rows.replace("Total", "Texaco")))
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").ability, rank_items(renamed).table.ability)


def test_a_row_of_totals_is_neither_dropped_nor_counted(adgaze, tmp_path):
    rows = "participant,hits,misses,false_alarms,correct_rejections\na,8,2,3,7\nb,7,3,1,9\nTotal,15,5,4,16\n"
    assert "row 4 seems to hold the totals" in adgaze("sdt", saved(tmp_path, rows), status=2).stderr


CODES = [(-1, -1), (-32768, -32768), (0, 0), (9999, 9999), (999, 999), (-1920, -1080), (0, 1080), (-5, -5)]


def coded(x_px, y_px):
    return GAZE.fillna({"x_px": x_px, "y_px": y_px})


@pytest.mark.parametrize("code", [*CODES, (5000, 5000), (-1, GAZE.time_s + 500)], ids=range(10))
def test_a_code_for_loss_is_loss(code):
    samples = coded(*code)
    assert GAZE.x_px.hasnans and not samples.x_px.hasnans
    pd.testing.assert_frame_equal(*(igdi_by_video(one, resamples=0) for one in (samples, GAZE)))
    pd.testing.assert_frame_equal(*(fixations_by_recording(one, SCREEN) for one in (samples, GAZE)))


@pytest.mark.parametrize("command", [["igdi"], ["fixations", *GEOMETRY]], ids=["igdi", "fixations"])
def test_commands_give_the_same_for_every_code(adgaze, tmp_path, command):
    files = [saved(tmp_path, coded(*code), f"{at}.csv") for at, code in enumerate(CODES)]
    adgaze(*command, saved(tmp_path, GAZE), *files, "--out", tmp_path / "out.csv")
    results = pd.read_csv(tmp_path / "out.csv", index_col="file")
    for path in files:
        assert results.loc[[path.name]].to_csv(index=False) == results.loc[["table.csv"]].to_csv(index=False)


@pytest.mark.parametrize("code", [-1, -32768, -7])
def test_a_code_is_found_in_a_mappings_own_unit(tmp_path, code):
    shares = (GAZE.loc[ONE_VIEWING, ["time_s", *POSITION]] / [1, 1920, 1080]).fillna(code)
    mapping = ColumnMapping(time=1, time_unit="s", x=2, y=3, units="share", origin="top-left")
    gaze, _ = read_gaze(saved(tmp_path, shares), SCREEN, mapping)
    np.testing.assert_allclose(gaze[POSITION], GAZE.loc[ONE_VIEWING, POSITION])


def test_gaze_beyond_the_screen_at_its_edge_or_without_noise_is_kept():
    rng = np.random.default_rng(0)
    x_px, y_px = rng.normal(-300, 2, 600).round(), rng.normal(6000, 2, 600).round()
    assert is_position(x_px, y_px).all()
    assert is_position(rng.normal(0, 200, 600).clip(0), rng.normal(500, 50, 600)).all()
    assert is_position(np.repeat([-200.0, 300, 700], 50), np.repeat([-50.0, 0, 400], 50)).all()


def test_real_gaze_loses_no_sample_and_is_not_refused(shared):
    for path in (shared / "data/gaze").glob("*/*.csv.gz"):
        gaze = pd.read_csv(path)
        assert (is_position(gaze.x_px.to_numpy(), gaze.y_px.to_numpy()) == gaze.x_px.notna()).all(), path
        if "repeat" in path.name or "sfu" in path.name:
            # Without their lost rows, viewings start late and end early.
            assert gaze_divergence(gaze.dropna(), resamples=0).summary["viewers"] > 5


UNITS = {
    "shares": (lambda points: points / [1920, 1080], "shares of the screen from 0 to 1"),
    "per cent": (lambda points: points / [19.2, 10.8], "per cent of the screen or degrees"),
    "degrees": (lambda points: (points - [960, 540]) / 40, "per cent of the screen or degrees"),
}


def converted(convert, rows=slice(None)):
    samples = GAZE.copy()
    samples.loc[rows, POSITION] = convert(samples.loc[rows, POSITION])
    return samples


@pytest.mark.parametrize(("convert", "message"), UNITS.values(), ids=UNITS)
def test_another_unit_than_pixels_is_named(tmp_path, convert, message):
    samples = converted(convert, GAZE.participant == PEOPLE[2])
    with pytest.raises(UserError, match=f"participant {PEOPLE[2]}.*{message}"):
        gaze_divergence(samples)
    with pytest.raises(UserError, match=f"participant {PEOPLE[2]}.*{message}"):
        fixations_by_recording(samples, SCREEN)
    with pytest.raises(UserError, match=message):
        import_recording(saved(tmp_path, converted(convert)[ONE_VIEWING]), tmp_path / "a.h5")


def test_one_fixation_in_the_corner_is_in_pixels():
    x_px, y_px = np.random.default_rng(0).normal(60, 4, (2, 120))
    assert len(detect_fixations(np.arange(120) / 60, x_px, y_px, SCREEN)) == 1


SHIFTS_S = {
    "each their own": GAZE.participant.map(dict(zip(PEOPLE, [0, 2.5, 1.2, 4], strict=True))),
    "a little apart": GAZE.participant.map(dict(zip(PEOPLE, [0, 0.3, 0.5, 0.8], strict=True))),
    "one viewing": ONE_VIEWING * 3.0,
    "the second viewing runs on": (GAZE.viewing - 1) * 6.0,
}


@pytest.mark.parametrize("shift_s", SHIFTS_S.values(), ids=SHIFTS_S)
@pytest.mark.parametrize("duration_s", [None, 6])
def test_different_clocks_are_named(shift_s, duration_s):
    with pytest.raises(UserError, match="on different clocks.*subtracting"):
        gaze_divergence(GAZE.assign(time_s=GAZE.time_s + shift_s), duration_s)


def test_viewings_that_start_late_or_end_early_are_on_one_clock():
    late = ONE_VIEWING & (GAZE.time_s < 3)
    early = (GAZE.participant == PEOPLE[1]) & (GAZE.time_s > 2)
    assert gaze_divergence(GAZE[~late & ~early], resamples=0).summary["viewers"] == 4


def respelt(table, column, spelling):
    """With the last rows' name in another spelling."""
    name = table[column].iloc[-1]
    rows = table.index[table[column] == name]
    return table.assign(
        **{column: table[column].mask(table.index.isin(rows[len(rows) // 2 :]), spelling(name))}
    )


EXPOSURES = simulate_exposures(12, 8)
IN_MS = GAZE.assign(time_s=GAZE.time_s * 1000)
REFUSED = {
    "shares in fixations": (["fixations", *GEOMETRY], converted(UNITS["shares"][0]), "from 0 to 1"),
    "shares in igdi": (["igdi"], converted(UNITS["shares"][0]), "from 0 to 1"),
    "own clocks": (
        ["igdi"],
        GAZE.assign(time_s=GAZE.time_s + SHIFTS_S["each their own"]),
        "different clocks",
    ),
    "P1 in igdi": (["igdi"], respelt(GAZE, "participant", str.upper), "differ only in case"),
    "P1 in bar": (["bar", "fit"], respelt(EXPOSURES, "participant", str.swapcase), "differ only in case"),
    "areas": (["bar", "fit"], EXPOSURES.assign(**(EXPOSURES[AREAS] * 5000)), "Give areas in square inches"),
    "ms in igdi": (["igdi"], IN_MS, "not milliseconds"),
    "ms in fixations": (["fixations"], IN_MS, "not milliseconds"),
    "ms in hrv": (["hrv"], IN_MS[ONE_VIEWING].rename(columns={"x_px": "ppg"}), "time_s is in seconds"),
    "ms in import": (["import", "--out", "a.h5"], IN_MS[ONE_VIEWING], "not milliseconds"),
}


@pytest.mark.parametrize(("command", "table", "message"), REFUSED.values(), ids=REFUSED)
def test_the_command_names_the_cause(adgaze, tmp_path, command, table, message):
    error = adgaze(*command, saved(tmp_path, table), status=2, cwd=tmp_path).stderr
    assert message in error and "table.csv" in error


RANKINGS = pd.DataFrame({"participant": np.repeat(["p1", "p2"], 4), "rank": [1, 2, 3, 4] * 2})
RANKINGS["item"] = list("abcddcba")
TRIALS = RANKINGS.assign(old=[1, 0] * 4, response=[1, 0, 0, 1] * 2, condition="lab")[
    ["participant", "condition", "old", "response"]
]


@pytest.mark.parametrize(
    "spelling", [str.swapcase, lambda name: f"{name[0]} {name[1:]}"], ids=["case", "space"]
)
@pytest.mark.parametrize(
    ("function", "table", "column"),
    [
        (igdi_by_video, GAZE, "video"),
        (lambda table: fixations_by_recording(table, SCREEN), GAZE, "participant"),
        (lambda table: fixations_by_recording(table, SCREEN), GAZE, "video"),
        (read_exposures, EXPOSURES, "ad"),
        (rank_items, RANKINGS, "participant"),
        (signal_detection, TRIALS, "participant"),
        (signal_detection, TRIALS, "condition"),
    ],
)
def test_one_name_in_two_spellings_is_refused(function, table, column, spelling):
    with pytest.raises(UserError, match=f"The {column} names .* differ only in case"):
        function(respelt(table, column, spelling))


@pytest.mark.parametrize(("factor", "message"), [(6.4516, "cm²"), (645.16, "mm²"), (1 / 90, "shares")])
def test_areas_in_another_unit_are_refused(factor, message):
    with pytest.raises(UserError, match=message):
        read_exposures(EXPOSURES.assign(**(EXPOSURES[AREAS] * factor)))


def test_the_areas_of_spreads_are_taken():
    assert len(read_exposures(EXPOSURES.assign(**(EXPOSURES[AREAS] * 2.5)))) == len(EXPOSURES)


def test_igdi_of_sessions_leaves_out_what_the_study_does(adgaze, small_video_study, tmp_path):
    study = shutil.copytree(small_video_study, tmp_path / "study")
    sessions = simulate(study, 4)
    listed, blinded, resumed = sessions[:3]
    settings = study / "study.toml"
    text = settings.read_text("utf-8").partition("\n[exclusions")[0]
    settings.write_text(
        f'{text}\n[exclusions.participants]\n{listed.stem} = "knew the purpose"\nsim9 = "x"', "utf-8"
    )
    with h5py.File(blinded, "r+") as file:
        file["gaze/x_px"][::2] = np.nan
    # The second part has every viewing. The first showed nothing, so its lost gaze does not count.
    with h5py.File(shutil.copy(resumed, resumed.with_suffix(".part2.h5")), "r+") as file:
        file.attrs["part"] = 2
    with h5py.File(resumed, "r+") as file:
        file["gaze/x_px"][:] = np.nan
        file["scenes/stimulus"][:] = b""

    def igdi(*arguments):
        notes = adgaze("igdi", *arguments, "--out", tmp_path / "igdi.csv").stderr
        return pd.read_csv(tmp_path / "igdi.csv", index_col="video").sort_index(), notes

    table, notes = igdi(*sessions)
    assert f"Left out {listed.stem}: knew the purpose" in notes
    assert f"Left out {blinded.stem}: " in notes and "of gaze was lost" in notes
    assert f"Also read {resumed.stem}.part2.h5" in notes
    assert table.viewers.tolist() == [2, 2, 2] and "excludes sim9, but no such session" in notes
    assert "excludes sim9, but no such session" in adgaze("analyze", study, "--simulated").stdout
    in_report = pd.read_csv(study / "results/simulated/igdi.csv", index_col="video").sort_index()
    np.testing.assert_allclose(table.threshold_px, in_report.threshold_px)

    copies = list(shutil.copytree(listed.parent, tmp_path / "copies").glob("*.h5"))
    stored, notes = igdi(*copies)
    assert stored.viewers.tolist() == [3, 3, 3] and "--study DIR" in notes
    pd.testing.assert_frame_equal(igdi(*copies, "--study", study)[0].iloc[:, 1:], table.iloc[:, 1:])


def test_igdi_says_how_many_viewers_lack_a_viewing():
    rng = np.random.default_rng(1)
    people = [("a", 1), ("a", 2), ("b", 1), ("b", 2), ("P01", 1), ("P1", 2)]
    samples = pd.concat(
        pd.DataFrame(rng.uniform(200, 900, (180, 2)), columns=["x_px", "y_px"]).assign(
            participant=name, viewing=viewing, video="ad", time_s=np.arange(180) / 60
        )
        for name, viewing in people
    )
    assert "only 2 of 3 viewers have both viewings" in igdi_by_video(samples)["note"].item()
