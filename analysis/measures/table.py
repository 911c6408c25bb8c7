"""Puts one person's rows of the measures table together."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock
from ...configs.regions import WHOLE
from ...stimuli.ids import block_prefix
from ..study.person import Person
from .answers import ANSWERS
from .exposures import Exposures
from .kinds import MEASURES, block_kinds, free_name

# Each column, with what stands in it where a measure does not fill it.
_BLANKS = {
    "block": "",
    "ad": "",
    "version": "",
    "stimulus": "",
    "viewing": 1,
    "region": WHOLE,
    "measure": "",
    "value": math.nan,
    "label": "",
    "text": "",
    "reason": "",
}
_NUMBERS = {"viewing": int, "value": float}

_Columns = dict[str, NDArray]


def no_measures() -> pd.DataFrame:
    return pd.DataFrame(_columns(pd.DataFrame()))


def block_measures(person: Person, block: Block, attention: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """One person's rows for a block. `own` holds those of the block's speciality."""
    exposures = Exposures(person, block, attention)
    if exposures.trials.empty:
        return no_measures()
    parts = [_with_free_names(_columns(own), block)]
    for measure in MEASURES:
        if measure.kinds(person.study, block) and _has_signal(person, measure.signal):
            part = _columns(measure.rows(person, exposures))
            parts.append(part if measure is ANSWERS else _with_free_names(part, block))
    table = {name: np.concatenate([part[name] for part in parts]) for name in _BLANKS}
    if undeclared := set(table["measure"]) - set(block_kinds(person.study, block)):
        raise LookupError(f"The block '{block.name}' gives {sorted(undeclared)}, of no declared kind.")
    return _named(table, exposures)


def _has_signal(person: Person, signal: str) -> bool:
    if signal == "heart":
        return person.heart_signal is not None
    return len(person.session.tables.get(signal, ())) > 0


def _columns(rows: pd.DataFrame) -> _Columns:
    """As arrays, since pandas is slow with many small tables."""
    columns = {}
    for name, blank in _BLANKS.items():
        dtype = _NUMBERS.get(name, object)
        if name in rows:
            values = rows[name].to_numpy(object, copy=True)
            values[pd.isna(values)] = blank
            columns[name] = values.astype(dtype)
        else:
            columns[name] = np.full(len(rows), blank, dtype)
    return columns


def _with_free_names(part: _Columns, block: Block) -> _Columns:
    names = {name: free_name(name, block) for name in set(part["measure"])}
    return part | {"measure": np.array([names[name] for name in part["measure"]], object)}


def _named(table: _Columns, exposures: Exposures) -> pd.DataFrame:
    """Rows come with a stimulus's id or its label, and leave with its label, ad and version."""
    block, given = exposures.block, table["stimulus"].copy()
    table["block"][:] = block.name
    is_kept = np.ones(len(given), bool)
    for name in set(given) - {""}:
        own = given == name
        if stimulus := exposures.find(name):
            is_kept[own] = stimulus.use != "extra"
            table["stimulus"][own] = stimulus.label
            table["ad"][own] = stimulus.ad
            table["version"][own] = stimulus.version
        elif isinstance(block, JudgmentBlock):  # a name that was judged as text
            table["stimulus"][own] = table["ad"][own] = name.removeprefix(block_prefix(block.name))
    return pd.DataFrame({name: values[is_kept] for name, values in table.items()})
