"""Errors are either the user's to mend, and shown as they are, or a bug."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from resources.translations import tr, tr_later

# The system words its errors in English, or in a language that need not be the one chosen for Caselight.
_SYSTEM_CAUSES: dict[int | None, str] = {
    errno.ENOENT: tr_later("No such file or directory"),
    errno.EACCES: tr_later("Permission denied"),
    errno.EISDIR: tr_later("Is a directory"),
    errno.ENOTDIR: tr_later("Not a directory"),
    errno.ENOSPC: tr_later("No space left on device"),
    errno.EROFS: tr_later("Read-only file system"),
}


class UserError(Exception):
    """Its message names the cause in plain words. What the failed transaction was to store is not stored."""

    def __init__(self, cause: str = "", *, unchanged: bool = False) -> None:
        """With `unchanged`, the message ends by saying that nothing was changed."""
        super().__init__(cause)
        self.cause, self.unchanged = cause, unchanged

    def __str__(self) -> str:
        return tr("{cause} Nothing was changed.", cause=self.cause) if self.unchanged else self.cause


def system_cause(error: Exception) -> str:
    """Why a file could not be used, without its name."""
    if not isinstance(error, OSError):
        return str(error)
    return tr(_SYSTEM_CAUSES[error.errno]) if error.errno in _SYSTEM_CAUSES else error.strerror or str(error)


@contextmanager
def reporting_partial_work(stored: Callable[[], str | None]) -> Iterator[None]:
    """Goes around work in several transactions. An error then says what the earlier ones `stored`, if anything."""
    try:
        yield
    except UserError as error:
        if done := stored():
            error.cause, error.unchanged = f"{error.cause} {done}", False
        raise
