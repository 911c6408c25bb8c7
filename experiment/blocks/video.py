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
from ...stimuli.video import Video
from ...stimuli.video.audience import read_audience_scores
from ...stimuli.video.block import block_videos
from ..screen.stage import Stage
from ..simulated import video_viewer
from .asking import questions_about
from .baseline import rest_trials
from .protocol import Assignment, BlockProtocol, Request, Trial, instructions, require_present


class VideoProtocol(BlockProtocol[VideoBlock]):
    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        read_audience_scores(self.study, self.block)
        for name, videos, per_person in self._groups():
            if (per_person or 0) > len(videos):
                raise UserError(
                    f"{self.study.settings_path}: {self.block.name}.{name}_per_person is more than the "
                    f"{len(videos)} {name}."
                )

    def _groups(self) -> list[tuple[str, dict[str, Video], int | None]]:
        ads, fillers = block_videos(self.study, self.block)
        return [("ads", ads, self.block.ads_per_person), ("fillers", fillers, self.block.fillers_per_person)]

    @override
    def assign(self, request: Request) -> Assignment:
        assignment = {}
        for name, videos, per_person in self._groups():
            # Where each person sees only some, those seen least so far are chosen.
            seen = Counter(video for other in request.others for video in other.assignment[name])
            own = [video for video in videos if video not in request.hidden]
            rarest = sorted(request.rng.permutation(own).tolist(), key=seen.__getitem__)
            assignment[name] = request.rng.permutation(rarest[:per_person]).tolist()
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
                name, appeal = f"questions{number}/{video.id}", partial(video_viewer.appeal, video=video)
                yield from questions_about(watching, self.block, name, appeal)

    def _filler(self, video: Video) -> Trial:
        pause_s = self.block.pause_s
        run, expected_s = partial(_watch, video=video, pause_s=pause_s), video.duration_s + 2 * pause_s
        return Trial(f"filler/{video.id}", "filler", "filler", video.id, run=run, expected_s=expected_s)


def _watch(stage: Stage, video: Video, pause_s: float) -> None:
    stage.show([], duration_s=pause_s)
    with video_viewer.moved_by(stage, video):
        stage.play(video, partial(video_viewer.looks, video=video))
    stage.show([], duration_s=pause_s)
