"""What the shortcut runs."""

import sys

from .launch import open_studio
from .memory import home

if sys.stderr is None:  # as on Windows, with no terminal
    home().mkdir(parents=True, exist_ok=True)
    sys.stderr = (home() / "studio.log").open("a", encoding="utf-8", buffering=1)
open_studio()
