"""Where a video draws the eyes. The example ads are filmed from it, and simulated viewers follow it."""

import json
import zlib
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SHOT_S = 2.5


@dataclass(frozen=True)
class Storyboard:
    cuts_s: list[float]
    # For each shot: whether many things compete for the eyes, or one holds them.
    scattered: list[bool]
    # For each shot: where that one thing starts and ends, as fractions of the picture.
    paths: list[list[list[float]]]

    @property
    def scattered_share(self) -> float:
        return float(np.diff(self.cuts_s) @ self.scattered / self.cuts_s[-1])

    def shot_at(self, time_s: ArrayLike) -> NDArray:
        return np.clip(np.searchsorted(self.cuts_s, time_s, side="right") - 1, 0, len(self.scattered) - 1)

    def focus_at(self, time_s: ArrayLike) -> tuple[NDArray, NDArray]:
        """The position of the thing that holds the eyes, and its speed per second."""
        shot = self.shot_at(time_s)
        cuts_s = np.array(self.cuts_s)
        paths = np.array(self.paths)[shot]
        speed = (paths[..., 1, :] - paths[..., 0, :]) / np.diff(cuts_s)[shot][..., None]
        return paths[..., 0, :] + speed * (time_s - cuts_s[shot])[..., None], speed

    def save(self, video_path: Path) -> None:
        _sidecar(video_path).write_text(json.dumps(asdict(self)), encoding="utf-8")


def _sidecar(video_path: Path) -> Path:
    return video_path.with_suffix(".storyboard.json")


def make_storyboard(duration_s: float, scattered_share: float, seed: int) -> Storyboard:
    rng = np.random.default_rng(seed)
    scattered_s = scattered_share * duration_s
    shots = []
    for scattered, total_s in ((True, scattered_s), (False, duration_s - scattered_s)):
        count = max(1, round(total_s / _SHOT_S))
        shots += [(scattered, total_s / count)] * count
    # The closing shot of the product stays last.
    shots = [*(shots[i] for i in rng.permutation(len(shots) - 1)), shots[-1]]
    paths = []
    for index in range(len(shots)):
        start = rng.uniform((0.2, 0.4), (0.28, 0.6))
        path = np.array([start, start + rng.uniform((0.04, -0.06), (0.1, 0.06))])
        if index % 2:  # every other shot has it on the right
            path[:, 0] = 1 - path[:, 0]
        paths.append(path.round(4).tolist())
    cuts_s = np.cumsum([0, *(seconds for _, seconds in shots)])
    return Storyboard(cuts_s.round(4).tolist(), [scattered for scattered, _ in shots], paths)


@lru_cache(maxsize=256)
def storyboard_of(video_path: Path, duration_s: float) -> Storyboard:
    """An example's own storyboard. Any other video gets one that follows from its name alone."""
    if _sidecar(video_path).exists():
        return Storyboard(**json.loads(_sidecar(video_path).read_text(encoding="utf-8")))
    seed = zlib.crc32(video_path.stem.encode())
    return make_storyboard(duration_s, 0.1 + 0.6 * seed / 2**32, seed)
