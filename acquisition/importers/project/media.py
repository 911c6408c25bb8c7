"""Matches what the recordings name to pictures and videos, and brings those into the study."""

import math
import re
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain, count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ....core.errors import UserError
from ....core.files import file_hash, replacing
from ....stimuli.catalogue import Catalogue
from ....stimuli.names import file_id
from ....stimuli.still.pages import find_pages
from ....stimuli.video import VIDEO_SUFFIXES, open_video
from ..export import Showing
from .inputs import MEDIA_SUFFIXES, files_under, is_media
from .outcome import StimulusOutcome
from .settings import MediaKind, StudySettings

_LONGEST_NAME_BYTES = 120


class Medium(NamedTuple):
    """One of the study's stimuli."""

    id: str
    name: str
    path: Path
    # The kind of trial that shows it.
    kind: str


class MediaMatch(NamedTuple):
    medium: Medium | None
    outcome: StimulusOutcome


class MediaLibrary:
    def __init__(self, settings: StudySettings, chosen: list[Path], nearby: list[Path]) -> None:
        """The files that the user has `chosen` as stimuli go before those `nearby` the recordings."""
        self._settings = settings
        self._chosen, self._nearby = _FileIndex(chosen), _FileIndex(nearby)
        self._projects: dict[Path | None, _FileIndex] = {None: _FileIndex([])}
        self._matches: dict[tuple[object, ...], MediaMatch] = {}
        self._hash = cache(file_hash)
        self._media: list[Medium] = []
        for one in Catalogue(settings.study).listed if settings.study else ():
            if one.source and one.use in ("ad", "page"):
                kind = "reading" if one.use == "page" else _trial_kind(one.source[0])
                self._media.append(Medium(one.id, one.name, one.source[0], kind))

    @property
    def outcomes(self) -> list[StimulusOutcome]:
        return list(dict.fromkeys(match.outcome for match in self._matches.values()))

    def match(self, showing: Showing, media_folder: Path | None) -> Medium | None:
        key = (showing.name, showing.file, showing.kind, media_folder)
        if key not in self._matches:
            try:
                self._matches[key] = self._match(showing, media_folder)
            except UserError as error:
                self._matches[key] = MediaMatch(
                    None, StimulusOutcome(showing.name, reason=str(error).rstrip("."))
                )
        return self._matches[key].medium

    def _match(self, showing: Showing, media_folder: Path | None) -> MediaMatch:
        if media_folder and media_folder not in self._projects:
            files = files_under(media_folder, self._settings.folder) if media_folder.is_dir() else []
            self._projects[media_folder] = _FileIndex(filter(is_media, files))
        indexes = (self._chosen, self._projects[media_folder], self._nearby)
        if files := next(filter(None, (index.find(showing) for index in indexes)), None):
            if len(files) > 1 and len(set(map(self._hash, files))) > 1:
                raise UserError(f"{files[0]} and {files[1]} both fit its name. Rename or move one")
            source = files[0]
            medium = self._brought_in(source, stimulus_name(showing.name))
        else:
            medium = self._in_study(showing)
            source = medium.path
        return MediaMatch(medium, StimulusOutcome(showing.name, medium.id, source))

    def _in_study(self, showing: Showing) -> Medium:
        for name in [showing.name, *_written_names(showing)]:
            wanted = _name_key(stimulus_name(name))
            found = [one for one in self._media if _name_key(one.name) == wanted]
            found = [one for one in found if _is_of_kind(one.path, showing)]
            if found:
                return min(found, key=lambda one: one.name != stimulus_name(name))
        if showing.kind == "other":
            raise UserError("it is no picture or video")
        if showing.name.lower().endswith(".vcl"):
            raise UserError(
                "this draw list names the pictures, and is missing from Experiment Builder's runtime folder"
            )
        raise UserError(f"no picture or video is named {_last_part(showing.file or showing.name)}")

    def _brought_in(self, source: Path, name: str) -> Medium:
        kind: MediaKind = "video" if _trial_kind(source) == "video" else "picture"
        folder = self._settings.media_folder(kind)
        if medium := self._earlier_copy(source, name, folder):
            return medium
        measure(source)  # A file that cannot be opened is refused before the study changes.
        self._settings.require_block(kind)
        taken = {one.name.casefold() for one in self._media}
        taken |= {path.stem.casefold() for path in folder.iterdir()}
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        name = next(one for one in names if one.casefold() not in taken)
        path = folder / f"{name}{source.suffix.lower()}"
        with replacing(path) as temporary:
            shutil.copyfile(source, temporary)
        self._media.append(Medium(name, name, path, _trial_kind(path)))
        return self._media[-1]

    def _earlier_copy(self, source: Path, name: str, folder: Path) -> Medium | None:
        """The study's stimulus that is this file, or has its content."""
        own_name = re.compile(rf"{re.escape(name)}( \(\d+\))?")
        size = source.stat().st_size
        for one in self._media:
            if one.path == source.resolve():
                return one
            # A project may show one file as several stimuli, which stay apart.
            if one.path.parent == folder and not own_name.fullmatch(one.name):
                continue
            if one.path.stat().st_size == size and self._hash(one.path) == self._hash(source):
                return one
        return None


def measure(path: Path, name: str = "") -> tuple[tuple[float, float], float]:
    """Its size in pixels, and how long it can last. `name` picks the page of a PDF."""
    if _trial_kind(path) == "video":
        video = open_video(path, cut_ok=True)
        return video.size_px, video.duration_s
    return max(find_pages([path]), key=lambda page: page.id == name).size_px, math.inf


class _FileIndex:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in sorted(paths):
            self._by_name[_name_key(file_id(path))].append(path)

    def find(self, showing: Showing) -> list[Path]:
        """The files that fit best. One may have been converted since, as from AVI to MP4."""
        for name in _written_names(showing):
            fitting = self._by_name.get(_name_key(_without_suffix(_last_part(name))), [])
            fitting = [path for path in fitting if _is_of_kind(path, showing)]
            if fitting:
                return _most_alike(fitting, name)
        return []


def _written_names(showing: Showing) -> list[str]:
    """The likeliest first. A picture may have been made of what is none, such as intro.rtf."""
    names = list(filter(None, (showing.file, showing.name)))
    return [*names, *(re.sub(r"\.[a-zA-Z]{3,4}$", "", name) for name in names)]


def _most_alike(paths: list[Path], written: str) -> list[Path]:
    """Those that have the most of what was written: the very name, its ending and its folders."""
    parts = [part.casefold() for part in PureWindowsPath(written).parts]

    def likeness(path: Path) -> tuple[int, bool]:
        same_from_end = 0
        for own, part in zip(reversed(path.parts), reversed(parts), strict=False):
            if own.casefold() != part:
                break
            same_from_end += 1
        return same_from_end, file_id(path) == _without_suffix(_last_part(written))

    best = max(map(likeness, paths))
    return [path for path in paths if likeness(path) == best]


def _trial_kind(path: Path) -> str:
    return "video" if path.suffix.lower() in VIDEO_SUFFIXES else "still"


def _is_of_kind(path: Path, showing: Showing) -> bool:
    """A video's thumbnail has its name, and must not stand in for it."""
    written = Path(_last_part(showing.file or showing.name))
    if showing.kind == "video" or (is_media(written) and _trial_kind(written) == "video"):
        return _trial_kind(path) == "video"
    if showing.kind == "picture" or is_media(written):
        return _trial_kind(path) == "still"
    return True


def _last_part(name: str) -> str:
    """A file's name without its folders. In any other name, a slash is only a sign."""
    return PureWindowsPath(name).name if name.lower().endswith(MEDIA_SUFFIXES) else name


def _without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(MEDIA_SUFFIXES) else name


def _name_key(name: str) -> str:
    """Without case, and with spaces, hyphens and underscores alike. A spreadsheet leaves 007 as 7."""
    key = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()
    return key.lstrip("0") if key.isdecimal() else key


def stimulus_name(name: str) -> str:
    """What the study calls it: the project's own name, as far as a file can have that on any system."""
    name = unicodedata.normalize("NFC", _without_suffix(_last_part(name)))
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", name)
    name = name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(". ") or "stimulus"
    is_reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name, re.IGNORECASE)
    return f"_{name}" if is_reserved else name
