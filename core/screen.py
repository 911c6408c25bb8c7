"""Screen geometry: pixels from the top left, and the visual angles that they subtend."""

import math
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import UserError


class Rect(NamedTuple):
    """A rectangle by its top-left corner and size; y grows downward."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def intersect(self, other: "Rect") -> "Rect":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Rect(x, y, max(right - x, 0), max(bottom - y, 0))

    def fit(self, width: float, height: float) -> "Rect":
        """The largest centred rectangle of that aspect ratio inside this one, on whole pixels."""
        scale = min(self.width / width, self.height / height)
        width, height = max(round(width * scale), 1), max(round(height * scale), 1)
        x, y = self.centre
        return Rect(math.floor(x - width / 2), math.floor(y - height / 2), width, height)


@dataclass(frozen=True)
class Screen:
    """A flat screen seen from a point in front of its centre."""

    width_px: int
    height_px: int
    width_mm: float
    height_mm: float
    distance_mm: float

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < math.inf:
                raise UserError(f"The screen's {name} must be a positive number, not {value}.")

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width_px, self.height_px)

    @property
    def px_per_deg(self) -> float:
        """Horizontal pixels in one degree at the centre of the screen."""
        return self.distance_mm * math.radians(1) * self.width_px / self.width_mm

    def to_degrees(self, x_px: ArrayLike, y_px: ArrayLike) -> tuple[NDArray, NDArray]:
        """Fick azimuth (rightward) and elevation (downward) from the centre of the screen."""
        x_mm = (np.asarray(x_px, float) - self.width_px / 2) * (self.width_mm / self.width_px)
        y_mm = (np.asarray(y_px, float) - self.height_px / 2) * (self.height_mm / self.height_px)
        azimuth = np.arctan(x_mm / self.distance_mm)
        elevation = np.arctan(y_mm / np.sqrt(self.distance_mm**2 + x_mm**2))
        return azimuth * (180 / math.pi), elevation * (180 / math.pi)

    def to_pixels(self, azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> tuple[NDArray, NDArray]:
        """The inverse of `to_degrees`."""
        x_mm = self.distance_mm * np.tan(np.radians(azimuth_deg))
        y_mm = np.hypot(self.distance_mm, x_mm) * np.tan(np.radians(elevation_deg))
        return (
            x_mm * (self.width_px / self.width_mm) + self.width_px / 2,
            y_mm * (self.height_px / self.height_mm) + self.height_px / 2,
        )
