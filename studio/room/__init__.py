"""The Room page: rig.toml as a form, the devices that were found, their signals, and the checks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from starlette.routing import BaseRoute

from ...configs.rig import Rig, load_rig
from ...core.files import replace_text
from ...core.local_server import page_beside
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import action, reading
from ..settings import settings_routes
from ..wording import in_studio_words

_TEMPLATE = Path(__file__).parents[2] / "configs" / "templates" / "rig.toml"
_HOLDING_DEVICES = {"watch", "find", "check"}
# A page that was left open must not hold the tracker all day.
_LONGEST_WATCH_S = 600


def routes(opened: OpenStudy) -> list[BaseRoute]:
    path = opened.folder / "rig.toml"
    jobs = opened.jobs

    def free_devices_for(name: str) -> None:
        for other in _HOLDING_DEVICES - {name}:
            if jobs.named(other):
                jobs.cancel(other)

    def set_up() -> None:
        """A study that was made by importing has no room."""
        if not path.exists():
            replace_text(path, _TEMPLATE.read_text("utf-8"))

    def outputs() -> Job:
        return jobs.start("outputs", "Looking for monitors", _outputs, is_automatic=True)

    def find() -> Job:
        rig = load_rig(path)
        free_devices_for("find")
        return jobs.start("find", "Looking for devices", _find, rig)

    def watch() -> Job:
        rig = load_rig(path)
        free_devices_for("watch")
        return jobs.start("watch", "Live signals", _watch, rig, latest_only=True, is_automatic=True)

    def check() -> Job:
        free_devices_for("check")
        return jobs.start("check", "Checking the study and the room", _check, opened.folder)

    return [
        *settings_routes(lambda _: path, Rig),
        reading("/exists", lambda: path.exists()),
        action("/set-up", set_up),
        action("/outputs", outputs),
        action("/find", find),
        action("/watch", watch),
        action("/check", check),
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
