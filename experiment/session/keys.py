"""The operator's keys, and the names that a browser's keys go by here."""

from ..screen.display import Input

# Participants press Esc, F5 and the browser's shortcuts, so each command takes three keys at once.
# Alt is no use: Windows reports AltGr as Ctrl+Alt. Nor are F4 and F5, which browsers take with any modifier.
CHORD = "ctrl+shift+"
KEYS = {
    "note": f"{CHORD}f2",
    "pause": f"{CHORD}f3",
    "recalibrate": f"{CHORD}f6",
    "repeat": f"{CHORD}f7",
    "skip": f"{CHORD}f8",
    "continue": f"{CHORD}f9",
    "abort": f"{CHORD}f12",
}
_BROWSER_NAMES = {" ": "space", "enter": "return"}


def key_label(command: str) -> str:
    """As in "Ctrl+Shift+F9"."""
    return KEYS[command].title()


def describe_keys() -> str:
    """For the terminal, since a full screen shows no way out."""
    return (
        f"{key_label('pause')} pauses the session, {key_label('continue')} goes on, "
        f"and {key_label('abort')} twice ends it."
    )


def browser_inputs(key: str, time_s: float) -> list[Input]:
    """What the window would have made of a key that a browser got. `key` is its `KeyboardEvent.key`."""
    name = key.lower().removeprefix("arrow")
    inputs = [Input("key", _BROWSER_NAMES.get(name, name), time_s=time_s)]
    if len(key) == 1:
        inputs.append(Input("text", key, time_s=time_s))
    return inputs
