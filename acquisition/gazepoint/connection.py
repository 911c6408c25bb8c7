"""One connection to Gazepoint Control. A thread reads it, so that nobody else waits for the socket."""

import socket
import struct
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from ...core.errors import UserError
from ..clock import now_s
from .messages import Message, Parser, encode

ANSWER_S = 5
_NEEDED = ("COUNTER", "TIME_TICK", "POG_LEFT", "POG_RIGHT")
# Control has had pupils in millimetres since version 2.4 of the API.
_WANTED = ("TIME", "PUPIL_LEFT", "PUPIL_RIGHT", "EYE_LEFT", "EYE_RIGHT", "PUPILMM")
_FACTS = ("PRODUCT_ID", "SERIAL_ID", "API_ID", "SCREEN_SIZE")
# Control also reports calibrations that were started in its own window, which nobody here waits for.
_MOST_REPLIES = 200


class Connection:
    """Raises UserError unless Control is there and will send gaze. Any thread may close it."""

    def __init__(self, port: int) -> None:
        # Data records and announcements, each with the time of its arrival.
        self.received: deque[tuple[float, Message]] = deque()
        self.is_open = True
        self._replies: deque[Message] = deque(maxlen=_MOST_REPLIES)
        self._changed = threading.Condition()
        try:
            # The API has no password, so it is never used over a network.
            self._socket = socket.create_connection(("127.0.0.1", port), ANSWER_S)
        except OSError as error:
            raise UserError(
                f"Gazepoint Control does not answer on port {port} of this computer. Start it, see that it "
                "shows the camera's picture, and that gaze.port in the rig is its port."
            ) from error
        threading.Thread(target=self._read, daemon=True).start()
        try:
            self._start_data()
        except UserError as error:
            self.close()
            raise UserError(
                f"{error} See that the program on port {port} is Gazepoint Control, and restart it."
            ) from error

    def _start_data(self) -> None:
        # Control answers in order, so nothing needs to wait for a command that an old version may ignore.
        for name in _FACTS:
            self._send(encode("GET", name))
        for name in _WANTED:
            self._send(encode("SET", f"ENABLE_SEND_{name}", STATE=1))
        self.ticks_per_s = _ticks_per_s(self._ask("GET", "TIME_TICK_FREQUENCY"))
        with self._changed:
            answers = {reply.id: reply for reply in self._replies if reply.tag == "ACK"}
        self.facts = {name: answers.get(name, Message("NACK", {})) for name in _FACTS}
        for name in _NEEDED:
            self.set(f"ENABLE_SEND_{name}", STATE=1)
        self.set("ENABLE_SEND_DATA", STATE=1)

    def set(self, name: str, **values: float) -> Message:
        return self._ask("SET", name, **values)

    def _ask(self, tag: str, name: str, **values: float) -> Message:
        self._send(encode(tag, name, **values))
        reply = self.expect(lambda one: one.tag != "CAL" and one.id == name, ANSWER_S)
        if reply.tag == "NACK":
            raise UserError(f"Gazepoint Control refused {name}.")
        return reply

    def _send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:
            self.close()

    def expect(self, matches: Callable[[Message], bool], wait_s: float) -> Message:
        """Take the first reply that matches, or raise UserError."""
        with self._changed:
            self._changed.wait_for(lambda: any(map(matches, self._replies)) or not self.is_open, wait_s)
            if reply := next(filter(matches, self._replies), None):
                self._replies.remove(reply)
                return reply
        if self.is_open:
            raise UserError("Gazepoint Control did not answer.")
        raise UserError("The connection to Gazepoint Control was lost.")

    def forget_replies(self) -> None:
        with self._changed:
            self._replies.clear()

    def _read(self) -> None:
        parser = Parser()
        # The socket's time limit also ends a connection on which Control has fallen silent.
        with suppress(OSError), self._socket:
            while data := self._socket.recv(65536):
                arrived_s = now_s()
                for message in parser.feed(data):
                    if message.tag in ("REC", "CAL", "UPDATE"):
                        self.received.append((arrived_s, message))
                    if message.tag in ("ACK", "NACK", "CAL"):
                        with self._changed:
                            self._replies.append(message)
                            self._changed.notify_all()
        self.close()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        with self._changed:
            self.is_open = False
            self._changed.notify_all()


def _ticks_per_s(reply: Message) -> float:
    frequency = reply.number("FREQ")
    # The manual's own example, 4704405731611246592, is the bits of the float 3.3e6 read as an integer.
    if 2**62 <= frequency < 2**63:
        (frequency,) = struct.unpack("d", struct.pack("q", int(frequency)))
    if not frequency > 0:
        raise UserError("Gazepoint Control did not give the rate of its clock.")
    return frequency
