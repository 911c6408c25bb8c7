"""How each typed answer was coded by brand, and the researcher's corrections to that.

The researcher changes `recalled` in a copy of recall_codes.csv. A row counts as a correction only where it
goes against its own `match`, so that the rest of an old copy does not hold back better codes.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...configs.questions import TextQuestion
from ...configs.study import Study
from ...core.errors import UserError
from ...core.locking import study_lock
from ...core.tables import read_table, write_table
from ..study.rows import joined
from ..study.typed_ids import TypedIds
from .answers import first_mention_name, questions_of
from .brands import COUNTING, find_brands

FILE_NAME = "recall_codes.csv"
_COLUMNS = ["participant", "block", "stimulus", "viewing", "question", "answer", "brand", "recalled"]
_COLUMNS += ["order", "words", "match", "corrected"]
# Those that a table of corrections is read for.
_NUMBERS = ["recalled", "viewing", "corrected"]
_TEXTS = ["participant", "block", "stimulus", "question", "brand", "match"]
_OPTIONAL = ["stimulus", "viewing", "match", "corrected"]


class Coding(NamedTuple):
    """What tells the rows of recall_codes.csv apart."""

    participant: str
    block: str
    stimulus: str
    viewing: int
    question: str
    brand: str

    def in_any_case(self) -> "Coding":
        return self._replace(brand=self.brand.casefold())


class Correction(NamedTuple):
    recalled: bool
    row: int


Corrections = dict[Coding, Correction]


def recall_corrections_path(study: Study) -> Path:
    """In a folder of its own, since the pulse corrections beside it are named after people."""
    return study.sessions_folder / "corrections" / "recall" / FILE_NAME


def coded_recall(study: Study, measures: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Everyone's measures with the corrections made, the codings, and a sentence on any unused correction."""
    questions = {
        (block.name, question.name): question
        for block in study.blocks
        for question in questions_of(study, block)
        if isinstance(question, TextQuestion) and question.codes
    }
    if not questions:
        return measures, pd.DataFrame(), []
    path = recall_corrections_path(study)
    ids = TypedIds(measures["participant"].unique())
    corrections = _corrections_in(path, ids)
    _require_nothing_unsaved(study, corrections, ids)

    names = {name for _, name in questions}
    rows = measures[measures["measure"].isin(names | set(map(first_mention_name, names)))]
    # Where a question is asked once, `viewing` only tells whether a brand's ad was shown.
    rows = rows.assign(viewing=rows["viewing"].where(rows["stimulus"] != "", 1))
    key = ["participant", "block", "stimulus", "viewing", "measure", "label"]
    codings, corrected = {}, {}
    for *fields, answer in rows.drop_duplicates(key[:-1])[[*key, "text"]].itertuples(index=False):
        about = Coding(*fields)
        if question := questions.get((about.block, about.question)):
            own = dict(_codings(about, answer, question, corrections))
            codings |= own
            if any(row["corrected"] for row in own.values()):
                corrected |= _measures_of(own)
    table = pd.DataFrame([one._asdict() | row for one, row in codings.items()], columns=pd.Index(_COLUMNS))

    if corrected:
        values = {at: corrected[tuple(one)] for at, *one in rows[key].itertuples() if tuple(one) in corrected}
        measures = measures.copy()
        measures.loc[list(values), "value"] = list(values.values())
        measures.loc[[at for at in values if math.isnan(values[at])], "reason"] = "order unknown"
    used = {coding.in_any_case() for coding in codings}
    unused = ", ".join(str(one.row) for coding, one in corrections.items() if coding not in used)
    note = f"The corrections of {path} that fit no analysed answer and brand, in these rows: {unused}."
    return measures, table, [note] if unused else []


def correct_recall(study: Study, codes: pd.DataFrame, coding: Coding, recalled: bool) -> None:
    """Save whether an answer names a brand. `codes` is the table `recall_codes` of the study's results."""
    own = codes[(codes[list(Coding._fields)] == coding).all(axis=1)]
    if own.empty:
        raise UserError(f"{coding.participant} has no such answer in the results any more.")
    path = recall_corrections_path(study)
    ids = TypedIds(codes["participant"].unique())
    with study_lock(study.folder, "edit"):
        tables = []
        if path.exists():
            earlier = [one.row for each, one, _ in _read_codings(path, ids) if each == coding.in_any_case()]
            table = read_table(path, _NUMBERS, [*_TEXTS, "answer"], [*_OPTIONAL, "answer"], row_numbers=True)
            if "match" in table and "corrected" not in table:
                table["corrected"] = 0  # blanks there would turn every row of a copy into a correction
            tables.append(table.drop(earlier))
        if recalled != (own["match"].iloc[0] in COUNTING):
            tables.append(own.assign(recalled=int(recalled), corrected=1).drop(columns=["order", "words"]))
        if tables:
            write_table(joined(tables), path)


def _codings(
    about: Coding, answer: str, question: TextQuestion, corrections: Corrections
) -> Iterator[tuple[Coding, dict[str, Any]]]:
    """A row for each brand."""
    mentions = {one.brand: one for one in find_brands(answer, question)}
    matched = {brand for brand in mentions if mentions[brand].counts}
    recalled = []
    for brand in dict.fromkeys([*mentions, *question.codes]):
        correction = corrections.get(about._replace(brand=brand).in_any_case())
        is_recalled = correction.recalled if correction else brand in matched
        if is_recalled:
            recalled.append(brand)
    # Where a brand stands in the answer is unknown if only the researcher has found it.
    has_order = len(recalled) == 1 or set(recalled) <= set(mentions)
    for brand in question.codes:
        row = {
            "answer": answer,
            "recalled": int(brand in recalled),
            "order": recalled.index(brand) + 1 if has_order and brand in recalled else math.nan,
            "words": mentions[brand].words if brand in mentions else "",
            "match": mentions[brand].match if brand in mentions else "",
            "corrected": int((brand in recalled) != (brand in matched)),
        }
        yield about._replace(brand=brand), row


def _measures_of(codings: dict[Coding, dict[str, Any]]) -> dict[tuple, float]:
    values = {}
    for coding, row in codings.items():
        first = coding._replace(question=first_mention_name(coding.question))
        is_unknown = row["recalled"] and math.isnan(row["order"])
        values[coding] = float(row["recalled"])
        values[first] = math.nan if is_unknown else float(row["order"] == 1)
    return values


def _read_codings(path: Path, ids: TypedIds) -> Iterator[tuple[Coding, Correction, dict[Any, Any]]]:
    if not path.exists():
        return
    table = read_table(path, _NUMBERS, _TEXTS, _OPTIONAL, others=False, row_numbers=True)
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        if row["recalled"] not in (0, 1):
            raise UserError(f"{path}, row {number}: recalled must be 1 if the brand was named, or else 0.")
        coding = Coding(
            participant=ids.find(row["participant"]) or row["participant"],
            block=row["block"],
            stimulus=row.get("stimulus", ""),
            viewing=int(row["viewing"]) if row.get("viewing", 0) > 1 else 1,
            question=row["question"],
            brand=row["brand"],
        )
        yield coding.in_any_case(), Correction(bool(row["recalled"]), number), row


def _goes_against_its_match(row: dict[Any, Any]) -> bool:
    return "match" not in row or bool(row["recalled"]) != (row["match"] in COUNTING)


def _corrections_in(path: Path, ids: TypedIds) -> Corrections:
    corrections: Corrections = {}
    for coding, correction, row in _read_codings(path, ids):
        # A row that was typed in, rather than copied, has no `corrected`.
        if _goes_against_its_match(row) or math.isnan(row.get("corrected", 0)):
            earlier = corrections.setdefault(coding, correction)
            if earlier.recalled != correction.recalled:
                raise UserError(f"{path}: rows {earlier.row} and {correction.row} disagree. Delete one.")
    return corrections


def _require_nothing_unsaved(study: Study, corrections: Corrections, ids: TypedIds) -> None:
    """Corrections that were typed into the results themselves would be lost when those are written again."""
    path = study.results_folder / FILE_NAME
    for coding, typed, row in _read_codings(path, ids):
        is_edited = _goes_against_its_match(row) != (row.get("corrected") == 1)
        saved = corrections[coding].recalled if coding in corrections else row.get("match") in COUNTING
        if is_edited and saved != typed.recalled:
            raise UserError(
                f"{path}, row {typed.row} has a correction that the next results would overwrite. "
                f"Move the file to {recall_corrections_path(study)}, or delete it to do without."
            )
