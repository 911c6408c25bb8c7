"""A damaged session file gives its true data or a refusal, and never other numbers."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adgaze.core import session_writer
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.core.session_writer import SessionWriter, log_event

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1.h5"


@pytest.fixture(scope="module", params=[20_000, 10**7], ids=["grown", "written at once"])
def recording(request, tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("damage") / "P01.h5", np.random.default_rng(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session_writer, "_BUFFER_VALUES", request.param)
        with SessionWriter(path) as writer:
            writer.set_attrs({"participant": "Zoë"} | {f"screen_{n}": float(n) for n in range(20)})
            writer.add_document("study.toml", "title = 'Posters'\n" * 500)
            for second in range(20):
                time_s, x_px = 100 + second + np.arange(1000) / 1000, rng.uniform(0, 1920, 1000)
                writer.append("gaze", {"time_s": time_s, "x_px": x_px, "valid": x_px > 99})
                log_event(writer, 100 + second, "note", f"trial{second}", text="word " * 50 * second)
    return path.read_bytes(), read_session(path)


def is_refused(content, truth):
    path = truth.path.with_name("damaged.h5")
    path.write_bytes(content)
    try:
        session = read_session(path)
    except UserError as refusal:
        assert "damaged.h5 is damaged" in str(refusal) and "backup" in str(refusal)
        return True
    assert (session.attrs, session.documents) == (truth.attrs, truth.documents)
    assert list(session.tables) == list(truth.tables)
    for name, table in truth.tables.items():
        pd.testing.assert_frame_equal(session[name], table, check_exact=True)
    return False


def spoilt(content, start, length, mask):
    """With a stretch flipped by a mask, or zeroed if that is 0."""
    values = np.frombuffer(content, np.uint8).copy()
    stretch = values[start : start + length]
    stretch[:] = stretch ^ mask if mask else 0
    return values.tobytes()


@settings(max_examples=200)
@given(data=st.data(), length=st.sampled_from([1, 4096, 65536]), mask=st.sampled_from([0, 1, 128, 255]))
def test_any_zeroed_or_flipped_stretch_is_noticed(recording, data, length, mask):
    content, truth = recording
    last = len(content) - 1
    start = data.draw(st.integers(0, last) | st.integers(0, 12_000) | st.integers(last - 600, last))
    damaged = spoilt(content, start, length, mask)
    assert is_refused(damaged, truth) == (damaged != content)


def test_a_chunk_of_zeros_and_a_cut_end_are_noticed(recording):
    content, truth = recording
    with h5py.File(truth.path) as file:
        dataset = file["gaze/x_px"]
        assert dataset.fletcher32 and dataset.compression == "gzip"
        chunk = dataset.id.get_chunk_info(0)
    assert is_refused(spoilt(content, chunk.byte_offset, chunk.size, 0), truth)
    assert all(is_refused(content[:end], truth) for end in (0, 40, 5000, -5000, -1))


def test_a_file_that_was_edited_with_h5py_still_opens(recording, tmp_path):
    path = shutil.copy(recording[1].path, tmp_path)
    with h5py.File(path, "r+") as file:
        file.attrs["participant"] = file.attrs["participant"][:2]
        file["gaze/x_px"][0] = 5
    session = read_session(path)
    assert (session.participant, session["gaze"]["x_px"][0]) == ("Zo", 5)


def format_1_with_zeros(folder, column):
    with h5py.File(FORMAT_1) as file:
        start = file[column].id.get_offset() + 8 * 1000 + 3
    path = folder / "old.h5"
    path.write_bytes(spoilt(FORMAT_1.read_bytes(), start, 4096, 0))
    return path


@pytest.mark.parametrize("column", ["gaze/time_s", "ppg/time_s", "gaze/x_px", "gaze/y_px"])
def test_evident_damage_in_format_1_is_refused(tmp_path, column):
    with pytest.raises(UserError, match="old.h5 is damaged: .* zeros.* backup"):
        read_session(format_1_with_zeros(tmp_path, column))


@pytest.mark.parametrize("start", [4096, 319488, 331776])
def test_zeros_among_the_texts_of_format_1_do_not_hang_the_reader(tmp_path, start):
    (path := tmp_path / "old.h5").write_bytes(spoilt(FORMAT_1.read_bytes(), start, 4096, 0))
    with pytest.raises(UserError, match="old.h5 is damaged"):
        read_session(path, [])


def test_zeros_that_a_device_may_have_sent_are_lost_gaze_in_format_1(tmp_path):
    path = format_1_with_zeros(tmp_path, "gaze/left_x_px")
    before, truth = path.read_bytes(), read_session(FORMAT_1)["gaze"]
    with pytest.warns(UserWarning, match="count as lost"):
        gaze = read_session(path)["gaze"]
    truth.loc[1000:1512, ["left_x_px", "left_y_px"]] = np.nan
    pd.testing.assert_frame_equal(gaze, truth)
    assert path.read_bytes() == before
