"""Lets HDF5 write to a disk that may fill."""

import os
from collections.abc import Callable
from io import BytesIO, FileIO
from pathlib import Path
from typing import Any


class GuardedOutput:
    """A file object for h5py whose writes never fail, since HDF5 can crash the process after one that did.

    After a failure the file goes on in memory, so that HDF5 can close it, and `error` says what happened.
    """

    def __init__(self, path: Path) -> None:
        self._file: FileIO | BytesIO = FileIO(path, "w+")
        self.error: OSError | None = None

    def _change(self, action: Callable[[], object]) -> None:
        position = self._file.tell()
        try:
            action()
        except OSError as error:
            self.error = error
            with self._file as on_disk:
                on_disk.seek(0)
                self._file = BytesIO(on_disk.read())
            self._file.seek(position)
            action()

    def write(self, data: Any) -> int:
        def write_all() -> None:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]

        self._change(write_all)
        return len(data)

    def truncate(self, size: int) -> int:
        self._change(lambda: self._file.truncate(size))
        return size

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def flush(self) -> None:
        """Nothing is buffered."""

    def close(self) -> None:
        self._file.close()
