"""Puts what one session file holds in terms of today's blocks, stimuli and options. No file changes."""

import json
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...configs.study import SHORT_TABLES, Study
from ...core.session import Session
from .questions import Recoding

_LEVELS = ("experience", "article", "creative")
# The columns that name a stimulus, or an item of a block of judgments.
_NAMING = ("stimulus", "item", "left", "right", "chosen")
_SOURCE_SIZE = ["source_width_px", "source_height_px"]


@dataclass
class BlockTranslation:
    """Holds only what has changed."""

    name: str
    ids: dict[str, str] = field(default_factory=dict)
    # By today's id, where the file that was shown may have had another size.
    sizes_px: dict[str, tuple[float, float]] = field(default_factory=dict)
    questions: dict[str, Recoding] = field(default_factory=dict)
    # Of a web block: the names of each level, and what stood and now stands before the ids of its pages.
    levels: dict[str, dict[str, str]] = field(default_factory=dict)
    prefix_then: str = ""
    prefix_now: str = ""

    @property
    def renames_pages(self) -> bool:
        return any(self.levels.values()) or self.prefix_then != self.prefix_now

    def id_of(self, stored: str) -> str:
        if stored in self.ids or not self.renames_pages or "/" not in stored:
            return self.ids.get(stored, stored)
        names = stored.removeprefix(self.prefix_then).split("/")
        levels = [self.levels[level].get(name, name) for level, name in zip(_LEVELS, names, strict=False)]
        return self.prefix_now + "/".join([*levels, *names[len(levels) :]])

    def assignment(self, stored: dict[str, Any]) -> dict[str, Any]:
        """With today's id for each stimulus. Brands stay, though one may be spelt as a page is."""

        def translated(value: Any) -> Any:
            if isinstance(value, dict):
                return {self.ids.get(key, key): translated(one) for key, one in value.items()}
            if isinstance(value, list):
                return [translated(one) for one in value]
            return self.ids.get(value, value) if isinstance(value, str) else value

        found = {key: value if key == "brands" else translated(value) for key, value in stored.items()}
        if "brand_of" in stored:
            found["brand_of"] = {
                self.ids.get(page, page): brand for page, brand in stored["brand_of"].items()
            }
        return found


@dataclass
class Translation:
    # The study as the file has it.
    then: Study = field(repr=False)
    # By the names that the blocks had.
    blocks: dict[str, BlockTranslation]

    def _changing(self) -> dict[str, BlockTranslation]:
        return {
            name: own
            for name, own in self.blocks.items()
            if own.name != name or own.ids or own.sizes_px or own.questions or own.renames_pages
        }

    @property
    def changes_anything(self) -> bool:
        return bool(self._changing())

    def main_block(self, session: Session) -> str:
        """Format 1 names no block for the trials of its [video], [magazine] or [web]."""
        assignment = json.loads(session.documents.get("assignment.json", "{}"))
        kinds = [kind for kind in SHORT_TABLES if kind in assignment]
        return self.then.main_block_of(kinds[0]) if kinds else ""

    def apply(self, session: Session) -> None:
        events = session["events"]
        main = self.main_block(session)
        starts = events[events["event"] == "trial_start"]
        records = {at: {"block": main} | json.loads(text) for at, text in starts["details"].items()}
        block_of = {starts.at[at, "trial"]: record["block"] for at, record in records.items()}
        for name, own in self._changing().items():
            trials = [trial for trial, block in block_of.items() if block == name]
            for table_name, table in session.tables.items():
                if table_name != "events" and "trial" in table:
                    _translate_table(table_name, table, table["trial"].isin(trials), own, name)
            _translate_events(events, events["trial"].isin(trials), own)
        for at, record in records.items():
            own = self.blocks.get(record["block"])
            events.at[at, "details"] = json.dumps(_translate_record(record, own) if own else record)


def _translate_events(events: pd.DataFrame, rows: pd.Series, own: BlockTranslation) -> None:
    """All but `trial_start`, whose details are the trial's record."""
    for at in events.index[rows & (events["event"] == "ranking")]:
        names = json.loads(str(events.at[at, "details"]))["experiences"]
        ranked = [own.levels["experience"].get(one, one) for one in names]
        events.at[at, "details"] = json.dumps({"experiences": ranked})
    names_stimulus = events["details"].str.contains('"stimulus"')
    for at in events.index[rows & names_stimulus & (events["event"] != "trial_start")]:
        details = json.loads(str(events.at[at, "details"]))
        if stimulus := details.get("stimulus"):
            events.at[at, "details"] = json.dumps(details | {"stimulus": own.id_of(stimulus)})


def _translate_record(record: dict[str, Any], own: BlockTranslation) -> dict[str, Any]:
    changes: dict[str, Any] = {"block": own.name, "stimulus": own.id_of(record.get("stimulus", ""))}
    for level, names in own.levels.items():
        if level in record:
            changes[level] = names.get(record[level], record[level])
    return record | changes


def _translate_table(
    name: str, table: pd.DataFrame, rows: pd.Series, own: BlockTranslation, block: str
) -> None:
    if not rows.any():
        return
    # Familiarity is asked about a brand, which may be spelt as a page is.
    about_stimuli = rows & (table["question"] != "familiarity") if name == "answers" else rows
    for column in (one for one in _NAMING if one in table):
        names = table.loc[about_stimuli, column]
        table.loc[about_stimuli, column] = names.map({one: own.id_of(one) for one in names.unique()})
    if "block" in table:
        table.loc[rows, "block"] = own.name
    if name == "scenes":
        for stimulus, size_px in own.sizes_px.items():
            whole = rows & (table["stimulus"] == stimulus) & (table["region"] == "")
            table.loc[whole, _SOURCE_SIZE] = size_px
    elif name == "answers":
        asked = table["question"].copy()
        for question, recoding in own.questions.items():
            _recode_answers(table, rows & (asked == question), recoding)
    elif judged := own.questions.get(f"block/{block}"):
        _recode_judgments(name, table, rows, judged)


def _recode_judgments(name: str, table: pd.DataFrame, rows: pd.Series, recoding: Recoding) -> None:
    if not recoding.options:
        return
    places = {at: place for at, (place, _) in enumerate(recoding.options, 1)}
    if name == "block_ratings":
        table.loc[rows, "value"] = table.loc[rows, "value"].map(places)
    elif name == "block_detection" and places[2] == 1:  # yes and no have changed places
        table.loc[rows, "seen"] = ~table.loc[rows, "seen"].astype(bool)


def _recode_answers(answers: pd.DataFrame, rows: pd.Series, recoding: Recoding) -> None:
    answers.loc[rows, "question"] = recoding.name
    stored = answers["value"].copy()
    for at, (place, label) in enumerate(recoding.options, 1):
        answers.loc[rows & (stored == at), ["value", "label"]] = place, label
