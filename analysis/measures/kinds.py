"""Every measure that a study can give, and what sort of number each is."""

from dataclasses import replace

from ...configs.blocks import Block
from ...configs.study import Study
from ..blocks import analysis_of
from .answers import ANSWERS
from .attention import ATTENTION, TIME_SHOWN
from .heart import HEART
from .measure import Measure, MeasureKind
from .pupil import PUPIL

# What is measured for every block. A new signal is one more entry.
MEASURES: list[Measure] = [ANSWERS, TIME_SHOWN, ATTENTION, HEART, PUPIL]


def measure_kinds(study: Study) -> dict[str, dict[str, MeasureKind]]:
    """By the name of the block, then of the measure. One whose signal nobody has is in no row."""
    return {block.name: block_kinds(study, block) for block in study.blocks}


def block_kinds(study: Study, block: Block) -> dict[str, MeasureKind]:
    built_in = [*analysis_of(study, block).kinds()]
    built_in += [
        kind for measure in MEASURES if measure is not ANSWERS for kind in measure.kinds(study, block)
    ]
    kinds = ANSWERS.kinds(study, block) + [replace(one, name=free_name(one.name, block)) for one in built_in]
    return {kind.name: kind for kind in kinds}


def free_name(name: str, block: Block) -> str:
    """What a built-in measure is called. It gives way to a question of the same name."""
    is_taken = any(question.name == name for question in block.asked)
    return f"{name}.built_in" if is_taken else name
