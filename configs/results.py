"""The `[results]` table of study.toml: how results are split, and which are tested."""

from .model import Model, OneOrMore, StudyPath


class ResultSettings(Model):
    # Questions, or columns of `variables`, by which every result is split.
    segments: OneOrMore = []
    # A table with `participant` and the lab's own columns.
    variables: StudyPath | None = None
    # The measures that the findings test.
    primary: OneOrMore = []
