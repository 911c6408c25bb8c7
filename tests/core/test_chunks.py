"""Our own packing of chunks, against HDF5's."""

import io

import h5py
import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from adgaze.core.chunks import CHUNK_ROWS, FILTERS, fletcher32, write_rows


@given(st.binary(min_size=1, max_size=2000))
@example(bytes(7))
@example(b"\xff" * 140_001)
@example(b"\xff\xff")
@example(b"\x00\x01\xff\xfe")
@example(b"\x00\x01\xff\xfd")
def test_the_checksum_is_hdf5s(content):
    with h5py.File(io.BytesIO(), "w") as file:
        values = np.frombuffer(content, np.uint8)
        dataset = file.create_dataset("a", data=values, chunks=values.shape, fletcher32=True)
        assert dataset.id.read_direct_chunk((0,))[1] == content + fletcher32(content)


@given(
    rows=st.sampled_from([1, 2, 7, 300, CHUNK_ROWS]),
    cuts=st.lists(st.floats(0, 1), max_size=3),
    kind=st.sampled_from(["noise", "single", "clock", "blank", "flags"]),
)
def test_hdf5_reads_back_every_bit(rows, cuts, kind):
    noise = np.random.default_rng(rows).normal(900, 200, 3 * rows + rows // 2)
    values = {
        "noise": noise,
        "single": np.where(noise > 1000, np.nan, noise.astype(np.float32).astype(float)),
        "clock": 1000 + np.arange(len(noise)) / 600,
        "blank": np.zeros(len(noise)),
        "flags": noise > 600,
    }[kind]
    edges = sorted({0, len(values), *(int(cut * len(values)) for cut in cuts)})
    with h5py.File(content := io.BytesIO(), "w") as file:
        dataset = file.create_dataset("a", values.shape, values.dtype, chunks=(rows,), **FILTERS)
        for start, end in zip(edges, edges[1:], strict=False):
            write_rows(dataset, start, values[start:end])
    with h5py.File(content) as file:
        assert file["a"][:].tobytes() == values.tobytes()
