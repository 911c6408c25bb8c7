"""Time `rank_items` beside choix, and the choice of a triple (simulated rankings; CPU time, best of three).

choix gets its data ready as lists of item numbers and gives abilities alone, by its fastest method (I-LSR).
`rank_items` starts from a table of names, and also gives errors, scores and intervals.
"""

import time
from functools import partial
from itertools import combinations

import choix
import numpy as np
import pandas as pd

from adgaze.analysis import choose_triple, rank_items


def timed(work):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return 1000 * min(seconds), result


def rankings(items, people, length):
    rng = np.random.default_rng(items)
    truth, shown = rng.normal(0, 0.7, items), rng.random((people, items)).argsort(axis=1)[:, :length]
    return np.take_along_axis(shown, np.argsort(-truth[shown] - rng.gumbel(size=shown.shape), axis=1), axis=1)


def main():
    print("| Model | Items | Rankings | adgaze (ms) | choix (ms) | Times faster | Largest difference |")
    print("| --- " * 7 + "|")
    for items, people, length in ((6, 30, 3), (10, 842, 3), (40, 5000, 3), (77, 20_000, 3), (300, 5000, 8)):
        orders = rankings(items, people, length)
        table = pd.DataFrame(
            {"participant": np.repeat(range(people), length), "item": orders.ravel().astype(str)}
        )
        table["rank"] = np.tile(range(1, length + 1), people)
        pairs = [pair for order in orders.tolist() for pair in combinations(order, 2)]
        peers = {
            "bradley-terry": partial(choix.ilsr_pairwise, items, pairs),
            "plackett-luce": partial(choix.ilsr_rankings, items, orders.tolist()),
        }
        for model, peer in peers.items():
            (ours_ms, fit), (theirs_ms, theirs) = timed(partial(rank_items, table, model)), timed(peer)
            gap = np.abs(fit.table.ability - (theirs - theirs[0])[fit.table.item.astype(int)]).max()
            print(
                f"| {model} | {items} | {people:,} of {length} | {ours_ms:.1f} | {theirs_ms:.1f} "
                f"| {theirs_ms / ours_ms:.1f} | {gap:.0e} |"
            )
    designs = ("balanced", "stages", "phase2", "adaptive")
    print(f"\n| Items | People so far | {' (ms) | '.join(designs)} (ms) |\n" + "| --- " * 6 + "|")
    for items, people in ((6, 30), (40, 3400), (77, 10_000), (200, 10_000)):
        names, answers = list(map(str, range(items))), rankings(items, people, 3).astype(str).tolist()
        choose = partial(choose_triple, names, answers, answers, planned=people, old=names[: items // 2])
        times = [timed(partial(choose, design, np.random.default_rng(0)))[0] for design in designs]
        print(f"| {items} | {people:,} | {' | '.join(f'{ms:.1f}' for ms in times)} |")


if __name__ == "__main__":
    main()
