"""Video ads as in Christoforou et al. (2015): baseline, ads with questions, fillers, the ads again."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from typing_extensions import override

from ...configs.blocks.baseline import USUAL_BASELINE_S, BaselineBlock
from ...configs.blocks.questions import QuestionsBlock
from ...configs.blocks.video import VideoBlock
from ...configs.rig import Rig
from ...core.errors import UserError
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import Stimulus
from ...stimuli.video import Video
from ...stimuli.video.audience import read_audience_scores
from ...stimuli.video.block import block_videos
from ..screen.stage import Stage
from ..simulated import video_viewer
from .asking import questions_about
from .baseline import rest_trials
from .protocol import Assignment, BlockProtocol, Request, Trial, instructions, require_present
from .versions import own_ads


class VideoProtocol(BlockProtocol[VideoBlock]):
    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        read_audience_scores(self.study, self.block)
        for name, videos, per_person in self._groups():
            if (per_person or 0) > (count := len(own_ads(self.block, videos))):
                raise UserError(
                    f"{self.study.settings_path}: {self.block.name}.{name}_per_person is more than the "
                    f"{count} {name} that one person can see."
                )

    def _groups(self) -> list[tuple[str, list[Stimulus], int | None]]:
        block, catalogue = self.block, Catalogue(self.study)
        by_id = {one.id: one for one in catalogue.in_block(block)}
        ads, fillers = ([by_id[name] for name in videos] for videos in block_videos(self.study, block))
        return [("ads", ads, block.ads_per_person), ("fillers", fillers, block.fillers_per_person)]

    @override
    def assign(self, request: Request) -> Assignment:
        assignment = {}
        for name, videos, per_person in self._groups():
            ads = own_ads(self.block, videos, request.hidden)
            ads = [ads[at] for at in request.rng.permutation(len(ads))]
            if per_person:
                seen = Counter(video for other in request.others for video in other.assignment[name])
                ads = _least_seen_first(ads, own_ads(self.block, videos), seen)
            ads = ads[:per_person]
            assignment[name] = [video for at in request.rng.permutation(len(ads)) for video in ads[at]]
        return assignment

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        texts = self.block.texts
        ads, fillers = block_videos(self.study, self.block)
        require_present(assignment["ads"], ads)
        require_present(assignment["fillers"], fillers)
        order = [ads[name] for name in assignment["ads"]]
        if baseline_s := self._baseline_s():
            yield from rest_trials(texts.baseline, baseline_s)
        if not order:
            return
        yield instructions("text/instructions", texts.instructions, checks_drift=True)
        yield from self._viewing(1, order)
        if self.block.viewings == 2:
            if assignment["fillers"]:
                yield instructions("text/fillers", texts.fillers, checks_drift=True)
                yield from (self._filler(fillers[name]) for name in assignment["fillers"])
            yield instructions("text/second_viewing", texts.second_viewing, checks_drift=True)
            yield from self._viewing(2, order)

    def _baseline_s(self) -> float:
        if self.block.baseline_s is not None:
            return self.block.baseline_s
        first = next(one for one in self.study.blocks if not isinstance(one, QuestionsBlock))
        is_needed = first.name == self.block.name and not self.study.blocks_of(BaselineBlock)
        return USUAL_BASELINE_S if is_needed else 0

    def _viewing(self, number: int, order: list[Video]) -> Iterator[Trial]:
        pause_s = self.block.pause_s
        for video in order:
            watching = Trial(
                f"viewing{number}/{video.id}",
                "exposure",
                "video",
                video.id,
                details={"viewing": number},
                run=partial(_watch, video=video, pause_s=pause_s),
                expected_s=video.duration_s + 2 * pause_s,
            )
            yield watching
            if number in self.block.questions_after:
                appeal = partial(video_viewer.appeal, video=video)
                yield from questions_about(watching, self.block, f"questions{number}/{video.id}", appeal)

    def _filler(self, video: Video) -> Trial:
        pause_s = self.block.pause_s
        run = partial(_watch, video=video, pause_s=pause_s)
        expected_s = video.duration_s + 2 * pause_s
        return Trial(f"filler/{video.id}", "filler", "filler", video.id, run=run, expected_s=expected_s)


def _least_seen_first(own: list[list[str]], ads: list[list[str]], seen: Counter[str]) -> list[list[str]]:
    """`ads` has the files of all versions. Counted by file alone, an ad with versions would always lead."""
    of_ad = {video: sum(seen[other] for other in ad) for ad in ads for video in ad}
    return sorted(own, key=lambda videos: (of_ad[videos[0]] / len(videos), seen[videos[0]]))


def _watch(stage: Stage, video: Video, pause_s: float) -> None:
    stage.show([], duration_s=pause_s)
    with video_viewer.moved_by(stage, video):
        stage.play(video, partial(video_viewer.looks, video=video))
    stage.show([], duration_s=pause_s)
