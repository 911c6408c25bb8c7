import h5py
import numpy as np
import pytest

from adgaze.core import session_writer
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.core.session_writer import SessionWriter, log_row


@pytest.mark.parametrize("buffer_values", [3, 10**6])
def test_rows_come_back_whole_and_missing_columns_are_blank(tmp_path, monkeypatch, buffer_values):
    monkeypatch.setattr(session_writer, "_BUFFER_VALUES", buffer_values)
    with SessionWriter(tmp_path / "a.h5") as writer:
        writer.append("gaze", {"time_s": [1, 2], "x_px": np.array([0.1, np.nan])})
        log_row(writer, "gaze", time_s=3.5, label="größer")
        writer.append("gaze", {"time_s": [4, 5], "x_px": [7, 8]})
    with h5py.File(tmp_path / "a.h5") as file:
        np.testing.assert_array_equal(file["gaze/x_px"], [0.1, np.nan, np.nan, 7, 8])
        assert (file["gaze/x_px"].attrs["unit"], file.attrs["format_version"]) == ("px", 2)
    gaze = read_session(tmp_path / "a.h5")["gaze"]
    assert list(gaze["time_s"]) == [1, 2, 3.5, 4, 5]
    assert list(gaze["label"]) == ["", "", "größer", "", ""]


def test_a_recording_is_never_overwritten_or_left_half_written(tmp_path):
    (tmp_path / "a.h5").write_text("precious")
    with pytest.raises(UserError, match="never overwritten"):
        SessionWriter(tmp_path / "a.h5")
    with pytest.raises(KeyError), SessionWriter(tmp_path / "b.h5"):
        raise KeyError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.h5", "precious")]


def test_other_files_are_named_for_what_they_are(tmp_path):
    path = tmp_path / "a.h5"
    path.write_text("no HDF5")
    with pytest.raises(UserError, match="a.h5 is damaged"):
        read_session(path)
    for attrs, words in (({}, "not an adgaze session"), ({"format_version": 99}, "later adgaze")):
        with h5py.File(path, "w") as file:
            file.attrs.update(attrs)
        with pytest.raises(UserError, match=words):
            read_session(path)
