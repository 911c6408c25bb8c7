"""Report sections for interval scales, for any study to add to its own."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.files import safe_name
from ..judgment.categorical import categorical_scale
from ..judgment.probit import Scale
from .figures import interval_plot
from .parts import Figure, Note, Part, Section, Summary, Table, interval, p_value


def without_result(title: str, reason: object) -> Summary:
    """A section that says why it has no numbers."""
    return Summary(sections=[Section(title, [Note(f"No estimate is given. {reason}")])])


def intervals(table: pd.DataFrame, name: str, digits: int = 2) -> list[str]:
    """A column with its `_low` and `_high`, for reading."""
    rows = table[[name, f"{name}_low", f"{name}_high"]].to_numpy(dtype=float)
    return [interval(value, low, high, digits) for value, low, high in rows]


def fit_sentence(statistics: "dict[str, float] | pd.Series") -> str:
    p = statistics["p"]
    if np.isnan(p):
        return ""
    adjusted = ", allowing for repeated answers" if "design_effect" in statistics else ""
    return f"Test of fit: χ²({statistics['df']:.0f}) = {statistics['pearson']:.1f}, {p_value(p)}{adjusted}."


def scale_parts(
    fit: Scale, name: str, title: str, labels: Mapping[str, str] | None = None, above: Collection[str] = ()
) -> list[Part]:
    """A scale of items, highest first, as a plot and a table.

    Of the items that have no finite value, those `above` the scale come first and the others last.
    """
    table, labels = fit.table, labels or {}
    is_above = table["item"].isin(list(above))
    is_blank = table["scale"].isna()
    beyond = is_above.map({True: "above the scale", False: "below the scale"}).astype(str)
    place = table["scale"].fillna(is_above.map({True: np.inf, False: -np.inf}))
    table = table.loc[place.sort_values(ascending=False, kind="stable").index]
    zero = table["reference"].iloc[0]
    names = table["item"].replace(dict(labels)).astype(str)
    plot = interval_plot(
        list(names.mask(is_blank, names + " (" + beyond + ")")),
        table["scale"],
        table["scale_low"],
        table["scale_high"],
        "Scale value, from the reference item",
    )
    values = pd.Series(intervals(table, "scale"), table.index).mask(is_blank, beyond)
    values[table["item"] == zero] = "0 (reference)"
    shown = pd.DataFrame({"Item": names, "Scale value (95% interval)": values})
    if table["sd"].nunique() > 1:
        shown["Spread (SD)"] = table["sd"]
    caption = (
        f"{title}: scale values, with 95% intervals of the distance from “{labels.get(zero, zero)}”. Each "
        "interval stands by itself, so the order is no test of which item is highest."
    )
    return [
        with_labels(" ".join([*fit.notes, fit_sentence(fit.statistics)]).strip(), labels),
        Figure(safe_name(name), caption, plot),
        Table(title, shown),
    ]


def with_labels(message: object, labels: Mapping[str, str]) -> str:
    """A model's message, with the ids that it quotes as the reader knows them."""
    text = str(message)
    for name, label in labels.items():
        text = text.replace(f"'{name}'", f"“{label}”")
    return text


def rating_scale_summary(
    ratings: pd.DataFrame, name: str, title: str, labels: Mapping[str, str] | None = None
) -> Summary:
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
        fit = categorical_scale(table, equal_spreads=True)
    except UserError as error:
        return without_result(title, with_labels(error, labels or {}))
    spreads = "one spread for all items"
    try:
        own = categorical_scale(table)
        if own.statistics["p_equal_sd"] < 0.01 and own.table["scale"].count() == fit.table["scale"].count():
            fit = own
            spreads = "a spread for each item, as equal spreads were rejected at p < 0.01"
    except UserError:
        pass  # too few ratings for a spread each
    above = list(items.index[items["mean"] > table["category"].mean()])
    lead = f"The ratings as an interval scale, by the law of categorical judgment with {spreads}."
    return Summary(
        tables={f"{name}_scale": fit.table.sort_values("scale", ascending=False, ignore_index=True)},
        sections=[Section(title, [lead, *scale_parts(fit, f"{name}_scale", title, labels, above)])],
        methods=[
            "Category ratings were put on interval scales by Thurstone's law of categorical judgment, fitted "
            "by maximum likelihood with errors clustered by participant."
        ],
    )
