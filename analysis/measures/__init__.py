"""The one long table of what was measured: a row for each person, block, stimulus, region and measure."""

import pandas as pd

from ...configs.blocks import Block
from ...configs.regions import WHOLE
from ..study.person import Person
from .answers import answer_measures
from .attention import attention_measures
from .heart import heart_measures

# With `participant`, all but the last three tell the rows apart. A `label` is an answer in words.
COLUMNS = ["block", "ad", "version", "stimulus", "viewing", "region", "measure", "value", "label", "reason"]
_BLANKS = {"stimulus": "", "viewing": 1, "region": WHOLE, "label": "", "reason": ""}


def block_measures(person: Person, block: Block, attention: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """One person's rows for a block. `own` holds those of the block's speciality."""
    parts = [
        attention_measures(attention),
        answer_measures(person, block),
        heart_measures(person, block),
        own,
    ]
    filled = [part for part in parts if len(part)]
    if not filled:
        return pd.DataFrame(columns=pd.Index(COLUMNS))
    table = pd.concat(filled, ignore_index=True).reindex(columns=COLUMNS)
    table = table.astype(dict.fromkeys(("stimulus", "region", "label", "reason"), object)).fillna(_BLANKS)
    return _named(person, block, table).astype({"value": float, "viewing": int})


def _named(person: Person, block: Block, table: pd.DataFrame) -> pd.DataFrame:
    """Rows come with a stimulus's id or its label, and leave with its label, ad and version."""
    by_label = {one.label: one for one in person.catalogue.in_block(block)}
    labels, ads, versions = {}, {}, {}
    for name in table["stimulus"].unique():
        stimulus = by_label.get(name) or person.catalogue.find(name)
        labels[name] = stimulus.label if stimulus else name
        ads[name] = stimulus.ad if stimulus else ""
        versions[name] = stimulus.version if stimulus else ""
    names = table["stimulus"]
    return table.assign(
        block=block.name, ad=names.map(ads), version=names.map(versions), stimulus=names.map(labels)
    )
