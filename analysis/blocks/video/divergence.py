"""iGDI for each ad, and whether there are enough viewers for it."""

from collections.abc import Mapping

import pandas as pd

from ...divergence.index import Divergence
from ...report.figures import BLUE, interval_plot, new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, stacked
from .spots import Spot

INDEX_NAMES = {
    "igdi": "between viewings",
    "igdi_within_1": "first viewing",
    "igdi_within_2": "second viewing",
}
_METHODS = (
    "Gaze was mapped to video pixels and timed by the frames actually shown. Dispersion was the mean "
    "distance between pairs of valid samples, pooled over viewers, in 250 ms windows every 50 ms. A window "
    "was divergent if it exceeded the mean dispersion obtained when each viewer's path comes from a random "
    "window of the same video, and iGDI was the share of divergent windows (Christoforou et al., 2015). "
    "Its 95% intervals come from resampling viewers."
)


def main_index(igdi: pd.DataFrame) -> str | None:
    """The index between viewings or, in a study that has none, the one within the first."""
    return next((name for name in INDEX_NAMES if name in igdi and igdi[name].notna().any()), None)


def divergence_summary(found: Mapping[str, Divergence], spots: Mapping[str, Spot]) -> Summary:
    igdi = pd.DataFrame(
        {"video": video, **one.summary, "ad": spots[video].ad, "version": spots[video].version}
        for video, one in found.items()
    )
    tables = {"igdi": igdi} if found else {}
    for name, part in (
        ("dispersion", "windows"),
        ("passages", "passages"),
        ("igdi_reliability", "reliability"),
    ):
        if len(table := stacked({video: getattr(one, part) for video, one in found.items()}, "video")):
            tables[name] = table
    if not (index := main_index(igdi)):
        reason = igdi["reason_within_1"].iloc[0] if found else "no viewing has usable gaze"
        none = f"There is no iGDI: {reason}."
        return Summary(tables, [Section("Gaze divergence", [Note(none)])], [none])
    named = igdi.assign(video=[spots[video].label for video in igdi["video"]])
    parts = _overview(named.sort_values(index), index) + _reliability(tables.get("igdi_reliability"), index)
    return Summary(tables, [Section("Gaze divergence", parts)], methods=[_METHODS])


def index_with_interval(row: pd.Series, index: str) -> str:
    return interval(row[index], row[f"{index}_low"], row[f"{index}_high"])


def _overview(igdi: pd.DataFrame, index: str) -> list[Part]:
    end = index.removeprefix("igdi")
    plotted = igdi.dropna(subset=index)
    table = pd.DataFrame({"Ad": igdi["video"], "Viewers": igdi[f"viewers{end}"]})
    for name, words in INDEX_NAMES.items():
        if igdi[name].notna().any():
            table[f"iGDI, {words}"] = [index_with_interval(row, name) for _, row in igdi.iterrows()]
    table["Mean dispersion (°)"] = igdi[f"mean_dispersion{end}_deg"]
    caption = "With 95% intervals."
    if igdi["agreement"].notna().any():
        table["Viewings agree (%)"] = (100 * igdi["agreement"]).round()
        caption += " “Viewings agree” is the share of windows that the two viewings class alike."
    table["Gaze coverage (%)"] = (100 * igdi["coverage"]).round()
    bounds = plotted[index], plotted[f"{index}_low"], plotted[f"{index}_high"]
    figure = interval_plot(list(plotted["video"]), *bounds, f"iGDI, {INDEX_NAMES[index]}")
    parts: list[Part] = [
        "The eye-gaze divergence index (iGDI) is the share of an ad in which viewers look at places "
        "further apart than that ad's own chance level. Each ad has its own yardstick, so the index does "
        "not say which holds the eyes best: everyone staring at one still point scores about 0.5. It also "
        "shifts with the number of viewers. To compare ads, use synchrony.",
        Figure("igdi", "iGDI for each ad, with 95% intervals from resampling viewers.", figure),
        Table(caption, table),
    ]
    if tight := list(igdi["video"][igdi["tightly_watched"]]):
        parts.append(
            Note(
                f"Gaze stayed close together throughout {', '.join(tight)}, so iGDI shows no divergence "
                "there."
            )
        )
    blank = igdi[igdi[index].isna()]
    return parts + [
        Note(f"{v} has no iGDI: {why}.") for v, why in zip(blank["video"], blank[f"reason{end}"], strict=True)
    ]


def median_reliability(table: pd.DataFrame) -> pd.DataFrame:
    """By number of viewers. Each ad has its own panel sizes, yet every median must be over the same ads."""
    curve = pd.DataFrame(index=pd.Index(sorted(table["viewers"].unique())))
    for column in ("reliability", "igdi_sd"):
        by_ad = table.pivot_table(column, "viewers", "video").astype(float)
        curve[column] = by_ad.interpolate("index", limit_area="inside").median(axis=1, skipna=False)
    largest_measured = table[~table["projected"]].groupby("video")["viewers"].max().min()
    return curve.assign(projected=~(curve.index <= largest_measured))


def _reliability(table: pd.DataFrame | None, index: str) -> list[Part]:
    if table is None or (own := table[table["index"] == index]).empty:
        return []
    curve = median_reliability(own)
    figure, axes = new_figure(1, 2, height_in=2.6)
    for one, column, label in zip(
        axes, ("reliability", "igdi_sd"), ("Reliability of the curve", "SD of iGDI"), strict=True
    ):
        one.plot(curve[column], color=BLUE, linestyle="--", label="projected")
        one.plot(curve[column][~curve["projected"]], "o-", color=BLUE, markersize=4, label="measured")
        one.set(xlabel="Viewers", ylabel=label, ylim=(0, 1.02 if column == "reliability" else None))
    axes[1].legend(frameon=False)
    caption = (
        "Are there enough viewers? Left: how closely two separate panels' dispersion curves correlate. "
        "Right: how much iGDI varies from panel to panel. Medians over the ads."
    )
    return [Figure("igdi_reliability", caption, figure)]
