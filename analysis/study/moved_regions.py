"""Everyone's attention after a region was drawn, moved or deleted, without reading any recording again."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock
from ...configs.blocks.magazine import MagazineBlock
from ...configs.blocks.stills import StillsBlock
from ...configs.blocks.video import VideoBlock
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import StillStimulus
from ..aoi.looks import NO_SAMPLES, Looks, Timeline, end_to_end
from ..aoi.metrics import attention_by_scene, without_partial
from ..aoi.splitting import place_pieces
from ..blocks import analysis_of
from ..measures.attention import ATTENTION, TIME_SHOWN, Terms, attention_rows, terms_of
from ..measures.exposures import Exposures
from ..measures.kinds import free_name
from .person import Person
from .rows import CommonRows, joined

# Of these blocks' measures, only attention depends on regions. For any other, people are measured again.
REDRAWN_BLOCKS = (StillsBlock, VideoBlock, MagazineBlock, JudgmentBlock)
# So many people's gaze is in memory at once.
_AT_ONCE = 100
_SHOWING_KEY = ["participant", "block", "stimulus", "viewing"]
_MEASURE_KEY = [*_SHOWING_KEY, "measure"]
# Each gives a run of rows for a stimulus.
_RUNS = (TIME_SHOWN, ATTENTION)


class Exposure(NamedTuple):
    """All from which one person's attention to one stimulus, or to the pages of one ad, is measured."""

    looks: Looks
    block: str
    # As the table of attention has it.
    name: str
    is_partly_known: bool
    # As the table of measures has them.
    label: str
    ad: str
    version: str
    # By trial: how the exposure that it belongs to is called, and how it counts.
    terms: dict[str, tuple[str, Terms]]


class StillViewing(NamedTuple):
    """All from which one person's fixations on one still are placed."""

    looks: Looks
    stimulus: str
    # By trial.
    blocks: dict[str, str]


def kept_looks(person: Person) -> list[Exposure | StillViewing]:
    """What has to be kept of a person, for regions that are yet to be drawn."""
    if person.is_left_out:
        return []
    blocks = [block for block in person.study.blocks if isinstance(block, REDRAWN_BLOCKS)]
    exposures = [one for block in blocks for one in _exposures(person, block)]
    return [*exposures, *_showings(person)]


def _exposures(person: Person, block: Block) -> Iterator[Exposure]:
    if not (watching := analysis_of(person.study, block).watching(person)):
        return
    scenes = watching.scenes
    exposures = Exposures(person, block, pd.DataFrame())
    timeline = Timeline(scenes, person.samples_while(watching), person.pieces_in(scenes))
    is_watched = np.array([trial in watching.exposures for trial in scenes.trial], bool)[scenes.scene_of]
    stimuli_of = defaultdict(list)
    for stimulus in filter(None, pd.unique(scenes.stimulus[is_watched])):
        marking = scenes.regions.stimuli.get(stimulus)
        stimuli_of[marking.ad if marking and marking.ad else stimulus].append(stimulus)
    terms = terms_of(person, exposures)
    for name, stimuli in stimuli_of.items():
        known = exposures.find(name)
        if known and known.use != "extra":
            looks = timeline.looks_at(np.flatnonzero(is_watched & np.isin(scenes.stimulus, stimuli)))
            pooled = {
                trial: watching.exposures[trial] for trial in looks.trials if trial in watching.exposures
            }
            yield Exposure(
                looks=looks,
                block=block.name,
                name=name,
                is_partly_known=name in watching.partly_known,
                label=known.label,
                ad=known.ad,
                version=known.version,
                terms={trial: (exposure, terms(exposure, name)) for trial, exposure in pooled.items()},
            )


def _showings(person: Person) -> Iterator[StillViewing]:
    scenes, trials = person.scene_map, person.session.trials
    stills = {one.id for one in person.catalogue.listed if isinstance(one, StillStimulus)}
    if shown := sorted(stills.intersection(scenes.stimulus)):
        timeline = Timeline(scenes, NO_SAMPLES, person.pieces_in(scenes))
        blocks = dict(zip(trials["trial"], trials["block"], strict=True))
        for stimulus in shown:
            yield StillViewing(
                timeline.looks_at(np.flatnonzero(scenes.stimulus == stimulus)), stimulus, blocks
            )


def with_todays_regions(
    common: CommonRows,
    kept: Mapping[str, Sequence[Exposure | StillViewing]],
    moved: Mapping[str, Collection[str]],
    catalogue: Catalogue,
) -> CommonRows:
    """With attention measured again. Fixations on a video whose regions have moved are dropped.

    By participant, `moved` has the stimuli whose regions are no longer as they were measured with, and
    `kept` the looks that have any of those.
    """
    exposures: dict[tuple[str, str], list[tuple[str, Exposure]]] = defaultdict(list)
    showings: dict[str, list[tuple[str, StillViewing]]] = defaultdict(list)
    for participant, own in kept.items():
        for one in own:
            if isinstance(one, Exposure):
                exposures[one.block, one.name].append((participant, one))
            elif one.stimulus in moved[participant]:
                showings[one.stimulus].append((participant, one))
    measures = [_measures(some, catalogue) for group in exposures.values() for some in _portions(group)]
    fixations = [_fixations(some, catalogue) for group in showings.values() for some in _portions(group)]
    return replace(
        common,
        measures=_with_measures(common.measures, joined(measures)) if measures else common.measures,
        fixations=_with_fixations(common.fixations, fixations, moved),
    )


def _portions(group: list) -> Iterator[list]:
    return (group[first : first + _AT_ONCE] for first in range(0, len(group), _AT_ONCE))


def _measures(group: Sequence[tuple[str, Exposure]], catalogue: Catalogue) -> pd.DataFrame:
    """Of people who saw the same stimulus in the same block."""
    study, first = catalogue.study, group[0][1]
    joint = end_to_end([one.looks for _, one in group], catalogue.regions, study.config.regions)
    pooled = {}
    for number, (place, trial) in enumerate(joint.trials):
        if counted_as := group[place][1].terms.get(trial):
            pooled[number] = (place, *counted_as)
    fixations = place_pieces(joint.pieces, joint.scenes, study.config.fixations.shortest_s)
    attention = attention_by_scene(joint.scenes, joint.samples, fixations, pooled)
    attention = attention[attention["stimulus"] == first.name]
    owners = [group[place] for place, _, _ in attention["exposure"]]
    attention = without_partial(attention, np.array([one.is_partly_known for _, one in owners], bool))

    block = next(block for block in study.blocks if block.name == first.block)
    rows = attention_rows(attention, [terms for _, _, terms in attention["exposure"]])
    about = [(participant, one.label, one.ad, one.version) for participant, one in owners]
    rows[["participant", "stimulus", "ad", "version"]] = np.array(about, object).reshape(-1, 4)[rows.index]
    run_of = {kind.name: run for run, one in enumerate(_RUNS) for kind in one.kinds(study, block)}
    names = {name: free_name(name, block) for name in run_of}
    rows = rows.assign(run=rows["measure"].map(run_of), measure=rows["measure"].map(names))
    return rows.assign(block=block.name, label="", text="")


def _with_measures(measures: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """New rows stand where the old ones did, since scorecards follow the order of the table."""
    is_candidate = measures["stimulus"].isin(new["stimulus"].unique())
    old = measures.loc[is_candidate, _MEASURE_KEY]
    keys = pd.concat([old, new[_MEASURE_KEY]]).groupby(_MEASURE_KEY, sort=False).ngroup().to_numpy()
    old_keys, new_keys = keys[: len(old)], keys[len(old) :]
    old_places = np.flatnonzero(is_candidate)
    first_place = np.full(keys.max(initial=0) + 1, len(measures))
    np.minimum.at(first_place, old_keys, old_places)
    staying = np.delete(np.arange(len(measures)), old_places[np.isin(old_keys, new_keys)])
    rows = np.r_[staying, len(measures) + np.arange(len(new))]
    runs = new.assign(place=first_place[new_keys]).groupby([*_SHOWING_KEY, "run"])
    new_places = runs["place"].transform("min")
    order = np.argsort(np.r_[staying, new_places], kind="stable")
    return joined([measures, new[measures.columns]]).take(rows[order]).reset_index(drop=True)


def _fixations(group: Sequence[tuple[str, StillViewing]], catalogue: Catalogue) -> pd.DataFrame:
    config = catalogue.study.config
    joint = end_to_end([one.looks for _, one in group], catalogue.regions, config.regions)
    table = place_pieces(joint.pieces, joint.scenes, config.fixations.shortest_s)
    table = table[table["stimulus"] == group[0][1].stimulus]
    trials = [joint.trials[number] for number in table["trial"]]
    return table.drop(columns="scene").assign(
        participant=[group[place][0] for place, _ in trials],
        trial=[trial for _, trial in trials],
        block=[group[place][1].blocks[trial] for place, trial in trials],
    )


def _with_fixations(
    fixations: pd.DataFrame, new: list[pd.DataFrame], moved: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    pairs = zip(fixations["participant"].tolist(), fixations["stimulus"].tolist(), strict=True)
    is_moved = np.array([stimulus in moved.get(participant, ()) for participant, stimulus in pairs], bool)
    table = joined([fixations[~is_moved], *new])[fixations.columns]
    people_in_order = pd.Index(pd.unique(np.r_[fixations["participant"], table["participant"]]))
    person_number = people_in_order.get_indexer(pd.Index(table["participant"]))
    return table.take(np.lexsort((table["onset_s"], person_number))).reset_index(drop=True)
