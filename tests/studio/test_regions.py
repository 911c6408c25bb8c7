"""The Regions page in Chromium."""

import shutil

import pytest
from first_block import magazine_of, protocol_of, videos_of
from magazines import make_magazine, marked_page
from PIL import Image
from region_editing import editing, expect, near
from sittings import sit

from adgaze.analysis.aoi.shapes import outline
from adgaze.configs.regions import load_regions
from adgaze.configs.rig import load_rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.contexts.saved.request import drawn_slots


def test_draw_move_resize_rename_undo_and_reload(browser, tmp_path):
    make_magazine(tmp_path)
    before = (tmp_path / "regions.toml").read_text()
    with editing(browser, tmp_path) as user:
        user.drag((0.5, 0.4), (0.1, 0.2))
        user.keys("2", "e")
        user.drag((0.6, 0.6), (0.9, 0.9))
        user.page.fill("#own", "<b>face</b>")
        user.keys("Enter", "p")
        user.click((0.1, 0.6), (0.4, 0.6), (0.2, 0.9), (0.1, 0.6))
        drawn = user.saved()["page-p1"].regions
        assert [(one.name, one.shape) for one in drawn] == [
            ("brand", "rectangle"),
            ("pictorial", "ellipse"),
            ("<b>face</b>", "polygon"),
        ]
        assert drawn[0].points == near([(0.1, 0.2), (0.5, 0.4)])
        assert drawn[2].points == near([(0.1, 0.6), (0.4, 0.6), (0.2, 0.9)])
        expect(user.page.locator("#regions li").first).to_contain_text("3.8 in²")
        assert user.page.locator("b", has_text="face").count() == 0

        user.keys("v")
        user.drag((0.3, 0.3), (0.4, 0.35))
        user.drag((0.6, 0.25), (0.8, 0.1))
        user.page.locator("#regions input").first.fill("Text")
        user.keys("Enter")
        user.click((0.75, 0.75))
        user.keys("Delete")
        edited = user.saved()["page-p1"].regions
        assert [one.name for one in edited] == ["text", "<b>face</b>"]
        assert edited[0].points == near([(0.2, 0.1), (0.8, 0.45)])

        user.keys("PageDown", *["Control+z"] * 4)
        assert user.saved()["page-p1"].regions == drawn
        user.keys(*["Control+y"] * 4)
        assert user.saved()["page-p1"].regions == edited
        user.reload()
        expect(user.page.locator("#regions li")).to_have_count(2)
    assert (tmp_path / "regions.previous.toml").read_text() == before


def test_a_second_ad_of_a_brand_is_another_ad_unless_it_is_said_to_continue(browser, tmp_path):
    make_magazine(tmp_path)
    (tmp_path / "regions.toml").write_text('[stimuli.gone]\nad = "kept"\n')
    with editing(browser, tmp_path) as user:
        for _ in range(2):
            user.keys("a")
            user.page.keyboard.type("Aper 3")
            user.keys("PageDown")
        user.page.click("#continues")
        keys = {page: one.ad for page, one in user.saved().items()}
    ads = load_regions(tmp_path).ads
    marks = {page: (ads[key].name, ads[key].brand) for page, key in keys.items()}
    second = ("Aper 3 2", "Aper 3")
    assert marks == {
        "gone": ("kept", ""),
        "page-p1": ("Aper 3", "Aper 3"),
        "page-p2": second,
        "page-p3": second,
    }


def test_an_ad_is_edited_as_one_and_keeps_what_people_answered(browser, tmp_path):
    make_magazine(tmp_path, pages=4)
    study = load_study(tmp_path)
    page = '[stimuli.page-p{}]\nad = "{}"\nbrand = "{}"\nheadline = "Line {}"\n'
    marked = (
        page.format(2, "double", "Duo", 1)
        + page.format(3, "double", "Duo", 2)
        + page.format(4, "single", "Solo", 3)
    )
    (tmp_path / "regions.toml").write_text(marked)
    sit(study, "P1", condition="home")
    (tmp_path / "regions.toml").write_text(marked.replace("Duo", "Dou", 1))
    with editing(browser, tmp_path) as user:
        user.keys("PageDown", "PageDown")
        user.page.locator("#brands button", has_text="Duo").click()
        expect(user.page.locator("#brands")).to_be_hidden()
        user.enter("brand", "Due")
        user.enter("ad", "new")
        user.keys("PageDown")
        user.page.click("#is-ad")
        user.is_refused("their answers would be lost")
        expect(user.page.locator("#is-ad")).to_be_checked()
        user.enter("ad", "new")
        user.is_refused("Another ad or page is called 'new'")
        user.page.click("#continues")
        user.is_refused("Keep them apart")
        user.keys("PageUp")
        user.page.select_option("#belongs", label="single")
        user.is_refused("as one ad")
        user.keys("PageDown")
        user.enter("brand", "Sole")
        saved = user.saved()
    ads = [(ad.name, ad.brand, ad.headline, len(ad.pages)) for ad in magazine_of(study).ads]
    assert ads == [("new", "Due", "Line 1", 2), ("single", "Sole", "Line 3", 1)]
    assert saved["page-p3"].headline == "Line 2"


def test_outlines_brands_and_versions_in_a_study_of_several_blocks(browser, tmp_path):
    make_magazine(tmp_path, pages=1)
    (tmp_path / "posters").mkdir()
    for name in ("a", "b"):
        marked_page().save(tmp_path / f"posters/{name}.png")
    with (tmp_path / "study.toml").open("a") as settings:
        settings.write('[[blocks]]\nkind = "stills"\npictures = "posters"\n')
        settings.write('versions = { velox = { A = "a", B = "b" } }\n')
    with editing(browser, tmp_path) as user:
        expect(user.page.locator("#stimuli h2")).to_have_text(["magazine", "stills"])
        expect(user.page.locator("#stimuli small")).to_have_text(["velox: A", "velox: B"])
        user.keys("4")
        for top, brand in ((0.05, "Upper"), (0.55, "Lower")):
            user.drag((0.1, top), (0.9, top + 0.4))
            user.page.keyboard.type(f"{brand}\n")
        user.keys("1")
        user.drag((0.1, 0.55), (0.5, 0.75))
        user.keys("4", "PageDown")
        user.drag((0.2, 0.2), (0.6, 0.4))
        user.enter("brand", "Velox")
        user.keys("PageDown")
        user.page.click("text=Copy from version A")
        expect(user.page.locator("#copies button")).to_have_count(0)
        expect(user.page.locator("#progress")).to_have_text("3 of 4 ads marked")
        saved = user.saved()
    assert saved["b"].regions == saved["a"].regions and [one.name for one in saved["b"].regions] == ["brand"]
    study = load_study(tmp_path)
    assert Catalogue(study)["b"].brand == "Velox"
    magazine = magazine_of(study)
    shares = {ad.name: magazine.element_shares(ad.pages[0])[0] for ad in magazine.ads}
    assert shares == pytest.approx({"Upper": 0, "Lower": 0.25}, abs=0.01)


def test_markings_go_with_their_pages_when_the_pdf_changes(browser, tmp_path):
    study = make_magazine(tmp_path, pages=1, pdf=True)

    def print_issue(*greys):
        first, *rest = (Image.new("L", (60, 80), grey) for grey in greys)
        first.save(tmp_path / "pages/page.pdf", save_all=True, append_images=rest, resolution=10)

    print_issue(10, 20, 30, 40, 50, 60)
    marked = (f'[stimuli.page-p{number}]\nad = "ad{number}"\nbrand = "B"\n' for number in (2, 4, 6))
    (tmp_path / "regions.toml").write_text("".join(marked))
    with editing(browser, tmp_path) as user:
        user.drag((0.1, 0.1), (0.5, 0.5))
        user.saved()
    print_issue(10, 100, 110, 20, 30, 50, 60)
    rig = load_rig(tmp_path / "rig.toml")
    with pytest.raises(UserError, match="marked as page-p2 is now page-p4"):
        protocol_of(study).prepare(rig, live=False)
    with editing(browser, tmp_path) as user:
        expect(user.page.locator("#moved")).to_contain_text("What was marked on page-p4 is no longer found")
        saved = user.saved()
    protocol_of(study).prepare(rig, live=False)
    assert {ad.name: ad.id for ad in magazine_of(study).ads} == {"ad2": "page-p4", "ad6": "page-p7"}
    assert saved["page-p1"].regions and "ad4" in {one.ad for one in saved.values()}


def test_the_page_follows_what_is_changed_outside(browser, tmp_path):
    make_magazine(tmp_path, pages=3)
    by_hand = '# mine\n[stimuli.page-p3]\nad = "tea"\n'
    with editing(browser, tmp_path) as user:
        user.keys("PageDown")
        (tmp_path / "regions.toml").write_text(by_hand)
        marked_page().save(tmp_path / "pages/page-p0.png")
        user.drag((0.1, 0.1), (0.5, 0.5))
        saved = user.saved()
        assert (saved["page-p3"].ad, len(saved["page-p2"].regions)) == ("tea", 1)
        assert (tmp_path / "regions.previous.toml").read_text() == by_hand
        expect(user.page.locator("#stimuli button")).to_have_count(4)
        expect(user.page.locator("#heading")).to_have_text("Page 3 (page-p2)")

        good = (tmp_path / "regions.toml").read_text()
        (tmp_path / "regions.toml").write_text("[stimuli.page-p1]\nbrnad = 'x'\n")
        user.drag((0.6, 0.6), (0.9, 0.9))
        user.is_refused("Did you mean 'brand'")
        user.page.reload()
        expect(user.page.locator("#instead")).to_contain_text("Did you mean 'brand'")
        (tmp_path / "regions.toml").write_text(good)
        user.comes_back()
        assert len(user.saved()["page-p2"].regions) == 2

        (tmp_path / "study.toml").write_text('[[blocks]]\nkind = "baseline"\n')
        user.comes_back()
        expect(user.page.locator("#instead")).to_contain_text("Nothing to mark yet")


def test_slots_are_drawn_on_a_saved_page_and_regions_on_its_ads(browser, tmp_path):
    Image.new("RGB", (1000, 5000), "white").save(tmp_path / "news.png")
    marked_page().save(tmp_path / "banner.png")
    (tmp_path / "study.toml").write_text('[[blocks]]\nkind = "page"\npage = "news.png"\nads = "banner.png"\n')
    with editing(browser, tmp_path) as user:
        user.keys("e")
        user.drag((0.1, 0.1), (0.5, 0.5))
        user.keys("PageDown", "p")
        user.drag((0.1, 0.02), (0.4, 0.07))
        user.drag((0.6, 0.02), (0.9, 0.07))
        user.page.locator("#regions input").last.fill("Slot")
        user.keys("Enter")
        user.is_refused("Another slot is called 'Slot'")
        assert user.saved()["banner"].regions[0].shape == "ellipse"
    study = load_study(tmp_path)
    slots = {slot["name"]: slot["box"] for slot in drawn_slots(study, study.blocks[0])}
    assert slots == {"slot": near([0.1, 0.02, 0.3, 0.05]), "slot 2": near([0.6, 0.02, 0.3, 0.05])}


def test_a_keyframed_region_is_where_the_editor_showed_it(browser, small_video_study, tmp_path):
    folder = shutil.copytree(small_video_study, tmp_path / "video")
    (folder / "regions.toml").unlink(missing_ok=True)
    video = next(iter(videos_of(load_study(folder))[0].values()))
    with editing(browser, folder) as user:
        user.go_to(11)
        user.drag((0.1, 0.1), (0.3, 0.3))
        user.go_to(31)
        user.keys("v")
        user.drag((0.2, 0.2), (0.6, 0.4))
        user.go_to(41)
        user.page.click("#hide")
        user.go_to(21)
        halfway = user.page.locator("#overlay .outline").bounding_box()
        middle = halfway["x"] + halfway["width"] / 2, halfway["y"] + halfway["height"] / 2
        assert middle == pytest.approx(user.at(0.4, 0.3), abs=2)
        (region,) = user.saved()[video.id].regions
    shapes = outline(region, video.frame_times_s)
    assert [at for at, shape in enumerate(shapes) if shape] == list(range(11, 41))
    assert shapes[21].bounds == near([0.3, 0.2, 0.5, 0.4])


def test_a_broken_file_stops_the_editor_before_it_can_be_replaced(adgaze, tmp_path):
    make_magazine(tmp_path)
    (tmp_path / "regions.toml").write_text("[stimuli.page-p1]\nbrnad = 'x'\n")
    assert "Did you mean 'brand'" in adgaze("aoi", tmp_path, "--no-browser", status=2).stderr
