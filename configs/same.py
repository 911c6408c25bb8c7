"""The `[same]` table of study.toml: what was edited while the study ran, and is still the same thing."""

from pydantic import Field

from .model import Label, Labels, Model, OneOrMore


class SameSettings(Model):
    stimuli: dict[Label, Label] = Field(
        default={},
        title="Stimuli",
        description="The name that results give an earlier stimulus, and today's that it is pooled with.",
    )
    questions: dict[Label, Label] = Field(
        default={},
        title="Questions",
        description="The name that results give an earlier question, and today's that it is pooled with.",
    )
    blocks: dict[Label, Label] = Field(
        default={},
        title="Blocks",
        description="The name that results give an earlier block, and today's that it is pooled with.",
    )
    order: list[Labels] = Field(
        default=[],
        title="Order of options",
        description="Reordered options of built-in questions, each from no to yes or from least to most.",
    )
    files: OneOrMore = Field(
        default=[],
        title="Files",
        description="Stimulus files of which no copy was kept, and which are to be taken as they are today.",
    )
