"""Tables that the user describes: their times, their rows and their messages."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adgaze.acquisition.importers import read_gaze, read_ppg
from adgaze.acquisition.importers.file import ExportFile
from adgaze.acquisition.importers.recordings import recordings_in
from adgaze.configs.columns import ColumnMapping
from adgaze.core.errors import UserError

GAZE = {"time": "t", "time_unit": "ms", "x": "gx", "y": "gy", "units": "px", "origin": "top-left"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("mapped") / "table.txt"

    def save(*lines):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return save


def gaze_in(path, **mapping):
    return read_gaze(path, None, ColumnMapping(**GAZE | mapping))[0][["time_s", "x_px", "y_px"]].to_numpy()


@pytest.mark.parametrize("first", ["0,1,2,3", "0,,,", "0,NaN,NaN,lost", "0,397.9,299.5,ok"])
def test_a_table_without_a_header_keeps_its_first_row(saved, first):
    gaze = gaze_in(saved(first, "17,399.2,299.6,3", "33,397.8,297.3,3"), time=1, x=2, y=3)
    assert gaze[:, 0].tolist() == [0, 0.017, 0.033]


@pytest.mark.parametrize(
    ("above", "mapping"),
    [([], {"rate_hz": 64}), (["# Sampling Rate (Hz):= 64.00"], {}), (["# fs", "pulse"], {"rate_hz": 64})],
)
def test_a_rate_stands_in_for_time_stamps(saved, above, mapping):
    pulse = read_ppg(saved(*above, "11.58", "NaN", "1", "6.05"), ColumnMapping(ppg=1, **mapping))
    np.testing.assert_array_equal(pulse, [[0, 11.58], [1 / 64, np.nan], [2 / 64, 1], [3 / 64, 6.05]])


@pytest.mark.parametrize(
    ("lines", "rate_hz", "message"),
    [
        (["1.5", "2.5"], None, "rate_hz"),
        (["1.5", "2.5", "", "3.5"], 64, "row 3 is empty"),
        (["11,58", "9,04"], 64, "decimal comma"),
    ],
)
def test_a_table_without_stamps_that_is_unclear(saved, lines, rate_hz, message):
    with pytest.raises(UserError, match=message):
        read_ppg(saved(*lines), ColumnMapping(ppg=1, rate_hz=rate_hz))


FORMS = [
    "%Y%m%d_%H%M%S%f",
    "%Y-%m-%d %H:%M:%S.%f",
    "%Y-%m-%dT%H:%M:%S,%fZ",
    "%H:%M:%S.%f",
    "%d/%m/%Y %H:%M:%S.%f",
]


@settings(max_examples=25)
@given(st.sampled_from(FORMS), st.integers(-100, 100), st.sampled_from([None, "ms"]))
def test_dates_and_times_across_midnight(saved, form, start_ms, unit):
    since_ms = start_ms + 15 * np.arange(9)
    moments = pd.Timestamp("2025-03-02") + pd.to_timedelta(since_ms, "ms")
    path = saved("when\tpulse", *(f"{moment.strftime(form)}\t1.5" for moment in moments))
    mapping = {"time": "when", "time_unit": unit, "ppg": "pulse"}
    if form.startswith("%d"):
        with pytest.raises(UserError, match="row 2.*time_format"):
            read_ppg(path, ColumnMapping(**mapping))
        mapping["time_format"] = form
    time_s = read_ppg(path, ColumnMapping(**mapping)).time_s
    midnight_s = 86_400 * (start_ms < 0) if form.startswith("%H") else 1740873600
    np.testing.assert_allclose(time_s - midnight_s, since_ms / 1000, atol=1e-6)


def test_messages_between_samples(saved):
    lines = ["t\tstate\tgx\tgy", "0\t7\t400\t300", "MSG\t15\tad shown", "20\t7\t401\t301", "25\tkey down"]
    lines += ["# a note", "40\t7\t402\t302", "MSG\t45\tad gone\t"]
    [export] = recordings_in(ExportFile(saved(*lines), ColumnMapping(**GAZE)))
    assert export.gaze.x.tolist() == [400, 401, 402]
    assert export.messages == [
        (0.015, "ad shown"),
        (0.025, "key down"),
        (0.04, "# a note"),
        (0.045, "ad gone"),
    ]
    with pytest.raises(UserError, match="row 3: .* has 3 cells"):
        gaze_in(saved(*lines[:2], "20\t7\t401", lines[-2]))


@settings(max_examples=30)
@given(
    st.integers(0, 1000), st.sampled_from(["source", "unnamed"]), st.booleans(), st.sampled_from([30, 128])
)
def test_other_sensors_rows_are_neither_lost_nor_repeated(saved, seed, column, repeats, other_hz):
    random = np.random.default_rng(seed)
    truth = np.column_stack([np.arange(120) / 60, random.uniform(200, 900, (120, 2))]).round(5)
    blink = random.integers(5, 100)
    truth[blink : blink + 6, 1:] = np.nan
    rows = [(time_s, "eyes", f"{x},{y}".replace("nan", "")) for time_s, x, y in truth]
    rows += [(time_s, "skin", "") for time_s in np.arange(0.002, 1.98, 1 / other_hz)]
    lines, last = [f"t,{column},gx,gy"], ","
    for time_s, source, point in sorted(rows):
        last = point or (last if repeats else ",")
        lines.append(f"{time_s:.5f},{source},{last}")
    np.testing.assert_allclose(gaze_in(saved(*lines), time_unit="s"), truth)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.floats(0.05, 0.9))
def test_true_loss_is_kept_however_heavy(saved, seed, share):
    random = np.random.default_rng(seed)
    lost = random.random(300) < share
    lines = [
        f"{10 * at},," if lost[at] else f"{10 * at},{random.integers(400, 403)},300" for at in range(300)
    ]
    assert np.isnan(gaze_in(saved("t,gx,gy", *lines))[:, 1]).tolist() == lost.tolist()


def test_a_choice_of_rows(saved):
    lines = [f"{10 * at},{('eyes', 'mouse')[at % 2]},{400 + at},300" for at in range(6)]
    path = saved("t,Device,gx,gy", *lines)
    assert gaze_in(path, rows={"device": "Mouse"})[:, 1].tolist() == [401, 403, 405]
    assert len(gaze_in(path, rows={"device": ["eyes", "mouse"]})) == 6
    with pytest.raises(UserError, match="'eyes' and 'mouse' in the same columns"):
        gaze_in(path)
    with pytest.raises(UserError, match="no row with .* eyes, mouse"):
        gaze_in(path, rows={"device": "tracker"})
    with pytest.raises(UserError, match="no column named gz. Its columns are: t, Device, gx, gy"):
        gaze_in(path, y="gz")
