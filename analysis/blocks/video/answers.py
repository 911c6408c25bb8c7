"""What viewers said of the ads, and how long they looked at any regions drawn on them."""

from collections.abc import Mapping

import pandas as pd

from ....configs.blocks.video import VideoBlock
from ....configs.regions import WHOLE
from ...aoi.metrics import attention_summary
from ...comparison import compare, level_means, proportion_interval
from ...report.parts import Section, Summary, Table, interval
from ...report.scales import rating_scale_summary

# Its place among the options of the question on sharing.
_YES = 2


def answers_summary(answers: pd.DataFrame, block: VideoBlock, labels: Mapping[str, str]) -> Summary:
    # A person's first answer about an ad is the one that no second viewing has coloured.
    first = answers.drop_duplicates(["participant", "stimulus", "question"])
    first = first.rename(columns={"stimulus": "video"})
    liking, sharing = (first[first["question"] == name] for name in ("liking", "sharing"))
    if liking.empty or "questions" in block.model_fields_set:
        return Summary()
    table = level_means(liking, "value", "video").rename(
        columns={"mean": "liking", "low": "liking_low", "high": "liking_high"}
    )
    shares = (sharing["value"] == _YES).groupby(sharing["video"]).agg(["sum", "size"]).reindex(table["video"])
    table["sharing"] = (shares["sum"] / shares["size"]).to_numpy()
    table["sharing_low"], table["sharing_high"] = proportion_interval(
        shares["sum"].to_numpy(), shares["size"].to_numpy()
    )
    table = table.sort_values("liking", ascending=False, kind="stable")
    points = len(block.texts.liking_options)
    table[["liking_low", "liking_high"]] = table[["liking_low", "liking_high"]].clip(1, points)
    means = [interval(*row, digits=1) for row in table[["liking", "liking_low", "liking_high"]].to_numpy()]
    percents = [
        interval(*row, digits=0) for row in 100 * table[["sharing", "sharing_low", "sharing_high"]].to_numpy()
    ]
    shown = pd.DataFrame(
        {
            "Ad": table["video"].replace(labels),
            "People": table["people"],
            f"Liking, 1 to {points}": means,
            "Would share (%)": percents,
        }
    )
    caption = "Means with 95% intervals. liking_differences.csv tests each pair of ads."
    tables = {"liking": table, "liking_differences": compare(liking, "value", "video")}
    scaled = rating_scale_summary(
        liking.rename(columns={"video": "item"}), "liking", "Liking on an interval scale"
    )
    return Summary(tables, [Section("Liking and sharing", [Table(caption, shown)])]) + scaled


def regions_summary(attention: pd.DataFrame, labels: Mapping[str, str]) -> Summary:
    if attention.empty:
        return Summary()
    table = attention_summary(attention, ["stimulus", "region", "exposure"])
    tables = {"attention": attention, "attention_summary": table}
    drawn = table[table["region"] != WHOLE].sort_values(["stimulus", "region", "exposure"])
    if drawn.empty:
        return Summary(tables)
    drawn = drawn.assign(stimulus=drawn["stimulus"].replace(labels))
    headings = {
        "stimulus": "Ad",
        "region": "Region",
        "exposure": "Viewing",
        "viewers": "Viewers",
        "hit_ratio": "Hit ratio",
        "shown_s": "Shown (s)",
        "dwell_s": "Dwell (s)",
        "fixation_count": "Fixations",
        "time_to_first_fixation_from_region_s": "From appearing to first look (s)",
    }
    caption = (
        "Means over viewers. The hit ratio is the share who fixated the region at all, and the last column "
        "is of those alone. The scorecards time the first look from the video's start, and count everyone."
    )
    return Summary(
        tables, [Section("Regions", [Table(caption, drawn[list(headings)].rename(columns=headings))])]
    )
