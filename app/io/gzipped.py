"""The file inside a `.gz`."""

import gzip
import io
from dataclasses import replace
from typing import Any

from app.io import limits
from app.io.sources import Source


def unpacked(source: Source) -> Source:
    """Any other file stays as it is."""
    return replace(source, open=lambda: io.BufferedReader(_Unpacking(source))) if source.suffix == ".gz" else source


class _Unpacking(io.RawIOBase):
    """A `.gz` does not state its size, so the limit is kept while it is read."""

    def __init__(self, source: Source) -> None:
        self._packed = source.open()
        self._stream = gzip.GzipFile(fileobj=self._packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        limits.check_size(self._stream.tell(), limits.TABLE_BYTES)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        self._packed.close()
        super().close()
