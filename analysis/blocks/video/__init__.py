"""A video block: synchrony, gaze divergence, timelines, audience scores, heart, answers and regions."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from typing_extensions import override

from ....configs.blocks.video import VideoBlock
from ....core.words import counted
from ...heart import change_from_baseline, hrv_spans
from ...measures.attention import viewing_name
from ...measures.heart import nearest_rest
from ...report.parts import Summary
from ...study import epochs
from ...study.person import Person
from ...study.rows import CommonRows, Rows
from ..protocol import BlockAnalysis
from .moments import first_viewings


@dataclass(frozen=True)
class VideoRows(Rows):
    # These two are by video.
    epochs: Mapping[str, pd.DataFrame]
    moments: Mapping[str, pd.DataFrame]
    pupil: pd.DataFrame
    attention: pd.DataFrame
    hrv: pd.DataFrame


class VideoAnalysis(BlockAnalysis[VideoBlock, VideoRows]):
    @override
    def exposure_names(self, trials: pd.DataFrame) -> list[str]:
        viewings = trials.reindex(columns=["viewing"])["viewing"].fillna(1)
        return [viewing_name(int(viewing)) for viewing in viewings]

    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> VideoRows:
        watched = epochs.video_epochs(person.session, person.trials("gaze", self.block))
        by_video = {str(video): own for video, own in watched.groupby("video")}
        moments = first_viewings(person, self.block)
        return VideoRows(by_video, moments.steps, moments.pupil, attention, _hrv(person, self.block))

    @override
    def summarise(self, rows: VideoRows, common: CommonRows) -> Summary:
        from .answers import answers_summary, regions_summary
        from .audience import audience_summary
        from .divergence import divergence_summary
        from .each_video import each_video, pages_summary
        from .heart import heart_summary
        from .spots import find_spots
        from .synchrony import synchrony_summary

        spots = find_spots(self.study, {*rows.epochs, *rows.moments, *common.trials["stimulus"]} - {""})
        labels = {name: spot.label for name, spot in spots.items()}
        videos = each_video(spots, rows.epochs, rows.moments, rows.pupil, self.study, len(common.sessions))
        divergence = divergence_summary(
            {one.spot.id: one.divergence for one in videos if one.divergence}, spots
        )
        igdi = divergence.tables.get("igdi", pd.DataFrame())
        return (
            Summary(methods=[_procedure(common.trials)])
            + synchrony_summary(igdi, {one.spot.id: one.together for one in videos}, spots)
            + divergence
            + audience_summary(igdi, self.study, self.block, labels)
            + heart_summary(rows.hrv, igdi, common.sessions, labels)
            + answers_summary(common.answers, self.block, labels)
            + regions_summary(rows.attention, labels)
            + pages_summary(videos)
        )


def _hrv(person: Person, block: VideoBlock) -> pd.DataFrame:
    settings = person.study.config.pulse
    shown = epochs.viewings(person.session, person.trials("pulse", block))
    if shown.empty:
        return pd.DataFrame()
    spans = shown["onset_s"], shown["offset_s"]
    if rest_s := nearest_rest(person, block):
        table = change_from_baseline(person.beats, rest_s, *spans, settings)
    else:
        table = hrv_spans(person.beats, *spans, settings).assign(
            change_pct=float("nan"), matched_change_pct=float("nan")
        )
        table["reason"] = table["reason"].replace("", "no usable baseline")
    return pd.concat([shown[["trial", "video", "viewing"]].assign(signal=person.heart_signal), table], axis=1)


def _procedure(trials: pd.DataFrame) -> str:
    done = trials[trials["outcome"] == "complete"].reindex(columns=[*trials.columns.union(["viewing"])])
    ads, rest = done[done["role"] == "exposure"], done[done["role"] == "rest"]
    if ads.empty:
        return "No advertisement was watched to its end."
    count = ads.groupby("participant")["stimulus"].nunique().median()
    text = f"Participants watched {counted(round(count), 'video advertisement')}"
    if len(rest):
        rest_s = (rest["end_s"] - rest["start_s"]).median()
        text = f"After a resting baseline of {rest_s:.0f} s, {text.lower()}"
    if fillers := (done["role"] == "filler").groupby(done["participant"]).sum().median():
        text += f", then {fillers:.0f} filler videos"
    if (ads["viewing"] == 2).any():
        text += ", and then the advertisements again"
    orders = ads[ads["viewing"] != 2].groupby("participant")["stimulus"].agg(tuple)
    if len(orders) == 1:
        return f"{text}."
    return f"{text}. The {len(orders)} participants saw them in {counted(orders.nunique(), 'order')}."
