"""The demo as a user runs it, and then the manual's code on the studies that it made."""

import os
import re
import runpy
import sys
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from typer.testing import CliRunner

from adgaze.analysis import read_session
from adgaze.cli.main import app
from adgaze.configs.editing import change_settings
from adgaze.configs.study import StudyConfig
from adgaze.experiment import demo as demo_module

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
CODE = {
    page.relative_to(ROOT).as_posix(): re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
    for page in PAGES
}
KINDS = ["ab", "video", "magazine", "web"]
# Otherwise the demo has fewer people and a short fit, and skips rehearsals that other live tests make.
IS_LONGER = bool(os.environ.get("ADGAZE_LONGER"))
REHEARSED = KINDS if IS_LONGER else ["ab"]
SHORT_FIT = {"chains": 2, "effective_samples": 100, "hold_out": False}
FEWER_PEOPLE = {"video": 8, "magazine": 21, "web": 16}
pytestmark = pytest.mark.timeout(1500)


@pytest.fixture(scope="module")
def demo(adgaze, display, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "Étude démo"
    if IS_LONGER:
        return folder, adgaze("demo", "--out", folder).stdout
    rehearse, show_more = demo_module._rehearse, demo_module._show_more

    def with_a_short_fit(settings):
        show_more(settings)
        if settings.parent.name == "magazine":
            change_settings(settings, StudyConfig, lambda values: values["blocks"][0].update(bar=SHORT_FIT))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo_module, "_rehearse", lambda study: study.name in REHEARSED and rehearse(study))
        patch.setattr(demo_module, "_show_more", with_a_short_fit)
        patch.setattr(demo_module, "COHORTS", demo_module.COHORTS | FEWER_PEOPLE)
        done = CliRunner().invoke(app, ["demo", "--out", str(folder)], catch_exceptions=False)
    return folder, done.stdout


@pytest.fixture
def in_demo(demo, monkeypatch):
    """The manual's code runs in this process, which has loaded the libraries already."""
    monkeypatch.chdir(demo[0])
    matplotlib.use("agg")


@pytest.mark.parametrize("kind", KINDS)
def test_the_demo_rehearses_each_study_and_ends_with_its_report(demo, kind, browser):
    folder, output = demo
    report = folder / kind / "results" / "simulated" / "report.html"
    assert str(report) in [line.strip() for line in output.splitlines()[-len(KINDS) :]]
    if kind in REHEARSED:
        rehearsal = read_session(folder / kind / "simulated" / "rehearsals" / "rehearsal.h5")
        assert (rehearsal.attrs["clock"], rehearsal.attrs["status"]) == ("real", "complete")
        assert len(rehearsal["gaze"]) > 300 and len(rehearsal.shown_spans)
    assert (
        pd.read_csv(report.with_name("dictionary.csv")).query("description.isna()").to_dict("records") == []
    )

    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith(("data:", "file:")) or trouble.append(request.url)
    )
    page.goto(report.as_uri())
    assert trouble == []
    assert (
        page.is_visible(".simulated")
        and page.is_visible("#summary .chart")
        and page.locator(".card").count() >= 4
    )
    assert page.locator("img").count() > (1 if kind == "ab" else 8)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"\b(nan|None)\b", page.inner_text("main"))


def test_the_ab_demo_finds_what_is_planted(demo):
    comparisons = pd.read_csv(demo[0] / "ab" / "results" / "simulated" / "comparisons.csv")
    intent = comparisons.query("measure == 'intent' and by == 'version'").set_index("ad")
    assert intent["reliable"]["quillora"] and not intent["reliable"]["tempari"]
    # Differences are A less B.
    assert intent["low"]["quillora"] < -1 < intent["high"]["quillora"] < 0


@pytest.mark.parametrize("script", sorted(ROOT.glob("docs/examples/*.py")), ids=lambda script: script.stem)
def test_example_scripts_run(in_demo, script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(script), script.stem, "--simulated"])
    runpy.run_path(str(script), run_name="__main__")
    assert re.search(r"\d\.\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", [page for page, blocks in CODE.items() if blocks])
def test_code_in_the_manual_runs(in_demo, page):
    exec(compile("\n".join(CODE[page]), page, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!https?:)(\S+?)\)", page.read_text("utf-8"))
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                anchor
            )
