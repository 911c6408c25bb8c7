import io
import shutil
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adgaze.acquisition import recovery
from adgaze.acquisition.journal import MAGIC, Encoder, Journal, JournalReader, journal_path
from adgaze.acquisition.recovery import holding, recover, recover_folder
from adgaze.core.session import read_session


class Records(Encoder):
    def __init__(self):
        self.records = []

    def write(self, record):
        self.records.append(record)

    def save(self, path):
        journal_path(path).write_bytes(MAGIC + b"".join(self.records))
        return path


def counted(batches, rows=3):
    log = Records()
    for batch in range(batches):
        log.append("gaze", {"time_s": np.arange(rows) + rows * batch, "label": ["é\n"] * rows})
    return log


def times(path):
    return [t for method, call in JournalReader(path) if method == "append" for t in call[1]["time_s"]]


TEXT = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))
ROWS = st.lists(st.tuples(st.floats(), st.booleans(), TEXT), min_size=1, max_size=4)


@given(st.lists(st.tuples(st.sampled_from("ab"), ROWS), min_size=1, max_size=6), TEXT)
def test_whatever_is_logged_reads_back_from_the_session_file(tmp_path_factory, batches, text):
    log, names = Records(), ["x_px", "valid", "label"]
    log.set_attrs({"note": text, "seed": np.int64(3)})
    log.add_document("study", text)
    log.set_unit(batches[0][0], "valid", "flag")
    for table, rows in batches:
        log.append(table, dict(zip(names, zip(*rows, strict=True), strict=True)))
    path = log.save(tmp_path_factory.mktemp("journal") / "a.h5")
    assert recover(path).outcome == "recovered"
    session = read_session(path)
    assert (session.attrs["note"], session.attrs["seed"], session.documents["study"]) == (text, 3, text)
    for name in {table for table, _ in batches}:
        rows = [row for table, some in batches if table == name for row in some]
        pd.testing.assert_frame_equal(session[name], pd.DataFrame(rows, columns=names), check_exact=True)
    with h5py.File(path) as file:
        assert file[batches[0][0]]["valid"].attrs["unit"] == "flag"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "tail", [b"", bytes(200), np.random.default_rng(0).bytes(200)], ids=["cut", "zeros", "junk"]
)
def test_a_journal_torn_at_any_byte_gives_exactly_its_whole_records(tmp_path, tail):
    records = counted(4).records
    data, ends = MAGIC + b"".join(records), len(MAGIC) + np.cumsum([len(record) for record in records])
    for cut in range(len(MAGIC), len(data) + 1):
        (path := tmp_path / "torn").write_bytes(torn := data[:cut] + tail)
        whole = sum(torn[:end] == data[:end] for end in ends)
        assert times(path) == list(range(3 * whole))


@given(st.integers(0, 10**6), st.integers(0, 7))
def test_a_flipped_bit_never_gives_a_wrong_row(tmp_path_factory, place, bit):
    records = counted(4).records
    data = bytearray(b"".join(records))
    data[place % len(data)] ^= 1 << bit
    (path := tmp_path_factory.getbasetemp() / "flipped").write_bytes(MAGIC + data)
    assert times(path) == list(range(3 * (place % len(data) // len(records[0]))))


def test_short_writes_are_completed(tmp_path):
    class Grudging(io.FileIO):
        def write(self, data):
            return super().write(data[:7])

    journal = Journal(tmp_path / "a")
    journal._file.close()
    journal._file = Grudging(tmp_path / "a", "w")
    journal.append("gaze", {"time_s": [0, 1, 2]})
    journal.flush()
    journal.close()
    assert times(tmp_path / "a") == [0, 1, 2]


def test_a_long_journal_with_changing_columns_is_kept_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("adgaze.acquisition.journal._BATCH_BYTES", 200_000)
    monkeypatch.setattr("adgaze.core.session_writer._BUFFER_VALUES", 100_000)
    log = Records()
    for batch in range(22):
        log.append("gaze", {"time_s": np.arange(5000) + batch * 5000})
    log.append("gaze", {"time_s": ["late"], "note": ["half \ud83d"]})
    recover(log.save(tmp_path / "a.h5"))
    session = read_session(tmp_path / "a.h5")
    np.testing.assert_array_equal(session["gaze"].time_s, [*np.arange(22 * 5000), np.nan])
    assert session["gaze"].iloc[-1, 1:].tolist() == ["late", "half ?"]
    assert session.attrs["status"] == "recovered"


def test_a_conflict_copy_of_a_journal_in_a_study_is_recovered_beside_the_session(tmp_path):
    (tmp_path / "study.toml").touch()
    (sessions := tmp_path / "sessions").mkdir()
    journal_path(counted(1).save(sessions / "P01.h5")).rename(sessions / "P01.h5 (conflicted copy).journal")
    counted(2).save(sessions / "P01.h5")
    assert [one.outcome for one in recover_folder(tmp_path)] == ["recovered"] * 2
    assert len(list(sessions.glob("*.h5"))) == 2 and not list(sessions.glob("*.journal"))


def test_what_cannot_be_stored_is_refused_at_once():
    with pytest.raises(ValueError, match="differ in length"):
        Records().append("a", {"x": [1], "y": [1, 2]})
    with pytest.raises(ValueError, match="more than one value"):
        Records().append("a", {"x": [(1, 2)]})
    with pytest.raises(TypeError, match="'a'"):
        Records().set_attrs({"a": None})


def test_a_crash_after_the_rename_only_leaves_the_journal_to_remove(tmp_path):
    recover(path := counted(2).save(tmp_path / "a.h5"))
    before = path.read_bytes()
    assert recover(counted(2).save(path)).outcome == "recovered"
    assert not journal_path(path).exists()
    assert "differs" in recover(counted(3).save(path)).message
    assert path.read_bytes() == before and journal_path(path).exists()


def test_a_journal_damaged_in_the_middle_is_kept(tmp_path):
    log = counted(40, rows=1000)
    log.records[2] = bytes(len(log.records[2]))
    assert "damaged" in recover(log.save(tmp_path / "a.h5")).message
    assert len(read_session(tmp_path / "a.h5")["gaze"]) == 2000
    assert (tmp_path / "a.h5.journal.damaged").exists()


def test_the_journal_stays_if_the_file_cannot_be_written_or_reads_back_wrong(tmp_path, monkeypatch):
    path = counted(2).save(tmp_path / "a.h5")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        assert "not enough free space" in recover(path).message
    with monkeypatch.context() as patch:
        append = recovery.SessionWriter.append
        patch.setattr(
            recovery.SessionWriter, "append", lambda w, t, c: append(w, t, c | {"time_s": c["time_s"] + 1})
        )
        assert "read back differently" in recover(path).message
    assert not path.exists()
    assert recover(path).outcome == "recovered"


def test_a_folder_is_recovered_around_journals_that_are_busy_empty_or_foreign(tmp_path):
    (tmp_path / "deep").mkdir()
    counted(1).save(tmp_path / "deep" / "good.h5")
    (tmp_path / "a_foreign.h5.journal").write_text("Dear diary")
    (tmp_path / "b_empty.h5.journal").touch()
    with holding(counted(1).save(tmp_path / "c_busy.h5")):
        assert [one.outcome for one in recover_folder(tmp_path)] == ["failed", "empty", "in use", "recovered"]
    assert (tmp_path / "a_foreign.h5.journal").exists() and not (tmp_path / "c_busy.h5").exists()
