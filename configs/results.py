"""The `[results]` table of study.toml: how results are split, and which are tested."""

from pydantic import Field

from .model import Model, OneOrMore, StudyPath


class ResultSettings(Model):
    segments: OneOrMore = Field(
        default=[],
        title="Segments",
        description="Questions, or columns of the lab's variables, by which every result is split.",
    )
    variables: StudyPath | None = Field(
        default=None,
        title="The lab's variables",
        description='A table with the column "participant" and the lab\'s own columns.',
    )
    primary: OneOrMore = Field(
        default=[],
        title="Primary measures",
        description="Those that the findings test. Name them before you see any data.",
    )
