"""What every page shares: the look, the bar at the top, jobs, and choosing a folder."""

import threading
from typing import Any

from starlette.routing import BaseRoute

from ...core.local_server import page_beside
from ..jobs import Jobs
from ..opened import OpenStudy, study_title
from ..routing import MAX_UPLOAD_BYTES, action, reading
from .folders import list_folder


def routes(opened: OpenStudy | None, jobs: Jobs, finished: threading.Event) -> list[BaseRoute]:
    def about() -> dict[str, Any]:
        running = [job.title for job in jobs.latest() if job.state == "running"]
        study = opened and {"title": study_title(opened.folder), "folder": opened.folder}
        return {"study": study, "running": running, "max_upload_bytes": MAX_UPLOAD_BYTES}

    return [
        reading("/about", about),
        reading("/job", jobs.named),
        action("/cancel", jobs.cancel),
        reading("/folder", list_folder),
        action("/quit", finished.set),
        page_beside(__file__),
    ]
