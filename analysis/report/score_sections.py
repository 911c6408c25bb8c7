"""The sections that follow the scorecards: comparisons, results by group, and the questions asked once."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ...configs.blocks.questions import QuestionsBlock
from ...core.words import counted
from ..comparison import proportion_interval
from ..measures.answers import questions_of
from ..measures.kinds import block_kinds
from ..measures.measure import MeasureKind
from ..scores.comparisons import BY_AD, EXPLORATORY_ALPHA
from ..scores.head_starts import judged
from ..scores.splits import ALL
from ..scores.values import ALL_ADS, SERIES, matching
from ..scores.verdicts import turned
from ..scores.wording import SeriesRow, capitalised, figure, span
from .cards import estimate, is_printed
from .overview import Bar, MeasureTitles
from .parts import Heading, Part, Section, Table, p_value

if TYPE_CHECKING:
    from ..study.pipeline import Results

NO_VERDICT = "no verdict: already looking there"
_MOST_PRIMARY = 20
_MOST_EXPLORATORY = 15
_MOST_ADS = 12
_MOST_GROUPS = 6
_HEADINGS = {
    "ad": "Ad",
    "measure": "Measure",
    "levels": "Compared",
    "difference": "Difference",
    "interval": "95% interval",
    "p": "p",
}


class QuestionChart(NamedTuple):
    """A question that was asked once, as a chart."""

    title: str
    note: str
    bars: list[Bar]


def comparisons_section(results: "Results") -> list[Section]:
    scores = results.scores
    tested = judged(scores.comparisons.dropna(subset="p"), scores.series)
    if tested.empty:
        return []
    primary, others = tested[tested["primary"]], tested[~tested["primary"]]
    parts: list[Part] = []
    if len(primary):
        shown = primary if len(primary) <= _MOST_PRIMARY else primary.nsmallest(_MOST_PRIMARY, "p")
        found = counted(primary["reliable"].sum(), "reliable difference")
        caption = (
            f"{counted(len(primary), 'test')}, with {found}. "
            f"Each p allows for all of them.{_some_of(shown, primary)}"
        )
        table = _comparison_table(results, shown)
        table["Reliable"] = shown["reliable"].to_numpy(bool)
        if shown["has_head_start"].any():
            answers = np.where(shown["reliable"], "yes", "no")
            table["Reliable"] = np.where(shown["has_head_start"], NO_VERDICT, answers)
        parts += [Heading("Primary"), Table(caption, table)]
    if len(others):
        reliable = others[others["reliable"]]
        # One line for each thing that differs. What the study varied comes before the differences among ads.
        is_minor = ~reliable["measure"].isin(scores.series["measure"][is_printed(scores.series)])
        shown = reliable.assign(is_minor=is_minor, is_by_ad=reliable["by"] == BY_AD)
        shown = shown.sort_values(["is_minor", "is_by_ad", "p"], kind="stable")
        shown = shown.drop_duplicates([*SERIES, "by"])[:_MOST_EXPLORATORY]
        parts += [
            Heading("Exploratory"),
            f"Of {counted(len(others), 'further test')}, {len(reliable)} passed a stricter limit: p under "
            f"{EXPLORATORY_ALPHA} after allowing for all the tests. They were not planned, so take them "
            "as leads for the next study.",
        ]
        if len(shown):
            caption = f"Reliable exploratory differences.{_some_of(shown, reliable)}"
            parts.append(Table(caption, _comparison_table(results, shown)))
    return [Section("Comparisons", parts)]


def _some_of(shown: pd.DataFrame, every: pd.DataFrame) -> str:
    if len(shown) == len(every):
        return ""
    return f" These are {len(shown)} of the clearest; comparisons.csv has all."


class Compared(NamedTuple):
    """A comparison as it is printed, with the greater first."""

    ad: str
    measure: str
    levels: str
    difference: str
    interval: str
    p: str
    # Its row of the comparisons, in the same order.
    numbers: SeriesRow


def in_words(results: "Results", pairs: pd.DataFrame) -> Iterator[Compared]:
    titles = MeasureTitles(results)
    key = ["block", "region", "measure"]
    series = results.scores.series.drop_duplicates(key).drop(columns=["ad", "has_head_start"])
    blocks_of_ads = results.scores.series["block"][results.scores.series["ad"] != ""].nunique()
    for pair in turned(pairs, pairs["difference"] < 0).merge(series, on=key).to_dict("records"):
        a, b = pair["level_a"], pair["level_b"]
        if pair["by"] == BY_AD:
            levels = f"{_ad_label(results, a)} minus {_ad_label(results, b)}"
        else:
            levels = f"{a} minus {b} ({pair['by']})"
        ad = _ad_label(results, pair["ad"])
        yield Compared(
            ad=f"{ad} in “{pair['block']}”" if pair["ad"] == ALL_ADS and blocks_of_ads > 1 else ad,
            measure=titles.of(pair),
            levels=levels,
            difference=figure(pair["difference"], pair, is_difference=True),
            interval=span(pair["low"], pair["high"], pair),
            p=p_value(pair["p_holm"]).removeprefix("p ").removeprefix("= "),
            numbers=pair,
        )


def _comparison_table(results: "Results", pairs: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(in_words(results, pairs), columns=pd.Index(Compared._fields))
    table = table[list(_HEADINGS)].rename(columns=_HEADINGS)
    return table if table["Ad"].any() else table.drop(columns="Ad")


def _ad_label(results: "Results", ad: str) -> str:
    return "All ads" if ad == ALL_ADS else results.labels.get(ad, ad)


def groups_section(results: "Results") -> list[Section]:
    """The primary measures for each segment and condition."""
    config, scores = results.study.config, results.scores
    series = scores.series[scores.series["is_primary"].astype(bool)]
    if series["ad"].nunique() > _MOST_ADS:
        series = series[series["ad"].isin(("", ALL_ADS))]
    means = scores.scorecards.merge(series, on=SERIES)
    titles = MeasureTitles(results)
    parts: list[Part] = []
    for by in dict.fromkeys([*config.results.segments, *config.factors]):
        own = means[means["by"] == by]
        people = own.groupby("level", sort=False)["people"].max()
        if len(people) < 2:
            continue
        levels = [level for level in people.index if level in people.nlargest(_MOST_GROUPS)]
        # By series. A level's key begins with =, since it may itself be called "ad" or "measure".
        rows: dict[tuple, dict[str, str]] = {}
        for row in own[own["level"].isin(levels)].to_dict("records"):
            names = {"measure": titles.of(row), "ad": _ad_label(results, row["ad"])}
            cells = rows.setdefault(tuple(row[name] for name in SERIES), names)
            cells[f"={row['level']}"] = estimate(row, row).with_interval
        table = pd.DataFrame(
            list(rows.values()), columns=pd.Index(["measure", "ad", *(f"={one}" for one in levels)])
        )
        table["measure"] = table["measure"].mask(table["measure"] == table["measure"].shift(), "")
        table.columns = ["Measure", "Ad", *(f"{level} (n ≤ {people[level]})" for level in levels)]
        caption = "Means with 95% intervals. Whether groups differ is tested under Comparisons."
        if len(levels) < len(people):
            caption += f" These are the {len(levels)} largest of {len(people)} groups."
        parts += [Heading(capitalised(by)), Table(caption, table)]
    ending = "scorecards.csv splits every other measure and ad in the same ways."
    return [Section("Results by group", [*parts, ending])] if parts else []


def asked_once(results: "Results") -> Iterator[QuestionChart]:
    """The questions of `questions` blocks, of everyone who answered, whichever ads they were shown."""
    study, measures = results.study, results.tables["measures"]
    for block in study.blocks_of(QuestionsBlock):
        rows = measures[(measures["block"] == block.name) & (measures["stimulus"] == "")]
        kinds = block_kinds(study, block)
        for question in questions_of(study, block):
            own = rows[rows["measure"] == question.name].drop_duplicates(["participant", "label"])
            kind = kinds[question.name]
            own = own[own["label"] != ""] if kind.kind == "text" else own.dropna(subset="value")
            if len(own):
                yield _asked(results, block.name, kind, own)


def _asked(results: "Results", block: str, kind: MeasureKind, rows: pd.DataFrame) -> QuestionChart:
    people, values = rows["participant"].nunique(), rows["value"]
    note = f"{people} answered."
    counts = []
    if kind.kind == "text":
        note += " Their words are in answers.csv."
    elif kind.kind == "choice":
        chosen = values.groupby(rows["label"]).sum()
        counts = [(label, chosen.get(label, 0)) for label in kind.labels]
        if kind.topic == "recall":
            note += " The share who named each brand unprompted."
    elif kind.kind == "share":
        counts = [(kind.labels[1], values.sum()), (kind.labels[0], people - values.sum())]
    else:
        options = zip(kind.values, kind.labels, strict=True)
        counts = [(label or f"{value:g}", (values == value).sum()) for value, label in options]
        means = matching(results.scores.scorecards, block=block, ad="", measure=kind.name, by=ALL)
        for row in means.to_dict("records"):
            mean = estimate(row, {"kind": kind.kind, "unit": kind.unit})
            ends = kind.values or values
            of_what = "on a scale" if kind.values else "with answers"
            note += f" Mean {mean.with_interval}, {of_what} from {min(ends):g} to {max(ends):g}."
    return QuestionChart(kind.title, note, [share_bar(label, count, people) for label, count in counts])


def share_bar(label: str, count: float, people: int) -> Bar:
    low, high = proportion_interval(np.asarray(count), np.asarray(people))
    row = {"people": people, "mean": count / people, "low": float(low), "high": float(high)}
    return Bar(label, estimate(row, {"kind": "share"}), False)
