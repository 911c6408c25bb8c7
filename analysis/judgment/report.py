"""Report sections for category ratings and recognition tests, for any study to add to its own."""

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.files import safe_name
from ..report.figures import interval_plot
from ..report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value
from .categorical import categorical_scale
from .detection import POOLED
from .plots import people_plot, roc_plot
from .probit import Scale
from .trials import TESTS, score_trials

_TEST_TITLES = {"yes_no": "Yes or no", "confidence": "Confidence ratings", "forced_choice": "Forced choice"}


def without_result(title: str, reason: object) -> Summary:
    """A section that says why it has no numbers."""
    return Summary(sections=[Section(title, [Note(plain(f"No estimate is given. {reason}"))])])


def plain(note: str) -> str:
    """A message without the advice that only suits the command line."""
    return note.replace(" Use equal spreads (--equal-spreads).", "")


def intervals(table: pd.DataFrame, name: str, digits: int = 2) -> list[str]:
    """A column with its `_low` and `_high`, for reading."""
    rows = table[[name, f"{name}_low", f"{name}_high"]].to_numpy(dtype=float)
    return [interval(value, low, high, digits) for value, low, high in rows]


def fit_sentence(statistics: "dict[str, float] | pd.Series") -> str:
    if np.isnan(p := statistics["p"]):
        return ""
    adjusted = ", allowing for repeated answers" if "design_effect" in statistics else ""
    return f"Test of fit: χ²({statistics['df']:.0f}) = {statistics['pearson']:.1f}, {p_value(p)}{adjusted}."


def scale_parts(fit: Scale, name: str, title: str) -> list[Part]:
    """A scale of items, highest first, as a plot and a table."""
    table = fit.table.dropna(subset="scale").sort_values("scale", ascending=False)
    zero = table["reference"].iloc[0]
    axis = "Scale value, from the reference item"
    plot = interval_plot(
        table["item"].tolist(), table["scale"], table["scale_low"], table["scale_high"], axis
    )
    shown = pd.DataFrame({"Item": table["item"], "Scale value (95% interval)": intervals(table, "scale")})
    shown.loc[table["item"] == zero, "Scale value (95% interval)"] = "0 (reference)"
    if table["sd"].nunique() > 1:
        shown["Spread (SD)"] = table["sd"]
    return [
        plain(" ".join([*fit.notes, fit_sentence(fit.statistics)]).strip()),
        Figure(
            safe_name(name), f"{title}: scale values, with 95% intervals of the distance from '{zero}'.", plot
        ),
        Table(title, shown),
    ]


def rating_scale_summary(ratings: pd.DataFrame, name: str, title: str) -> Summary:
    """An interval scale of items from `participant, item, value`, or a section that says why there is none.

    The table is `NAME_scale`. Items share one spread unless a test rejects that and each can have its own.
    """
    if ratings.empty or ratings["value"].isna().all():
        return without_result(title, "Nobody gave these ratings.")
    table = (
        ratings[["participant", "item", "value"]]
        .dropna()
        .set_axis(["participant", "group", "category"], axis=1)
    )
    # The most rated, most middling item is the surest zero.
    items = table.groupby("group")["category"].agg(["size", "mean", "nunique"])
    items = items.assign(
        varies=items["nunique"].clip(upper=3), near=-(items["mean"] - table["category"].mean()).abs()
    )
    order = items.sort_values(["varies", "size", "near"], ascending=False).index
    table = table.iloc[np.argsort(order.get_indexer(pd.Index(table["group"])), kind="stable")]
    try:
        fit, spreads = categorical_scale(table, equal_spreads=True), "one spread for all items"
    except UserError as error:
        return without_result(title, error)
    try:
        own = categorical_scale(table)
        if own.statistics["p_equal_sd"] < 0.01 and own.table["scale"].count() == fit.table["scale"].count():
            fit, spreads = own, "a spread for each item, as equal spreads were rejected at p < 0.01"
    except UserError:
        pass  # too few ratings for a spread each
    lead = f"The ratings as an interval scale, by the law of categorical judgment with {spreads}."
    return Summary(
        tables={f"{name}_scale": fit.table.sort_values("scale", ascending=False, ignore_index=True)},
        sections=[Section(title, [lead, *scale_parts(fit, f"{name}_scale", title)])],
        methods=[
            "Category ratings were put on interval scales by Thurstone's law of categorical judgment, fitted "
            "by maximum likelihood with errors clustered by participant."
        ],
    )


def recognition_test_summary(trials: pd.DataFrame) -> Summary:
    """Signal detection for recognition tests.

    Parameters
    ----------
    trials
        `participant, test, stimulus, old, response, alternatives, correct, response_time_s`. `test` is
        "yes_no" (`response` is true or 1 for yes, false or 0 for no), "confidence" (higher is surer of
        having seen it) or "forced_choice".
    """
    total = Summary()
    for test in TESTS if len(trials) else ():
        if (rows := trials.loc[trials["test"] == test]).empty:
            continue
        title = f"Recognition test: {_TEST_TITLES[test].lower()}"
        try:
            fit = score_trials(rows, test)
        except UserError as error:
            total += without_result(title, error)
            continue
        parts, finding = _roc_parts(fit) if test == "confidence" else _people_parts(fit, test)
        if "response_time_s" in rows and rows["response_time_s"].notna().any():
            parts.append(f"The median response time was {rows['response_time_s'].median():.2f} s.")
        tables = {f"recognition_{test}": fit.table}
        if test == "confidence":
            tables["recognition_roc"] = fit.details
        total += Summary(tables, [Section(title, [" ".join(fit.notes), *parts])], finding)
    if total.tables:
        total.methods.append(
            "Recognition tests were scored by signal detection theory. Rates of 0 or 1 were moved in by "
            "half a trial, and errors of pooled estimates were clustered by participant."
        )
    return total


def _people_parts(fit: Scale, test: str) -> tuple[list[Part], list[str]]:
    is_pool = fit.table["participant"] == POOLED
    people = fit.table.loc[~is_pool]
    rows = fit.table.loc[is_pool] if is_pool.any() else people
    shown = pd.DataFrame(
        {"Participant": rows["participant"], "d′ (95% interval)": intervals(rows, "d_prime")}
    )
    columns = {
        "hit_rate": "Hit rate",
        "false_alarm_rate": "False alarm rate",
        "c": "Bias c",
        "c_se": "SE of c",
    }
    columns |= {"alternatives": "Alternatives", "proportion_correct": "Proportion correct"}
    shown = shown.assign(**{label: rows[name] for name, label in columns.items() if name in rows})
    parts: list[Part] = [
        Table("Sensitivity from the pooled trials." if is_pool.any() else "Sensitivity.", shown)
    ]
    if "mean_d_prime" in fit.statistics:
        parts.append(
            f"The mean of each person's own d′ is {fit.statistics['mean_d_prime']:.2f} "
            f"(SE {fit.statistics['mean_d_prime_se']:.2f}). {people['corrected'].sum()} of {len(people)} "
            "people had a rate of 0 or 1."
        )
        caption = "Each person's d′" + (", and their hits against false alarms." if test == "yes_no" else ".")
        parts.append(Figure(f"recognition_{test}", caption, people_plot(people)))
    if len(rows) > 1:
        return parts, []
    kind = "yes/no" if test == "yes_no" else "forced-choice"
    return parts, [f"In the {kind} recognition test, d′ was {shown.iloc[0, 1]}; 0 is guessing."]


def _roc_parts(fit: Scale) -> tuple[list[Part], list[str]]:
    table = fit.table
    shown = pd.DataFrame(
        {
            "Variances": table["model"],
            "Fitted by": table["method"].replace({"ml": "likelihood", "least-squares": "least squares"}),
            "d′ (95% interval)": intervals(table, "d_prime"),
            "SD of old items": table["sigma_signal"],
            "Area (95% interval)": intervals(table, "area"),
            "Test of fit": ["" if np.isnan(p) else p_value(p) for p in table["p"].astype(float)],
        }
    )
    sentence = f"The area under the observed points is {table['area_trapezoid'].iloc[0]:.2f}."
    if not np.isnan(table["c"].iloc[0]):
        sentence += f" The bias c is {table['c'].iloc[0]:.2f} (SE {table['c_se'].iloc[0]:.2f})."
    parts: list[Part] = [
        Figure("recognition_roc", "The ROC and the z-ROC, with the maximum-likelihood fits.", roc_plot(fit)),
        Table("Fits of the ROC to everyone's ratings.", shown),
        sentence,
    ]
    best = table.dropna(subset="area")
    if best.empty:
        return parts, []
    area = intervals(best, "area")[0]
    return parts, [f"In the confidence test, the area under the ROC was {area}; 0.5 is guessing."]
