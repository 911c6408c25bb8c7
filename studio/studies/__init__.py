"""The first page: recent studies, and new ones."""

from collections.abc import Callable
from pathlib import Path

from starlette.routing import BaseRoute

from ...core.local_server import page_beside
from ..jobs import Jobs
from ..opened import OpenStudy


def routes(open_study: Callable[[Path], OpenStudy], jobs: Jobs) -> list[BaseRoute]:
    return [page_beside(__file__)]
