"""What the protocols of all contexts do alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from typing_extensions import override

from ....configs.blocks.context import ContextBlock
from ....configs.rig import Rig
from ....core.screen import Screen
from ....stimuli.catalogue import Catalogue
from ....stimuli.contexts.creatives import browser_file, creative_spec
from ....stimuli.ids import block_prefix
from ....stimuli.stimulus import Stimulus, VideoStimulus
from ....stimuli.web.site_server import PageRequest, screen_spec
from ....stimuli.web.view import View, block_view
from ...screen.stage import Stage
from ...session.findings import Finding
from ..asking import questions_about
from ..protocol import BlockProtocol, Request, Trial, require_later_block
from ..stills.order import order_ads
from ..web.playback import Tryout, require_browser, try_videos
from ..web.visit import PageModel, VirtualVisit, Visit

C = TypeVar("C", bound=ContextBlock, covariant=True)
# Where the stage's memory lists the creatives that have been on the screen.
_SEEN = "seen in contexts"


class ContextProtocol(BlockProtocol[C]):  # type: ignore[type-var]
    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        """The block's own, by id."""
        return {one.id: one for one in Catalogue(self.study).stimuli if one.block == self.block.name}

    def view(self, screen: Screen) -> View:
        return block_view(self.study, self.block, screen, self.block.device)

    def request(self, view: View, script: str, files: dict[str, Path], **spec: object) -> PageRequest:
        """For a module of stimuli/contexts/site, such as feed.js."""
        shared = screen_spec(self.study, view, self.block.language)
        return PageRequest(shared | {"script": f"/contexts/site/{script}"} | spec, files)

    def prepare_creatives(self, rig: Rig, shown: Iterable[tuple[Stimulus, Sequence[float]]]) -> None:
        """For a live session: make the browser's copies at these sizes, and see that it plays the videos."""
        require_browser(self.study, rig)
        view = self.view(rig.screen.geometry)
        videos = []
        for creative, shown_px in shown:
            played = browser_file(self.study, creative, shown_px, view.scale)
            if isinstance(creative, VideoStimulus):
                videos.append(Tryout(creative.path, played, partial(self._tryout, view, creative, shown_px)))
        try_videos(self.study, rig, videos)

    def _tryout(self, view: View, creative: Stimulus, shown_px: Sequence[float]) -> PageRequest:
        files: dict[str, Path] = {}
        spec = creative_spec(self.study, files, creative, shown_px, view.scale)
        return self.request(view, "tryout.js", files, creative=spec)

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        name, scale = self.block.name, self.view(rig.screen.geometry).scale
        yield Finding("ok", f"The block '{name}' is shown at a scale of {scale:.0%}.")
        videos = [one for one in self.stimuli.values() if isinstance(one, VideoStimulus)]
        if rig.sound.device and any(one.video.has_sound for one in videos):
            text = f"The videos of '{name}' play on the system's default sound device, not on sound.device."
            yield Finding("warning", text)

    @override
    def warm_up(self, stage: Stage) -> None:
        if stage.display.live:
            view = self.view(stage.screen)
            visit = self._live_visit(stage, self.request(view, "blank.js", {}))
            visit.load()
            visit.end()

    def deal(self, ads: Sequence[list[str]], places: int | None, request: Request) -> list[list[str]]:
        """This person's ads, in the order of their places. With fewer places than ads, subsets take turns."""
        if not ads:
            return []
        order = order_ads(self.block, len(ads), places, self.study.config.seed, request)
        return [ads[at] for at in order.ads]

    def visit(
        self, stage: Stage, page_request: Callable[[], PageRequest], model: Callable[[], PageModel]
    ) -> Visit:
        """In the browser or on the virtual clock, whichever the stage has."""
        if stage.display.live:
            return self._live_visit(stage, page_request())
        return VirtualVisit(stage, self._stimulus, self.view(stage.screen), model(), self.block.limit_s)

    @property
    def _stimulus(self) -> str:
        """Only for messages: every layer of a context names its own stimulus."""
        return block_prefix(self.block.name).rstrip("/")

    def _live_visit(self, stage: Stage, page_request: PageRequest) -> Visit:
        from ..web.live_visit import LiveVisit  # a simulated cohort need not load Playwright

        return LiveVisit(stage, self._stimulus, self.view(stage.screen), page_request, self.block.limit_s)

    def run_visit(self, visit: Visit, simulate: Callable[[], object] | None) -> None:
        """Show it, and remember what came into view, for `questions`."""
        stage = visit.stage
        try:
            visit.run(simulate)
        finally:
            seen = {name for name in visit.seen if name in self.stimuli}
            stage.memory[_SEEN] = sorted({*stage.memory.get(_SEEN, ()), *seen})

    def questions(self, trial: Trial, ads: Iterable[Sequence[str]]) -> Iterator[Trial]:
        """The block's questions about each ad of a visit, under a picture of its first creative."""
        after = self.block.questions_after
        require_later_block(self.study, self.block, "questions_after", after)  # type: ignore[arg-type]
        for creatives in ads:
            first = self.stimuli[creatives[0]]
            kind = "video" if isinstance(first, VideoStimulus) else "still"
            about = replace(trial, stimulus=first.id, kind=kind)
            name = f"{trial.name}/questions/{first.name}"
            for asking in questions_about(about, self.block, name, reminder=True):  # type: ignore[arg-type]
                yield replace(asking, run=partial(_if_seen, stimulus=first.id, ask=asking.run), after=after)


def log_placed(stage: Stage, creatives: Iterable[str], position: int, place: str) -> None:
    """Says where an ad was put, so that one that nobody reached still counts as not viewable."""
    for stimulus in creatives:
        stage.log("ad_placed", stimulus=stimulus, position=position, place=place)


def _if_seen(stage: Stage, stimulus: str, ask: Callable[[Stage], object]) -> None:
    """Nobody is asked about an ad that never came. A short rehearsal shows the questions anyway."""
    if stage.short or stimulus in stage.memory.get(_SEEN, ()):
        ask(stage)
    else:
        stage.log("ad_not_shown", stimulus=stimulus)
