"""What the Regions page may ask for. It names each stimulus as regions.toml does."""

import math
import shutil
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL.Image import Image
from starlette.responses import Response

from ...configs.model import validate
from ...configs.regions import Marking, Region, Regions, load_regions, save_regions
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.files import file_hash
from ...core.locking import study_lock
from ...stimuli.catalogue import Catalogue
from ...stimuli.shown.store import digest
from ...stimuli.still.moved_marks import follow_pages, with_contents
from ...stimuli.still.pages import render_page
from ...stimuli.still.proposals import propose
from ...stimuli.stimulus import StillStimulus, VideoStimulus
from ...stimuli.video import Video
from ...stimuli.video.reader import still
from ...stimuli.video.shots import find_shots
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import jpeg_response
from .contents import Markable, about_stimuli, asked_issues, file_stamp, markable_stimuli, with_records
from .following import followed_keyframes, keyframe_times_s
from .saved_pages import picture_saved_pages, unpictured

_SMALLEST_PX = 16
# A saved web page is long and narrow.
_LONGEST_PX = 16_000
_MOST_PIXELS = 12_000_000
# The page never sees a marking's `content`, so that two windows' markings are equal if their drawings are.
_CONTENTS = {"stimuli": {"__all__": {"content"}}}


@dataclass(frozen=True)
class StudySnapshot:
    """The study as it was on disk at one moment."""

    study: Study
    regions: Regions
    regions_hash: str
    catalogue: Catalogue
    stimuli: Markable

    @property
    def version(self) -> str:
        """Changes with regions.toml, the list of stimuli, or any of their files."""
        listed = [
            (name, one.block, one.use, one.ad, one.version, file_stamp(one))
            for name, one in self.stimuli.items()
        ]
        return digest(self.regions_hash, listed, [block.name for block in unpictured(self.study)])

    def __getitem__(self, name: str) -> StillStimulus | VideoStimulus:
        if name not in self.stimuli:
            raise UserError(f"The study no longer has '{name}'.")
        return self.stimuli[name]


def read_snapshot(folder: Path, before: StudySnapshot | None = None) -> StudySnapshot:
    path = folder / "regions.toml"
    regions_hash = file_hash(path) if path.exists() else ""
    study = load_study(folder)
    regions = before.regions if before and before.regions_hash == regions_hash else load_regions(folder)
    catalogue = Catalogue(study, regions)
    return StudySnapshot(study, regions, regions_hash, catalogue, markable_stimuli(catalogue))


class RegionEditor:
    def __init__(self, opened: OpenStudy) -> None:
        self._opened = opened
        self._path = opened.folder / "regions.toml"
        self._saving = threading.Lock()
        self._latest: StudySnapshot | None = None
        self._written_hash = ""
        self._shots: dict[str, list[int]] = {}

    def _read(self) -> StudySnapshot:
        self._latest = read_snapshot(self._opened.folder, self._latest)
        return self._latest

    @property
    def latest(self) -> StudySnapshot:
        """As the page last heard of it, which is a few seconds ago at most. Playing asks for every frame."""
        return self._latest or self._read()

    def describe(self, known: str = "") -> dict[str, Any] | None:
        """None if the page knows this version already."""
        with self._saving:
            now = self._read()
        if (version := now.version) == known:
            return None
        regions, moves, aside = follow_pages(now.study, now.regions, now.stimuli)
        return {
            "version": version,
            "stimuli": about_stimuli(now.study, now.stimuli),
            "regions": with_records(regions, now.stimuli).model_dump(exclude=_CONTENTS),
            "moved": len(moves),
            "aside": aside,
            "issues": asked_issues(now.catalogue),
            "unpictured": [block.name for block in unpictured(now.study)],
        }

    def save(self, version: str, regions: dict[str, Any]) -> str | None:
        """The new version. None if the study has changed since `version`, and then nothing is written."""
        sent = validate(regions, Regions, self._path)
        with self._saving, study_lock(self._opened.folder, "edit"):
            now = self._read()
            if version != now.version:
                return None
            complete = _with_all_contents(now, sent)
            self._write(complete, now.regions_hash)
            self._latest = replace(now, regions=complete, regions_hash=self._written_hash)
            return self._latest.version

    def _write(self, regions: Regions, hash_before: str) -> None:
        try:
            # What someone else wrote may have comments, which are not written again.
            if hash_before and hash_before != self._written_hash:
                shutil.copyfile(self._path, self._path.with_name("regions.previous.toml"))
            save_regions(self._opened.folder, regions)
        except OSError as error:
            raise UserError(f"{self._path} cannot be written: {error.strerror}.") from error
        self._written_hash = file_hash(self._path)

    def _video(self, on: str) -> Video:
        one = self.latest[on]
        if not isinstance(one, VideoStimulus):
            raise UserError(f"'{on}' is no video.")
        return one.video

    def frames(self, on: str) -> list[float]:
        return keyframe_times_s(self._video(on))

    def shots(self, on: str) -> list[int]:
        """The first frame of each."""
        stamp = file_stamp(self.latest[on])
        if stamp not in self._shots:
            self._shots[stamp] = find_shots(self._video(on))["first_frame"].tolist()
        return self._shots[stamp]

    def image(self, on: str, frame: int, height_px: int) -> Image:
        one = self.latest[on]
        aspect = one.size_px[0] / one.size_px[1]
        tallest_px = min(_LONGEST_PX, _LONGEST_PX / aspect, math.sqrt(_MOST_PIXELS / aspect))
        height_px = min(max(height_px, _SMALLEST_PX), math.ceil(tallest_px))
        if isinstance(one, StillStimulus):
            return render_page(one.page, one.page.size_at(height_px))
        video = one.video
        frame = min(max(frame, 0), len(video.frame_times_s) - 1)
        scale = min(height_px / video.size_px[1], 1)
        width_px = max(round(scale * video.size_px[0]), 1)
        return still(video, float(video.frame_times_s[frame]), width_px)

    def picture(self, on: str, stamp: str, frame: int, height: int) -> Response:
        picture = self.image(on, frame, height).convert("RGB")
        keeping = "private, max-age=86400" if stamp == file_stamp(self.latest[on]) else "no-store"
        return jpeg_response(picture, 90, {"Cache-Control": keeping})

    def proposals(self, on: str, brand: str = "") -> Marking:
        one = self.latest[on]
        if isinstance(one, VideoStimulus):
            raise UserError("Text is proposed for pages and pictures only.")
        return propose(one.page, brand[:200])

    def follow(self, on: str, region: Region) -> Job:
        path = self._video(on).path
        # Two windows that follow different regions must not be given each other's result.
        name = f"follow-{digest(path, region.model_dump())[:12]}"
        return self._opened.jobs.start(name, f"Following {region.name}", followed_keyframes, path, region)

    def picture_pages(self) -> Job:
        title = "Making a picture of the saved page"
        return self._opened.jobs.start("saved-pages", title, picture_saved_pages, self._opened.folder)


def _with_all_contents(now: StudySnapshot, sent: Regions) -> Regions:
    """A marking whose picture has left the study keeps the note by which it finds that picture again."""
    before = follow_pages(now.study, now.regions, now.stimuli)[0].stimuli
    noted = {
        name: marking.model_copy(update={"content": before[name].content})
        for name, marking in sent.stimuli.items()
        if name in before
    }
    return with_contents(now.study, sent.model_copy(update={"stimuli": sent.stimuli | noted}), now.stimuli)
