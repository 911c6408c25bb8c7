"""From packets to whole pictures, one for each frame of the file."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import Any

import av.filter


def decoded(container: Any) -> Iterator[Any]:
    """The frames of the first picture stream, from where the container stands."""
    # Theora repeats a frame with an empty packet, which a decoder would take for the end of the file.
    repeats: deque[int] = deque()
    last = None

    def repeated(until: float) -> Iterator[Any]:
        while repeats and repeats[0] < until:
            stamp = repeats.popleft()
            if last is not None:
                last.pts = stamp
                yield last

    for packet in container.demux(video=0):
        if not packet.size and packet.pts is not None:
            repeats.append(packet.pts)
            continue
        for frame in packet.decode():
            yield from repeated(frame.pts or 0)
            last = frame
            yield frame
    yield from repeated(float("inf"))


def deinterlaced(frames: Iterable[Any]) -> Iterator[Any]:
    """The same frames and stamps. Those marked as interlaced show the moment of their first field."""
    for _, alike in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        graph, stamps = None, deque()
        for frame in alike:
            if graph is None and not frame.interlaced_frame:
                yield frame
                continue
            graph = graph or _deinterlacer(frame)
            stamps.append((frame.pts, frame.time_base))
            graph.push(frame)
            yield from _ready(graph, stamps)
        if graph:
            graph.push(None)
            yield from _ready(graph, stamps)


def _deinterlacer(frame: Any) -> Any:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)),
        graph.add("bwdif", "mode=send_frame:deint=interlaced"),
        graph.add("buffersink"),
    ).configure()
    return graph


def _ready(graph: Any, stamps: deque[tuple[int | None, Fraction]]) -> Iterator[Any]:
    with suppress(BlockingIOError, EOFError):
        while True:
            frame = graph.pull()
            frame.pts, time_base = stamps.popleft()
            if time_base:
                frame.time_base = time_base
            yield frame
