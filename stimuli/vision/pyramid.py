"""A picture at halving sizes, from which a patch of any scale is cut without aliasing."""

import cv2
import numpy as np
from numpy.typing import NDArray


class Pyramid:
    def __init__(self, pixels: NDArray) -> None:
        self.size_px = pixels.shape[1], pixels.shape[0]
        self._levels = [pixels]

    def level(self, number: int) -> NDArray:
        while len(self._levels) <= number:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[number]

    def patches(self, centre: NDArray, axes: NDArray, size_px: tuple[int, int]) -> NDArray:
        """For each 2 x 2 matrix in `axes`, whose columns are a patch's steps across and down."""
        step_px = np.sqrt(abs(np.linalg.det(axes[len(axes) // 2])))
        number = max(int(np.log2(step_px) + 0.25), 0)
        corners = centre - 0.5 - axes @ (np.subtract(size_px, 1) / 2)
        matrices = np.concatenate([axes, corners[:, :, None]], axis=2) / 2**number
        source = self.level(number)
        patches = np.empty((len(axes), size_px[1], size_px[0], source.shape[2]), np.uint8)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for matrix, patch in zip(matrices, patches, strict=True):
            cv2.warpAffine(source, matrix, size_px, patch, flags, cv2.BORDER_REPLICATE)
        return patches
