"""study.toml, and the folder around it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import Field, model_validator

from ..core.errors import UserError
from .blocks import Block, ListedBlock
from .blocks.common import BlockSettings
from .blocks.magazine import READING, MagazineBlock, Reading
from .blocks.questions import QuestionsBlock
from .blocks.video import VideoBlock
from .blocks.web import WebBlock
from .calibration import CalibrationSettings
from .design import Conditions, Factors, check_design
from .exclusions import ExclusionRules
from .fixations import FixationSettings
from .model import Model, all_different, parse_toml, read_text, validate
from .pulse import PulseSettings
from .question_checks import check_questions
from .regions import RegionSettings
from .results import ResultSettings
from .same import SameSettings
from .simulation import SimulationSettings
from .texts import Appearance, Texts

# The kinds of block that a table of that name can stand for.
SHORT_TABLES = ("video", "magazine", "web")

B = TypeVar("B", bound=BlockSettings)


class StudyConfig(Model):
    for_analysis: ClassVar = {
        "title",
        "results",
        "exclusions",
        "fixations",
        "pulse",
        "regions",
        "same",
        "simulation",
    }

    title: str = Field(default="Untitled study", title="Title", description="The heading of the report.")
    seed: int = Field(
        default=1, ge=0, title="Seed", description="Everyone's random orders follow from this number."
    )
    conditions: Conditions = Field(
        default={},
        title="Conditions",
        description="Each factor with its levels. A person gets one level of each.",
    )
    # These four are how the file lists its blocks. Code reads `session_blocks`.
    video: VideoBlock | None = Field(
        default=None, title="Video", description="A first block of video ads, written shortly."
    )
    magazine: MagazineBlock | None = Field(
        default=None, title="Magazine", description="A first block with a magazine, written shortly."
    )
    web: WebBlock | None = Field(
        default=None, title="Web", description="A first block of web pages, written shortly."
    )
    blocks: list[ListedBlock] = Field(
        default=[], max_length=100, title="Blocks", description="What a session is made of, in order."
    )
    results: ResultSettings = Field(
        default=ResultSettings(), title="Results", description="How results are split, and which are tested."
    )
    texts: Texts = Field(
        default=Texts(),
        title="Texts",
        description="What participants read, apart from each block's own texts.",
    )
    appearance: Appearance = Field(
        default=Appearance(),
        title="Appearance",
        description="The colours and the font of participants' screens.",
    )
    calibration: CalibrationSettings = Field(
        default=CalibrationSettings(),
        title="Calibration",
        description="The targets, the accuracy that is required, and drift checks.",
    )
    exclusions: ExclusionRules = Field(
        default=ExclusionRules(), title="Exclusions", description="What is left out of the results."
    )
    fixations: FixationSettings = Field(
        default=FixationSettings(), title="Fixations", description="How gaze is divided into fixations."
    )
    pulse: PulseSettings = Field(
        default=PulseSettings(),
        title="Pulse",
        description="How heartbeats are found, and when there are enough of them.",
    )
    regions: RegionSettings = Field(
        default=RegionSettings(), title="Regions", description="How gaze is counted for the marked regions."
    )
    same: SameSettings = Field(
        default=SameSettings(),
        title="The same",
        description="What was edited while the study ran, and is still to be pooled.",
    )
    simulation: SimulationSettings = Field(
        default=SimulationSettings(), title="Simulation", description="Effects to plant in simulated people."
    )

    @model_validator(mode="before")
    @classmethod
    def _short_table_gives_way(cls, data: Any) -> Any:
        """A listed block may be called `video` in a study that also has [video]."""
        if not isinstance(data, dict) or not isinstance(data.get("blocks"), list):
            return data
        listed = [block for block in data["blocks"] if isinstance(block, dict)]
        taken = {str(block.get("name") or block.get("kind")).casefold() for block in listed}
        for kind in SHORT_TABLES:
            if kind in taken and isinstance(data.get(kind), dict):
                data = data | {kind: {"name": f"main-{kind}"} | data[kind]}
        return data

    @model_validator(mode="after")
    def _check(self) -> "StudyConfig":
        if len(self._short_blocks) > 1:
            raise ValueError(
                "only one of the tables [video], [magazine] and [web] can stand in a study. "
                'Write the others as [[blocks]], with a line such as kind = "web".'
            )
        blocks = self.session_blocks
        if not blocks:
            raise ValueError(
                "the study has no block yet. Add one on the Design page. In the file, a study needs "
                "[[blocks]], or one of the tables [video], [magazine] and [web]."
            )
        try:
            all_different([block.name for block in blocks])
        except ValueError as error:
            raise ValueError(f"blocks: {error} Give each block a name of its own.") from None
        for block in blocks[_leading_questions(blocks) :]:
            if isinstance(block, QuestionsBlock) and block.screens_out:
                raise ValueError(
                    f"the block '{block.name}' can end a session, so it must come before any stimuli. "
                    "Move it up."
                )
        if self.chosen_factors.keys() & self.conditions.keys():
            raise ValueError(f"conditions: a magazine has its own factor '{READING}'. Choose another name.")
        check_design(self.conditions, self.factors, blocks)
        check_questions(blocks, self.factors)
        return self

    @property
    def _short_blocks(self) -> list[Block]:
        return [block for block in (self.video, self.magazine, self.web) if block]

    @property
    def session_blocks(self) -> list[Block]:
        """In the order in which they are run. Only screening comes before [video], [magazine] or [web]."""
        after_screening = 0
        for number, block in enumerate(self.blocks, 1):
            if not isinstance(block, QuestionsBlock):
                break
            if block.screens_out:
                after_screening = number
        return [*self.blocks[:after_screening], *self._short_blocks, *self.blocks[after_screening:]]

    @property
    def chosen_factors(self) -> Factors:
        """Those whose level the operator chooses. Nobody can be sent home to read by the draw of a lot."""
        has_magazine = any(isinstance(block, MagazineBlock) for block in self.session_blocks)
        return {READING: get_args(Reading)} if has_magazine else {}

    @property
    def factors(self) -> Factors:
        return {**self.conditions, **self.chosen_factors}


def _leading_questions(blocks: list[Block]) -> int:
    """How many blocks of questions stand before the first of any other kind."""
    return next((at for at, one in enumerate(blocks) if not isinstance(one, QuestionsBlock)), len(blocks))


@dataclass(frozen=True)
class Study:
    """A study folder, seen from the side of either its people or its simulated participants."""

    folder: Path
    config: StudyConfig
    simulated: bool = False

    @property
    def sessions_folder(self) -> Path:
        return self.folder / ("simulated" if self.simulated else "sessions")

    @property
    def session_paths(self) -> list[Path]:
        return list(self.sessions_folder.glob("[!.]*.h5"))

    @property
    def results_folder(self) -> Path:
        return self.folder / "results" / "simulated" if self.simulated else self.folder / "results"

    @property
    def cache_folder(self) -> Path:
        """For what can be made again from the stimuli. It holds nothing about people."""
        return self.folder / "cache"

    @property
    def settings_path(self) -> Path:
        return self.folder / "study.toml"

    @property
    def blocks(self) -> list[Block]:
        return self.config.session_blocks

    @property
    def kind(self) -> str:
        """A word for titles and file names: the kind of its blocks of ads, if those are all alike."""
        kinds = {block.kind for block in self.blocks} & {"stills", *SHORT_TABLES}
        if not kinds:
            return "blocks"
        return kinds.pop() if len(kinds) == 1 else "mixed"

    def blocks_of(self, kind: type[B]) -> list[B]:
        return [block for block in self.blocks if isinstance(block, kind)]

    def main_block_of(self, kind: str) -> str:
        """The name of the block that format 1 knows only by its kind."""
        names = [block.name for block in self.blocks if block.kind == kind]
        return kind if kind in names or not names else names[0]

    def place_of(self, block: BlockSettings) -> str:
        """How a message about a block's settings begins."""
        return f"{self.settings_path}: the block '{block.name}'"

    def with_settings(self, **changes: Any) -> "Study":
        """A copy with other settings, such as `fixations={"method": "ivt"}`. No file changes."""
        data = _merged(self.config.model_dump(exclude_unset=True), changes)
        return replace(self, config=validate(data, StudyConfig, self.settings_path))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def study_folder(path: str | Path) -> Path:
    """The folder that a user means by naming it or its study.toml."""
    folder = Path(path).resolve()
    if folder.name == "study.toml":
        folder = folder.parent
    if not (folder / "study.toml").is_file():
        raise UserError(f"{folder} has no study.toml. `adgaze init` makes a study folder.")
    return folder


def load_study(folder: str | Path, *, simulated: bool = False, need_files: bool = True) -> Study:
    """Open a study folder and check its study.toml."""
    folder = study_folder(folder)
    path = folder / "study.toml"
    return Study(folder, parse_toml(read_text(path), StudyConfig, path, need_files=need_files), simulated)
