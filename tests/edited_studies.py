"""Tiny studies that are edited between their sessions."""

from fractions import Fraction

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.analysis import analyze, load_study
from adgaze.configs.rig import Rig
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.conduct import conduct
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.ledger import part_path
from adgaze.experiment.simulated.participant import SimulatedParticipant
from adgaze.stimuli.video.writer import write_video

QUICK = "[calibration]\npoints = 5\nvalidation_points = 4\nsettle_s = 0.4\nsample_s = 0.3\n"
QUICK += "drift_checks = false\nclosing_validation = false\n"
SCREEN = {"width_px": 1280, "height_px": 720, "width_mm": 527, "height_mm": 296, "distance_mm": 650}


def poster(seed, price="$3.99", size=(400, 560), logo="navy"):
    colours = np.random.default_rng(seed).integers(60, 255, (5, 4, 3), np.uint8)
    image = Image.fromarray(colours).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    draw.rectangle((20, 20, 130, 60), "white")
    draw.text((28, 28), price, "black", ImageFont.load_default(22))
    draw.ellipse((200, 30, 230, 60), logo)
    return image


def write_spot(path, seed, price="$3.99", shrink=1, sound=None):
    base = poster(seed, price, (384, 216))
    frames = (base.rotate(step / 2).reduce(shrink) for step in range(20))
    write_video(path, frames, Fraction(10), sound, fine=True)


def write_pdf(path, seeds):
    first, *rest = [poster(seed) for seed in seeds]
    first.save(path, save_all=True, append_images=rest, resolution=72)


def new_study(folder, blocks):
    folder.mkdir(exist_ok=True)
    (folder / "study.toml").write_text(f"{blocks}\n{QUICK}", "utf-8")
    return folder


def edit(folder, old, new, name="study.toml"):
    text = (folder / name).read_text("utf-8")
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1), "utf-8")


def say_same(folder, line):
    with (folder / "study.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n[same]\n{line}\n")


def sit(folder, participant, *watchers, resume=False, **settings):
    """One sitting on the virtual clock. `settings` are tables of rig.toml."""
    study = load_study(folder, simulated=True)
    entry, visit, hashes = enrol(study, participant, resume=resume)
    rig = Rig.model_validate({"gaze": {"source": "simulated"}, "screen": SCREEN} | settings)
    display = VirtualDisplay()
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    stage.watchers += [lambda watcher=watcher: watcher(stage) for watcher in watchers]
    path = part_path(study, entry.participant, visit.progress.part)
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, display.now, entry.seed), visit)
    return path


def results_of(folder):
    return analyze(load_study(folder, simulated=True))


def words_of(results):
    parts = [part for section in results.summary.sections for part in section.parts]
    return " ".join([*results.summary.findings, *(part for part in parts if isinstance(part, str))])
