"""Fixtures that tests of several packages use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run_command
from hypothesis import settings

from adgaze.core.memory import collect_garbage_seldom

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# The test run fills the cores already, and what a test patches would not reach a worker.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
collect_garbage_seldom()

LONGEST = ("test_demo_and_docs", "test_connectors", "test_live_session", "test_web_live")
LONGEST += ("test_whole_study", "test_feed_live", "test_player_and_page_live")
SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_runtest_setup(item):
    """Most tests with a window need an X server's tools. Those that do not are listed for Windows."""
    if item.get_closest_marker("longer") and not os.environ.get("ADGAZE_LONGER"):
        pytest.skip("runs with ADGAZE_LONGER=1")
    if sys.platform == "win32" and "display" in item.fixturenames:
        folder = Path(__file__).parent / "windows"
        listed = [name for path in folder.glob("*.txt") for name in path.read_text("utf-8").split()]
        if item.nodeid.partition("::")[0] not in listed and item.path.parent != folder:
            pytest.skip("needs an X server")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses by the marks
def pytest_collection_modifyitems(items):
    mark_quick(items)
    take_turns(items)


def mark_quick(items):
    """All that need neither a window nor a browser, and whose file is not listed as slow."""
    slow_files = (Path(__file__).parent / "slow.txt").read_text("utf-8").split()
    for item in items:
        is_slow = item.nodeid.partition("::")[0] in slow_files
        if not is_slow and not {"display", "browser"} & set(item.fixturenames):
            item.add_marker("quick")


def take_turns(items):
    """Files with live sessions mostly wait, so they take turns with the others, the longest first."""
    files = list(dict.fromkeys(item.path for item in items))
    live = list(dict.fromkeys(item.path for item in items if "display" in item.fixturenames))
    live.sort(key=lambda path: LONGEST.index(path.stem) if path.stem in LONGEST else len(LONGEST))
    others = [path for path in files if path not in live]
    turn = {path: 3 * at for at, path in enumerate(live)} | {path: at + 0.5 for at, path in enumerate(others)}
    # This one is slow, and would otherwise come last and leave the other workers idle.
    turn |= {path: len(live) for path in others if path.stem == "test_released_studies"}
    items.sort(key=lambda item: turn[item.path])


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """The studio's list of recent studies is the tests' own."""
    os.environ["ADGAZE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session", autouse=True)
def lighter_browser(tmp_path_factory):
    """Chromium renders its address bar's menus for each new window, which triples the window's cost.

    It heeds only the last `--disable-features`, so a script ahead on the PATH adds them to Playwright's.
    """
    if sys.platform != "linux" or not (program := shutil.which("chromium")):
        return
    switch = "--disable-features="
    features = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    script = tmp_path_factory.mktemp("browser") / "chromium"
    script.write_text(f'#!/bin/bash\nexec "{program}" "${{@/#{switch}/{switch}{features}}}"\n')
    script.chmod(0o755)
    os.environ["PATH"] = f"{script.parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="session")
def shared():
    """Public reference recordings. Their licences forbid shipping them, so they lie beside the checkout."""
    if not (SHARED / "data").is_dir():
        # A green CI must mean that the accuracy tests ran.
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the reference data is not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def adgaze():
    return run_command


@pytest.fixture(scope="session")
def display():
    """Our own 1280 x 720 X server with a window manager, as DISPLAY for this process and its children.

    Windows has no such thing, so there it is the screen that there is.
    """
    if sys.platform == "win32":
        yield None
        return
    if not (shutil.which("Xvfb") and shutil.which("openbox")):
        pytest.skip("window tests need Xvfb and openbox")
    quiet = {"stderr": subprocess.DEVNULL}
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **quiet) as server:
        os.environ["DISPLAY"] = name = f":{server.stdout.readline().strip()}"
        with subprocess.Popen(
            ["openbox", "--startup", "echo up"], stdout=subprocess.PIPE, **quiet
        ) as manager:
            manager.stdout.readline()
            yield name
            manager.terminate()
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright allows one driver per thread, so it does not outlive the test file."""
    from playwright.sync_api import sync_playwright

    from adgaze.stimuli.browser import launch

    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def small_video_study(tmp_path_factory):
    """Three ads of 3 s and a baseline of 2 s. Copy it before changing it."""
    from adgaze.experiment.new_study import init_study

    folder = init_study(tmp_path_factory.mktemp("study") / "video", "video", ads=3, duration_s=3)
    settings = folder / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace("baseline_s = 300", "baseline_s = 2"), "utf-8")
    return folder
