"""Runs in a process of its own, with the real window: `window_driver.py JOB STUDY OUT [CLIP...]`."""

import gc
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
from numbered_clip import read_number
from PIL import ImageGrab

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.questions import NumberQuestion, TextQuestion
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.screen import Rect
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.blocks.protocol import Trial
from adgaze.experiment.calibration import Calibration
from adgaze.experiment.screen.display import Text
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.screen.questions import Prompt, ask, ask_alone
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.widgets import tell
from adgaze.experiment.session.controls import Aborted, Controls
from adgaze.experiment.session.resume import SessionProgress
from adgaze.experiment.session.trials import run_trials
from adgaze.stimuli.video import open_video


def play(stage, clips):
    for video in map(open_video, clips):
        stage.trial = video.id
        stage.play(video)


def read_back(stage, clips):
    """After every flip, read from the X server which frame it shows, and which the log holds."""
    window_play = stage.display.play

    def watched(video, rect, duration_s):
        for flips in window_play(video, rect, duration_s):
            yield flips
            box = rect.x, rect.y, rect.x + rect.width, rect.y + rect.height
            stage.log_row("seen", flip_s=flips[0][0], frame=read_number(ImageGrab.grab(box)))

    stage.display.play = watched
    play(stage, clips)


def announce_screens(stage):
    """Print each screen's texts once it is showing, with their places."""
    present = stage.present

    def announce(items):
        onset_s = present(items)
        texts = [item for item in items if isinstance(item, Text)]
        print(
            "screen",
            *(f"{t.text}@{t.rect.centre[0]:.0f},{t.rect.centre[1]:.0f}" for t in texts),
            sep="|",
            flush=True,
        )
        return onset_s

    stage.present = announce


def questionnaire(stage, _):
    announce_screens(stage)
    tell(stage, "instructions")
    for name in ("click", "number", "arrows"):
        ask(stage, Prompt(name, name, ["low", "middle", "high"]), None)
    ask_alone(stage, TextQuestion(name="typed", text="typed"))
    ask_alone(stage, NumberQuestion(name="touched", text="touched", min=1, max=120))


def one_screen(stage, paths):
    """Four questions, with an operator who has no console."""

    def question(name):
        return Trial(
            name, "questions", "question", run=lambda _: ask(stage, Prompt(name, name, ["low", "high"]), None)
        )

    announce_screens(stage)
    stage.rig = stage.rig.without_devices()
    stage.recording = VirtualRecording(paths[0], stage.rig, stage.now, 1)
    controls = Controls(stage)
    with suppress(Aborted):
        run_trials(controls, Calibration(stage, controls), [*map(question, "abcd")], SessionProgress())
    stage.recording.close("aborted")


def endure(stage, clips):
    process = psutil.Process()
    for round_ in range(3):
        for count in range(250):
            stage.present([Text(f"{round_} {count}", Rect(0, 0, 400, 100), 40)])
        for _ in range(2):
            play(stage, clips)
        gc.collect()
        stage.log_row(
            "use", files=process.num_fds(), threads=process.num_threads(), memory=process.memory_info().rss
        )


if __name__ == "__main__":
    job, folder, out, *clips = sys.argv[1:]
    study, rig = load_study(folder), Rig(screen={"width_px": 1280, "height_px": 720})
    with closing(Window(rig, study.config.appearance)) as window, SessionWriter(Path(out)) as log:
        stage = Stage(study, rig, window, None)
        stage.recording = log
        globals()[job](stage, [Path(clip) for clip in clips])
