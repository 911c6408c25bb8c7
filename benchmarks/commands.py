"""Every command, the Python function behind it and the studio's job, on small and large simulated inputs.

    python benchmarks/commands.py [tables] [ab] [video] [feed] [magazine] [web] [large]

`large` analyses 2,000 video sessions. It needs 10 GB of disk, and runs only when named.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from importing import write_export
from processes import remove, run_command, run_python, without_bar_model

from adgaze.acquisition.journal import Journal
from adgaze.analysis import simulate_exposures, write_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_ecg import draw, sinus_beats
from planted_gaze import planted_cohort
from planted_pulse import planted_beats, planted_wave

FUNCTIONS = """
import time
from adgaze.acquisition.importers import import_project, import_recording, read_gaze, read_heart, read_ppg
from adgaze.acquisition.recovery import recover_folder
from adgaze.analysis import *
from adgaze.experiment.cohort import simulate
from adgaze.experiment.new_study import init_study
from adgaze.experiment.rooms.merge import merge
from adgaze.experiment.withdrawal import withdraw
screen = Screen(1920, 1080, 527, 296, 650)
start_s = time.perf_counter()
{}
print(time.perf_counter() - start_s)
"""
STUDIO_JOB = """
import time
from pathlib import Path
from adgaze.studio.collect import work
from adgaze.studio.jobs import Jobs
from adgaze.studio.results.saving import Film, save
from adgaze.studio.studies import _make
from adgaze.studio.studies.importing import ImportForm, import_recordings
jobs = Jobs(require_free=lambda: None, reword=str)
start_s = time.perf_counter()
jobs.start("job", "", {})
while (job := jobs.latest()[0]).state == "running":
    time.sleep(0.02)
assert job.state == "done", job.error
print(time.perf_counter() - start_s)
"""
SCREEN = "--screen-px 1920x1080 --screen-mm 527x296 --distance-mm 650"
USUAL_PEOPLE = {"ab": 20, "video": 16, "feed": 20, "magazine": 20, "web": 20}


def case(size, command, call=None, reset=lambda: None, job=None):
    """A function's time is that of its first call, after the imports. A job's runs from the click."""
    reset()
    by_command = run_command(command)
    others = []
    for script, code in ((FUNCTIONS, call), (STUDIO_JOB, job)):
        if code:
            reset()
            others.append(f"{float(run_python('-c', script.format(code)).printed.split()[-1]):.2f}")
        else:
            others.append("")
    name = " ".join(command.split()[: 2 if command.startswith("bar") else 1])
    cells = [f"`{name}`", size, f"{by_command.seconds:.2f}", *others, f"{by_command.peak_mb:.0f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def signals(scale):
    minutes = 20 * scale
    gaze = planted_cohort(1, 60 * minutes).query("viewing == 1")[["time_s", "x_px", "y_px"]]
    time_s = gaze["time_s"].to_numpy()
    write_table(gaze, "gaze.csv")
    write_table(
        pd.DataFrame({"time_s": time_s, "ppg": planted_wave(planted_beats(duration_s=60 * minutes), time_s)}),
        "ppg.csv",
    )
    write_table(planted_cohort(16 * scale).assign(video="ad"), "viewers.csv")
    size = f"{minutes} min at 60 Hz"
    case(
        size,
        f"fixations gaze.csv {SCREEN} --out out.csv",
        "fixations_by_recording(*read_gaze('gaze.csv', screen))",
    )
    case(size, "hrv ppg.csv --out out.csv", "hrv_by_recording(read_ppg('ppg.csv'))")
    ecg_time_s = np.arange(0, 60 * minutes, 1 / 130)
    write_table(
        pd.DataFrame({"time_s": ecg_time_s, "ecg": draw(ecg_time_s, sinus_beats(60 * minutes))}), "ecg.csv"
    )
    case(
        f"{minutes} min of ECG at 130 Hz",
        "hrv ecg.csv --out out.csv",
        "hrv_by_recording(read_heart('ecg.csv'))",
    )
    case(f"{16 * scale} viewers, twice 30 s", "igdi viewers.csv", "igdi_by_video(read_table('viewers.csv'))")
    case(
        size,
        f"import gaze.csv --out a.h5 {SCREEN}",
        "import_recording('gaze.csv', 'a.h5', screen=screen)",
        partial(remove, "a.h5"),
    )

    def crash():
        remove("crash")
        Path("crash").mkdir()
        journal = Journal(Path("crash/a.h5.journal"))
        for rows in np.array_split(gaze.to_numpy(), len(gaze) // 3):
            journal.append("gaze", dict(zip(gaze, rows.T, strict=True)))
        journal.flush()
        journal.close()

    case(size, "recover crash", "recover_folder('crash')", crash)


def judgments(scale):
    rng, people = np.random.default_rng(0), 500 * scale
    items = np.array([rng.choice(40, 3, replace=False) for _ in range(people)])
    order = np.take_along_axis(items, np.argsort(-items / 20 - rng.gumbel(size=items.shape)), axis=1)
    rankings = {"participant": np.arange(people).repeat(3), "rank": [1, 2, 3] * people, "item": order.ravel()}
    write_table(pd.DataFrame(rankings), "ranks.csv")
    case(f"{people} people, 40 items", "rank ranks.csv", "rank_items(read_table('ranks.csv'))")
    a, b = np.triu_indices(count := round(10 * scale**0.5), 1)
    wins = rng.binomial(50, 1 / (1 + np.exp(2 * (b - a) / count)))
    write_table(pd.DataFrame({"a": a, "b": b, "wins_a": wins, "wins_b": 50 - wins}), "pairs.csv")
    case(f"{len(a)} pairs, Case V", "scale pairs.csv --model case5", "scale_file('pairs.csv', 'case5')")
    old = rng.integers(2, size=10 * people)
    write_table(pd.DataFrame({"old": old, "response": (rng.normal(old) > 0.5).astype(int)}), "trials.csv")
    case(f"{len(old)} trials", "sdt trials.csv", "detection_file('trials.csv')")
    raw = pd.DataFrame(rng.uniform(0.1, 0.4, (48 * scale, 3)), columns=["noted", "associated", "read_most"])
    write_table(raw.assign(noted=raw["noted"] + 0.4).rename_axis("ad").reset_index(), "raw.csv")
    case(f"{len(raw)} ads", "bar adjust raw.csv --published", "adjust_scores('raw.csv', published_values())")
    write_table(simulate_exposures(40 * scale), "exposures.csv")
    case(f"{40 * scale} people, 48 ads", "bar fit exposures.csv", "fit_bar('exposures.csv')")


def project(scale):
    folder = Path(f"project{scale}")
    folder.mkdir()
    write_export(folder, megabytes := 30 * scale)
    export, pictures = f"{folder}/export.tsv", f"{folder}/pictures"
    case(
        f"{megabytes} MB of Pro Lab, 40 recordings",
        f"import {export} --into imported --stimuli {pictures}",
        f"import_project(['{export}'], 'imported', stimuli='{pictures}')",
        partial(remove, "imported"),
        f"import_recordings, ImportForm(files=['{Path(export).resolve().as_posix()}'], "
        f"stimuli='{Path(pictures).resolve().as_posix()}'), Path('imported').resolve(), ''",
    )


def study(kind):
    folder = f"Path('{kind}').resolve()"
    making = f"init_study('{kind}', '{kind}')", partial(remove, kind), f"_make, {folder}, '{kind}', '{kind}'"
    case(kind, f"init {kind} --template {kind}", *making)
    without_bar_model(kind)
    run_command(f"simulate {kind} --participants 1")  # fills the study's cache
    cohort(kind, USUAL_PEOPLE[kind], is_every_way=True)
    cohort(kind, 200, is_every_way=kind == "ab")


def cohort(kind, people, is_every_way):
    """Unless `is_every_way`, only the commands are timed."""
    folder = f"Path('{kind}').resolve()"
    loaded = f"load_study('{kind}', simulated=True)"

    def step(what, command, call=None, reset=lambda: None, job=None):
        size = ", ".join(filter(None, [kind, f"{people} people", what]))
        case(size, command, call if is_every_way else None, reset, job if is_every_way else None)

    def saving(export, film="Film()"):
        return f"save, {folder}, True, '{export}', {film}"

    simulating = f"simulate('{kind}', {people})", partial(remove, f"{kind}/simulated")
    step("", f"simulate {kind} --participants {people}", *simulating, f"work.simulate, {folder}, {people}")
    analyze = f"analyze {kind} --simulated"
    analysing = f"write_results(analyze({loaded}))"
    step("first", analyze, analysing, partial(remove, f"{kind}/results"), saving("report"))
    step("unchanged", analyze, analysing, job=saving("report"))
    step(
        "one more",
        analyze,
        analysing,
        partial(run_command, f"simulate {kind} --participants 1"),
        saving("report"),
    )
    for ending, export in (("xlsx", "workbook"), ("pptx", "slides")):
        call = f"export_{ending}(analyze({loaded}), 'a.{ending}')"
        command = f"export {kind} --simulated --{ending} a.{ending}"
        step(export, command, call, partial(remove, f"a.{ending}"), saving(export))
    if kind == "ab":
        step("", "plan ab --simulated --difference 0.5", f"plan_study({loaded}, 0.5)")

        def empty_room():
            remove("room")
            shutil.copytree(kind, "room", ignore=shutil.ignore_patterns("simulated", "results"))

        merging = f"work.merge, Path('room').resolve(), {folder}, False"
        step("", "merge room ab", "merge('room', 'ab')", empty_room, merging)
    if kind == "video":
        bids = f"export_bids({loaded}, 'bids')", partial(remove, "bids"), saving("bids")
        step("BIDS", "export video --simulated --bids bids", *bids)
        step("", "quality video --simulated --participant sim001", f"review_session({loaded}, 'sim001')")
        step(
            "20 s as MP4",
            "replay video --simulated --trial viewing1/quillora --mp4 a.mp4",
            "export_mp4('video', 'a.mp4', simulated=True, trial='viewing1/quillora')",
            partial(remove, "a.mp4"),
        )
        step("", "withdraw video --participant sim002 --yes")


def large():
    run_command("init large --template video")
    case("video, 2000 people", "simulate large --participants 2000")
    case("video, 2000 people, first", "analyze large --simulated")


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["tables", *USUAL_PEOPLE]
    home = Path.cwd()
    print("| Command | Input | Command (s) | Function (s) | Studio (s) | Peak memory (MB) |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        case("", "--help")
        for scale in (1, 10) if "tables" in chosen else ():
            signals(scale)
            project(scale)
            judgments(scale)
        for kind in USUAL_PEOPLE:
            if kind in chosen:
                study(kind)
        if "large" in chosen:
            large()
        os.chdir(home)
