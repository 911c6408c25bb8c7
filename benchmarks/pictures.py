"""How often `find_picture` finds logos that are laid over real footage, and how long an HD ad takes.

python benchmarks/pictures.py ../shared/data/vision [--clips 42] [--seed 5000]
"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from adgaze.analysis import find_picture
from adgaze.stimuli.video import open_video, read_frames

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_logos import KINDS, Pose, lay, make_logo, write_clip
from vision_scoring import BOX, iou

FRAMES, SHOWN = 75, range(20, 55)
WIDTHS_PX = (48, 48, 64, 96, 160)
# A place where the logo's lightness is nearer than this to the footage's is drawn again, as illegible.
LEAST_CONTRAST = 40


def logo_of(kind, seed, data, rival=False):
    if kind != "photo":
        return make_logo(kind, seed, rival)
    rng = np.random.default_rng([seed, rival])
    left, top = rng.integers((0, 300), (800, 460))
    return Image.open(data / "stills/konijntjes.png").convert("RGBA").crop((left, top, left + 220, top + 300))


def contrast(frame, logo, pose):
    laid = frame.copy()
    lay(laid, logo, replace(pose, width_px=max(pose.width_px, 96)))
    apart = cv2.absdiff(*(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY) for one in (laid, frame)))
    return np.percentile(apart[(laid != frame).any(axis=2)], 60)


def poses(rng, size_px, logo, count):
    """The logo drifts, grows and turns. One in five is at any angle, and one in three is partly covered."""
    width_px = min(rng.choice(WIDTHS_PX), 0.4 * size_px[1] * logo.width / logo.height)
    turn_deg = rng.uniform(-180, 180) if rng.random() < 0.2 else rng.uniform(-25, 25)
    tilt_deg = rng.uniform((-35, -20), (35, 20))
    start = np.r_[rng.uniform(0.3, 0.7, 2) * size_px, width_px, turn_deg, tilt_deg]
    change = rng.uniform((-40, -25, 0, -15, -10, -10), (40, 25, 0.3 * width_px, 15, 10, 10))
    covered = rng.choice([0, 0, 0.25])
    return [Pose(*(start + share * change), covered) for share in np.linspace(0, 1, count)]


def legible_poses(rng, frames, logo):
    for _ in range(30):
        path = poses(rng, frames[0].shape[1::-1], logo, len(frames))
        if min(contrast(frames[at], logo, path[at]) for at in (0, len(frames) // 2, -1)) >= LEAST_CONTRAST:
            return path
    return None


def score(table, truth, frames):
    """Frames that show it, those in which its box was found, the others, and those that have a row."""
    found = table.set_index("frame")[BOX]
    overlaps = iou(found.reindex(list(truth)), list(truth.values()))
    false = len(set(found.index) - set(truth))
    return {
        "shown": len(truth),
        "found": (overlaps >= 0.5).sum(),
        "other": frames - len(truth),
        "false": false,
    }


def accuracy(data, folder, clips, first_seed):
    videos = [open_video(path) for path in sorted(data.glob("*/*.mp4"))]
    kinds, rows = ("word", "photo", *KINDS), []
    for seed in range(first_seed, first_seed + clips):
        rng, kind = np.random.default_rng(seed), kinds[seed % len(kinds)]
        logo, path, frames = logo_of(kind, seed, data), None, []
        while path is None:
            video = videos[rng.integers(len(videos))]
            start = rng.integers(min(len(video.frame_times_s), 500) - FRAMES)
            frames = [one[..., :3].copy() for one in islice(read_frames(video), start, start + FRAMES)]
            path = legible_poses(rng, frames[SHOWN.start : SHOWN.stop], logo)
        truth = {at: lay(frames[at], logo, pose) for at, pose in zip(SHOWN, path, strict=True)}
        # Another brand's logo of the same kind is in the frames that follow.
        for frame in frames[SHOWN.stop :]:
            lay(frame, logo_of(kind, seed + 10_000, data), replace(path[0], covered=0))
        table = find_picture(write_clip(folder / "clip.mp4", frames, crf=rng.choice([23, 26, 28])), logo)
        rows.append({"kind": kind, **score(table, truth, FRAMES)})
        if rows[-1]["found"] < 0.95 * len(truth) or rows[-1]["false"]:
            print(seed, rows[-1], f"{path[0].width_px:.0f} px, {path[0].covered:.0%} covered", flush=True)
    sums = pd.DataFrame(rows).groupby("kind").sum()
    sums.loc["all"] = sums.sum()
    print(sums.assign(found_share=sums["found"] / sums["shown"], false_share=sums["false"] / sums["other"]))


def speed(data, folder, seed):
    """Thirty seconds at 1920 by 1080, of which the logo is in three stretches of 4 s."""
    sources = chain(*(read_frames(open_video(data / name)) for name in ("shots/bikes.mp4", "shots/ngc.mp4")))
    logo, rng, truth = make_logo("emblem", seed), np.random.default_rng(seed), {}
    shown = {}
    for start in (30, 420, 640):
        shown |= dict(enumerate(poses(rng, (1920, 1080), logo, 100), start))

    def frames():
        for number, source in enumerate(chain(islice(sources, 250), islice(sources, 250, 750))):
            frame = cv2.resize(source[..., :3], (1920, 1080), interpolation=cv2.INTER_CUBIC)
            if number in shown:
                truth[number] = lay(frame, logo, shown[number])
            yield frame

    path = write_clip(folder / "ad.mp4", frames(), crf=23)
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    table = find_picture(path, logo)
    took_s, cpu_s = time.perf_counter() - started_s, time.process_time() - started_cpu_s
    print(f"A 30 s HD ad: {took_s:.1f} s, and {cpu_s:.1f} s of CPU.", score(table, truth, 750))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--clips", type=int, default=42)
    parser.add_argument("--seed", type=int, default=5000)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "speed":
            accuracy(options.data, Path(scratch), options.clips, options.seed)
        if options.only != "accuracy":
            speed(options.data, Path(scratch), options.seed)
