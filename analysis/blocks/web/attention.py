"""What readers could see of the ads, what they did look at, and heat maps of the pages."""

from contextlib import suppress

import numpy as np
import pandas as pd
from PIL import Image

from ....core.errors import UserError
from ....core.progress import track
from ....stimuli.web.content import Page
from ....stimuli.web.experiences import AD_FREE, WebContent
from ....stimuli.web.layouts import stored_layouts
from ....stimuli.web.pictures import PagePictures
from ...aoi.metrics import LOOKED, NOT_LOOKED
from ...aoi.pictures import heat_map
from ...comparison import level_means, proportion_interval
from ...report.figures import BLUE, GREY, new_figure
from ...report.parts import Figure, Heading, Note, Part, Pictures, Section, Summary, Table, interval

_MEANS = [
    *("reading_s", "comprehension", "page_density", "screen_density", "in_view_s", "fixation_count"),
    *(
        "dwell_share",
        "time_to_first_fixation_from_region_s",
        "time_to_dismiss_s",
        "dismiss_delay_s",
        "ad_clicks",
    ),
]
_MAP_PX, _PHONE_MAP_PX, _MAX_ARTICLES = 164, 110, 4
# About one degree, in CSS pixels.
_BLUR_PX = 40
_METHODS = (
    "Each gaze sample counted for whatever was topmost under it at that instant, so gaze on a pop-up did "
    "not count for the page beneath. An ad was viewable, as the Media Rating Council defines it, after "
    "one unbroken second with half of it in the window (30% for ads of 242,500 pixels or more), or for "
    "video two seconds of play."
)


def attention_of_ads(pages: pd.DataFrame, attention: pd.DataFrame, labels: dict[str, str]) -> Summary:
    with_ads = pages["experience"] != AD_FREE
    rows = pages.assign(
        viewable=(pages["viewable_ads"] > 0).where(with_ads).astype(float),
        looked=pages["status"].map({LOOKED: 1.0, NOT_LOOKED: 0.0}),
    )
    groups = rows.groupby("experience")
    table = groups[[*_MEANS, "viewable", "looked"]].mean()
    table.insert(0, "people", groups.size())
    table["viewers"] = groups["looked"].count()
    table["looked_low"], table["looked_high"] = proportion_interval(
        groups["looked"].sum().to_numpy(), table["viewers"].replace(0, np.nan).to_numpy()
    )
    dwell = level_means(rows, "dwell_s", "experience").set_index("experience").reindex(table.index)
    table[["dwell_s", "dwell_low_s", "dwell_high_s"]] = dwell[["mean", "low", "high"]].clip(lower=0)
    table = table.loc[[name for name in labels if name in table.index]]
    names, ads = table.index.map(labels), table.drop(AD_FREE, errors="ignore")
    exposure = {
        "Experience": names,
        "Reading (s)": table["reading_s"].round(),
        "Understood (%)": (100 * table["comprehension"]).round(),
        "Page density (%)": (100 * table["page_density"]).round(),
        "Window covered (%)": (100 * table["screen_density"]).round(),
        "Dismissed after (s)": table["time_to_dismiss_s"],
    }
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
    parts: list[Part] = [
        "A viewable ad had a chance to be seen. Gaze tells whether it was. The ads of one page count "
        "together.",
        *(
            [_plot(ads, labels)]
            if ads["dwell_s"].notna().any()
            else [Note("No page with ads has usable gaze.")]
        ),
        Table(
            "Means over readers, with 95% intervals. The first look counts from when an ad came into view.",
            pd.DataFrame(looking),
        ),
        Table(
            "Page density is the ads' share of the article and its side columns. “Window covered” is "
            "their share of the window, averaged over the visit.",
            pd.DataFrame(exposure),
        ),
    ]
    if pages["phone"].any():
        parts.append(Note("The phone was an emulation on the desktop screen, not a device held in the hand."))
    for count, what in (
        (
            pages["attempts"].gt(1).sum(),
            "were begun more than once, and lack times and gaze if seen before",
        ),
        (pages["timed_out"].sum(), "ran into the time limit"),
        (
            pages["unfocused_s"].gt(1).sum(),
            "had another window in front for over a second, which may have hidden the page",
        ),
    ):
        if count:
            parts.append(
                Note(f"{count} of {len(pages)} readings {what}. They are included; web_pages.csv marks them.")
            )
    findings, known = [], rows[rows["viewable"] == 1].dropna(subset="looked")
    if len(known):
        findings.append(
            f"Where ads were viewable, they were in view for {known['in_view_s'].mean():.0f} s and looked "
            f"at for {known['dwell_s'].mean():.1f} s on average. On {(known['looked'] == 0).sum()} of "
            f"these {len(known)} pages they were never fixated."
        )
    tables = {"web_pages": pages, "web_attention": table.reset_index(), "attention": attention}
    return Summary(tables, [Section("Attention to the ads", parts)], findings, [_METHODS])


def _plot(ads: pd.DataFrame, labels: dict[str, str]) -> Figure:
    figure, axes = new_figure(1, 2, height_in=0.9 + 0.24 * len(ads), sharey=True)
    rows = np.arange(len(ads))
    axes[0].barh(rows, ads["in_view_s"], color=GREY, alpha=0.5)
    axes[1].barh(rows, ads["dwell_s"], color=BLUE, alpha=0.6)
    axes[1].hlines(rows, ads["dwell_low_s"], ads["dwell_high_s"], color=BLUE)
    axes[0].set_yticks(rows, list(ads.index.map(labels)))
    axes[0].set(xlabel="In view (s)", ylim=(len(ads) - 0.4, -0.6))
    axes[1].set(xlabel="Looked at (s)")
    return Figure(
        "web_attention", "Time in view, and time looked at with its 95% interval. The axes differ.", figure
    )


def heat_maps(
    web: WebContent, pages: pd.DataFrame, fixations: pd.DataFrame, labels: dict[str, str]
) -> Summary:
    keys = ["participant", "trial", "stimulus"]
    placed = fixations.merge(
        pages[[*keys, "experience", "article", "scale", "page_width_px", "page_height_px"]], on=keys
    )
    parts: list[Part] = []
    left_out = 0
    for name in track(labels, "Drawing heat maps"):
        own, maps = placed[placed["experience"] == name], []
        floating = None
        for article in sorted(own["article"].value_counts().index[:_MAX_ARTICLES]):
            rows = own[own["article"] == article]
            pictures, matched = _as_read(web, rows)
            left_out += rows["participant"].nunique() - matched["participant"].nunique()
            if pictures:
                maps.append((f"{article}, {_readers(matched)}", _page_map(pictures, matched)))
                floating = pictures if any(part.fixed for part in pictures.layout.parts) else None
        if floating:
            rows = own[own["page_width_px"] == floating.layout.size[0]]
            maps.append((f"On the screen, {_readers(rows)}", _screen_map(floating, rows)))
        parts += [Heading(labels[name]), Pictures("", maps)] * bool(maps)
    if left_out:
        parts.append(
            Note(f"{left_out} readings are in no map: the study has no picture of the page as they saw it.")
        )
    guide = (
        "Fixation time on each whole page, from purple for little to yellow for most, scaled within each "
        "picture. Gaze on ads that float over the page is drawn on a picture of the screen, and gaze on "
        "sticky side rails is left out."
    )
    return Summary(sections=[Section("Heat maps", [guide, *parts])] * bool(parts))


def _readers(rows: pd.DataFrame) -> str:
    return f"n = {rows['participant'].nunique()}"


def _as_read(web: WebContent, rows: pd.DataFrame) -> tuple[PagePictures | None, pd.DataFrame]:
    """The stored page that most of these fixations were made on, and those fixations."""
    page, sizes = Page.of(web, rows["stimulus"].iloc[0]), rows[["page_width_px", "page_height_px"]].to_numpy()
    matches = [
        (layout, rows.iloc[np.flatnonzero((abs(sizes - layout.size) <= 3).all(axis=1))])
        for layout in stored_layouts(web, page)
    ]
    layout, matched = max(matches, key=lambda pair: len(pair[1]), default=(None, rows[:0]))
    with suppress(UserError):  # the experience or the advertiser has since left the study
        if len(matched):
            return PagePictures(web, page, layout), matched
    return None, rows[:0]


def _small_map(picture: Image.Image, rows: pd.DataFrame, width_px: int) -> Image.Image:
    small = picture.resize((width_px, round(picture.height * width_px / picture.width)), Image.Resampling.BOX)
    return heat_map(small, rows, _BLUR_PX / picture.width)


def _page_map(pictures: PagePictures, rows: pd.DataFrame) -> Image.Image:
    layout, (left, _, width, _) = pictures.layout, pictures.screenshot_rect
    left -= layout.view.viewport.x
    afloat = [part.region for part in layout.parts if part.fixed or part.pinned]
    rows = rows[~rows["region"].isin([*afloat, "waiting"])]
    rows = rows.assign(x_fraction=(rows["x_fraction"] * layout.size[0] - left) / width)
    whole = pictures.whole()
    return _small_map(
        whole.crop((left, 0, left + width, whole.height)),
        rows,
        _PHONE_MAP_PX if layout.view.phone else _MAP_PX,
    )


def _screen_map(pictures: PagePictures, rows: pd.DataFrame) -> Image.Image:
    left, top, width, height = pictures.screenshot_rect
    rows = rows[rows["region"].isin([part.region for part in pictures.layout.parts if part.fixed])]
    across, down = ((rows[name] / rows["scale"] - edge) for name, edge in (("x_px", left), ("y_px", top)))
    rows = rows.assign(x_fraction=across / width, y_fraction=down / height)
    return _small_map(
        pictures.screenshot(), rows, _PHONE_MAP_PX if pictures.layout.view.phone else 2 * _MAP_PX
    )
