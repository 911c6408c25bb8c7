"""Whether groups of people differ in how annoyed they were, or in what they preferred."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ....configs.blocks.web import WebBlock
from ....configs.questions import ListQuestion
from ....configs.study import Study
from ....core.errors import UserError
from ....core.words import in_words
from ...comparison import compare, holm, level_means
from ...preference.ranking import Ranking
from ...report.parts import Section, Summary, Table, interval, stacked
from ...study.people import demographic_column, question_columns
from ..claims import STRICTLY, largest_missed, reliable
from .rankings import fit_ranking
from .ratings import WIDEST_GAP

# The bands of Ad Experience Research Group (2016), by their first year.
_AGES = {0: "Under 22", 22: "22 to 34", 35: "35 to 44", 45: "45 to 54", 55: "55 to 64", 65: "65 or over"}
# A group gets scores of its own once it has this many people for each experience.
_PEOPLE_PER_EXPERIENCE = 2


def demographic_groups(study: Study, block: WebBlock, people: pd.DataFrame) -> dict[str, pd.Series]:
    """By question: each person's group, in the order of its options. Any block may have asked it."""
    columns = question_columns(study)
    groups = {}
    for split in block.demographics:
        column = demographic_column(study, block, split)
        given = people.set_index("participant")[column]
        question = columns[column][0].question
        if isinstance(question, ListQuestion):
            given = given[given != ""]
            order = list(dict.fromkeys([*question.labels, *given]))
            names = given.astype(pd.CategoricalDtype(order))
        else:
            names = pd.cut(given.dropna(), [*_AGES, np.inf], right=False, labels=list(_AGES.values()))
        groups[split] = names.cat.remove_unused_categories().cat.as_unordered()
    return groups


def groups_summary(
    splits: dict[str, pd.Series],
    ratings: pd.DataFrame,
    rankings: pd.DataFrame,
    fit: Ranking | None,
    settings: WebBlock,
) -> Summary:
    if ratings.empty:
        return Summary()
    annoyance = ratings[ratings["rating"] == "annoying"]
    # People saw different experiences, so each rating is taken relative to its experience's mean.
    annoyance = annoyance.assign(
        value=annoyance["value"] - annoyance.groupby("experience")["value"].transform("mean")
    )
    means, tests, scores = {}, {}, {}
    for split, groups in splits.items():
        rows = annoyance.join(groups.rename("group"), on="participant", how="inner")
        if len(rows):
            means[split] = level_means(rows, "value", "group")
            tests[split] = compare(rows, "value", "group")
            scores[split] = _scores(rankings, groups, fit, settings) if fit else pd.DataFrame()
    table = stacked(means, "split")
    if table.empty:
        return Summary()
    tables = {
        "web_groups": table,
        "web_group_differences": stacked(tests, "split"),
        "web_group_scores": stacked(scores, "split"),
    }
    shown = {
        "Question": table["split"].str.capitalize().mask(table["split"].duplicated(), ""),
        "Group": table["group"],
        "People": table["people"],
        "Annoyance against the average": [
            interval(*row, digits=1) for row in table[["mean", "low", "high"]].to_numpy()
        ],
    }
    caption = "Points above or below others who had the same experiences, with 95% intervals. "
    caption += _verdict(tables["web_group_differences"])
    if len(tables["web_group_scores"]):
        caption += " web_group_scores.csv scores the experiences within each group that is large enough."
    section = Section("Groups of people", [Table(caption, pd.DataFrame(shown))])
    return Summary({name: one for name, one in tables.items() if len(one)}, [section])


def _verdict(tests: pd.DataFrame) -> str:
    if tests.empty or tests["p"].isna().all():
        return "The groups are too small to compare."
    clear = reliable(tests.assign(p_holm=holm(tests["p"].to_numpy(float))))
    if len(clear):
        splits = in_words(list(clear["split"].unique()))
        return f"Some groups differ by {splits}, {STRICTLY} after Holm's correction for the whole table."
    return (
        "No reliable difference between groups was found. The study could have missed one of up to "
        f"{min(largest_missed(tests), WIDEST_GAP):.1f} points."
    )


def _scores(rankings: pd.DataFrame, groups: pd.Series, fit: Ranking, settings: WebBlock) -> pd.DataFrame:
    """On the anchors of the whole study, so that the groups' scores can be compared."""
    tables = {}
    for group, own in rankings.groupby(rankings["participant"].map(groups), observed=True):
        if own["participant"].nunique() >= _PEOPLE_PER_EXPERIENCE * len(fit.table):
            with suppress(UserError):
                table = fit_ranking(own, settings, settings.anchors or fit.anchors).table
                tables[group] = table[["item", "score", "score_low", "score_high"]].dropna(subset="score")
    return stacked(tables, "group")
