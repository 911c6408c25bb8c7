"""The Room page: rig.toml as a form, the devices that were found, their signals, and the checks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from starlette.routing import BaseRoute

from ...configs.rig import Rig, load_rig
from ...core.local_server import page_beside
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import action
from ..settings import settings_routes
from ..wording import in_studio_words

_HOLDING_DEVICES = {"watch", "find", "check"}
# A page that was left open must not hold the tracker all day.
_LONGEST_WATCH_S = 600


def routes(opened: OpenStudy) -> list[BaseRoute]:
    path = opened.folder / "rig.toml"

    def start(name: str, title: str, *work: Any, latest_only: bool = False) -> Job:
        for other in _HOLDING_DEVICES - {name}:
            if opened.jobs.named(other):
                opened.jobs.cancel(other)
        return opened.jobs.start(name, title, *work, latest_only=latest_only, is_automatic=latest_only)

    return [
        *settings_routes(lambda _: path, Rig),
        action(
            "/outputs",
            lambda: opened.jobs.start("outputs", "Looking for monitors", _outputs, is_automatic=True),
        ),
        action("/find", lambda: start("find", "Looking for devices", _find, load_rig(path))),
        action("/watch", lambda: start("watch", "Live signals", _watch, load_rig(path), latest_only=True)),
        action("/check", lambda: start("check", "Checking the study and the room", _check, opened.folder)),
        page_beside(__file__),
    ]


def _outputs() -> dict[str, Any]:
    from ...experiment.room import monitors, sound_outputs

    return {"monitors": monitors(), "sounds": sound_outputs()}


def _find(rig: Rig) -> Iterator[Any]:
    from ...acquisition.discovery import find_devices

    return find_devices(rig)


def _watch(rig: Rig) -> Iterator[dict[str, Any]]:
    from ...experiment.room import watch_signals

    return watch_signals(rig, _LONGEST_WATCH_S)


def _check(folder: Path) -> Iterator[dict[str, str]]:
    from ...experiment.readiness import check_study

    for finding in check_study(folder):
        yield {"level": finding.level, "text": in_studio_words(finding.text, folder)}
