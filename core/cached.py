"""Reads files that can be made again. A power cut or a sync client may have left one empty or cut off."""

import json
import os
import struct
from pathlib import Path
from typing import Any

# The last bytes of a JPEG file, and of a PNG file.
_PICTURE_ENDS = (b"\xff\xd9", b"IEND\xaeB`\x82")
_BOX = struct.Struct(">I4s")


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


def is_whole_film(path: Path) -> bool:
    """Whether an MP4 file of our own making ends where its index does, which is the last of its boxes."""
    try:
        with path.open("rb") as file:
            at, name = 0, b""
            while len(header := file.read(_BOX.size)) == _BOX.size:
                size, name = _BOX.unpack(header)
                if size == 1:  # over 4 GB
                    size = int.from_bytes(file.read(8), "big")
                if size < _BOX.size:
                    return False
                at = file.seek(at + size)
            return name == b"moov" and at == path.stat().st_size
    except (OSError, ValueError):
        return False
