"""Titta's files are written by pandas, as Titta does, and ioHub's with PsychoPy's own record types."""

import json
import os
import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
import tables
from hypothesis import given, settings
from hypothesis import strategies as st
from psychopy.iohub.datastore import SessionMetaData
from psychopy.iohub.devices.experiment import MessageEvent
from psychopy.iohub.devices.eyetracker.eye_events import BinocularEyeSampleEvent, MonocularEyeSampleEvent
from tracker_files import exports

from adgaze.acquisition.importers import import_recording, read_gaze
from adgaze.acquisition.importers.export import in_pixels
from adgaze.analysis import Screen, UserError
from adgaze.configs.columns import ColumnMapping

SCREEN = Screen(1920, 1080, 528, 297, 600)
POSITIONS = st.lists(st.none() | st.integers(100, 700), min_size=2, max_size=12).map(
    lambda x_px: [300, *x_px]
)


def titta(path, x_px, messages):
    x_px = np.array(x_px, float)
    stamps_us = 5_000_000 + 10_000 * np.arange(len(x_px))
    gaze = {"device_time_stamp": stamps_us + 77_000_000, "system_time_stamp": stamps_us}
    for eye in ("left", "right"):
        gaze[f"{eye}_gaze_point_on_display_area_x"] = np.float32(np.nan_to_num(x_px, nan=9) / 1920)
        gaze[f"{eye}_gaze_point_on_display_area_y"] = np.float32(0.25)
        gaze[f"{eye}_gaze_point_valid"] = np.isfinite(x_px)
        gaze[f"{eye}_pupil_diameter"] = np.float32(3.5)
    pd.DataFrame(gaze).to_hdf(path, key="gaze", mode="w")
    pd.DataFrame(messages, columns=["system_time_stamp", "msg"]).to_hdf(path, key="msg")
    return path


@settings(max_examples=15)
@given(POSITIONS, st.lists(st.text(max_size=5), max_size=3))
def test_what_titta_writes_is_read(tmp_path_factory, x_px, texts):
    path = titta(tmp_path_factory.getbasetemp() / "a.h5", x_px, [(5_001_000, text) for text in texts])
    gaze, _ = read_gaze(path, SCREEN)
    np.testing.assert_allclose(gaze.time_s, 5 + np.arange(len(x_px)) / 100)
    np.testing.assert_allclose(gaze.x_px, np.array(x_px, float), atol=1e-3)
    assert (gaze.y_px[0], gaze.left_pupil_mm[0]) == (270, 3.5)
    assert exports(path)[0].messages == [(5.001, text) for text in texts]


def test_tittas_marks_and_screen(tmp_path):
    marks = [(5_000_000, "onset_im_1.jpeg"), (5_020_000, "offset_im_1.jpeg"), (5_030_000, "onset_im_1.jpeg")]
    path = titta(tmp_path / "p1.h5", [300] * 9, marks)
    (tmp_path / "p1.json").write_text(json.dumps({"display_area": {"width": 528, "height": 297}}), "utf-8")
    (export,) = exports(path)
    spans = [(one.name, one.onset_s, one.offset_s) for one in export.showings]
    assert spans == [("im_1.jpeg", 5, 5.02), ("im_1.jpeg", 5.03, None)]
    assert export.screen_mm == (528, 297)
    assert import_recording(path, tmp_path / "out.h5", screen=SCREEN).samples.tolist() == [9]


def test_code_in_tittas_pickled_messages_is_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    path = titta(tmp_path / "a.h5", [300] * 3, [(5_000_000, "go")])
    with h5py.File(path, "a") as file:
        file["msg/block1_values"][0] = np.frombuffer(pickle.dumps(MakesFolder()), np.uint8)
    with pytest.raises(UserError, match="damaged Titta file"):
        exports(path)
    assert not (tmp_path / "made").exists()


def records(event, length, **fields):
    rows = np.zeros(length, event.NUMPY_DTYPE)
    for name, values in fields.items():
        rows[name] = values
    return rows


def iohub(path, samples, table, sessions=1):
    with tables.open_file(path, "w") as file:
        meta = file.create_table("/data_collection", "session_meta_data", SessionMetaData, createparents=True)
        meta.append([(n, 1, "S", "", "", json.dumps({"age": 20 + n})) for n in range(1, sessions + 1)])
        file.create_table("/data_collection/events/eyetracker", table, samples, createparents=True)
        sent = records(MessageEvent, 1, session_id=1, time=2.5, msg_offset=-0.25, text="é".encode())
        file.create_table("/data_collection/events/experiment", "MessageEvent", sent, createparents=True)
    return path


@settings(max_examples=15)
@given(POSITIONS)
def test_what_iohub_writes_is_read(tmp_path_factory, x_px):
    x_px = np.array(x_px, float)
    samples = records(
        BinocularEyeSampleEvent,
        len(x_px),
        session_id=1,
        time=2 + np.arange(len(x_px)) / 60,
        left_gaze_x=np.nan_to_num(x_px) - 960,
        left_gaze_y=240,
        left_pupil_measure1=3.5,
        left_pupil_measure1_type=77,
        right_gaze_x=5,
        status=np.where(np.isnan(x_px), 22, 2),
    )
    path = iohub(tmp_path_factory.getbasetemp() / "a.hdf5", samples, "BinocularEyeSampleEvent")
    gaze, _ = read_gaze(path, SCREEN)
    np.testing.assert_allclose(gaze.x_px, x_px)
    assert (gaze.y_px[0], gaze.left_pupil_mm[0]) == (300, 3.5)
    assert exports(path)[0].messages == [(2.25, "é")]


def test_iohubs_sessions_are_apart_and_its_unit_is_asked_for(tmp_path):
    fields = {"session_id": [1, 1, 1, 2, 2], "time": [1, 1.02, 1.02, 0, 0.02], "filter_id": [0, 0, 23, 0, 0]}
    samples = records(MonocularEyeSampleEvent, 5, eye=22, gaze_x=0.5, gaze_y=-0.25, **fields)
    path = iohub(tmp_path / "a.hdf5", samples, "MonocularEyeSampleEvent", sessions=2)
    with pytest.raises(UserError, match='units = "height"'):
        exports(path)
    first, second = exports(path, ColumnMapping(units="height"))
    assert in_pixels(first, first.gaze, SCREEN).loc[0, ["x_px", "y_px"]].tolist() == [1500, 810]
    assert (first.gaze.time_s.tolist(), second.gaze.time_s.tolist()) == ([1, 1.02], [0, 0.02])
    assert (first.variables, second.variables, second.messages) == ({"age": "21"}, {"age": "22"}, [])
    assert first.recording != second.recording
