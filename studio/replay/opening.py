"""Opens replay from the command or from a script. What cannot be replayed is refused before a page opens."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.routing import Mount

from ...configs.study import Study, load_study
from ...core.local_server import browse
from ...core.session import is_session_file
from ..launch import open_studio
from ..server import Studio
from . import replay_routes
from .shelf import Shelf, study_shelf


class Start(NamedTuple):
    """Where the page opens. The fields are the arguments of `export_mp4`."""

    participant: str = ""
    trial: str = ""
    stimulus: str = ""
    attention: bool = False
    regions: bool = False
    simulated: bool = False


def open_replay(source: Path, start: Start, *, open_browser: bool = True) -> None:
    """A study opens in the studio, and a session file by itself. Returns when the user quits."""
    if is_session_file(source):
        studio = Studio()
        with serving_alone(studio, source, start) as address:
            browse(address, studio.finished, open_browser=open_browser)
        return
    folder = load_study(source, need_files=False).folder
    query = _checked_query(study_shelf(folder, start.simulated), start)
    open_studio(folder, "replay", open_browser=open_browser, **query)


@contextmanager
def serving_alone(studio: Studio, source: Study | str | Path, start: Start) -> Iterator[str]:
    """Yields the address of a page for this source only, which may be a study with unsaved settings."""
    if not isinstance(source, Study) and not is_session_file(Path(source)):
        source = load_study(source, simulated=start.simulated, need_files=False)
    fixed = source if isinstance(source, Study) else Path(source)
    shelf = Shelf(lambda: fixed)
    query = _checked_query(shelf, start)
    sides = {"real": query["simulated"] == "false", "simulated": query["simulated"] == "true"}
    page = Mount("/replay", routes=replay_routes(lambda _: shelf, lambda: sides))
    with closing(shelf), studio.serving(further=[page]) as address:
        yield f"{address}replay/?{urlencode(query)}"


def _checked_query(shelf: Shelf, start: Start) -> dict[str, str]:
    with shelf.library(renew=True) as library:
        query = {"simulated": library.study.simulated, "regions": start.regions}
        query |= {"gaze": not start.attention, "attention": start.attention}
        switches = {name: "true" if is_on else "false" for name, is_on in query.items()}
        if library.pooled and not (start.participant or start.trial or start.stimulus):
            return switches  # the page reads everyone, and shows how far it is
        who, entry = library.choose(start.participant, start.trial, start.stimulus)
        library.plain_clip(who, entry.name)
    return switches | {"participant": who, "trial": entry.name}
