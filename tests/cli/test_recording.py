import h5py
import pytest

from adgaze.acquisition.journal import Journal


def test_record_writes_a_file_that_plain_h5py_reads_and_never_overwrites_it(tmp_path, adgaze):
    adgaze("record", "--seconds", 1, "--out", path := tmp_path / "pilot.h5")
    with h5py.File(path) as file:
        assert [file.attrs[name] for name in ("participant", "origin", "status")] == [
            "pilot",
            "simulated",
            "complete",
        ]
        assert len(file["gaze/x_px"]) >= 60 and len(file["ppg/value"]) >= 100
        assert (file["gaze/x_px"].attrs["unit"], file["ppg/value"].attrs["unit"]) == ("px", "a.u.")
    before = path.read_bytes()
    assert "never overwritten" in adgaze("record", "--seconds", 1, "--out", path, status=2).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize(("seconds", "name", "message"), [(0, "a.h5", "above 0"), (1, "a.csv", "end in .h5")])
def test_record_refuses_bad_options(tmp_path, adgaze, seconds, name, message):
    assert message in adgaze("record", "--seconds", seconds, "--out", tmp_path / name, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_recover_saves_what_it_can_and_names_the_rest(tmp_path, adgaze):
    journal = Journal(tmp_path / "good.h5.journal")
    journal.append("ppg", {"time_s": [1.0], "value": [2.0]})
    journal.flush()
    journal.close()
    (tmp_path / "bad.h5.journal").write_text("something else")
    done = adgaze("recover", tmp_path, status=2)
    assert "good.h5" in done.stdout and "bad.h5.journal" in done.stderr and (tmp_path / "good.h5").exists()
