"""One box for each frame, from the trails of several given boxes.

People correct on the hardest frames, which make the poorest models. So the nearest given box does not simply
win: each trail counts by how much its box looks like all the given ones.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from .boxes import overlap
from .tracker import SURE
from .trails import AGREEING, Leg

# A likeness that is higher by 0.1 weighs about 4.5 times as much. It is a mean over some frames.
_LIKENESS_GAIN = 15
_SMOOTHED_FRAMES = 7
# Weights fall with this power of the time since the given box. Where the object still looks just as it did in
# the nearest one, that frame was no hard one, so a box that differs is what the user wants and takes over.
_POWERS = (0.5, 4.0)
_AT_OWN_LIKENESS = (0.9, 0.97)
_NEAREST_S = 0.07
# Oddness is measured against this many frames, and changes of likeness below the grain are noise.
_BESIDE_FRAMES = 10
_GRAIN = 0.03
# A box on an odd frame weighs less everywhere, and from `_ODD` on it never takes over.
_ODDNESS_GAIN = 3
_ODD = 0.5
# A trail that is sure of another place casts doubt if it weighs this share of the chosen ones.
_RIVAL_SHARE = 0.2


def oddness(frame: int, legs: Mapping[range, Sequence[Leg]]) -> float:
    """How much less like itself the object looks on this given frame than on both sides, as in a blur.

    It is a log ratio, as the trails of other boxes see it, and 0 for an ordinary frame.
    """
    sides = []
    for frames, own in legs.items():
        others = [leg.own_likeness for leg in own if leg.origin != frame]
        if frame in (frames[0], frames[-1]) and others and len(frames) > _SMOOTHED_FRAMES // 2:
            outward = np.array(others) if frame == frames[0] else np.fliplr(others)
            beside = np.median(outward[:, 1 : 1 + _BESIDE_FRAMES], axis=1)
            best = beside.argmax()
            sides.append(np.log((1 + _GRAIN - outward[best, 0]) / (1 + _GRAIN - beside[best])))
    return max(min(sides, default=0), 0)


def joined(legs: Sequence[Leg], oddness_by_frame: Mapping[int, float]) -> tuple[NDArray, NDArray]:
    """Boxes and their confidence: the weighted mean of the legs that agree with the best supported one."""
    boxes = np.array([leg.boxes for leg in legs])
    confidence = np.array([leg.confidence for leg in legs])
    weights = _weights(legs, np.array([oddness_by_frame[leg.origin] for leg in legs]))
    # By leg, other leg and frame.
    overlaps = overlap(boxes[:, None], boxes)
    best = (overlaps * weights).sum(axis=1).argmax(axis=0)
    agrees = overlaps[best, :, np.arange(len(best))].T > AGREEING
    total = (weights * agrees).sum(axis=0)
    shares = weights * agrees / np.where(total > 0, total, np.nan)
    mean = (np.nan_to_num(boxes) * shares[..., None]).sum(axis=0)
    is_rival = ~agrees & (confidence >= SURE) & (weights > _RIVAL_SHARE * total)
    return mean, np.where(is_rival.any(axis=0), 0, (confidence * agrees).max(axis=0))


def _weights(legs: Sequence[Leg], oddnesses: NDArray) -> NDArray:
    """By leg and frame."""
    distance_s = np.array([leg.distance_s for leg in legs])
    own_likeness = _smoothed(np.array([leg.own_likeness for leg in legs]))
    nearest = distance_s.argmin(axis=0)
    likeness_of_nearest = own_likeness[nearest, np.arange(len(nearest))]
    likeness_of_nearest[oddnesses[nearest] >= _ODD] = 0
    power = np.interp(likeness_of_nearest, _AT_OWN_LIKENESS, _POWERS)
    nearness = (distance_s + _NEAREST_S) ** -power
    likeness = _smoothed(np.array([leg.likeness for leg in legs]))
    sureness = np.minimum(np.array([leg.confidence for leg in legs]) / SURE, 1)
    return np.exp(_LIKENESS_GAIN * likeness - _ODDNESS_GAIN * oddnesses[:, None]) * nearness * sureness


def _smoothed(values: NDArray) -> NDArray:
    """Along each row, leaving out the zeros of frames in which the object was not seen."""
    share_seen = uniform_filter1d((values > 0).astype(float), _SMOOTHED_FRAMES)
    return uniform_filter1d(values, _SMOOTHED_FRAMES) / np.maximum(share_seen, 1e-3)
