"""The replay page in Chromium."""

import io
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from exported import simulated_study
from numbered_clip import read_number
from PIL import Image
from playwright.sync_api import expect

from adgaze.analysis import replay_view

_SETTLED = """() => {
  const $ = (selector) => document.querySelector(selector), drawn = $("#frame").dataset;
  return drawn.who === $("#who").value && drawn.clip === $("nav [aria-current=true]")?.value
    && $("h2").textContent !== "Loading…" && Math.abs(drawn.time - $("#scrubber").value) < 1e-3;
}"""


@contextmanager
def watching(browser, address):
    page, faults = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    page.goto(address)
    page.wait_for_function(_SETTLED)
    yield page
    page.close()
    assert faults == []


def time_s(page):
    page.wait_for_function(_SETTLED)
    return float(page.locator("#scrubber").input_value())


def picture(page):
    page.wait_for_function(_SETTLED)
    data = page.evaluate(
        """async () => {
          const frame = document.querySelector("#frame");
          const blob = await new Promise((done) => frame.toBlob(done, "image/jpeg"));
          return new Uint8Array(await blob.arrayBuffer()).join();
        }"""
    )
    return Image.open(io.BytesIO(bytes(map(int, data.split(",")))))


def click_along(page, selector, share):
    box = page.locator(selector).first.bounding_box()
    page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


def test_a_video_can_be_scrubbed_played_and_followed_to_a_divergent_passage(browser, tmp_path_factory):
    with (
        replay_view(simulated_study(tmp_path_factory, "video")) as address,
        watching(browser, address) as page,
    ):
        assert page.locator("h1").inner_text() == "<b>Ads</b>"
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
        assert page.locator("h2").inner_text() == "sim002 · viewing1/ad"
        assert page.locator(".wave").count() == page.locator(".dispersion-row").count() == 1
        page.click("text=From start to end")
        assert time_s(page) == 0 and page.locator(".trial").count() > 3


@pytest.mark.parametrize(("kind", "stimulus"), [("magazine", "page-p2"), ("web", "")])
def test_pages_show_each_overlay_for_everyone_and_for_one(browser, tmp_path_factory, kind, stimulus):
    study = simulated_study(tmp_path_factory, kind)
    with replay_view(study, stimulus=stimulus) as address, watching(browser, address) as page:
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
                assert page.locator("h2").inner_text() == "sim003 · viewing2/ad"
                assert page.locator("#who option").all_inner_texts() == ["sim003"]
        finally:
            process.terminate()
