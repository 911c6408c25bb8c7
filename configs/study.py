"""study.toml, and the folder around it."""

import importlib
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import Field, model_validator

from ..core.errors import UserError
from .blocks.judgments import Block
from .blocks.magazine import MagazineStudy
from .blocks.video import VideoStudy
from .blocks.web import WebStudy
from .calibration import CalibrationSettings
from .exclusions import ExclusionRules
from .fixations import FixationSettings
from .model import Model, parse_toml, read_text, validate
from .pulse import PulseSettings
from .regions import RegionSettings
from .texts import Appearance, Texts

KINDS = ("video", "magazine", "web")
# In the results folder: the settings behind the results, and the list of their files.
ANALYSIS_RECORD = "analysis.json"


class StudyConfig(Model):
    title: str = "Untitled study"
    seed: int = Field(default=1, ge=0)
    video: VideoStudy | None = None
    magazine: MagazineStudy | None = None
    web: WebStudy | None = None
    blocks: list[Block] = []
    texts: Texts = Texts()
    appearance: Appearance = Appearance()
    calibration: CalibrationSettings = CalibrationSettings()
    exclusions: ExclusionRules = ExclusionRules()
    fixations: FixationSettings = FixationSettings()
    pulse: PulseSettings = PulseSettings()
    regions: RegionSettings = RegionSettings()

    @model_validator(mode="after")
    def _one_kind(self) -> "StudyConfig":
        kinds = [kind for kind in KINDS if getattr(self, kind) is not None]
        if len(kinds) > 1 or not (kinds or self.blocks):
            raise ValueError(
                "a study needs one of the tables [video], [magazine] and [web], or [[blocks]] alone."
            )
        return self

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if getattr(self, kind) is not None), "blocks")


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
    def results_folder(self) -> Path:
        return self.folder / "results" / "simulated" if self.simulated else self.folder / "results"

    @property
    def cache_folder(self) -> Path:
        """For what can be made again from the stimuli. It holds nothing about people."""
        return self.folder / "cache"

    def parts(self, package: str) -> list[ModuleType]:
        """The package's module for this kind of study, then the one for its blocks if it has any."""
        names = dict.fromkeys([self.config.kind, *(["blocks"] if self.config.blocks else [])])
        return [importlib.import_module(f"{package}.{name}") for name in names]

    def with_settings(self, **changes: Any) -> "Study":
        """A copy with other settings, such as `fixations={"method": "ivt"}`. No file changes."""
        data = _merged(self.config.model_dump(exclude_unset=True), changes)
        return replace(self, config=validate(data, StudyConfig, self.folder / "study.toml"))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def load_study(folder: str | Path, *, simulated: bool = False, need_files: bool = True) -> Study:
    """Open a study folder and check its study.toml."""
    folder = Path(folder).resolve()
    if folder.name == "study.toml":
        folder = folder.parent
    path = folder / "study.toml"
    if not path.is_file():
        raise UserError(f"{folder} has no study.toml. `adgaze init` makes a study folder.")
    return Study(folder, parse_toml(read_text(path), StudyConfig, path, need_files=need_files), simulated)
