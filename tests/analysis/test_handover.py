"""The workbook and the slides, read back with other libraries and held against the results."""

import io
import math
import re
import zipfile
from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pptx
import pytest
from exported import copied, simulated_study
from PIL import Image

from adgaze.analysis import UserError, analyze, export_pptx, export_xlsx, load_study
from adgaze.analysis.export import slides, workbook_sheets
from adgaze.analysis.export.handover import hand_over
from adgaze.analysis.export.slides_answers import _add_primary_table
from adgaze.analysis.export.slides_charts import axis_ends
from adgaze.analysis.export.slides_deck import FIGURE, Deck
from adgaze.analysis.export.workbook import sheet_name
from adgaze.analysis.export.workbook_names import variable_names
from adgaze.analysis.export.workbook_people import person_sheet
from adgaze.analysis.quality.exclusions import named_exclusions
from adgaze.analysis.quality.sections import quality_findings
from adgaze.analysis.report.heart_methods import signals_sentence
from adgaze.analysis.report.methods import methods_section
from adgaze.analysis.report.overview import MeasureTitles
from adgaze.analysis.study.rows import CommonRows
from adgaze.cli.export import export
from adgaze.experiment.cohort import simulate
from adgaze.experiment.withdrawal import withdraw

LONG = "=Кофе & <чай> 咖啡广告 " + "with a very long name " * 3 + "of its own"
STUDY = f"""
title = "=1+1 <b>Тест</b>"
conditions = {{ version = ["A", "B"] }}
results = {{ segments = ["buyer"], primary = ["intent"] }}

[[blocks]]
kind = "questions"
name = "about"
questions = [
  {{ name = "buyer", type = "choice", text = "Do you buy coffee?", options = ["=Weekly", "007"] }},
  {{ name = "with", type = "number", text = "With how many do you live?", min = 0, max = 9 }},
]

[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 1
versions = {{ "{LONG}" = {{ A = "a", B = "b" }} }}
questions = [{{ name = "intent", type = "scale", text = "Buy?", options = ["No", "Hm", "Likely", "Yes"] }}]

[[blocks]]
kind = "questions"
name = "memory"
questions = [{{ name = "recall", type = "text", text = "Which?", codes = {{ Orbita = [], Other = [] }} }}]
"""
RESERVED = {"ALL", "AND", "BY", "EQ", "GE", "GT", "LE", "LT", "NE", "NOT", "OR", "TO", "WITH"}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handover")
    (folder / "posters").mkdir()
    for name, colour in {"a": "red", "b": "blue", "orbita": "green"}.items():
        Image.new("RGB", (90, 120), colour).save(folder / f"posters/{name}.png")
    (folder / "study.toml").write_text(STUDY, "utf-8")
    (folder / "rig.toml").write_text("", "utf-8")
    simulate(folder, 8)
    return analyze(load_study(folder, simulated=True))


@pytest.fixture(scope="module")
def book(results, tmp_path_factory):
    return openpyxl.load_workbook(export_xlsx(results, tmp_path_factory.mktemp("book") / "Étude.xlsx"))


@pytest.fixture(scope="module")
def deck(results, tmp_path_factory):
    return pptx.Presentation(export_pptx(results, tmp_path_factory.mktemp("deck") / "Étude.pptx"))


def records(sheet):
    head, *rows = sheet.iter_rows(values_only=True)
    return [dict(zip(head, row, strict=True)) for row in rows]


def require_spss_names(names):
    assert len({name.upper() for name in names}) == len(names)
    for name in names:
        assert re.fullmatch(r"[^\W\d_](\w*[^\W_])?", name) and len(name.encode()) <= 64, name
        assert name.upper() not in RESERVED


def require_every_measure(people, codebook, measures):
    """Each row of `measures` stands in the cell that the codebook points to, and no cell has more."""
    by_id, expected = {row["participant"]: row for row in people}, {}
    columns = [one for one in codebook if one["measure"] and one["type"] == "number"]
    for row in measures.dropna(subset="value").to_dict("records"):
        found = [
            one["variable"]
            for one in columns
            if (one["block"], one["region"], one["measure"]) == (row["block"], row["region"], row["measure"])
            and ((one["ad"] or "", one["viewing"]) == (row["ad"], max(row["viewing"], 1)))
            and ((one["stimulus"] or "") == row["stimulus"] or (row["ad"] and not one["stimulus"]))
            and (one["version"] or row["version"]) == row["version"]
            and (one["option"] or row["label"]) == row["label"]
        ]
        if not found:  # a number that was asked once is among the person's own columns
            (found,) = [[one["variable"]] for one in codebook if one["variable"].startswith(row["measure"])]
        for name in found:
            expected.setdefault((row["participant"], name), []).append(row["value"])
    for (participant, name), values in expected.items():
        assert by_id[participant][name] == pytest.approx(sum(values) / len(values), rel=1e-14), name
    for participant, row in by_id.items():
        for name in (one["variable"] for one in columns):
            assert (participant, name) in expected or pd.isna(row[name]), name
    return len(expected)


def test_the_sheet_of_people_holds_every_measure_under_names_that_spss_takes(results, book):
    assert book.sheetnames[:5] == ["Summary", "People", "Codebook", "Scorecards", "Comparisons"]
    people, codebook = records(book["People"]), records(book["Codebook"])
    names = [cell.value for cell in book["People"][1]]
    require_spss_names(names)
    assert names == [one["variable"] for one in codebook] and not book["People"].merged_cells.ranges
    assert len(people) == 8 and require_every_measure(people, codebook, results.tables["measures"]) > 150
    for one in codebook:
        kinds = {isinstance(row[one["variable"]], str) for row in people if row[one["variable"]] is not None}
        assert kinds <= {one["type"] == "text"}
    # One column serves both versions, and the condition tells them apart.
    (intent,) = [one["variable"] for one in codebook if (one["ad"], one["measure"]) == (LONG, "intent")]
    means = pd.DataFrame(people).groupby("version_code")[intent].mean()
    (row,) = [
        row
        for row in records(book["Comparisons"])
        if (row["ad"], row["measure"], row["by"]) == (LONG, "intent", "version")
    ]
    assert intent.endswith("intent", 0, -5) and row["difference"] == pytest.approx(means[1] - means[2])
    assert {row["buyer"] for row in people} == {"=Weekly", "007"}


def test_no_cell_is_a_formula_and_every_sheet_is_marked(results, book):
    for sheet in book:
        cells = [cell for row in sheet.iter_rows() for cell in row]
        assert not any(cell.data_type == "f" for cell in cells)
        assert any("simulated" in str(cell.value).lower() for cell in cells if cell.row <= 3), sheet.title
    summary = [cell.value for cell in book["Summary"]["B"]]
    assert summary[0] == "=1+1 <b>Тест</b>" and results.verdicts[0].headline in summary[:6]


@pytest.mark.parametrize(
    "shown",
    [
        {"P1": [("A", "a")], "P2": [("B", "b")]},
        {"P1": [("A", "a"), ("B", "b")], "P2": [("A", "a"), ("B", "b")]},
        {"P1": [("A", "a1"), ("A", "a2")], "P2": [("B", "b1"), ("B", "b2")]},
    ],
    ids=["one version each", "every version", "versions of two files"],
)
def test_versions_share_a_column_unless_someone_saw_several(results, shown):
    common = {"block": "posters", "ad": "velox", "viewing": 1, "region": "whole", "measure": "dwell_s"}
    rows = [(participant, *one) for participant, own in shown.items() for one in own]
    measures = pd.DataFrame(rows, columns=["participant", "version", "stimulus"])
    measures = measures.assign(**common, value=2.0 ** np.arange(len(rows)), label="", text="", reason="")
    people = results.tables["people"][:2].assign(participant=["P1", "P2"])
    sheet = person_sheet(results.study, people, measures)
    require_every_measure(sheet.rows.to_dict("records"), sheet.codebook.to_dict("records"), measures)
    if len({version for version, _ in shown["P1"]}) == 1:
        assert sheet.rows["posters_velox_dwell_s"].notna().all()
        assert sheet.rows["posters_velox_version"].tolist() == ["A", "B"]
    else:
        assert sheet.rows["posters_velox_B_dwell_s"].tolist() == [2, 8]


def test_awkward_names_become_valid_and_stay_apart():
    wanted = ["age", "AGE", "by", "To", "1st", "", "?", "a b", "a-b", "a.", "_a", "ı", "I", "²", "#x", "❤️"]
    wanted += ["咖啡" * 30 + ending for ending in "甲乙"] + ["x" * 64, "x" * 65, "x" * 65]
    names = variable_names([word] for word in wanted)
    require_spss_names(names)
    assert names[0] == "age" and "x" * 64 in names


def test_a_shortened_name_keeps_the_end_that_tells_ads_apart():
    ads = [f"Crème brûlée à l'érable, campagne d'été Québec 2027 abribus {number}" for number in (1, 2)]
    names = variable_names(["posters", ad, "intent"] for ad in ads)
    require_spss_names(names)
    assert all(name.startswith("posters_Crème") for name in names)
    assert "abribus_1_intent" in names[0] and "abribus_2_intent" in names[1]


def test_a_sensor_that_the_rig_lacks_is_not_said_to_have_failed(results):
    sessions = results.tables["sessions"]
    assert (sessions["ecg_source"] == "none").all() and "ECG" not in signals_sentence(sessions)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_slides_put_the_higher_version_first_as_the_report_does(results, sign):
    pairs = results.scores.comparisons.assign(difference=sign, low=sign - 0.5, high=sign + 0.5)
    changed = SimpleNamespace(
        scores=SimpleNamespace(comparisons=pairs, series=results.scores.series), labels=results.labels
    )
    deck = Deck("", False)
    _add_primary_table(deck, changed, MeasureTitles(results))
    (table,) = (one.table for one in deck.file.slides[0].shapes if one.has_table)
    assert table.cell(1, 2).text == ("Version A minus B" if sign > 0 else "Version B minus A")
    assert table.cell(1, 3).text == "1.00 (0.50 to 1.50)"


def with_table(results, name, table):
    return replace(results, summary=replace(results.summary, tables=results.tables | {name: table}))


def test_text_stays_text_and_nothing_is_lost_at_excels_limits(results, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_sheets, "MAX_ROWS", 201)
    monkeypatch.setattr(workbook_sheets, "MAX_COLUMNS", 24)
    typed = [
        "=1+1",
        "{=A1}",
        "007",
        "http://example.org",
        "a\x00b\x1b",
        "<r><t>&</r>",
        "_x0041_",
        "😀" * 20000,
    ]
    results = with_table(results, "people", results.tables["people"].assign(typed=typed))
    results = with_table(results, "history", pd.DataFrame({"n": range(450)}))
    book = openpyxl.load_workbook(export_xlsx(results, tmp_path / "out.xlsx"))
    parts = [records(sheet) for sheet in book if sheet.title.startswith("People")]
    assert len(parts) > 1 and all(len(part[0]) <= 24 and "version" in part[0] for part in parts)
    people = [{name: cell for row in rows for name, cell in row.items()} for rows in zip(*parts, strict=True)]
    require_every_measure(people, records(book["Codebook"]), results.tables["measures"])
    read = [row["typed"] for row in people]
    assert read[:6] == [*typed[:4], "a b ", "<r><t>&</r> "] and read[6].replace("_x005F", "") == "_x0041_"
    assert len(read[7].encode("utf-16-le")) <= 2 * 32767 and "[cut here" in read[7]
    assert [row["n"] for number in (2, 3, 4) for row in records(book[f"History {number}"])] == [*range(450)]
    assert any("Part 3 of 3" in str(cell.value) for cell in book["Summary"]["B"])


def charts(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def intervals(chart):
    """Of each series, from the cells of the embedded sheet that the chart refers to."""
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert not any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)
    for series in chart.element.xpath(".//c:ser"):
        numbers = []
        for place in ("c:val", "c:errBars/c:minus", "c:errBars/c:plus"):
            cells = sheet[series.xpath(f"{place}//c:f")[0].text.partition("!")[2].replace("$", "")]
            numbers.append(np.array([row[0].value for row in cells], float))
            drawn = [float(one.text) for one in series.xpath(f"{place}//c:v")]
            assert drawn == pytest.approx([one for one in numbers[-1] if not math.isnan(one)])
        mean, below, above = numbers
        yield np.c_[mean, mean - below, mean + above]


def require_tidy(deck):
    for slide in deck.slides:
        assert slide.shapes.title.text and any("SIMULATED" in one.text for one in slide.placeholders)
        assert all(one.text for one in slide.placeholders)
        assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)
        for shape in slide.shapes:
            assert 0 <= shape.left <= deck.slide_width - shape.width
            assert 0 <= shape.top <= deck.slide_height - shape.height


def test_the_slides_open_with_the_answer_and_its_intervals(results, deck):
    require_tidy(deck)
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    titles, verdict = [slide.shapes.title.text for slide in deck.slides], results.verdicts[0]
    assert titles[:2] == ["=1+1 <b>Тест</b>", verdict.headline] and titles[-1].startswith("Method")
    assert verdict.evidence in deck.slides[1].placeholders[1].text
    expected = results.tables["scorecards"].query("ad == @LONG and measure == 'intent' and by == 'version'")
    (drawn,) = intervals(*charts(deck.slides[1]))
    np.testing.assert_allclose(drawn, expected[["mean", "low", "high"]].astype(float))
    assert all(list(intervals(chart)) for slide in deck.slides for chart in charts(slide))
    assert f"By buyer: {LONG}" in titles
    for ad, pictures in {LONG: 4, "orbita": 2}.items():
        shapes = deck.slides[titles.index(f"Scorecard: {ad}")].shapes
        assert sum(hasattr(one, "image") for one in shapes) == pictures and any(
            one.has_table for one in shapes
        )


def test_a_video_has_its_timeline(tmp_path_factory, tmp_path):
    results = analyze(simulated_study(tmp_path_factory, "video"))
    xlsx, path = hand_over(results, {".xlsx": tmp_path / "a.xlsx", ".pptx": tmp_path / "a.pptx"})
    deck, book = pptx.Presentation(path), openpyxl.load_workbook(xlsx)
    require_tidy(deck)
    require_every_measure(records(book["People"]), records(book["Codebook"]), results.tables["measures"])
    timeline = results.tables["timeline"]
    assert len(records(book["Timeline"])) == len(timeline)
    slide = next(one for one in deck.slides if "second by second" in one.shapes.title.text)
    expected = timeline.query("span == 'second' and measure == 'synchrony'")[["mean", "low", "high"]]
    np.testing.assert_allclose(next(intervals(charts(slide)[1])), expected)
    for chart in (chart for one in deck.slides for chart in charts(one)):
        drawn, axis = np.concatenate(list(intervals(chart))), chart.value_axis
        assert axis.minimum_scale - 1e-9 <= np.nanmin(drawn) <= np.nanmax(drawn) <= axis.maximum_scale + 1e-9


def test_a_title_that_cannot_fit_keeps_its_ends_and_stands_whole_in_the_notes():
    title = "咖啡" * 200 + " version B"
    slide = Deck("Test", False).add(FIGURE, title, ["A note"])
    assert slide.shapes.title.text.endswith("version B") and len(slide.shapes.title.text) < 170
    assert slide.notes_slide.notes_text_frame.text == title


def test_refusals_come_before_anything_is_written(results, tmp_path):
    (taken := tmp_path / "taken.pptx").write_text("mine", "utf-8")
    new = {"xlsx": tmp_path / "new.xlsx", "bids": tmp_path / "bids"}
    for outs, cause in (
        ({}, "Say what to write"),
        (new | {"pptx": taken}, "taken.pptx already exists"),
        (new | {"bids": tmp_path}, "already exists"),
        (new | {"pptx": tmp_path / "slides.ppt"}, "must end in .pptx"),
        (new | {"pptx": taken / "slides.pptx"}, "is a file"),
        (new | {"simulated": False}, "There are simulated sessions"),
    ):
        with pytest.raises(UserError, match=cause):
            export(results.study.folder, **{"simulated": True} | outs)
        assert list(tmp_path.iterdir()) == [taken] and taken.read_text("utf-8") == "mine"


def test_neither_file_appears_if_one_fails_and_none_is_overwritten(results, tmp_path, monkeypatch):
    outs = {".xlsx": tmp_path / "a.xlsx", ".pptx": tmp_path / "a.pptx"}

    def interrupted(results, path):
        assert list(results.study.folder.glob(".adgaze-export-*.lock"))
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    def overtaken(results, path):
        path.write_bytes(b"ours")
        outs[".pptx"].write_bytes(b"theirs")

    monkeypatch.setattr(slides, "write_slides", interrupted)
    with pytest.raises(KeyboardInterrupt):
        hand_over(results, outs)
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(slides, "write_slides", overtaken)
    with pytest.raises(UserError, match="already exists"):
        hand_over(results, outs)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"theirs"]


def test_someone_who_has_withdrawn_is_in_no_file(results, tmp_path):
    study = copied(results.study, tmp_path / "study")
    earlier = replace(results, study=study)
    withdraw(study.folder, "sim003")
    with pytest.raises(UserError, match="withdrawn"):
        export_xlsx(earlier, tmp_path / "old.xlsx")
    export(study.folder, xlsx=tmp_path / "new.xlsx", simulated=True)
    with zipfile.ZipFile(tmp_path / "new.xlsx") as file:
        content = b"".join(map(file.read, file.namelist()))
    assert b"sim002" in content and b"sim003" not in content and not (tmp_path / "old.xlsx").exists()


def test_an_axis_of_small_negative_means_ends_at_zero():
    pupil_mm = pd.DataFrame({"mean": [-0.03], "low": [-0.05], "high": [-0.01]})
    assert axis_ends(pupil_mm) == pytest.approx((-0.05, 0))


def test_the_slides_count_who_was_excluded_and_keep_the_reason_back(results):
    tables = results.tables
    exclusions = named_exclusions(["t"], "a friend (of José)").assign(
        participant=tables["sessions"]["participant"][0]
    )
    common = CommonRows(
        **{field.name: tables[field.name] for field in fields(CommonRows)} | {"exclusions": exclusions}
    )
    methods = methods_section(results.study, common, [])
    assert "José" in methods.parts[2]
    summary = replace(results.summary, sections=[methods], tables=tables | {"exclusions": exclusions})
    text = " ".join(one.text for one in slides._method(replace(results, summary=summary)))
    assert "1 of them was excluded, which left" in text and "José" not in text
    assert (
        quality_findings(common, [])[0]
        == f"The researchers left out 1 of {len(common.sessions)} participants."
    )


def test_sheets_are_named_in_words():
    assert list(map(sheet_name, ["igdi", "hrv_by_ad"])) == ["Gaze divergence", "Heart variability by ad"]
