"""What a tracker learns of an object: its edges, its colours, and how it looks larger, wider or turned.

Patches are cut so that the object is upright in their middle, and `model_px` wide and high.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from .gradients import CELL_PX

# The side of the patch that is learnt from.
CELLS = 40
# This share of every model stays what the given box showed, so that it cannot drift away for good.
_ANCHOR = 0.2
_RIDGE = 0.3 * CELLS**2
# The width of the peak that the edges are to give.
_PEAK_SD_CELLS = 0.9
_COLOUR_BINS = 16**3
POSE_OFFSETS = np.arange(-5, 6)


class _Memory:
    """A running mean that never quite forgets its first value."""

    def __init__(self) -> None:
        self._first: NDArray | None = None
        self._mean = np.zeros(())

    def add(self, value: NDArray, rate: float) -> NDArray:
        if self._first is None:
            self._first = self._mean = value
        self._mean = self._mean + np.float32(rate) * (value - self._mean)
        return self._mean + np.float32(_ANCHOR) * (self._first - self._mean)


def _from_middle(count: int, step_px: int, model_px: NDArray) -> tuple[NDArray, NDArray]:
    """A row of x and a column of y over a square patch, in which the object's edges are at -1 and 1."""
    offsets_px = (np.arange(count) - (count - 1) / 2) * step_px
    return offsets_px / (model_px[0] / 2), offsets_px[:, None] / (model_px[1] / 2)


class EdgeFilter:
    """A correlation filter that is confined to the object, after Galoogahi et al. (2017)."""

    def __init__(self, model_px: NDArray) -> None:
        taper = np.hanning(CELLS + 2)[1:-1]
        self._window = np.outer(taper, taper).astype(np.float32)[..., None]
        bell = np.exp(-0.5 * (fft.fftfreq(CELLS, 1 / CELLS) / _PEAK_SD_CELLS) ** 2)
        self._wanted = np.real(np.fft.rfft2(np.outer(bell, bell))).astype(np.float32)
        x, y = _from_middle(CELLS, CELL_PX, model_px)
        # A little more than the box, to take in the outline. Its corners are often background.
        columns, rows = np.flatnonzero(abs(x) < 1.2), np.flatnonzero(abs(y) < 1.2)
        self._own = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        self._support = np.exp(-0.3 * (x**2 + y**2)).astype(np.float32)[self._own]
        self.shape = self._support.shape
        self._memory = _Memory()
        self._weights = np.zeros(())
        self._spectra: dict[int, NDArray] = {}

    def learn(self, features: NDArray, likelihood: NDArray, rate: float) -> None:
        """`likelihood` tells, by cell, how much its colours are the object's."""
        centred = features - features.mean(axis=(0, 1))
        model = self._memory.add(np.asarray(fft.rfft2(centred * self._window, axes=(0, 1))), rate)
        parts = model.view(np.float32)
        gain = self._wanted / (np.einsum("yxc,yxc->yx", parts, parts) + np.float32(_RIDGE))
        weights = np.asarray(fft.irfft2(model * gain[..., None], axes=(0, 1)))[self._own]
        likely = cv2.blur(likelihood, (3, 3))[self._own]
        support = (self._support * (1 + likely / likely.max()))[..., None]
        weights = support * (weights - (support * weights).sum(axis=(0, 1)) / support.sum())
        own_response = (np.asarray(fft.irfft2(model, axes=(0, 1)))[self._own] * weights).sum()
        self._weights = weights / max(float(own_response), 1e-6)
        self._spectra.clear()

    def response(self, features: NDArray) -> NDArray:
        """At every half cell at which the filter lies within the patch. The model itself gives 1."""
        cells = len(features)
        if cells not in self._spectra:
            self._spectra[cells] = np.conj(np.asarray(fft.rfft2(self._weights, (cells, cells), axes=(0, 1))))
        product = np.einsum("yxc,yxc->yx", np.asarray(fft.rfft2(features, axes=(0, 1))), self._spectra[cells])
        # Padding the spectrum with zeros gives the response at half cells.
        half = cells // 2
        padded = np.zeros((2 * cells, cells + 1), np.complex64)
        padded[:half, :half] = product[:half, :half]
        padded[1 - half :, :half] = product[1 - half :, :half]
        rows, columns = self.shape
        return 4 * np.asarray(fft.irfft2(padded))[: 2 * (cells - rows) + 1, : 2 * (cells - columns) + 1]


class ColourModel:
    """Histograms of the object and of its surroundings, after Bertinetto et al. (2016)."""

    def __init__(self, model_px: NDArray) -> None:
        self._x, self._y = _from_middle(CELLS * CELL_PX // 2, 2, model_px)
        self._distance = np.maximum(abs(self._x), abs(self._y))
        inside = np.clip(1.2 - self._x**2 - self._y**2, 0, 1).ravel()
        outside = ((self._distance > 1.1) & (self._distance < 2.5)).ravel()
        self._inside, self._outside = inside / inside.sum(), outside / outside.sum()
        self._own, self._around = _Memory(), _Memory()
        self._likelihood = np.zeros(_COLOUR_BINS, np.float32)

    def learn(self, patch: NDArray, rate: float) -> None:
        bins = self._bins(patch).ravel()
        own = self._own.add(np.bincount(bins, self._inside, _COLOUR_BINS), rate)
        around = self._around.add(np.bincount(bins, self._outside, _COLOUR_BINS), rate)
        self._likelihood = ((own + 1e-5) / (own + around + 1e-4)).astype(np.float32)

    def likelihood(self, patch: NDArray) -> NDArray:
        """For every second pixel, from 0 to 1: how much its colour is the object's."""
        return self._likelihood.take(self._bins(patch))

    def distinctness(self, likelihood: NDArray) -> float:
        """From 0, up to 1 where colour alone tells the object from its surroundings."""
        contrast = likelihood.ravel() @ (self._inside - self._outside)
        return float(np.clip((contrast - 0.45) / 0.25, 0, 1))

    def log_spread(self, likelihood: NDArray) -> NDArray:
        """How wide and how high the object's colours lie."""
        mass = np.clip(likelihood - 0.5, 0, 0.3) * (self._distance < 1.5) + 1e-9
        variances = []
        for axis, places in enumerate((self._x, self._y.ravel())):
            shares = mass.sum(axis=axis).astype(float)
            shares /= shares.sum()
            variances.append(shares @ (places - shares @ places) ** 2)
        return np.log(np.add(variances, 1e-3)) / 2

    @staticmethod
    def _bins(patch: NDArray) -> NDArray:
        """For every second pixel: the top four bits of its red, green and blue, as one number."""
        coarse = (patch[::2, ::2] >> 4).astype(np.int16)
        return (coarse[..., 0] << 8) | (coarse[..., 1] << 4) | coarse[..., 2]


class PoseFilter:
    """Tells how far the object has changed in one way, after Danelljan et al. (2014).

    It takes the features of patches that differ by `POSE_OFFSETS` times its `step`.
    """

    def __init__(self, step: tuple[float, float, float], gain: float) -> None:
        self.step = np.array(step)
        self._gain = gain
        count = len(POSE_OFFSETS)
        taper = np.hanning(count + 2)[1:-1]
        self._transform = (np.fft.rfft(np.eye(count), axis=0) * taper).astype(np.complex64)
        self._wanted = np.fft.rfft(np.exp(-0.5 * (POSE_OFFSETS / 0.9) ** 2))
        self._spectra, self._power = _Memory(), _Memory()
        self._filter = np.zeros(())

    def learn(self, features: NDArray, rate: float) -> None:
        spectra = self._transform @ features.reshape(len(features), -1)
        power = self._power.add((spectra.real**2 + spectra.imag**2).sum(axis=1), rate)
        self._filter = self._spectra.add(spectra, rate).conj() / (power[:, None] + np.float32(0.01))

    def change(self, features: NDArray) -> NDArray:
        matched = (self._filter * (self._transform @ features.reshape(len(features), -1))).sum(axis=1)
        finer = 16
        response = np.fft.irfft(self._wanted * matched, len(POSE_OFFSETS) * finer)
        steps = POSE_OFFSETS[0] + np.argmax(response) / finer
        return self._gain * np.clip(steps, -3, 3) * self.step
