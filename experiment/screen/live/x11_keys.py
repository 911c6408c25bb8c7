"""Mends what pyglet 1.5 makes of the keyboard under X11. Other systems need none of this."""

from ctypes import byref
from typing import Any


def mend_keyboard(handle: Any) -> None:
    """`handle` is the pyglet window."""
    from pyglet.window.xlib import XkbSetDetectableAutoRepeat, xlib

    # pyglet asks X to report a held key once on its first connection only, and PsychoPy opens another.
    XkbSetDetectableAutoRepeat(handle.display._display, 1, None)
    # A key that is let go while the browser has the keyboard would count as held for ever.
    handle.push_handlers(on_deactivate=handle.pressed_keys.clear)
    read_key = handle._event_text_symbol
    pressed_as: dict[int, set[int]] = {}

    def composed() -> str | None:
        """X puts a composed letter first in its queue. Left there, it could be overtaken by the next keys."""
        display, event = handle.display._display, xlib.XEvent()
        if not xlib.XQLength(display):
            return None
        xlib.XPeekEvent(display, byref(event))
        if event.type != xlib.KeyPress or event.xkey.keycode:
            return None
        xlib.XNextEvent(display, byref(event))
        return read_key(event)[0]

    def read_mended(event: Any) -> tuple[str | None, int]:
        # Dead keys are composed for the window itself, but keys arrive at its child under the pointer.
        event.xany.window = handle._window
        code = event.xkey.keycode
        text, symbol = read_key(event)
        if event.type == xlib.KeyPress:
            pressed_as.setdefault(code, set()).add(symbol)
            text = text or composed()
        else:
            # If Shift is let go first, a key comes up as another than it went down, and would stay held.
            handle.pressed_keys.difference_update(pressed_as.pop(code, ()))
        return text, symbol

    handle._event_text_symbol = read_mended
