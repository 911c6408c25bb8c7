"""What a data record says of each eye. A value whose flag is off is the last good one, and is not used."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.screen import Screen
from ..binocular import EYES, Eye
from .messages import Message

# The distance that Gazepoint advises, and the depth of the space in which it tracks.
_BEST_DISTANCE_M, _DEPTH_M = 0.65, 0.3


def column(records: Sequence[Message], name: str, *flags: str) -> NDArray:
    return np.array([one.number(name) if all(map(one.is_set, flags)) else np.nan for one in records])


def read_eye(records: Sequence[Message], eye: str, screen: Screen) -> Eye:
    side = eye[0].upper()
    # LPUPILV alone stays on while the eye is lost.
    in_space = f"{side}PUPILV", f"{side}PV"
    pupil_mm = column(records, f"{side}PMM", f"{side}PMMV")
    if f"{side}PMM" not in records[0].fields:
        pupil_mm = 1000 * column(records, f"{side}PUPILD", *in_space)
    distance_mm = 1000 * column(records, f"{side}EYEZ", *in_space)
    return Eye(
        x_px=column(records, f"{side}POGX", f"{side}POGV") * screen.width_px,
        y_px=column(records, f"{side}POGY", f"{side}POGV") * screen.height_px,
        pupil_mm=np.where(pupil_mm > 0, pupil_mm, np.nan),
        distance_mm=np.where(distance_mm > 0, distance_mm, np.nan),
    )


def head_position(record: Message) -> dict[str, tuple[float, float, float]]:
    """As `Status.head`. The camera's picture is already a mirror's, with the left eye on the left."""
    head = {}
    for eye in EYES:
        side = eye[0].upper()
        x, y = record.number(f"{side}PCX"), record.number(f"{side}PCY")
        z = 0.5 + (record.number(f"{side}EYEZ") - _BEST_DISTANCE_M) / _DEPTH_M
        if record.is_set(f"{side}PV") and math.isfinite(x + y + z):
            head[eye] = (x, y, z)
    return head
