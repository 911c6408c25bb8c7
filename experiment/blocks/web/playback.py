"""Sees that this computer's browser plays every video ad, before anyone is there to find that it does not."""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....core.files import replace_text
from ....core.progress import track
from ....stimuli.browser import find_browser, launch
from ....stimuli.web.content import WebPage, article_files, browser_video, creative_folders, reels
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ....stimuli.web.site_server import PageRequest, SiteServer, page_request, view_of


class Tryout(NamedTuple):
    master: Path
    # The master itself, or its copy for the browser.
    played: Path
    # Makes a page that shows it.
    request: Callable[[], PageRequest]


def prepare_creatives(web: WebContent, rig: Rig) -> None:
    """Make the copies that the browser needs, and load each video in it once."""
    experiences = study_experiences(web)
    article = next(iter(article_files(web)))
    view = view_of(web, rig.screen.geometry, experiences[AD_FREE].device)
    videos = []
    for name, experience in experiences.items():
        if experience.motion != "video":
            continue
        for creative, folder in creative_folders(web).items():
            for size, reel in reels(experience, folder).items():
                request = partial(page_request, web, view, WebPage(name, article, creative), experience)
                videos.append(Tryout(reel.files[0], browser_video(web, reel, size, view.scale).path, request))
    try_videos(web.study, rig, videos)


def try_videos(study: Study, rig: Rig, videos: Iterable[Tryout]) -> None:
    """Load each video in the browser, unless it has played there before."""
    program = find_browser(rig.browser.path)
    # By the file that will note its success.
    by_note = {_played_note(study, one.played, program): one for one in videos}
    untried = {note: (one.master, one.request()) for note, one in by_note.items() if not note.exists()}
    if untried:
        # Playwright refuses to start in a thread that has an event loop, as a notebook's has.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_load_each, untried, program).result()


def require_browser(study: Study, rig: Rig) -> None:
    find_browser(rig.browser.path)
    if not rig.screen.fullscreen and not study.simulated:
        path = study.folder / "rig.toml"
        raise UserError(f"{path}: the browser fills the screen, so set screen.fullscreen = true.")


def _played_note(study: Study, *paths: Path) -> Path:
    versions = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    key = hashlib.sha256(repr(versions).encode()).hexdigest()[:20]
    return study.cache_folder / "videos" / f"{key}.played"


def _load_each(untried: dict[Path, tuple[Path, PageRequest]], program: Path) -> None:
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        site = SiteServer(launch(playwright, program).new_page())
        for note, (master, request) in track(untried.items(), "Trying the video ads in the browser"):
            site.open()
            try:
                site.build(request)
            except Error as error:
                raise UserError(
                    f"{program} does not play {master} ({error.message.splitlines()[0]}). Some builds of "
                    "Chromium lack H.264: give Chrome or Edge as `path` under [browser] in rig.toml."
                ) from error
            replace_text(note, str(master))
