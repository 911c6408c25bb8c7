"""The video study: gaze divergence, audience scores, heart rate variability, answers and regions."""

import pandas as pd
from PIL.Image import Image

from ....configs.study import Study
from ....core.errors import UserError, suggest
from ....stimuli.video.block import study_videos
from ....stimuli.video.reader import still
from ...heart import change_from_baseline, hrv_spans
from ...report.parts import Summary, counted
from ...study import epochs
from ...study.person import Person


def stimulus_image(study: Study, stimulus: str, time_s: float = 0) -> Image:
    videos = {name: video for group in study_videos(study) for name, video in group.items()}
    if stimulus not in videos:
        raise UserError(f"'{stimulus}' is not one of the study's videos. {suggest(stimulus, videos)}")
    return still(videos[stimulus], time_s)


def measure(person: Person, study: Study) -> dict[str, pd.DataFrame]:
    shown = epochs.viewings(person.session, person.trials("answers"))
    attention = person.attention(
        {t: f"viewing {v}" for t, v in zip(shown["trial"], shown["viewing"], strict=True)}
    )
    watched = epochs.video_epochs(person.session, person.trials("gaze"))
    return {
        **{f"epochs/{video}": own for video, own in watched.groupby("video")},
        "watched": watched[["video"]],
        "attention": attention,
        "hrv": _hrv(person),
    }


def _hrv(person: Person) -> pd.DataFrame:
    trials, settings = person.trials("pulse"), person.study.config.pulse
    shown = epochs.viewings(person.session, trials)
    if shown.empty:
        return pd.DataFrame()
    spans, rest = (shown["onset_s"], shown["offset_s"]), trials[trials["kind"] == "baseline"]
    if len(rest):
        table = change_from_baseline(
            person.beats, (rest["start_s"].iloc[0], rest["end_s"].iloc[0]), *spans, settings
        )
    else:
        table = hrv_spans(person.beats, *spans, settings).assign(
            change_pct=float("nan"), matched_change_pct=float("nan")
        )
        table["reason"] = table["reason"].replace("", "no usable baseline")
    return pd.concat([shown[["trial", "video", "viewing"]].assign(signal=person.heart_signal), table], axis=1)


def summarise(tables: dict[str, pd.DataFrame], study: Study) -> Summary:
    from .answers import answers_summary, regions_summary
    from .audience import audience_summary
    from .divergence import divergence_summary
    from .heart import heart_summary

    divergence, ads = divergence_summary(tables, study)
    igdi = divergence.tables.get("igdi", pd.DataFrame())
    return (
        Summary(methods=[_procedure(tables["trials"], study)])
        + divergence
        + audience_summary(igdi, study)
        + heart_summary(tables["hrv"], igdi, tables["sessions"])
        + answers_summary(tables["answers"], study)
        + regions_summary(tables["attention"])
        + ads
    )


def _procedure(trials: pd.DataFrame, study: Study) -> str:
    done = trials[trials["outcome"] == "complete"].reindex(columns=[*trials.columns.union(["viewing"])])
    ads, rest = done[done["kind"] == "video"], done[done["kind"] == "baseline"]
    if ads.empty:
        return "No advertisement was watched to its end."
    count = ads.groupby("participant")["stimulus"].nunique().median()
    text = f"Participants watched {counted(round(count), 'video advertisement')}"
    if len(rest):
        rest_s = (rest["end_s"] - rest["start_s"]).median()
        text = f"After a resting baseline of {rest_s:.0f} s, {text.lower()}"
    if fillers := (done["kind"] == "filler").groupby(done["participant"]).sum().median():
        text += f", then {fillers:.0f} filler videos"
    if (ads["viewing"] == 2).any():
        text += ", and then the advertisements again"
    orders = ads[ads["viewing"] != 2].groupby("participant")["stimulus"].agg(tuple)
    if len(orders) == 1:
        return f"{text}."
    return f"{text}. The {len(orders)} participants saw them in {counted(orders.nunique(), 'order')}."
