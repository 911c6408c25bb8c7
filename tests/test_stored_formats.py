"""A simulated session as release 0.1.0 wrote it. Never regenerate the file: users hold ones like it."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from adgaze.analysis import analyze, load_study, read_session

FORMAT_1 = Path(__file__).parent / "data" / "format-1.h5"


def test_format_1_opens_whole():
    session = read_session(FORMAT_1)
    assert (session.participant, session.screen.width_mm, len(session["gaze"])) == ("sim001", 527, 2963)
    with h5py.File(FORMAT_1) as file:
        assert session.documents == {name: text.asstr()[()] for name, text in file["documents"].items()}
        assert len(tables := set(file) - {"documents"}) == 12
        for table in tables:
            for name, stored in file[table].items():
                values = stored.asstr()[:] if stored.dtype == object else stored[:]
                np.testing.assert_array_equal(session[table][name].to_numpy(), values)


def test_format_1_is_analysed_with_the_study_file_of_its_day(small_video_study, tmp_path):
    shutil.copytree(small_video_study / "stimuli", tmp_path / "stimuli")
    (tmp_path / "study.toml").write_text(read_session(FORMAT_1).documents["study.toml"], "utf-8")
    (tmp_path / "simulated").mkdir()
    shutil.copy(FORMAT_1, tmp_path / "simulated")
    tables = analyze(load_study(tmp_path, simulated=True)).tables
    assert list(tables["answers"]["label"]) == ["Very much", "No"]
    assert list(tables["attention"]["shown_s"]) == pytest.approx([3, 3])
    assert (tables["attention"]["fixation_duration_s"] > 2).all()
    assert tables["sessions"]["pulse_usable"].item() > 0.9
