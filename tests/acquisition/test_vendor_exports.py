"""Pro Lab, Tobii Studio, iMotions, Empatica and EmotiBit: real files, and ones with planted values."""

import json
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adgaze.acquisition.importers import import_project, import_recording, read_gaze, read_ppg
from adgaze.acquisition.importers.export import NoRecording
from adgaze.acquisition.importers.file import ExportFile
from adgaze.acquisition.importers.recordings import recordings_in
from adgaze.acquisition.importers.writing import prepare
from adgaze.configs.columns import ColumnMapping
from adgaze.core.errors import UserError
from adgaze.core.screen import Screen
from adgaze.core.tables import parts

SCREEN = Screen(1920, 1080, 528, 297, 600)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")

    def save(content, name="export.txt"):
        text = content if isinstance(content, str) else "".join("\t".join(row) + "\n" for row in content)
        (folder / name).write_bytes(text.encode())
        return folder / name

    return save


def exports(path, **mapping):
    return list(recordings_in(ExportFile(path, ColumnMapping(**mapping) if mapping else None)))


def shown(export):
    return [(one.name, one.onset_s, one.offset_s, one.kind) for one in export.showings]


def test_real_files_give_their_stimuli_places_and_geometry(shared):
    folder = shared / "data/vision/exports"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    [lab], [studio], [imotions], [wrist] = (
        exports(folder / name)
        for name in ("prolab_aoi_a.tsv", "studio3_a.tsv", "imotions_a.txt", "empatica_a_BVP.csv")
    )
    for export in (lab, studio, imotions, wrist):
        truth = expected[export.path.name].get("Recording1", expected[export.path.name])
        [signal] = prepare(export, None).signals
        assert signal.samples == truth["samples"]
        assert signal.rate_hz == pytest.approx(truth["rate_hz"], rel=0.003)
        # One sample of iMotions is marked valid, but has no position in either eye.
        unplaced = 1 / signal.samples if export is imotions else 0
        assert signal.lost_share == pytest.approx(truth["lost_share"] + unplaced, abs=0.0001)
        assert signal.start_s == pytest.approx(truth["first_sample_s"], abs=0.001)
        assert signal.duration_s == pytest.approx(truth["duration_s"], abs=0.001)
        onsets_s = [one.onset_s for one in export.showings if export is imotions or one.kind != "other"]
        np.testing.assert_allclose(
            np.subtract(onsets_s, signal.start_s), [one["time_s"] for one in truth["onsets"]], atol=0.001
        )
    # Read off the files with text tools.
    assert (lab.showings[0].file, lab.showings[0].rect) == ("bear_raindeer.jpg", (260, -160, 1400, 1400))
    assert (lab.participant, lab.gaze.left_pupil.iloc[0]) == ("Participant1", 2.6)
    assert lab.screen_mm == pytest.approx((1920 * 167.4 / 916, 1080 * 77 / 421), abs=1)
    movie = next(one for one in studio.showings if one.name == "drop.avi")
    assert (movie.kind, movie.rect, movie.offset_s) == ("video", (832, 420, 256, 240), 33.173)
    assert studio.variables == {"Q1": "Unknown", "Q02": "Unknown"}
    assert studio.screen_mm == pytest.approx((527, 296.5), abs=1)
    assert [(one.name[-17:], one.kind) for one in imotions.showings] == [
        ("(BlackInterslide)", "other"),
        ("ling all Creators", None),
    ]
    assert imotions.zero_unix_s == 7 * 3600
    assert np.ptp(np.diff(imotions.gaze.time_s)) < 0.005


def prolab(people, mark=",", per_ms=1000, units=False, sensor=True, pulse=False):
    """Each person's gaze is a list of points or None at 50 Hz. A picture comes after the first sample."""
    px = " [DACS px]" if units else ""
    header = ["Recording timestamp" + ({1: " [ms]", 1000: " [μs]"}[per_ms] if units else ""), "Sensor"]
    header += ["Participant name", "Age group", "Recording name", "Event", "Event value"]
    header += [f"Gaze point X{px}", f"Gaze point Y{px}", "Pupil diameter left", "Validity left", "PPG"]
    header += ["Presented Media name", *(f"Presented Media position {axis}{px}" for axis in "XY")]
    header += ["Presented Media width", "Presented Media height"]
    table = [header]
    for number, points in enumerate(people):
        rows = [
            (5, "", "ImageStimulusStart", "Café ad"),
            (20 * len(points), "", "ImageStimulusEnd", "Café ad"),
        ]
        for at, point in enumerate(points):
            cells = [f"{value:.3f}".replace(".", mark) for value in (*point, 2.514)] if point else [""] * 3
            rows += [(20 * at, "Eye Tracker", "", "", *cells, "Valid" if point else "Invalid")]
            rows += [(20 * at + 7, "Mouse")]
            if pulse:
                rows += [(20 * at + late, "Shimmer GSR", *[""] * 6, str(at + late)) for late in (2, 12)]
        for time_ms, source, *cells in sorted(rows):
            person = [f"P{number}", "18-24", "Recording"]
            media = ["cafe.png", "260", "-160", "1400", "1400"]
            table.append([str(time_ms * per_ms), source, *person, *cells, *[""] * (7 - len(cells)), *media])
    return table if sensor else [row[:1] + row[2:] for row in table]


POINT = st.tuples(st.integers(200, 1900), st.integers(200, 990)).map(lambda xy: (xy[0] + 0.125, xy[1] + 0.5))
POINTS = st.lists(st.none() | POINT, min_size=3, max_size=12)


def assert_gaze(export, points, start_s=0):
    gaze = prepare(export, SCREEN).samples["gaze"]
    np.testing.assert_allclose(gaze.time_s - start_s, np.arange(len(points)) / 50, atol=1e-6)
    np.testing.assert_allclose(gaze[["x_px", "y_px"]], [point or (np.nan, np.nan) for point in points])
    return gaze


@settings(max_examples=25)
@given(
    st.lists(POINTS, min_size=1, max_size=3),
    st.sampled_from(",."),
    st.sampled_from([1, 1000]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([700, 10**6]),
)
def test_pro_lab_in_any_locale_version_and_block_size(saved, people, mark, per_ms, units, sensor, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "BLOCK_BYTES", block)
        read = exports(saved(prolab(people, mark, per_ms, units, sensor)))
    assert len({export.recording for export in read}) == len(people)
    for number, (export, points) in enumerate(zip(read, people, strict=True)):
        gaze = assert_gaze(export, points)
        assert set(gaze.left_pupil_mm[gaze.x_px.notna()]) <= {2.514}
        assert (export.participant, export.variables) == (f"P{number}", {"Age group": "18-24"})
        assert shown(export) == [("Café ad", 0.005, len(points) / 50, "picture")]
        assert (export.showings[0].file, export.showings[0].rect) == ("cafe.png", (260, -160, 1400, 1400))


STEADY = [(400.125 + at, 300.5) for at in range(20)]


def test_a_pro_lab_workbook_with_two_recordings(tmp_path):
    book = openpyxl.Workbook()
    for row in prolab([STEADY, STEADY[:5]], mark="."):
        book.active.append([float(cell) if cell.replace(".", "").isdigit() else cell for cell in row])
    book.save(tmp_path / "a.xlsx")
    first, second = exports(tmp_path / "a.xlsx")
    assert_gaze(first, STEADY)
    assert_gaze(second, STEADY[:5])


@pytest.mark.parametrize("columns", [None, ColumnMapping(ppg="PPG")])
def test_each_sensor_of_pro_lab_has_its_own_rows(saved, tmp_path, columns):
    summary = import_recording(saved(prolab([STEADY], pulse=True)), tmp_path / "a.h5", columns=columns)
    np.testing.assert_allclose(summary[["samples", "rate_hz", "lost_share"]], [[20, 50, 0], [40, 100, 0]])


def test_what_pro_lab_cannot_mean_is_not_read(saved, monkeypatch):
    table = prolab([STEADY, STEADY])
    [export, _] = exports(saved([[cell.replace("2,514", "2514") for cell in row] for row in table]))
    assert "left_pupil" not in export.gaze
    assert "2514" in export.notes[0]
    with pytest.raises(UserError, match="row 86: the rows of P0, Recording start again"):
        exports(saved(table + table[1:5]))
    with pytest.raises(UserError, match="glasses"):
        exports(saved([[*row, "Gaze point 3D X" if row is table[0] else ""] for row in table]))
    monkeypatch.setattr(parts, "BLOCK_BYTES", 500)
    with pytest.raises(UserError, match="row 71: .* has 18 cells"):
        exports(saved([*table[:70], [*table[70], "more"], *table[71:]]))


def test_pro_lab_without_events_names_its_stimuli_in_each_row(saved):
    rows = [["Recording timestamp", "Gaze point X", "Gaze point Y", "Presented Stimulus name"]]
    rows += [[str(20 * at), "500", "400", name] for at, name in enumerate(["", "a", "a", "b", "b"])]
    assert shown(exports(saved(rows))[0]) == [("a", 0.02, 0.06, None), ("b", 0.06, 0.08, None)]


def studio(points):
    header = "ParticipantName|[Age]Value|RecordingTimestamp|StudioEvent|StudioEventData|GazePointX (ADCSpx)"
    rows = [header + "|GazePointY (ADCSpx)|ValidityLeft|ValidityRight"]
    for at, point in enumerate(points):
        rows += [f"P1|31|{20 * at}|||" + (f"{point[0]}|{point[1]}|0|4" if point else "||4|4")]
        if at < 2:
            rows += [f"P1|31|{20 * at + 3}|Movie{('Start', 'End')[at]}|ad.avi||||"]
    return [row.split("|") for row in rows]


@settings(max_examples=15)
@given(POINTS)
def test_studio_3(saved, points):
    [export] = exports(saved(studio(points)))
    assert_gaze(export, points)
    assert (shown(export), export.variables) == ([("ad.avi", 0.003, 0.023, "video")], {"Age": "31"})


def test_pixels_that_may_have_thousands_separators_are_refused(saved):
    with pytest.raises(UserError, match="'1.200' could have decimals or thousands"):
        exports(saved(studio([("1.200", 300), ("1.210", 300), ("1.220", 300)])))


def old_imotions(points):
    """Every row repeats the last values of the other sensor."""
    rows = ["#Study : Shoes", "#Tracker : Model-X2, Screen Res-{Width=1920, Height=1200}", ""]
    rows += [
        "StudyName;Name;Age;StimulusName;SlideType;EventSource;Timestamp;GazeLeftx;GazeLefty;ValidityLeft"
    ]
    rows[-1] += ";Internal ADC A13 PPG CAL (mVolts) (Shimmer)"
    pulse = ""
    for at, point in enumerate(points):
        gaze = f"{point[0]};{point[1]};0" if point else "-1;-1;4"
        slide = "TestImage" if at else "BlackInterslide"
        for late_ms, source in ((0, "ET|FACET" if at % 2 else "ET"), (4, "Shimmer"), (14, "Shimmer")):
            pulse = 20 * at + late_ms if late_ms else pulse
            rows += [f"Shoes;P1;31;ad;{slide};{source};20250301_100000{20 * at + late_ms:03};{gaze};{pulse}"]
    return [row.split(";") for row in rows]


def new_imotions(points):
    header = "Timestamp,EventSource,SlideEvent,StimType,SourceStimuliName,EventSource,ET_GazeLeftx,"
    header += "ET_GazeLefty,ET_PupilLeft,EventSource,Internal ADC A13 PPG CAL,Heart Rate PPG ALG"
    rows = ["\ufeff#INFO", "#Respondent Name,P1", "#Respondent Age,31", "#Respondent Gender,UNKNOWN"]
    rows += ["#Recording time,Date: 01.03.2025,Time: 11:00:00.250 +01:00,Unix time: 1740823200", "#METADATA"]
    rows += [f"#Channel identifier,{header}", "#DATA", f"Row,{header}"]
    for at, point in enumerate(points):
        rows += [f"1,{20 * at},,,,ad,1," + (f"{point[0]},{point[1]},3.1,,," if point else "-1,-1,-1,,,")]
        if at < 2:
            rows += [f"2,{20 * at + 2.5},1,{('Start', 'End')[at]}Media,Video,ad,,,,,,,"]
        rows += [f"3,{20 * at + late_ms},,,,ad,,,,,1,{20 * at + late_ms},70" for late_ms in (4, 14)]
    return "\r\n".join(rows) + "\r\n"


@settings(max_examples=15)
@given(POINTS)
def test_imotions_old_and_new(saved, points):
    [old], [new] = exports(saved(old_imotions(points))), exports(saved(new_imotions(points)))
    for export, start_s in ((old, 1740823200), (new, 0)):
        assert_gaze(export, points, start_s)
        assert (export.participant, export.variables) == ("P1", {"Age": "31"})
        assert export.heart["ppg"].ppg.tolist() == list(range(4, 20 * len(points), 10))
    assert old.resolution == (1920, 1200)
    assert shown(old)[1][:2] == ("ad", pytest.approx(1740823200.02, abs=1e-4))
    assert (shown(new), new.zero_unix_s) == ([("ad", 0.0025, 0.0225, "video")], 1740823200.25)


def imotions_ecg(name):
    """With one column for each row's source, and Shimmer's raw counts and heart rate beside the leads."""
    rows = [f"#INFO\n#Respondent Name,{name}", "#Recording time,Time: 11:00:00.250,Unix time: 1740823200"]
    rows += ["#DATA\nRow,Timestamp,Combined Event Source,SlideEvent,ECG LL-RA RAW,ECG LA-RA CAL,"]
    rows[-1] += "Heart Rate ECG LL-RA ALG,ECG LL-RA CAL"
    for at in range(100):
        rows += [f"{at},{4 * at},Shimmer,,9000,7,70,{at / 100}"]
        rows += [f"{at},{4 * at + 1},Affectiva AFFDEX,,,,,"] * (at % 8 == 0)
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("name, signals", [("p1", ["gaze", "ppg", "ecg"]), ("P2", ["gaze", "ppg"])])
def test_an_imotions_ecg_is_read_and_goes_only_to_its_respondent(saved, tmp_path, name, signals):
    heart = saved(imotions_ecg(name), "heart.csv")
    ecg = exports(heart)[0].heart["ecg"]
    np.testing.assert_allclose(ecg[["time_s", "ecg"]], [(at / 250, at / 100) for at in range(100)])
    outcome = import_project([saved(new_imotions(STEADY)), heart], tmp_path, screen_px=(1920, 1080))
    assert [[one.signal for one in each.signals] for each in outcome.recordings] == [signals]


def test_imotions_columns_may_be_in_any_order(saved):
    rows = [line.split(",")[::-1] for line in new_imotions(STEADY).splitlines()[8:]]
    assert_gaze(exports(saved(rows))[0], STEADY)


VALUES = st.lists(st.integers(-90_000, 90_000).map(lambda value: value / 100), min_size=6, max_size=30)


def empatica(values, start="1700000000.00", rate="64.000000"):
    return "\n".join([start, rate, *(f"{value:.2f}" for value in values)]) + "\n"


@settings(max_examples=15)
@given(VALUES, st.sampled_from(["1700000000.00", "2023-11-14 22:13:20"]), st.sampled_from(".,"))
def test_empatica(saved, values, start, mark):
    pulse = read_ppg(saved(empatica(values, start).replace(".", mark), "BVP.csv"), ColumnMapping(ppg=1))
    assert pulse.ppg.tolist() == values
    assert (pulse.time_s - 1700000000).tolist() == [at / 64 for at in range(len(values))]


def test_an_empatica_session_and_its_other_files(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "session.zip", "w") as archive:
        archive.writestr("BVP.csv", empatica(range(100)))
        archive.writestr("tags.csv", "1700000001.25\n")
    [export] = exports(tmp_path / "session.zip")
    assert (len(export.heart["ppg"]), export.messages) == (100, [(1700000001.25, "tag")])
    with pytest.raises(NoRecording, match="4 Hz, so it is not the pulse wave"):
        exports(saved(empatica(range(9), rate="4.000000"), "EDA.csv"))
    later = read_ppg(saved("unix_timestamp,bvp\n1700000000000000,0.5\n1700000000015625,0.25\n"))
    assert later.to_numpy().tolist() == [[1700000000, 0.5], [1700000000.015625, 0.25]]


def parsed_emotibit(values, tag="PG"):
    rows = [f"LocalTimestamp,EmotiBitTimestamp,PacketNumber,DataLength,TypeTag,DataReliability,{tag}"]
    rows += [f"{1.7e9 + at / 25:.6f},{5000 + 40 * at}.000,7,3,{tag},100,{v}" for at, v in enumerate(values)]
    return "\n".join(rows) + "\n"


def raw_emotibit(values):
    rows = ["4000,1,2,EA,1,100,0.03,0.04", "4500,2,2,UN,1,100,2025-03-01_10-00-00-000000,ad starts"]
    for at in range(0, len(values), 3):
        some = values[at : at + 3]
        start = f"{5000 + 40 * (at + len(some) - 1)},{at},{len(some)}"
        rows += [f"{start},PI,1,100" + ",1" * len(some), f"{start},PG,1,100," + ",".join(map(str, some))]
    return "\n".join(rows) + "\n9000,9,3,PG,1,100,5"


@settings(max_examples=15)
@given(VALUES)
def test_emotibit(saved, values):
    [parsed], [raw] = exports(saved(parsed_emotibit(values))), exports(saved(raw_emotibit(values)))
    for export, start_s in ((parsed, 1.7e9), (raw, 5)):
        assert export.heart["ppg"].ppg.tolist() == values
        np.testing.assert_allclose(
            export.heart["ppg"].time_s - start_s, np.arange(len(values)) / 25, atol=1e-6
        )
    assert (parsed.zero_unix_s, raw.messages) == (0, [(4.5, "ad starts")])
    assert "1 damaged row" in raw.notes[0]
    with pytest.raises(NoRecording, match="EA, not its pulse wave"):
        exports(saved(parsed_emotibit(values, "EA")))


WHOLE = [prolab([STEADY[:3]] * 2, pulse=True), studio(STEADY[:4]), old_imotions(STEADY[:3])]
WHOLE = ["".join("\t".join(row) + "\n" for row in table) for table in WHOLE]
WHOLE += [new_imotions(STEADY[:3]), empatica(range(9)), parsed_emotibit(range(5)), raw_emotibit(range(9))]


@pytest.mark.parametrize("text", WHOLE, ids=range(len(WHOLE)))
@settings(max_examples=30)
@given(data=st.data())
def test_a_damaged_export_is_read_or_refused(saved, text, data):
    at = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.text('\t\n 019.-,e:_"', max_size=4))
    path = saved(text[:at] + noise + text[at + data.draw(st.sampled_from([0, 1, 5, 40, 10**6])) :])
    try:
        for export in exports(path):
            for table in prepare(export, SCREEN).samples.values():
                assert np.isfinite(table.time_s).all()
            assert all(np.isfinite(one.onset_s) for one in export.showings)
    except UserError as error:
        assert "export.txt" in str(error)


def test_several_recordings_are_told_apart_for_fixations(saved):
    gaze, _ = read_gaze(saved(prolab([STEADY, STEADY[:5]])))
    assert gaze.participant.value_counts().to_dict() == {"P0": 20, "P1": 5}
