"""Looks for the sought picture all over a frame, at every size and turn.

Templates of edge points collect votes on a coarse grid, as in Hinterstoisser et al. (2012). The best places
are then fitted, and the best of those are compared closely.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .alignment import Sighting, best_of, field_of, fitted, moves_of, shifted
from .edges import TEMPLATES, climb, scan
from .pyramid import Pyramid
from .sought import ScaledPicture, Sought

# Each of these rounds tries other sizes, turns and foreshortenings. Together they leave no gaps.
ROUNDS = 4
# By round: how foreshortened a nearly upright picture is also tried, as a share of its width.
_WIDTH_SHARES = (0.8, 1.2, 0.68, 0.88)
_SMALLEST_WIDTH_PX = 42
_SMALLEST_LONG_PX = 32
_SIZES_PER_OCTAVE = 5
_NEARLY_UPRIGHT = np.radians(36)
# So many of a template's points vote, each for one of these directions in a cell of this side.
_VOTERS = 32
_DIRECTIONS = 8
_CELL_PX = 2
# Votes have no sign, so this stands for none.
_NO_VOTE = 12
# So many of a template's points are fitted.
_TEMPLATE_POINTS = 96
# In a frame of more pixels than this, the finest level is costly to search.
_COSTLY_PX = 5e5
# So many places of the finest level are fitted, and the best are compared until so many have failed.
_FITTED = 150
_COMPARED = 10
_MOST_CANDIDATES = 60
# Between these likenesses a fit is worth a second try, until so many places have failed.
_PROMISING = 0.3
_CONVINCING = 0.9
_MISSES_WITH_RETRY = 3


class _Candidate(NamedTuple):
    agreement: float
    placement: NDArray


class _Template(NamedTuple):
    model: ScaledPicture
    # From the model's pixels to those of its level, without the shift.
    pose: NDArray
    # The model's points, with their normals turned.
    points: NDArray


class _Level(NamedTuple):
    templates: list[_Template]
    # By template and point: its plane of votes, and its row and column of cells from the middle.
    voters: NDArray


class Search:
    """For frames of one size."""

    def __init__(self, sought: Sought, size_px: tuple[int, int]) -> None:
        self.sought = sought
        self._size_px = size_px
        self._rounds: dict[int, dict[int, _Level]] = {}

    def sightings(self, frame: Pyramid, round_number: int, least_likeness: float) -> list[Sighting]:
        """The most alike first. Several may be of one place."""
        round_number %= ROUNDS
        if round_number not in self._rounds:
            self._rounds[round_number] = self._levels(round_number)
        levels = self._rounds[round_number]

        def in_level(number: int, pixels: NDArray) -> list[_Candidate]:
            found = _candidates(field_of(self.sought, pixels), levels[number], _FITTED // (1 + number))
            to_frame = np.diag([2**number, 2**number, 1])
            return [_Candidate(one.agreement, to_frame @ one.placement) for one in found]

        # The finest level takes as long as all the others, so more threads would not help.
        with ThreadPoolExecutor(2) as threads:
            candidates = list(chain(*threads.map(in_level, levels, map(frame.level, levels))))
        sightings = []
        misses = 0
        for _, placement in _apart(candidates):
            sighting = fitted(self.sought, frame, placement / placement[2, 2])
            if _PROMISING < sighting.likeness < _CONVINCING and misses < _MISSES_WITH_RETRY:
                sighting = best_of(sighting, fitted(self.sought, frame, sighting.placement, thorough=True))
            if sighting.likeness >= least_likeness:
                sightings.append(sighting)
            else:
                misses += 1
            if misses == _COMPARED:
                break
        return sorted(sightings, key=lambda one: -one.likeness)

    def _levels(self, round_number: int) -> dict[int, _Level]:
        """Each size is sought at the coarsest level of the pyramid at which the picture keeps its form."""
        sought = self.sought
        # The sizes below are of the picture's longer side. `unit` has both sides as shares of that.
        unit = sought.size_at(1)
        whole_width = unit[0] * np.ptp(sought.extent[:, 0])
        smallest_px = max(min(_SMALLEST_WIDTH_PX / whole_width, 64), _SMALLEST_LONG_PX, 4 / unit.min())
        largest_px = 1.2 * min(max(self._size_px), min(self._size_px) / unit.min())
        # It keeps its form down to this size, at which its shorter side has some 9 pixels.
        least_px = np.clip(9 / unit.min(), 36, max(72, 6 / unit.min()))
        # Odd rounds try the sizes between those of even ones.
        first_step = 0.5 if round_number % 2 else 0.0
        steps = np.arange(first_step, _SIZES_PER_OCTAVE * np.log2(largest_px / smallest_px))
        by_level: dict[int, list[_Template]] = {}
        for long_px in smallest_px * 2 ** (steps / _SIZES_PER_OCTAVE):
            number = max(int(np.log2(long_px / least_px)), 0)
            model = sought.model(long_px / 2**number)
            if len(model.points):
                is_costly = number == 0 and math.prod(self._size_px) > _COSTLY_PX
                by_level.setdefault(number, []).extend(_templates(model, round_number, is_costly))
        return {
            number: _Level(templates, np.array([_voters(one) for one in templates]))
            for number, templates in by_level.items()
        }


def _templates(model: ScaledPicture, round_number: int, is_costly: bool) -> list[_Template]:
    """Where the search is costly, a round tries only half of the turns that are far from upright."""
    count = 4 * round(np.clip(max(model.size_px) / 4.4, 9, 16))
    # The last two rounds try the turns between those of the first two.
    offset = 0.5 if round_number >= 2 else 0.0
    turns = (np.arange(count) + offset) * 2 * np.pi / count - np.pi
    is_upright = abs(turns) <= _NEARLY_UPRIGHT
    is_due = ~is_upright
    if is_costly:
        is_due &= np.arange(count) % 2 == round_number % 2
    shapes = [
        (0.0, 1.0),
        *product(turns[is_upright], (1.0, _WIDTH_SHARES[round_number])),
        *product(turns[is_due], (1.0,)),
    ]
    templates = []
    for turn, width_share in shapes:
        cos, sin = np.cos(turn), np.sin(turn)
        pose = np.array([[cos * width_share, -sin, 0], [sin * width_share, cos, 0], [0, 0, 1]])
        points = model.points[:_TEMPLATE_POINTS].copy()
        normals = points[:, 2:4] @ np.linalg.inv(pose[:2, :2])
        points[:, 2:4] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        templates.append(_Template(model, pose, points))
    return templates


def _voters(template: _Template) -> NDArray:
    points = np.resize(template.points, (_VOTERS, 5))
    x, y = template.pose[:2, :2] @ points[:, :2].T / _CELL_PX
    direction = np.rint(np.arctan2(points[:, 3], points[:, 2]) * _DIRECTIONS / (2 * np.pi)) % _DIRECTIONS
    plane = points[:, 4]
    return np.rint(np.c_[plane * _DIRECTIONS + direction, y, x]).astype(np.int64)


def _votes(field: NDArray, border: int) -> NDArray:
    """By plane and direction, and cell: how much more of an edge faces that way than in the cells around."""
    rows, columns = (max(side // _CELL_PX, 1) for side in field.shape[2:])
    votes = np.full((len(field) * _DIRECTIONS, rows + 2 * border, columns + 2 * border), _NO_VOTE, np.uint8)
    for at, inner in enumerate(votes[:, border:-border, border:-border]):
        across, down = field[at // _DIRECTIONS]
        angle = 2 * np.pi * at / _DIRECTIONS
        cos, sin = np.cos(angle), np.sin(angle)
        facing = cv2.addWeighted(across, cos, down, sin, -128 * (cos + sin) - 25)
        spread = cv2.dilate(facing, np.ones((3, 3)))[: _CELL_PX * rows, : _CELL_PX * columns]
        cells = cv2.resize(spread, (columns, rows), interpolation=cv2.INTER_NEAREST)
        inner[:] = cv2.addWeighted(cells, 0.19, cv2.blur(cells, (7, 7)), -0.12, _NO_VOTE)
    return votes


def _candidates(field: NDArray, level: _Level, count: int) -> list[_Candidate]:
    """The best places in one level."""
    border = int(abs(level.voters[..., 1:]).max()) + 1
    votes = _votes(field, border)
    _, height, stride = votes.shape
    offsets = (level.voters + (0, border, border)) @ np.array([height * stride, stride, 1])
    packed = np.zeros((height - 2 * border, stride), np.uint32)
    scan(votes.ravel(), offsets.astype(np.uint64), np.zeros(4096, np.uint16), packed.ravel()[: -2 * border])
    best = (packed[:, : -2 * border] // TEMPLATES).astype(np.uint16)
    which = packed % TEMPLATES
    is_peak = (best == cv2.dilate(best, np.ones((3, 3)))) & (best > _VOTERS * (_NO_VOTE + 2))
    rows, columns = np.nonzero(is_peak)
    candidates = []
    chosen = np.argsort(best[rows, columns], kind="stable")[::-1][:count]
    for row, column in np.c_[rows, columns][chosen]:
        template = level.templates[which[row, column]]
        pose = shifted(_CELL_PX * column, _CELL_PX * row) @ template.pose
        size_px = template.model.size_px
        moves_without_tilts = moves_of(size_px)[:6]
        agreement = climb(field, template.points, pose, moves_without_tilts, np.array([1.0, 0.5]))
        candidates.append(_Candidate(agreement, pose @ np.diag([*size_px, 1])))
    return candidates


def _apart(candidates: list[_Candidate]) -> list[_Candidate]:
    """The best first, without those that have come to the same place as a better one."""
    ranked = sorted(candidates, key=lambda one: -one.agreement)
    placements = np.array([placement[:2].ravel() for _, placement in ranked]).reshape(-1, 6)
    is_left = np.ones(len(ranked), bool)
    kept = []
    while is_left.any() and len(kept) < _MOST_CANDIDATES:
        best = int(is_left.argmax())
        kept.append(ranked[best])
        size_px = np.hypot(*placements[best].reshape(2, 3)[:, :2]).max()
        is_left &= abs(placements - placements[best]).max(axis=1) > 0.1 * size_px
    return kept
