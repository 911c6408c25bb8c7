import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tracker_files import exports

from adgaze.acquisition.importers import read_gaze
from adgaze.analysis import UserError
from adgaze.core.sampling import rate_runs, sampling_rate_hz

HEAD = "## [iView]\n## Subject:\tP1\n## Calibration Area:\t1680\t1050\n## Head Distance [mm]:\t700\n## \n"
NAMES = "Time\tType\tTrial\tR Mapped Diameter [mm]\tR POR X [px]\tR POR Y [px]\tAux1\n"


def rows(x_px):
    cells = ["0.00\t0.00\t0.00" if x is None else f"3.25\t{x:.2f}\t7.50" for x in x_px]
    return "".join(f"{1_000_000 + 4000 * n}\tSMP\t1\t{one}\t\n" for n, one in enumerate(cells))


def saved(folder, text):
    (folder / "P1 Samples.txt").write_bytes(text.encode())
    return folder / "P1 Samples.txt"


@given(
    st.lists(st.none() | st.integers(200, 900), min_size=2, max_size=20),
    st.sampled_from([("\n", "\r\n"), ("\t", ","), (".", ","), (HEAD, "")]),
)
def test_what_is_written_is_read(tmp_path_factory, x_px, change):
    text = HEAD + NAMES + "999000\tMSG\t1\t# Message: go\n" + rows(x_px)
    path = saved(tmp_path_factory.getbasetemp(), text.replace(*change))
    gaze, _ = read_gaze(path)
    np.testing.assert_allclose(gaze.time_s, 1 + np.arange(len(x_px)) / 250)
    np.testing.assert_allclose(gaze.x_px, np.array(x_px, float))
    assert set(gaze.right_pupil_mm.dropna()) <= {3.25}
    assert exports(path)[0].messages == [(0.999, "go")]


@given(st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    text = HEAD + NAMES + "999000\tMSG\t1\t# Message: a.jpg\n" + rows([300, None, 310])
    at = data.draw(st.integers(0, len(text)))
    text = (
        text[:at]
        + data.draw(st.text('\t\n 019.,-e"', max_size=4))
        + text[at + data.draw(st.integers(0, 40)) :]
    )
    try:
        gaze, _ = read_gaze(saved(tmp_path_factory.getbasetemp(), text))
    except UserError as error:
        assert "P1 Samples.txt" in str(error)
    else:
        assert np.isfinite(gaze.time_s).all()


def test_a_column_of_stimuli_gives_showings_unless_it_is_the_glasses_video(tmp_path):
    lines = rows([300] * 4).splitlines()
    text = (
        HEAD
        + NAMES.replace("Aux1", "Stimulus")
        + "".join(f"{line}{name}.png\n" for line, name in zip(lines, "aabb", strict=True))
    )
    (export,) = exports(saved(tmp_path, text))
    assert [(one.file, one.onset_s) for one in export.showings] == [("a.png", 1), ("b.png", 1.008)]
    with pytest.raises(UserError, match="glasses"):
        exports(saved(tmp_path, text.replace("a.png", "11-2-recording.avi")))


@pytest.mark.parametrize("person", ["P06", "P10"])
def test_real_recordings(shared, person):
    path = shared / f"data/vision/projects/smi/{person} Samples.txt"
    expected = json.loads(path.with_name("expected.json").read_text("utf-8"))[path.name]
    (export,), (gaze, _) = exports(path), read_gaze(path)
    time_s = gaze.time_s.to_numpy()
    assert (export.participant, export.resolution, export.screen_mm) == (person, (1600, 1200), (474, 297))
    assert len(gaze) == expected["samples"]
    assert gaze.x_px.isna().mean() == pytest.approx(expected["lost_share"], abs=1e-4)
    # It slows to 20 Hz while it searches for the eyes, which is loss and no other rate.
    assert len(rate_runs(time_s)) == 1
    assert sampling_rate_hz(time_s) == pytest.approx(expected["rate_hz"], rel=0.01)
    assert [one.name for one in export.showings] == [one["stimulus"] for one in expected["onsets"]]
    onsets_s = [one.onset_s - time_s[0] for one in export.showings]
    np.testing.assert_allclose(onsets_s, [one["time_s"] for one in expected["onsets"]], atol=1e-4)


@given(st.permutations([(person, trial) for person in (1, 2) for trial in (1, 2)]))
@settings(max_examples=8)
def test_begazes_table_in_any_order_of_trials(tmp_path_factory, order):
    text = "RecordingTime [ms]\tTrial\tStimulus\tParticipant\tCategory Group\t"
    text += "Point of Regard Right X [px]\tPoint of Regard Right Y [px]\n"
    for person, trial in order:
        labels = f"Trial00{trial}\tad{trial}.jpg\tP{person}"
        text += f"{trial}000.0\t{labels}\tInformation\t-\t-\n"
        text += f"{trial}000.5\t{labels}\tEye\t{person}00.5\t300.0\n{trial}020.5\t{labels}\tEye\t-\t-\n"
    people = {one.participant: one for one in exports(saved(tmp_path_factory.getbasetemp(), text))}
    for person in (1, 2):
        export = people[f"P{person}"]
        np.testing.assert_allclose(export.gaze.time_s, [1.0005, 1.0205, 2.0005, 2.0205])
        np.testing.assert_allclose(export.gaze.right_x, [100 * person + 0.5, np.nan] * 2)
        assert [one.file for one in export.showings] == ["ad1.jpg", "ad2.jpg"]
