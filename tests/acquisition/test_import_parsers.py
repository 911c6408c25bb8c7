"""Gazepoint's export and project file, patterns for messages, trials from showings, and binary files."""

import contextlib
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adgaze.acquisition.importers import import_recording, read_gaze
from adgaze.acquisition.importers.export import Export, Showing
from adgaze.acquisition.importers.file import ExportFile
from adgaze.acquisition.importers.gazepoint_project import parse_project
from adgaze.acquisition.importers.patterns import compile_pattern, marked_showings
from adgaze.acquisition.importers.recordings import recordings_in
from adgaze.acquisition.importers.trials import PlacedStimulus, trials_of
from adgaze.analysis import Screen, UserError, read_session
from adgaze.cli.common import emit
from adgaze.configs.columns import ColumnMapping
from adgaze.core.scenes import Layer

SCREEN = Screen(1000, 800, 400, 320, 600)
NAMES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)
HEADER = (
    "MEDIA_ID,MEDIA_NAME,CNT,TIME(2025/03/01 10:00:00.000),TIMETICK(f=1000),BPOGX,BPOGY,BPOGV,LPMM,LPMMV,"
)


def all_gaze(media, restarts=True, ticks=lambda stamp_ms: 9000 + stamp_ms):
    """For each of (start in ms, samples), at 50 Hz. Every third sample is lost."""
    lines = [HEADER]
    for number, (start_ms, samples) in enumerate(media):
        for count in range(samples):
            stamp_ms = start_ms + 20 * count
            time_s = (20 * count if restarts else stamp_ms) / 1000
            gaze = f"{0.3 + count / 1000},0.5,{int(count % 3 != 2)}"
            lines.append(f"{number},ad{number},{count},{time_s},{ticks(stamp_ms)},{gaze},3.4,1,")
    return "\n".join(lines) + "\n"


def only_recording(path):
    (export,) = recordings_in(ExportFile(path))
    return export


@settings(max_examples=20)
@given(data=st.data(), lengths=st.lists(st.integers(4, 12), min_size=1, max_size=4), restarts=st.booleans())
def test_gazepoint_media_lie_on_one_clock(tmp_path_factory, data, lengths, restarts):
    gaps_ms = [data.draw(st.integers(0, 3000)) for _ in lengths]
    starts_ms = np.cumsum([0, *(20 * np.array(lengths) + gaps_ms)])[:-1].tolist()
    media = list(zip(starts_ms, lengths, strict=True))
    media = data.draw(st.permutations(media)) if restarts else media
    path = tmp_path_factory.getbasetemp() / "User 3_all_gaze.csv"
    path.write_text(all_gaze(media, restarts), "utf-8")
    export = only_recording(path)
    planted = {f"ad{number}": start_ms / 1000 for number, (start_ms, _) in enumerate(media)}
    assert {one.name: one.onset_s for one in export.showings} == pytest.approx(planted)
    assert (len(export.gaze), export.recording) == (sum(lengths), "User 3")
    assert (np.diff(export.gaze.time_s) > 0.0199).all()


def test_gazepoint_keeps_onsets_and_pupil_even_after_a_spreadsheet_rounded_its_ticks(tmp_path):
    (tmp_path / "a.csv").write_text(all_gaze([(0, 50), (1000, 50)], ticks=lambda _: "4.5E+11"), "utf-8")
    import_recording(tmp_path / "a.csv", tmp_path / "a.h5", screen=SCREEN)
    session = read_session(tmp_path / "a.h5")
    assert session.trials.stimulus.tolist() == ["ad0", "ad1"]
    assert session.trials.start_s.tolist() == pytest.approx([0, 0.98 + 0.25])
    np.testing.assert_array_equal(session["gaze"].left_pupil_mm[:3], [3.4, 3.4, np.nan])


def test_gazepoint_ticks_without_their_rate_are_passed_over(tmp_path):
    text = all_gaze([(0, 50), (3000, 50)]).replace("TIMETICK(f=1000)", "TIME_TICK")
    (tmp_path / "a.csv").write_text(text, "utf-8")
    showings = only_recording(tmp_path / "a.csv").showings
    assert [one.onset_s for one in showings] == pytest.approx([0, 0.98 + 0.25])


@settings(max_examples=30)
@given(start=st.integers(0, 500), length=st.integers(0, 40), noise=st.text(',\n"-.e09 x', max_size=5))
def test_a_damaged_gazepoint_export_is_read_or_refused(tmp_path_factory, start, length, noise):
    text, path = all_gaze([(0, 6), (200, 6)]), tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text[:start] + noise + text[start + length :], "utf-8")
    with contextlib.suppress(UserError):
        assert read_gaze(path, SCREEN)[0].time_s.is_monotonic_increasing


@given(names=st.lists(NAMES, max_size=4), cut=st.integers(0, 300))
def test_a_project_file_gives_back_any_name(names, cut):
    text = "%YAML:1.0\n---\nNextUserId: 2\nMedia:\n"
    for number, name in enumerate(names):
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        text += f'   - {{ Id:{number}, Name:"{quoted}", Type:0,\n       Path:"{quoted}.jpg", Scale:1 }}\n'
    text += "UserData:\n   - { Id:1, Name:User 1, Color:[ 0., 255. ], Age:31 }\nAOI:\n   []\n"
    project = parse_project(text)
    assert [(one["Name"], one["Path"]) for one in project.media] == [(name, f"{name}.jpg") for name in names]
    assert [(one["Name"], one["Age"]) for one in project.users] == [("User 1", "31")]
    assert len(parse_project(text[:cut]).media) <= len(names) + 2


def with_messages(messages, time_s=None):
    gaze = None if time_s is None else pd.DataFrame({"time_s": time_s})
    return Export(None, "", ColumnMapping(), gaze, messages=messages)


@given(word=NAMES.filter(lambda word: not {*word} & {*"{}*"}), name=NAMES)
def test_a_pattern_takes_its_other_signs_as_they_are(word, name):
    messages = [(1, f"{word}  {name} 17"), (2, "something else"), (3, f"gone now {name}")]
    found = marked_showings(with_messages(messages), f"{word} {{stimulus}} *", "GONE now {stimulus}")
    assert found == [Showing(name, 1, 3)]


def test_markers_name_themselves_and_end_where_recording_pauses():
    time_s = np.r_[np.arange(0, 2, 0.25), np.arange(10, 14, 0.25)]
    export = with_messages([(1, "21"), (1.5, "31"), (9.9, "22"), (12, "23")], time_s)
    assert marked_showings(export, "2*") == [Showing("21", 1, 1.75), Showing("22", 9.9), Showing("23", 12)]
    for pattern in ("", "{name}", "{stimulus} {stimulus}"):
        with pytest.raises(UserError, match="is no pattern"):
            compile_pattern(pattern)


@given(st.lists(st.tuples(st.sampled_from("abv?"), st.integers(-3, 12), st.none() | st.integers(-1, 6))))
def test_trials_never_overlap_whatever_was_shown(rows):
    showings = [
        Showing(name, onset, None if length is None else onset + length) for name, onset, length in rows
    ]

    def place(showing):
        layer = Layer(showing.name, SCREEN.rect, (1, 1))
        return (
            None
            if showing.name == "?"
            else PlacedStimulus(layer, "video" if showing.name == "v" else "still")
        )

    trials = trials_of(showings, (0, 10), place)
    assert all(trial.onset_s < trial.offset_s < 20 for trial in trials)
    assert all(one.offset_s <= following.onset_s for one, following in pairwise(trials))
    pictures = {
        one.onset_s for one in showings if one.name in "ab" and 0 <= one.onset_s < 10 and one.offset_s is None
    }
    assert pictures <= {trial.onset_s for trial in trials}


@pytest.mark.parametrize(
    ("name", "start", "called"),
    [
        ("a.edf", b"SR_RESEARCH_1000FILE\n", "EyeLink EDF"),
        ("a.csv", b"\x89PNG\r\n", "a picture"),
        ("a.zip", b"PK\x03\x04", "ZIP archive"),
        ("a.mat", b"MATLAB 5.0", "MATLAB"),
        ("a.idf", b"", "SMI IDF"),
        ("a.dat", b"", "a binary file"),
    ],
)
def test_a_binary_file_is_named_for_what_it_is(tmp_path, name, start, called):
    (tmp_path / name).write_bytes(start + np.random.default_rng(0).bytes(3000))
    with pytest.raises(UserError, match=called) as refusal:
        import_recording(tmp_path / name, tmp_path / "a.h5")
    assert "UTF-8" not in str(refusal.value)


def test_times_are_printed_to_the_millisecond(capsys):
    emit(pd.DataFrame({"onset_s": [1760000000.0, 86400.517, 0.25]}), None, [])
    assert capsys.readouterr().out.split() == ["onset_s", "1760000000.000", "86400.517", "0.25"]
