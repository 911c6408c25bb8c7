"""One given box, followed one way, and what it yields between two given frames."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ..video.shots import thumbnail, transitions
from .boxes import bridged, overlap, stretches
from .likeness import GivenDescriptors
from .pyramid import Pyramid
from .tracker import SURE, BoxTracker

# Two boxes that overlap by less than this are not on the same thing.
AGREEING = 0.3
# A box that overlaps a given one by less than this has left the object.
_ASTRAY = 0.1
# An object that is unseen for longer is hidden, and one that is unseen for much longer is given up.
_LONGEST_BRIDGED_S = 0.4
_LONGEST_SOUGHT_S = 3.0
# The end of the shot is looked for this often. It takes this much video on either side to know one.
_CHECK_EVERY_S = 5.0
_CHECK_MARGIN_S = 1.0
# The confidence of a box that only bridges a gap.
_GUESSED = 0.1
# What a box holds is kept at this size, to compare it before and after a gradual change.
_OBJECT_PX = 12


@dataclass
class Leg:
    """A trail's part of a stretch, with a row for each frame. NaN and 0 where the object was not seen."""

    boxes: NDArray
    confidence: NDArray
    # The two values of `GivenDescriptors.compare`.
    likeness: NDArray
    own_likeness: NDArray
    # The frame whose given box is followed, and the time from it.
    origin: int
    distance_s: NDArray
    meets_cut: bool = False

    def reversed(self) -> "Leg":
        rows = {name: value[::-1] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **rows)

    def hide(self, rows: slice) -> None:
        self.boxes[rows] = np.nan
        self.confidence[rows] = 0
        self.likeness[rows] = 0


def with_gaps_bridged(boxes: NDArray, confidence: NDArray, frames_per_s: float) -> tuple[NDArray, NDArray]:
    filled = bridged(boxes, round(_LONGEST_BRIDGED_S * frames_per_s))
    return filled, np.where(np.isnan(filled[:, 0]), 0, np.maximum(confidence, _GUESSED))


class Trail:
    """No later box changes its tracker, so what it would have found without that box is never lost."""

    def __init__(
        self, origin: int, frame: Pyramid, box: NDArray, descriptors: GivenDescriptors, frames_per_s: float
    ) -> None:
        self._origin = origin
        self._descriptors = descriptors
        self._frames_per_s = frames_per_s
        self._tracker = BoxTracker(frame, box)
        self._shot = _ShotWatch(frames_per_s)
        self._shot.add(frame, box)
        self._frames_unseen = 0
        self._is_astray = False
        # The latest row of its leg.
        self._box = box
        self._confidence = 1.0
        self._likeness = descriptors.compare(frame, box, origin)
        self.has_ended = False

    def begin(self, frames: range) -> None:
        """Starts a leg. The trail stands at the first of these frames."""
        count = len(frames)
        self.leg = Leg(
            boxes=np.full((count, 4), np.nan),
            confidence=np.zeros(count),
            likeness=np.zeros(count),
            own_likeness=np.zeros(count),
            origin=self._origin,
            distance_s=abs(np.subtract(frames, self._origin)) / self._frames_per_s,
        )
        self._at = 0
        self._note()

    def step(self, frame: Pyramid, newest: "Trail") -> None:
        """`newest` is the trail of the last given box, which has already taken this step."""
        self._at += 1
        self._confidence = self._tracker.step(frame)
        self._box = self._tracker.box
        self._frames_unseen = 0 if self._confidence else self._frames_unseen + 1
        if self._confidence:
            self._likeness = self._descriptors.compare(frame, self._box, self._origin)
        if self._is_astray and self.overlap(newest.leg.boxes[self._at]) > AGREEING:
            self._is_astray = False
        self._note()
        self._shot.add(frame, self._box)
        self.has_ended = self._frames_unseen > _LONGEST_SOUGHT_S * self._frames_per_s
        is_last = self.has_ended or self._at == len(self.leg.boxes) - 1
        beyond = self._shot.frames_beyond(is_last)
        if beyond:
            self.leg.hide(np.s_[max(self._at + 1 - beyond, 0) :])
            self.leg.meets_cut = self.has_ended = True

    def _note(self) -> None:
        if self._confidence and not self._is_astray:
            leg, at = self.leg, self._at
            leg.boxes[at], leg.confidence[at] = self._box, self._confidence
            leg.likeness[at], leg.own_likeness[at] = self._likeness

    def overlap(self, box: NDArray) -> float:
        """On the latest frame, and 0 if the object was not seen there."""
        return float(overlap(self._box, box)) if self._confidence else 0.0

    def finish(self, given: NDArray | None) -> Leg:
        """Ends the leg, at the box that is given on its last frame if there is one."""
        leg = self.leg
        # A glimpse that was never sure, after the object was lost, is something else.
        for start, stop in stretches(leg.confidence > 0):
            if leg.confidence[start:stop].max() < SURE:
                leg.hide(np.s_[start:stop])
        leg.boxes, leg.confidence = with_gaps_bridged(leg.boxes, leg.confidence, self._frames_per_s)
        if given is not None and self._confidence and not self.has_ended:
            self._is_astray = self.overlap(given) < _ASTRAY
            if self._is_astray:
                # Most likely it slipped where it was least sure.
                slip = 1 + int(np.argmin(leg.confidence[1:]))
                leg.confidence[slip:] /= 4
        return leg


class _ShotWatch:
    """Finds the end of the shot among the frames that were followed, so that no others need be decoded."""

    def __init__(self, frames_per_s: float) -> None:
        self._frames_per_s = frames_per_s
        self._margin = round(_CHECK_MARGIN_S * frames_per_s)
        # Of the latest frames only: the whole picture, and what the box holds.
        kept = round(_CHECK_EVERY_S * frames_per_s) + self._margin + 2
        self._thumbnails: deque[NDArray] = deque(maxlen=kept)
        self._objects: deque[NDArray] = deque(maxlen=kept)
        self._count = self._checked = 0

    def add(self, frame: Pyramid, box: NDArray) -> None:
        self._count += 1
        self._thumbnails.append(thumbnail(frame.level(2 if frame.size_px[0] > 256 else 0)))
        self._objects.append(frame.box_patch(box, _OBJECT_PX))

    def frames_beyond(self, is_last: bool) -> int:
        """How many of the frames so far are past the first one's shot, once that is known to have ended."""
        count, margin = self._count, self._margin
        if not is_last and count - self._checked < _CHECK_EVERY_S * self._frames_per_s:
            return 0
        start = count - len(self._thumbnails)
        known_until = count if is_last else count - margin
        cuts, gradual = transitions(np.array(self._thumbnails), self._frames_per_s)
        ends = [start + at for at in cuts]
        ends += [start + at for at in gradual if not self._outlasts(at, margin // 2)]
        ends = [at for at in ends if self._checked <= at < known_until]
        self._checked = known_until
        return count - min(ends, default=count)

    def _outlasts(self, at: int, half_window: int) -> bool:
        """Whether the box holds the same thing after a gradual change, which may be a swift pan."""
        before = self._objects[max(at - half_window, 0)]
        after = self._objects[min(at + half_window, len(self._objects) - 1)]
        return cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED).item() > 0.5
