"""Results that are kept up to date are those of an analysis from scratch, and redo only what changed."""

import shutil

import pandas as pd
import pytest
from exported import copied, simulated_study
from poster_studies import move_region, poster_study

from adgaze.analysis import analyze, load_study
from adgaze.analysis.export.updating import is_up_to_date, update_results
from adgaze.analysis.measures.recall_codes import Coding, correct_recall
from adgaze.analysis.study import measuring, pipeline
from adgaze.analysis.study.decisions import add_segment, exclude_participant, include_participant
from adgaze.analysis.study.live import LiveResults
from adgaze.analysis.study.person import load_participant
from adgaze.analysis.study.state import study_state
from adgaze.configs.regions import AdPart, Keyframe, Marking, Region, load_regions, save_regions
from adgaze.core.errors import UserError
from adgaze.experiment.cohort import simulate

SHOWN = ("people", "measures", "scorecards", "comparisons", "exclusions", "answers")


@pytest.fixture
def measured(monkeypatch):
    """Everyone who is measured from their recording."""
    names, measure = [], measuring.measure_person
    monkeypatch.setattr(measuring, "measure_person", lambda one: names.append(one.id) or measure(one))
    return names


def reloaded(study):
    return load_study(study.folder, simulated=True)


def assert_as_from_scratch(results, study, tables=(*SHOWN, "fixations")):
    shutil.rmtree(study.results_folder)
    truth = analyze(reloaded(study))
    for name in tables:
        pd.testing.assert_frame_equal(results.tables[name], truth.tables[name], check_exact=True, obj=name)
    assert [one.text for one in results.verdicts] == [one.text for one in truth.verdicts]
    assert results.cautions == truth.cautions


def dwell(results, ad, region):
    rows = results.tables["scorecards"].query("measure == 'dwell_s' and by == 'all'")
    return rows.set_index(["ad", "region"])["mean"].get((ad, region))


def test_a_region_a_segment_and_an_exclusion_give_what_an_analysis_from_scratch_does(
    tmp_path_factory, tmp_path, measured
):
    study, live = copied(poster_study(tmp_path_factory), tmp_path / "study"), LiveResults()
    assert live.current(study).results is None
    before = analyze(study)
    assert live.current(study).by_block is not None
    measured.clear()

    move_region(study.folder, "velox_a", "brand", [(0.1, 0.3), (0.9, 0.8)])
    regions = load_regions(study.folder)
    regions.stimuli["orbita"].regions[:] = [Region(name="new", shape="ellipse", points=[(0, 0), (1, 0.6)])]
    save_regions(study.folder, regions)
    add_segment(study, "age")
    exclude_participant(study, "SIM002", " knew  the aim ")
    current = live.current(reloaded(study))
    assert current.by_block is None and not measured
    assert dwell(current.results, "velox", "brand") != dwell(before, "velox", "brand")
    assert dwell(current.results, "orbita", "new") > 0 and dwell(current.results, "orbita", "brand") is None
    assert "age" in set(current.results.tables["scorecards"]["by"])
    # A person who is loaded alone meets the exclusion by another path.
    own = current.results.tables["exclusions"].query("participant == 'sim002'").drop(columns="participant")
    assert own.values.tolist() == load_participant(reloaded(study), "sim002").exclusions.values.tolist()
    assert set(own["reason"]) == {"knew the aim"}
    assert_as_from_scratch(current.results, study)

    measured.clear()
    include_participant(study, "sim002")
    assert len(live.current(reloaded(study)).results.tables["people"]) == 6
    assert "# the people" in study.settings_path.read_text("utf-8")
    move_region(study.folder, "velox_b", "brand", [(0.2, 0.2), (0.5, 0.5)])
    simulate(study.folder, 1)
    assert live.current(reloaded(study)).results is None
    people = analyze(reloaded(study)).tables["people"]
    assert set(measured) == {"sim007", *people["participant"][people["version"] == "B"]}
    assert live.current(reloaded(study)).by_block is not None


@pytest.mark.parametrize("kind", ["magazine", "video"])
def test_regions_of_pages_with_parts_and_of_videos_are_measured_again_alike(tmp_path_factory, tmp_path, kind):
    study = copied(simulated_study(tmp_path_factory, kind), tmp_path / "study")
    regions = load_regions(study.folder)
    if kind == "magazine":
        regions.stimuli["page-p3"] = Marking(parts=[AdPart(ad="half", points=[(0, 0), (1, 0.5)])])
        save_regions(study.folder, regions)
    before = analyze(study)
    if kind == "magazine":
        regions.stimuli["page-p3"].regions.append(Region(name="brand", points=[(0.1, 0.1), (0.9, 0.45)]))
        regions.stimuli["page-p2"].regions.pop()
    else:
        frames = [
            Keyframe(time_s=1, points=[(0, 0), (0.6, 0.6)]),
            Keyframe(time_s=6, points=[(0.4, 0.3), (1, 1)]),
        ]
        regions.stimuli["ad"] = Marking(regions=[Region(name="brand", keyframes=frames)])
    save_regions(study.folder, regions)
    results = LiveResults().current(study).results
    ad = "half" if kind == "magazine" else "ad"
    assert dwell(before, ad, "brand") is None and dwell(results, ad, "brand") >= 0
    assert_as_from_scratch(results, study, (*SHOWN, "fixations") if kind == "magazine" else SHOWN)


def test_decisions_are_checked_and_saved_results_know_when_they_are_old(
    tmp_path_factory, tmp_path, monkeypatch
):
    study = copied(poster_study(tmp_path_factory), tmp_path / "study")
    for mistake, words in (
        (lambda: exclude_participant(study, "sim02", "why"), "Did you mean 'sim002'"),
        (lambda: exclude_participant(study, "sim002", " "), "Give a reason"),
        (lambda: add_segment(study, "agee"), "Did you mean 'age'"),
    ):
        with pytest.raises(UserError, match=words):
            mistake()
    report, live = update_results(study).report, LiveResults()
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "analyze", None)
        assert update_results(study).report == report

    codes = live.current(study).results.tables["recall_codes"]
    coding, was = Coding(*codes.loc[0, list(Coding._fields)]), bool(codes.at[0, "recalled"])
    for recalled in (not was, not was, was):
        correct_recall(study, codes, coding, recalled)
        now = live.current(study).results.tables["recall_codes"]
        assert now.at[0, "recalled"] == recalled and now["corrected"].sum() == (recalled != was)
    assert not is_up_to_date(study, report, study_state(study))
    update_results(study)
    assert is_up_to_date(study, report, study_state(study))
    (study.results_folder / "people.csv").unlink()
    assert not is_up_to_date(study, report, study_state(study))
