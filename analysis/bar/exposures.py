"""The table with a row per person and ad: its checks, and the arrays that the model reads."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.bar_paper import ELEMENTS, MEASURES
from ...core.errors import UserError, naming
from ...core.files import natural_key
from ...core.names import require_one_spelling
from ...core.tables import read_table
from .names import AREAS, FIXATIONS, GAZE, SIZES

MIN_PEOPLE, MIN_ADS, MAX_CELLS = 10, 6, 200_000
_MIN_ANSWERS, _MIN_FIXATED = 5, 20
# A broadsheet spread, and a 27-inch screen.
_MAX_AREA_IN2, _MAX_USUAL_AREA_IN2 = 750, 320
_NUMBERS = ["familiarity", *FIXATIONS, *GAZE, *AREAS, *MEASURES]
_KEYS, _OPTIONAL = ["participant", "ad"], ["condition", "detector"]
_TEXT = [*_KEYS, *_OPTIONAL]


@dataclass(frozen=True)
class Cohort:
    """The tracked lab exposures. Arrays end in [ad, person], and hold 0 where nothing is known."""

    people: list[str]
    ads: list[str]
    covariates: list[str]
    x: np.ndarray  # a row of ones, then the centred covariates
    seen: np.ndarray
    present: np.ndarray  # by element: seen, and the ad has it
    fixations: np.ndarray
    gaze_s: np.ndarray
    asked: np.ndarray  # by measure: answered, and for the last two also noted
    yes: np.ndarray
    notes: list[str]

    @property
    def applies(self) -> np.ndarray:
        """By measure: seen, and the ad has what the question is about."""
        return np.stack([self.seen, self.present[0], self.present[2]])


def by_measure(fixations: np.ndarray) -> np.ndarray:
    """From counts by element to those that each measure speaks of: the whole ad, the brand, the text."""
    return np.stack([fixations.sum(axis=0), fixations[0], fixations[2]])


def read_exposures(source: str | Path | pd.DataFrame) -> pd.DataFrame:
    """Read and check a table with a row per person and ad.

    Returns
    -------
    pandas.DataFrame
        With `condition` filled in. `associated` and `read_most` are 0 where the ad was not noted, and
        blank where it lacks a brand or text.
    """
    if isinstance(source, pd.DataFrame):
        table, name = source.reset_index(drop=True), "The exposures"
        if missing := [column for column in (*_KEYS, *_NUMBERS) if column not in table]:
            raise UserError(f"{name} have no column {', '.join(missing)}.")
    else:
        table = read_table(source, _NUMBERS, _TEXT, optional=_OPTIONAL).reset_index(drop=True)
        name = source

    def refuse(bad: pd.Series, problem: str) -> None:
        if bad.any():
            row = table[bad].iloc[0]
            more = f" (and {bad.sum() - 1} more rows)" if bad.sum() > 1 else ""
            raise UserError(f"{name}, participant {row['participant']}, ad {row['ad']}{more}: {problem}")

    for column in _TEXT:
        if column in table:
            table[column] = table[column].astype(object).fillna("").astype(str).str.strip()
        else:
            table[column] = ""
    table["condition"] = table["condition"].str.lower().replace("", "lab")
    for column in _NUMBERS:
        values = pd.to_numeric(table[column], errors="coerce").astype(float)
        refuse(table[column].notna() & ~values.between(0, 1e6), f"{column} must be a number, 0 or more.")
        table[column] = values
    refuse((table["participant"] == "") | (table["ad"] == ""), "every row needs a participant and an ad.")
    with naming(name):
        for column in _KEYS:
            require_one_spelling(table[column].unique(), column)
    refuse(~table["condition"].isin(["lab", "home"]), "condition must be lab or home.")
    refuse(table.duplicated(["condition", "participant", "ad"]), "keep one row per person and ad.")
    refuse(table["familiarity"] > 3, "familiarity runs from 0 to 3. Recode it.")
    for measure in MEASURES:
        refuse(~table[measure].fillna(0).isin([0, 1]), f"{measure} must be 1 for yes, 0 for no, or blank.")
        refuse((table[measure] == 1) & (table["noted"] != 1), f"{measure} can be 1 only where noted is 1.")

    tracked = is_tracked(table)
    for count, gaze, area in zip(FIXATIONS, GAZE, AREAS, strict=True):
        refuse(tracked & table[area].isna(), f"{area} is blank. Give 0 for an element that the ad lacks.")
        lacking = tracked & (table[area] == 0)
        refuse(lacking & (table[count] > 0), f"{count} is over 0 though {area} is 0. Correct one of them.")
        table.loc[lacking, count] = 0.0
        table.loc[tracked & (table[count] == 0) & table[gaze].isna(), gaze] = 0.0
        refuse(
            tracked & table[[count, gaze]].isna().any(axis=1),
            f"{count} or {gaze} is blank. Give 0 for no fixations, or leave all six gaze columns blank.",
        )
        refuse(table[count] % 1 > 0, f"{count} must be a whole number.")
        refuse(table[count] > 2000, f"{count} is over the limit of 2000. Count fixations, not samples.")
        refuse(
            tracked & ((table[count] > 0) != (table[gaze] > 0)),
            f"{count} and {gaze} must both be 0, or neither.",
        )
        refuse(table[gaze] > 20 * table[count], f"{gaze} is over 20 s a fixation. Give it in seconds.")
    with naming(name):
        _require_square_inches(table[tracked])
    for measure, area in (("associated", AREAS[0]), ("read_most", AREAS[2])):
        table.loc[table["noted"] == 0, measure] = 0.0
        table.loc[(table[area] == 0) | table["noted"].isna(), measure] = np.nan
    return table


def _require_square_inches(rows: pd.DataFrame) -> None:
    """The model takes log(1 + area), so another unit would change its estimates and not only their scale."""
    by_ad = rows.groupby("ad")[AREAS].max()
    largest = by_ad.max(axis=1)
    if largest.max() > _MAX_AREA_IN2 or largest.median() > _MAX_USUAL_AREA_IN2:
        ad = largest.idxmax()
        raise UserError(
            f"{by_ad.loc[ad].idxmax()} of ad {ad} is {largest[ad]:g}, but a magazine page has about 90. "
            "Give areas in square inches: divide cm² by 6.4516, mm² by 645.16, and pixels by the "
            "square of the pixels per inch."
        )
    if 0 < largest.max() <= 1:
        raise UserError(
            "No area is over 1, so they seem to be shares of the page. Multiply them by the page's area in "
            "square inches."
        )


def is_tracked(table: pd.DataFrame) -> pd.Series:
    """The lab rows with gaze. A 0 for an element that the ad lacks is no sign of tracking."""
    counted = table[FIXATIONS].notna().to_numpy() & (table[AREAS] != 0).to_numpy()
    return (table["condition"] == "lab") & np.asarray(counted.any(axis=1))


def detector_of(table: pd.DataFrame) -> str:
    names = sorted(set(table.loc[is_tracked(table), "detector"]) - {""})
    if len(names) > 1:
        raise UserError(
            f"The fixations come from different detectors ({'; '.join(names[:5])}), whose counts differ. "
            "Detect them all in the same way."
        )
    return names[0] if names else "not stated"


def make_cohort(table: pd.DataFrame) -> Cohort:
    """Arrange the result of `read_exposures`, or refuse data that cannot support the model."""
    rows = table[is_tracked(table)]
    notes = []
    untracked = int((table["condition"] == "lab").sum()) - len(rows)
    if untracked:
        notes.append(f"{untracked} lab exposures without gaze were left out of the fit.")
    people, ads = (sorted(set(rows[key]), key=lambda n: (natural_key(n), n)) for key in ("participant", "ad"))
    if len(people) < MIN_PEOPLE or len(ads) < MIN_ADS:
        raise UserError(
            f"The model needs gaze from at least {MIN_PEOPLE} people on at least {MIN_ADS} ads; "
            f"these data have {len(people)} and {len(ads)}. Collect more, or use published diagnostic values."
        )
    if len(people) * len(ads) > MAX_CELLS:
        raise UserError(
            f"{len(people)} people times {len(ads)} ads is over the limit of {MAX_CELLS:,}. Fit a sample of "
            "them."
        )
    ad_of = pd.Index(ads).get_indexer(pd.Index(rows["ad"]))
    person_of = pd.Index(people).get_indexer(pd.Index(rows["participant"]))

    def grid(values: np.ndarray | pd.DataFrame) -> np.ndarray:
        out = np.zeros((values.shape[1], len(ads), len(people)))
        out[:, ad_of, person_of] = np.asarray(values, float).T
        return out

    covariates, x = _covariates(rows, notes)
    asked = rows[list(MEASURES)].notna().to_numpy()
    asked[:, 1:] &= (rows[["noted"]] == 1).to_numpy()
    cohort = Cohort(
        people=people,
        ads=ads,
        covariates=covariates,
        x=grid(x),
        seen=grid(x[:, :1])[0],
        present=grid(rows[AREAS] > 0),
        fixations=grid(rows[FIXATIONS]),
        gaze_s=grid(rows[GAZE]),
        asked=grid(asked),
        yes=grid(rows[list(MEASURES)] == 1),
        notes=notes,
    )
    _check_support(cohort)
    return cohort


def _covariates(rows: pd.DataFrame, notes: list[str]) -> tuple[list[str], np.ndarray]:
    familiarity = rows["familiarity"]
    blank = int(familiarity.isna().sum())
    if 0 < blank < len(rows):
        notes.append(f"{blank} blank familiarity ratings were replaced by the ad's mean.")
    familiarity = familiarity.fillna(familiarity.groupby(rows["ad"]).transform("mean"))
    candidates = np.c_[np.log10(1 + rows[AREAS].to_numpy()), familiarity.fillna(familiarity.mean()).fillna(0)]
    names = []
    x = np.ones((len(rows), 1))
    for name, column in zip([*SIZES, "familiarity"], candidates.T, strict=True):
        residual = column - x @ np.linalg.lstsq(x, column, rcond=None)[0]
        if residual.std() < 0.005:
            notes.append(f"{name} was left out of the model: it does not vary, or only along with the sizes.")
        else:
            names.append(name)
            x = np.c_[x, column - column.mean()]
    return names, x


def _check_support(cohort: Cohort) -> None:
    for element, fixations in zip(ELEMENTS, cohort.fixations, strict=True):
        if (count := np.count_nonzero(fixations)) < _MIN_FIXATED:
            raise UserError(
                f"The {element} was fixated in only {count} exposures, and the model needs {_MIN_FIXATED}. "
                f"Check that the ads have a {element} region."
            )
    for measure, asked, yes in zip(MEASURES, cohort.asked, cohort.yes, strict=True):
        if min(yes.sum(), asked.sum() - yes.sum()) < _MIN_ANSWERS:
            raise UserError(
                f"The question '{measure}' has {yes.sum():.0f} yes and {asked.sum() - yes.sum():.0f} no "
                f"answers with gaze, and the model needs {_MIN_ANSWERS} of each. Collect more."
            )
