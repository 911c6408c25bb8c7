"""Other labs' files, against what was read from them independently."""

import json

import pytest

from adgaze.acquisition.importers.file import ExportFile
from adgaze.acquisition.importers.patterns import marked_showings
from adgaze.acquisition.importers.recordings import recordings_in
from adgaze.acquisition.importers.writing import prepare
from adgaze.analysis import Screen

SCREEN = Screen(1920, 1080, 480, 270, 650)
# Each file, with the pattern of its onsets where those are plain messages.
FILES = {
    "exports": {
        "prolab_events_a.xlsx": None,
        "prolab_aoi_a.tsv": None,
        "studio3_a.tsv": None,
        "imotions_a.txt": None,
        "eyelink_a.edf": "TRIALID *",
        "split_samples.asc": "S_*",
        "neon_a.xdf": None,
        "empatica_a_BVP.csv": None,
    },
    "projects/gazepoint": {"result/c0_User 1_all_gaze.csv": None, "result/c0_User 10_all_gaze.csv": None},
    "projects/smi": {"P06 Samples.txt": None, "P10 Samples.txt": None},
    "projects/eyelink": {"results/002/002.asc": None, "results/006/006.asc": None},
}


@pytest.mark.parametrize(("folder", "name"), [(folder, name) for folder in FILES for name in FILES[folder]])
def test_samples_rate_loss_and_onsets(shared, folder, name):
    root = shared / "data/vision" / folder
    answers = json.loads((root / "expected.json").read_text("utf-8"))
    assert {one for one in answers if (root / one).exists()} == set(FILES[folder])
    if name == "neon_a.xdf":  # Its other stream is of a camera on the head.
        answers[name] = answers[name]["SurfaceGaze_0"]
    by_recording = [answers[name]] if "samples" in answers[name] else answers[name].values()
    for export, expected in zip(recordings_in(ExportFile(root / name)), by_recording, strict=True):
        signal = prepare(export, SCREEN).signals[0]
        assert signal.samples == expected["samples"]
        assert signal.rate_hz == pytest.approx(expected["rate_hz"], rel=0.01)
        assert signal.duration_s == pytest.approx(expected["duration_s"], abs=0.02)
        # One sample of the iMotions file is marked valid, but has no gaze.
        tolerance = 1.1 / signal.samples if name == "imotions_a.txt" else 0.0001
        assert signal.lost_share == pytest.approx(expected["lost_share"], abs=tolerance)

        pattern = FILES[folder][name]
        showings = marked_showings(export, pattern) if pattern else export.showings
        if name == "studio3_a.tsv":  # The answers leave out its instructions and questions.
            showings = [one for one in showings if one.kind != "other"]
        names = [one["stimulus"].removesuffix(" (TestImage)") for one in expected["onsets"]]
        assert [one.name for one in showings] == names
        onsets_s = [one.onset_s - signal.start_s for one in showings]
        assert onsets_s == pytest.approx([one["time_s"] for one in expected["onsets"]], abs=0.002)
