"""The primary comparisons in words. A winner is named only where a test supports it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...configs.regions import WHOLE
from ..comparison import holm
from ..report.parts import counted, p_value
from . import Scores
from .comparisons import ALPHA, BY_AD, interaction_name
from .pairs import PAIRED_TESTS
from .splits import ALL, within_name
from .values import ALL_ADS, SERIES, matching

_MOST_NAMED = 4
# One from each family of attention measures that tell much the same.
_EXPLAINING = ("fixated", "dwell_s", "time_to_first_fixation_s")

Row = Any


class Verdict(NamedTuple):
    block: str
    ad: str
    region: str
    measure: str
    by: str
    # The level that is reliably higher than every other, if there is one.
    highest: str
    is_reliable: bool
    # Which one, how sure, what else differs, and for whom. The last two are exploratory, and may be empty.
    headline: str
    evidence: str
    why: str
    for_whom: str

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, self.evidence, self.why, self.for_whom)))


def figure(value: float, series: Row, is_difference: bool = False) -> str:
    """A mean or a difference as it is printed, with its unit."""
    if series["kind"] == "share":
        return f"{round(100 * value)}{' points' if is_difference else '%'}".replace("-", "−")
    digits = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{round(value, digits) + 0:.{digits}f} {series['unit']}".strip().replace("-", "−")


def subject(series: Row) -> str:
    """What a series measures, to stand within a sentence."""
    if series["topic"] in ("answer", "recall"):
        return f"“{series['title']}”"
    title = series["title"]
    title = title if title[:2].isupper() else title[0].lower() + title[1:]
    return title if series["region"] == WHOLE else f"{title} for the region “{series['region']}”"


def verdicts(scores: Scores, segments: Sequence[str]) -> list[Verdict]:
    """One for each primary series and way of splitting it, the reliable ones first."""
    primary = scores.comparisons[scores.comparisons["primary"]]
    tests = int(primary["p"].notna().sum())
    groups = primary.groupby([*SERIES, "by"], sort=False)
    found = [_verdict(scores, pairs, tests, segments) for _, pairs in groups]
    return sorted(found, key=lambda verdict: not verdict.is_reliable)


def _verdict(scores: Scores, pairs: pd.DataFrame, tests: int, segments: Sequence[str]) -> Verdict:
    block, ad, region, measure, by = pairs.iloc[0][[*SERIES, "by"]]
    place = {"block": block, "region": region, "measure": measure}
    series = matching(scores.series, **place).iloc[0]
    if by == BY_AD:
        means = (
            matching(scores.scorecards, **place, by=ALL)
            .set_index("ad")["mean"]
            .drop(["", ALL_ADS], errors="ignore")
        )
    else:
        means = matching(scores.scorecards, **place, ad=ad, by=by).set_index("level")["mean"]
    pairs = _higher_first(pairs)
    reliable = pairs[pairs["reliable"]]
    where = (
        ""
        if not ad
        else " across the ads"
        if ad == ALL_ADS
        else f" of “{ad}”"
        if "version" in by
        else f" for “{ad}”"
    )
    about = f"{subject(series)}"
    if reliable.empty:
        rivals = (
            f"the {len(means)} ads of '{block}'"
            if by == BY_AD
            else f"{by} {_listed(list(means.index))}{where}"
        )
        headline = f"No reliable difference between {rivals} in {about}."
        return Verdict(
            block, ad, region, measure, by, "", False, headline, _missed(pairs, means, series), "", ""
        )
    wins = reliable["level_a"].value_counts()
    leader = max(wins.index, key=lambda level: (wins[level], means[level]))
    beaten = reliable[reliable["level_a"] == leader]
    unbeaten = [level for level in means.index if level not in (leader, *beaten["level_b"])]
    name = f"“{leader}”" if by == BY_AD else f"{by[0].upper()}{by[1:]} {leader}{where}"
    others = (
        "every other" if not unbeaten and len(beaten) > 1 else _listed(list(beaten["level_b"]), by == BY_AD)
    )
    headline = f"{name} was higher than {others} in {about}."
    if unbeaten:
        headline += f" It cannot be told from {_listed(unbeaten, by == BY_AD)}."
    closest = beaten.loc[beaten["p_holm"].idxmax()]
    evidence = _evidence(closest, means, series, tests)
    why, for_whom = _why(scores, closest), " ".join(_for_whom(scores, closest, series, segments))
    return Verdict(
        block, ad, region, measure, by, "" if unbeaten else leader, True, headline, evidence, why, for_whom
    )


def _higher_first(pairs: pd.DataFrame) -> pd.DataFrame:
    return _turned(pairs, pairs["difference"] < 0)


def _turned(pairs: pd.DataFrame, where: pd.Series) -> pd.DataFrame:
    """With a and b exchanged in some rows."""
    other = {"level_a": pairs["level_b"], "level_b": pairs["level_a"], "difference": -pairs["difference"]}
    other |= {"low": -pairs["high"], "high": -pairs["low"]}
    other |= {"people_a": pairs["people_b"], "people_b": pairs["people_a"]}
    return pairs.assign(**{name: pairs[name].mask(where, column) for name, column in other.items()})


def _as_in(pairs: pd.DataFrame, model: Row) -> pd.DataFrame:
    """Those of the same two levels, in the same order."""
    turned = _turned(pairs, pairs["level_a"] == model["level_b"])
    return matching(turned, level_a=model["level_a"], level_b=model["level_b"])


def _listed(names: list[str], quoted: bool = False) -> str:
    names = [f"“{name}”" if quoted else name for name in names]
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], counted(len(names) - _MOST_NAMED + 1, "other")]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _with_interval(pair: Row, series: Row) -> str:
    difference, low, high = (figure(pair[name], series, True) for name in ("difference", "low", "high"))
    return f"{difference} (95% interval {low.partition(' ')[0]} to {high.partition(' ')[0]})"


def _evidence(pair: Row, means: pd.Series, series: Row, tests: int) -> str:
    a, b = (figure(means[pair[level]], series) for level in ("level_a", "level_b"))
    is_paired = pair["test"] in PAIRED_TESTS
    people = (
        f"within {pair['people_a']} people"
        if is_paired
        else f"between {pair['people_a']} and {pair['people_b']} people"
    )
    allowing = f", allowing for {tests} primary tests" if tests > 1 else ""
    return (
        f"It had {a} against {b} for {pair['level_b']}: a difference {people} of "
        f"{_with_interval(pair, series)}, {p_value(pair['p_holm'])}{allowing}."
    )


def _missed(pairs: pd.DataFrame, means: pd.Series, series: Row) -> str:
    if len(means) > _MOST_NAMED:
        text = f"They ranged from {figure(means.min(), series)} to {figure(means.max(), series)}."
    else:
        text = f"They had {_listed([figure(mean, series) for mean in means])}."
    largest = pairs["high"].max()
    if math.isnan(largest):
        return f"{text} There are too few people, or too little variation among them, for a test."
    return f"{text} The study could have missed a difference of up to {figure(largest, series, True)}."


def _why(scores: Scores, pair: Row) -> str:
    """Where attention to the same two differs too."""
    rows = _as_in(matching(scores.comparisons, ad=pair["ad"], by=pair["by"]), pair)
    is_itself = (rows[SERIES] == pair[SERIES]).all(axis=1)
    rows = rows[rows["measure"].isin(_EXPLAINING) & ~is_itself].dropna(subset="p")
    if rows.empty:
        return ""
    clear = (
        rows[holm(rows["p"].to_numpy(float)) < ALPHA].sort_values("p").drop_duplicates(["block", "region"])
    )
    if clear.empty:
        return "No difference in attention was found to explain it."
    clauses = []
    for _, row in clear[:2].iterrows():
        series = matching(
            scores.series, block=row["block"], region=row["region"], measure=row["measure"]
        ).iloc[0]
        way = "higher" if row["difference"] > 0 else "lower"
        clauses.append(f"{subject(series)} was {figure(abs(row['difference']), series, True)} {way}")
    return f"Exploratory: its {' and its '.join(clauses)}."


def _for_whom(scores: Scores, pair: Row, series: Row, segments: Sequence[str]) -> Iterator[str]:
    rows = matching(scores.comparisons, **pair[SERIES])
    a, b, by = pair["level_a"], pair["level_b"], pair["by"]
    for segment in segments:
        prefix = within_name(by, segment, "")
        within = _as_in(rows[rows["by"].str.startswith(prefix)], pair).dropna(subset="p")
        if not 2 <= len(within) <= _MOST_NAMED:
            continue
        clauses = [
            f"{figure(row['difference'], series, True)} for {row['by'].removeprefix(prefix)}"
            for _, row in within.iterrows()
        ]
        names = [interaction_name(by, a, b, segment), interaction_name(by, b, a, segment)]
        p = rows["p"][rows["by"].isin(names)].dropna().to_numpy(float)
        differ = len(p) > 0 and holm(p).min() < ALPHA / len(segments)
        ending = "which differ (exploratory)" if differ else "which cannot be told apart"
        yield f"By {segment}, the difference was {_listed(clauses)}, {ending}."
