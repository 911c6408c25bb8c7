"""A full disk is named as such, and costs nothing that was saved before."""

import errno
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from exported import video_folder

from adgaze.analysis import analyze, load_study, write_results
from adgaze.core import hdf5_output
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.cohort import simulate

DRIVER = Path(__file__).parents[1] / "full_disk_driver.py"


@pytest.mark.parametrize("room_bytes", [0, 3000, 100_000, 400_000])
def test_a_session_file_that_does_not_fit_is_an_error_that_names_it(tmp_path, monkeypatch, room_bytes):
    class Filling(io.FileIO):
        def write(self, data):
            if self.tell() >= room_bytes:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[: room_bytes - self.tell()])

    monkeypatch.setattr(hdf5_output, "FileIO", Filling)
    with pytest.raises(OSError) as full, SessionWriter(tmp_path / "P01.h5") as writer:
        writer.append("gaze", {"x_px": np.random.default_rng(0).random(60_000), "trial": ["ad"] * 60_000})
    assert (full.value.errno, full.value.filename) == (errno.ENOSPC, str(tmp_path / "P01.h5"))
    assert not list(tmp_path.iterdir())


def test_every_command_says_so_on_a_real_disk_that_is_full(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"', disk]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    simulate(folder := video_folder(tmp_path / "study"), 1)
    write_results(analyze(load_study(folder, simulated=True)))
    x_px = np.random.default_rng(0).uniform(0, 1000, 20_000)
    table = pd.DataFrame({"time_s": np.arange(20_000) / 500, "x_px": x_px, "y_px": x_px[::-1]})
    table.to_csv(tmp_path / "gaze.csv", index=False)
    command = [*mounted, sys.executable, DRIVER, disk, folder, tmp_path / "gaze.csv", "0", "40"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and not done.stderr, done.stderr
    outcomes = json.loads(done.stdout)
    assert len(outcomes) == 10
    for one in outcomes:
        assert one["status"] == 2 and "The disk of" in one["said"] and "ree some space" in one["said"], one
        assert one["changed"] == one["added"] == [], one
