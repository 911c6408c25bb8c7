"""Videos as agencies deliver them, written from raw samples so that no converter stands between."""

from fractions import Fraction

import av
import numpy as np
from numbered_clip import numbered_frame

RATE_HZ = 48000
# The shares of red and blue in luma, from ITU-R BT.601, BT.709 and BT.2020.
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
PQ, HLG = ({"colorspace": 9, "color_primaries": 9, "color_trc": code} for code in (16, 18))
INTERLACED = {"flags": "+ildct+ilme"}
QUIET_X265 = {"preset": "ultrafast", "x265-params": "log-level=none:pools=1:bframes=0"}


def ycbcr_frame(rgb, matrix=BT709, pixels="yuv420p", full_range=False):
    """From rows of red, green and blue signals between 0 and 1."""
    red, green, blue = np.moveaxis(np.asarray(rgb, np.float32), 2, 0)
    luma = matrix[0] * red + (1 - sum(matrix)) * green + matrix[1] * blue
    differences = (blue - luma) / (2 - 2 * matrix[1]), (red - luma) / (2 - 2 * matrix[0])
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    codes = [black + luma_span * luma, *(128 + chroma_span * one for one in differences)]
    frame = av.VideoFrame(luma.shape[1], luma.shape[0], pixels)
    scale, kind = (4, "<u2") if "10" in pixels else (1, "u1")
    for plane, values in zip(frame.planes, codes, strict=True):
        rows = np.frombuffer(plane, kind).reshape(plane.height, -1)
        kept = values[:: frame.height // plane.height, :: frame.width // plane.width]
        rows[:, : plane.width] = np.round(scale * kept)
    return frame


def flat(signal, size_px):
    return np.broadcast_to(signal, (size_px[1], size_px[0], 3))


def numbered(count, size_px=(320, 240), pixels="yuv420p"):
    for number in range(count):
        yield ycbcr_frame(np.asarray(numbered_frame(number, size_px)) / 255, pixels=pixels)


def tone(hz, level=0.3, duration_s=1):
    return level * np.sin(2 * np.pi * hz * np.arange(round(duration_s * RATE_HZ)) / RATE_HZ)


def write_master(path, codec, frames, *, options=None, tracks=(), stamps=None, rate=25, **tags):
    """`tracks` holds each sound stream's codec, layout and channels. `tags` are the picture codec's."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, options=options or {})
        sounds = [container.add_stream(name, RATE_HZ, layout=layout) for name, layout, _ in tracks]
        packets = []
        for number, frame in enumerate(frames):
            if number == 0:
                shape = {"width": frame.width, "height": frame.height, "pix_fmt": frame.format.name}
                for name, value in (shape | tags).items():
                    setattr(stream.codec_context, name, value)
            for name in tags.keys() & {"color_range", *PQ}:
                setattr(frame, name, tags[name])
            frame.pts, frame.time_base = stamps[number] if stamps else number, 1 / Fraction(rate)
            packets += stream.encode(_marked(frame) if "ildct" in str(options) else frame)
        packets += stream.encode()
        for sound, (_, layout, channels) in zip(sounds, tracks, strict=True):
            for start in range(0, len(channels[0]), 1920):
                rows = np.array(channels, np.float32)[:, start : start + 1920]
                samples = av.AudioFrame.from_ndarray(rows.T.reshape(1, -1).copy(), "flt", layout)
                samples.sample_rate, samples.pts, samples.time_base = RATE_HZ, start, Fraction(1, RATE_HZ)
                packets += sound.encode(samples)
            packets += sound.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _marked(frame):
    """As interlaced with the top field first, which only a filter can do."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
    )
    graph.link_nodes(source, graph.add("setfield", "tff"), graph.add("buffersink")).configure()
    graph.push(frame)
    return graph.pull()
