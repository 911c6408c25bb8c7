"""Finds a video's shots: at cuts, dissolves, fades and wipes, but not at flashes or in fast motion."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.progress import track
from . import Video, read_frames
from .reader import given_video

_WIDTH, _HEIGHT = 32, 18
# Frames are read larger than their thumbnails and averaged, so that fine detail cannot flicker.
READ_PX = 4 * _WIDTH, 4 * _HEIGHT
_BLOCK_HEIGHT, _BLOCK_WIDTH = 6, 4
# A block of a thumbnail is sought this far from its place in the other thumbnail.
_SEARCH_PX = 3
_PAIRS_AT_ONCE = 256
# Changes are in levels of 255. A cut is at least so large or, in a faint picture, this share of its contrast.
_LEAST_CUT = 6.0
_LEAST_FAINT_CUT = 2.0
_LEAST_CUT_SHARE = 0.15
# It is also so many times the changes around it, or fewer if the pictures have nothing in common.
_CUT_RATIO = 4.0
_UNLIKE_CUT_RATIO = 2.2
_AROUND_FRAMES = 6
_LONGEST_FLASH_S = 0.2
# A picture whose levels vary less than this is blank.
_BLANK_SD = 3.0
# In a fade, contrast grows from frame to frame by at least this factor.
_FADING = 1.02
_HALF_DISSOLVES_S = (0.12, 0.25, 0.5, 0.8)
_LEAST_DISSOLVE = 6.0
# Fades and dissolves that are closer than this are parts of one transition.
_TRANSITION_S = 0.7
# Pictures that correlate less than this have little in common.
_UNLIKE = 0.6
# A dissolve's middle differs from the blend of its ends by less than this share of their distance.
_MOST_UNBLENDED = 0.36
_HALF_REPLACEMENTS_S = (0.13, 0.25, 0.5)
# In a replacement, the colours change by at least this much of 1, and so many times as much as beside it.
_LEAST_RECOLOURING = 0.6
_CALMER = 2.5


def find_shots(video: Video | str | Path) -> pd.DataFrame:
    """`first_frame, last_frame` of each shot, counted from 0. Every frame is in one shot.

    A dissolve or a wipe is divided at its middle. In a fade, the new shot begins after the blank picture.
    """
    video = given_video(video)
    count = len(video.frame_times_s)
    frames = track(read_frames(video, READ_PX), f"Finding the shots of {video.id}", count)
    first = first_frames(video, [thumbnail(pixels) for pixels in frames])
    return pd.DataFrame({"first_frame": first, "last_frame": np.r_[first[1:], count] - 1})


def first_frames(video: Video, thumbnails: Sequence[NDArray]) -> NDArray:
    """Of the shots, from the thumbnail of every frame."""
    cuts, gradual = transitions(np.array(thumbnails[: len(video.frame_times_s)]), video.frames_per_s)
    return np.array(sorted({0, *cuts, *gradual}))


def thumbnail(pixels: NDArray) -> NDArray:
    """By row, column and colour."""
    return cv2.resize(pixels, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA)[..., :3]


def transitions(frames: NDArray, frames_per_s: float) -> tuple[list[int], list[int]]:
    """Among these thumbnails, those that begin a shot: after a cut, and amid a gradual change."""
    contrast = np.array([cv2.meanStdDev(frame)[1].max() for frame in frames])
    cuts = _cuts(frames, contrast, max(round(_LONGEST_FLASH_S * frames_per_s), 1))
    is_break = _is_fading(contrast) | _is_fading(contrast[::-1])[::-1]
    is_break[cuts] = True
    gradual: list[int] = []
    for found, apart_s in (
        (_fades(contrast, cuts), _TRANSITION_S),
        (_dissolves(frames, is_break, frames_per_s), _TRANSITION_S),
        (_replacements(frames, is_break, frames_per_s), 2 * max(_HALF_REPLACEMENTS_S)),
    ):
        for at in found:
            if all(abs(at - other) > apart_s * frames_per_s for other in gradual):
                gradual.append(at)
    return cuts, gradual


def _change(frames: NDArray, before: NDArray, after: NDArray) -> NDArray:
    """For pairs of frame numbers, the mean difference that is left when each block is allowed to move."""
    changes = [np.empty(0)]
    blocks = _HEIGHT // _BLOCK_HEIGHT, _BLOCK_HEIGHT, _WIDTH // _BLOCK_WIDTH, _BLOCK_WIDTH, 3, -1
    for start in range(0, len(before), _PAIRS_AT_ONCE):
        # With the pairs along the last axis, each step is one long run through memory.
        one, other = (
            np.moveaxis(frames[numbers[start : start + _PAIRS_AT_ONCE]], 0, -1).astype(np.int16, order="C")
            for numbers in (before, after)
        )
        padded = np.pad(one, [(_SEARCH_PX, _SEARCH_PX), (_SEARCH_PX, _SEARCH_PX), (0, 0), (0, 0)], "edge")
        least = np.iinfo(np.int16).max
        for down, across in product(range(2 * _SEARCH_PX + 1), repeat=2):
            difference = np.abs(padded[down : down + _HEIGHT, across : across + _WIDTH] - other)
            least = np.minimum(least, difference.reshape(blocks).sum(axis=(1, 3, 4), dtype=np.int16))
        changes.append(np.sum(least, axis=(0, 1)) / frames[0].size)
    return np.concatenate(changes)


def _cuts(frames: NDArray, contrast: NDArray, flash_frames: int) -> list[int]:
    numbers = np.arange(len(frames))
    change = np.r_[0, _change(frames, numbers[:-1], numbers[1:])]
    least = np.clip(
        _LEAST_CUT_SHARE * np.maximum(contrast, np.roll(contrast, 1)), _LEAST_FAINT_CUT, _LEAST_CUT
    )
    cuts = []
    for at in np.flatnonzero(change >= least):
        sides = change[max(at - _AROUND_FRAMES, 1) : at], change[at + 1 : at + 1 + _AROUND_FRAMES]
        # The largest change on a side may be another cut, and most may be 0 where frames are repeated.
        around = np.mean([np.sort(side)[-2] for side in sides if len(side) > 1] or [0])
        are_unlike = _are_unlike(_pattern(frames[at - 1 : at]), _pattern(frames[at : at + 1]))[0]
        stands_out = change[at] >= around * (_UNLIKE_CUT_RATIO if are_unlike else _CUT_RATIO)
        # A single frame that mixes two shots is no shot.
        is_peak = change[at] == change[at - 1 : at + 2].max()
        if stands_out and is_peak and not _is_flash(frames, at, change[at], flash_frames):
            cuts.append(int(at))
    return cuts


def _is_flash(frames: NDArray, at: int, change: float, flash_frames: int) -> bool:
    """Whether a picture from just before the change comes back just after it."""
    later = np.arange(at, min(at + flash_frames + 1, len(frames)))
    earlier = np.arange(max(at - 1 - flash_frames, 0), at)
    before = np.r_[np.full(len(later), at - 1), earlier]
    after = np.r_[later, np.full(len(earlier), at)]
    return bool(_change(frames, before, after).min() < change / _UNLIKE_CUT_RATIO)


def _fades(contrast: NDArray, cuts: list[int]) -> list[int]:
    """The end of each blank stretch that is faded into and out of."""
    ends = []
    edges = np.flatnonzero(np.diff(np.r_[False, contrast < _BLANK_SD, False]))
    for first, stop in edges.reshape(-1, 2):
        if first < 2 or stop > len(contrast) - 2 or any(first - 1 <= cut <= stop + 1 for cut in cuts):
            continue
        # Beside a flash the picture is whole, and beside a fade it is faint.
        if max(contrast[first - 1], contrast[stop]) < 6 * _BLANK_SD:
            ends.append(int(stop))
    return ends


def _is_fading(contrast: NDArray) -> NDArray:
    """The blank frames, and those that gain in contrast one after another from a blank one."""
    is_fading = contrast < _BLANK_SD
    for at in np.flatnonzero(contrast[1:] > _FADING * contrast[:-1]) + 1:
        is_fading[at] |= is_fading[at - 1]
    return is_fading


def _dissolves(frames: NDArray, is_break: NDArray, frames_per_s: float) -> list[int]:
    """Frames that blend an earlier and a later picture which have little in common, clearest first."""
    candidates = []
    for half in {max(round(half_s * frames_per_s), 2) for half_s in _HALF_DISSOLVES_S}:
        middles = _unbroken(is_break, half)
        for start in range(0, len(middles), _PAIRS_AT_ONCE):
            own = middles[start : start + _PAIRS_AT_ONCE]
            unblended = _unblended(*(_pattern(frames[own + shift]) for shift in (-half, 0, half)))
            is_blend = unblended < _MOST_UNBLENDED
            own, unblended = own[is_blend], unblended[is_blend]
            change = _change(frames, own - half, own + half)
            is_large = change >= _LEAST_DISSOLVE
            strength = change * (1 - unblended / _MOST_UNBLENDED)
            candidates += [
                (one, int(at), half) for one, at in zip(strength[is_large], own[is_large], strict=True)
            ]
    return _clearest(candidates)


def _replacements(frames: NDArray, is_break: NDArray, frames_per_s: float) -> list[int]:
    """Frames amid a change of both pattern and colours, between two calmer stretches: wipes and the like."""
    colours = np.array([_colours(frame) for frame in frames])

    def apart(one: NDArray, other: NDArray) -> NDArray:
        return np.linalg.norm(colours[one] - colours[other], axis=1) / np.sqrt(2)

    candidates = []
    for half in {max(round(half_s * frames_per_s), 2) for half_s in _HALF_REPLACEMENTS_S}:
        calm = max(half // 2, 2)
        middles = _unbroken(is_break, half + calm)
        before, after = middles - half, middles + half
        change = apart(before, after)
        beside = np.maximum(apart(before - calm, before), apart(after, after + calm))
        for at in np.flatnonzero((change > _LEAST_RECOLOURING) & (change > _CALMER * beside)):
            if _are_unlike(_pattern(frames[before[at], None]), _pattern(frames[after[at], None]))[0]:
                # The middle is where the picture is as far from one end as from the other.
                span = np.arange(before[at], after[at] + 1)
                middle = span[np.argmax(apart(span, span[:1]) > apart(span, span[-1:]))]
                candidates.append((change[at] / (beside[at] + 0.05), int(middle), half))
    return _clearest(candidates)


def _colours(frame: NDArray) -> NDArray:
    """The roots of a histogram's shares, between which a straight distance is Hellinger's."""
    counts = cv2.calcHist([frame], [0, 1, 2], None, [6, 6, 6], [0, 256] * 3)
    return np.sqrt(counts.ravel() / (_WIDTH * _HEIGHT))


def _unbroken(is_break: NDArray, half_window: int) -> NDArray:
    """The frames that have no break within this many frames."""
    breaks_so_far = np.r_[0, np.cumsum(is_break)]
    middles = np.arange(half_window, len(is_break) - half_window)
    return middles[breaks_so_far[middles + half_window + 1] == breaks_so_far[middles - half_window]]


def _clearest(candidates: list[tuple[float, int, int]]) -> list[int]:
    """Of changes given by strength, middle and half their length, the middles of those that lie apart."""
    found: list[tuple[int, int]] = []
    for _, at, half in sorted(candidates, reverse=True):
        if all(abs(at - other) > half + other_half for other, other_half in found):
            found.append((at, half))
    return [at for at, _ in found]


def _pattern(frames: NDArray) -> NDArray:
    """A row for each picture, without its mean colour."""
    planes = np.moveaxis(frames, 3, 1).astype(np.float32, order="C")
    planes -= planes.mean(axis=(2, 3), keepdims=True)
    return planes.reshape(len(frames), -1)


def _are_unlike(one: NDArray, other: NDArray) -> NDArray:
    return (one * other).sum(axis=1) < _UNLIKE * np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)


def _unblended(before: NDArray, middle: NDArray, after: NDArray) -> NDArray:
    """How far each middle pattern is from the mean of its ends, as a share of their distance."""
    # A blend has less contrast than its ends, which a thing that moves across the picture has not.
    is_fainter = middle.var(axis=1) < 0.9 * (before.var(axis=1) + after.var(axis=1)) / 2
    distance = np.maximum(np.linalg.norm(before - after, axis=1), 1)
    unblended = np.linalg.norm(middle - (before + after) / 2, axis=1) / distance
    return np.where(_are_unlike(before, after) & is_fainter, unblended, np.inf)
