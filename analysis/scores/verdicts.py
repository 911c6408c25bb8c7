"""The primary comparisons in words. A winner is named only where a test supports it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...configs.regions import WHOLE
from ..comparison import holm
from ..report.parts import p_value
from . import Scores
from .comparisons import ALPHA, BY_AD, interaction_name
from .head_starts import judged
from .pairs import PAIRED_TESTS
from .splits import ALL, within_name
from .values import ALL_ADS, SERIES, matching
from .wording import (
    MOST_NAMED,
    SeriesRow,
    capitalised,
    figure,
    is_rank,
    listed,
    lower_is_better,
    region_name,
    span,
    subject,
)

# One from each family of attention measures that tell much the same.
_EXPLAINING = ("fixated", "dwell_s", "time_to_first_fixation_s")
_ALREADY_LOOKING = "most viewers were already looking at that spot when it appeared"


class Verdict(NamedTuple):
    block: str
    ad: str
    region: str
    measure: str
    by: str
    # The level that is reliably ahead of every other, if any: the highest or, where less is better, lowest.
    leader: str
    is_reliable: bool
    # Which one, how sure, what else differs, and for whom. The last two are exploratory, and may be empty.
    headline: str
    evidence: str
    why: str = ""
    for_whom: str = ""
    # Where nothing is reliable, the largest difference that the intervals allow.
    missed: float = math.nan
    # People were already looking at the region, so nothing is judged.
    has_head_start: bool = False

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, self.evidence, self.why, self.for_whom)))


class _Contest(NamedTuple):
    """One series, and the levels or ads that are compared in it."""

    series: SeriesRow
    ad: str
    by: str
    # By level, the foremost first.
    means: pd.Series
    # With the level that is ahead as `level_a`.
    pairs: pd.DataFrame
    labels: Mapping[str, str]

    def name(self, level: str) -> str:
        if self.by == BY_AD:
            return f"“{self.labels.get(level, level)}”"
        return level if len(level) <= 2 else f"“{level}”"

    def names(self, levels: Sequence[str]) -> str:
        return listed([self.name(level) for level in levels])

    @property
    def where(self) -> str:
        """The ad, to follow the names of the levels."""
        if not self.ad:
            return ""
        if self.ad == ALL_ADS:
            return ", over all the ads,"
        preposition = "of" if "version" in self.by else "for"
        return f" {preposition} “{self.labels.get(self.ad, self.ad)}”"


def verdicts(scores: Scores, segments: Sequence[str], labels: Mapping[str, str] = {}) -> list[Verdict]:
    """One for each primary series and way of splitting it, the reliable ones first.

    `labels` has the words for any ad that has more than its name.
    """
    needed = [*scores.comparisons["measure"][scores.comparisons["primary"]].unique(), *_EXPLAINING]
    scores = Scores(*(table[table["measure"].isin(needed)] for table in scores))
    scores = scores._replace(comparisons=judged(scores.comparisons, scores.series))
    primary = scores.comparisons[scores.comparisons["primary"]]
    tests = int(primary["p"].notna().sum())
    found = []
    for _, pairs in primary.groupby([*SERIES, "by"], sort=False):
        fair = pairs[~pairs["has_head_start"]]
        if fair.empty:
            found.append(_not_judged(_contest(scores, pairs, labels)))
            continue
        contest = _contest(scores, fair, labels)
        verdict = (
            _decided(scores, contest, tests, segments) if fair["reliable"].any() else _undecided(contest)
        )
        if len(fair) < len(pairs):
            aside = sorted(_levels(pairs) - _levels(fair))
            evidence = f"{verdict.evidence} This leaves out {contest.names(aside)}, where {_ALREADY_LOOKING}."
            verdict = verdict._replace(evidence=evidence)
        found.append(verdict)
    return sorted(found, key=lambda verdict: (not verdict.is_reliable, verdict.has_head_start))


def _levels(pairs: pd.DataFrame) -> set[str]:
    return {*pairs["level_a"], *pairs["level_b"]}


def compared_means(scores: Scores, of: SeriesRow) -> pd.DataFrame:
    """The rows of the scorecards that a comparison or a verdict is about, indexed by level or by ad."""
    rows = scores.scorecards[scores.scorecards["measure"] == of.measure]
    rows = matching(rows, block=of.block, region=of.region)
    if of.by == BY_AD:
        return matching(rows, by=ALL).set_index("ad").drop(["", ALL_ADS], errors="ignore")
    return matching(rows, ad=of.ad, by=of.by).set_index("level")


def series_of(scores: Scores, of: SeriesRow) -> SeriesRow:
    """What the numbers of a comparison or a verdict are."""
    rows = scores.series[scores.series["measure"] == of.measure]
    return matching(rows, block=of.block, region=of.region).iloc[0]


def _contest(scores: Scores, pairs: pd.DataFrame, labels: Mapping[str, str]) -> _Contest:
    first = pairs.iloc[0]
    series = series_of(scores, first)
    lowest_first = lower_is_better(series)
    means = compared_means(scores, first)["mean"].sort_values(ascending=lowest_first, kind="stable")
    if first["by"] == BY_AD:
        means = means[means.index.isin(_levels(pairs))]
    is_behind = pairs["difference"] > 0 if lowest_first else pairs["difference"] < 0
    pairs = turned(pairs, is_behind)
    return _Contest(series, first["ad"], first["by"], means, pairs, labels)


def _verdict(contest: _Contest, leader: str, is_reliable: bool, headline: str, evidence: str) -> Verdict:
    headline = headline.replace("?”.", "?”")
    block, region, measure = contest.series[["block", "region", "measure"]]
    return Verdict(block, contest.ad, region, measure, contest.by, leader, is_reliable, headline, evidence)


def _rivals(contest: _Contest) -> str:
    levels = list(contest.means.index)
    if contest.by == BY_AD:
        return contest.names(levels) if len(levels) == 2 else f"the {len(levels)} ads"
    by = f"{contest.by}s" if contest.by.endswith("version") else contest.by
    return f"{by} {contest.names(sorted(levels))}{contest.where}"


def _not_judged(contest: _Contest) -> Verdict:
    headline = f"No verdict on {_rivals(contest)} in {subject(contest.series)}."
    evidence = f"In at least one, {_ALREADY_LOOKING}. So the data cannot show which draws the eye."
    return _verdict(contest, "", False, headline, evidence)._replace(has_head_start=True)


def nothing_found(is_tested: bool) -> str:
    """How a statement begins where no difference is reliable."""
    return "No reliable difference" if is_tested else "Too little data to test for a difference"


def _undecided(contest: _Contest) -> Verdict:
    series, means = contest.series, contest.means
    if len(means) > MOST_NAMED:
        evidence = f"They ranged from {figure(means.min(), series)} to {figure(means.max(), series)}."
    else:
        each = [f"{contest.name(str(level))} had {figure(mean, series)}" for level, mean in means.items()]
        evidence = f"{capitalised(listed(each))}."
    missed = float(contest.pairs[["low", "high"]].abs().max(axis=1).max())
    headline = f"{nothing_found(not math.isnan(missed))} between {_rivals(contest)} in {subject(series)}."
    verdict = _verdict(contest, "", False, headline, f"{evidence} {could_have_missed(missed, series)}")
    return verdict._replace(missed=missed)


def could_have_missed(largest: float, series: SeriesRow) -> str:
    if math.isnan(largest):
        return "There are too few people, or too little variation among them, for a test."
    if largest >= series["most"] - series["least"]:
        return "With so few people, the study could have missed a difference of any size."
    return f"The study could have missed a difference of up to {figure(largest, series, is_difference=True)}."


def _decided(scores: Scores, contest: _Contest, tests: int, segments: Sequence[str]) -> Verdict:
    levels = list(contest.means.index)
    reliable = contest.pairs[contest.pairs["reliable"]]
    wins = reliable["level_a"].value_counts()
    losers = set(reliable["level_b"])
    winners = [level for level in levels if level in wins]
    ahead = max(winners, key=lambda level: (level not in losers, wins[level]))
    won = reliable[reliable["level_a"] == ahead]
    beaten = [level for level in levels if level in set(won["level_b"])]
    unbeaten = [level for level in levels if level not in (ahead, *beaten)]
    if not unbeaten and len(beaten) > 1:
        others = "every other ad" if contest.by == BY_AD else "every other"
    elif len(beaten) > 2:
        others = f"{len(beaten)} of the other {len(levels) - 1}"
    else:
        others = contest.names(beaten)
    name = contest.name(ahead)
    if contest.by != BY_AD:
        name = f"{capitalised(contest.by)} {name}{contest.where}"
    headline = f"{name} {_outdid(contest.series, others)}."
    if unbeaten:
        headline += f" It cannot be told from {contest.names(unbeaten)}."
    closest = won.loc[won["p_holm"].idxmax()]
    evidence = f"{_evidence(contest, closest, len(won) > 1, tests)} {_last_place(contest, reliable)}".strip()
    leader = "" if unbeaten else ahead
    return _verdict(contest, leader, True, headline, evidence)._replace(
        why=_why(scores, contest, closest),
        for_whom=" ".join(_for_whom(scores, contest, closest, segments)),
    )


def _outdid(series: SeriesRow, others: str) -> str:
    region = region_name(series["region"])
    if series["topic"] == "attention" and series["kind"] == "latency":
        return f"drew the first look to {region} sooner than {others}"
    if series["topic"] == "attention" and series["source"] == "fixated":
        return f"drew more people's eyes to {region} than {others}"
    if series["topic"] == "attention" and series["source"] == "dwell_s":
        where = "" if series["region"] == WHOLE else f" on {region}"
        return f"held the eyes{where} longer than {others}"
    if is_rank(series):
        return f"was ranked above {others}"
    if lower_is_better(series):
        return f"scored lower than {others} on {subject(series)}, where lower is better"
    if series["topic"] in ("answer", "recall"):
        return f"scored higher than {others} on {subject(series)}"
    return f"was higher than {others} in {subject(series)}"


def turned(pairs: pd.DataFrame, where: pd.Series) -> pd.DataFrame:
    """With a and b exchanged in some rows."""
    if not where.any():
        return pairs
    other = {
        "level_a": pairs["level_b"],
        "level_b": pairs["level_a"],
        "difference": -pairs["difference"],
        "low": -pairs["high"],
        "high": -pairs["low"],
        "people_a": pairs["people_b"],
        "people_b": pairs["people_a"],
    }
    return pairs.assign(**{name: np.where(where, column, pairs[name]) for name, column in other.items()})


def _as_in(pairs: pd.DataFrame, model: SeriesRow) -> pd.DataFrame:
    """Those of the same two levels, in the same order."""
    levels = [model["level_a"], model["level_b"]]
    pairs = pairs[pairs["level_a"].isin(levels) & pairs["level_b"].isin(levels)]
    return turned(pairs, pairs["level_a"] == model["level_b"])


def _evidence(contest: _Contest, pair: SeriesRow, is_one_of_several: bool, tests: int) -> str:
    series = contest.series
    a, b = (figure(contest.means[pair[level]], series) for level in ("level_a", "level_b"))
    rival = contest.name(pair["level_b"]) + (", its least certain lead" if is_one_of_several else "")
    if pair["test"] in PAIRED_TESTS:
        people = f"within {pair['people_a']} people"
    else:
        people = f"between groups of {pair['people_a']} and {pair['people_b']} people"
    low, high = sorted((abs(pair["low"]), abs(pair["high"])))
    allowing = f", allowing for {tests} primary tests" if tests > 1 else ""
    never = ""
    if series["kind"] == "latency":
        never = f" Never looking counts as {figure(series['most'], series)}."
    gap = figure(abs(pair["difference"]), series, is_difference=True)
    return (
        f"It had {a}, against {b} for {rival}. The gap of {gap}, "
        f"measured {people}, is more than chance explains (95% interval {span(low, high, series)}; "
        f"{p_value(pair['p_holm'])}{allowing}).{never}"
    )


def _last_place(contest: _Contest, reliable: pd.DataFrame) -> str:
    last, others = contest.means.index[-1], len(contest.means) - 1
    losses = (reliable["level_b"] == last).sum()
    if others < 2 or losses < 2:
        return ""
    end = "highest" if lower_is_better(contest.series) else "lowest"
    mean = figure(contest.means[last], contest.series)
    fate = "was ranked last" if is_rank(contest.series) else f"had the {end} figure"
    return (
        f"At the other end, {contest.name(last)} {fate} ({mean}), "
        f"and differs reliably from {losses} of the other {others}."
    )


def _why(scores: Scores, contest: _Contest, pair: SeriesRow) -> str:
    """Where attention to the same two differs too."""
    rows = _as_in(matching(scores.comparisons, ad=pair["ad"], by=pair["by"]), pair)
    is_itself = (rows[SERIES] == pair[SERIES]).all(axis=1)
    rows = rows[rows["measure"].isin(_EXPLAINING) & ~is_itself & ~rows["has_head_start"]].dropna(subset="p")
    if rows.empty:
        return ""
    clear = rows[holm(rows["p"].to_numpy(float)) < ALPHA]
    clear = clear.sort_values("p").drop_duplicates(["block", "region"])
    if clear.empty:
        return "No difference in whether, how soon or how long people looked was found to explain it."
    clauses = [_attention_clause(row, series_of(scores, row)) for _, row in clear[:2].iterrows()]
    return (
        f"Compared with {contest.name(pair['level_b'])}, {', and '.join(clauses)}. "
        "This is exploratory, and does not prove the cause."
    )


def _attention_clause(pair: SeriesRow, series: SeriesRow) -> str:
    size = figure(abs(pair["difference"]), series, is_difference=True)
    is_more = pair["difference"] > 0
    region = region_name(series["region"])
    if series["kind"] == "latency":
        return f"people found {region} {size} {'later' if is_more else 'sooner'}"
    if series["kind"] == "share":
        return f"the share who looked at {region} was {size} {'higher' if is_more else 'lower'}"
    return f"people looked at {region} for {size} {'longer' if is_more else 'less'}"


def _for_whom(scores: Scores, contest: _Contest, pair: SeriesRow, segments: Sequence[str]) -> Iterator[str]:
    rows = matching(scores.comparisons[scores.comparisons["ad"] == pair["ad"]], **pair[SERIES])
    a, b, by = pair["level_a"], pair["level_b"], pair["by"]
    sign = -1 if lower_is_better(contest.series) else 1
    for segment in segments:
        prefix = within_name(by, segment, "")
        within = _as_in(rows[rows["by"].str.startswith(prefix)], pair).dropna(subset="p")
        if not 2 <= len(within) <= MOST_NAMED:
            continue
        gaps = [figure(sign * gap, contest.series, is_difference=True) for gap in within["difference"]]
        groups = within["by"].str.removeprefix(prefix)
        clauses = [f"{gap} for “{group}”" for gap, group in zip(gaps, groups, strict=True)]
        names = [interaction_name(by, a, b, segment), interaction_name(by, b, a, segment)]
        p = rows["p"][rows["by"].isin(names)].dropna().to_numpy(float)
        if len(p) == 0:
            ending = "Whether the groups differ in this was not tested."
        elif holm(p).min() < ALPHA / len(segments):
            ending = "The groups differ in this, which is exploratory."
        else:
            ending = "No reliable difference was found between these groups."
        yield f"By “{segment}”, the gap was {listed(clauses)}. {ending}"
