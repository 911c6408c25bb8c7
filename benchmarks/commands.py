"""Every command and the Python function behind it, at a usual size and at ten times that. Data is simulated.

python benchmarks/commands.py [tables] [video] [magazine] [web] [large]

`large` analyses 2,000 video sessions. It needs 20 GB of disk, and runs only when named.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from adgaze.acquisition.journal import Journal
from adgaze.analysis import simulate_exposures, write_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_cohort
from planted_pulse import planted_beats, planted_wave

PRELUDE = """
import time
from adgaze.acquisition.importers import import_recording, read_gaze, read_ppg
from adgaze.acquisition.recovery import recover_folder
from adgaze.analysis import *
from adgaze.experiment.cohort import simulate
from adgaze.experiment.new_study import init_study
from adgaze.experiment.withdrawal import withdraw
screen = Screen(1920, 1080, 527, 296, 650)
start_s = time.perf_counter()
"""
SCREEN = "--screen-px 1920x1080 --screen-mm 527x296 --distance-mm 650"


def run(*arguments):
    """Seconds, the peak memory of the process with all its workers in MB, and what it printed."""
    with tempfile.TemporaryFile("w+") as output:
        start_s, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *arguments], stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
                )
            time.sleep(0.02)
        seconds = time.perf_counter() - start_s
        output.seek(0)
        assert process.returncode == 0, output.read()
        return seconds, peak / 1e6, output.read()


def case(size, command, call=None, reset=lambda: None):
    """The function's time is that of its first call, after the imports."""
    reset()
    seconds, peak_mb, _ = run("-m", "adgaze.cli", *shlex.split(command))
    function = ""
    if call:
        reset()
        printed = run("-c", f"{PRELUDE}{call}\nprint(time.perf_counter() - start_s)")[2]
        function = f"{float(printed.split()[-1]):.2f}"
    name = " ".join(command.split()[: 2 if command.startswith("bar") else 1])
    print(f"| `{name}` | {size} | {seconds:.2f} | {function} | {peak_mb:.0f} |", flush=True)


def remove(*paths):
    def reset():
        for path in map(Path, paths):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    return reset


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
    case(f"{16 * scale} viewers, twice 30 s", "igdi viewers.csv", "igdi_by_video(read_table('viewers.csv'))")
    case(
        size,
        f"import gaze.csv --out a.h5 {SCREEN}",
        "import_recording('gaze.csv', 'a.h5', screen=screen)",
        remove("a.h5"),
    )

    def crash():
        remove("crash")()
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


def study(kind, usual):
    case(kind, f"init {kind} --template {kind}", f"init_study('{kind}', '{kind}')", remove(kind))
    # The model has rows of its own.
    settings = Path(kind, "study.toml")
    settings.write_text(
        settings.read_text("utf-8").replace("bias_adjustment = true", "bias_adjustment = false"), "utf-8"
    )
    run("-m", "adgaze.cli", "simulate", kind, "--participants", "1")  # fills the study's cache
    loaded = f"load_study('{kind}', simulated=True)"
    for people in (usual, 10 * usual):
        size = f"{kind}, {people} people"
        case(
            size,
            f"simulate {kind} --participants {people}",
            f"simulate('{kind}', {people})",
            remove(f"{kind}/simulated"),
        )
        case(
            size,
            f"analyze {kind} --simulated",
            f"write_results(analyze({loaded}))",
            remove(f"{kind}/results"),
        )
        case(f"{size}, again", f"analyze {kind} --simulated")
        if kind == "video":
            case(
                size, "export video --simulated --bids bids", f"export_bids({loaded}, 'bids')", remove("bids")
            )
            case(
                size, "quality video --simulated --participant sim001", f"review_session({loaded}, 'sim001')"
            )
            film = "export_mp4('video', 'a.mp4', simulated=True, trial='viewing1/quillora')"
            case(
                f"{size}, 20 s as MP4",
                "replay video --simulated --trial viewing1/quillora --mp4 a.mp4",
                film,
                remove("a.mp4"),
            )
            case(size, "withdraw video --participant sim002 --yes")


def large():
    case("video", "init large --template video")
    case("video, 2000 people", "simulate large --participants 2000")
    case("video, 2000 people", "analyze large --simulated")


if __name__ == "__main__":
    chosen, home = sys.argv[1:] or ["tables", "video", "magazine", "web"], Path.cwd()
    print(
        "| Command | Input | Command (s) | Function (s) | Peak memory (MB) |\n| --- | --- | --- | --- | --- |"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        case("", "--help")
        for scale in (1, 10) if "tables" in chosen else ():
            signals(scale)
            judgments(scale)
        for kind, usual in (("video", 16), ("magazine", 20), ("web", 30)):
            if kind in chosen:
                study(kind, usual)
        if "large" in chosen:
            large()
        os.chdir(home)
