"""What the settings of every block have in common."""

from typing import Any

from pydantic import model_validator

from ..model import Label, Model, Name, OneOrMore
from ..questions import Question, Questions


class BlockSettings(Model):
    # Names the block in results. By default it is the block's kind.
    name: Name
    # The conditions whose people get this block, such as { version = "B" }. By default everyone does.
    only: dict[Label, OneOrMore] = {}

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_kind(cls, data: Any) -> Any:
        if isinstance(data, dict) and "name" not in data:
            return data | {"name": cls.model_fields["kind"].default}
        return data

    def is_for(self, levels: dict[str, str]) -> bool:
        return all(levels.get(factor) in allowed for factor, allowed in self.only.items())


class StimulusBlock(BlockSettings):
    """A block that shows things, and may ask about each."""

    questions: Questions = []

    @property
    def asked(self) -> list[Question]:
        """What follows each stimulus."""
        return self.questions


class VersionedBlock(StimulusBlock):
    """A block whose stimuli are files, of which several may be versions of one ad."""

    # By ad, then by version: the names of its files. A two-page ad has two, and a control group none.
    versions: dict[Label, dict[Label, OneOrMore]] = {}
    # Show everyone every version of an ad, rather than their own alone.
    all_versions: bool = False
