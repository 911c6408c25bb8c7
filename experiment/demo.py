"""The demo: a study from each template made, rehearsed in the real window, simulated and analysed."""

import subprocess
import sys
from pathlib import Path

from ..analysis.export.results import write_results
from ..analysis.study.pipeline import analyze
from ..configs.study import load_study
from ..core.errors import UserError
from .cohort import simulate
from .new_study import TemplateName, init_study

COHORTS: dict[TemplateName, int] = {"ab": 60, "video": 16, "magazine": 49, "web": 30}


def run_demo(out: str | Path) -> list[Path]:
    """Make a study from each template under `out`, and return their reports."""
    out = Path(out)
    if used := [kind for kind in COHORTS if (out / kind).exists()]:
        raise UserError(
            f"{out / used[0]} already exists. Delete {out}, or choose another folder.", arguments=["out"]
        )
    reports = []
    for kind, participants in COHORTS.items():
        print(f"The {kind} study: making the example stimuli", flush=True)
        folder = init_study(out / kind, kind)
        _show_more(folder / "study.toml")
        print("  a short dry run in the real window", flush=True)
        _rehearse(folder)
        print(f"  simulating {participants} people", flush=True)
        simulate(folder, participants)
        print("  analysing", flush=True)
        reports.append(write_results(analyze(load_study(folder, simulated=True))))
    return reports


def _show_more(settings: Path) -> None:
    """Switch on the magazine's optional parts, so that its report has them too."""
    text = settings.read_text("utf-8")
    text = text.replace(
        'tests = ["through_the_book"]', 'tests = ["yes_no", "through_the_book"]\nads_per_test = 6'
    )
    text = text.replace(
        'conditions = ["lab"]', 'conditions = ["lab", "lab", "home", "lab", "lab", "home", "coder"]'
    )
    settings.write_text(text, "utf-8")


def _rehearse(folder: Path) -> None:
    """In a process of its own, as every real session is."""
    command = [
        sys.executable,
        "-m",
        "adgaze.cli",
        "run",
        str(folder),
        "--participant",
        "rehearsal",
        "--short",
    ]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        raise UserError(f"The dry run of {folder} did not finish.")
