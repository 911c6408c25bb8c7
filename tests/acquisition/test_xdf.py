import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tracker_files import TARGETS_PX, exports, three_looks, xdf_bytes, xdf_stream

from adgaze.acquisition.importers import read_gaze, read_heart
from adgaze.analysis import Screen, UserError, detect_fixations
from adgaze.configs.columns import ColumnMapping

SCREEN = Screen(1920, 1080, 528, 297, 600)
LOOKS = three_looks(120)
SHARES = LOOKS / [1, 1920, 1080]
WAVE = np.c_[100 + np.arange(200) / 50, np.arange(200) + 0.1]
PULSE = xdf_stream("Pulse", "PPG", ["PPG"], WAVE)
TOBII = xdf_stream("Tobii", "Gaze", ["left_x", "left_y"], SHARES)
IN_IMAGE = [
    f"<label>{axis.lower()}</label><type>Screen{axis}</type><unit>pixels</unit>"
    "<coordinate_system>image-space</coordinate_system>"
    for axis in "XY"
]


def saved(folder, *streams):
    (folder / "a.xdf").write_bytes(xdf_bytes(*streams))
    return folder / "a.xdf"


def test_a_stamp_that_steps_back_keeps_its_samples_place(tmp_path):
    rows = SHARES.copy()
    rows[60, 0] = rows[59, 0] - 0.0007
    gaze, _ = read_gaze(saved(tmp_path, xdf_stream("Tobii", "Gaze", ["left_x", "left_y"], rows)), SCREEN)
    np.testing.assert_allclose(gaze.x_px, LOOKS[:, 1])
    fixations = detect_fixations(gaze.time_s, gaze.x_px, gaze.y_px, SCREEN)
    np.testing.assert_allclose(fixations[["x_px", "y_px"]], TARGETS_PX, atol=1)


def test_a_cut_footer_loses_no_sample(tmp_path):
    (tmp_path / "a.xdf").write_bytes(xdf_bytes(PULSE)[:-9])
    with pytest.warns(UserWarning, match="cut short"):
        np.testing.assert_array_equal(read_heart(tmp_path / "a.xdf"), WAVE)


@given(st.integers(900, len(xdf_bytes(PULSE)) - 1), st.sampled_from([0, 4096]))
def test_a_crash_at_any_byte_leaves_only_true_samples(tmp_path_factory, length, zeros):
    path = tmp_path_factory.getbasetemp() / "a.xdf"
    path.write_bytes(xdf_bytes(PULSE)[:length] + bytes(zeros))
    (export,) = exports(path)
    pulse = export.heart["ppg"]
    np.testing.assert_array_equal(pulse, WAVE[: len(pulse)])
    assert len(pulse) >= (length - 700) // 186 * 10


@given(st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    content = bytearray(xdf_bytes(xdf_stream("Pulse", "PPG", ["PPG"], WAVE[:20])))
    at = data.draw(st.integers(4, len(content)))
    content[at : at + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    path = tmp_path_factory.getbasetemp() / "a.xdf"
    path.write_bytes(content)
    try:
        (export,) = exports(path)
    except UserError as error:
        assert "a.xdf" in str(error)
    else:
        assert np.isfinite(export.heart["ppg"].time_s).all()


def test_streams_of_one_name_are_joined_unless_they_are_two_devices(tmp_path):
    halves = [xdf_stream("Pulse", "PPG", ["PPG"], rows) for rows in (WAVE[120:], WAVE[:0], WAVE[:100])]
    named = ColumnMapping(ppg_stream="Pulse")
    np.testing.assert_array_equal(read_heart(saved(tmp_path, *halves), named), np.r_[WAVE[:100], WAVE[120:]])
    np.testing.assert_array_equal(read_heart(saved(tmp_path, PULSE, PULSE)), WAVE)
    path = saved(tmp_path, PULSE, xdf_stream("Pulse", "PPG", ["PPG"], WAVE * [1, -1]))
    with pytest.raises(UserError, match='ppg_stream = "Pulse#1" or "Pulse#2"'):
        read_heart(path, named)
    np.testing.assert_array_equal(read_heart(path, ColumnMapping(ppg_stream="Pulse#2")), WAVE * [1, -1])


@pytest.mark.parametrize("samples", [0, 1, 3])
def test_a_nearly_empty_stream_does_not_cost_the_others(tmp_path, samples):
    spare = xdf_stream("Spare", "Gaze", ["left_x", "left_y"], SHARES[:samples])
    (export,) = exports(saved(tmp_path, spare, TOBII, xdf_stream("Pulse", "PPG", ["PPG"], WAVE[:samples])))
    assert (len(export.gaze), export.heart) == (len(LOOKS), {})
    assert ["nearly empty" in note for note in export.notes] == [True, True]


def test_markers_of_any_type(tmp_path):
    line = [(1 + n / 50, 7 if 10 <= n < 15 else 0) for n in range(50)]
    path = saved(
        tmp_path,
        TOBII,
        xdf_stream("Cues", "Markers", [""], [(1.0, "go")], "string", 0),
        xdf_stream("Codes", "stim", [""], [(1.1, 12345678), (1.15, 12345678)], "int32", 0),
        xdf_stream("Line", "Markers", [""], line, "float32"),
        xdf_stream("Rate", "HR", [""], [(1.3, 71.5)], "float32", 0),
    )
    assert exports(path)[0].messages == [(1.0, "go"), (1.1, "12345678"), (1.15, "12345678"), (1.2, "7")]


@pytest.mark.parametrize(
    "stream, columns",
    [
        (xdf_stream("lab", "Gaze", IN_IMAGE, LOOKS), {}),
        (xdf_stream("lab_Neon Gaze", "Gaze", IN_IMAGE, LOOKS), {"x": "x", "y": "y"}),
        (xdf_stream("lab", "Gaze", ["x", "y"], LOOKS, maker="Pupil Labs"), {"x": 1, "y": 2}),
        (xdf_stream("pupil_capture", "Gaze", ["norm_pos_x", "norm_pos_y"], SHARES), {}),
    ],
)
def test_a_head_cameras_gaze_is_never_the_screens(tmp_path, stream, columns):
    with pytest.raises(UserError, match="head-worn camera"):
        read_gaze(saved(tmp_path, stream), SCREEN, ColumnMapping(units="px", origin="top-left", **columns))


def test_surface_mapped_gaze_comes_before_the_cameras(tmp_path, shared):
    surface = xdf_stream(
        "SurfaceGaze_0", "Gaze", ["", "", ""], np.c_[SHARES[:, :2], 1 - SHARES[:, 2], LOOKS[:, 0]]
    )
    with pytest.warns(UserWarning, match="SurfaceGaze_0"):
        gaze, _ = read_gaze(
            saved(tmp_path, xdf_stream("Neon Gaze", "Gaze", IN_IMAGE, LOOKS / [1, 2, 2]), surface), SCREEN
        )
    np.testing.assert_allclose(gaze[["time_s", "x_px", "y_px"]], LOOKS)

    folder = shared / "data/vision/exports"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))["neon_a.xdf"]["SurfaceGaze_0"]
    (export,) = exports(folder / "neon_a.xdf")
    assert (len(export.gaze), export.messages) == (expected["samples"], [])
    assert export.gaze.time_s[0] == pytest.approx(expected["first_sample_s"], abs=1e-5)


@pytest.mark.parametrize(
    "name, kind, labels, position",
    [
        ("adgaze-ecg", "", ["count", "value"], 1),
        ("Strap", "ECG", ["", ""], 0),
        ("Strap", "ECG", ["count", "ECG"], 1),
        ("Amplifier", "EEG", ["Cz", "EKG"], 1),
    ],
)
def test_the_ecg_is_found_as_in_a_live_session(tmp_path, name, kind, labels, position):
    rows = np.c_[WAVE, -WAVE[:, 1]]
    ecg = read_heart(saved(tmp_path, xdf_stream(name, kind, labels, rows)))["ecg"]
    np.testing.assert_array_equal(ecg, rows[:, 1 + position])
