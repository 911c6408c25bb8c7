import shutil
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted_pulse import planted_beats, planted_wave, true_rmssd_ms

from adgaze.acquisition.importers import import_recording, read_gaze, read_heart, read_ppg
from adgaze.configs.columns import ColumnMapping
from adgaze.core.errors import UserError
from adgaze.core.screen import Screen
from adgaze.core.session import read_session

SCREEN = Screen(1920, 1080, 480, 270, 650)
pytestmark = pytest.mark.filterwarnings("ignore:.*which replaces the given")

# Read off the files with text tools: samples, lost samples, rate, first time and duration, then one
# sample's index and position, which is the mean of the eyes in pixels from the top left.
EXPORTS = {
    "eyelink_binocular.asc": (368, 80, 1000, 1408.66, 0.367, 0, 962.4, 540.15),
    "eyelink_mono250.asc": (914, 0, 250, 5885.949, 10.168, 0, 510.1, 383.0),
    "gazepoint_a.csv": (1165, 30, 61, 0, 19.124, 1, 0.54025 * 1920, 0.46328 * 1080),
    "psychopy_tobii_controller.tsv": (1528, 186, 60, 0, 25.402 + 4 * 0.25, 36, 800 - 47.036, 600 + 29.214),
    "tobii_prolab_a.tsv": (7200, 3654, 120, 378.92652, 59.993, 0, 300.4 * 4, 119.15 * 4),
    "tobii_sdk_4c.csv": (453, 1, 90, 491.999899, 5.019, 0, 0.123766 * 1920, 0.640362 * 1080),
    "tobii_studio_a.tsv": (1231, 23, 50, 0.018138, 24.556, 0, 639.744, 269.379),
    "tobii_studio_quoted_a.csv": (346, 0, 50, 48.874445, 6.976, 0, 496.795, 147.06),
    "tobii_validation_120hz.tsv": (2510, 0, 120, 4000.934005, 20.908, 0, 960 - 485.256, 540 - 260.612),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_real_exports(shared, tmp_path, name):
    samples, lost, rate_hz, start_s, duration_s, at, x_px, y_px = EXPORTS[name]
    summary = import_recording(shared / "data/gaze/exports" / name, tmp_path / "p1.h5", screen=SCREEN).iloc[0]
    session = read_session(tmp_path / "p1.h5")
    gaze = session["gaze"]
    assert (len(gaze), gaze.x_px.isna().sum(), gaze.y_px.isna().sum()) == (samples, lost, lost)
    assert summary.rate_hz == pytest.approx(rate_hz, rel=0.01)
    assert (gaze.time_s[0], summary.duration_s) == pytest.approx((start_s, duration_s), abs=0.001)
    assert (gaze.x_px[at], gaze.y_px[at]) == pytest.approx((x_px, y_px), abs=0.01)
    assert (np.diff(gaze.time_s) > 0).all()
    assert [session.attrs[key] for key in ("participant", "origin", "status")] == [
        "p1",
        "imported",
        "complete",
    ]


@pytest.mark.parametrize("name", ["tobii_prolab_a.tsv", "gazepoint_a.csv", "tobii_validation_120hz.tsv"])
def test_a_missing_screen_is_asked_for(shared, name):
    with pytest.raises(UserError, match="Give the screen's size"):
        read_gaze(shared / "data/gaze/exports" / name)


def test_the_files_own_resolution_comes_first(shared):
    with pytest.warns(UserWarning, match="1024x768"):
        _, screen = read_gaze(shared / "data/gaze/exports/eyelink_mono250.asc", SCREEN)
    assert screen == Screen(1024, 768, 480, 270, 650)


@pytest.mark.parametrize(
    ("name", "stream"),
    [("minimal", "SendDataString"), ("empty_streams", "Data stream"), ("clock_resets", "BioSemi")],
)
def test_an_xdf_file_without_gaze_lists_its_streams(shared, tmp_path, name, stream):
    with pytest.raises(UserError, match=f"(?s)no stream that adgaze knows.*{stream}"):
        import_recording(shared / f"data/xdf/{name}.xdf", tmp_path / "a.h5")
    assert not list(tmp_path.iterdir())


def tsv(header, *rows):
    return "\n".join(line.replace("|", "\t") for line in (header, *rows)) + "\n"


def pro_lab(time, point, stamps):
    header = f"{time}|Sensor|Recording name|Gaze point X{point}|Gaze point Y{point}"
    rows = [
        "|R1||||",
        "Eye Tracker|R1|100|200|Valid|Valid",
        "Mouse|R1||||",
        "Eye Tracker|R1|||Invalid|Invalid",
    ]
    rows += ["Eye Tracker|R1|110|210|Valid|Invalid"]
    header += "|Validity left|Validity right"
    return tsv(header, *(f"{stamp}|{row}" for stamp, row in zip(stamps, rows, strict=True)))


MS, US = (990, 1000, 1010, 1020, 1040), (990_000, 1_000_000, 1_010_000, 1_020_000, 1_040_000)
ASC = "** CONVERTED FROM a.edf\nMSG\t9 GAZE_COORDS {}\n"
ASC += "START\t1000\nSAMPLES\tGAZE\tRIGHT\tRATE\t50.00\n{}END\t1\n"
# Each holds (100, 200) at 1 s, a lost sample at 1.02 s, and (110, 210) at 1.04 s.
MADE = {
    "Pro Lab in µs": pro_lab("Recording timestamp", "", US),
    "Pro Lab in ms": pro_lab("Recording timestamp", "", MS),
    "Pro Lab 24 in ms": pro_lab("Recording timestamp [ms]", " [DACS px]", MS),
    "Pro Lab 24 in µs": pro_lab("Eyetracker timestamp [μs]", " [DACS px]", US),
    "Pro Lab with the micro sign": pro_lab("Recording timestamp [µs]", " (DACS px)", US),
    "Studio 3": tsv(
        "RecordingTimestamp|GazePointX (ADCSpx)|GazePointY (ADCSpx)|ValidityLeft|ValidityRight",
        *("1000|100|200|0|0", "1005||||", "1020|||4|4", "1040|110|210|0|4"),
    ),
    "Studio with a preamble": "Recording resolution:\t1920 x 1080\n\n"
    + tsv(
        "Timestamp|GazePointXLeft|GazePointYLeft|ValidityLeft|GazePointXRight|GazePointYRight|ValidityRight",
        *("1000|100|200|0|100|200|0", "1020|0|0|4|0|0|4", "1040|-1280|-1024|4|110|210|0"),
    ),
    "SDK with a column for each axis": tsv(
        "device_time_stamp|left_gaze_point_on_display_area_x|left_gaze_point_on_display_area_y",
        *(f"1000000|{100 / 1920}|{200 / 1080}", "1020000|nan|nan", f"1040000|{110 / 1920}|{210 / 1080}"),
    ),
    "EyeLink": ASC.format(
        "0 0 1919 1079", tsv("1000|100|200|9", "SBLINK R", "1020| .| .|0", "1040|110|210|9")
    ),
    "EyeLink from the centre": ASC.format(
        "-960.00 540.00 960.00 -540.00", tsv("1000|-860|340|9", "1020|.|.|0", "1040|-850|330|9")
    ),
    "Gazepoint across media": "TIME(2022/09/19 13:34:49.156),TIMETICK(f=1000),BPOGX,BPOGY,BPOGV,\n"
    + f"1,500,{100 / 1920},{200 / 1080},1,\n0,520,0.5,0.5,0,\n0.02,540,{110 / 1920},{210 / 1080},1,\n",
    "plain": "Time (s),X px,Y px\n1,100,200\n1.02,0,0\n1.04,110,210\n",
}
THREE_SAMPLES = [[1, 100, 200], [1.02, np.nan, np.nan], [1.04, 110, 210]]


def saved(folder, text, name="export.txt"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("text", MADE.values(), ids=MADE)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_layouts_made_from_their_descriptions(tmp_path, text, line_end):
    (tmp_path / "a.txt").write_bytes(text.replace("\n", line_end).encode())
    gaze, _ = read_gaze(tmp_path / "a.txt", SCREEN)
    np.testing.assert_allclose(gaze[["time_s", "x_px", "y_px"]], THREE_SAMPLES)


@pytest.mark.filterwarnings("ignore:.*export.txt:UserWarning")  # A damaged file may be read with a note.
@settings(max_examples=120)
@given(text=st.sampled_from(list(MADE.values())), data=st.data())
def test_a_damaged_export_is_read_or_refused(tmp_path_factory, text, data):
    at = data.draw(st.integers(0, len(text)))
    text = (
        text[:at]
        + data.draw(st.text("\t\n 019.-,e(", max_size=4))
        + text[at + data.draw(st.integers(0, 30)) :]
    )
    try:
        gaze, _ = read_gaze(saved(tmp_path_factory.getbasetemp(), text), SCREEN)
    except UserError as error:
        assert "export.txt" in str(error)
    else:
        assert np.isfinite(gaze.time_s).all()


def test_eyelink_at_2000_hz_gets_half_milliseconds(tmp_path):
    rows = tsv(*(f"{stamp}|5|5|9" for stamp in (1000, 1000, 1001, 1001)))
    gaze, _ = read_gaze(saved(tmp_path, ASC.format("0 0 1919 1079", rows).replace("50.00", "2000.00")))
    np.testing.assert_allclose(gaze.time_s, [1, 1.0005, 1.001, 1.0015])


OTHER = "t;gx;gy;ok;bvp\n1000;-215;85;yes;5\n1020;-1;-1;no;6\n1040;-212,5;82,5;Yes;7\n"
MAPPING = {"time": "t", "time_unit": "ms", "x": "gx", "y": 3, "units": "mm", "origin": "centre-y-up"}
MAPPING |= {"valid": "ok", "valid_values": ["yes"], "ppg": "bvp"}


def test_any_table_by_a_mapping(tmp_path):
    path = saved(tmp_path, OTHER)
    gaze, _ = read_gaze(path, SCREEN, ColumnMapping(**MAPPING))
    np.testing.assert_allclose(gaze[["time_s", "x_px", "y_px"]], THREE_SAMPLES)
    assert read_ppg(path, ColumnMapping(**MAPPING)).ppg.tolist() == [5, 6, 7]
    with pytest.raises(UserError, match="Its columns are: t, gx, gy, ok, bvp.*column mapping"):
        read_gaze(path, SCREEN)
    with pytest.raises(UserError, match="Check the unit of time"):
        read_gaze(path, SCREEN, ColumnMapping(**MAPPING | {"time_unit": "s"}))


@pytest.mark.parametrize("key", ["time", "time_unit", "units", "origin", "valid_values"])
def test_what_a_mapping_leaves_out_is_asked_for(tmp_path, key):
    with pytest.raises(UserError, match=key):
        read_gaze(saved(tmp_path, OTHER), SCREEN, ColumnMapping(**MAPPING | {key: None}))


def xdf(path, *streams):
    """Streams of (name, type, channel descriptions, rows of time and values), on a clock 100 s behind."""

    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    data = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, (name, kind, channels, rows) in enumerate(streams, 1):
        text, key = isinstance(rows[0][1], str), struct.pack("<I", number)
        described = "".join(f"<channel>{one}</channel>" for one in channels)
        info = f"""<info><name>{name}</name><type>{kind}</type><channel_count>{len(channels)}</channel_count>
            <nominal_srate>{0 if text else 50}</nominal_srate>
            <channel_format>{"string" if text else "double64"}</channel_format>
            <desc><channels>{described}</channels></desc></info>"""
        samples = struct.pack("<BI", 4, len(rows))
        for time_s, *values in rows:
            packed = (
                bytes([1, len(values[0])]) + values[0].encode() if text else np.array(values, "<f8").tobytes()
            )
            samples += struct.pack("<Bd", 8, time_s - 100) + packed
        data += chunk(2, key + info.encode()) + chunk(3, key + samples)
        data += chunk(4, key + struct.pack("<dd", -99, 100))
    path.write_bytes(data)
    return path


def labels(*names):
    return [f"<label>{name}</label>" for name in names]


def test_xdf_streams_are_found_by_profile(tmp_path):
    rows = [(t, x / 1920, y / 1080, 3) for t, x, y in THREE_SAMPLES]
    path = xdf(
        tmp_path / "a.xdf",
        ("Tobii", "Gaze", labels("left_x", "left_y", "left_pupil"), rows),
        ("PPG_RED", "PPGRed", labels("PPG_RED"), [(1, 0), (1.02, 0), (1.04, 0)]),
        ("PPG_GRN", "PPGGreen", labels("PPG_GRN"), [(1, 5), (1.02, 6), (1.04, 7)]),
        ("Cues", "Markers", [""], [(1.01, "go")]),
    )
    import_recording(path, tmp_path / "a.h5", screen=SCREEN)
    session = read_session(tmp_path / "a.h5")
    np.testing.assert_allclose(session["gaze"][["time_s", "x_px", "y_px"]], THREE_SAMPLES)
    assert read_ppg(tmp_path / "a.h5").ppg.tolist() == [5, 6, 7]
    assert session.events("message").text.tolist() == ["go"]


def test_xdf_channel_types_do_not_give_the_origin(tmp_path):
    channels = [f"<type>Screen{axis}</type><unit>pixels</unit>" for axis in "XY"]
    path = xdf(tmp_path / "a.xdf", *((name, "Gaze", channels, THREE_SAMPLES) for name in "AB"))
    with pytest.raises(UserError, match="several streams of gaze"):
        read_gaze(path)
    with pytest.raises(UserError, match="origin"):
        read_gaze(path, None, ColumnMapping(gaze_stream="B"))
    gaze, _ = read_gaze(path, None, ColumnMapping(gaze_stream="B", origin="top-left"))
    np.testing.assert_allclose(gaze[["time_s", "x_px", "y_px"]], THREE_SAMPLES)


@pytest.fixture
def minute(tmp_path):
    table = pd.DataFrame({"time_s": np.arange(3600) / 60, "x_px": 5.0, "y_px": 6.0, "ppg": 7.0})
    return saved(tmp_path, table.to_csv(index=False), "minute.csv")


def test_the_command_turns_onsets_into_trials_and_scenes(adgaze, tmp_path, minute):
    saved(tmp_path, "Stimulus;Onset s;Offset s\nad;30;40\nbaseline;0;20\nad;20;30\n", "onsets.csv")
    screen = ["--screen-px", "1920x1080", "--screen-mm", "480x270", "--distance-mm", 650]
    command = ["import", minute, "--out", "a.h5", "--onsets", "onsets.csv", "--participant", "007", *screen]
    adgaze(*command, cwd=tmp_path)
    session = read_session(tmp_path / "a.h5")
    assert (session.participant, session.screen, len(session["ppg"])) == ("007", SCREEN, 3600)
    assert session.trials[["kind", "stimulus", "start_s", "end_s", "outcome"]].to_numpy().tolist() == [
        ["baseline", "", 0, 20, "complete"],
        ["video", "ad", 20, 30, "complete"],
        ["video", "ad", 30, 40, "complete"],
    ]
    assert session.trials.viewing.tolist()[1:] == [1, 2]
    scenes = session["scenes"][["time_s", "stimulus", "width_px"]].to_numpy().tolist()
    assert scenes == [[0, "", 0], [20, "ad", 1920], [30, "ad", 1920], [40, "", 0]]
    assert "never overwritten" in adgaze(*command, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,5000,9000,", "row 2: .* outside the recording, which runs from 0.000"),
        ("a,1,9,\nb,8,12,", "row 3: it starts at 8.0 s, before another ends"),
        ("a,9,1,", "row 2: give an onset_s and a later"),
        ("a,1,2,vidoe", "Did you mean 'video'"),
        ("a,1,2,\na,2,3,\na,3,4,", "row 4: this would be viewing 3"),
        ("a,1,2,reading\nb,1,2,reading", "row 3: give each page of a spread its own"),
    ],
)
def test_wrong_onsets_write_nothing(tmp_path, minute, rows, message):
    onsets = saved(tmp_path, f"stimulus,onset_s,offset_s,kind\n{rows}\n")
    with pytest.raises(UserError, match=message):
        import_recording(minute, tmp_path / "a.h5", screen=SCREEN, onsets=onsets)
    assert not list(tmp_path.glob("a.h5*"))


def test_a_plain_table_keeps_its_people_and_import_takes_one(tmp_path):
    rows = "".join(
        f"{person},ad,1,{n / 60},{x},2\n" for person, x in (("01", 5), ("02", 6)) for n in range(3)
    )
    path = saved(tmp_path, "participant,video,viewing,time_s,x_px,y_px\n" + rows)
    assert read_gaze(path)[0].iloc[-1][["participant", "video", "viewing"]].tolist() == ["02", "ad", 1]
    with pytest.raises(UserError, match="2 participants"):
        import_recording(path, tmp_path / "a.h5")
    import_recording(path, tmp_path / "a.h5", participant="02")
    assert read_gaze(tmp_path / "a.h5")[0].x_px.tolist() == [6, 6, 6]


def test_imported_recordings_go_through_analyze(adgaze, small_video_study, tmp_path):
    study = shutil.copytree(small_video_study, tmp_path / "study")
    ad = min((study / "stimuli/ads").glob("*.mp4")).stem
    onsets = saved(
        tmp_path, f"stimulus,onset_s,offset_s\nbaseline,1,61\n{ad},70,90\n{ad},95,115\n", "onsets.csv"
    )
    time_s, beats_s = np.arange(7200) / 60, planted_beats()
    for person in range(3):
        x_px, y_px = np.random.default_rng(person).uniform(400, 700, (2, 240)).repeat(30, axis=1)
        table = {"time_s": time_s, "x_px": x_px, "y_px": y_px, "ppg": planted_wave(beats_s, time_s)}
        path = saved(tmp_path, pd.DataFrame(table).to_csv(index=False))
        import_recording(path, study / f"sessions/p{person}.h5", screen=SCREEN, onsets=onsets)
    adgaze("analyze", study, "--out", tmp_path / "results")
    hrv, igdi = (pd.read_csv(tmp_path / f"results/{name}.csv") for name in ("hrv", "igdi"))
    truth = [true_rmssd_ms(beats_s, 70, 90), true_rmssd_ms(beats_s, 95, 115)]
    np.testing.assert_allclose(hrv.rmssd_ms, truth * 3, atol=1)
    assert igdi.dropna(subset="igdi").video.tolist() == [ad]


@pytest.mark.parametrize("name", ["ecg", "ECG", "ecg_mv", "EKG (µV)", "ECG II (mV)"])
def test_the_ecg_comes_first_and_is_imported(tmp_path, name):
    path = saved(tmp_path, f"time_s,ppg,{name}\n1,5,0.1\n1.02,6,0.9\n1.04,7,-0.2\n")
    import_recording(path, tmp_path / "a.h5")
    session = read_session(tmp_path / "a.h5")
    assert session["ecg"].value.tolist() == [0.1, 0.9, -0.2]
    assert session.attrs["ecg_rate_hz"] == pytest.approx(50)
    for source in (path, tmp_path / "a.h5"):
        assert read_heart(source).to_dict("list") == {"time_s": [1, 1.02, 1.04], "ecg": [0.1, 0.9, -0.2]}
        assert read_heart(source, signal="ppg").to_dict("list") == {
            "time_s": [1, 1.02, 1.04],
            "ppg": [5, 6, 7],
        }


def test_a_heart_signal_that_is_empty_absent_or_doubled(tmp_path):
    assert list(read_heart(saved(tmp_path, "time_s,ppg,ecg\n1,5,\n1.02,6,\n"))) == ["time_s", "ppg"]
    with pytest.raises(UserError, match="lacks the columns time_s, ecg"):
        read_heart(saved(tmp_path, "time_s,ppg\n1,5\n1.02,6\n"), signal="ecg")
    with pytest.raises(UserError, match=r"several ECG columns \(ecg1, ecg2\)"):
        read_heart(saved(tmp_path, "time_s,ecg1,ecg2\n1,5,6\n1.02,6,7\n"))


def test_an_ecg_by_a_mapping_or_in_xdf(tmp_path):
    mapping = ColumnMapping(time="t", time_unit="ms", ecg="bvp")
    assert read_heart(saved(tmp_path, OTHER), mapping).ecg.tolist() == [5, 6, 7]
    rows = [(1, 0, 1, 5), (1.02, 1, 9, 6), (1.04, 2, 2, 7)]
    board = xdf(tmp_path / "a.xdf", ("OpenSignals", "00:07", labels("nSeq", "ECGBIT1", "PULSEOXI3"), rows))
    assert read_heart(board).ecg.tolist() == [1, 9, 2]
    assert read_heart(board, ColumnMapping(ppg=3)).ppg.tolist() == [5, 6, 7]
    strap = xdf(tmp_path / "b.xdf", ("Polar H10", "ECG", [""], [row[:2] for row in rows]))
    assert read_heart(strap).ecg.tolist() == [0, 1, 2]
