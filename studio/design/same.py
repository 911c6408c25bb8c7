"""What people had earlier in a study, as choices for the page "The same"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...analysis.study.person import shown_study
from ...configs.questions import Question
from ...configs.study import Study
from ...stimuli.catalogue import Catalogue
from ...stimuli.shown.changes import names_in, unmatched_sentences
from ...stimuli.shown.history import ShownStudy
from ...stimuli.shown.questions import questions_in, recoding
from ..wording import all_in_studio_words


@dataclass
class EarlierThing:
    # A key under [same].
    kind: str
    name: str
    words: str
    # What it can be pooled with: the words for each of today's names.
    choices: dict[str, str]
    # The one that took its place, if any did.
    successor: str


@dataclass
class Poolable:
    earlier: list[EarlierThing]
    warnings: list[str]


def poolable(study: Study) -> Poolable:
    """Of people and of rehearsals, since one [same] serves both."""
    earlier = {}
    unmatched = names_in(study.config.same)
    for simulated in (True, False):
        shown = shown_study(replace(study, simulated=simulated))
        if shown.translations:
            unmatched &= shown.changes.unmatched
        for one in (*_questions(shown), *_stimuli(study, shown), *_blocks(study, shown)):
            if one.choices:
                earlier[one.kind, one.name] = one
    return Poolable(list(earlier.values()), all_in_studio_words(unmatched_sentences(unmatched), study.folder))


def _questions(shown: ShownStudy) -> Iterator[EarlierThing]:
    for block in shown.blocks:
        today = questions_in(block)
        for asked in shown.earlier.questions.get(block.name, []):
            choices = {
                name: _in_words(one) for name, one in today.items() if recoding(asked, one) is not None
            }
            successor = shown.changes.questions[asked.name]
            yield EarlierThing("questions", asked.name, _in_words(asked), choices, successor)


def _in_words(question: Question) -> str:
    options = " / ".join(filter(None, getattr(question, "options", [])))
    return f"“{question.text}” {options}".strip()


def _stimuli(study: Study, shown: ShownStudy) -> Iterator[EarlierThing]:
    if not shown.changes.stimuli:
        return
    today = [one for one in Catalogue(study).listed if one.source]
    block_of = {one.name: one.block for one in shown.earlier.stimuli}
    for name, successor in shown.changes.stimuli.items():
        choices = {one.name: one.name for one in today if one.block == block_of.get(name)}
        if successor:  # an ad experience is in no catalogue
            choices[successor] = successor
        words = f"{successor}, before it was replaced" if successor else f"{name}, which is no longer shown"
        yield EarlierThing("stimuli", name, words, choices, successor)


def _blocks(study: Study, shown: ShownStudy) -> Iterator[EarlierThing]:
    kind_of = {block.name: block.kind for block in shown.blocks}
    for name, successor in shown.changes.blocks.items():
        choices = {block.name: block.name for block in study.blocks if block.kind == kind_of[name]}
        yield EarlierThing("blocks", name, f"The earlier block {successor or name}", choices, successor)
