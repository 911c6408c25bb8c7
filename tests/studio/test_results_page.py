"""The page of results in a real browser: its figures follow the study, and none is ever stale."""

import io

import openpyxl
import pandas as pd
import pytest
from exported import copied, simulated_study
from PIL import Image
from playwright.sync_api import expect
from poster_studies import move_region, poster_study
from studio_pages import studio_at, window

from adgaze.analysis import analyze, load_study
from adgaze.analysis.report.timelines import watched_videos
from adgaze.analysis.study.live import LiveResults
from adgaze.experiment.saved_exports import unedited_exports

PATIENCE_MS = 90_000


@pytest.fixture
def page(browser):
    expect.set_options(timeout=PATIENCE_MS)
    with window(browser) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()
    expect.set_options(timeout=5000)


@pytest.fixture
def study(tmp_path_factory, tmp_path):
    return copied(poster_study(tmp_path_factory), tmp_path / "study")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def as_if_recording(study):
    """The page then starts no analysis by itself."""
    (study.folder / "sessions").mkdir()
    (study.folder / "sessions/P01.h5.journal").touch()


def brand_dwell(page):
    rows = page.locator("tbody", has_text="Attention to the brand").locator("tr", has_text="Dwell")
    return rows.locator("td b")


def analysed_dwell(study, *levels):
    cards = analyze(load_study(study.folder, simulated=True)).tables["scorecards"]
    cards = cards[cards["by"].isin(["all", "version", "buyer"])]
    means = cards.query("ad == 'velox' and region == 'brand' and measure == 'dwell_s'").set_index("level")[
        "mean"
    ]
    return [f"{means[level]:.2f} s" for level in levels]


def test_the_page_analyses_by_itself_and_follows_regions_segments_and_exclusions(page, study):
    with studio_at(study.folder, "results") as address:
        page.goto(address)
        expect(page.get_by_text("These people are simulated")).to_be_visible()
        press(page, "Cancel")
        press(page, "Analyse now")
        expect(page.locator(".verdict h2")).to_contain_text("of “velox”")
        expect(page.locator("#work")).to_be_hidden()
        press(page, "Real")
        expect(page.get_by_text("Nobody has taken part yet")).to_be_visible()
        expect(page.get_by_text("These people are simulated")).to_be_hidden()
        as_if_recording(study)
        press(page, "See the rehearsal")

        press(page, "velox")
        expect(brand_dwell(page)).to_have_text(before := analysed_dwell(study, "A", "B", "all"))
        expect(page.get_by_role("link", name="Replay").last).to_have_attribute(
            "href", "../replay/?stimulus=velox_a&simulated=true"
        )
        move_region(study.folder, "velox_a", "brand", [(0.1, 0.2), (0.9, 0.9)])
        expect(page.get_by_text("A session is being recorded")).to_be_visible()
        shown = brand_dwell(page).all_inner_texts()
        assert before != shown == analysed_dwell(study, "A", "B", "all")

        page.get_by_label("Split by").select_option(label="Do you <b>buy</b>?")
        expect(brand_dwell(page)).to_have_text(analysed_dwell(study, "Weekly", "<i>Seldom</i>", "all"))
        maps = {
            page.request.get(link).body()
            for link in page.locator(".picture a").evaluate_all("all => all.map(a => a.href)")
        }
        assert len(maps) == page.locator(".picture").count() > 4
        assert all(Image.open(io.BytesIO(one)).size == (80, 60) for one in maps)
        press(page, "Segments…")
        page.get_by_label("How old are you?").check()
        press(page, "Save")
        expect(page.locator(".scores thead")).to_contain_text("Everyone")
        expect(page.get_by_label("Split by")).to_have_value("age")
        assert load_study(study.folder).config.results.segments == ["buyer", "age"]

        press(page, "People")
        press(page, "Exclude sim002")
        press(page, "Exclude")
        expect(page.get_by_role("alert")).to_contain_text("Give a reason")
        page.get_by_label("Reason").fill("knew <b>the aim</b>")
        page.reload()
        press(page, "Exclude sim002")
        page.get_by_role("button", name="Exclude", exact=True).dblclick()
        expect(page.locator("tr.excluded")).to_contain_text("knew <b>the aim</b>")
        expect(page.locator("#heading")).to_contain_text("5 simulated participants")
        page.set_viewport_size({"width": 853, "height": 480})  # 1280 x 720 at a zoom of 150%
        for scroller in page.locator("#pane, .scrolls").all():
            assert scroller.evaluate("one => one.scrollWidth - one.clientWidth") == 0
        press(page, "Take back sim002")
        expect(page.locator("#heading")).to_contain_text("6 simulated participants")

        press(page, "Recall codes")
        press(page, "All (6)")
        brand = page.locator("button.brand").first
        was = brand.get_attribute("aria-pressed")
        brand.press("Enter")
        expect(brand).not_to_have_attribute("aria-pressed", was)
        expect(brand).to_be_focused()
        assert (
            analyze(load_study(study.folder, simulated=True)).tables["recall_codes"]["corrected"].sum() == 1
        )


def test_failures_hide_the_figures_and_saved_files_say_when_they_are_old(page, study):
    analyze(study)
    as_if_recording(study)
    settings = study.settings_path.read_text("utf-8")
    with studio_at(study.folder, "results", view="ad", ad="gone", by="nothing") as address:
        page.goto(address)
        expect(page.locator(".index")).to_contain_text("orbita")
        study.settings_path.write_text(settings.replace('["buyer"]', '["byer"]'), "utf-8")
        expect(page.get_by_role("alert")).to_contain_text("Did you mean 'buyer'?")
        expect(page.locator(".index")).to_have_count(0)
        everyone = "".join(f'sim00{number} = "no"\n' for number in range(1, 7))
        study.settings_path.write_text(f"{settings}[exclusions.participants]\n{everyone}", "utf-8")
        expect(page.get_by_text("No ad has a scorecard")).to_be_visible()
        for view, words in {"Summary": "Everyone is left out", "Comparisons": "No comparisons"}.items():
            press(page, view)
            expect(page.get_by_text(words)).to_be_visible()
        study.settings_path.write_text(settings, "utf-8")

        press(page, "Save and share")
        page.get_by_role("button", name="Save the workbook").dblclick()
        expect(page.get_by_text("up to date")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        [saved] = (study.results_folder / "exports").glob("*.xlsx")
        assert download.value.path().read_bytes() == saved.read_bytes() and "simulated" in saved.name
        assert openpyxl.load_workbook(saved).sheetnames
        assert unedited_exports(study) == [saved]
        move_region(study.folder, "orbita", "brand", [(0, 0), (0.5, 0.5)])
        expect(page.get_by_text("may be out of date")).to_be_visible()

        files = address.partition("?")[0] + "files/"
        cached = next((study.results_folder / "cache").glob("*.zip")).relative_to(study.folder).as_posix()
        for path in ("study.toml", "results/%2e%2e%2fstudy.toml", cached, "results/simulated/gone.csv"):
            assert page.request.get(files + path).status == 400
    expect(page.get_by_text("The studio has stopped")).to_be_visible()
    expect(page.locator("#content .card")).to_have_count(0)


def test_a_timeline_is_the_tables_and_can_be_read_by_keyboard(page, tmp_path_factory, tmp_path):
    study = copied(simulated_study(tmp_path_factory, "video"), tmp_path / "study")
    table = analyze(study).tables["timeline"]
    [(_, watched)] = watched_videos(study, LiveResults().current(study).by_block, "ad")
    own = watched.timeline()
    pd.testing.assert_frame_equal(own, table[own.columns])
    assert watched.of_people(["sim001", "sim003"]).timeline()["people"].max() == 2
    with studio_at(study.folder, "results", view="ad", ad="ad") as address:
        page.goto(address)
        for _ in range(3):
            page.get_by_label("Second of the video").press("ArrowRight")
        [mean] = table.query("span == 'second' and time_s == 3 and measure == 'heart_rate_bpm'")["mean"]
        expect(page.locator(".panel-title", has_text="Heart rate bpm").locator("b")).to_have_text(
            f"{mean:.0f}"
        )
