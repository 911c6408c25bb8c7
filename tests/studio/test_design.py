"""The Design page in Chromium, with ordinary slips."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect
from sittings import sit
from studio_pages import studio_at, window

from adgaze.analysis.study.person import shown_study
from adgaze.analysis.study.planning import plan_study
from adgaze.configs.regions import Marking, Regions, save_regions
from adgaze.configs.rig import Rig
from adgaze.configs.study import StudyConfig, load_study
from adgaze.experiment.new_study import init_empty_study
from adgaze.stimuli.contexts.feed.captions import post_words
from adgaze.stimuli.contexts.feed.posts import feed_posts
from adgaze.studio.design.same import poolable

STUDY = """\
title = "Posters"  # for the report

[[blocks]]
kind = "stills"
name = "posters"
pictures = "stimuli/posters"
duration_s = 1  # as in the pilot

[[blocks.questions]]
name = "liking"
type = "scale"
text = "Do you like it?"
options = ["No", "Somewhat", "Yes"]
"""
MARKUP = '<img src=x onerror="throw 1"> & "so" on'
expect.set_options(timeout=30_000)


@pytest.fixture
def folder(tmp_path):
    folder = init_empty_study(tmp_path / "study", "Posters")
    (folder / "study.toml").write_text(STUDY, "utf-8")
    (folder / "stimuli" / "posters").mkdir(parents=True)
    for colour in ("red", "blue"):
        Image.new("RGB", (80, 60), colour).save(folder / "stimuli" / "posters" / f"{colour}.png")
    return folder


@pytest.fixture
def page(browser, folder):
    with studio_at(folder, "design") as address, window(browser) as context:
        page = context.new_page()
        page.goto(address)
        is_saved(page)
        yield page


def is_saved(page):
    expect(page.locator("#status")).to_have_text("Saved in study.toml")


def text_of(folder):
    return (folder / "study.toml").read_text("utf-8")


def test_a_mistake_shows_at_its_field_survives_a_reload_and_reaches_no_file(page, folder):
    seconds = page.get_by_label("Time on the screen")
    seconds.fill("1,000")
    expect(page.locator(".setting", has=seconds).locator(".mistake")).to_have_text(
        "Type a number, such as 2.5."
    )
    page.reload()
    expect(seconds).to_have_value("1,000")
    expect(page.locator("#status")).to_contain_text("Not saved yet. posters › Time on the screen")
    assert text_of(folder) == STUDY
    seconds.fill("2,5")
    is_saved(page)
    assert text_of(folder) == STUDY.replace("duration_s = 1 ", "duration_s = 2.5 ")


def test_a_second_tab_and_a_text_editor_lose_nothing_and_users_text_stays_text(page, folder):
    page.click("text=+ Add a question")
    other = page.context.new_page()
    other.goto(page.url)
    other.click("summary >> text=New question")
    (folder / "study.toml").write_text(STUDY.replace("Do you like it?", "Like it?"), "utf-8")
    other.locator(".item-card").last.get_by_label("Text", exact=True).press_sequentially(MARKUP)
    is_saved(other)
    page.bring_to_front()
    expect(page.locator(".item-card .clipped")).to_have_text(["Like it?", MARKUP])
    assert [one.text for one in load_study(folder).blocks[0].questions] == ["Like it?", MARKUP]


def test_the_same_setting_changed_in_two_places_is_asked_about(page, folder):
    page.get_by_label("Name").first.fill("no name")
    page.get_by_label("Time on the screen").fill("3")
    (folder / "study.toml").write_text(STUDY.replace("duration_s = 1", "duration_s = 4"), "utf-8")
    expect(page.locator("#status")).to_contain_text("someone else changed this too: no name › Time")
    page.get_by_label("Name").first.fill("renamed")
    page.click("text=Take theirs")
    is_saved(page)
    (block,) = load_study(folder).blocks
    assert (block.name, block.duration_s) == ("renamed", 4)


def test_what_is_typed_after_the_studio_stopped_is_saved_when_it_is_back(browser, folder):
    with window(browser) as context:
        page = context.new_page()
        with studio_at(folder, "design", part="basics") as address:
            page.goto(address)
            is_saved(page)
        page.get_by_label("Title").fill("Typed meanwhile")
        expect(page.locator("#stopped")).to_contain_text("The studio has stopped")
        with studio_at(folder, "design", urlsplit(address).port) as address:
            page.goto(address)
            is_saved(page)
    assert load_study(folder).config.title == "Typed meanwhile"


def test_a_broken_file_is_named_and_the_form_returns_once_it_is_mended(page, folder):
    (folder / "study.toml").write_text(STUDY.replace('"Posters"', "“Posters”"), "utf-8")
    page.reload()
    expect(page.locator("#status")).to_contain_text("is not valid TOML")
    (folder / "study.toml").write_text(STUDY.replace("duration_s", "duration"), "utf-8")
    expect(page.locator(".mistake:not(:empty)")).to_contain_text("There is no such setting")
    page.click("text=Remove it")
    is_saved(page)
    assert load_study(folder).blocks[0].duration_s is None


def test_files_are_added_replaced_and_taken_out_but_never_overwritten_or_deleted(page, folder, tmp_path):
    red = (folder / "stimuli/posters/red.png").read_bytes()
    for name in ("red", "green"):
        Image.new("RGB", (80, 60), "green").save(tmp_path / f"{name}.png")
    pictures = page.get_by_role("group", name="Pictures")
    pictures.locator("input[type=file]").first.set_input_files([tmp_path / "red.png", tmp_path / "green.png"])
    expect(pictures.locator(".file .clipped")).to_have_text(["blue.png", "red.png", "green.png"])
    pictures.get_by_label("Remove").first.dblclick()
    expect(pictures.locator(".file .clipped")).to_have_text(["red.png", "green.png"])
    is_saved(page)
    assert load_study(folder).blocks[0].pictures == [
        folder / f"stimuli/added/{n}.png" for n in ("red", "green")
    ]
    assert (folder / "stimuli/posters/red.png").read_bytes() == red
    assert (folder / "stimuli/posters/blue.png").exists()


def test_blocks_are_added_moved_removed_and_brought_back(page, folder):
    page.click("[data-part=add]")
    page.get_by_role("button", name="Rest").dblclick()
    page.click("text=↑ Earlier")
    page.click("[data-part=block-1]")
    page.click("[data-tool=Remove]")
    is_saved(page)
    assert [block.name for block in load_study(folder).blocks] == ["baseline"]
    page.click("text=Undo")
    is_saved(page)
    assert [block.name for block in load_study(folder).blocks] == ["baseline", "posters"]


def test_a_running_study_is_changed_only_after_saying_what_that_means(page, folder):
    sit(load_study(folder), "P01")
    page.click("summary >> text=Do you like it?")
    page.get_by_label("Options 3").fill("Very much")
    page.click("text=Review and save")
    expect(page.locator("dialog")).to_contain_text("earlier questions, whose results stand apart: 'liking@")
    expect(page.locator("dialog")).to_contain_text("posters › liking › Options was changed")
    page.click("text=Not now")
    assert text_of(folder) == STUDY
    page.click("text=Review and save")
    page.click("dialog .primary")
    is_saved(page)
    assert load_study(folder).blocks[0].questions[0].options[-1] == "Very much"
    page.click("[data-part=basics]")
    page.get_by_label("Title").fill("No participant sees this")
    is_saved(page)

    page.click("[data-part=same]")
    expect(page.locator("#part")).to_contain_text("“Do you like it?” No / Somewhat / Yes")
    page.click("text=Pool them")
    expect(page.locator("#part")).to_contain_text("Nothing that people had earlier is left")
    is_saved(page)
    assert shown_study(load_study(folder)).changes.kept_apart() == []
    page.locator("input.name").fill("liking@typo")
    expect(page.locator("#part .warning")).to_contain_text("Nothing is pooled for 'liking@typo' under Design")
    is_saved(page)
    assert "Nothing is pooled for 'liking@typo'" in shown_study(load_study(folder)).changes.kept_apart()[-1]


def test_recall_without_codes_is_warned_of_and_takes_the_ads_brands(page, folder):
    save_regions(folder, Regions(stimuli={"red": Marking(ad="red", brand="Velox")}))
    page.get_by_label("Ready-made question").select_option(label="unaided recall")
    page.click("text=Add it")
    expect(page.locator("#part .warning")).to_contain_text("gives no figures")
    page.click("text=Use the ads' brands: Velox")
    is_saved(page)
    expect(page.locator("#part .warning")).to_have_count(0)
    assert load_study(folder).blocks[0].questions[1].codes == {"Velox": []}


def test_the_preview_shows_each_screen_and_stores_nothing(page, folder):
    page.click("[data-part=examples]")
    expect(page.locator("tbody tr")).to_have_count(12)
    expect(page.locator("td", has_text="red, blue")).to_have_count(6)
    page.click("[data-part=preview]")
    page.get_by_label("Screens").select_option(label="red")
    middle = "[...document.querySelector('canvas').getContext('2d').getImageData(960, 540, 1, 1).data]"
    page.wait_for_function(f"() => {middle}[0] > 240 && {middle}[2] < 15")
    page.click("text=Next →")
    expect(page.locator("canvas")).to_have_attribute("aria-label", re.compile(r"Do you like it\?.*Somewhat"))
    assert [path for side in ("sessions", "simulated") for path in (folder / side).glob("*")] == []


def test_the_people_needed_are_those_of_the_command(page, folder):
    (folder / "study.toml").write_text(f'{STUDY}[conditions]\nmood = ["calm", "tense"]\n', "utf-8")
    page.reload()
    page.click("text=How many people")
    page.get_by_label("Smallest difference").fill("half")
    page.click("text=Work it out")
    expect(page.locator(".callout.problem")).to_contain_text("type a number")
    page.get_by_label("Smallest difference").fill("0,5")
    page.get_by_label("Standard deviation").fill("1.2")
    page.get_by_label("Chance of finding it").select_option("90%")
    page.click("text=Work it out")
    [plan] = plan_study(folder, 0.5, sd=1.2, power=0.9).to_dict("records")
    expected = ["Any", "mood", "0.5", str(plan["per_group"]), str(plan["people"]), "stated"]
    expect(page.locator("tbody td")).to_have_text(expected)


EXPLORE = """async () => {
    const { Settings } = await import("../common/forms/store.js");
    const { Setting, resolved } = await import("../common/forms/setting.js");
    const { fieldsOf } = await import("../common/forms/form.js");
    const store = new Settings("unused");
    store.schema = await (await fetch("schema")).json();
    // One entry in every list and table, and one of every kind.
    function filled(declared) {
        const schema = resolved(declared, store.schema);
        if (schema.discriminator) return kinds(schema)[0];
        if (schema.properties) {
            const pairs = Object.entries(schema.properties).map(([key, one]) => [key, filled(one)]);
            return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
        }
        const item = schema.items && resolved(schema.items, store.schema);
        if (item?.discriminator) return kinds(item);
        if (item?.properties) return [filled(item)];
        return schema.additionalProperties ? { name: filled(schema.additionalProperties) ?? "" } : undefined;
    }
    const kinds = ({ discriminator: { propertyName, mapping } }) =>
        Object.entries(mapping).map(([tag, $ref]) => ({ ...filled({ $ref }), [propertyName]: tag }));
    const reached = new Set();
    const whole = filled(store.schema);
    const unions = Object.entries(store.schema.properties).filter(([, one]) => one.discriminator);
    const changes = unions.flatMap(([key, one]) => kinds(one).map((kind) => ({ [key]: kind })));
    for (const change of [{}, ...changes]) {
        store.values = { ...whole, ...change };
        for (const node of fieldsOf(new Setting(store)).querySelectorAll(".setting")) {
            const { parent, key } = node.setting;
            const isParent = ([, one]) => one.properties === parent.schema.properties;
            const model = Object.entries(store.schema.$defs).find(isParent);
            const hasControl = node.querySelector("input, textarea, select, button");
            if (hasControl && model) reached.add(`${model[0]}.${key}`);
        }
    }
    return [...reached];
}"""


@pytest.mark.parametrize(("name", "model"), [("design", StudyConfig), ("room", Rig)])
def test_every_setting_has_a_control(browser, folder, name, model):
    schema = model.model_json_schema()
    fields = {f"{title}.{key}" for title, one in schema["$defs"].items() for key in one.get("properties", ())}
    with studio_at(folder, name) as address, window(browser) as context:
        page = context.new_page()
        page.goto(address)
        assert fields - set(page.evaluate(EXPLORE)) == set()
        expect(page.locator("#status")).to_contain_text("Saved in")
        shown = set()
        for part in page.locator("[data-part]").evaluate_all("all => all.map(one => one.dataset.part)"):
            page.click(f"[data-part={part}]")
            shown |= set(page.locator(".setting").evaluate_all("all => all.map(one => one.setting.place[0])"))
    # Those three are listed among the blocks.
    assert shown == schema["properties"].keys() - {"video", "magazine", "web"}


def test_a_feed_keeps_its_carousels_and_captions_when_a_post_is_taken_out(page, folder, tmp_path):
    cards = shutil.copytree(folder / "stimuli/posters", tmp_path / "offer")
    (folder / "stimuli/posters/blue.txt").write_text("At the sea", "utf-8")
    (folder / "study.toml").write_text('[[blocks]]\nkind = "feed"\nposts = "stimuli/posters"\nads = []\n')
    page.get_by_role("group", name="Ads", exact=True).locator("[webkitdirectory]").set_input_files(cards)
    page.click("text=One carousel >> nth=-1")
    expect(page.locator(".file", has_text="Carousel")).to_contain_text("offer")
    page.locator(".file", has_text="red.png").get_by_label("Remove").click()
    expect(page.locator(".file")).to_have_count(2)
    is_saved(page)
    (block,) = load_study(folder).blocks
    posts = feed_posts(block)
    assert [(post.name, len(post.cards)) for post in posts] == [("offer", 2), ("blue", 1)]
    assert post_words(block, posts, {})[posts[1].id].caption == "At the sea"
    assert (folder / "stimuli/posters/red.png").exists()


def test_a_new_feed_comes_with_posts_and_needs_only_ads(page, folder):
    page.click("text=+ Add a block")
    page.click("button[value=feed]")
    ads = page.get_by_role("group", name="Ads", exact=True)
    ads.locator("[multiple]").set_input_files(folder / "stimuli/posters/red.png", timeout=120_000)
    expect(ads.locator(".file")).to_have_count(1)
    is_saved(page)
    names = [post.name for post in feed_posts(load_study(folder).blocks[1])]
    assert {"red", "ridge", "holiday"} <= set(names)


def test_files_that_cannot_be_shown_are_named_and_not_added(page, folder, tmp_path):
    files = [tmp_path / name for name in ("brief.docx", "broken.jpg", "green.png")]
    for file in files:
        file.write_text("words")
    Image.new("RGB", (80, 60), "green").save(files[-1])
    page.locator(".drop input").first.set_input_files(files)
    expect(page.locator("#notices")).to_contain_text("Not added: brief.docx, broken.jpg.")
    expect(page.locator(".file .clipped")).to_have_text(["blue.png", "red.png", "green.png"])


def test_no_session_starts_without_a_word_of_changes_that_are_not_saved(page):
    page.get_by_label("Time on the screen").fill("soon")
    page.get_by_role("link", name="Collect").click()
    expect(page.locator(".callout.warning")).to_contain_text("Changes to the study are not saved yet")
    page.click("text=Start the session")
    expect(page.locator("dialog")).to_contain_text("Start without your changes?")


def test_a_simulation_that_failed_while_its_page_was_left_says_why(page, folder):
    (folder / "stimuli" / "posters" / "red.png").write_text("words")
    page.get_by_role("link", name="Collect").click()
    page.click("text=Simulate people…")
    page.get_by_role("button", name="Simulate", exact=True).click()
    expect(page.locator(".job")).to_be_visible()
    page.reload()
    notice = page.locator("#notices span")
    expect(notice).to_contain_text("red.png cannot be read")
    expect(notice).not_to_contain_text(str(folder))


def test_a_versions_file_is_chosen_from_a_list_also_right_after_a_reload(page, folder):
    versions = 'versions = { ad = { A = ["red"], B = ["blue"] } }\nduration_s'
    (folder / "study.toml").write_text(STUDY.replace("duration_s", versions), "utf-8")
    page.reload()
    expect(page.get_by_label("A 1").locator("option")).to_have_text(["blue", "red"])


def test_a_replaced_picture_and_a_removed_block_are_offered_for_pooling(folder):
    later = '[[blocks]]\nkind = "questions"\nname = "{0}"\n'
    later += 'questions = [{{ name = "{0}", type = "text", text = "?" }}]\n'
    (folder / "study.toml").write_text(STUDY + later.format("tea"), "utf-8")
    sit(load_study(folder), "P01")
    (folder / "study.toml").write_text(STUDY + later.format("milk"), "utf-8")
    Image.new("RGB", (80, 60), "green").save(folder / "stimuli/posters/red.png")
    picture, block = poolable(load_study(folder)).earlier
    assert (picture.kind, picture.successor, set(picture.choices)) == ("stimuli", "red", {"red", "blue"})
    assert (block.kind, block.name, list(block.choices)) == ("blocks", "tea", ["milk"])
