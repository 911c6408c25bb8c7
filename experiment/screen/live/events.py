"""What the system tells the participant's window: keys, the mouse, and requests to close or repaint."""

import math
import sys
import unicodedata
from collections import deque
from typing import Any

from ....acquisition.clock import now_s
from ...session.keys import CHORD
from ..display import BACKSPACE_HELD, Drag, Input
from .x11_keys import mend_keyboard

# A request to close that comes this soon after Alt or Command was pressed is taken for Alt+F4 or Command+Q.
_SHORTCUT_S = 10


class Events:
    """Filled in whenever the pyglet window `handle` dispatches its events."""

    def __init__(self, handle: Any, size_px: tuple[int, int]) -> None:
        self._handle, self._size_px = handle, size_px
        self.inputs: deque[Input] = deque()
        self.pointer_px = size_px[0] / 2, size_px[1] / 2
        self.drag: Drag | None = None
        # The first half of a character that Windows sends in two.
        self._first_half = ""
        # Whether Backspace was just pressed.
        self._erasing = False
        self.closed = self.exposed = False
        self.refused_close_s = self._shortcut_s = -math.inf
        self._handle.push_handlers(
            on_key_press=self._on_key,
            on_text=self._on_text,
            on_text_motion=self._on_text_motion,
            on_mouse_drag=self._on_drag,
            on_mouse_release=self._on_release,
            on_mouse_press=self._on_press,
            on_mouse_motion=self._on_motion,
            on_close=self._on_close,
            on_expose=self._on_expose,
        )
        if sys.platform == "linux":
            mend_keyboard(self._handle)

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
        self._erasing = symbol == key.BACKSPACE
        if modifiers & key.MOD_CTRL and modifiers & key.MOD_SHIFT:
            name = CHORD + name
        self.inputs.append(Input("key", "return" if name == "enter" else name, time_s=now_s()))
        return True

    def _on_text(self, text: str) -> bool:
        if "\ud800" <= text <= "\udbff":
            self._first_half = text
            return True
        text = (self._first_half + text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        self._first_half = ""
        # Persian words hold a non-joiner, and Japanese has a space of its own: so most signs count.
        if text and not any(unicodedata.category(character) in ("Cc", "Co") for character in text):
            self.inputs.append(Input("text", text, time_s=now_s()))
        return True

    def _on_text_motion(self, motion: int) -> bool:
        from pyglet.window import key

        if motion == key.MOTION_BACKSPACE and not self._erasing:
            self.inputs.append(Input("key", BACKSPACE_HELD, time_s=now_s()))
        self._erasing = False
        return True

    def _on_drag(self, x: int, y: int, *_: int) -> bool:
        self._on_motion(x, y)
        if self.drag:
            self.drag = self.drag._replace(end_px=self.pointer_px)
        return True

    def _on_release(self, *_: int) -> bool:
        if self.drag:
            self.drag = self.drag._replace(is_over=True)
        return True

    def _on_motion(self, x: int, y: int, *_: int) -> bool:
        scale = self._size_px[0] / self._handle.width  # a Retina screen has two pixels to a point
        self.pointer_px = x * scale, self._size_px[1] - y * scale
        return True

    def _on_press(self, x: int, y: int, *_: int) -> bool:
        self._on_motion(x, y)
        self.drag = Drag(self.pointer_px, self.pointer_px)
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
