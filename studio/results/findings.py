"""The summary and the comparisons, as the page is sent them."""

from typing import TYPE_CHECKING, Any

from ...analysis.report.charts import bar_chart
from ...analysis.report.overview import ChartedVerdict
from ...analysis.report.score_sections import asked_once, in_words
from ...analysis.scores.comparisons import BY_AD, EXPLORATORY_ALPHA
from ...analysis.scores.splits import within_name
from ..wording import in_studio_words
from .pictures import about_view

if TYPE_CHECKING:
    from .board import Board, Choice

_MOST_COMPARISONS = 150


def summary(board: "Board", _: "Choice") -> dict[str, Any]:
    overview, results = board.overview, board.results

    def reworded(texts: list[str]) -> list[str]:
        return [in_studio_words(text, results.study.folder) for text in texts]

    return {
        "subtitle": overview.subtitle,
        "answers": [_answer(board, answer) for answer in overview.answers],
        "also": overview.also,
        "further": results.block_findings,
        "cautions": reworded(overview.cautions),
        "problems": reworded(results.problems),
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


def comparisons(board: "Board", choice: "Choice") -> dict[str, Any]:
    """The reliable ones first, and then the clearest."""
    tests = board.results.scores.comparisons.dropna(subset="p")
    if choice.ad:
        is_rival = (tests["by"] == BY_AD) & tests[["level_a", "level_b"]].isin([choice.ad]).any(axis=1)
        tests = tests[(tests["ad"] == choice.ad) | is_rival]
    if choice.level:
        has_level = (tests["by"] == choice.by) & tests[["level_a", "level_b"]].isin([choice.level]).any(
            axis=1
        )
        tests = tests[has_level | tests["by"].str.endswith(within_name("", choice.by, choice.level))]
    elif choice.by:
        is_within = tests["by"].str.contains(within_name("", choice.by, ""), regex=False)
        tests = tests[(tests["by"] == choice.by) | is_within | tests["by"].str.endswith(f", by {choice.by}")]
    sets = {"primary": tests[tests["primary"]], "reliable": tests[tests["reliable"]], "all": tests}
    only = choice.only or next((name for name, rows in sets.items() if len(rows)), "all")
    shown = sets[only].sort_values(["reliable", "p"], ascending=[False, True], kind="stable")
    numbers = ("difference", "low", "high", "primary", "reliable", "people_a", "people_b", "test")
    return {
        "only": only,
        "counts": {name: len(rows) for name, rows in sets.items()},
        "exploratory_alpha": EXPLORATORY_ALPHA,
        "rows": [
            one._replace(numbers={name: one.numbers[name] for name in numbers})
            for one in in_words(board.results, shown[:_MOST_COMPARISONS])
        ],
    }
