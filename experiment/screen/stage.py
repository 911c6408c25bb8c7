"""What a protocol is written against. It shows things, waits for input and logs both, on any display."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ...acquisition.recording import Recording
from ...configs.ledger import Entry
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.presses import DOUBLE_PRESS_S
from ...core.scenes import Layer, scene_columns
from ...core.session_writer import log_event, log_row
from ...stimuli.catalogue import Catalogue
from ...stimuli.video import Video
from ..simulated.participant import Behaviour, SimulatedParticipant
from .display import Display, Input, Item, Picture
from .slips import TOO_SOON_S, Slips

# In a short rehearsal: the longest wait, and the longest that the simulated participant takes to respond.
_SHORT_RUN_WAIT_S = 3.0
_SHORT_RUN_RESPONSE_S = 0.5

Simulate = Callable[[SimulatedParticipant], Behaviour]


class Response(NamedTuple):
    onset_s: float
    # None if the time ran out.
    input: Input | None


class Stage:
    def __init__(
        self, study: Study, rig: Rig, display: Display, participant: SimulatedParticipant | None
    ) -> None:
        self.study = study
        self.catalogue = Catalogue(study)
        self.rig = rig
        self.screen = rig.screen.geometry
        self.display = display
        self.participant = participant
        if participant:
            participant.stage = self
        # None until consent is given: before that nothing is stored.
        self.recording: Recording | None = None
        self.trial = ""
        # The trial at which this sitting began, or resumed the session.
        self.first_trial: str | None = None
        # This person's seed, for what must come in the same order each time that they meet it.
        self.seed = 0
        # How many other people chose each option, by question and option. Quotas go by these.
        self.answer_counts: Counter[tuple[str, str]] = Counter()
        # This person's level of each factor, and their version of each ad that has several.
        self.levels: Mapping[str, str] = {}
        self.versions: Mapping[str, str] = {}
        # How much of the session's expected time is over, from 0 to 1. None before the first trial.
        self.share_done: float | None = None
        self.items: Sequence[Item] = ()
        self.layers: Sequence[Layer] = ()
        # What later trials or later assignments need, as JSON. The ledger keeps it across a resume.
        self.memory: dict[str, Any] = {}
        # A rehearsal that only samples the protocol: the simulated participant hurries, and waits are cut.
        self.short = False
        # Called at least 20 times a second in a live session. They raise to interrupt the trial.
        self.watchers: list[Callable[[], None]] = []
        self.hotkeys: dict[str, Callable[[], None]] = {}
        # Closed when the session ends. `cache` holds what trials have in common, such as a browser.
        self.resources = ExitStack()
        self.cache: dict[str, Any] = {}
        # Whether the screen is waiting for the participant's input.
        self.listening = False
        self._slips = Slips(self.screen.height_px)

    def set_person(self, entry: Entry) -> None:
        self.seed = entry.seed
        self.levels = entry.levels
        self.versions = entry.versions

    def now(self) -> float:
        return self.display.now()

    def log(self, event: str, time_s: float | None = None, /, **details: Any) -> None:
        if self.recording:
            log_event(self.recording, self.now() if time_s is None else time_s, event, self.trial, **details)

    def log_row(self, table: str, **values: Any) -> None:
        """A row of a table of the protocol's own. Tables of planted truth are named `truth_...`."""
        if self.recording:
            log_row(self.recording, table, **({"time_s": self.now(), "trial": self.trial} | values))

    def log_scenes(self, scenes: Sequence[tuple[float, Sequence[Layer]]]) -> None:
        """Each is a time and the layers that are on the screen from then on."""
        if not scenes:
            return
        _, self.layers = scenes[-1]
        if self.recording:
            from ..simulated.pupil import show_to_pupil  # which is written against the stage

            columns = scene_columns(scenes, self.trial)
            self.recording.append("scenes", columns)
            show_to_pupil(self, columns)

    def look(self, onset_s: float, looks: NDArray | None) -> None:
        """Send the simulated eyes on their way; the looks' times count from `onset_s`."""
        if self.recording and looks is not None and len(looks):
            self.recording.look(looks + (onset_s, 0, 0, 0, 0))

    def present(self, items: Sequence[Item]) -> float:
        """Put items on the screen and log the scene, which is the pictures' layers."""
        onset_s = self.display.present(items)
        self.items = items
        layers = [item.layer for item in items if isinstance(item, Picture)]
        if layers or self.layers:
            self.log_scenes([(onset_s, layers)])
        return onset_s

    def tick(self) -> None:
        """Give the operator and the recorder their say. Any loop that keeps the screen must call this."""
        for watcher in self.watchers:
            watcher()

    def wait(
        self,
        until_s: float = math.inf,
        accept: Callable[[Input], object] | None = None,
        onset_s: float = -math.inf,
        allow_runs: bool = False,
    ) -> Input | None:
        """Wait for an input that `accept` likes, made in response to what appeared at `onset_s`.

        `allow_runs` is for screens that people may flick through, at several presses a second.
        """
        while True:
            self.listening = accept is not None
            self.tick()
            entry = self.display.poll(until_s)
            if entry is None:
                if self.now() >= until_s:
                    return None
            elif entry.kind == "key" and entry.value in self.hotkeys:
                self.hotkeys[entry.value]()
            elif self._slips.is_slip(entry, onset_s, allow_runs):
                continue
            elif accept and accept(entry):
                self._slips.accepted = entry
                return entry

    def act(self, onset_s: float, behaviour: Behaviour) -> None:
        """Have the simulated participant carry out a behaviour."""
        self.display.discard_injected()
        self.look(onset_s, behaviour.looks)
        after_s = min(behaviour.after_s, _SHORT_RUN_RESPONSE_S) if self.short else behaviour.after_s
        # Late enough to be taken neither for an answer to the screen before, nor for half a double click.
        time_s = onset_s + max(after_s, 1.5 * TOO_SOON_S)
        time_s = max(time_s, self._slips.accepted.time_s + DOUBLE_PRESS_S)
        if isinstance(behaviour.response, str):
            self.display.inject(Input("key", behaviour.response, time_s=time_s))
        elif behaviour.response is not None:
            self.display.inject(Input("press", "", *behaviour.response, time_s))

    def limited(self, duration_s: float) -> float:
        """How long something of this length goes on: a short rehearsal cuts it."""
        return min(duration_s, _SHORT_RUN_WAIT_S) if self.short else duration_s

    def frames_in(self, duration_s: float) -> int:
        """The nearest whole number of refreshes, and at least one."""
        return max(1, round(duration_s / self.display.frame_s))

    def show(
        self,
        items: Sequence[Item],
        *,
        duration_s: float = math.inf,
        accept: Callable[[Input], object] | None = None,
        simulate: Simulate | None = None,
    ) -> Response:
        """Show a screen until an accepted input, or so that the next one replaces it after `duration_s`."""
        if accept is None:
            duration_s = self.limited(duration_s)
        onset_s = self.present(items)
        if self.participant:
            self.act(onset_s, simulate(self.participant) if simulate else Behaviour())
        return Response(onset_s, self.wait(self.last_moment_s(onset_s, duration_s), accept, onset_s))

    def last_moment_s(self, onset_s: float, duration_s: float) -> float:
        """When to start drawing the next screen, for it to replace this one after `duration_s`."""
        return onset_s + duration_s - 0.75 * self.display.frame_s

    def play(
        self, video: Video, simulate: Callable[[SimulatedParticipant, Layer], NDArray] | None = None
    ) -> None:
        """Play a video as large as fits, logging each frame when it reaches the screen."""
        layer = Layer(video.id, self.screen.rect.fit(*video.size_px), video.size_px)
        looks = simulate(self.participant, layer) if self.participant and simulate else None
        duration_s = self.limited(video.duration_s)
        times_s = video.frame_times_s.tolist()
        last_frame = -1
        frames_shown = 0
        self.items = ()
        with closing(self.display.play(video, layer.rect, duration_s)) as batches:  # type: ignore[type-var]
            for flips in batches:
                if not frames_shown:
                    onset_s, _ = flips[0]
                    self.look(onset_s, looks)
                scenes = []
                for time_s, frame in flips:
                    if frame != last_frame:
                        last_frame = frame
                        frames_shown += 1
                        scenes.append((time_s, [layer._replace(frame=frame, media_time_s=times_s[frame])]))
                self.log_scenes(scenes)
                self.wait(-math.inf)
        self.present([])
        self.log(
            "playback",
            stimulus=video.id,
            frames_shown=frames_shown,
            frames_due=video.frames_due(duration_s, self.display.frame_s),
        )
