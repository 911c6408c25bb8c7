"""Studies to export and replay: a simulated one of each kind, and sessions whose every value is known."""

import shutil
from fractions import Fraction

import numpy as np
from magazines import make_magazine
from numbered_clip import clicks, numbered_frame
from web_studies import web_study

from adgaze.configs.study import load_study
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect, Screen
from adgaze.core.session_writer import SessionWriter, log_event, screen_attrs
from adgaze.experiment.cohort import simulate
from adgaze.stimuli.video.storyboard import make_storyboard
from adgaze.stimuli.video.writer import write_video

SCREEN = Screen(1920, 1080, 510, 287, 650)
# Where the 4:3 video of `video_folder` lies on that screen.
VIDEO_RECT = Rect(240, 0, 1440, 1080)
WEB_EXPERIENCES = ["desktop-popup", "desktop-video-reflow", "desktop-rail-sticky-large"]


def video_folder(folder, seconds=2):
    """One ad at 10 frames a second, whose frames show their number, with a click half a second in."""
    (folder / "ads").mkdir(parents=True)
    frames = map(numbered_frame, range(10 * seconds))
    write_video(folder / "ads/ad.mp4", frames, Fraction(10), clicks(seconds, [0.5]))
    (folder / "study.toml").write_text(
        'title = "<b>Ads</b>"\n[video]\nads = "ads"\nbaseline_s = 2\n', "utf-8"
    )
    (folder / "rig.toml").write_text("", "utf-8")
    return folder


_MADE = {}


def simulated_study(factory, kind):
    """Shared between tests. Copy it before changing it."""
    if kind not in _MADE:
        _MADE[kind] = _simulate(factory, kind)
    return _MADE[kind]


def _simulate(factory, kind):
    if kind == "web":
        folder = web_study(factory, experiences=WEB_EXPERIENCES).folder
    elif kind == "magazine":
        folder = make_magazine(factory.mktemp("magazine") / "study", pages=5, distractors=2).folder
    else:
        folder = video_folder(factory.mktemp("video"), 8)
        make_storyboard(8, 0.4, 0).save(folder / "ads/ad.mp4")
    simulate(folder, {"web": 1, "magazine": 2, "video": 4}[kind])
    return load_study(folder, simulated=True)


def copied(study, folder):
    return load_study(shutil.copytree(study.folder, folder), simulated=study.simulated)


def showing_video(start_s, frames=range(20)):
    """A trial: its name, its details and its scenes. A frame that is repeated makes a stall."""
    layer = Layer("ad", VIDEO_RECT, (320, 240))
    scenes = [
        (start_s + at / 10, [layer._replace(frame=frame, media_time_s=frame / 10)])
        for at, frame in enumerate(frames)
        if at == 0 or frame != frames[at - 1]
    ]
    details = {"kind": "video", "stimulus": "ad", "viewing": 1}
    return "viewing1/ad", details, [*scenes, (start_s + len(frames) / 10, [])]


def steady_gaze(start_s, end_s, x_px, y_px):
    time_s = np.arange(start_s, end_s, 1 / 60)
    return {"time_s": time_s, "x_px": np.broadcast_to(x_px, time_s.shape) * 1.0, "y_px": y_px + 0 * time_s}


def write_session(path, trials=(), outcome="complete", attrs=(), events=(), **tables):
    with SessionWriter(path) as writer:
        named = {"participant": path.name.partition(".")[0], "origin": "person", "status": "complete"}
        writer.set_attrs(named | screen_attrs(SCREEN) | dict(attrs))
        for name, details, scenes in trials:
            log_event(writer, scenes[0][0] - 0.1, "trial_start", name, **details)
            writer.append("scenes", scene_columns(scenes, name))
            log_event(writer, scenes[-1][0] + 0.1, "trial_end", name, outcome=outcome)
        for time_s, event, details in events:
            log_event(writer, time_s, event, **details)
        for name, columns in tables.items():
            writer.append(name, columns)
    return path
