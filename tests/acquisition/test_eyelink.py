import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tracker_files import ASC_HEAD, TARGETS_PX, asc_block, asc_samples, exports, three_looks

from adgaze.acquisition.importers import eyelink_edf, read_gaze
from adgaze.acquisition.importers.patterns import marked_showings
from adgaze.analysis import Screen, UserError, detect_fixations

SCREEN = Screen(1920, 1080, 528, 297, 600)
LOOKS = three_looks(250)
pytestmark = pytest.mark.filterwarnings("ignore:.*which eye was tracked")


def saved(folder, text, name="a.asc"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def fixated_px(path):
    gaze, _ = read_gaze(path, SCREEN)
    return detect_fixations(gaze.time_s, gaze.x_px, gaze.y_px, SCREEN)[["x_px", "y_px"]]


THREE_FIXATIONS = {
    "samples only": asc_samples(LOOKS),
    "samples only, with speed, resolution and input": asc_samples(LOOKS, "\t1.0\t2.0\t35.0\t35.0\t127.0"),
    "the same without flags": asc_samples(LOOKS, "\t1.0\t2.0\t127.0").replace("\t...", ""),
    "samples only, of two eyes": asc_samples(np.c_[LOOKS[:, 0], LOOKS[:, 1:] - 9, LOOKS[:, 1:] + 9]),
    "two eyes without flags": asc_samples(np.c_[LOOKS[:, 0], LOOKS[:, 1:] - 9, LOOKS[:, 1:] + 9]).replace(
        "\t.....", ""
    ),
    "a message of two lines": ASC_HEAD + asc_block(LOOKS, "MSG\t1000 question\n1 = dislike, 5 = like\n"),
    "a message that goes on in numbers": ASC_HEAD + asc_block(LOOKS, "MSG\t1000 places\n10\t20\t30\t40\n"),
    "a calibration's numbers": ASC_HEAD + "MSG\t5 !CAL coeff\n16815  266.3  426.4  1.43\n" + asc_block(LOOKS),
    "spaces for tabs": (ASC_HEAD + asc_block(LOOKS)).replace("\t", "  "),
    "Windows' line ends": (ASC_HEAD + asc_block(LOOKS)).replace("\n", "\r\n"),
    "cut short": (ASC_HEAD + asc_block(LOOKS))[:-36],
}


@pytest.mark.parametrize("text", THREE_FIXATIONS.values(), ids=THREE_FIXATIONS)
def test_the_converters_variants(tmp_path, text):
    np.testing.assert_allclose(fixated_px(saved(tmp_path, text)), TARGETS_PX, atol=1)


def test_a_screen_given_by_its_size_or_by_its_last_pixel_is_one_screen(tmp_path):
    first = "MSG\t950 GAZE_COORDS 0.00 0.00 1920.00 1080.00\n" + asc_block(LOOKS)
    second = "MSG\t4950 GAZE_COORDS 0.00 0.00 1919.00 1079.00\n" + asc_block(three_looks(250, 5))
    np.testing.assert_allclose(fixated_px(saved(tmp_path, ASC_HEAD + first + second)), TARGETS_PX * 2, atol=1)
    with pytest.raises(UserError, match="from 1920x1080 to 1024x768"):
        exports(saved(tmp_path, ASC_HEAD + first + second.replace("1919.00 1079", "1023.00 767")))


def test_a_number_before_a_message_is_its_delay(tmp_path):
    lines = "MSG\t1400 300 ad_onset\nMSG\t1450 -16 ad_two\nMSG\t1460 20\nMSG\t1470 ask\n1 = no\n"
    (export,) = exports(saved(tmp_path, ASC_HEAD + asc_block(LOOKS, lines)))
    assert export.messages[1:] == [(1.1, "ad_onset"), (1.46, "20"), (1.466, "ad_two"), (1.47, "ask\n1 = no")]
    assert (export.pupil_unit, export.gaze["left_pupil"][0]) == ("area", 900)


def test_a_damaged_sample_is_refused_with_its_line(tmp_path):
    text = ASC_HEAD + asc_block(LOOKS).replace("\n1008\t", "\n1008\tx")
    with pytest.raises(UserError, match="line 11: '1008"):
        exports(saved(tmp_path, text))


def test_data_viewers_messages_become_showings(tmp_path):
    (tmp_path / "lists").mkdir()
    draw_list = "\ufeff0 CLEAR 0 0 0\n0 IMGLOAD TOP_LEFT  ..\\a.png 5 6\n-400 CLEAR 0 0 0\n"
    saved(tmp_path, draw_list, "lists/VC_1.vcl")
    frames = "".join(f"MSG\t{7100 + 40 * n} 0 !V VFRAME {n + 1} 320 180 ../spot.mp4\n" for n in range(20))
    text = ASC_HEAD + "MSG\t900 TRIALID 1\nMSG\t901 !V IMGLOAD FILL ads/before it.png\n" + asc_block(LOOKS)
    text += "MSG\t2900 TRIALID 2\n" + asc_block(
        three_looks(250, 3),
        "MSG\t3110 10 !V IMGLOAD CENTER left.jpg 480 540 400 200\n"
        "MSG\t3111 10 !V IMGLOAD CENTER right.jpg 1440 540\n"
        "MSG\t4000 !V CLEAR 128 128 128\n",
    )
    text += "MSG\t4900 TRIALID 3\n" + asc_block(three_looks(250, 5)) + "MSG\t6600 !V IMGLOAD FILL after.png\n"
    text += "MSG\t6900 TRIALID 4\n" + asc_block(three_looks(250, 7), frames)
    text += "MSG\t8900 TRIALID 5\n" + asc_block(
        three_looks(250, 9), "MSG\t9084 -16 !V DRAW_LIST lists/VC_1.vcl\n"
    )
    (export,) = exports(saved(tmp_path, text))
    assert [(one.name, round(one.onset_s, 3), round(one.offset_s, 3)) for one in export.showings] == [
        ("before it.png", 1, 2.496),
        ("left.jpg", 3.1, 4),
        ("right.jpg", 3.1, 4),
        ("after.png", 5, 6.496),
        ("spot.mp4", 7.1, 8.496),
        ("a.png", 9.1, 9.5),
    ]
    places = [one.rect or one.centre_px or one.corner_px for one in export.showings]
    assert places == [
        (0, 0, 1920, 1080),
        (280, 440, 400, 200),
        (1440, 540),
        (0, 0, 1920, 1080),
        (320, 180),
        (5, 6),
    ]


def test_samples_find_their_own_events_among_other_peoples(tmp_path):
    for person, start_ms in (("p1", 1000), ("p2", 1100)):
        events = f"START\t{start_ms} \tRIGHT\tEVENTS\nPUPIL\tDIAMETER\nMSG\t1500 {person}\nEND\t2600\n"
        saved(tmp_path, ASC_HEAD + events, f"{person}_events.asc")
        saved(tmp_path, asc_samples(three_looks(250, start_ms / 1000)), f"{person}_samples.asc")
    for person in ("p1", "p2"):
        (export,) = exports(tmp_path / f"{person}_samples.asc")
        assert export.messages[-1] == (1.5, person)
        assert (export.resolution, export.pupil_unit, "right_x" in export.gaze) == (
            (1920, 1080),
            "diameter",
            True,
        )
        assert exports(tmp_path / f"{person}_events.asc") == []
    (tmp_path / "p1_samples.asc").unlink()
    (alone,) = exports(tmp_path / "p1_events.asc")
    assert alone.gaze is None and alone.clock == "EyeLink"


BLOCKS = st.tuples(
    st.sampled_from([250, 500, 1000, 2000]),
    st.sampled_from(["LEFT", "RIGHT", "LEFT\tRIGHT"]),
    st.sampled_from(["", "\t  127.0", "\t   35.1\t   35.2"]),
    st.lists(st.none() | st.integers(-500, 2500), min_size=4, max_size=12),
)


@given(st.lists(BLOCKS, min_size=1, max_size=4))
def test_what_is_written_is_read(tmp_path_factory, blocks):
    text, written = ASC_HEAD, []
    for number, (rate_hz, eyes, extra, x_px) in enumerate(blocks, 1):
        time_s, x_px = number + np.arange(len(x_px)) / rate_hz, np.array(x_px, float)
        text += asc_block(np.column_stack([time_s, *[x_px, x_px + 1] * len(eyes.split())]), "", eyes, extra)
        lost = np.full(len(x_px), np.nan)
        written.append(np.c_[time_s, x_px if "LEFT" in eyes else lost, x_px + 1 if "RIGHT" in eyes else lost])
    (export,) = exports(saved(tmp_path_factory.getbasetemp(), text))
    np.testing.assert_allclose(
        export.gaze.reindex(columns=["time_s", "left_x", "right_y"]), np.vstack(written)
    )


@given(st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    text = ASC_HEAD + asc_block(LOOKS[:5], "MSG\t1001 -3 !V IMGLOAD CENTER a.png 9 9 4 4\n")
    at = data.draw(st.integers(0, len(text)))
    text = (
        text[:at]
        + data.draw(st.text('\t\n 019.-e"', max_size=4))
        + text[at + data.draw(st.integers(0, 60)) :]
    )
    try:
        gaze, _ = read_gaze(saved(tmp_path_factory.getbasetemp(), text))
    except UserError as error:
        assert "a.asc" in str(error)
    else:
        assert np.isfinite(gaze.time_s).all()


@pytest.mark.parametrize(
    "folder, name, prefix",
    [
        ("exports", "split_samples.asc", "S_"),
        ("exports", "eyelink_a.edf", "TRIALID"),
        ("projects/eyelink", "results/002/002.asc", None),
    ],
)
def test_real_recordings(shared, folder, name, prefix):
    folder = shared / "data/vision" / folder
    expected = json.loads((folder / "expected.json").read_text("utf-8"))[name]
    (export,) = exports(folder / name)
    time_s = export.gaze["time_s"].to_numpy()
    assert len(time_s) == expected["samples"]
    assert time_s[0] == pytest.approx(expected["first_sample_s"], abs=1e-4)
    assert np.ptp(time_s) == pytest.approx(expected["duration_s"], abs=1e-4)
    lost = export.gaze.filter(like="_x").isna().all(axis=1)
    assert lost.mean() == pytest.approx(expected["lost_share"], abs=1e-4)
    onsets = [(one.onset_s, one.name) for one in export.showings]
    if prefix:
        onsets = [one for one in export.messages if one[1].startswith(prefix)]
    assert [(text, round(onset_s - time_s[0], 3)) for onset_s, text in onsets] == [
        (one["stimulus"], one["time_s"]) for one in expected["onsets"]
    ]


def test_an_edf_of_two_eyes_under_any_name_prints_nothing(tmp_path, capfd):
    source = Path(find_spec("eyelinkio").origin).parent / "tests/data/test_raw_binocular.edf"
    (export,) = exports(shutil.copy(source, tmp_path / "José.edf"))
    assert capfd.readouterr().out == ""
    assert len(export.gaze) == 99_823
    first = export.gaze.loc[0, ["left_x", "right_x", "left_pupil", "right_pupil"]]
    np.testing.assert_allclose(first, [-1734.3, 748.7, 742, 233], atol=0.01)


def test_a_stimulus_ends_at_a_pause_that_an_edfs_times_leave_out():
    (export,) = exports(Path(find_spec("eyelinkio").origin).parent / "tests/data/test_raw_binocular.edf")
    time_s = export.gaze["time_s"]
    export.messages = [(time_s[100], "SHOW a"), (time_s[9000], "SHOW b")]
    # The tracker was stopped for over 2 s after these samples.
    assert [one.offset_s for one in marked_showings(export, "SHOW *")] == [time_s[5515], time_s[19649]]


def test_a_damaged_edf_is_not_passed_off_as_whole(tmp_path, shared):
    data = (shared / "data/vision/exports/eyelink_a.edf").read_bytes()
    (tmp_path / "a.edf").write_bytes(data[:700_001] + bytes(5000))
    with pytest.warns(UserWarning, match="breaks off"):
        read_gaze(tmp_path / "a.edf")
    (tmp_path / "a.edf").write_bytes(data[:300_000] + data[300_777:])
    with pytest.raises(UserError, match="damaged EyeLink EDF"):
        read_gaze(tmp_path / "a.edf")


def test_an_edf_that_cannot_be_read_is_named_for_what_it_is(tmp_path, monkeypatch):
    path = tmp_path / "a.edf"
    path.write_bytes(b"SR_RESEARCH_1000FILE\nDATE: Sat Mar  1 10:00:00 2025\n" + bytes(range(256)))
    with pytest.raises(UserError, match="is an EyeLink EDF file"):
        read_gaze(path)
    monkeypatch.setattr(eyelink_edf, "find_spec", lambda name: None)
    with pytest.raises(UserError, match="EyeLink EDF file.*pip install eyelinkio.*EDF2ASC"):
        read_gaze(path)
