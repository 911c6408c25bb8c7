"""Time the default recognition fit on a simulated cohort of the paper's size, and on a small one.

The comparison with NUTS takes longer, and is in bar_nuts.py.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from adgaze.analysis import fit_bar, simulate_exposures, write_table
from adgaze.analysis.bar.fit import MEANS


def cohort(people, ads):
    rng, shape = np.random.default_rng(0), (people, ads, 1)
    return simulate_exposures(people, ads, 7, depth=(rng.random(shape) > 0.06) * rng.lognormal(0, 0.3, shape))


def command(*arguments):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "adgaze.cli", "bar", *map(str, arguments)], check=True, capture_output=True
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Task | Seconds | Result |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        table, scores, saved = (Path(name) / file for file in ("table.csv", "scores.csv", "fit.nc"))
        small = cohort(40, 12)
        write_table(small, table)
        write_table(small.groupby("ad")[["noted", "associated", "read_most"]].mean().reset_index(), scores)
        print(f"| `bar fit`, 40 people, 12 ads | {command('fit', table, '--save', saved):.1f} | converged |")
        print(f"| `bar adjust --fit`, 12 ads | {command('adjust', scores, '--fit', saved):.1f} | |")
    start = time.perf_counter()
    fit = fit_bar(cohort(185, 48))
    ess = fit.parameters.loc[fit.parameters["parameter"].isin(MEANS), "ess"]
    result = f"effective samples of the means: least {ess.min():.0f}, median {ess.median():.0f}"
    print(f"| `fit_bar`, 185 people, 48 ads | {time.perf_counter() - start:.1f} | {fit.problem or result} |")
