"""The replay page in Chromium."""

import io
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from exported import copied, showing_video, simulated_study, steady_gaze, video_folder, write_session
from numbered_clip import read_number
from PIL import Image
from playwright.sync_api import expect
from studio_pages import studio_at, window
from typer.testing import CliRunner

from adgaze.analysis import participants, replay_view
from adgaze.analysis.replay import audience
from adgaze.analysis.replay.clip import place
from adgaze.analysis.replay.library import Library
from adgaze.analysis.replay.web import WINDOW
from adgaze.cli.main import app
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.web.experiences import built_in
from adgaze.studio import launch

expect.set_options(timeout=120_000)

_SETTLED = """() => {
  const $ = (selector) => document.querySelector(selector), drawn = $("#frame").dataset;
  return drawn.participant === $("#who").value && drawn.trial === $("#clips [aria-current=true]")?.value
    && !$("#player").hidden && Math.abs(drawn.time - $("#scrubber").value) < 1e-3;
}"""


@contextmanager
def watching(browser, address):
    with window(browser) as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.goto(address)
        settle(page)
        yield page


def settle(page):
    while not page.evaluate(_SETTLED):
        assert not page.locator("#state .problem").all_inner_texts()
        page.wait_for_timeout(30)


def time_s(page):
    settle(page)
    return float(page.locator("#scrubber").input_value())


def picture(page):
    settle(page)
    data = page.evaluate(
        """async () => {
          const frame = document.querySelector("#frame");
          const blob = await new Promise((done) => frame.toBlob(done, "image/jpeg"));
          return new Uint8Array(await blob.arrayBuffer()).join();
        }"""
    )
    return Image.open(io.BytesIO(bytes(map(int, data.split(",")))))


def along(page, selector, share):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def click_along(page, selector, share):
    page.mouse.click(*along(page, selector, share))


def heading(page):
    settle(page)
    return page.inner_text("#whose"), page.inner_text("h1")


@pytest.fixture
def video(browser, tmp_path_factory):
    """Opened by its tab, so it has to find the rehearsal by itself."""
    folder = simulated_study(tmp_path_factory, "video").folder
    with studio_at(folder, "replay") as address, watching(browser, address) as page:
        yield page


def test_a_video_can_be_scrubbed_played_and_followed_to_a_divergent_passage(browser, tmp_path_factory):
    with (
        replay_view(simulated_study(tmp_path_factory, "video")) as address,
        watching(browser, address) as page,
    ):
        assert page.locator("#simulated").is_visible()
        page.uncheck("#gaze")
        click_along(page, ".heart-row svg", 0.555)
        assert time_s(page) == pytest.approx(4.44, abs=0.03)
        shown = picture(page)
        assert read_number(shown.crop((shown.width // 8, 0, shown.width * 7 // 8, shown.height))) == 44

        starts_s = [float(one.get_attribute("data-start")) for one in page.locator(".passage").all()]
        click_along(page, ".passage >> nth=-1", 0.5)
        assert time_s(page) == pytest.approx(starts_s[-1])
        page.click("#later")
        assert time_s(page) == pytest.approx(starts_s[0])
        page.keyboard.press("Shift+ArrowRight")
        assert time_s(page) == pytest.approx(starts_s[0] + 1)

        click_along(page, "#scrubber", 0.9)
        with page.expect_response("**/sound?*"):
            page.click("#play")
        expect(page.locator("#clock")).to_have_text("0:08.0 / 0:08.0", timeout=120_000)
        expect(page.locator("#play")).to_have_text("Play", timeout=120_000)

        page.select_option("#who", "sim002")
        time_s(page)
        assert heading(page) == ("sim002 · Viewing 1", "ad")
        assert page.locator(".wave").count() == page.locator(".dispersion-row").count() == 1
        page.click("text=From start to end")
        assert time_s(page) == 0 and page.locator(".trial").count() > 3


@pytest.mark.parametrize(("kind", "stimulus"), [("magazine", "page-p2"), ("web", "")])
def test_pages_show_each_overlay_for_everyone_and_for_one(browser, tmp_path_factory, kind, stimulus):
    study = simulated_study(tmp_path_factory, kind)
    with studio_at(study.folder, "replay", stimulus=stimulus) as address, watching(browser, address) as page:
        for who in ("", "sim001"):
            page.select_option("#who", who)
            time_s(page)
            pictures = []
            for overlay in ("gaze", "attention", "regions"):
                page.set_checked(f"#{overlay}", False)
            click_along(page, "#scrubber", 0.98)
            for overlay in (None, "attention", "regions"):
                if overlay:
                    page.check(f"#{overlay}")
                pictures.append(np.asarray(picture(page)))
            assert pictures[0].std() > 20 and (pictures[0] != pictures[1]).any()
            assert kind == "web" or (pictures[1] != pictures[2]).any()
            assert page.locator(".region-row").count() and "outline" not in page.inner_text("#notes")


def test_the_command_serves_one_file(browser, tmp_path_factory):
    path = simulated_study(tmp_path_factory, "video").sessions_folder / "sim003.h5"
    command = [sys.executable, "-m", "adgaze.cli", "replay", path, "--no-browser", "--trial", "viewing2/ad"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with watching(browser, process.stdout.readline().split()[-1]) as page:
                assert heading(page) == ("sim003 · Viewing 2", "ad")
                assert page.locator("#who option").all_inner_texts() == ["sim003"]
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("command", "place"),
    [
        (["replay", "--stimulus", "ad", "--attention"], "gaze=false&attention=true&trial=both%2Fad"),
        (["pulse", "--participant", "sim002"], "/heartbeats/?participant=sim002&simulated=true"),
    ],
)
def test_the_commands_open_the_studio_there_and_refuse_a_mistake(
    tmp_path_factory, monkeypatch, command, place
):
    opened, folder = [], simulated_study(tmp_path_factory, "video").folder
    monkeypatch.setattr(launch, "browse", lambda address, *_, **__: opened.append(address))
    arguments = [*command, str(folder), "--simulated"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert "/study/" in opened[0] and opened[0].endswith(place)
    refused = CliRunner().invoke(app, [*arguments, "--participant", "sim02"])
    assert "Did you mean 'sim002'" in str(refused.exception) and len(opened) == 1


def test_space_and_the_arrows_work_the_player_whatever_was_used_last(video):
    page = video
    page.focus("#who")
    page.keyboard.press("ArrowDown")
    assert heading(page)[0].startswith("sim001")
    page.select_option("#speed", "0.25")
    for control in ("#who", "#speed", "#regions", "#scrubber", "#clips [aria-current]"):
        if control == "#regions":
            page.click(control)
        page.focus(control)
        page.keyboard.press("ArrowLeft")
        before_s = time_s(page)
        page.keyboard.press("ArrowRight")
        assert time_s(page) == pytest.approx(before_s + 0.04)
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(label)
        page.keyboard.press("Home" if control == "#scrubber" else "Shift+ArrowLeft")
    assert (page.input_value("#who"), page.input_value("#speed")) == ("sim001", "0.25")
    assert page.is_checked("#regions")
    # A box that is reached by Tab still takes Space.
    page.focus("#gaze")
    for key in ("Tab", "Space", "g"):
        page.keyboard.press(key)
    assert page.is_checked("#attention") and not page.is_checked("#gaze")
    assert page.inner_text("#play") == "Play"


def test_a_drag_scrubs_from_a_passage_too_and_the_place_is_kept(video):
    page = video
    x_px, y_px = along(page, ".dispersion-row svg", 0.9)
    page.mouse.move(*along(page, ".passage", 0.5))
    page.mouse.down()
    page.mouse.move(x_px, y_px - 200, steps=3)
    page.mouse.up()
    assert (place_s := time_s(page)) == pytest.approx(7.2, abs=0.03)

    page.check("#regions")
    page.select_option("#who", "sim002")
    assert time_s(page) == pytest.approx(place_s)
    page.click("#clips [value='viewing2/ad']")
    assert time_s(page) == 0
    page.keyboard.press("Shift+ArrowRight")
    page.reload()
    assert heading(page) == ("sim002 · Viewing 2", "ad") and time_s(page) == 1 and page.is_checked("#regions")
    page.select_option("#who", "")
    assert heading(page) == ("Everyone · Viewing 2", "ad (4 people)") and time_s(page) == 1
    page.click("#shell nav >> text=Replay")
    page.wait_for_url("**/replay/?*time_s=1.000*")
    second = page.context.new_page()
    second.goto(page.url)
    assert (
        heading(second) == heading(page) == ("Everyone · Viewing 2", "ad (4 people)") and time_s(second) == 1
    )


def test_no_picture_stays_under_a_name_when_any_step_of_loading_fails(video):
    page = video
    page.keyboard.press("Shift+ArrowRight")
    for step, who in ("entries", "sim001"), ("details", "sim002"), ("frame", "sim003"):
        page.route(f"**/{step}?*", lambda route: route.fulfill(status=400, json={"error": "It is damaged."}))
        page.select_option("#who", who)
        expect(page.locator("#state")).to_contain_text("It is damaged.")
        assert page.is_hidden("#frame") and page.text_content("#heading") == ""
        page.unroute(f"**/{step}?*")
        page.click("text=Try again")
        assert heading(page)[0].startswith(who) and time_s(page) == 1


def test_the_page_follows_the_study_from_empty_and_reads_nobody_twice(browser, tmp_path, monkeypatch):
    folder, read = video_folder(tmp_path / "study"), []
    viewings = audience.person_viewings
    monkeypatch.setattr(
        audience, "person_viewings", lambda one, film: read.append(one.id) or viewings(one, film)
    )

    def record(name):
        path = write_session(tmp_path / f"{name}.h5", [showing_video(11)], gaze=steady_gaze(10, 16, 600, 200))
        (folder / "sessions").mkdir(exist_ok=True)
        shutil.move(path, folder / "sessions")

    with studio_at(folder, "replay") as address, window(browser) as context:
        page = context.new_page()
        page.goto(address)
        expect(page.locator("#state")).to_contain_text("Nobody has been recorded yet")
        record("A")
        assert heading(page)[1] == "ad (1 person)" and page.is_hidden("#simulated")
        page.keyboard.press("Shift+ArrowRight")
        record("B")
        expect(page.locator("h1")).to_have_text("ad (2 people)")
        assert time_s(page) == 1 and read == ["A", "B"]
        (folder / "regions.toml").write_text(
            '[[stimuli.ad.regions]]\nname = "<b>logo</b>"\npoints = [[0.0, 0.0], [0.5, 0.5]]\n'
        )
        expect(page.locator(".region-row")).to_contain_text("Gaze on <b>logo</b>100%")
        page.get_by_role("button", name="Rehearsal").click()
        expect(page.locator("#state")).to_contain_text("There is no rehearsal yet")


def test_a_web_study_is_listed_in_words_and_an_experience_is_watched_as_one(
    browser, tmp_path_factory, tmp_path
):
    study = copied(simulated_study(tmp_path_factory, "web"), tmp_path / "study")
    simulate(study.folder, 1)
    with (
        studio_at(study.folder, "replay", stimulus="desktop-popup") as address,
        watching(browser, address) as page,
    ):
        label = built_in()["desktop-popup"].label
        readers = len(participants(study))
        assert heading(page) == (f"Everyone · {label}", f"All readers together ({readers} people)")
        assert page.locator("#clips details[open]").count() == 1
        assert "desktop-" not in page.text_content("#clips") and "/" not in page.text_content("#clips")
        page.keyboard.press("Shift+ArrowRight")
        page.select_option("#who", "sim002")
        assert heading(page)[1].startswith(f"{label} · ") and time_s(page) == 1
        assert "desktop-" not in page.text_content("#clips")
        page.select_option("#who", "")
        assert heading(page)[1].startswith("All readers")
        page.fill("#find", "together")
        expect(page.locator("#clips button:visible")).to_have_count(4)

    # Every look of every reader is on the board, and those at the pop-up are on its one picture.
    library = Library(study)
    own = [one for one in library.entries("") if one.topic == "desktop-popup" and one.part.name == "page"]
    together, *pages = (one.build() for one in own)

    def looks(clip, ending=""):
        chosen = {anchor: rows for anchor, rows in clip.looks.items() if anchor[0].endswith(ending)}
        return place(chosen, clip.scene_at(0), -1, np.inf)

    assert len(set(looks(together)[:, 1])) == readers
    assert len(looks(together)) == pytest.approx(sum(len(looks(one)) for one in pages), rel=0.01)
    assert len(looks(together, WINDOW)) == sum(len(looks(one, WINDOW)) for one in pages) > 0
