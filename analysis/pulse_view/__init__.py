"""A local page that shows one person's pulse with its beats, and saves corrections beside the raw data."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...configs.study import Study
from ...core.errors import UserError
from ...core.local_server import page_beside, serve
from ...core.tables import write_table
from ..heart import correct_beats
from ..person import Person, corrections_path, load_participant

_POINTS = 3000
_COLUMNS = ["action", "time_s", "end_s"]


def _rows(table: pd.DataFrame) -> list[list]:
    return table.astype(object).to_numpy(na_value=None).tolist()  # type: ignore[arg-type]


def _state(person: Person, corrections: pd.DataFrame) -> dict:
    time_s, beats = person.session["ppg"]["time_s"], correct_beats(person.detected_beats, corrections)
    return {
        "participant": person.id,
        "span_s": [time_s.iloc[0], time_s.iloc[-1]],
        "beats": _rows(beats[["time_s", "interval_ms", "interval_ok", "reason"]]),
        "trials": _rows(person.session.trials[["trial", "start_s"]]),
        "corrections": _rows(corrections.reindex(columns=_COLUMNS)),
    }


@contextmanager
def pulse_view(study: Study, participant: str) -> Iterator[str]:
    """Serve the page, and yield its address. Each change is saved at once."""
    person = load_participant(study, participant)
    ppg = person.session["ppg"][["time_s", "value"]]
    if len(ppg) < 2:
        raise UserError(f"{participant}'s session has no pulse recording.")

    async def state(request: Request) -> Response:
        if request.method == "GET":
            return JSONResponse(_state(person, person.read_corrections()))
        try:
            corrections = pd.DataFrame(await request.json(), columns=pd.Index(_COLUMNS))
            corrections = corrections.astype({"action": str, "time_s": float, "end_s": float})
        except (ValueError, TypeError) as error:
            raise UserError("Corrections are rows of action, time_s and end_s.") from error
        changed = _state(person, corrections)  # refuses a bad correction before anything is saved
        write_table(corrections, corrections_path(study, person.id))
        return JSONResponse(changed)

    def wave(request: Request) -> Response:
        start, stop = np.searchsorted(
            ppg["time_s"], [request.path_params[end] / 1000 for end in ("start", "end")]
        )
        return JSONResponse(_rows(ppg.iloc[start : stop : max(1, (stop - start) // _POINTS)]))

    routes = [Route("/state", state, methods=["GET", "PUT"]), Route("/wave/{start:int}/{end:int}", wave)]
    with serve([*routes, page_beside(__file__)]) as url:
        yield url
