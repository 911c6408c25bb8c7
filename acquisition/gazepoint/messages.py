"""The Open Gaze API's messages: XML elements such as `<REC CNT="7" />`, one after another."""

import math
import re
from typing import NamedTuple

# The longest real message, the result of a calibration with 13 targets, has under 2,000.
MAX_MESSAGE_BYTES = 8192

# No XML parser: the API's manual has elements that are not closed, and values with no closing quote.
_ELEMENT = re.compile(rb"<([A-Z]+)\s([^<>]*)>")
_FIELD = re.compile(r'\b(\w+)\s*=\s*"([^"]*?)(?:"|(?= \w+=))')


class Message(NamedTuple):
    tag: str
    fields: dict[str, str]

    @property
    def id(self) -> str:
        return self.fields.get("ID", "")

    def number(self, name: str) -> float:
        """NaN if the field is absent or is no finite number."""
        try:
            value = float(self.fields.get(name, "").replace(",", "."))
        except ValueError:
            return math.nan
        return value if math.isfinite(value) else math.nan

    def is_set(self, flag: str) -> bool:
        return self.number(flag) == 1


def encode(tag: str, name: str, **values: float) -> bytes:
    fields = "".join(f' {key}="{value:g}"' for key, value in values.items())
    return f'<{tag} ID="{name}"{fields} />\r\n'.encode()


class Parser:
    """Finds the messages in a stream, wherever it is cut. Whatever is not one is skipped."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        data = self._unfinished + data
        start = data.rfind(b"<")
        is_open = start > data.rfind(b">") and len(data) - start <= MAX_MESSAGE_BYTES
        self._unfinished = data[start:] if is_open else b""
        return [
            Message(element[1].decode(), _fields(element[2].decode("latin-1")))
            for element in _ELEMENT.finditer(data)
            if len(element[0]) <= MAX_MESSAGE_BYTES
        ]


def _fields(text: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _FIELD.findall(text)}
