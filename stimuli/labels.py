"""What a reader of the results calls an ad."""

from collections import Counter

from ..configs.blocks import Block
from ..configs.blocks.web import WebBlock
from ..configs.study import Study
from .web.experiences import AD_FREE, WebContent, known_experiences, study_experiences


def ad_labels(study: Study, block: Block) -> dict[str, str]:
    """By the `ad` of the tables, where that is an id. Any other ad goes by its own name."""
    if not isinstance(block, WebBlock):
        return {}
    web = WebContent(study, block)
    labels = {name: one.label for name, one in known_experiences(web).items()} | {AD_FREE: "No ads"}
    shown = {*study_experiences(web), *web.earlier.experiences}
    uses = Counter(labels[name] for name in shown)
    ambiguous = [name for name in shown if uses[labels[name]] > 1]
    return labels | {name: f"{labels[name]} ({name})" for name in ambiguous}
