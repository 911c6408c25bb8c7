"""A shortcut that opens the studio with a double click."""

import shlex
import sys
from pathlib import Path

from PIL import Image, ImageDraw
from platformdirs import user_data_path, user_desktop_path

from .memory import home

_NAME = "adgaze studio"
_EXECUTABLE = 0o755


def make_shortcut() -> Path:
    """On the desktop or, on Linux, among the applications. An earlier one is replaced."""
    if sys.platform == "win32":
        return _windows_link()
    if sys.platform == "darwin":
        path = user_desktop_path() / f"{_NAME}.command"
        lines = ["#!/bin/sh", f"exec {shlex.quote(sys.executable)} -m adgaze.studio"]
    else:
        path = user_data_path() / "applications" / "adgaze-studio.desktop"
        lines = [
            "[Desktop Entry]",
            "Type=Application",
            f"Name={_NAME}",
            f'Exec="{sys.executable.replace("%", "%%")}" -m adgaze.studio',
            f"Icon={Path(__file__).with_name('common') / 'mark.svg'}",
            "Categories=Science;",
        ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    path.chmod(_EXECUTABLE)
    return path


def _windows_link() -> Path:
    from win32com.client import Dispatch  # type: ignore[import-not-found]  # PsychoPy brings it

    path = user_desktop_path() / f"{_NAME}.lnk"
    link = Dispatch("WScript.Shell").CreateShortcut(str(path))
    link.TargetPath = str(Path(sys.executable).with_name("pythonw.exe"))  # which opens no terminal
    link.Arguments = "-m adgaze.studio"
    link.WorkingDirectory = str(home())
    link.IconLocation = f"{_write_icon()},0"
    link.Save()
    return path


def _write_icon() -> Path:
    """Windows takes no SVG."""
    icon = Image.new("RGBA", (256, 256))
    pen = ImageDraw.Draw(icon)
    pen.rounded_rectangle((0, 0, 255, 255), 64, "#1b8ad1")
    pen.ellipse((36, 76, 220, 180), "white")
    pen.ellipse((92, 92, 164, 164), "#12263a")
    home().mkdir(parents=True, exist_ok=True)
    icon.save(home() / "studio.ico")
    return home() / "studio.ico"
