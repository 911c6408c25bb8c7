"""The replay page. Its frames are painted here, so the browser needs no codec."""

import io
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...configs.study import Study
from ...core.errors import UserError
from ...core.local_server import page_beside, serve
from ...stimuli.video.writer import SOUND_HZ
from .clip import Clip
from .library import EVERYONE, Library
from .painter import Overlays, paint


@contextmanager
def replay_view(
    source: Study | str | Path,
    *,
    participant: str = "",
    trial: str = "",
    stimulus: str = "",
    attention: bool = False,
    regions: bool = False,
    simulated: bool = False,
) -> Iterator[str]:
    """Serve the replay page, and yield its address. The arguments, as in `export_mp4`, say how it opens."""
    library = Library(source, simulated)
    pooled = library.pooled and bool(library.entries(EVERYONE))
    who, entry = library.choose(participant, trial, stimulus)
    library.clip(who, entry.name)  # what cannot be replayed is refused before a page opens
    opening = {
        "title": library.study.config.title,
        "simulated": library.study.simulated,
        "people": [EVERYONE] * pooled + list(library.people),
        "who": who,
        "clip": entry.name,
        "overlays": Overlays(not attention, attention, regions)._asdict(),
        "sound_hz": SOUND_HZ,
    }

    def chosen(query: QueryParams) -> Clip:
        return library.clip(query.get("who", ""), query.get("clip", ""))

    def entries(query: QueryParams) -> Response:
        listed = library.entries(query.get("who", ""))
        fields = "name", "group", "title", "stimuli"
        return JSONResponse([{name: getattr(one, name) for name in fields} for one in listed])

    def details(query: QueryParams) -> Response:
        clip = chosen(query)
        facts = {
            name: getattr(clip, name) for name in ("caption", "duration_s", "size_px", "trials", "charts")
        }
        return JSONResponse(facts | {"sound": bool(library.pictures.sounds(clip))})

    def frame(query: QueryParams) -> Response:
        clip, file = chosen(query), io.BytesIO()
        overlays = Overlays(*(query.get(name) == "true" for name in Overlays._fields))
        time_s, width_px = _number(query, "time_s", 0, clip.duration_s), _number(query, "width_px", 160, 2560)
        paint(clip, library.pictures, time_s, round(width_px), overlays).save(file, "JPEG", quality=88)
        # Tells the page when to fetch the notes again.
        headers = {"Outlined": str(len(library.pictures.missing))}
        return Response(file.getvalue(), media_type="image/jpeg", headers=headers)

    def notes(query: QueryParams) -> Response:
        return JSONResponse(library.notes_on(chosen(query)))

    def sound(query: QueryParams) -> Response:
        samples = library.pictures.sound(chosen(query))
        return Response(b"" if samples is None else samples.tobytes(), media_type="application/octet-stream")

    lock = threading.Lock()

    def route(answer: Callable[[QueryParams], Response]) -> Route:
        def in_turn(request: Request) -> Response:
            with lock:  # neither a video decoder nor the PDF library can be shared
                return answer(request.query_params)

        return Route(f"/{answer.__name__}", in_turn)

    routes = [
        Route("/opening", lambda _: JSONResponse(opening)),
        *map(route, (entries, details, frame, notes, sound)),
    ]
    with closing(library.pictures), serve([*routes, page_beside(__file__)]) as url:
        yield url


def _number(query: QueryParams, name: str, low: float, high: float) -> float:
    try:
        value = float(query.get(name, ""))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise UserError(f"{name} must be a number.")
    return min(max(value, low), high)
