"""How well and how fast `follow_region` follows labelled objects, beside OpenCV's CSRT; and `find_shots`.

CSRT is in another build of OpenCV, which would break the one in the environment. So it goes into a folder:

    pip install --no-deps --target PEER opencv-contrib-python-headless
    python benchmarks/following.py ../shared/data/vision --peer PEER

Both trackers are timed from the file to the boxes, decoding included.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from adgaze.analysis import find_shots, follow_region

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from vision_scoring import BOX, iou, labelled_boxes, score_transitions


def ours(video, boxes):
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    table = follow_region(video, boxes)
    return table, time.perf_counter() - started_s, time.process_time() - started_cpu_s


def csrt(video, box, peer):
    command = [sys.executable, Path(__file__).with_name("following_peer.py"), video, json.dumps(list(box))]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(peer)}))


def corrections(video, truth, table):
    """A user who redraws the worst frame, three times. Also the worst change that this makes to a side."""
    boxes, overlaps, row, changes = {0: truth[0]}, iou(table[BOX], truth), {}, []
    for count in (1, 2, 3):
        worst = int(overlaps.argmin())
        boxes[worst] = truth[worst]
        before, overlaps = overlaps, iou(follow_region(video, boxes)[BOX], truth)
        sides = (overlaps - before)[:worst], (overlaps - before)[worst + 1 :]
        changes += [side.mean() for side in sides if len(side)]
        row[f"corrected_{count}"] = overlaps.mean()
    return row | {"worst_change": min(changes)}


def following(data, peer, with_corrections):
    videos, rows = sorted(data.glob("tracking/*.mp4")), {}
    first = labelled_boxes(videos[0])[0]
    follow_region(videos[0], {0: first, 3: None})  # compiles, or loads what was compiled
    for video in videos:
        truth = labelled_boxes(video)
        table, took_s, cpu_s = ours(video, {0: truth[0]})
        corrected = follow_region(video, {at: truth[at] for at in range(0, len(truth), 60)})
        row = {"one_box": iou(table[BOX], truth).mean(), "one_in_60": iou(corrected[BOX], truth).mean()}
        if with_corrections:
            row |= corrections(video, truth, table)
        row |= {"ms": 1000 * took_s / len(truth), "cpu_ms": 1000 * cpu_s / len(truth)}
        if peer:
            boxes, peer_s, peer_cpu_s = csrt(video, truth[0], peer)
            row |= {"csrt": iou(boxes, truth).mean(), "csrt_cpu_ms": 1000 * peer_cpu_s / len(truth)}
            row |= {"times_faster": peer_s / took_s, "times_less_cpu": peer_cpu_s / cpu_s}
        rows[video.stem] = row
        print(f"Followed {video.stem}.", flush=True)
    results = pd.DataFrame(rows).T
    results.loc["mean"] = results.mean()
    print(results.round(2).to_string())


def shots(data):
    scores = []
    for video in sorted(data.glob("shots/*.mp4")):
        started_cpu_s = time.process_time()
        starts = find_shots(video)["first_frame"][1:]
        cpu_s = time.process_time() - started_cpu_s
        scores.append(score_transitions(starts, pd.read_csv(video.with_suffix(".csv"))))
        print(f"{video.stem}: cuts, gradual changes and false ones {scores[-1]}, in {cpu_s:.1f} s of CPU")
    false = sum(len(find_shots(video)) - 1 for video in data.glob("tracking/*.mp4"))
    print(f"In all: {np.sum(scores, axis=0)}. False ones in the single shots: {false}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--quick", action="store_true", help="Leave out the user who corrects.")
    options = parser.parse_args()
    following(options.data, options.peer, not options.quick)
    shots(options.data)
