"""The video study of Christoforou et al. (2015): baseline, ads with questions, fillers, the ads again."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...configs.blocks.video import VideoStudy
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.video import Video
from ...stimuli.video.block import study_videos
from ..screen.progress import RING_STEPS, waiting_ring
from ..screen.questions import Question, ask, dot, tell
from ..screen.stage import Stage, Trial
from ..simulated import video_viewer
from ..simulated.participant import still_looks
from . import Request


def _settings(study: Study) -> VideoStudy:
    assert study.config.video
    return study.config.video


def stimulus_files(study: Study) -> list[Path]:
    return [video.path for group in study_videos(study) for video in group.values()]


def prepare(study: Study, rig: Rig, live: bool) -> None:
    from ...stimuli.video.audience import read_audience_scores

    read_audience_scores(study)
    for name, videos in zip(("ads", "fillers"), study_videos(study), strict=True):
        if (getattr(_settings(study), f"{name}_per_person") or 0) > len(videos):
            raise UserError(
                f"{study.folder / 'study.toml'}: video.{name}_per_person is more than the {len(videos)} "
                f"{name}."
            )


def assign(study: Study, request: Request) -> dict[str, Any]:
    if request.condition:
        raise UserError(f"A video study has no condition '{request.condition}'.")
    assignment = {}
    for name, videos in zip(("ads", "fillers"), study_videos(study), strict=True):
        # Where each person sees only some, those seen least so far are chosen.
        seen = Counter(video for other in request.others for video in other.assignment[name])
        rarest = sorted(request.rng.permutation(list(videos)).tolist(), key=seen.__getitem__)
        chosen = rarest[: getattr(_settings(study), f"{name}_per_person")]
        assignment[name] = request.rng.permutation(chosen).tolist()
    return assignment


def plan(study: Study, assignment: dict[str, Any]) -> list[Trial]:
    settings = _settings(study)
    ads, fillers = study_videos(study)
    if gone := set(assignment["ads"] + assignment["fillers"]) - {*ads, *fillers}:
        raise UserError(f"This participant was assigned '{gone.pop()}', which is no longer in the study.")

    def instructions(name: str) -> Trial:
        text = getattr(settings.texts, name)
        return Trial(
            f"text/{name}", "instructions", partial(tell, text=text), starts_block=True, expected_s=10
        )

    def watch(name: str, kind: str, video: Video, **details: int) -> Trial:
        seconds = video.duration_s + 2 * settings.pause_s
        return Trial(
            f"{name}/{video.id}", kind, partial(_watch, video=video), video.id, details, expected_s=seconds
        )

    def viewing(number: int) -> list[Trial]:
        trials = []
        for name in assignment["ads"]:
            trials.append(watch(f"viewing{number}", "video", ads[name], viewing=number))
            if number in settings.questions_after:
                run = partial(_rate, video=ads[name])
                details = {"viewing": number, "about": trials[-1].name}
                trials.append(
                    Trial(f"questions{number}/{name}", "questions", run, name, details, expected_s=8)
                )
        return trials

    trials = []
    if settings.baseline_s:
        announce = partial(tell, text=_with_length(settings.texts.baseline, settings.baseline_s))
        trials += [
            replace(instructions("baseline"), run=announce, needs_heart=True),
            Trial("baseline", "baseline", _rest, expected_s=settings.baseline_s, needs_heart=True),
        ]
    trials += [instructions("instructions"), *viewing(1)]
    if settings.viewings == 2:
        if assignment["fillers"]:
            trials += [
                instructions("fillers"),
                *(watch("filler", "filler", fillers[f]) for f in assignment["fillers"]),
            ]
        trials += [instructions("second_viewing"), *viewing(2)]
    return trials


def _with_length(text: str, duration_s: float) -> str:
    """An instruction that says how long it lasts. The units' symbols need no translation."""
    minutes, seconds = divmod(math.ceil(duration_s), 60)
    duration = " ".join(f"{count} {unit}" for count, unit in ((minutes, "min"), (seconds, "s")) if count)
    fields = {"{duration}": duration, "{minutes}": f"{duration_s / 60:.3g}", "{seconds}": f"{duration_s:g}"}
    if text.strip() and not any(field in text for field in fields):
        return f"{text}\n\n{duration}"
    for field, value in fields.items():
        text = text.replace(field, value)
    return text


def _rest(stage: Stage) -> None:
    duration_s, centre = stage.limited(_settings(stage.study).baseline_s), stage.screen.rect.centre
    onset_s = stage.present([*waiting_ring(stage, 0), *dot(stage, *centre)])
    if stage.participant:
        stage.look(onset_s, still_looks([0.15], [centre]))
    for step in range(1, RING_STEPS):
        stage.wait(onset_s + duration_s * step / RING_STEPS)
        # By the clock, so that slow drawing cannot lengthen the baseline.
        if stage.now() < onset_s + duration_s * (step + 1) / RING_STEPS:
            stage.present([*waiting_ring(stage, step), *dot(stage, *centre)])
    stage.wait(onset_s + duration_s)


def _watch(stage: Stage, video: Video) -> None:
    pause_s = _settings(stage.study).pause_s
    stage.show([], duration_s=pause_s)
    with video_viewer.moved_by(stage, video):
        stage.play(video, partial(video_viewer.looks, video=video))
    stage.show([], duration_s=pause_s)


def _rate(stage: Stage, video: Video) -> None:
    texts = _settings(stage.study).texts
    for name, bias in (("liking", 0.0), ("sharing", -0.5)):
        question = Question(name, getattr(texts, name), getattr(texts, f"{name}_options"), video.id)
        ask(stage, question, partial(video_viewer.rate, video=video, points=len(question.options), bias=bias))
