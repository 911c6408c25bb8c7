"""A study together with what people were shown in it and it no longer holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...configs.blocks import Block
from ...configs.blocks.experience import Experience
from ...configs.questions import Question
from ...configs.regions import Regions, load_regions
from ...configs.study import Study

if TYPE_CHECKING:
    from ..stimulus import Stimulus


class KeptLayout(NamedTuple):
    measurements: Path
    picture: Path


@dataclass
class EarlierWeb:
    """Of one web block, under the names that results use."""

    experiences: dict[str, Experience] = field(default_factory=dict)
    # A folder for each advertiser.
    creatives: dict[str, Path] = field(default_factory=dict)
    # By experience and article, for every page that anyone was given.
    layouts: dict[tuple[str, str], list[KeptLayout]] = field(default_factory=dict)


@dataclass
class Earlier:
    stimuli: list["Stimulus"] = field(default_factory=list)
    # regions.toml with the markings of those stimuli. None if the file will do.
    regions: Regions | None = None
    # These two are by block.
    questions: dict[str, list[Question]] = field(default_factory=dict)
    web: dict[str, EarlierWeb] = field(default_factory=dict)


@dataclass(frozen=True)
class StudyWithEarlier(Study):
    earlier: Earlier = field(default_factory=Earlier, compare=False, repr=False)


def earlier_of(study: Study) -> Earlier:
    return study.earlier if isinstance(study, StudyWithEarlier) else Earlier()


def earlier_stimuli(study: Study, block: Block) -> list["Stimulus"]:
    """Those that people saw in the block, and that have since been replaced or deleted."""
    return [one for one in earlier_of(study).stimuli if one.block == block.name]


def earlier_questions(study: Study, block: Block) -> list[Question]:
    """Those that people were asked in the block, and that have since been changed or deleted."""
    return earlier_of(study).questions.get(block.name, [])


def study_regions(study: Study) -> Regions:
    """regions.toml, and what was marked on any earlier stimuli."""
    return earlier_of(study).regions or load_regions(study.folder)
