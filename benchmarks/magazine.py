"""The magazine study at full size: 185 simulated readers, and a 300-page issue in the real window.

python benchmarks/magazine.py [cohort] [pages]

`pages` needs a screen; on Linux without one, run it under `xvfb-run -s "-screen 0 1920x1080x24"`.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pypdfium2

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.session import read_session
from adgaze.experiment.screen.display import Input, Picture
from adgaze.stimuli.still.magazine import open_magazine

READERS, PAGES, TURN_AFTER_S = 185, 300, 0.2
# The laboratory group in Table 1 of Aribarg, Pieters and Wedel.
TABLE_1 = {"fixations_brand": 2.824, "fixations_pictorial": 5.876, "fixations_text": 3.872}
TABLE_1 |= {"gaze_brand_s": 0.605, "gaze_pictorial_s": 1.173, "gaze_text_s": 0.811}
TABLE_1 |= {"familiarity": 1.873, "noted": 0.543, "associated": 0.405, "read_most": 0.163}


def timed(label, *arguments):
    start_s, before = time.perf_counter(), psutil.Process().cpu_times()
    subprocess.run(
        [sys.executable, "-m", "adgaze.cli", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )
    cpu_s = sum(psutil.Process().cpu_times()[2:4]) - sum(before[2:4])
    print(f"| {label} | {time.perf_counter() - start_s:.1f} s ({cpu_s:.1f} s of CPU) |", flush=True)


def cohort(folder):
    settings = folder / "study.toml"
    settings.write_text(
        settings.read_text("utf-8").replace("bias_adjustment = true", "bias_adjustment = false"), "utf-8"
    )
    timed(f"`simulate`, {READERS} readers", "simulate", folder, "--participants", READERS)
    timed("`analyze`, without the bias-adjustment model", "analyze", folder, "--simulated")


def recovery(folder):
    exposures = pd.read_csv(folder / "results/simulated/exposures.csv").set_index(["participant", "ad"])
    sessions = {path.stem: read_session(path, ["truth_attention"]) for path in folder.glob("simulated/*.h5")}
    truth = pd.concat({name: one["truth_attention"] for name, one in sessions.items()}, names=["participant"])
    study = load_study(folder)
    names = {page: ad.name for page, ad in open_magazine(study, study.blocks[0]).ad_of.items()}
    planted = truth.groupby(["participant", truth["stimulus"].map(names).rename("ad"), "region"]).sum(
        numeric_only=True
    )
    planted = planted.unstack().reindex(exposures.index).fillna(0)
    planted.columns = [
        f"gaze_{region}_s" if name == "gaze_s" else f"{name}_{region}" for name, region in planted
    ]
    print("\n| Mean per reader and ad (simulated) | Measured | Planted | Off by | Table 1 | Off by |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, published in TABLE_1.items():
        mean, true = exposures[name].mean(), planted[name].mean() if name in planted else None
        against = f"{true:.3f} | {mean / true - 1:+.1%}" if true else " | "
        print(f"| {name} | {mean:.3f} | {against} | {published} | {mean / published - 1:+.1%} |")
    print(f"\n{exposures['fixations_brand'].isna().sum()} of {len(exposures)} exposures have no gaze.")


def pages(folder):
    """The reading trials, through the runner and the recorder, for a reader who turns five times a second."""
    from adgaze.acquisition.recorder import Recorder
    from adgaze.experiment.calibration import Calibration
    from adgaze.experiment.runner import on_this_screen
    from adgaze.experiment.screen.live.window import Window
    from adgaze.experiment.screen.stage import Stage
    from adgaze.experiment.session.controls import Controls
    from adgaze.experiment.session.design import new_entry
    from adgaze.experiment.session.plan import plan_session, prepare_blocks
    from adgaze.experiment.session.resume import SessionProgress
    from adgaze.experiment.session.trials import run_trials

    short, long = folder / "stimuli/magazine/daylight.pdf", pypdfium2.PdfDocument.new()
    with closing(pypdfium2.PdfDocument(short.read_bytes())) as source:
        while len(long) < PAGES:
            long.import_pages(source, list(range(min(len(source), PAGES - len(long)))))
        long.save(short)
    long.close()
    study, rig = (
        load_study(folder),
        Rig.model_validate({"gaze": {"source": "none"}, "ppg": {"source": "none"}}),
    )
    trials = plan_session(study, new_entry(study, "bench", [], 0))
    trials = [trial for trial in trials if trial.kind == "reading" or trial.name == "text/reading"]
    ready, memory_mb, screens, pressed_cpu_s, turn_cpu_s = [], [], [], [], []

    with closing(Window(rig, study.config.appearance)) as window:
        rig, start_s = on_this_screen(rig, window.size_px), time.perf_counter()
        prepare_blocks(study, rig, True)
        print(f"| Preparing {PAGES} pages, once per study | {time.perf_counter() - start_s:.1f} s |")
        stage, present, poll = Stage(study, rig, window, None), window.present, window.poll

        def poll_and_note(until_s):
            if entry := poll(until_s):
                pressed_cpu_s.append(time.thread_time())
            return entry

        def present_and_turn(items):
            keys = [item.key for item in items if isinstance(item, Picture)]
            if keys and pressed_cpu_s:
                turn_cpu_s.append(time.thread_time() - pressed_cpu_s.pop())
            was_ready = all(key in window._painter._textures for key in keys)
            is_new, onset_s = items is not stage.items, present(items)
            if is_new:
                # One key twice in quick succession would be a doubled press.
                key = "pagedown" if keys and len(screens) % 2 else "space"
                window.inject(Input("key", key, time_s=onset_s + (TURN_AFTER_S if keys else 1)))
            if is_new and keys:
                ready.append(was_ready)
                memory_mb.append(psutil.Process().memory_info().rss / 1e6)
                screens.append(items)
            return onset_s

        window.present, window.poll = present_and_turn, poll_and_note
        stage.recording = Recorder(folder / "pages.h5", rig, 0)
        controls = Controls(stage)
        run_trials(controls, Calibration(stage, controls), trials, SessionProgress())
        stage.recording.close("complete")
        refresh_ms = 1000 * np.median(np.diff([present(screens[-1]) for _ in range(30)]))

    session = read_session(folder / "pages.h5")
    onsets_s = np.unique(session["scenes"].query("stimulus != ''")["time_s"])
    delays_ms = 1000 * (onsets_s[1:] - session.events("page")["time_s"].to_numpy()[:-1])
    size = "x".join(map(str, window.size_px))
    delays = ", ".join(f"{value:.0f}" for value in np.percentile(delays_ms, [50, 95, 100]))
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory_mb, 3))
    print(f"| Spreads on the graphics card before they were asked for | {sum(ready)} of {len(ready)} |")
    print(f"| CPU from key press until drawing starts, median | {1000 * np.median(turn_cpu_s):.1f} ms |")
    print(f"| From key press to flip at {size}: median, 95th percentile, longest | {delays} ms |")
    print(f"| From flip to flip with an unchanged spread | {refresh_ms:.0f} ms |")
    print(f"| Most memory in each 100 pages | {peaks} MB |")


if __name__ == "__main__":
    parts = sys.argv[1:] or ["cohort", "pages"]
    print("| Magazine study | Measured |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        study_folder = Path(scratch) / "magazine"
        timed("`init`, with the example magazine", "init", study_folder, "--template", "magazine")
        if "cohort" in parts:
            cohort(study_folder)
        if "pages" in parts:
            pages(study_folder)
        if "cohort" in parts:
            recovery(study_folder)
