"""Writes files as EyeLink's converter and LabRecorder do, and reads any file as its reader returns it."""

import struct

import numpy as np

from adgaze.acquisition.importers.file import ExportFile
from adgaze.acquisition.importers.readers import reader_of

TARGETS_PX = [(400, 300), (1400, 300), (900, 800)]
ASC_HEAD = "** CONVERTED FROM a.edf\n**\n\nMSG\t0 DISPLAY_COORDS 0 0 1919 1079\n"


def exports(path, mapping=None):
    file = ExportFile(path, mapping)
    return list(reader_of(file).read(file))


def three_looks(rate_hz, start_s=1.0, look_s=0.5):
    """Rows of time, x and y, resting on each of the targets in turn."""
    points = np.repeat(TARGETS_PX, round(look_s * rate_hz), axis=0)
    points = points + np.random.default_rng(0).normal(0, 1.5, points.shape)
    return np.column_stack([start_s + np.arange(len(points)) / rate_hz, points.round(1)])


def asc_samples(rows, extra=""):
    """Each row is a time in seconds, then x and y of one eye or two."""
    lines = []
    for time_s, *values in rows:
        eyes = [
            "   .\t   .\t    0.0" if np.isnan(x) else f"{x:7.1f}\t{y:7.1f}\t  900.0"
            for x, y in zip(values[::2], values[1::2], strict=True)
        ]
        flags = "..." if len(eyes) == 1 else "....."
        lines.append("\t".join([str(int(1000 * time_s + 1e-6)), *eyes]) + f"{extra}\t{flags}\n")
    return "".join(lines)


def asc_block(rows, messages="", eyes="LEFT", extra=""):
    start_ms, end_ms = round(1000 * rows[0][0]), round(1000 * rows[-1][0]) + 1
    return (
        f"START\t{start_ms} \t{eyes}\tSAMPLES\tEVENTS\nPRESCALER\t1\nPUPIL\tAREA\n"
        f"SAMPLES\tGAZE\t{eyes}\tTRACKING\tCR\n{messages}{asc_samples(rows, extra)}END\t{end_ms} \tSAMPLES\n"
    )


def xdf_stream(name, kind, channels, rows, form="double64", rate_hz=50, maker=""):
    """A stream's header, and its samples in chunks of ten. A channel is its label, or its XML."""
    described = "".join(
        f"<channel>{one if '<' in one else f'<label>{one}</label>'}</channel>" for one in channels
    )
    header = f"""<info><name>{name}</name><type>{kind}</type><channel_count>{len(channels)}</channel_count>
        <nominal_srate>{rate_hz}</nominal_srate><channel_format>{form}</channel_format><desc>
        <acquisition><manufacturer>{maker}</manufacturer></acquisition>
        <channels>{described}</channels></desc></info>"""
    chunks = [(2, header.encode())]
    for first in range(0, len(rows), 10):
        content = struct.pack("<BI", 4, len(rows[first : first + 10]))
        for time_s, *values in rows[first : first + 10]:
            content += struct.pack("<Bd", 8, time_s)
            if form == "string":
                content += bytes([1, len(values[0])]) + values[0].encode()
            else:
                content += np.array(
                    values, {"double64": "<f8", "float32": "<f4", "int32": "<i4"}[form]
                ).tobytes()
        chunks.append((3, content))
    return [*chunks, (6, f"<info><sample_count>{len(rows)}</sample_count></info>".encode())]


def xdf_bytes(*streams):
    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    data = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, chunks in enumerate(streams, 1):
        data += b"".join(chunk(tag, struct.pack("<I", number) + content) for tag, content in chunks)
    return data
