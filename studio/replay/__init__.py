"""The replay page. Its frames are painted here, so the browser needs no codec."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import FiniteFloat
from starlette.responses import Response
from starlette.routing import BaseRoute

from ...analysis.replay.library import EVERYONE
from ...analysis.replay.painter import Overlays, paint
from ...core.errors import UserError
from ...core.local_server import page_beside
from ...stimuli.video.writer import SOUND_HZ
from ..opened import OpenStudy
from ..routing import action, jpeg_response, reading
from ..sides import sides_with_sessions
from ..wording import all_in_studio_words
from .shelf import Shelf, study_shelf

_NARROWEST_PX, _WIDEST_PX = 160, 2560
# Between two reports of progress, when other requests get their turn.
_READING_STEP_S = 0.2


def routes(opened: OpenStudy) -> list[BaseRoute]:
    return replay_routes(partial(study_shelf, opened.folder), partial(sides_with_sessions, opened.folder))


def replay_routes(shelf: Callable[[bool], Shelf], sides: Callable[[], dict[str, bool]]) -> list[BaseRoute]:
    """`shelf` is given whether the simulated side is meant."""

    def version(simulated: bool) -> dict[str, Any]:
        try:
            return {"sides": sides(), "study": shelf(simulated).version()}
        except UserError as error:  # the page shows it when it next asks for anything
            return {"sides": sides(), "study": str(error)}

    def people(simulated: bool) -> dict[str, Any]:
        with shelf(simulated).library(renew=True) as library:
            return {"people": [EVERYONE, *library.people] if library.pooled else list(library.people)}

    def read_everyone(simulated: bool) -> dict[str, Any]:
        with shelf(simulated).library() as library:
            if library.audience is None:
                return {"done": 0, "total": 0}
            library.audience.read_for(_READING_STEP_S)
            return library.audience.progress._asdict()

    def choose(simulated: bool, participant: str = "", trial: str = "", stimulus: str = "") -> dict[str, str]:
        with shelf(simulated).library() as library:
            who, entry = library.choose(participant, trial, stimulus)
        return {"participant": who, "trial": entry.name}

    def entries(simulated: bool, participant: str) -> list[dict[str, Any]]:
        with shelf(simulated).library() as library:
            listed = library.entries(participant)
        fields = "name", "group", "title", "stimuli", "part", "topic"
        return [{name: getattr(one, name) for name in fields} for one in listed]

    def details(simulated: bool, participant: str, trial: str) -> dict[str, Any]:
        with shelf(simulated).library() as library:
            clip = library.plain_clip(participant, trial)
            is_read = library.audience is None or library.audience.is_read
            awaits_everyone = library.shares_curve(participant, clip) and not is_read
            if not awaits_everyone:
                clip = library.clip(participant, trial)
            facts = {name: getattr(clip, name) for name in ("duration_s", "size_px", "trials", "charts")}
            sound_hz = SOUND_HZ if library.pictures.sounds(clip) else None
        return facts | {"sound_hz": sound_hz, "awaits_everyone": awaits_everyone}

    def frame(
        simulated: bool,
        participant: str,
        trial: str,
        time_s: FiniteFloat,
        width_px: int,
        gaze: bool,
        attention: bool,
        regions: bool,
    ) -> Response:
        width_px = min(max(width_px, _NARROWEST_PX), _WIDEST_PX)
        with shelf(simulated).library() as library:
            clip = library.plain_clip(participant, trial)
            time_s = min(max(time_s, 0), clip.duration_s)
            picture = paint(clip, library.pictures, time_s, width_px, Overlays(gaze, attention, regions))
            # Tells the page when to fetch the notes again.
            headers = {"Outlined": str(len(library.pictures.missing))}
        return jpeg_response(picture, 88, headers)

    def notes(simulated: bool, participant: str, trial: str) -> list[str]:
        with shelf(simulated).library() as library:
            texts = library.notes_on(library.plain_clip(participant, trial))
            return all_in_studio_words(texts, library.study.folder)

    def sound(simulated: bool, participant: str, trial: str) -> Response:
        with shelf(simulated).library() as library:
            samples = library.pictures.sound(library.plain_clip(participant, trial))
        return Response(b"" if samples is None else samples.tobytes(), media_type="application/octet-stream")

    answers = version, people, choose, entries, details, frame, notes, sound
    return [
        reading("/sides", lambda: sides()),
        *(reading(f"/{answer.__name__}", answer) for answer in answers),
        action("/read_everyone", read_everyone),
        page_beside(__file__),
    ]
