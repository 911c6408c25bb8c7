"""What the system tells the participant's window: keys, the mouse, and requests to close or repaint."""

import math
import sys
from collections import deque
from typing import Any

from ....acquisition.clock import now_s
from ...session.keys import CHORD
from ..display import Input

# A request to close that comes this soon after Alt or Command was pressed is taken for Alt+F4 or Command+Q.
_SHORTCUT_S = 10


class Events:
    """Filled in whenever the pyglet window `handle` dispatches its events."""

    def __init__(self, handle: Any, size_px: tuple[int, int]) -> None:
        self._handle, self._size_px = handle, size_px
        self.inputs: deque[Input] = deque()
        self.pointer_px = size_px[0] / 2, size_px[1] / 2
        self.closed = self.exposed = False
        self.refused_close_s = self._shortcut_s = -math.inf
        self._handle.push_handlers(
            on_key_press=self._on_key,
            on_text=self._on_text,
            on_mouse_press=self._on_press,
            on_mouse_motion=self._on_motion,
            on_close=self._on_close,
            on_expose=self._on_expose,
        )
        if sys.platform == "linux":
            _report_held_keys_once(self._handle)

    # Presses come from events, since a touch is over before any poll could see it.
    # Returning True keeps them out of PsychoPy's own buffers, which nothing here empties.
    def _on_key(self, symbol: int, modifiers: int) -> bool:
        from pyglet.window import key

        system_keys = (key.LALT, key.RALT, key.LCOMMAND, key.RCOMMAND)
        if symbol in system_keys or modifiers & (key.MOD_ALT | key.MOD_COMMAND):
            self._shortcut_s = now_s()
        if symbol in (key.LCTRL, key.RCTRL, key.LSHIFT, key.RSHIFT, *system_keys):
            return True
        name = key.symbol_string(symbol).lower().removeprefix("num_").lstrip("_")
        if modifiers & key.MOD_CTRL and modifiers & key.MOD_SHIFT:
            name = CHORD + name
        self.inputs.append(Input("key", "return" if name == "enter" else name, time_s=now_s()))
        return True

    def _on_text(self, text: str) -> bool:
        if text.isprintable():
            self.inputs.append(Input("text", text, time_s=now_s()))
        return True

    def _on_motion(self, x: int, y: int, *_: int) -> bool:
        scale = self._size_px[0] / self._handle.width  # a Retina screen has two pixels to a point
        self.pointer_px = x * scale, self._size_px[1] - y * scale
        return True

    def _on_press(self, x: int, y: int, *_: int) -> bool:
        self._on_motion(x, y)
        self.inputs.append(Input("press", "", *self.pointer_px, now_s()))
        return True

    def _on_close(self) -> bool:
        if now_s() < self._shortcut_s + _SHORTCUT_S:
            self.refused_close_s = now_s()
        else:
            self.closed = True
        return True

    def _on_expose(self) -> None:
        self.exposed = True


def _report_held_keys_once(handle: Any) -> None:
    """pyglet asks X for this on its first connection only, and PsychoPy opens another."""
    from pyglet.window.xlib import XkbSetDetectableAutoRepeat

    XkbSetDetectableAutoRepeat(handle.display._display, 1, None)
    # A key that is let go while the browser has the keyboard would count as held for ever.
    handle.push_handlers(on_deactivate=handle.pressed_keys.clear)
