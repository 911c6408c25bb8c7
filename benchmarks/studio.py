"""How long the studio takes, in a real browser, with a study of 200 simulated people.

    python benchmarks/studio.py [--template ab] [--people 200] [--folder KEEP_HERE]

A time runs from the click, or from the request for the page, until the page has all that it asked for,
pictures included, and has been drawn. A studio prepares its pages in the background when a study
is opened. That is timed apart, and has ended before the first page is asked for.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from adgaze.analysis import analyze, load_study
from adgaze.configs.regions import load_regions, save_regions
from adgaze.experiment.cohort import count_screened_out, simulate
from adgaze.experiment.new_study import init_study
from adgaze.stimuli.browser import launch
from adgaze.studio.server import PAGES, Studio

REPEATS = 3
# A page that has asked for nothing for this long is whole.
QUIET_S = 0.3
# What pages ask for again and again, and what starts work in the background.
POLLS = ("/common/about", "/common/job", "known=", "/analyze")
FIGURES = "document.querySelector('#content .scores')?.textContent"


class Stopwatch:
    def __init__(self, page):
        self.page, self.pending, self.last_s = page, set(), 0.0
        page.on("request", self._began)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    def _began(self, request):
        if request.resource_type != "media" and not any(words in request.url for words in POLLS):
            self.pending.add(request)

    def _ended(self, request):
        if request in self.pending:
            self.pending.remove(request)
            self.last_s = time.perf_counter()

    def time(self, do):
        self.pending.clear()
        start_s = time.perf_counter()
        do()
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.last_s = max(self.last_s, time.perf_counter())
        while self.pending or time.perf_counter() - self.last_s < QUIET_S:
            self.page.wait_for_timeout(10)
        return self.last_s - start_s


def make_study(folder, template, people):
    if not (folder / "study.toml").exists():
        init_study(folder, template)
    while (missing := people - count_taking_part(folder)) > 0:
        simulate(folder, missing)
    analyze(load_study(folder, simulated=True))


def count_taking_part(folder):
    paths = list(folder.glob("simulated/*.h5"))
    return len(paths) - count_screened_out(folder, paths) if paths else 0


def move_a_region(folder, by):
    regions = load_regions(folder)
    name, marking = next(pair for pair in regions.stimuli.items() if pair[1].regions)
    region = marking.regions[-1]

    def moved(shape):
        return shape.model_copy(update={"points": [(x + by, y + by) for x, y in shape.points]})

    marking.regions[-1] = moved(region).model_copy(update={"keyframes": list(map(moved, region.keyframes))})
    save_regions(folder, regions)
    return name


def say(what, times_s):
    print(f"| {what} | {statistics.median(times_s):.2f} | {max(times_s):.2f} |", flush=True)


def wait_for_analysis(page, opened):
    """The page starts one in the background after a change. Each step is timed on an idle machine."""
    page.wait_for_timeout(500)
    while any(job.state == "running" for job in opened.jobs.latest()):
        page.wait_for_timeout(200)
    page.wait_for_timeout(1000)


def time_pages(watch, address, opened):
    for name in PAGES:
        url = address + opened.page(name, simulated="true")
        first_s, *later_s = (watch.time(lambda url=url: watch.page.goto(url)) for _ in range(1 + REPEATS))
        say(f"Open {name} for the first time", [first_s])
        say(f"Open {name}", later_s)


def time_results(watch, address, opened):
    page = watch.page
    watch.time(lambda: page.goto(address + opened.page("results", view="ads")))
    stimulus = next(name for name, one in load_regions(opened.folder).stimuli.items() if one.regions)
    ad = analyze(load_study(opened.folder, simulated=True)).catalogue[stimulus].ad
    card = address + opened.page("results", view="ad", ad=ad)
    say("Open an ad's scorecard", [watch.time(lambda: page.goto(card)) for _ in range(REPEATS)])

    times_s = []
    for number in range(REPEATS):
        before = page.evaluate(FIGURES)
        page.goto("about:blank")
        move_a_region(opened.folder, 0.03 * (-1) ** number)
        times_s.append(watch.time(lambda: page.goto(card)))
        assert page.evaluate(FIGURES) not in (before, None)
        wait_for_analysis(page, opened)
    say("Move a region, and open its scorecard", times_s)

    split = page.get_by_label("Split by")
    if split.count():
        values = split.locator("option").evaluate_all("all => all.map((one) => one.value)")[1:]
        say("Split by another segment", [watch.time(lambda by=by: split.select_option(by)) for by in values])
        times_s = []
        for _ in range(2 * (REPEATS // 2)):
            page.get_by_role("button", name="Segments…").click()
            page.get_by_role("checkbox").last.click()
            times_s.append(watch.time(page.get_by_role("button", name="Save", exact=True).click))
            wait_for_analysis(page, opened)
        say("Add or remove a segment", times_s)

    watch.time(page.get_by_role("button", name="People", exact=True).click)
    times_s = []
    for _ in range(REPEATS // 2):
        page.get_by_role("button", name="Exclude").first.click()
        page.get_by_label("Reason").fill("for the benchmark")
        times_s.append(watch.time(page.get_by_role("dialog").get_by_role("button", name="Exclude").click))
        wait_for_analysis(page, opened)
        times_s.append(watch.time(page.get_by_role("button", name="Take back").click))
        wait_for_analysis(page, opened)
    say("Exclude a person, or take them back", times_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--template", default="ab", choices=["ab", "magazine", "video"])
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--folder", type=Path, help="Keep the study here, and use it again.")
    parser.add_argument("--results-only", action="store_true", help="Leave out the other pages.")
    parser.add_argument("--pages-only", action="store_true", help="Leave out the changes of results.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = options.folder or Path(scratch) / "study"
        make_study(folder, options.template, options.people)
        studio = Studio()
        opened = studio.open(folder)
        with studio.serving() as address:
            watch = Stopwatch(launch(playwright).new_page(viewport={"width": 1280, "height": 720}))
            print("| Step | Median (s) | Longest (s) |\n| --- | --- | --- |")
            start_s = time.perf_counter()
            studio.prepare(opened)
            say("Prepare, in the background", [time.perf_counter() - start_s])
            if not options.results_only:
                time_pages(watch, address, opened)
            if not options.pages_only:
                time_results(watch, address, opened)


if __name__ == "__main__":
    main()
