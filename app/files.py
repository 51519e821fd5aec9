"""Writes a file so that its old contents stay until the new ones are complete."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from app.errors import UserError


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """The new file is private to its owner, since it holds patients' data."""
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            with target.open("wb") as out:
                yield out
            return
        real = target.resolve()
        handle, name = tempfile.mkstemp(dir=real.parent, prefix=".caselight-", suffix=".part")
        os.close(handle)
        try:
            with Path(name).open("wb") as out:
                yield out
                out.flush()
                os.fsync(out)
            Path(name).replace(real)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{target} cannot be written: {error.strerror}.") from error
