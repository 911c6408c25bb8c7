import gzip
import math
import unicodedata
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adgaze.core.errors import UserError
from adgaze.core.tables import cells as table_cells
from adgaze.core.tables import read_header, read_table, write_table
from adgaze.core.tables import sheets as table_sheets

CLEAN = "id,time_s,count\n007,0.5,1200\nNA,1.25,\nCafé,-2,3\n"
EXPECTED = pd.DataFrame({"id": ["007", "NA", "Café"], "time_s": [0.5, 1.25, -2], "count": [1200, np.nan, 3]})
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, numbers=("time_s", "count"), text=("id",), *optional, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, numbers, text, *optional, **options)

    read.path = path
    return read


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace("1.25,", "1.25,NA").replace(",", " "),
    "semicolons and decimal commas": GERMAN,
    "bars": CLEAN.replace(",", "|"),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands and decimals": CLEAN.replace("1200", '"1,200.00"'),
    "thousands and decimal commas": GERMAN.replace("1200", "1.200,00"),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "sep line": "sep=;\n" + GERMAN,
    "header as typed": CLEAN.replace("id,time_s,count", " ID , Time (s),COUNT"),
    "numpy's header": "# " + CLEAN,
    "title rows": "Wave 2, final\n\nid,17\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nNA", "\n\n,,\n  \nNA") + "\n\n",
    "repeated header": CLEAN.replace("\nNA", "\nid,time_s,count\nNA"),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("count,", "count"),
    "spaces after separators": CLEAN.replace(",", ", ").replace("-2", '"-2"'),
    "n/a": CLEAN.replace("1.25,", "1.25,#N/A"),
    "minus sign": CLEAN.replace("-", "−"),
    "decomposed accent": unicodedata.normalize("NFD", CLEAN),
    "no final newline": CLEAN.strip(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("content", [CLEAN, GERMAN, "Wave 2\n\n" + GERMAN, "sep=;\n" + GERMAN])
def test_no_column_need_be_required(read, content):
    pd.testing.assert_frame_equal(read(content, (), ()), EXPECTED)
    table = read(content, ("count", "wins"), ("id", "a"), ("count", "wins", "id", "a"))
    pd.testing.assert_frame_equal(table, EXPECTED)
    assert read_header(read.path) == list(EXPECTED)


WRONG = {
    "word": (CLEAN.replace("1.25", "soon"), "row 3, column time_s: 'soon' is not a number"),
    "row counts titles and blanks": (
        "Title\n" + CLEAN.replace("\nNA,1.25", "\n\nNA,1 ms"),
        "row 5, .*'1 ms'",
    ),
    "other units": (CLEAN.replace("count\n", "count\n,ms,\n"), "row 2, column time_s: 'ms'"),
    "row of units": (CLEAN.replace("count\n", "count\n,[s],\n"), "row 2, .*Delete any row of units"),
    "note": (CLEAN.replace("\nNA", "\n# second day\nNA"), "row 3: .*Delete any row of notes"),
    "totals": (CLEAN + "Total,-0.25,1203\n", "row 5 seems to hold the totals"),
    "broken thousands": (GERMAN.replace("-2", "1.20.0"), "row 4, .*another decimal mark or thousands"),
    "infinity": (CLEAN.replace("1200", "inf"), "row 2, column count: 'inf'"),
    "spreadsheet error": (CLEAN.replace("1200", "#DIV/0!"), "row 2, column count"),
    "thousands or decimals": ("id;time_s;count\na;1;1.200\n", "row 2, .*'1.200' could have decimals or"),
    "quoted thousands or decimals": ('id,time_s,count\na,1,"1,200"\n', "could have decimals or"),
    "counts around a thousand": ("id\ttime_s\tcount\na\t1\t950\nb\t2\t1.200\n", "row 3, .*could have"),
    "mixed marks": (GERMAN.replace("1,25", "1.25"), "another decimal mark"),
    "mixed percentages": (CLEAN.replace("1200", "12%"), "row 2, .*is a percentage"),
    "unquoted decimal comma": (CLEAN.replace("0.5", "0,5"), "row 2: .* has 4 cell"),
    "short row": (CLEAN + "x,1\n", "row 5: 'x,1' has 2 cell"),
    "open quote": (CLEAN.replace("NA", '"NA'), "row 3: a quotation mark"),
    "missing column": (CLEAN.replace("count", "n"), "no column named count. Its columns are: id, time_s, n"),
    "twin columns": (CLEAN.replace("count", "Time S"), "two columns named time_s"),
    "empty": ("\n", "is empty"),
    "windows code page": (CLEAN.encode("cp1252"), "row 4: this is not UTF-8"),
    "utf-16": (CLEAN.encode("utf-16"), "not UTF-8"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
    "cut workbook": (b"PK\3\4 and no more", "no XLSX workbook"),
    "too wide": ("id,time_s,count" + ",x" * 6000 + "\n", "limit of 5000 columns"),
}


@pytest.mark.parametrize(("content", "message"), WRONG.values(), ids=WRONG)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(UserError, match=f"table.csv.*{message}"):
        read(content)


def test_a_header_needs_no_line_end(read):
    assert read("\nid,time_s,count").empty
    assert read_header(read.path) == list(EXPECTED)


def test_what_only_looks_like_a_total_or_a_comment_is_kept(read):
    assert read(CLEAN + "#1,4,5\nTotal,7,8\n")["id"].tolist()[-2:] == ["#1", "Total"]
    assert len(read("id,time_s,count\nBP,1,10\nShell,10,20\nTotal,20,30\n")) == 3


def test_a_table_without_a_header_keeps_its_first_row(read):
    assert read("1,0.5\n2,0.25\n3,4\n", (), ()).to_dict("list") == {"1": [1, 2, 3], "2": [0.5, 0.25, 4]}


def test_a_table_above_another_is_not_taken_for_a_title(read):
    with pytest.raises(UserError, match="row 3: .* has 3 cell"):
        read("id,time_s\na,1\n" + CLEAN, ("time_s", "count"), ("id",), ("count",))


def test_percentages_and_truth_values_are_numbers(read):
    table = read("id;time_s;count\na;12,5 %;TRUE\nb;50%;false\n")
    assert table[["time_s", "count"]].to_numpy().tolist() == [[0.125, 1], [0.5, 0]]


def test_the_decimal_mark_may_show_late_in_a_long_table(read):
    assert read("id;time_s;count\n" + "a;1;2\n" * 1000 + "a;1,5;2\n")["time_s"].sum() == 1001.5


def test_options_give_row_numbers_and_drop_a_cut_row(read):
    table = read(
        "Title\n" + CLEAN + "x,1", ("time_s", "count"), (), others=False, row_numbers=True, cut_short=True
    )
    assert (list(table), list(table.index)) == (["time_s", "count"], [3, 4, 5])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book[next(reversed(sheets))]["A4"].number_format = "000"
    book.save(path)
    return path


def test_a_workbook_gives_the_sheet_with_the_columns(tmp_path):
    rows = [["Wave 2"], [], ["ID", "Time s", "Count"], [7, 0.5, 1200], ["NA", 1.25], ["Café", "-2", 3.0]]
    path = workbook(tmp_path / "a.xlsx", notes=[["by", "date"]], data=rows)
    pd.testing.assert_frame_equal(read_table(path, ("time_s", "count"), ("id",)), EXPECTED)
    with pytest.raises(UserError, match="'first' and 'second' hold the same columns"):
        read_table(workbook(tmp_path / "b.xlsx", first=rows, second=rows), ("time_s", "count"))


def test_limits_of_size_refuse_before_the_work(tmp_path, read, monkeypatch):
    with pytest.raises(UserError, match="100 times its size"):
        read(gzip.compress(b"0" * 1_000_000) * 5000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("sheet.xml", b"0" * 2000)
    monkeypatch.setattr(table_sheets, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match="over the limit"):
        read_table(tmp_path / "a.xlsx")
    monkeypatch.setattr(table_cells, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="over the limit"):
        read(CLEAN)


def test_written_bytes(tmp_path):
    table = pd.DataFrame(
        {"ad": ["=1+1", "a,b", None], "t": [1700000000.123456, -0.5, np.nan], "ok": [True, False, True]}
    )
    write_table(table.assign(mixed=[-1, "-x", pd.NA]), tmp_path / "a.csv")
    expected = b"ad,t,ok,mixed\n'=1+1,1700000000.123456,TRUE,-1\n\"a,b\",-0.5,FALSE,'-x\n,,TRUE,\n"
    assert (tmp_path / "a.csv").read_bytes() == expected
    write_table(EXPECTED, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == ("\ufeff" + CLEAN).encode()


TEXT = st.text(st.sampled_from("ab07 '\",;\t\n=+-@#é|NA."), max_size=6).map(str.strip)


@settings(max_examples=150)
@given(st.lists(st.tuples(TEXT, st.floats(allow_infinity=False), st.integers(0, 10**9)), max_size=6))
def test_what_is_written_reads_back(read, rows):
    table = pd.DataFrame(rows, columns=list(EXPECTED)).astype({"id": object, "time_s": float, "count": float})
    write_table(table, read.path)
    pd.testing.assert_frame_equal(
        read(read.path.read_bytes()), table, check_exact=True, check_index_type=False
    )
    theirs = pd.read_csv(read.path, float_precision="round_trip")
    np.testing.assert_array_equal(theirs["time_s"].to_numpy(float), table["time_s"])


@settings(max_examples=300)
@given(st.sampled_from([c for c in SAVED.values() if isinstance(c, str)]), st.data())
def test_a_damaged_table_is_read_or_refused(read, content, data):
    content = bytearray(content.encode())
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 9))] = data.draw(
            TEXT.map(str.encode) | st.binary(max_size=2)
        )
    try:
        table = read(bytes(content), *data.draw(st.sampled_from([(("time_s",), ("id",)), ((), ())])))
    except UserError as error:
        assert "table.csv" in str(error)
    else:
        assert not any(map(math.isinf, table.select_dtypes(float).to_numpy().flat))


@pytest.mark.parametrize("number_format", ["General", "000"])
def test_plain_and_formatted_workbooks_read_alike(tmp_path, number_format):
    book = openpyxl.Workbook()
    rows = [[], [None, "ID", "Count", "Day"], [None, 123, 2239737646000, datetime(2025, 3, 1)]]
    for row in [*rows, [None, "x", 0.1, datetime(2025, 3, 1, 10, 0, 0, 15_000), "a remark"]]:
        book.active.append(row)
    book.active["B3"].number_format = number_format
    book.create_sheet("empty")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", ["count"], ["id", "day"], row_numbers=True)
    assert table.to_dict("index") == {
        3: {"id": "123", "count": 2239737646000, "day": "2025-03-01 00:00:00"},
        4: {"id": "x", "count": 0.1, "day": "2025-03-01 10:00:00.015000"},
    }


def test_a_workbooks_error_value_is_refused_and_a_far_cell_costs_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(table_sheets, "_SCAN_BYTES", 5)
    book = openpyxl.Workbook()
    for row in [["id", "count"], ["a", 1], ["b", "#DIV/0!"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="row 3.*#DIV/0!"):
        read_table(tmp_path / "a.xlsx", ["count"])
    monkeypatch.undo()
    monkeypatch.setattr(table_sheets, "CalamineWorkbook", None)
    book.active["B3"], book.active["XFD3000"] = 2, "stray"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", ["count"])["count"].tolist() == [1, 2]
