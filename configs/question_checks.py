"""The checks of questions that need the whole study: their names, and what `show_if` refers to."""

from collections.abc import Collection, Sequence

from ..core.errors import suggest
from .blocks import Block
from .blocks.magazine import MagazineBlock
from .blocks.questions import QuestionsBlock
from .blocks.web import WebBlock
from .questions import ListQuestion, Question

# Those that every block of stimuli has. One of a single kind of block gives way to a question of its name.
BUILT_IN_MEASURES = (
    "shown_s",
    "screen_area_pct",
    "fixated",
    "dwell_s",
    "dwell_share",
    "fixation_count",
    "fixation_duration_s",
    "time_to_first_fixation_s",
    "time_to_first_fixation_from_region_s",
    "revisit_count",
    "heart_rate_bpm",
    "rmssd_ms",
    "heart_rate_change_bpm",
    "rmssd_change_pct",
    "pupil_change_mm",
    "pupil_light_mm",
    "pupil_adjusted_mm",
    "pupil_light_explained",
)


def check_questions(blocks: Sequence[Block], factors: Collection[str]) -> None:
    """`blocks` are in the order in which they are run."""
    taken = dict.fromkeys(BUILT_IN_MEASURES, "a measure that adgaze makes itself")
    taken |= {factor.casefold(): "a factor of the study" for factor in factors}
    taken["participant"] = "the column of participants' IDs"
    everywhere = {question.name for block in blocks for question in block.asked}
    # The questions that are asked once, and the block that first has each name.
    once: dict[str, Question] = {}
    first_in: dict[str, Block] = {}
    for block in blocks:
        earlier = dict(once)
        for question in block.asked:
            try:
                key = question.name.casefold()
                if key in taken:
                    raise ValueError(f"that is the name of {taken[key]}. Choose another.")
                _check_place(question, block, first_in.setdefault(key, block))
                if isinstance(block, QuestionsBlock):
                    _check_stand_in(question, blocks)
                _check_show_if(question, earlier, everywhere)
            except ValueError as error:
                raise ValueError(f"the block '{block.name}', question '{question.name}': {error}") from None
            earlier[question.name] = question
        if isinstance(block, QuestionsBlock):
            once = earlier


def _check_place(question: Question, block: Block, first_in: Block) -> None:
    if question.screens_out and not isinstance(block, QuestionsBlock):
        raise ValueError(
            "a question that follows each stimulus cannot end a session. "
            'Move it to a block with kind = "questions", before any stimuli.'
        )
    if first_in is not block and any(isinstance(one, QuestionsBlock) for one in (block, first_in)):
        raise ValueError(
            f"the block '{first_in.name}' has a question of that name too. "
            "One that is asked once needs a name of its own."
        )


def _check_stand_in(question: Question, blocks: Sequence[Block]) -> None:
    """A question takes the place of a magazine's or a web block's own, whose results need the same type."""
    needed = "number" if question.name == "age" else "choice"
    for block in blocks:
        in_magazine = (
            isinstance(block, MagazineBlock) and block.demographics and question.name in ("age", "gender")
        )
        in_web = isinstance(block, WebBlock) and question.name in block.demographics
        if (in_magazine or in_web) and question.type != needed:
            raise ValueError(
                f"the block '{block.name}' asks a {needed} question of that name among its demographics. "
                f'Choose another name, or take its place with type = "{needed}".'
            )


def _check_show_if(question: Question, earlier: dict[str, Question], everywhere: Collection[str]) -> None:
    for name, labels in question.show_if.items():
        if name not in everywhere:
            remedy = suggest(name, earlier) if earlier else "No question comes before this one."
            raise ValueError(f"show_if names '{name}', which is no question of the study. {remedy}")
        if name not in earlier:
            raise ValueError(
                f"show_if names '{name}', which is not answered by then. "
                "It must come earlier in this list, or in an earlier block of questions."
            )
        other = earlier[name]
        if not isinstance(other, ListQuestion):
            raise ValueError(
                f"show_if needs a question with options, and '{name}' is a {other.type} question."
            )
        if not labels:
            raise ValueError(f"show_if gives no answer to '{name}', so nobody would be asked.")
        other.require_options("show_if", labels)
