"""Starting a process that outlives the one that starts it."""

import subprocess
import sys
from typing import Any


def start_detached(command: list[str], **options: Any) -> subprocess.Popen:
    """With no terminal and in a group of its own, so that Ctrl+C and a closed terminal do not reach it."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, **options)
