"""What every page finds at `../common/`: the shared modules and look, jobs, and files."""

import threading
from pathlib import Path
from typing import Any

from starlette.routing import BaseRoute

from ...core.local_server import files_in
from ..jobs import Jobs
from ..opened import OpenStudy, study_title
from ..routing import MAX_UPLOAD_BYTES, action, reading
from .files import file_routes
from .folders import list_folder


def routes(opened: OpenStudy | None, jobs: Jobs, finished: threading.Event) -> list[BaseRoute]:
    def about() -> dict[str, Any]:
        running = [job.title for job in jobs.latest() if job.state == "running" and not job.is_automatic]
        study = opened and {"title": study_title(opened.folder), "folder": opened.folder}
        return {"study": study, "running": running, "max_upload_bytes": MAX_UPLOAD_BYTES}

    return [
        reading("/about", about),
        reading("/job", jobs.named),
        action("/cancel", jobs.cancel),
        reading("/folder", list_folder),
        action("/quit", finished.set),
        *(file_routes(opened) if opened else ()),
        files_in(Path(__file__).parents[1] / "common"),
    ]
