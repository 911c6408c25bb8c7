"""iGDI for each ad, and the pages that show where each one loses its viewers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from ....configs.blocks.video import VideoBlock
from ....configs.study import Study
from ....core.progress import track
from ....stimuli.video import Video
from ....stimuli.video.block import block_videos
from ....stimuli.video.reader import still
from ...divergence.index import Divergence, gaze_divergence
from ...report.figures import BLUE, GREY, ORANGE, RED, interval_plot, new_figure
from ...report.parts import Figure, Heading, Note, Part, Pictures, Section, Summary, Table, interval, stacked
from ...study.epochs import epoch_samples

INDEX_NAMES = {
    "igdi": "between viewings",
    "igdi_within_1": "first viewing",
    "igdi_within_2": "second viewing",
}
_THUMBNAILS, _THUMBNAIL_PX, _MAX_DOTS = 4, 204, 200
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


def divergence_summary(
    epochs: Mapping[str, pd.DataFrame], study: Study, block: VideoBlock
) -> tuple[Summary, Summary]:
    """The overview, and the section that goes through the ads one by one."""
    found, samples = {}, {}
    for video in track(list(epochs), "Comparing viewers' gaze"):
        own = epochs[video]
        found[video] = gaze_divergence(
            epoch_samples(own), own["duration_s"].max(), px_per_deg=own["px_per_deg"].mean()
        )
        samples[video] = own[:_MAX_DOTS].copy()
    igdi = pd.DataFrame([{"video": video, **one.summary} for video, one in found.items()])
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
        return Summary(tables, [Section("Gaze divergence", [Note(none)])], [none]), Summary()
    ranked, videos = igdi.dropna(subset=index).sort_values(index), block_videos(study, block)[0]
    parts = _overview(igdi.sort_values(index), index) + _reliability(tables.get("igdi_reliability"), index)
    pages = [
        p
        for name in ranked["video"]
        for p in _ad_page(name, found[name], index, videos.get(name), samples[name])
    ]
    overview = Summary(tables, [Section("Gaze divergence", parts)], [_finding(ranked, index)], [_METHODS])
    return overview, Summary(sections=[Section("Ad by ad", [_PAGES_GUIDE, *pages])])


def _with_interval(row: pd.Series, index: str) -> str:
    return interval(row[index], row[f"{index}_low"], row[f"{index}_high"])


def _finding(ranked: pd.DataFrame, index: str) -> str:
    judged = ranked[~ranked["tightly_watched"]]
    if judged[index].nunique() < 2:
        row = ranked.iloc[0]
        spread = row[f"mean_dispersion{index.removeprefix('igdi')}_deg"]
        return (
            f"The iGDI of “{row['video']}” is {_with_interval(row, index)}, with gaze {spread:.1f}° apart "
            "on average."
        )
    best, worst = judged.iloc[0], judged.iloc[-1]
    return (
        f"“{best['video']}” kept viewers' eyes together best and “{worst['video']}” least. The share of the "
        f"ad in which gaze scattered (iGDI, with its 95% interval) was {_with_interval(best, index)} "
        f"against {_with_interval(worst, index)}."
    )


def _overview(igdi: pd.DataFrame, index: str) -> list[Part]:
    end, plotted = index.removeprefix("igdi"), igdi.dropna(subset=index)
    table = pd.DataFrame({"Ad": igdi["video"], "Viewers": igdi[f"viewers{end}"]})
    for name, words in INDEX_NAMES.items():
        if igdi[name].notna().any():
            table[f"iGDI, {words}"] = [_with_interval(row, name) for _, row in igdi.iterrows()]
    table["Mean dispersion (°)"] = igdi[f"mean_dispersion{end}_deg"]
    table["Viewings agree (%)"] = (100 * igdi["agreement"]).round()
    table["Gaze coverage (%)"] = (100 * igdi["coverage"]).round()
    bounds = plotted[index], plotted[f"{index}_low"], plotted[f"{index}_high"]
    figure = interval_plot(list(plotted["video"]), *bounds, f"iGDI, {INDEX_NAMES[index]}")
    parts: list[Part] = [
        "The eye-gaze divergence index (iGDI) is the share of an ad in which viewers look at places "
        "further apart than that ad's own chance level. Lower means that the ad guides the eyes for more "
        "of its length. Read it beside the mean dispersion: everyone staring at one still point also "
        "scores about 0.5. The index shifts with the number of viewers, so compare ads that had about as "
        "many.",
        Figure("igdi", "iGDI for each ad, with 95% intervals from resampling viewers.", figure),
        Table("“Viewings agree” is the share of windows that the two viewings class alike.", table),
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


def _reliability(table: pd.DataFrame | None, index: str) -> list[Part]:
    if table is None or (own := table[table["index"] == index]).empty:
        return []
    curve = own.groupby("viewers").agg({"reliability": "median", "igdi_sd": "median", "projected": "any"})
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


_PAGES_GUIDE = (
    "Each curve shows how far apart viewers looked. The dashed line is the ad's threshold, and divergent "
    "passages are shaded. The pictures show the longest passages at their peak, with a dot where each "
    "viewer looked."
)


def _ad_page(
    name: str, found: Divergence, index: str, video: Video | None, epochs: pd.DataFrame
) -> list[Part]:
    end, summary = index.removeprefix("igdi"), found.summary
    deg_per_px = summary[f"mean_dispersion{end}_deg"] / (summary[f"mean_dispersion{end}_px"] or np.nan)
    passages = found.passages[found.passages["index"] == index]
    figure, axes = new_figure(height_in=1.7)
    for start_s, end_s in zip(passages["start_s"], passages["end_s"], strict=True):
        axes.axvspan(start_s, end_s, color=ORANGE, alpha=0.2, linewidth=0)
    axes.plot(
        found.windows["start_s"] + 0.125, found.windows[f"dispersion{end}_px"] * deg_per_px, linewidth=1.3
    )
    axes.axhline(summary[f"threshold{end}_px"] * deg_per_px, color=GREY, linestyle="--", linewidth=1)
    axes.set(
        xlabel="Time in the ad (s)", ylabel="Dispersion (°)", xlim=(0, summary["duration_s"]), ylim=(0, None)
    )
    caption = f"{name}: iGDI {_with_interval(pd.Series(summary), index)}, {INDEX_NAMES[index]}."
    parts: list[Part] = [Heading(name), Figure(f"dispersion_{name}", caption, figure)]
    if video and len(passages):
        longest = passages.loc[
            (passages["end_s"] - passages["start_s"]).nlargest(_THUMBNAILS).index
        ].sort_index()
        labels = longest["start_timecode"].str[3:-1] + " to " + longest["end_timecode"].str[3:-1]
        parts.append(
            Pictures(
                "",
                [
                    (label, _thumbnail(video, t, epochs))
                    for label, t in zip(labels, longest["peak_s"], strict=True)
                ],
            )
        )
    return parts


def _thumbnail(video: Video, time_s: float, epochs: pd.DataFrame) -> Image.Image:
    image = still(video, time_s, 2 * _THUMBNAIL_PX)
    draw = ImageDraw.Draw(image)
    for samples in epochs["samples"]:
        near = samples[(abs(samples[:, 0] - time_s) < 0.05) & np.isfinite(samples[:, 1])]
        if len(near):
            draw.circle(tuple(near[len(near) // 2, 1:] * image.width / video.size_px[0]), 6, RED, "white", 2)
    return image.reduce(2)
