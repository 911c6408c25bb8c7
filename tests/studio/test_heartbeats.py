"""The heartbeat editor in a real browser, with the slips that people make."""

import shutil
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from studio_pages import studio_at, window

from adgaze.analysis import detect_beats, hrv_spans, load_participant, load_study
from adgaze.core.errors import UserError
from adgaze.experiment.cohort import simulate
from adgaze.experiment.withdrawal import withdraw
from adgaze.studio.heartbeats.snapping import snap_beat

VIEW_S = 15
RIGS = {
    "ppg": "[ppg]\nsource = 'simulated'\nrmssd_ms = 14",
    "ecg": "[ecg]\nsource = 'simulated'\nrmssd_ms = 14",
}


@pytest.fixture(scope="module")
def studies(small_video_study, tmp_path_factory):
    made = {}
    for signal, rig in RIGS.items():
        folder = shutil.copytree(small_video_study, tmp_path_factory.mktemp(signal) / "study")
        (folder / "rig.toml").write_text(rig)
        (folder / "study.toml").write_text("[video]\nads = 'stimuli/ads'\nbaseline_s = 60\n")
        simulate(folder, 2 if signal == "ecg" else 1)
        made[signal] = load_study(folder, simulated=True)
    return made


class Tab:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.goto(address)
        expect(self.page.locator("h1")).to_contain_text("of sim001", timeout=120_000)
        self.start_s = self.page.request.get(address.replace("?", "state?")).json()["span_s"][0]

    def at(self, time_s, off_px=0):
        box = self.page.locator("#wave").bounding_box()
        return box["x"] + (time_s - self.start_s) / VIEW_S * box["width"] + off_px, box["y"] + 150

    def click(self, time_s, off_px=0, **options):
        self.page.mouse.click(*self.at(time_s, off_px), **options)

    def drag(self, from_s, to_s):
        self.page.mouse.move(*self.at(from_s))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(to_s), steps=3)
        self.page.mouse.up()

    def lists(self, *texts):
        expect(self.page.locator("#corrections li")).to_contain_text(list(texts), timeout=30_000)
        expect(self.page.locator("#corrections li")).to_have_count(len(texts), timeout=30_000)


def page_of(study, port=0):
    return studio_at(study.folder, "heartbeats", port, participant="sim001", simulated="true")


@pytest.fixture
def editor(studies, browser, request):
    """A person with no corrections, and a function that opens a tab on them."""
    study = studies[getattr(request, "param", "ppg")]
    person = load_participant(study, "sim001")
    person.corrections_path.unlink(missing_ok=True)
    person.corrections_path.parent.mkdir(parents=True, exist_ok=True)
    with page_of(study) as address, window(browser) as context:
        yield person, lambda: Tab(context, address)


def saved(person):
    return person.read_corrections()["action"].tolist()


def test_undo_and_redo_retrace_each_step_even_after_a_reload(editor):
    person, open_tab = editor
    tab, beats_s = open_tab(), person.detected_beats["time_s"]
    tab.drag(beats_s[10], beats_s[12])
    tab.lists("Rejected")
    tab.click(beats_s[4])
    tab.lists("Rejected", "removed")
    tab.click(beats_s[4])
    tab.lists("Rejected")
    tab.page.reload()
    tab.page.click("#undo")
    tab.lists("Rejected", "removed")
    tab.page.keyboard.press("Control+z")
    tab.lists("Rejected")
    tab.page.click("#undo")
    tab.lists()
    tab.page.click("#redo")
    tab.lists("Rejected")
    assert saved(person) == ["reject"]


def test_two_tabs_keep_and_show_each_others_work(editor):
    person, open_tab = editor
    first, second, beats_s = open_tab(), open_tab(), person.detected_beats["time_s"]
    first.click(beats_s[4])
    second.drag(beats_s[10], beats_s[12])
    for tab in (first, second):
        expect(tab.page.locator("#corrections li")).to_have_count(2, timeout=30_000)
    first.page.click("#undo")
    second.lists("Rejected")
    assert saved(person) == ["reject"]


def test_a_double_or_right_click_changes_no_beat(editor):
    person, open_tab = editor
    tab, beats_s = open_tab(), person.detected_beats["time_s"]
    tab.page.mouse.dblclick(*tab.at(beats_s[4]))
    tab.click(beats_s[6], button="right")
    tab.click(beats_s[7], button="middle")
    tab.page.mouse.move(*tab.at(beats_s[2]))
    tab.page.mouse.down()
    for beat in (3, 2):
        tab.page.mouse.move(*tab.at(beats_s[beat]))
    tab.page.mouse.up()
    tab.click(beats_s[8] + 0.17)
    expect(tab.page.locator("#message")).to_contain_text("No beat was added", timeout=30_000)
    tab.drag(beats_s[10], beats_s[12])
    tab.lists("Rejected")
    tab.page.wait_for_timeout(700)
    assert saved(person) == ["reject"]


@pytest.mark.parametrize("editor", RIGS, indirect=True)
def test_an_added_beat_snaps_to_the_wave_and_the_rmssd_follows(editor):
    person, open_tab = editor
    tab, beats_s = open_tab(), person.detected_beats["time_s"]
    true_ms = hrv_spans(person.detected_beats, tab.start_s, tab.start_s + VIEW_S)["rmssd_ms"].item()
    shown = tab.page.locator("#rmssd-view")
    expect(shown).to_have_text(f"RMSSD in view: {true_ms:.1f} ms")

    def rmssd_without(beat):
        beats = person.corrected_beats(pd.DataFrame({"action": ["remove"], "time_s": [beats_s[beat]]}))
        return hrv_spans(beats, tab.start_s, tab.start_s + VIEW_S)["rmssd_ms"].item()

    beat = max(range(4, 11), key=lambda beat: abs(rmssd_without(beat) - true_ms))
    # A row typed by hand, a little off, so that a click at the beat is not one on its mark.
    person.corrections_path.write_text(f"action,time_s\nremove,{beats_s[beat] - 0.13}\n")
    tab.lists("removed")
    expect(shown).to_contain_text(f"{true_ms:.1f} ms before corrections")
    tab.click(beats_s[beat], off_px=4)
    tab.lists("removed", "added")
    corrected = load_participant(person.study, "sim001").beats
    assert corrected["time_s"][beat] == pytest.approx(beats_s[beat], abs=0.002)
    now_ms = hrv_spans(corrected, tab.start_s, tab.start_s + VIEW_S)["rmssd_ms"].item()
    assert now_ms == pytest.approx(true_ms, abs=1)
    expect(shown).to_contain_text(f"RMSSD in view: {now_ms:.1f} ms")


def test_a_bad_row_is_named_and_the_others_still_count(editor):
    person, open_tab = editor
    beat_s = person.detected_beats["time_s"][4]
    person.corrections_path.write_text(f"action,time_s,why\nremov,{beat_s},typo\nremove,{beat_s},cough\n")
    tab = open_tab()
    tab.lists("Not applied: 'remov' is not a correction", "removed")
    tab.page.get_by_text("Take back").first.dblclick()
    tab.lists("removed")
    assert person.read_corrections()[["action", "why"]].to_numpy().tolist() == [["remove", "cough"]]

    person.corrections_path.write_text("action,time_s,end_s\nreject,40,45\n")
    tab.lists("not counted from its start")
    with pytest.raises(UserError, match="sim001.csv.*time_s 40.0, but the recording runs from"):
        len(load_participant(person.study, "sim001").beats)

    person.corrections_path.write_text(text := "action,time_s\nremove,soon\n")
    expect(tab.page.locator("#problem")).to_contain_text("soon", timeout=30_000)
    tab.click(beat_s)
    expect(tab.page.locator("#unsaved")).to_contain_text("soon", timeout=30_000)
    assert person.corrections_path.read_text() == text
    person.corrections_path.unlink()
    tab.lists("removed")
    expect(tab.page.locator("#unsaved")).to_be_empty()


def test_corrections_outlive_a_reload_and_a_stopped_studio_but_not_a_withdrawal(studies, browser, tmp_path):
    study = load_study(shutil.copytree(studies["ecg"].folder, tmp_path / "study"), simulated=True)
    person = load_participant(study, "sim001")
    person.corrections_path.unlink(missing_ok=True)
    beats_s = person.detected_beats["time_s"]
    with window(browser) as context:
        with page_of(study) as address:
            tab, port = Tab(context, address), urlsplit(address).port
            tab.click(beats_s[4])
            tab.page.reload()  # while the click waits for a second one
            tab.lists("removed")
        tab.drag(beats_s[10], beats_s[12])
        tab.click(beats_s[6])
        expect(tab.page.locator("#unsaved")).to_contain_text("2 corrections of sim001", timeout=30_000)
        tab.page.click("#undo")
        expect(tab.page.locator("#unsaved")).to_contain_text("1 correction of sim001", timeout=30_000)
        tab.page.close()
        with page_of(study, port) as address:
            tab = Tab(context, address)
            tab.lists("removed", "Rejected")
            assert saved(person) == ["remove", "reject"]
        tab.click(beats_s[6])
        expect(tab.page.locator("#unsaved")).to_contain_text("1 correction", timeout=30_000)
        withdraw(study.folder, "sim001")
        with page_of(study, port) as address:
            tab.page.goto(address)
            expect(tab.page.locator("#notices")).to_contain_text("withdrawn", timeout=30_000)
            expect(tab.page.locator("#state")).to_contain_text("no session of 'sim001'")
            assert tab.page.locator("#wave").is_hidden() and tab.page.evaluate("localStorage.length") == 0
    assert not list(study.folder.rglob("sim001*"))


@pytest.mark.parametrize("editor", ["ecg"], indirect=True)
def test_keys_alone_correct_beats_and_step_to_the_next_person(editor):
    person, open_tab = editor
    tab, beats_s = open_tab(), person.detected_beats["time_s"].to_numpy()
    tab.page.focus("#wave")
    for key in ["ArrowDown"] * 3 + ["Enter"]:
        tab.page.keyboard.press(key)
    tab.lists("removed")
    for key in ["ArrowDown", "r", "ArrowDown", "Shift+ArrowRight", "r"]:
        tab.page.keyboard.press(key)
    tab.lists("removed", "Rejected")
    times_s = person.read_corrections()[["time_s", "end_s"]].to_numpy().ravel()[[0, 2, 3]]
    assert times_s == pytest.approx(beats_s[2:5] + [0, 0, 0.05], abs=1e-3)

    tab.page.press("#next", "Enter")
    expect(tab.page.locator("h1")).to_have_text("ECG of sim002", timeout=120_000)
    tab.lists()
    tab.page.press("#who", "ArrowLeft")
    assert tab.page.input_value("#who") == "sim002" and tab.page.is_disabled("#next")
    tab.page.get_by_role("button", name="Real").press("Enter")
    expect(tab.page.locator("#state")).to_contain_text("Nobody has been recorded yet", timeout=30_000)


@pytest.mark.parametrize(
    ("file", "signal", "limit_ms"), [("ppg/neurokit_rest", "ppg", 5), ("physio/ecg/mitdb_103", "ecg", 1)]
)
def test_snapping_finds_real_beats_from_their_neighbours(shared, file, signal, limit_ms):
    time_s, values = pd.read_csv(shared / f"data/{file}.csv.gz").to_numpy().T
    beats_s = pd.read_csv(shared / f"data/{file}.beats.csv")["time_s"].to_numpy()
    if signal == "ppg":  # the reference is the ECG, which the pulse follows by a varying time
        beats_s = detect_beats(time_s, values)["time_s"].to_numpy()
    misses_s = np.random.default_rng(1).uniform(-0.1, 0.1, 60)
    errors_s = [
        snap_beat(time_s, values, np.delete(beats_s, at), beats_s[at] + miss_s, signal) - beats_s[at]
        for at, miss_s in enumerate(misses_s, 20)
    ]
    assert 1000 * np.quantile(np.abs(errors_s), 0.9) < limit_ms
    with pytest.raises(UserError, match="not like this person's beats"):
        snap_beat(time_s, np.where(time_s < 100, values, 0), beats_s[beats_s < 99], 110, signal)
