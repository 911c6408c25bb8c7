"""What readers could see of the ads, and what they did look at."""

import numpy as np
import pandas as pd

from ....core.words import counted
from ....stimuli.web.experiences import AD_FREE
from ...aoi.metrics import LOOKED, NOT_LOOKED
from ...comparison import level_means, proportion_interval
from ...report.figures import BLUE, GREY, new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval
from ...report.row_labels import RowLabels
from ..viewability import IN_PLAIN_WORDS, METHOD

_MEANS = [
    "reading_s",
    "comprehension",
    "page_density",
    "screen_density",
    "in_view_s",
    "fixation_count",
    "dwell_share",
    "time_to_first_fixation_from_region_s",
    "time_to_dismiss_s",
    "dismiss_delay_s",
    "ad_clicks",
]
_GUIDE = (
    f"{IN_PLAIN_WORDS} “Looked at” needs only one fixation on any part of it, and counts only readers with "
    "usable gaze. So an ad that showed briefly or in part can be looked at more often than it was viewable. "
    "The ads of one page count together."
)
_METHODS = (
    "Each gaze sample counted for whatever was topmost under it at that instant, so gaze on a pop-up did "
    f"not count for the page beneath. {METHOD}"
)
PHONE_NOTE = "The phone was an emulation on the desktop screen, not a device held in the hand."


def attention_of_ads(pages: pd.DataFrame, attention: pd.DataFrame, labels: dict[str, str]) -> Summary:
    with_ads = pages["experience"] != AD_FREE
    rows = pages.assign(
        viewable=(pages["viewable_ads"] > 0).where(with_ads).astype(float),
        looked=pages["status"].map({LOOKED: 1.0, NOT_LOOKED: 0.0}),
    )
    table = _by_experience(rows)
    table = table.loc[[name for name in labels if name in table.index]]
    parts = [
        _GUIDE,
        *_looking_parts(table.drop(AD_FREE, errors="ignore"), labels),
        _exposure_table(table, labels),
    ]
    tables = {"web_pages": pages, "web_attention": table.reset_index(), "attention": attention}
    return Summary(
        tables, [Section("Attention to the ads", parts + _notes(pages))], _findings(rows), [_METHODS]
    )


def _by_experience(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby("experience")
    table = groups[[*_MEANS, "viewable", "looked"]].mean()
    table.insert(0, "people", groups.size())
    table["viewers"] = groups["looked"].count()
    table["looked_low"], table["looked_high"] = proportion_interval(
        groups["looked"].sum().to_numpy(), table["viewers"].replace(0, np.nan).to_numpy()
    )
    dwell = level_means(rows, "dwell_s", "experience").set_index("experience").reindex(table.index)
    table[["dwell_s", "dwell_low_s", "dwell_high_s"]] = dwell[["mean", "low", "high"]].clip(lower=0)
    return table


def _exposure_table(table: pd.DataFrame, labels: dict[str, str]) -> Table:
    exposure = {
        "Experience": table.index.map(labels),
        "Reading (s)": table["reading_s"].round(),
        "Understood (%)": (100 * table["comprehension"]).round(),
        "Page density (%)": (100 * table["page_density"]).round(),
        "Window covered (%)": (100 * table["screen_density"]).round(),
        "Dismissed after (s)": table["time_to_dismiss_s"],
    }
    caption = (
        "Page density is the ads' share of the article and its side columns. “Window covered” is their "
        "share of the window, averaged over the visit."
    )
    return Table(caption, pd.DataFrame(exposure))


def _looking_parts(ads: pd.DataFrame, labels: dict[str, str]) -> list[Part]:
    looking = {
        "Experience": ads.index.map(labels),
        "Viewable (%)": (100 * ads["viewable"]).round(),
        "Looked at (%)": [
            interval(*row, digits=0) for row in 100 * ads[["looked", "looked_low", "looked_high"]].to_numpy()
        ],
        "In view (s)": ads["in_view_s"],
        "Looking (s)": [
            interval(*row, digits=1) for row in ads[["dwell_s", "dwell_low_s", "dwell_high_s"]].to_numpy()
        ],
        "First look after (s)": ads["time_to_first_fixation_from_region_s"],
    }
    caption = "Means over readers, with 95% intervals. The first look counts from when an ad came into view."
    table = Table(caption, pd.DataFrame(looking))
    if ads["dwell_s"].isna().all():
        return [Note("No page with ads has usable gaze."), table]
    return [in_view_plot("web_attention", ads.rename(index=labels)), table]


def _notes(pages: pd.DataFrame) -> list[Part]:
    notes: list[Part] = [Note(PHONE_NOTE)] if pages["phone"].any() else []
    unusual = {
        "were begun more than once, and lack times and gaze if seen before": pages["attempts"] > 1,
        "ran into the time limit": pages["timed_out"],
        "had another window in front for over a second, which may have hidden the page": pages["unfocused_s"]
        > 1,
    }
    for what, applies in unusual.items():
        if applies.any():
            count = f"{applies.sum()} of {len(pages)}"
            notes.append(
                Note(f"Readings that {what}: {count}. They are included, and marked in web_pages.csv.")
            )
    return notes


def _findings(rows: pd.DataFrame) -> list[str]:
    known = rows[rows["viewable"] == 1].dropna(subset="looked")
    if known.empty:
        return []
    return [
        f"Where ads were viewable, they were in view for {known['in_view_s'].mean():.0f} s and looked "
        f"at for {known['dwell_s'].mean():.1f} s on average. They were fixated on "
        f"{known['looked'].sum():.0f} of {counted(len(known), 'such page')} with usable gaze."
    ]


def in_view_plot(name: str, ads: pd.DataFrame) -> Figure:
    """A row for each ad, which the index names."""
    names = RowLabels(ads.index)
    figure, axes = new_figure(1, 2, height_in=0.9 + names.height_in, sharey=True)
    rows = np.arange(len(ads))
    axes[0].barh(rows, ads["in_view_s"], color=GREY, alpha=0.5)
    axes[1].barh(rows, ads["dwell_s"], color=BLUE, alpha=0.6)
    axes[1].hlines(rows, ads["dwell_low_s"], ads["dwell_high_s"], color=BLUE)
    names.put_on(axes[0])
    axes[0].set(xlabel="In view (s)")
    axes[1].set(xlabel="Looked at (s)")
    return Figure(name, "Time in view, and time looked at with its 95% interval. The axes differ.", figure)
