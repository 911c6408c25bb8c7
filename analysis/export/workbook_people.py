"""The table of measures turned into a row for each person, and the codebook of its columns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...configs.regions import WHOLE
from ...configs.study import Study
from ..measures.answers import first_mention_name
from ..measures.kinds import measure_kinds
from ..measures.measure import MeasureKind
from ..scores.splits import listed_order, segment_groups
from ..study.people import people_columns
from .workbook_names import variable_names

_NO_CELLS = pd.Series(dtype=float)


class Variable(NamedTuple):
    """One column. All but the first two fields are its row of the codebook."""

    # What its name is made from.
    words: tuple[str, ...]
    # By participant. Those who are absent from it get a blank.
    cells: pd.Series
    label: str
    description: str = ""
    values: str = ""
    unit: str = ""
    block: str = ""
    ad: str = ""
    version: str = ""
    stimulus: str = ""
    viewing: int | None = None
    region: str = ""
    measure: str = ""
    option: str = ""
    blank_because: str = ""


class ColumnSubject(NamedTuple):
    """What a column is about. The version and the stimulus are named only where the ad does not tell."""

    block: str
    ad: str
    version: str = ""
    stimulus: str = ""

    @property
    def words(self) -> list[str]:
        return [self.block, self.stimulus] if self.stimulus else [self.block, self.ad, self.version]

    @property
    def label(self) -> str:
        return " ".join(filter(None, self.words[1:]))


class PersonSheet(NamedTuple):
    rows: pd.DataFrame
    codebook: pd.DataFrame
    # How many columns at the left say who the person is.
    leading: int


def person_sheet(study: Study, people: pd.DataFrame, measures: pd.DataFrame) -> PersonSheet:
    """The versions of an ad share their columns, so that a condition's column tells them apart."""
    by_id = people.set_index("participant", drop=False)
    variables = [_aligned(one, by_id.index) for one in _about_people(study, by_id)]
    leading = len(variables)
    kinds = measure_kinds(study)
    by_block = measures.groupby("block", sort=False).indices
    for block in (one.name for one in study.blocks if one.name in by_block):
        for ad, rows in measures.iloc[by_block[block]].groupby("ad", sort=True):
            of_ad = _of_ad(ColumnSubject(block, str(ad)), rows, kinds[block])
            variables += [_aligned(one, by_id.index) for one in of_ad if not _repeats(one, by_id)]
    names = variable_names(one.words for one in variables)
    columns = {name: one.cells for name, one in zip(names, variables, strict=True)}
    codebook = pd.DataFrame([one[2:] for one in variables], columns=pd.Index(Variable._fields[2:]))
    codebook.insert(0, "variable", names)
    codebook.insert(2, "type", ["text" if one.cells.dtype == object else "number" for one in variables])
    codebook.insert(3, "people", [int(_blanked(one.cells).count()) for one in variables])
    return PersonSheet(pd.DataFrame(columns, copy=False), codebook, leading)


def _aligned(variable: Variable, participants: pd.Index) -> Variable:
    """With the one index that all share, which saves memory."""
    return variable._replace(cells=variable.cells.reindex(participants))


def _blanked(cells: pd.Series) -> pd.Series:
    return cells.mask(cells == "") if cells.dtype == object else cells


def _about_people(study: Study, people: pd.DataFrame) -> Iterator[Variable]:
    config, descriptions = study.config, people_columns(study)
    yield Variable(("participant",), people["participant"], "The participant's ID")
    if study.simulated:
        yield Variable(("simulated",), pd.Series("simulated", people.index), "No person was recorded")
    for name in people.columns.drop("participant"):
        yield Variable((name,), people[name], descriptions.get(name, f"The lab's own column “{name}”"))
    # Some procedures, such as one-way ANOVA, take only numbers as groups.
    for name in dict.fromkeys([*config.factors, *config.results.segments]):
        if name in config.factors:
            groups = people[name].astype(pd.CategoricalDtype(list(config.factors[name])))
        else:
            groups = segment_groups(people[name], listed_order(config, name))
        codes = (groups.cat.codes + 1.0).where(groups.notna())
        values = "; ".join(f"{code} = {level}" for code, level in enumerate(groups.cat.categories, 1))
        yield Variable((name, "code"), codes, f"The person's group by {name}, as a number", values=values)


def _repeats(variable: Variable, people: pd.DataFrame) -> bool:
    """Whether it is an answer that the person's own columns hold already."""
    if variable.stimulus or variable.option or (variable.ad and variable.cells.dtype != object):
        return False
    cells = _blanked(variable.cells).reindex(people.index)
    names = (variable.measure, f"{variable.measure}.other")
    return any(name in people and cells.equals(_blanked(people[name])) for name in names)


def _of_ad(place: ColumnSubject, rows: pd.DataFrame, kinds: dict[str, MeasureKind]) -> Iterator[Variable]:
    if not place.ad:
        yield from _by_stimulus(place, rows, kinds)
    elif _anyone_has_several(rows, "version") and not place.version:
        for version, own in rows[rows["version"] != ""].groupby("version"):
            yield from _of_ad(place._replace(version=str(version)), own, kinds)
        yield from _by_stimulus(place, rows[rows["version"] == ""], kinds)
    elif _anyone_has_several(rows, "stimulus"):
        yield from _what_was_shown(place, rows, ["version"])
        yield from _measured(place, rows, kinds, numbers_only=True)
        yield from _by_stimulus(place, rows[rows["stimulus"] != ""], kinds)
    else:
        yield from _what_was_shown(place, rows, ["version", "stimulus"])
        yield from _measured(place, rows, kinds)


def _anyone_has_several(rows: pd.DataFrame, column: str) -> bool:
    pairs = set(zip(rows["participant"].to_numpy(), rows[column].to_numpy(), strict=True))
    people = [participant for participant, name in pairs if name]
    return len(set(people)) < len(people)


def _by_stimulus(
    place: ColumnSubject, rows: pd.DataFrame, kinds: dict[str, MeasureKind]
) -> Iterator[Variable]:
    for stimulus, own in rows.groupby("stimulus"):
        yield from _measured(place._replace(stimulus=str(stimulus)), own, kinds)


def _what_was_shown(place: ColumnSubject, rows: pd.DataFrame, columns: list[str]) -> Iterator[Variable]:
    """Versions may rotate, and then no condition says who saw which."""
    if (rows["viewing"] == 0).any():
        was_shown = (rows["viewing"] > 0).groupby(rows["participant"]).max().astype(float)
        label = f"{place.label}: whether the person had been shown it"
        yield Variable((*place.words, "shown"), was_shown, label, values="0 = no; 1 = yes", **place._asdict())
    if place.version:
        return
    for column in columns:
        named = rows[rows[column] != ""].groupby("participant")[column].first()
        if named.nunique() > 1 or (column == "version" and len(named)):
            label = f"{place.label}: the {column} that the person saw"
            yield Variable((*place.words, column), named, label, **place._asdict())
            return


def _measured(
    place: ColumnSubject, rows: pd.DataFrame, kinds: dict[str, MeasureKind], numbers_only: bool = False
) -> Iterator[Variable]:
    """`numbers_only` is for an ad of several stimuli, whose words stand in each one's own columns."""
    has_options = rows["measure"].isin([name for name, kind in kinds.items() if kind.kind == "choice"])
    # Recall of an ad that was not shown is what the others' recall is held against.
    rows = rows.assign(viewing=rows["viewing"].clip(lower=1), option=rows["label"].where(has_options, ""))
    order = {name: at for at, name in enumerate(kinds)}
    groups: dict[Any, Any] = rows.groupby(["viewing", "region", "measure"]).indices
    rows = rows.set_index("participant")[["stimulus", "option", "value", "label", "text", "reason"]]

    def position(key: tuple[int, str, str]) -> tuple[int, bool, str, int]:
        viewing, region, name = key
        return viewing, region != WHOLE, region, order[name]

    for viewing, region, name in sorted(groups, key=position):
        kind, own = kinds[name], rows.take(groups[viewing, region, name])
        variable = _described(place, int(viewing), region, kind)
        if kind.kind != "text":
            yield from _numbers(variable, own, kind)
        if numbers_only and (own["stimulus"] != "").any():
            continue
        if kind.kind == "text":
            yield variable._replace(cells=_joined(own["label"]))
        elif any(own["text"].to_numpy()) and not name.endswith(first_mention_name("")):
            words, label = (*variable.words, "text"), f"{variable.label} (as typed)"
            yield variable._replace(words=words, cells=_joined(own["text"]), label=label, description="")


def _joined(texts: pd.Series) -> pd.Series:
    """Each person's different words."""
    by_person: dict[object, dict[str, None]] = {}
    for participant, text in texts[texts != ""].items():
        by_person.setdefault(participant, {})[text] = None
    return pd.Series({participant: "; ".join(own) for participant, own in by_person.items()}, dtype=object)


def _described(place: ColumnSubject, viewing: int, region: str, kind: MeasureKind) -> Variable:
    within = [f"viewing {viewing}" if viewing > 1 else "", "" if region == WHOLE else region]
    where = ", ".join(filter(None, [place.label, *within]))
    points = {"scale": kind.values, "share": (0, 1)}.get(kind.kind, ())
    values = "; ".join(
        f"{point:g} = {words}" for point, words in zip(points, kind.labels, strict=False) if words
    )
    return Variable(
        (*place.words, *within, kind.name),
        _NO_CELLS,
        f"{where}: {kind.title}" if where else kind.title,
        kind.description,
        values,
        kind.unit,
        **place._asdict(),
        viewing=viewing,
        region=region,
        measure=kind.name,
    )


def _numbers(variable: Variable, rows: pd.DataFrame, kind: MeasureKind) -> Iterator[Variable]:
    by_option = rows.groupby("option", sort=False) if kind.kind == "choice" else [("", rows)]
    for option, own in by_option:
        cells, label = own["value"], f"{variable.label} {option}".strip()
        if cells.index.has_duplicates:
            cells, label = cells.groupby(level=0).mean(), f"{label} (mean over its stimuli)"
        reasons = sorted(set(own["reason"].to_numpy()[np.isnan(own["value"].to_numpy())]))
        one = variable._replace(cells=cells, label=label, blank_because="; ".join(filter(None, reasons)))
        if not option:
            yield one
            continue
        is_the_ad = str(option).casefold() == variable.ad.casefold()
        yield one._replace(
            words=variable.words if is_the_ad else (*variable.words, str(option)),
            description="Whether the person chose or named this one.",
            values="0 = no; 1 = yes",
            option=str(option),
        )
