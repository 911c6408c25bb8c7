"""Web pages as they were read: which experiences, articles and advertisers are still the same."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ...configs.blocks.experience import Experience
from ...configs.blocks.web import WebBlock
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError
from ..web.content import WebPage, article_files, creative_folders, read_article, reels
from ..web.experiences import AD_FREE, WebContent, known_experiences, study_experiences
from ..web.layouts import layout_files, released_layouts, rescue_released_layouts
from ..web.site_server import view_of
from .earlier import EarlierWeb, KeptLayout
from .edition import Edition, ShownWeb, file_name
from .store import content_hash, copy_file, digest, earlier_name, keep, kept_path, store_folder

# For each of `experience`, `article` and `creative`: the names that have changed.
LevelNames = dict[str, dict[str, str]]


def _article_files(web: WebContent) -> dict[str, list[Path]]:
    files = {}
    for name, path in article_files(web).items():
        picture = read_article(web, name).picture
        files[name] = [path, picture] if picture else [path]
    return files


def keep_web(web: WebContent, rig: Rig) -> ShownWeb:
    """What a session file stores of a web block. Its pages' pictures go into the store."""
    study = web.study
    experiences = study_experiences(web)
    articles = {name: [file_name(study, path) for path in own] for name, own in _article_files(web).items()}
    creatives = {}
    for name, folder in creative_folders(web).items():
        used = set()
        for experience in experiences.values():
            for reel in reels(experience, folder).values():
                used.update(file_name(study, path) for path in reel.files)
        creatives[name] = sorted(used)
    view = view_of(web, rig.screen.geometry, experiences[AD_FREE].device)
    layouts = []
    for page in (WebPage(experience, article) for experience in experiences for article in articles):
        if files := layout_files(web, view, page):
            kept = [kept_path(study, keep(study, path), path.suffix).name for path in files]
            layouts.append([page.experience, page.article, *kept])
    return ShownWeb(articles, creatives, layouts)


def match_web(
    study: Study, edition: Edition, old: WebBlock, block: WebBlock, earlier: EarlierWeb
) -> LevelNames:
    """Adds to `earlier` what is needed to draw this edition's pages."""
    shown = edition.web[old.name]
    now = WebContent(study, block)
    levels = {
        "experience": _match_experiences(WebContent(edition.study, old), now, earlier),
        "article": _match_articles(edition, shown, now),
        "creative": _match_creatives(edition, shown, now, earlier),
    }
    store = store_folder(study)
    layouts = [
        (experience, article, KeptLayout(store / measurements, store / picture))
        for experience, article, measurements, picture in shown.layouts
    ]
    if not layouts:
        with suppress(OSError):  # in a folder that may only be read, they are found in the cache
            rescue_released_layouts(study)
        for experience in study_experiences(WebContent(edition.study, old)):
            for article in shown.articles:
                found = released_layouts(study, WebPage(experience, article))
                layouts += [(experience, article, one) for one in found]
    for experience, article, layout in layouts:
        page = levels["experience"].get(experience, experience), levels["article"].get(article, article)
        if layout not in earlier.layouts.setdefault(page, []):
            earlier.layouts[page].append(layout)
    return levels


def _match_experiences(then: WebContent, now: WebContent, earlier: EarlierWeb) -> dict[str, str]:
    today = known_experiences(now)
    names = {}
    for name, experience in study_experiences(then).items():
        if name not in then.settings.own:
            continue
        settings = _behaviour(experience)
        if name in today and _behaviour(today[name]) == settings:
            continue
        namesake = today.get(name) or earlier.experiences.get(name)
        new = name if namesake in (None, experience) else earlier_name(name, settings)
        stated = now.study.config.same.stimuli.get(new)
        if stated in today:
            names[name] = stated
            continue
        names[name] = new
        label = experience.label if new == name else f"{experience.label} ({new})"
        earlier.experiences[new] = experience.model_copy(update={"label": label})
    return names


def _behaviour(experience: Experience) -> dict[str, Any]:
    return experience.model_dump(exclude={"label"}, exclude_defaults=True)


def _match_articles(edition: Edition, shown: ShownWeb, now: WebContent) -> dict[str, str]:
    try:
        today = _article_files(now)
    except UserError:  # its folder has gone with its block
        today = {}
    names = {}
    for name, files in shown.articles.items():
        if name not in today or any(file not in edition.files for file in files):
            continue
        then = [content_hash(now.study, edition.files[file]) for file in files]
        if then != [content_hash(now.study, path) for path in today[name][: len(then)]]:
            names[name] = earlier_name(name, then)
    return names


def _match_creatives(
    edition: Edition, shown: ShownWeb, now: WebContent, earlier: EarlierWeb
) -> dict[str, str]:
    study = now.study
    names = {}
    for name, files in shown.creatives.items():
        kept = {Path(file).name: edition.files[file] for file in files if file in edition.files}
        hashes = {file: content_hash(study, path) for file, path in kept.items()}
        folder = now.settings.creatives / name
        if all(
            (folder / file).is_file() and content_hash(study, folder / file) == hashes[file] for file in kept
        ):
            continue
        # Pages find an advertiser's files by their names, so those are laid out again as they were.
        copy = study.cache_folder / "shown" / digest(hashes)[:20]
        is_free = not folder.is_dir() and earlier.creatives.get(name, copy) == copy
        names[name] = name if is_free else earlier_name(name, hashes)
        earlier.creatives[names[name]] = copy
        for file, path in kept.items():
            if not (copy / file).is_file() or (copy / file).stat().st_size != path.stat().st_size:
                copy_file(path, copy / file)
    return names
