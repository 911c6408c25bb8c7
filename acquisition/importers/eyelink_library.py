"""Run as a program, turns `recording.edf` in the current folder into `recording.npz`.

SR Research's library prints to the terminal, takes only ASCII paths and may crash on a damaged file, so it
gets a process of its own. `eyelinkio.read_edf` stops at a change of rate or eye, so its binding is used.
"""

import ctypes
import importlib
from array import array

import numpy as np

_NO_MORE, _MESSAGE, _RECORDING, _SAMPLE = 0, 24, 30, 200
_HALF_MILLISECOND_LATER = 0x0002
_MEND_INCONSISTENCIES = 2
# The stamp, and then x, y and pupil size of both eyes.
_VALUES_PER_SAMPLE = 7


def _convert() -> None:
    library = importlib.import_module("eyelinkio.edf._edf2py")
    error = ctypes.c_int()
    file = library.edf_open_file(b"recording.edf", _MEND_INCONSISTENCIES, 1, 1, ctypes.byref(error))
    if not file or error.value:
        raise SystemExit("it cannot be opened")
    samples, firsts, stamps_ms, texts = array("d"), [], [], []
    pupil_is_area, is_recording = True, False
    while (kind := library.edf_get_next_data(file)) != _NO_MORE:
        if kind == _SAMPLE:
            sample = library.edf_get_float_data(file).contents.fs
            samples.append(sample.time + (0.5 if sample.flags & _HALF_MILLISECOND_LATER else 0))
            samples.extend(sample.gx[:] + sample.gy[:] + sample.pa[:])
        elif kind == _MESSAGE:
            event = library.edf_get_float_data(file).contents.fe
            text = event.message.contents
            stamps_ms.append(event.sttime)
            texts.append(ctypes.string_at(ctypes.addressof(text) + type(text).c.offset, max(text.len, 0)))
        elif kind == _RECORDING:
            recording = library.edf_get_float_data(file).contents.rec
            is_recording = bool(recording.state)
            if is_recording:
                firsts.append(len(samples) // _VALUES_PER_SAMPLE)
                pupil_is_area = recording.pupil_type == 0
    library.edf_close_file(file)
    np.savez(
        "recording.npz",
        samples=np.reshape(samples, (-1, _VALUES_PER_SAMPLE)),
        firsts=np.array(firsts, int),
        stamps_ms=stamps_ms,
        texts=np.frombuffer(b"".join(text.partition(b"\0")[0] + b"\0" for text in texts), np.uint8),
        pupil_is_area=pupil_is_area,
        is_cut_short=is_recording,
    )


if __name__ == "__main__":
    _convert()
