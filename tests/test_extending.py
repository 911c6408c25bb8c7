"""The toy block, device and signal of docs/architecture.md, added to a copy of the source and run."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
DIFFS = re.findall(r"```diff\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL)
STUDY = """[conditions]\nmood = ["glad", "sad"]
[[blocks]]\nkind = "word"\nword = "Velox"\nonly = { mood = "glad" }
questions = [{ name = "known", type = "number", text = "How well?", min = 7, max = 8 }]"""


def apply(diff, source):
    for name, change in re.findall(r"--- (\S+)\n((?:(?!---).*\n)+)", diff):
        path = source / name
        text = path.read_text("utf-8") if path.exists() else ""
        for hunk in change.split(" ...\n"):
            old, new = ("\n".join(line[1:] for line in hunk.splitlines() if line[0] != skip) for skip in "+-")
            assert text.count(old) == 1, (name, old)
            text = text.replace(old, new)
        path.write_text(text, "utf-8")


def test_a_block_a_device_and_a_signal_are_added_in_under_60_lines(tmp_path, adgaze):
    assert len(DIFFS) == 3 and len(re.findall(r"(?m)^\+.", "".join(DIFFS))) < 60
    for package in ("core", "configs", "stimuli", "acquisition", "analysis", "experiment", "studio", "cli"):
        shutil.copytree(ROOT / package, tmp_path / "adgaze" / package)
    for diff in DIFFS:
        apply(diff, tmp_path / "adgaze")
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    (tmp_path / "rig.toml").write_text('[ppg]\nsource = "none"\n[skin]\nsource = "steady"\nlevel = 3.5')
    extended = os.environ | {"PYTHONPATH": str(tmp_path)}
    adgaze("simulate", tmp_path, "--participants", 2, env=extended)
    adgaze("analyze", tmp_path, "--simulated", env=extended)
    cards = pd.read_csv(tmp_path / "results/simulated/scorecards.csv").query("by == 'mood'")
    assert set(cards["level"]) == {"glad"}
    means = cards.set_index("measure")["mean"]
    assert means["skin_us"] == 3.5 and 7 <= means["known"] <= 8
