"""The report's sections on a context: attention by ad and by place, and skipping."""

import numpy as np
import pandas as pd

from ....configs.blocks import AnyContext
from ....configs.study import Study
from ....core.files import natural_key
from ....core.words import counted
from ...aoi.metrics import LOOKED, NOT_LOOKED
from ...comparison import level_means, proportion_interval
from ...report.figures import GREY, PALETTE, new_figure, wrapped
from ...report.parts import Figure, Note, Part, Pictures, Section, Summary, Table, interval
from ...report.web_views import saved_page_views
from ..viewability import IN_PLAIN_WORDS, METHOD
from ..visits import window_words
from ..web.attention import PHONE_NOTE, in_view_plot

_PAGE_MAP_PX = (900, 3000)
# More curves than there are colours and dashes could not be told apart.
_MOST_CURVES = 2 * len(PALETTE)
_GUIDE = (
    f"{IN_PLAIN_WORDS} It is a share of everyone who was given the ad, and so is “Reached”. "
    "“Looked at” needs one fixation on any part of the ad. It and the times of looking are of those who "
    "reached the ad and have usable gaze."
)


def procedure(block: AnyContext, ads: pd.DataFrame) -> str:
    window = window_words(block.phone_px if block.device == "mobile" else None)
    text = f"Participants used a {block.setting} in a browser that {window}."
    if ads.empty:
        return text
    orders = {"balanced": "balanced over participants", "random": "shuffled for each", "fixed": "fixed"}
    count = ads.groupby("participant")["position"].nunique().median()
    text += f" It held {counted(round(count), 'advertisement')}, whose places were {orders[block.order]}."
    after_s = ads["skippable_after_s"].dropna().unique()
    if len(after_s):
        text += f" A button to skip appeared after {' or '.join(f'{one:g}' for one in sorted(after_s))} s."
    return text


def _shares(rows: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """With Wilson's interval. Someone who has a level twice counts once, with their mean."""
    groups = rows.groupby([by, "participant"])[value].mean().groupby(by)
    low, high = proportion_interval(groups.sum().to_numpy(), groups.count().replace(0, np.nan).to_numpy())
    return pd.DataFrame({value: groups.mean(), f"{value}_low": low, f"{value}_high": high})


def _means(rows: pd.DataFrame, name: str, by: str) -> pd.DataFrame:
    means = level_means(rows, f"{name}_s", by).set_index(by)[["mean", "low", "high"]].clip(lower=0)
    return means.set_axis([f"{name}_s", f"{name}_low_s", f"{name}_high_s"], axis=1)


def _printed(table: pd.DataFrame, digits: int = 0) -> list[str]:
    return [interval(*row, digits=digits) for row in table.to_numpy(float)]


def _attention(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    groups = rows.groupby(by)
    table = groups[["reached", "viewable", "in_view_s", "time_to_first_fixation_s"]].mean()
    table.insert(0, "people", groups["participant"].nunique())
    table["viewers"] = rows.dropna(subset="looked").groupby(by)["participant"].nunique()
    table = table.fillna({"viewers": 0}).astype({"viewers": int})
    return table.join([_shares(rows, "looked", by), _means(rows, "dwell", by)])


def _attention_table(table: pd.DataFrame, heading: str, caption: str) -> Table:
    columns = {
        heading: table.index,
        "People": table["people"],
        "Reached (%)": (100 * table["reached"]).round(),
        "Viewable (%)": (100 * table["viewable"]).round(),
        "In view (s)": table["in_view_s"],
        "Looked at (%)": _printed(100 * table[["looked", "looked_low", "looked_high"]]),
        "Looking (s)": _printed(table[["dwell_s", "dwell_low_s", "dwell_high_s"]], 1),
        "First look after (s)": table["time_to_first_fixation_s"],
    }
    return Table(caption, pd.DataFrame(columns))


def attention_section(study: Study, block: AnyContext, ads: pd.DataFrame, looks: pd.DataFrame) -> Summary:
    rows = ads.assign(looked=ads["status"].map({LOOKED: 1.0, NOT_LOOKED: 0.0}))
    # A place that several positions share, as a feed's or a break's does, is numbered.
    is_shared = rows.groupby("place")["position"].transform("nunique") > 1
    rows["place"] = rows["place"].mask(is_shared, rows["place"] + " " + rows["position"].astype(str))
    by_ad = _attention(rows, "stimulus")
    by_ad = by_ad.loc[sorted(by_ad.index, key=natural_key)]
    by_place = _attention(rows, "place").loc[rows.groupby("place")["position"].min().sort_values().index]
    has_gaze = by_ad["dwell_s"].notna().any()
    parts: list[Part] = [
        _GUIDE,
        in_view_plot(f"{block.kind}_attention", by_ad) if has_gaze else Note("No ad has usable gaze."),
        _attention_table(
            by_ad, "Ad", "Means with 95% intervals. The first look counts from when any of the ad showed."
        ),
    ]
    if len(by_place) > 1:
        parts.append(_attention_table(by_place, "Place", "The same by place, over the ads that were there."))
    for view in saved_page_views(study, block.name, looks):
        caption = "Where people looked on the page. Its slots are marked, since the ads took turns in them."
        picture = view.heat_map(_PAGE_MAP_PX[1])
        picture.thumbnail(_PAGE_MAP_PX)
        parts.append(Pictures(caption, [(counted(view.people, "reader"), picture)]))
    both = pd.concat({"ad": by_ad, "place": by_place}, names=["by", "level"]).reset_index()
    tables = {"context_ads": ads, "context_attention": both}
    section = Section(f"Ads in the {block.setting}", parts + _notes(ads))
    return Summary(tables, [section], _findings(block, rows), [METHOD])


def _notes(ads: pd.DataFrame) -> list[Part]:
    visits = ads.drop_duplicates(["participant", "trial"])
    notes: list[Part] = [Note(PHONE_NOTE)] if visits["phone"].any() else []
    for count, what in (
        (visits["repeated"].sum(), "were begun more than once, and so lack times, skips and gaze"),
        (visits["timed_out"].sum(), "ran into the time limit"),
        (visits["unfocused_s"].gt(1).sum(), "had another window in front for over a second"),
    ):
        if count:
            notes.append(Note(f"Visits that {what}: {count} of {len(visits)}. context_ads.csv marks them."))
    return notes


def _findings(block: AnyContext, rows: pd.DataFrame) -> list[str]:
    text = f"In the {block.setting}, {rows['viewable'].mean():.0%} of the ads that people were given"
    known = rows[rows["viewable"] == 1].dropna(subset="looked")
    if known.empty:
        return [f"{text} were viewable."]
    return [
        f"{text} were viewable. Of those with usable gaze, {known['looked'].mean():.0%} were looked at. On "
        f"average they were in view for {known['in_view_s'].mean():.1f} s and looked at for "
        f"{known['dwell_s'].mean():.1f} s."
    ]


def skipping_section(ads: pd.DataFrame, timeline: pd.DataFrame) -> Summary:
    """Nothing unless some ad could be skipped."""
    if ads["skipped"].isna().all():
        return Summary()
    rows = ads[(ads["reached"] == 1) & ads["watched_s"].notna()]
    groups = rows.groupby("stimulus")
    table = groups[["duration_s", "skippable_after_s", "completed"]].mean()
    table.insert(0, "people", groups.size())
    table = table.join([_shares(rows, "skipped", "stimulus"), _means(rows, "watched", "stimulus")])
    table["median_skip_s"] = groups["skip_s"].median()
    columns = {
        "Ad": table.index,
        "People": table["people"],
        "Length (s)": table["duration_s"],
        "Skipped (%)": _printed(100 * table[["skipped", "skipped_low", "skipped_high"]]),
        "Median skip at (s)": table["median_skip_s"],
        "Watched (s)": _printed(table[["watched_s", "watched_low_s", "watched_high_s"]], 1),
        "To the end (%)": (100 * table["completed"]).round(),
    }
    caption = (
        "Of those for whom the ad began, with 95% intervals. The median is among those who skipped, in the "
        "ad's own time. An ad that could not be skipped has no share."
    )
    parts: list[Part] = [Table(caption, pd.DataFrame(columns))]
    if len(timeline) and len(table) <= _MOST_CURVES:
        parts.insert(0, _watching_plot(timeline, rows["skippable_after_s"].dropna().unique()))
    skippable = rows.dropna(subset="skipped")
    finding = f"Ads that could be skipped were skipped in {skippable['skipped'].mean():.0%} of showings"
    if skippable["skipped"].any():
        finding += f", half of them within {skippable['skip_delay_s'].median():.1f} s of the button appearing"
    return Summary({"context_skips": table.reset_index()}, [Section("Skipping", parts)], [f"{finding}."])


def _watching_plot(timeline: pd.DataFrame, skippable_s: np.ndarray) -> Figure:
    figure, axes = new_figure(height_in=3)
    seconds = timeline[(timeline["span"] == "second") & (timeline["measure"] == "watching")]
    for number, (label, rows) in enumerate(seconds.groupby("stimulus")):
        edges_s = [*rows["time_s"], rows["end_s"].iloc[-1]]
        style = {"color": PALETTE[number % len(PALETTE)], "linestyle": "-" if number < len(PALETTE) else "--"}
        name = wrapped(str(label), 22)
        axes.stairs(100 * rows["mean"], edges_s, baseline=None, linewidth=1.6, label=name, **style)
    for after_s in skippable_s:
        axes.axvline(after_s, color=GREY, linestyle=":", linewidth=1)
    axes.set(xlabel="Time in the ad (s)", ylabel="Still watching (%)", xlim=(0, None), ylim=(0, 104))
    axes.legend(frameon=False, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))
    caption = "Who is still watching at each second. The dotted line is where the button to skip appears."
    return Figure("still_watching", caption, figure)
