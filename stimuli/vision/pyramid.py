"""A picture at halving sizes, from which a patch of any scale is cut without aliasing."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

_FLAGS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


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
        across, down = axes[len(axes) // 2].T.tolist()
        number = _level_for(math.sqrt(abs(across[0] * down[1] - across[1] * down[0])))
        corners = centre - 0.5 - axes @ (np.subtract(size_px, 1) / 2)
        matrices = np.concatenate([axes, corners[:, :, None]], axis=2) / 2**number
        source = self.level(number)
        patches = np.empty((len(axes), size_px[1], size_px[0], source.shape[2]), np.uint8)
        for matrix, patch in zip(matrices, patches, strict=True):
            cv2.warpAffine(source, matrix, size_px, patch, _FLAGS, cv2.BORDER_REPLICATE)
        return patches

    def box_patch(self, box: NDArray, side_px: int) -> NDArray:
        """What an upright box holds, stretched to a square."""
        centre = box[:2] + box[2:] / 2
        axes = np.diag(box[2:] / side_px)
        return self.patches(centre, axes[None], (side_px, side_px))[0]

    def warped(self, to_picture: NDArray, size_px: tuple[int, int]) -> NDArray:
        """A patch, given the homography from its pixels to the picture's."""
        depth = to_picture[2] @ (size_px[0] / 2, size_px[1] / 2, 1)
        number = _level_for(np.sqrt(abs(np.linalg.det(to_picture) / depth**3)))
        to_level = np.diag([0.5**number, 0.5**number, 1]) @ to_picture
        return cv2.warpPerspective(self.level(number), to_level, size_px, None, _FLAGS, cv2.BORDER_REPLICATE)


def _level_for(step_px: float) -> int:
    return int(math.log2(max(step_px, 1)) + 0.25)
