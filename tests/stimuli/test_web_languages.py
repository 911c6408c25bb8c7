"""The site in other languages and with other people's files, in Chromium."""

import json

import numpy as np
import pytest
from first_block import web_of
from PIL import Image
from sittings import edit
from web_studies import web_study

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.stimuli.web.content import WebPage
from adgaze.stimuli.web.experiences import built_in
from adgaze.stimuli.web.layouts import measure_pages
from adgaze.stimuli.web.site_server import SiteServer, page_request, view_of

RIG = Rig.model_validate({})
LONG_WORD = "Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz"
LONG_BUTTON = "Ich habe den ganzen Artikel gelesen und möchte jetzt zu den Fragen weitergehen"
# The left and right ends of every line of text, and the text.
LINES = """() => {
  const walker = document.createTreeWalker(document.querySelector("#page"), NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) {
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    for (const line of range.getClientRects()) found.push([line.left, line.right, walker.currentNode.data]);
  }
  return found;
}"""


@pytest.fixture
def make(tmp_path_factory):
    def study(experience, *edits, **web):
        made = web_study(tmp_path_factory, ["library"], experiences=[experience], design="single", **web)
        edit(made.folder / "stimuli/articles/library.toml", *edits)
        return made

    return study


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
        yield context.new_page()


def show(tab, study):
    [name], site = study.config.web.experiences, SiteServer(tab)
    view = view_of(web_of(study), RIG.screen.geometry, built_in()[name].device)
    site.open()
    site.build(page_request(web_of(study), view, WebPage(name, "library", "nuvexa"), built_in()[name]))
    tab.evaluate("site.step(0)")
    return view.viewport


def starting(key, words):
    return f'{key} = "', f'{key} = "{words} '


def test_long_german_words_are_hyphenated_and_stay_on_the_phone(make, tab):
    site = {"name": "Oberschwabenwochenendanzeigenblatt", "finish": LONG_BUTTON}
    site |= {"sections": ["Nachrichten", "Gemeindeleben", "Wirtschaftspolitik", "Veranstaltungen"]}
    edits = [starting(key, LONG_WORD) for key in ("headline", "summary", "caption")]
    edits.append(("Visitors to", f"Das {LONG_WORD} und Versicherungen"))
    window = show(tab, make("mobile-inline", *edits, site=site))
    low, high = window.x + 15, window.x + window.width - 15
    assert not [text for left, right, text in tab.evaluate(LINES) if left < low or right > high]
    for selector in ("h1", ".summary", "#column p", ".masthead"):
        element = tab.locator(selector).first
        assert "\u00ad" in element.text_content()
        assert element.evaluate("one => getComputedStyle(one).overflowWrap") == "normal"
    assert "Versicherungen" in tab.locator("#column p").first.text_content()


@pytest.mark.parametrize(
    "headline", ["Żółć: książki wróciły", "Người đọc", "Библиотека", "ספרייה", "مكتبة", "Bücher für Ärzte"]
)
def test_a_headline_has_one_typeface(make, tab, headline):
    show(tab, make("desktop-inline", starting("headline", headline)))
    devtools = tab.context.new_cdp_session(tab)
    for domain in ("DOM", "CSS"):
        devtools.send(f"{domain}.enable")
    root = devtools.send("DOM.getDocument")["root"]["nodeId"]
    node = devtools.send("DOM.querySelector", {"nodeId": root, "selector": "h1"})
    [font] = devtools.send("CSS.getPlatformFontsForNode", node)["fonts"]
    assert font["isCustomFont"] and (font["familyName"] == "Arvo") == headline.startswith("Bücher")


def test_right_to_left_buttons_run_from_the_right(make, tab):
    folder = make("desktop-prestitial", site={"skip": "דלג »", "finish": "סיימתי!"}).folder
    edit(folder / "study.toml", ("[web]", '[appearance]\nwriting = "RTL"\n[web]'))
    show(tab, load_study(folder))
    last_is_leftmost = """button => {
      const [text, last] = [button.firstChild, document.createRange()];
      last.setStart(text, text.length - 1);
      last.setEnd(text, text.length);
      return last.getBoundingClientRect().right < button.getBoundingClientRect().x + button.offsetWidth / 2;
    }"""
    assert [one.evaluate(last_is_leftmost) for one in tab.locator(".button").all()] == [True, True]


def test_a_long_button_text_wraps_or_is_named_as_the_fault(make):
    measure_pages(web_of(make("mobile-popup", site={"finish": LONG_BUTTON, "close": LONG_BUTTON})), RIG)
    with pytest.raises(UserError, match=r"button that says 'Ich habe.*Shorten that text under \[web.site\]"):
        measure_pages(web_of(make("desktop-prestitial-large", site={"skip": LONG_BUTTON * 8})), RIG)


@pytest.mark.parametrize(("name", "mode"), [("print.tif", "CMYK"), ("misnamed.jpg", "RGB")])
def test_a_tiff_is_shown_as_an_articles_picture(make, tab, tmp_path, name, mode):
    study = make("desktop-inline", ("picture = ", f'picture = "{name}"\n#'))
    Image.new("RGB", (800, 400), "red").convert(mode).save(study.folder / "stimuli/articles" / name, "TIFF")
    show(tab, study)
    tab.locator("figure img").screenshot(path=tmp_path / "shown.png")
    assert Image.open(tmp_path / "shown.png").convert("RGB").getpixel((300, 150)) == (255, 0, 0)


@pytest.mark.parametrize("name", ["desktop-latency-8", "mobile-latency-10"])
def test_end_on_a_slow_page_stops_where_it_is_loading(make, tab, tmp_path, name):
    window = show(tab, make(name, ("Visitors to", "Visitors " * 200)))

    def press_end(time_s):
        tab.keyboard.press("End")
        at_end = "s => s.scrollTop + s.clientHeight > s.scrollHeight - 2"
        tab.wait_for_function(at_end, arg=tab.query_selector("#scroller"))
        scene = json.loads(tab.evaluate("time => (site.step(time), site.drain())", time_s))["scenes"][-1][1]
        return {layer["region"]: layer["rect"][1] - window.y for layer in scene}

    assert 0.2 < press_end(1)["waiting"] / window.height < 0.8
    top = dict(zip(("x", "y", "width", "height"), window._replace(height=200), strict=True))
    tab.screenshot(path=tmp_path / "top.png", clip=top)
    assert np.mean(np.asarray(Image.open(tmp_path / "top.png").convert("L")) < 100) > 0.01
    tab.evaluate("site.step(20)")
    assert 0 < press_end(21)["finish"] < window.height
