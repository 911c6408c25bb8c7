"""Simulated accuracy of the designs for triples, and coverage of the score intervals.

Log abilities are standard normal, and people rank by Plackett-Luce. Every design meets the same abilities.
"""

import argparse

import numpy as np
import pandas as pd

from adgaze.analysis import UserError, choose_triples, rank_items
from adgaze.core.progress import track

# Items, design, people, and how many of them are assigned before any answers.
CASES = [
    (40, "random", 5000, 5000),
    (40, "balanced", 5000, 5000),
    (40, "stages", 5000, 50),
    (40, "stages", 3400, 34),
    (40, "adaptive", 3400, 25),
    (6, "balanced", 30, 30),
    (6, "adaptive", 30, 1),
]


def collect(truth, design, people, batch, rng):
    items, answers = list(range(len(truth))), []
    for _ in range(people // batch):
        if design == "random":
            triples = rng.random((batch, len(items))).argsort(axis=1)[:, :3]
        else:
            triples = np.array(choose_triples(items, answers, answers, design, rng, batch, planned=people))
        order = np.argsort(-truth[triples] - rng.gumbel(size=triples.shape), axis=1)
        answers += np.take_along_axis(triples, order, axis=1).tolist()
    return pd.DataFrame(
        {"participant": np.repeat(range(people), 3), "rank": [1, 2, 3] * people, "item": np.ravel(answers)}
    )


def assess(table, truth, model, anchors=None):
    """Squared error and coverage of each score. Pinned anchors, which cannot miss, are left out."""
    worst, best = anchors or (truth.argmin(), truth.argmax())
    fit = rank_items(table, model, anchors=anchors and [str(worst), str(best)]).table
    item = fit.item.astype(int)
    score = 1 + 4 * (truth[item] - truth[worst]) / (truth[best] - truth[worst])
    covered = (fit.score_low - 1e-9 <= score) & (score <= fit.score_high + 1e-9)
    return np.mean((fit.score - score) ** 2), covered[~item.isin(anchors or []) & fit.score_low.notna()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=100, help="with 40 items; the small cases get 4 times more"
    )
    parser.add_argument("--designs", nargs="*", default=[case[1] for case in CASES])
    options = parser.parse_args()
    print(
        "| Items | Design | People | Runs ranked | Score RMSE (SE) | Coverage | Pinned anchors "
        "| Plackett-Luce RMSE | Its coverage |\n" + "| --- " * 9 + "|"
    )
    for size, design, people, batch in CASES:
        if design not in options.designs:
            continue
        results, runs = [], options.runs * (1 if size == 40 else 4)
        for run in track(range(runs), f"{design}, {people} people"):
            rng = np.random.default_rng([size, run])
            truth = rng.normal(size=size)
            table = collect(truth, design, people, batch, rng)
            try:
                ends = (truth.argmin(), truth.argmax())
                fits = [("bradley-terry", None), ("bradley-terry", ends), ("plackett-luce", None)]
                results.append([assess(table, truth, *fit) for fit in fits])
            except UserError:  # an unbeaten item, or anchors in the wrong order
                continue
        squared = np.array([[error for error, _ in result] for result in results])
        rmse = np.sqrt(squared.mean(axis=0))
        se = squared[:, 0].std() / np.sqrt(len(results)) / (2 * rmse[0])
        free, pinned, whole = (np.concatenate([r[k][1] for r in results]).mean() for k in range(3))
        print(
            f"| {size} | {design} | {people:,} | {len(results)} of {runs} | {rmse[0]:.4f} ({se:.4f}) "
            f"| {free:.1%} | {pinned:.1%} | {rmse[2]:.4f} | {whole:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
