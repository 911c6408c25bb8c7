"""The demo as a user runs it, and then the manual's code on the studies that it made."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from adgaze.analysis import read_session

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
CODE = {
    page.relative_to(ROOT).as_posix(): re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
    for page in PAGES
}
KINDS = ["video", "magazine", "web"]
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def demo(adgaze, display, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "Étude démo"
    return folder, adgaze("demo", "--out", folder).stdout


def python(folder, *arguments):
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("kind", KINDS)
def test_the_demo_rehearses_each_study_and_ends_with_its_report(demo, kind, browser):
    folder, output = demo
    report = folder / kind / "results" / "simulated" / "report.html"
    assert str(report) in [line.strip() for line in output.splitlines()[-3:]]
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
    assert page.is_visible(".simulated") and page.locator("#findings li").count() >= 3
    assert page.evaluate(
        "document.images.length > 8 && [...document.images].every(image => image.naturalWidth)"
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"\b(nan|None)\b", page.inner_text("main"))


@pytest.mark.parametrize("kind", KINDS)
def test_example_scripts_run(demo, kind):
    assert re.search(
        r"\d\.\d", python(demo[0], ROOT / "docs" / "examples" / f"{kind}.py", kind, "--simulated")
    )


@pytest.mark.parametrize("page", [page for page, blocks in CODE.items() if blocks])
def test_code_in_the_manual_runs(demo, page):
    assert python(demo[0], "-c", "\n".join([*CODE[page], "print('the end')"])).endswith("the end\n")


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
