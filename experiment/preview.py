"""What participants would get and see, before anyone is run. Nothing is stored."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from typing_extensions import override

from ..configs.blocks.context import ContextBlock
from ..configs.design import cells
from ..configs.ledger import Entry
from ..configs.rig import Rig
from ..configs.study import Study
from ..core.errors import UserError
from ..core.scenes import Layer
from ..stimuli.catalogue import Catalogue
from .blocks.protocol import Trial
from .screen.display import Item, Picture, Text, WindowClosed
from .screen.mirror import layer_pictures
from .screen.stage import Stage
from .screen.virtual_display import VirtualDisplay
from .screen.widgets import tell
from .session import preflight
from .session.conduct import consents, rig_for
from .session.controls import Aborted, Controls, TrialStopped
from .session.design import condition_name, new_entry, texts_in
from .session.plan import plan_session, prepare_blocks, session_length_s
from .session.tally import Tally
from .simulated.participant import SimulatedParticipant

_MOST_SCREENS_OF_A_TRIAL = 12


@dataclass
class ExampleSession:
    condition: str
    versions: dict[str, str]
    # By block: the names of its stimuli, in the order in which they first come.
    blocks: dict[str, list[str]]
    block_s: dict[str, float]
    length_s: float


@dataclass
class TrialScreens:
    block: str
    title: str
    screens: list[Sequence[Item]] = field(default_factory=list)


def conditions_of(study: Study) -> list[str]:
    return [condition_name(cell) for cell in cells(study.config.factors)]


def example_sessions(study: Study, rig: Rig, people: int) -> list[ExampleSession]:
    """What the first people would get. Which of them gets which is drawn by lot when they come."""
    catalogue, sessions = Catalogue(study), []
    for entry in _entries(study, people):
        own_rig = rig_for(rig, entry, simulate_devices=False)
        trials = plan_session(study, entry, rig=own_rig)
        blocks: dict[str, list[str]] = {}
        block_s: dict[str, float] = {}
        for trial in trials:
            shown = blocks.setdefault(trial.block, [])
            name = _shown_name(catalogue, trial)
            block_s[trial.block] = block_s.get(trial.block, 0) + trial.expected_s
            if trial.role == "exposure" and name and name not in shown:
                shown.append(name)
        for block in study.blocks_of(ContextBlock):
            if block.name in blocks:  # one trial shows all its ads
                dealt = map(catalogue.find, texts_in(entry.assignment[block.name]))
                ads = [one.label for one in dealt if one and one.use == "ad"]
                blocks[block.name] = list(dict.fromkeys(ads))
        condition = condition_name(entry.levels)
        length_s = session_length_s(study, own_rig, trials)
        sessions.append(ExampleSession(condition, entry.versions, blocks, block_s, length_s))
    return sessions


def _entries(study: Study, people: int, condition: str = "") -> list[Entry]:
    tally, entries = Tally(), []
    for number in range(people):
        entries.append(new_entry(study, f"preview{number}", tally, study.config.seed, condition))
        tally.add(entries[-1])
    return entries


def _shown_name(catalogue: Catalogue, trial: Trial) -> str:
    stimulus = catalogue.find(trial.stimulus)
    return stimulus.name if stimulus else trial.stimulus


class _PreviewStage(Stage):
    """A stage that keeps each new screen. One that only shows an answer being given is not new."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._screens: dict[object, Sequence[Item]] = {}

    def take_screens(self) -> list[Sequence[Item]]:
        """Those since the last call. Of too many, some at even steps."""
        screens = list(self._screens.values())
        self._screens = {}
        step = max(len(screens) / _MOST_SCREENS_OF_A_TRIAL, 1)
        return [screens[int(at * step)] for at in range(min(len(screens), _MOST_SCREENS_OF_A_TRIAL))]

    def _keep(self, items: Sequence[Item]) -> None:
        pictures = tuple((item.key, item.layer.rect) for item in items if isinstance(item, Picture))
        heading = next((item.text for item in items if isinstance(item, Text)), "")
        if items:
            self._screens.setdefault((pictures, heading), items)

    @override
    def present(self, items: Sequence[Item]) -> float:
        self._keep(items)
        return super().present(items)

    @override
    def log_scenes(self, scenes: Sequence[tuple[float, Sequence[Layer]]]) -> None:
        super().log_scenes(scenes)
        if not self.items:
            # A video's first frame is often black, so its middle one stands for it.
            is_video = all(len(layers) == 1 and layers[0].media_time_s >= 0 for _, layers in scenes)
            first = len(scenes) // 2 if is_video else 0
            for _, layers in scenes[first:]:
                self._keep(layer_pictures(self.catalogue, layers))


def preview_screens(study: Study, rig: Rig, person: int = 0, condition: str = "") -> list[TrialScreens]:
    """The screens of one simulated person's session, from consent to debrief, without the calibration."""
    entry = _entries(study, person + 1, condition)[-1]
    rig = rig_for(rig, entry, simulate_devices=True)
    prepare_blocks(study, rig, live=False)
    stage = _PreviewStage(study, rig, VirtualDisplay(), SimulatedParticipant(entry.seed, study.config.seed))
    stage.set_person(entry)
    with stage.resources:
        consents(stage, flashes=False)
        seen = [TrialScreens("", "Consent", stage.take_screens())]
        for trial in plan_session(study, entry, rig=rig):
            stage.trial = trial.name
            trial.run(stage)
            title = trial.kind.replace("_", " ")
            if name := _shown_name(stage.catalogue, trial):
                title += f": {name}"
            seen.append(TrialScreens(trial.block, title, stage.take_screens()))
            stage.present([])
        tell(stage, study.config.texts.debrief)
    seen.append(TrialScreens("", "Debrief", stage.take_screens()))
    return [one for one in seen if one.screens]


def try_block(study: Study, rig: Rig, block: str, person: int = 0, condition: str = "") -> None:
    """Take part in one block in the real window, with no device. Esc ends it."""
    from .runner import on_this_screen
    from .screen.live.window import Window

    def end() -> None:
        raise Aborted

    entry = _entries(study, person + 1, condition)[-1]
    trials = [trial for trial in plan_session(study, entry) if trial.block == block]
    if not trials:
        raise UserError(f"This person does not get the block '{block}'. Choose another condition.")
    copies = preflight.prepare_videos(study, rig)
    with closing(Window(rig, study.config.appearance, silent_ok=True)) as window:
        rig = on_this_screen(rig.without_devices(), window.size_px)
        prepare_blocks(study, rig, live=True)
        window.use_copies(copies)
        stage = Stage(study, rig, window, None)
        stage.set_person(entry)
        Controls(stage)  # which gives the stage the operator's keys
        stage.hotkeys["escape"] = end
        # Closing the browser stops its trial, and there is no operator here to have it repeated.
        with suppress(Aborted, WindowClosed, TrialStopped), stage.resources:
            for trial in trials:
                stage.trial = trial.name
                trial.run(stage)
