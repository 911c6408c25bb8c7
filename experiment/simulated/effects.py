"""Which planted effects apply to a simulated participant, and the record of what they did."""

import math
from collections.abc import Iterable, Sequence

from ...configs.blocks.questions import QuestionsBlock
from ...configs.questions import Question
from ...configs.regions import Region
from ...configs.simulation import Effect
from ...configs.study import Study
from ...stimuli.stimulus import Stimulus
from ..screen.stage import Stage


def ad_of(stage: Stage, stimulus: str) -> str:
    """What all versions of a stimulus have in common. Whatever people share about it is keyed by this."""
    found = stage.catalogue.find(stimulus) if stimulus else None
    return (found.ad or found.name) if found else stimulus.rpartition("/")[2]


def versions_of(stage: Stage, stimulus: Stimulus) -> list[Stimulus]:
    """All the versions of its ad that are of its own kind, itself among them."""
    if not stimulus.version:
        return [stimulus]
    alike = (one for one in stage.catalogue.stimuli if type(one) is type(stimulus))
    return [one for one in alike if one.version and one.ad == stimulus.ad]


def regions_of(stage: Stage, stimulus: str) -> list[Region]:
    marking = stage.catalogue.regions.stimuli.get(stimulus)
    return marking.regions if marking else []


def asked_once(study: Study) -> dict[str, Question]:
    """By name. Of two with one name, the first."""
    blocks = reversed(study.blocks_of(QuestionsBlock))
    return {question.name: question for block in blocks for question in block.questions}


def effects_on(stage: Stage, stimulus: str) -> list[Effect]:
    return _for_this_person(stage, (one for one in _planted(stage) if _is_about(stage, one, stimulus)))


def effects_on_answer(stage: Stage, question: str, stimulus: str) -> list[Effect]:
    on_question = (one for one in _planted(stage) if question in one.answers)
    return _for_this_person(stage, (one for one in on_question if _is_about(stage, one, stimulus)))


def log_truth(
    stage: Stage, stimulus: str, measure: str, baseline: float, effect: float, region: str = ""
) -> None:
    """People like this one have the mean `baseline + effect`. A scale's end can cut `effect` short."""
    values = {"baseline": float(baseline), "effect": float(effect)}
    stage.log_row("truth_effects", stimulus=stimulus, region=region, measure=measure, **values)


def move_heart(stage: Stage, stimuli: Sequence[str], duration_s: float) -> None:
    """For as long as these pictures stay, from now on."""
    ratio = math.prod(one.rmssd_ratio for stimulus in stimuli for one in effects_on(stage, stimulus))
    if stage.recording and ratio != 1:
        for stimulus in stimuli:
            log_truth(stage, stimulus, "rmssd_ratio", 1, ratio - 1)
        stage.recording.arouse(stage.now(), ratio)
        stage.recording.arouse(stage.now() + duration_s, 1.0)


def _planted(stage: Stage) -> list[Effect]:
    return stage.study.config.simulation.effects


def _is_about(stage: Stage, effect: Effect, stimulus: str) -> bool:
    if not stimulus:  # a question that is asked once follows the versions that the person has
        own = [version for ad, version in stage.versions.items() if effect.ad in ("", ad)]
        return effect.version in ("", *own)
    found = stage.catalogue.find(stimulus)
    version = found.version if found else ""
    return effect.ad in ("", ad_of(stage, stimulus)) and effect.version in ("", version)


def _for_this_person(stage: Stage, effects: Iterable[Effect]) -> list[Effect]:
    return [one for one in effects if all(_is_in(stage, *group) for group in one.only.items())]


def _is_in(stage: Stage, name: str, levels: Sequence[str]) -> bool:
    # Answers have effects, and effects depend on answers.
    from .answers import segment_of

    if name in stage.levels:
        return stage.levels[name] in levels
    return any(option in levels for option in segment_of(stage, name))
