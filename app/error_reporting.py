"""What the program says of its own faults: their kind and their place, and never their message.

A message, a variable or a dump of memory may quote a patient's text, and standard error often ends in a system's log.
"""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import walk_tb

from app.errors import UserError
from inference.encoder.gpu import GpuError
from inference.pack import PackError
from resources.translations import tr

# Their messages are written for the user.
EXPLAINED = (UserError, PackError, GpuError)
_PLACES = 6


@contextmanager
def guard_process() -> Iterator[None]:
    """Goes around a whole program. What it sets lasts until the process ends, since faults also come at exit."""
    os.umask(0o077)
    _forbid_dumps()
    install_hooks(lambda error: None)
    warnings.showwarning = lambda message, category, filename, lineno, file=None, line=None: print_error(
        f"{category.__name__} at {_place(filename, lineno)}"
    )
    logging.basicConfig(handlers=[_MessageFreeHandler()], force=True)
    try:
        yield
    except SystemExit:
        raise
    except KeyboardInterrupt:
        sys.exit(130)
    except BaseException as error:
        sys.exit(_describe(error))


def install_hooks(show: Callable[[BaseException], None]) -> None:
    """Prints each fault that nothing caught, and passes it to `show` in the thread where it happened."""

    def caught(error: BaseException | None) -> None:
        if error is not None and not isinstance(error, SystemExit):
            print_error(_describe(error))
            show(error)

    sys.excepthook = lambda kind, error, trace: caught(error)
    threading.excepthook = lambda fault: caught(fault.exc_value)
    # This comes from a finaliser, which is no place to open a dialog.
    sys.unraisablehook = lambda fault: print_error(_describe(fault.exc_value or fault.exc_type()))


def error_location(error: BaseException) -> str:
    """The kind of fault and the lines that led to it, innermost first."""
    places = [_place(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    return " ← ".join([type(error).__name__, *places[::-1][:_PLACES]])


def print_error(line: str) -> None:
    if sys.stderr:  # a program started from the Windows menu has none
        print(line, file=sys.stderr)


def _describe(error: BaseException) -> str:
    if isinstance(error, EXPLAINED):
        return str(error)
    return tr(
        "This is a fault in Caselight. For its report, with no patient data: {place}", place=error_location(error)
    )


def _place(filename: str, line: int) -> str:
    return f"{'/'.join(Path(filename).parts[-2:])}:{line}"


class _MessageFreeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_error(f"{record.levelname.capitalize()} from {record.name} at {_place(record.pathname, record.lineno)}")


def _forbid_dumps() -> None:
    if sys.platform == "win32":
        import ctypes

        no_error_reporting = 0x0002
        ctypes.windll.kernel32.SetErrorMode(no_error_reporting)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Linux ignores that limit where a crash reporter takes the dump. This leaves all memory out of it.
        with suppress(OSError):
            Path("/proc/self/coredump_filter").write_text("0")
