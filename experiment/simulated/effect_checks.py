"""Sees that each planted effect names things that the study has, since a misspelt one would do nothing."""

from collections.abc import Collection

from ...configs.blocks.common import StimulusBlock
from ...configs.blocks.questions import QuestionsBlock
from ...configs.questions import ListQuestion, OptionsQuestion, Question, ScaleQuestion, TextQuestion
from ...configs.simulation import Effect
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import Stimulus
from .effects import asked_once


def check_effects(study: Study) -> None:
    catalogue = Catalogue(study)
    for number, effect in enumerate(study.config.simulation.effects, 1):
        try:
            stimuli = _stimuli(catalogue, effect)
            _check_people(study, effect)
            _check_answers(study, effect)
            _check_regions(catalogue, stimuli, effect)
        except ValueError as error:
            raise UserError(f"{study.settings_path}: simulation.effects[{number}]: {error}") from None


def _require(name: str, known: Collection[str], lack: str) -> None:
    if name not in known:
        raise ValueError(f"{lack} '{name}'. {suggest(name, sorted(known)) if known else ''}".strip())


def _stimuli(catalogue: Catalogue, effect: Effect) -> list[Stimulus]:
    stimuli = [one for one in catalogue.stimuli if one.ad]
    if effect.ad:
        _require(effect.ad, {one.ad for one in stimuli}, "the study has no ad")
        stimuli = [one for one in stimuli if one.ad == effect.ad]
    if effect.version:
        _require(effect.version, {one.version for one in stimuli} - {""}, "there is no version")
        stimuli = [one for one in stimuli if one.version == effect.version]
    return stimuli


def _check_people(study: Study, effect: Effect) -> None:
    questions = asked_once(study).items()
    groups = {name: one.labels for name, one in questions if isinstance(one, ListQuestion)}
    groups |= {factor: list(levels) for factor, levels in study.config.factors.items()}
    changed = {name for one in study.config.simulation.effects for name in one.answers}
    for name, levels in effect.only.items():
        _require(name, groups, "only takes factors, and questions with options that are asked once. None is")
        if name in changed and name not in study.config.factors:
            raise ValueError(f"'{name}' decides who gets an effect, so it cannot have one itself.")
        for level in levels:
            _require(level, groups[name], f"'{name}' has no level")


def _check_answers(study: Study, effect: Effect) -> None:
    questions = [one for block in study.blocks_of(QuestionsBlock) for one in block.questions]
    questions += [one for block in study.blocks_of(StimulusBlock) for one in block.asked]
    for name, change in effect.answers.items():
        _require(name, {one.name for one in questions}, "the study has no question")
        for question in questions:
            if question.name == name:
                _check_change(question, change)


def _check_change(question: Question, change: float | dict[str, float]) -> None:
    if isinstance(question, TextQuestion):
        raise ValueError(f"'{question.name}' is answered in words. For brands, write such as recall = 0.2.")
    if isinstance(question, OptionsQuestion):
        if not isinstance(change, dict):
            example = f'{question.name} = {{ "{question.options[-1]}" = 0.2 }}'
            raise ValueError(f"'{question.name}' has options. Name the one whose share changes: {example}.")
        for option in change:
            _require(option, question.labels, f"'{question.name}' has no option")
            if option in question.exclusive and question.type == "several":
                raise ValueError(f"the share of '{option}' follows from the other options. Change theirs.")
    elif isinstance(change, dict):
        raise ValueError(f"'{question.name}' takes what is added to its mean: {question.name} = 0.5.")
    elif isinstance(question, ScaleQuestion) and abs(change) >= len(question.options) - 1:
        raise ValueError(
            f"'{question.name}' has {len(question.options)} points, so it cannot move by {change:g}."
        )


def _check_regions(catalogue: Catalogue, stimuli: list[Stimulus], effect: Effect) -> None:
    markings = [catalogue.regions.stimuli.get(one.id) for one in stimuli]
    marked = {region.name for marking in markings if marking for region in marking.regions}
    for name in (*effect.gaze_s, *effect.looked):
        _require(name, marked, "no such ad has a region")
