"""Puts one person's rows of the measures table together."""

import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock
from ...configs.regions import WHOLE
from ...stimuli.ids import block_prefix
from ..study.person import Person
from .answers import ANSWERS
from .exposures import Exposures
from .kinds import MEASURES, block_kinds, free_name

COLUMNS = ["block", "ad", "version", "stimulus", "viewing", "region", "measure", "value", "label", "text"]
COLUMNS += ["reason"]
_BLANKS = {"ad": "", "version": "", "stimulus": "", "region": WHOLE, "label": "", "text": "", "reason": ""}


def no_measures() -> pd.DataFrame:
    return pd.DataFrame(columns=pd.Index(COLUMNS)).astype({"value": float, "viewing": int})


def block_measures(person: Person, block: Block, attention: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """One person's rows for a block. `own` holds those of the block's speciality."""
    exposures = Exposures(person, block, attention)
    if exposures.trials.empty:
        return no_measures()
    parts = [_giving_way(own, block)]
    for measure in MEASURES:
        if measure.kinds(person.study, block) and _has_signal(person, measure.signal):
            rows = measure.rows(person, exposures)
            parts.append(rows if measure is ANSWERS else _giving_way(rows, block))
    filled = [_with_blanks(part) for part in parts if len(part)]
    if not filled:
        return no_measures()
    table = pd.concat(filled, ignore_index=True)
    if undeclared := set(table["measure"]) - set(block_kinds(person.study, block)):
        raise LookupError(f"The block '{block.name}' gives {sorted(undeclared)}, of no declared kind.")
    return _named(table, exposures)


def _has_signal(person: Person, signal: str) -> bool:
    if signal == "heart":
        return person.heart_signal is not None
    return len(person.session.tables.get(signal, ())) > 0


def _giving_way(rows: pd.DataFrame, block: Block) -> pd.DataFrame:
    if rows.empty:
        return rows
    names = {name: free_name(name, block) for name in rows["measure"].unique()}
    return rows.assign(measure=rows["measure"].map(names))


def _with_blanks(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {"measure": rows["measure"], "value": rows["value"].astype(float)}
    for name, blank in (_BLANKS | {"viewing": 1}).items():
        columns[name] = rows[name].where(rows[name].notna(), blank) if name in rows else blank  # type: ignore[assignment]
    return pd.DataFrame(columns).astype({"viewing": int})


def _named(table: pd.DataFrame, exposures: Exposures) -> pd.DataFrame:
    """Rows come with a stimulus's id or its label, and leave with its label, ad and version."""
    block, labels, ads, versions = exposures.block, {"": ""}, {}, {}
    for name in set(table["stimulus"]) - {""}:
        labels[name] = exposures.label_of(name)
        if stimulus := exposures.find(name):
            ads[name], versions[name] = stimulus.ad, stimulus.version
        elif isinstance(block, JudgmentBlock):  # a name that was judged as text
            labels[name] = ads[name] = name.removeprefix(block_prefix(block.name))
    names = table["stimulus"]
    table = table.assign(
        block=block.name,
        stimulus=names.map(labels),
        ad=[ads.get(name, own) for name, own in zip(names, table["ad"], strict=True)],
        version=[versions.get(name, own) for name, own in zip(names, table["version"], strict=True)],
    )
    return table.dropna(subset="stimulus")[COLUMNS].reset_index(drop=True)
