"""Video ads before and within a programme."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from typing_extensions import override

from ....configs.blocks.player import PlayerBlock
from ....configs.rig import Rig
from ....core.errors import UserError, suggest
from ....core.words import counted
from ....stimuli.contexts.player.layout import Insertion, PlayerLayout, lay_out, player_spec
from ....stimuli.contexts.player.virtual import VirtualPlayer
from ....stimuli.contexts.surrounds import keep_surrounds
from ....stimuli.names import file_id
from ....stimuli.stimulus import VideoStimulus
from ....stimuli.video import video_files
from ....stimuli.web.site_server import PageRequest
from ...screen.stage import Stage
from ...session.findings import Finding
from ...simulated.player_viewer import watch
from ..protocol import Assignment, Request, Trial, instructions, require_present
from ..versions import own_ads, require_one_file_each
from .protocol import ContextProtocol, log_placed


class PlayerProtocol(ContextProtocol[PlayerBlock]):
    def _videos(self, use: str) -> list[VideoStimulus]:
        return [one for one in self.stimuli.values() if isinstance(one, VideoStimulus) and one.use == use]

    @cached_property
    def _ads(self) -> dict[str, VideoStimulus]:
        return {one.id: one for one in self._videos("ad")}

    @cached_property
    def _programme(self) -> VideoStimulus:
        videos = self._videos("extra")
        if len(videos) != 1:
            place = self.study.place_of(self.block)
            raise UserError(
                f"{place}: programme names {len(videos)} videos. Name one, with a block for each."
            )
        return videos[0]

    def _layout(self, rig: Rig) -> PlayerLayout:
        view = self.view(rig.screen.geometry)
        request = partial(self.request, view, "player.js", {})
        return lay_out(self.study, self.block, view, rig.browser.path, request, self._programme)

    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        self._require_fit()
        layout = self._layout(rig)
        if live:
            videos = [self._programme, *self._ads.values()]
            self.prepare_creatives(rig, [(one, layout.video_rect(one)[2:]) for one in videos])

    def _require_fit(self) -> None:
        block, place, programme = self.block, self.study.place_of(self.block), self._programme
        ads = list(self._ads.values())
        if programme.name in map(file_id, video_files(block.ads)):
            raise UserError(
                f"{place}: '{programme.name}' is both the programme and an ad. Move or rename one."
            )
        if (count := len(own_ads(block, ads))) < len(block.places_s):
            raise UserError(
                f"{place}: the breaks take {counted(len(block.places_s), 'ad')}, and one person can see "
                f"{count}. Add videos to the ads, or lower ads_per_break or the number of breaks."
            )
        require_one_file_each(ads, place)
        if block.breaks_s[-1] >= (length_s := programme.video.duration_s):
            raise UserError(
                f"{place}: there is a break at {block.breaks_s[-1]:g} s, but {programme.path.name} lasts "
                f"{length_s:.1f} s. Give breaks_s in seconds from the programme's start."
            )
        if block.unskippable and not block.has_skip_button:
            raise UserError(f"{place}: no ad can be skipped anyway. Set skip_after_s, or remove unskippable.")
        names = {name for one in ads for name in _names(one)}
        for name in block.unskippable:
            if name not in names:
                remedy = suggest(name, names)
                raise UserError(f"{place}: unskippable names '{name}', which is no ad. {remedy}")

    def _skip_after_s(self, ad: VideoStimulus) -> float | None:
        after_s = self.block.skip_after_s
        if after_s is None or after_s >= ad.video.duration_s or _names(ad) & set(self.block.unskippable):
            return None
        return after_s

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        yield from super().check(rig)
        block = self.block
        times = ", ".join(f"{at_s:g}" for at_s in block.breaks_s)
        yield Finding(
            "ok", f"The player '{block.name}' shows {counted(block.ads_per_break, 'ad')} at {times} s."
        )
        after_s = block.skip_after_s or 0
        if short := [one.name for one in self._ads.values() if one.video.duration_s <= after_s]:
            yield Finding("warning", f"These ads end before they can be skipped: {', '.join(short)}.")
        lengths_s = sorted(one.video.duration_s for one in self._ads.values())
        longest_ads_s = sum(lengths_s[-len(block.places_s) :])
        longest_s = self._programme.video.duration_s + longest_ads_s
        if longest_s > block.limit_s:
            text = f"The programme of '{block.name}' and its ads take up to {longest_s:.0f} s"
            yield Finding("warning", f"{text}, so the limit of {block.limit_s:g} s cuts them off.")

    @override
    def assign(self, request: Request) -> Assignment:
        ads = own_ads(self.block, list(self._ads.values()), request.hidden)
        dealt = self.deal(ads, len(self.block.places_s), request)
        # Someone whose version of an ad is none has an ad less.
        return {"ads": [[ad, at_s] for (ad, *_), at_s in zip(dealt, self.block.places_s, strict=False)]}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        require_present((ad for ad, _ in assignment["ads"]), self._ads)
        ads = [(self._ads[ad], at_s) for ad, at_s in assignment["ads"]]
        insertions = [Insertion(ad, at_s, self._skip_after_s(ad)) for ad, at_s in ads]
        length_s = self._programme.video.duration_s + sum(ad.video.duration_s for ad, _ in ads)
        yield instructions("text", self.block.texts.instructions)
        watching = Trial(
            "player",
            "exposure",
            "player",
            run=partial(self._play, insertions=insertions),
            checks_drift=True,
            expected_s=min(length_s, self.block.limit_s),
        )
        yield watching
        yield from self.questions(watching, [[ad.id] for ad, _ in ads])

    def _page_request(self, layout: PlayerLayout, insertions: Sequence[Insertion]) -> PageRequest:
        files: dict[str, Path] = {}
        spec = player_spec(self.study, self.block, layout, self._programme, insertions, files)
        return self.request(layout.view, "player.js", files, **spec)

    def _play(self, stage: Stage, insertions: Sequence[Insertion]) -> None:
        layout = self._layout(stage.rig)
        keep_surrounds(self.study, layout.surrounds)
        for position, one in enumerate(insertions, 1):
            log_placed(stage, [one.ad.id], position, "mid-roll" if one.at_s else "pre-roll")
        model = partial(VirtualPlayer, layout, self._programme, insertions)
        visit = self.visit(stage, partial(self._page_request, layout, insertions), model)
        person = stage.participant
        self.run_visit(visit, partial(watch, visit, person, insertions) if person else None)


def _names(ad: VideoStimulus) -> set[str]:
    return {ad.name, ad.path.name, ad.ad}
