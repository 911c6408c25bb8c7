"""What the settings of every block have in common."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator
from typing_extensions import override

from ..model import Label, Model, Name, OneOrMore
from ..questions import Question, Questions


class BlockSettings(Model):
    name: Name = Field(title="Name", description="What results call the block. By default its kind.")
    only: dict[Label, OneOrMore] = Field(
        default={},
        title="Only for",
        description="The conditions that get this block. By default all do.",
    )

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_kind(cls, data: Any) -> Any:
        if isinstance(data, dict) and "name" not in data:
            return data | {"name": cls.model_fields["kind"].default}
        return data

    @property
    def asked(self) -> list[Question]:
        """The lab's questions in this block. A block's built-in ones are not among them."""
        return []

    def is_for(self, levels: Mapping[str, str]) -> bool:
        return all(levels.get(factor) in allowed for factor, allowed in self.only.items())


class StimulusBlock(BlockSettings):
    """A block that shows things, and may ask about each."""

    questions: Questions = Field(default=[], title="Questions", description="Asked after each stimulus.")

    @property
    @override
    def asked(self) -> list[Question]:
        """What follows each stimulus."""
        return self.questions


class VersionedBlock(StimulusBlock):
    """A block whose stimuli are files, of which several may be versions of one ad."""

    versions: dict[Label, dict[Label, OneOrMore]] = Field(
        default={},
        title="Versions",
        description="Designs of one ad, of which each person sees one. Name the ad, and give each version "
        "its file. A two-page ad has two, and a control group none.",
    )
    all_versions: bool = Field(
        default=False,
        title="Show all versions",
        description="Everyone sees every version of an ad, rather than their own alone.",
    )
