"""A simulated session of each format. Never regenerate the files: users hold ones like them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

from adgaze.analysis import analyze, load_study, read_session

FORMAT_1 = Path(__file__).parent / "data" / "format-1.h5"
FORMAT_2 = FORMAT_1.with_name("format-2.h5")


@pytest.mark.parametrize("path, samples, table_count", [(FORMAT_1, 2963, 12), (FORMAT_2, 3870, 11)])
def test_each_format_opens_whole(path, samples, table_count):
    session = read_session(path)
    assert (session.participant, session.screen.width_mm, len(session["gaze"])) == ("sim001", 527, samples)
    with h5py.File(path) as file:
        assert session.documents == {name: text.asstr()[()] for name, text in file["documents"].items()}
        assert len(tables := set(file) - {"documents"}) == table_count
        for table in tables:
            for name, stored in file[table].items():
                values = stored.asstr()[:] if stored.dtype == object else stored[:]
                np.testing.assert_array_equal(session[table][name].to_numpy(), values)


def test_format_1_is_analysed_with_the_study_file_of_its_day(small_video_study, tmp_path):
    shutil.copytree(small_video_study / "stimuli", tmp_path / "stimuli")
    # The video is encoded anew for each run of the tests, so its bytes are not those that were shown.
    same = '\n[same]\nfiles = ["stimuli/ads/quillora.mp4"]\n'
    (tmp_path / "study.toml").write_text(read_session(FORMAT_1).documents["study.toml"] + same, "utf-8")
    (tmp_path / "simulated").mkdir()
    shutil.copy(FORMAT_1, tmp_path / "simulated")
    tables = analyze(load_study(tmp_path, simulated=True)).tables
    assert list(tables["answers"]["label"]) == ["Very much", "No"]
    assert list(tables["attention"]["shown_s"]) == pytest.approx([3, 3])
    assert (tables["attention"]["fixation_duration_s"] > 2).all()
    assert tables["sessions"]["pulse_usable"].item() > 0.9


def test_format_2_is_analysed_with_the_study_file_of_its_day(tmp_path):
    for name in ("posters", "simulated"):
        (tmp_path / name).mkdir()
    Image.new("RGB", (8, 6), "red").save(tmp_path / "posters" / "velox.bmp")
    (tmp_path / "study.toml").write_text(read_session(FORMAT_2).documents["study.toml"], "utf-8")
    shutil.copy(FORMAT_2, tmp_path / "simulated")
    tables = analyze(load_study(tmp_path, simulated=True)).tables
    assert tables["people"][["version", "drink"]].to_numpy().tolist() == [["A", "Tea; Café"]]
    measures = tables["measures"].query("region == 'whole'").set_index("measure")["value"]
    assert list(measures[["intent", "shown_s"]]) == pytest.approx([1, 3])
