"""adgaze's own work for each frame of a video, while it records and the console is open in Chromium.

Own work is all the time from one flip to the next, less the planned sleep and the calls that hand pixels
to OpenGL, which a graphics card would do. Waiting for another thread or for a core counts as work.
It needs a screen: xvfb-run -s "-screen 0 1280x720x24" python benchmarks/frames.py
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from playwright.sync_api import sync_playwright

from adgaze.acquisition.recorder import Recorder
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.experiment.calibration import Calibration
from adgaze.experiment.console.server import ConsoleRoutes
from adgaze.experiment.new_study import init_study
from adgaze.experiment.screen.live import window as live
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.session.controls import Controls
from adgaze.experiment.session.preflight import played_videos
from adgaze.stimuli.browser import launch

SCREEN = {"width_px": 1280, "height_px": 720}


def clocks():
    return np.array([time.perf_counter(), time.thread_time()])


class Stopwatch:
    """Wall and CPU time that is ours, read at every flip."""

    def __init__(self, window):
        from adgaze.experiment.screen.live.painter import Painter, Texture

        self.left_out, self.readings, self.window = np.zeros(2), [], window
        Texture.upload, Painter.draw_texture = (
            self.without(Texture.upload),
            self.without(Painter.draw_texture),
        )
        self._flip, window.psychopy.flip = self.without(window.psychopy.flip), self.flip
        live.time = SimpleNamespace(sleep=self.sleep)

    def without(self, function):
        def timed(*args):
            start = clocks()
            result = function(*args)
            self.left_out += clocks() - start
            return result

        return timed

    def sleep(self, seconds):
        self.left_out[0] += seconds
        time.sleep(seconds)

    def flip(self):
        self._flip()
        if self.window.video_pixels is not None:
            self.readings.append(clocks() - self.left_out)


def measure(study, window, stopwatch, page, rates_hz, path):
    gaze, ppg = ({"source": "simulated", "rate_hz": rate_hz} for rate_hz in rates_hz)
    stage = Stage(study, Rig.model_validate({"screen": SCREEN, "gaze": gaze, "ppg": ppg}), window, None)
    controls, console = Controls(stage), ConsoleRoutes("benchmark")
    console.attach(controls, Calibration(stage, controls))
    with Recorder(path, stage.rig) as stage.recording, console.serving() as url:
        if page:
            page.goto(url)
        stage.show([], duration_s=3)
        stopwatch.readings.clear()
        stage.play(played_videos(study)[0])
        assert controls.has_console == bool(page)
        if page:
            page.goto("about:blank")
    return 1000 * np.diff(stopwatch.readings, axis=0).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=16)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        study = load_study(init_study(Path(folder) / "study", "video", ads=1, duration_s=seconds))
        page = launch(playwright).new_page()
        with closing(live.Window(Rig(screen=SCREEN), study.config.appearance, silent_ok=True)) as window:
            stopwatch = Stopwatch(window)
            print("| Console | Gaze, pulse (Hz) | Frames | Median (ms) | 99% (ms) | 99%, CPU only (ms) |")
            print("| --- | --- | --- | --- | --- | --- |")
            for index, (shown, rates_hz) in enumerate(
                [(None, (60, 100)), (page, (60, 100)), (page, (1200, 1000))]
            ):
                wall, cpu = measure(study, window, stopwatch, shown, rates_hz, Path(folder) / f"{index}.h5")
                figures = (
                    f"{np.median(wall):.2f} | {np.percentile(wall, 99):.2f} | {np.percentile(cpu, 99):.2f}"
                )
                print(
                    f"| {'open' if shown else 'closed'} | {str(rates_hz)[1:-1]} | {len(wall)} | {figures} |"
                )


if __name__ == "__main__":
    main()
