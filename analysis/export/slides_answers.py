"""The slides that say which version or ad did better, how sure that is, and for whom."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ..report.cards import Card
from ..report.overview import ChartedVerdict, MeasureTitles
from ..report.parts import p_value
from ..report.score_sections import NO_VERDICT
from ..scores.comparisons import BY_AD
from ..scores.head_starts import judged
from ..scores.splits import ALL, within_name
from ..scores.values import ALL_ADS, SERIES, matching
from ..scores.verdicts import turned
from ..scores.wording import capitalised, figure, listed, lower_is_better, span
from ..study.pipeline import Results
from .office_text import verdict_lines
from .slides_charts import MOST_SERIES, ChartSeries, Plot, add_bars, add_table, axis_ends, table_pages
from .slides_deck import (
    ABOVE_NOTE,
    BESIDE_TEXT,
    FIGURE,
    PICTURE_PX,
    TEXT_AND_FIGURE,
    Deck,
    Paragraph,
    add_picture,
    numbered,
)

_BARS_BESIDE_PICTURES = 4
_BARS_BESIDE_TEXT = 12
_BARS_A_SLIDE = 20
_MOST_MEASURES = 6
_MOST_SEGMENT_SLIDES = 12
_MOST_TABLE_SLIDES = 3
_INTERVALS = "Bars are means, and lines are 95% intervals."


def add_answer(deck: Deck, answer: ChartedVerdict) -> None:
    text = []
    for label, words in verdict_lines(answer.verdict):
        text += [Paragraph(label, is_heading=True), Paragraph(words)]
    bars, title = answer.bars, answer.title
    if len(bars) > _BARS_BESIDE_TEXT:
        half = _BARS_BESIDE_TEXT // 2
        title = f"{title}: the first and last {half} of {len(bars)}"
        bars = [*bars[:half], *bars[-half:]]
    text += [Paragraph("The chart", is_heading=True), Paragraph(_INTERVALS)]
    slide = deck.add(TEXT_AND_FIGURE, answer.verdict.headline, text)
    box = BESIDE_TEXT
    if answer.views:
        box, below = box.above_and_below(2.4 if len(bars) <= _BARS_BESIDE_PICTURES else 3.5)
        places = below.grid(len(answer.views), len(answer.views))
        for view, caption, place in zip(answer.views, answer.captions, places, strict=True):
            if view.has_gaze:
                add_picture(slide, view.heat_map(PICTURE_PX), f"{caption}: where people looked", place)
            else:
                add_picture(slide, view.picture(PICTURE_PX), caption, place)
    means = pd.DataFrame([bar.estimate for bar in bars])
    labels = [_with_people(bar.label, bar.estimate.people) for bar in bars]
    plot = _plot(title, labels, {"Mean": means}, answer.kind, answer.unit, answer.limits)
    add_bars(slide, plot, box, [at for at, bar in enumerate(bars) if bar.is_leader])


def _with_people(label: str, people: int) -> str:
    return f"{label} (n {people})"


def _plot(
    title: str,
    labels: Sequence[str],
    tables: Mapping[str, pd.DataFrame],
    kind: str,
    unit: str,
    limits: tuple[float, float],
) -> Plot:
    """Each table has `mean, low, high` for each label."""
    series = [
        ChartSeries(name, *(table[column].tolist() for column in ("mean", "low", "high")))
        for name, table in tables.items()
    ]
    least, most = axis_ends(pd.concat(tables.values()), limits)
    return Plot(f"{title}, {unit}" if unit else title, labels, series, kind == "share", least, most)


def add_comparisons(deck: Deck, results: Results, cards: Sequence[Card]) -> None:
    scores, titles = results.scores, MeasureTitles(results)
    _add_primary_table(deck, results, titles)
    primary = scores.series[scores.series["is_primary"].astype(bool)]
    scorecards = scores.scorecards.merge(primary[[*SERIES, "has_head_start"]])
    for _, series in primary.drop_duplicates(["block", "region", "measure"])[:_MOST_MEASURES].iterrows():
        own = matching(scorecards, **series[["block", "region", "measure"]], by=ALL)
        own = own[~own["ad"].isin(("", ALL_ADS))]
        aside = own["ad"][own["has_head_start"]].map(lambda ad: f"“{results.labels.get(ad, ad)}”").tolist()
        own = own[~own["has_head_start"]]
        own = own.sort_values("mean", ascending=lower_is_better(series), kind="stable")
        if len(own) > 1:
            names = [results.labels.get(ad, ad) for ad in map(str, own["ad"])]
            means = own.assign(row=list(map(_with_people, names, own["people"])), column="Mean")
            note = "A higher place alone does not show a reliable difference."
            if any(card.levels for card in cards):
                note = f"An ad's versions are taken together. {note}"
            if aside:
                note += f" This leaves out {listed(aside)}, where most viewers were already looking there."
            _add_bar_slides(deck, f"The ads side by side: {titles.of(series)}", titles, series, means, note)
    segments = list(_by_segment(results, scorecards))
    for title, series, means in segments[:_MOST_SEGMENT_SLIDES]:
        note = "Segments are exploratory. The numbers of people are in brackets."
        if len(segments) > _MOST_SEGMENT_SLIDES:
            note += (
                f" The slides show {_MOST_SEGMENT_SLIDES} of {len(segments)} splits, and the workbook all."
            )
        _add_bar_slides(deck, title, titles, series, means, note)


def _add_primary_table(deck: Deck, results: Results, titles: MeasureTitles) -> None:
    """Pairs of ads are too many to list, and have their charts."""
    scores, labels = results.scores, results.labels
    pairs = scores.comparisons[scores.comparisons["primary"] & (scores.comparisons["by"] != BY_AD)]
    pairs = judged(turned(pairs, pairs["difference"] < 0), scores.series)
    pairs = pairs.sort_values(["p_holm", "p"], kind="stable").merge(
        scores.series.drop(columns="has_head_start")
    )
    rows = []
    for row in pairs.to_dict("records"):
        is_tested = not math.isnan(row["p_holm"])
        interval = span(row["low"], row["high"], row)
        if row["reliable"]:
            reliable = "yes"
        elif row["has_head_start"]:
            reliable = NO_VERDICT
        elif is_tested:
            reliable = "no"
        else:
            reliable = "no test"
        rows.append(
            [
                labels.get(row["ad"], row["ad"]),
                titles.of(row),
                f"{capitalised(row['by'])} {row['level_a']} minus {row['level_b']}",
                figure(row["difference"], row, is_difference=True) + (f" ({interval})" if interval else ""),
                p_value(row["p_holm"]) if is_tested else "",
                reliable,
            ]
        )
    head = ["Ad", "Measure", "Compared", "Difference (95% interval)", "Adjusted p", "Reliable"]
    weights = [2.2, 3.7, 2.3, 2.2, 1.1, 0.9]
    pages = list(table_pages(head, rows, weights, ABOVE_NOTE))[:_MOST_TABLE_SLIDES]
    note = "These tests decide the findings. Each p allows for all of them, and the intervals do not."
    if (shown := sum(map(len, pages))) < len(rows):
        note += f" These are the {shown} of {len(rows)} with the smallest p. The workbook has all."
    for number, page in enumerate(pages, 1):
        slide = deck.add(FIGURE, numbered("The primary comparisons", number, len(pages)), [note])
        add_table(slide, head, page, weights, ABOVE_NOTE)


def _by_segment(results: Results, scorecards: pd.DataFrame) -> Iterator[tuple[str, pd.Series, pd.DataFrame]]:
    """What each verdict compares, within each group. Where ads are compared, their mean in each group."""
    by_series = scorecards.groupby(SERIES).indices
    for verdict in results.verdicts:
        ad = ALL_ADS if verdict.by == BY_AD else verdict.ad
        key = (verdict.block, ad, verdict.region, verdict.measure)
        own = scorecards.iloc[by_series.get(key, [])]
        for segment in results.study.config.results.segments:
            if verdict.by == BY_AD:
                means = own[own["by"] == segment]
                means = means.assign(row=means["level"], column="Mean")
            else:
                prefix = within_name(verdict.by, segment, "")
                means = own[own["by"].str.startswith(prefix)]
                levels = f"{capitalised(verdict.by)} " + means["level"]
                means = means.assign(row=means["by"].str.removeprefix(prefix), column=levels)
            if means["row"].nunique() > 1:
                people = means.groupby("row")["people"].transform(lambda own: ", ".join(map(str, own)))
                series = matching(results.scores.series, **dict(zip(SERIES, key, strict=True))).iloc[0]
                title = f"By {segment}: {results.labels.get(ad, ad)}" if ad else f"By {segment}"
                yield title, series, means.assign(row=means["row"] + " (" + people + ")")


def _add_bar_slides(
    deck: Deck, title: str, titles: MeasureTitles, series: pd.Series, means: pd.DataFrame, note: str
) -> None:
    """`means` has a `row` for each group of bars, and a `column` for each bar within it."""
    labels, columns = list(means["row"].unique()), list(means["column"].unique())
    most_rows = _BARS_A_SLIDE // min(len(columns), MOST_SERIES)
    # The rows are spread evenly over as few slides as hold them.
    slide_count = math.ceil(len(labels) / most_rows)
    step = math.ceil(len(labels) / slide_count)
    pages = [
        (labels[top : top + step], columns[left : left + MOST_SERIES])
        for top in range(0, len(labels), step)
        for left in range(0, len(columns), MOST_SERIES)
    ]
    by_column = {name: own.drop_duplicates("row").set_index("row") for name, own in means.groupby("column")}
    # One axis for all pages, or the last ads would look as good as the first.
    limits = axis_ends(means, (series["least"], series["most"]))
    for number, (rows, names) in enumerate(pages, 1):
        tables = {name: by_column[name].reindex(rows) for name in names}
        slide = deck.add(FIGURE, numbered(title, number, len(pages)), [f"{_INTERVALS} {note}"])
        plot = _plot(titles.of(series), rows, tables, series["kind"], series["unit"], limits)
        height = min(2.0 + 0.65 * len(rows) * len(names), ABOVE_NOTE.height)
        add_bars(slide, plot, ABOVE_NOTE._replace(height=height))
