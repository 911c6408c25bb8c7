"""The summary and the comparisons, as the page is sent them."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from ...analysis.report.charts import bar_chart
from ...analysis.report.overview import ChartedVerdict
from ...analysis.report.score_sections import asked_once, in_words
from ...analysis.scores.comparisons import ALPHA, BY_AD, EXPLORATORY_ALPHA
from ...analysis.scores.head_starts import judged
from ...analysis.scores.splits import within_name
from ..wording import all_in_studio_words
from .pictures import about_view

if TYPE_CHECKING:
    from .board import Board, Choice

_MOST_COMPARISONS = 150


def summary(board: "Board", _: "Choice") -> dict[str, Any]:
    overview = board.overview
    results = board.results
    return {
        "subtitle": overview.subtitle,
        "answers": [_answer(board, answer) for answer in overview.answers],
        "why_no_answer": overview.why_no_answer,
        "also": overview.also,
        "further": results.block_findings,
        "cautions": all_in_studio_words(overview.cautions, results.study.folder),
        "problems": all_in_studio_words(results.problems, results.study.folder),
        "breakdowns": [[one.title, list(one.counts.items())] for one in overview.people],
        "asked": [
            {"title": one.title, "note": one.note, "chart": bar_chart(one.bars, "share", (0, 1))}
            for one in asked_once(results)
        ],
    }


def _answer(board: "Board", answer: ChartedVerdict) -> dict[str, Any]:
    pictured = zip(answer.views, answer.captions, strict=True)
    return {
        "verdict": answer.verdict,
        "title": answer.title,
        "lower_is_better": answer.lower_is_better,
        "chart": bar_chart(answer.bars, answer.kind, answer.limits, is_short=True),
        "views": [about_view(board, view) | {"caption": caption} for view, caption in pictured],
    }


def _tests_for(choice: "Choice", tests: pd.DataFrame) -> pd.DataFrame:
    """Those about the chosen ad, and about the chosen group or grouping."""

    def compare(by: str, level: str) -> pd.Series:
        return (tests["by"] == by) & tests[["level_a", "level_b"]].isin([level]).any(axis=1)

    if choice.ad:
        tests = tests.loc[(tests["ad"] == choice.ad) | compare(BY_AD, choice.ad)]
    if choice.level:
        is_within = tests["by"].str.endswith(within_name("", choice.by, choice.level))
        tests = tests.loc[compare(choice.by, choice.level) | is_within]
    elif choice.by:
        is_within = tests["by"].str.contains(within_name("", choice.by, ""), regex=False)
        is_interaction = tests["by"].str.endswith(f", by {choice.by}")
        tests = tests.loc[(tests["by"] == choice.by) | is_within | is_interaction]
    return tests


def comparisons(board: "Board", choice: "Choice") -> dict[str, Any]:
    """The reliable ones first, and then the clearest."""
    scores = board.results.scores
    tests = judged(_tests_for(choice, scores.comparisons.dropna(subset="p")), scores.series)
    sets = {"primary": tests[tests["primary"]], "reliable": tests[tests["reliable"]], "all": tests}
    only = choice.only or next((name for name, rows in sets.items() if len(rows)), "all")
    shown = sets[only].sort_values(["reliable", "p"], ascending=[False, True], kind="stable")
    numbers = ("difference", "low", "high", "primary", "reliable", "people_a", "people_b", "test")
    numbers += ("has_head_start",)
    return {
        "only": only,
        "counts": {name: len(rows) for name, rows in sets.items()},
        "alpha": ALPHA,
        "exploratory_alpha": EXPLORATORY_ALPHA,
        "rows": [
            one._replace(numbers={name: one.numbers[name] for name in numbers})
            for one in in_words(board.results, shown[:_MOST_COMPARISONS])
        ],
    }
