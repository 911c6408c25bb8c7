"""The simulated participant's mind. Its eyes and heart are sources in `acquisition`."""

import zlib
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.screen import Rect

if TYPE_CHECKING:
    from ..screen.stage import Stage


def keyed_rng(seed: int, *key: object) -> np.random.Generator:
    """Random numbers that depend on the seed and the key alone, whatever was drawn before."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in key)])


def scale_cutoffs(points: int) -> NDArray:
    """Where one point of a scale gives way to the next, on a span from -2 to 2."""
    return np.linspace(-2, 2, points + 1)[1:-1]


class Behaviour(NamedTuple):
    """What the simulated participant does with one screen. Times count from its onset."""

    # Rows of (start_s, x_px, y_px, x_px_per_s, y_px_per_s), as `Recording.look` takes them.
    looks: NDArray | None = None
    # When and how it responds: a key's name, or a point to press. None lets the time run out.
    after_s: float = 0.0
    response: str | tuple[float, float] | None = None


class SimulatedParticipant:
    """Protocols hand the stage small functions of this object, which say how it behaves."""

    # Where it sits. It learns its ads, versions and planted effects from there.
    stage: "Stage"

    def __init__(self, seed: int, study_seed: int) -> None:
        self.seed = seed
        self.study_seed = study_seed
        self.rng = keyed_rng(seed, "behaviour")
        # For what one trial leaves to a later one, such as the attention that an ad got.
        self.notes: dict[Any, Any] = {}

    def trait(self, *key: object) -> float:
        """A standard normal value that is this person's own, and the same every time."""
        return float(keyed_rng(self.seed, *key).standard_normal())

    def planted(self, *key: object) -> float:
        """A standard normal value that everyone in the study shares, such as how likeable an ad is."""
        return float(keyed_rng(self.study_seed, "planted", *key).standard_normal())

    def rate(self, impression: float, points: int) -> int:
        """The option, from 1, that a noisy impression falls into, on a scale that spans about -2 to 2."""
        return int(np.searchsorted(scale_cutoffs(points), impression + self.rng.standard_normal())) + 1

    def scan(self, rect: Rect, duration_s: float) -> NDArray:
        """Looks that wander over a rectangle."""
        starts_s = np.cumsum(self.rng.uniform(0.18, 0.42, int(duration_s / 0.18) + 1))
        starts_s = starts_s[: max(1, np.searchsorted(starts_s, duration_s))]
        points = self.rng.uniform(
            (rect.x, rect.y), (rect.x + rect.width, rect.y + rect.height), (len(starts_s), 2)
        )
        return still_looks(starts_s, points)


def still_looks(starts_s: Any, points_px: Any) -> NDArray:
    """Looks at points that do not move."""
    return np.column_stack([starts_s, points_px, np.zeros((len(starts_s), 2))])
