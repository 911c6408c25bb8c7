"""Everything that is measured of one person."""

from typing import NamedTuple

import pandas as pd

from ..blocks import analysis_of
from ..measures.table import block_measures, no_measures
from ..quality.incidents import find_incidents
from ..quality.trials import session_quality
from .people import person_row
from .person import Person
from .rows import CommonRows, Rows, joined


class Measured(NamedTuple):
    """One person's rows or everyone's. A block that nobody has rows for is absent."""

    common: CommonRows
    by_block: dict[str, Rows]


def measure_person(person: Person) -> Measured:
    trials = person.session.trials
    by_block, measures = {}, []
    for block in person.study.blocks:
        if person.is_left_out or not (trials["block"] == block.name).any():
            continue
        analysis = analysis_of(person.study, block)
        attention = analysis.attention(person)
        rows = analysis.measure(person, attention)
        own = pd.DataFrame()
        if rows is not None:
            by_block[block.name], own = rows, analysis.measures(person, rows)
        measures.append(block_measures(person, block, attention, own))
    block_of = dict(zip(trials["trial"], trials["block"], strict=True))
    ad_of = {name: one.ad for name in set(trials["stimulus"]) if (one := person.catalogue.find(name))}
    people = person_row(person)
    common = CommonRows(
        people=people[:0] if person.is_left_out else people,
        measures=joined(measures or [no_measures()]),
        sessions=session_quality(person),
        trials=trials.assign(ad=[ad_of.get(name, "") for name in trials["stimulus"]]),
        quality=person.quality,
        exclusions=person.exclusions,
        incidents=find_incidents(person.session),
        answers=person.answers.assign(block=person.answers["trial"].map(block_of)),
        fixations=person.fixations.assign(block=person.fixations["trial"].map(block_of)),
    )
    return Measured(common, by_block)
