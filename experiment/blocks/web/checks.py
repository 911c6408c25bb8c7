"""What must hold before anyone reads a page."""

from collections.abc import Iterator

from ....analysis.preference.assignment import MAX_ITEMS
from ....core.errors import UserError, suggest
from ....core.screen import Screen
from ....stimuli.video import read_frames
from ....stimuli.video.flashing import MAX_FLASHES_PER_S, check_flashing
from ....stimuli.web.content import (
    Reel,
    Size,
    article_files,
    browser_video,
    creative_folders,
    picture_frames,
    read_article,
    reels,
)
from ....stimuli.web.earlier import earlier_rankings
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ....stimuli.web.site_server import view_of


def study_reels(web: WebContent) -> Iterator[tuple[Size, Reel]]:
    """Everything that the study's ads show, once each."""
    experiences, folders = study_experiences(web).values(), creative_folders(web).values()
    shown = [pair for one in experiences for folder in folders for pair in reels(one, folder).items()]
    yield from dict.fromkeys(shown)


def check_design(web: WebContent) -> None:
    settings, path = web.settings, web.study.settings_path
    names = [name for name in study_experiences(web) if name != AD_FREE]
    multi = settings.design == "multi"
    for folder, found, needed, what in (
        (settings.articles, article_files(web), 4 if multi else 1, "articles, as TOML files"),
        (settings.creatives, creative_folders(web), 3 if multi else 1, "advertisers, as folders"),
    ):
        if len(found) < needed:
            raise UserError(f"{folder} holds {len(found)} {what}. This design needs at least {needed}.")
    for name in article_files(web):
        if picture := read_article(web, name).picture:
            picture_frames(picture)
    ranked = {*names, *earlier_rankings(web)["item"]}
    for anchor in settings.anchors or ():
        if anchor not in ranked:
            raise UserError(f"{path}: the anchor '{anchor}' is not in the study. {suggest(anchor, ranked)}")
    if len(names) > MAX_ITEMS:
        raise UserError(f"{path}: a study can have {MAX_ITEMS} experiences at most.")
    if settings.assignment == "phase2" and len(set(names) - set(settings.old)) < 2:
        raise UserError(f"{path}: phase 2 needs at least two experiences that are not in web.old.")


def refuse_flashing(web: WebContent, screen: Screen) -> None:
    """No animation or video may flash beyond WCAG 2.3.1, at the size at which it is shown."""
    scale = view_of(web, screen, study_experiences(web)[AD_FREE].device).scale
    for size, reel in study_reels(web):
        if reel.motion == "video":
            video = browser_video(web, reel, size, scale)
            frames = read_frames(video, (size[0] // 4, size[1] // 4))
            times_s, loop_s = video.frame_times_s.tolist(), video.duration_s
        elif reel.ends_s:
            frames = reel.frames()
            times_s, loop_s = [0, *reel.ends_s[:-1]], reel.ends_s[-1]
        else:
            continue
        width_deg, height_deg = (side * scale / screen.px_per_deg for side in size)
        found = check_flashing(frames, times_s, (width_deg, height_deg), loop_s=loop_s)
        if not found.passed:
            per_s = max(found.general_per_s, found.red_per_s)
            raise UserError(
                f"{reel.files[0]} flashes {per_s:g} times in a second, which can cause seizures. "
                f"Slow it to {MAX_FLASHES_PER_S} at most."
            )
