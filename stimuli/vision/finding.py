"""Finds a logo or a pack shot in a video, on a page or in a still."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from ...core.errors import UserError
from ...core.progress import track
from ..still.pages import PAGE_SUFFIXES, Page, find_pages, render_page
from ..video import Video
from ..video.reader import given_video
from .alignment import Sighting, best_of, box_of, fitted, nearby, shifted
from .boxes import area, box_table, bridged, intersection, within
from .footage import Footage
from .pyramid import Pyramid
from .search import ROUNDS, Search
from .sought import Sought

# The likeness at which the picture is found, and that at which it is kept in sight from the frame before.
_FOUND = 0.78
_KEPT = 0.45
# Below this, or so far below the best of its appearance, it is unsure and counts only between sure frames.
_SURE = 0.62
_MOST_DROP = 0.25
# Larger frames and pages are scaled down to this many pixels.
_MOST_FRAME_PX = 1920 * 1080
_MOST_PAGE_PX = 6e6
# The time between searches of the whole frame: for the smallest frames, and for the largest.
_SEARCH_EVERY_S = 0.2, 0.45
_LONGEST_GAP_FRAMES = 3
# A place that has been unsure for this long is more likely something else.
_LONGEST_UNSURE_FRAMES = 25
# A fit that loses more likeness than this from the frame before is tried again nearby.
_SUSPECT_DROP = 0.05

# Its sightings, by frame.
_Appearance = dict[int, Sighting]


def find_picture(video: Video | Page | str | Path, picture: Image.Image | str | Path) -> pd.DataFrame:
    """`frame, x_px, y_px, width_px, height_px, unsure`, with a row for each frame that shows the picture.

    Where it shows twice, the row is that of the larger. In place of a video, an image or a PDF may be given:
    its pages are then the frames, and each place on a page has a row.
    """
    if isinstance(video, Page):
        return find_on_pages([video], Sought(picture))
    if isinstance(video, str | Path) and Path(video).suffix.lower() in PAGE_SUFFIXES:
        if not Path(video).is_file():
            raise UserError(f"There is no file {video}.")
        pages = find_pages([Path(video)])
        return find_on_pages(track(pages, "Looking for the picture"), Sought(picture))
    table = find_in_video(given_video(video), Sought(picture)).drop(columns="appearance")
    largest_first = table.iloc[np.argsort(-table["width_px"] * table["height_px"], kind="stable")]
    return largest_first.drop_duplicates("frame").sort_values("frame", ignore_index=True)


def find_on_pages(pages: Iterable[Page], sought: Sought) -> pd.DataFrame:
    numbers, boxes = [], []
    for number, page in enumerate(pages):
        scale = min(np.sqrt(_MOST_PAGE_PX / np.prod(page.size_px)), 1)
        size_px = page.size_at(page.size_px[1] * scale)
        frame = Pyramid(np.asarray(render_page(page, size_px).convert("RGBA")))
        search = Search(sought, size_px)
        sightings = [one for at in range(ROUNDS) for one in search.sightings(frame, at, _FOUND)]
        own: list[NDArray] = []
        for sighting in sorted(sightings, key=lambda one: -one.likeness):
            box = box_of(sought, sighting.placement)
            if not _is_among(box, own):
                own.append(box)
        numbers += [number] * len(own)
        boxes += [within(box * page.size_px[1] / size_px[1], page.size_px) for box in own]
    return box_table(np.array(numbers, int), np.reshape(boxes, (-1, 4)).round(2), False)


def find_in_video(video: Video, sought: Sought) -> pd.DataFrame:
    """With a row for each `appearance` in each frame. One lasts as long as the picture stays in sight."""
    scale = min(np.sqrt(_MOST_FRAME_PX / np.prod(video.size_px)), 1)
    with closing(Footage(video, scale)) as footage:
        scan = _Scan(footage, sought)
        for number in track(range(len(video.frame_times_s)), f"Looking for the picture in {video.id}"):
            scan.advance(number)
    # It gives the result its columns where nothing is found.
    empty = box_table(np.zeros(0, int), np.zeros((0, 4)), False).assign(appearance=0)
    tables = [
        _appearance_table(video, sought, appearance, scale).assign(appearance=at)
        for at, appearance in enumerate(scan.appearances)
    ]
    return pd.concat([empty, *tables]).dropna(ignore_index=True)


def _appearance_table(video: Video, sought: Sought, appearance: _Appearance, scale: float) -> pd.DataFrame:
    """From its first sure frame to its last, with short gaps bridged."""
    frames = np.arange(min(appearance), max(appearance) + 1)
    boxes = np.full((len(frames), 4), np.nan)
    likeness = np.zeros(len(frames))
    for number, sighting in appearance.items():
        boxes[number - frames[0]] = box_of(sought, sighting.placement) / scale
        likeness[number - frames[0]] = sighting.likeness
    boxes = within(bridged(boxes, _LONGEST_GAP_FRAMES), video.size_px).round(2)
    is_sure = likeness >= max(_SURE, likeness.max() - _MOST_DROP)
    sure = np.flatnonzero(is_sure)
    return box_table(frames, boxes, ~is_sure).iloc[sure[0] : sure[-1] + 1]


def _is_among(box: NDArray, others: list[NDArray]) -> bool:
    return any(area(intersection(box, other)) > 0.5 * min(area(box), area(other)) for other in others)


class _Scan:
    """Searches a frame now and then, and follows whatever it finds through the frames before and after."""

    def __init__(self, footage: Footage, sought: Sought) -> None:
        self._footage = footage
        self._sought = sought
        self._search = Search(sought, footage.size_px)
        every_s = np.interp(np.prod(footage.size_px), (0, _MOST_FRAME_PX), _SEARCH_EVERY_S)
        self._every = max(round(every_s * footage.video.frames_per_s), 1)
        self._searches = 0
        self.appearances: list[_Appearance] = []
        self._current: list[_Appearance] = []
        self._boxes: dict[int, list[NDArray]] = {}

    def advance(self, number: int) -> None:
        last = len(self._footage.video.frame_times_s) - 1
        is_due = number % self._every == self._every // 2 or number in (0, last)
        if not (is_due or self._current):
            return
        frame = Pyramid(self._footage[number])
        for appearance in self._current:
            is_seen = self._extend(appearance, frame, number, 1)
            if not is_seen and number - 1 in appearance:
                is_due = True  # a picture that has just gone may have jumped
        self._current = [one for one in self._current if _is_recent(one, number + 1, 1)]
        if is_due:
            self._searches += 1
            for sighting in self._search.sightings(frame, self._searches, _FOUND):
                appearance = {}
                if self._add(appearance, number, sighting):
                    self.appearances.append(appearance)
                    self._current.append(appearance)
                    self._trace_back(appearance, number)

    def _trace_back(self, appearance: _Appearance, start: int) -> None:
        for number in range(start - 1, -1, -1):
            if not _is_recent(appearance, number, -1):
                break
            self._extend(appearance, Pyramid(self._footage[number]), number, -1)

    def _add(self, appearance: _Appearance, number: int, sighting: Sighting) -> bool:
        """Unless another appearance has that place."""
        box = box_of(self._sought, sighting.placement)
        others = self._boxes.setdefault(number, [])
        if _is_among(box, others):
            return False
        others.append(box)
        appearance[number] = sighting
        return True

    def _extend(self, appearance: _Appearance, frame: Pyramid, number: int, step: int) -> bool:
        """Looks where its last sightings lead one to expect it, and then around there."""
        last = next(at for at in _leading_to(number, step) if at in appearance)
        placement, likeness = appearance[last]
        before_last = appearance.get(last - step, appearance[last])
        speed_px = (placement - before_last.placement)[:2, 2]
        x, y = speed_px * abs(number - last)
        expected = shifted(x, y) @ placement
        sighting = fitted(self._sought, frame, expected)
        if sighting.likeness < max(likeness - _SUSPECT_DROP, _FOUND):
            elsewhere = nearby(self._sought, frame, expected)
            sighting = best_of(sighting, fitted(self._sought, frame, elsewhere, thorough=True))
        recent = (appearance.get(number - step * back, sighting) for back in range(_LONGEST_UNSURE_FRAMES))
        if sighting.likeness >= _KEPT and any(one.likeness >= _SURE for one in recent):
            return self._add(appearance, number, sighting)
        return False


def _leading_to(number: int, step: int) -> range:
    """The frames from which an appearance may go on to this one, the nearest first."""
    return range(number - step, number - step * (_LONGEST_GAP_FRAMES + 2), -step)


def _is_recent(appearance: _Appearance, number: int, step: int) -> bool:
    return any(at in appearance for at in _leading_to(number, step))
