"""The README's commands, through adgaze.exe, in a folder whose name needs quoting."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest
import win32api

from adgaze.analysis import read_session, read_table
from adgaze.cli.main import main
from adgaze.experiment.new_study import init_study


def adgaze_exe(*arguments, status=0, **options):
    command = [Path(sys.executable).with_name("adgaze.exe"), *map(str, arguments)]
    done = subprocess.run(command, input="", capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("kind", ["ab", "video", "magazine"] if os.environ.get("ADGAZE_LONGER") else ["ab"])
def test_a_new_study_is_rehearsed_and_analysed(kind, display, small_video_study, tmp_path):
    folder = tmp_path / "Müller & Söhne"
    own_ads = ["--from", small_video_study / "stimuli" / "ads"] if kind == "video" else []
    adgaze_exe("init", folder, "--template", kind, *own_ads)
    adgaze_exe("run", folder, "--participant", "test", "--short")
    rehearsal = read_session(folder / "simulated" / "rehearsals" / "test.h5")
    assert rehearsal.attrs["status"] == "complete" and rehearsal.attrs["system"].startswith("Windows")
    assert rehearsal["gaze"]["x_px"].notna().mean() > 0.5

    adgaze_exe("simulate", folder, "--participants", 4)
    adgaze_exe("analyze", folder, "--simulated")
    results = folder / "results" / "simulated"
    people = len(read_table(results / "people.csv"))  # the A/B template screens some out
    assert read_table(results / "fixations.csv")["participant"].nunique() == people >= 2
    assert (results / "report.html").exists()


def test_a_table_that_is_open_is_named(shared, tmp_path):
    out = tmp_path / "hrv.csv"
    with out.open("w"):
        done = adgaze_exe("hrv", shared / "data/ppg/neurokit_rest.csv.gz", "--out", out, status=2)
    assert f"Error: {out}: " in done.stderr and "close any program" in done.stderr


def test_the_launcher_starts_its_own_study(monkeypatch, tmp_path):
    # Wine's cmd ignores chcp, so it cannot read a letter beyond ASCII in Python's path.
    monkeypatch.setattr(sys, "executable", win32api.GetShortPathName(sys.executable))
    folder = init_study(tmp_path / "my study", "video", ads=1, duration_s=1)
    command = [os.environ["COMSPEC"], "/c", folder / "Start session.bat"]
    done = subprocess.run(command, input="", capture_output=True, text=True, errors="replace")
    assert "0 finished so far" in done.stdout and "Participant ID [P01]" in done.stdout, done.stderr


def test_a_missing_cpp_runtime_is_named(monkeypatch, capsys):
    load = ctypes.WinDLL
    monkeypatch.setattr(ctypes, "WinDLL", lambda name: load(name.replace("msvcp140", "not-installed")))
    with pytest.raises(SystemExit):
        main()
    assert "winget install Microsoft.VCRedist" in capsys.readouterr().err
