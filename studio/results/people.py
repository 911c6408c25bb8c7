"""Each person's quality and exclusions, and the coding of their recall, as the page is sent them."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...analysis.measures.recall_codes import Coding
from ...analysis.quality.exclusions import WHOLE_PERSON_RULES, unmatched_exclusions
from ...analysis.quality.sections import exclusions_table, figure_limits, figures_table
from ...analysis.report.cards import ON_SCREEN
from ...analysis.study.references import excluded
from ..wording import all_in_studio_words

if TYPE_CHECKING:
    from .board import Board, Choice


def everyone(board: "Board", choice: "Choice") -> dict[str, Any]:
    study = board.results.study
    tables = board.results.tables
    sessions = tables["sessions"]
    reasons = excluded(study)
    figures = figures_table(sessions, {})
    limits = figure_limits(study.config.exclusions)
    left_out = defaultdict(list)
    for participant, rule, measures, trials, reason in exclusions_table(tables["exclusions"]).to_numpy():
        is_whole = rule in WHOLE_PERSON_RULES
        left_out[participant].append(
            {"is_whole": is_whole, "of": measures, "trials": trials, "reason": reason}
        )
    grouping = board.groupings.get(choice.by)
    level_of = {name: level for level, own in grouping.people.items() for name in own} if grouping else {}
    with_data = people_with_data(tables["measures"])
    people = []
    for row, values in zip(sessions.to_dict("records"), figures.to_numpy(float).tolist(), strict=True):
        name = row["participant"]
        if not choice.level or level_of.get(name) == choice.level:
            people.append(
                {
                    "participant": name,
                    "status": row["status"],
                    "level": level_of.get(name, ""),
                    "figures": values,
                    "has_heart": bool(row["heart_signal"]),
                    "notes": row["notes"],
                    "excluded_for": reasons.get(name.casefold()),
                    "left_out": left_out[name],
                    "has_data": name in with_data,
                }
            )
    unmatched = unmatched_exclusions(study.config.exclusions, sessions["participant"].tolist())
    return {
        "columns": [{"title": heading, "limit": limits.get(heading)} for heading in figures.columns],
        "people": people,
        "problems": all_in_studio_words(board.results.problems, study.folder),
        "notes": all_in_studio_words(unmatched, study.folder),
    }


def people_with_data(measures: pd.DataFrame) -> set[str]:
    """Those of whom anything counts. What was on the screen is known even where no gaze is."""
    is_given = measures["value"].notna() | (measures["text"].fillna("") != "")
    is_theirs = ~measures["measure"].isin(ON_SCREEN)
    return set(measures["participant"][is_given & is_theirs].unique())


def recall_codes(board: "Board", _: "Choice") -> dict[str, Any]:
    """Each typed answer, with its coding for each brand."""
    answers: dict[tuple, dict[str, Any]] = {}
    for row in board.results.tables["recall_codes"].to_dict("records"):
        coding = Coding(*(row[name] for name in Coding._fields))
        about = {name: row[name] for name in ("participant", "question", "stimulus", "answer")}
        brands = answers.setdefault(coding._replace(brand=""), about | {"brands": []})["brands"]
        coded = {name: row[name] for name in ("brand", "recalled", "words", "match", "corrected")}
        brands.append(coded | {"coding": list(coding)})
    return {"answers": list(answers.values())}
