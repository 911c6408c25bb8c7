"""The Room, Collect and first pages in Chromium, when things go wrong."""

import shutil
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import Expect
from recording_helpers import eventually
from sittings import SCREEN, once, showing, sit
from studio_pages import studio_at, window

from adgaze.configs.rig import load_rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.experiment.cohort import simulate
from adgaze.experiment.new_study import init_empty_study
from adgaze.experiment.saved_exports import exports_folder, record_export
from adgaze.experiment.sides import side_of
from adgaze.experiment.withdrawal import withdraw
from adgaze.studio.collect.work import clear_rehearsals
from adgaze.studio.results.saving import saved_files
from adgaze.studio.server import Studio
from adgaze.studio.sessions import latest_session

STUDY = """\
[conditions]
mood = ["calm", "tense"]

[[blocks]]
kind = "questions"
questions = [
  { name = "tea", type = "choice", text = "Tea?", options = ["Yes", "No"], quota = { Yes = 9, No = 9 } },
]

[[blocks]]
kind = "questions"
name = "later"
questions = [{ name = "milk", type = "choice", text = "Milk?", options = ["Yes", "No"] }]
"""
NO_DEVICES = f'{SCREEN}[gaze]\nsource = "none"\n[ppg]\nsource = "none"\n'
expect = Expect()
expect.set_options(timeout=25_000)


@pytest.fixture
def folder(tmp_path):
    folder = init_empty_study(tmp_path / "study", "Tea")
    (folder / "study.toml").write_text(STUDY, "utf-8")
    return folder


@pytest.fixture
def tab(browser):
    with window(browser) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def test_a_found_tracker_replaces_the_simulated_devices_and_the_screen_must_be_measured(
    tab, folder, monkeypatch
):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "tobii_stand_in")
    with studio_at(folder, "room", part="devices") as address:
        tab.goto(address)
        tab.dblclick("text=Find devices")
        tab.click("text=Use as the eye tracker")
        expect(tab.locator("#status")).to_have_text("Saved in rig.toml")
        rig = load_rig(folder / "rig.toml")
        assert (rig.gaze.source, rig.ppg.source, rig.is_simulated) == ("tobii", "none", False)
        assert "# measure the lit area" in (folder / "rig.toml").read_text("utf-8")
        tab.click("[data-part=screen]")
        tab.get_by_label("Height (mm)").fill("29,6")
        expect(tab.locator(".mistake:not(:empty)")).to_contain_text("greater than or equal to 60")
        tab.get_by_label("Height (mm)").fill("")
        expect(tab.locator(".mistake:not(:empty)")).to_contain_text("Every visual angle depends on them")
        assert load_rig(folder / "rig.toml") == rig


def test_live_signals_show_and_a_missing_device_is_named(tab, folder):
    with studio_at(folder, "room", part="signals") as address:
        tab.goto(address)
        tab.click("text=Show the signals")
        expect(tab.locator(".gaze small")).to_contain_text("60 Hz")
        expect(tab.locator(".callout.info")).to_contain_text("simulated")
        tab.click("text=Stop")
        expect(tab.locator(".signals")).to_be_hidden()
        (folder / "rig.toml").write_text(f'{SCREEN}[gaze]\nsource = "lsl"\nname = "absent"\nwait_s = 0.5\n')
        tab.click("text=Show the signals")
        expect(tab.locator(".callout.problem")).to_contain_text("absent")


def test_people_are_listed_renamed_merged_and_withdrawn(tab, folder, tmp_path):
    (folder / "rig.toml").write_text(NO_DEVICES)
    other = shutil.copytree(folder, tmp_path / "south")
    sit(load_study(folder), "P01")
    sit(load_study(folder), "P02", once(showing("Milk?"), "abort", "abort"))
    sit(load_study(other), "S01")
    with studio_at(folder, "collect") as address:
        tab.goto(address)
        expect(tab.locator("tbody td:nth-child(2)")).to_have_text(["Unfinished", "Finished"])
        expect(tab.get_by_label("Participant ID")).to_have_value("P03")
        tab.get_by_label("Participant ID").fill("p01")
        tab.reload()
        tab.click("text=Start the session")
        expect(tab.locator("#notices")).to_contain_text("P01 has already taken part")

        tab.click("text=Merge another room")
        tab.locator("dialog input").first.fill(str(tmp_path / "nowhere"))
        tab.click("dialog .primary")
        expect(tab.locator("dialog .problem")).to_contain_text("nowhere")
        tab.locator("dialog input").first.fill(f'"{other}"')
        tab.click("dialog .primary")
        expect(tab.locator("dialog")).to_contain_text("Added: S01")
        tab.keyboard.press("Escape")
        expect(tab.locator(".fill").first.locator("b")).to_have_count(2)

        tab.get_by_label("More…: S01").click()
        tab.click("text=Withdraw")
        tab.click("text=Delete their data")
        expect(tab.locator("dialog")).to_contain_text("Nothing was deleted")
        tab.get_by_label("Type S01").fill("S01")
        tab.dblclick("text=Delete their data")
        expect(tab.locator("dialog")).to_contain_text("S01 is withdrawn")
        expect(tab.locator("tbody td:first-child")).to_have_text(["P02", "P01"])
    assert sorted(path.name for path in (folder / "sessions").glob("*.h5")) == ["P01.h5", "P02.h5"]


def test_a_withdrawal_deletes_saved_results_unless_they_were_edited(folder, tmp_path):
    (folder / "rig.toml").write_text(NO_DEVICES)
    sit(load_study(folder), "P01")

    def save(study, export, *files):
        export = exports_folder(study) / export
        for path in [export / name for name in files] or [export]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(path), "utf-8")
        record_export(study, export)
        return export

    study = load_study(folder)
    save(study, "Tea.xlsx")
    save(study, "Tea.mp4").rename(exports_folder(study) / "renamed.mp4")
    save(study, "Tea.pptx").write_text("with a slide of my own")
    (save(study, "Tea-bids", "README", "sub-1/gaze.tsv") / ".DS_Store").write_text("icons")
    (save(study, "Mine-bids", "README", "sub-1/gaze.tsv") / "README").write_text("about my study")

    # A copy has other paths and times, and no cache.
    study = load_study(shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile))
    assert not any(one.may_hold_withdrawn for one in saved_files(study))
    done = withdraw(study.folder, "P01")
    assert {path.name for path in done.exports} == {"Tea.xlsx", "renamed.mp4", "Tea-bids"}
    assert {path.name for path in done.kept} == {"Tea.pptx", "Mine-bids"}
    assert (exports_folder(study) / "Mine-bids/sub-1/gaze.tsv").exists()
    save(study, "Later.xlsx").write_text("with a sheet of my own")
    flags = {one.name: one.may_hold_withdrawn for one in saved_files(study)}
    assert flags == {"Tea.pptx": True, "Mine-bids": True, "Later.xlsx": False}


def test_people_are_listed_whatever_the_settings_and_a_missing_room_can_be_set_up(tab, folder):
    sit(load_study(folder), "P01")
    (folder / "rig.toml").unlink()
    (folder / "study.toml").write_text("[[blocks", "utf-8")
    with studio_at(folder, "collect") as address:
        tab.goto(address)
        expect(tab.locator("tbody td:first-child")).to_have_text(["P01"])
        expect(tab.locator(".callout.warning")).to_contain_text(["not valid TOML", "no room yet"])
        (folder / "study.toml").write_text(STUDY, "utf-8")
        tab.click("text=Go to Room")
        tab.click("text=Set up a room")
        expect(tab.locator("#status")).to_have_text("Saved in rig.toml")
        tab.goto(address)
        tab.click("text=Simulate people…")
        tab.keyboard.type("60")
        expect(tab.get_by_label("How many people")).to_have_value("60")


def test_clearing_rehearsals_frees_their_quotas_and_keeps_real_data_and_saved_files(tab, folder):
    (folder / "rig.toml").write_text(NO_DEVICES)
    sit(load_study(folder), "P01")
    simulate(folder, 2)
    slides = folder / "results/simulated/exports/Tea.pptx"
    slides.parent.mkdir(parents=True)
    slides.touch()
    record_export(side_of(folder, simulated=True), slides)

    misplaced = shutil.copy(folder / "sessions/P01.h5", folder / "simulated")
    with pytest.raises(UserError, match=r"holds real data: P01\.h5"):
        clear_rehearsals(folder)
    Path(misplaced).unlink()

    with studio_at(folder, "collect", simulated="true") as address:
        tab.goto(address)
        expect(tab.locator("tbody tr")).to_have_count(2)
        tab.click("text=Clear the rehearsals")
        expect(tab.locator("dialog")).to_contain_text("This deletes 2 rehearsals")
        tab.click("text=Delete them")
        expect(tab.locator("text=No rehearsal yet")).to_be_visible()
        expect(tab.locator(".fill", has_text="Quotas").locator("b")).to_have_text(["0 of 9", "0 of 9"])
        tab.click("#side-false")
        expect(tab.locator("tbody td:first-child")).to_have_text(["P01"])
        expect(tab.locator("text=Clear the rehearsals")).to_have_count(0)
    assert not (folder / "simulated").exists()
    assert [path for path in (folder / "results/simulated").rglob("[!.]*") if path.is_file()] == [slides]


@pytest.mark.skipif(sys.platform != "linux", reason="needs an X server")
def test_an_edit_is_approved_a_second_session_refused_and_a_crash_explained(tab, folder, display):
    (folder / "rig.toml").write_text(NO_DEVICES)
    sit(load_study(folder), "P01")
    (folder / "study.toml").write_text(STUDY.replace("Milk?", "Sugar?"), "utf-8")
    with studio_at(folder, "collect") as address:
        second = tab.context.new_page()
        second.route("**/session", lambda route: route.fulfill(body="null"))  # it has not noticed yet
        for one in (second, tab):
            one.goto(address)
        tab.dblclick("text=Start the session")
        expect(tab.locator("dialog")).to_contain_text("later › milk › Text was changed")
        tab.click("text=It is approved")
        expect(tab.locator("text=Open the console")).to_be_visible()
        second.click("text=Quick rehearsal")
        expect(second.locator("#notices")).to_contain_text("The session of P02 is running")
        with pytest.raises(UserError, match="P02 is running"):
            Studio().open(init_empty_study(folder.parent / "another", "Other")).jobs.start(
                "any", "Any", print
            )
        opened = Studio().open(folder)
        psutil.Process(latest_session(opened).process[0]).kill()
        eventually(lambda: latest_session(opened).state == "failed")
        expect(tab.locator(".callout.problem")).to_contain_text("The session's program stopped")
        expect(tab.locator("text=Start the session")).to_be_visible()


def test_the_first_page_names_what_is_not_a_study_and_never_reuses_a_folder(tab, folder, tmp_path):
    studio = Studio()
    studio.open(folder)
    shutil.move(folder, tmp_path / "Tea")
    with studio.serving() as address:
        tab.goto(address)
        expect(tab.locator(".recent > div").first).to_contain_text("Not found")
        tab.locator(".recent .study").first.click()
        expect(tab.locator("#notices")).to_contain_text("is not a study")
        tab.click("text=Your own study")
        tab.get_by_label("Title").fill("Tea")
        tab.get_by_label("Keep it in").fill(str(tmp_path))
        tab.dblclick("text=Create")
        expect(tab.locator("#status")).to_contain_text("no block yet")
    assert (tmp_path / "Tea" / "study.toml").read_text("utf-8") == STUDY
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Tea", "Tea-2"]
