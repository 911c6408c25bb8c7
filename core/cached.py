"""Reads files that can be made again. A power cut or a sync client may have left one empty or cut off."""

import json
import os
from pathlib import Path
from typing import Any

# The last bytes of a JPEG file, and of a PNG file.
_PICTURE_ENDS = (b"\xff\xd9", b"IEND\xaeB`\x82")


def read_cached_json(path: Path) -> dict[str, Any]:
    """Empty if the file has to be made again."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def is_whole_picture(path: Path) -> bool:
    """Whether a JPEG or PNG file of our own making is there to its end. Quick enough for a page turn."""
    try:
        with path.open("rb") as file:
            file.seek(-8, os.SEEK_END)
            return file.read().endswith(_PICTURE_ENDS)
    except OSError:
        return False
