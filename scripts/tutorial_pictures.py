"""Follows docs/tutorial.md in Chromium, and takes its pictures. Each function is one of its sections."""

import os
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, ViewportSize, expect, sync_playwright
from pptx import Presentation

from adgaze.configs.regions import Points, load_regions
from adgaze.stimuli.browser import launch
from adgaze.stimuli.examples.ab import write_example
from adgaze.studio.server import Studio

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "images" / "tutorial"
POSTERS = ["quillora_a", "quillora_b", "oatwick"]
POSTER_HEIGHT_PX = 900
WINDOW_PX: ViewportSize = {"width": 1280, "height": 720}
PATIENCE_MS = 600_000


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ADGAZE_HOME"] = str(folder / "home")
        save_posters(folder / "example")
        with Studio().serving() as address, sync_playwright() as playwright:
            page = launch(playwright).new_page(viewport=WINDOW_PX)
            page.set_default_timeout(PATIENCE_MS)
            page.goto(address)
            start_a_study(page, folder)
            add_pictures(page)
            ask_a_question(page)
            make_two_versions(page)
            mark_the_logo(page, folder / "example")
            preview(page)
            simulate_people(page)
            read_the_results(page)
            save_slides(page)


def save_posters(folder: Path) -> None:
    write_example(folder)
    for name in POSTERS:
        poster = Image.open(folder / "stimuli" / "posters" / f"{name}.jpg")
        poster.thumbnail((POSTER_HEIGHT_PX, POSTER_HEIGHT_PX))
        poster.save(PICTURES / f"{name}.jpg", quality=80)


def take_picture(page: Page, name: str, height_px: int = WINDOW_PX["height"]) -> None:
    page.set_viewport_size({"width": WINDOW_PX["width"], "height": height_px})
    page.mouse.move(0, 0)
    wait_for_pictures(page)
    page.screenshot(path=PICTURES / f"{name}.jpg", quality=70)
    page.set_viewport_size(WINDOW_PX)
    print(f"{name}.jpg")


def wait_for_pictures(page: Page) -> None:
    for picture in page.locator("img").all():
        expect(picture).to_have_js_property("complete", True)


def press(page: Page, words: str) -> None:
    page.get_by_role("button", name=words).last.click()


def go_to(page: Page, tab: str) -> None:
    page.get_by_role("link", name=tab, exact=True).click()


def wait_until_saved(page: Page) -> None:
    expect(page.locator("#status")).to_contain_text("Saved")


def start_a_study(page: Page, folder: Path) -> None:
    page.get_by_role("heading", name="Start a study").wait_for()
    take_picture(page, "start", 480)
    press(page, "Your own study")
    page.get_by_label("Title").fill("Poster test")
    page.get_by_label("Keep it in").fill(str(folder))
    press(page, "Create")


def add_pictures(page: Page) -> None:
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files…")
    chooser.value.set_files([PICTURES / f"{name}.jpg" for name in POSTERS])
    expect(page.locator(".file img")).to_have_count(len(POSTERS))
    wait_until_saved(page)
    take_picture(page, "pictures")


def ask_a_question(page: Page) -> None:
    press(page, "+ Add a question")
    question = page.locator(".item-card")
    question.get_by_label("Name", exact=True).fill("liking")
    question.get_by_label("Text", exact=True).fill("How much do you like this poster?")
    wait_until_saved(page)
    question.scroll_into_view_if_needed()
    take_picture(page, "question")


def make_two_versions(page: Page) -> None:
    press(page, "Title and conditions")
    press(page, "+ Add factor")
    wait_until_saved(page)
    page.locator("[data-part=block-0]").click()
    press(page, "+ Add ad")
    versions = page.get_by_role("group", name="Versions").first
    versions.get_by_label("Ad", exact=True).fill("quillora")
    for at, name in enumerate(POSTERS[:2]):
        versions.locator("select").nth(at).select_option(name)
    wait_until_saved(page)
    versions.evaluate("node => node.scrollIntoView({ block: 'center' })")
    take_picture(page, "versions")


def mark_the_logo(page: Page, example: Path) -> None:
    go_to(page, "Regions")
    page.locator("#picture").wait_for()
    for name in POSTERS:
        page.locator("#stimuli").get_by_text(name).click()
        expect(page.locator("#heading")).to_contain_text(name)
        wait_for_pictures(page)
        page.locator("[data-element=brand]").click()
        logo = next(one for one in load_regions(example).stimuli[name].regions if one.name == "brand")
        drag(page, logo.points)
        wait_until_saved(page)
        if name == "quillora_b":
            take_picture(page, "regions")


def drag(page: Page, corners: Points) -> None:
    box = page.locator("#picture").bounding_box()
    assert box
    start, end = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def preview(page: Page) -> None:
    go_to(page, "Design")
    page.locator("[data-part=preview]").click()
    page.get_by_label("Screens").select_option(label="How much do you like this poster?")
    take_picture(page, "preview")


def simulate_people(page: Page) -> None:
    page.locator("[data-part=simulation]").click()
    press(page, "+ Add")
    page.get_by_label("Ad", exact=True).fill("quillora")
    page.get_by_label("Version", exact=True).fill("B")
    answers = page.get_by_role("group", name="Answers")
    answers.get_by_role("button", name="+ Add").click()
    answers.locator("input").first.fill("liking")
    answers.locator("input").last.fill("2")
    wait_until_saved(page)
    take_picture(page, "effect")
    go_to(page, "Collect")
    press(page, "Simulate people…")
    page.get_by_label("How many people").fill("60")
    page.get_by_role("button", name="Simulate", exact=True).click()
    expect(page.locator(".people tbody tr")).to_have_count(60)
    take_picture(page, "collect")


def read_the_results(page: Page) -> None:
    go_to(page, "Results")
    page.locator(".verdict img").first.wait_for()
    expect(page.locator(".verdict").first).to_contain_text("Reliable difference")
    # The page is drawn anew when the analysis ends, which must not be while its picture is taken.
    expect(page.locator("#work")).to_have_text("")
    page.reload()
    page.locator(".verdict img").first.wait_for()
    take_picture(page, "summary")
    page.locator("#side").get_by_role("button", name="quillora").click()
    page.get_by_role("heading", name="Scorecard", exact=True).wait_for()
    take_picture(page, "scorecard", 1200)


def save_slides(page: Page) -> None:
    press(page, "Save and share")
    press(page, "Save slides")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    take_picture(page, "save")
    print(len(Presentation(str(download.value.path())).slides), "slides")


if __name__ == "__main__":
    main()
