"""A scorecard for each ad: what the report and the slides print of it, from all the blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mode
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from ...configs.regions import WHOLE
from ...core.files import natural_key
from ..measures.answers import first_mention_name
from ..measures.kinds import measure_kinds
from ..measures.measure import MeasureKind
from ..scores.head_starts import judged
from ..scores.splits import ALL, factors_of_versions
from ..scores.values import ALL_ADS, SERIES, TOP_TWO
from ..scores.wording import SeriesRow, capitalised, figure, lower_is_better, region_name, span
from .caveats import head_start_caveat, missing_people
from .views import StimulusView, study_views

if TYPE_CHECKING:
    from ..study.pipeline import Results

# The rest of a region's attention measures are in scorecards.csv.
ON_SCREEN = ("shown_s", "screen_area_pct")
_ATTENTION = ("fixated", "time_to_first_fixation_s", "dwell_s", *ON_SCREEN)
_FINISH_BUTTON = "finish"
_GROUPS = {"answer": "Ratings", "recall": "Memory", "other": "Other measures"}
_TOPIC_ORDER = ("answer", "recall", "attention")
_WHOLE_GROUP = "Attention to the whole"
_VERSION_SPLITS = ("ad version", "version")


class Estimate(NamedTuple):
    people: int
    mean: float
    low: float
    high: float
    # As printed: "72%", and "58 to 83" or nothing.
    text: str
    interval: str

    @property
    def with_interval(self) -> str:
        return f"{self.text} ({self.interval})" if self.interval else self.text


class CardRow(NamedTuple):
    block: str
    region: str
    measure: str
    # The heading that it stands under.
    group: str
    title: str
    # What the number is, where the title does not say.
    note: str
    kind: str
    topic: str
    is_primary: bool = False
    overall: Estimate | None = None
    # By each of the card's `levels` that has a figure.
    by_level: Mapping[str, Estimate] = {}
    # Among the study's ads, such as "2nd highest of 6 ads".
    place: str = ""
    # Whether any two of the levels differ reliably.
    differs: bool = False
    # Why it has no place, or rests on fewer people than saw the ad.
    caveat: str = ""
    # A scale's share for each option, from least to most.
    options: tuple["CardRow", ...] = ()


class Card(NamedTuple):
    ad: str
    label: str
    # Its versions or, where they follow a factor, that factor's levels.
    levels: list[str]
    rows: list[CardRow]
    views: list[StimulusView]

    def usual_people(self) -> dict[str | None, int]:
        """For card.html: the number of people behind most of a level's figures. None is everyone."""
        columns = {level: [row.by_level.get(level) for row in self.rows] for level in self.levels}
        columns = {**columns, None: [row.overall for row in self.rows]}
        return {level: mode([one.people for one in own if one] or [0]) for level, own in columns.items()}


def estimate(row: SeriesRow, series: SeriesRow) -> Estimate:
    """From `people, mean, low, high`."""
    mean, low, high = row["mean"], row["low"], row["high"]
    return Estimate(int(row["people"]), mean, low, high, figure(mean, series), span(low, high, series))


def is_printed(series: pd.DataFrame) -> pd.Series:
    is_chosen = series["measure"].isin(_ATTENTION) & (series["region"] != _FINISH_BUTTON)
    is_only_for_regions = (series["kind"] == "latency") | series["measure"].isin(ON_SCREEN)
    is_chosen &= ~(is_only_for_regions & (series["region"] == WHOLE))
    # The pupil's change before light is allowed for, and the light's part, would be read as the ad's.
    is_pupil_size = (series["topic"] == "pupil") & (series["unit"] == "mm")
    is_with_light = is_pupil_size & ~series["is_compared"].astype(bool)
    is_other = (series["topic"] != "attention") & ~is_with_light
    return is_chosen | is_other | series["is_primary"].astype(bool)


def ad_cards(results: "Results", views: Sequence[StimulusView] | None = None, by: str = "") -> list[Card]:
    """In order of name. `views` are the study's, if they are at hand.

    `by` names a factor or a segment, whose groups the cards then have in place of each ad's versions.
    """
    rows = _scored_rows(results, by)
    for ad, row in (*_bar_rows(results), *_synchrony_rows(results)):
        if by:  # these are known only for a version's whole audience
            if row.overall is None:
                continue
            row = row._replace(by_level={})
        last = max((at for at, one in enumerate(rows[ad]) if one.group == row.group), default=len(rows[ad]))
        rows[ad].insert(last + 1, row)

    if views is None:
        views = study_views(results.catalogue, results.tables)
    on_card = defaultdict(list)
    for view in views:
        if view.is_on_card:
            on_card[view.ad].append(view)
    cards = [_card(ad, results.labels.get(ad, ad), own, on_card[ad]) for ad, own in rows.items() if own]
    return sorted(cards, key=lambda card: natural_key(card.label))


def _scored_rows(results: "Results", by: str) -> defaultdict[str, list[CardRow]]:
    """By ad: the rows that come from the scorecards."""
    scores = results.scores
    series = scores.series[is_printed(scores.series) & ~scores.series["ad"].isin(("", ALL_ADS))]
    split_of = dict.fromkeys(series["ad"], by) if by else _version_splits(results)
    own = scores.scorecards.merge(series[SERIES].reset_index(names="series"))
    own = own[(own["by"] == ALL) | (own["by"] == own["ad"].map(split_of))]
    figures: dict[int, list[SeriesRow]] = defaultdict(list)
    for row in own.to_dict("records"):
        figures[row["series"]].append(row)
    tested = judged(scores.comparisons[scores.comparisons["reliable"]], scores.series)
    tested = tested[tested["reliable"] & (tested["by"] == tested["ad"].map(split_of))]
    differing = set(tested[SERIES].itertuples(index=False, name=None))
    is_ranked = (own["by"] == ALL) & own["series"].isin(series.index[~series["has_head_start"]])
    places = _places(own[is_ranked], series)
    of_the_body = set(series["measure"][series["topic"].isin(("heart", "pupil"))])
    missing = missing_people(results.tables["measures"], of_the_body)
    kinds = measure_kinds(results.study)
    with_versions = {one.ad for one in results.catalogue.stimuli if one.version}

    rows: defaultdict[str, list[CardRow]] = defaultdict(list)
    described: dict[Any, SeriesRow] = _in_order(series).to_dict("index")
    for number, one in described.items():
        source = kinds[one["block"]][one["source"]]
        row = _row(one, source, figures[number])
        if row.overall is None and not row.by_level:
            continue
        earlier = rows[one["ad"]]
        is_option_of_a_scale = source.kind == "scale" and not one["is_compared"]
        if is_option_of_a_scale:
            at = max(at for at, scale in enumerate(earlier) if scale.measure == one["source"])
            earlier[at] = earlier[at]._replace(options=(*earlier[at].options, row))
        else:
            differs = tuple(one[name] for name in SERIES) in differing
            place = places.get(number, "") if one["is_compared"] else ""
            if one["has_head_start"]:
                caveat = head_start_caveat(results.study, one["block"], one["ad"] in with_versions)
            else:
                caveat = missing.get((one["block"], one["ad"], one["measure"]), "")
            earlier.append(row._replace(place=place, differs=differs, caveat=caveat))
    return rows


def _version_splits(results: "Results") -> dict[str, str]:
    """By ad: the `by` of the scorecards that tells its versions apart."""
    present = set(results.scores.scorecards["by"].unique())
    rotated = next((by for by in _VERSION_SPLITS if by in present), "")
    return {ad: factor or rotated for ad, factor in factors_of_versions(results.study.config).items()}


def _in_order(series: pd.DataFrame) -> pd.DataFrame:
    """By topic. Attention goes by region, the whole and the brand first."""
    is_attention = series["topic"] == "attention"
    topics = list(dict.fromkeys([*_TOPIC_ORDER, *series["topic"]]))
    regions = list(dict.fromkeys([WHOLE, "brand", "ad", *series["region"]]))
    blocks = list(series["block"].unique())
    measures = {name: at for at, name in enumerate(_ATTENTION)}
    keys = {
        "topic": series["topic"].map(topics.index),
        "block": series["block"].map(blocks.index),
        "region": series["region"].map(regions.index).where(is_attention, 0),
        "measure": series["measure"].map(measures).where(is_attention),
    }
    return series.loc[pd.DataFrame(keys).sort_values(list(keys), kind="stable").index]


def _row(series: SeriesRow, source: MeasureKind, figures: list[SeriesRow]) -> CardRow:
    topic, region = series["topic"], series["region"]
    if topic == "attention":
        group = _WHOLE_GROUP if region == WHOLE else f"Attention to {region_name(region)}"
    else:
        group = _GROUPS.get(topic, capitalised(topic))
    title, note = title_and_note(series, source)
    return CardRow(
        block=series["block"],
        region=region,
        measure=series["measure"],
        group=group,
        title=title,
        note=note,
        kind=series["kind"],
        topic=topic,
        is_primary=bool(series["is_primary"]),
        overall=next((estimate(row, series) for row in figures if row["by"] == ALL), None),
        by_level={row["level"]: estimate(row, series) for row in figures if row["by"] != ALL},
    )


def title_and_note(series: SeriesRow, source: MeasureKind) -> tuple[str, str]:
    is_itself = series["measure"] == source.name
    if series["measure"] == source.name + TOP_TWO:
        return source.title, "top two answers"
    if series["kind"] == "latency":
        return source.title, f"not looking counts as {series['most']:.3g} s"
    if series["kind"] == "scale":
        return source.title, f"mean, from {series['least']:g} to {series['most']:g}"
    if is_itself and source.name.endswith(first_mention_name("")):
        return source.title, ""
    if is_itself and source.kind == "choice":
        return source.title, "named it" if source.topic == "recall" else "chose it"
    if is_itself and source.kind == "share" and source.labels:
        return source.title, f"answered “{source.labels[1]}”"
    return series["title"], ""


def _places(overall: pd.DataFrame, series: pd.DataFrame) -> dict[int, str]:
    """By series. Each is counted from the better end, where that is known, and says which end that is."""
    lowest_first = {number: lower_is_better(one) for number, one in series.to_dict("index").items()}
    is_turned = overall["series"].map(lowest_first).astype(bool)
    means = overall["mean"].round(9)  # or rounding errors would break ties
    rivals = means.mask(is_turned, -means).groupby([overall["block"], overall["region"], overall["measure"]])
    first, last = (rivals.rank(method=method, ascending=False) for method in ("min", "max"))
    columns = (
        overall["series"],
        first,
        last,
        rivals.transform("size"),
        overall["series"].map(series["kind"]),
        is_turned,
    )
    return {
        number: _place(int(place), int(shared_to), ads, _end(kind, turned))
        for number, place, shared_to, ads, kind, turned in zip(*columns, strict=True)
    }


def _end(kind: str, is_lowest_first: bool) -> str:
    if kind == "latency":
        return "quickest"
    return "lowest" if is_lowest_first else "highest"


def _place(place: int, shared_to: int, ads: int, end: str) -> str:
    if (place, shared_to) == (1, ads):
        return ""
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    words = [
        "joint" if shared_to > place else "",
        f"{place}{suffix}" if place > 1 else "",
        end,
        f"of {ads} ads",
    ]
    return " ".join(filter(None, words))


def _bar_rows(results: "Results") -> Iterator[tuple[str, CardRow]]:
    """BAR comes from a model of all readers, and so is not in the table of measures."""
    table = results.tables.get("bar_scores", pd.DataFrame())
    if table.empty:
        return
    named = {(one.block, one.label): one for one in results.catalogue.stimuli}
    stimuli = [named[key] for key in zip(table["block"], table["ad"], strict=True)]
    table = table.assign(ad=[one.ad for one in stimuli], version=[one.version for one in stimuli])
    table = table.rename(columns={"readers": "people", "bar": "mean", "bar_low": "low", "bar_high": "high"})
    kinds = measure_kinds(results.study)
    for key, own in table.groupby(["block", "condition", "measure"], sort=False):
        block, condition, measure = map(str, key)
        note = "bias-adjusted (BAR)" + (", read at home" if condition == "home" else "")
        blank = CardRow(
            block=block,
            region=WHOLE,
            measure=f"{measure}.bar",
            group=_GROUPS["recall"],
            title=kinds[block][measure].title,
            note=note,
            kind="share",
            topic="recall",
        )
        yield from _filled(blank, own)


def _synchrony_rows(results: "Results") -> Iterator[tuple[str, CardRow]]:
    """Synchrony is a property of the audience, and no one person has a value."""
    table = results.tables.get("igdi", pd.DataFrame())
    if "synchrony" not in table:
        return
    names = {
        "viewers_within_1": "people",
        "synchrony": "mean",
        "synchrony_low": "low",
        "synchrony_high": "high",
    }
    for block, own in table[["block", "ad", "version", *names]].rename(columns=names).groupby("block"):
        blank = CardRow(
            block=str(block),
            region=WHOLE,
            measure="synchrony",
            group=_WHOLE_GROUP,
            title="Eyes together",
            note="synchrony, from 0 to 1",
            kind="number",
            topic="attention",
        )
        yield from _filled(blank, own)


def _filled(blank: CardRow, table: pd.DataFrame) -> Iterator[tuple[str, CardRow]]:
    """The row of each ad, from `ad, version, people, mean, low, high`."""
    table = table.dropna(subset="mean")
    rows: dict[str, CardRow] = {}
    for row in table.to_dict("records"):
        ad, score = row["ad"], estimate(row, {"kind": blank.kind, "unit": ""})
        if row["version"]:
            rows[ad] = blank._replace(by_level={**rows.get(ad, blank).by_level, row["version"]: score})
        else:
            above = (table["mean"] > score.mean).sum()
            tied = (table["mean"] == score.mean).sum()
            place = _place(above + 1, above + tied, len(table), "highest")
            rows[ad] = blank._replace(overall=score, place=place)
    yield from rows.items()


def _card(ad: str, label: str, rows: list[CardRow], views: list[StimulusView]) -> Card:
    """Where several blocks give the same row, their headings name the block."""
    counts = Counter((row.group, row.title, row.note) for row in rows)
    unclear = {group for (group, _, _), count in counts.items() if count > 1}
    rows = [row._replace(group=f"{row.group} ({row.block})") if row.group in unclear else row for row in rows]
    levels = list(dict.fromkeys(level for row in sorted(rows, key=_fullest_first) for level in row.by_level))
    order = {level: at for at, level in enumerate(levels)}
    views = sorted(views, key=lambda view: (order.get(view.version, len(order)), view.version))
    return Card(ad, label, levels, rows, views)


def _fullest_first(row: CardRow) -> int:
    return -len(row.by_level)
